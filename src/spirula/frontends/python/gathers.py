"""Subscripts that hold arrays: NumPy's integer and boolean indexing."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from spirula.frontends.python import elementwise, views
from spirula.frontends.python.context import Context
from spirula.frontends.python.elementwise import Index, as_array, element
from spirula.frontends.python.values import Array, Formula, Items, Value, Vector, View
from spirula.frontends.python.views import Slice

_ARRAYS = frozenset((View, Vector, Formula, Items))


def has_arrays(key: Value) -> bool:
    if type(key) is tuple:
        return not _ARRAYS.isdisjoint(map(type, key))
    return type(key) in _ARRAYS


def is_mask(key: Value) -> bool:
    return isinstance(key, Array) and key.dtype == np.bool_


def gather(context: Context, array: Array, key: Value) -> Value:
    """`array[key]`, where the key's arrays of integers broadcast together."""
    parts = [
        as_array(context, p) if type(p) is Items else p
        for p in (key if type(key) is tuple else (key,))
    ]
    if any(map(is_mask, parts)):
        raise context.error(
            "a kernel cannot select by a mask, as the result's length would vary",
            "Use `np.where(mask, a, 0)`, or a loop with an `if`.",
        )
    parts = views.expand(context, tuple(parts), array, "the array")
    if any(part is None for part in parts):
        raise context.error("`None` cannot stand beside an array in a subscript")
    if isinstance(array, View):
        slices = tuple(part if type(part) is Slice else Slice((None,) * 3) for part in parts)
        array = views.subscript(context, array, slices)
    elif any(type(part) is Slice and any(v is not None for v in part) for part in parts):
        raise context.error("a slice cannot stand beside an array here", "Slice it first.")
    chosen = [axis for axis, part in enumerate(parts) if type(part) is not Slice]
    kept = [axis for axis in range(len(parts)) if axis not in chosen]
    common = elementwise.broadcast(
        context, [part.shape for part in parts if isinstance(part, Array)]
    )
    # The indexed axes stay in place if they are neighbours, and otherwise come first.
    start = chosen[0] if chosen[-1] - chosen[0] < len(chosen) else 0
    lengths = [array.shape[axis] for axis in kept]

    def at(index: Index) -> Value:
        own = index[start : start + len(common)]
        full = dict(zip(kept, (*index[:start], *index[start + len(common) :]), strict=True))
        for axis in chosen:
            given = element(context, parts[axis], own)
            full[axis] = views.position(context, given, array.shape[axis], f"axis {axis}")
        return element(context, array, [full[axis] for axis in range(len(parts))])

    sources: Sequence[Value] = (array, *(parts[axis] for axis in chosen))
    read = tuple(views.out_of_step(v) for source in sources for v in elementwise.views_in(source))
    return elementwise.tabulate(context, (*lengths[:start], *common, *lengths[start:]), at, read)

"""Arrays in memory: subscripts and fields as views, and the loads and stores of one element."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any, cast

import numpy as np

from spirula import ir
from spirula.frontends.python.casts import as_index, as_number, lower, raised
from spirula.frontends.python.context import Context, escape
from spirula.frontends.python.kinds import INT, KINDS, Kind
from spirula.frontends.python.values import (
    Array,
    Formula,
    Items,
    Length,
    Number,
    Root,
    Value,
    View,
    describe,
    is_static,
)
from spirula.ir import cl, op
from spirula.spirv.tables.enums import BuiltIn

_ZERO, _ONE = ir.zero(ir.i64), ir.constant(ir.i64, 1)
_IDS = (BuiltIn.GlobalInvocationId, BuiltIn.LocalInvocationId, BuiltIn.WorkgroupId)


class Slice(tuple[Value, Value, Value]):
    """`start:stop:step`."""

    __slots__ = ()


_constant = lru_cache(maxsize=1024)(partial(ir.constant, ir.i64))


def wide(length: Length) -> ir.Value:
    return _constant(length) if isinstance(length, int) else length.value


def dense_view(
    root: Root, base: ir.Value, shape: tuple[int, ...], dtype: np.dtype[Any], alignment: int
) -> View:
    strides = tuple([wide(math.prod(shape[axis + 1 :])) for axis in range(len(shape))])
    return View(root, base, dtype, shape, strides, dtype.itemsize, alignment)


def position(
    context: Context, index: Value, length: Length, what: str | tuple[View, int]
) -> Length:
    """An index made positive, and checked. `what` is a name, or a view and an axis."""
    if isinstance(index, Array | Items):
        raise context.error(
            f"an index must be an integer, not {describe(index)}",
            "Store one element at a time, as in `a[indices[k]] = v`.",
        )
    index = as_index(context, index)
    if isinstance(index, int):
        if isinstance(length, int) and -length <= index < length:
            return index % length
        index = max(min(index, INT.highest), INT.lowest)
    builder, operands = context.builder, (wide(index), wide(length))
    block, found = context.indices.get(operands, (None, _ZERO))
    if block is not builder.block:
        site = None
        if context.checked:
            if not isinstance(what, str):
                view, axis = what
                what = f"axis {axis if view.axes[axis] is None else view.axes[axis]} of {view.name}"
            text = f"index {{}} is out of bounds for {escape(what)} with size {{}}"
            site = ir.Site("IndexError", text, ("int64", "int64"), builder.location)
        found = builder.append(op.Index, ir.i64, operands, (site,))
        if site:
            context.indices[operands] = builder.block, found
    if (
        isinstance(index, int)
        and index >= 0
        and not isinstance(length, int)
        and not context.checked
    ):
        return index
    return Number(INT, found)


def same_length(context: Context, first: Length, second: Length) -> None:
    if isinstance(first, int) and isinstance(second, int) and first != second:
        raise context.error(f"the arrays' lengths differ: {first} and {second}")
    if wide(first) is not wide(second):
        # The lengths bound accesses that have no checks of their own.
        equal = context.builder.compare(op.IEqual, wide(first), wide(second))
        values = Number(INT, wide(first)), Number(INT, wide(second))
        context.check(equal, ValueError, "the arrays' lengths differ: {} and {}", *values)


def expand(context: Context, key: Value, array: Array, name: str = "") -> list[Value]:
    """The parts of a subscript, with a slice for each axis that it leaves out."""
    several = isinstance(key, tuple) and type(key) is not Slice and type(key) is not Items
    parts = list(key) if several else [key]
    rank = len(array.shape)
    given = len(parts) - parts.count(None) - parts.count(...)
    if given == rank == len(parts):
        return parts
    if given > rank:
        axes = f"{rank} axis" if rank == 1 else f"{rank} axes"
        indices = "1 index is" if given == 1 else f"{given} indices are"
        raise context.error(
            f"`{name or cast(View, array).name}` has {axes}, but {indices} given",
            "Pass an array of that rank, or drop an index.",
        )
    at = next((k for k, part in enumerate(parts) if part is Ellipsis), len(parts))
    parts[at : at + 1] = [_WHOLE] * (rank - given)
    return parts


_WHOLE = Slice((None, None, None))


def subscript(context: Context, view: View, key: Value, trusted: bool = False) -> View:
    """`view[key]` as a view, even if that is one element. A `trusted` index is within its axis."""
    if isinstance(key, str):
        return field(context, view, key)
    builder, made = context.builder, view.copy()
    emit = builder.emit
    kept: list[tuple[Length, ir.Value, int | None, int | None]] = []
    axis = 0
    for part in expand(context, key, view):
        if part is None:
            kept.append((1, _ZERO, None, None))
            continue
        length, stride, root_axis = view.shape[axis], view.strides[axis], view.axes[axis]
        start: Length = 0
        if type(part) is not Slice:
            start = part if trusted else position(context, part, length, (view, axis))
            if root_axis is not None and type(part) is Number and (own := _work_item_id(part)):
                made.owners += ((root_axis, own),)
        elif all(bound is None for bound in part):
            kept.append((length, stride, root_axis, view.hints[axis]))
        else:
            start, count, step, hint = slice_of(context, part, length)
            made.sliding = made.sliding or not is_static(part)
            kept.append((count, builder.binary(op.IMul, stride, wide(step)), None, hint))
        if start != 0:
            moved = wide(start) if stride is _ONE else emit(op.IMul, ir.i64, (wide(start), stride))
            made.offset = (
                moved if made.offset is _ZERO else emit(op.IAdd, ir.i64, (made.offset, moved))
            )
        axis += 1
    made.shape, made.strides, made.axes, made.hints = zip(*kept, strict=True) if kept else ((),) * 4
    return made


def _work_item_id(index: Number) -> tuple[Any, ...] | None:
    value = index.value
    if value.opcode == op.BuiltIn and cast(ir.Instruction, value).immediates[0] in _IDS:
        return cast(ir.Instruction, value).immediates
    return None


def slice_of(context: Context, part: Slice, length: Length) -> tuple[Length, Length, Length, Any]:
    """Python's rules: the first position, count and step, and the count if nothing is clipped."""
    start, stop, step = (v if v is None else as_index(context, v, "a slice's bound") for v in part)
    step = 1 if step is None else step
    if step == 0:
        raise context.error("a slice's step cannot be zero")
    if not any(isinstance(value, Number) for value in (start, stop, step, length)):
        positions = cast(Any, range(cast(int, length)))[start:stop:step]
        return max(positions.start, 0), len(positions), step, None
    builder, size = context.builder, wide(length)
    context.check(
        builder.compare(op.INotEqual, wide(step), 0), ValueError, "slice step cannot be zero"
    )
    backwards = builder.compare(op.SLessThan, wide(step), 0)
    lowest = builder.select(backwards, wide(-1), _ZERO)
    highest = builder.binary(op.IAdd, size, lowest)

    def clipped(bound: Length | None, forward: ir.Value, backward: ir.Value) -> ir.Value:
        if bound is None:
            return builder.select(backwards, backward, forward)
        value = wide(bound)
        from_end = builder.binary(cl.s_max, builder.binary(op.IAdd, value, size), lowest)
        negative = builder.compare(op.SLessThan, value, 0)
        return builder.select(negative, from_end, builder.binary(cl.s_min, value, highest))

    first, last = clipped(start, lowest, highest), clipped(stop, highest, lowest)
    count = range_length(context, raised(first), raised(last), step)
    return raised(first), count, step, _unclipped_count(start, stop, step)


def _unclipped_count(start: Length | None, stop: Length | None, step: Length) -> int | None:
    if not isinstance(step, int) or step < 0 or (stop is None and not _is_negative(start)):
        return None
    if isinstance(start or 0, int) and isinstance(stop, int) and _is_negative(start) != (stop < 0):
        return None
    (first, begin), (second, end) = _affine(wide(start or 0)), _affine(wide(stop or 0))
    return len(range(begin, end, step)) if first == second else None


def _is_negative(bound: Length | None) -> bool:
    return isinstance(bound, int) and bound < 0


def _affine(value: ir.Value) -> tuple[dict[ir.Value, int], int]:
    """An integer as a sum of multiples of other values, plus a constant."""
    terms: dict[ir.Value, int] = {}
    total, pending = 0, [(value, 1)]
    for _ in range(64):
        if not pending:
            break
        value, factor = pending.pop()
        left, right = (*getattr(value, "operands", ()), value, value)[:2]
        if isinstance(value, ir.Constant):
            total += factor * value.value
        elif value.opcode in (op.IAdd, op.ISub):
            pending += [(left, factor), (right, factor if value.opcode == op.IAdd else -factor)]
        elif value.opcode == op.IMul and isinstance(right, ir.Constant):
            pending.append((left, factor * right.value))
        elif value.opcode == op.IMul and isinstance(left, ir.Constant):
            pending.append((right, factor * left.value))
        else:
            terms[value] = terms.get(value, 0) + factor
    for value, factor in pending:
        terms[value] = terms.get(value, 0) + factor
    return terms, total


def range_length(context: Context, start: Length, stop: Length, step: Length) -> Length:
    """`len(range(start, stop, step))`, for a step that is not zero."""
    if isinstance(start, int) and isinstance(stop, int) and isinstance(step, int):
        return max(0, -((start - stop) // step))
    builder = context.builder
    backwards = builder.compare(op.SLessThan, wide(step), 0)
    low = builder.select(backwards, wide(stop), wide(start))
    high = builder.select(backwards, wide(start), wide(stop))
    stride = builder.select(backwards, builder.unary(op.SNegate, wide(step)), wide(step))
    span = builder.binary(op.ISub, high, low)
    if stride is not wide(1):
        padded = builder.binary(op.IAdd, span, builder.binary(op.ISub, stride, 1))
        span = builder.binary(op.FloorDivide, padded, stride)
    return Number(INT, builder.binary(cl.s_max, span, 0))


def transposed(view: View, order: Sequence[int]) -> View:
    made = view.copy()
    made.shape = tuple(view.shape[axis] for axis in order)
    made.strides = tuple(view.strides[axis] for axis in order)
    made.axes = tuple(view.axes[axis] for axis in order)
    made.hints = tuple(view.hints[axis] for axis in order)
    return made


def out_of_step(view: View) -> View:
    made = view.copy()
    made.in_step = False
    return made


def rescaled(context: Context, view: View, unit: int) -> View:
    """The same elements, with offset and strides counted in a divisor of the view's unit."""
    made, factor = view.copy(), view.unit // unit
    made.unit = unit
    made.offset = context.builder.binary(op.IMul, view.offset, factor)
    made.strides = tuple([context.builder.binary(op.IMul, s, factor) for s in view.strides])
    return made


def field(context: Context, view: View, name: str) -> View:
    fields = view.dtype.fields
    if not fields or name not in fields:
        hint = f"Its fields are {', '.join(fields)}." if fields else "Index it with integers."
        raise context.error(f"`{view.name}` has no field {name!r}", hint)
    dtype, offset = fields[name][:2]
    return part_of(context, view, dtype, offset)


def part_of(context: Context, view: View, dtype: np.dtype[Any], offset: int) -> View:
    """What lies `offset` bytes into each element. The axes of a subarray dtype come last."""
    shape, dtype = dtype.shape, dtype.base
    made = rescaled(context, view, math.gcd(view.unit, dtype.itemsize) if shape else view.unit)
    made.dtype = dtype
    made.field += offset
    for axis, length in enumerate(shape):
        made.shape += (length,)
        made.strides += (wide(math.prod(shape[axis + 1 :]) * dtype.itemsize // made.unit),)
        made.axes += (None,)
        made.hints += (None,)
    return made


def element_kind(context: Context, array: Array) -> Kind:
    kind = KINDS.get(array.dtype)
    if kind is not None:
        return kind
    if array.dtype.names:
        hint = f'Take one of its fields, as in `[...]["{array.dtype.names[0]}"]`.'
        raise context.error(f"a number is needed here, not {describe(array)}", hint)
    raise context.error(
        f"a kernel cannot use the dtype {array.dtype}",
        "Convert the array to a number type in the machine's byte order, with `.astype(...)`.",
    )


def stored_type(kind: Kind) -> ir.Type:
    return ir.i8 if kind.category == "b" else kind.type


def address(context: Context, view: View, kind: Kind) -> tuple[ir.Value, int]:
    """The pointer to a view's first element, and its alignment."""
    builder = context.builder
    pointer = builder.emit(op.PtrAdd, view.base.type, (view.base, view.offset), (view.unit,))
    if view.field:
        pointer = builder.ptr_add(pointer, view.field)
    bits = view.alignment | view.unit | view.field | kind.type.size
    return pointer, bits & -bits


def load(context: Context, view: View) -> Number:
    """The element that a view with no axes stands for."""
    builder, kind = context.builder, element_kind(context, view)
    pointer, alignment = address(context, view, kind)
    value: ir.Value = builder.load(stored_type(kind), pointer, alignment)
    if kind.category == "b":
        return Number(kind, builder.compare(op.INotEqual, value, 0))
    if kind.category == "c":
        second = builder.ptr_add(pointer, kind.type.size)
        return Number(kind, value, builder.load(kind.type, second, alignment))
    return Number(kind, value)


def read(context: Context, view: View) -> Value:
    """What a subscript gives: a scalar for one number, else the view."""
    return view if view.shape or view.dtype.names else load(context, view)


def note_write(context: Context, view: View) -> None:
    for root in view.roots:
        if not root.writable:
            raise context.error(
                f"`{root.name}` is read-only", "Pass a writable array, such as its `.copy()`."
            )
        if root in context.copied:
            raise context.error(
                "this changes an array in place, which on some paths has another name",
                "Give that name a `.copy()` of it.",
            )
        context.written.append(root)


def check_unchanged(context: Context, name: str, value: Value) -> None:
    """A formula is computed where it is used, so what it reads must not be written meanwhile."""
    if type(value) is not Formula or value.stamp is None:
        return
    for written in context.written[value.stamp :]:
        if any(written.may_share(root) for view in value.views for root in view.roots):
            raise context.error(
                f"`{name}` is computed from `{written.name}`, which is written before `{name}` is "
                "used, and it is too long to keep a copy of",
                f"Store it first: `{name} = sp.local(length, dtype)`, then `{name}[:] = ...`.",
            )


def stored_parts(context: Context, value: Value, kind: Kind) -> tuple[ir.Value, ...]:
    """A scalar as it lies in an array of some kind."""
    if kind.category == "b":
        return (context.builder.select(lower(context, value, kind), *_BYTES),)
    return as_number(context, value, kind).parts


_BYTES = ir.constant(ir.i8, 1), ir.zero(ir.i8)


def store(context: Context, view: View, value: Value) -> None:
    builder, kind = context.builder, element_kind(context, view)
    note_write(context, view)
    parts = stored_parts(context, value, kind)
    pointer, alignment = address(context, view, kind)
    builder.store(pointer, parts[0], alignment)
    if kind.category == "c":
        builder.store(builder.ptr_add(pointer, kind.type.size), parts[1], alignment)

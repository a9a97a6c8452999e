"""NumPy's arithmetic on whole arrays: broadcasting, reductions and assignment.

A small array is computed at once, in registers. A long one becomes a `Formula`, whose elements
are computed in the loop that finally stores or reduces them.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, cast

import numpy as np

from spirula import ir
from spirula.frontends.python import views
from spirula.frontends.python.arithmetic import operate, select
from spirula.frontends.python.casts import as_number, convert
from spirula.frontends.python.context import Context
from spirula.frontends.python.kinds import INT, KINDS, Kind
from spirula.frontends.python.overlap import runs_backwards
from spirula.frontends.python.signature import SMALL_AXIS
from spirula.frontends.python.tables import pick
from spirula.frontends.python.values import (
    Array,
    Formula,
    Length,
    Number,
    Value,
    Vector,
    View,
    describe,
    is_small,
)
from spirula.frontends.python.views import same_length, wide

Shape = tuple[Length, ...]
Index = Sequence[Length]


def apply(context: Context, ufunc: np.ufunc, *operands: Value, python: bool = True) -> Value:
    """An operator or a ufunc, on scalars or arrays."""
    for operand in operands:
        if isinstance(operand, Array | tuple):
            return each(context, lambda *v: operate(context, ufunc, *v, python=python), *operands)
    return operate(context, ufunc, *operands, python=python)


def as_array(context: Context, value: Value, kind: Kind | None = None) -> Value:
    """Makes a vector of nested tuples, as `np.array` does. Anything else stays as it is."""
    if isinstance(value, View) and not value.shape:
        return views.load(context, value)
    if not isinstance(value, tuple | range):
        return value
    rows = [as_array(context, context.present(item), kind) for item in value]
    rows = [in_registers(context, row) if isinstance(row, Array) else row for row in rows]
    shapes = {getattr(row, "shape", ()) for row in rows}
    if len(shapes) != 1:
        raise context.error("an array needs one or more items, all of one shape")
    items = [item for row in rows for item in (row.items.flat if type(row) is Vector else [row])]
    if kind is None:
        kinds = {context.types.strong(context.kind_of(item)) for item in items}
        kind = context.types.together(list(kinds))
    return Vector.of((convert(context, v, kind) for v in items), (len(rows), *shapes.pop()), kind)


def positions(shape: Any) -> Iterator[tuple[int, ...]]:
    return itertools.product(*map(range, shape))


def element(context: Context, array: Value, index: Index) -> Value:
    """The element at a position of a shape that the array broadcasts to."""
    if not isinstance(array, Array):
        return array
    own = index[len(index) - len(array.shape) :]
    index = [0 if length == 1 else k for k, length in zip(own, array.shape, strict=True)]
    if isinstance(array, View):
        return views.read(context, views.subscript(context, array, tuple(index), trusted=True))
    if isinstance(array, Formula):
        return array.element(index)
    assert isinstance(array, Vector)
    items = array.items[tuple(k if isinstance(k, int) else slice(None) for k in index)]
    flat: Length = 0
    for k, length in zip(index, array.shape, strict=True):
        if not isinstance(k, int):
            flat = operate(context, np.add, operate(context, np.multiply, flat, length), k)
    return items if isinstance(flat, int) else pick(context, tuple(items.flat), flat)


def settled(context: Context, array: Value) -> Value:
    """A short slice with the length that it has when it is not clipped, which is checked."""
    if not isinstance(array, View) or not any(array.hints):
        return array
    made = array.copy()
    made.shape = tuple(hint or n for n, hint in zip(array.shape, array.hints, strict=True))
    if not made.small:
        return array
    for length, expected in zip(array.shape, made.shape, strict=True):
        same_length(context, length, expected)
    return made


def in_registers(context: Context, array: Array) -> Vector:
    if isinstance(array, Vector):
        return array
    array = settled(context, array)
    if not array.small:
        raise context.error(
            f"{describe(array)} is too long to be copied in a kernel",
            "Loop over its elements, or copy it into `sp.local(length, dtype)` with `[:] =`.",
        )
    items = (element(context, array, index) for index in positions(array.shape))
    return Vector.of(items, cast(Any, array.shape), views.element_kind(context, array))


def broadcast(context: Context, shapes: Sequence[Shape]) -> Shape:
    result: list[Length] = []
    for lengths in itertools.zip_longest(*map(reversed, shapes), fillvalue=1):
        real = sorted((n for n in lengths if n != 1), key=lambda n: isinstance(n, Number))
        for other in real[1:]:
            same_length(context, real[0], other)
        result.append(real[0] if real else 1)
    return tuple(reversed(result))


def sample(context: Context, compute: Callable[[], Value]) -> Value:
    """What `compute` gives, only for its kinds: the code that it builds is dropped."""
    context.builder.enter(ir.Block())
    value = compute()
    context.builder.leave()
    return value


def any_position(shape: Shape) -> Index:
    return [Number(INT, ir.Parameter(ir.i64)) for _ in shape]


def _as_operand(context: Context, value: Value) -> Value:
    """A short part of a longer axis, such as `state[i, :3]`, counts as a vector."""
    if (
        type(value) is View
        and not value.sliding
        and all((n or 0) <= SMALL_AXIS for n in value.hints)
    ):
        value = settled(context, value)
    return as_array(context, value)


def each(context: Context, compute: Callable[..., Value], *operands: Value) -> Value:
    """A function of scalars, applied to each element of operands that broadcast together."""
    arrays = [_as_operand(context, operand) for operand in operands]
    shapes = [array.shape for array in arrays if isinstance(array, Array)]
    if not shapes:
        return compute(*arrays)
    shape = broadcast(context, shapes)

    def at(index: Index) -> Value:
        return compute(*[element(context, array, index) for array in arrays])

    return tabulate(context, shape, at, tuple(view for a in arrays for view in views_in(a)))


def tabulate(
    context: Context, shape: Shape, at: Callable[[Index], Value], read: tuple[View, ...]
) -> Value:
    """The array whose elements `at` computes, reading the views `read`."""
    if not shape:
        return at(())
    if not is_small(shape) or 0 in shape:
        example = sample(context, lambda: at(any_position(shape)))
        kind = context.types.strong(context.kind_of(example))
        return Formula(shape, kind.dtype, lambda index: convert(context, at(index), kind), read)
    items = [at(index) for index in positions(shape)]
    if isinstance(items[0], tuple):
        return tuple(_vector(context, column, shape) for column in zip(*items, strict=True))
    return _vector(context, items, shape)


def _vector(context: Context, items: Sequence[Value], shape: Any) -> Vector:
    kind = context.types.strong(context.types.together([context.kind_of(v) for v in items]))
    return Vector.of((convert(context, item, kind) for item in items), shape, kind)


def views_in(value: Value) -> tuple[View, ...]:
    """The memory that the value's elements are read from."""
    return (
        (value,) if isinstance(value, View) else value.views if isinstance(value, Formula) else ()
    )


def sweep(
    context: Context,
    shape: Shape,
    state: Sequence[Value],
    step: Callable[[Index, Sequence[Value]], Sequence[Value]],
    index: tuple[Length, ...] = (),
) -> Sequence[Value]:
    """Runs `step` at each position in order. It gives the next state: scalars of fixed kinds."""
    if len(index) == len(shape):
        return step(index, state)
    length = shape[len(index)]
    if isinstance(length, int) and is_small(shape[len(index) :]):
        for k in range(length):
            state = sweep(context, shape, state, step, (*index, k))
        return state
    kinds = [context.kind_of(value) for value in state]

    def flatten(values: Sequence[Value]) -> list[ir.Value]:
        pairs = zip(values, kinds, strict=True)
        return [part for pair in pairs for part in as_number(context, *pair).parts]

    def gather(values: Sequence[ir.Value]) -> list[Value]:
        parts = iter(values)
        return [Number(k, next(parts), next(parts) if k.category == "c" else None) for k in kinds]

    def body(counter: ir.Value, *carried: ir.Value) -> list[ir.Value]:
        return flatten(sweep(context, shape, gather(carried), step, (*index, Number(INT, counter))))

    return gather(context.builder.for_(wide(0), wide(length), 1, body, flatten(state)))


def assign(
    context: Context, target: View, value: Value, put: Callable[[View, Value], None] | None = None
) -> None:
    """`target[...] = value`. `put` stands in for the store of each element."""
    value = context.present(value)
    if target.dtype.names and not put:
        return _assign_fields(context, target, value)
    if not target.shape and context.is_scalar(value):
        return put(target, value) if put else views.store(context, target, value)
    value = as_array(context, value, None if put else KINDS.get(target.dtype))
    if not isinstance(value, Array):
        context.kind_of(value)
    shape, backwards = target.shape, cast(ir.Value, ir.false)
    if isinstance(value, Array):
        shape = _fit(context, target, value)
        if value.small:
            value = in_registers(context, value)
        elif is_small(shape):
            value = in_registers(
                context, tabulate(context, shape, partial(element, context, value), ())
            )
        else:
            backwards = runs_backwards(context, target, views_in(value))

    def step(index: Index, state: Sequence[Value]) -> Sequence[Value]:
        if backwards is not ir.false:
            mirrored = operate(
                context, np.subtract, operate(context, np.subtract, shape[-1], 1), index[-1]
            )
            index = (*index[:-1], select(context, backwards, mirrored, index[-1], INT))
        item = element(context, value, index)
        place = views.subscript(context, target, tuple(index), trusted=True)
        assign(context, place, item, put)
        return ()

    sweep(context, shape, (), step)
    return None


def _fit(context: Context, target: View, value: Array) -> Shape:
    """The target's shape, once it is known that the value broadcasts to it."""
    extra = max(0, len(value.shape) - len(target.shape))
    if extra:
        hint = "Index the value down to one element." if not target.shape else ""
        place = describe(target) if target.shape else f"one element of `{target.name}`"
        raise context.error(f"{describe(value)} cannot be stored in {place}", hint)
    for own, given in zip(reversed(target.shape), reversed(value.shape), strict=False):
        if own == 1:
            same_length(context, own, given)
    return broadcast(context, [target.shape, value.shape])


def _assign_fields(context: Context, target: View, value: Value) -> None:
    """Fields pair up by position, and all are read before any is written."""
    names = target.dtype.names or ()
    parts = value if isinstance(value, tuple) else (value,) * len(names)
    if isinstance(value, View) and value.dtype.names:
        parts = tuple(
            views.read(context, views.field(context, value, n)) for n in value.dtype.names
        )
    if len(parts) != len(names):
        raise context.error(f"`{target.name}` has {len(names)} fields, but {len(parts)} are given")
    for name, part in zip(names, parts, strict=True):
        assign(context, views.field(context, target, name), part)

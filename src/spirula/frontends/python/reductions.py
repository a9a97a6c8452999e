"""NumPy's reductions and products of arrays."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from spirula.frontends.python import attributes, elementwise, views
from spirula.frontends.python.arithmetic import operate, select
from spirula.frontends.python.casts import constant_int, convert, truth
from spirula.frontends.python.context import BUILTINS, Context, implements
from spirula.frontends.python.elementwise import Index, Shape, as_array, element, views_in
from spirula.frontends.python.kinds import BOOL_, FLOAT16, FLOAT32, INT64, KINDS, UINT64, Kind
from spirula.frontends.python.values import Array, Value, Vector, is_small
from spirula.frontends.python.work_items import as_dtype
from spirula.ir import op

# Reduces the elements that a function gives for each position of a shape.
Reducer = Callable[[Shape, Callable[[Index], Value]], Value]


def array_of(context: Context, value: Value) -> Array:
    """Any array-like value as an array. A scalar becomes one of length 1."""
    array: Array = as_array(context, (value,) if context.is_scalar(value) else value)
    if not isinstance(array, Array):
        context.kind_of(array)
    return array


def axis_of(context: Context, axis: Value, rank: int) -> int:
    found = constant_int(context, axis, "`axis`")
    if not -rank <= found < rank:
        raise context.error(f"there is no axis {found} in an array of rank {rank}")
    return found % rank


def _along(context: Context, array: Array, axis: Value, reduce: Reducer) -> Value:
    if axis is None:
        return reduce(array.shape, partial(element, context, array))
    k = axis_of(context, axis, len(array.shape))

    def at(index: Index) -> Value:
        return reduce(
            array.shape[k : k + 1], lambda j: element(context, array, [*index[:k], *j, *index[k:]])
        )

    rest = array.shape[:k] + array.shape[k + 1 :]
    return elementwise.tabulate(context, rest, at, tuple(map(views.out_of_step, views_in(array))))


def _require_elements(context: Context, shape: Shape) -> None:
    for length in shape:
        some = context.builder.compare(op.SGreaterThan, views.wide(length), 0)
        context.check(some, ValueError, "an empty array has no least or greatest element")


def _fold(
    context: Context, ufunc: np.ufunc, kind: Kind, shape: Shape, at: Callable[[Index], Value]
) -> Value:
    """NumPy adds float16 in float32."""
    wide = FLOAT32 if kind is FLOAT16 else kind
    if ufunc.identity is None:
        _require_elements(context, shape)
    from_first = ufunc.identity is None or (is_small(shape) and 0 not in shape)
    start = at([0] * len(shape)) if from_first else ufunc.identity

    def step(index: Index, state: Sequence[Value]) -> Sequence[Value]:
        if from_first and all(k == 0 for k in index):
            return state
        return [operate(context, ufunc, state[0], convert(context, at(index), wide), python=False)]

    (total,) = elementwise.sweep(context, shape, [convert(context, start, wide)], step)
    return convert(context, total, kind)


def total_kind(context: Context, array: Array, dtype: Value = None) -> Kind:
    """What NumPy sums an array in."""
    kind = views.element_kind(context, array)
    if dtype is not None:
        return KINDS[as_dtype(context, dtype)]
    return kind if kind.rank > 1 else UINT64 if kind.category == "u" else INT64


def _total(
    ufunc: np.ufunc, context: Context, a: Value, axis: Value = None, dtype: Value = None
) -> Value:
    array = array_of(context, a)
    return _along(
        context, array, axis, partial(_fold, context, ufunc, total_kind(context, array, dtype))
    )


def _reduce(ufunc: np.ufunc, context: Context, a: Value, axis: Value = None) -> Value:
    array = array_of(context, a)
    kind = views.element_kind(context, array) if ufunc.identity is None else BOOL_
    return _along(context, array, axis, partial(_fold, context, ufunc, kind))


def _position_of(comparison: np.ufunc, context: Context, a: Value, axis: Value = None) -> Value:
    """The first least or greatest element, where NaN beats every number."""
    array, builder = array_of(context, a), context.builder
    kind = views.element_kind(context, array)

    def reduce(shape: Shape, at: Callable[[Index], Value]) -> Value:
        def step(index: Index, state: Sequence[Value]) -> Sequence[Value]:
            (best, where, count), value = state, at(index)
            wins = truth(context, operate(context, comparison, value, best))
            if kind.category == "f":
                nan, real = (
                    operate(context, np.not_equal, value, value),
                    operate(context, np.equal, best, best),
                )
                first_nan = builder.binary(op.LogicalAnd, truth(context, nan), truth(context, real))
                wins = builder.binary(op.LogicalOr, wins, first_nan)
            best, where = (
                select(context, wins, value, best, kind),
                select(context, wins, count, where, INT64),
            )
            return best, where, operate(context, np.add, count, 1)

        _require_elements(context, shape)
        return elementwise.sweep(
            context, shape, [at([0] * len(shape)), np.int64(0), np.int64(0)], step
        )[1]

    return _along(context, array, axis, reduce)


BUILTINS.update({
    np.sum: partial(_total, np.add),
    np.prod: partial(_total, np.multiply),
    np.any: partial(_reduce, np.logical_or),
    np.all: partial(_reduce, np.logical_and),
    np.argmin: partial(_position_of, np.less),
    np.argmax: partial(_position_of, np.greater),
})  # fmt: skip
implements(np.min, np.amin)(partial(_reduce, np.minimum))
implements(np.max, np.amax)(partial(_reduce, np.maximum))


@implements(np.cumsum)
def _cumsum(context: Context, a: Value) -> Value:
    array = elementwise.in_registers(context, array_of(context, a))
    kind, totals = total_kind(context, array), [0]
    for item in array.items.flat:
        totals.append(operate(context, np.add, totals[-1], convert(context, item, kind)))
    return Vector.of(totals[1:], (attributes.size(context, array),), kind)


@implements(np.dot)
def _dot(context: Context, a: Value, b: Value) -> Value:
    if context.is_scalar(a) or context.is_scalar(b):
        return elementwise.apply(context, np.multiply, a, b, python=False)
    return _matmul(context, a, b)


@implements(np.matmul)
def _matmul(context: Context, a: Value, b: Value, /) -> Value:
    left, right = (as_array(context, value) for value in (a, b))
    if not all(isinstance(array, Array) and len(array.shape) <= 2 for array in (left, right)):
        raise context.error("`@` takes vectors and matrices", "Use `*` for numbers.")
    inner = left.shape[-1], right.shape[0]
    views.same_length(context, *inner)
    length = inner[0] if isinstance(inner[0], int) else inner[1]
    kind = context.types.together([views.element_kind(context, array) for array in (left, right)])
    rows = len(left.shape) - 1

    def at(index: Index) -> Value:
        def product(k: Index) -> Value:
            first = element(context, left, [*index[:rows], *k])
            return operate(
                context, np.multiply, first, element(context, right, [*k, *index[rows:]])
            )

        return _fold(context, np.add, kind, (length,), product)

    shape = left.shape[:-1] + right.shape[1:]
    read = tuple(views.out_of_step(view) for view in (*views_in(left), *views_in(right)))
    return elementwise.tabulate(context, shape, at, read)

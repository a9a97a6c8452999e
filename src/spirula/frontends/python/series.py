"""Iteration: anything that a loop can run over, as a length and an item at each position."""

from __future__ import annotations

import itertools
from collections.abc import Mapping
from functools import reduce

import numpy as np

from spirula.frontends.python import elementwise, views
from spirula.frontends.python.arithmetic import operate
from spirula.frontends.python.casts import as_index
from spirula.frontends.python.context import MOST_UNROLLED, Context, NeedsConstant, implements
from spirula.frontends.python.kinds import INT
from spirula.frontends.python.tables import pick
from spirula.frontends.python.values import (
    Array,
    Formula,
    Length,
    Number,
    Series,
    Table,
    Value,
    Vector,
    View,
    describe,
    is_static,
)
from spirula.ir import cl, op

# A longer tuple of constants becomes a table.
_LONGEST_UNROLLED_TABLE = 64


def as_series(context: Context, value: Value) -> Series:
    if isinstance(value, Series):
        return value
    if isinstance(value, range):
        return _range(context, value.start, value.stop, value.step)
    if isinstance(value, Array) and value.shape:
        unrolled = isinstance(value, Vector)
        return Series(lambda: value.shape[0], lambda k: row(context, value, k), unrolled)
    if isinstance(value, Mapping):
        return as_series(context, context.call(dict, value))
    if isinstance(value, Table | bytes):
        value = tuple(value.entries if isinstance(value, Table) else value)
    if isinstance(value, tuple | str):
        tabular = len(value) > _LONGEST_UNROLLED_TABLE and is_static(value)
        return Series(
            lambda: len(value),
            lambda k: value[k] if isinstance(k, int) else pick(context, value, k),
            not tabular,
        )
    hint = "To count, write `range(n)`." if context.is_scalar(value) else ""
    raise context.error(f"{describe(value)} has no items to loop over or unpack", hint)


def row(context: Context, array: Array, position: Length) -> Value:
    """`array[position]`, for a position that is within it."""
    if isinstance(array, View):
        return views.read(context, views.subscript(context, array, position, trusted=True))
    if len(array.shape) == 1:
        return elementwise.element(context, array, [position])
    if isinstance(array, Vector) and isinstance(position, int):
        return Vector(array.items[position], array.dtype, array.origin)
    rest = Formula(
        array.shape[1:],
        array.dtype,
        lambda index: elementwise.element(context, array, [position, *index]),
        elementwise.views_in(array),
    )
    if not isinstance(array, Vector):
        return rest
    return Vector(elementwise.in_registers(context, rest).items, array.dtype, array.origin)


def items_of(
    context: Context, value: Value, count: int | None = None, optional: bool = False
) -> list[Value]:
    """All the items. Their number must be constant, or else is checked to be `count`."""
    if isinstance(value, tuple):
        return list(value) if optional else [context.present(item) for item in value]
    series = as_series(context, elementwise.settled(context, value))
    length = series.length()
    if not isinstance(length, int) and count is not None:
        expected = context.builder.compare(op.IEqual, length.value, count)
        context.check(
            expected, ValueError, f"{count} values are needed, but there are {{}}", length
        )
        length = count
    if not isinstance(length, int) or length > MOST_UNROLLED:
        raise context.error(
            f"the number of items must be known when the kernel is compiled, and at most "
            f"{MOST_UNROLLED}",
            "Use a `for` statement.",
            NeedsConstant,
        )
    return [series.item(k) for k in range(length)]


@implements(range)
def _range(context: Context, first: Value, stop: Value = None, step: Value = 1, /) -> Series:
    given = (0, first, step) if stop is None else (first, stop, step)
    start, end, stride = (as_index(context, value, "an argument of `range`") for value in given)
    nonzero = context.builder.compare(op.INotEqual, views.wide(stride), 0)
    context.check(nonzero, ValueError, "range() arg 3 must not be zero")
    if stride == 0:
        end, stride = start, 1
    return Series(
        lambda: views.range_length(context, start, end, stride),
        lambda k: operate(context, np.add, start, operate(context, np.multiply, k, stride)),
        steps=(start, end, stride),
    )


@implements(enumerate)
def _enumerate(context: Context, iterable: Value, start: Value = 0) -> Series:
    series, first = as_series(context, iterable), as_index(context, start, "`start`")
    return Series(
        series.length,
        lambda k: (operate(context, np.add, k, first), series.item(k)),
        series.unrolled,
    )


@implements(zip)
def _zip(context: Context, *iterables: Value, strict: bool = False) -> Series:
    parts = [as_series(context, iterable) for iterable in iterables]
    lengths = [part.length() for part in parts]
    unrolled = any(part.unrolled for part in parts)

    def shorter(first: Length, second: Length) -> Length:
        if strict:
            views.same_length(context, first, second)
            return first if isinstance(first, int) else second
        if isinstance(first, int) and isinstance(second, int):
            return min(first, second)
        return Number(INT, context.builder.binary(cl.s_min, views.wide(first), views.wide(second)))

    if not strict and not all(isinstance(length, int) for length in lengths):
        unrolled = False
    length = reduce(shorter, lengths) if lengths else 0
    return Series(lambda: length, lambda k: tuple(part.item(k) for part in parts), unrolled)


@implements(reversed)
def _reversed(context: Context, iterable: Value, /) -> Series:
    series = as_series(context, iterable)
    if series.steps and series.steps[2] == 1:
        start, stop = (operate(context, np.subtract, bound, 1) for bound in series.steps[:2])
        return _range(context, stop, start, -1)
    last = operate(context, np.subtract, series.length(), 1)
    return Series(
        series.length,
        lambda k: series.item(operate(context, np.subtract, last, k)),
        series.unrolled,
    )


@implements(map)
def _map(context: Context, function: Value, *iterables: Value) -> Series:
    series = _zip(context, *iterables)
    return Series(series.length, lambda k: context.call(function, *series.item(k)), series.unrolled)


@implements(itertools.product)
def _product(context: Context, *iterables: Value, repeat: int = 1) -> Series:
    parts = [as_series(context, iterable) for iterable in iterables] * repeat
    lengths = [part.length() for part in parts]
    total = reduce(lambda a, b: operate(context, np.multiply, a, b), lengths, 1)

    def item(position: Length) -> Value:
        found = []
        for part, length in zip(reversed(parts), reversed(lengths), strict=True):
            position, k = operate(context, np.divmod, position, length)
            found.append(part.item(k))
        return tuple(reversed(found))

    unrolled = isinstance(total, int) and any(part.unrolled for part in parts)
    return Series(lambda: total, item, unrolled)


@implements(np.ndindex)
def _ndindex(context: Context, *shape: Value) -> Series:
    lengths = shape[0] if len(shape) == 1 and isinstance(shape[0], tuple) else shape
    return _product(context, *(_range(context, length) for length in lengths))


def flat(context: Context, array: Array) -> Series:
    """An array's elements, in C order."""
    indices = _ndindex(context, array.shape)
    return Series(
        indices.length, lambda k: elementwise.element(context, array, indices.item(k)), array.small
    )

"""Python's built-in functions, and the `operator` module."""

from __future__ import annotations

import math
import operator
from functools import partial
from typing import Any

import numpy as np

from spirula.frontends.python import comprehensions, containers, elementwise, host, series
from spirula.frontends.python.arithmetic import OPERATORS, operate, select
from spirula.frontends.python.casts import as_index, convert, lower, raised, truth
from spirula.frontends.python.context import BUILTINS, Context, implements
from spirula.frontends.python.expressions import binary
from spirula.frontends.python.forms import common_kind
from spirula.frontends.python.kinds import BOOL, INT, KINDS
from spirula.frontends.python.merging import choose
from spirula.frontends.python.values import (
    ABSENT,
    Array,
    Dynamic,
    Items,
    Number,
    Table,
    Value,
    describe,
    is_static,
)
from spirula.frontends.python.views import Slice
from spirula.ir import cl


def _operator(ufunc: np.ufunc, context: Context, *operands: Value) -> Value:
    if len(operands) != ufunc.nin:
        raise context.error(f"{ufunc.nin} arguments are needed, but {len(operands)} are given")
    if ufunc.nin == 2:
        return binary(context, ufunc, *operands)
    method = getattr(type(operands[0]), "__abs__", None) if isinstance(operands[0], tuple) else None
    return (
        context.call(method, *operands) if method else elementwise.apply(context, ufunc, *operands)
    )


BUILTINS.update((function, partial(_operator, ufunc)) for ufunc, (_, function) in OPERATORS.items())


@implements(len)
def _length(context: Context, value: Value, /) -> Value:
    if isinstance(value, tuple | str | frozenset):
        return len(value)
    if context.is_scalar(value):
        raise context.error(f"{describe(value)} has no `len()`", "Pass an array for it.")
    return series.as_series(context, value).length()


@implements(bool)
def _bool(context: Context, value: Value = False, /) -> Value:
    return raised(truth(context, value), BOOL)


def _python_number(cls: type, context: Context, value: Value = 0, /) -> Value:
    if isinstance(value, str):
        try:
            return cls(value)
        except ValueError as error:
            raise context.error(str(error)) from None
    if isinstance(value, Array) and not value.shape:
        value = elementwise.as_array(context, value)
    return convert(context, value, context.types.of_class[cls])


BUILTINS[int] = partial(_python_number, int)
BUILTINS[float] = partial(_python_number, float)


@implements(complex)
def _complex(context: Context, real: Value = 0, imag: Value = 0) -> Value:
    """Like a function of `math`, it works in the precision of its arguments."""
    if isinstance(real, str):
        return _python_number(complex, context, real)
    kinds = [context.kind_of(real), context.kind_of(imag)]
    if is_static(real) and is_static(imag) and np.float32 not in (type(real), type(imag)):
        return complex(real, imag) if imag or kinds[0].rank < 3 else complex(real)
    part = context.types.precision([context.types.part(kind) for kind in kinds])
    kind = context.types.complex if part.weak else KINDS[np.result_type(part.dtype, np.complex64)]
    if any(given.category == "c" for given in kinds):
        value = convert(context, real, kind)
        if imag == 0:
            return value
        return operate(
            context, np.add, value, operate(context, np.multiply, convert(context, imag, kind), 1j)
        )
    if given := host.texts([real, imag]):
        return host.number(context, kind, f"{kind!r}(complex({', '.join(given)}))")
    part = context.types.part(kind)
    return Number(kind, lower(context, real, part), lower(context, imag, part))


@implements(pow)
def _pow(context: Context, base: Value, exp: Value, mod: Value = None) -> Value:
    if mod is None:
        return binary(context, np.power, base, exp)
    from spirula.frontends.python import prelude

    return context.call(
        prelude.modular_power, *(context.call(operator.index, v) for v in (base, exp, mod))
    )


@implements(operator.index)
def _index(context: Context, value: Value, /) -> Value:
    return as_index(context, value, "this")


@implements(round)
def _round(context: Context, number: Value, ndigits: Value = None) -> Value:
    if type(number) in (int, float) and isinstance(ndigits, int | None) and math.isfinite(number):
        return round(number, ndigits)
    kind = context.kind_of(number)
    if ndigits is not None:
        return convert(context, context.call(np.round, number, ndigits), kind)
    if kind.category == "f":
        number = operate(context, np.rint, number, python=False)
    return convert(context, number, INT)


def better(
    context: Context, comparison: np.ufunc, best: Value, other: Value, key: Value = None
) -> Value:
    """One step of `min` or `max`: the earlier value stays unless the later one beats it."""
    if key is not None or not (context.is_scalar(best) and context.is_scalar(other)):
        pair = (other, best) if key is None else (context.call(key, other), context.call(key, best))
        return choose(
            context, truth(context, binary(context, comparison, *pair)), lambda: other, lambda: best
        )
    if is_static(best) and is_static(other):
        return other if operate(context, comparison, other, best) else best
    kind, least = common_kind(context, [best, other]), comparison is np.less
    given = host.texts([best, other])
    source = given and f"{kind!r}({'min' if least else 'max'}({', '.join(given)}))"
    if kind.category == "f" and source:
        return host.number(context, kind, source)
    if not kind.integer or (kind.category == "u" and INT in map(context.kind_of, (best, other))):
        return select(
            context, truth(context, operate(context, comparison, other, best)), other, best, kind
        )
    opcode = ((cl.s_max, cl.s_min), (cl.u_max, cl.u_min))[kind.category == "u"][least]
    value = context.builder.binary(opcode, lower(context, best, kind), lower(context, other, kind))
    made = Number(kind, value, None, source or None)
    if kind is INT:
        made.sources = [best, other]
    return made


def _extreme(
    comparison: np.ufunc,
    context: Context,
    first: Value,
    /,
    *rest: Value,
    key: Value = None,
    default: Value = ABSENT,
) -> Value:
    def step(best: Value, other: Value) -> Value:
        return better(context, comparison, best, other, key)

    return comprehensions.fold(context, (first, *rest) if rest else first, step, empty=default)


BUILTINS[min] = partial(_extreme, np.less)
BUILTINS[max] = partial(_extreme, np.greater)


@implements(sum)
def _sum(context: Context, iterable: Value, /, start: Value = 0) -> Value:
    return comprehensions.fold(context, iterable, partial(binary, context, np.add), start)


@implements(math.prod)
def _product(context: Context, iterable: Value, /, *, start: Value = 1) -> Value:
    return comprehensions.fold(context, iterable, partial(binary, context, np.multiply), start)


@implements(any)
def _any(context: Context, iterable: Value, /) -> Value:
    return comprehensions.search(context, iterable, True)


@implements(all)
def _all(context: Context, iterable: Value, /) -> Value:
    return comprehensions.search(context, iterable, False)


@implements(tuple)
def _tuple(context: Context, iterable: Value = (), /) -> Value:
    return tuple(series.items_of(context, iterable))


@implements(list)
def _list(context: Context, iterable: Value = (), /) -> Value:
    return Items(series.items_of(context, iterable))


@implements(dict)
def _dict(context: Context, mapping: Value = (), /, **entries: Value) -> Value:
    table = containers.as_table(context, mapping)
    if isinstance(table, Table):
        return Table(table.entries | entries)
    pairs = [series.items_of(context, pair, 2) for pair in series.items_of(context, table)]
    if any(len(pair) != 2 for pair in pairs):
        raise context.error("`dict` needs pairs of a key and a value")
    return Table({containers.constant_key(context, key): value for key, value in pairs} | entries)


@implements(sorted)
def _sorted(
    context: Context, iterable: Value, /, *, key: Value = None, reverse: bool = False
) -> Value:
    """A network that swaps neighbours, and so is stable."""
    items = series.items_of(context, iterable)
    if len(items) > 32:
        raise context.error(
            "a kernel can sort at most 32 items", "Write a loop that sorts an array."
        )
    for round_ in range(len(items)):
        for k in range(round_ % 2, len(items) - 1, 2):
            pair = first, second = items[k], items[k + 1]
            keys = [context.call(key, item) if key else item for item in pair]
            wrong = truth(context, binary(context, np.less if reverse else np.greater, *keys))
            items[k : k + 2] = choose(
                context, wrong, partial(tuple, (second, first)), partial(tuple, pair)
            )
    return Items(items)


@implements(type)
def _type(context: Context, value: Value, /) -> Any:
    if isinstance(value, Number):
        return value.kind.cls
    if isinstance(value, Array):
        return np.ndarray if value.shape or not value.dtype.names else np.void
    if isinstance(value, Table):
        return dict
    if isinstance(value, Dynamic):
        raise context.error(f"the type of {describe(value)} is not available in a kernel")
    return list if isinstance(value, Items) else type(value)


@implements(isinstance)
def _isinstance(context: Context, value: Value, classes: Any, /) -> bool:
    cls = _type(context, value)
    try:
        return issubclass(cls, classes)
    except TypeError:
        raise context.error(f"`isinstance` needs a class, not {describe(classes)}") from None


@implements(slice)
def _slice(context: Context, first: Value, stop: Value = ABSENT, step: Value = None, /) -> Value:
    return Slice((None, first, None) if stop is ABSENT else (first, stop, step))


@implements(float.is_integer)
def _is_integer(context: Context, value: Value, /) -> Value:
    whole = operate(context, np.trunc, value, python=False)
    return _bool(
        context, operate(context, np.equal, operate(context, np.subtract, value, whole), 0)
    )

"""The `math` and `cmath` modules, and the language's own arithmetic."""

from __future__ import annotations

import cmath
import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np

from spirula import ir, language
from spirula.frontends.python import elementwise, host, series
from spirula.frontends.python.arithmetic import call_library, in_float32, note_float64, operate
from spirula.frontends.python.casts import as_index, as_number, convert, lower
from spirula.frontends.python.context import BUILTINS, Context, implements
from spirula.frontends.python.kinds import BOOL, INT, INT32, KINDS, Kind
from spirula.frontends.python.values import Array, Number, Value, is_static
from spirula.frontends.python.work_items import as_dtype
from spirula.ir import cl, glsl, op

_PREDICATES = ("isnan", "isinf", "isfinite", "isclose")
_OF_FLOATS = (
    "sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh", "asinh", "acosh",
    "atanh", "exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "sqrt", "cbrt", "pow",
    "hypot", "fabs", "copysign", "fmod", "remainder", "degrees", "radians", "nextafter", "ulp",
    "erf", "erfc", "gamma", "lgamma", "modf", "frexp", "ldexp", "fma",
)  # fmt: skip
_OF_INTEGERS = ("gcd", "lcm", "isqrt", "factorial", "comb", "perm")
_UFUNC_NAMES = {"pow": "power", "remainder": ""}


def _folded(function: Callable[..., Any], *arguments: Value, **keywords: Value) -> Value:
    """The function of Python constants, or None."""
    given = (*arguments, *keywords.values())
    if not all(type(value) in (bool, int, float, complex) for value in given):
        return None
    try:
        return function(*arguments, **keywords)
    except (ArithmeticError, ValueError, TypeError):
        return None


def _check_arity(
    context: Context,
    function: Callable[..., Any],
    values: Sequence[Value],
    keywords: Iterable[str] = (),
) -> None:
    """Asks the function itself whether it takes such arguments."""
    try:
        function(*[1] * len(values), **dict.fromkeys(keywords, 1))
    except TypeError as error:
        raise context.error(str(error)) from None
    except (ArithmeticError, ValueError):
        pass


def _real_kinds(context: Context, name: str, values: tuple[Value, ...]) -> list[Kind]:
    for value in values:
        if isinstance(value, Array):
            raise context.error(
                f"`math.{name}` takes numbers, not arrays", f"Use `np.{name}`, or index it."
            )
        if context.kind_of(value).category == "c":
            raise context.error(f"`math.{name}` takes real numbers", f"Use `np.{name}` or `cmath`.")
    return [context.kind_of(value) for value in values]


def _of_floats(name: str, context: Context, *values: Value, **keywords: Value) -> Value:
    function = getattr(math, name)
    if (folded := _folded(function, *values, **keywords)) is not None:
        return folded
    kinds = _real_kinds(context, name, values)
    _check_arity(context, function, values, keywords)
    kind = context.types.precision(kinds)
    outputs = [BOOL] if name in _PREDICATES else [kind]
    outputs += {"modf": [kind], "frexp": [INT]}.get(name, [])
    cast = [convert(context, value, kind) for value in values]
    if name == "ldexp":
        bounded = context.call(
            max, context.call(min, as_index(context, values[1]), 1 << 20), -1 << 20
        )
        cast[1] = convert(context, bounded, INT32)
    if given := host.texts(cast):
        if name in ("erf", "erfc"):
            return host.number(context, kind, f"{kind!r}(math.{name}({given[0]}))")
        if name == "log" and len(cast) == 2:
            return operate(
                context, np.divide, *(_of_floats(name, context, value) for value in cast)
            )
    ufunc = getattr(np, _UFUNC_NAMES.get(name, name), None)
    if isinstance(ufunc, np.ufunc) and (ufunc.nin, ufunc.nout) == (len(cast), 1):
        if hosted := host.operation(context, ufunc, cast, kind, outputs[0]):
            return hosted
        if name == "pow":
            return convert(context, operate(context, np.power, *cast), kind)
    note_float64(context, kind, kinds)
    if kind.type is ir.f16 and not context.lookup(f"math.{name}", kind.dtype):
        return in_float32(context, cast, outputs, partial(_of_floats, name, context, **keywords))
    if keywords:
        found = context.call(context.lookup(f"math.{name}", kind.dtype), *cast, **keywords)
        return convert(context, found, outputs[0])
    return call_library(context, f"math.{name}", cast, outputs)


def _of_integers(name: str, context: Context, *values: Value) -> Value:
    if (folded := _folded(getattr(math, name), *values)) is not None:
        return folded
    _check_arity(context, getattr(math, name), values)
    cast = [as_index(context, value, f"an argument of `math.{name}`") for value in values]
    if name in ("gcd", "lcm") and len(cast) != 2:
        rest = _of_integers(name, context, *cast[1:])
        return _of_integers(name, context, cast[0], rest)
    return call_library(context, f"math.{name}", cast, [INT])


def _to_integer(ufunc: np.ufunc, context: Context, value: Value, /) -> Value:
    (kind,) = _real_kinds(context, ufunc.__name__, (value,))
    if kind.category == "f" and ufunc is not np.trunc:
        value = operate(context, ufunc, value, python=False)
    return convert(context, value, INT)


def _of_complex(name: str, context: Context, *values: Value) -> Value:
    if (folded := _folded(getattr(cmath, name), *values)) is not None:
        return folded
    _check_arity(context, getattr(cmath, name), values)
    cast = [context.call(complex, value) for value in values]
    found = elementwise.apply(context, getattr(np, name), cast[0], python=False)
    if len(cast) > 1:
        return operate(context, np.divide, found, _of_complex(name, context, cast[1]))
    return convert(context, found, BOOL if name in _PREDICATES else context.kind_of(cast[0]))


for _name in (*_OF_FLOATS, *_PREDICATES):
    if hasattr(math, _name):
        BUILTINS[getattr(math, _name)] = partial(_of_floats, _name)
    if hasattr(cmath, _name) and _name != "isclose":
        BUILTINS[getattr(cmath, _name)] = partial(_of_complex, _name)
for _name in _OF_INTEGERS:
    BUILTINS[getattr(math, _name)] = partial(_of_integers, _name)
for _name in ("floor", "ceil", "trunc"):
    BUILTINS[getattr(math, _name)] = partial(_to_integer, getattr(np, _name))


@implements(math.dist)
def _distance(context: Context, p: Value, q: Value, /) -> Value:
    first = series.items_of(context, p)
    second = series.items_of(context, q, len(first))
    if len(first) != len(second):
        raise context.error("both points must have the same number of dimensions")
    gaps = (operate(context, np.subtract, *pair) for pair in zip(first, second, strict=True))
    return _of_floats("hypot", context, *gaps)


@implements(math.fsum)
def _accurate_sum(context: Context, values: Value, /) -> Value:
    items = tuple(series.items_of(context, values))
    kind = context.types.precision(_real_kinds(context, "fsum", items))
    if is_static(items):
        return kind.cls(math.fsum(items))
    typed = tuple(convert(context, item, context.types.strong(kind)) for item in items)
    return convert(context, context.call(context.lookup("math.fsum", kind.dtype), typed), kind)


def _float_operation(opcode: int, context: Context, *values: Value) -> Value:
    def one(*items: Value) -> Value:
        kinds = _real_kinds(context, "fma", items)
        kind = context.types.together(kinds)
        if all(given.weak or given.rank < 2 for given in kinds):
            kind = context.types.float
        note_float64(context, kind, kinds)
        if kind.type is ir.f16 and opcode == cl.rsqrt:
            return in_float32(context, items, [kind], one)
        operands = tuple([lower(context, item, kind) for item in items])
        return Number(kind, context.builder.emit(opcode, kind.type, operands))

    return elementwise.each(context, one, *values)


@implements(language.rsqrt)
def _rsqrt(context: Context, value: Value) -> Value:
    if type(value) in (int, float) or getattr(value, "host", None):
        return operate(context, np.divide, 1, _of_floats("sqrt", context, value))
    return _float_operation(cl.rsqrt, context, value)


@implements(language.fma)
def _fma(context: Context, a: Value, b: Value, c: Value) -> Value:
    return _float_operation(cl.fma, context, a, b, c)


def _integer_operation(context: Context, signed: int, unsigned: int, *values: Value) -> Value:
    def one(*items: Value) -> Value:
        kind = context.types.together([context.kind_of(item) for item in items])
        if not kind.integer:
            raise context.error(
                f"this takes integers, not {kind}", "Use `v.view(np.uint32)` for a float's bits."
            )
        operands = tuple([lower(context, item, kind) for item in items])
        opcode = unsigned if kind.category == "u" else signed
        return Number(kind, context.builder.emit(opcode, kind.type, operands))

    return elementwise.each(context, one, *values)


@implements(language.clz)
def _clz(context: Context, value: Value) -> Value:
    return _integer_operation(context, cl.clz, cl.clz, value)


@implements(language.popcount)
def _popcount(context: Context, value: Value) -> Value:
    return _integer_operation(context, cl.popcount, cl.popcount, value)


@implements(language.mul_hi)
def _mul_hi(context: Context, a: Value, b: Value) -> Value:
    return _integer_operation(context, cl.s_mul_hi, cl.u_mul_hi, a, b)


@implements(int.bit_count)
def _bit_count(context: Context, value: Value, /) -> Value:
    return convert(context, _popcount(context, context.call(abs, value)), INT)


@implements(int.bit_length)
def _bit_length(context: Context, value: Value, /) -> Value:
    if type(value) is int:
        return value.bit_length()
    magnitude = context.call(abs, as_index(context, value, "the value"))
    return operate(context, np.subtract, 64, _clz(context, magnitude))


@implements(language.round_up)
def _round_up(context: Context, shape: Value, group: Value) -> Value:
    from spirula.frontends.python import prelude

    return context.call(prelude.round_up, shape, group)


@implements(language.intrinsic)
def _intrinsic(context: Context, name: str, dtype: Value, *operands: Value) -> Value:
    prefix, _, short = str(name).rpartition(".")
    opcode = getattr({"": op, "cl": cl, "glsl": glsl}.get(prefix), short, None)
    if not isinstance(opcode, int):
        raise context.error(f"the IR has no operation {name!r}")
    result, kinds = KINDS[as_dtype(context, dtype)], [context.kind_of(v) for v in operands]
    typed = next((kind for kind in kinds if not kind.weak and kind.category != "b"), result)
    values = tuple(
        as_number(context, value, typed if kind.weak and kind is not BOOL else kind).value
        for value, kind in zip(operands, kinds, strict=True)
    )
    return Number(result, context.builder.emit(opcode, result.type, values))

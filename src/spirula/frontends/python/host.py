"""Arithmetic on scalar arguments alone, as host expressions.

The host evaluates them at each launch, whichever branches the kernel takes, so none may raise:
whatever could goes through NumPy. Integers stay in the IR too, where the optimiser can see them.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from spirula.frontends.python.context import Context
from spirula.frontends.python.kinds import INT, Kind
from spirula.frontends.python.values import Number, Value

_LONGEST = 400
_SAFE = {
    "add": "{} + {}", "subtract": "{} - {}", "multiply": "{} * {}", "negative": "-{}",
    "absolute": "abs({})", "less": "{} < {}", "less_equal": "{} <= {}", "greater": "{} > {}",
    "greater_equal": "{} >= {}", "equal": "{} == {}", "not_equal": "{} != {}",
}  # fmt: skip
# The device reports a zero divisor, so the host need only survive it.
_OF_INTEGERS = {
    **{name: _SAFE[name] for name in ("add", "subtract", "multiply", "negative", "absolute")},
    "floor_divide": "{} // ({} or 1)", "remainder": "{} % ({} or 1)", "invert": "~{}",
    "bitwise_and": "{} & {}", "bitwise_or": "{} | {}", "bitwise_xor": "{} ^ {}",
    "left_shift": "{} << min(abs({}), 64)", "right_shift": "{} >> min(abs({}), 64)",
}  # fmt: skip
_WRAPPING = ("add", "subtract", "multiply", "negative", "absolute", "floor_divide", "left_shift")


def text(value: Value) -> str | None:
    """The host expression for a scalar, if it has one."""
    if isinstance(value, Number):
        return value.host
    if isinstance(value, np.generic):
        return f"np.{value.dtype.name}({text(value.item())})"
    if isinstance(value, complex):
        return f"complex({text(value.real)}, {text(value.imag)})"
    if isinstance(value, float) and not math.isfinite(value):
        return f"float('{value}')"
    return f"({value!r})" if value < 0 or repr(value) == "-0.0" else repr(value)


def texts(values: Sequence[Value]) -> list[str] | None:
    for value in values:
        if type(value) is Number and value.host is None:
            return None
    found = [text(value) or "" for value in values]
    return found if sum(map(len, found)) <= _LONGEST else None


def number(context: Context, kind: Kind, source: str, exact: str | None = None) -> Number:
    """A scalar that the launcher computes. `exact` has the right class, if `source` may not."""
    if kind.category != "c":
        return Number(kind, context.parameter(kind.type, source), None, exact or source)
    real, imag = (context.parameter(kind.type, f"{source}.{part}") for part in ("real", "imag"))
    return Number(kind, real, imag, exact or source)


def converted(context: Context, source: str, old: Kind, new: Kind) -> Number:
    """A conversion to or from floating point."""
    if new.integer:
        clamped = f"max(min(float(v), {new.highest}), {new.lowest})"
        source = f"(lambda v: int({clamped}) if v == v else 0)({source})"
    elif old.category == "b" or new.category == "c":
        source = f"{new!r}({source})"
    return number(context, new, source, f"{new!r}({source})")


def operation(
    context: Context, ufunc: np.ufunc, operands: Sequence[Value], kind: Kind, result: Kind
) -> Number | None:
    """A floating-point operation, done on the host if its operands allow."""
    given = texts(operands)
    if given is None:
        return None
    form = _SAFE.get(ufunc.__name__) if kind.category == "f" else None
    if ufunc is np.divide and kind.category == "f":
        plain = not isinstance(operands[1], Number) and operands[1]
        form = "{} / {}" if plain or not kind.weak else "float(np.float64({}) / {})"
    if form and kind.weak:
        return number(context, result, f"({form.format(*given)})")
    call = form.format(*given) if form else f"np.{ufunc.__name__}({', '.join(given)})"
    return number(context, result, f"{result!r}({call})")


def integer_text(name: str, operands: Sequence[Value], kind: Kind) -> str | None:
    """The host expression for an integer operation that the device also does."""
    given = texts(operands)
    if given is None or name not in _OF_INTEGERS or (kind is not INT and name.endswith("shift")):
        return None
    plain = f"({_OF_INTEGERS[name].format(*given)})"
    if kind is not INT:
        return f"{kind!r}{plain}"
    return f"(({plain} + 2**63) % 2**64 - 2**63)" if name in _WRAPPING else plain

"""Conversions between kinds of scalar, and from scalars to IR values."""

from __future__ import annotations

import math
from typing import Any, cast

import numpy as np

from spirula import ir
from spirula.frontends.python import host
from spirula.frontends.python.context import Context, NeedsConstant
from spirula.frontends.python.kinds import BOOL, INT, UINT64, Kind
from spirula.frontends.python.values import Array, Dynamic, Maybe, Number, Table, Value, describe
from spirula.ir import op


def convert(context: Context, value: Value, kind: Kind) -> Value:
    """The scalar in another kind. A Python int must fit, others wrap, and floats saturate."""
    old = context.kind_of(value)
    if old is kind:
        return value
    if old.category == "c" and kind.category not in "cb":
        raise context.error(
            f"a complex number cannot become {kind}", "Take its `.real`, `.imag` or `abs()`."
        )
    if type(value) is not Number:
        return _convert_constant(context, value, old, kind)
    if kind.category == "b":
        return Number(kind, truth(context, value))
    if value.host and max(old.rank, kind.rank) > 1 and len(value.host) < 400:
        return host.converted(context, value.host, old, kind)
    if value.recast and kind.category == "f":
        return value.recast(kind)
    if kind.category == "c":
        part = context.types.part(kind)
        real = _convert_part(context, value.value, old, part)
        imag = value.imag and _convert_part(context, value.imag, old, part)
        return Number(kind, real, imag or ir.zero(kind.type))
    if old is INT and kind.integer:
        _check_fits(context, value, kind)
    made = Number(kind, _convert_part(context, value.value, old, kind))
    if value.host and kind.lowest <= old.lowest and old.highest <= kind.highest:
        made.host = f"{kind!r}({value.host})"
    return made


def wrapped(value: int, kind: Kind) -> int:
    return (value - kind.lowest) % (kind.highest - kind.lowest + 1) + kind.lowest


def _convert_constant(context: Context, value: Any, old: Kind, kind: Kind) -> Value:
    if kind.integer:
        if old.category == "f":
            clamped = max(min(float(value), kind.highest), kind.lowest)
            return kind.cls(0 if math.isnan(value) else int(clamped))
        if old is INT and not kind.lowest <= value <= kind.highest:
            text = f"Python integer {value} out of bounds for {kind.name}"
            context.check(ir.false, OverflowError, text)
        return kind.cls(wrapped(int(value), kind))
    try:
        return kind.cls(value)
    except OverflowError:
        raise context.error("this integer is too large for a float") from None


def _check_fits(context: Context, value: Number, kind: Kind) -> None:
    context.narrowed[value.value] = kind
    if not context.checked or kind.lowest == INT.lowest:
        return
    builder = context.builder
    if kind is UINT64:
        fits = builder.compare(op.SGreaterThanEqual, value.value, 0)
    else:
        above = builder.binary(op.ISub, value.value, kind.lowest)
        fits = builder.compare(op.ULessThanEqual, above, kind.highest - kind.lowest)
    context.check(fits, OverflowError, f"Python integer {{}} out of bounds for {kind.name}", value)


def _convert_part(context: Context, value: ir.Value, old: Kind, kind: Kind) -> ir.Value:
    builder, type = context.builder, kind.type
    if value.type is type:
        return value
    if old.category == "b":
        return builder.select(value, ir.constant(type, 1), ir.zero(type))
    if old.integer:
        if kind.integer:
            return builder.resize(value, type, old.category == "i")
        opcode = op.ConvertSToF if old.category == "i" else op.ConvertUToF
        if type is ir.f16:
            # Exact in float32 wherever float16 is finite, so this rounds once.
            return builder.emit(op.FConvert, type, (builder.emit(opcode, ir.f32, (value,)),))
        return builder.emit(opcode, type, (value,))
    if value.opcode == op.FConvert:
        original = cast(ir.Instruction, value).operands[0]
        if original.type.size < value.type.size:
            value = original
    if not kind.integer:
        return value if value.type is type else builder.emit(op.FConvert, type, (value,))
    if value.type is ir.f16:
        value = builder.emit(op.FConvert, ir.f32, (value,))
    opcode = op.ConvertFToS if kind.category == "i" else op.ConvertFToU
    return builder.emit(opcode, type, (value,), (), ir.SATURATE)


def as_number(context: Context, value: Value, kind: Kind | None = None) -> Number:
    """The scalar, converted if `kind` is given, with IR values even if it is a constant."""
    if kind is None:
        kind = context.kind_of(value)
    elif type(value) is not Number or value.kind is not kind:
        value = convert(context, value, kind)
    if type(value) is Number:
        return value
    if kind.category == "c":
        return Number(kind, ir.constant(kind.type, value.real), ir.constant(kind.type, value.imag))
    return Number(kind, ir.constant(kind.type, value))


def lower(context: Context, value: Value, kind: Kind) -> ir.Value:
    """The IR value of a real scalar in some kind."""
    return as_number(context, value, kind).value


def raised(value: ir.Value, kind: Kind = INT) -> Value:
    """The scalar for an integer or boolean IR value: a Python constant if it is one."""
    if isinstance(value, ir.Constant):
        return kind.cls(value.bits if kind.category == "u" else value.value)
    return Number(kind, value)


def truth(context: Context, value: Value) -> ir.Value:
    """What `bool(value)` gives."""
    builder = context.builder
    if type(value) is Number:
        kind = value.kind
        if kind.category == "b":
            return value.value
        if kind.integer:
            return builder.compare(op.INotEqual, value.value, 0)
        if value.host:
            return host.number(context, BOOL, f"bool({value.host})").value
        found = builder.compare(op.FUnordNotEqual, value.value, 0)
        if value.imag:
            imaginary = builder.compare(op.FUnordNotEqual, value.imag, 0)
            return builder.binary(op.LogicalOr, found, imaginary)
        return found
    if isinstance(value, Maybe):
        return builder.binary(op.LogicalAnd, value.flag, truth(context, value.value))
    if isinstance(value, Table):
        value = value.entries
    if isinstance(value, Array | np.ndarray):
        raise context.error(
            f"{describe(value)} is neither true nor false",
            "Index it to test one element, or use `.any()` or `.all()`.",
        )
    if isinstance(value, Dynamic):
        raise context.error(f"{describe(value)} is neither true nor false")
    return ir.true if value else ir.false


def as_index(context: Context, value: Value, what: str = "an index") -> int | Number:
    """An integer of any kind as a Python int, as `operator.index` gives it."""
    if type(value) is int or (type(value) is Number and value.kind is INT):
        return value
    if not context.is_scalar(value) or not (context.kind_of(value).integer or type(value) is bool):
        floating = context.is_scalar(value) and context.kind_of(value).rank > 1
        hint = "Use `int(...)`, or `//` in place of `/`." if floating else ""
        if context.is_scalar(value) and not floating:
            hint = "Use `int(...)` to count a bool as 0 or 1."
        raise context.error(f"{what} must be an integer, not {describe(value)}", hint)
    if type(value) is Number and value.kind is UINT64:
        # Otherwise a huge one would count from the end.
        return Number(INT, context.builder.binary(ir.cl.u_min, value.value, INT.highest))
    found: int | Number = convert(context, value, INT) if type(value) is Number else int(value)
    return found


def constant_int(context: Context, value: Value, what: str) -> int:
    found = as_index(context, value, what)
    if isinstance(found, int):
        return found
    if isinstance(found.value, ir.Constant):
        return int(found.value.value)
    raise context.error(
        f"{what} must be known when the kernel is compiled",
        "Use a literal, a global, or a parameter annotated `sp.Const`.",
        NeedsConstant,
    )

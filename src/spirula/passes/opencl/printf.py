"""Turns `cl.printf` into `Print`.

Strings are written into the format, and a vector becomes one conversion for each lane. So the host
sees only scalars, under conversions with no length modifier.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from spirula import ir
from spirula.errors import CompileError
from spirula.ir import cl, op
from spirula.ir.rewrite import rewrite
from spirula.passes.scalarize import lanes_of

_CONVERSION = re.compile(r"%%|(%[-+ #0]*\d*(?:\.\d*)?)(?:v\d+)?(hh|hl|h|ll?|z)?([a-zA-Z])")
_LENGTHS = {"hh": ir.i8, "h": ir.i16}
_CASTS = (op.PtrCastToGeneric, op.GenericCastToPtr, op.CopyObject, op.Bitcast)


def lower_printf(module: ir.Module) -> None:
    rewrite(module, {cl.printf: _lower})


def _lower(builder: ir.Builder, old: ir.Instruction) -> ir.Value:
    _print(builder, old.operands)
    return ir.zero(old.type)


def _string(pointer: ir.Value) -> str | None:
    offset = 0
    while isinstance(pointer, ir.Instruction | ir.Expression):
        opcode = pointer.operation if isinstance(pointer, ir.Expression) else pointer.opcode
        if opcode == op.PtrAdd and isinstance(index := pointer.operands[1], ir.Constant):
            offset += index.value * pointer.immediates[0]
        elif opcode not in _CASTS:
            return None
        pointer = pointer.operands[0]
    if not isinstance(pointer, ir.Global) or not pointer.initializer:
        return None
    parts = pointer.initializer.parts if isinstance(pointer.initializer, ir.Composite) else ()
    text = bytes(part.bits & 0xFF for part in parts if isinstance(part, ir.Constant))
    return text[offset:].partition(b"\0")[0].decode(errors="replace")


def _print(builder: ir.Builder, operands: Sequence[ir.Value]) -> None:
    for index, value in enumerate(operands):
        if isinstance(value, ir.Instruction) and value.opcode == op.Select:
            condition, *choices = value.operands
            if any(_string(choice) is not None for choice in choices):
                _print_either(builder, condition, operands, index, choices)
                return
    remaining, values = list(operands), list[ir.Value]()

    def take() -> ir.Value:
        if not remaining:
            raise CompileError("printf has too few arguments for its format", builder.location)
        return remaining.pop(0)

    def string() -> str:
        text = _string(take())
        if text is None:
            raise CompileError("printf's format and strings must be literals", builder.location)
        return text

    def convert(found: re.Match[str]) -> str:
        prefix, length, letter = found.groups()
        if letter is None:
            return "%%"
        if letter == "s":
            return (f"{prefix}s" % string()).replace("%", "%%")
        lanes = [_scalar(builder, lane, length) for lane in lanes_of(builder, take())]
        values.extend(lanes)
        dtypes.extend(_dtype(lane.type, letter) for lane in lanes)
        return ",".join(["0x%x" if letter == "p" else prefix + letter] * len(lanes))

    dtypes: list[str] = []
    text = _CONVERSION.sub(convert, string())
    site = ir.Site("printf", text, tuple(dtypes), builder.location)
    builder.append(op.Print, ir.void, tuple(values), (site,))


def _print_either(
    builder: ir.Builder,
    condition: ir.Value,
    operands: Sequence[ir.Value],
    index: int,
    choices: Sequence[ir.Value],
) -> None:
    yes, no = ((*operands[:index], choice, *operands[index + 1 :]) for choice in choices)
    builder.if_(condition, lambda: _print(builder, yes), lambda: _print(builder, no))


def _scalar(builder: ir.Builder, value: ir.Value, length: str | None) -> ir.Value:
    if isinstance(value.type, ir.Pointer):
        return builder.emit(op.ConvertPtrToU, ir.Int(value.type.width), (value,))
    if isinstance(value.type, ir.Int) and length in _LENGTHS:
        return builder.resize(value, _LENGTHS[length], signed=False)
    # C promotes a float to a double, which the device need not have.
    if isinstance(value, ir.Instruction) and value.opcode == op.FConvert and value.type is ir.f64:
        return value.operands[0]
    return value


def _dtype(type: ir.Type, letter: str) -> str:
    kind = "float" if isinstance(type, ir.Float) else "int" if letter in "di" else "uint"
    return f"{kind}{8 * type.size}"

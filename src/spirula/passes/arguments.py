"""Lays out an entry point's parameters as one struct, and describes its launch."""

from __future__ import annotations

from spirula import ir
from spirula.ir.interface import Argument, Interface, Options
from spirula.ir.types import align_up

_FORMATS: dict[ir.Type, str] = {
    ir.boolean: "?", ir.i8: "B", ir.i16: "H", ir.i32: "I", ir.i64: "Q",
    ir.f16: "e", ir.f32: "f", ir.f64: "d",
}  # fmt: skip
_WHOLE_GROUPS = tuple(f"-(-grid[{axis}] // group[{axis}])" for axis in range(3))


def _format(type: ir.Type) -> str:
    if isinstance(type, ir.Pointer):
        return _FORMATS[ir.Int(type.width)]
    return _FORMATS.get(type) or f"{type.size}s"


def describe(function: ir.Function, options: Options) -> Interface:
    """The interface of an entry point, with one argument for each parameter, in order.

    Call it once no pass will change the parameters. A vector or aggregate is passed as its bytes.
    """
    entry = function.entry
    assert entry
    arguments, end = [], 0
    for parameter in function.parameters:
        type = parameter.type
        notes = parameter.decorations
        offset = notes.get("offset", align_up(end, type.alignment))
        access = notes.get("access", "write") if isinstance(type, ir.Pointer) else ""
        field = (parameter.name, parameter.source, _format(type), offset, type.size)
        arguments.append(Argument(*field, access, notes.get("filled", "")))
        end = max(end, offset + type.size)
    size = align_up(end, 4)
    pushed = options.arguments == "push" and size <= options.limits.push_constant_bytes
    x, y, z = entry.groups or _WHOLE_GROUPS
    return Interface(
        name=function.name,
        stage="compute",
        rank=entry.rank,
        group=entry.group or options.group,
        groups=(x, y, z),
        arguments=tuple(arguments),
        size=size,
        home="push" if pushed else "buffer",
        assumptions=tuple(entry.assumptions),
        sites=tuple(function.decorations.get("sites", ())),
    )

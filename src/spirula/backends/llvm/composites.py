"""Making, changing and taking apart vectors, arrays and structs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from spirula import ir
from spirula.backends.llvm.abi import Rule
from spirula.backends.llvm.arithmetic import float_flags
from spirula.ir import op

if TYPE_CHECKING:
    from spirula.backends.llvm.writer import Writer

_UNDEFINED_LANE = 0xFFFFFFFF


def extract(writer: Writer, value: ir.Value, index: int) -> ir.Value:
    if isinstance(value, ir.Composite):
        return value.parts[index]
    if isinstance(value.type, ir.Vector):
        name = writer.emit(f"extractelement {writer.typed(value)}, i32 {index}")
    else:
        name = writer.emit(f"extractvalue {writer.typed(value)}, {index}")
    return writer.value(value.type.member(index), name)


def _insert(writer: Writer, type: ir.Type, whole: str, part: ir.Value, index: int) -> str:
    operands = f"{writer.type(type)} {whole}, {writer.typed(part)}"
    if isinstance(type, ir.Vector):
        return writer.emit(f"insertelement {operands}, i32 {index}")
    return writer.emit(f"insertvalue {operands}, {index}")


def assemble(writer: Writer, type: ir.Type, parts: Sequence[ir.Value]) -> str:
    """A composite from one value for each member."""
    whole = "undef" if writer.abi.literal else "poison"
    for index, part in enumerate(parts):
        whole = _insert(writer, type, whole, part, index)
    return whole


def shuffle(writer: Writer, first: ir.Value, second: ir.Value | None, lanes: Sequence[int]) -> str:
    """Picks lanes from two vectors of one type."""
    listed = ", ".join([f"i32 {'poison' if n == _UNDEFINED_LANE else n}" for n in lanes])
    other = writer.typed(second) if second else f"{writer.type(first.type)} poison"
    return writer.emit(
        f"shufflevector {writer.typed(first)}, {other}, <{len(lanes)} x i32> <{listed}>"
    )


def _construct(writer: Writer, it: ir.Instruction) -> str:
    type, parts = it.type, list(it.operands)
    if not isinstance(type, ir.Vector):
        return assemble(writer, type, parts)
    if len(parts) == type.count and len(set(parts)) == 1:
        return writer.splat(type, writer.name(parts[0]))
    # Equal vectors are joined in pairs, which LLVM keeps in whole registers.
    while len(parts) % 2 == 0 and parts[0].type.lanes > 1 and len({p.type for p in parts}) == 1:
        joined = ir.Vector(type.element, 2 * parts[0].type.lanes)
        parts = [
            writer.value(joined, shuffle(writer, low, high, range(joined.count)))
            for low, high in zip(parts[::2], parts[1::2], strict=True)
        ]
    if parts[0].type is type:
        return writer.name(parts[0])
    scalars = [
        extract(writer, part, lane) if part.type.lanes > 1 else part
        for part in parts
        for lane in range(part.type.lanes)
    ]
    return assemble(writer, type, scalars)


def _extract_path(writer: Writer, it: ir.Instruction) -> str:
    (value,) = it.operands
    for index in it.immediates:
        value = extract(writer, value, index)
    return writer.name(value)


def _insert_path(writer: Writer, it: ir.Instruction) -> str:
    part, whole = it.operands
    levels = [whole]
    for index in it.immediates[:-1]:
        levels.append(extract(writer, levels[-1], index))
    for level, index in zip(reversed(levels), reversed(it.immediates), strict=True):
        part = writer.value(
            level.type, _insert(writer, level.type, writer.name(level), part, index)
        )
    return writer.name(part)


def _vector_shuffle(writer: Writer, it: ir.Instruction) -> str:
    first, second = it.operands
    lanes: Sequence[int] = it.immediates
    if not writer.abi.literal:
        lanes = [0 if lane == _UNDEFINED_LANE else lane for lane in lanes]
    if first.type is not second.type:
        count = first.type.lanes
        wide = ir.Vector(it.type.scalar, max(count, second.type.lanes))
        first, second = (
            writer.value(
                wide, shuffle(writer, v, None, [n % v.type.lanes for n in range(wide.count)])
            )
            for v in it.operands
        )
        lanes = [n + wide.count - count if count <= n < _UNDEFINED_LANE else n for n in lanes]
    return shuffle(writer, first, second, lanes)


def _dynamic(word: str) -> Rule:
    def rule(writer: Writer, it: ir.Instruction) -> str:
        name = writer.emit(f"{word} {', '.join(map(writer.typed, it.operands))}")
        return name if writer.abi.literal else writer.emit(f"freeze {writer.type(it.type)} {name}")

    return rule


def _copy_logical(writer: Writer, value: ir.Value, type: ir.Type) -> ir.Value:
    if writer.type(value.type) == writer.type(type):
        return writer.value(type, writer.name(value))
    parts = [
        _copy_logical(writer, extract(writer, value, index), type.member(index))
        for index in range(type.member_count)
    ]
    return writer.value(type, assemble(writer, type, parts))


def _vote(writer: Writer, it: ir.Instruction) -> str:
    (mask,) = it.operands
    bits = f"i{mask.type.lanes}"
    packed = writer.emit(f"bitcast {writer.typed(mask)} to {bits}")
    test = f"ne {bits} {packed}, 0" if it.opcode == op.Any else f"eq {bits} {packed}, -1"
    return writer.emit(f"icmp {test}")


def _scale(writer: Writer, it: ir.Instruction) -> str | None:
    vector, scalar = it.operands
    factors = vector, writer.value(it.type, writer.splat(it.type, writer.name(scalar)))
    return writer.rules[op.FMul](writer, ir.Instruction(op.FMul, it.type, factors, (), it.flags))


def _dot(writer: Writer, it: ir.Instruction) -> str:
    flags = float_flags(it)
    total = ""
    for lane in range(it.operands[0].type.lanes):
        left, right = (extract(writer, vector, lane) for vector in it.operands)
        term = writer.emit(f"fmul {flags}{writer.typed(left)}, {writer.name(right)}")
        total = writer.emit(f"fadd {flags}{writer.type(it.type)} {total}, {term}") if lane else term
    return total


RULES: dict[int, Rule] = {
    op.CompositeConstruct: _construct,
    op.CompositeExtract: _extract_path,
    op.CompositeInsert: _insert_path,
    op.VectorShuffle: _vector_shuffle,
    op.VectorExtractDynamic: _dynamic("extractelement"),
    op.VectorInsertDynamic: _dynamic("insertelement"),
    op.CopyObject: lambda writer, it: writer.name(it.operands[0]),
    op.CopyLogical: lambda writer, it: writer.name(_copy_logical(writer, it.operands[0], it.type)),
    op.Any: _vote,
    op.All: _vote,
    op.VectorTimesScalar: _scale,
    op.Dot: _dot,
}

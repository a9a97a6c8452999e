"""Branches, returns and calls."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from spirula import ir
from spirula.backends.llvm.abi import Rule
from spirula.ir import op
from spirula.spirv.tables.enums import LoopControl

if TYPE_CHECKING:
    from spirula.backends.llvm.writer import Writer


def _loop_hint(writer: Writer, branch: ir.Instruction) -> str:
    """The metadata of a back edge. `flatten` leaves a `Loop`'s decorations on its header."""
    decorations = branch.decorations
    if branch.opcode == op.Branch and branch.immediates[0].continuing is writer.block:
        decorations = branch.immediates[0].instructions[-1].decorations
    elif writer.block.continuing:
        return ""
    if not decorations:
        return ""
    unroll = decorations.get("unroll")
    mask, *literals = decorations.get("loop_control", (0,))
    if mask == LoopControl.PartialCount or mask == LoopControl.PartialCount | LoopControl.Unroll:
        unroll = literals[0]
    if unroll is True:
        hint = '!{!"llvm.loop.unroll.full"}'
    elif unroll is False or unroll == 1 or mask & LoopControl.DontUnroll:
        hint = '!{!"llvm.loop.unroll.disable"}'
    elif unroll:
        hint = f'!{{!"llvm.loop.unroll.count", i32 {unroll}}}'
    elif mask & LoopControl.Unroll:
        hint = '!{!"llvm.loop.unroll.enable"}'
    else:
        return ""
    return ", !llvm.loop " + writer.node(f"!{{!self, {writer.node(hint)}}}", distinct=True)


def _branch(writer: Writer, instruction: ir.Instruction) -> None:
    (target,) = instruction.immediates
    writer.do(f"br label {writer.labels[target]}{_loop_hint(writer, instruction)}")


def _branch_conditional(writer: Writer, instruction: ir.Instruction) -> None:
    yes, no = (writer.labels[target] for target in instruction.immediates)
    text = f"br {writer.typed(instruction.operands[0])}, label {yes}, label {no}"
    if instruction.decorations and "likely" in instruction.decorations:
        weights = "i32 2000, i32 1" if instruction.decorations["likely"] else "i32 1, i32 2000"
        text += ", !prof " + writer.node(f'!{{!"branch_weights", {weights}}}')
    writer.do(text + _loop_hint(writer, instruction))


def _switch(writer: Writer, instruction: ir.Instruction) -> None:
    (selector,) = instruction.operands
    default, *cases = instruction.immediates
    if not cases:
        writer.do(f"br label {writer.labels[default]}")
        return
    listed = " ".join(
        f"{writer.typed(ir.from_bits(selector.type, value))}, label {writer.labels[target]}"
        for value, target in cases
    )
    writer.do(f"switch {writer.typed(selector)}, label {writer.labels[default]} [{listed}]")


def call(writer: Writer, instruction: ir.Instruction, attributes: Sequence[str] = ()) -> str | None:
    """`attributes`, if there are any, has those of each argument."""
    callee, *arguments = instruction.operands
    typed = list(map(writer.pair, arguments))
    if attributes:
        typed = [
            (f"{t} {words}".rstrip(), n) for (t, n), words in zip(typed, attributes, strict=False)
        ]
    result = writer.type(instruction.type)
    if isinstance(callee, ir.Function):
        result = f"{writer.abi.convention(callee)} {writer.abi.result(writer, callee)}".lstrip()
    text = f"call {result} {writer.name(callee)}({', '.join(map(' '.join, typed))})"
    if instruction.type is ir.void:
        writer.do(text)
        return None
    return writer.emit(text)


RULES: dict[int, Rule] = {
    op.Branch: _branch,
    op.BranchConditional: _branch_conditional,
    op.Switch: _switch,
    op.Return: lambda writer, _: writer.do("ret void"),
    op.ReturnValue: lambda writer, it: writer.do(f"ret {writer.typed(it.operands[0])}"),
    op.Unreachable: lambda writer, _: writer.do("unreachable"),
    op.FunctionCall: call,
    op.Nop: lambda _writer, _instruction: None,
}

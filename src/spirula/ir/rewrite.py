"""The three ways in which passes change code: by rule, by substitution and by copying."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from spirula.ir import op
from spirula.ir.builder import Builder
from spirula.ir.code import EXACT, FAST, Block, Construct, Function, Instruction, Module, Parameter
from spirula.ir.effects import EFFECTS, PURE
from spirula.ir.values import Value

# Builds the replacement of an instruction, whose operands are already up to date. It gives the new
# value, None if there is none, or the instruction itself to keep it (after whatever it built).
Rule = Callable[[Builder, Instruction], Value | None]


def rewrite(code: Module | Function, rules: Mapping[int, Rule]) -> None:
    """Applies the rule for each instruction's opcode, once, in program order.

    What a rule builds is not visited. A rule for a construct runs after its regions were visited.
    """
    for function in code.definitions() if isinstance(code, Module) else (code,):
        replaced: dict[Value, Value] = {}
        builder = Builder(Block())
        for block in function.blocks:
            _rewrite_block(block, rules, builder, replaced)
        _substitute_incoming(function.blocks, replaced)


def _rewrite_block(
    block: Block, rules: Mapping[int, Rule], builder: Builder, replaced: dict[Value, Value]
) -> None:
    old = block.instructions
    new = block.instructions = []
    builder.enter(block)
    for instruction in old:
        if replaced:
            instruction.operands = tuple([replaced.get(v, v) for v in instruction.operands])
        for region in instruction.regions:
            _rewrite_block(region, rules, builder, replaced)
        if instruction.opcode in rules:
            builder.location = instruction.location
            builder.float_flags = instruction.flags & (EXACT | FAST)
            result = rules[instruction.opcode](builder, instruction)
            if result is not instruction:
                if result is not None:
                    replaced[instruction] = result
                continue
        new.append(instruction)
    builder.leave()


def _substitute_incoming(blocks: Sequence[Block], replaced: Mapping[Value, Value]) -> None:
    if replaced:
        for block in blocks:
            for predecessor, values in block.incoming.items():
                block.incoming[predecessor] = [replaced.get(value, value) for value in values]


def substitute(blocks: Sequence[Block], replaced: Mapping[Value, Value]) -> None:
    """Replaces each use of a key in the blocks by its value."""
    if not replaced:
        return
    for block in blocks:
        for instruction in block.instructions:
            instruction.operands = tuple([replaced.get(v, v) for v in instruction.operands])
            if instruction.regions:
                substitute(instruction.regions, replaced)
    _substitute_incoming(blocks, replaced)


def copy_parameter(parameter: Parameter, copies: dict[Any, Any]) -> Parameter:
    copy = copies[parameter] = Parameter(parameter.type, parameter.name, parameter.source)
    copy.decorations = dict(parameter.decorations)
    return copy


def copy_instructions(
    builder: Builder, instructions: Sequence[Instruction], copies: dict[Any, Any]
) -> None:
    """Builds a copy of the instructions, folding as it goes.

    `copies` maps values, constructs and blocks to what stands for them in the copy, and gains an
    entry for each one copied. Anything not in it is shared with the original.
    """
    location, float_flags = builder.location, builder.float_flags
    builder.float_flags = 0
    for old in instructions:
        opcode, immediates = old.opcode, old.immediates
        operands = tuple([copies.get(value, value) for value in old.operands])
        builder.location = old.location or location
        if EFFECTS.get(opcode) == PURE and not old.decorations:
            copies[old] = builder.emit(opcode, old.type, operands, immediates, old.flags)
            continue
        if opcode in (op.Exit, op.Continue, op.Branch, op.BranchConditional):
            immediates = tuple([copies.get(target, target) for target in immediates])
        elif opcode == op.Switch:
            immediates = (copies[immediates[0]], *((v, copies[b]) for v, b in immediates[1:]))
        new: Instruction
        if isinstance(old, Construct):
            new = copies[old] = construct = builder.begin(opcode, operands, immediates)
            construct.results = [copy_parameter(result, copies) for result in old.results]
            for region in old.regions:
                copies.update(
                    zip(region.parameters, builder.enter_region(construct).parameters, strict=True)
                )
                copy_instructions(builder, region.instructions, copies)
                builder.leave()
        else:
            new = copies[old] = builder.append(opcode, old.type, operands, immediates, old.flags)
        if old.decorations:
            new.decorations = dict(old.decorations)
    builder.location, builder.float_flags = location, float_flags


def copy_blocks(blocks: Sequence[Block], copies: dict[Any, Any]) -> list[Block]:
    """A copy of a function's blocks, flat or structured. See `copy_instructions`."""
    for block in blocks:
        copies[block] = Block([copy_parameter(p, copies) for p in block.parameters], block.name)
    for block in blocks:
        copy_instructions(Builder(copies[block]), block.instructions, copies)
    for block in blocks:
        copies[block].incoming = {
            copies[predecessor]: [copies.get(value, value) for value in values]
            for predecessor, values in block.incoming.items()
        }
    return [copies[block] for block in blocks]

"""Turns an operation on a selected image or sampler into a branch with one for each candidate."""

from __future__ import annotations

from functools import partial

from spirula import ir
from spirula.errors import CompileError
from spirula.ir import op
from spirula.ir.effects import TERMINATORS
from spirula.ir.rewrite import rewrite
from spirula.passes.dead_code import clean_function

MAX_CANDIDATES = 1024

# These only wrap a handle, so they are built again inside each branch.
_WRAPPERS = (op.SampledImage, op.Image, op.ImageTexelPointer)


def _selects_handle(value: ir.Value) -> bool:
    return value.opcode == op.Select and isinstance(value.type, ir.Image | ir.Opaque)


def _first_choice(instruction: ir.Instruction) -> ir.Value | None:
    """The condition of the outermost selection among the handles that it uses."""
    for operand in instruction.operands:
        if isinstance(operand, ir.Instruction):
            if _selects_handle(operand):
                return operand.operands[0]
            if operand.opcode in _WRAPPERS and (condition := _first_choice(operand)):
                return condition
    return None


def _decide(instruction: ir.Instruction, condition: ir.Value, holds: bool) -> ir.Instruction:
    """A copy, in no block yet, for when the condition is known."""

    def decided(value: ir.Value) -> ir.Value:
        if not isinstance(value, ir.Instruction):
            return value
        if _selects_handle(value) and value.operands[0] is condition:
            return value.operands[1 if holds else 2]
        return _decide(value, condition, holds) if value.opcode in _WRAPPERS else value

    operands = tuple(map(decided, instruction.operands))
    fields = (instruction.immediates, instruction.flags, instruction.location)
    return ir.Instruction(instruction.opcode, instruction.type, operands, *fields)


def _place(builder: ir.Builder, instruction: ir.Instruction) -> ir.Value:
    operands = tuple(
        _place(builder, value)
        if isinstance(value, ir.Instruction) and value.opcode in _WRAPPERS
        else value
        for value in instruction.operands
    )
    fields = (instruction.immediates, instruction.flags)
    return builder.append(instruction.opcode, instruction.type, operands, *fields)


def _branch(builder: ir.Builder, use: ir.Instruction) -> ir.Value | None:
    """The candidates of one array follow each other, so only a second array adds nesting."""
    if use.opcode in _WRAPPERS or _selects_handle(use) or not _first_choice(use):
        return use
    scope, budget = builder.begin(op.Scope), iter(range(MAX_CANDIDATES))
    scope.results = [] if use.type is ir.void else [ir.Parameter(use.type)]

    def expand(current: ir.Instruction) -> None:
        while condition := _first_choice(current):
            if next(budget, None) is None:
                message = f"an access chooses among more than {MAX_CANDIDATES:,} images"
                raise CompileError(message, use.location)
            builder.if_(condition, partial(expand, _decide(current, condition, True)))
            current = _decide(current, condition, False)
        builder.exit(scope, [_place(builder, current)][: len(scope.results)])

    builder.enter_region(scope)
    expand(use)
    builder.leave()
    return scope.results[0] if scope.results else None


def branch_on_images(module: ir.Module) -> None:
    for function in module.definitions():
        instructions = function.instructions()
        if any(map(_selects_handle, instructions)):
            users = {i.opcode for i in instructions if not i.regions and _first_choice(i)}
            rewrite(function, dict.fromkeys(users - TERMINATORS, _branch))
            clean_function(function)

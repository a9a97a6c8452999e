"""Removes what nothing needs: instructions, carried values, functions and globals."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import compress

from spirula import ir
from spirula.ir import op
from spirula.ir.effects import EFFECTS, UNKNOWN, WRITES


def remove_dead_code(module: ir.Module) -> None:
    """Also drops the symbols that no entry point or export reaches."""
    roots = (*module.functions, *module.globals)
    pending: list[ir.Value] = [s for s in roots if _is_root(s)]
    reached = set(pending)
    while pending:
        value = pending.pop()
        uses: Sequence[ir.Value] = ()
        if isinstance(value, ir.Function):
            local = (ir.Instruction, ir.Parameter, ir.Constant)
            uses = [v for v in clean_function(value) if not isinstance(v, local)]
        elif isinstance(value, ir.Global) and value.initializer:
            uses = (value.initializer,)
        elif isinstance(value, ir.Composite):
            uses = value.parts
        elif isinstance(value, ir.Expression):
            uses = value.operands
        for use in uses:
            if use not in reached:
                reached.add(use)
                pending.append(use)
    module.functions = [function for function in module.functions if function in reached]
    module.globals = [variable for variable in module.globals if variable in reached]


def _is_root(symbol: ir.Symbol) -> bool:
    if isinstance(symbol, ir.Function):
        return bool(symbol.entry or (symbol.blocks and symbol.linkage is not None))
    assert isinstance(symbol, ir.Global)
    return symbol.linkage is not None and symbol.initializer is not None


def clean_function(function: ir.Function) -> set[ir.Value]:
    """Removes the function's dead code, and gives every value that it still needs."""
    pending: list[ir.Value] = []
    feeds: dict[ir.Value, list[ir.Value]] = {}

    def feed(parameters: Sequence[ir.Parameter], values: Sequence[ir.Value]) -> None:
        for parameter, value in zip(parameters, values, strict=True):
            feeds.setdefault(parameter, []).append(value)

    for instruction in function.instructions():
        opcode = instruction.opcode
        if opcode == op.Exit:
            if instruction.operands:
                feed(instruction.immediates[0].results, instruction.operands)
        elif opcode == op.Continue:
            feed(instruction.immediates[0].regions[0].parameters, instruction.operands)
        elif opcode == op.Loop:
            feed(instruction.regions[0].parameters, instruction.operands)
        elif EFFECTS.get(opcode, UNKNOWN) & WRITES or instruction.flags & ir.VOLATILE:
            pending.append(instruction)
    for block in function.blocks:
        for values in block.incoming.values():
            feed(block.parameters, values)

    live = set(pending)
    while pending:
        value = pending.pop()
        for use in value.operands if isinstance(value, ir.Instruction) else feeds.get(value, ()):
            if use not in live:
                live.add(use)
                pending.append(use)

    for block in function.blocks:
        _sweep(block, live, {})
        if block.parameters:
            kept = [parameter in live for parameter in block.parameters]
            block.parameters = list(compress(block.parameters, kept))
            block.incoming = {b: list(compress(v, kept)) for b, v in block.incoming.items()}
    return live


def _sweep(
    block: ir.Block, live: set[ir.Value], kept: dict[tuple[int, ir.Instruction], list[bool]]
) -> None:
    survivors: list[ir.Instruction] = []
    for instruction in block.instructions:
        opcode = instruction.opcode
        if isinstance(instruction, ir.Construct):
            kept[op.Exit, instruction] = mask = [result in live for result in instruction.results]
            instruction.results = list(compress(instruction.results, mask))
            if opcode == op.Loop:
                body = instruction.regions[0]
                kept[op.Continue, instruction] = mask = [p in live for p in body.parameters]
                body.parameters = list(compress(body.parameters, mask))
                instruction.operands = tuple(compress(instruction.operands, mask))
            for region in instruction.regions:
                _sweep(region, live, kept)
            if _does_nothing(instruction):
                continue
        elif opcode == op.Exit or opcode == op.Continue:
            if instruction.operands:
                mask = kept[opcode, instruction.immediates[0]]
                instruction.operands = tuple(compress(instruction.operands, mask))
        elif instruction not in live:
            continue
        survivors.append(instruction)
    block.instructions = survivors


def _does_nothing(construct: ir.Construct) -> bool:
    for region in construct.regions:
        first = region.instructions[0]
        if first.opcode != op.Exit or first.immediates[0] is not construct:
            return False
    return not construct.results

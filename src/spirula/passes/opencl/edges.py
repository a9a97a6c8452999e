"""Tidies a flat function's edges for readers that are stricter than SPIR-V."""

from __future__ import annotations

from collections import Counter

from spirula import ir
from spirula.ir import op
from spirula.ir.graph import reverse_postorder


def tidy_edges(module: ir.Module) -> None:
    """Drops unreachable blocks, and leaves at most one edge from a block to another's phis.

    A SPIR-V phi names each predecessor once and an LLVM phi names each edge, and translators to
    LLVM have confused the two.
    """
    for function in module.definitions():
        if len(function.blocks) == 1:
            continue
        reachable = set(reverse_postorder(function.body))
        blocks: list[ir.Block] = []
        for block in filter(reachable.__contains__, function.blocks):
            block.incoming = {b: v for b, v in block.incoming.items() if b in reachable}
            detours = _detour_repeated_edges(block)
            reachable.update(detours)
            blocks += (block, *detours)
        function.blocks = blocks


def _detour_repeated_edges(block: ir.Block) -> list[ir.Block]:
    successors = block.successors()
    if len(set(successors)) == len(successors):
        return []
    detours: dict[ir.Block, ir.Block] = {}
    for target, count in Counter(successors).items():
        if count > 1 and target.parameters:
            detour = detours[target] = ir.Block()
            detour.instructions.append(ir.Instruction(op.Branch, ir.void, (), (target,)))
            target.incoming[detour] = target.incoming.pop(block)
    branch = block.instructions[-1]
    branch.immediates = tuple(
        (item[0], detours.get(item[1], item[1]))
        if isinstance(item, tuple)
        else detours.get(item, item)
        for item in branch.immediates
    )
    return list(detours.values())

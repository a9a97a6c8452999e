"""Turns flat functions into structured ones. Any control flow will do, and no block is copied.

1. `loops` gives each loop one entry and one exit, through blocks that dispatch on a selector.
2. `tree` builds the dominator tree, in which a block that several branches reach is a *merge*.
3. `nest` writes the tree as constructs. Each merge follows a construct that its branches leave.
4. `exports` passes each value that is used outside its region out through the constructs' results.

Work-items meet again at each merge, after each loop and at the start of each iteration, so those
that reach a barrier reach it together.
"""

from __future__ import annotations

from spirula import ir
from spirula.ir import op
from spirula.ir.effects import CONVERGENT, EFFECTS
from spirula.passes.inline import callees_first
from spirula.passes.structurize.exports import export_values
from spirula.passes.structurize.graph import Graph
from spirula.passes.structurize.loops import normalize_loops
from spirula.passes.structurize.nest import nest
from spirula.passes.structurize.tree import shallow_tree


def structurize(module: ir.Module) -> None:
    """Recursion is refused."""
    collective: set[ir.Value] = set()

    def is_collective(instruction: ir.Instruction) -> bool:
        if instruction.opcode == op.FunctionCall:
            return instruction.operands[0] in collective
        opcode = instruction.opcode
        return opcode == op.ControlBarrier or EFFECTS.get(opcode) == CONVERGENT

    for function in callees_first(module):
        meetings = {block for block in function.blocks if any(map(is_collective, ir.walk([block])))}
        if meetings:
            collective.add(function)
        if len(function.blocks) > 1 or function.body.successors():
            graph = Graph(function)
            loops = normalize_loops(graph, meetings)
            function.blocks = [nest(function, shallow_tree(graph, loops), loops)]
            export_values(function)

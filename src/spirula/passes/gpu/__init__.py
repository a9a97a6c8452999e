"""Reshapes a Python kernel for a GPU, when its launch is large enough to repay the time.

`unroll` opens up small loops, `interior` makes a version free of the tests for the grid's edges,
`cost` chooses how many work-items a thread takes, `merge` interleaves them, `defer_checks` clears
the way for their loads, `combine` shares and widens those, and `contended` keeps their updates
away from global memory.
"""

from __future__ import annotations

from spirula import ir
from spirula.ir.interface import Options
from spirula.passes.dead_code import clean_function
from spirula.passes.gpu import cost
from spirula.passes.gpu.combine import combine_accesses
from spirula.passes.gpu.defer_checks import defer_checks
from spirula.passes.gpu.interior import find_interior
from spirula.passes.gpu.kernel import Kernel
from spirula.passes.gpu.merge import can_merge, merge_items, works_alone
from spirula.passes.gpu.unroll import unroll_loops
from spirula.passes.promote_variables import promote_variables


def restructure(module: ir.Module, options: Options) -> None:
    for function, entry in module.entries():
        kernel = Kernel(function, options)
        unroll_loops(kernel)
        if entry.independent and function.decorations["small grid"]:
            _merge(kernel)
        # A work-item that starts again must not be waited for, or counted twice, by its group.
        if works_alone(function) and defer_checks(kernel):
            promote_variables(module)
        combine_accesses(kernel)
        clean_function(function)


def _merge(kernel: Kernel) -> None:
    interior = find_interior(kernel)
    plan = cost.choose(kernel, interior.function, can_merge(interior.function))
    kernel.entry.group = plan.group
    if plan.items != (1, 1):
        merge_items(kernel, interior, plan.items)

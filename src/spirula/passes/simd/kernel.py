"""Takes a kernel through the steps of this package, in order.

The kernel is structured and has only scalar values. Calls that stay take no position or barrier.
"""

from __future__ import annotations

from functools import partial

from spirula import ir
from spirula.ir import simd
from spirula.ir.interface import Options
from spirula.passes.arguments import describe
from spirula.passes.dead_code import clean_function
from spirula.passes.flatten import flatten
from spirula.passes.limits import symbols_used
from spirula.passes.promote_variables import promote_variables
from spirula.passes.simd import prepare, survey
from spirula.passes.simd.arithmetic import replace_missing_operations
from spirula.passes.simd.contention import relieve_atomics
from spirula.passes.simd.fields import join_fields
from spirula.passes.simd.groups import Groups, lower_barriers
from spirula.passes.simd.intervals import use_intervals
from spirula.passes.simd.plan import make_plan
from spirula.passes.simd.positions import lay_out
from spirula.passes.simd.storage import move_large_variables
from spirula.passes.simd.thread import Body, Thread
from spirula.passes.simd.unroll import unroll_loops


def make_thread(module: ir.Module, kernel: ir.Function, options: Options) -> None:
    """Replaces the module's functions by flat ones, and notes the launch's "interface"."""
    machine = options.extra["machine"]
    layout = lay_out(module, kernel, options)
    prepare.simplify_branches(kernel)
    if use_intervals(kernel, layout):
        prepare.simplify_branches(kernel)
    clean_function(kernel)
    plan = make_plan(kernel, layout, machine, options)
    if plan.width > 1:
        steps = plan.steps(kernel)
        join_fields(kernel, plan.steps(kernel) if unroll_loops(kernel, steps) else steps)
    resumes = lower_barriers(kernel, layout, plan)
    deferred = relieve_atomics(kernel, options, totals_allowed=not resumes)
    prepare.prepare_divergent(kernel, survey.divergent(kernel, plan))
    clean_function(kernel)

    assert kernel.entry
    # The thread's function divides the grid itself, so a launch is a single dispatch.
    kernel.entry.groups = ("1", "1", "1")
    interface = module.notes["interface"] = describe(kernel, options)
    scalar, module.functions = set(module.functions), []
    finish = partial(_finish, module, machine)
    thread = Thread(Body(kernel, layout, plan, machine, finish), interface, deferred)
    thread.build(Groups(module, thread, resumes).run if layout.group else None)
    finish(thread.function)
    move_large_variables(module, thread.function)
    for symbol in symbols_used(thread.function):
        if isinstance(symbol, ir.Function) and symbol in scalar:
            finish(symbol)


def _finish(module: ir.Module, machine: simd.Machine, function: ir.Function) -> None:
    alone = ir.Module()
    alone.functions.append(function)
    promote_variables(alone)
    clean_function(function)
    if replace_missing_operations(function, machine):
        clean_function(function)
    flatten(alone)
    module.functions.append(function)

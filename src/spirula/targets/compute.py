"""The passes that every target which runs compute code shares.

A pipeline reads: `front`, the target's grouping (`gpu_grid` on GPUs), `REPORTS`, the library,
`TRIM`, its own passes, and then `arguments.describe`, `flatten` and its writer.
"""

from __future__ import annotations

from collections.abc import Iterator

from spirula import ir
from spirula.ir import op
from spirula.ir.effects import ATOMICS
from spirula.ir.interface import Options
from spirula.targets.pipeline import Pass

# The work-items from which a launch repays these passes.
_RESTRUCTURE_FROM = 1 << 17
_PRIVATIZE_FROM = 1 << 13


def is_python(module: ir.Module) -> bool:
    return any(entry.rank for _, entry in module.entries())


def front(module: ir.Module, options: Options) -> Iterator[Pass]:
    """Takes away what is particular to the source language.

    Afterwards every function is structured, none is recursive, all memory is bytes behind untyped
    pointers, positions come from `BuiltIn`, and each parameter of an entry point has a `source`.
    `Index`, `Check`, `Print` and the `cl` and `glsl` operations remain.
    """
    if options.entry:
        yield "entries.select_entry"
    if is_python(module):
        yield from _python(module, options)
    elif module.flavour == "shader":
        from spirula.targets import shaders

        yield from shaders.lower(module, options)
    else:
        from spirula.targets import kernels

        yield from kernels.lower(module, options)


def _opcodes(module: ir.Module) -> set[int]:
    return {i.opcode for function in module.functions for i in function.instructions()}


def _python(module: ir.Module, options: Options) -> Iterator[Pass]:
    opcodes = _opcodes(module)
    if op.ControlBarrier in opcodes:
        yield "barriers.refuse_divergent_barriers"
    if options.optimize:
        if op.FunctionCall in opcodes:
            yield "inline.inline_array_helpers"
        yield "ranges.use_ranges"
        if not ATOMICS.isdisjoint(opcodes):
            yield "ownership.demote_atomics"
        if op.Loop in opcodes:
            yield "accumulators.keep_accumulators"
    if op.FloorDivide in opcodes or op.SMod in opcodes:
        yield "division.lower_floor_division"


def _is_large(module: ir.Module, options: Options, items: int) -> bool:
    """Whether the launch has this many work-items. If not, a later one that has compiles anew."""
    condition = f"grid[0] * grid[1] * grid[2] < {items}"
    if options.example and options.example(condition):
        for _, entry in module.entries():
            entry.assumptions.append(condition)
        return False
    return options.example is not None


def gpu_grid(module: ir.Module, options: Options) -> Iterator[Pass]:
    """Chooses the workgroups. Afterwards `BuiltIn` means the hardware's, and is an i32.

    Only these remain: `LocalInvocationId`, `WorkgroupId`, the subgroup's, and, where neither the
    entry point nor the options fix the group, `WorkgroupSize`. A loaded module that is not being
    launched (`options.example` is None) keeps all of its own, so that any host can run it.
    """
    if options.optimize and options.example and is_python(module):
        yield "ownership.note_filled"
        updates = not ATOMICS.isdisjoint(_opcodes(module))
        if _is_large(module, options, _PRIVATIZE_FROM if updates else _RESTRUCTURE_FROM):
            if _is_large(module, options, _RESTRUCTURE_FROM):
                yield "gpu.restructure"
            if updates:
                yield "gpu.contended.privatize_updates"
    yield "grid.lower_grid"


# Turn `Index`, `Check` and `Print` into branches and writes to the report buffer.
REPORTS: tuple[Pass, ...] = ("checks.lower_checks",)

# Drop dead code and a Python kernel's unused parameters, and note how each array is accessed.
TRIM: tuple[Pass, ...] = ("dead_code.remove_dead_code", "entries.trim_parameters")

"""The passes that every target which runs compute code shares.

A pipeline reads: `front`, the target's grouping (`gpu_grid` on GPUs), `REPORTS`, the library,
`TRIM`, its own passes, and then `arguments.describe`, `flatten` and its writer.
"""

from __future__ import annotations

from collections.abc import Iterator

from spirula import ir
from spirula.ir.interface import Options
from spirula.targets.pipeline import Pass


def is_python(module: ir.Module) -> bool:
    return any(entry.rank for _, entry in module.entries())


def front(module: ir.Module, options: Options) -> Iterator[Pass]:
    """Takes away what is particular to the source language.

    Afterwards every function is structured, none is recursive, all memory is bytes behind untyped
    pointers, positions come from `BuiltIn`, and each parameter of an entry point has a `source`.
    `Index`, `Check`, `Print` and the `cl` and `glsl` operations remain.
    """
    if is_python(module):
        if any(entry.group for _, entry in module.entries()):
            yield "barriers.refuse_divergent_barriers"
        yield "division.lower_floor_division"
        return
    yield "entries.select_entry"
    if module.flavour == "shader":
        from spirula.targets import shaders

        yield from shaders.lower(module, options)
    else:
        from spirula.targets import kernels

        yield from kernels.lower(module, options)


def gpu_grid(module: ir.Module, options: Options) -> Iterator[Pass]:
    """Chooses the workgroups. Afterwards `BuiltIn` means the hardware's, and is an i32.

    Only these remain: `LocalInvocationId`, `WorkgroupId`, the subgroup's, and, where neither the
    entry point nor the options fix the group, `WorkgroupSize`. A loaded module that is not being
    launched (`options.example` is None) keeps all of its own, so that any host can run it.
    """
    yield "grid.lower_grid"


# Turn `Index`, `Check` and `Print` into branches and writes to the report buffer.
REPORTS: tuple[Pass, ...] = ("checks.lower_checks",)

# Drop dead code and a Python kernel's unused parameters, and note how each array is accessed.
TRIM: tuple[Pass, ...] = ("dead_code.remove_dead_code", "entries.trim_parameters")

"""The passes that take away what is particular to Vulkan's shaders."""

from __future__ import annotations

from collections.abc import Iterator

from spirula import ir
from spirula.errors import CompileError
from spirula.ir import op
from spirula.ir.interface import Options
from spirula.ir.rewrite import rewrite
from spirula.passes.shaders import descriptors, robust
from spirula.spirv.grammar import enumerant_name
from spirula.spirv.tables.enums import ExecutionModel, StorageClass
from spirula.targets.pipeline import Pass


def portable(module: ir.Module, options: Options) -> Iterator[Pass]:
    """For any stage: no matrices, layouts or specialisation constants. Descriptors remain."""
    yield "specialize.specialize"
    yield "shaders.matrices.lower_matrices"
    yield "shaders.layouts.lower_layouts"


def lower(module: ir.Module, options: Options) -> Iterator[Pass]:
    """Brings a compute shader to the form of `compute.front`, as one function.

    Its parameters are as `passes.shaders.descriptors` describes. Accesses are robust.
    """
    yield require_compute
    yield "specialize.specialize"
    yield descriptors.number_arguments
    yield "dead_code.remove_dead_code"
    yield "inline.inline_calls"
    yield "dead_code.remove_dead_code"
    yield remove_copies
    yield robust.split_stores
    yield "shaders.matrices.lower_matrices"
    yield "shaders.layouts.lower_layouts"
    yield "shaders.private_variables.localize_private"
    yield "shaders.private_variables.localize_builtins"
    yield "promote_variables.promote_variables"
    yield guard_accesses
    yield "clear_shared.clear_shared"
    yield lower_descriptors
    yield "shaders.chosen_images.branch_on_images"
    yield "shaders.multisample.lower_multisampling"
    yield "builtin.images.lower_images"
    yield "builtin.collectives.lower_collectives"
    yield "dead_code.remove_dead_code"


def remove_copies(module: ir.Module) -> None:
    """A `CopyObject` only marks a descriptor as `NonUniform`, which these targets need not know."""
    rewrite(module, {op.CopyObject: lambda _, copy: copy.operands[0]})


def guard_accesses(module: ir.Module, options: Options) -> None:
    if not options.target.startswith("gfx"):
        robust.guard_accesses(module, assured=descriptors.assurance(options))
    elif options.extra.get("robust"):
        # AMD's buffer descriptors check their own ranges.
        robust.guard_accesses(module, robust.VARIABLES)


def lower_descriptors(module: ir.Module, options: Options) -> None:
    """On AMD a buffer stays apart from global memory, as a pointer that holds its descriptor."""
    is_amd = options.target.startswith("gfx")
    space = StorageClass.StorageBuffer if is_amd else StorageClass.CrossWorkgroup
    descriptors.lower_descriptors(module, space)


def require_compute(module: ir.Module, options: Options) -> None:
    stages = {function.name: entry.stage for function, entry in module.entries()}
    for name, stage in stages.items():
        if stage != ExecutionModel.GLCompute:
            kind = enumerant_name("ExecutionModel", stage)
            raise CompileError(f"{name} is a {kind} shader; {options.target} runs only compute")
    if not stages:
        raise CompileError(f"the module has no entry point, and {options.target} needs one")

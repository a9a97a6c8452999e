"""Brings an OpenCL-style module, from LLVM IR or Kernel SPIR-V, to the form of `compute.front`."""

from __future__ import annotations

from collections.abc import Iterator

from spirula import ir
from spirula.errors import CompileError
from spirula.ir import cl, op
from spirula.ir.interface import Options
from spirula.passes.dead_code import remove_dead_code
from spirula.passes.inline import inline_calls
from spirula.passes.opencl import kernel_parameters
from spirula.passes.structurize import structurize
from spirula.spirv.tables.enums import LinkageType
from spirula.targets.pipeline import Pass

_COLLECTIVES = range(op.GroupAsyncCopy, op.GroupSMax + 1)


def lower(module: ir.Module, options: Options) -> Iterator[Pass]:
    yield _keep_what_kernels_use
    yield "specialize.specialize"
    yield structurize
    yield kernel_parameters.copy_by_value
    yield kernel_parameters.name_sources
    opcodes = {i.opcode for function in module.functions for i in function.instructions()}
    # Unoptimised code keeps its pointers in variables, so promoting those uncovers more casts.
    for _ in range(2 if op.PtrCastToGeneric in opcodes else 1):
        if op.PtrCastToGeneric in opcodes:
            yield "opencl.known_spaces.use_known_spaces"
        if op.Variable in opcodes:
            yield "promote_variables.promote_variables"
    yield kernel_parameters.allocate_locals
    # ROCm passes a global offset and a rank of its own.
    if options.example or not options.target.startswith("gfx"):
        yield kernel_parameters.derive_launch_positions
    if cl.printf in opcodes:
        yield "opencl.printf.lower_printf"
    if any(map(_takes_images, module.functions)):
        yield _inline_image_users
        yield "promote_variables.promote_variables"
        yield "builtin.images.lower_images"
    if not opcodes.isdisjoint(_COLLECTIVES):
        yield "builtin.collectives.lower_collectives"


def _keep_what_kernels_use(module: ir.Module) -> None:
    if not any(module.entries()):
        hint = "A library compiles for the opencl and llvm targets, or linked with a kernel."
        raise CompileError("the module has no kernel", hint=hint)
    for symbol in (*module.functions, *module.globals):
        if symbol.linkage != LinkageType.Import:
            symbol.linkage = None
    remove_dead_code(module)
    for symbol in (*module.functions, *module.globals):
        if symbol.linkage == LinkageType.Import:
            uses = ((f, i) for f in module.functions for i in f.instructions())
            user, use = next(
                ((f.name, i) for f, i in uses if symbol in i.operands), ("a variable", symbol)
            )
            hint = "Link the module that defines it."
            raise CompileError(
                f"{user} uses {symbol.name}, which is not defined", use.location, hint
            )


def _takes_images(function: ir.Function) -> bool:
    types = (function.result, *(parameter.type for parameter in function.parameters))
    return any(isinstance(t, ir.Image) or t is ir.Opaque(op.TypeSampler) for t in types)


def _inline_image_users(module: ir.Module) -> None:
    inline_calls(module, _takes_images)
    remove_dead_code(module)

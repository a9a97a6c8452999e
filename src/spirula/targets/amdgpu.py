"""The `gfxNNN` targets: linked HSA code objects, or their assembly.

Graphics stages, and a compute shader with images or pipeline state, go to `amdgpu_graphics`.

`Options.extra` may have "wave" (32 or 64) and "keep_ir" (a folder for the LLVM IR from before and
after optimisation). `Program.extra` has "llvm", the final LLVM IR; "machine", what it was compiled
for; and "shaders", the `symbol`, `name` and `stage` of each hardware shader.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from spirula import ir
from spirula.backends.llvm import toolchain, writer
from spirula.backends.llvm.amdgpu import assembly, elf
from spirula.backends.llvm.amdgpu.abi import APPROXIMATIONS, AmdABI
from spirula.backends.llvm.amdgpu.chips import Chip, find_chip
from spirula.backends.llvm.amdgpu.hsa import HsaABI
from spirula.backends.llvm.gpu import plain_symbol
from spirula.errors import CompileError
from spirula.ir import amd, cl, op
from spirula.ir.interface import Interface, Limits, Options, Program
from spirula.ir.rewrite import rewrite
from spirula.passes.arguments import describe
from spirula.passes.entries import select_entry
from spirula.passes.flatten import flatten
from spirula.spirv.tables.enums import (
    BuiltIn,
    ExecutionMode,
    ExecutionModel,
    FunctionControl,
    StorageClass,
)
from spirula.targets import compute, gpu, pipeline
from spirula.targets.pipeline import Pass


def is_native(instruction: ir.Instruction) -> bool:
    if instruction.opcode == cl.ldexp:
        return instruction.operands[-1].type.scalar is ir.i32
    return gpu.is_native(APPROXIMATIONS, instruction)


def limits_of(chip: Chip) -> Limits:
    return Limits(1024, (1024, 1024, 1024), chip.lds_bytes, subgroup_size=chip.wave)


def build(module: ir.Module, options: Options) -> Program:
    wave = options.extra.get("wave") or _required_wave(module) or options.limits.subgroup_size
    chip = find_chip(options.target, wave or None)
    options = options._replace(limits=limits_of(chip))
    is_shader = module.flavour == "shader"
    if is_shader:
        select_entry(module, options)
        if _is_pipeline(module, options, chip):
            from spirula.targets import amdgpu_graphics

            return amdgpu_graphics.build(module, options, chip)
    # Only OpenCL has global offsets and groups of unequal size.
    ragged = not is_shader and not compute.is_python(module) and not options.example
    pipeline.run(module, options, _passes(module, options, ragged))
    interfaces = tuple(_describe(function, options) for function, _ in module.entries())
    shaders = [
        {"symbol": plain_symbol(i.name), "name": i.name, "stage": i.stage} for i in interfaces
    ]
    layout = toolchain.data_layout(assembly.machine_for(chip, HsaABI.triple))
    flush = not any(keeps_subnormals(e.modes, is_shader) for _, e in module.entries())
    abi = HsaABI(chip, layout, options.group, flush, ragged)
    code, _, extra = generate(module, options, abi, shaders)
    return Program(code if options.text else elf.link(code), interfaces, extra)


def generate(
    module: ir.Module, options: Options, abi: AmdABI, shaders: Sequence[dict[str, Any]]
) -> Program:
    """The last steps for any stage: LLVM IR, its optimisation, and an object or assembly."""
    flatten(module)
    text = writer.write(module, abi)
    machine = assembly.machine_for(abi.chip, abi.triple)
    _keep(options, "before", text)
    optimized, code = assembly.compile_text(text, machine, options.optimize, options.text)
    _keep(options, "after", optimized)
    extra = {
        "llvm": optimized,
        "machine": list(machine),
        "shaders": list(shaders),
        "wave": abi.chip.wave,
    }
    return Program(code, (), extra)


def statistics(program: Program) -> list[dict[str, Any]]:
    """Registers, LDS and scratch bytes, code size and waves a SIMD, for each hardware shader."""
    machine = toolchain.Machine(*program.extra["machine"])
    is_object = program.code.startswith(b"\x7fELF")
    other = assembly.compile_text(program.extra["llvm"], machine, False, assembly=is_object).code
    binary, text = (program.code, other) if is_object else (other, program.code)
    figures, sizes = assembly.figures(text.decode()), elf.function_sizes(binary)
    helpers = sum(size for symbol, size in sizes.items() if symbol not in figures)
    return [
        {
            "name": shader["name"],
            "stage": shader["stage"],
            "wave": program.extra["wave"],
            **figures[shader["symbol"]],
            "code_size": sizes[shader["symbol"]] + helpers,
        }
        for shader in program.extra["shaders"]
    ]


def keeps_subnormals(modes: Mapping[int, tuple[Any, ...]], is_shader: bool = True) -> bool:
    """Shaders flush float32 subnormals unless they ask to keep them; kernels do the opposite."""
    if is_shader:
        return 32 in modes.get(ExecutionMode.DenormPreserve, ())
    return 32 not in modes.get(ExecutionMode.DenormFlushToZero, ())


def _is_pipeline(module: ir.Module, options: Options, chip: Chip) -> bool:
    if any(entry.stage != ExecutionModel.GLCompute for _, entry in module.entries()):
        return True
    # A kernel's images are plain memory, and their code says little about the shader on a driver.
    has_images = any(v.type.space == StorageClass.UniformConstant for v in module.globals)
    return options.extra.get("state") is not None or (
        has_images and chip.has_graphics and not options.example
    )


def _required_wave(module: ir.Module) -> int | None:
    sizes = {
        size for _, e in module.entries() for size in e.modes.get(ExecutionMode.SubgroupSize, ())
    }
    return sizes.pop() if len(sizes) == 1 else None


def _passes(module: ir.Module, options: Options, ragged: bool) -> Iterator[Pass]:
    own = [_allow_inlining, _scalar_subgroup_id, *[relax_precision] * (module.flavour == "shader")]
    return gpu.passes(module, options, is_native, ragged, own)


def _scalar_subgroup_id(module: ir.Module) -> None:
    """It comes from a lane's position, and LLVM cannot see that all lanes get the same."""

    def share(builder: ir.Builder, old: ir.Instruction) -> ir.Value:
        if old.immediates[0] != BuiltIn.SubgroupId:
            return old
        own = builder.builtin(BuiltIn.SubgroupId, 0, old.type)
        return builder.emit(amd.VALUE, old.type, (own,), ("readfirstlane",))

    rewrite(module, {op.BuiltIn: share})


def relax_precision(module: ir.Module) -> None:
    """Vulkan asks no more of a float32 quotient or root than the hardware's approximations give."""
    for function in module.functions:
        for it in function.instructions():
            if (
                it.opcode in (op.FDiv, cl.sqrt)
                and it.type.scalar is ir.f32
                and not it.flags & ir.EXACT
            ):
                it.flags |= ir.FAST


def _allow_inlining(module: ir.Module) -> None:
    """A call costs a kernel a stack and dozens of registers, even on a path that never runs."""
    for function in module.functions:
        if function.control & FunctionControl.DontInline:
            function.control = FunctionControl.Inline


def _describe(function: ir.Function, options: Options) -> Interface:
    for parameter in function.parameters:
        if (
            isinstance(parameter.type, ir.Pointer)
            and parameter.type.space == StorageClass.Workgroup
        ):
            parameter.type = ir.Pointer(StorageClass.Workgroup, width=32)
    return describe(function, options)._replace(home="push")


def _keep(options: Options, step: str, text: str) -> None:
    if folder := options.extra.get("keep_ir"):
        path = Path(folder, f"{options.target}.{step}.ll")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        except OSError as error:
            raise CompileError(f"cannot write {path}: {error.strerror}") from None

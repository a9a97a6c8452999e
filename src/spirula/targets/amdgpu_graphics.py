"""Graphics pipelines for `gfxNNN` targets: one relocatable ELF, with a symbol a hardware shader.

`Options.extra` may have "state" (see `passes.graphics.state`) and "robust".
`Program.extra["reflection"]` has the registers and layouts that the code expects of a driver.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from spirula import ir
from spirula.backends.llvm import toolchain
from spirula.backends.llvm.amdgpu import assembly, elf
from spirula.backends.llvm.amdgpu.chips import Chip
from spirula.backends.llvm.amdgpu.graphics import GraphicsABI
from spirula.errors import CompileError
from spirula.ir import op
from spirula.ir.interface import Options, Program
from spirula.ir.rewrite import rewrite
from spirula.passes.graphics import fragment, heaps, interface, linking
from spirula.passes.graphics.hardware import RINGS, Shader, Target
from spirula.passes.graphics.pipeline import build_hardware_shaders
from spirula.passes.graphics.resources import Layout
from spirula.passes.graphics.state import read_state
from spirula.passes.shaders import robust
from spirula.passes.type_mapping import move_spaces
from spirula.spirv.tables.enums import StorageClass
from spirula.targets import amdgpu, library, pipeline
from spirula.targets.pipeline import Pass

_SPI_PS_INPUT_ENA = 0x286CC


def build(module: ir.Module, options: Options, chip: Chip) -> Program:
    _require_ngg(chip)
    state = read_state(options.extra.get("state"))
    target = Target(
        chip.generation,
        chip.wave,
        chip.name.startswith("gfx101"),
        bool(options.extra.get("robust")),
        state,
    )
    pipeline.run(
        module, options, (linking.check_stages, heaps.address_heaps, "specialize.specialize")
    )
    layout = Layout(module, state)
    pipeline.run(module, options, _lower_stages(options))
    shaders = build_hardware_shaders(module, target, layout)
    pipeline.run(module, options, _FINISH)

    kinds = {shader.function: shader.kind for shader in shaders}
    flushing = {
        s.function for s in shaders if not any(amdgpu.keeps_subnormals(t.modes) for t in s.stages)
    }
    data_layout = toolchain.data_layout(assembly.machine_for(chip, GraphicsABI.triple))
    abi = GraphicsABI(chip, data_layout, kinds, flushing, state.address_high)
    program = amdgpu.generate(module, options, abi, [_summary(shader) for shader in shaders])
    reflection = {
        "entry_points": [_entry_point(stage, layout) for s in shaders for stage in s.stages],
        "wave": chip.wave,
        "address_high": state.address_high,
        "ring_table": RINGS,
        "descriptors": layout.described,
        "hardware_shaders": [_describe(shader, program, options) for shader in shaders],
    }
    return program._replace(extra={**program.extra, "reflection": reflection})


def _require_ngg(chip: Chip) -> None:
    hint = "Graphics pipelines compile for gfx10 and gfx11 chips, such as gfx1030 and gfx1100."
    if chip.is_compute_only:
        raise CompileError(
            f"{chip.name} is a compute-only chip, with no graphics stages", hint=hint
        )
    if chip.generation < 10:
        raise CompileError(
            f"{chip.name} needs the pre-NGG geometry path, which is not supported", hint=hint
        )
    if not chip.has_graphics:
        raise CompileError(f"graphics stages are not supported on {chip.name}", hint=hint)


def _drop_remarks(module: ir.Module) -> None:
    """What a non-semantic instruction does, such as printing, may be left out."""
    rewrite(
        module,
        {op.ExtInst: lambda _, old: None if old.immediates[0].startswith("NonSemantic.") else old},
    )


def _lower_stages(options: Options) -> Iterator[Pass]:
    """Afterwards each stage is one function of words, bytes, descriptors and native arithmetic."""
    yield _drop_remarks
    yield "dead_code.remove_dead_code"
    yield "inline.inline_calls"
    yield "dead_code.remove_dead_code"
    yield "shaders.coherence.mark_coherent_accesses"
    yield robust.split_stores
    yield interface.split_interface
    yield "shaders.matrices.lower_matrices"
    yield "shaders.layouts.lower_layouts"
    yield "shaders.private_variables.localize_private"
    yield "clear_shared.clear_shared"
    yield "promote_variables.promote_variables"
    if options.extra.get("robust"):
        yield lambda module: robust.guard_accesses(module, robust.VARIABLES)
    yield lambda module: move_spaces(module, {StorageClass.Uniform: StorageClass.StorageBuffer})
    yield from library.link(amdgpu.is_native)
    yield amdgpu.relax_precision
    yield "inline.inline_calls"  # A graphics shader cannot call.
    yield "dead_code.remove_dead_code"


_FINISH: tuple[Pass, ...] = (
    "dead_code.remove_dead_code",
    "limits.refuse_unfit",
    "limits.require_shared_fit",
)


def _entry_point(stage: linking.Stage, layout: Layout) -> dict[str, Any]:
    assert stage.function.entry
    return {
        "name": stage.function.name,
        "stage": stage.name,
        "group": stage.function.entry.group,
        "arguments": [],
        "resources": layout.described,
        "inputs": list(map(str, stage.received)),
        "outputs": list(map(str, stage.sent)),
    }


def _summary(shader: Shader) -> dict[str, Any]:
    return {
        "symbol": shader.function.name,
        "name": "+".join(stage.name for stage in shader.stages),
        "stage": shader.kind,
    }


def _describe(shader: Shader, program: Program, options: Options) -> dict[str, Any]:
    assert shader.function.entry
    described = {**_summary(shader), "group": shader.function.entry.group, **shader.facts}
    if shader.kind == "PS" and not options.text:
        enabled, number = dict(elf.registers(program.code))[_SPI_PS_INPUT_ENA], 0
        described["vgprs"] = {}
        for bit, (name, type) in enumerate(fragment.REGISTERS.lanes):
            for lane in range(type.lanes * (enabled >> bit & 1)):
                described["vgprs"][f"v{number}"] = (
                    f"{name}.{'ijk'[lane]}" if type.lanes > 1 else name
                )
                number += 1
    return described

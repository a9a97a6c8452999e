"""Replaces a module's stages by the hardware shaders that run them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from spirula import ir
from spirula.ir import op
from spirula.ir.rewrite import rewrite
from spirula.passes.dead_code import clean_function
from spirula.passes.graphics import fragment, ngg, tessellation
from spirula.passes.graphics.geometry import Geometry
from spirula.passes.graphics.hardware import Registers, Shader, Target, field, integers
from spirula.passes.graphics.linking import (
    COMPUTE,
    CONTROL,
    EVALUATION,
    FRAGMENT,
    GEOMETRY,
    VERTEX,
    Stage,
    link_stages,
)
from spirula.passes.graphics.resources import Layout, lower_resources
from spirula.passes.positions import derive_positions
from spirula.passes.promote_variables import promote_variables
from spirula.passes.subgroups import lower_subgroups
from spirula.spirv.tables.enums import BuiltIn

_COMPUTE_REGISTERS = Registers(
    (),
    ("group_id.x", "group_id.y", "group_id.z"),
    integers("local_id.x", "local_id.y", "local_id.z"),
    14,
)


def build_hardware_shaders(module: ir.Module, target: Target, layout: Layout) -> list[Shader]:
    shaders = list(_Pipeline(link_stages(module), target, layout).shaders())
    module.functions = [shader.function for shader in shaders]
    module.globals += [area for shader in shaders for area in shader.areas]
    promote_variables(module)
    lower_subgroups(module, target.wave)
    derive_positions(module, target.wave, None, ragged=False)
    for shader in shaders:
        if shader.kind == "CS":
            rewrite(shader.function, {op.BuiltIn: partial(_compute_position, shader)})
        clean_function(shader.function)
        shader.allot_registers()
    return shaders


class _Pipeline:
    def __init__(self, stages: dict[int, Stage], target: Target, layout: Layout) -> None:
        self.stages, self.target, self.layout = stages, target, layout

    def shader(self, kind: str, registers: Registers, *models: int) -> Shader:
        present = [self.stages[model] for model in models if model in self.stages]
        return Shader(kind, self.target, registers, present, partial(lower_resources, self.layout))

    def shaders(self) -> Iterator[Shader]:
        stages, patches = self.stages, None
        if CONTROL in stages or EVALUATION in stages:
            patches = tessellation.Patches(stages, self.target.state.patch_size)
        if patches and CONTROL in stages:
            shader = self.shader("HS", tessellation.REGISTERS, VERTEX, CONTROL)
            tessellation.Hull(shader, stages, patches).build()
            yield _ended(shader)

        first = EVALUATION if patches else VERTEX
        last, pixels = stages.get(GEOMETRY) or stages.get(first), stages.get(FRAGMENT)
        parameters = ngg.pack_parameters(
            pixels.received if pixels else last.sent if last else (), pixels
        )
        if last:
            shader = self.shader("GS", ngg.registers(bool(patches)), first, GEOMETRY)
            exporter = ngg.Ngg(shader, stages.get(first), patches, parameters)
            if GEOMETRY in stages:
                Geometry(exporter, last).build()
            else:
                ngg.build_plain(exporter)
            yield _ended(shader)
        if pixels:
            shader = self.shader("PS", fragment.REGISTERS, FRAGMENT)
            fragment.Fragment(shader, pixels, parameters).build()
            yield _ended(shader)
        if COMPUTE in stages:
            yield _ended(self.compute(stages[COMPUTE]))

    def compute(self, stage: Stage) -> Shader:
        registers = _COMPUTE_REGISTERS
        if self.target.generation >= 11:
            registers = registers._replace(lanes=integers("local_id"))
        shader = self.shader("CS", registers, COMPUTE)
        assert shader.function.entry and stage.function.entry
        shader.function.entry.group = stage.function.entry.group
        shader.run(stage, lambda *_: None, {})
        return shader


def _ended(shader: Shader) -> Shader:
    shader.builder.return_()
    return shader


def _compute_position(shader: Shader, builder: ir.Builder, old: ir.Instruction) -> ir.Value:
    kind, axis = old.immediates
    match kind:
        case BuiltIn.LocalInvocationId if "local_id" in shader.system:  # Ten bits for each axis.
            return field(builder, shader["local_id"], 10 * axis, 10)
        case BuiltIn.LocalInvocationId:
            return shader[f"local_id.{'xyz'[axis]}"]
        case BuiltIn.WorkgroupId:
            return shader[f"group_id.{'xyz'[axis]}"]
        case BuiltIn.NumWorkgroups:
            return shader.user_data(f"group_count.{'xyz'[axis]}")
    return old

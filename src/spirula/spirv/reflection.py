"""What a host must know to use a module, as JSON data.

An entry point owns the variables that it or its callees use, and those that no entry point uses.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

from spirula.spirv.definitions import ARRAYS, Type
from spirula.spirv.grammar import enumerant_name
from spirula.spirv.layout import Description, Layouts, align_up, notes, scalar_name
from spirula.spirv.module import Instruction, Module
from spirula.spirv.numbers import float_value, signed
from spirula.spirv.outline import VARIABLES, Outline
from spirula.spirv.signatures import INDEXING
from spirula.spirv.tables import op
from spirula.spirv.tables.enums import (
    BuiltIn,
    Decoration,
    Dim,
    ExecutionMode,
    ExecutionModel,
    StorageClass,
)
from spirula.spirv.validation import check

_STAGES = {
    ExecutionModel.Vertex: "vertex",
    ExecutionModel.TessellationControl: "tessellation_control",
    ExecutionModel.TessellationEvaluation: "tessellation_evaluation",
    ExecutionModel.Geometry: "geometry",
    ExecutionModel.Fragment: "fragment",
    ExecutionModel.GLCompute: "compute",
    ExecutionModel.Kernel: "compute",
}
_HANDLES = {
    op.TypeSampler: "sampler",
    op.TypeSampledImage: "combined_image_sampler",
    op.TypeAccelerationStructureKHR: "acceleration_structure",
}
_DESCRIPTORS = (StorageClass.Uniform, StorageClass.StorageBuffer, StorageClass.UniformConstant)
_DERIVING = (*INDEXING, op.CopyObject)
_READING = (op.Load, op.ArrayLength, op.ImageRead, op.ImageQuerySize, op.ImageQuerySamples)
_SPECIALISABLE = (op.SpecConstant, op.SpecConstantTrue, op.SpecConstantFalse)


def reflect(
    module: Module | Outline | bytes, constants: Mapping[int, Any] | None = None
) -> Description:
    """Describes a module, after checking it. `constants` sets specialisation constants by id."""
    return _Reflector(check(module), dict(constants or {})).run()


class _Reflector:
    def __init__(self, outline: Outline, constants: dict[int, Any]) -> None:
        self.outline = outline
        self.layouts = Layouts(outline, constants)
        self.variables = {i.result: i for i in outline.declarations if i.opcode in VARIABLES}
        self.mentions: dict[int, set[int]] = {}

    def run(self) -> Description:
        outline = self.outline
        points = outline.find(op.EntryPoint)
        used = [self.used(point) for point in points]
        spare = set(self.variables).difference(*used)
        return {
            "version": "{}.{}".format(*outline.module.version),
            "capabilities": [
                enumerant_name("Capability", i.operands[0]) for i in outline.find(op.Capability)
            ],
            "extensions": [i.operands[0] for i in outline.find(op.Extension)],
            "entry_points": [
                self.entry_point(point, own, spare) for point, own in zip(points, used, strict=True)
            ],
        }

    def used(self, point: Instruction) -> set[int]:
        """The ids that an entry point's code mentions."""
        functions = self.outline.functions
        found, pending = {point.operands[1]}, [point.operands[1]]
        while pending:
            function = pending.pop()
            if function not in self.mentions:
                self.mentions[function] = {
                    id
                    for block in functions[function].blocks.values()
                    for instruction in (*block.phis, *block.body, block.terminator)
                    for id in instruction.ids
                    if id in functions or id in self.variables
                }
            pending += (self.mentions[function] - found) & functions.keys()
            found |= self.mentions[function]
        return found

    def changed(self, used: set[int]) -> set[int]:
        """The variables that the functions among `used` may write, or that they pass on."""
        outline, changed = self.outline, set()
        origins = {id: id for id in self.variables}
        for function in (outline.functions[id] for id in used & outline.functions.keys()):
            blocks = [function.blocks[label] for label in function.order]
            code = [i for block in blocks for i in (*block.body, block.terminator)]
            for instruction in (*code, *(phi for block in blocks for phi in block.phis)):
                roots = [origins[id] for id in instruction.ids if id in origins]
                opcode = instruction.opcode
                storage = self.variables[roots[0]].operands[0] if roots else None
                is_handle = opcode == op.Load and storage == StorageClass.UniformConstant
                if roots and (opcode in _DERIVING or is_handle):
                    origins[instruction.result] = roots[0]
                elif opcode not in _READING:
                    changed.update(roots)
        return changed

    def stored(self, variable: Instruction) -> Type | None:
        if variable.opcode == op.UntypedVariableKHR:
            return self.outline.types[variable.ids[0]] if variable.ids else None
        return next(iter(self.outline.types[variable.type].parts), None)

    def among(self, ids: set[int], *storage: int) -> list[tuple[int, Type]]:
        """The variables of these storage classes, with what they hold."""
        return [
            (id, type)
            for id, variable in self.variables.items()
            if id in ids and variable.operands[0] in storage and (type := self.stored(variable))
        ]

    def entry_point(self, point: Instruction, used: set[int], spare: set[int]) -> Description:
        model, function, name, *interface = point.operands
        changed = self.changed(used)
        owned, listed = used | spare, used | set(interface)
        resources = [
            self.resource(id, type, id in changed) | {"used": id in used}
            for id, type in self.among(owned, *_DESCRIPTORS)
            if self.outline.decoration(id, Decoration.Binding) is not None
        ]
        blocks = self.among(used, StorageClass.PushConstant)
        blocks = blocks or self.among(spare, StorageClass.PushConstant)
        pushed = self.variable(*blocks[0]) if blocks else None
        arguments = pushed.get("members", []) if pushed else self.parameters(function)
        shared = [
            self.layouts.describe(t)["size"] for _, t in self.among(used, StorageClass.Workgroup)
        ]
        aliased = any(
            self.outline.decoration(t.id, Decoration.Block)
            for _, t in self.among(used, StorageClass.Workgroup)
        )
        return {
            "name": name,
            "stage": _STAGES.get(model) or enumerant_name("ExecutionModel", model).lower(),
            "group": self.group(function),
            "arguments": arguments,
            "resources": sorted(resources, key=lambda found: (found["set"], found["binding"])),
            "inputs": self.stage_variables(listed, StorageClass.Input, model),
            "outputs": self.stage_variables(listed, StorageClass.Output, model),
            "push_constants": pushed,
            "constants": self.constants(),
            "modes": self.modes(function),
            "shared_bytes": max(shared) if aliased else sum(shared),
            "x_axis": 0,
        }

    def variable(self, id: int, type: Type) -> Description:
        name = {"name": self.outline.names.get(id, "")}
        return name | self.layouts.describe(type) | notes(self.outline, id)

    def stage_variables(self, ids: set[int], storage: int, model: int) -> list[Description]:
        """Those with locations come first, in order."""
        if model == ExecutionModel.Kernel:
            return []
        found = [self.variable(id, type) for id, type in self.among(ids, storage)]
        return sorted(found, key=lambda variable: variable.get("location", math.inf))

    def parameters(self, function: int) -> list[Description]:
        arguments, end = [], 0
        for parameter in self.outline.functions[function].parameters:
            type = self.outline.types[parameter.type]
            argument = self.variable(parameter.result, type)
            argument["size"] = align_up(argument["size"], argument["alignment"])
            argument["offset"] = align_up(end, argument["alignment"])
            if type.storage is not None:
                argument["storage"] = enumerant_name("StorageClass", type.storage)
            end = argument["offset"] + argument["size"]
            arguments.append(argument)
        return arguments

    def resource(self, id: int, type: Type, changed: bool) -> Description:
        """`count` is the number of descriptors, or None if the launch decides."""
        outline = self.outline
        count: int | None = 1
        is_array = type.opcode in ARRAYS
        while type.opcode in ARRAYS:
            length = self.layouts.integer(type.operands[1]) if type.operands[1:] else None
            count, type = count and length and count * length, type.parts[0]
        found = {
            "name": outline.names.get(id) or outline.names.get(type.id, ""),
            "set": outline.decoration(id, Decoration.DescriptorSet) or 0,
            "binding": outline.decoration(id, Decoration.Binding),
            "count": count,
            "array": is_array,
        }
        if type.opcode == op.TypeStruct:
            storage = self.variables[id].operands[0] == StorageClass.StorageBuffer
            storage = storage or outline.decoration(type.id, Decoration.BufferBlock)
            found |= {"kind": "storage_buffer" if storage else "uniform_buffer"}
            found |= self.layouts.describe(type)
        else:
            found |= self.handle(type)
        access = self.access(id, type, found["kind"]) if changed else "read"
        return found | notes(outline, id) | {"access": access}

    def handle(self, type: Type) -> Description:
        kind = _HANDLES.get(type.opcode) or scalar_name(type)
        image = type.parts[0] if type.opcode == op.TypeSampledImage else type
        if image.opcode != op.TypeImage:
            return {"kind": kind}
        dim, depth, arrayed, multisampled, sampled, format = image.operands[1:7]
        if dim == Dim.Buffer:
            kind = "storage_texel_buffer" if sampled == 2 else "uniform_texel_buffer"
        elif dim == Dim.SubpassData:
            kind = "input_attachment"
        elif image is type:
            kind = "storage_image" if sampled == 2 else "sampled_image"
        return {
            "kind": kind,
            "type": scalar_name(image.parts[0]),
            "dim": enumerant_name("Dim", dim),
            "depth": depth == 1,
            "arrayed": bool(arrayed),
            "multisampled": bool(multisampled),
            "format": enumerant_name("ImageFormat", format),
        }

    def access(self, id: int, type: Type, kind: str) -> str:
        def everywhere(decoration: int) -> bool:
            members = range(len(type.parts)) if type.opcode == op.TypeStruct else ()
            marks = [self.outline.decoration(type.id, decoration, index) for index in members]
            return bool(self.outline.decoration(id, decoration) or (marks and all(marks)))

        if not kind.startswith("storage") or everywhere(Decoration.NonWritable):
            return "read"
        return "write" if everywhere(Decoration.NonReadable) else "read_write"

    def constants(self) -> list[Description]:
        found = []
        for instruction in self.outline.declarations:
            id = self.outline.decoration(instruction.result, Decoration.SpecId)
            if id is not None and instruction.opcode in _SPECIALISABLE:
                type = self.outline.types[instruction.type]
                name = self.outline.names.get(instruction.result, "")
                default = _default(instruction, type)
                found.append(
                    {"id": id, "name": name, "type": scalar_name(type), "default": default}
                )
        return sorted(found, key=lambda constant: constant["id"])

    def mode_instructions(self, function: int) -> list[Instruction]:
        modes = self.outline.find(op.ExecutionMode, op.ExecutionModeId)
        return [mode for mode in modes if mode.operands[0] == function]

    def modes(self, function: int) -> dict[str, list[Any]]:
        return {
            enumerant_name("ExecutionMode", mode.operands[1]): [
                self.layouts.integer(value) if kind.is_id else value
                for kind, value in zip(mode.shape.kinds[2:], mode.operands[2:], strict=True)
            ]
            for mode in self.mode_instructions(function)
        }

    def group(self, function: int) -> list[int | None] | None:
        """An axis is None if it is computed from specialisation constants."""
        for instruction in self.outline.declarations:
            builtin = self.outline.decoration(instruction.result, Decoration.BuiltIn)
            if builtin == BuiltIn.WorkgroupSize and instruction.opcode not in VARIABLES:
                return [self.layouts.integer(id) for id in instruction.ids]
        for mode in self.mode_instructions(function):
            if mode.operands[1] == ExecutionMode.LocalSize:
                return list(mode.operands[2:])
            if mode.operands[1] == ExecutionMode.LocalSizeId:
                return [self.layouts.integer(id) for id in mode.operands[2:]]
        return None


def _default(instruction: Instruction, type: Type) -> Any:
    if instruction.opcode != op.SpecConstant:
        return instruction.opcode == op.SpecConstantTrue
    bits = instruction.operands[0]
    if type.opcode == op.TypeInt or type.operands[1:]:
        return signed(bits, type.width) if type.is_signed else bits
    value = float_value(bits, type.width)
    # JSON has no infinity and no NaN.
    return value if math.isfinite(value) else str(value)

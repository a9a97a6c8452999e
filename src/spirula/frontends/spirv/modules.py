"""Translates a checked module: its constants, variables, functions and entry points."""

from __future__ import annotations

from typing import Any

from spirula import ir
from spirula.frontends.spirv import memory
from spirula.frontends.spirv.context import Context, is_signed
from spirula.frontends.spirv.flat import translate_flat
from spirula.frontends.spirv.operations import ConstantOperations, location
from spirula.frontends.spirv.structured import translate_structured
from spirula.ir import op
from spirula.ir.rewrite import copy_parameter
from spirula.spirv.definitions import ARRAYS
from spirula.spirv.grammar import enumerant_name
from spirula.spirv.module import Instruction
from spirula.spirv.outline import VARIABLES, Function, Outline, declaring
from spirula.spirv.tables.enums import (
    BuiltIn,
    Capability,
    Decoration,
    ExecutionMode,
    ExecutionModel,
    FunctionParameterAttribute,
    MemoryModel,
    StorageClass,
)
from spirula.spirv.validation import EXTENDED, constant_operation

MAX_CONSTANT_DEPTH = 128

_BOOLEANS = {
    op.ConstantTrue: ir.true,
    op.ConstantFalse: ir.false,
    op.SpecConstantTrue: ir.true,
    op.SpecConstantFalse: ir.false,
}
_SPECIALISABLE = (op.SpecConstant, op.SpecConstantTrue, op.SpecConstantFalse)
_BY_ID = {
    ExecutionMode.LocalSizeId: ExecutionMode.LocalSize,
    ExecutionMode.LocalSizeHintId: ExecutionMode.LocalSizeHint,
    ExecutionMode.SubgroupsPerWorkgroupId: ExecutionMode.SubgroupsPerWorkgroup,
}
_ARGUMENT_NOTES = {"kernel_arg_type": "type_name", "kernel_arg_type_qual": "type_qualifier"}
_ELEMENTWISE = frozenset(
    (op.CompositeExtract, op.CompositeInsert, op.ExtInst, *range(op.ConvertFToU, op.FMod + 1))
)
_REFUSED = {
    Capability.LongCompositesINTEL: "a continued composite (SPV_INTEL_long_composites)",
    Capability.AsmINTEL: "inline assembly (SPV_INTEL_inline_assembly)",
}


def translate_module(outline: Outline) -> ir.Module:
    return _Translator(outline).run()


class _Translator:
    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self.context = Context(outline)
        self.module = self.context.module
        self.constants = ConstantOperations(self.context, ir.Builder(ir.Block()))
        self.functions = {id: ir.Function(outline.names.get(id, "")) for id in outline.functions}
        self.group_size: ir.Value | None = None
        self.depths: dict[int, int] = {}

    def run(self) -> ir.Module:
        outline, context = self.outline, self.context
        self.read_preamble()
        self.refuse_cooperative_arithmetic()
        context.values.update(self.functions)
        for instruction in outline.declarations:
            if instruction.opcode in declaring("OpType"):
                context.declare_type(instruction)
            elif (value := self.declaration(instruction)) is not None:
                context.values[instruction.result] = value
            self.limit_depth(instruction)
        for id, function in self.functions.items():
            self.signature(function, outline.functions[id])
        translate_body = translate_flat if context.is_kernel else translate_structured
        for id, function in self.functions.items():
            if outline.functions[id].blocks:
                function.blocks = translate_body(context, outline.functions[id])
        self.module.functions = list(self.functions.values())
        self.entry_points()
        return self.module

    def refuse_cooperative_arithmetic(self) -> None:
        """Cooperative matrices pass through their own instructions, but have no elements here."""
        outline = self.outline
        matrices = {t for t in outline.types.values() if t.count is None and t.opcode not in ARRAYS}
        for instruction in outline.module.instructions if matrices else ():
            if instruction.opcode not in _ELEMENTWISE:
                continue
            types = [outline.types[instruction.type]]
            if instruction.opcode in (op.CompositeExtract, op.CompositeInsert):
                types = [outline.value_types[instruction.ids[-1]]]
                for index in instruction.literals[:-1]:
                    types.append(types[-1].member(index))
            if matrices.intersection(types):
                raise self.context.refusal(instruction, "arithmetic on a cooperative matrix")

    def limit_depth(self, instruction: Instruction) -> None:
        """Passes and writers recurse over constants, and through array lengths into types."""
        if instruction.opcode not in (op.Constant, op.TypeForwardPointer, *EXTENDED):
            parts = (instruction.type, *instruction.ids)
            depth = self.depths[instruction.result] = 1 + max(self.depths.get(p, 0) for p in parts)
            if depth > MAX_CONSTANT_DEPTH:
                feature = f"nesting constants more than {MAX_CONSTANT_DEPTH} deep"
                raise self.context.refusal(instruction, feature)

    def read_preamble(self) -> None:
        context, notes = self.context, self.module.notes
        for instruction in self.outline.find(
            op.Capability, op.EntryPoint, op.ExecutionMode, op.Source, op.SourceExtension
        ):
            opcode, operands = instruction.opcode, instruction.operands
            if opcode == op.Capability and operands[0] in _REFUSED:
                raise context.refusal(instruction, _REFUSED[operands[0]])
            if opcode == op.EntryPoint:
                if operands[0] > ExecutionModel.Kernel:
                    stage = enumerant_name("ExecutionModel", operands[0])
                    raise context.refusal(instruction, f"the {stage} stage")
                if (operands[0] == ExecutionModel.Kernel) != context.is_kernel:
                    raise self.outline.module.error(instruction, "it does not fit the memory model")
            elif opcode == op.ExecutionMode and operands[1] == ExecutionMode.ContractionOff:
                context.float_flags = ir.EXACT
            elif opcode == op.Source:
                notes["source"] = operands[:2]
            elif opcode == op.SourceExtension:
                notes["source_extensions"] = (*notes.get("source_extensions", ()), operands[0])
        if context.memory_model != MemoryModel.OpenCL:
            notes["memory_model"] = context.memory_model

    def declaration(self, instruction: Instruction) -> ir.Value | None:
        context, opcode, operands = self.context, instruction.opcode, instruction.operands
        type = context.types[instruction.type]
        if opcode in _BOOLEANS or opcode in (op.Constant, op.SpecConstant):
            value = _BOOLEANS.get(opcode) or ir.from_bits(type, operands[0])
            if opcode in _SPECIALISABLE:
                id = self.outline.decoration(instruction.result, Decoration.SpecId)
                name = self.outline.names.get(instruction.result, "")
                return value if id is None else ir.SpecConstant(id, value, name)
            return value
        if opcode in (op.ConstantComposite, op.SpecConstantComposite):
            composite = ir.composite(type, [context.values[id] for id in operands])
            if (
                self.outline.decoration(instruction.result, Decoration.BuiltIn)
                == BuiltIn.WorkgroupSize
            ):
                self.group_size = composite
            return composite
        if opcode == op.ConstantNull:
            return ir.zero(type)
        if opcode in VARIABLES:
            return self.variable(instruction)
        if opcode == op.ConstantFunctionPointerINTEL:
            return context.values[operands[0]]
        if opcode == op.SpecConstantOp:
            instruction = constant_operation(instruction)
            if instruction.opcode in memory.RULES and not (
                context.is_kernel and instruction.opcode in memory.CHAINS
            ):
                raise self.outline.module.error(instruction, "it cannot be a constant")
        self.constants.translate((instruction,))
        return None

    def variable(self, instruction: Instruction) -> ir.Global | None:
        context, id = self.context, instruction.result
        if context.is_kernel and self.outline.decoration(id, Decoration.BuiltIn) is not None:
            context.positions[id] = (id, ())
            return None
        type = context.types[instruction.type]
        if not isinstance(type, ir.Pointer) or (
            type is ir.global_pointer and not context.is_kernel
        ):
            raise self.outline.module.error(instruction, "no variable has this storage class")
        stored, initializer = memory.stored_type(self.constants, instruction)
        alignment = memory.stated_alignment(self.constants, instruction)
        variable = ir.Global(type, stored, self.outline.names.get(id, ""), initializer, alignment)
        self.link(variable, id)
        variable.decorations.pop(Decoration.Alignment, None)
        marked = variable.decorations.pop(Decoration.Constant, None) is not None
        variable.constant = marked or (
            context.is_kernel and type.space == StorageClass.UniformConstant
        )
        if any(map(is_signed, self.outline.types[instruction.type].parts)):
            variable.decorations["signed"] = True
        self.module.globals.append(variable)
        return variable

    def link(self, symbol: ir.Symbol, id: int) -> None:
        symbol.decorations = self.context.decorations(id)
        if linkage := symbol.decorations.pop(Decoration.LinkageAttributes, None):
            symbol.name, symbol.linkage = linkage

    def signature(self, function: ir.Function, source: Function) -> None:
        context, header = self.context, source.instruction
        function.result, function.control = context.types[header.type], header.operands[0]
        function.location = location(context, source.line)
        self.link(function, header.result)
        self.note_pointee(function, header)
        for declared in source.parameters:
            name = self.outline.names.get(declared.result, "")
            parameter = ir.Parameter(context.types[declared.type], name)
            parameter.decorations = context.decorations(declared.result)
            self.note_pointee(parameter, declared)
            context.values[declared.result] = parameter
            function.parameters.append(parameter)

    def note_pointee(self, owner: ir.Function | ir.Parameter, source: Instruction) -> None:
        type = self.outline.types[source.type]
        if self.context.is_kernel and type.storage is not None and self.context.pointee(type):
            owner.decorations["pointee"] = self.context.pointee(type)

    def entry_points(self) -> None:
        points = self.outline.find(op.EntryPoint)
        ids = [point.operands[1] for point in points]
        called = (
            {
                instruction.operands[0]
                for instruction in self.outline.module.instructions
                if instruction.opcode == op.FunctionCall
            }
            if points
            else set()
        )
        for point in points:
            id, name, *interface = point.operands[1:]
            function = self.functions[id]
            if not self.context.is_kernel and function.parameters:
                raise self.outline.module.error(point, "a shader's entry point has no parameters")
            attributes = (
                p.decorations.get(Decoration.FuncParamAttr, ()) for p in function.parameters
            )
            if any(FunctionParameterAttribute.Sret in found for found in attributes):
                raise self.outline.module.error(
                    point, "a kernel has no result for an Sret parameter"
                )
            if id in called or ids.count(id) > 1:
                function = _wrapper(function)
                self.module.functions.append(function)
            function.name, function.linkage = name, None
            function.entry = self.entry(point)
            if self.context.is_kernel:
                self.note_arguments(function)
            else:
                function.decorations["interface"] = tuple(self.context.values[v] for v in interface)
        taken = {point.operands[2] for point in points}
        for function in self.module.definitions():
            if function.name in taken and not function.entry:
                function.name, function.linkage = function.name + ".body", None

    def entry(self, point: Instruction) -> ir.Entry:
        entry = ir.Entry(point.operands[0])
        modes = entry.modes
        for instruction in self.outline.find(op.ExecutionMode, op.ExecutionModeId):
            if instruction.operands[0] == point.operands[1]:
                pairs = list(zip(instruction.shape.kinds, instruction.operands, strict=True))
                modes[pairs[1][1]] = tuple(self.mode_operand(k.is_id, v) for k, v in pairs[2:])
        if self.group_size is not None and entry.stage == ExecutionModel.GLCompute:
            modes.pop(ExecutionMode.LocalSize, None)
            modes[ExecutionMode.LocalSizeId] = getattr(self.group_size, "parts", ())
        for by_id, literal in _BY_ID.items():
            if by_id in modes and all(isinstance(part, ir.Constant) for part in modes[by_id]):
                modes[literal] = tuple(part.bits for part in modes.pop(by_id))
        group = modes.pop(ExecutionMode.LocalSize, None)
        sizes = group or modes.get(ExecutionMode.LocalSizeId)
        needed = sizes is not None or entry.stage == ExecutionModel.GLCompute
        if needed and not (sizes and len(sizes) == 3 and all(map(_is_size, sizes))):
            raise self.outline.module.error(point, "it needs a workgroup size of three integers")
        entry.group = group
        return entry

    def mode_operand(self, is_id: bool, operand: Any) -> Any:
        return self.context.types.get(operand) or self.context.values[operand] if is_id else operand

    def note_arguments(self, kernel: ir.Function) -> None:
        """Khronos's translator keeps argument metadata in strings: "kernel_arg_type.f.int*,"."""
        for string in self.outline.find(op.String):
            key, _, rest = string.operands[0].partition(".")
            if key in _ARGUMENT_NOTES and rest.startswith(kernel.name + "."):
                texts = rest[len(kernel.name) + 1 :].split(",")[:-1]
                if len(texts) == len(kernel.parameters):
                    for parameter, text in zip(kernel.parameters, texts, strict=True):
                        parameter.decorations[_ARGUMENT_NOTES[key]] = text


def _is_size(size: Any) -> bool:
    return size > 0 if isinstance(size, int) else isinstance(getattr(size, "type", None), ir.Int)


def _wrapper(body: ir.Function) -> ir.Function:
    """A function that only calls `body`, since an entry point is never called nor shared."""
    wrapper = ir.Function("", [copy_parameter(parameter, {}) for parameter in body.parameters])
    wrapper.blocks = [ir.Block()]
    builder = ir.Builder(wrapper.body)
    builder.call(body, wrapper.parameters)
    builder.return_()
    return wrapper

"""The checks that only shaders get, since only they reach a driver as they were written."""

from __future__ import annotations

from spirula.spirv import grammar
from spirula.spirv.definitions import ARRAYS, POINTERS, Misuse, Type, require
from spirula.spirv.module import Instruction
from spirula.spirv.outline import DECORATE, MEMBER_DECORATE, VARIABLES, Outline
from spirula.spirv.requirements import implied
from spirula.spirv.tables import op
from spirula.spirv.tables.enums import Capability, Decoration, StorageClass
from spirula.spirv.tables.needs import NEEDS

_TARGETS = {
    **dict.fromkeys((Decoration.Binding, Decoration.DescriptorSet, Decoration.Location), VARIABLES),
    **dict.fromkeys((Decoration.Block, Decoration.BufferBlock), (op.TypeStruct,)),
    Decoration.ArrayStride: (*ARRAYS, *POINTERS),
    Decoration.SpecId: (op.SpecConstant, op.SpecConstantTrue, op.SpecConstantFalse),
    Decoration.BuiltIn: (*VARIABLES, op.ConstantComposite, op.SpecConstantComposite),
}
_NOT_FOR_MEMBERS = _TARGETS.keys() - {Decoration.Location, Decoration.BuiltIn}
_WIDE = {op.TypeInt: Capability.Int64, op.TypeFloat: Capability.Float64}
# A built-in may be declared and never used, and a capability declares the ones that it needs.
_EXEMPT = ("BuiltIn", "Capability", "FPRoundingMode")
_BUFFERS = (StorageClass.Uniform, StorageClass.StorageBuffer, StorageClass.PushConstant)


class ShaderRules:
    """Each method raises `Misuse` for an instruction that breaks its rule."""

    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        declared = (implied(found.operands[0]) for found in outline.find(op.Capability))
        self.enabled: set[int] = set().union(*declared)
        self.laid_out: set[Type] = set()

    def capabilities(self, instruction: Instruction) -> None:
        uses = [("Op", instruction.opcode)]
        for kind, value in zip(instruction.shape.kinds, instruction.operands, strict=True):
            if kind.name in NEEDS and kind.name not in _EXEMPT:
                uses += [(kind.name, part) for part in kind.parts(value)]
        choices = [NEEDS[kind][value][1] for kind, value in uses if value in NEEDS[kind]]
        if instruction.opcode in _WIDE and instruction.operands[0] == 64:
            choices.append((_WIDE[instruction.opcode],))
        for options in filter(None, choices):
            if self.enabled.isdisjoint(options):
                name = grammar.enumerant_name("Capability", options[0])
                raise Misuse(f"it needs the capability {name}")

    def annotation(self, instruction: Instruction) -> None:
        opcode, operands = instruction.opcode, instruction.operands
        if opcode == op.ExtInstImport:
            known = grammar.instruction_set(operands[0]) or operands[0].startswith("NonSemantic.")
            require(known, f"{operands[0]!r} is not a known instruction set")
        elif opcode in MEMBER_DECORATE:
            require(operands[2] not in _NOT_FOR_MEMBERS, "a member cannot have this decoration")
        elif opcode in DECORATE and operands[1] in _TARGETS:
            target = self.outline.instructions[operands[0]]
            allowed = target.opcode in (*_TARGETS[operands[1]], op.DecorationGroup)
            require(allowed, f"an {target.name} cannot have this decoration")

    def variable(self, variable: Instruction) -> None:
        if variable.operands[0] not in _BUFFERS:
            return
        for block in self.outline.types[variable.type].parts:
            while block.opcode in ARRAYS:
                block = block.parts[0]
            require(block.opcode == op.TypeStruct, "a buffer must be a struct")
            self.layout(block)

    def layout(self, type: Type) -> None:
        if type in self.laid_out or type.storage is not None:
            return
        self.laid_out.add(type)
        decoration = self.outline.decoration
        if type.opcode in ARRAYS:
            require(decoration(type.id, Decoration.ArrayStride), f"%{type.id} needs an ArrayStride")
        for index, part in enumerate(type.parts):
            self.layout(part)
            if type.opcode == op.TypeStruct:
                while part.opcode in ARRAYS:
                    part = part.parts[0]
                stride = decoration(type.id, Decoration.MatrixStride, index)
                placed = decoration(type.id, Decoration.Offset, index) is not None
                require(placed, f"member {index} of %{type.id} needs an Offset")
                require(stride or part.opcode != op.TypeMatrix, "a matrix needs a MatrixStride")

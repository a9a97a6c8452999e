"""Words to text that `assemble` and `spirv-as` read back.

Ids are named after their `OpName`, or after what they define: `%v4float`, `%uint_1`. A module with
words that the grammar does not know keeps its numbers, since those words may hold ids.
"""

from __future__ import annotations

import re
from typing import Any

from spirula.spirv import grammar
from spirula.spirv.assembler import KEPT_IDS
from spirula.spirv.binary import decode
from spirula.spirv.grammar import CONSTANT_OPCODE, EXTENDED_OPCODE, RAW, STRING, Kind
from spirula.spirv.module import Instruction, Module
from spirula.spirv.numbers import format_number
from spirula.spirv.tables import op
from spirula.spirv.tables.enums import Decoration

_INTEGERS = {8: "char", 16: "short", 32: "int", 64: "long"}
_FLOATS = {16: "half", 32: "float", 64: "double"}
# Templates over the text of an instruction's operands.
_DERIVED_NAMES = {
    op.TypeVoid: "void",
    op.TypeBool: "bool",
    op.TypeVector: "v{1}{0}",
    op.TypeMatrix: "mat{1}{0}",
    op.TypeArray: "_arr_{0}_{1}",
    op.TypeRuntimeArray: "_runtimearr_{0}",
    op.TypePointer: "_ptr_{0}_{1}",
    op.TypeStruct: "_struct_{result}",
    op.TypeOpaque: "Opaque_{0}",
    op.TypePipe: "Pipe{0}",
    op.TypeEvent: "Event",
    op.ConstantTrue: "true",
    op.ConstantFalse: "false",
    op.Constant: "{type}_{0}",
}
# spirv-as does not know the names in these sets.
_BY_NUMBER = ("NonSemantic.DebugPrintf", "NonSemantic.DebugBreak")
_MAX_NAME = 200
_OPCODE_COLUMN = 15


def disassemble(module: bytes | Module, names: bool = True) -> str:
    """The text of a module. With `names` false, ids are written as their numbers."""
    if not isinstance(module, Module):
        module = decode(module)
    lines = [
        "; SPIR-V",
        f"; Version: {module.version[0]}.{module.version[1]}",
        f"; Generator: {module.generator >> 16}; {module.generator & 0xFFFF}",
        f"; Bound: {module.bound}",
        f"; Schema: {module.schema}",
    ]
    printer = _Printer(module)
    if any(RAW in instruction.shape.kinds for instruction in module.instructions):
        lines.append(KEPT_IDS)
    elif names:
        printer.choose_names(module)
    return "\n".join([*lines, *map(printer.line, module.instructions), ""])


class _Printer:
    def __init__(self, module: Module) -> None:
        self.names: dict[int, str] = {}
        self.uses: dict[str, int] = {}
        self.imports = {
            instruction.result: grammar.instruction_set(instruction.operands[0])
            for instruction in module.instructions
            if instruction.opcode == op.ExtInstImport and instruction.operands[0] not in _BY_NUMBER
        }

    def choose_names(self, module: Module) -> None:
        for instruction in module.instructions:
            opcode, operands = instruction.opcode, instruction.operands
            if opcode == op.Name:
                self.name(operands[0], operands[1])
            elif opcode == op.Decorate and operands[1] == Decoration.BuiltIn:
                self.name(operands[0], "gl_" + grammar.enumerant_name("BuiltIn", operands[2]))
            elif opcode == op.TypeInt:
                name = _INTEGERS.get(operands[0], f"int{operands[0]}")
                self.name(instruction.result, name if operands[1] else "u" + name)
            elif opcode == op.TypeFloat:
                self.name(instruction.result, _FLOATS.get(operands[0], f"fp{operands[0]}"))
            elif opcode in _DERIVED_NAMES:
                parts = [part.strip('%"').replace("-", "n") for part in self.operands(instruction)]
                fields = {"type": self.id(instruction.type)[1:], "result": instruction.result}
                self.name(instruction.result, _DERIVED_NAMES[opcode].format(*parts, **fields))

    def name(self, id: int, wanted: str) -> None:
        if id in self.names:
            return
        base = re.sub(r"\W", "_", wanted[:_MAX_NAME], flags=re.ASCII)
        # A name of digits alone could be another id's number.
        name = base = "_" + base if not base or base.isdigit() else base
        while name in self.uses:
            name = f"{base}_{self.uses[base]}"
            self.uses[base] += 1
        self.uses[name] = 0
        self.names[id] = name

    def id(self, id: int) -> str:
        return f"%{self.names.get(id, id)}"

    def line(self, instruction: Instruction) -> str:
        name = instruction.name
        if instruction.opcode not in grammar.core().forms:
            name = f"OpUnknown({instruction.opcode}, {len(instruction.operands) + 1})"
        result = f"{self.id(instruction.result)} = " if instruction.result else ""
        type = [self.id(instruction.type)] if instruction.type else []
        return result.rjust(_OPCODE_COLUMN) + " ".join([name, *type, *self.operands(instruction)])

    def operands(self, instruction: Instruction) -> list[str]:
        pairs = zip(instruction.shape.kinds, instruction.operands, strict=True)
        return [self.operand(instruction, kind, value) for kind, value in pairs]

    def operand(self, instruction: Instruction, kind: Kind, value: Any) -> str:
        if kind.is_id:
            return self.id(value)
        if kind is STRING:
            return '"' + str(value).replace("\\", "\\\\").replace('"', '\\"') + '"'
        if kind.style:
            return format_number(value, kind)
        if kind is EXTENDED_OPCODE or kind is CONSTANT_OPCODE:
            core = kind is CONSTANT_OPCODE
            known = grammar.core() if core else self.imports.get(instruction.operands[0])
            form = known.forms.get(value) if known else None
            return form.name[2 * core :] if form else str(value)
        parts = kind.parts(value)
        if all(part in kind.names for part in parts):
            return "|".join(kind.names[part] for part in parts)
        return str(value)

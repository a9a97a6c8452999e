"""Describes a type as JSON data, with its place in memory where the module states one.

Vectors, matrices and arrays become a `shape` with `strides` in bytes, as in NumPy; a matrix is
indexed by column, then row. A length that is unknown before the launch is None.
"""

from __future__ import annotations

from typing import Any

from spirula.spirv.definitions import ARRAYS, Type
from spirula.spirv.grammar import enumerant_name, opcode_name
from spirula.spirv.outline import Outline
from spirula.spirv.tables import op
from spirula.spirv.tables.enums import AddressingModel, Decoration

Description = dict[str, Any]

# Decorations of a variable or a member that are reported, by their keys in the description.
_NOTES = {
    "location": Decoration.Location,
    "component": Decoration.Component,
    "index": Decoration.Index,
    "flat": Decoration.Flat,
    "no_perspective": Decoration.NoPerspective,
    "centroid": Decoration.Centroid,
    "sample": Decoration.Sample,
    "patch": Decoration.Patch,
    "invariant": Decoration.Invariant,
    "stream": Decoration.Stream,
    "input_attachment": Decoration.InputAttachmentIndex,
}


def notes(outline: Outline, id: int, member: int | None = None) -> Description:
    found = {key: outline.decoration(id, number, member) for key, number in _NOTES.items()}
    if (builtin := outline.decoration(id, Decoration.BuiltIn, member)) is not None:
        found["builtin"] = enumerant_name("BuiltIn", builtin)
    return {key: value for key, value in found.items() if value is not None}


def scalar_name(type: Type) -> str:
    if type.opcode == op.TypeInt:
        return f"{'int' if type.is_signed else 'uint'}{type.width}"
    if type.opcode == op.TypeFloat:
        return f"float{type.width}"
    return "pointer" if type.storage is not None else opcode_name(type.opcode)[6:].lower()


def align_up(offset: int, alignment: int) -> int:
    return -(-offset // alignment) * alignment


class Layouts:
    """`constants` overrides specialisation constants that give lengths.

    What has no stated layout is laid out as in OpenCL C.
    """

    def __init__(self, outline: Outline, constants: dict[int, Any]) -> None:
        self.outline = outline
        self.constants = constants
        addressing = outline.find(op.MemoryModel)[0].operands[0]
        self.pointer_size = 4 if addressing == AddressingModel.Physical32 else 8

    def integer(self, id: int) -> int | None:
        """The value of an integer constant, or of a specialisation constant."""
        instruction = self.outline.instructions[id]
        if instruction.opcode != op.SpecConstant:
            return self.outline.integer(id)
        number = self.outline.decoration(id, Decoration.SpecId)
        return int(self.constants.get(number, instruction.operands[0]))

    def describe(self, type: Type, matrix: tuple[int | None, bool] = (None, False)) -> Description:
        """`matrix` is the stride and row order that the enclosing member gives to matrices."""
        if type.opcode == op.TypeStruct:
            return self.struct(type)
        if type.opcode not in (op.TypeVector, op.TypeMatrix, *ARRAYS):
            size = self.pointer_size if type.storage is not None else type.width // 8
            size = size or int(type.opcode == op.TypeBool)
            return {"type": scalar_name(type), "size": size, "alignment": size or 1}
        inner = self.describe(type.parts[0], matrix)
        count = self.integer(type.operands[1]) if type.opcode == op.TypeArray else type.count
        strides = [align_up(inner["size"], inner["alignment"]), *inner.get("strides", ())]
        stated = self.outline.decoration(type.id, Decoration.ArrayStride)
        alignment, last = inner["alignment"], inner["size"]
        if type.opcode == op.TypeVector:
            alignment <<= (type.lanes - 1).bit_length()
        elif type.opcode == op.TypeMatrix and matrix[0] and matrix[1]:
            strides = [strides[1], matrix[0]]
            last = (type.parts[0].lanes - 1) * matrix[0] + strides[0]
        else:
            strides[0] = (matrix[0] if type.opcode == op.TypeMatrix else stated) or strides[0]
        size = (count - 1) * strides[0] + last if count else 0
        shape = [count, *inner.get("shape", ())]
        return inner | {"shape": shape, "strides": strides, "size": size, "alignment": alignment}

    def struct(self, type: Type) -> Description:
        outline, members, end, alignment = self.outline, [], 0, 1
        for index, part in enumerate(type.parts):
            stride = outline.decoration(type.id, Decoration.MatrixStride, index)
            row_major = bool(outline.decoration(type.id, Decoration.RowMajor, index))
            member = self.describe(part, (stride, row_major))
            step = 1 if outline.decoration(type.id, Decoration.CPacked) else member["alignment"]
            offset = outline.decoration(type.id, Decoration.Offset, index)
            if offset is None:
                offset = align_up(end, step)
                member["size"] = align_up(member["size"], member["alignment"])
            name = outline.member_names.get((type.id, index), "")
            members.append(
                {"name": name, "offset": offset} | member | notes(outline, type.id, index)
            )
            end, alignment = max(end, offset + member["size"]), max(alignment, step)
        return {
            "type": "struct",
            "type_name": outline.names.get(type.id, ""),
            "size": end,
            "alignment": alignment,
            "members": members,
        }

"""A module as a list of instructions, exactly as it was written."""

from __future__ import annotations

from itertools import compress
from typing import Any

from spirula.errors import FormatError
from spirula.spirv.grammar import Kind, opcode_name
from spirula.spirv.words import Version


class Shape:
    """The kind of each operand. Instructions with the same kinds share one."""

    __slots__ = ("kinds", "is_id", "is_literal", "only_ids", "split")

    def __init__(self, kinds: tuple[Kind, ...]) -> None:
        self.kinds = kinds
        self.is_id = [kind.is_id for kind in kinds]
        self.is_literal = [not kind.is_id for kind in kinds]
        self.only_ids = all(self.is_id)
        # The number of ids, if they all stand before the literals; else -1.
        count = sum(self.is_id)
        self.split = count if all(self.is_id[:count]) else -1


class Instruction:
    """`type` and `result` are ids, or 0 if there is none.

    An operand is an id, a string, or an integer: an enumerant, a literal or a float's bits. For an
    opcode that the grammar lacks, every word is an operand. `position` is the word offset, or the
    line if the module came from text.
    """

    __slots__ = ("opcode", "type", "result", "operands", "shape", "position")

    def __init__(
        self,
        opcode: int,
        type: int,
        result: int,
        operands: tuple[Any, ...],
        shape: Shape,
        position: int = 0,
    ) -> None:
        self.opcode = opcode
        self.type = type
        self.result = result
        self.operands = operands
        self.shape = shape
        self.position = position

    @property
    def name(self) -> str:
        return opcode_name(self.opcode)

    @property
    def ids(self) -> tuple[int, ...]:
        """The operands that are ids."""
        shape = self.shape
        if shape.split >= 0:
            return self.operands[: shape.split]
        return tuple(compress(self.operands, shape.is_id))

    @property
    def literals(self) -> tuple[Any, ...]:
        """The operands that are not ids."""
        shape = self.shape
        if shape.split >= 0:
            return self.operands[shape.split :]
        return tuple(compress(self.operands, shape.is_literal))

    def __repr__(self) -> str:
        pairs = zip(self.shape.kinds, self.operands, strict=True)
        parts = [f"%{self.result} ="] if self.result else []
        parts += [self.name, f"%{self.type}"] if self.type else [self.name]
        return " ".join(parts + [f"%{value}" if k.is_id else repr(value) for k, value in pairs])


class Module:
    """The header's fields and the instructions. `byte_order` is "<" or ">"."""

    __slots__ = ("version", "generator", "bound", "schema", "byte_order", "instructions", "text")

    def __init__(
        self, version: Version, generator: int, bound: int, schema: int = 0, byte_order: str = "<"
    ) -> None:
        self.version = version
        self.generator = generator
        self.bound = bound
        self.schema = schema
        self.byte_order = byte_order
        self.instructions: list[Instruction] = []
        # Whether positions are lines.
        self.text = False

    def error(self, at: Instruction, message: str) -> FormatError:
        """The error for a fault in one instruction."""
        message = f"{at.name}: {message}"
        if self.text:
            return FormatError(message, line=at.position)
        return FormatError(message, word=at.position)

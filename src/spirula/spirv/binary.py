"""The binary form. `encode(decode(data)) == data` for everything that `decode` accepts.

`decode` checks only that the words form instructions; `check` judges what they say.
"""

from __future__ import annotations

import struct
from typing import Any

from spirula.errors import FormatError
from spirula.spirv import grammar
from spirula.spirv.grammar import EXTENDED_OPCODE, NUMBER, RAW, STRING, Form, Kind
from spirula.spirv.module import Instruction, Module, Shape
from spirula.spirv.numbers import number_kind
from spirula.spirv.tables import op
from spirula.spirv.words import (
    HEADER_WORDS,
    MAGIC,
    MAX_INSTRUCTION_WORDS,
    header,
    number_words,
    string_words,
    to_bytes,
)

MAX_BYTES = 256 << 20

# How many leading words are the type and result; which words decide the other operands' kinds; and
# the shapes met so far for their values.
_Plan = tuple[int, slice | None, dict[Any, Shape]]

_NOTED = (op.TypeInt, op.TypeFloat, op.ExtInstImport)


def decode(data: bytes) -> Module:
    """Reads a module of either byte order."""
    data = bytes(memoryview(data))
    if len(data) > MAX_BYTES:
        raise FormatError(f"the module is larger than {MAX_BYTES >> 20} MiB", word=MAX_BYTES // 4)
    order = next((o for o in "<>" if data[:4] == struct.pack(o + "I", MAGIC)), None)
    if order is None:
        raise FormatError(f"not SPIR-V: it does not start with {MAGIC:#010x}", word=0)
    count = len(data) // 4
    if len(data) % 4 or count < HEADER_WORDS:
        raise FormatError("the module is cut short", word=count)
    words = struct.unpack(f"{order}{count}I", data)
    version = words[1]
    if version & 0xFFFF00FF != 1 << 16:
        raise FormatError(f"{version:#010x} is not a SPIR-V version", word=1)
    module = Module((1, version >> 8 & 0xFF), words[2], words[3], words[4], order)
    _Decoder(words, module.instructions).run()
    return module


class _Decoder:
    """Walks the grammar once for each new pattern of operands, and then reuses its shape."""

    def __init__(self, words: tuple[int, ...], instructions: list[Instruction]) -> None:
        self.words = words
        self.instructions = instructions
        self.plans: dict[int, _Plan] = {}
        self.shapes: dict[tuple[Kind, ...], Shape] = {}
        self.numbers: dict[int, Kind | None] = {}
        self.imports: dict[int, str] = {}
        self.types: dict[int, int] = {}
        self.typed = 0
        self.start = self.cursor = self.stop = 0
        self.kinds: list[Kind] = []
        self.operands: list[Any] = []

    def run(self) -> None:
        words, plans, append = self.words, self.plans, self.instructions.append
        start, end = HEADER_WORDS, len(words)
        while start < end:
            first = words[start]
            stop = start + (first >> 16)
            plan = plans.get(first)
            shape = None
            if plan and stop <= end:
                leading, deciding, shapes = plan
                operands = words[start + 1 + leading : stop]
                shape = shapes.get(deciding and operands[deciding])
            if shape is None:
                append(self.constant(start, stop) or self.instruction(start, stop))
            else:
                type = words[start + 1] if leading == 2 else 0
                result = words[start + leading] if leading else 0
                if leading and not (result and words[start + 1]):
                    self.instruction(start, stop)
                append(Instruction(first & 0xFFFF, type, result, operands, shape, start))
            start = stop

    def constant(self, start: int, stop: int) -> Instruction | None:
        """A short cut for the many constants of one word."""
        if self.words[start] == 4 << 16 | op.Constant and stop <= len(self.words):
            type, result, bits = self.words[start + 1 : stop]
            kind = self.numbers.get(type)
            if kind and kind.width <= 32 and result and (shape := self.shapes.get((kind,))):
                return Instruction(op.Constant, type, result, (bits,), shape, start)
        return None

    def fail(self, message: str) -> FormatError:
        name = grammar.opcode_name(self.words[self.start] & 0xFFFF)
        return FormatError(f"{name}: {message}", word=self.start)

    def instruction(self, start: int, stop: int) -> Instruction:
        self.start, self.cursor, self.stop = start, start + 1, stop
        if stop == start:
            raise self.fail("its word count is 0")
        if stop > len(self.words):
            raise self.fail(f"the module is cut short by {stop - len(self.words)} words")
        opcode = self.words[start] & 0xFFFF
        form = grammar.core().forms.get(opcode)
        if form is None:
            form = Form(opcode, "", False, False, (grammar.Slot((RAW,), "*"),))
        type = self.next_words(1)[0] if form.has_type else 0
        result = self.next_words(1)[0] if form.has_result else 0
        if (form.has_type and not type) or (form.has_result and not result):
            raise self.fail("0 is not an id")
        self.kinds, self.operands = [], []
        grammar.read_operands(form, self)
        if self.cursor < stop:
            raise self.fail(f"it has {stop - self.cursor} words too many")
        kinds, operands = tuple(self.kinds), tuple(self.operands)
        shape = self.shapes.get(kinds) or self.shapes.setdefault(kinds, Shape(kinds))
        if opcode == op.ExtInstImport:
            self.imports[result] = operands[0]
        elif opcode in _NOTED:
            self.numbers[result] = number_kind(opcode, operands)
        elif STRING not in kinds and not any(NUMBER in slot.kinds for slot in form.slots):
            self.remember(form, operands, shape)
        return Instruction(opcode, type, result, operands, shape, start)

    def remember(self, form: Form, operands: tuple[Any, ...], shape: Shape) -> None:
        deciding = [
            index
            for index, kind in enumerate(shape.kinds)
            if kind.parameters or kind is EXTENDED_OPCODE or kind is grammar.CONSTANT_OPCODE
        ]
        if len(deciding) > 1:
            return
        span = None
        if deciding:
            (index,) = deciding
            span = slice(index - (shape.kinds[index] is EXTENDED_OPCODE), index + 1)
        plan: _Plan = (form.has_type + form.has_result, span, {})
        shapes = self.plans.setdefault(self.words[self.start], plan)[2]
        shapes[span and operands[span]] = shape

    def next_words(self, count: int) -> tuple[int, ...]:
        self.cursor += count
        if self.cursor > self.stop:
            raise self.fail("it ends before its last operand")
        return self.words[self.cursor - count : self.cursor]

    def has(self, kind: Kind) -> bool:
        return self.cursor < self.stop

    def take(self, kind: Kind) -> Any:
        value: int | str
        if kind is STRING:
            value = self.string()
        elif kind is NUMBER:
            kind = self.number_kind()
            parts = self.next_words(-(-kind.width // 32))
            value = sum(part << 32 * index for index, part in enumerate(parts))
        else:
            (value,) = self.next_words(1)
        self.kinds.append(kind)
        self.operands.append(value)
        return value

    def string(self) -> str:
        data, ended, padding = to_bytes(self.words[self.cursor : self.stop]).partition(b"\0")
        if not ended or any(padding[: 3 - len(data) % 4]):
            raise self.fail("a string does not end in zeros")
        self.cursor += len(data) // 4 + 1
        return data.decode("utf-8", "surrogateescape")

    def number_kind(self) -> Kind:
        type = self.words[self.start + 1]
        if self.words[self.start] & 0xFFFF == op.Switch:
            self.types.update((i.result, i.type) for i in self.instructions[self.typed :])
            self.typed = len(self.instructions)
            type = self.types.get(type, 0)
        kind = self.numbers.get(type)
        if kind is None:
            raise self.fail("its literal has no integer or float type")
        return kind

    def imported(self) -> str:
        if self.operands[0] not in self.imports:
            raise self.fail(f"%{self.operands[0]} is not an imported instruction set")
        return self.imports[self.operands[0]]


def operand_words(instruction: Instruction) -> list[int]:
    words: list[int] = []
    for kind, value in zip(instruction.shape.kinds, instruction.operands, strict=True):
        if kind is STRING:
            words += string_words(value)
        else:
            words += number_words(value, kind.width) if kind.style else (value,)
    return words


def encode(module: Module) -> bytes:
    """Writes a module in its own byte order."""
    words = header(module.version, module.generator, module.bound, module.schema)
    for instruction in module.instructions:
        body = [id for id in (instruction.type, instruction.result) if id]
        body += instruction.operands if instruction.shape.only_ids else operand_words(instruction)
        if len(body) >= MAX_INSTRUCTION_WORDS:
            raise module.error(instruction, f"it is longer than {MAX_INSTRUCTION_WORDS:,} words")
        words.append(len(body) + 1 << 16 | instruction.opcode)
        words += body
    return to_bytes(words, module.byte_order)

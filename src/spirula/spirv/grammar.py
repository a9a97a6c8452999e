"""The operands that each instruction takes, read on first use from the generated tables.

`read_operands` is the one walk over an instruction's operands. The decoder, the assembler and the
builder differ only in the `Source` that they give it.
"""

from __future__ import annotations

import json
from collections import deque
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from spirula.spirv.words import string_words

_SYNTAX = Path(__file__).parent / "tables" / "syntax"


class Kind:
    """A kind of operand. One with `names` is an enumeration, or if `is_mask` a set of bits.

    A number whose type is known has a `width`, and a `style`: "u", "i" or a float format's name.
    """

    __slots__ = ("name", "is_id", "is_mask", "names", "values", "parameters", "width", "style")

    def __init__(self, name: str, style: str = "", width: int = 32) -> None:
        self.name = name
        self.is_id = name.startswith("Id")
        self.is_mask = False
        self.names: dict[int, str] = {}
        self.values: dict[str, int] = {}
        self.parameters: dict[int, tuple[Slot, ...]] = {}
        self.width = width
        self.style = style

    def parts(self, value: int) -> list[int]:
        """The enumerants that make up a value."""
        if self.is_mask and value:
            return [1 << bit for bit in range(value.bit_length()) if value >> bit & 1]
        return [value]

    def __repr__(self) -> str:
        return self.name


class Slot(NamedTuple):
    """Operands that stand together. `quantifier` is "" for once, "?" or "*"."""

    kinds: tuple[Kind, ...]
    quantifier: str


class Form(NamedTuple):
    """An instruction's syntax. `slots` leaves out the result type and the result."""

    opcode: int
    name: str
    has_type: bool
    has_result: bool
    slots: tuple[Slot, ...]


ID = Kind("IdRef")
INTEGER = Kind("LiteralInteger", "u")
FLOAT = Kind("LiteralFloat", "float32")
STRING = Kind("LiteralString")
NUMBER = Kind("LiteralContextDependentNumber")
EXTENDED_OPCODE = Kind("LiteralExtInstInteger")
CONSTANT_OPCODE = Kind("LiteralSpecConstantOpInteger")
RAW = Kind("Word")  # A word whose meaning this grammar does not know.

_BASIC: dict[str, tuple[Kind, ...]] = {
    **{
        k.name: (k,) for k in (ID, INTEGER, FLOAT, STRING, NUMBER, EXTENDED_OPCODE, CONSTANT_OPCODE)
    },
    "IdScope": (Kind("IdScope"),),
    "IdMemorySemantics": (Kind("IdMemorySemantics"),),
    "PairLiteralIntegerIdRef": (NUMBER, ID),
    "PairIdRefLiteralInteger": (ID, INTEGER),
    "PairIdRefIdRef": (ID, ID),
}
_ANY_IDS = (Slot((ID,), "*"),)
_ANY_WORDS = (Slot((RAW,), "*"),)


class Grammar:
    """The core instructions, or those of one extended set."""

    def __init__(self, name: str, inherited: dict[str, Kind]) -> None:
        instructions, enumerations = json.loads((_SYNTAX / f"{name}.json").read_bytes())
        self.kinds = inherited | {row[0]: Kind(row[0]) for row in enumerations}
        for kind_name, is_mask, enumerants in enumerations:
            kind = self.kinds[kind_name]
            kind.is_mask = is_mask
            for value, names, parameters in enumerants:
                kind.names.setdefault(value, names[0])
                kind.values.update(dict.fromkeys(names, value))
                if parameters:
                    kind.parameters[value] = self._slots(parameters)
        self.forms: dict[int, Form] = {}
        self.named: dict[str, Form] = {}
        for opcode, names, operands in instructions:
            has_type, has_result = ["IdResultType", ""] in operands, ["IdResult", ""] in operands
            slots = self._slots(operands[has_type + has_result :])
            form = self.forms[opcode] = Form(opcode, names[0], has_type, has_result, slots)
            self.named.update(dict.fromkeys(names, form))

    def _slots(self, rows: list[list[str]]) -> tuple[Slot, ...]:
        return tuple(Slot(_BASIC.get(kind) or (self.kinds[kind],), count) for kind, count in rows)


@cache
def core() -> Grammar:
    return Grammar("core", {})


@cache
def _set_names() -> list[str]:
    return [path.stem for path in _SYNTAX.iterdir() if path.stem != "core"]


@cache
def _load_set(name: str) -> Grammar:
    return Grammar(name, core().kinds)


def instruction_set(name: str) -> Grammar | None:
    """The grammar for an `OpExtInstImport`. A non-semantic set's name may end in a revision."""
    for known in _set_names():
        if name == known or (name.startswith("NonSemantic.") and name.startswith(known + ".")):
            return _load_set(known)
    return None


def opcode_name(opcode: int) -> str:
    form = core().forms.get(opcode)
    return form.name if form else f"opcode {opcode}"


def enumerant_name(kind: str, value: int) -> str:
    return core().kinds[kind].names.get(value, f"{kind} {value}")


class Source(Protocol):
    """Where the operands of one instruction come from."""

    def has(self, kind: Kind) -> bool:
        """Whether an optional operand follows."""

    def take(self, kind: Kind) -> Any:
        """Consumes an operand, and gives its value."""

    def imported(self) -> str:
        """The name of the instruction set that this `OpExtInst` uses."""


def read_operands(form: Form, source: Source) -> None:
    """Takes each operand in turn. After a value that the grammar lacks, the rest are `RAW`."""
    pending = deque(form.slots)
    while pending:
        kinds, quantifier = pending[0]
        if quantifier and not source.has(kinds[0]):
            return
        if quantifier != "*":
            pending.popleft()
        for kind in kinds:
            value = source.take(kind)
            if kind is EXTENDED_OPCODE:
                pending = deque(_extended_slots(source.imported(), value))
            elif kind is CONSTANT_OPCODE:
                inner = core().forms.get(value)
                pending = deque(inner.slots if inner else _ANY_WORDS)
            elif kind.parameters:
                for part in reversed(kind.parts(value)):
                    if part not in kind.names:
                        pending = deque(_ANY_WORDS)
                    pending.extendleft(reversed(kind.parameters.get(part, ())))


def _extended_slots(name: str, number: int) -> tuple[Slot, ...]:
    grammar = instruction_set(name)
    if name.startswith("NonSemantic."):
        # Later revisions of these sets add operands, and all are ids.
        return _ANY_IDS
    return grammar.forms[number].slots if grammar and number in grammar.forms else _ANY_WORDS


class _Interleaver:
    def __init__(self, ids: Sequence[int], literals: Sequence[int | str]) -> None:
        self.queues: dict[bool, deque[Any]] = {True: deque(ids), False: deque(literals)}
        self.words: list[int] = []

    def has(self, kind: Kind) -> bool:
        return bool(self.queues[kind.is_id])

    def take(self, kind: Kind) -> Any:
        value = self.queues[kind.is_id].popleft()
        self.words += string_words(value) if kind is STRING else (value,)
        return value

    def imported(self) -> str:
        raise ValueError("interleave takes core instructions other than OpExtInst")


def interleave(opcode: int, ids: Sequence[int], literals: Sequence[int | str]) -> list[int]:
    """The operand words of a core instruction whose ids and literals were kept apart."""
    source = _Interleaver(ids, literals)
    read_operands(core().forms[opcode], source)
    return source.words

"""Text to words, in the syntax of `spirv-as` and with the same result.

Ids are numbered in order of first appearance. Two comments before the first instruction have a
meaning: `; Version: 1.3` sets the version, and `; Ids: kept` makes `%7` stay id 7.
"""

from __future__ import annotations

import re
from itertools import count
from typing import Any

from spirula.errors import FormatError
from spirula.spirv import grammar
from spirula.spirv.binary import MAX_BYTES, decode
from spirula.spirv.grammar import CONSTANT_OPCODE, EXTENDED_OPCODE, INTEGER, NUMBER, STRING, Kind
from spirula.spirv.module import Module
from spirula.spirv.numbers import number_kind, parse_number
from spirula.spirv.tables import op
from spirula.spirv.words import (
    HEADER_WORDS,
    MAX_INSTRUCTION_WORDS,
    Version,
    header,
    number_words,
    string_words,
    to_bytes,
)

KEPT_IDS = "; Ids: kept"

# The generator word that marks a module as assembled from text.
_GENERATOR = 7 << 16
_TOKEN = re.compile(r'\n|;[^\n]*|"(?:[^"\\]|\\.)*+"|[^\s;"(),]+|\S', re.DOTALL)
_PREAMBLE = re.compile(r"(?:\s|;[^\n]*)*+")
_VERSION = re.compile(r"; Version: 1\.([0-6])\b")
_OPCODE = re.compile(r"Op[A-Z]")
_NAME = re.compile(r"%[\w.$-]+")
_NUMBERED = re.compile(r"%[1-9][0-9]{0,8}")
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_SIGNED = number_kind(op.TypeInt, (32, 1))


class _Immediate(Exception):
    """An operand was written as `!word`, after which the grammar no longer applies."""


def assemble(text: str | bytes, version: Version | None = None, keep_ids: bool = False) -> bytes:
    """The binary form of assembly text. The version defaults to the header comment's, else 1.6."""
    return _Assembler(text, version, keep_ids).run()


def parse(text: str | bytes, version: Version | None = None) -> Module:
    """Like `decode(assemble(text))`, but errors found now or later give lines."""
    assembler = _Assembler(text, version, False)
    data = assembler.run()
    try:
        module = decode(data)
    except FormatError as error:
        raise FormatError(error.message, line=assembler.line_at(error.word or 0)) from None
    module.text, line = True, 1
    for instruction in module.instructions:
        # A run of immediate words may hold several instructions.
        instruction.position = line = assembler.starts.get(instruction.position, line)
    return module


class _Assembler:
    def __init__(self, text: str | bytes, version: Version | None, keep_ids: bool) -> None:
        if len(text) > MAX_BYTES:
            raise FormatError(f"the text is larger than {MAX_BYTES >> 20} MiB", line=1)
        if not isinstance(text, str):
            text = text.decode("utf-8", "surrogateescape")
        text = text.removeprefix("\ufeff")
        preamble = _PREAMBLE.findall(text, 0, 4096)[0]
        stated = _VERSION.search(preamble)
        self.version = version or (1, int(stated[1]) if stated else 6)
        self.tokens: list[str] = []
        self.lines: list[int] = []
        self.split(text)
        self.ids: dict[str, int] = {}
        if keep_ids or KEPT_IDS in preamble:
            self.ids = {t: int(t[1:]) for t in self.tokens if _NUMBERED.fullmatch(t)}
        kept = set(self.ids.values())
        self.free_ids = (id for id in count(1) if id not in kept)
        self.cursor = 0
        self.words = [0] * HEADER_WORDS
        self.start = 0
        self.opcode = 0
        self.starts: dict[int, int] = {}
        self.numbers: dict[int, Kind | None] = {}
        self.types: dict[int, int] = {}
        self.imports: dict[int, str] = {}

    def split(self, text: str) -> None:
        line = 1
        for token in _TOKEN.findall(text):
            if token == "\n":
                line += 1
            elif token == '"':
                raise FormatError("a string has no closing quote", line=line)
            elif token[0] != ";":
                self.tokens.append(token)
                self.lines.append(line)
                line += token.count("\n")
        # Two empty tokens end the text, so that looking ahead is always safe.
        self.tokens += ("", "")
        self.lines += (line, line)

    def line_at(self, word: int) -> int:
        return max((line for start, line in self.starts.items() if start <= word), default=1)

    def fail(self, message: str) -> FormatError:
        """An error at the token just taken."""
        return FormatError(message, line=self.lines[max(self.cursor - 1, 0)])

    def next(self) -> str:
        self.cursor = min(self.cursor + 1, len(self.tokens) - 1)
        return self.tokens[self.cursor - 1]

    def run(self) -> bytes:
        while self.tokens[self.cursor]:
            self.start = len(self.words)
            self.starts[self.start] = self.lines[self.cursor]
            try:
                self.statement()
            except ValueError as error:
                raise self.fail(str(error)) from None
        bound = max(self.ids.values(), default=0) + 1
        self.words[:HEADER_WORDS] = header(self.version, _GENERATOR, bound)
        return to_bytes(self.words)

    def statement(self) -> None:
        if self.tokens[self.cursor][0] == "!" and self.has(grammar.RAW):
            self.free_operands()
            return
        result = ""
        if self.tokens[self.cursor + 1] == "=":
            result = self.next()
            self.next()
        name = self.next()
        self.words.append(0)
        if name == "OpUnknown" and not result:
            self.unknown()
        elif form := grammar.core().named.get(name):
            self.instruction(form, result)
        elif _OPCODE.match(name):
            raise self.fail(f"{name} is not an instruction")
        else:
            raise self.fail(f"expected an instruction, found {name[:60] or 'the end'!r}")
        length = len(self.words) - self.start
        if length > MAX_INSTRUCTION_WORDS:
            raise self.fail(f"{name} is longer than {MAX_INSTRUCTION_WORDS:,} words")
        self.words[self.start] = length << 16 | self.opcode

    def unknown(self) -> None:
        opening, opcode, comma, length, closing = (self.next() for _ in range(5))
        if (opening, comma, closing) != ("(", ",", ")") or parse_number(opcode, INTEGER) >> 16:
            raise self.fail("expected OpUnknown(opcode, word count)")
        self.opcode = parse_number(opcode, INTEGER)
        self.free_operands()
        if len(self.words) - self.start != parse_number(length, INTEGER):
            raise self.fail(f"OpUnknown has {len(self.words) - self.start} words, not {length}")

    def instruction(self, form: grammar.Form, result: str) -> None:
        self.opcode, words = form.opcode, self.words
        if bool(result) != form.has_result:
            raise self.fail(f"{form.name} {'has no result' if result else 'needs `%name =`'}")
        try:
            type = self.take(grammar.ID) if form.has_type else 0
            if result:
                words.append(self.id(result))
                self.types[words[-1]] = type
                result = ""
            grammar.read_operands(form, self)
        except _Immediate:
            words += [self.id(result)] if result else []
            self.free_operands()
            return
        if form.opcode == op.ExtInstImport:
            self.imports[words[self.start + 1]] = self.tokens[self.cursor - 1][1:-1]
        elif form.opcode in (op.TypeInt, op.TypeFloat):
            self.numbers[words[self.start + 1]] = number_kind(form.opcode, words[self.start + 2 :])
        if self.has(grammar.ID) and self.tokens[self.cursor][0] != "!":
            raise self.fail(f"{form.name} has an operand too many: {self.next()[:60]!r}")

    def free_operands(self) -> None:
        """Operands read by their look alone."""
        while self.has(grammar.ID):
            token = self.next()
            if token[0] == "%":
                self.words.append(self.id(token))
            elif token[0] == '"':
                self.words += self.string(token)
            else:
                text = token.removeprefix("!")
                real = "." in text
                kind = grammar.FLOAT if real else _SIGNED if text[:1] == "-" else INTEGER
                self.words += number_words(parse_number(text, kind or INTEGER), 32)

    def id(self, token: str) -> int:
        found = self.ids.get(token)
        if found is None:
            if not _NAME.fullmatch(token):
                raise self.fail(f"expected an id such as %name, found {token[:60]!r}")
            found = self.ids[token] = next(self.free_ids)
        return found

    def string(self, token: str) -> tuple[int, ...]:
        if token[0] != '"' or "\0" in token:
            raise self.fail(f"expected a quoted string, found {token[:60]!r}")
        return string_words(_ESCAPE.sub(r"\1", token[1:-1]))

    def has(self, kind: Kind) -> bool:
        token = self.tokens[self.cursor]
        return bool(token) and self.tokens[self.cursor + 1] != "=" and not _OPCODE.match(token)

    def take(self, kind: Kind) -> Any:
        if not self.has(kind):
            raise self.fail(f"{grammar.opcode_name(self.opcode)} lacks an operand: {kind.name}")
        token = self.next()
        if token[0] == "!":
            self.words.append(parse_number(token[1:], INTEGER))
            raise _Immediate
        if kind is STRING:
            self.words += self.string(token)
            return token
        if kind is NUMBER:
            kind = self.number_kind()
        if kind.is_id:
            value = self.id(token)
        elif kind.style:
            value = parse_number(token, kind)
        else:
            value = self.named(kind, token)
        self.words += number_words(value, kind.width)
        return value

    def named(self, kind: Kind, token: str) -> int:
        if token[0].isdigit() and token not in kind.values:
            return parse_number(token, INTEGER)
        if kind is EXTENDED_OPCODE:
            instructions = grammar.instruction_set(self.imported())
            if instructions and token in instructions.named:
                return instructions.named[token].opcode
            raise self.fail(f"{token[:60]!r} is not an instruction of {self.imported()}")
        if kind is CONSTANT_OPCODE:
            if form := grammar.core().named.get("Op" + token):
                return form.opcode
            raise self.fail(f"{token[:60]!r} is not an operation")
        value = 0
        for part in token.split("|") if kind.is_mask else (token,):
            if part not in kind.values:
                raise self.fail(f"{part[:60]!r} is not a {kind.name}")
            value |= kind.values[part]
        return value

    def number_kind(self) -> Kind:
        type = self.words[self.start + 1]
        kind = self.numbers.get(self.types.get(type, 0) if self.opcode == op.Switch else type)
        if kind is None:
            raise self.fail("this literal has no integer or float type")
        return kind

    def imported(self) -> str:
        name = self.imports.get(self.words[self.start + 3])
        if name is None:
            raise self.fail("OpExtInst needs an imported instruction set")
        return name

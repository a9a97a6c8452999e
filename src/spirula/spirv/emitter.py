"""Writes a module straight into words: the unchecked core that `Builder` and compilers share.

Ids and enumerants are plain integers, and operands are words (see `string_words` and
`number_words`). Calls may come in any order: each lands in its section. Types and constants are
unique. Capabilities, extensions and the version are derived by `to_bytes`.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from spirula.errors import CompileError
from spirula.spirv.requirements import Requirements
from spirula.spirv.tables import op
from spirula.spirv.tables.enums import AddressingModel, MemoryModel, StorageClass
from spirula.spirv.words import (
    MAX_INSTRUCTION_WORDS,
    Version,
    header,
    number_words,
    string_words,
    to_bytes,
)

# A member's index or None for the whole type, the decoration, then its operands as words.
TypeDecoration = tuple[Any, ...]

_STAGE_STORAGE = (StorageClass.Input, StorageClass.Output)


def append(section: list[int], opcode: int, *words: int) -> None:
    """Adds an instruction to a section."""
    if len(words) >= MAX_INSTRUCTION_WORDS:
        raise CompileError(
            f"an instruction needs {len(words) + 1:,} words, "
            f"and SPIR-V allows {MAX_INSTRUCTION_WORDS:,}"
        )
    section.append(len(words) + 1 << 16 | opcode)
    section += words


class Emitter:
    """A module being written. Its version is the lowest that serves, from `version` up.

    What is core only after `highest` is taken from an extension. Add to `capabilities` and
    `extensions` what cannot be derived, and to `withheld` a capability that must not be declared,
    such as `Int8` where bytes are only stored. `emit` and `statement` append to `code`, which a
    caller may swap for another list and join later.
    """

    def __init__(
        self,
        addressing: int = AddressingModel.Logical,
        memory: int = MemoryModel.GLSL450,
        version: Version = (1, 0),
        highest: Version = (1, 6),
    ) -> None:
        self.addressing = addressing
        self.memory = memory
        self.version = version
        self.highest = highest
        self.capabilities: set[int] = set()
        self.withheld: set[int] = set()
        self.extensions: set[str] = set()
        self.bound = 1
        self.modes: list[int] = []
        self.sources: list[int] = []
        self.names: list[int] = []
        self.processes: list[int] = []
        self.annotations: list[int] = []
        self.globals: list[int] = []
        self.code: list[int] = []
        self._imports: list[int] = []
        self._strings: list[int] = []
        self._entry_points: list[tuple[int, int, str, Sequence[int]]] = []
        self._storage: dict[int, int] = {}
        self._unique: dict[tuple[Any, ...], int] = {}

    def new_id(self) -> int:
        self.bound += 1
        return self.bound - 1

    # Function bodies.

    def emit(self, opcode: int, type: int, *words: int) -> int:
        """Appends an instruction that has a result type, and gives its new result id."""
        result = self.bound
        self.bound = result + 1
        if len(words) < MAX_INSTRUCTION_WORDS - 2:
            self.code += (len(words) + 3 << 16 | opcode, type, result, *words)
        else:
            append(self.code, opcode, type, result, *words)
        return result

    def statement(self, opcode: int, *words: int) -> None:
        """Appends an instruction exactly as given, with its result id if it has one."""
        append(self.code, opcode, *words)

    # Types, constants and global variables.

    def unique_type(
        self,
        opcode: int,
        *words: int,
        decorations: tuple[TypeDecoration, ...] = (),
        name: str = "",
    ) -> int:
        """The id of a type. Types that differ in decorations or name are different types."""
        key = (opcode, words, decorations, name)
        found = self._unique.get(key)
        if found is None:
            found = self._unique[key] = self.new_id()
            append(self.globals, opcode, found, *words)
            for member, *decoration in decorations:
                self.add_decoration(found, *decoration, member=member)
            self.add_name(found, name)
        return found

    def unique_constant(self, opcode: int, type: int, *words: int) -> int:
        """The id of an `OpConstant*` or `OpUndef`."""
        key = (opcode, type, words)
        found = self._unique.get(key)
        if found is None:
            found = self._unique[key] = self.add_global(opcode, type, *words)
        return found

    def unique_number(self, type: int, bits: int, width: int = 32) -> int:
        """The id of the integer or float constant with this bit pattern."""
        return self.unique_constant(op.Constant, type, *number_words(bits, width))

    def add_global(self, opcode: int, type: int, *words: int) -> int:
        """A new global variable or specialisation constant."""
        result = self.new_id()
        append(self.globals, opcode, type, result, *words)
        if opcode == op.Variable:
            self._storage[result] = words[0]
        return result

    # The sections before the types.

    def instruction_set(self, name: str) -> int:
        """The id of an extended instruction set, such as "GLSL.std.450"."""
        if name.startswith("NonSemantic."):
            self.extensions.add("SPV_KHR_non_semantic_info")
        elif name.startswith("SPV_"):
            self.extensions.add(name)
        return self._unique_text(self._imports, op.ExtInstImport, name)

    def unique_string(self, text: str) -> int:
        """The id of an `OpString`."""
        return self._unique_text(self._strings, op.String, text)

    def _unique_text(self, section: list[int], opcode: int, text: str) -> int:
        found = self._unique.get((opcode, text))
        if found is None:
            found = self._unique[opcode, text] = self.new_id()
            append(section, opcode, found, *string_words(text))
        return found

    def add_entry_point(
        self, model: int, function: int, name: str, variables: Sequence[int] = ()
    ) -> None:
        """`variables` are all the globals that it uses. They are read by `to_bytes`, which lists
        those that the version wants."""
        self._entry_points.append((model, function, name, variables))

    def add_mode(self, function: int, mode: int, *words: int, ids: bool = False) -> None:
        append(self.modes, op.ExecutionModeId if ids else op.ExecutionMode, function, mode, *words)

    def add_name(self, target: int, name: str, member: int | None = None) -> None:
        if name and member is None:
            append(self.names, op.Name, target, *string_words(name))
        elif name and member is not None:
            append(self.names, op.MemberName, target, member, *string_words(name))

    def add_decoration(self, target: int, *words: int, member: int | None = None) -> None:
        """`words` are the decoration and its operands."""
        if member is None:
            append(self.annotations, op.Decorate, target, *words)
        else:
            append(self.annotations, op.MemberDecorate, target, member, *words)

    # Output.

    def requirements(self) -> Requirements:
        """The version, capabilities and extensions of the module as it stands."""
        needs = Requirements(self.version, self.highest, self.memory == MemoryModel.OpenCL)
        needs.use("AddressingModel", self.addressing)
        needs.use("MemoryModel", self.memory)
        for model, *_ in self._entry_points:
            needs.use("ExecutionModel", model)
        for section in (self.modes, self.processes, self.annotations, self.globals, self.code):
            needs.scan(section)
        needs.capabilities = (needs.capabilities | self.capabilities) - self.withheld
        needs.extensions |= self.extensions
        needs.settle()
        return needs

    def to_bytes(self) -> bytes:
        needs = self.requirements()
        words = header(needs.version, 0, self.bound)
        for capability in sorted(needs.capabilities):
            append(words, op.Capability, capability)
        for extension in sorted(needs.extensions):
            append(words, op.Extension, *string_words(extension))
        words += self._imports
        append(words, op.MemoryModel, self.addressing, self.memory)
        for model, function, name, variables in self._entry_points:
            if needs.version < (1, 4):
                variables = [v for v in variables if self._storage[v] in _STAGE_STORAGE]
            append(words, op.EntryPoint, model, function, *string_words(name), *variables)
        for section in (self.modes, self._strings, self.sources, self.names, self.processes):
            words += section
        return to_bytes(words + self.annotations + self.globals + self.code)

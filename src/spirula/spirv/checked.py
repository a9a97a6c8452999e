"""The layer of `Builder` that checks each instruction and puts it in its place."""

from __future__ import annotations

import struct
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from spirula.spirv import grammar, graph
from spirula.spirv.binary import operand_words
from spirula.spirv.definitions import Definitions, Misuse, require
from spirula.spirv.emitter import Emitter, append
from spirula.spirv.extended import check_extended
from spirula.spirv.grammar import FLOAT, NUMBER, STRING, Kind
from spirula.spirv.handles import Block, BuildError, Function, Id
from spirula.spirv.module import Instruction, Shape
from spirula.spirv.numbers import number_kind, signed
from spirula.spirv.outline import (
    DECORATE,
    MEMBER_DECORATE,
    MERGES,
    REPEATABLE,
    SECTION,
    TERMINATORS,
    declaring,
    global_opcodes,
)
from spirula.spirv.signatures import check_signature
from spirula.spirv.tables import op
from spirula.spirv.tables.enums import (
    AddressingModel,
    Capability,
    Dim,
    ImageFormat,
    MemoryModel,
    StorageClass,
)
from spirula.spirv.tables.methods import Methods
from spirula.spirv.validation import constant_operation
from spirula.spirv.words import Version

_READ_ONLY = (StorageClass.Input, StorageClass.UniformConstant, StorageClass.PushConstant)
_WITHOUT_FORMAT = {
    op.ImageRead: Capability.StorageImageReadWithoutFormat,
    op.ImageWrite: Capability.StorageImageWriteWithoutFormat,
}


@contextmanager
def reported(what: str) -> Iterator[None]:
    try:
        yield
    except Misuse as misuse:
        raise BuildError(f"{what}: {misuse}") from None


class _Arguments:
    """The operands of one call, as a `grammar.Source`."""

    def __init__(self, builder: CheckedBuilder, name: str, arguments: Sequence[object]) -> None:
        self.builder = builder
        self.name = name
        flat = (part for a in arguments for part in (a if isinstance(a, tuple) else (a,)))
        self.pending = deque(part for part in flat if part is not None)
        self.kinds: list[Kind] = []
        self.operands: list[Any] = []

    def has(self, kind: Kind) -> bool:
        return bool(self.pending)

    def take(self, kind: Kind) -> Any:
        if not self.pending:
            raise TypeError(f"{self.name} lacks an operand: {kind.name}")
        value: Any = self.pending.popleft()
        if kind is NUMBER:
            selector = self.builder.definitions.type_of(self.operands[0])
            require(selector.opcode == op.TypeInt, "it needs an integer")
            kind = number_kind(selector.opcode, selector.operands) or kind
        if kind.is_id and kind.name != "IdRef" and type(value) is int:
            value = self.builder.uint(value)
        if kind is FLOAT and isinstance(value, float | int):
            (value,) = struct.unpack("<I", struct.pack("<f", value))
        wanted = Id if kind.is_id else str if kind is STRING else int
        if not isinstance(value, wanted) or (wanted is int and isinstance(value, Id)):
            raise TypeError(f"{self.name} needs {wanted.__name__} for {kind.name}, not {value!r}")
        if isinstance(value, Id):
            self.builder.require_own(value)
        elif isinstance(value, str):
            require("\0" not in value, "a string cannot hold a zero")
        else:
            fitted = signed(value, kind.width) if kind.style == "i" else value % (1 << kind.width)
            require(value == fitted, f"{value} does not fit {kind.name}")
            if kind.names and (value or not kind.is_mask):
                require(kind.names.keys() >= set(kind.parts(value)), f"{value} is no {kind.name}")
        self.kinds.append(kind)
        self.operands.append(value)
        return value

    def imported(self) -> str:
        imported = self.builder.definitions.instructions[self.operands[0]]
        require(imported.opcode == op.ExtInstImport, "it needs an imported instruction set")
        return str(imported.operands[0])


class CheckedBuilder(Emitter, Methods):
    """`current_block` is the insertion point: new instructions go at its end."""

    def __init__(
        self,
        addressing: int = AddressingModel.Logical,
        memory: int = MemoryModel.GLSL450,
        version: Version = (1, 0),
        highest: Version = (1, 6),
    ) -> None:
        super().__init__(addressing, memory, version, highest)
        self.definitions = Definitions()
        self.functions: list[Function] = []
        self.current_block: Block | None = None
        # Each decoration so far: its target, the member or None, and its kind.
        self.decorated: set[tuple[int, int | None, int]] = set()
        self._handles: dict[int, Id] = {}
        self._made: dict[tuple[Any, ...], Id] = {}

    def handle(self, number: int) -> Id:
        """The `Id` for one of this module's numbers."""
        return self._handles.setdefault(number, Id.make(number, self))

    def require_own(self, id: Id) -> None:
        if not isinstance(id, Id):
            raise TypeError(f"expected an Id from this builder, not {id!r}")
        if id.owner is not self:
            raise BuildError(f"{id!r} belongs to another builder")

    def uint(self, value: int) -> Id:
        """A 32-bit unsigned constant."""
        return self.number(op.Constant, self.type_int(32, 0), value)

    def number(self, opcode: int, type: Id, bits: int) -> Id:
        found = self.definitions.type(type)
        kind = number_kind(found.opcode, found.operands)
        assert kind
        return self.place(Instruction(opcode, type, 0, (bits,), Shape((kind,))))

    def import_set(self, name: str) -> Id:
        """The id of an extended instruction set, for `ext_inst`."""
        return self._text(op.ExtInstImport, self.instruction_set(name), name)

    def string(self, text: str) -> Id:
        return self._text(op.String, self.unique_string(text), text)

    def _text(self, opcode: int, number: int, text: str) -> Id:
        made = Instruction(opcode, 0, number, (text,), Shape((STRING,)))
        self.definitions.instructions[number] = made
        return self.handle(number)

    def extended(self, name: str, number: int, result_type: Id, *operands: object) -> Id:
        return self.instruction(op.ExtInst, result_type, self.import_set(name), number, *operands)

    def instruction(self, opcode: int, *operands: object) -> Id:
        """Any instruction, by opcode. The result type comes first, if it has one."""
        return self.place(self.read(opcode, operands))

    def read(self, opcode: int, operands: Sequence[object]) -> Instruction:
        """An instruction of these operands, with no result id yet."""
        form = grammar.core().forms.get(opcode)
        if form is None:
            raise BuildError(f"{opcode} is not an opcode")
        arguments = _Arguments(self, form.name, operands)
        with reported(form.name):
            type = self.definitions.type(arguments.take(grammar.ID)).id if form.has_type else 0
            arguments.kinds, arguments.operands = [], []
            grammar.read_operands(form, arguments)
        if arguments.pending:
            raise TypeError(f"{form.name} has an operand too many: {arguments.pending[0]!r}")
        shape = Shape(tuple(arguments.kinds))
        return Instruction(opcode, type, 0, tuple(arguments.operands), shape)

    def place(self, instruction: Instruction, variant: object = None) -> Id:
        """Checks an instruction and adds it. Equal types and constants are one, by `variant`."""
        opcode, operands = instruction.opcode, instruction.operands
        distinct = opcode in (op.TypeStruct, *declaring("OpSpecConstant")) and variant is None
        key = (opcode, instruction.type, operands, variant)
        unique = (opcode in global_opcodes() or opcode == op.Undef) and not distinct
        if unique and key in self._made:
            return self._made[key]
        with reported(instruction.name):
            if opcode in SECTION:
                result = self._annotate(instruction)
            elif unique or distinct or opcode in (op.Variable, op.UntypedVariableKHR):
                result = self._declare(instruction)
            else:
                result = self._insert(instruction)
        if unique:
            self._made[key] = result
        return result

    def _annotate(self, instruction: Instruction) -> Id:
        opcode, operands = instruction.opcode, instruction.operands
        section = self._section(opcode)
        member = operands[1] if opcode in (op.MemberName, *MEMBER_DECORATE) else None
        if member is not None:
            type = self.definitions.type(operands[0])
            require(type.opcode == op.TypeStruct, f"{operands[0]!r} is not a struct")
            type.member(member)
        if opcode in (*DECORATE, *MEMBER_DECORATE):
            key = (operands[0], member, operands[1 + (member is not None)])
            require(key not in self.decorated or key[2] in REPEATABLE, "it has that already")
            self.decorated.add(key)
        elif section is self.modes:
            is_entry = isinstance(operands[0], Function) and operands[0].stage is not None
            require(is_entry, f"{operands[0]!r} is not an entry point: call `entry_point` first")
            # Some modes are set for the caller, who may set them again.
            if (opcode, operands) in self._made:
                return self._made[opcode, operands]
            self._made[opcode, operands] = Id.make(0, self)
        result = self.define(instruction)
        self.write(section, instruction)
        return result

    def _section(self, opcode: int) -> list[int]:
        if SECTION[opcode] == SECTION[op.Decorate]:
            return self.annotations
        if SECTION[opcode] != SECTION[op.Name]:
            require(SECTION[opcode] == SECTION[op.ExecutionMode], "it has a method of its own")
            return self.modes
        if opcode == op.ModuleProcessed:
            return self.processes
        return self.names if opcode in (op.Name, op.MemberName) else self.sources

    def define(self, instruction: Instruction, function: Function | None = None) -> Id:
        """Gives an instruction its result id, if it has one."""
        if not grammar.core().forms[instruction.opcode].has_result:
            return Id.make(0, self)
        result = instruction.result = Id.make(self.new_id(), self, function)
        self._handles[result], self.definitions.instructions[result] = result, instruction
        if instruction.type and instruction.opcode != op.Function:
            self.definitions.value_types[result] = self.definitions.type(instruction.type)
        return result

    @staticmethod
    def write(section: list[int], instruction: Instruction) -> None:
        leading = [id for id in (instruction.type, instruction.result) if id]
        append(section, instruction.opcode, *leading, *operand_words(instruction))

    def _declare(self, instruction: Instruction) -> Id:
        opcode = instruction.opcode
        for id in instruction.ids:
            require(self.handle(id).function is None, f"%{id:d} is local to a function")
        checked = constant_operation(instruction) if opcode == op.SpecConstantOp else instruction
        check_signature(checked, self.definitions)
        result = self.define(instruction)
        if opcode in declaring("OpType") and result:
            self.definitions.add_type(instruction)
        elif opcode in (op.Variable, op.UntypedVariableKHR):
            self._storage[result] = instruction.operands[0]
        self.write(self.globals, instruction)
        return result

    def open_block(self) -> tuple[Block, Function]:
        block = self.current_block
        if block is None or block.function is None:
            raise Misuse("there is no insertion point: call `function` or `position_at_end`")
        return block, block.function

    def _insert(self, instruction: Instruction) -> Id:
        (block, function), opcode = self.open_block(), instruction.opcode
        last = block.instructions[-1].opcode if block.instructions else None
        require(last not in TERMINATORS, f"block {block!r} has its terminator already")
        require(last not in MERGES or opcode in TERMINATORS, "a branch must follow a merge")
        for id in map(self.handle, instruction.ids):
            require(id.function in (None, function), f"{id!r} belongs to another function")
        check_signature(instruction, self.definitions)
        if opcode == op.ExtInst:
            check_extended(instruction, self.definitions)
        self._check_flow(instruction, function)
        self._check_access(instruction)
        block.instructions.append(instruction)
        return self.define(instruction, function)

    def _check_flow(self, instruction: Instruction, function: Function) -> None:
        opcode, ids, definitions = instruction.opcode, instruction.ids, self.definitions
        if op.LoopMerge <= opcode <= op.Switch:
            if opcode in (op.BranchConditional, op.Switch):
                wanted = op.TypeInt if opcode == op.Switch else op.TypeBool
                require(definitions.type_of(ids[0]).opcode == wanted, "a wrong type to branch on")
                ids = ids[1:]
            for id in ids:
                require(id in function.blocks[1:], f"%{id:d} is not a block that can be a target")
        elif opcode in (op.Return, op.ReturnValue):
            result = definitions.type(function.header[0].type)
            returned = [] if result.opcode == op.TypeVoid else [result]
            require(list(map(definitions.type_of, ids)) == returned, "it returns the wrong type")
        elif opcode == op.FunctionCall:
            require(ids[0] in self.functions, f"%{ids[0]:d} is not a function")
            declared = definitions.type(definitions.instructions[ids[0]].operands[1]).parts
            found = [definitions.type(instruction.type), *map(definitions.type_of, ids[1:])]
            require(found == declared, "its types differ from those of the function")

    def _check_access(self, instruction: Instruction) -> None:
        """The rules and capabilities that follow from the type of an operand."""
        opcode, type_of = instruction.opcode, self.definitions.type_of
        if opcode == op.Store:
            require(type_of(instruction.ids[0]).storage not in _READ_ONLY, "that is read-only")
        elif opcode == op.AtomicStore and type_of(instruction.ids[-1]).width == 64:
            self.capabilities.add(Capability.Int64Atomics)
        elif opcode in _WITHOUT_FORMAT:
            sampled, format = type_of(instruction.ids[0]).operands[5:7]
            is_subpass = type_of(instruction.ids[0]).operands[1] == Dim.SubpassData
            if sampled == 2 and format == ImageFormat.Unknown and not is_subpass:
                self.capabilities.add(_WITHOUT_FORMAT[opcode])

    def write_function(self, function: Function) -> None:
        """Appends a function to `code`, with its blocks in an order that SPIR-V allows."""
        blocks = {int(block): block for block in function.blocks}
        for block in function.blocks:
            if not block.instructions or block.instructions[-1].opcode not in TERMINATORS:
                raise BuildError(f"block {block!r} of function {function!r} has no terminator")

        def successors(block: Block) -> list[Block]:
            # What is visited first comes last: the merge block, then the continue target.
            ids = [id for instruction in block.instructions[-2:] for id in instruction.ids]
            merged = len(block.instructions[-2].ids) if _has_merge(block) else 0
            return [blocks[id] for id in (*ids[merged:], *ids[:merged][::-1]) if id in blocks]

        order = graph.reverse_postorder(function.blocks[0], successors) if blocks else []
        for instruction in function.header:
            self.write(self.code, instruction)
        for block in dict.fromkeys((*order, *function.blocks)):
            self.statement(op.Label, block)
            leading = function.variables if block is function.blocks[0] else block.phis
            for instruction in (*leading, *block.instructions):
                self.write(self.code, instruction)
        self.statement(op.FunctionEnd)


def _has_merge(block: Block) -> bool:
    return len(block.instructions) > 1 and block.instructions[-2].opcode in MERGES

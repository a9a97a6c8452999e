"""A module's instructions sorted into declarations, functions and blocks.

Building an `Outline` checks the layout: section order, that each id is defined once and under the
bound, and that functions and blocks are complete. `validation.check` does the rest.
"""

from __future__ import annotations

from functools import cache
from typing import Any

from spirula.errors import FormatError
from spirula.spirv import grammar
from spirula.spirv.definitions import Definitions, Misuse, require
from spirula.spirv.module import Instruction, Module
from spirula.spirv.tables import op
from spirula.spirv.tables.enums import Decoration, MemoryModel
from spirula.spirv.words import MAX_BOUND

Decorations = dict[int, tuple[Any, ...]]

DECORATE = (op.Decorate, op.DecorateId, op.DecorateString)
MEMBER_DECORATE = (op.MemberDecorate, op.MemberDecorateString, op.MemberDecorateIdEXT)
VARIABLES = (op.Variable, op.UntypedVariableKHR)
MERGES = (op.SelectionMerge, op.LoopMerge)
TERMINATORS = frozenset((
    *range(op.Branch, op.Unreachable + 1), op.TerminateInvocation, op.IgnoreIntersectionKHR,
    op.TerminateRayKHR, op.EmitMeshTasksEXT,
))  # fmt: skip

_SECTIONS = (
    (op.Capability,),
    (op.Extension,),
    (op.ExtInstImport,),
    (op.MemoryModel, op.SamplerImageAddressingModeNV),
    (op.EntryPoint,),
    (op.ExecutionMode, op.ExecutionModeId),
    # Compilers mix the debug instructions, and consumers put up with it.
    (*range(op.SourceContinued, op.String + 1), op.ModuleProcessed),
    (*DECORATE, *MEMBER_DECORATE, op.DecorationGroup, op.GroupDecorate, op.GroupMemberDecorate),
)
SECTION = {opcode: index for index, opcodes in enumerate(_SECTIONS) for opcode in opcodes}
DECLARATIONS = len(_SECTIONS)
_ANYWHERE = (op.Line, op.NoLine, op.Nop, op.ExtInst, op.ExtInstWithForwardRefsKHR)
_ALSO_GLOBAL = (*_ANYWHERE, op.Undef, *VARIABLES)
REPEATABLE = (Decoration.FuncParamAttr, Decoration.UserSemantic)


@cache
def declaring(*prefixes: str) -> frozenset[int]:
    """The opcodes whose names start in one of these ways."""
    return frozenset(f.opcode for f in grammar.core().forms.values() if f.name.startswith(prefixes))


def global_opcodes() -> frozenset[int]:
    """The declarations that cannot stand in a function."""
    return declaring("OpType", "OpConstant", "OpSpecConstant", "OpAsmT", "OpAsmI", "OpAlias")


class Block:
    """`body` has what lies between the phis and the merge instruction or terminator."""

    __slots__ = ("label", "phis", "body", "merge", "terminator", "passed", "_incoming")
    terminator: Instruction

    def __init__(self, label: Instruction) -> None:
        self.label = label
        self.phis: list[Instruction] = []
        self.body: list[Instruction] = []
        self.merge: Instruction | None = None
        # The values that it gives to phis.
        self.passed: list[int] = []
        self._incoming: list[dict[int, int]] = []

    def incoming(self, parent: int) -> list[int]:
        """The value of each phi on the edge from `parent`."""
        if not self._incoming:
            pairs = (zip(phi.operands[1::2], phi.operands[::2], strict=True) for phi in self.phis)
            self._incoming = list(map(dict, pairs))
        return [values[parent] for values in self._incoming]

    def successors(self) -> tuple[int, ...]:
        last = self.terminator
        if last.opcode == op.Branch:
            return last.operands
        return last.ids[1:] if last.opcode in (op.BranchConditional, op.Switch) else ()


class Function:
    """`order` has the reachable blocks' labels, each after its dominators. `check` fills in it and
    `predecessors`, which lists only reachable blocks."""

    __slots__ = ("instruction", "line", "parameters", "blocks", "order", "predecessors")

    def __init__(self, instruction: Instruction, line: Instruction | None) -> None:
        self.instruction = instruction
        self.line = line
        self.parameters: list[Instruction] = []
        self.blocks: dict[int, Block] = {}
        self.order: list[int] = []
        self.predecessors: dict[int, list[int]] = {}


class Outline(Definitions):
    """`preamble` has the instructions before the types, and `declarations` the other globals."""

    def __init__(self, module: Module) -> None:
        super().__init__()
        self.module = module
        self.preamble: list[Instruction] = []
        self.declarations: list[Instruction] = []
        self.functions: dict[int, Function] = {}
        self.names: dict[int, str] = {}
        self.member_names: dict[tuple[int, int], str] = {}
        self.decorations: dict[int, Decorations] = {}
        self.member_decorations: dict[tuple[int, int], Decorations] = {}
        self._by_opcode: dict[int, list[Instruction]] = {}
        self._section = 0
        self._line: Instruction | None = None
        self._function: Function | None = None
        if module.version > (1, 6):
            raise FormatError("SPIR-V versions after 1.6 are not supported", word=1)
        if not 0 < module.bound <= MAX_BOUND:
            raise FormatError(f"the id bound must be from 1 to {MAX_BOUND:,}", word=3)
        self._read()

    def find(self, *opcodes: int) -> list[Instruction]:
        """The instructions of the preamble with each of these opcodes in turn."""
        return [found for opcode in opcodes for found in self._by_opcode.get(opcode, ())]

    @property
    def is_kernel(self) -> bool:
        """In a kernel a merge instruction is only a hint, and translators from LLVM misplace it."""
        return any(found.operands[1] == MemoryModel.OpenCL for found in self.find(op.MemoryModel))

    def decoration(self, id: int, decoration: int, member: int | None = None) -> Any:
        """The first operand of a decoration; True if it has none; None if it is absent."""
        found = (
            self.decorations.get(id)
            if member is None
            else self.member_decorations.get((id, member))
        )
        operands = found.get(decoration) if found else None
        return operands[0] if operands else None if operands is None else True

    def _read(self) -> None:
        module, defined, value_types, types = (
            self.module,
            self.instructions,
            self.value_types,
            self.types,
        )
        special = {*SECTION, *global_opcodes(), *TERMINATORS, *MERGES, op.Phi, op.Label}
        special |= {op.Function, op.FunctionParameter, op.FunctionEnd}
        block: Block | None = None
        bound = module.bound
        for instruction in module.instructions:
            try:
                result = instruction.result
                if result:
                    if result in defined or result >= bound:
                        require(result < bound, f"%{result} is not under the bound, {bound}")
                        raise Misuse(f"%{result} is defined twice")
                    defined[result] = instruction
                    if instruction.type:
                        type = types.get(instruction.type) or self.type(instruction.type)
                        if instruction.opcode != op.Function:
                            value_types[result] = type
                if block is None:
                    block = self._outside_block(instruction)
                elif instruction.opcode in special or (block.merge and not self.is_kernel):
                    block = self._in_block(instruction, block)
                else:
                    block.body.append(instruction)
            except Misuse as misuse:
                raise module.error(instruction, str(misuse)) from None
        if self._function:
            raise module.error(module.instructions[-1], "the module ends inside a function")

    def _in_block(self, instruction: Instruction, block: Block) -> Block | None:
        opcode = instruction.opcode
        if opcode in TERMINATORS:
            block.terminator = instruction
            return None
        if opcode in (op.Line, op.NoLine):
            return block
        if block.merge and not self.is_kernel:
            raise Misuse("only a branch may follow a merge instruction")
        if opcode in MERGES:
            block.merge = instruction
        else:
            require(opcode != op.Label and opcode != op.FunctionEnd, "the block has no terminator")
            require(opcode == op.Phi, "it cannot stand in a block")
            require(all(i.opcode in _ANYWHERE for i in block.body), "phis must come first")
            block.phis.append(instruction)
        return block

    def _outside_block(self, instruction: Instruction) -> Block | None:
        opcode, function = instruction.opcode, self._function
        if opcode in (op.Line, op.NoLine):
            self._line = instruction if opcode == op.Line else None
        elif function is None:
            self._outside_function(instruction)
        elif opcode == op.Label:
            block = function.blocks[instruction.result] = Block(instruction)
            return block
        elif opcode == op.FunctionEnd:
            self._function = self._line = None
        elif opcode == op.FunctionParameter and not function.blocks:
            function.parameters.append(instruction)
        else:
            require(opcode in _ANYWHERE, "it must stand in a block, after an OpLabel")
        return None

    def _outside_function(self, instruction: Instruction) -> None:
        opcode = instruction.opcode
        if opcode == op.Constant and self._section == DECLARATIONS:
            self.declarations.append(instruction)
            return
        require(opcode in grammar.core().forms, "it is not in SPIR-V 1.6 or a known extension")
        section = SECTION.get(opcode, DECLARATIONS + (opcode == op.Function))
        if opcode not in _ANYWHERE:
            require(section >= self._section, "it stands after the section that it belongs in")
            self._section = section
        if opcode == op.Function:
            self._function = self.functions[instruction.result] = Function(instruction, self._line)
        elif section < DECLARATIONS:
            self.preamble.append(instruction)
            self._by_opcode.setdefault(opcode, []).append(instruction)
            self._annotate(instruction)
        else:
            require(opcode in global_opcodes() or opcode in _ALSO_GLOBAL, "it needs a function")
            self.declarations.append(instruction)
            if opcode == op.TypeForwardPointer:
                self.announce_pointer(*instruction.operands)
            elif opcode in declaring("OpType") and instruction.result:
                self.add_type(instruction)

    def _annotate(self, instruction: Instruction) -> None:
        opcode, operands = instruction.opcode, instruction.operands
        if opcode == op.Name:
            self.names[operands[0]] = operands[1]
        elif opcode == op.MemberName:
            self.member_names[operands[0], operands[1]] = operands[2]
        elif opcode in DECORATE:
            _merge(self.decorations.setdefault(operands[0], {}), {operands[1]: operands[2:]})
        elif opcode in MEMBER_DECORATE:
            found = self.member_decorations.setdefault((operands[0], operands[1]), {})
            _merge(found, {operands[2]: operands[3:]})
        elif opcode == op.GroupDecorate:
            for target in operands[1:]:
                require(target != operands[0], "a group cannot decorate itself")
                group = self.decorations.get(operands[0], {})
                _merge(self.decorations.setdefault(target, {}), group)
        elif opcode == op.GroupMemberDecorate:
            for member in zip(operands[1::2], operands[2::2], strict=True):
                group = self.decorations.get(operands[0], {})
                _merge(self.member_decorations.setdefault(member, {}), group)


def _merge(decorations: Decorations, added: Decorations) -> None:
    for key, operands in added.items():
        earlier = decorations.get(key, ()) if key in REPEATABLE else ()
        decorations[key] = earlier + tuple([o for o in operands if o not in earlier])

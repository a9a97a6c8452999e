"""Checks that a module is complete and consistent, so that no consumer trips over it.

Checked: layout, ids, enumerants, dominance, phis, calls and operand types; in a shader also
recursion and `shader_rules`. Not checked: the rules that only Vulkan or OpenCL add.
"""

from __future__ import annotations

from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Any

from spirula.errors import FormatError
from spirula.spirv import grammar, graph
from spirula.spirv.binary import decode
from spirula.spirv.definitions import Misuse, require
from spirula.spirv.extended import BASES, check_extended
from spirula.spirv.module import Instruction, Module, Shape
from spirula.spirv.outline import (
    MEMBER_DECORATE,
    VARIABLES,
    Block,
    Function,
    Outline,
    global_opcodes,
)
from spirula.spirv.shader_rules import ShaderRules
from spirula.spirv.signatures import INDEXING, check_signature
from spirula.spirv.tables import op
from spirula.spirv.tables.enums import (
    Capability,
    Decoration,
    ExecutionMode,
    LinkageType,
    StorageClass,
)
from spirula.spirv.words import HEADER_WORDS

EXTENDED = (op.ExtInst, op.ExtInstWithForwardRefsKHR)

# A new value of these cannot change what the module means to a consumer that accepts it.
_OPEN_ENDED = ("SourceLanguage", "Capability")
_CONTEXTUAL = frozenset((*EXTENDED, *VARIABLES, op.FunctionCall, op.Line))


def check(module: Module | Outline | bytes) -> Outline:
    """Raises `FormatError` at the first fault. Otherwise it gives the module's outline.

    Whatever checks a module takes that outline in its place, and does not check it again.
    """
    if isinstance(module, Outline):
        return module
    checker = _Checker(Outline(module if isinstance(module, Module) else decode(module)))
    try:
        checker.run()
    except Misuse as misuse:
        raise checker.outline.module.error(checker.current, str(misuse)) from None
    return checker.outline


def is_debug_set(name: str) -> bool:
    """Whether the set's instructions may be dropped without changing what the module does."""
    return name.startswith(("NonSemantic.", "DebugInfo", "OpenCL.DebugInfo", "SPIRV.debug"))


def constant_operation(instruction: Instruction) -> Instruction:
    """The operation that an `OpSpecConstantOp` stands for."""
    opcode, *operands = instruction.operands
    shape = Shape(instruction.shape.kinds[1:])
    return Instruction(
        opcode, instruction.type, instruction.result, tuple(operands), shape, instruction.position
    )


class _Checker:
    current: Instruction

    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self.visible: set[int] = set(outline.functions)
        self.approved: set[tuple[Any, ...]] = set()
        self.callees: dict[int, list[int]] = {}
        self.calls: list[int] = []
        self.shader = None if outline.is_kernel else ShaderRules(outline)

    def run(self) -> None:
        outline, module = self.outline, self.outline.module
        if len(outline.find(op.MemoryModel)) != 1:
            message = "a module needs exactly one OpMemoryModel"
            if not module.instructions:
                raise FormatError(message, *((1,) if module.text else (None, HEADER_WORDS)))
            raise module.error(module.instructions[-1], message)
        for self.current in outline.preamble:
            self.annotation(self.current)
        self.visible.update(i.result for i in outline.find(op.String, op.ExtInstImport))
        for self.current in outline.declarations:
            self.declaration(self.current)
        for function in outline.functions.values():
            self.function(function)
        capabilities = {i.operands[0] for i in outline.find(op.Capability)}
        self.current = module.instructions[-1]
        has_use = Capability.Linkage in capabilities or outline.find(op.EntryPoint)
        require(has_use, "the module ends with neither an entry point nor the Linkage capability")
        if self.shader:
            self.no_recursion()

    def defined(self, ids: Sequence[int]) -> None:
        for id in ids:
            if id not in self.outline.instructions:
                raise Misuse(f"%{id} is never defined")

    def seen(self, ids: Sequence[int]) -> None:
        if not self.visible.issuperset(ids):
            self.defined(ids)
            id = next(id for id in ids if id not in self.visible)
            raise Misuse(f"%{id} is not defined on every path that leads here")

    def known(self, instruction: Instruction) -> None:
        require(instruction.opcode in grammar.core().forms, "it is not in a known SPIR-V version")
        for kind, value in zip(instruction.shape.kinds, instruction.operands, strict=True):
            if kind.names and kind.name not in _OPEN_ENDED and (value or not kind.is_mask):
                for part in kind.parts(value):
                    require(part in kind.names, f"{part} is not a known {kind.name}")
        if self.shader:
            self.shader.capabilities(instruction)

    def annotation(self, instruction: Instruction) -> None:
        outline, opcode, operands = self.outline, instruction.opcode, instruction.operands
        self.defined(instruction.ids)
        if opcode != op.Name and (key := (opcode, instruction.literals)) not in self.approved:
            self.known(instruction)
            self.approved.add(key)
        if self.shader:
            self.shader.annotation(instruction)
        if opcode in (op.MemberName, *MEMBER_DECORATE):
            type = outline.type(operands[0])
            require(type.opcode == op.TypeStruct, f"%{type.id} is not a struct")
            type.member(operands[1])
        elif opcode == op.EntryPoint:
            function = outline.functions.get(operands[1])
            require(function and function.blocks, f"%{operands[1]} is not a defined function")
            require(
                outline.type(outline.instructions[operands[1]].type).opcode == op.TypeVoid,
                "an entry point cannot return a value",
            )
            for id in operands[3:]:
                require(outline.instructions[id].opcode in VARIABLES, f"%{id} is not a variable")
        elif opcode in (op.ExecutionMode, op.ExecutionModeId):
            require(operands[0] in outline.functions, f"%{operands[0]} is not a function")
            for id in instruction.ids[1:]:
                is_constant = outline.instructions[id].opcode in global_opcodes()
                require(is_constant, f"%{id} is neither a constant nor a type")
            if operands[1] == ExecutionMode.LocalSize:
                require(all(operands[2:]), "a workgroup cannot be empty")

    def declaration(self, instruction: Instruction) -> None:
        opcode = instruction.opcode
        if opcode == op.Constant:
            self.visible.add(instruction.result)
            return
        if opcode == op.TypeForwardPointer:
            self.defined(instruction.ids)
            self.visible.add(instruction.operands[0])
        elif opcode == op.SpecConstantOp:
            form = grammar.core().forms.get(instruction.operands[0])
            require(form and form.has_type, "it does not name an operation that gives a value")
            instruction = constant_operation(instruction)
            require(instruction.opcode not in (op.Phi, *_CONTEXTUAL), "that is not a constant")
        if opcode in VARIABLES:
            self.seen(instruction.ids)
            check_signature(instruction, self.outline)
            if self.shader:
                self.shader.variable(instruction)
        else:
            self.instruction(instruction)
        if instruction.result:
            self.visible.add(instruction.result)

    def instruction(self, instruction: Instruction) -> None:
        """Checks what depends on more than types."""
        outline, opcode, operands = self.outline, instruction.opcode, instruction.operands
        if opcode in EXTENDED:
            name = outline.instructions[operands[0]].operands[0]
            if name not in BASES and is_debug_set(name):
                self.defined(instruction.ids)
                outline.value_types.pop(instruction.result)
                return
        self.seen(instruction.ids)
        if opcode == op.FunctionCall:
            self.call(instruction)
        elif opcode == op.Line:
            require(outline.instructions[operands[0]].opcode == op.String, "it needs an OpString")
        else:
            require(
                opcode not in VARIABLES or operands[0] == StorageClass.Function,
                "a variable in a function needs the Function storage class",
            )
            self.signature(instruction)

    def signature(self, instruction: Instruction) -> None:
        """Checks types, unless an instruction with the same ones has passed."""
        ids, type_of = instruction.ids, self.outline.value_types.get
        key = (instruction.opcode, instruction.type, instruction.literals, *map(type_of, ids))
        if instruction.opcode in INDEXING:
            key += (tuple(map(self.outline.integer, ids[1:])),)
        if None in key:
            key += (ids,)
        if key not in self.approved:
            self.known(instruction)
            check_signature(instruction, self.outline)
            if instruction.opcode in EXTENDED:
                check_extended(instruction, self.outline)
            self.approved.add(key)

    def call(self, call: Instruction) -> None:
        outline, (callee, *arguments) = self.outline, call.operands
        require(callee in outline.functions, "it must call a function")
        wanted = outline.type(outline.instructions[callee].operands[1]).parts
        found = [outline.type(call.type), *map(outline.type_of, arguments)]
        require(found == wanted, "its types differ from those of the function")
        self.calls.append(callee)

    def function(self, function: Function) -> None:
        outline, header = self.outline, function.instruction
        self.current = header
        self.known(header)
        type = outline.type(header.operands[1])
        declared = [outline.type(i.type) for i in (header, *function.parameters)]
        require(
            type.opcode == op.TypeFunction and type.parts == declared,
            "its result and parameters differ from its function type",
        )
        self.calls = self.callees[header.result] = []
        if not function.blocks:
            linkage = outline.decorations.get(header.result, {}).get(Decoration.LinkageAttributes)
            require(linkage and linkage[-1] == LinkageType.Import, "it has no body and no import")
            return
        children = self.flow(function)
        parameters = [parameter.result for parameter in function.parameters]
        self.visible.update(parameters)
        stack: list[int | list[int]] = [parameters, function.order[0]]
        while stack:
            item = stack.pop()
            if isinstance(item, list):
                self.visible.difference_update(item)
            else:
                stack += [self.block(function.blocks[item], function), *children.get(item, ())]
        if len(function.order) < len(function.blocks):
            self.unreachable(function)

    def flow(self, function: Function) -> dict[int, list[int]]:
        """Checks the edges, and gives each block's children in the dominator tree."""
        blocks, start = function.blocks, next(iter(function.blocks))
        edges = {label: block.successors() for label, block in blocks.items()}
        for label, block in blocks.items():
            self.current = block.terminator
            for target in (*edges[label], *(block.merge.ids if block.merge else ())):
                if target not in blocks or target == start:
                    raise Misuse(f"%{target} is not a block that this function may branch to")
        order = function.order = graph.reverse_postorder(start, edges.__getitem__)
        sources = function.predecessors = {label: [] for label in order}
        for label in order:
            for target in dict.fromkeys(edges[label]):
                sources[target].append(label)
        children: dict[int, list[int]] = {}
        for label, dominator in graph.immediate_dominators(order, sources).items():
            if label != start:
                children.setdefault(dominator, []).append(label)
        for label in order:
            self.phis(blocks[label], function)
        return children

    def phis(self, block: Block, function: Function) -> None:
        label = block.label.result
        for self.current in block.phis:
            values, parents = self.current.operands[::2], self.current.operands[1::2]
            self.defined(values)
            type = self.outline.type(self.current.type)
            require(all(self.outline.type_of(v) is type for v in values), "its types differ")
            require(type.opcode != op.TypeVoid, "it cannot be void")
            complete = parents and set(parents).issuperset(function.predecessors[label])
            require(
                complete and function.blocks.keys() >= set(parents),
                "it needs a value for each edge",
            )
            for value, parent in zip(values, parents, strict=True):
                function.blocks[parent].passed.append(value)

    def block(self, block: Block, function: Function) -> list[int]:
        """Checks a block, and gives the ids that it has made visible."""
        visible, approved, type_of = self.visible, self.approved, self.outline.value_types.get
        integer = self.outline.integer
        visible.update([phi.result for phi in block.phis])
        for instruction in block.body:
            operands, split = instruction.operands, instruction.shape.split
            ids = operands[:split]
            key = (instruction.opcode, instruction.type, operands[split:], *map(type_of, ids))
            if instruction.opcode in INDEXING:
                key += (tuple(map(integer, ids[1:])),)
            if split < 0 or key not in approved or not visible.issuperset(ids):
                self.current = instruction
                self.instruction(instruction)
            if instruction.result:
                visible.add(instruction.result)
        self.terminator(block, function)
        return [instruction.result for instruction in (*block.phis, *block.body)]

    def terminator(self, block: Block, function: Function) -> None:
        last = self.current = block.terminator
        opcode, outline = last.opcode, self.outline
        self.seen(block.passed)
        if opcode in (op.BranchConditional, op.Switch):
            self.seen(last.operands[:1])
            wanted = op.TypeInt if opcode == op.Switch else op.TypeBool
            require(outline.type_of(last.operands[0]).opcode == wanted, "a wrong type to branch on")
            cases = last.operands[2::2] if opcode == op.Switch else ()
            require(len(set(cases)) == len(cases), "a case stands twice")
        elif opcode != op.Branch:
            self.seen(last.ids)
        if opcode in (op.Return, op.ReturnValue):
            result = outline.type(function.instruction.type)
            returned = [] if result.opcode == op.TypeVoid else [result]
            require(list(map(outline.type_of, last.ids)) == returned, "it returns the wrong type")
        if block.merge and self.shader:
            self.known(block.merge)
            loop = block.merge.opcode == op.LoopMerge
            allowed = (op.BranchConditional, op.Branch if loop else op.Switch)
            require(opcode in allowed, f"it cannot follow {block.merge.name}")

    def unreachable(self, function: Function) -> None:
        """Every block dominates one that nothing reaches, so only types can be wrong there."""
        blocks = function.blocks.values()
        local = {i.result for block in blocks for i in (*block.phis, *block.body)}
        local.update(parameter.result for parameter in function.parameters)
        self.visible |= local
        for label, block in function.blocks.items():
            if label not in function.predecessors:
                self.block(block, function)
        self.visible -= local

    def no_recursion(self) -> None:
        try:
            TopologicalSorter(self.callees).prepare()
        except CycleError as cycle:
            self.current = self.outline.instructions[cycle.args[1][0]]
            raise Misuse("a shader's function cannot call itself") from None

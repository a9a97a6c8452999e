"""Finds which variables each pointer may point into, across the whole module.

Two pointers are in one class if a phi, select, comparison, call or return brings them together.
Within an address space, every pointer that is made from an integer is in one class with every
pointer that is turned into one. This is Steensgaard's analysis, and takes one walk.
"""

from __future__ import annotations

import math
from collections.abc import Container, Sequence

from spirula import ir
from spirula.ir import op
from spirula.ir.effects import ATOMICS
from spirula.passes.vulkan.constant_data import globals_in

NARROWING_CASTS = (op.GenericCastToPtr, op.GenericCastToPtrExplicit)
_ACCESSES = ATOMICS | {op.Load, op.Store, op.GenericPtrMemSemantics, *NARROWING_CASTS}
COMPARISONS = frozenset((op.PtrEqual, op.PtrNotEqual, op.PtrDiff))
# These pass a pointer on, and need no change when it becomes an offset.
_CARRIERS = frozenset((
    op.Select, op.CopyObject, op.Exit, op.Continue, op.Loop, op.FunctionCall, op.ReturnValue,
))  # fmt: skip


class PointerClass:
    """Pointers that may meet.

    `roots` are its globals, `Variable`s and casts to a generic pointer. `functions` hold its roots
    and accesses. Each move is by a multiple of `step` bytes, which is 0 if no pointer moves.
    """

    __slots__ = ("space", "members", "roots", "accesses", "functions", "step")

    def __init__(self, space: int) -> None:
        self.space = space
        self.members: list[ir.Value] = []
        self.roots: list[ir.Value] = []
        self.accesses: list[ir.Instruction] = []
        self.functions: set[ir.Function | None] = set()
        self.step = 0


class PointerClasses:
    """The classes of the untyped pointers into `spaces`, in a module of structured functions.

    A function stands for its result. A null or undefined operand belongs to the class of its use,
    so each is replaced by a placeholder, which `placeholders` maps back to it.
    """

    def __init__(self, module: ir.Module, spaces: Container[int]) -> None:
        self.spaces = spaces
        self.of: dict[ir.Value, PointerClass] = {}
        self.placeholders: dict[ir.Value, ir.Value] = {}
        # The instructions that take or give such a pointer.
        self.users: list[ir.Instruction] = []
        # The instructions among them that see pointers as addresses.
        self.converters: list[ir.Instruction] = []
        self._exposed: list[ir.Value] = []
        # For each address space, one of the pointers that are made from integers.
        self.recovered: dict[int, ir.Value] = {}
        for variable in module.globals:
            if self.follows(variable.type):
                self._add_root(variable, None)
            if variable.initializer:
                named = globals_in(variable.initializer)
                self._exposed += [found for found in named if self.follows(found.type)]
        for function in module.definitions():
            self._function(function)
        for pointer in self._exposed:
            if recovered := self.recovered.get(self.class_of(pointer).space):
                self._join(pointer, recovered)

    def follows(self, type: ir.Type) -> bool:
        return isinstance(type, ir.Pointer) and type.space in self.spaces and not type.pointee

    def all(self) -> list[PointerClass]:
        return list(dict.fromkeys(self.of.values()))

    def class_of(self, pointer: ir.Value) -> PointerClass:
        found = self.of.get(pointer)
        if found is None:
            type = pointer.result if isinstance(pointer, ir.Function) else pointer.type
            assert isinstance(type, ir.Pointer)
            found = self.of[pointer] = PointerClass(type.space)
            found.members.append(pointer)
        return found

    def restore_constants(self) -> None:
        """Puts back null and undefined operands, with the types that their placeholders have."""
        constants = {
            placeholder: (ir.zero if isinstance(old, ir.Null) else ir.undefined)(placeholder.type)
            for placeholder, old in self.placeholders.items()
        }
        for user in self.users if constants else ():
            user.operands = tuple([constants.get(value, value) for value in user.operands])

    def _join(self, first: ir.Value, second: ir.Value) -> None:
        kept, merged = self.class_of(first), self.class_of(second)
        if kept is merged:
            return
        if len(kept.members) < len(merged.members):
            kept, merged = merged, kept
        self.of.update(dict.fromkeys(merged.members, kept))
        kept.members += merged.members
        kept.roots += merged.roots
        kept.accesses += merged.accesses
        kept.functions |= merged.functions
        kept.step = math.gcd(kept.step, merged.step)

    def _add_root(self, root: ir.Value, function: ir.Function | None) -> None:
        found = self.class_of(root)
        found.roots.append(root)
        found.functions.add(function)

    def _function(self, function: ir.Function) -> None:
        types = _Followed(self)
        for parameter in function.parameters:
            if types[parameter.type]:
                self.class_of(parameter)
        if types[function.result]:
            self.class_of(function)
        for instruction in function.instructions():
            involved = types[instruction.type]
            for value in instruction.operands:
                if types[value.type]:
                    involved = True
                    if isinstance(value, ir.Null | ir.Undefined):
                        self._name_constants(instruction)
                        break
            if involved:
                self.users.append(instruction)
                self._instruction(instruction, function)

    def _name_constants(self, instruction: ir.Instruction) -> None:
        operands = list(instruction.operands)
        for index, value in enumerate(operands):
            if isinstance(value, ir.Null | ir.Undefined) and self.follows(value.type):
                operands[index] = ir.Parameter(value.type)
                self.placeholders[operands[index]] = value
        instruction.operands = tuple(operands)

    def _instruction(self, instruction: ir.Instruction, function: ir.Function) -> None:
        opcode, operands = instruction.opcode, instruction.operands
        if opcode == op.PtrAdd:
            index, (scale,) = operands[1], instruction.immediates
            self._join(instruction, operands[0])
            found = self.of[instruction]
            distance = scale * index.value if isinstance(index, ir.Constant) else scale
            found.step = math.gcd(found.step, distance)
        elif opcode in _ACCESSES:
            found = self.class_of(operands[0])
            found.accesses.append(instruction)
            found.functions.add(function)
        elif opcode == op.Variable or opcode == op.PtrCastToGeneric:
            self._add_root(instruction, function)
        elif opcode in COMPARISONS:
            self._join(*operands)
        elif opcode in _CARRIERS:
            self._carry(instruction, function)
        else:
            self.converters.append(instruction)
            self._exposed += [value for value in operands if self.follows(value.type)]
            if self.follows(instruction.type):
                found = self.class_of(instruction)
                found.step = 1
                self._join(instruction, self.recovered.setdefault(found.space, instruction))

    def _carry(self, instruction: ir.Instruction, function: ir.Function) -> None:
        values = instruction.operands
        receivers: Sequence[ir.Value]
        match instruction.opcode:
            case op.Exit:
                receivers = instruction.immediates[0].results
            case op.Continue:
                receivers = instruction.immediates[0].regions[0].parameters
            case op.Loop:
                receivers = instruction.regions[0].parameters
            case op.ReturnValue:
                receivers = (function,)
            case op.FunctionCall:
                callee = values[0]
                assert isinstance(callee, ir.Function)
                receivers, values = (callee, *callee.parameters), (instruction, *values[1:])
            case _:
                receivers = (instruction,) * len(values)
        for receiver, value in zip(receivers, values, strict=True):
            if self.follows(value.type):
                self._join(receiver, value)


class _Followed(dict[ir.Type, bool]):
    """`follows`, remembered: it is asked of every operand in the module."""

    def __init__(self, classes: PointerClasses) -> None:
        self.classes = classes

    def __missing__(self, type: ir.Type) -> bool:
        found = self[type] = self.classes.follows(type)
        return found

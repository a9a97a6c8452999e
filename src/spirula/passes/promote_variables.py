"""Turns the variables of structured functions into values.

A variable is promoted if its address never escapes and every access is at a constant offset. It is
cut into *slots*, one for each range of bytes that is accessed. Where ranges overlap, composite
accesses are split into scalars; if they still overlap, the variable stays in memory.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from spirula import ir
from spirula.ir import op
from spirula.ir.rewrite import rewrite
from spirula.passes.dead_code import clean_function

_LARGEST_COPY = 512
_MOST_SLOTS = 512

# A variable and a byte offset into it.
Place = tuple[ir.Instruction, int]


class _Slot(NamedTuple):
    variable: ir.Instruction
    offset: int
    type: ir.Type


def promote_variables(module: ir.Module) -> None:
    for function in module.definitions():
        if len(function.blocks) == 1:
            # Promoting a variable that holds the address of another may free that one too.
            while _promote(function):
                clean_function(function)


def _promote(function: ir.Function) -> bool:
    instructions = function.instructions()
    places = _find_places(instructions)
    if not places:
        return False
    if any(i.opcode == op.CopyMemorySized and places.keys() & i.operands for i in instructions):
        rewrite(function, {op.CopyMemorySized: lambda b, copy: _expand_copy(b, copy, places)})
        instructions = function.instructions()
        places = _find_places(instructions)
    slots = _find_slots(instructions, places)
    if slots:
        _Promoter({p: place for p, place in places.items() if place[0] in slots}, slots).run(
            function
        )
    return bool(slots)


def _find_places(instructions: Sequence[ir.Instruction]) -> dict[ir.Value, Place]:
    """Where each pointer into a variable that may be promoted points."""
    places: dict[ir.Value, Place] = {}
    escaped = set()
    for instruction in instructions:
        if instruction.opcode == op.Variable:
            places[instruction] = (instruction, 0)
        elif places:
            for position, operand in enumerate(instruction.operands):
                if operand not in places:
                    continue
                variable, offset = places[operand]
                if not _keeps_address(instruction, position):
                    escaped.add(variable)
                elif instruction.opcode == op.PtrAdd:
                    offset += _number(instruction.operands[1]) * instruction.immediates[0]
                    places[instruction] = (variable, offset)
    return {pointer: place for pointer, place in places.items() if place[0] not in escaped}


def _number(value: ir.Value) -> int:
    assert isinstance(value, ir.Constant)
    return int(value.value)


def _keeps_address(instruction: ir.Instruction, position: int) -> bool:
    opcode, operands = instruction.opcode, instruction.operands
    if instruction.flags & ir.VOLATILE:
        return False
    if opcode in (op.PtrAdd, op.FillMemory):
        return all(isinstance(operand, ir.Constant) for operand in operands[1:])
    if opcode == op.CopyMemorySized:
        return isinstance(operands[2], ir.Constant) and operands[2].bits <= _LARGEST_COPY
    return opcode in (op.Load, op.Store) and position == 0


def _leaves(type: ir.Type, offset: int) -> Iterator[tuple[int, ir.Type]]:
    count = type.member_count
    if not count:
        yield offset, type
    for index in range(count):
        yield from _leaves(type.member(index), offset + type.offset(index))


def _expand_copy(
    builder: ir.Builder, copy: ir.Instruction, places: dict[ir.Value, Place]
) -> ir.Value | None:
    """Copies scalar by scalar, as the variable's type has them, and padding too."""
    target, source, size = copy.operands
    place = places.get(target) or places.get(source)
    if place is None:
        return copy
    variable, start = place
    types = dict(_leaves(variable.immediates[0], -start))
    pieces, offset, end = [], 0, _number(size)
    while offset < end:
        type = types.get(offset)
        if not isinstance(type, ir.Number | ir.Pointer) or offset + type.size > end:
            type = ir.i8
        pieces.append((offset, type))
        offset += type.size
    alignments = copy.immediates
    values = [
        builder.load(type, builder.ptr_add(source, offset), math.gcd(alignments[1], offset))
        for offset, type in pieces
    ]
    for (offset, _), value in zip(pieces, values, strict=True):
        builder.store(builder.ptr_add(target, offset), value, math.gcd(alignments[0], offset))
    return None


def _find_slots(
    instructions: Sequence[ir.Instruction], places: dict[ir.Value, Place]
) -> dict[ir.Instruction, dict[int, _Slot]]:
    """The slots, by offset, of each variable that can be promoted."""
    accesses: dict[ir.Instruction, dict[tuple[int, ir.Type], None]] = {
        variable: {} for variable, _ in places.values()
    }
    edges: dict[ir.Instruction, list[int]] = {variable: [] for variable in accesses}
    for instruction in instructions:
        opcode, operands = instruction.opcode, instruction.operands
        if opcode in (op.Load, op.Store, op.FillMemory) and operands[0] in places:
            variable, offset = places[operands[0]]
            if opcode == op.FillMemory:
                edges[variable] += (offset, offset + _number(operands[2]))
            else:
                type = instruction.type if opcode == op.Load else operands[1].type
                accesses[variable][offset, type] = None
    found = {}
    for variable, whole in accesses.items():
        types = None if edges[variable] else _disjoint(list(whole))
        if types is None:
            types = _disjoint([leaf for offset, type in whole for leaf in _leaves(type, offset)])
        if types is None or len(types) > _MOST_SLOTS:
            continue
        if not any(at < edge < at + types[at].size for edge in edges[variable] for at in types):
            found[variable] = {at: _Slot(variable, at, type) for at, type in types.items()}
    return found


def _disjoint(accesses: list[tuple[int, ir.Type]]) -> dict[int, ir.Type] | None:
    """A type for each offset, unless accesses overlap in a way that a cast cannot serve."""
    types: dict[int, ir.Type] = {}
    for offset, type in accesses:
        other = types.setdefault(offset, type)
        castable = all(isinstance(each, ir.Number | ir.Pointer) for each in (type, other))
        if other is not type and not (castable and other.size == type.size):
            return None
        if isinstance(type, ir.Pointer):
            types[offset] = type
    overlap = any(left + types[left].size > right for left, right in pairwise(sorted(types)))
    return None if overlap else types


def _cast(builder: ir.Builder, value: ir.Value, type: ir.Type) -> ir.Value:
    if value.type is type:
        return value
    bits = ir.Int(8 * type.size)
    to_bits = op.ConvertPtrToU if isinstance(value.type, ir.Pointer) else op.Bitcast
    from_bits = op.ConvertUToPtr if isinstance(type, ir.Pointer) else op.Bitcast
    return builder.emit(from_bits, type, (builder.emit(to_bits, bits, (value,)),))


class _Promoter:
    """Walks the code with each slot's current value. A construct carries the slots it writes."""

    def __init__(
        self, places: dict[ir.Value, Place], slots: dict[ir.Instruction, dict[int, _Slot]]
    ) -> None:
        self.places = places
        self.slots = slots
        self.builder = ir.Builder(ir.Block())
        self.current: dict[_Slot, ir.Value] = {}
        self.replaced: dict[ir.Value, ir.Value] = {}
        self.carried: dict[ir.Construct, list[_Slot]] = {}

    def run(self, function: ir.Function) -> None:
        self.find_writes(function.body)
        self.block(function.body)

    def written(self, instruction: ir.Instruction) -> list[_Slot]:
        variable, start = self.places[instruction.operands[0]]
        slots, last = self.slots[variable], instruction.operands[-1]
        size = last.type.size if instruction.opcode == op.Store else _number(last)
        if instruction.opcode == op.Store and not last.type.member_count:
            return [slots[start]]
        return [slot for at, slot in slots.items() if at == start or start < at < start + size]

    def find_writes(self, block: ir.Block) -> dict[_Slot, None]:
        found: dict[_Slot, None] = {}
        for instruction in block.instructions:
            if isinstance(instruction, ir.Construct):
                inner: dict[_Slot, None] = {}
                for region in instruction.regions:
                    inner |= self.find_writes(region)
                self.carried[instruction] = list(inner)
                found |= inner
            elif (
                instruction.opcode in (op.Store, op.FillMemory)
                and instruction.operands[0] in self.places
            ):
                found |= dict.fromkeys(self.written(instruction))
        return found

    def block(self, block: ir.Block) -> None:
        instructions, block.instructions = block.instructions, []
        replaced = self.replaced
        self.builder.enter(block)
        for instruction in instructions:
            operands = tuple([replaced.get(value, value) for value in instruction.operands])
            opcode = instruction.opcode
            # A pointer that was loaded from a promoted variable is the next round's concern.
            promoted = bool(operands) and instruction.operands[0] in self.places
            instruction.operands = operands
            if instruction in self.places:
                if opcode == op.Variable:
                    slots = self.slots[instruction].values()
                    self.current |= {slot: ir.undefined(slot.type) for slot in slots}
            elif promoted:
                self.access(instruction)
            else:
                block.instructions.append(instruction)
                if isinstance(instruction, ir.Construct):
                    self.construct(instruction)
                elif opcode in (op.Exit, op.Continue):
                    instruction.operands += self.values(instruction.immediates[0])
        self.builder.leave()

    def values(self, construct: ir.Construct) -> tuple[ir.Value, ...]:
        return tuple([self.current[slot] for slot in self.carried[construct]])

    def construct(self, construct: ir.Construct) -> None:
        slots = [slot for slot in self.carried[construct] if slot in self.current]
        self.carried[construct] = slots
        starts = self.values(construct)
        if construct.opcode == op.Loop:
            construct.operands += starts
            starts = self.receive(construct.regions[0].parameters, slots)
        for region in construct.regions:
            self.current.update(zip(slots, starts, strict=True))
            self.block(region)
        self.current.update(zip(slots, self.receive(construct.results, slots), strict=True))

    @staticmethod
    def receive(parameters: list[ir.Parameter], slots: list[_Slot]) -> tuple[ir.Parameter, ...]:
        added = tuple([ir.Parameter(slot.type) for slot in slots])
        parameters += added
        return added

    def access(self, instruction: ir.Instruction) -> None:
        self.builder.location = instruction.location
        variable, offset = self.places[instruction.operands[0]]
        if instruction.opcode == op.Load:
            self.replaced[instruction] = self.read(self.slots[variable], offset, instruction.type)
        elif instruction.opcode == op.Store:
            self.write(self.slots[variable], offset, instruction.operands[1])
        elif _number(instruction.operands[2]):
            byte = _number(instruction.operands[1]) & 0xFF
            for slot in self.written(instruction):
                bits = int.from_bytes(bytes([byte]) * slot.type.size, "little")
                if isinstance(slot.type, ir.Number | ir.Bool):
                    self.current[slot] = ir.from_bits(slot.type, bits)
                else:
                    number = ir.from_bits(ir.Int(8 * slot.type.size), bits)
                    self.current[slot] = _cast(self.builder, number, slot.type)

    def read(self, slots: dict[int, _Slot], offset: int, type: ir.Type) -> ir.Value:
        count, slot = type.member_count, slots.get(offset)
        if slot and (slot.type is type or not count):
            return _cast(self.builder, self.current[slot], type)
        parts = [self.read(slots, offset + type.offset(k), type.member(k)) for k in range(count)]
        return self.builder.construct(type, parts)

    def write(self, slots: dict[int, _Slot], offset: int, value: ir.Value) -> None:
        type = value.type
        count, slot = type.member_count, slots.get(offset)
        if slot and (slot.type is type or not count):
            self.current[slot] = _cast(self.builder, value, slot.type)
            return
        for index in range(count):
            self.write(slots, offset + type.offset(index), self.builder.extract(value, index))

"""Appends instructions to blocks, folding constants and reusing equal pure operations."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from spirula.errors import Location
from spirula.ir import op
from spirula.ir.code import SATURATE, Block, Construct, Function, Instruction, Parameter
from spirula.ir.effects import EFFECTS, PURE, TERMINATORS
from spirula.ir.fold import RULES
from spirula.ir.types import Float, Pointer, Type, boolean, i32, local_pointer, void
from spirula.ir.values import Value, constant, false, splat, true
from spirula.spirv.tables.enums import MemorySemantics, Scope, StorageClass

# The body of a construct: it builds code, and gives the values to carry on with, if any.
Body = Callable[..., Sequence[Value] | None]

_BARRIER_SEMANTICS = (
    MemorySemantics.AcquireRelease
    | MemorySemantics.WorkgroupMemory
    | MemorySemantics.CrossWorkgroupMemory
)


class Builder:
    """An insertion point at the end of `block`.

    New instructions take `location`, and those that give floats take `float_flags`.
    """

    __slots__ = ("block", "location", "float_flags", "_numbering", "_outer")

    def __init__(self, block: Block) -> None:
        self.block = block
        self.location: Location | None = None
        self.float_flags = 0
        self._numbering: dict[tuple[Any, ...], Instruction] = {}
        self._outer: list[tuple[Block, int]] = []

    def emit(
        self,
        opcode: int,
        type: Type,
        operands: tuple[Value, ...] = (),
        immediates: tuple[Any, ...] = (),
        flags: int = 0,
    ) -> Value:
        """The value of an operation, which is appended unless it folds or is already there."""
        if self.float_flags and isinstance(type.scalar, Float):
            flags |= self.float_flags
        if EFFECTS.get(opcode) != PURE:
            return self.append(opcode, type, operands, immediates, flags)
        rule = RULES.get(opcode)
        if rule and not flags & SATURATE and (folded := rule(type, operands, immediates)):
            return folded
        key = (opcode, type, operands, immediates, flags)
        found = self._numbering.get(key)
        if found is None:
            found = Instruction(opcode, type, operands, immediates, flags, self.location)
            self._numbering[key] = found
            self.block.instructions.append(found)
        return found

    def append(
        self,
        opcode: int,
        type: Type = void,
        operands: tuple[Value, ...] = (),
        immediates: tuple[Any, ...] = (),
        flags: int = 0,
    ) -> Instruction:
        """A new instruction, never folded or shared. Use it for one that gets decorations."""
        instruction = Instruction(opcode, type, operands, immediates, flags, self.location)
        self.block.instructions.append(instruction)
        return instruction

    # Arithmetic. A Python number on the right takes the type of the value on the left.

    def binary(self, opcode: int, left: Value, right: Value | float, flags: int = 0) -> Value:
        other = right if isinstance(right, Value) else splat(left.type, right)
        return self.emit(opcode, left.type, (left, other), (), flags)

    def compare(self, opcode: int, left: Value, right: Value | float) -> Value:
        other = right if isinstance(right, Value) else splat(left.type, right)
        return self.emit(opcode, left.type.with_scalar(boolean), (left, other))

    def unary(self, opcode: int, value: Value) -> Value:
        return self.emit(opcode, value.type, (value,))

    def select(self, condition: Value, yes: Value, no: Value) -> Value:
        return self.emit(op.Select, yes.type, (condition, yes, no))

    def resize(self, value: Value, type: Type, signed: bool) -> Value:
        """An integer extended or cut to another width."""
        if value.type is type:
            return value
        return self.emit(op.SConvert if signed else op.UConvert, type, (value,))

    def bitcast(self, value: Value, type: Type) -> Value:
        return self.emit(op.Bitcast, type, (value,))

    def construct(self, type: Type, parts: Sequence[Value]) -> Value:
        return self.emit(op.CompositeConstruct, type, tuple(parts))

    def extract(self, value: Value, index: int) -> Value:
        return self.emit(op.CompositeExtract, value.type.member(index), (value,), (index,))

    def builtin(self, builtin: int, axis: int = 0, type: Type = i32) -> Value:
        return self.emit(op.BuiltIn, type, (), (builtin, axis))

    def call(self, function: Function, arguments: Sequence[Value]) -> Instruction:
        return self.append(op.FunctionCall, function.result, (function, *arguments))

    # Memory. An alignment of 0 means the type's own.

    def variable(self, stored: Type, alignment: int = 0, type: Type = local_pointer) -> Instruction:
        return self.append(op.Variable, type, (), (stored, alignment or stored.alignment))

    def ptr_add(self, pointer: Value, index: Value | int, scale: int = 1) -> Value:
        other = index if isinstance(index, Value) else constant(i32, index)
        return self.emit(op.PtrAdd, pointer.type, (pointer, other), (scale,))

    def load(self, type: Type, pointer: Value, alignment: int = 0, flags: int = 0) -> Instruction:
        return self.append(op.Load, type, (pointer,), (alignment or type.alignment,), flags)

    def store(
        self, pointer: Value, value: Value, alignment: int = 0, flags: int = 0
    ) -> Instruction:
        alignment = alignment or value.type.alignment
        return self.append(op.Store, void, (pointer, value), (alignment,), flags)

    def atomic(self, opcode: int, type: Type, pointer: Value, *values: Value) -> Instruction:
        """A relaxed atomic. `AtomicCompareExchange` takes the new value, then the expected one."""
        shared = isinstance(pointer.type, Pointer) and pointer.type.space == StorageClass.Workgroup
        scope = constant(i32, Scope.Workgroup if shared else Scope.Device)
        relaxed = (constant(i32, 0),) * (2 if opcode == op.AtomicCompareExchange else 1)
        return self.append(opcode, type, (pointer, scope, *relaxed, *values))

    def barrier(self) -> Instruction:
        """Waits for the workgroup, and orders its shared and global memory."""
        scope = constant(i32, Scope.Workgroup)
        return self.append(
            op.ControlBarrier, void, (scope, scope, constant(i32, _BARRIER_SEMANTICS))
        )

    # Control flow, piece by piece.

    @property
    def terminated(self) -> bool:
        instructions = self.block.instructions
        return bool(instructions) and instructions[-1].opcode in TERMINATORS

    def begin(
        self, opcode: int, operands: Sequence[Value] = (), immediates: tuple[Any, ...] = ()
    ) -> Construct:
        """Appends a construct with no regions and no results yet."""
        construct = Construct(opcode, tuple(operands), immediates, self.location)
        self.block.instructions.append(construct)
        return construct

    def enter(self, block: Block) -> Block:
        """Builds in `block`, which sees the current block's values, until `leave`."""
        self._outer.append((self.block, len(self._numbering)))
        self.block = block
        return block

    def enter_region(self, construct: Construct) -> Block:
        """Adds a region to the construct and enters it. A loop's gets its parameters."""
        carried = construct.operands if construct.opcode == op.Loop else ()
        construct.regions.append(Block([Parameter(value.type) for value in carried]))
        return self.enter(construct.regions[-1])

    def leave(self) -> None:
        self.block, visible = self._outer.pop()
        numbering = self._numbering
        while len(numbering) > visible:
            numbering.popitem()

    def exit(self, target: Construct, values: Sequence[Value] = ()) -> Instruction:
        """Leaves `target`. The first exit that carries values gives it its results."""
        if values and not target.results:
            target.results = [Parameter(value.type) for value in values]
        return self.append(op.Exit, void, tuple(values), (target,))

    def continue_(self, loop: Construct, values: Sequence[Value] = ()) -> Instruction:
        return self.append(op.Continue, void, tuple(values), (loop,))

    def return_(self, value: Value | None = None) -> Instruction:
        return self.append(op.ReturnValue, void, (value,)) if value else self.append(op.Return)

    # Control flow, whole.

    def if_(self, condition: Value, then: Body, otherwise: Body | None = None) -> Sequence[Value]:
        """An `If` whose results are what the two bodies give. A body may end in its own exit."""
        construct = self.begin(op.If, (condition,))
        for body in (then, otherwise):
            self.enter_region(construct)
            values = body() if body else None
            if not self.terminated:
                self.exit(construct, values or ())
            self.leave()
        return construct.results

    def exit_unless(
        self, condition: Value, target: Construct, values: Sequence[Value] = ()
    ) -> None:
        if condition is not true:
            self.if_(condition, lambda: (), lambda: self.exit(target, values).operands)

    def exit_if(self, condition: Value, target: Construct, values: Sequence[Value] = ()) -> None:
        if condition is not false:
            self.if_(condition, lambda: self.exit(target, values).operands)

    def for_(
        self,
        start: Value,
        stop: Value,
        step: Value | int,
        body: Body,
        carried: Sequence[Value] = (),
    ) -> Sequence[Value]:
        """A loop in the counted form that analyses recognise, for a positive step.

        `body(counter, *carried)` gives the next carried values, and the last ones are the results.
        """
        loop = self.begin(op.Loop, (start, *carried))
        counter, *current = self.enter_region(loop).parameters
        self.exit_unless(self.compare(op.SLessThan, counter, stop), loop, current)
        following = body(counter, *current) or ()
        self.continue_(loop, (self.binary(op.IAdd, counter, step), *following))
        self.leave()
        return loop.results

"""Removes generic pointers, for targets whose address spaces share no addresses.

A class of pointers (`pointer_classes`) that all come from one address space takes that space.
Functions that are given pointers from several are inlined. What is still mixed becomes a 64-bit
integer, and each access tests it: a global address stands as it is, and any other is a 32-bit
address under a tag that no device address has.

Functions must be structured, copies and fills expanded, and no access may move a pointer.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from spirula import ir
from spirula.errors import CompileError
from spirula.ir import op
from spirula.ir.effects import ATOMICS
from spirula.ir.rewrite import Rule, rewrite
from spirula.passes.access import is_object, root
from spirula.passes.dead_code import remove_dead_code
from spirula.passes.inline import inline_calls
from spirula.passes.vulkan.pointer_classes import (
    COMPARISONS,
    NARROWING_CASTS,
    PointerClass,
    PointerClasses,
)
from spirula.spirv.tables.enums import MemorySemantics, StorageClass

_GLOBAL = StorageClass.CrossWorkgroup
# Addresses have at most 57 bits, and the bits above are all alike or a tag of 8.
_TAGS = 0x7FA5_0000
_FENCES = {
    _GLOBAL: MemorySemantics.CrossWorkgroupMemory,
    # A table that `tables` moved. A work-item's own variables are in `Function` memory.
    StorageClass.Private: MemorySemantics.CrossWorkgroupMemory,
    StorageClass.Workgroup: MemorySemantics.WorkgroupMemory,
}
_ON_INTEGERS = {op.PtrEqual: op.IEqual, op.PtrNotEqual: op.INotEqual, op.PtrDiff: op.ISub}


def resolve_generic(module: ir.Module) -> None:
    resolver = _Resolver(module)
    if mixed := resolver.mixed_functions():
        resolver.classes.restore_constants()
        inline_calls(module, mixed.__contains__)
        remove_dead_code(module)
        resolver = _Resolver(module)
    resolver.run()


def _space(pointer: ir.Value) -> int:
    assert isinstance(pointer.type, ir.Pointer)
    return pointer.type.space


def _tag(space: int) -> int:
    return 0 if space == _GLOBAL else (_TAGS + space) << 32


class _Resolver:
    def __init__(self, module: ir.Module) -> None:
        self.module = module
        # The address spaces that initialisers have pointers into.
        self.stored: set[int] = set()
        for variable in module.globals:
            if variable.initializer:
                self.tag_constant(variable.initializer)
        self.classes = PointerClasses(module, (StorageClass.Generic,))
        self.spaces = {found: self.origins(found) for found in self.classes.all()}
        # For each instruction, the spaces of the generic pointer that it gives or first takes.
        self.reach: dict[ir.Instruction, list[int]] = {}

    def tag_constant(self, value: ir.Value) -> ir.Value:
        """A constant with each cast to a generic pointer as a tagged address."""
        if isinstance(value, ir.Composite) and not isinstance(value.type.scalar, ir.Number):
            return ir.composite(value.type, [self.tag_constant(part) for part in value.parts])
        if not isinstance(value, ir.Expression):
            return value
        operands = [self.tag_constant(operand) for operand in value.operands]
        if value.operation != op.PtrCastToGeneric:
            return ir.Expression(value.operation, value.type, operands, value.immediates)
        self.stored.add(_space(operands[0]))
        tag = ir.constant(ir.i64, _tag(_space(operands[0])))
        return ir.Expression(op.PtrAdd, value.type, (operands[0], tag), (1,))

    def origins(self, found: PointerClass) -> list[int]:
        """The spaces that a class may point into, with global memory last."""
        spaces = {
            _space(cast.operands[0]) for cast in found.roots if isinstance(cast, ir.Instruction)
        }
        if self.is_recovered(found):
            spaces |= {_GLOBAL, *self.stored}
        return sorted(spaces or {_GLOBAL}, key=lambda space: (space == _GLOBAL, space))

    def is_recovered(self, found: PointerClass) -> bool:
        recovered = self.classes.recovered.get(StorageClass.Generic)
        return recovered is not None and self.classes.of[recovered] is found

    def spaces_of(self, pointer: ir.Value) -> list[int]:
        found = self.classes.of.get(pointer)
        return self.spaces[found] if found else []

    def mixed_functions(self) -> set[ir.Function]:
        return {
            function
            for function in self.module.functions
            if any(len(self.spaces_of(value)) > 1 for value in (function, *function.parameters))
        }

    def pointer_type(self, space: int) -> ir.Pointer:
        return ir.Pointer(space, None, self.module.pointer_width)

    def run(self) -> None:
        classes = self.classes
        for variable in self.module.globals:
            if variable.initializer and self.stored:
                variable.initializer = self.tag_constant(variable.initializer)
        for user in classes.users:
            known = filter(None, map(self.spaces_of, (*user.operands[:1], user)))
            self.reach[user] = next(known, [])
        for found, spaces in self.spaces.items():
            if len(spaces) > 1 and self.module.pointer_width < 64 and self.is_recovered(found):
                raise CompileError(
                    "a 32-bit generic pointer that is kept in memory may point into several "
                    "address spaces",
                    hint="Compile for spir64.",
                )
            type = self.pointer_type(spaces[0]) if len(spaces) == 1 else ir.i64
            for member in found.members:
                if isinstance(member, ir.Function):
                    member.result = type
                else:
                    member.type = type
        classes.restore_constants()
        rules: dict[int, Rule] = {
            **dict.fromkeys((*ATOMICS, op.Load, op.Store), self.access),
            **dict.fromkeys((op.ConvertPtrToU, op.ConvertUToPtr), self.convert),
            **dict.fromkeys(NARROWING_CASTS, self.narrow),
            **dict.fromkeys(COMPARISONS, self.compare),
            op.PtrCastToGeneric: self.widen,
            op.GenericPtrMemSemantics: self.fence,
            op.PtrAdd: self.move,
        }
        rewrite(self.module, rules)

    def is_tagged(self, instruction: ir.Instruction) -> bool:
        return len(self.reach.get(instruction, ())) > 1

    def dispatch(
        self,
        builder: ir.Builder,
        pointer: ir.Value,
        spaces: Sequence[int],
        use: Callable[[ir.Value], ir.Value],
    ) -> ir.Value:
        """What `use` gives for the pointer, in whichever of the spaces it points into."""

        def branch(spaces: Sequence[int]) -> tuple[ir.Value, ...]:
            result = self.dispatch(builder, pointer, spaces, use)
            return () if result.type is ir.void else (result,)

        if pointer.type is not ir.i64:
            return use(pointer)
        if len(spaces) == 1:
            address = pointer if spaces[0] == _GLOBAL else builder.resize(pointer, ir.i32, False)
            return use(builder.emit(op.ConvertUToPtr, self.pointer_type(spaces[0]), (address,)))
        tag = builder.binary(op.BitwiseAnd, pointer, -1 << 32)
        here = builder.compare(op.IEqual, tag, _tag(spaces[0]))
        results = builder.if_(here, lambda: branch(spaces[:1]), lambda: branch(spaces[1:]))
        return results[0] if results else ir.undefined(ir.void)

    def access(self, builder: ir.Builder, old: ir.Instruction) -> ir.Value:
        def use(pointer: ir.Value) -> ir.Value:
            operands = (pointer, *old.operands[1:])
            return builder.append(old.opcode, old.type, operands, old.immediates, old.flags)

        if not self.is_tagged(old):
            return old
        return self.dispatch(builder, old.operands[0], self.reach[old], use)

    def narrow(self, builder: ir.Builder, cast: ir.Instruction) -> ir.Value:
        def use(pointer: ir.Value) -> ir.Value:
            return pointer if pointer.type is cast.type else ir.zero(cast.type)

        return self.dispatch(builder, cast.operands[0], self.reach[cast], use)

    def fence(self, builder: ir.Builder, query: ir.Instruction) -> ir.Value:
        def use(pointer: ir.Value) -> ir.Value:
            return ir.constant(query.type, _FENCES.get(_space(pointer), 0))

        return self.dispatch(builder, query.operands[0], self.reach[query], use)

    def widen(self, builder: ir.Builder, cast: ir.Instruction) -> ir.Value:
        (pointer,) = cast.operands
        if not self.is_tagged(cast):
            return pointer
        address = builder.emit(op.ConvertPtrToU, ir.i64, (pointer,))
        tagged = builder.binary(op.BitwiseOr, address, _tag(_space(pointer)))
        if is_object(root(pointer)):
            return tagged
        return builder.select(builder.compare(op.IEqual, address, 0), address, tagged)

    def move(self, builder: ir.Builder, move: ir.Instruction) -> ir.Value:
        if not self.is_tagged(move):
            return move
        pointer, index = move.operands
        distance = builder.binary(op.IMul, builder.resize(index, ir.i64, True), move.immediates[0])
        return builder.binary(op.IAdd, pointer, distance)

    def convert(self, builder: ir.Builder, cast: ir.Instruction) -> ir.Value:
        return builder.resize(cast.operands[0], cast.type, False) if self.is_tagged(cast) else cast

    def compare(self, builder: ir.Builder, old: ir.Instruction) -> ir.Value:
        if not self.is_tagged(old):
            return old
        if old.opcode != op.PtrDiff:
            return builder.compare(_ON_INTEGERS[old.opcode], *old.operands)
        left, right = old.operands
        return builder.resize(builder.binary(op.ISub, left, right), old.type, signed=True)

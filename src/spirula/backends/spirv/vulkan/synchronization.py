"""Atomics, barriers and subgroup operations.

The IR has OpenCL's scopes and memory semantics. Vulkan allows fewer combinations, so each becomes
the nearest one that is at least as strong.
"""

from __future__ import annotations

from spirula import ir
from spirula.backends.spirv.vulkan.base import VulkanWriter
from spirula.backends.spirv.vulkan.memory import typed_pointer
from spirula.backends.spirv.writer import Handler, span, write_group_operation
from spirula.ir import op
from spirula.ir.effects import ATOMICS
from spirula.spirv.tables.enums import Capability, MemorySemantics, Scope

_ACQUIRE, _RELEASE = MemorySemantics.Acquire, MemorySemantics.Release
_BOTH = MemorySemantics.AcquireRelease | MemorySemantics.SequentiallyConsistent
_GLOBAL = (
    MemorySemantics.CrossWorkgroupMemory
    | MemorySemantics.UniformMemory
    | MemorySemantics.ImageMemory
)
_SHARED = MemorySemantics.WorkgroupMemory
_STRONGEST = _BOTH | _GLOBAL | _SHARED
_COMPARING = (op.AtomicCompareExchange, op.AtomicCompareExchangeWeak)
_ALWAYS_ALLOWED = (ir.i32, ir.f32, ir.f64)
# Which operand has the semantics, and the bits of it that order global memory.
_ORDERING = {
    **dict.fromkeys(ATOMICS, (2, _ACQUIRE | _RELEASE | _BOTH)),
    op.ControlBarrier: (2, _GLOBAL),
    op.MemoryBarrier: (1, _GLOBAL),
}


def _mask(semantics: ir.Value) -> int:
    return semantics.bits if isinstance(semantics, ir.Constant) else _STRONGEST


def orders_global_memory(module: ir.Module) -> bool:
    """Whether a barrier or atomic lets work-items pass data through plain global accesses."""
    for function in module.functions:
        for instruction in function.instructions():
            if instruction.opcode in _ORDERING:
                position, bits = _ORDERING[instruction.opcode]
                if _mask(instruction.operands[position]) & bits:
                    return True
    return False


def _scope(writer: VulkanWriter, scope: ir.Value) -> int:
    if not isinstance(scope, ir.Constant):
        return Scope.Device
    if scope.bits == Scope.Invocation:
        return Scope.Workgroup
    if scope.bits == Scope.Subgroup:
        writer.require("subgroups", "a subgroup's barrier or atomic")
        writer.out.capabilities.add(Capability.GroupNonUniform)
    return scope.bits if scope.bits in (Scope.Workgroup, Scope.Subgroup) else Scope.Device


def _semantics(mask: int, allowed: int = _ACQUIRE | _RELEASE) -> int:
    """An order and the memory that it applies to: Vulkan wants both or neither."""
    order = (_ACQUIRE | _RELEASE if mask & _BOTH else mask) & allowed
    memory = (MemorySemantics.UniformMemory if mask & _GLOBAL else 0) | mask & _SHARED
    if not (order and memory):
        return MemorySemantics.None_
    return memory | (MemorySemantics.AcquireRelease if order == _ACQUIRE | _RELEASE else order)


def _atomic(writer: VulkanWriter, atomic: ir.Instruction) -> int:
    opcode, (pointer, scope, semantics, *values) = atomic.opcode, atomic.operands
    type = ir.accessed_type(atomic)
    shared = _is_shared(pointer)
    if type is ir.i64:
        writer.require("shared_atomic_int64" if shared else "atomic_int64", "a 64-bit atomic")
    mask = _mask(semantics) | (_SHARED if shared else _GLOBAL)
    allowed = {op.AtomicLoad: _ACQUIRE, op.AtomicStore: _RELEASE}.get(opcode, _ACQUIRE | _RELEASE)
    numbers = [_scope(writer, scope), _semantics(mask, allowed)]
    if opcode in _COMPARING:
        opcode = op.AtomicCompareExchange
        numbers.append(_semantics(mask, _ACQUIRE if _mask(values.pop(0)) else 0))
    words = (
        typed_pointer(writer, pointer, type),
        *map(writer.number, numbers),
        *map(writer.operand, values),
    )
    if opcode == op.AtomicStore:
        writer.out.statement(opcode, *words)
        return 0
    return writer.out.emit(opcode, writer.types[type], *words)


def _is_shared(pointer: ir.Value) -> bool:
    return isinstance(pointer.type, ir.Pointer) and pointer.type.space == ir.shared_pointer.space


def _barrier(writer: VulkanWriter, barrier: ir.Instruction) -> int:
    *scopes, semantics = barrier.operands
    mask = _mask(semantics)
    if not mask & (_ACQUIRE | _RELEASE):
        # OpenCL 1.2 producers name the memory and leave out the order.
        mask |= _BOTH
    numbers = [*(_scope(writer, scope) for scope in scopes), _semantics(mask)]
    if barrier.opcode == op.ControlBarrier:
        numbers[0] = max(numbers[0], Scope.Workgroup)
    elif not numbers[-1]:
        return 0
    writer.out.statement(barrier.opcode, *map(writer.number, numbers))
    return 0


def _subgroup(writer: VulkanWriter, instruction: ir.Instruction) -> int:
    writer.require("subgroups", "a subgroup operation")
    for value in instruction.operands[1:2]:
        if isinstance(value.type.scalar, ir.Number) and value.type.scalar not in _ALWAYS_ALLOWED:
            writer.require("subgroup_extended_types", f"a subgroup operation on {value.type}")
    writer.uses_subgroups = True
    return write_group_operation(writer, instruction)


HANDLERS: dict[int, Handler] = {
    **dict.fromkeys(ATOMICS, _atomic),
    **dict.fromkeys((op.ControlBarrier, op.MemoryBarrier), _barrier),
    **dict.fromkeys(span(op.GroupNonUniformElect, op.GroupNonUniformQuadSwap), _subgroup),
}

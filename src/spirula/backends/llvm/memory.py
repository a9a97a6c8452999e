"""Variables, addresses, loads, stores, atomics and fences.

A bool is a byte in memory. An aggregate whose layout is not LLVM's moves member by member.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from spirula import ir
from spirula.backends.llvm.abi import Rule
from spirula.backends.llvm.arithmetic import cast
from spirula.backends.llvm.composites import assemble, extract
from spirula.backends.llvm.data import is_direct, memory_type
from spirula.backends.llvm.spelling import natural
from spirula.ir import op
from spirula.spirv.tables.enums import MemorySemantics, Scope, StorageClass

if TYPE_CHECKING:
    from spirula.backends.llvm.writer import Writer

_UPDATES = {
    op.AtomicExchange: "xchg", op.AtomicIAdd: "add", op.AtomicISub: "sub",
    op.AtomicIIncrement: "add", op.AtomicIDecrement: "sub",
    op.AtomicSMin: "min", op.AtomicSMax: "max", op.AtomicUMin: "umin", op.AtomicUMax: "umax",
    op.AtomicAnd: "and", op.AtomicOr: "or", op.AtomicXor: "xor",
    op.AtomicFAddEXT: "fadd", op.AtomicFMinEXT: "fmin", op.AtomicFMaxEXT: "fmax",
}  # fmt: skip
_ORDERINGS = {
    MemorySemantics.SequentiallyConsistent: "seq_cst",
    MemorySemantics.AcquireRelease: "acq_rel",
    MemorySemantics.Acquire: "acquire",
    MemorySemantics.Release: "release",
}
_WHEN_READING = {"acq_rel": "acquire", "release": "monotonic"}
_WHEN_WRITING = {"acq_rel": "release", "acquire": "monotonic"}
_STRIDES = {1: "i8", 2: "i16", 4: "i32", 8: "i64"}


def _variable(writer: Writer, it: ir.Instruction) -> str:
    stored, alignment = it.immediates
    space = writer.abi.spaces.get(StorageClass.Function, 0)
    place = f", addrspace({space})" if space else ""
    return writer.emit(f"alloca {memory_type(writer, stored)}, align {alignment}{place}")


def _ptr_add(writer: Writer, it: ir.Instruction) -> str:
    (pointer, index), (scale,) = it.operands, it.immediates
    stride = _STRIDES.get(scale) or f"[{scale} x i8]"
    bounds = "inbounds " if it.flags & ir.NO_SIGNED_WRAP else ""
    return writer.emit(
        f"getelementptr {bounds}{stride}, {writer.typed(pointer)}, {writer.typed(index)}"
    )


def _member(
    writer: Writer, pointer: ir.Value, type: ir.Type, index: int, alignment: int
) -> tuple[ir.Value, int]:
    """The address of a member, and its alignment."""
    offset = type.offset(index)
    step = ir.constant(ir.i32, offset)
    address = writer.apply(op.PtrAdd, pointer.type, pointer, step, immediates=(1,))
    return address, min(alignment, offset & -offset or alignment)


def _access(writer: Writer, alignment: int, flags: int) -> str:
    text = f", align {alignment}" if alignment else ""
    if flags & ir.NONTEMPORAL:
        text += ", !nontemporal " + writer.node("!{i32 1}")
    if flags & ir.INVARIANT:
        text += ", !invariant.load " + writer.node("!{}")
    return text


def load(writer: Writer, type: ir.Type, pointer: ir.Value, alignment: int, flags: int = 0) -> str:
    if is_direct(writer, type):
        word = "load volatile" if flags & ir.VOLATILE else "load"
        suffix = _access(writer, alignment, flags)
        return writer.emit(f"{word} {writer.type(type)}, {writer.typed(pointer)}{suffix}")
    if type.scalar is ir.boolean:
        wide = type.with_scalar(ir.i8)
        loaded = writer.value(wide, load(writer, wide, pointer, alignment, flags))
        return writer.name(writer.apply(op.INotEqual, type, loaded, ir.zero(wide)))
    parts = []
    for index in range(type.member_count):
        member, place = type.member(index), _member(writer, pointer, type, index, alignment)
        parts.append(writer.value(member, load(writer, member, *place, flags)))
    return assemble(writer, type, parts)


def store(
    writer: Writer, value: ir.Value, pointer: ir.Value, alignment: int, flags: int = 0
) -> None:
    type = value.type
    if is_direct(writer, type) and (writer.abi.literal or not _is_block_of_zeros(value)):
        word = "store volatile" if flags & ir.VOLATILE else "store"
        suffix = _access(writer, alignment, flags & ~ir.INVARIANT)
        writer.do(f"{word} {writer.typed(value)}, {writer.typed(pointer)}{suffix}")
    elif _is_block_of_zeros(value):
        operands = pointer, ir.zero(ir.i8), ir.constant(ir.i32, type.size)
        writer.apply(op.FillMemory, ir.void, *operands, immediates=(alignment,))
    elif type.scalar is ir.boolean:
        wide = type.with_scalar(ir.i8)
        store(
            writer, writer.value(wide, cast(writer, "zext", value, wide)), pointer, alignment, flags
        )
    else:
        for index in range(type.member_count):
            place = _member(writer, pointer, type, index, alignment)
            store(writer, extract(writer, value, index), *place, flags)


def _is_block_of_zeros(value: ir.Value) -> bool:
    """LLVM stores an array element by element, which for a long one takes minutes to compile."""
    return isinstance(value, ir.Null) and isinstance(value.type, ir.Array) and natural(value.type)


def _alignment(it: ir.Instruction, type: ir.Type) -> int:
    return it.immediates[0] if it.immediates else type.alignment


def _load(writer: Writer, it: ir.Instruction) -> str:
    return load(writer, it.type, it.operands[0], _alignment(it, it.type), it.flags)


def _store(writer: Writer, it: ir.Instruction) -> None:
    pointer, value = it.operands
    store(writer, value, pointer, _alignment(it, value.type), it.flags)


def _block_operation(writer: Writer, it: ir.Instruction) -> None:
    name = "memset" if it.opcode == op.FillMemory else "memmove"
    if name == "memmove" and it.decorations and it.decorations.get("disjoint"):
        name = "memcpy"
    overloads = [v for v in it.operands[:2] if isinstance(v.type, ir.Pointer)] + [it.operands[2]]
    callee = ".".join(["llvm", name, *(writer.suffix(value.type) for value in overloads)])
    arguments = [writer.pair(value) for value in it.operands]
    for index, alignment in enumerate(it.immediates):
        type, value = arguments[index]
        arguments[index] = type, f"align {alignment or 1} {value}"
    writer.call(callee, "void", *arguments, ("i1", "true" if it.flags & ir.VOLATILE else "false"))


def ordering(semantics: ir.Value) -> str:
    """LLVM's word for memory semantics. Unknown ones get the strongest."""
    if not isinstance(semantics, ir.Constant):
        return "seq_cst"
    return next((word for bit, word in _ORDERINGS.items() if semantics.bits & bit), "monotonic")


def sync_scope(writer: Writer, scope: ir.Value) -> str:
    """`syncscope("name") `, or nothing for the whole system."""
    name = writer.abi.scopes.get(scope.bits if isinstance(scope, ir.Constant) else Scope.Device)
    return f'syncscope("{name}") ' if name else ""


def _atomic_load(writer: Writer, it: ir.Instruction) -> str:
    pointer, scope, semantics = it.operands
    order = ordering(semantics)
    return writer.emit(
        f"load atomic {writer.type(it.type)}, {writer.typed(pointer)} "
        f"{sync_scope(writer, scope)}{_WHEN_READING.get(order, order)}, align {it.type.size}"
    )


def _atomic_store(writer: Writer, it: ir.Instruction) -> None:
    pointer, scope, semantics, value = it.operands
    order = ordering(semantics)
    writer.do(
        f"store atomic {writer.typed(value)}, {writer.typed(pointer)} "
        f"{sync_scope(writer, scope)}{_WHEN_WRITING.get(order, order)}, align {value.type.size}"
    )


def atomic_update(writer: Writer, it: ir.Instruction, metadata: str = "") -> str:
    pointer, scope, semantics, *rest = it.operands
    value = rest[0] if rest else ir.constant(it.type, 1)
    return writer.emit(
        f"atomicrmw {_UPDATES[it.opcode]} {writer.typed(pointer)}, {writer.typed(value)} "
        f"{sync_scope(writer, scope)}{ordering(semantics)}, align {it.type.size}{metadata}"
    )


def _compare_exchange(writer: Writer, it: ir.Instruction) -> str:
    pointer, scope, equal, unequal, new, expected = it.operands
    bits = ir.Int(it.type.width) if isinstance(it.type, ir.Float) else it.type
    new, expected = (writer.apply(op.Bitcast, bits, value) for value in (new, expected))
    failure = ordering(unequal)
    result = writer.emit(
        f"cmpxchg {writer.typed(pointer)}, {writer.typed(expected)}, {writer.typed(new)} "
        f"{sync_scope(writer, scope)}{ordering(equal)} {_WHEN_READING.get(failure, failure)}, "
        f"align {bits.size}"
    )
    old = writer.value(bits, writer.emit(f"extractvalue {{{writer.type(bits)}, i1}} {result}, 0"))
    return writer.name(writer.apply(op.Bitcast, it.type, old))


def _test_and_set(writer: Writer, it: ir.Instruction) -> str:
    old = writer.apply(op.AtomicExchange, ir.i32, *it.operands, ir.constant(ir.i32, 1))
    return writer.name(writer.apply(op.INotEqual, ir.boolean, old, ir.zero(ir.i32)))


def _clear_flag(writer: Writer, it: ir.Instruction) -> None:
    writer.apply(op.AtomicStore, ir.void, *it.operands, ir.zero(ir.i32))


def fence(writer: Writer, scope: ir.Value, order: str) -> None:
    if order != "monotonic":
        writer.do(f"fence {sync_scope(writer, scope)}{order}")


def _memory_barrier(writer: Writer, it: ir.Instruction) -> None:
    scope, semantics = it.operands
    # OpenCL 1.2's `mem_fence` names the memory and no ordering.
    order = ordering(semantics)
    if order == "monotonic" and semantics is not ir.zero(semantics.type):
        order = "acq_rel"
    fence(writer, scope, order)


UPDATES = frozenset(_UPDATES)

RULES: dict[int, Rule] = {
    op.Variable: _variable,
    op.PtrAdd: _ptr_add,
    op.Load: _load,
    op.Store: _store,
    op.FillMemory: _block_operation,
    op.CopyMemorySized: _block_operation,
    op.AtomicLoad: _atomic_load,
    op.AtomicStore: _atomic_store,
    **dict.fromkeys(_UPDATES, atomic_update),
    op.AtomicCompareExchange: _compare_exchange,
    op.AtomicCompareExchangeWeak: _compare_exchange,
    op.AtomicFlagTestAndSet: _test_and_set,
    op.AtomicFlagClear: _clear_flag,
    op.MemoryBarrier: _memory_barrier,
    **dict.fromkeys((op.LifetimeStart, op.LifetimeStop, ir.cl.prefetch), lambda _writer, _it: None),
}

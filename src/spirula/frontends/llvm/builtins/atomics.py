"""OpenCL C's atomic functions, of both generations."""

from __future__ import annotations

from spirula import ir
from spirula.frontends.llvm import memory
from spirula.frontends.llvm.builtins.call import Call, Family
from spirula.frontends.llvm.builtins.work_items import ORDERS, SCOPES
from spirula.frontends.llvm.memory import word
from spirula.frontends.llvm.types import SHARED
from spirula.ir import op
from spirula.spirv.tables.enums import MemorySemantics, Scope

family = Family()

_ARITHMETIC = "add|sub|min|max|and|or|xor"
# An ordering that a load or a store cannot have, and what is left of it.
_LOADS = ORDERS | {3: MemorySemantics.Relaxed, 4: MemorySemantics.Acquire}
_STORES = ORDERS | {2: MemorySemantics.Relaxed, 4: MemorySemantics.Release}
_SEQUENTIALLY_CONSISTENT = word(5)


def relaxed(call: Call) -> tuple[ir.Value, ...]:
    pointer = call.arguments[0]
    is_shared = pointer.type is call.platform.pointer(SHARED)
    return pointer, word(Scope.Workgroup if is_shared else Scope.Device), word(0)


def _control(call: Call, first: int, *tables: dict[int, int]) -> tuple[ir.Value, ...]:
    """The pointer, scope and semantics, from the optional arguments that start at `first`."""
    pointer, given = call.arguments[0], call.arguments[first:]
    orders = given[: len(tables)] or [_SEQUENTIALLY_CONSISTENT] * len(tables)
    scope = call.lookup(given[-1], SCOPES) if given[len(tables) :] else word(Scope.Device)
    semantics = (
        call.lookup(
            order, {key: memory.semantics(pointer, bits).bits for key, bits in table.items()}
        )
        for order, table in zip(orders, tables, strict=True)
    )
    return pointer, scope, *semantics


def _update(call: Call, name: str, control: tuple[ir.Value, ...]) -> ir.Value:
    if call.is_float(1) and name != "xchg":
        name = f"f{name}"
    elif name in ("min", "max") and not call.is_signed():
        name = f"u{name}"
    return memory.update(call.builder, name, control, call.arguments[1])


@family(rf"atom(?:ic)?_({_ARITHMETIC}|xchg)")
def _relaxed_update(call: Call) -> ir.Value:
    return _update(call, call.words[0], relaxed(call))


@family(r"atom(?:ic)?_(inc|dec)")
def _step(call: Call) -> ir.Value:
    opcode = op.AtomicIIncrement if call.words[0] == "inc" else op.AtomicIDecrement
    return call.emit(opcode, *relaxed(call))


@family(r"atom(?:ic)?_cmpxchg")
def _relaxed_exchange(call: Call) -> ir.Value:
    _, expected, new = call.arguments
    control = (*relaxed(call), word(0))
    return memory.atomic(
        call.builder, op.AtomicCompareExchange, call.result, control, new, expected
    )


@family(rf"atomic_(?:fetch_({_ARITHMETIC})|exchange)(?:_explicit)?")
def _ordered_update(call: Call) -> ir.Value:
    return _update(call, call.words[0] or "xchg", _control(call, 2, ORDERS))


@family(r"atomic_init")
def _initialize(call: Call) -> ir.Value:
    pointer, value = call.arguments
    return call.builder.store(pointer, value)


@family(r"atomic_load(?:_explicit)?")
def _load(call: Call) -> ir.Value:
    return memory.atomic(call.builder, op.AtomicLoad, call.result, _control(call, 1, _LOADS))


@family(r"atomic_store(?:_explicit)?")
def _store(call: Call) -> ir.Value:
    control = _control(call, 2, _STORES)
    return memory.atomic(call.builder, op.AtomicStore, ir.void, control, call.arguments[1])


@family(r"atomic_compare_exchange_(?:strong|weak)(?:_explicit)?")
def _compare_exchange(call: Call) -> ir.Value:
    builder, (_, place, new) = call.builder, call.arguments[:3]
    expected = builder.load(new.type, place)
    control = _control(call, 3, ORDERS, _LOADS)
    old = memory.atomic(builder, op.AtomicCompareExchange, new.type, control, new, expected)
    builder.store(place, old)
    return call.truth(memory.same_bits(builder, old, expected))


@family(r"atomic_flag_test_and_set(?:_explicit)?")
def _test_and_set(call: Call) -> ir.Value:
    old = call.emit(op.AtomicExchange, *_control(call, 1, ORDERS), word(1), type=ir.i32)
    return call.truth(call.builder.compare(op.INotEqual, old, 0))


@family(r"atomic_flag_clear(?:_explicit)?")
def _clear(call: Call) -> ir.Value:
    return call.emit(op.AtomicStore, *_control(call, 1, _STORES), word(0))

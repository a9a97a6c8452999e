"""Runs scalar code once for each active lane, in order: atomics, calls, and the rare cases."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from spirula import ir
from spirula.ir import op
from spirula.passes.simd.lanes import Emitter, Lanes, Operand

# Gives one lane of a value. The lane's number is an i64.
Reader = Callable[[ir.Value], ir.Value]

_ADDRESSING = (op.PtrAdd, op.SConvert, op.UConvert)
_UNROLLED_LANES = 32
# In bytes. A load from the upper half of a wider store waits until that has reached the cache.
_WIDEST_FORWARDED = 32


def reader(emitter: Emitter, value: Operand) -> Reader:
    """Prepares to read lanes. Addresses are worked out from their indices, lane by lane."""
    if not isinstance(value, Lanes):
        return lambda _: value
    type, line, recipe = value.type, value.line, value.recipe
    if line and line.guard is ir.true:
        if not line.stride:
            return lambda _: line.first
        if isinstance(type, ir.Pointer):
            return lambda lane: emitter.ptr_add(
                line.first, emitter.binary(op.IMul, lane, line.stride)
            )
        return lambda lane: emitter.binary(
            op.IAdd,
            line.first,
            emitter.binary(op.IMul, emitter.resize(lane, type, signed=False), line.stride),
        )
    if recipe and recipe.opcode in _ADDRESSING:
        readers = [reader(emitter, operand) for operand in recipe.operands]
        return lambda lane: emitter.emit(
            recipe.opcode, type, tuple([read(lane) for read in readers]), recipe.immediates
        )
    vector = emitter.vector(value)
    if type is ir.boolean:
        bits = emitter.bits(vector)
        return lambda lane: emitter.compare(
            op.INotEqual,
            emitter.binary(op.BitwiseAnd, emitter.binary(op.ShiftRightLogical, bits, lane), 1),
            0,
        )
    buffer = _buffer(emitter, vector.type)
    # Loading lanes from the stack is cheaper than extracting them, and `VOLATILE` keeps it so.
    count = min(emitter.width, _WIDEST_FORWARDED // type.size)
    for lane in range(0, emitter.width, count):
        piece = emitter.shuffle(vector, vector, range(lane, lane + count))
        emitter.store(emitter.ptr_add(buffer, lane, type.size), piece, type.size, ir.VOLATILE)
    return lambda lane: emitter.load(type, emitter.ptr_add(buffer, lane, type.size))


def _buffer(emitter: Emitter, type: ir.Type) -> ir.Instruction:
    return emitter.variable(type, min(type.size, emitter.machine.vector_bytes))


def each_lane(
    emitter: Emitter,
    type: ir.Type,
    operands: Sequence[Operand],
    perform: Callable[..., ir.Value | None],
) -> ir.Value | None:
    """Loops over the active lanes. Unless `type` is void, gives the vector of the results."""
    readers = [reader(emitter, operand) for operand in operands]
    stored = emitter.mask_type.element if type is ir.boolean else type
    stored = ir.i8 if stored is ir.boolean else stored
    results = None if type is ir.void else _buffer(emitter, emitter.wide(stored))
    loop = emitter.begin(op.Loop, (emitter.bits(emitter.mask.vector),))
    loop.decorations = {"unroll": False}
    (waiting,) = emitter.enter_region(loop).parameters
    lane = emitter.unary(ir.cl.ctz, waiting)
    result = perform(*[read(lane) for read in readers])
    if results and result:
        if type is ir.boolean:
            result = emitter.select(result, ir.constant(stored, -1), ir.zero(stored))
        emitter.store(emitter.ptr_add(results, lane, stored.size), result)
    rest = emitter.binary(op.BitwiseAnd, waiting, emitter.binary(op.ISub, waiting, 1))
    emitter.exit_if(emitter.compare(op.IEqual, rest, 0), loop)
    emitter.continue_(loop, (rest,))
    emitter.leave()
    if not results:
        return None
    vector: ir.Value = emitter.load(results.immediates[0], results, results.immediates[1])
    return emitter.as_mask(emitter.condition(vector)) if type is ir.boolean else vector


def each_lane_quickly(
    emitter: Emitter, operands: Sequence[Operand], perform: Callable[..., object]
) -> None:
    """`each_lane` for a small, hot operation with no result: a full vector needs no loop."""

    def one(*values: ir.Value) -> None:
        perform(*values)

    def unrolled() -> None:
        readers = [reader(emitter, operand) for operand in operands]
        for lane in range(emitter.width):
            perform(*[read(ir.constant(ir.i64, lane)) for read in readers])

    def looped() -> None:
        each_lane(emitter, ir.void, operands, one)

    full = emitter.mask.full if emitter.width <= _UNROLLED_LANES else ir.false
    emitter.mostly(full, unrolled, looped)

"""The rules for `ir.lanes`. The hardware's own mask is EXEC, so the mask operand goes unused."""

from __future__ import annotations

from spirula import ir
from spirula.backends.llvm.abi import Rule
from spirula.backends.llvm.amdgpu.chips import Chip
from spirula.backends.llvm.writer import Writer
from spirula.ir import cl, lanes, op

# DPP controls: a permutation of each four lanes, and from RDNA on an xor within each sixteen.
_QUAD_LANES = 4
_ROW_LANES = 16
_ROW_XMASK = 0x160
# A swizzle reads the lane `(own & and) ^ xor` of each 32, and has its xor mask from bit 10.
_SWIZZLE_AND_ALL = 0x1F
_SWIZZLE_XOR_SHIFT = 10


def lane_id(writer: Writer, wave: int) -> str:
    count = writer.call("llvm.amdgcn.mbcnt.lo", "i32", ("i32", "-1"), ("i32", "0"))
    if wave == 64:
        count = writer.call("llvm.amdgcn.mbcnt.hi", "i32", ("i32", "-1"), ("i32", count))
    return count


def _ballot(writer: Writer, type: ir.Type, condition: ir.Value) -> ir.Value:
    return writer.value(type, writer.intrinsic("amdgcn.ballot", type, condition))


def _read(writer: Writer, value: ir.Value, lane: ir.Value) -> ir.Value:
    return writer.value(ir.i32, writer.intrinsic("amdgcn.readlane", ir.i32, value, lane))


def _permute(writer: Writer, it: ir.Instruction) -> str:
    _, value, lane = it.operands
    address = writer.apply(op.ShiftLeftLogical, ir.i32, lane, ir.constant(ir.i32, 2))
    return writer.call("llvm.amdgcn.ds.bpermute", "i32", writer.pair(address), writer.pair(value))


def _permute_across_halves(writer: Writer, it: ir.Instruction) -> str:
    """RDNA's `ds_bpermute` stays inside each half of a wave64.

    A loop serves the lanes that read from the other half, one source lane at each turn.
    """
    _, value, lane = it.operands
    apply, near = writer.apply, _permute(writer, it)
    own = writer.value(ir.i32, lane_id(writer, 64))
    distance = apply(op.BitwiseXor, ir.i32, lane, own)
    far = apply(op.UGreaterThanEqual, ir.boolean, distance, ir.constant(ir.i32, 32))
    waiting = writer.name(_ballot(writer, ir.i64, far))
    before = writer.label
    head, body, after, next_result, next_waiting = (writer.fresh() for _ in range(5))
    writer.do(f"br label {head}")

    writer.start(head)
    result = writer.emit(f"phi i32 [{near}, {before}], [{next_result}, {body}]")
    left = writer.value(
        ir.i64, writer.emit(f"phi i64 [{waiting}, {before}], [{next_waiting}, {body}]")
    )
    done = apply(op.IEqual, ir.boolean, left, ir.zero(ir.i64))
    writer.do(f"br {writer.typed(done)}, label {after}, label {body}")

    writer.start(body)
    source = _read(writer, lane, apply(op.UConvert, ir.i32, apply(cl.ctz, ir.i64, left)))
    served = apply(op.IEqual, ir.boolean, lane, source)
    fetched = _read(writer, value, source)
    others = apply(op.Not, ir.i64, _ballot(writer, ir.i64, served))
    writer.do(
        f"{next_result} = select {writer.typed(served)}, {writer.typed(fetched)}, i32 {result}"
    )
    writer.do(f"{next_waiting} = and {writer.typed(left)}, {writer.name(others)}")
    writer.do(f"br label {head}")
    writer.start(after)
    return result


def rules(chip: Chip) -> dict[int, Rule]:
    def butterfly(writer: Writer, it: ir.Instruction) -> str:
        (_, value), (distance,) = it.operands, it.immediates
        if distance < _QUAD_LANES:
            control = sum((lane ^ distance) << 2 * lane for lane in range(_QUAD_LANES))
        elif distance < _ROW_LANES and chip.generation >= 10:
            control = _ROW_XMASK | distance
        else:
            pattern = "i32", str(distance << _SWIZZLE_XOR_SHIFT | _SWIZZLE_AND_ALL)
            return writer.call("llvm.amdgcn.ds.swizzle", "i32", writer.pair(value), pattern)
        every_row = ir.constant(ir.i32, 0xF)
        operands = (
            ir.zero(ir.i32),
            value,
            ir.constant(ir.i32, control),
            every_row,
            every_row,
            ir.true,
        )
        return writer.intrinsic("amdgcn.update.dpp", ir.i32, *operands)

    has_halves = chip.wave == 64 and chip.generation >= 10
    return {
        lanes.ACTIVE: lambda writer, it: writer.name(_ballot(writer, it.type, ir.true)),
        lanes.BALLOT: lambda writer, it: writer.name(_ballot(writer, it.type, it.operands[1])),
        lanes.READ: lambda writer, it: writer.name(_read(writer, *it.operands[1:])),
        lanes.SHUFFLE: _permute_across_halves if has_halves else _permute,
        lanes.BUTTERFLY: butterfly,
    }

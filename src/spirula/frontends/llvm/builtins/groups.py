"""OpenCL C's work-group and sub-group functions, and its asynchronous copies."""

from __future__ import annotations

import re

from spirula import ir
from spirula.frontends.llvm import bits, types
from spirula.frontends.llvm.builtins.call import Call, Family
from spirula.frontends.llvm.memory import word
from spirula.ir import op
from spirula.spirv.tables.enums import GroupOperation, Scope

family = Family()

SUBGROUP, _WORKGROUP = word(Scope.Subgroup), word(Scope.Workgroup)
_OPERATIONS = {
    "reduce": GroupOperation.Reduce, "bit_count": GroupOperation.Reduce,
    "clustered_reduce": GroupOperation.ClusteredReduce,
    "scan_inclusive": GroupOperation.InclusiveScan, "inclusive_scan": GroupOperation.InclusiveScan,
    "scan_exclusive": GroupOperation.ExclusiveScan, "exclusive_scan": GroupOperation.ExclusiveScan,
}  # fmt: skip
_DIRECT = {
    "non_uniform_broadcast": op.GroupNonUniformBroadcast,
    "broadcast_first": op.GroupNonUniformBroadcastFirst,
    "ballot_find_lsb": op.GroupNonUniformBallotFindLSB,
    "ballot_find_msb": op.GroupNonUniformBallotFindMSB,
    "shuffle": op.GroupNonUniformShuffle, "shuffle_xor": op.GroupNonUniformShuffleXor,
    "shuffle_up": op.GroupNonUniformShuffleUp, "shuffle_down": op.GroupNonUniformShuffleDown,
    "rotate": op.GroupNonUniformRotateKHR, "clustered_rotate": op.GroupNonUniformRotateKHR,
}  # fmt: skip
_TESTS = {
    "elect": op.GroupNonUniformElect, "non_uniform_all_equal": op.GroupNonUniformAllEqual,
    "inverse_ballot": op.GroupNonUniformInverseBallot,
    "ballot_bit_extract": op.GroupNonUniformBallotBitExtract,
}  # fmt: skip
_ELEMENTS: dict[str, ir.Type] = {
    **dict.fromkeys("ach", ir.i8), **dict.fromkeys("st", ir.i16), **dict.fromkeys("ij", ir.i32),
    **dict.fromkeys("lmxy", ir.i64), "Dh": ir.f16, "f": ir.f32, "d": ir.f64,
}  # fmt: skip


def scope_of(name: str) -> ir.Value:
    return SUBGROUP if name == "sub" else _WORKGROUP


@family(r"(work|sub)_group_(non_uniform_)?(all|any)")
def _vote(call: Call) -> ir.Value:
    group, non_uniform, name = call.words
    opcode = getattr(op, "Group" + "NonUniform" * bool(non_uniform) + name.title())
    return call.truth(call.emit(opcode, scope_of(group), call.condition(0), type=ir.boolean))


@family(r"(work|sub)_group_broadcast")
def _broadcast(call: Call) -> ir.Value:
    value, *place = call.arguments
    source = bits.from_lanes(call.builder, place)
    return call.emit(op.GroupBroadcast, scope_of(call.words[0]), value, source)


@family(
    r"(work|sub)_group_(non_uniform_)?((?:clustered_)?reduce|scan_inclusive|scan_exclusive)"
    r"_(logical_)?(add|mul|min|max|and|or|xor)"
)
def _collective(call: Call) -> ir.Value:
    group, non_uniform, operation, logical, name = call.words
    if name in ("and", "or", "xor"):
        prefix = "Logical" if logical else "Bitwise"
    else:
        prefix = (
            "F" if call.is_float() else "I" if name in ("add", "mul") else "US"[call.is_signed()]
        )
    if non_uniform or operation == "clustered_reduce":
        full_name = f"GroupNonUniform{prefix}{name.title()}"
    else:
        full_name = f"Group{prefix}{name.title()}" + "KHR" * (name not in ("add", "min", "max"))
    value = call.condition(0) if logical else call.arguments[0]
    operands = scope_of(group), value, *call.arguments[1:]
    result = call.emit(
        getattr(op, full_name), *operands, immediates=(_OPERATIONS[operation],), type=value.type
    )
    return call.truth(result) if logical else result


@family(r"sub_group_(\w+)", _DIRECT)
def _direct(call: Call) -> ir.Value:
    opcode = _DIRECT[call.words[0]]
    # Before SPIR-V 1.5 a broadcast's lane must be a constant.
    if opcode == op.GroupNonUniformBroadcast and not isinstance(call.arguments[1], ir.Constant):
        opcode = op.GroupNonUniformShuffle
    return call.emit(opcode, SUBGROUP, *call.arguments)


@family(r"sub_group_(\w+)", _TESTS)
def _test(call: Call) -> ir.Value:
    return call.truth(call.emit(_TESTS[call.words[0]], SUBGROUP, *call.arguments, type=ir.boolean))


@family(r"sub_group_ballot")
def _ballot(call: Call) -> ir.Value:
    return call.emit(op.GroupNonUniformBallot, SUBGROUP, call.condition(0))


@family(r"sub_group_ballot_(\w+)", _OPERATIONS)
def _count_bits(call: Call) -> ir.Value:
    operation = (_OPERATIONS[call.words[0]],)
    return call.emit(
        op.GroupNonUniformBallotBitCount, SUBGROUP, *call.arguments, immediates=operation
    )


def pointee(call: Call) -> ir.Type:
    """What the first pointer among the arguments points to, which only the mangled name says."""
    found = re.search(r"P(?:U\d+(?:AS\d|CL[a-z]+?al))?[VK]*(?:Dv(\d+)_)?(Dh|[a-z])", call.symbol)
    if not found or found[2] not in _ELEMENTS:
        raise ValueError(call.symbol)
    return ir.Vector(_ELEMENTS[found[2]], int(found[1])) if found[1] else _ELEMENTS[found[2]]


@family(r"async_work_group_(strided_)?copy")
def _copy(call: Call) -> ir.Value:
    target, source, count, *stride, _ = call.arguments
    event = call.handle(len(call.arguments) - 1, types.EVENT)
    operands = _WORKGROUP, target, source, count, *(stride or [ir.constant(count.type, 1)]), event
    made = call.emit(op.GroupAsyncCopy, *operands, type=call.gives_handle(types.EVENT))
    made.decorations = {"pointee": pointee(call)}
    return made


@family(r"wait_group_events")
def _wait(call: Call) -> ir.Value:
    return call.emit(op.GroupWaitEvents, _WORKGROUP, *call.arguments)


@family(r"prefetch")
def _prefetch(call: Call) -> ir.Value:
    made = call.emit(ir.cl.prefetch, *call.arguments)
    made.decorations = {"pointee": pointee(call)}
    return made

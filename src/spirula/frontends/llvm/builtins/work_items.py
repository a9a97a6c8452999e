"""OpenCL C's work-item functions, barriers and fences."""

from __future__ import annotations

from spirula import ir
from spirula.frontends.llvm.builtins.call import Call, Family
from spirula.frontends.llvm.builtins.vectors import FENCE_SHIFT
from spirula.frontends.llvm.memory import word
from spirula.ir import op
from spirula.spirv.tables.enums import BuiltIn, MemorySemantics, Scope

family = Family()

POSITIONS = {
    "work_dim": BuiltIn.WorkDim, "global_size": BuiltIn.GlobalSize,
    "global_id": BuiltIn.GlobalInvocationId, "global_offset": BuiltIn.GlobalOffset,
    "local_size": BuiltIn.WorkgroupSize, "enqueued_local_size": BuiltIn.EnqueuedWorkgroupSize,
    "local_id": BuiltIn.LocalInvocationId, "num_groups": BuiltIn.NumWorkgroups,
    "group_id": BuiltIn.WorkgroupId, "global_linear_id": BuiltIn.GlobalLinearId,
    "local_linear_id": BuiltIn.LocalInvocationIndex, "sub_group_size": BuiltIn.SubgroupSize,
    "max_sub_group_size": BuiltIn.SubgroupMaxSize, "num_sub_groups": BuiltIn.NumSubgroups,
    "enqueued_num_sub_groups": BuiltIn.NumEnqueuedSubgroups, "sub_group_id": BuiltIn.SubgroupId,
    "sub_group_local_id": BuiltIn.SubgroupLocalInvocationId,
    "sub_group_eq_mask": BuiltIn.SubgroupEqMask, "sub_group_ge_mask": BuiltIn.SubgroupGeMask,
    "sub_group_gt_mask": BuiltIn.SubgroupGtMask, "sub_group_le_mask": BuiltIn.SubgroupLeMask,
    "sub_group_lt_mask": BuiltIn.SubgroupLtMask,
}  # fmt: skip
# By the values of `memory_scope` and `memory_order`.
SCOPES = {
    0: Scope.Invocation, 1: Scope.Workgroup, 3: Scope.CrossDevice, 4: Scope.Subgroup,
    2: Scope.Device,
}  # fmt: skip
ORDERS = {
    0: MemorySemantics.Relaxed, 2: MemorySemantics.Acquire, 3: MemorySemantics.Release,
    4: MemorySemantics.AcquireRelease, 5: MemorySemantics.SequentiallyConsistent,
}  # fmt: skip
_FENCES = {
    "": MemorySemantics.AcquireRelease, "read_": MemorySemantics.Acquire,
    "write_": MemorySemantics.Release,
}  # fmt: skip
_IMAGE_FENCE = 4


@family(r"get_(\w+)", POSITIONS)
def _position(call: Call) -> ir.Value:
    return call.position(POSITIONS[call.words[0]], *call.arguments[:1])


def _semantics(call: Call, order: ir.Value) -> ir.Value:
    """For the `CLK_*_MEM_FENCE` flags in the first argument."""
    builder, flags = call.builder, call.arguments[0]
    buffers = builder.binary(op.BitwiseAnd, flags, _IMAGE_FENCE - 1)
    images = builder.binary(op.BitwiseAnd, flags, _IMAGE_FENCE)
    storage = builder.binary(
        op.BitwiseOr,
        builder.binary(op.ShiftLeftLogical, buffers, FENCE_SHIFT),
        builder.binary(op.IMul, images, MemorySemantics.ImageMemory // _IMAGE_FENCE),
    )
    ordered = builder.binary(op.BitwiseOr, storage, order)
    return builder.select(builder.compare(op.IEqual, storage, 0), storage, ordered)


@family(r"(work_group_|sub_group_)?barrier")
def _barrier(call: Call) -> ir.Value:
    members = word(Scope.Subgroup if call.words[0] == "sub_group_" else Scope.Workgroup)
    scope = call.lookup(call.arguments[1], SCOPES) if call.arguments[1:] else members
    semantics = _semantics(call, word(MemorySemantics.SequentiallyConsistent))
    return call.emit(op.ControlBarrier, members, scope, semantics)


@family(r"(read_|write_)?mem_fence")
def _memory_fence(call: Call) -> ir.Value:
    semantics = _semantics(call, word(_FENCES[call.words[0]]))
    return call.emit(op.MemoryBarrier, word(Scope.Workgroup), semantics)


@family(r"atomic_work_item_fence")
def _atomic_fence(call: Call) -> ir.Value:
    _, order, scope = call.arguments
    semantics = _semantics(call, call.lookup(order, ORDERS))
    return call.emit(op.MemoryBarrier, call.lookup(scope, SCOPES), semantics)


@family(r"clock_read_(?:hilo_)?(device|work_group|sub_group)")
def _clock(call: Call) -> ir.Value:
    scopes = {"device": Scope.Device, "work_group": Scope.Workgroup, "sub_group": Scope.Subgroup}
    return call.emit(op.ReadClockKHR, word(scopes[call.words[0]]))

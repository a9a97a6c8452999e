"""Lowers OpenCL's group operations and asynchronous copies.

One on a subgroup becomes its `GroupNonUniform` twin. One on a workgroup goes through shared memory,
between barriers. A copy is done at once by the whole group, so waiting for it is a barrier, and
events carry nothing.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

from spirula import ir
from spirula.errors import CompileError
from spirula.ir import cl, op
from spirula.ir.interface import Options
from spirula.ir.rewrite import Rule, rewrite
from spirula.passes.bits import from_integer, to_integer
from spirula.passes.scalarize import lanes_of
from spirula.spirv.tables.enums import BuiltIn, GroupOperation, Scope

# The subgroup's operation, and the one that combines two values.
_REDUCTIONS = {
    op.GroupIAdd: (op.GroupNonUniformIAdd, op.IAdd),
    op.GroupFAdd: (op.GroupNonUniformFAdd, op.FAdd),
    op.GroupFMin: (op.GroupNonUniformFMin, cl.fmin),
    op.GroupUMin: (op.GroupNonUniformUMin, cl.u_min),
    op.GroupSMin: (op.GroupNonUniformSMin, cl.s_min),
    op.GroupFMax: (op.GroupNonUniformFMax, cl.fmax),
    op.GroupUMax: (op.GroupNonUniformUMax, cl.u_max),
    op.GroupSMax: (op.GroupNonUniformSMax, cl.s_max),
    op.GroupAll: (op.GroupNonUniformAll, cl.u_min),
    op.GroupAny: (op.GroupNonUniformAny, cl.u_max),
}
_OPCODES = frozenset((*_REDUCTIONS, op.GroupBroadcast, op.GroupAsyncCopy, op.GroupWaitEvents))
_EVENT = ir.Opaque(op.TypeEvent)


def lower_collectives(module: ir.Module, options: Options) -> None:
    users = [f for f in module.definitions() if any(i.opcode in _OPCODES for i in f.instructions())]
    if not users:
        return
    groups = [entry.group or options.group for _, entry in module.entries()]
    sizes = [math.prod(group) if group else options.limits.group_size for group in groups]
    workgroup = _Workgroup(module, max(sizes, default=options.limits.group_size))
    rules: dict[int, Rule] = {
        **dict.fromkeys(_REDUCTIONS, workgroup.reduce),
        op.GroupBroadcast: workgroup.broadcast,
        op.GroupAsyncCopy: _copy,
        op.GroupWaitEvents: lambda builder, _: builder.barrier(),
        op.Load: lambda _, load: ir.zero(_EVENT) if load.type is _EVENT else load,
        op.Store: lambda _, store: None if store.operands[1].type is _EVENT else store,
    }
    for function in users:
        rewrite(function, rules)


def _on_subgroup(old: ir.Instruction) -> bool:
    scope = old.operands[0]
    return isinstance(scope, ir.Constant) and scope.bits == Scope.Subgroup


def _flatten(builder: ir.Builder, position: Sequence[ir.Value]) -> ir.Value:
    index: ir.Value = ir.zero(ir.i32)
    for axis in reversed(range(len(position))):
        rows = builder.binary(op.IMul, index, builder.builtin(BuiltIn.WorkgroupSize, axis))
        index = builder.binary(op.IAdd, rows, builder.resize(position[axis], ir.i32, signed=False))
    return index


def _place_and_size(builder: ir.Builder) -> tuple[ir.Value, ir.Value]:
    place = _flatten(builder, [builder.builtin(BuiltIn.LocalInvocationId, k) for k in range(3)])
    x, y, z = (builder.builtin(BuiltIn.WorkgroupSize, axis) for axis in range(3))
    return place, builder.binary(op.IMul, builder.binary(op.IMul, x, y), z)


def _identity(combine: int, type: ir.Type) -> ir.Value:
    half = 1 << 8 * type.size - 1
    identities = {
        cl.fmin: math.inf, cl.fmax: -math.inf, cl.u_min: -1, cl.s_min: half - 1, cl.s_max: -half,
    }  # fmt: skip
    return ir.constant(type, identities.get(combine, 0))


def _copy(builder: ir.Builder, old: ir.Instruction) -> ir.Value:
    _, target, source, count, stride, _ = old.operands
    element = (old.decorations or {}).get("pointee")
    if element is None or _on_subgroup(old):
        raise CompileError("an asynchronous copy needs a workgroup and a known type", old.location)
    # The stride is of the side that is in global memory.
    gathers = isinstance(target.type, ir.Pointer) and target.type.space == ir.shared_pointer.space
    place, size = (builder.resize(v, count.type, signed=False) for v in _place_and_size(builder))

    def move(index: ir.Value) -> None:
        far = builder.binary(op.IMul, index, builder.resize(stride, index.type, signed=False))
        read, written = (far, index) if gathers else (index, far)
        value = builder.load(element, builder.ptr_add(source, read, element.size))
        builder.store(builder.ptr_add(target, written, element.size), value)

    builder.for_(place, count, size, move)
    return ir.zero(_EVENT)


class _Workgroup:
    def __init__(self, module: ir.Module, capacity: int) -> None:
        self.module = module
        self.capacity = capacity
        self.scratch: dict[ir.Type, ir.Global] = {}

    def slot(self, builder: ir.Builder, type: ir.Type, index: ir.Value) -> ir.Value:
        if type not in self.scratch:
            pointer = ir.Pointer(ir.shared_pointer.space, None, self.module.pointer_width)
            stored = ir.Array(type, self.capacity)
            self.scratch[type] = ir.Global(pointer, stored, f"spirula_collective_{type}")
            self.module.globals.append(self.scratch[type])
        return builder.ptr_add(self.scratch[type], index, type.size)

    def exchange(self, builder: ir.Builder, value: ir.Value, source: ir.Value) -> ir.Value:
        """The `value` of the work-item at `source`. The scratch memory is free again afterwards."""
        if value.type is ir.boolean:
            word = self.exchange(builder, to_integer(builder, value, ir.i32), source)
            return from_integer(builder, word, ir.boolean)
        builder.store(self.slot(builder, value.type, _place_and_size(builder)[0]), value)
        builder.barrier()
        result = builder.load(value.type, self.slot(builder, value.type, source))
        builder.barrier()
        return result

    def broadcast(self, builder: ir.Builder, old: ir.Instruction) -> ir.Value:
        scope, value, position = old.operands
        source = _flatten(builder, lanes_of(builder, position))
        if _on_subgroup(old):
            return builder.append(op.GroupNonUniformShuffle, old.type, (scope, value, source))
        return self.exchange(builder, value, builder.binary(cl.u_min, source, self.capacity - 1))

    def reduce(self, builder: ir.Builder, old: ir.Instruction) -> ir.Value:
        twin, combine = _REDUCTIONS[old.opcode]
        if _on_subgroup(old):
            return builder.append(twin, old.type, old.operands, old.immediates)
        operation = old.immediates[0] if old.immediates else GroupOperation.Reduce
        value = old.operands[1]
        if value.type is ir.boolean:
            word = self.scan(builder, to_integer(builder, value, ir.i32), combine, operation)
            return from_integer(builder, word, ir.boolean)
        parts = [self.scan(builder, lane, combine, operation) for lane in lanes_of(builder, value)]
        return builder.construct(old.type, parts) if len(parts) > 1 else parts[0]

    def scan(self, builder: ir.Builder, value: ir.Value, combine: int, operation: int) -> ir.Value:
        """Hillis and Steele's scan: each round takes in the total from twice as far back."""
        place, size = _place_and_size(builder)

        def behind(total: ir.Value, distance: ir.Value) -> tuple[ir.Value, ir.Value]:
            exists = builder.compare(op.UGreaterThanEqual, place, distance)
            source = builder.select(exists, builder.binary(op.ISub, place, distance), place)
            return exists, self.exchange(builder, total, source)

        loop = builder.begin(op.Loop, (ir.constant(ir.i32, 1), value))
        distance, total = builder.enter_region(loop).parameters
        builder.exit_unless(builder.compare(op.ULessThan, distance, size), loop, (total,))
        exists, earlier = behind(total, distance)
        following = builder.select(exists, builder.binary(combine, earlier, total), total)
        builder.continue_(loop, (builder.binary(op.IAdd, distance, distance), following))
        builder.leave()
        (inclusive,) = loop.results
        if operation == GroupOperation.InclusiveScan:
            return inclusive
        if operation == GroupOperation.ExclusiveScan:
            exists, earlier = behind(inclusive, ir.constant(ir.i32, 1))
            return builder.select(exists, earlier, _identity(combine, value.type))
        return self.exchange(builder, inclusive, builder.binary(op.ISub, size, 1))

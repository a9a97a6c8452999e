"""Derives the compute built-ins from those that NVIDIA's and AMD's hardware has.

These remain: `LocalInvocationId`, `WorkgroupId`, `WorkgroupSize`, `NumWorkgroups`, `WorkDim` and
`SubgroupLocalInvocationId`, and for a ragged launch `GlobalSize`, `EnqueuedWorkgroupSize` and
`GlobalOffset`. The last is an i64, and the others i32. Subgroups are consecutive runs of a group's
work-items, x fastest.
"""

from __future__ import annotations

from spirula import ir
from spirula.ir import op
from spirula.ir.rewrite import rewrite
from spirula.passes.subgroups import lanes_below
from spirula.spirv.tables.enums import BuiltIn

Shape = tuple[int, int, int]

# Whether a subgroup mask has the lanes below this one, has this one, and is then inverted.
_MASKS = {
    BuiltIn.SubgroupEqMask: (False, True, False),
    BuiltIn.SubgroupLtMask: (True, False, False),
    BuiltIn.SubgroupLeMask: (True, True, False),
    BuiltIn.SubgroupGeMask: (True, False, True),
    BuiltIn.SubgroupGtMask: (True, True, True),
}
# What depends on the subgroup's size, and what hardware that knows the size calls it.
_OF_SUBGROUP = {
    **{kind: kind for kind in (*_MASKS, BuiltIn.SubgroupId)},
    **dict.fromkeys((BuiltIn.SubgroupSize, BuiltIn.SubgroupMaxSize), BuiltIn.SubgroupSize),
    **dict.fromkeys((BuiltIn.NumSubgroups, BuiltIn.NumEnqueuedSubgroups), BuiltIn.NumSubgroups),
}


def derive_positions(module: ir.Module, width: int, group: Shape | None, ragged: bool) -> None:
    """`width` is the subgroup's size, and `group` the shape of groups that fix none.

    With a `width` of 0 the size is not known, and the subgroup's built-ins are the hardware's.
    If `ragged`, a host may launch with a global offset, and with a last group that is smaller.
    """
    shapes = {entry.group or group for _, entry in module.entries()}
    common = shapes.pop() if len(shapes) == 1 else None
    for function in module.definitions():
        shape = (function.entry.group or group) if function.entry else common
        rewrite(function, {op.BuiltIn: _Positions(width, shape, ragged).lower})


class _Positions:
    builder: ir.Builder

    def __init__(self, width: int, group: Shape | None, ragged: bool) -> None:
        self.width = width
        self.group = group
        self.ragged = ragged

    def lower(self, builder: ir.Builder, old: ir.Instruction) -> ir.Value:
        self.builder = builder
        kind, axis = old.immediates
        return self.read(kind, axis, old.type)

    def read(self, kind: int, axis: int, type: ir.Type) -> ir.Value:
        builder, binary, group = self.builder, self.builder.binary, self.group

        def read(kind: int) -> ir.Value:
            return self.read(kind, axis, type)

        if not self.width and kind in _OF_SUBGROUP:
            own = builder.builtin(_OF_SUBGROUP[kind], axis)
            return builder.resize(own, type, signed=False)
        match kind:
            case BuiltIn.LocalInvocationId if group and group[axis] == 1:
                return ir.zero(type)
            case BuiltIn.WorkgroupSize | BuiltIn.EnqueuedWorkgroupSize if group:
                return ir.constant(type, group[axis])
            case BuiltIn.EnqueuedWorkgroupSize if not self.ragged:
                return read(BuiltIn.WorkgroupSize)
            case BuiltIn.GlobalOffset if not self.ragged:
                return ir.zero(type)
            case BuiltIn.GlobalSize if not self.ragged:
                return binary(op.IMul, read(BuiltIn.NumWorkgroups), read(BuiltIn.WorkgroupSize))
            case BuiltIn.GlobalInvocationId:
                return binary(op.IAdd, self.from_offset(axis, type), read(BuiltIn.GlobalOffset))
            case BuiltIn.GlobalLinearId:
                ids = [self.from_offset(axis, type) for axis in range(3)]
                return self.linear(ids, BuiltIn.GlobalSize)
            case BuiltIn.LocalInvocationIndex:
                ids = [self.read(BuiltIn.LocalInvocationId, axis, ir.i32) for axis in range(3)]
                return builder.resize(self.linear(ids, BuiltIn.WorkgroupSize), type, signed=False)
            case BuiltIn.SubgroupSize | BuiltIn.SubgroupMaxSize:
                return ir.constant(type, self.width)
            case BuiltIn.SubgroupId:
                return binary(op.UDiv, read(BuiltIn.LocalInvocationIndex), self.width)
            case BuiltIn.NumSubgroups:
                return self.subgroup_count(BuiltIn.WorkgroupSize, type)
            case BuiltIn.NumEnqueuedSubgroups:
                return self.subgroup_count(BuiltIn.EnqueuedWorkgroupSize, type)
        if kind in _MASKS:
            return self.mask_word(kind, axis)
        own = builder.builtin(kind, axis, ir.i64 if kind == BuiltIn.GlobalOffset else ir.i32)
        return builder.resize(own, type, signed=False)

    def from_offset(self, axis: int, type: ir.Type) -> ir.Value:
        size = self.read(BuiltIn.EnqueuedWorkgroupSize, axis, type)
        first = self.builder.binary(op.IMul, self.read(BuiltIn.WorkgroupId, axis, type), size)
        return self.builder.binary(op.IAdd, first, self.read(BuiltIn.LocalInvocationId, axis, type))

    def linear(self, ids: list[ir.Value], size: int) -> ir.Value:
        binary, index = self.builder.binary, ids[2]
        for axis in (1, 0):
            index = binary(
                op.IAdd, binary(op.IMul, index, self.read(size, axis, index.type)), ids[axis]
            )
        return index

    def subgroup_count(self, size: int, type: ir.Type) -> ir.Value:
        binary = self.builder.binary
        x, y, z = (self.read(size, axis, type) for axis in range(3))
        items = binary(op.IMul, binary(op.IMul, x, y), z)
        return binary(op.UDiv, binary(op.IAdd, items, self.width - 1), self.width)

    def mask_word(self, kind: int, word: int) -> ir.Value:
        if 32 * word >= self.width:
            return ir.zero(ir.i32)
        builder, type = self.builder, ir.Int(self.width)
        lower, own, inverted = _MASKS[kind]
        below = lanes_below(builder, builder.builtin(BuiltIn.SubgroupLocalInvocationId), type)
        mask = below if lower else ir.zero(type)
        if own:
            mask = builder.binary(op.BitwiseOr, mask, builder.binary(op.IAdd, below, 1))
        if inverted:
            mask = builder.unary(op.Not, mask)
        return builder.resize(builder.binary(op.ShiftRightLogical, mask, 32 * word), ir.i32, False)

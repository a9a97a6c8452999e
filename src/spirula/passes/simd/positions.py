"""Decides whether work-items keep their groups, and reduces built-ins to `Position`s.

A kernel that cannot tell its groups apart runs as plain rows of the grid, and its only positions
are global ids. Any other has the ids of its group and within it.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from spirula import ir
from spirula.errors import CompileError
from spirula.ir import op, simd
from spirula.ir.interface import Options
from spirula.ir.rewrite import copy_instructions, rewrite
from spirula.passes.entries import host_value
from spirula.passes.positions import derive_positions
from spirula.passes.simd import subgroups
from spirula.passes.simd.storage import is_shared
from spirula.spirv.tables.enums import BuiltIn

Shape = tuple[int, int, int]

_SAME_IN_ALL_GROUPS = frozenset((
    BuiltIn.GlobalInvocationId, BuiltIn.GlobalSize, BuiltIn.GlobalOffset, BuiltIn.NumWorkgroups,
    BuiltIn.WorkgroupSize, BuiltIn.EnqueuedWorkgroupSize, BuiltIn.WorkDim,
))  # fmt: skip
_IN_SUBGROUP = frozenset((
    BuiltIn.SubgroupLocalInvocationId, *range(BuiltIn.SubgroupEqMask, BuiltIn.SubgroupLtMask + 1)
))  # fmt: skip
_SHORT_AXIS = 4
_LONGEST_UNROLLED = 600


class Layout(NamedTuple):
    """`extents` counts work-items on each axis, or groups if there is a `group`.

    `linear` says that a group's rows are too short to hold vectors. Positions have type `counter`.
    """

    axes: tuple[int, ...]
    extents: dict[int, ir.Value]
    group: Shape | None
    linear: bool
    subgroups: bool
    counter: ir.Type


def lay_out(module: ir.Module, function: ir.Function, options: Options) -> Layout:
    entry, instructions = function.entry, function.instructions()
    assert entry
    shape = entry.group or options.group or (1, 1, 1)
    kinds = {i.immediates[0] for i in instructions if i.opcode == op.BuiltIn}
    across = bool(kinds & _IN_SUBGROUP) or any(i.opcode in subgroups.RULES for i in instructions)
    grouped = not entry.independent and (
        across
        or not kinds <= _SAME_IN_ALL_GROUPS
        or any(map(is_shared, module.globals))
        or any(instruction.opcode == op.ControlBarrier for instruction in instructions)
    )
    if across:
        linear = grouped and shape[0] % subgroups.SIZE != 0 and shape[1] * shape[2] > 1
    else:
        linear = grouped and max(shape) < _SHORT_AXIS < math.prod(shape)
    counter = ir.i32 if _is_small(function, options) else ir.i64
    axes = tuple(range(entry.rank or 3))
    if entry.independent and not across and len(axes) > 1 and _unroll_short_axis(function, options):
        axes = axes[1:]
    extents: dict[int, ir.Value] = {}
    for axis in axes:
        source = f"grid[{axis}]"
        if shape[axis] > 1 and not entry.independent:
            source = f"-(-{source} // {shape[axis]})" + ("" if grouped else f" * {shape[axis]}")
        extents[axis] = host_value(function, ir.i64, source)
    layout = Layout(axes, extents, shape if grouped else None, linear, across, counter)
    positions = _Positions(function, layout, shape)
    rewrite(function, {op.BuiltIn: positions.lower})
    if positions.left:
        derive_positions(module, subgroups.SIZE, shape, ragged=False)
        positions.left = None
        rewrite(function, {op.BuiltIn: positions.lower})
    if positions.left:
        raise CompileError("this built-in variable has no meaning on cpu", positions.left.location)
    return layout


def _is_small(function: ir.Function, options: Options) -> bool:
    """Whether positions fit 32 bits, with room for the lanes past a row's end."""
    small = "grid[0] | grid[1] | grid[2] < 1 << 30"
    if function.decorations.get("small grid"):
        return True
    assert function.entry
    if not function.entry.rank and options.example and options.example(small):
        function.entry.assumptions.append(small)
        return True
    return False


def _unroll_short_axis(function: ir.Function, options: Options) -> bool:
    """Gives each work-item the whole of a last axis that is as short as a pixel's channels."""
    count = options.example("grid[0]") if options.example else _SHORT_AXIS + 1
    instructions = function.instructions()
    if count > _SHORT_AXIS:
        return False
    assert function.entry
    function.entry.assumptions.append(f"grid[0] == {count}")
    body, function.blocks = function.body, [ir.Block()]
    builder = ir.Builder(function.body)
    along = (BuiltIn.GlobalInvocationId, 0)

    def copy(index: ir.Value) -> None:
        scope = builder.begin(op.Scope)
        builder.enter_region(scope)
        copies: dict[Any, Any] = {}
        for instruction in ids:
            copies[instruction] = builder.resize(index, instruction.type, signed=True)
        copy_instructions(builder, body.instructions, copies)
        builder.leave()
        for instruction in instructions:
            if instruction.opcode == op.Return:
                copies[instruction].opcode, copies[instruction].immediates = op.Exit, (scope,)

    ids = {i for i in instructions if i.opcode == op.BuiltIn and i.immediates == along}
    for block in (body, *(region for i in instructions for region in i.regions)):
        block.instructions = [i for i in block.instructions if i not in ids]
    if count * len(instructions) <= _LONGEST_UNROLLED:
        for index in range(count):
            copy(ir.constant(ir.i32, index))
    else:
        builder.for_(ir.zero(ir.i32), ir.constant(ir.i32, count), 1, copy)
    builder.return_()
    return True


class _Positions:
    def __init__(self, function: ir.Function, layout: Layout, shape: Shape) -> None:
        self.function = function
        self.layout = layout
        self.shape = shape
        self.left: ir.Instruction | None = None

    def lower(self, builder: ir.Builder, old: ir.Instruction) -> ir.Value:
        kind, axis = old.immediates
        if kind in (BuiltIn.GlobalSize, BuiltIn.NumWorkgroups):
            source = f"grid[{axis}]"
            if kind == BuiltIn.NumWorkgroups:
                source = f"-(-{source} // {self.shape[axis]})"
            return host_value(self.function, old.type, source)
        value = self.read(builder, kind, axis)
        if value is None:
            self.left = old
            return old
        return builder.resize(value, old.type, signed=True)

    def read(self, builder: ir.Builder, kind: int, axis: int) -> ir.Value | None:
        layout = self.layout

        def position(kind: int, axis: int = axis) -> ir.Value:
            if axis not in layout.axes:
                return ir.zero(layout.counter)
            return builder.emit(simd.Position, layout.counter, (), (kind, axis))

        def local(axis: int) -> ir.Value:
            if self.shape[axis] == 1:
                return ir.zero(layout.counter)
            if not layout.linear:
                return position(BuiltIn.LocalInvocationId, axis)
            index = position(BuiltIn.LocalInvocationIndex, 0)
            rows = builder.binary(op.UDiv, index, math.prod(self.shape[:axis]))
            return builder.binary(op.UMod, rows, self.shape[axis])

        match kind:
            case BuiltIn.GlobalInvocationId if layout.group:
                size, exact = self.shape[axis], ir.NO_SIGNED_WRAP
                first = builder.binary(op.IMul, position(BuiltIn.WorkgroupId), size, exact)
                return builder.binary(op.IAdd, first, local(axis), exact)
            case BuiltIn.GlobalInvocationId | BuiltIn.WorkgroupId:
                return position(kind)
            case BuiltIn.LocalInvocationId:
                return local(axis)
            case BuiltIn.LocalInvocationIndex if layout.linear:
                return position(kind, 0)
            case BuiltIn.SubgroupLocalInvocationId:
                along = BuiltIn.LocalInvocationId if layout.group else BuiltIn.GlobalInvocationId
                index = position(BuiltIn.LocalInvocationIndex if layout.linear else along, 0)
                return builder.binary(op.BitwiseAnd, index, subgroups.SIZE - 1)
        return None

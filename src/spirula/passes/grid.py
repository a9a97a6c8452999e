"""Maps a launch's grid onto a GPU's workgroups.

A grid with more groups than the device allows is dispatched in parts, so a group's id is the
hardware's plus `base`. Sizes of the grid come from the host.
"""

from __future__ import annotations

from spirula import ir
from spirula.ir import op
from spirula.ir.interface import Options
from spirula.ir.rewrite import rewrite
from spirula.passes.clear_shared import clear_shared
from spirula.passes.entries import host_value
from spirula.passes.inline import inline_calls
from spirula.passes.limits import require_group_fit
from spirula.passes.loops import contains
from spirula.spirv.tables.enums import BuiltIn

Shape = tuple[int, int, int]


def lower_grid(module: ir.Module, options: Options) -> None:
    entries = list(module.entries())
    if options.example is None and not any(entry.rank for _, entry in entries):
        return
    if module.globals and any(entry.rank for _, entry in entries):
        clear_shared(module)
    if len(module.functions) > 1:
        inline_calls(module, lambda function: contains(function.blocks, op.BuiltIn))
    for function, entry in entries:
        if entry.independent:
            entry.group = entry.group or choose_group(function, options)
        group = entry.group or options.group
        if group:
            require_group_fit(function, group, options.limits)
        grid = _Grid(function, group)
        prologue = ir.Builder(ir.Block())
        if entry.independent:
            assert group
            grid.skip_surplus(prologue)
            counts = [f"-(-{grid.extent(k)} // {group[k]})" for k in range(entry.rank)]
            x, y, z, *_ = *counts, "1", "1"
            entry.groups = x, y, z
            entry.independent = False
        rewrite(function, {op.BuiltIn: grid.lower})
        function.body.instructions[:0] = prologue.block.instructions


def choose_group(function: ir.Function, options: Options) -> Shape:
    """Rows as long as a subgroup or more, unless the grid's are short."""
    entry = function.entry
    assert entry
    size = min(256, options.limits.group_size)
    if entry.rank == 1:
        return min(size, options.limits.group_shape[0]), 1, 1
    shape, left = [1, 1, 1], size
    for axis in range(entry.rank):
        wanted = left if axis == entry.rank - 1 else min(left, 32 if axis == 0 else 8)
        shape[axis] = min(wanted, options.limits.group_shape[axis])
        if options.example and axis < entry.rank - 1:
            extent = options.example(f"grid[{axis}]")
            if extent <= 4 < shape[axis]:
                entry.assumptions.append(f"grid[{axis}] <= 4")
                shape[axis] = 4
        left //= shape[axis]
    return shape[0], shape[1], shape[2]


class _Grid:
    def __init__(self, function: ir.Function, group: Shape | None) -> None:
        assert function.entry
        self.function = function
        self.rank = function.entry.rank or 3
        self.group = group
        # An optimiser that merges work-items leaves the threads' own grid here.
        self.extents: tuple[str, ...] = function.decorations.get("extents", ())
        # The optimiser's note that every position fits 32 bits.
        self.type = ir.i32 if function.decorations.get("small grid") else ir.i64

    def extent(self, axis: int) -> str:
        return self.extents[axis] if self.extents else f"grid[{axis}]"

    def group_size(self, builder: ir.Builder, axis: int, type: ir.Type) -> ir.Value:
        if self.group:
            return ir.constant(type, self.group[axis])
        return builder.resize(builder.builtin(BuiltIn.WorkgroupSize, axis), type, signed=False)

    def local_id(self, builder: ir.Builder, axis: int, type: ir.Type) -> ir.Value:
        if self.group and self.group[axis] == 1:
            return ir.zero(type)
        return builder.resize(builder.builtin(BuiltIn.LocalInvocationId, axis), type, signed=False)

    def group_id(self, builder: ir.Builder, axis: int, type: ir.Type) -> ir.Value:
        if axis >= self.rank:
            return ir.zero(type)
        base = host_value(self.function, ir.i32, f"base[{axis}]")
        whole = builder.binary(op.IAdd, builder.builtin(BuiltIn.WorkgroupId, axis), base)
        return builder.resize(whole, type, signed=False)

    def global_id(self, builder: ir.Builder, axis: int, type: ir.Type) -> ir.Value:
        size, flags = self.group_size(builder, axis, type), ir.NO_SIGNED_WRAP
        first = builder.binary(op.IMul, self.group_id(builder, axis, type), size, flags)
        return builder.binary(op.IAdd, first, self.local_id(builder, axis, type), flags)

    def local_index(self, builder: ir.Builder, type: ir.Type) -> ir.Value:
        index = self.local_id(builder, 2, type)
        for axis in (1, 0):
            rows = builder.binary(op.IMul, index, self.group_size(builder, axis, type))
            index = builder.binary(op.IAdd, rows, self.local_id(builder, axis, type))
        return index

    def lower(self, builder: ir.Builder, old: ir.Instruction) -> ir.Value:
        (kind, axis), type = old.immediates, old.type
        match kind:
            case BuiltIn.GlobalInvocationId:
                return self.global_id(builder, axis, type)
            case BuiltIn.LocalInvocationId:
                return self.local_id(builder, axis, type)
            case BuiltIn.WorkgroupId:
                return self.group_id(builder, axis, type)
            case BuiltIn.LocalInvocationIndex:
                return self.local_index(builder, type)
            case BuiltIn.WorkgroupSize | BuiltIn.EnqueuedWorkgroupSize:
                return self.group_size(builder, axis, type)
            case BuiltIn.GlobalSize:
                return host_value(self.function, type, f"grid[{axis}]")
            case BuiltIn.NumWorkgroups:
                size = self.group[axis] if self.group else f"group[{axis}]"
                return host_value(self.function, type, f"grid[{axis}] // {size}")
        return builder.resize(builder.builtin(kind, axis), type, signed=False)

    def skip_surplus(self, builder: ir.Builder) -> None:
        """Returns from the threads that only fill up the last groups."""
        inside: ir.Value = ir.true
        for axis in range(self.rank):
            extent = host_value(self.function, self.type, self.extent(axis))
            within = builder.compare(op.SLessThan, self.global_id(builder, axis, self.type), extent)
            inside = builder.binary(op.LogicalAnd, inside, within)
        builder.if_(inside, lambda: (), lambda: builder.return_().operands)

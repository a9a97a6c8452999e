"""Unrolls the loops whose accesses `fields` can then join.

Those are loops over a record's few fields, and loops in which each lane walks along its own row.
"""

from __future__ import annotations

from collections.abc import Mapping

from spirula import ir
from spirula.ir import op
from spirula.ir.rewrite import rewrite
from spirula.passes import affine
from spirula.passes.fold_branches import copy_folded
from spirula.passes.loops import contains, counted, escapes, trip_count
from spirula.passes.unrolling import TURNS_AT_ONCE, unroll_ahead, unroll_whole

_SMALL_BODY = 60


def unroll_loops(function: ir.Function, steps: Mapping[ir.Value, float]) -> bool:
    """`steps` has the bytes by which each address moves from lane to lane. Says if any was."""
    unrolled = []

    def unroll(builder: ir.Builder, loop: ir.Instruction) -> ir.Value | None:
        assert isinstance(loop, ir.Construct)
        bounds, inside = counted(loop), ir.walk(loop.regions)
        exits = sum(i.opcode == op.Exit and i.immediates[0] is loop for i in inside)
        if not bounds or len(inside) > _SMALL_BODY or exits > 1 or bounds.step != 1:
            return loop
        if escapes(loop) or contains(loop.regions, op.Loop, op.ControlBarrier, op.FunctionCall):
            return loop
        turning = affine.strides(inside, {bounds.counter})
        walking = [
            i
            for i in inside
            if i.opcode in (op.Load, op.Store)
            and turning.get(i.operands[0]) == (size := affine.accessed_size(i))
            and abs(steps.get(i.operands[0], 0)) > size
        ]
        turns, start = trip_count(bounds), bounds.start
        if not walking or not isinstance(start, ir.Constant):
            return loop
        if turns is not None and turns <= TURNS_AT_ONCE:
            unroll_whole(builder, loop, bounds, range(start.value, start.value + turns))
            unrolled.append(loop)
            return None
        wide = all(i.opcode == op.Load and i.type.size >= 4 for i in walking)
        if wide and start.value % TURNS_AT_ONCE == 0 and not contains(loop.regions, op.Store):
            unroll_ahead(builder, loop, bounds)
            unrolled.append(loop)
        return loop

    if contains(function.blocks, op.Loop):
        rewrite(function, {op.Loop: unroll})
    if unrolled:
        builder = ir.Builder(ir.Block())
        copy_folded(builder, function.body, {})
        function.blocks = [builder.block]
    return bool(unrolled)

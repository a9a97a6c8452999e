"""Gives each thread a tile of neighbouring work-items, and interleaves their code.

Work-items run concurrently, so any interleaving is right. What is equal along an axis of the tile
is computed once. A tile that touches an edge runs its work-items one after another instead.
"""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any

from spirula import ir
from spirula.ir import op
from spirula.ir.effects import CONVERGENT, EFFECTS
from spirula.ir.rewrite import copy_instructions
from spirula.passes.gpu.interior import Edge, Interior
from spirula.passes.gpu.kernel import Kernel, copy_work_item, position_axis, varying
from spirula.passes.loops import escapes
from spirula.spirv.tables.enums import BuiltIn

Tile = tuple[int, int]
_EXACT = ir.NO_SIGNED_WRAP


def works_alone(function: ir.Function) -> bool:
    """Whether a work-item knows nothing of its group, so that threads may be arranged at will."""
    for instruction in function.instructions():
        opcode = instruction.opcode
        if opcode == op.BuiltIn:
            if instruction.immediates[0] not in (BuiltIn.GlobalInvocationId, BuiltIn.GlobalSize):
                return False
        elif opcode == op.FunctionCall:
            callee = instruction.operands[0]
            assert isinstance(callee, ir.Function)
            if not works_alone(callee) or any(
                i.opcode == op.BuiltIn for i in callee.instructions()
            ):
                return False
        elif opcode == op.ControlBarrier or EFFECTS.get(opcode, 0) & CONVERGENT:
            return False
    return True


def can_merge(function: ir.Function) -> bool:
    """Work-items that part must meet again at the end of the construct where they did."""
    instructions = function.instructions()
    if not works_alone(function) or any(i.opcode in (op.Variable, op.Print) for i in instructions):
        return False
    differing = varying(function, 0) | varying(function, 1)
    return not any(i.opcode == op.Return and i in differing for i in instructions) and all(
        not escapes(construct) for construct in _outermost(function.body, differing)
    )


def _outermost(block: ir.Block, differing: set[ir.Value]) -> list[ir.Instruction]:
    found = []
    for instruction in block.instructions:
        if instruction.regions and instruction in differing:
            found.append(instruction)
        else:
            found += [i for region in instruction.regions for i in _outermost(region, differing)]
    return found


def merge_items(kernel: Kernel, interior: Interior, tile: Tile) -> None:
    function, rank = kernel.function, kernel.entry.rank
    shape = (*tile, 1)[:rank]
    builder = ir.Builder(ir.Block())
    corner = [
        builder.binary(op.IMul, builder.builtin(BuiltIn.GlobalInvocationId, axis), size, _EXACT)
        for axis, size in enumerate(shape)
    ]
    edges = list(interior.edges)
    for axis, size in enumerate(shape):
        if size > 1 and (edges or not kernel.assume(f"grid[{axis}] % {size} == 0")):
            edges.append(Edge(tuple(-(axis == k) for k in range(rank)), f"grid[{axis}] - 1"))
    if edges:

        def at_edge() -> None:
            _one_by_one(kernel, builder, corner, shape, [])
            builder.return_()

        builder.if_(_is_inside(kernel, builder, edges, corner, shape), lambda: (), at_edge)
    _Interleaver(builder, interior.function, corner, tile).block(interior.function.body)
    function.blocks = [builder.block]
    function.decorations["extents"] = tuple(
        f"((grid[{axis}] + {size - 1}) // {size})" for axis, size in enumerate(shape)
    )


def _is_inside(
    kernel: Kernel,
    builder: ir.Builder,
    edges: list[Edge],
    corner: list[ir.Value],
    shape: Sequence[int],
) -> ir.Value:
    inside: ir.Value = ir.true
    for steps, rest in edges:
        type = ir.i32 if sum(map(abs, steps)) == 1 else ir.i64
        worst = sum(min(step, 0) * (size - 1) for step, size in zip(steps, shape, strict=True))
        total: ir.Value = ir.zero(type)
        for step, position in zip(steps, corner, strict=True):
            term = builder.binary(op.IMul, builder.resize(position, type, signed=True), step)
            total = builder.binary(op.IAdd, total, term)
        most = (1 << type.width - 1) - 1
        least = kernel.host_integer(f"max({-most}, min({most}, {-worst} - ({rest})))", type)
        inside = builder.binary(
            op.LogicalAnd, inside, builder.compare(op.SGreaterThanEqual, total, least)
        )
    return inside


def _one_by_one(
    kernel: Kernel,
    builder: ir.Builder,
    corner: list[ir.Value],
    shape: Sequence[int],
    item: list[ir.Value],
) -> None:
    """Builds loops over the tile's remaining axes, around the original code."""
    axis, body = len(item), kernel.function.body
    if axis == len(shape):
        copy_work_item(builder, body, item)
    elif shape[axis] == 1:
        _one_by_one(kernel, builder, corner, shape, [*item, corner[axis]])
    else:
        end = builder.binary(op.IAdd, corner[axis], shape[axis], _EXACT)
        stop = builder.binary(ir.cl.s_min, end, kernel.host_integer(f"grid[{axis}]"))
        builder.for_(
            corner[axis], stop, 1, lambda k: _one_by_one(kernel, builder, corner, shape, [*item, k])
        )


class _Interleaver:
    def __init__(
        self, builder: ir.Builder, function: ir.Function, corner: list[ir.Value], tile: Tile
    ) -> None:
        self.builder = builder
        self.varying = varying(function, 0), varying(function, 1)
        self.items = [(x, y) for y, x in itertools.product(range(tile[1]), range(tile[0]))]
        self.copies: dict[Tile, dict[Any, Any]] = {item: {} for item in self.items}
        self.targets: dict[ir.Instruction, ir.Construct] = {}
        for instruction in function.instructions():
            if (axis := position_axis(instruction)) is not None:
                for item, copies in self.copies.items():
                    copies[instruction] = builder.binary(
                        op.IAdd, corner[axis], (*item, 0)[axis], _EXACT
                    )

    def leader(self, values: Sequence[ir.Value], item: Tile) -> Tile:
        """The first item of the tile for which these values are as they are for this one."""
        x, y = (
            0 if differing.isdisjoint(values) else k
            for differing, k in zip(self.varying, item, strict=True)
        )
        return x, y

    def spread(self, values: Sequence[ir.Value]) -> list[tuple[int, Tile]]:
        """Each distinct copy of each value: its position among them, and its item."""
        return [
            (position, item)
            for position, value in enumerate(values)
            for item in self.items
            if self.leader((value,), item) == item
        ]

    def carried(self, jump: ir.Instruction, targets: Sequence[ir.Value]) -> list[ir.Value]:
        values = jump.operands
        return [self.copies[item].get(values[k], values[k]) for k, item in self.spread(targets)]

    def bind(self, old: Sequence[ir.Value], new: Sequence[ir.Value]) -> None:
        made = dict(zip(self.spread(old), new, strict=True))
        for position, value in enumerate(old):
            for item, copies in self.copies.items():
                copies[value] = made[position, self.leader((value,), item)]

    def block(self, block: ir.Block) -> None:
        builder = self.builder
        for old in block.instructions:
            builder.location = old.location
            if old.opcode == op.Exit:
                target = old.immediates[0]
                builder.exit(self.targets[target], self.carried(old, target.results))
            elif old.opcode == op.Continue:
                target = old.immediates[0]
                builder.continue_(
                    self.targets[target], self.carried(old, target.regions[0].parameters)
                )
            elif isinstance(old, ir.Construct):
                self.construct(old)
            else:
                self.instruction(old)

    def instruction(self, old: ir.Instruction) -> None:
        if old in self.copies[0, 0]:
            return
        last = self.items[-1]
        if old.opcode != op.FunctionCall:
            last = self.leader((old, *old.operands), last)
        for (x, y), copies in self.copies.items():
            leader = min(x, last[0]), min(y, last[1])
            if leader == (x, y):
                copy_instructions(self.builder, (old,), copies)
            else:
                copies[old] = self.copies[leader][old]

    def construct(self, old: ir.Construct) -> None:
        builder = self.builder
        if any(old in differing for differing in self.varying):
            for copies in self.copies.values():
                copy_instructions(builder, (old,), copies)
            return
        if old.opcode == op.Loop:
            operands = self.carried(old, old.regions[0].parameters)
        else:
            operands = [self.copies[0, 0].get(value, value) for value in old.operands]
        new = self.targets[old] = builder.begin(old.opcode, operands, old.immediates)
        new.decorations = old.decorations
        new.results = [ir.Parameter(old.results[k].type) for k, _ in self.spread(old.results)]
        for region in old.regions:
            self.bind(region.parameters, builder.enter_region(new).parameters)
            self.block(region)
            builder.leave()
        self.bind(old.results, new.results)

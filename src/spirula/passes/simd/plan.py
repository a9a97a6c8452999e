"""Chooses how a kernel's work-items become lanes. Every choice is right; they differ in speed."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

from spirula import ir
from spirula.ir import op, simd
from spirula.ir.effects import ATOMICS
from spirula.ir.interface import Options
from spirula.passes import affine, uniformity
from spirula.passes.access import root
from spirula.passes.loops import contains
from spirula.passes.simd import subgroups
from spirula.passes.simd.positions import Layout
from spirula.spirv.tables.enums import BuiltIn

_WIDEST = 64
_BAND = 16
# In instructions: a body up to this long is built twice, for whole vectors and for the rest.
_LONGEST_DUPLICATED = 400
_POLLING = (
    op.AtomicLoad, op.AtomicExchange, op.AtomicCompareExchange, op.AtomicCompareExchangeWeak,
    op.AtomicFlagTestAndSet,
)  # fmt: skip
_ACCESSES = frozenset((op.Load, op.Store, simd.Update, simd.StoreFields, *ATOMICS))


class Plan(NamedTuple):
    """`axes` go from the lanes' axis outwards. With `linear`, lanes run on across a group's rows.

    Items at edges go `tail` at a time, in a second and more general copy of the body. If that is
    0, there is only one copy. The loops run down a `band` of rows before they move along it.
    """

    axes: tuple[int, ...]
    width: int
    tail: int
    mask_bits: int
    grouped: bool
    linear: bool
    band: int

    def along_lanes(self) -> tuple[tuple[int, int]]:
        if self.linear:
            return ((BuiltIn.LocalInvocationIndex, 0),)
        kind = BuiltIn.LocalInvocationId if self.grouped else BuiltIn.GlobalInvocationId
        return ((kind, self.axes[0]),)

    def steps(self, function: ir.Function) -> dict[ir.Value, float]:
        """How far each value is expected to move from lane to lane."""
        instructions, along = function.instructions(), self.along_lanes()
        moving = {i for i in instructions if i.opcode == simd.Position and i.immediates in along}
        return affine.strides(instructions, moving)


def make_plan(
    function: ir.Function, layout: Layout, machine: simd.Machine, options: Options
) -> Plan:
    instructions = function.instructions()
    weights = dict(_weigh(function.body, 1))
    group, reads = layout.group, [i for i in instructions if i.opcode == simd.Position]
    steps = {
        position: affine.strides(instructions, {i for i in reads if i.immediates == position})
        for position in _candidates(reads, layout, options)
    }
    best = min(steps, key=lambda at: _access_cost(weights, steps[at]) * (1.5 if at[1] else 1))
    axes = (best[1], *(axis for axis in layout.axes if axis != best[1]))
    moving = {i for i in reads if i.immediates == best}
    varying = uniformity.divergent(function, lambda v: v in moving or v.opcode == op.Variable)
    work = [
        i for i in instructions if i in varying and abs(steps[best].get(i, math.inf)) == math.inf
    ]
    size = _element_size(work, weights)
    native = machine.vector_bytes // size
    if layout.subgroups:
        width = native = subgroups.SIZE
    elif _is_serial(function, instructions, options):
        width = native = 1
    else:
        width = _choose_width(weights, steps[best], varying, native, machine)
        if group:
            extent = math.prod(group) if layout.linear else group[axes[0]]
            width = min(width, max(4, 1 << (extent - 1).bit_length())) if extent > 1 else 1
    waits = any(instruction.opcode == op.ControlBarrier for instruction in instructions)
    twice = width > 1 and not waits and len(instructions) <= _LONGEST_DUPLICATED
    tail = min(width, max(native, 4)) if twice else 0
    down = steps.get((best[0], axes[1])) if len(axes) > 1 and not group else None
    band = _BAND if down is not None and _rows_share_lines(weights, steps[best], down) else 1
    return Plan(axes, width, tail, 8 * size, bool(group), layout.linear, band)


def _candidates(
    reads: list[ir.Instruction], layout: Layout, options: Options
) -> list[tuple[int, int]]:
    """The positions that lanes could run along: those that the kernel reads and that are long."""
    if layout.linear:
        return [(BuiltIn.LocalInvocationIndex, 0)]
    kind = BuiltIn.LocalInvocationId if layout.group else BuiltIn.GlobalInvocationId

    def is_long(axis: int) -> bool:
        if layout.group:
            return layout.group[axis] >= 4
        return (
            options.example is None
            or axis == layout.axes[0]
            or options.example(f"grid[{axis}]") >= 8
        )

    read = {instruction.immediates for instruction in reads}
    found = [(kind, axis) for axis in layout.axes if (kind, axis) in read and is_long(axis)]
    return found if found and not layout.subgroups else [(kind, layout.axes[0])]


def _weigh(block: ir.Block, weight: int) -> Iterator[tuple[ir.Instruction, int]]:
    """Each instruction, with a guess of how often it runs."""
    for instruction in block.instructions:
        yield instruction, weight
        for region in instruction.regions:
            yield from _weigh(region, weight * 16 if instruction.opcode == op.Loop else weight)


def _is_scattered(access: ir.Instruction, steps: dict[ir.Value, float]) -> bool:
    return abs(steps.get(access.operands[0], 0)) > 4 * affine.accessed_size(access)


def _rows_share_lines(
    weights: dict[ir.Instruction, int], along: dict[ir.Value, float], down: dict[ir.Value, float]
) -> bool:
    """Whether the next row wants cache lines that a whole row would push out first, as it does in
    a transposition or a matrix product."""
    return any(
        i.opcode in _ACCESSES
        and not _is_scattered(i, down)
        and (_is_scattered(i, along) or (weight > 1 and i.operands[0] in along))
        for i, weight in weights.items()
    )


def _access_cost(weights: dict[ir.Instruction, int], steps: dict[ir.Value, float]) -> float:
    cost = 1.0
    for instruction, weight in weights.items():
        if instruction.opcode in _ACCESSES:
            apart = abs(steps.get(instruction.operands[0], 0)) / affine.accessed_size(instruction)
            cost += weight * (1 if apart <= 1 else 2 if apart <= 4 else 8)
    return cost


def _element_size(work: list[ir.Instruction], weights: dict[ir.Instruction, int]) -> int:
    """The size of the numbers that most of the work is on, which masks should match."""
    numbers = [i for i in work if isinstance(i.type, ir.Number)]
    wide = sum(weights[i] for i in numbers if i.type.size == 8)
    return 8 if 2 * wide > sum(weights[i] for i in numbers) else 4


def _choose_width(
    weights: dict[ir.Instruction, int],
    steps: dict[ir.Value, float],
    varying: set[ir.Value],
    native: int,
    machine: simd.Machine,
) -> int:
    """More vectors hide the latency of each operation, until they no longer fit the registers."""
    heaviest = max(weights.values())
    hot = [i for i, weight in weights.items() if weight == heaviest]
    gathers = sum(i.opcode in _ACCESSES and _is_gather(i, steps, varying) for i in hot)
    parting = any(
        i.opcode == op.Exit and i.immediates[0].opcode == op.Loop for i in hot if i in varying
    )
    sums = sum(isinstance(i.type, ir.Float) and i.opcode != op.Load for i in hot if i in varying)
    if parting and gathers > 1 and sums < 2 * gathers:
        # Each work-item walks its own run of memory and does little else, as in a sparse product.
        return 1
    private = sum(i.immediates[0].size for i in weights if i.opcode == op.Variable)
    if gathers and heaviest == 1 and len(weights) <= _LONGEST_DUPLICATED // 8:
        return max(native, 16)
    if gathers or private > 256 or len(weights) > 4 * _LONGEST_DUPLICATED:
        return max(native, 8)
    if heaviest == 1 and all(affine.accessed_size(i) == 1 for i in hot if i.opcode in _ACCESSES):
        return min(_WIDEST, machine.vector_bytes)
    turns = (i.operands for i in hot if i.opcode == op.Continue)
    sizes = [sum(max(v.type.size, 4) for v in values if v in varying) for values in turns]
    carried = max(sizes, default=0) * native / machine.vector_bytes
    # A loop that lanes leave one by one also carries a mask and a result.
    roomy = heaviest > 1 and 4 * (carried + 2 * parting + 1) <= machine.registers
    return min(_WIDEST, native * (4 if roomy else 2))


def _is_gather(
    access: ir.Instruction, steps: dict[ir.Value, float], varying: set[ir.Value]
) -> bool:
    pointer = access.operands[0]
    unknown = pointer in varying and pointer not in steps and root(pointer).opcode != op.Variable
    return unknown or _is_scattered(access, steps)


def _is_serial(function: ir.Function, instructions: list[ir.Instruction], options: Options) -> bool:
    """Lanes cannot wait for each other's locks, and one long work-item is faster without them."""
    loops = [instruction for instruction in instructions if instruction.opcode == op.Loop]
    if any(contains(loop.regions, *_POLLING) for loop in loops):
        return True
    alone = "grid[0] * grid[1] * grid[2] == 1"
    if loops and options.example and options.example(alone):
        assert function.entry
        function.entry.assumptions.append(alone)
        return True
    return False

"""Chooses how a kernel's work-items become lanes. Every choice is right; they differ in speed."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from spirula import ir
from spirula.ir import op, simd
from spirula.ir.effects import ATOMICS
from spirula.ir.interface import Options
from spirula.passes import affine, uniformity
from spirula.passes.access import root
from spirula.passes.limits import symbols_used
from spirula.passes.loops import contains
from spirula.passes.simd import subgroups
from spirula.passes.simd.lanes import DIVISIONS
from spirula.passes.simd.memory import WIDEST_STRIDE
from spirula.passes.simd.positions import Layout
from spirula.spirv.tables.enums import BuiltIn

_NARROWEST, _WIDEST = 4, 64
_BAND = 16
# Another axis must be this much cheaper to win over the last, along which memory usually runs.
_NOT_LAST = 1.5
# In instructions. A body is built twice, for whole vectors and for the rest, up to the first.
_LONGEST_DUPLICATED, _LONGEST_WIDENED = 400, 1600
# Past this, LLVM takes many seconds over the masks and fallbacks that each of `_BULKY` brings.
_LONGEST_VECTORIZED, _BULK = 10_000, 25
# In bytes for each work-item. Larger ones would push each other out of the cache.
_SMALL_ARRAYS = 256
_POLLING = (
    op.AtomicLoad, op.AtomicExchange, op.AtomicCompareExchange, op.AtomicCompareExchangeWeak,
    op.AtomicFlagTestAndSet,
)  # fmt: skip
_ACCESSES = frozenset((op.Load, op.Store, simd.Update, simd.StoreFields, *ATOMICS))
_BULKY = _ACCESSES | DIVISIONS | {op.If, op.Loop}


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
    instructions, group = function.instructions(), layout.group
    weights = dict(_weigh(function.body, 1))
    reads = [instruction for instruction in instructions if instruction.opcode == simd.Position]
    choices = {
        axis: _Axis(function, weights, {i for i in reads if i.immediates == (kind, axis)})
        for kind, axis in _candidates(reads, layout, options)
    }
    best = min(choices, key=lambda axis: choices[axis].cost() * (_NOT_LAST if axis else 1))
    axes, along = (best, *(axis for axis in layout.axes if axis != best)), choices[best]
    size = along.element_size()
    native = machine.vector_bytes // size
    if layout.subgroups:
        width = native = subgroups.SIZE
    elif (
        _is_serial(function, instructions, options) or _vector_size(function) > _LONGEST_VECTORIZED
    ):
        width = 1
    else:
        width = along.width(native, machine)
        if group:
            extent = math.prod(group) if layout.linear else group[best]
            width = min(width, max(_NARROWEST, 1 << (extent - 1).bit_length())) if extent > 1 else 1
    waits = any(instruction.opcode == op.ControlBarrier for instruction in instructions)
    twice = width > 1 and not waits and len(instructions) <= _LONGEST_DUPLICATED
    tail = min(width, max(native, _NARROWEST)) if twice else 0
    down = choices.get(axes[1]) if len(axes) > 1 and not group else None
    band = _BAND if down and along.shares_lines(down) else 1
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


class _Axis:
    """What a kernel looks like with lanes along the positions that are `moving`."""

    def __init__(
        self, function: ir.Function, weights: dict[ir.Instruction, int], moving: set[ir.Instruction]
    ) -> None:
        self.function = function
        self.weights = weights
        self.moving = moving
        self.steps = affine.strides(list(weights), moving)
        self.accesses = [instruction for instruction in weights if instruction.opcode in _ACCESSES]

    @cached_property
    def varying(self) -> set[ir.Value]:
        return uniformity.divergent(
            self.function, lambda v: v in self.moving or v.opcode == op.Variable
        )

    def apart(self, access: ir.Instruction) -> float:
        """The distance between neighbouring lanes' addresses, in elements."""
        return abs(self.steps.get(access.operands[0], 0)) / affine.accessed_size(access)

    def is_scattered(self, access: ir.Instruction) -> bool:
        return self.apart(access) > WIDEST_STRIDE

    def is_gather(self, access: ir.Instruction) -> bool:
        pointer = access.operands[0]
        unknown = pointer in self.varying and pointer not in self.steps
        return self.is_scattered(access) or (unknown and root(pointer).opcode != op.Variable)

    def is_column(self, access: ir.Instruction) -> bool:
        """Many lanes down a column would push each other's lines out of the cache."""
        return WIDEST_STRIDE < self.apart(access) < affine.IRREGULAR

    def is_quick(self, gather: ir.Instruction, machine: simd.Machine) -> bool:
        fits = gather.opcode == op.Load and gather.type.size >= 4
        return machine.fast_gathers and fits and not self.is_column(gather)

    def cost(self) -> float:
        return 1 + sum(
            self.weights[i] * (8 if self.is_scattered(i) else 2 if self.apart(i) > 1 else 1)
            for i in self.accesses
        )

    def shares_lines(self, down: _Axis) -> bool:
        """Whether the next row wants cache lines that a whole row would push out first, as it does
        in a transposition or a matrix product."""
        return any(
            self.is_scattered(access) or (self.weights[access] > 1 and self.apart(access))
            for access in self.accesses
            if not down.is_scattered(access)
        )

    def element_size(self) -> int:
        """The size of the numbers that most of the work is on, which masks should match."""
        work = [
            (instruction.type.size, weight)
            for instruction, weight in self.weights.items()
            if isinstance(instruction.type, ir.Number)
            and instruction in self.varying
            and self.steps.get(instruction, affine.IRREGULAR) == affine.IRREGULAR
        ]
        return 8 if sum(weight if size == 8 else -weight for size, weight in work) > 0 else 4

    def width(self, native: int, machine: simd.Machine) -> int:
        """More vectors hide each operation's latency, until they no longer fit the registers."""
        weights = self.weights
        private = sum(i.immediates[0].size for i in weights if i.opcode == op.Variable)
        if private > _SMALL_ARRAYS or len(weights) > _LONGEST_WIDENED:
            return max(native, 8)
        heaviest = max(weights.values())
        hot = [instruction for instruction, weight in weights.items() if weight == heaviest]
        accesses = [access for access in self.accesses if weights[access] == heaviest]
        if heaviest > 1:
            return min(_WIDEST, self.loop_width(hot, accesses, native, machine))
        if any(map(self.is_column, accesses)):
            return max(native, 8)
        slow = [i for i in accesses if self.is_gather(i) and not self.is_quick(i, machine)]
        if any(access.opcode == op.Load for access in slow):
            return max(native, 16)
        if all(affine.accessed_size(access) == 1 for access in accesses):
            return machine.vector_bytes
        return min(_WIDEST, native * (4 if slow or machine.mask_registers else 2))

    def loop_width(
        self,
        hot: list[ir.Instruction],
        accesses: list[ir.Instruction],
        native: int,
        machine: simd.Machine,
    ) -> int:
        lanewise = [instruction for instruction in hot if instruction in self.varying]
        gathers = list(filter(self.is_gather, accesses))
        slow = sum(not self.is_quick(gather, machine) for gather in gathers)
        parting = any(i.opcode == op.Exit and i.immediates[0].opcode == op.Loop for i in lanewise)
        sums = sum(isinstance(i.type, ir.Float) and i.opcode != op.Load for i in lanewise)
        if parting and slow > 1 and sums < 2 * slow:
            # Each work-item walks its own memory and does little else, as in a sparse product.
            return 1
        if slow or (parting and len(gathers) > 1):
            return max(native, 8)
        turns = (instruction.operands for instruction in hot if instruction.opcode == op.Continue)
        sizes = [sum(max(v.type.size, 4) for v in values if v in self.varying) for values in turns]
        # A loop that lanes leave one by one also carries a mask and a result.
        live = max(sizes, default=0) * native / machine.vector_bytes + 2 * parting + 1
        return native * (4 if 4 * live <= machine.registers else 2)


def _vector_size(kernel: ir.Function) -> int:
    """A guess of how many instructions the kernel and its callees would become."""
    functions = (symbol for symbol in symbols_used(kernel) if isinstance(symbol, ir.Function))
    return sum(_BULK if i.opcode in _BULKY else 1 for f in functions for i in f.instructions())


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

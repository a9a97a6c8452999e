"""Chooses a thread's tile of work-items and the group's shape, from a model of one GPU core.

In a clock, a core serves one cache line to a subgroup, issues a few instructions and gets a few
bytes from memory, so the slowest of these sets the time. Each thread also costs a start. A larger
tile shares loads and starts, but leaves fewer threads and more code to compile, so it
must win clearly.
"""

from __future__ import annotations

import itertools
import math
from typing import Any, NamedTuple

from spirula import ir
from spirula.ir import cl, op
from spirula.ir.effects import ATOMICS, TERMINATORS
from spirula.passes.gpu.kernel import Kernel, varying
from spirula.passes.loops import counted
from spirula.passes.polynomials import Polynomial, Polynomials, add, split, top_atom, variable_part
from spirula.spirv.tables.enums import BuiltIn

Pair = tuple[int, int]

_TILES = ((1, 1), (2, 1), (4, 1), (1, 4), (2, 2), (8, 1), (16, 1), (4, 2), (4, 4), (4, 8))
_GROUPS = ((32, 8), (8, 32), (1, 256))
_LANES = 32
_LINE = 128
_SECTOR = 32
_WIDEST = 16
_ISSUED_A_CLOCK = 4
_BYTES_A_CLOCK = 13
_START = 12
_UNHIDDEN = 0.5  # The share of the time for cache lines that overlaps with nothing else.
_CLEAR_WIN = 0.88
_NEARLY = 0.95
_FEW_THREADS = 1 << 15  # So few that a large GPU runs at half its speed.
_COMPILING = 1 << 13  # Clocks a launch to compile an instruction, over some 20,000 launches.
_MOST_CODE = 5000
_MOST_CARRIED = 80
_UNKNOWN_TURNS = 8
_MATHS_FUNCTION = 12
_LONG = frozenset(range(cl.acos, cl.tgamma + 1)) - {
    cl.ceil, cl.copysign, cl.fabs, cl.floor, cl.fma, cl.fmax, cl.fmin, cl.rint,
}  # fmt: skip
_FREE = frozenset((*TERMINATORS, op.PtrAdd, op.BuiltIn, op.Bitcast, op.Scope))


class Plan(NamedTuple):
    items: Pair
    group: tuple[int, int, int] | None  # None leaves the choice to the grid pass.


class _Stream(NamedTuple):
    """Accesses in one block whose addresses differ by what the host knows."""

    weight: float
    size: int
    steps: tuple[int | None, ...]  # Bytes between neighbouring work-items; None if irregular.
    alignment: int  # Of the start of each row.
    is_store: bool
    offsets: set[int]


def choose(kernel: Kernel, function: ir.Function, may_merge: bool) -> Plan:
    model, grid = _Model(kernel, function), (*kernel.grid, 1)[:2]
    flat = kernel.entry.rank == 1
    groups = _GROUPS[:1] if flat or kernel.limits.group_size < 256 else _GROUPS
    tiles = _TILES[1:] if may_merge and not model.uneven else ()
    costs = {
        (tile, group): model.cost(tile, (min(group[0], _LANES), max(_LANES // group[0], 1)))
        for tile in (_TILES[0], *(tile for tile in tiles if model.fits(tile, grid)))
        for group in groups
    }
    items = math.prod(kernel.grid)
    slowed = {
        (tile, group): cost * (1 + _FEW_THREADS * math.prod(tile) / items)
        + _COMPILING * _copies(model.written, tile) / items
        for (tile, group), cost in costs.items()
    }
    tile, group = _simplest(slowed)
    if (tile, group) != _simplest(costs):
        kernel.assume(f"grid[0] * grid[1] * grid[2] < {16 * items}")
    if tile != (1, 1):
        least = min(items // 16, math.prod(tile) * _FEW_THREADS)
        kernel.assume(f"grid[0] * grid[1] * grid[2] >= {least}")
    if tile == _TILES[-1]:
        # It needs so many registers that few groups fit a core, and smaller ones fill it better.
        group = group[0], max(group[1] // 2, 1)
    fits = all(size <= most for size, most in zip(group, kernel.limits.group_shape, strict=False))
    return Plan(tile, (*group, 1) if group != _GROUPS[0] and fits else None)


def _simplest(costs: dict[tuple[Pair, Pair], float]) -> tuple[Pair, Pair]:
    """The first plan that is nearly the best, or the very first unless that is clearly beaten."""
    first, least = next(iter(costs)), min(costs.values())
    if least >= _CLEAR_WIN * costs[first]:
        return first
    return next(plan for plan, cost in costs.items() if least >= _NEARLY * cost)


class _Model:
    def __init__(self, kernel: Kernel, function: ir.Function) -> None:
        self.kernel = kernel
        self.table = Polynomials.of_function(function)
        self.varying = varying(function, 0), varying(function, 1)
        self.atoms = [top_atom(self.table.atom((BuiltIn.GlobalInvocationId, k))) for k in (0, 1)]
        self.streams: dict[Any, _Stream] = {}
        # For each pair "differs along x, along y": instructions run, written, and values carried.
        self.issued: dict[tuple[bool, ...], float] = {}
        self.written: dict[tuple[bool, ...], float] = {}
        self.carried: dict[tuple[bool, ...], int] = {}
        # Work-items that loop for different times would only keep each other waiting in a tile.
        self.uneven = False
        self.block(function.body, 1, False)
        self.streamed = sum(map(self.fresh_bytes, self.streams.values())) * _LANES / _BYTES_A_CLOCK

    def fresh_bytes(self, stream: _Stream) -> float:
        """The bytes that a work-item is the first to touch."""
        steps = [abs(step or 0) for step in stream.steps[: self.kernel.entry.rank]]
        return stream.weight * min(*steps, stream.size * len(stream.offsets))

    def axes(self, *values: ir.Value) -> tuple[bool, ...]:
        return tuple(not differing.isdisjoint(values) for differing in self.varying)

    def block(self, block: ir.Block, weight: float, apart: bool) -> None:
        """`apart` is true in a construct that each work-item of a tile runs for itself."""
        for instruction in block.instructions:
            opcode = instruction.opcode
            axes = (True, True) if apart else self.axes(instruction, *instruction.operands)
            # Integer arithmetic mostly makes addresses, which a tile shares.
            share = 0.25 if instruction.flags & ir.NO_SIGNED_WRAP or opcode == op.PtrAdd else 1
            self.written[axes] = self.written.get(axes, 0) + share
            if opcode in (op.Load, op.Store) or opcode in ATOMICS:
                self.access(instruction, block, weight, apart)
            elif opcode not in _FREE:
                work = _MATHS_FUNCTION if opcode in _LONG else share
                self.issued[axes] = self.issued.get(axes, 0) + work * weight
            turns = self.turns(instruction) if opcode == op.Loop else 1
            self.uneven |= opcode == op.Loop and any(self.axes(instruction))
            for region in instruction.regions:
                self.block(region, weight * turns, apart or any(self.axes(instruction)))

    def turns(self, loop: ir.Instruction) -> float:
        if loop.decorations and "remainder" in loop.decorations:
            return 1
        for parameter in loop.regions[0].parameters:
            axes = self.axes(parameter)
            self.carried[axes] = self.carried.get(axes, 0) + -(-parameter.type.size // 4)
        if bounds := counted(loop):
            stop = bounds.stop
            if isinstance(stop, ir.Instruction) and stop.opcode == op.BitwiseAnd:
                stop = stop.operands[0]
            length = add(self.table.of(stop), self.table.of(bounds.start), -1)
            if top_atom(length) < 0:
                return max(self.kernel.evaluate(self.table, length) / bounds.step, 1)
        return _UNKNOWN_TURNS

    def access(self, access: ir.Instruction, block: ir.Block, weight: float, apart: bool) -> None:
        kernel, table, is_store = self.kernel, self.table, access.opcode != op.Load
        root, offset = table.address(access.operands[0])
        steps: list[int | None] = []
        rest = offset
        for atom, differing in zip(self.atoms, self.varying, strict=True):
            step, rest = split(rest, atom)
            irregular = any(table.meanings[a] in differing for monomial in rest for a in monomial)
            steps.append(None if irregular or top_atom(step) > 0 else kernel.evaluate(table, step))
        known: Polynomial = {m: c for m, c in rest.items() if not m or m[-1] < 0}
        if access.opcode in ATOMICS and None in steps:
            # It will go to shared memory, or else cost the same in any tile.
            steps = [0, 0]
        key = access if apart else (block, root, is_store, variable_part(add(offset, known, -1)))
        if key not in self.streams:
            size = ir.accessed_type(access).size
            rows = (
                coefficient * kernel.example(table.meanings[monomial[0]])
                for monomial, coefficient in offset.items()
                if monomial and monomial[0] < 0
            )
            alignment = size
            if isinstance(root, ir.Parameter) and not apart and access.opcode not in ATOMICS:
                alignment = math.gcd(_WIDEST, root.decorations.get("alignment", 1), *rows)
            self.streams[key] = _Stream(weight, size, tuple(steps), alignment, is_store, set())
        self.streams[key].offsets.add(kernel.evaluate(table, known))

    def fits(self, tile: Pair, grid: tuple[int, ...]) -> bool:
        # A long row pays only where it takes that many work-items to fill one access.
        steps = (abs(stream.steps[0] or _WIDEST) for stream in self.streams.values())
        if tile[0] > 4 and tile[0] * min(steps, default=_WIDEST) > _WIDEST:
            return False
        long_enough = all(size == 1 or n >= 8 * size for size, n in zip(tile, grid, strict=True))
        return (
            long_enough
            and _copies(self.written, tile) <= _MOST_CODE
            and _copies(self.carried, tile) <= _MOST_CARRIED
        )

    def cost(self, tile: Pair, lanes: Pair) -> float:
        """Clocks for a subgroup, for each of a thread's work-items."""
        lines, issued = 0.0, _copies(self.issued, tile)
        for stream in self.streams.values():
            count, width = _instructions(stream, tile)
            issued += stream.weight * count
            lines += stream.weight * count * _lines(stream, tile, lanes, width)
        items = math.prod(tile)
        slowest = max(lines, issued / _ISSUED_A_CLOCK, self.streamed * items)
        return (slowest + _UNHIDDEN * lines + _START) / items


def _copies(counts: dict[tuple[bool, ...], Any], tile: Pair) -> float:
    return float(sum(n * math.prod(itertools.compress(tile, axes)) for axes, n in counts.items()))


def _instructions(stream: _Stream, tile: Pair) -> tuple[float, float]:
    """How many accesses a tile needs for a stream, and their mean width."""
    offsets, repeats = stream.offsets, 1
    for step, size in zip(stream.steps, tile, strict=True):
        if step is None:
            repeats *= size
        else:
            offsets = {offset + k * step for offset in offsets for k in range(size)}
    width = stream.alignment
    for step, size in zip(stream.steps, tile, strict=True):
        width = math.gcd(width, (step or 0) * size)
    width = max(width, stream.size)
    count = len({offset // width for offset in offsets})
    return count * repeats, len(offsets) * stream.size / count


def _lines(stream: _Stream, tile: Pair, lanes: Pair, width: float) -> float:
    """The clocks for one access by a subgroup."""
    pieces, length = 1, width
    # An irregular address is taken to be as local as a sparse walk along a row.
    guesses = 2 * stream.size, _LINE * _LANES
    steps = (
        guess if step is None else abs(step)
        for step, guess in zip(stream.steps, guesses, strict=True)
    )
    strides = zip(map(int.__mul__, steps, tile), lanes, strict=True)
    for stride, count in sorted(strides):
        if stride <= max(length, _SECTOR * 2):
            length += stride * (count - 1)
        else:
            pieces *= count
    lines = pieces * math.ceil(length / _LINE)
    # Stores go past the cache, a sector at a time.
    return max(lines, pieces * math.ceil(length / _SECTOR) / 2) if stream.is_store else lines

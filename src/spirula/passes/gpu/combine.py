"""Shares and widens the accesses to global memory within each run of straight code.

Accesses whose addresses differ by constants form a cluster with one base pointer. A repeated load
is done once, neighbours that fill an aligned chunk become one access of up to 16 bytes, and blind
updates of one element are added up first. No byte is touched that the kernel would not touch.
"""

from __future__ import annotations

import math
from typing import Any

from spirula import ir
from spirula.ir import op
from spirula.ir.effects import ATOMICS, EFFECTS, PURE
from spirula.ir.rewrite import rewrite
from spirula.passes.access import may_alias
from spirula.passes.gpu.kernel import Kernel
from spirula.passes.loops import counted
from spirula.passes.polynomials import Polynomial, Polynomials, variable_part
from spirula.passes.reductions import REDUCTIONS, blind_updates

_WIDTHS = (16, 8, 4)


class _Cluster:
    """Loads, stores or updates of one type, with nothing between them that could tell."""

    def __init__(
        self, first: ir.Instruction, type: ir.Type, root: ir.Value, offset: Polynomial
    ) -> None:
        self.first = first
        self.type = type
        self.root = root
        self.offset = offset
        # The accesses at each constant offset, and the last of all.
        self.members: dict[int, list[ir.Instruction]] = {}
        self.last = first
        self.loaded: dict[int, ir.Value] = {}


def combine_accesses(kernel: Kernel) -> None:
    combiner = _Combiner(kernel)
    combiner.scan(kernel.function.body)
    if combiner.clusters:
        rules = {op.Load: combiner.load, op.Store: combiner.store}
        rewrite(kernel.function, {**rules, **dict.fromkeys(REDUCTIONS, combiner.update)})


class _Combiner:
    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel
        self.table = Polynomials.of_function(kernel.function)
        self.blind = set(blind_updates(kernel.function.instructions()))
        self.clusters: dict[ir.Instruction, tuple[_Cluster, int]] = {}
        self.multiples: dict[ir.Value, int] = {}

    def scan(self, block: ir.Block) -> None:
        open_: dict[Any, _Cluster] = {}
        for instruction in block.instructions:
            opcode = instruction.opcode
            if opcode in (op.Load, op.Store) or opcode in ATOMICS:
                if instruction.operands[0].type is ir.global_pointer:
                    self.place(instruction, open_)
            elif EFFECTS.get(opcode) != PURE:
                open_.clear()
                if opcode == op.Loop and (bounds := counted(instruction)):
                    start = bounds.start.value if isinstance(bounds.start, ir.Constant) else 1
                    self.multiples[bounds.counter] = math.gcd(start, bounds.step)
                for region in instruction.regions:
                    self.scan(region)

    def place(self, access: ir.Instruction, open_: dict[Any, _Cluster]) -> None:
        opcode = access.opcode
        type = ir.accessed_type(access)
        root, offset = self.table.address(access.operands[0])
        key = (opcode, type, root, variable_part(offset))
        plain = isinstance(type, ir.Number) and (
            opcode in (op.Load, op.Store) or access in self.blind
        )
        for other, cluster in list(open_.items()):
            commutes = other[0] == opcode and (opcode != op.Store or other == key)
            if not (commutes and plain) and may_alias(cluster.root, root):
                del open_[other]
        if (
            plain
            and not access.flags & ir.VOLATILE
            and not any(c % type.size for c in offset.values())
        ):
            cluster = open_.setdefault(key, _Cluster(access, type, root, offset))
            cluster.members.setdefault(offset.get((), 0), []).append(access)
            cluster.last = access
            self.clusters[access] = cluster, offset.get((), 0)

    def is_aligned(self, cluster: _Cluster, width: int) -> bool:
        """Whether the part of the address that is not constant is a multiple of the width."""
        root = cluster.root
        if not isinstance(root, ir.Parameter) or root.decorations.get("alignment", 1) % width:
            return False
        conditions = []
        for monomial, coefficient in variable_part(cluster.offset):
            meanings = [self.table.meanings[atom] for atom in monomial]
            factor = coefficient * math.prod(self.multiples.get(m, 1) for m in meanings)
            if factor % width:
                host = " * ".join(m for m in meanings if isinstance(m, str))
                if not host:
                    return False
                conditions.append(f"{host} % {width // math.gcd(factor, width)} == 0")
        return all(map(self.kernel.example, conditions)) and all(
            map(self.kernel.assume, conditions)
        )

    def chunk(self, cluster: _Cluster, at: int) -> range:
        """The offsets of the widest aligned chunk around one that the cluster fills."""
        size = cluster.type.size
        for width in _WIDTHS:
            offsets = range(at - at % width, at - at % width + width, size)
            if (
                width > size
                and all(k in cluster.members for k in offsets)
                and self.is_aligned(cluster, width)
            ):
                return offsets
        return range(at, at + size, size)

    def pointer(self, builder: ir.Builder, cluster: _Cluster, at: int) -> ir.Value:
        return builder.ptr_add(cluster.first.operands[0], at - cluster.offset.get((), 0))

    def load(self, builder: ir.Builder, old: ir.Instruction) -> ir.Value:
        if old not in self.clusters:
            return old
        cluster, at = self.clusters[old]
        if at not in cluster.loaded:
            offsets = self.chunk(cluster, at)
            width = offsets.stop - offsets.start
            pointer = self.pointer(builder, cluster, offsets.start)
            alignment = width if len(offsets) > 1 else old.immediates[0]
            whole = builder.load(_chunk_type(cluster.type, width), pointer, alignment, old.flags)
            for index, offset in enumerate(offsets):
                cluster.loaded[offset] = _unpack(builder, whole, cluster.type, index)
        return cluster.loaded[at]

    def store(self, builder: ir.Builder, old: ir.Instruction) -> ir.Value | None:
        if old not in self.clusters:
            return old
        cluster, _ = self.clusters[old]
        if old is cluster.last:
            for offsets in dict.fromkeys(self.chunk(cluster, at) for at in cluster.members):
                values = [cluster.members[at][-1].operands[1] for at in offsets]
                alignment = offsets.stop - offsets.start if len(offsets) > 1 else old.immediates[0]
                builder.store(
                    self.pointer(builder, cluster, offsets.start), _pack(builder, values), alignment
                )
        return None

    def update(self, builder: ir.Builder, old: ir.Instruction) -> ir.Value | None:
        if old not in self.clusters:
            return old
        cluster, at = self.clusters[old]
        *earlier, last = cluster.members[at]
        if old is not last:
            return None
        total = old.operands[-1]
        for update in earlier:
            total = builder.binary(REDUCTIONS[old.opcode].combine, total, update.operands[-1])
        old.operands = (*old.operands[:-1], total)
        return old


def _chunk_type(element: ir.Type, width: int) -> ir.Type:
    """Elements narrower than a word travel in words, which every device can load."""
    if width == element.size:
        return element
    unit = element if element.size >= 4 else ir.i32
    return ir.Vector(unit, width // unit.size) if width > unit.size else unit


def _unpack(builder: ir.Builder, whole: ir.Value, element: ir.Type, index: int) -> ir.Value:
    lane, byte = divmod(index * element.size, whole.type.scalar.size)
    value = builder.extract(whole, lane) if whole.type.lanes > 1 else whole
    if value.type is element:
        return value
    shifted = builder.binary(op.ShiftRightLogical, value, 8 * byte)
    return builder.bitcast(builder.resize(shifted, ir.Int(8 * element.size), signed=False), element)


def _pack(builder: ir.Builder, values: list[ir.Value]) -> ir.Value:
    size = values[0].type.size
    type = _chunk_type(values[0].type, size * len(values))
    if type.scalar is not values[0].type:
        words: list[ir.Value] = [ir.zero(ir.i32)] * type.lanes
        for index, value in enumerate(values):
            lane, byte = divmod(index * size, 4)
            bits = builder.resize(builder.bitcast(value, ir.Int(8 * size)), ir.i32, signed=False)
            words[lane] = builder.binary(
                op.BitwiseOr, words[lane], builder.binary(op.ShiftLeftLogical, bits, 8 * byte)
            )
        values = words
    return builder.construct(type, values) if type.lanes > 1 else values[0]

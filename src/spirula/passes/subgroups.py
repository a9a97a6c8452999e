"""Builds every subgroup operation from the ballots and 32-bit shuffles of `ir.lanes`.

A reduction or scan over a whole subgroup takes one shuffle a step. With lanes missing, each lane
follows a link to the active lane below it, and the links double in length at each step.
"""

from __future__ import annotations

import math
from collections.abc import Callable

from spirula import ir
from spirula.errors import CompileError
from spirula.ir import cl, op
from spirula.ir.effects import opcode_name
from spirula.ir.lanes import ACTIVE, BALLOT, BUTTERFLY, READ, SHUFFLE
from spirula.ir.rewrite import rewrite
from spirula.passes import uniformity
from spirula.spirv.tables.enums import BuiltIn, GroupOperation, Scope

# The operation that combines two values, and its identity as a function of the width in bits.
ARITHMETIC: dict[int, tuple[int, Callable[[int], float]]] = {
    op.GroupNonUniformIAdd: (op.IAdd, lambda _: 0),
    op.GroupNonUniformFAdd: (op.FAdd, lambda _: 0.0),
    op.GroupNonUniformIMul: (op.IMul, lambda _: 1),
    op.GroupNonUniformFMul: (op.FMul, lambda _: 1.0),
    op.GroupNonUniformSMin: (cl.s_min, lambda bits: (1 << bits - 1) - 1),
    op.GroupNonUniformUMin: (cl.u_min, lambda _: -1),
    op.GroupNonUniformFMin: (cl.fmin, lambda _: math.inf),
    op.GroupNonUniformSMax: (cl.s_max, lambda bits: 1 << bits - 1),
    op.GroupNonUniformUMax: (cl.u_max, lambda _: 0),
    op.GroupNonUniformFMax: (cl.fmax, lambda _: -math.inf),
    op.GroupNonUniformBitwiseAnd: (op.BitwiseAnd, lambda _: -1),
    op.GroupNonUniformBitwiseOr: (op.BitwiseOr, lambda _: 0),
    op.GroupNonUniformBitwiseXor: (op.BitwiseXor, lambda _: 0),
    op.GroupNonUniformLogicalAnd: (op.LogicalAnd, lambda _: 1),
    op.GroupNonUniformLogicalOr: (op.LogicalOr, lambda _: 0),
    op.GroupNonUniformLogicalXor: (op.LogicalNotEqual, lambda _: 0),
}
# The extensions' operations, which have no scope operand.
_UNSCOPED = {
    op.SubgroupBallotKHR: op.GroupNonUniformBallot,
    op.SubgroupFirstInvocationKHR: op.GroupNonUniformBroadcastFirst,
    op.SubgroupReadInvocationKHR: op.GroupNonUniformBroadcast,
    op.SubgroupAllKHR: op.GroupNonUniformAll,
    op.SubgroupAnyKHR: op.GroupNonUniformAny,
    op.SubgroupAllEqualKHR: op.GroupNonUniformAllEqual,
    op.SubgroupShuffleINTEL: op.GroupNonUniformShuffle,
    op.SubgroupShuffleXorINTEL: op.GroupNonUniformShuffleXor,
}
OPCODES = frozenset((
    *range(op.GroupNonUniformElect, op.GroupNonUniformQuadSwap + 1),
    op.GroupNonUniformRotateKHR, *_UNSCOPED,
))  # fmt: skip
_QUAD = 4


def lower_subgroups(module: ir.Module, width: int) -> None:
    """`width` is the subgroup's size: 32 or 64."""
    for function in module.definitions():
        if any(instruction.opcode in OPCODES for instruction in function.instructions()):
            _lower_function(function, width)


def _lower_function(function: ir.Function, width: int) -> None:
    whole: set[ir.Instruction] = set()
    if function.entry:
        whole = set(function.instructions()) - uniformity.analyze(function).partial
        whole.update(function.body.instructions)

    def lower(builder: ir.Builder, old: ir.Instruction) -> ir.Value:
        opcode, operands = _UNSCOPED.get(old.opcode), old.operands
        if opcode is None:
            opcode, (scope, *rest) = old.opcode, operands
            operands = tuple(rest)
            if scope is not ir.constant(scope.type, Scope.Subgroup):
                message = f"{opcode_name(opcode)} is supported only within a subgroup"
                raise CompileError(message, old.location)
        subgroup = _Subgroup(builder, width, old in whole)
        if opcode in ARITHMETIC:
            return subgroup.arithmetic(opcode, old.immediates[0], *operands)
        return _RULES[opcode](subgroup, old, *operands)

    rewrite(function, dict.fromkeys(OPCODES, lower))


def lanes_below(builder: ir.Builder, lane: ir.Value, type: ir.Type) -> ir.Value:
    """The mask of the lanes under `lane`."""
    bit = builder.binary(
        op.ShiftLeftLogical, ir.constant(type, 1), builder.resize(lane, type, False)
    )
    return builder.binary(op.ISub, bit, 1)


class _Subgroup:
    def __init__(self, builder: ir.Builder, width: int, whole: bool) -> None:
        self.builder = builder
        self.width = width
        self.mask_type = ir.Int(width)
        self.active = builder.emit(ACTIVE, self.mask_type, (), (whole,))
        self.lane = builder.builtin(BuiltIn.SubgroupLocalInvocationId)

    def word(self, value: ir.Value) -> ir.Value:
        return self.builder.resize(value, ir.i32, signed=False)

    def ballot(self, condition: ir.Value) -> ir.Value:
        return self.builder.emit(BALLOT, self.mask_type, (self.active, condition))

    def lowest(self, mask: ir.Value) -> ir.Value:
        return self.word(self.builder.unary(cl.ctz, mask))

    def highest(self, mask: ir.Value) -> ir.Value:
        """-1 for an empty mask."""
        zeros = self.word(self.builder.unary(cl.clz, mask))
        return self.builder.binary(op.ISub, ir.constant(ir.i32, self.width - 1), zeros)

    def below(self, mask: ir.Value) -> ir.Value:
        return self.builder.binary(
            op.BitwiseAnd, mask, lanes_below(self.builder, self.lane, mask.type)
        )

    # Moving values.

    def move(self, opcode: int, value: ir.Value, lane: ir.Value | int) -> ir.Value:
        """A primitive on a value of any type, word by word."""
        builder, type = self.builder, value.type
        if isinstance(type, ir.Vector):
            parts = [self.move(opcode, builder.extract(value, n), lane) for n in range(type.count)]
            return builder.construct(type, parts)
        if type is ir.boolean:
            word = builder.select(value, ir.constant(ir.i32, 1), ir.zero(ir.i32))
            return builder.compare(op.INotEqual, self.move(opcode, word, lane), 0)
        if type.size == 8:
            words = builder.bitcast(value, ir.Vector(ir.i32, 2))
            return builder.bitcast(self.move(opcode, words, lane), type)
        bits = ir.Int(8 * type.size)
        word = self.word(builder.bitcast(value, bits))
        if isinstance(lane, int):
            moved = builder.emit(opcode, ir.i32, (self.active, word), (lane,))
        else:
            source = builder.binary(op.BitwiseAnd, self.word(lane), self.width - 1)
            moved = builder.emit(opcode, ir.i32, (self.active, word, source))
        return builder.bitcast(builder.resize(moved, bits, signed=False), type)

    def first(self, _: ir.Instruction, value: ir.Value) -> ir.Value:
        return self.move(READ, value, self.lowest(self.active))

    def relative(self, opcode: int, value: ir.Value, distance: ir.Value) -> ir.Value:
        if opcode == op.BitwiseXor and isinstance(distance, ir.Constant) and distance.bits < 32:
            return self.move(BUTTERFLY, value, distance.bits)
        return self.move(
            SHUFFLE, value, self.builder.binary(opcode, self.lane, self.word(distance))
        )

    def within(self, size: int, value: ir.Value, position: ir.Value) -> ir.Value:
        """Reads from a position in this lane's cluster."""
        binary = self.builder.binary
        start = binary(op.BitwiseAnd, self.lane, -size)
        offset = binary(op.BitwiseAnd, self.word(position), size - 1)
        return self.move(SHUFFLE, value, binary(op.BitwiseOr, start, offset))

    def rotate(
        self, _: ir.Instruction, value: ir.Value, delta: ir.Value, size: ir.Value | None = None
    ) -> ir.Value:
        position = self.builder.binary(op.IAdd, self.lane, self.word(delta))
        return self.within(self.cluster_size(size), value, position)

    def quad_swap(self, _: ir.Instruction, value: ir.Value, direction: ir.Value) -> ir.Value:
        return self.relative(op.BitwiseXor, value, self.builder.binary(op.IAdd, direction, 1))

    # Votes and ballots.

    def elect(self, _: ir.Instruction) -> ir.Value:
        return self.builder.compare(op.IEqual, self.lane, self.lowest(self.active))

    def any(self, _: ir.Instruction, condition: ir.Value) -> ir.Value:
        return self.builder.compare(op.INotEqual, self.ballot(condition), 0)

    def all(self, _: ir.Instruction, condition: ir.Value) -> ir.Value:
        return self.builder.compare(op.IEqual, self.ballot(condition), self.active)

    def all_equal(self, old: ir.Instruction, value: ir.Value) -> ir.Value:
        scalar = value.type.scalar
        equal = op.FOrdEqual if isinstance(scalar, ir.Float) else op.IEqual
        equal = op.LogicalEqual if scalar is ir.boolean else equal
        same = self.builder.compare(equal, value, self.first(old, value))
        if same.type is not ir.boolean:
            same = self.builder.emit(op.All, ir.boolean, (same,))
        return self.all(old, same)

    def ballot_words(self, old: ir.Instruction, condition: ir.Value) -> ir.Value:
        builder = self.builder
        mask = builder.resize(self.ballot(condition), ir.i64, signed=False)
        low, high = self.word(mask), self.word(builder.binary(op.ShiftRightLogical, mask, 32))
        return builder.construct(old.type, (low, high, ir.zero(ir.i32), ir.zero(ir.i32)))

    def mask_of(self, words: ir.Value) -> ir.Value:
        builder = self.builder
        if self.width == 32:
            return builder.extract(words, 0)
        pair = builder.construct(ir.Vector(ir.i32, 2), [builder.extract(words, n) for n in (0, 1)])
        return builder.bitcast(pair, ir.i64)

    def bit(self, _: ir.Instruction, words: ir.Value, lane: ir.Value | None = None) -> ir.Value:
        builder = self.builder
        count = builder.resize(lane or self.lane, self.mask_type, signed=False)
        shifted = builder.binary(op.ShiftRightLogical, self.mask_of(words), count)
        return builder.compare(op.INotEqual, builder.binary(op.BitwiseAnd, shifted, 1), 0)

    def bit_count(self, old: ir.Instruction, words: ir.Value) -> ir.Value:
        builder, (operation,) = self.builder, old.immediates
        mask = self.mask_of(words)
        if operation != GroupOperation.Reduce:
            lanes = lanes_below(builder, self.lane, mask.type)
            if operation == GroupOperation.InclusiveScan:
                lanes = builder.binary(op.IAdd, builder.binary(op.IAdd, lanes, lanes), 1)
            mask = builder.binary(op.BitwiseAnd, mask, lanes)
        return builder.resize(builder.unary(cl.popcount, mask), old.type, signed=False)

    # Reductions and scans.

    def cluster_size(self, size: ir.Value | None) -> int:
        if size is not None and not isinstance(size, ir.Constant):
            raise CompileError("a cluster's size must be a constant", self.builder.location)
        return min(size.bits, self.width) if size else self.width

    def arithmetic(
        self, opcode: int, operation: int, value: ir.Value, cluster: ir.Value | None = None
    ) -> ir.Value:
        builder, (combine, identity) = self.builder, ARITHMETIC[opcode]
        if operation > GroupOperation.ClusteredReduce:
            raise CompileError(
                "partitioned subgroup operations are not supported", builder.location
            )
        size = self.cluster_size(cluster)
        reducing = operation in (GroupOperation.Reduce, GroupOperation.ClusteredReduce)
        whole, some = (self.reduce, self.reduce_some) if reducing else (self.scan, self.scan_some)
        (result,) = builder.if_(
            builder.compare(op.IEqual, self.active, -1),
            lambda: (whole(combine, value, size),),
            lambda: (some(combine, value, size),),
        )
        if operation != GroupOperation.ExclusiveScan:
            return result
        previous = self.highest(self.below(self.active))
        neutral = ir.splat(value.type, identity(8 * value.type.scalar.size))
        is_first = builder.compare(op.SLessThan, previous, 0)
        return builder.select(is_first, neutral, self.move(SHUFFLE, result, previous))

    def reduce(self, combine: int, value: ir.Value, size: int) -> ir.Value:
        for step in range(min(size, 32).bit_length() - 1):
            value = self.builder.binary(combine, value, self.move(BUTTERFLY, value, 1 << step))
        if size <= 32:
            return value
        low, high = (self.move(READ, value, ir.constant(ir.i32, lane)) for lane in (0, 32))
        return self.builder.binary(combine, low, high)

    def scan(self, combine: int, value: ir.Value, size: int) -> ir.Value:
        builder = self.builder
        for step in range(size.bit_length() - 1):
            source = builder.binary(op.ISub, self.lane, 1 << step)
            value = self.absorb(combine, value, source)
        return value

    def absorb(self, combine: int, value: ir.Value, source: ir.Value) -> ir.Value:
        """Puts the value of lane `source` before this one's, unless `source` is negative."""
        builder = self.builder
        total = builder.binary(combine, self.move(SHUFFLE, value, source), value)
        return builder.select(builder.compare(op.SLessThan, source, 0), value, total)

    def cluster(self, size: int) -> ir.Value:
        """The active lanes of this lane's cluster."""
        if size == self.width:
            return self.active
        builder, type = self.builder, self.mask_type
        start = builder.resize(builder.binary(op.BitwiseAnd, self.lane, -size), type, signed=False)
        lanes = builder.binary(op.ShiftLeftLogical, ir.constant(type, (1 << size) - 1), start)
        return builder.binary(op.BitwiseAnd, self.active, lanes)

    def scan_some(self, combine: int, value: ir.Value, size: int) -> ir.Value:
        builder = self.builder

        def step(_: ir.Value, total: ir.Value, link: ir.Value) -> tuple[ir.Value, ir.Value]:
            ended = builder.compare(op.SLessThan, link, 0)
            further = builder.select(ended, link, self.move(SHUFFLE, link, link))
            return self.absorb(combine, total, link), further

        steps = ir.constant(ir.i32, size.bit_length() - 1)
        link = self.highest(self.below(self.cluster(size)))
        result = builder.for_(ir.zero(ir.i32), steps, 1, step, (value, link))[0]
        builder.block.instructions[-1].decorations = {"unroll": 1}
        return result

    def reduce_some(self, combine: int, value: ir.Value, size: int) -> ir.Value:
        last = self.highest(self.cluster(size))
        return self.move(
            READ if size == self.width else SHUFFLE, self.scan_some(combine, value, size), last
        )


def _relative(opcode: int) -> Callable[..., ir.Value]:
    return lambda subgroup, _, value, distance: subgroup.relative(opcode, value, distance)


def _found(find: Callable[[_Subgroup, ir.Value], ir.Value]) -> Callable[..., ir.Value]:
    return lambda subgroup, old, words: subgroup.builder.resize(
        find(subgroup, subgroup.mask_of(words)), old.type, signed=True
    )


# Each takes the subgroup, the old instruction, and its operands after the scope.
_RULES: dict[int, Callable[..., ir.Value]] = {
    op.GroupNonUniformElect: _Subgroup.elect,
    op.GroupNonUniformAll: _Subgroup.all,
    op.GroupNonUniformAny: _Subgroup.any,
    op.GroupNonUniformAllEqual: _Subgroup.all_equal,
    op.GroupNonUniformBroadcast: lambda subgroup, _, *operands: subgroup.move(READ, *operands),
    op.GroupNonUniformBroadcastFirst: _Subgroup.first,
    op.GroupNonUniformBallot: _Subgroup.ballot_words,
    op.GroupNonUniformInverseBallot: _Subgroup.bit,
    op.GroupNonUniformBallotBitExtract: _Subgroup.bit,
    op.GroupNonUniformBallotBitCount: _Subgroup.bit_count,
    op.GroupNonUniformBallotFindLSB: _found(_Subgroup.lowest),
    op.GroupNonUniformBallotFindMSB: _found(_Subgroup.highest),
    op.GroupNonUniformShuffle: lambda subgroup, _, *operands: subgroup.move(SHUFFLE, *operands),
    op.GroupNonUniformShuffleXor: _relative(op.BitwiseXor),
    op.GroupNonUniformShuffleUp: _relative(op.ISub),
    op.GroupNonUniformShuffleDown: _relative(op.IAdd),
    op.GroupNonUniformQuadBroadcast: lambda subgroup, _, *rest: subgroup.within(_QUAD, *rest),
    op.GroupNonUniformQuadSwap: _Subgroup.quad_swap,
    op.GroupNonUniformRotateKHR: _Subgroup.rotate,
}

"""Splits the vectors and aggregates that a predicate chooses into their parts.

Each such value is first rebuilt from its parts by a `CompositeConstruct`. Its users then take the
parts that they need, which folds, and the constructs die. One survives only to feed an operation
that has no meaning part by part, such as an image write. Memory keeps its types, and an entry point
its parameters. Any other function takes its parameters in parts and returns a struct of them.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cache, reduce

from spirula import ir
from spirula.ir import cl, glsl, op
from spirula.ir.effects import EFFECTS, PURE
from spirula.ir.rewrite import Rule, rewrite, substitute
from spirula.passes.dead_code import clean_function

# Pure operations whose lanes depend on each other, or which mean something else for a scalar.
_ACROSS_LANES = frozenset((
    *range(op.MatrixTimesScalar, op.OuterProduct + 1), op.Transpose, op.ImageQuerySize,
    *range(cl.cross, cl.fast_normalize + 1), cl.shuffle, cl.shuffle2, cl.select,
    *range(glsl.PackSnorm4x8, glsl.Refract + 1), glsl.Determinant, glsl.MatrixInverse,
))  # fmt: skip
_COLLECTIVES = frozenset((
    *range(op.GroupIAdd, op.GroupSMax + 1),
    *range(op.GroupNonUniformShuffle, op.GroupNonUniformQuadSwap + 1),
    op.GroupNonUniformBroadcast, op.GroupNonUniformBroadcastFirst, op.GroupNonUniformRotateKHR,
    *range(op.DPdx, op.FwidthCoarse + 1),
))  # fmt: skip
_UNDEFINED_LANE = 0xFFFFFFFF


def scalarize(module: ir.Module, wanted: Callable[[ir.Type], bool] = lambda _: True) -> None:
    """Splits values of each composite type that is `wanted`, or that holds one."""
    splitter = _Splitter(wanted)
    splits = splitter.splits
    chosen = []
    for function in module.functions:
        instructions = function.instructions()
        types = {value.type for value in (*instructions, *function.parameters)}
        types |= {value.type for instruction in instructions for value in instruction.operands}
        types |= {value.type for block in function.blocks for value in block.parameters}
        if splits(function.result) or any(map(splits, types)):
            chosen.append(function)
    for function in chosen:
        function.result = splitter.returned(function.result)
        splitter.split_carried(function)
        if function.blocks:
            opcodes = {instruction.opcode for instruction in function.instructions()}
            rewrite(function, dict.fromkeys(opcodes, splitter.split))
            clean_function(function)


def parts_of(builder: ir.Builder, value: ir.Value) -> list[ir.Value]:
    return [builder.extract(value, index) for index in range(value.type.member_count)]


def lanes_of(builder: ir.Builder, value: ir.Value) -> list[ir.Value]:
    return parts_of(builder, value) if isinstance(value.type, ir.Vector) else [value]


def _lane(builder: ir.Builder, value: ir.Value, index: int) -> ir.Value:
    return builder.extract(value, index) if isinstance(value.type, ir.Vector) else value


class _Splitter:
    def __init__(self, wanted: Callable[[ir.Type], bool]) -> None:
        @cache
        def splits(type: ir.Type) -> bool:
            if not type.member_count:
                return False
            members = type.members if isinstance(type, ir.Struct) else (type.member(0),)
            return wanted(type) or any(map(splits, members))

        self.splits: Callable[[ir.Type], bool] = splits
        self.replaced: dict[ir.Value, ir.Value] = {}
        self.rules: dict[int, Rule] = {
            **RULES,
            op.Load: lambda builder, load: self.load(builder, load, load.type, 0),
            op.Store: lambda builder, store: self.store(builder, store, store.operands[1], 0),
            op.Select: lambda builder, select: self.select(builder, *select.operands),
            op.FunctionCall: self.call,
            op.ReturnValue: self.return_value,
        }

    def leaf_types(self, type: ir.Type) -> list[ir.Type]:
        if not self.splits(type):
            return [type]
        return [leaf for k in range(type.member_count) for leaf in self.leaf_types(type.member(k))]

    def leaves(self, builder: ir.Builder, values: Sequence[ir.Value]) -> tuple[ir.Value, ...]:
        found: list[ir.Value] = []
        for value in values:
            split = self.splits(value.type)
            found += self.leaves(builder, parts_of(builder, value)) if split else (value,)
        return tuple(found)

    def join(self, builder: ir.Builder, type: ir.Type, leaves: Iterator[ir.Value]) -> ir.Value:
        if not self.splits(type):
            return next(leaves)
        parts = [self.join(builder, type.member(k), leaves) for k in range(type.member_count)]
        return builder.construct(type, parts)

    def returned(self, type: ir.Type) -> ir.Type:
        return ir.Struct(self.leaf_types(type)) if self.splits(type) else type

    # Values that travel along edges.

    def split_carried(self, function: ir.Function) -> None:
        self.replaced = {}
        builder = ir.Builder(ir.Block())
        if not function.entry:
            function.parameters = self.receive(builder, function.parameters)
        for block in function.blocks:
            self.split_block(block)
        if function.blocks:
            function.body.instructions[:0] = builder.block.instructions
        for block in function.blocks:
            for source, values in block.incoming.items():
                terminator = source.instructions.pop()
                block.incoming[source] = self.leaves(ir.Builder(source), values)
                source.instructions.append(terminator)
        substitute(function.blocks, self.replaced)

    def receive(self, builder: ir.Builder, parameters: list[ir.Parameter]) -> list[ir.Parameter]:
        found = []
        for parameter in parameters:
            if self.splits(parameter.type):
                leaves = [ir.Parameter(type) for type in self.leaf_types(parameter.type)]
                self.replaced[parameter] = self.join(builder, parameter.type, iter(leaves))
                found += leaves
            else:
                found.append(parameter)
        return found

    def split_block(self, block: ir.Block) -> None:
        instructions, block.instructions = block.instructions, []
        builder = ir.Builder(block)
        block.parameters = self.receive(builder, block.parameters)
        for instruction in instructions:
            if instruction.opcode in (op.Exit, op.Continue, op.Loop):
                instruction.operands = self.leaves(builder, instruction.operands)
            block.instructions.append(instruction)
            if isinstance(instruction, ir.Construct):
                instruction.results = self.receive(builder, instruction.results)
                for region in instruction.regions:
                    self.split_block(region)

    # Operations.

    def split(self, builder: ir.Builder, instruction: ir.Instruction) -> ir.Value | None:
        splits, opcode = self.splits, instruction.opcode
        if not splits(instruction.type) and not any(splits(v.type) for v in instruction.operands):
            return instruction
        if opcode in (op.Load, op.Store) and not _addresses_bytes(instruction.operands[0]):
            return instruction
        if opcode in self.rules:
            return self.rules[opcode](builder, instruction)
        if opcode in _COLLECTIVES or (EFFECTS.get(opcode) == PURE and opcode not in _ACROSS_LANES):
            return lane_by_lane(builder, instruction)
        return instruction

    def load(self, builder: ir.Builder, load: ir.Instruction, type: ir.Type, at: int) -> ir.Value:
        if not self.splits(type):
            pointer = builder.ptr_add(load.operands[0], at)
            return builder.load(type, pointer, math.gcd(load.immediates[0], at), load.flags)
        parts = [
            self.load(builder, load, type.member(index), at + type.offset(index))
            for index in range(type.member_count)
        ]
        return builder.construct(type, parts)

    def store(self, builder: ir.Builder, store: ir.Instruction, value: ir.Value, at: int) -> None:
        if self.splits(value.type):
            for index, part in enumerate(parts_of(builder, value)):
                self.store(builder, store, part, at + value.type.offset(index))
        else:
            pointer = builder.ptr_add(store.operands[0], at)
            builder.store(pointer, value, math.gcd(store.immediates[0], at), store.flags)

    def select(
        self, builder: ir.Builder, condition: ir.Value, yes: ir.Value, no: ir.Value
    ) -> ir.Value:
        if not self.splits(yes.type) and not self.splits(condition.type):
            return builder.select(condition, yes, no)
        pairs = enumerate(zip(parts_of(builder, yes), parts_of(builder, no), strict=True))
        parts = [self.select(builder, _lane(builder, condition, k), *pair) for k, pair in pairs]
        return builder.construct(yes.type, parts)

    def call(self, builder: ir.Builder, call: ir.Instruction) -> ir.Value:
        arguments = self.leaves(builder, call.operands)
        result = builder.append(op.FunctionCall, self.returned(call.type), arguments)
        if not self.splits(call.type):
            return result
        return self.join(builder, call.type, iter(parts_of(builder, result)))

    def return_value(self, builder: ir.Builder, instruction: ir.Instruction) -> None:
        type = self.returned(instruction.operands[0].type)
        builder.return_(builder.construct(type, self.leaves(builder, instruction.operands)))


def _addresses_bytes(pointer: ir.Value) -> bool:
    return isinstance(pointer.type, ir.Pointer) and pointer.type.pointee is None


def lane_by_lane(builder: ir.Builder, old: ir.Instruction) -> ir.Value:
    def lane(type: ir.Type, index: int) -> ir.Value:
        operands = tuple([_lane(builder, value, index) for value in old.operands])
        if not old.decorations:
            return builder.emit(old.opcode, type, operands, old.immediates, old.flags)
        new = builder.append(old.opcode, type, operands, old.immediates, old.flags)
        new.decorations = dict(old.decorations)
        return new

    type = old.type
    if isinstance(type, ir.Vector):
        return builder.construct(type, [lane(type.element, k) for k in range(type.count)])
    if isinstance(type, ir.Struct) and isinstance(type.members[0], ir.Vector):
        # An operation with two results, such as a sum and its carry.
        pair = ir.Struct([member.scalar for member in type.members])
        pairs = [lane(pair, index) for index in range(type.members[0].count)]
        members = [
            builder.construct(member, [builder.extract(each, index) for each in pairs])
            for index, member in enumerate(type.members)
        ]
        return builder.construct(type, members)
    return old


def _construct(builder: ir.Builder, old: ir.Instruction) -> ir.Value:
    if not isinstance(old.type, ir.Vector):
        return old
    return builder.construct(
        old.type, [v for part in old.operands for v in lanes_of(builder, part)]
    )


def _extract(builder: ir.Builder, old: ir.Instruction) -> ir.Value:
    return reduce(builder.extract, old.immediates, old.operands[0])


def _insert(builder: ir.Builder, old: ir.Instruction) -> ir.Value:
    def into(whole: ir.Value, path: Sequence[int]) -> ir.Value:
        if not path:
            return old.operands[0]
        parts = parts_of(builder, whole)
        parts[path[0]] = into(parts[path[0]], path[1:])
        return builder.construct(whole.type, parts)

    return into(old.operands[1], old.immediates)


def _shuffle(builder: ir.Builder, old: ir.Instruction) -> ir.Value:
    first, second = old.operands
    count = first.type.lanes

    def pick(index: int) -> ir.Value:
        if index == _UNDEFINED_LANE:
            return ir.undefined(old.type.scalar)
        if index < count:
            return builder.extract(first, index)
        return builder.extract(second, index - count)

    return builder.construct(old.type, [pick(index) for index in old.immediates])


def _extract_dynamic(builder: ir.Builder, old: ir.Instruction) -> ir.Value:
    vector, index = old.operands
    found, *others = parts_of(builder, vector)
    for position, lane in enumerate(others, 1):
        found = builder.select(builder.compare(op.IEqual, index, position), lane, found)
    return found


def _insert_dynamic(builder: ir.Builder, old: ir.Instruction) -> ir.Value:
    vector, value, index = old.operands
    lanes = [
        builder.select(builder.compare(op.IEqual, index, position), value, lane)
        for position, lane in enumerate(parts_of(builder, vector))
    ]
    return builder.construct(old.type, lanes)


def _bitcast(builder: ir.Builder, old: ir.Instruction) -> ir.Value:
    source, target = old.operands[0].type.scalar, old.type.scalar
    if source.size == target.size:
        return lane_by_lane(builder, old)
    before, after = ir.Int(source.size * 8), ir.Int(target.size * 8)
    to_bits = op.ConvertPtrToU if isinstance(source, ir.Pointer) else op.Bitcast
    from_bits = op.ConvertUToPtr if isinstance(target, ir.Pointer) else op.Bitcast
    words = [builder.emit(to_bits, before, (lane,)) for lane in lanes_of(builder, old.operands[0])]
    lanes = []
    for start in range(0, before.width * len(words), after.width):
        index, shift = divmod(start, before.width)
        low = builder.binary(op.ShiftRightLogical, words[index], shift)
        bits = builder.resize(low, after, signed=False)
        for step in range(1, after.width // before.width):
            high = builder.resize(words[index + step], after, signed=False)
            high = builder.binary(op.ShiftLeftLogical, high, step * before.width)
            bits = builder.binary(op.BitwiseOr, bits, high)
        lanes.append(builder.emit(from_bits, target, (bits,)))
    return builder.construct(old.type, lanes) if len(lanes) > 1 else lanes[0]


def combine(builder: ir.Builder, opcode: int, values: Sequence[ir.Value]) -> ir.Value:
    return reduce(lambda left, right: builder.binary(opcode, left, right), values)


def _dot(builder: ir.Builder, old: ir.Instruction) -> ir.Value:
    pairs = zip(*(parts_of(builder, vector) for vector in old.operands), strict=True)
    return combine(builder, op.FAdd, [builder.binary(op.FMul, *pair) for pair in pairs])


def _scale(builder: ir.Builder, old: ir.Instruction) -> ir.Value:
    vector, factor = old.operands
    lanes = [builder.binary(op.FMul, lane, factor) for lane in parts_of(builder, vector)]
    return builder.construct(old.type, lanes)


RULES: dict[int, Rule] = {
    op.CompositeConstruct: _construct,
    op.CompositeExtract: _extract,
    op.CompositeInsert: _insert,
    op.CopyObject: lambda _, old: old.operands[0],
    op.VectorShuffle: _shuffle,
    op.VectorExtractDynamic: _extract_dynamic,
    op.VectorInsertDynamic: _insert_dynamic,
    op.Bitcast: _bitcast,
    op.Any: lambda builder, old: combine(builder, op.LogicalOr, parts_of(builder, *old.operands)),
    op.All: lambda builder, old: combine(builder, op.LogicalAnd, parts_of(builder, *old.operands)),
    op.Dot: _dot,
    op.VectorTimesScalar: _scale,
}

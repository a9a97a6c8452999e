"""The link pass's rules for OpenCL's vector loads, stores, shuffles and selects, and for the
functions that give a second result through a pointer."""

from __future__ import annotations

import math
from functools import partial

from spirula import ir
from spirula.ir import cl, op
from spirula.ir.rewrite import Rule
from spirula.passes.bits import integer_of
from spirula.passes.builtin.conversions import round_float
from spirula.passes.builtin.link import call_library, fit
from spirula.passes.scalarize import lanes_of


def _whole(builder: ir.Builder, type: ir.Type, parts: list[ir.Value]) -> ir.Value:
    return builder.construct(type, parts) if type.lanes > 1 else parts[0]


def _element_pointers(
    builder: ir.Builder, old: ir.Instruction, element: ir.Type, count: int
) -> list[ir.Value]:
    """The addresses that a load or store touches. Its last operands are an offset and a pointer."""
    offset, pointer = old.operands[-2:]
    padded = count == 3 and old.opcode in (cl.vloada_halfn, cl.vstorea_halfn, cl.vstorea_halfn_r)
    start = builder.ptr_add(pointer, offset, element.size * (count + padded))
    return [builder.ptr_add(start, lane, element.size) for lane in range(count)]


def _load(builder: ir.Builder, old: ir.Instruction) -> ir.Value:
    type = old.type.scalar
    stored = type if old.opcode == cl.vloadn else ir.f16
    pointers = _element_pointers(builder, old, stored, old.type.lanes)
    return _whole(
        builder, old.type, [fit(builder, builder.load(stored, p), type) for p in pointers]
    )


def _store(builder: ir.Builder, old: ir.Instruction) -> None:
    values = lanes_of(builder, old.operands[0])
    if old.opcode != cl.vstoren:
        builder.float_flags = ir.EXACT
        rounding = old.immediates[0] if old.immediates else None
        values = [round_float(builder, value, ir.f16, rounding) for value in values]
    pointers = _element_pointers(builder, old, values[0].type, len(values))
    for pointer, value in zip(pointers, values, strict=True):
        builder.store(pointer, value)


def _shuffle(builder: ir.Builder, old: ir.Instruction) -> ir.Value:
    *vectors, mask = old.operands
    sources = [lane for vector in vectors for lane in lanes_of(builder, vector)]

    def pick(index: ir.Value) -> ir.Value:
        # Each bit of the index halves the candidates, and higher bits are ignored.
        candidates, bit = sources, 1
        while len(candidates) > 1:
            odd = builder.compare(op.INotEqual, builder.binary(op.BitwiseAnd, index, bit), 0)
            pairs = zip(candidates[::2], [*candidates[1::2], candidates[-1]], strict=False)
            candidates, bit = [builder.select(odd, high, low) for low, high in pairs], 2 * bit
        return candidates[0]

    return _whole(builder, old.type, [pick(index) for index in lanes_of(builder, mask)])


def _select(builder: ir.Builder, old: ir.Instruction) -> ir.Value:
    """A vector's condition is each lane's top bit, and a scalar's is the whole number."""
    no, yes, condition = (lanes_of(builder, operand) for operand in old.operands)
    test = op.SLessThan if len(condition) > 1 else op.INotEqual
    triples = zip(condition, yes, no, strict=True)
    parts = [builder.select(builder.compare(test, c, 0), a, b) for c, a, b in triples]
    return _whole(builder, old.type, parts)


def _bit_select(builder: ir.Builder, old: ir.Instruction) -> ir.Value:
    def mix(*values: ir.Value) -> ir.Value:
        no, yes, mask = (builder.bitcast(value, integer_of(value.type)) for value in values)
        changes = builder.binary(op.BitwiseAnd, builder.binary(op.BitwiseXor, no, yes), mask)
        return builder.bitcast(builder.binary(op.BitwiseXor, no, changes), old.type.scalar)

    return _whole(builder, old.type, list(map(mix, *(lanes_of(builder, v) for v in old.operands))))


def _two_results(path: str, integer: bool, builder: ir.Builder, old: ir.Instruction) -> ir.Value:
    *operands, pointer = old.operands
    pair = ir.Struct((old.type, old.type.with_scalar(ir.i32) if integer else old.type))
    results = call_library(builder, path, pair, operands)
    for index, lane in enumerate(lanes_of(builder, builder.extract(results, 1))):
        builder.store(builder.ptr_add(pointer, index, lane.type.size), lane)
    return builder.extract(results, 0)


RULES: dict[int, Rule] = {
    **dict.fromkeys((cl.vloadn, cl.vload_half, cl.vload_halfn, cl.vloada_halfn), _load),
    **dict.fromkeys((cl.vstoren, cl.vstore_half, cl.vstore_halfn, cl.vstorea_halfn), _store),
    **dict.fromkeys((cl.vstore_half_r, cl.vstore_halfn_r, cl.vstorea_halfn_r), _store),
    cl.shuffle: _shuffle,
    cl.shuffle2: _shuffle,
    cl.select: _select,
    cl.bitselect: _bit_select,
    cl.prefetch: lambda builder, old: None,
    cl.nan: lambda builder, old: ir.splat(old.type, math.nan),
    cl.fract: partial(_two_results, "floats.fract", False),
    cl.modf: partial(_two_results, "floats.modf", False),
    cl.frexp: partial(_two_results, "floats.frexp", True),
    cl.sincos: partial(_two_results, "trigonometric.sincos", False),
    cl.remquo: partial(_two_results, "remainders.remquo", True),
    cl.lgamma_r: partial(_two_results, "special.lgamma_r", True),
}

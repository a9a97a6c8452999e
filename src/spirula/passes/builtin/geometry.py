"""The link pass's rules for operations across a vector's lanes: geometry and packing."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from spirula import ir
from spirula.ir import cl, glsl, op
from spirula.ir.rewrite import Rule
from spirula.passes import bits, scalarize
from spirula.passes.builtin import texels
from spirula.passes.builtin.link import call_library, fit
from spirula.passes.scalarize import combine, lanes_of

Lanes = Sequence[ir.Value]


def _on_lanes(compute: Callable[..., Lanes]) -> Rule:
    """A rule from a function of each operand's lanes. float16 is computed in float32."""

    def rule(builder: ir.Builder, old: ir.Instruction) -> ir.Value:
        type = ir.f32 if old.type.scalar is ir.f16 else old.type.scalar
        operands = [[fit(builder, x, type) for x in lanes_of(builder, v)] for v in old.operands]
        results = [fit(builder, x, old.type.scalar) for x in compute(builder, *operands)]
        return builder.construct(old.type, results) if len(results) > 1 else results[0]

    return rule


def _each(builder: ir.Builder, opcode: int, left: Lanes, right: Lanes) -> Lanes:
    return [builder.binary(opcode, a, b) for a, b in zip(left, right, strict=True)]


def _scaled(builder: ir.Builder, vector: Lanes, factor: ir.Value) -> Lanes:
    return [builder.binary(op.FMul, lane, factor) for lane in vector]


def _dot(builder: ir.Builder, left: Lanes, right: Lanes) -> ir.Value:
    return combine(builder, op.FAdd, _each(builder, op.FMul, left, right))


def _cross(builder: ir.Builder, a: Lanes, b: Lanes) -> Lanes:
    forward = _each(builder, op.FMul, (a[1], a[2], a[0]), (b[2], b[0], b[1]))
    backward = _each(builder, op.FMul, (a[2], a[0], a[1]), (b[1], b[2], b[0]))
    return [*_each(builder, op.FSub, forward, backward), *(ir.zero(w.type) for w in a[3:])]


def _fast_length(builder: ir.Builder, vector: Lanes) -> Lanes:
    if len(vector) == 1:
        return [builder.unary(cl.fabs, vector[0])]
    return [builder.unary(cl.sqrt, _dot(builder, vector, vector))]


def _largest(builder: ir.Builder, vector: Lanes) -> ir.Value:
    return combine(builder, cl.fmax, [builder.unary(cl.fabs, lane) for lane in vector])


def _moderated(builder: ir.Builder, vector: Lanes) -> tuple[Lanes, ir.Value]:
    """The vector scaled so that its squares are safe, and the factor that undoes that."""
    pair = ir.Struct((vector[0].type,) * 2)
    factors = call_library(builder, "power.safe_scale", pair, (_largest(builder, vector),))
    return _scaled(builder, vector, builder.extract(factors, 0)), builder.extract(factors, 1)


def _length(builder: ir.Builder, vector: Lanes) -> Lanes:
    moderate, inverse = _moderated(builder, vector)
    return _scaled(builder, _fast_length(builder, moderate), inverse)


def _distance(length: Callable[..., Lanes], builder: ir.Builder, a: Lanes, b: Lanes) -> Lanes:
    return length(builder, _each(builder, op.FSub, a, b))


def _unit(builder: ir.Builder, vector: Lanes) -> Lanes:
    square = _dot(builder, vector, vector)
    return _scaled(builder, vector, builder.unary(cl.rsqrt, square))


def _fast_normalize(builder: ir.Builder, vector: Lanes) -> Lanes:
    """OpenCL's leaves a zero vector as it is."""
    zero = builder.compare(op.FOrdEqual, _dot(builder, vector, vector), 0.0)
    pairs = zip(vector, _unit(builder, vector), strict=True)
    return [builder.select(zero, lane, unit) for lane, unit in pairs]


def _normalize(builder: ir.Builder, vector: Lanes) -> Lanes:
    largest = _largest(builder, vector)
    finite = [call_library(builder, "common.direction", x.type, (x, largest)) for x in vector]
    return _fast_normalize(builder, _moderated(builder, finite)[0])


def _face_forward(builder: ir.Builder, normal: Lanes, incident: Lanes, reference: Lanes) -> Lanes:
    facing = builder.compare(op.FOrdLessThan, _dot(builder, reference, incident), 0.0)
    return [builder.select(facing, lane, builder.unary(op.FNegate, lane)) for lane in normal]


def _reflect(builder: ir.Builder, incident: Lanes, normal: Lanes) -> Lanes:
    twice = builder.binary(op.FMul, _dot(builder, normal, incident), 2.0)
    return _each(builder, op.FSub, incident, _scaled(builder, normal, twice))


def _refract(builder: ir.Builder, incident: Lanes, normal: Lanes, ratios: Lanes) -> Lanes:
    (ratio,), cosine = ratios, _dot(builder, normal, incident)
    one = ir.constant(ratio.type, 1)
    sine_squared = builder.binary(op.FSub, one, builder.binary(op.FMul, cosine, cosine))
    k = builder.binary(op.FSub, one, combine(builder, op.FMul, (ratio, ratio, sine_squared)))
    along = builder.binary(
        op.FAdd, builder.binary(op.FMul, ratio, cosine), builder.unary(cl.sqrt, k)
    )
    bent = _each(
        builder, op.FSub, _scaled(builder, incident, ratio), _scaled(builder, normal, along)
    )
    reflected = builder.compare(op.FOrdLessThan, k, 0.0)
    return [builder.select(reflected, ir.zero(lane.type), lane) for lane in bent]


def _pack(encode: Callable[..., ir.Value], builder: ir.Builder, old: ir.Instruction) -> ir.Value:
    values = lanes_of(builder, old.operands[0])
    piece = ir.Int(8 * old.type.size // len(values))
    return bits.join(builder, [encode(builder, value, piece) for value in values], old.type)


def _unpack(decode: Callable[..., ir.Value], builder: ir.Builder, old: ir.Instruction) -> ir.Value:
    (word,) = old.operands
    pieces = bits.split(builder, word, ir.Int(8 * word.type.size // old.type.lanes))
    return builder.construct(old.type, [decode(builder, piece) for piece in pieces])


def _to_half(builder: ir.Builder, value: ir.Value, piece: ir.Type) -> ir.Value:
    return builder.bitcast(fit(builder, value, ir.f16), piece)


def _from_half(builder: ir.Builder, piece: ir.Value) -> ir.Value:
    return fit(builder, builder.bitcast(piece, ir.f16), ir.f32)


RULES: dict[int, Rule] = {
    **{
        opcode: scalarize.RULES[opcode] for opcode in (op.Any, op.All, op.Dot, op.VectorTimesScalar)
    },
    cl.cross: _on_lanes(_cross),
    cl.length: _on_lanes(_length),
    cl.fast_length: _on_lanes(_fast_length),
    cl.distance: _on_lanes(partial(_distance, _length)),
    cl.fast_distance: _on_lanes(partial(_distance, _fast_length)),
    cl.normalize: _on_lanes(_normalize),
    cl.fast_normalize: _on_lanes(_fast_normalize),
    glsl.Normalize: _on_lanes(_unit),
    glsl.FaceForward: _on_lanes(_face_forward),
    glsl.Reflect: _on_lanes(_reflect),
    glsl.Refract: _on_lanes(_refract),
    glsl.PackSnorm4x8: partial(_pack, partial(texels.quantize, signed=True)),
    glsl.PackSnorm2x16: partial(_pack, partial(texels.quantize, signed=True)),
    glsl.PackUnorm4x8: partial(_pack, partial(texels.quantize, signed=False)),
    glsl.PackUnorm2x16: partial(_pack, partial(texels.quantize, signed=False)),
    glsl.PackHalf2x16: partial(_pack, _to_half),
    glsl.PackDouble2x32: partial(_pack, lambda _, value, piece: value),
    glsl.UnpackSnorm4x8: partial(_unpack, partial(texels.normalize, signed=True)),
    glsl.UnpackSnorm2x16: partial(_unpack, partial(texels.normalize, signed=True)),
    glsl.UnpackUnorm4x8: partial(_unpack, partial(texels.normalize, signed=False)),
    glsl.UnpackUnorm2x16: partial(_unpack, partial(texels.normalize, signed=False)),
    glsl.UnpackHalf2x16: partial(_unpack, _from_half),
    glsl.UnpackDouble2x32: partial(_unpack, lambda _, piece: piece),
}

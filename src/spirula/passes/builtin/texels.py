"""Builds the loads and stores of one texel of a software image.

A texel is four float32 or four 32 or 64-bit integers. Missing channels read as 0, 0, 0, 1.
Where the format is not a constant, the code chooses among all formats as it runs.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from spirula import ir
from spirula.ir import op
from spirula.passes.bits import integer_of, to_integer
from spirula.passes.builtin.link import call_library
from spirula.spirv.tables.enums import ImageChannelDataType as Channel

# A format's code: the channel type, the number of channels, and whether four channels lie side by
# side at an address that is a multiple of their size.
TYPE_MASK = 0xFF
CHANNELS_SHIFT = 8
PACKED = 1 << 11
# A channel type that Vulkan has, and OpenCL has no number for.
INT64 = 0xFF


class _Storage(NamedTuple):
    type: ir.Number
    signed: bool
    channel_types: tuple[int, ...]


_STORAGES = (
    _Storage(ir.i8, False, (Channel.UnormInt8, Channel.UnsignedInt8)),
    _Storage(ir.i8, True, (Channel.SnormInt8, Channel.SignedInt8)),
    _Storage(ir.i16, False, (Channel.UnormInt16, Channel.UnsignedInt16)),
    _Storage(ir.i16, True, (Channel.SnormInt16, Channel.SignedInt16)),
    _Storage(ir.i32, False, (Channel.UnsignedInt32,)),
    _Storage(ir.i32, True, (Channel.SignedInt32,)),
    _Storage(ir.i64, True, (INT64,)),
    _Storage(ir.f16, True, (Channel.HalfFloat,)),
    _Storage(ir.f32, True, (Channel.Float,)),
)


class Place(NamedTuple):
    """Where a texel is. `step` is the bytes between channels. It is used only if `inside`."""

    pointer: ir.Value
    step: ir.Value
    format: ir.Value
    inside: ir.Value


def branch(
    builder: ir.Builder,
    condition: ir.Value,
    then: Callable[[], Sequence[ir.Value]],
    otherwise: Callable[[], Sequence[ir.Value]] = tuple,
) -> Sequence[ir.Value]:
    """An `If`, or only one side of it when the condition is a constant."""
    if isinstance(condition, ir.Constant):
        return then() if condition.value else otherwise()
    return builder.if_(condition, then, otherwise)


def channel_count(builder: ir.Builder, format: ir.Value) -> ir.Value:
    shifted = builder.binary(op.ShiftRightLogical, format, CHANNELS_SHIFT)
    return builder.binary(op.BitwiseAnd, shifted, 7)


def has_size(builder: ir.Builder, format: ir.Value, size: int) -> ir.Value:
    """Whether a channel takes `size` bytes."""
    sizes = _for_storage(builder, format, lambda storage: [ir.constant(ir.i32, storage.type.size)])
    return builder.compare(op.IEqual, sizes[0], size)


def channel_type(texel: ir.Type) -> ir.Type:
    """The type that `load` gives and `store` takes, for a kernel's texel."""
    if isinstance(texel.scalar, ir.Float):
        return ir.f32
    return ir.i64 if texel.scalar is ir.i64 else ir.i32


def _has_channel(builder: ir.Builder, place: Place, channel: int) -> ir.Value:
    if channel == 0:
        return ir.true
    return builder.compare(op.UGreaterThan, channel_count(builder, place.format), channel)


def _is_packed(place: Place) -> bool:
    return isinstance(place.format, ir.Constant) and bool(place.format.bits & PACKED)


def _for_storage(
    builder: ir.Builder, format: ir.Value, body: Callable[[_Storage], Sequence[ir.Value]]
) -> Sequence[ir.Value]:
    channel_type = builder.binary(op.BitwiseAnd, format, TYPE_MASK)
    if isinstance(channel_type, ir.Constant):
        return body(next(s for s in _STORAGES if channel_type.bits in s.channel_types))
    cases = tuple(storage.channel_types for storage in _STORAGES[:-1])
    match = builder.begin(op.Match, (channel_type,), cases)
    for storage in _STORAGES:
        builder.enter_region(match)
        builder.exit(match, body(storage))
        builder.leave()
    return match.results


def normalize(builder: ir.Builder, value: ir.Value, signed: bool) -> ir.Value:
    """An 8 or 16-bit integer as a float32 in [0, 1], or in [-1, 1] if it is signed."""
    largest = ir.constant(ir.f32, (1 << 8 * value.type.size - signed) - 1)
    whole = builder.emit(op.ConvertSToF, ir.f32, (builder.resize(value, ir.i32, signed),))
    return call_library(builder, "images.from_normalized", ir.f32, (whole, largest))


def quantize(builder: ir.Builder, value: ir.Value, type: ir.Type, signed: bool) -> ir.Value:
    """The reverse of `normalize`. It saturates, and NaN gives 0."""
    limits = ir.constant(ir.f32, -signed), ir.constant(ir.f32, (1 << 8 * type.size - signed) - 1)
    whole = call_library(builder, "images.to_normalized", ir.i32, (value, *limits))
    return builder.resize(whole, type, signed)


def _reinterpret(builder: ir.Builder, value: ir.Value, type: ir.Type, signed: bool) -> ir.Value:
    bits = builder.resize(to_integer(builder, value), integer_of(type), signed)
    return builder.bitcast(bits, type)


def _decode(builder: ir.Builder, raw: ir.Value, signed: bool, type: ir.Type) -> ir.Value:
    if raw.type is ir.f16:
        raw = builder.emit(op.FConvert, ir.f32, (raw,))
    if raw.type.size < 4 and type is ir.f32:
        return normalize(builder, raw, signed)
    return _reinterpret(builder, raw, type, signed)


def _encode(builder: ir.Builder, value: ir.Value, storage: _Storage) -> ir.Value:
    type, signed = storage.type, storage.signed
    if type.size >= 4:
        return _reinterpret(builder, value, type, signed)
    if type is ir.f16:
        return builder.emit(op.FConvert, type, (_reinterpret(builder, value, ir.f32, signed),))
    if value.type is ir.f32:
        return quantize(builder, value, type, signed)
    return builder.emit(op.SConvert if signed else op.UConvert, type, (value,), (), ir.SATURATE)


def _channel_pointer(builder: ir.Builder, place: Place, channel: int) -> ir.Value:
    return builder.ptr_add(place.pointer, builder.binary(op.IMul, place.step, channel))


def load(builder: ir.Builder, place: Place, type: ir.Type) -> Sequence[ir.Value]:
    """The four channels as `type`. Outside the image they are the border's."""

    def load_as(storage: _Storage) -> Sequence[ir.Value]:
        if _is_packed(place):
            whole = builder.load(ir.Vector(storage.type, 4), place.pointer)
            raws = [builder.extract(whole, channel) for channel in range(4)]
            return [_decode(builder, raw, storage.signed, type) for raw in raws]
        return [load_channel(storage, channel) for channel in range(4)]

    def load_channel(storage: _Storage, channel: int) -> ir.Value:
        def present() -> Sequence[ir.Value]:
            raw = builder.load(storage.type, _channel_pointer(builder, place, channel))
            return (_decode(builder, raw, storage.signed, type),)

        absent = (ir.constant(type, channel == 3),)
        return branch(builder, _has_channel(builder, place, channel), present, lambda: absent)[0]

    def border() -> Sequence[ir.Value]:
        zero = ir.zero(type)
        alpha = builder.select(_has_channel(builder, place, 3), zero, ir.constant(type, 1))
        return zero, zero, zero, alpha

    return branch(
        builder, place.inside, lambda: _for_storage(builder, place.format, load_as), border
    )


def store(builder: ir.Builder, place: Place, channels: Sequence[ir.Value]) -> None:
    """Stores the channels that the image has, and nothing outside it."""

    def store_as(storage: _Storage) -> Sequence[ir.Value]:
        if _is_packed(place):
            raws = [_encode(builder, value, storage) for value in channels]
            builder.store(place.pointer, builder.construct(ir.Vector(storage.type, 4), raws))
            return ()
        for channel in range(4):
            store_channel(storage, channel)
        return ()

    def store_channel(storage: _Storage, channel: int) -> None:
        def present() -> Sequence[ir.Value]:
            raw = _encode(builder, channels[channel], storage)
            builder.store(_channel_pointer(builder, place, channel), raw)
            return ()

        branch(builder, _has_channel(builder, place, channel), present)

    branch(builder, place.inside, lambda: _for_storage(builder, place.format, store_as))

"""A PS's exports: depth, stencil and sample mask, each colour, or else a null export.

A colour goes out as four words, or as two that each hold a pair of 16-bit channels. The
attachment's format decides, and the driver must name the same choice in SPI_SHADER_COL_FORMAT.
"""

from __future__ import annotations

from collections.abc import Sequence

from spirula import ir
from spirula.errors import CompileError
from spirula.ir import cl
from spirula.passes.graphics.hardware import Outputs, Shader, compute, export, perform, to_word
from spirula.passes.graphics.interface import LOCATION, SECOND_SOURCE, Word
from spirula.passes.graphics.state import MOST_COLORS, Format, parse_format
from spirula.spirv.tables.enums import BuiltIn

_DEPTH_TARGET, _NULL_TARGET = 8, 9
_DEPTH_CHANNELS = (BuiltIn.FragDepth, BuiltIn.FragStencilRefEXT, BuiltIn.SampleMask)
_BY_CHANNELS = {1: "32_R", 2: "32_GR", 3: "32_ABGR", 4: "32_ABGR"}
# The intrinsic that packs two channels for each export format, and the type of the pair.
_PACKERS = {
    "FP16_ABGR": ("cvt.pkrtz", ir.f16),
    "UNORM16_ABGR": ("cvt.pknorm.u16", ir.i16),
    "SNORM16_ABGR": ("cvt.pknorm.i16", ir.i16),
    "UINT16_ABGR": ("cvt.pk.u16", ir.i16),
    "SINT16_ABGR": ("cvt.pk.i16", ir.i16),
}

Channels = Sequence[ir.Value | None]


def export_format(format: Format) -> str:
    widest = max(format.bits)
    if widest > 16:
        return _BY_CHANNELS[len(format.bits)]
    if format.is_integer or (widest == 16 and format.numeric in ("UNORM", "SNORM")):
        return f"{format.numeric}16_ABGR"
    return "FP16_ABGR"


def _clamped(builder: ir.Builder, word: ir.Value, format: Format, channel: int) -> ir.Value:
    """The hardware cuts an integer to its attachment's width rather than clamping it."""
    value = builder.bitcast(word, ir.i32)
    bits = format.bits[format.channels.find("RGBA"[channel])]
    if bits >= 16:
        return value
    if format.numeric == "UINT":
        return builder.binary(cl.u_min, value, (1 << bits) - 1)
    return builder.binary(
        cl.s_max, builder.binary(cl.s_min, value, (1 << bits - 1) - 1), -(1 << bits - 1)
    )


def _pair(builder: ir.Builder, channels: Channels, start: int, format: Format) -> ir.Value | None:
    low, high = channels[start : start + 2]
    if not (low or high):
        return None
    name, half = _PACKERS[export_format(format)]
    if all(value is None or value.type is half is ir.f16 for value in (low, high)):
        return builder.construct(
            ir.Vector(half, 2), [value or ir.undefined(half) for value in (low, high)]
        )
    words = [
        to_word(builder, v, format.numeric == "SINT") if v else ir.zero(ir.f32) for v in (low, high)
    ]
    if format.is_integer:
        words = [_clamped(builder, word, format, start + k) for k, word in enumerate(words)]
    return compute(builder, name, ir.Vector(half, 2), *words)


def _export_color(
    shader: Shader, target: int, channels: Channels, format: Format, last: bool
) -> None:
    builder = shader.builder
    if export_format(format) not in _PACKERS:
        kept = channels if len(format.bits) > 2 else channels[: len(format.bits)]
        words = [value and to_word(builder, value, format.numeric == "SINT") for value in kept]
        export(builder, target, words, last, last)
        return
    pairs = [_pair(builder, channels, start, format) for start in (0, 2)]
    if shader.target.generation >= 11:
        export(builder, target, pairs, last, last)
        return
    halves = ir.Vector(ir.f16, 2)
    enabled = sum(3 << 2 * k for k, pair in enumerate(pairs) if pair)
    values = (builder.bitcast(pair, halves) if pair else ir.undefined(halves) for pair in pairs)
    perform(builder, "exp.compr", target, enabled, *values, last, last)


def _attachment(shader: Shader, location: int, channels: Channels) -> Format | None:
    is_float = any(value and isinstance(value.type, ir.Float) for value in channels)
    named = shader.target.state.colors
    if named is None:
        return parse_format("R8G8B8A8_UNORM" if is_float else "R32G32B32A32_UINT")
    return named[location]


def export_results(shader: Shader, outputs: Outputs) -> None:
    builder = shader.builder
    locations = sorted({word.number // 4 for word in outputs.types if word.kind == LOCATION})
    if locations and locations[-1] >= MOST_COLORS:
        raise CompileError(
            f"a fragment shader has {MOST_COLORS} colours, so no location {locations[-1]}"
        )
    colors = []
    for location in locations:
        channels = [outputs.value(builder, Word(LOCATION, 4 * location + k)) for k in range(4)]
        if format := _attachment(shader, location, channels):
            colors.append((location, channels, format))
    second = [outputs.value(builder, Word(SECOND_SOURCE, k)) for k in range(4)]
    if any(second) and (format := _attachment(shader, 0, second)):
        if shader.target.generation >= 11:
            raise CompileError("dual-source blending is not supported on gfx11")
        colors[1:] = [(1, second, format)]
    shader.facts["color_exports"] = {str(location): export_format(f) for location, _, f in colors}

    depth = [outputs.value(builder, Word(kind)) for kind in _DEPTH_CHANNELS]
    if any(depth):
        export(builder, _DEPTH_TARGET, depth, not colors, not colors)
        shader.facts["depth_export"] = _BY_CHANNELS[
            max(k + 1 for k, value in enumerate(depth) if value)
        ]
    elif not colors:  # gfx11 has no null target, and takes an empty export to the first colour.
        export(builder, _NULL_TARGET if shader.target.generation < 11 else 0, (), True, True)
    for color in colors:
        _export_color(shader, *color, last=color is colors[-1])

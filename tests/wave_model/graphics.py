"""The intrinsics of the graphics stages: exports, messages, buffers, interpolation and images.

What a wave sends out collects in `registers["exports"]` and `registers["requests"]`. A PS finds its
primitive's parameters in `registers["parameters"]`: for each lane, parameter, component and vertex.
An image's descriptor holds its index in `registers["images"]`; sampling takes the nearest texel.
"""

import re

import numpy as np

from tests.wave_model import intrinsics, memory
from tests.wave_model.intrinsics import gather
from tests.wave_model.memory import GLOBAL, Fault
from tests.wave_model.operations import plain
from tests.wave_model.values import from_bytes, to_bytes

_ALLOCATION_REQUEST = 9
_NOT_EQUAL = 33
_SWIZZLED = 8
_SWIZZLE_BYTES, _SWIZZLE_LANES = 16, 32


def _formats(generation):
    """The channel widths and numeric kind of each typed load's format, in the manual's order."""
    scaled = ("unorm", "snorm", "uscaled", "sscaled", "uint", "sint")
    floating, wide = (*scaled, "float"), ("uint", "sint", "float")
    packed = floating if generation == 10 else ("float",)
    layouts = (
        ((8,), scaled), ((16,), floating), ((8, 8), scaled), ((32,), wide), ((16, 16), floating),
        ((11, 11, 10), packed), ((10, 11, 11), packed),
        ((2, 10, 10, 10), scaled if generation == 10 else ("unorm", "snorm", "uint", "sint")),
        ((10, 10, 10, 2), scaled), ((8,) * 4, scaled), ((32,) * 2, wide), ((16,) * 4, floating),
        ((32,) * 3, wide), ((32,) * 4, wide),
    )  # fmt: skip
    return [None, *((bits, kind) for bits, kinds in layouts for kind in kinds)]


def _convert(raw, bits, kind):
    """One channel, as the word that a register gets."""
    number = raw - (raw >> bits - 1 << bits) if kind[0] == "s" else raw
    if kind.endswith("int") or bits == 32:
        return number.astype(np.uint32)
    if kind == "float":  # The small floats are float16 with no sign and fewer digits.
        value = (raw << max(0, 15 - bits)).astype(np.uint16).view(np.float16)
    elif kind.endswith("norm"):
        value = np.maximum(number / ((1 << bits - (kind == "snorm")) - 1), -1)
    else:
        value = number
    return value.astype(np.float32).view(np.uint32)


def _structured(descriptor, index, offset, scalar_offset, policy):
    """The addresses of an access by index, and which are in range."""
    start, _ = memory.buffer_addresses(descriptor, scalar_offset, 0)
    stride = (descriptor[:, 1] >> 16 & 0x3FFF).astype(np.uint64)
    within = index * stride + offset
    if policy[0] & _SWIZZLED:
        (block, lane), (element, rest) = (
            divmod(index, _SWIZZLE_LANES),
            divmod(offset, _SWIZZLE_BYTES),
        )
        within = (
            (block * stride + element * _SWIZZLE_BYTES) * _SWIZZLE_LANES
            + lane * _SWIZZLE_BYTES
            + rest
        )
    return start + within, index < descriptor[:, 2]


def _load_structured(waves, it, *place):
    addresses, inside = _structured(*place)
    return from_bytes(
        memory.read(waves, GLOBAL, addresses, it.type.stored, 4, waves.mask & inside), it.type
    )


def _load_typed(waves, it, descriptor, index, offset, scalar_offset, format, policy):
    widths, kind = _formats(waves.program.generation)[format[0]]
    addresses, inside = _structured(descriptor, index, offset, scalar_offset, policy)
    data = memory.read(waves, GLOBAL, addresses, sum(widths) // 8, 1, waves.mask & inside)
    bits = np.split(np.unpackbits(data, axis=1, bitorder="little"), np.cumsum(widths)[:-1], axis=1)
    words = [
        _convert(part @ (1 << np.arange(n)), n, kind) for part, n in zip(bits, widths, strict=True)
    ]
    return from_bytes(np.stack(words, axis=1).view(np.uint8)[:, : it.type.stored], it.type)


def _store_structured(waves, it, value, *place):
    addresses, inside = _structured(*place)
    memory.write(
        waves, GLOBAL, addresses, to_bytes(value, it.operands[0].type), 4, waves.mask & inside
    )


def _load_raw(waves, it, descriptor, offset, scalar_offset, policy):
    return intrinsics.buffer_load(waves, it, descriptor, offset + scalar_offset)


def _store_raw(waves, it, value, descriptor, offset, scalar_offset, policy):
    data = to_bytes(value, it.operands[0].type)
    addresses, inside = memory.buffer_addresses(descriptor, offset + scalar_offset, data.shape[1])
    memory.write(waves, GLOBAL, addresses, data, 4, waves.mask & inside)


def _start(waves, it, lanes):
    waves.mask = waves.running = (int(lanes[0]) >> waves.lane.astype(object) & 1).astype(bool)


def _message(waves, it, message, payload):
    if message[0] != _ALLOCATION_REQUEST:
        raise NotImplementedError(f"message {message[0]}")
    (value,) = set(payload[waves.mask].tolist())
    waves.registers["requests"].append((value & 0xFFF, value >> 12))


def _export(waves, it, target, enabled, *rest):
    """Keeps the target, the channels that are on, each lane's words, the lanes and `done`."""
    *values, done, _ = rest
    words = np.concatenate(
        [to_bytes(v, o.type) for v, o in zip(values, it.operands[2:], strict=False)], axis=1
    )
    if len(values) == 2 and waves.program.generation >= 11:
        raise Fault("gfx11 has no compressed exports")
    lanes = waves.mask & waves.registers.get("live", True)
    waves.registers["exports"].append(
        (int(target[0]), int(enabled[0]), words.view(np.uint32), lanes, bool(done[0]))
    )


def _kill(waves, it, keeps):
    waves.mask = waves.mask & keeps


def _demote(waves, it, keeps):
    waves.registers["live"] = waves.registers["live"] & (keeps | ~waves.mask)


def _corners(waves, component, parameter):
    """The first vertex's value, and its differences to the second's and third's."""
    first, second, third = waves.registers["parameters"][:, parameter[0], component[0]].T
    return first, second - first, third - first


def _interpolate_first(waves, it, i, *source):
    first, across, _ = _corners(waves, *source[:2])
    return first + i * across


def _load_parameter(waves, it, *source):
    first, across, down = _corners(waves, *source[:2])
    return np.choose(waves.lane % 4, (first, across, down, down))


def _of_quad(waves, value, lane):
    """Parameters are loaded for whole quads, whichever lanes are on."""
    return value[np.arange(waves.count) & ~3 | lane]


def _pack(convert, dtype):
    return plain(lambda *pair: convert(np.stack(pair, axis=1)).astype(dtype).view(np.uint16))


def _toward_zero(value):
    half = value.astype(np.float16)
    return np.where(abs(half) > abs(value), np.nextafter(half, np.float16(0)), half)


def _compare(waves, it, left, right, predicate):
    assert predicate[0] == _NOT_EQUAL
    return intrinsics.ballot(waves, it, left != right)


def _permute_row(waves, it, old, value, low, high, *_):
    lane = waves.lane
    source = np.where(lane & 8, high, low) >> 4 * (lane & 7).astype(np.uint32) & 15
    return gather(waves, value, lane & ~15 | source, old)


def _bytes_of(word):
    return np.ascontiguousarray(word).view(np.uint8).reshape(-1, 4).astype(np.int64)


def _cube(role):
    def run(waves, it, x, y, z):
        is_z, is_y = (abs(z) >= abs(x)) & (abs(z) >= abs(y)), abs(y) >= abs(x)
        by_major_axis = {
            "id": ((z < 0) + 4, (y < 0) + 2, x < 0),
            "sc": (np.where(z < 0, -x, x), x, np.where(x < 0, z, -z)),
            "tc": (-y, np.where(y < 0, -z, z), -y),
            "ma": (2 * z, 2 * y, 2 * x),
        }[role]
        return np.select([is_z, is_y, True], by_major_axis).astype(np.float32)

    return run


def _image_operands(waves, it, channels, *operands):
    """The words in the intrinsic's name, the levels of its image, and its address operands."""
    at = next(k for k, value in enumerate(operands) if value.ndim == 2)
    (index,) = set(operands[at][waves.mask, 0].tolist())
    return it.detail.split("."), waves.registers["images"][index], list(operands[:at])


def _texels(levels, level, position):
    """`position(size)` gives x, y and z in a level of that size, and is clamped to it."""
    found = np.zeros((len(level), 4), np.float32)
    for number, texels in enumerate(levels):
        size = texels.shape[2::-1]
        x, y, z = (
            np.clip(p, 0, n - 1).astype(int) for p, n in zip(position(size), size, strict=True)
        )
        found = np.where(
            (np.clip(level, 0, len(levels) - 1) == number)[:, None], texels[z, y, x], found
        )
    return found


def _chosen(it, channels, texel):
    kept = texel[:, [k for k in range(4) if channels[0] >> k & 1]]
    return from_bytes(
        np.pad(kept, ((0, 0), (0, 4))).copy().view(np.uint8)[:, : it.type.stored], it.type
    )


def _sample(waves, it, channels, *operands):
    name, levels, address = _image_operands(waves, it, channels, *operands)
    packed = address.pop(0).astype(int) if "o" in name else 0
    shift = [(packed >> 8 * axis & 31) - (packed >> 8 * axis & 32) for axis in range(3)]
    bias = address.pop(0) if "b" in name else 0
    rank = 3 if "3d" in name else 2
    slopes = [address.pop(0) for _ in range(2 * rank * ("d" in name))]
    level = address.pop() if "l" in name else np.zeros(waves.count)
    s, t, r = (*np.nan_to_num(address), np.zeros(waves.count))[:3]
    if "cube" in name:
        s, t, r = s - 1, t - 1, r // 8 * 6 + r % 8
    if "l" not in name and "lz" not in name:
        slopes = slopes or [
            _of_quad(waves, v, k) - _of_quad(waves, v, 0) for k in (1, 2) for v in (s, t, r)[:rank]
        ]
        steps = np.reshape(slopes, (2, rank, -1)) * np.reshape(
            levels[0].shape[2::-1][:rank], (rank, 1)
        )
        level = np.log2(np.linalg.norm(steps, axis=1).max(axis=0)) + bias
    level = np.rint(np.nan_to_num(level))

    def position(size, back=(0, 0)):
        depth = np.floor(r * size[2]) + shift[2] if rank == 3 else r
        return *(
            np.floor(v * n - b) + d for v, n, b, d in zip((s, t), size, back, shift, strict=False)
        ), depth

    if "gather4" not in name:
        return _chosen(it, channels, _texels(levels, level, position))
    corners = ((0.5, -0.5), (-0.5, -0.5), (-0.5, 0.5), (0.5, 0.5))
    four = (
        _texels(levels, level, lambda size, back=back: position(size, back)) for back in corners
    )
    return np.stack([texel[:, int(channels[0]).bit_length() - 1] for texel in four], axis=1)


def _load_texel(waves, it, channels, *operands):
    name, levels, address = _image_operands(waves, it, channels, *operands)
    level = address.pop() if "mip" in name else np.zeros(waves.count)
    return _chosen(
        it, channels, _texels(levels, level, lambda _: (*address, np.zeros(waves.count))[:3])
    )


def _describe_image(waves, it, channels, *operands):
    _, levels, (level,) = _image_operands(waves, it, channels, *operands)
    sizes = np.array([(*texels.shape[2::-1], len(levels)) for texels in levels], np.uint32)
    return _chosen(it, channels, sizes[level % len(levels)])


def without_assembly(text):
    """Mesa hides values from the optimiser behind empty assembly, which passes its operand on."""
    return re.sub(r'call \w+ asm sideeffect "[^"]*", "=\w,0"\((.*)\).*', r"freeze \1", text)


_OWN = {
    "init.exec": _start,
    "implicit.buffer.ptr": lambda waves, it: np.full(
        waves.count, waves.registers["rings"], np.uint64
    ),
    "s.waitcnt": plain(lambda count: None),
    "s.sendmsg": _message,
    "exp": _export,
    "struct.buffer.load": _load_structured,
    "struct.tbuffer.load": _load_typed,
    "struct.buffer.store": _store_structured,
    "raw.buffer.load": _load_raw,
    "raw.buffer.store": _store_raw,
    "kill": _kill,
    "wqm.demote": _demote,
    **dict.fromkeys(("live.mask", "ps.live"), lambda waves, it: waves.registers["live"]),
    "wqm": plain(lambda value: value),
    "fract": plain(lambda value: value - np.floor(value)),
    "interp.p1": _interpolate_first,
    "interp.p2": lambda waves, it, partial, j, *source: (
        partial + j * _corners(waves, *source[:2])[2]
    ),
    "interp.mov": lambda waves, it, which, *source: _corners(waves, *source[:2])[
        (which[0] + 1) % 3
    ],
    "lds.param.load": _load_parameter,
    "interp.inreg.p10": lambda waves, it, p, i, p0: (
        _of_quad(waves, p, 1) * i + _of_quad(waves, p0, 0)
    ),
    "interp.inreg.p2": lambda waves, it, p, j, partial: _of_quad(waves, p, 2) * j + partial,
    "mov.dpp": lambda waves, it, value, *rest: intrinsics.data_parallel(
        waves, it, value, value, *rest
    ),
    "cvt.pkrtz": plain(lambda *pair: _toward_zero(np.stack(pair, axis=1))),
    "cvt.pknorm.u16": _pack(lambda value: np.rint(np.clip(value, 0, 1) * 65535), np.uint16),
    "cvt.pknorm.i16": _pack(lambda value: np.rint(np.clip(value, -1, 1) * 32767), np.int16),
    "cvt.pk.u16": _pack(lambda value: np.minimum(value, 65535), np.uint16),
    "cvt.pk.i16": _pack(lambda value: np.clip(value.view(np.int32), -32768, 32767), np.int16),
    "icmp": _compare,
    "ubfe": plain(lambda value, start, bits: value >> start & (np.uint32(1) << bits) - 1),
    "permlane16": _permute_row,
    "udot4": plain(
        lambda a, b, c, _: ((_bytes_of(a) * _bytes_of(b)).sum(axis=1) + c).astype(np.uint32)
    ),
    "sad.u8": plain(
        lambda a, b, c: (abs(_bytes_of(a) - _bytes_of(b)).sum(axis=1) + c).astype(np.uint32)
    ),
    **{f"cube{role}": _cube(role) for role in ("id", "sc", "tc", "ma")},
    "image.sample": _sample,
    "image.gather4": _sample,
    "image.load": _load_texel,
    "image.getresinfo": _describe_image,
}
INTRINSICS = intrinsics.INTRINSICS | {f"amdgcn.{name}": function for name, function in _OWN.items()}

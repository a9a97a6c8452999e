"""LLVM's intrinsics and AMD's, by their names without `llvm.` and the types at the end.

The cross-lane operations follow AMD's instruction set manuals: a lane that is off gives 0 to a
permutation, and garbage to `readlane`.
"""

import ctypes
import ctypes.util
import math
import operator

import numpy as np

from tests.wave_model import memory
from tests.wave_model.operations import compare_integers, integer, plain
from tests.wave_model.syntax import BOOL, Type
from tests.wave_model.values import GARBAGE, choose, filled, from_bytes, signed, wrap

_fma = ctypes.CDLL(ctypes.util.find_library("m")).fma
_fma.restype, _fma.argtypes = ctypes.c_double, [ctypes.c_double] * 3


def _fused(waves, it, *values):
    left, right, addend = (value.astype(np.float64) for value in values)
    result = left * right + addend  # The product of narrower floats is exact.
    if it.type.scalar.bits == 64:
        operands = (value[waves.mask] for value in values)
        result[waves.mask] = np.frompyfunc(_fma, 3, 1)(*operands)
    return result.astype(values[0].dtype)


def _approximation(function):
    """The hardware's float32 functions flush subnormals, coming in and going out."""

    def flush(value):
        return np.where(abs(value) < np.finfo(np.float32).tiny, np.copysign(0, value), value)

    def run(waves, it, value):
        if it.type.bits != 32:
            return function(value)
        return flush(function(flush(value.astype(np.float64)))).astype(np.float32)

    return run


def _exact(function, is_signed=False):
    """Applies a function to Python's integers and the width, and wraps the result."""

    def run(waves, it, *values):
        type = it.operands[0].type
        same = [v for v, o in zip(values, it.operands, strict=True) if o.type == type]
        numbers = [(signed(v, type) if is_signed else v).astype(object) for v in same]
        results = np.frompyfunc(function, len(numbers) + 1, 1)(*numbers, type.scalar.bits)
        return wrap(results, it.type)

    return run


def _funnel(leftward):
    def run(waves, it, high, low, count):
        bits = it.type.scalar.bits
        up = count % bits if leftward else bits - count % bits
        return wrap(
            high << up | low >> bits - up, it.type
        )  # NumPy shifts all bits out at the width.

    return run


def _limits(bits, is_signed):
    return (-(1 << bits - 1), (1 << bits - 1) - 1) if is_signed else (0, (1 << bits) - 1)


def _clamp(number, bits, is_signed):
    least, most = _limits(bits, is_signed)
    return max(least, min(most, number))


def _saturating(function, is_signed):
    return _exact(lambda a, b, bits: _clamp(function(a, b), bits, is_signed), is_signed)


def _with_overflow(function, is_signed):
    def overflows(a, b, bits):
        return int(_clamp(function(a, b), bits, is_signed) != function(a, b))

    def run(waves, it, left, right):
        type = it.operands[0].type
        flagging = it._replace(type=type.with_scalar(BOOL))
        return wrap(function(left, right), type), _exact(overflows, is_signed)(
            waves, flagging, left, right
        )

    return run


def _saturated_conversion(is_signed):
    def run(waves, it, value):
        least, most = _limits(it.type.scalar.bits, is_signed)
        wide, kind = np.nan_to_num(value.astype(np.float64)), np.int64 if is_signed else np.uint64
        whole = np.where(wide >= most + 1.0, kind(most), np.maximum(wide, least).astype(kind))
        return wrap(whole, it.type)

    return run


def _is_class(waves, it, value, classes):
    size, tiny = abs(value), np.finfo(value.dtype).tiny
    # From zero outwards; the mask has NaNs in bits 0 and 1, then from -inf to +inf.
    rank = (size > 0).astype(int) + (size >= tiny) + np.isinf(size)
    bit = np.where(np.isnan(value), 1, np.where(np.signbit(value), 5 - rank, 6 + rank))
    return (int(classes[0]) >> bit & 1).astype(bool)


def _three_way(prefix):
    def run(waves, it, left, right):
        type = it.operands[0].type
        above, below = (compare_integers(prefix + way, type, left, right) for way in ("gt", "lt"))
        return wrap(above.astype(np.int8) - below, it.type)

    return run


def _block_operation(waves, it, target, source, sizes, volatile):
    for size in map(int, np.unique(sizes[waves.mask & (sizes > 0)])):
        mask = waves.mask & (sizes == size)
        if it.operands[1].type.kind == "pointer":
            data = memory.read(waves, it.operands[1].type.space, source, size, mask=mask)
        else:
            data = np.repeat(source[:, None], size, axis=1)
        memory.write(waves, it.operands[0].type.space, target, data, mask=mask)


def _reduction(function):
    return plain(lambda vector: function.reduce(vector, axis=1, dtype=vector.dtype))


def gather(waves, value, source, missing):
    """The value in lane `source` of the same wave, or `missing` if that lane is off."""
    index = waves.first + source.astype(np.int64) % waves.width
    return choose(waves.mask[index], value[index], missing)


def _first_active(waves):
    return np.repeat(waves.mask.reshape(-1, waves.width).argmax(axis=1), waves.width)


def _read_first(waves, it, value):
    return value[waves.first + _first_active(waves)]


def _read_lane(waves, it, value, lane):
    return gather(waves, value, _read_first(waves, it, lane), filled(it.type, GARBAGE))


def ballot(waves, it, condition):
    bits = np.packbits((condition & waves.mask).reshape(-1, waves.width), axis=1, bitorder="little")
    return wrap(np.repeat(bits.view(f"u{waves.width // 8}")[:, 0], waves.width), it.type)


def _count_below(start):
    def run(waves, it, mask, base):
        below = (1 << np.clip(waves.lane - start, 0, 32)) - 1
        return base + np.bitwise_count(mask & below.astype(np.uint32))

    return run


def _permute(waves, it, address, value):
    source = (address >> 2).astype(np.int64)
    if waves.program.generation >= 10:
        source = waves.lane & 32 | source & 31
    return gather(waves, value, source, np.zeros_like(value))


def _in_quad(lane, control):
    return lane & ~3 | control >> 2 * (lane & 3) & 3


def _swizzle(waves, it, value, pattern):
    pattern, lane = int(pattern[0]), waves.lane
    keep, put, flip = (pattern >> shift & 31 for shift in (0, 5, 10))
    source = _in_quad(lane, pattern) if pattern >> 15 else lane & 32 | (lane & keep | put) ^ flip
    return gather(waves, value, source, np.zeros_like(value))


def data_parallel(waves, it, old, value, control, rows, banks, zero_missing):
    control, lane = int(control[0]), waves.lane
    if control < 0x100:
        source = _in_quad(lane, control)
    elif control >> 4 == 0x16 and waves.program.generation >= 10:
        source = lane ^ control & 15
    else:
        raise NotImplementedError(f"DPP control {control:#x}")
    moved = gather(waves, value, source, np.zeros_like(value) if zero_missing[0] else old)
    return choose((rows >> (lane >> 4) & banks >> (lane >> 2 & 3) & 1).astype(bool), moved, old)


def buffer_load(waves, it, descriptor, offset, *_):
    """Each word is checked against the size by itself."""
    pieces = []
    for start in range(0, it.type.stored, 4):
        size = min(4, it.type.stored - start)
        addresses, inside = memory.buffer_addresses(descriptor, offset + np.uint32(start), size)
        pieces.append(memory.read(waves, memory.GLOBAL, addresses, size, size, waves.mask & inside))
    return from_bytes(np.concatenate(pieces, axis=1), it.type)


def _register(name):
    return lambda waves, it: wrap(np.broadcast_to(waves.registers[name], waves.count), it.type)


def _nothing(waves, it, *values):
    return None


def _round_away(value):
    whole = np.trunc(value)
    return np.where(
        abs(value - whole) >= 0.5, whole + np.copysign(np.ones_like(value), value), whole
    )


_EXPONENT = Type("int", 32)
_REGISTERS = (
    *(f"{what}.id.{axis}" for what in ("workitem", "workgroup") for axis in "xyz"),
    "implicitarg.ptr",
)
_SIGNS = {"s": True, "u": False}
_BASIC = {"add": operator.add, "sub": operator.sub, "mul": operator.mul}
_FLOAT_FUNCTIONS = {
    "sqrt": np.sqrt, "fabs": np.abs, "copysign": np.copysign, "floor": np.floor, "ceil": np.ceil,
    "trunc": np.trunc, "roundeven": np.rint, "rint": np.rint, "round": _round_away,
    "minnum": np.fmin, "maxnum": np.fmax, "minimum": np.minimum, "maximum": np.maximum,
    "canonicalize": np.positive,
}  # fmt: skip

INTRINSICS = {
    **{name: plain(function) for name, function in _FLOAT_FUNCTIONS.items()},
    "fma": _fused,
    "fmuladd": _fused,
    "ldexp": plain(lambda value, exponent: np.ldexp(value, signed(exponent, _EXPONENT))),
    "is.fpclass": _is_class,
    **{f"{s}min": integer(np.minimum, sign) for s, sign in _SIGNS.items()},
    **{f"{s}max": integer(np.maximum, sign) for s, sign in _SIGNS.items()},
    **{f"{s}cmp": _three_way(s) for s in _SIGNS},
    **{f"fpto{s}i.sat": _saturated_conversion(sign) for s, sign in _SIGNS.items()},
    **{
        f"{s}{n}.sat": _saturating(f, sign) for s, sign in _SIGNS.items() for n, f in _BASIC.items()
    },
    **{
        f"{s}{name}.with.overflow": _with_overflow(function, sign)
        for s, sign in _SIGNS.items()
        for name, function in _BASIC.items()
    },
    "abs": integer(lambda value, _: abs(value), True),
    "ctpop": integer(np.bitwise_count),
    "ctlz": _exact(lambda value, bits: bits - value.bit_length()),
    "cttz": _exact(lambda value, bits: (value & -value).bit_length() - 1 if value else bits),
    "bitreverse": _exact(lambda value, bits: int(f"{value:0{bits}b}"[::-1], 2)),
    "bswap": plain(lambda value: np.array(value).byteswap()),
    "fshl": _funnel(leftward=True),
    "fshr": _funnel(leftward=False),
    "ptrmask": plain(operator.and_),
    "vector.reduce.add": _reduction(np.add),
    "vector.reduce.and": _reduction(np.bitwise_and),
    "vector.reduce.or": _reduction(np.bitwise_or),
    **dict.fromkeys(("memset", "memcpy", "memmove"), _block_operation),
    **dict.fromkeys(("lifetime", "assume", "experimental.noalias.scope.decl"), _nothing),
    **{f"amdgcn.{name}": _register(name) for name in _REGISTERS},
    "amdgcn.wave.barrier": _nothing,
    "amdgcn.exp2": _approximation(np.exp2),
    "amdgcn.log": _approximation(np.log2),
    "amdgcn.sqrt": _approximation(np.sqrt),
    "amdgcn.rsq": _approximation(lambda value: 1 / np.sqrt(value)),
    "amdgcn.rcp": _approximation(lambda value: 1 / value),
    "amdgcn.sin": _approximation(lambda turns: np.sin(math.tau * turns)),
    "amdgcn.cos": _approximation(lambda turns: np.cos(math.tau * turns)),
    "amdgcn.is.shared": plain(lambda flat: flat >> 32 == memory.APERTURES[memory.LDS]),
    "amdgcn.is.private": plain(lambda flat: flat >> 32 == memory.APERTURES[memory.PRIVATE]),
    "amdgcn.ballot": ballot,
    "amdgcn.readfirstlane": _read_first,
    "amdgcn.readlane": _read_lane,
    "amdgcn.mbcnt.lo": _count_below(0),
    "amdgcn.mbcnt.hi": _count_below(32),
    "amdgcn.ds.bpermute": _permute,
    "amdgcn.ds.swizzle": _swizzle,
    "amdgcn.update.dpp": data_parallel,
    "amdgcn.s.buffer.load": buffer_load,
}

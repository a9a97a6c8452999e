"""Integer built-ins against Python's unbounded integers."""

import math

import numpy as np
import pytest

from tests.library.helpers import assert_close, grid, operation, run

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def edges(dtype):
    info = np.iinfo(dtype)
    values = {info.min, info.min + 1, info.min // 3, 0, 1, 2, 6, 33, info.max // 3, info.max}
    return np.array(sorted(values | ({-1, -4} if info.min else set())), dtype)


def wrapped(values, dtype):
    return np.array([value % 2**64 for value in values], np.uint64).astype(dtype)


def references(dtype):
    info = np.iinfo(dtype)
    width, sign = info.bits, "s_" if info.min else "u_"

    def saturated(value):
        return min(max(value, info.min), info.max)

    def bits(value):
        return value % 2**width

    return {
        f"cl.{sign}abs_diff": lambda x, y: abs(x - y),
        f"cl.{sign}add_sat": lambda x, y: saturated(x + y),
        f"cl.{sign}sub_sat": lambda x, y: saturated(x - y),
        f"cl.{sign}hadd": lambda x, y: (x + y) >> 1,
        f"cl.{sign}rhadd": lambda x, y: (x + y + 1) >> 1,
        f"cl.{sign}mad_hi": lambda x, y, z: (x * y >> width) + z,
        f"cl.{sign}mad_sat": lambda x, y, z: saturated(x * y + z),
        "cl.rotate": lambda x, y: bits(x) * (2**width + 1) >> width - y % width,
        "cl.ctz": lambda x: (x & -x).bit_length() - 1 if x else width,
        "BitReverse": lambda x: int(f"{bits(x):0{width}b}"[::-1], 2),
    }


@pytest.mark.parametrize("dtype", [np.int8, np.uint16, np.int32, np.int64, np.uint64])
def test_opencl_integer_functions(device, dtype):
    for name, reference in references(dtype).items():
        inputs = grid(*[edges(dtype)] * reference.__code__.co_argcount)
        expected = wrapped(map(reference, *(x.tolist() for x in inputs)), dtype)
        assert operation(name, dtype, *inputs).tolist() == expected.tolist(), name


def test_bit_fields(device):
    x, offset, length = grid(edges(np.int32), *[np.array([0, 3, 16], np.int32)] * 2)
    fields = [
        int(v) >> int(o) & (1 << int(n)) - 1 for v, o, n in zip(x, offset, length, strict=True)
    ]
    assert operation("BitFieldUExtract", np.int32, x, offset, length).tolist() == fields
    signed = [f - (f << 1 & 1 << int(n)) for f, n in zip(fields, length, strict=True)]
    assert operation("BitFieldSExtract", np.int32, x, offset, length).tolist() == signed
    highest = [max(v, ~v).bit_length() - 1 for v in x.tolist()]
    assert operation("glsl.FindSMsb", np.int32, x).tolist() == highest


@pytest.mark.parametrize("dtype", [np.int8, np.uint32, np.int64])
def test_numpy_integer_functions(device, dtype):
    x, y = grid(edges(dtype), edges(dtype))
    for ufunc, inputs in (
        (np.gcd, (x, y)),
        (np.lcm, (x, y)),
        (np.power, (x, y & 63)),
        (np.fmod, (x, y | 2)),
        (np.sign, (x,)),
        (np.bitwise_count, (x,)),
    ):
        expected = ufunc(*inputs)
        assert_close(run(ufunc, expected.dtype, *inputs), expected, inputs)


def test_combinatorics_wrap_like_other_integers(device):
    n, k = grid(np.array([0, 1, 5, 20, 62, 66, 200]), np.array([0, 1, 3, 31, 33, 100]))
    for function, inputs in ((math.comb, (n, k)), (math.perm, (n, k)), (math.factorial, (n,))):
        expected = wrapped(map(function, *(x.tolist() for x in inputs)), np.int64)
        assert_close(run(function, np.int64, *inputs), expected, inputs)
    x = np.array([0, 1, 3, 4, 99, 2**52 - 1, 3037000499**2 - 1, 3037000499**2, 2**63 - 1])
    assert run(math.isqrt, np.int64, x).tolist() == [math.isqrt(value) for value in x.tolist()]


@pytest.mark.parametrize("function", [math.isqrt, math.factorial, lambda n: np.power(n, n)])
def test_negative_arguments_raise(device, function):
    with pytest.raises(ValueError, match="negative"):
        run(function, np.int64, np.array([3, -1]))

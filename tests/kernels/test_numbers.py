"""Arithmetic and types, against CPython and NumPy."""

import cmath
import math

import numpy as np
import pytest

import spirula as sp
from tests.kernels.oracle import FLOATS, INTEGERS, checked, random

pytestmark = pytest.mark.usefixtures("device")

SPECIAL = [0.0, -0.0, 1.0, -1.0, 0.5, 2.5, -3.5, 7.0, math.inf, -math.inf, math.nan]


def pairs(values, dtype):
    return [grid.ravel().copy() for grid in np.meshgrid(*[np.array(values, dtype)] * 2)]


@pytest.mark.parametrize("dtype", INTEGERS)
def test_integer_operators(dtype):
    limits = np.iinfo(dtype)
    values = {0, 1, 2, 7, 8, 33, 64, 100, limits.max, limits.min, limits.max // 3}
    x, y = pairs(sorted(values | ({-1, -7} if limits.min else set())), dtype)

    @checked(x, y, np.zeros((len(x), 17), dtype))
    def _(x, y, out):
        i = sp.global_id(0)
        a, b = x[i], y[i]
        out[i, :8] = a + b, a - b, a * b, a & b | 1, a ^ ~b, -a, abs(a), a**3
        out[i, 8:13] = a << b, a >> b, min(a, b), max(a, b), (a < b) + 2 * (a >= 200)
        if b:
            out[i, 13], out[i, 14] = a // b, a % b
            out[i, 15:] = divmod(a, 7)


@pytest.mark.parametrize("dtype", FLOATS)
def test_float_operators_with_special_values(dtype):
    x, y = pairs(SPECIAL, dtype)
    out = np.zeros((len(x), 17), dtype)

    @checked(x, y, out)
    def _(x, y, out):
        i = sp.global_id(0)
        a, b = x[i], y[i]
        out[i, :8] = a + b, a * b, a / b, a - b, -a, abs(a), a**2, 1 / (a * 0)
        out[i, 8:12] = min(a, b), max(a, b), np.minimum(a, b), np.fmax(a, b)
        out[i, 12:15] = a != a, (a < b) + 2 * (a >= b) + 4 * (a == b), bool(a)
        if b:
            out[i, 15:] = a // b, a % b


@pytest.mark.parametrize("dtype", [np.complex64, np.complex128])
def test_complex_numbers(dtype):
    @checked(random(20, dtype), random(20, dtype, seed=1), 1 - 2j, np.zeros((20, 9), dtype))
    def _(x, y, c, out):
        i = sp.global_id(0)
        a, b = x[i], y[i]
        z = 0
        for _ in range(2):
            z = z * z / 8 + a
        out[i, :5] = a * b - c, a / b, abs(a) + 1j * a.imag, a.conjugate() ** 2, z
        out[i, 5:] = np.exp(a / 4), cmath.sqrt(b), complex(a.real, i), (a == b) + cmath.phase(a)


def test_python_numbers_give_way_to_numpy_types():
    @checked(random(64), random(64, np.float64), np.zeros((64, 5)), 0.1, tolerance=0)
    def _(x, y, out, a):
        i = sp.global_id(0)
        out[i] = x[i] * 0.1, y[i] * 0.1, x[i] * a, x[i] * np.float64(0.1), x[i] * (i * 0.1)


def test_mixed_integers():
    x, y = random(30, np.int8, -128, 127), random(30, np.uint8, 0, 255)

    @checked(x, y, np.arange(30, dtype=np.uint64) << np.uint64(59), np.zeros((30, 6), np.int64))
    def _(x, y, big, out):
        i = sp.global_id(0)
        out[i, :3] = x[i] * y[i], y[i] + 200, int(y[i]) + 200
        out[i, 3] = (x[i] < big[i]) + 2 * (big[i] > i - 9) + 4 * (y[i] == -1) + 8 * (x[i] > y[i])
        out[i, 4] = (x[i] > 0) + (y[i] > 9)
        out[i, 5] = (i > 3) + (i > 9) - (i > 20) * True


def test_python_integers():
    @checked(np.zeros((41, 9), np.int64), 3_000_000_000)
    def _(out, big):
        i = sp.global_id(0)
        n = i - 20
        out[i, :5] = n // 3, n % 3, n // -4, n % -4, big * n * 1000
        out[i, 5:] = n >> i * 2, 2 ** (i % 9), pow(n, i, 1_000_000_007), n.bit_length()


@pytest.mark.parametrize("n", [-7, 3, 2**30])
def test_arithmetic_on_scalar_arguments_alone(n):
    @checked(np.zeros(12), 0.75, n, np.int16(5), np.float32(1.5), grid=1)
    def _(out, a, n, small, single):
        out[:4] = a * (n // small if n < 9 else n % 5), (~n >> 2 ^ 9) / a, a**n, divmod(a, 0.5)[1]
        out[4:8] = round(a * 10), int(-a * n), min(a, n), math.log(abs(n), 2) + math.erf(a)
        out[8:] = single / small, -small % 3 * a, abs(complex(a, n) * 1j), a / sp.grid_size(0)


def test_a_python_int_wraps_at_64_bits():
    @sp.kernel
    def square(out, n):
        out[0] = n * n + (n << 70)

    out = np.zeros(1, np.int64)
    square(out, 2**40 + 3, grid=1)
    assert out[0] == (2**40 + 3) ** 2 % 2**64


def test_rounding():
    @checked(np.arange(-12, 13) / 4, np.zeros((25, 7)))
    def _(x, out):
        i = sp.global_id(0)
        v = x[i]
        out[i, :5] = round(v), int(v), math.floor(v), math.ceil(np.float32(v)), np.rint(v)
        out[i, 5:] = round(v * 1.37, 1), round(i * 17, -1)


@pytest.mark.parametrize("dtype", [np.int8, np.uint16, np.int32, np.uint32, np.int64, np.uint64])
def test_float_to_integer_saturates(dtype):
    @sp.kernel
    def convert(x, out):
        out[sp.global_id(0)] = x[sp.global_id(0)]

    limits, out = np.iinfo(dtype), np.ones(6, dtype)
    convert(np.array([math.nan, math.inf, -1e30, 1e30, 3.9, -0.9], np.float32), out, grid=6)
    assert out.tolist() == [0, limits.max, limits.min, limits.max, 3, 0]


def test_floats_follow_ieee_where_python_raises():
    @sp.kernel
    def run(out, zero, minus):
        out[:4] = 1.0 / zero, math.sqrt(minus), math.log(zero), minus / (zero * 2)
        out[4:] = 1.0 / 0, math.sqrt(-1), 1 / sp.global_id(0), math.exp(1000 - minus)

    out = np.zeros(8)
    run(out, 0.0, -1.0, grid=1)
    inf, nan = math.inf, math.nan
    np.testing.assert_array_equal(out, [inf, nan, -inf, -inf, inf, nan, inf, inf])


def test_a_variable_takes_the_type_of_all_its_paths():
    x = np.full(9, 2**30, np.int32)

    @checked(np.zeros((6, 5)), x, random(9), np.full(9, 2**31 + 5, np.uint32), tolerance=0)
    def _(out, x, y, big):
        i = sp.global_id(0)
        wraps = floats = 0
        best, mixed = -1, i
        for k in range(9):
            if k > i:
                wraps += x[k]
            floats += y[k]
            if k == 2 * i:
                best = big[k]
            mixed = (mixed ^ big[k]) * 31
        out[i] = wraps, floats, best, mixed, 2**40 if i % 2 else x[i]


def test_a_small_integer_may_be_clamped_or_wrapped():
    @checked(random(30, np.uint8, 0, 255), np.zeros((30, 3), np.int32))
    def _(x, out):
        i = sp.global_id(0)
        v = x[i]
        if v > 200:
            v = 200
        wide, wrapped = 0, np.uint8(0)
        for k in range(i):
            wide += int(x[k])
            wrapped += x[k]
        out[i] = v, wide, wrapped


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_maths_functions(dtype):
    @checked(random(16, dtype, 0.1, 3), np.zeros((16, 16), dtype))
    def _(x, out):
        i = sp.global_id(0)
        v = x[i]
        out[i, :5] = math.sqrt(v), np.exp(v), math.log(v, 2), math.atan2(v, i), v**1.5
        out[i, 5:9] = sp.rsqrt(v), sp.fma(v, v, 1), np.clip(v, 1, 2), math.hypot(v, 1, 2)
        out[i, 9:11] = math.frexp(v)
        out[i, 11:14] = math.ldexp(v, i - 3), math.gcd(i, 12), np.sign(v - 1) * v**0.5
        out[i, 14:] = math.isclose(v, 1, abs_tol=0.5), np.where(v > 1, v, math.pi)


def test_bits():
    @checked(random(20, np.uint32, 0, 2**32), random(20), np.zeros((20, 6), np.uint32))
    def _(x, y, out):
        i = sp.global_id(0)
        v = x[i] >> i
        out[i, :4] = sp.clz(v), sp.popcount(v), sp.mul_hi(v, 0x9E3779B9), y[i].view(np.uint32)
        out[i, 4:] = sp.clz(i), x.view(np.int32)[i] < 0


def test_bool_arrays():
    @checked(random(40, bool), random(40, bool, seed=1), np.zeros((40, 5), bool), True)
    def _(x, y, out, flag):
        i = sp.global_id(0)
        out[i] = x[i] & y[i], x[i] + y[i], ~x[i] ^ flag, x[i] < y[i], i % 3


def test_float_type():
    @sp.kernel(float_type=np.float32)
    def run(out):
        i = sp.global_id(0)
        out[i] = i * 0.1

    out = np.zeros(50)
    run(out, grid=50)
    np.testing.assert_array_equal(out, np.arange(50, dtype=np.float32) * np.float32(0.1))


def test_fast_math():
    @checked(random(64, low=0.1), fast_math=True, tolerance=1e-3)
    def _(x):
        i = sp.global_id(0)
        x[i] = math.sin(x[i]) / math.exp(x[i]) + x[i] ** 1.3


def test_the_parity_of_a_wide_integer_as_a_factor(device):
    @sp.kernel
    def scale(x, n, out):
        i = sp.global_id(0)
        out[i] = int(x[i]) % n % 2 * n + 3

    x, out = np.arange(10, 16) << 33, np.zeros(6, np.int64)
    x[::3] += 1
    scale(x, 2**40, out, grid=6)
    np.testing.assert_array_equal(out, x % 2 * 2**40 + 3)

import numpy as np
import pytest

import spirula as sp


def spread(dtype, count=640):
    """Numbers of every size, in runs, so that some vectors hold only small ones."""
    info, random = np.iinfo(dtype), np.random.default_rng(4)
    numbers = random.integers(info.min, info.max, count, dtype, endpoint=True)
    return numbers >> (np.arange(count) * info.bits // count).astype(dtype)


@pytest.mark.parametrize("dtype", [np.int8, np.uint16, np.int32, np.uint32, np.int64, np.uint64])
def test_division_through_floats_is_exact(dtype):
    @sp.kernel
    def divide(a, b, out):
        i = sp.global_id(0)
        out[0, i], out[1, i], out[2, i] = a[i] // b[i], a[i] % b[i], a[i] % 101

    a = spread(dtype)
    b = np.roll(a, -64) | 1
    # One short of a multiple is where a rounded quotient would be too large.
    a[::2] = a[::2] // b[::2] * b[::2] - 1
    out = np.zeros((3, len(a)), dtype)
    divide(a, b, out, grid=len(a), device="cpu")
    np.testing.assert_array_equal(out, [a // b, a % b, a % 101])


@pytest.mark.parametrize("integer", [np.int64, np.uint64])
@pytest.mark.parametrize("real", [np.float32, np.float64])
def test_wide_conversions_round_once(integer, real):
    @sp.kernel
    def convert(numbers, reals, back):
        i = sp.global_id(0)
        reals[i] = numbers[i]
        back[i] = reals[i] / 3

    numbers = spread(integer)
    reals, back = np.zeros(len(numbers), real), np.zeros_like(numbers)
    convert(numbers, reals, back, grid=len(numbers), device="cpu")
    np.testing.assert_array_equal(reals, numbers.astype(real))
    np.testing.assert_allclose(back, (reals / 3).astype(integer), rtol=3 * np.finfo(real).eps)


def test_rsqrt_is_accurate_next_to_special_values():
    @sp.kernel
    def inverse_root(x, out):
        i = sp.global_id(0)
        out[i] = sp.rsqrt(x[i])

    x = np.geomspace(1e-44, 3e38, 50_000).astype(np.float32)
    x[1000:6000:1000] = 0.0, -0.0, np.inf, -1.0, np.nan
    out = np.empty_like(x)
    inverse_root(x, out, grid=len(x), device="cpu")
    with np.errstate(all="ignore"):
        np.testing.assert_allclose(out, 1 / np.sqrt(x.astype(float)), rtol=2.0**-23)


@pytest.mark.parametrize("divisor", [1, 3, -3, 49, -1000003, (1 << 45) + 1])
def test_a_common_divisor_is_exact_next_to_its_multiples(divisor):
    random = np.random.default_rng(8)
    for dtype, bits in ((np.int32, 30), (np.int64, 49)):
        if abs(divisor) < 1 << bits:
            a = random.integers(-1 << bits, 1 << bits, 3000) // divisor * divisor
            a = (a + np.arange(3000) % 3 - 1).astype(dtype)
            out = np.zeros((2, len(a)), dtype)
            divide_all(a, dtype(divisor), out, grid=len(a), device="cpu")
            np.testing.assert_array_equal(out, np.divmod(a, divisor))


@sp.kernel
def divide_all(a, divisor, out):
    i = sp.global_id(0)
    out[0, i], out[1, i] = a[i] // divisor, a[i] % divisor


def test_arithmetic_on_bytes_is_narrowed_only_while_it_fits():
    @sp.kernel
    def mix(values, out):
        i, j = sp.global_id(0), sp.global_id(1)
        a, b = int(values[i]), int(values[j])
        out[0, i, j] = (a * b + 255) >> 8
        out[1, i, j] = min(a * 200 + b, 40_000) // 7
        out[2, i, j] = max((a - b) * 100, -20_000) >> 3
        out[3, i, j] = ((a - b) * 200 + a * b * 3) >> 4
        out[4, i, j] = ((a << 9) + b) >> 16

    values, out = np.arange(256, dtype=np.uint8), np.zeros((5, 256, 256), np.int64)
    mix(values, out, grid=(256, 256), device="cpu")
    a, b = np.indices((256, 256))
    expected = [
        (a * b + 255) >> 8,
        np.minimum(a * 200 + b, 40_000) // 7,
        np.maximum((a - b) * 100, -20_000) >> 3,
        ((a - b) * 200 + a * b * 3) >> 4,
        ((a << 9) + b) >> 16,
    ]
    np.testing.assert_array_equal(out, expected)

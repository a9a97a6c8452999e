"""Each way of addressing memory, next to pages that inactive lanes must not touch."""

import ctypes
import mmap

import numpy as np
import pytest

import spirula as sp

PAGE = mmap.PAGESIZE


def fenced(values, at_end=True):
    """A copy that ends just before an unreadable page, or starts just after one."""
    size = -(-values.nbytes // PAGE) * PAGE
    memory = np.frombuffer(mmap.mmap(-1, size + 2 * PAGE), np.uint8)
    for offset in (0, PAGE + size):
        address = ctypes.c_void_p(memory.ctypes.data + offset)
        assert ctypes.CDLL(None).mprotect(address, PAGE, 0) == 0
    start = PAGE + at_end * (size - values.nbytes)
    copy = memory[start : start + values.nbytes].view(values.dtype).reshape(values.shape)
    copy[...] = values
    return copy


def neighbours(x, picks, out):
    i, n = sp.global_id(0), len(x)
    out[0, i] = x[max(i - 2, 0)] + x[min(i + 3, n - 1)]
    out[1, i] = x[(i + 5) % n] + x[i - 7]
    out[2, n - 1 - i] = x[i // 40] + x[n - 1 - i]
    if i > 0 and x[i] > 20:
        out[3, i] = x[i - 1]
    if 3 * i + 2 < n:
        out[4, 2 * i] = x[3 * i + 2]
    if picks[i] < n:
        out[5, i] = x[picks[i]]


@pytest.mark.parametrize("dtype", [np.uint8, np.float32, np.int64])
def test_inactive_lanes_stay_inside_the_arrays(machine, dtype):
    kernel, random = sp.kernel(neighbours), np.random.default_rng(1)
    for n, at_end in ((203, True), (203, False), (9, True)):
        x, picks = random.integers(0, 60, n).astype(dtype), random.permutation(n).astype(np.int32)
        picks[::3] = 1 << 29
        expected = np.full((6, n), 7, dtype)
        out = fenced(expected, at_end)
        kernel(x, picks, expected, grid=n, device="python")
        kernel(fenced(x, at_end), fenced(picks, at_end), out, grid=n)
        np.testing.assert_array_equal(out, expected)


@pytest.mark.parametrize(("dtype", "channels"), [(np.uint8, 3), (np.float32, 4), (np.float64, 2)])
def test_a_short_last_axis_is_stored_as_whole_records(machine, dtype, channels):
    @sp.kernel
    def shade(image, out):
        i, j, c = sp.global_id(0), sp.global_id(1), sp.global_id(2)
        out[i, j, c] = image[i, j, c] + image[i, j, 0]

    image = np.random.default_rng(2).integers(0, 99, (3, 77, channels)).astype(dtype)
    out = fenced(np.zeros_like(image))
    shade(fenced(image), out, grid=image.shape)
    np.testing.assert_array_equal(out, image + image[..., :1])


def test_a_field_is_stored_before_it_is_read_again(machine):
    @sp.kernel
    def chain(records, same):
        i = sp.global_id(0)
        records[i, 0] = i
        records[i, 1] = same[i, 0] + 1
        records[i, 2] = records[i, 1] + 1

    records = np.zeros((70, 3), np.int32)
    chain(records, records, grid=70)
    np.testing.assert_array_equal(records, np.arange(70)[:, None] + np.arange(3))


@pytest.mark.parametrize("group", [None, (10, 6), (2, 3), (20, 2)])
def test_lanes_may_run_along_the_first_axis(machine, group):
    @sp.kernel(group=group)
    def swapped(a, out):
        x, y = sp.global_id(0), sp.global_id(1)
        out[y, x] = a[y, x] + 100 * x + y

    a = np.random.default_rng(3).integers(0, 9, (6, 60))
    out = np.zeros_like(a)
    swapped(a, out, grid=(60, 6))
    np.testing.assert_array_equal(out, a + 100 * np.arange(60) + np.arange(6)[:, None])


@pytest.mark.parametrize("dtype", [np.int32, np.float64])
def test_each_lane_walks_its_own_row(machine, dtype):
    @sp.kernel
    def weigh(a, out):
        i = sp.global_id(0)
        total = a[i, 0]
        for k in range(a.shape[1]):
            total += a[i, k] * k
        out[i] = total

    for shape in ((77, 19), (3, 8), (40, 6)):
        a, out = np.random.default_rng(4).integers(0, 99, shape).astype(dtype), np.zeros(shape[0])
        weigh(fenced(a), out, grid=len(a))
        np.testing.assert_array_equal(out, a[:, 0] + a @ np.arange(shape[1]))


def test_rows_in_bands_are_each_run_once():
    @sp.kernel
    def add_transposed(a, out):
        k, i, j = sp.global_id(0), sp.global_id(1), sp.global_id(2)
        out[k, i, j] += a[k, j, i]

    a = np.arange(3 * 45 * 37, dtype=np.int32).reshape(3, 45, 37)
    out = np.ones((3, 37, 45), np.int32)
    add_transposed(a, out, grid=out.shape, device="cpu")
    np.testing.assert_array_equal(out, a.transpose(0, 2, 1) + 1)

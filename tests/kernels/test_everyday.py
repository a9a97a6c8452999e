"""Python and NumPy as people write them, beyond the core of the language."""

import colorsys
import enum
import functools
import operator

import numpy as np
import pytest

import spirula as sp
from tests.kernels.oracle import checked, random

pytestmark = pytest.mark.usefixtures("device")

WEIGHTS = {"near": 1, "far": 2.5}
CURVE = np.array([0.0, 1.0, 2.5, 3.0])


def test_lists():
    @checked(random((9, 6)), np.zeros((9, 6), np.float32))
    def _(x, out):
        i = sp.global_id(0)
        sums, found = [0.0] * 3, []
        for k in range(i % 6):
            sums[k % 3] += x[i, k]
        for k in range(4):
            found.append(x[i, k])
        found.sort(reverse=True)
        largest = found.pop(0)
        found += [largest, (7, 8, 9).index(7 + i % 3)]
        out[i] = *sums, found[0], found[-2], found[-1]


def logged(function):
    @functools.wraps(function)
    def wrapper(*arguments, **keywords):
        return function(*arguments, **keywords) + 1

    return wrapper


@logged
def scaled(v, by=2):
    return v * by


def test_dicts_and_decorators():
    @checked(random(9))
    def _(x):
        i = sp.global_id(0)
        state = {"total": 0, "count": i}
        for name, weight in WEIGHTS.items():
            for _ in range(i):
                state["total"] += x[i] * weight * len(name)
        x[i] = scaled(state["total"], **{"by": 3}) + WEIGHTS.get("none", 4) + ("far" in WEIGHTS)  # noqa: PIE804


def root(v):
    if v >= 0:
        return v**0.5
    return None


def test_values_that_may_be_none():
    @checked(random((9, 7)), np.zeros((9, 3), np.float32))
    def _(x, out):
        i = sp.global_id(0)
        best = None
        for v in x[i, : i % 7]:
            if (r := root(v)) is not None and (best is None or r > best):
                best = r
        first = next((k for k in range(7) if x[i, k] > 2), -1)
        out[i] = -1 if best is None else best, root(x[i, 0]) or 9, first

    @sp.kernel
    def careless(x):
        x[0] = root(x[0]) + 1

    with pytest.raises(TypeError, match="this is None"):
        careless(-np.ones(1), grid=1)


def test_arrays_as_indices():
    @checked(random((9, 3), np.int32, -9, 9), random((20, 3)), np.zeros((9, 5, 3), np.float32))
    def _(triangles, points, out):
        i = sp.global_id(0)
        corners = points[triangles[i]]
        v = points[i, [2, 0, 1]]
        v[v > 1] = 0
        out[i, :3], out[i, 3], out[i, 4] = corners, v, points[triangles[i], [0, 1, 2]]


class Mode(enum.Enum):
    FAST = "fast"
    EXACT = "exact"


def test_the_standard_library_and_numpy():
    @checked(random((9, 5), np.float64), np.zeros((9, 12)), np.zeros(2), Mode.EXACT)
    def _(x, out, largest, mode):
        from math import tau

        i = sp.global_id(0)
        row, v = x[i], x[i, 0]
        out[i, :3] = colorsys.hsv_to_rgb(i / 9, 0.5, abs(v))
        out[i, 3:5] = functools.reduce(operator.mul, row), (mode is Mode.EXACT) * tau * 2**-i
        out[i, 5:8] = np.interp(v, CURVE, row[1:]), np.searchsorted(CURVE, v), np.polyval(CURVE, v)
        out[i, 8:10] = np.median(row[:4]), np.ptp(row) + sp.round_up(i, 4) + b"abc"[i % 3]
        out[i, 10:] = np.unravel_index(i, (2, 5))
        np.maximum.at(largest, i % 2, v)


def test_indices_past_32_bits():
    @sp.kernel
    def pick(wide, out):
        i = sp.global_id(0)
        row, column = divmod(wide.size - 1 - i * 2**31, wide.shape[1])
        out[i] = wide[row, column] + row * wide.shape[1]

    wide, out = np.broadcast_to(np.arange(8)[:, None], (8, 2**31 + 1)), np.zeros(6, np.int64)
    pick(wide, out, grid=6)
    assert out.tolist() == [
        (wide.size - 1 - i * 2**31) // (2**31 + 1) * (2**31 + 2) for i in range(6)
    ]


def test_scalar_arguments_of_every_type():
    values = True, np.bool_(True), np.int8(-3), np.uint64(2**63), np.float16(1.5), 1e300, 2 - 1j

    @checked(np.zeros(7, np.complex64), np.ones(1, np.float32), values, grid=1)
    def _(out, one, values):
        for k, value in enumerate(values):
            out[k] = one[0] * value


def test_an_array_of_more_than_2_to_the_31_elements():
    @sp.kernel
    def mark(huge):
        i = sp.global_id(0)
        huge[-1 - i] = huge[i] + i

    # Pages that nobody touches cost no memory, so this runs in place on the `cpu` device.
    huge = np.zeros(2**31 + 50, np.uint8)
    huge[:100] = 3
    mark(huge, grid=100, device="cpu")
    assert huge[-100:].tolist() == list(range(102, 2, -1))

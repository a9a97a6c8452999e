"""Statements, loops, helpers and tuples, against CPython."""

import functools
import itertools
import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np
import pytest

import spirula as sp
from tests.kernels.oracle import check, checked, random

pytestmark = pytest.mark.usefixtures("device")


def integers(*shape):
    return np.zeros(shape, np.int64)


def test_branches_and_early_return():
    @checked(random(70), integers(70))
    def _(x, out):
        i = sp.global_id(0)
        if i == 3:
            return
        if x[i] < -2:
            v = 1
        elif -1 < x[i] <= 1 or i % 7 == 0:
            v = 2 if i & 1 else 3
        elif not (x[i] > 3 and i > 20):
            out[i] = 9
            return
        else:
            v = i
        out[i] = v


def test_loops_with_break_continue_and_else():
    @checked(integers(40, 4))
    def _(out):
        i = sp.global_id(0)
        for d in range(2, i):
            if i % d == 0:
                break
        else:
            d = -1
        out[i, 0] = d
        n, steps = i + 1, 0
        while n != 1:
            steps += 1
            if steps > 20:
                break
            if n % 2 == 0:
                n //= 2
                continue
            n = 3 * n + 1
        else:
            steps = -steps
        out[i, 1] = steps
        total = 0
        for a in range(i):
            for b in range(a, 0, -3):
                if b == 7:
                    break
                total += a * b
            else:
                continue
            if total > 900:
                break
        out[i, 2] = total
        while True:
            total -= 50
            if total < 0:
                break
        out[i, 3] = total


def test_ranges_with_any_step():
    @checked(integers(21, 3), 17)
    def _(out, n):
        i = sp.global_id(0)
        for k in range(i - 4, n - 2 * i, (i - 10) or 5):
            out[i, 0] = out[i, 0] * 3 + k
        for k in reversed(range(1, i, 3)):
            out[i, 1] = out[i, 1] * 2 + k
        for k in range(i, 100, sp.grid_size(0)):
            out[i, 2] += k
            k += 1000


def test_break_and_continue_in_an_unrolled_loop():
    @checked(integers(12))
    def _(out):
        i = sp.global_id(0)
        total = 0
        for step, weight in ((1, 2), (3, 5), (4, 7), (9, 11)):
            if step == i:
                continue
            if step > i + 1:
                break
            total += weight
        else:
            total += 100
        out[i] = total


def test_continue_in_a_match_in_a_loop():
    @checked(integers(30))
    def _(out):
        i = sp.global_id(0)
        total = 0
        for k in range(i):
            match k % 7, k % 2:
                case (0, _):
                    continue
                case (1 | 2, 0):
                    total += 10
                case (n, 1) if n > 4:
                    total += n
                case (3, _) if k > 20:
                    break
                case _:
                    total -= 1
            total *= 2
        out[i] = total


class Colour(IntEnum):
    RED = 1
    BLUE = 5


def test_a_long_match_and_enums():
    @checked(integers(16))
    def _(out):
        i = sp.global_id(0)
        match i:
            case Colour.RED:
                v = 7
            case Colour.BLUE:
                v = Colour.BLUE * 2
            case 2:
                v = 3
            case 3:
                v = -i
            case 4:
                return
            case 6:
                v = 1
            case 7:
                v = 2
            case 8 | 9:
                v = 5
            case other:
                v = other * other
        out[i] = v


def test_and_does_not_load_its_guarded_operand():
    @checked(integers(50), random(10))
    def _(out, x):
        i = sp.global_id(0)
        out[i] = (i < len(x) and x[i] > 0) + 2 * (i >= len(x) or x[i] > 1) + 4 * (0 < 9 - i < x[i])
        out[i] += (i % 3 and 8) or (i % 2 and 16)


def test_walrus():
    @checked(integers(20), random(20, np.int32, 0, 9))
    def _(out, x):
        i = sp.global_id(0)
        v = -1
        if i > 2 and (v := x[i]) > 4:
            out[i] = v * 2
        while (v := v - 2) > 0:
            out[i] += v
        out[i] += v


def test_a_variable_set_on_some_paths_only():
    @checked(integers(9))
    def _(out):
        i = sp.global_id(0)
        if i % 2:
            odd = i * 3
        for k in range(i + 1):
            last = k * k
        out[i] = last + k + (odd if i % 2 else 0)


def clamp(v, low=0, high=1, *, scale=1):
    if v < low:
        return low
    if v > high:
        return high * scale
    return v


def find(x, wanted):
    for k, v in enumerate(x):
        if v == wanted:
            return k, True
    return -1, False


def total(*values):
    return values[0] + total(*values[1:]) if values else 0


def test_helpers():
    halve = functools.partial(clamp, high=0.5)

    @checked(random(33), random(20, np.int32, 0, 30), np.zeros((33, 4), np.float32))
    def _(x, keys, out):
        i = sp.global_id(0)
        where, found = find(keys, i)
        out[i] = clamp(x[i]), clamp(x[i], high=2, scale=3), where * found, total(1, i, halve(x[i]))


def test_nested_functions_lambdas_and_functions_as_arguments():
    def twice(function, v):
        return function(function(v))

    @checked(random(20), math.tanh)
    def _(x, activation):
        i = sp.global_id(0)

        def shifted(v, by=2):
            return v + offset * by

        offset = i
        x[i] = twice(shifted, x[i]) + twice(lambda v: activation(v) * 2, x[i])


class Point(NamedTuple):
    x: float
    y: float = 1.0

    def __add__(self, other):
        return Point(self.x + other.x, self.y + other.y)

    def scaled(self, k):
        return self._replace(x=self.x * k)

    @property
    def norm(self):
        return math.hypot(self.x, self.y)


def test_tuples_and_named_tuples():
    @checked(random(20, np.float64), Point(0.5, -2.0), (3, (random(20, np.float64, seed=1), 2)))
    def _(x, step, nested):
        i = sp.global_id(0)
        count, (y, k) = nested
        p = Point(x[i])
        for _ in range(count):
            p = (p + step).scaled(k) if p.x < 1 else Point(y=p.x, x=p.y)
        first, *rest = (*p, y[i]) + (i,) * 2
        x[i] = p.norm + first + rest[i % 4] + ((i, k) < (5, 3)) + (i in (1, 4)) + len(rest)


TABLE = (3, 1, 4, 1, 5, 9, 2, 6)
WEIGHTS = [0.25, 0.5, 0.125, 2.0, 8.0]
STEPS = ((0, 1), (1, 0), (-1, 0), (0, -1), (2, 2))


def test_constant_tables():
    @checked(random(40))
    def _(x):
        i = sp.global_id(0)
        dx, dy = STEPS[i % 5]
        x[i] = x[i] * WEIGHTS[-1 - i % 5] + TABLE[i % 8] * dx - dy + (10, 20)[i > 7]


def test_a_loop_unrolls_where_it_needs_a_constant():
    @checked(integers(4, 5), (random(5), random(5, np.int16)), grid=(4, 5))
    def _(out, arrays):
        s = 0
        for axis in range(2):
            s += sp.global_id(axis) * int(arrays[axis][sp.global_id(1)])
        out[sp.global_id(0), sp.global_id(1)] = s


def test_generators_and_comprehensions():
    @checked(random((12, 9)), np.zeros((12, 7), np.float32))
    def _(x, out):
        i = sp.global_id(0)
        row = x[i]
        out[i, 0] = sum(v * v for v in row if v > 0)
        out[i, 1] = max(abs(row[k] - row[j]) for k in range(9) for j in range(k))
        out[i, 2] = any(v > 3.5 for v in row) + 2 * all(row[k] > -3.5 for k in range(i % 9))
        out[i, 3] = sum([row[k] * k for k in range(3)]) + sum([v for v in row if v < 1])
        out[i, 4] = min(range(9), key=lambda k: row[k]) + min(row) + max(row[:i], default=7)
        out[i, 5] = sorted((row[0], row[1], row[2], row[3], row[4]))[2]
        for (a, b), (j, k) in zip(zip(row, row[::-1]), itertools.product(range(2), range(i))):  # noqa: B905
            out[i, 6] += a * b + j * k


def test_arrays_chosen_at_run_time():
    def test(a, b, out):
        i = sp.global_id(0)
        source = a if i % 2 else b[::2]
        for _ in range(i % 3):
            a, b = b, a
        out[i] = source[i // 2] + a[i]

    check(test, random(16), random(32, seed=1), np.zeros(16, np.float32))


def test_a_large_helper_stays_a_function():
    steps = "".join(f"    v = v * 0.5 + x[(k + {n}) % len(x)] * scale\n" for n in range(45))
    kernel = sp.from_source(
        f"def large(x, k, v, scale):\n{steps}    return v, k + 1\n"
        "def run(x, out, scale):\n    k = sp.global_id(0)\n    v = x[k]\n"
        + "    v, k = large(x, k, v, scale)\n" * 6
        + "    out[sp.global_id(0)] = v\n"
    )
    x, out, expected = random(30), *np.zeros((2, 30), np.float32)
    kernel(x, out, 0.25, grid=30)
    kernel(x, expected, 0.25, grid=30, device="python")
    np.testing.assert_allclose(out, expected, atol=1e-5)


def test_a_flag_that_a_loop_sets(device):
    @sp.kernel
    def flags(x, limit, out):
        i = sp.global_id(0)
        seen, same = bool(x[i] > 5), i > 2
        for k in range(x[i] % 3):
            seen = bool(limit > 3)
            same = not same if k else same
        out[i] = seen + 2 * same

    x, out = np.arange(9), np.zeros(9, np.int32)
    flags(x, 2.0, out, grid=9)
    assert out.tolist() == [
        (v > 5 and v % 3 == 0) + 2 * ((v > 2) != (v % 3 == 2)) for v in range(9)
    ]

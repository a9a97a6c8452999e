"""What a kernel takes from its surroundings, and how it sees changes to them."""

import dataclasses
import sys
import types

import numpy as np
import pytest

import spirula as sp
from spirula.targets import python

pytestmark = pytest.mark.usefixtures("device")

SCALE = 2
TILE = 2
TABLE = np.arange(8.0)
SETTINGS = {"shift": 1, "steps": [1, 2]}
CONFIG = types.SimpleNamespace(gain=(1.0, 2.0))


def helper(v):
    return v + 1


def run(kernel, *arguments):
    out = np.zeros(8)
    kernel(out, *arguments, grid=8)
    return out


def test_a_changing_global_is_seen_and_stops_recompiling(monkeypatch):
    @sp.kernel
    def scale(out):
        out[sp.global_id(0)] = SCALE * CONFIG.gain[1]

    translations, translate = [], python.translate
    monkeypatch.setattr(python, "translate", lambda *a: translations.append(a) or translate(*a))
    for step in range(12):
        monkeypatch.setitem(globals(), "SCALE", step + 1000)
        monkeypatch.setattr(CONFIG, "gain", (0.0, step / 2))
        assert run(scale)[3] == (step + 1000) * step / 2
    assert len(translations) < 6
    monkeypatch.setitem(globals(), "SCALE", 0.5)
    assert run(scale)[3] == 0.5 * 5.5


def test_a_changing_global_may_still_be_a_shape(monkeypatch):
    @sp.kernel
    def count(out):
        out[sp.global_id(0)] = len(sp.local(TILE, np.int32)) + TABLE[1]

    for tile in (2, 3, 5):
        monkeypatch.setitem(globals(), "TILE", tile)
        assert run(count)[0] == tile + 1


def test_changed_helpers_cells_and_containers(monkeypatch):
    offset = 10

    @sp.kernel
    def combine(out):
        out[sp.global_id(0)] = helper(offset) + SETTINGS["shift"] + sum(SETTINGS["steps"]) + abs(-1)

    assert run(combine)[0] == 16
    offset = 20
    assert run(combine)[0] == 26
    monkeypatch.setattr(helper, "__code__", (lambda v: v + 2).__code__)
    assert run(combine)[0] == 27
    monkeypatch.setitem(globals(), "helper", lambda v: -v)
    assert run(combine)[0] == -15
    monkeypatch.setitem(SETTINGS, "steps", [1, 2])
    run(combine)
    SETTINGS["steps"].append(100)
    monkeypatch.setitem(SETTINGS, "shift", 3)
    assert run(combine)[0] == 87
    monkeypatch.setattr(sys.modules[__name__], "abs", lambda v: v, raising=False)
    assert run(combine)[0] == 85


def test_a_global_array_is_read_and_written_in_place(monkeypatch):
    @sp.kernel
    def double(out):
        i = sp.global_id(0)
        TABLE[i] *= 2
        out[i] += TABLE[i]

    monkeypatch.setitem(globals(), "TABLE", np.arange(8.0))
    assert run(double)[3] == 6
    TABLE[3] = 50
    assert run(double)[3] == 100
    monkeypatch.setitem(globals(), "TABLE", np.ones(20, np.int16))
    assert run(double)[3] == 2
    double(TABLE, grid=8)
    assert TABLE[3] == 8


def test_one_array_passed_twice():
    @sp.kernel
    def step(a, b):
        i = sp.global_id(0)
        before = b[i]
        a[i] = before + 1
        a[i] = b[i] * 10 + before

    x = np.arange(40.0)
    step(x, x, grid=40)
    np.testing.assert_array_equal(x, np.arange(40) * 11 + 10)


def test_updates_through_overlapping_arguments():
    @sp.kernel
    def bump(a, b):
        i = sp.global_id(0)
        a[i] += 1
        b[i] += 2

    x = np.zeros(2001, np.int32)
    bump(x[1:], x[:-1], grid=2000)
    assert x.tolist() == [2, *[3] * 1999, 1]


@dataclasses.dataclass
class Field:
    values: np.ndarray
    rate: float = 0.5

    @property
    def double_rate(self):
        return 2 * self.rate

    def decayed(self, k):
        return self.values[k] * self.double_rate

    @sp.kernel
    def step(self, out):
        out[sp.global_id(0)] = self.decayed(sp.global_id(0))


def test_a_kernel_in_a_class():
    first, second = Field(np.arange(8.0)), Field(np.ones(8, np.float32), 4)
    assert (run(first.step)[5], run(second.step)[5]) == (5, 8)
    first.rate, first.values = 3.0, first.values + 1
    assert run(first.step)[5] == 36


def test_constants_and_optional_arguments():
    @sp.kernel
    def compute(out, size: sp.Const, mode: "sp.Const[str]" = "sum", bias=None):
        scratch = sp.local(size, out.dtype)
        scratch[:] = 2
        total = scratch.sum() if mode == "sum" else scratch.prod()
        if bias is not None:
            total += bias[0]
        out[sp.global_id(0)] = total

    assert run(compute, 3)[0] == 6
    assert run(compute, 5, "product", np.ones(9))[0] == 33

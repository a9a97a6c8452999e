"""Launching Python kernels: arguments, grids, and what each launch must notice has changed."""

import weakref
from typing import NamedTuple

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import spirula as sp
from spirula.runtime.launch import MOST_VARIANTS, Variant
from tests.runtime.support import BOTH_PATHS, copy, copy2, count_builds, increment, saxpy

SCALE = 2
TABLE = np.arange(8.0)


class Line(NamedTuple):
    slope: float
    offsets: np.ndarray


@pytest.fixture(params=["host", "device"])
def put(request, device):
    """Gives a NumPy array or a device array, so that a test covers both."""
    return np.array if request.param == "host" else device.array


def test_saxpy(put):
    kernel, x = sp.kernel(saxpy), np.arange(1000, dtype=np.float32)
    given, y = put(x), put(np.ones(1000, np.float32))
    for _ in BOTH_PATHS:
        kernel(2.0, given, y, grid=1000)
    assert_array_equal(y, 8 * x + 1)


def test_a_repeated_launch_leaves_the_general_path(device, monkeypatch):
    kernel, x = sp.kernel(saxpy), device.zeros(100, np.float32)
    y = device.zeros(100, np.float32)
    for _ in BOTH_PATHS:
        kernel(2.0, x, y, grid=100)
    monkeypatch.setattr(Variant, "launch", None)
    kernel(3.0, device.array(np.ones(80, np.float32)), y, grid=80)
    assert_array_equal(y, [3] * 80 + [0] * 20)


def test_a_warm_launcher_sees_each_difference(put):
    """Each launch differs from the one that the launcher was made for in one respect."""
    kernel, base = sp.kernel(saxpy), np.arange(64, dtype=np.float32)
    for _ in BOTH_PATHS:
        kernel(2.0, put(base[:16]), put(base[:16]), grid=16)
    for a, dtype, part in [
        (2, np.float32, np.s_[:16]),
        (np.float64(0.1), np.float32, np.s_[:16]),
        (2.0, np.float64, np.s_[:16]),
        (2.0, np.float32, np.s_[1:17]),
        (2.0, np.float32, np.s_[:32:2]),
        (2.0, np.float32, np.s_[15::-1]),
        (2.0, np.float32, np.s_[:3]),
        (2.0, np.float32, np.s_[:61]),
    ]:
        x = base.astype(dtype)
        expected = np.float32(a * x[part] + 1)
        y = put(np.ones(len(expected), np.float32))
        kernel(a, put(x)[part], y, grid=len(y))
        np.testing.assert_allclose(y, expected, rtol=1e-6)


def test_keywords_and_defaults(put):
    @sp.kernel
    def fill(x, /, arguments, y=3, *, type=4, pack):
        x[sp.global_id(0)] = 1000 * arguments + 100 * y + 10 * type + pack

    x = put(np.zeros(5, np.int64))
    for _ in BOTH_PATHS:
        fill(x, 1, pack=2, grid=5)
        assert_array_equal(x, 1342)
        fill(x, pack=5, type=6, y=7, arguments=8, grid=(np.int32(5),))
        assert_array_equal(x, 8765)
    with pytest.raises(TypeError, match="'arguments'"):
        fill(x, pack=1, grid=5)
    with pytest.raises(TypeError, match="'grid'"):
        fill(x, 1, pack=1)


def test_tuples_and_constants(put):
    @sp.kernel
    def draw(out, line, pair, power: sp.Const):
        i = sp.global_id(0)
        out[i] = line.slope * i**power + line.offsets[i] + pair[0] * pair[1][0]

    offsets, out = np.arange(6.0), put(np.zeros(6))
    for power in (1, 1, 1, 2, 2, 2, 1):
        draw(out, Line(0.5, put(offsets)), (3, (power,)), power, grid=6)
        assert_array_equal(out, 0.5 * offsets**power + offsets + 3 * power)


@pytest.mark.parametrize(
    "value",
    [-3, np.int8(-3), np.uint32(2**32 - 1), np.uint64(2**64 - 1), np.float16(0.1), True, 1 - 2j],
)
def test_scalars_keep_their_value(device, value):
    @sp.kernel
    def store(out, value):
        out[0] = value

    out = device.zeros(1, np.asarray(value).dtype)
    for _ in BOTH_PATHS:
        store(out, value, grid=1)
        assert out.numpy()[0] == value


@pytest.mark.filterwarnings("ignore:overflow")
def test_a_float_too_large_for_float32_is_infinite(device):
    kernel, x, y = sp.kernel(saxpy), device.array(np.float32([1])), device.zeros(1, np.float32)
    for a in (1.0, 1.0, 1.0, 1e300):
        kernel(a, x, y, grid=1)
    assert y.item() == np.inf


def test_the_last_axis_varies_fastest_and_each_index_runs_once(device):
    @sp.kernel
    def mark(out):
        i, j, k = sp.global_id(0), sp.global_id(1), sp.global_id(2)
        out[i, j, k] += 10000 * i + 100 * j + k + 1

    out = device.zeros((5, 7, 33), np.int32)
    for _ in BOTH_PATHS:
        mark(out, grid=out.shape)
    i, j, k = np.indices(out.shape)
    assert_array_equal(out, 4 * (10000 * i + 100 * j + k + 1))


def test_an_empty_grid_does_nothing(put):
    kernel, x = sp.kernel(increment), put(np.zeros(9))
    for grid in (9, 9, 9, 0):
        kernel(x, grid=grid)
    kernel(put(np.zeros(0)), grid=0)
    assert_array_equal(x, 3)


@pytest.mark.parametrize(
    ("change", "error", "words"),
    [
        ({"x": [1.0] * 8}, TypeError, "'x' cannot be a list"),
        ({"x": None}, TypeError, "'x' is None"),
        ({"a": "two"}, TypeError, "'a' is 'two'"),
        ({"x": np.zeros(8, object)}, TypeError, "'x'.*object"),
        ({"x": np.zeros(8, ">f4")}, TypeError, "'x'.*byte order"),
        ({"y": np.broadcast_to(np.zeros(8), 8)}, ValueError, "'y'.*read-only"),
        ({"a": 2**63}, OverflowError, "'a'"),
        ({"grid": -1}, ValueError, "grid"),
        ({"grid": 8.0}, TypeError, "grid"),
        ({"grid": (1, 1, 1, 8)}, ValueError, "grid"),
        ({"grid": ()}, ValueError, "grid"),
        ({"group": 3}, ValueError, "multiple.*round_up"),
        ({"group": (2, 4)}, ValueError, "as many axes"),
        ({"device": 0}, TypeError, "device"),
        ({"device": "abacus"}, sp.DeviceError, "abacus"),
        ({"z": 1}, TypeError, "'z'"),
    ],
)
def test_a_wrong_argument_is_named(change, error, words):
    kernel = sp.kernel(saxpy)
    good = {"a": 2, "x": np.zeros(8), "y": np.zeros(8), "grid": 8, "device": "cpu"}
    for _ in BOTH_PATHS:
        kernel(**good)
    with pytest.raises(error, match=words):
        kernel(**good | change)


def test_a_parameter_named_like_a_launch_keyword_is_refused():
    with pytest.raises(sp.CompileError, match="'grid' is named like a launch keyword"):
        sp.kernel(lambda x, grid: None)


def test_arrays_of_another_device_are_refused(device):
    kernel, other = sp.kernel(copy), sp.device("python")
    x, y = device.zeros(8), device.zeros(8)
    for _ in BOTH_PATHS:
        kernel(x, y, grid=8)
    with pytest.raises(ValueError, match="'target' is on python, but 'source' is on"):
        kernel(x, other.zeros(8), grid=8)
    with pytest.raises(ValueError, match=r"'source' is on .*, but the launch is on python"):
        kernel(x, y, grid=8, device=other)


def test_the_default_device_is_read_at_each_launch(monkeypatch):
    kernel, x = sp.kernel(increment), np.zeros(8)
    monkeypatch.setenv("SPIRULA_DEVICE", "cpu")
    for _ in BOTH_PATHS:
        kernel(x, grid=8)
    monkeypatch.setenv("SPIRULA_DEVICE", "abacus")
    with pytest.raises(sp.DeviceError):
        kernel(x, grid=8)


def test_a_changing_global_is_seen_and_compiled_for_twice(put, monkeypatch):
    @sp.kernel
    def scale(out):
        out[sp.global_id(0)] = SCALE

    builds, out = count_builds(monkeypatch), put(np.zeros(8))
    for value in (2, 2, 2, 3, 4, 5, 6, 7):
        monkeypatch.setitem(globals(), "SCALE", value)
        scale(out, grid=8)
        assert_array_equal(out, value)
    assert len(builds) == 2
    monkeypatch.delitem(globals(), "SCALE")
    with pytest.raises(sp.CompileError, match="SCALE"):
        scale(out, grid=8)


def test_a_changed_helper_is_seen(put):
    def helper():
        return 1

    @sp.kernel
    def call(out):
        out[sp.global_id(0)] = helper()

    out = put(np.zeros(8))
    for _ in BOTH_PATHS:
        call(out, grid=8)

    def helper():  # noqa: F811
        return 2

    call(out, grid=8)
    assert_array_equal(out, 2)


def test_a_global_array_is_read_at_each_launch(device, monkeypatch):
    @sp.kernel
    def look_up(out):
        i = sp.global_id(0)
        out[i] = 1
        out[i] += TABLE[i]

    out = np.zeros(8)
    for step in BOTH_PATHS:
        monkeypatch.setitem(globals(), "TABLE", np.arange(8.0) * step)
        look_up(out, grid=8)
        assert_array_equal(out, TABLE + 1)
    for table in (np.arange(8, dtype=np.int16), device.array(np.arange(8.0))):
        monkeypatch.setitem(globals(), "TABLE", table)
        look_up(out, grid=8)
        assert_array_equal(out, np.arange(8) + 1)
    monkeypatch.setitem(globals(), "TABLE", out)
    look_up(out, grid=8)
    assert_array_equal(out, 2)


def test_a_captured_device_array_chooses_the_device(device, monkeypatch):
    table = device.zeros(8)

    @sp.kernel
    def add(x):
        table[sp.global_id(0)] += x[0]

    monkeypatch.setenv("SPIRULA_DEVICE", "vulkan" if device.name == "cpu" else "cpu")
    for _ in BOTH_PATHS:
        add(np.array([2.0, 0.0])[::2], grid=8)
    assert_array_equal(table, 8)


def test_a_record_as_an_argument(put):
    @sp.kernel
    def shift(out, body):
        out[sp.global_id(0)] += body["mass"] * body["position"][1]

    bodies = np.array([(k, (1, 2)) for k in BOTH_PATHS], [("mass", "u1"), ("position", "2f4")])
    out = put(np.zeros(8))
    for body in bodies:
        shift(out, body, grid=8)
    assert_array_equal(out, 12)


def test_a_kernel_keeps_no_array_alive(put):
    kernel, x = sp.kernel(increment), put(np.zeros(8))
    for _ in BOTH_PATHS:
        kernel(x, grid=8)
    watched = weakref.ref(x)
    del x
    assert watched() is None


def test_many_shapes_need_few_compilations(device, monkeypatch):
    kernel, builds = sp.kernel(copy2), count_builds(monkeypatch)
    for rows, columns in np.random.default_rng(0).integers(5, 90, (40, 2)):
        source = np.arange(rows * columns, dtype=np.int32).reshape(rows, columns)
        target = np.zeros_like(source)
        kernel(source, target, grid=source.shape)
        assert_array_equal(target, source)
    assert len(builds) <= MOST_VARIANTS + 1


def test_a_kernel_in_a_class_takes_self(device):
    class Heater:
        def __init__(self, power):
            self.power = power

        @sp.kernel
        def heat(self, x):
            x[sp.global_id(0)] += self.power

    x, weak, strong = device.zeros(8), Heater(1.0), Heater(10.0)
    for _ in BOTH_PATHS:
        weak.heat(x, grid=8)
        strong.heat(x, grid=8)
    assert_array_equal(x, 44)


def test_a_kernel_is_a_helper_to_another(device):
    @sp.kernel
    def add(x, *, amount=1):
        x[sp.global_id(0)] += amount

    @sp.kernel
    def twice(x):
        add(x)
        add(x, amount=10)

    x = np.zeros(8)
    for _ in BOTH_PATHS:
        add(x, grid=8)
    twice(x, grid=8)
    twice(x, grid=8, device="python")
    assert_array_equal(x, 26)


@pytest.mark.parametrize("decorator", ["", "@sp.kernel\n", "@sp.kernel(group=4)\n"])
def test_from_source(device, decorator):
    kernel = sp.from_source(f"{decorator}def twice(x):\n    x[sp.global_id(0)] *= 2\n")
    x = np.arange(8)
    kernel(x, grid=8)
    assert_array_equal(x, 2 * np.arange(8))


def test_a_kernels_module_compiles_and_launches(device):
    x, y = np.ones((2, 8), np.float32)
    module = sp.kernel(saxpy).module(2.0, x, y, grid=8)
    assert module.compile("vulkan") == module.compile("vulkan")
    assert_array_equal(y, 1)
    module["saxpy"](2.0, x, y, grid=8)
    assert_array_equal(y, 3)


def test_a_module_from_annotations_is_that_of_a_launch():
    @sp.kernel(grid_rank=2)
    def scale(a: np.float32, x: sp.Array[np.float32, 2]):
        x[sp.global_id(0), sp.global_id(1)] *= a

    (entry,) = scale.module().reflect()["entry_points"]
    assert {"a", "x"} <= {argument["name"] for argument in entry["arguments"]}
    with pytest.raises(sp.CompileError, match="`a` needs an annotation"):
        sp.kernel(saxpy).module()


def test_explain_names_the_line_of_a_remaining_check(device):
    @sp.kernel
    def gather(out, table, indices):
        i = sp.global_id(0)
        out[i] = table[indices[i]]

    out = np.ones(8)
    text = gather.explain(out, np.zeros(8), np.zeros(8, np.int32), grid=8)
    assert "table[indices[i]]" in text
    assert_array_equal(out, 1)

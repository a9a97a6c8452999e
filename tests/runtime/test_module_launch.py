"""Launching OpenCL C kernels."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import spirula as sp
from spirula.runtime.module_launch import choose_group

SOURCE = """
typedef struct { char tag; int count; float2 scale; } Settings;

kernel void scale(global const float *source, global float *target, float factor, char shift) {
    size_t i = get_global_id(0);
    target[i] = source[i] * factor + shift;
}
kernel void by_value(global float *out, float3 v, Settings s, ulong big, global int *optional) {
    out[0] = v.x + 10 * v.y + 100 * v.z;
    out[1] = s.tag + s.count * s.scale.y;
    out[2] = big >> 60;
    out[3] = optional ? *optional : -1;
}
kernel void where(global int *out) {
    out[get_global_id(1) * get_global_size(0) + get_global_id(0)] =
        get_global_id(0) + 100 * get_global_id(1) + 10000 * get_work_dim();
}
kernel __attribute__((reqd_work_group_size(4, 1, 1))) void mirror(global int *x, local int *room) {
    room[get_local_id(0)] = x[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    x[get_global_id(0)] = room[3 - get_local_id(0)];
}
kernel void alias(global int *a, global int *b) {
    int before = b[0];
    a[0] = 7;
    a[1] = 10 * before + b[0];
}
kernel void say(int number, float x) { printf("%04d|%-6.2f|%s\\n", number, x, "end"); }
kernel void brighten(read_only image2d_t source, sampler_t sampler, write_only image2d_t target) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(target, at, 2 * read_imagef(source, sampler, at + (int2)(1, 0)));
}
"""
SETTINGS = np.dtype({"names": ["tag", "count", "scale"], "formats": ["i1", "i4", "2f4"]}, True)


@pytest.fixture(scope="module")
def module(tmp_path_factory):
    path = tmp_path_factory.mktemp("opencl") / "kernels.cl"
    path.write_text(SOURCE)
    return sp.load(path)


def test_numbers_are_converted_and_any_strides_work(device, module):
    source, whole = np.arange(30, dtype=np.float32), np.zeros((30, 2), np.float32)
    module["scale"](source[::-1], whole[:, 1], 2, -3, grid=30)
    assert_array_equal(whole.T, [np.zeros(30), source[::-1] * 2 - 3])
    target = device.zeros(40, np.float32)
    for factor in range(4):
        module["scale"](device.array(source), target[10:], np.float64(factor), 255, grid=30)
        assert_array_equal(target[10:], source * factor - 1)


@pytest.mark.parametrize(
    "settings",
    [(1, 20, [0, 0.5]), np.array((1, 20, [0, 0.5]), SETTINGS)[()]],
    ids=["parts", "record"],
)
@pytest.mark.parametrize("vector", [(1, 2, 3), np.float32([1, 2, 3, 0]), np.arange(1, 4)], ids=str)
def test_values_by_value(device, module, vector, settings):
    out = np.zeros(4, np.float32)
    module["by_value"](out, vector, settings, 2**64 - 1, None, grid=1)
    assert_array_equal(out, [321, 11, 15, -1])


@pytest.mark.parametrize("grid", [(7, 3), (64, 6), (331, 1)])
def test_x_comes_first_and_a_group_is_chosen(device, module, grid):
    out = np.zeros(grid[::-1], np.int32)
    module["where"](out, grid=grid)
    y, x = np.indices(out.shape)
    assert_array_equal(out, x + 100 * y + 20000)


def test_a_chosen_group_divides_the_grid_and_fits():
    device = sp.device("vulkan")
    for grid in np.random.default_rng(0).integers(1, 3000, (300, 3)).tolist():
        group = choose_group(tuple(grid), device)
        assert not np.any(np.remainder(grid, group))
        assert np.prod(group) <= 256


def test_local_memory_and_a_fixed_group(device, module):
    x = np.arange(8, dtype=np.int32)
    module["mirror"](x, sp.Local(16), grid=8)
    assert_array_equal(x, [3, 2, 1, 0, 7, 6, 5, 4])


def test_one_array_passed_twice(device, module):
    a, b = np.ones((2, 2), np.int32)
    for other, expected in ((b, 11), (b, 11), (b, 11), (a, 17)):
        a[:] = 1
        module["alias"](a, other, grid=1)
        assert a[1] == expected


def test_a_repeated_launch_sees_each_difference(device, module):
    source, targets = device.array(np.ones(8, np.float32)), device.zeros((2, 8), np.float32)
    for row, factor in [(0, 2.0), (0, 2.0), (1, 2.0), (1, 3.0), (0, 2.0)]:
        targets[:] = 0
        module["scale"](source, targets[row], factor, 0, grid=8)
        assert_array_equal(targets.numpy().sum(axis=1), np.eye(2)[row] * 8 * factor)
    out, vector = device.zeros(4, np.float32), np.float32([1, 2, 3])
    for vector[0] in (1, 1, 5):
        module["by_value"](out, vector, (1, 20, (0, 0.5)), 0, None, grid=1)
        assert out.numpy()[0] == 320 + vector[0]


def test_printf(device, module, capsys):
    module["say"](-7, 1.5, grid=1)
    assert capsys.readouterr().out == "-007|1.50  |end\n"


def test_images(device, module):
    source = np.arange(48, dtype=np.float32).reshape(3, 4, 4)
    target = np.zeros_like(source)
    sampler = sp.Sampler(addressing="clamp_to_edge")
    module["brighten"](sp.Image(source), sampler, sp.Image(target), grid=(4, 3))
    assert_array_equal(target, 2 * source[:, [1, 2, 3, 3]])


def test_a_pickled_kernel_launches(module):
    out = np.zeros(2, np.int32)
    pickle.loads(pickle.dumps(module["where"]))(out, grid=2, device="cpu")
    assert_array_equal(out, [10000, 10001])


X, INTS = np.zeros(8, np.float32), np.zeros(8, np.int32)


@pytest.mark.parametrize(
    ("name", "arguments", "keywords", "error", "words"),
    [
        ("scale", (X, X, 1.0), {}, TypeError, "'shift' is missing"),
        ("scale", (X, 3, 1.0, 0), {}, TypeError, "'target' takes an array"),
        ("scale", (X, X, X, 0), {}, TypeError, "'factor' takes a float32"),
        ("scale", (X, X, 1.0, 0.5), {}, TypeError, "'shift' takes .* integer"),
        ("scale", (X, X, 1.0, 256), {}, ValueError, "'shift' has 8 bits"),
        ("scale", (np.zeros(8), X, 1.0, 0), {}, TypeError, "'source' points to float32"),
        ("scale", (X, np.broadcast_to(X, 8), 1.0, 0), {}, ValueError, "'target'.*read-only"),
        ("scale", (X, X, 1.0, 0), {"group": 3}, ValueError, "multiple"),
        ("scale", (X, X, 1.0, 0), {"grid": 4096, "group": 4096}, ValueError, "too large"),
        ("mirror", (INTS, INTS), {}, TypeError, "'room' takes an sp.Local"),
        ("mirror", (INTS, sp.Local(16)), {"group": 8}, ValueError, "group must be"),
        ("by_value", (X, (1, 2), bytes(16), 0, None), {}, ValueError, "'v' takes 3 values"),
        ("by_value", (X, (1, 2, 3), bytes(9), 0, None), {}, ValueError, "'s' takes 16 bytes"),
        ("absent", (), {}, KeyError, "the module has: .*mirror"),
    ],
)
def test_a_wrong_argument_is_named(module, name, arguments, keywords, error, words):
    with pytest.raises(error, match=words):
        module[name](*arguments, **{"grid": 8, "device": "vulkan"} | keywords)

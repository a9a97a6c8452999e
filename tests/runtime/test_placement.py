"""NumPy arguments: any strides, overlap, and copying no more than is needed."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_array_equal

import spirula as sp
from tests.runtime.support import BOTH_PATHS, copy, copy2

VIEWS = {
    "dense": lambda a: a.reshape(-1)[:30].reshape(5, 6),
    "block": lambda a: a[2:7, 3:9],
    "transposed": lambda a: a.reshape(-1)[:30].reshape(6, 5).T,
    "stepped": lambda a: a[:10:2, ::2],
    "reversed": lambda a: a[4::-1, 5::-1],
    "reversed dense": lambda a: a.reshape(-1)[29::-1].reshape(5, 6),
}


@pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
def test_only_a_views_elements_are_written(device, view):
    kernel, source = sp.kernel(copy2), np.arange(144, dtype=np.int16).reshape(12, 12)
    target = np.full((12, 12), -1, np.int16)
    expected = target.copy()
    view(expected)[...] = view(source)
    kernel(view(source), view(target), grid=(5, 6))
    assert_array_equal(target, expected)


def test_arrays_that_repeat_their_elements(device):
    kernel, row = sp.kernel(copy2), np.arange(20.0)
    for source in (np.broadcast_to(row[::2], (7, 10)), sliding_window_view(row, 6)):
        target = np.zeros(source.shape)
        kernel(source, target, grid=source.shape)
        assert_array_equal(target, source)


def test_fields_of_a_packed_record(device):
    records = np.zeros(9, [("tag", "u1"), ("x", "f4"), ("y", "f4")])
    records["tag"], records["x"] = 7, np.arange(9)
    sp.kernel(copy)(records["x"], records["y"], grid=9)
    assert records.tolist() == [(7, k, k) for k in range(9)]


@pytest.mark.parametrize("on_device", [False, True])
def test_overlapping_arguments_are_the_same_memory(device, on_device):
    @sp.kernel
    def write_then_read(first, second, out):
        i = 4 * sp.global_id(0)
        before = second[i]
        first[i + 1] = 5
        out[i] = 10 * before + second[i]

    put = device.array if on_device else np.array
    for shift, expected in [(40, 11)] * 4 + [(1, 15)] * 4 + [(40, 11), (0, 11)]:
        whole, out = put(np.ones(80, np.int32)), put(np.zeros(32, np.int32))
        write_then_read(whole[:32], whole[shift : shift + 32], out, grid=8)
        assert_array_equal(out[::4], expected)
        assert_array_equal(whole, [1, 5, 1, 1] * 8 + [1] * 48)


def test_one_array_under_two_dtypes(device):
    @sp.kernel
    def poke(as_bytes, as_words):
        i = sp.global_id(0)
        as_bytes[4 * i + 1] = 1
        as_words[i] *= 2

    words = np.ones(8, np.uint32)
    poke(words.view(np.uint8), words, grid=8)
    assert_array_equal(words, 514)


def test_elements_outside_the_grid_keep_their_values(device):
    kernel = sp.kernel(copy)
    for grid in (100, 100, 100, 60):
        target = np.full(100, 7.0)
        kernel(np.ones(100), target, grid=grid)
        assert_array_equal(target, [1] * grid + [7] * (100 - grid))


def test_a_read_only_input_and_subclasses(device, tmp_path):
    source = np.frombuffer(bytes(range(16)), np.uint8)
    target, kernel = np.memmap(tmp_path / "data", np.uint8, "w+", shape=16), sp.kernel(copy)
    for _ in BOTH_PATHS:
        kernel(source, target, grid=16)
    assert_array_equal(target, range(16))


def test_only_what_is_needed_is_copied(monkeypatch):
    device, moved = sp.device("vulkan"), []
    for name in ("upload", "download"):
        original = getattr(device, name)

        def spy(memory, offset, data, name=name, original=original):
            moved.append((name, data.size))
            original(memory, offset, data)

        monkeypatch.setattr(device, name, spy)

    @sp.kernel
    def widen(source, unused, target):
        i = sp.global_id(0)
        target[i] = source[i]

    column, target = np.ones((100, 50), np.int16)[:, 3], np.zeros(100)
    widen(column, np.zeros(1000), target, grid=100, device=device)
    assert moved == [("upload", 200), ("download", 800)]
    assert_array_equal(target, 1)

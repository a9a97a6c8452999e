"""Device arrays behave as NumPy's do."""

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import basic_indices
from numpy.testing import assert_array_equal

import spirula as sp

PACKED = np.dtype([("tag", "u1"), ("position", "f4", 3)])
SHAPE = (4, 5, 6)


def examples(count):
    return settings(
        max_examples=count,
        deadline=None,
        derandomize=True,
        database=None,
        suppress_health_check=list(HealthCheck),
    )


@pytest.mark.parametrize("dtype", ["?", "i1", "u2", "f2", "f4", "i8", "c16", PACKED], ids=str)
@pytest.mark.parametrize("shape", [(), (0,), (3, 0), (1,), (7, 3), (70001,)], ids=str)
def test_round_trip(device, dtype, shape):
    data = np.random.default_rng(0).integers(0, 100, shape).astype(dtype)
    array = device.array(data)
    assert (array.shape, array.dtype, array.device) == (shape, data.dtype, device)
    assert_array_equal(array.numpy(), data, strict=True)
    del array
    assert_array_equal(device.zeros(shape, dtype).numpy(), np.zeros(shape, dtype), strict=True)


@pytest.mark.parametrize("nbytes", [(3 << 20) - 1, 3 << 20, (20 << 20) + 1, (70 << 20) + 3])
def test_copies_in_many_pieces(device, nbytes):
    data = np.frombuffer(np.random.default_rng(0).bytes(nbytes), np.uint8)
    array = device.array(data)
    assert np.array_equal(array.numpy(), data)
    array[1:] = data[:-1]
    assert np.array_equal(array[1:].numpy(), data[:-1])


def test_array_copies_and_converts(device):
    data = np.arange(12, dtype=">i4").reshape(3, 4).T
    array = device.array(data)
    first = array.numpy()
    data[...] = first[...] = 0
    assert_array_equal(array, np.arange(12).reshape(3, 4).T)
    assert_array_equal(device.array([1, 2], np.float32).numpy(), np.float32([1, 2]), strict=True)
    assert_array_equal(sp.device("python").array(array[1], float), [1.0, 5.0, 9.0])


@examples(100)
@given(index=basic_indices(SHAPE, allow_newaxis=True))
def test_slices_are_numpys(device, index):
    data = np.arange(120, dtype=np.int16).reshape(SHAPE)
    assert_array_equal(device.array(data)[index].numpy(), data[index], strict=True)


@examples(25)
@given(index=basic_indices(SHAPE), kind=st.sampled_from(["scalar", "row", "host", "device"]))
def test_assignment_is_numpys(device, index, kind):
    data = np.arange(120, dtype=np.int32).reshape(SHAPE)
    array, shape = device.array(data), data[index].shape
    value = {"scalar": -1.5, "row": -np.arange(shape[-1]) if shape else 3}.get(kind, -data[index])
    data[index] = value
    array[index] = device.array(value) if kind == "device" else value
    assert_array_equal(array, data)


@pytest.mark.parametrize(
    ("target", "source"),
    [(np.s_[1:], np.s_[:-1]), (np.s_[:], np.s_[::-1]), (np.s_[::2], np.s_[1::2])],
)
def test_assignment_from_an_overlapping_view(device, target, source):
    data = np.arange(250, dtype=np.uint8)
    array = device.array(data)
    data[target], array[target] = data[source], array[source]
    assert_array_equal(array, data)


def test_fields_and_other_views(device):
    data = np.zeros(6, PACKED)
    array = device.array(data)
    for each in (data, array):
        each["position"][1:, 2] = 2.5
        each["tag"] = np.arange(6)
        each.reshape(2, 3).T[0, 1] = (9, (1, 2, 3))
    assert_array_equal(array, data)
    assert_array_equal(array.view(np.uint8), data.view(np.uint8))
    assert (int(array["tag"][3]), float(array["position"][1, 2]), len(array)) == (9, 2.5, 6)


def test_a_sparse_view_is_gathered(device):
    data = np.arange(1 << 20, dtype=np.int32).reshape(64, -1)
    assert_array_equal(device.array(data)[::-1, 5].numpy(), data[::-1, 5])


def test_mistakes(device):
    array = device.zeros((3, 4))
    for index in (3, (0, 0, 0), [0, 1], True, 1.0, array):
        with pytest.raises(IndexError):
            array[index]
    with pytest.raises(ValueError, match=r"shape \(3,\) to the shape \(3, 4\)"):
        array[:] = np.zeros(3)
    with pytest.raises(ValueError, match="copy"):
        array.T.reshape(12)
    with pytest.raises(ValueError, match="negative"):
        device.empty((2, -1), np.float32)
    with pytest.raises(TypeError, match="object"):
        device.empty(3, object)
    with pytest.raises(TypeError, match="not supported"):
        device.array(["text"])

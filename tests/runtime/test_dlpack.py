import gc
import weakref

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import spirula as sp
from tests.runtime.support import BOTH_PATHS, copy2, increment


class Foreign:
    """An array that offers nothing but DLPack."""

    def __init__(self, array):
        self._array = array

    def __dlpack__(self, **options):
        return self._array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self._array.__dlpack_device__()


class OldForeign(Foreign):
    def __dlpack__(self, stream=None):
        return self._array.__dlpack__(stream=stream)


@pytest.mark.parametrize("wrap", [Foreign, OldForeign])
def test_arguments_with_any_strides(device, wrap):
    source, target = np.arange(60.0).reshape(6, 10)[::-1, ::2], np.zeros((5, 6))
    kernel = sp.kernel(copy2)
    for _ in BOTH_PATHS:
        kernel(wrap(source), wrap(target.T), grid=(6, 5))
    assert_array_equal(target.T, source)
    assert_array_equal(device.array(wrap(source)), source)


@pytest.mark.parametrize("dtype", ["?", "i1", "u8", "f2", "c8"])
def test_dtypes(dtype):
    for data in (np.arange(5).astype(dtype), np.ones((), dtype), np.ones((0, 2), dtype)):
        assert_array_equal(sp.device("cpu").array(Foreign(data)).numpy(), data, strict=True)


def test_a_read_only_tensor_is_not_written():
    with pytest.raises(ValueError, match=r"'x'.*read-only"):
        sp.kernel(increment)(Foreign(np.frombuffer(bytes(64))), grid=8, device="cpu")


def test_a_borrowed_tensor_is_released(device):
    x = np.zeros(8)
    sp.kernel(increment)(Foreign(x), grid=8)
    watched = weakref.ref(x)
    del x
    assert watched() is None


def test_memory_of_an_unknown_kind_is_refused():
    class OnMetal(Foreign):
        def __dlpack_device__(self):
            return 8, 0

    with pytest.raises(TypeError, match=r"'x'.*device type is 8"):
        sp.kernel(increment)(OnMetal(np.zeros(8)), grid=8, device="cpu")


def test_a_cpu_array_is_shared_and_kept_alive():
    array = sp.device("cpu").zeros(8, np.int32)
    shared = np.from_dlpack(array[::2])
    sp.kernel(increment)(array, grid=8)
    del array
    gc.collect()
    sp.device("cpu").zeros(8, np.int32)
    assert_array_equal(shared, [1, 1, 1, 1])


def test_any_array_gives_a_host_copy_when_asked(device):
    array = device.array(np.arange(5))
    copied = np.from_dlpack(array, device="cpu", copy=True)
    array[:] = 0
    assert_array_equal(copied, np.arange(5))


def test_vulkan_memory_is_not_shared():
    with pytest.raises(BufferError, match=r"numpy\(\)"):
        np.from_dlpack(sp.device("vulkan").zeros(4))

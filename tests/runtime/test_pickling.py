import pickle

import numpy as np
from numpy.testing import assert_array_equal

import spirula as sp
from tests.runtime.support import run_script


@sp.kernel
def double(x):
    x[sp.global_id(0)] *= 2


def test_a_kernel_that_can_be_imported_travels_by_name():
    assert pickle.loads(pickle.dumps(double)) is double


def test_devices_arrays_and_modules(device):
    array = device.array(np.arange(6))[::2]
    module = double.module(array, grid=3)
    found, copied, again = pickle.loads(pickle.dumps((device, array, module)))
    assert found is copied.device is device
    assert again.compile("vulkan") == module.compile("vulkan")
    assert_array_equal(copied, [0, 2, 4])


def test_other_kernels_travel_with_their_source(tmp_path):
    sender = """
        import pickle, pathlib
        TABLE = np.arange(4)

        def helper(i):
            return TABLE[i] * 10

        @sp.kernel(group=2)
        def in_script(x):
            x[sp.global_id(0)] += helper(sp.global_id(0)) + sp.local_id(0)

        def make(amount):
            return sp.kernel(lambda x: sp.atomic_add(x, 0, amount))

        in_text = sp.from_source("def negate(x):\\n    x[sp.global_id(0)] *= -1")
        script = pathlib.Path(__file__)
        script.with_suffix(".pickle").write_bytes(pickle.dumps([in_script, make(5), in_text]))
        script.unlink()
    """
    run_script(tmp_path / "sender.py", sender)
    x = np.zeros(4, np.int32)
    for kernel in pickle.loads((tmp_path / "sender.pickle").read_bytes()):
        kernel(x, grid=4, device="cpu")
    assert_array_equal(x, [-20, -11, -20, -31])

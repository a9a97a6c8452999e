"""Machine code must load wherever the system finds room for it."""

import subprocess
import sys

# Leaves single free pages, each gigabytes from the next, for the system to hand out first.
SCATTERED = """
import ctypes
import mmap
import numpy as np
import spirula as sp

libc = ctypes.CDLL(None)
libc.mmap.restype = ctypes.c_void_p

def reserve(size):
    return libc.mmap(None, ctypes.c_size_t(size), 0, mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS, -1, 0)

SOURCE = "def scale(x):\\n    i = sp.global_id(0)\\n    x[i] = x[i] * {} + (1.5, 2.5, 3.5)[i % 3]"
x, kernels, apart = np.zeros(64, np.float32), [], 1 << 32
for factor in range(2, 8):
    base = reserve(40 * apart)
    while reserve(mmap.PAGESIZE) > base:
        pass
    for k in range(1, 40):
        libc.munmap(ctypes.c_void_p(base + k * apart), mmap.PAGESIZE)
    expected = x * factor + np.resize([1.5, 2.5, 3.5], 64)
    kernels.append(sp.from_source(SOURCE.format(factor)))
    kernels[-1](x, grid=64, device="cpu")
    assert np.allclose(x, expected)
"""


def test_code_and_constants_stay_within_reach_in_a_fragmented_address_space():
    result = subprocess.run([sys.executable, "-c", SCATTERED], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr

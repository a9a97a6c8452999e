"""Spirula and its GPU peers behind one interface.

`put` and `get` move an array, `prepare` gives a function that launches a newly defined kernel, and
`wait` finishes queued work. Disk caches are off, and each peer has its default settings otherwise.
"""

import inspect
import math
import os
import re
from functools import partial

import numpy as np

import spirula as sp
from benchmarks.porting import Dialect, define, port

os.environ |= {"SPIRULA_CACHE": "0", "NUMBA_VULKAN_CACHE": "0", "CUDA_CACHE_DISABLE": "1"}
os.environ |= {"__GL_SHADER_DISK_CACHE": "0", "MESA_SHADER_CACHE_DISABLE": "true"}


class Spirula:
    def __init__(self, device, **options):
        self.device = sp.device(device)
        self.options = options
        self.put, self.wait = self.device.array, self.device.synchronize

    def get(self, array):
        return array.numpy()

    def prepare(self, function, arguments, grid):
        source = re.sub(r"def \w+", "def kernel", inspect.getsource(function), count=1)
        kernel = sp.kernel(define(source, {"sp": sp, "np": np, "math": math}), **self.options)
        return partial(kernel, *arguments, grid=grid)


class Quadrants:
    _TYPES = {
        "float32": "f32",
        "float64": "f64",
        "int32": "i32",
        "uint32": "u32",
        "uint8": "u8",
        "int64": "i64",
    }
    DIALECT = Dialect(
        {f"np.{name}": f"qd.{short}" for name, short in _TYPES.items()},
        {"math": "qd", "sp": "qd"},
        "qd.atomic_add({}[{}], {})",
    )

    def __init__(self, arch):
        import quadrants as qd

        qd.init(
            arch=getattr(qd, arch), offline_cache=False, enable_fallback=False, log_level="error"
        )
        self.qd, self.wait = qd, qd.sync

    def put(self, array):
        made = self.qd.ndarray(getattr(self.qd, self._TYPES[array.dtype.name]), array.shape)
        made.from_numpy(array)
        return made

    def get(self, array):
        return array.to_numpy()

    def prepare(self, function, arguments, grid):
        ids, body = port(function, self.DIALECT)
        kinds = [
            f"qd.{self._TYPES[a.dtype.name]}" if np.isscalar(a) else "qd.types.ndarray()"
            for a in arguments
        ]
        names = [*inspect.signature(function).parameters, *(f"count_{k}" for k in ids)]
        header = ", ".join(map("{}: {}".format, names, kinds + ["qd.i32"] * len(ids)))
        counts = ", ".join(names[len(arguments) :])
        loop = f"for {', '.join(ids)} in {'qd.ndrange' if len(ids) > 1 else 'range'}({counts}):"
        kernel = self.qd.kernel(
            define(f"def kernel({header}):\n    {loop}\n{body}\n", {"qd": self.qd})
        )
        return partial(kernel, *(a.item() if np.isscalar(a) else a for a in arguments), *grid)


class _Numba:
    """What numba-cuda and numba-vulkan share: the user guards the grid and chooses the group."""

    def prepare(self, function, arguments, grid):
        dialect = Dialect(
            {"sp.rsqrt": "rsqrt"}, {}, "gpu.atomic.add({}, ({}), {})", "np.float32({})"
        )
        ids, body = port(function, dialect)
        names = [*inspect.signature(function).parameters, *(f"count_{k}" for k in ids)]
        position = ", ".join(reversed(ids)) + " = " + self.position(len(ids))
        guard = " and ".join(f"{k} < count_{k}" for k in ids)
        source = f"def kernel({', '.join(names)}):\n    {position}\n    if {guard}:\n{body}\n"
        kernel = self.gpu.jit(
            define(source, {"gpu": self.gpu, "np": np, "math": math, "rsqrt": self.rsqrt})
        )
        group = ((256,), (32, 8), (32, 4, 2))[len(ids) - 1]
        groups = tuple(-(-count // size) for count, size in zip(grid[::-1], group, strict=True))
        return partial(kernel[groups, group], *arguments, *map(np.int32, grid))

    def put(self, array):
        return self.gpu.to_device(array)

    def get(self, array):
        return array.copy_to_host()

    def wait(self):
        self.gpu.synchronize()


class NumbaCuda(_Numba):
    def __init__(self):
        # numba-cuda 0.30 still names this, which NumPy 2.5 removed.
        np.row_stack = np.vstack
        os.environ["NUMBA_CUDA_LOW_OCCUPANCY_WARNINGS"] = "0"
        from numba import cuda
        from numba.cuda import libdevice

        self.gpu, self.rsqrt = cuda, libdevice.rsqrtf

    def position(self, rank):
        return f"gpu.grid({rank})"


class NumbaVulkan(_Numba):
    def __init__(self):
        import numba_vulkan

        self.gpu = numba_vulkan
        self.rsqrt = numba_vulkan.jit(lambda x: np.float32(1) / math.sqrt(x))

    def position(self, rank):
        return ", ".join(f"gpu.global_id({axis})" for axis in range(rank))

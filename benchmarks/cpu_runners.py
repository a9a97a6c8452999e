"""Spirula and its CPU peers behind the interface of `runners`, each with its default settings."""

import inspect
import math
import os
import re
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import spirula as sp
from benchmarks import runners
from benchmarks.cpu_kernels import OPENCL
from benchmarks.porting import Dialect, define, port
from scripts import tools

_C_TYPES = {"float32": "float", "float64": "double", "int32": "int", "uint8": "uchar"}


def _plain(function):
    return getattr(function, "plain", function)


def _names(function):
    return list(inspect.signature(function).parameters)


class _InPlace:
    """For those that work on NumPy arrays as they are, and return when they are done."""

    put = get = staticmethod(np.array)

    def wait(self):
        pass


class Spirula(runners.Spirula):
    def __init__(self, device):
        super().__init__(device)
        if device == "cpu":
            self.put = self.get = np.array

    def prepare(self, function, arguments, grid):
        self.options = {"group": getattr(function, "group", None)}
        return partial(super().prepare(function, arguments, grid), device=self.device)


class Quadrants(runners.Quadrants):
    def prepare(self, function, arguments, grid):
        return super().prepare(_plain(function), arguments, grid)


class Numba(_InPlace):
    """`prange` over the first axis. Numba has no atomics, so each thread updates its own copy."""

    DIALECT = Dialect({"sp.rsqrt": "rsqrt"}, {}, "own_{}[{}] += {}", "np.float32({})")

    def __init__(self):
        import numba

        self.numba = numba
        self.rsqrt = numba.njit(lambda x: np.float32(1) / math.sqrt(x), error_model="numpy")

    def prepare(self, function, arguments, grid):
        ids, body = port(_plain(function), self.DIALECT)
        header = ", ".join([*_names(function), *(f"count_{k}" for k in ids), "threads"])
        before, after, (first, *inner) = [], [], ids
        loops = [f"for {first} in numba.prange(count_{first}):"]
        if updated := re.search(r"own_(\w+)", body):
            own, name = updated[0], updated[1]
            before = [f"copies = np.zeros((threads, {name}.size + 16), {name}.dtype)"]
            share = f"part * count_{first} // threads, (part + 1) * count_{first} // threads"
            loops = [
                f"for part in numba.prange(threads):\n  {own} = copies[part]",
                f"for {first} in range({share}):",
            ]
            after = [f"for part in range(threads):\n  for k in range({name}.size):"]
            after[0] += f" {name}[k] += copies[part, k]"
        loops += [f"for {k} in range(count_{k}):" for k in inner]
        lines = [*before, *(" " * depth + loop for depth, loop in enumerate(loops)), body, *after]
        source = "\n ".join([f"def kernel({header}):", *lines]).replace("\n " + body, "\n" + body)
        names = {"numba": self.numba, "np": np, "math": math, "rsqrt": self.rsqrt}
        kernel = self.numba.njit(define(source + "\n", names), parallel=True)
        return partial(kernel, *arguments, *grid, self.numba.get_num_threads())


class Warp:
    DIALECT = Dialect({"sp.rsqrt": "rsqrt"}, {"np": "wp", "math": "wp"}, "{}[{}] += {}")

    def __init__(self):
        import warp as wp

        wp.config.log_level, wp.config.kernel_cache_dir = wp.LOG_ERROR, tempfile.mkdtemp()
        wp.config.enable_backward = False
        wp.init()
        self.wp, self.wait = wp, wp.synchronize

    def put(self, array):
        return self.wp.array(array, device="cpu")

    def get(self, array):
        return array.numpy()

    def prepare(self, function, arguments, grid):
        wp, (ids, body) = self.wp, port(_plain(function), self.DIALECT)
        # In Warp, a variable that starts as a bare literal is a constant.
        body = re.sub(r"^( +\w+ = )(\d+)$", r"\1int(\2)", body, flags=re.MULTILINE)
        body = re.sub(r"rsqrt\((.*)\)", r"1.0 / wp.sqrt(\1)", body)
        names = {"wp": wp}
        for name, value in zip(_names(function), arguments, strict=True):
            scalar = np.isscalar(value)
            kind = (
                getattr(wp, value.dtype.name)
                if scalar
                else wp.array(dtype=value.dtype, ndim=value.ndim)
            )
            names[f"type_{name}"] = kind
        header = ", ".join(f"{name}: type_{name}" for name in _names(function))
        source = f"def kernel({header}):\n        {', '.join(ids)} = wp.tid()\n{body}\n"
        kernel = wp.kernel(define(source, names), module="unique")
        return partial(wp.launch, kernel, grid, list(arguments), device="cpu")


def _positions(grid):
    names = "ijk"[: len(grid)][::-1]
    return "".join(f"int {name} = get_global_id({axis}); " for axis, name in enumerate(names))


def opencl_source(function, arguments, grid):
    kinds = [
        _C_TYPES[a.dtype.name] if np.isscalar(a) else f"global {_C_TYPES[a.dtype.name]} *"
        for a in arguments
    ]
    header = ", ".join(map("{} {}".format, kinds, _names(function)))
    return f"kernel void run({header}, int n) {{ {_positions(grid)} {OPENCL[function.__name__]} }}"


class IntelOpenCL:
    def __init__(self):
        os.environ["OCL_ICD_VENDORS"] = str(tools.INTEL / "lib/libintelocl.so")
        os.environ["PYOPENCL_NO_CACHE"] = "1"
        import pyopencl as cl
        import pyopencl.array

        (platform,) = (found for found in cl.get_platforms() if "Intel" in found.name)
        self.cl, self.context = cl, cl.Context(platform.get_devices())
        self.queue = cl.CommandQueue(self.context)
        self.put, self.wait = partial(pyopencl.array.to_device, self.queue), self.queue.finish

    def get(self, array):
        return array.get()

    def prepare(self, function, arguments, grid):
        program = self.cl.Program(self.context, opencl_source(function, arguments, grid))
        kernel = program.build().run
        kernel.set_args(*(a if np.isscalar(a) else a.data for a in arguments), np.int32(grid[-1]))
        group = getattr(function, "group", None)
        return partial(self.cl.enqueue_nd_range_kernel, self.queue, kernel, grid[::-1], group)


def _load(name, source):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        path.write_text(source)
        return sp.load(path)


class SpirulaOpenCL(_InPlace):
    """The OpenCL C kernels on Spirula's cpu device."""

    def prepare(self, function, arguments, grid):
        kernel = _load("kernel.cl", opencl_source(function, arguments, grid))["run"]
        shape = {"grid": grid[::-1], "group": getattr(function, "group", None)}
        return partial(kernel, *arguments, np.int32(grid[-1]), **shape, device="cpu")


class Lavapipe(Spirula):
    """Spirula's SPIR-V, without the guard against idle loads that would slow this peer."""

    def __init__(self):
        super().__init__("vulkan")
        limits = self.device.limits
        self.device.limits = limits._replace(features=limits.features - {"runs_idle_loads"})

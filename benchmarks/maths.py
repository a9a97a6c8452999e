"""The speed of the maths library.

python -m benchmarks.maths cpu       # one thread, against NumPy
python -m benchmarks.maths gpu       # a compute-bound loop, against CUDA C (needs CuPy)
python -m benchmarks.maths compile   # what a function adds to a first call, driver aside
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from functools import partial

import numpy as np

import spirula as sp
from benchmarks.harness import best_seconds, print_table, require_close

# NumPy's function, and C's name for it.
FUNCTIONS = {"exp": np.exp, "log": np.log, "sin": np.sin, "pow": np.power, "tanh": np.tanh}
DTYPES = {"float": np.float32, "double": np.float64}
STEPS = 512

CUDA_LOOP = """
extern "C" __global__ void loop(T *out, const T *xs, const T *ys) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    T x = xs[i], y = ys[i], total = 0;
    for (int step = 0; step < STEPS; step++) {
        total += CALL;
        x += T(0.001);
    }
    out[i] = total;
}
"""


def elementwise(function):
    def kernel(out, x, y):
        i = sp.global_id(0)
        out[i] = function(x[i], y[i]) if binary else function(x[i])

    binary = function.nin == 2
    return sp.kernel(kernel)


def looping(function):
    def kernel(out, xs, ys):
        i = sp.global_id(0)
        x, y, total = xs[i], ys[i], 0
        for _ in range(STEPS):
            total += function(x, y) if binary else function(x)
            x += 0.001
        out[i] = total

    binary = function.nin == 2
    return sp.kernel(kernel)


def arguments(dtype, count):
    return np.random.default_rng(0).uniform(0.1, 5, (2, count)).astype(dtype)


def cpu_rows(count=1 << 17):
    os.environ["SPIRULA_THREADS"] = "1"
    for name, function in FUNCTIONS.items():
        for dtype in DTYPES.values():
            x, y = arguments(dtype, count)
            ours, theirs = np.empty((2, count), dtype)
            launch = partial(elementwise(function), ours, x, y, grid=count, device="cpu")
            numpy = partial(function, *(x, y)[: function.nin], out=theirs)
            times = [best_seconds(run, rounds=30) * 1e9 / count for run in (launch, numpy)]
            require_close(name, ours, theirs, 1e-6)
            yield name, dtype.__name__, *times, times[1] / times[0]


def gpu_rows(devices, count=1 << 21):
    import cupy

    for name, function in FUNCTIONS.items():
        for c_type, dtype in DTYPES.items():
            x, y = arguments(dtype, count)
            call = f"{name}(x, y)" if function.nin == 2 else f"{name}(x)"
            header = f"typedef {c_type} T;\n#define STEPS {STEPS}\n#define CALL {call}"
            arrays = cupy.empty(count, dtype), cupy.asarray(x), cupy.asarray(y)
            raw = cupy.RawKernel(header + CUDA_LOOP, "loop")
            run = partial(raw, (count // 256,), (256,), arrays)
            theirs = best_seconds(run, cupy.cuda.Device().synchronize, budget=0.03)
            row = [name, dtype.__name__, theirs * 1e3]
            for device in map(sp.device, devices):
                out = device.empty(count, dtype)
                run = partial(looping(function), out, device.array(x), device.array(y), grid=count)
                row.append(best_seconds(run, device.synchronize, budget=0.03) / theirs)
                require_close(name, out.numpy(), arrays[0].get())
            yield row


def time_first_use(name, dtype):
    """In a fresh process: prints the milliseconds to compile a kernel, less those without maths."""
    x, y = arguments(np.dtype(dtype), 8)
    times = []
    for function in (np.add, np.subtract, np.multiply, FUNCTIONS[name]):
        start = time.thread_time()
        elementwise(function).module(x.copy(), x, y, grid=8).build("vulkan")
        times.append(time.thread_time() - start)
    print((times[-1] - times[-2]) * 1e3, times[-2] * 1e3)


def compile_rows():
    # An installed package has its bytecode ready. The median leaves out the run that writes it.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["PYTHONPYCACHEPREFIX"] = os.path.join(tempfile.gettempdir(), "spirula-bytecode")
    for name in FUNCTIONS:
        for dtype in DTYPES.values():
            code = f"from benchmarks.maths import *; time_first_use({name!r}, {dtype.__name__!r})"
            runs = [subprocess.check_output([sys.executable, "-c", code]).split() for _ in range(3)]
            yield name, dtype.__name__, *np.median(np.array(runs, float), axis=0).tolist()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("part", choices=["cpu", "gpu", "compile"])
    parser.add_argument("--devices", default="vulkan,cuda", help="for gpu")
    options = parser.parse_args()
    devices = options.devices.split(",")
    columns, rows = {
        "cpu": (["Spirula, ns", "NumPy, ns", "Speed-up"], cpu_rows()),
        "gpu": (["CUDA C, ms", *(f"{name} / CUDA C" for name in devices)], gpu_rows(devices)),
        "compile": (["Added, ms", "Kernel without it, ms"], compile_rows()),
    }[options.part]
    print_table(["Function", "Type", *columns], rows)


if __name__ == "__main__":
    main()

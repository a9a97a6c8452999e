"""The maths library on one CPU thread, beside NumPy's own SIMD loops.

Usage: python -m benchmarks.cpu_maths
"""

import os
from functools import partial

import numpy as np

import spirula as sp
from benchmarks.case import uniform
from benchmarks.harness import best_seconds, print_table, require_close

COUNT = 1 << 15


def kernel_for(function):
    def unary(x, out):
        out[sp.global_id(0)] = function(x[sp.global_id(0)])

    def binary(x, y, out):
        i = sp.global_id(0)
        out[i] = function(x[i], y[i])

    return sp.kernel(unary if function.nin == 1 else binary)


def main():
    os.environ["SPIRULA_THREADS"] = "1"
    rows = []
    for dtype in (np.float32, np.float64):
        for function in (np.exp, np.log, np.sin, np.power, np.tanh):
            inputs = [uniform(COUNT, dtype=dtype) * 8 + 0.01 for _ in range(function.nin)]
            out, name = np.empty(COUNT, dtype), f"{function.__name__}, {dtype.__name__}"
            ours = best_seconds(
                partial(kernel_for(function), *inputs, out, grid=COUNT, device="cpu"),
                budget=0.1,
                rounds=50,
            )
            require_close(name, out, function(*inputs), 4 * np.finfo(dtype).eps)
            theirs = best_seconds(partial(function, *inputs, out), budget=0.1, rounds=50)
            rows.append([name, 1e9 * ours / COUNT, 1e9 * theirs / COUNT, theirs / ours])
    print_table(["ns an element", "spirula", "numpy", "numpy / spirula"], rows)


if __name__ == "__main__":
    main()

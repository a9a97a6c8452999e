"""Times the Python front end: python -m benchmarks.front_end

Each figure covers finding the source, parsing it, checking it against the code and building IR.
"""

import time

import numpy as np

from examples import mandelbrot, matmul, nbody, photo, reduction
from spirula.frontends.python import source
from spirula.frontends.python.signature import Constant, KernelOptions, Scalar, describe_array
from spirula.targets import python


def array(*shape, dtype=np.float32):
    return describe_array(np.dtype(dtype), shape, np.empty(shape, dtype).strides, 0)


def generated(lines):
    steps = (f"    if v > {k}:\n        v = v * 0.5 + x[i + {k}]\n" for k in range(lines // 2))
    text = f"def run(x):\n    i = sp.global_id(0)\n    v = x[i]\n{''.join(steps)}    x[i] = v\n"
    return python.function_from_source(text), (array(99),), KernelOptions()


def example(kernel, rank, *signature):
    return kernel.function, signature, kernel.options._replace(rank=rank)


CASES = {
    "plain sum": example(reduction.plain_sum, 1, array(99), array(1)),
    "tree sum": example(reduction.tree_sum, 1, array(99), array(1)),
    "Mandelbrot": example(
        mandelbrot.escape_times, 2, array(9, 9, dtype=np.int32), *map(Scalar, (complex, float, int))
    ),
    "n-body": example(nbody.kick, 1, array(99, 3), array(99, 3), array(99), Scalar(float)),
    "tiled matmul": example(matmul.tiled_product, 2, *[array(9, 9)] * 3),
    "blur": example(photo.blur, 2, array(9, 9, 3), array(9), array(9, 9, 3), Constant(1)),
    **{f"{lines} lines": generated(lines) for lines in (20, 200, 2000)},
}


def main():
    for name, case in CASES.items():
        times = []
        for _ in range(10):
            source._parsed.clear()
            start = time.thread_time()
            python.translate(*case)
            times.append(time.thread_time() - start)
        print(f"{name:14} {1000 * min(times):8.2f} ms")


if __name__ == "__main__":
    main()

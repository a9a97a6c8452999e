"""OpenCL C kernels through Spirula, beside the same source as CUDA C through CuPy.

Usage: python -m benchmarks.opencl_c [--devices vulkan,cuda] [--save FILE | --bitcode FILE]

`--save` only writes clang's bitcode, for `--bitcode` to use on a machine that has no clang.
"""

import argparse
from functools import partial
from pathlib import Path

import numpy as np

import spirula as sp
from benchmarks.harness import best_seconds, print_table, require_close
from spirula.frontends.llvm.clang import compile_opencl

SOURCE = Path(__file__).with_name("opencl_kernels.cl")
AS_CUDA = """
#define kernel extern "C" __global__
#define SHARED __shared__
#define barrier(flags) __syncthreads()
#define rsqrt rsqrtf
#define AXIS(triple, k) ((k) ? triple.y : triple.x)
#define get_local_id(k) AXIS(threadIdx, k)
#define get_local_size(k) AXIS(blockDim, k)
#define get_group_id(k) AXIS(blockIdx, k)
#define get_global_id(k) (get_group_id(k) * get_local_size(k) + get_local_id(k))
#define get_global_size(k) (AXIS(gridDim, k) * get_local_size(k))
"""
# The grid, the group and the arguments. An int in a tuple is the length of a random array.
LAUNCHES = {
    "saxpy": ((1 << 27,), (256,), (np.float32(2), (1 << 27,), (1 << 27,))),
    "mandelbrot": ((4096, 4096), (16, 16), (np.int32(4096), (4096**2,))),
    "nbody": ((1 << 17,), (256,), (np.int32(1 << 17), (4 << 17,), (4 << 17,))),
    "matmul": ((4096, 4096), (16, 16), (np.int32(4096), *[(4096**2,)] * 3)),
    "reduce": ((1 << 20,), (256,), (np.int32(1 << 27), (1 << 27,), (1 << 12,))),
}


def measure(name, module, reference, devices):
    import cupy

    grid, group, given = LAUNCHES[name]
    random = np.random.default_rng(0).random
    data = [random(item, np.float32) if isinstance(item, tuple) else item for item in given]

    def placed(put):
        return tuple(item if np.isscalar(item) else put(item) for item in data)

    arguments = placed(cupy.asarray)
    blocks = tuple(size // step for size, step in zip(grid, group, strict=True))
    launch = partial(reference.get_function(name), blocks, group, arguments)
    launch()
    expected = arguments[-1].get()
    row = [name, 1e3 * best_seconds(launch, cupy.cuda.Device().synchronize)]
    for device in devices:
        arguments = placed(device.array)
        launch = partial(module[name], *arguments, grid=grid, group=group)
        launch()
        # Mandelbrot's counts at the set's edge depend on which products are fused.
        require_close(name, arguments[-1].numpy(), expected, 2e-2 if name == "mandelbrot" else 1e-4)
        milliseconds = 1e3 * best_seconds(launch, device.synchronize)
        row += [milliseconds, milliseconds / row[1]]
    return row


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--devices", default="vulkan")
    parser.add_argument("--save", type=Path)
    parser.add_argument("--bitcode", type=Path)
    options = parser.parse_args()
    bitcode = (
        options.bitcode.read_bytes()
        if options.bitcode
        else compile_opencl(SOURCE, defines=["SHARED=local"])
    )
    if options.save:
        options.save.write_bytes(bitcode)
        return
    import cupy

    names = options.devices.split(",")
    module, reference = (
        sp.load(bitcode),
        cupy.RawModule(code=AS_CUDA + SOURCE.read_text().replace("global ", "")),
    )
    header = [
        "kernel",
        "CUDA C, ms",
        *(text for name in names for text in (f"{name}, ms", "ratio")),
    ]
    devices = [sp.device(name) for name in names]
    print_table(header, [measure(name, module, reference, devices) for name in LAUNCHES])


if __name__ == "__main__":
    main()

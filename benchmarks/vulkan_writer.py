"""Times the Vulkan target's own passes and its writer, on the benchmarks' Python kernels.

Run it as `python -m benchmarks.vulkan_writer`. Each time is the best of several runs.
"""

import time

import spirula as sp
from benchmarks import kernels
from benchmarks.harness import print_table
from spirula.ir.interface import Limits, Options
from spirula.targets import pipeline, vulkan

# A discrete GPU's. Lavapipe's would add a pass that no other driver needs.
FEATURES = {
    "int8", "int16", "int64", "float64", "storage8", "storage16", "atomic_int64",
    "atomic_float32_add", "preserve_nan32", "fused_fma", "hardware_maths",
}  # fmt: skip


def measure(case, runs=20):
    problem = case.problem(64)
    source = sp.kernel(case.function).module(*problem.arguments, grid=problem.grid)
    options, times = Options("vulkan", Limits(features=frozenset(FEATURES))), []
    for _ in range(runs):
        module = source.translate()
        pipeline.run(module, options, vulkan.shared_passes(module, options))
        count = sum(len(function.instructions()) for function in module.functions)
        start = time.thread_time()
        vulkan.finish(module, options)
        times.append(time.thread_time() - start)
    return [case.name, count, 1e3 * min(times)]


if __name__ == "__main__":
    print_table(["kernel", "instructions", "ms"], [measure(case) for case in kernels.CASES])

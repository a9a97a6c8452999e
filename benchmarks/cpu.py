"""Kernel time, first call and launch on the CPU: Spirula beside its peers, with results checked.

Usage: python -m benchmarks.cpu [--runners NAME,...] [--kernels NAME,...] [--untuned]

Each runner has a process of its own, and they run one after another.
"""

import argparse
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np

from benchmarks import cpu_kernels, cpu_runners, cpu_untuned
from benchmarks.gpu import FIRST_CALLS, first_call, speedups
from benchmarks.harness import best_seconds, geometric_mean, print_table
from scripts import tools

RUNNERS = {
    "spirula": partial(cpu_runners.Spirula, "cpu"),
    "numba": cpu_runners.Numba,
    "quadrants": partial(cpu_runners.Quadrants, "cpu"),
    "warp": cpu_runners.Warp,
    "intel": cpu_runners.IntelOpenCL,
    "lavapipe": cpu_runners.Lavapipe,
    "spirula-opencl-c": cpu_runners.SpirulaOpenCL,
}
PYTHON_PEERS = ("numba", "quadrants", "warp")
RIVALS = {
    "best Python peer": PYTHON_PEERS,
    "intel": ("intel",),
    "lavapipe": ("lavapipe",),
}
CASES = {case.name: case for case in cpu_kernels.CASES} | cpu_untuned.CASES
LAUNCH = "saxpy of 256, microseconds"


def kernel_time(runner, name, problem):
    """Seconds for a launch that is waited for."""
    arguments = [a if np.isscalar(a) else runner.put(a) for a in problem.arguments]
    launch = runner.prepare(CASES[name].function, arguments, problem.grid)
    launch()
    runner.wait()
    problem.check(name, runner.get(arguments[-1]), problem.expected())
    return best_seconds(launch, runner.wait, budget=0.25, rounds=10)


def measure(runner_name, names, overheads):
    """Milliseconds for each kernel, and for each overhead. What a runner gets wrong is left out."""
    tools.activate()
    runner, times, others = RUNNERS[runner_name](), {}, {}
    if overheads:
        # These come first, since peers remember what they have compiled. Start-up does not count.
        for name in ("black_scholes", "stencil"):
            first_call(runner, CASES[name], 64)
        for name, size in FIRST_CALLS.items():
            others[f"first call of {name}, ms"] = 1e3 * first_call(runner, CASES[name], size)
        others[LAUNCH] = 1e6 * kernel_time(runner, "saxpy", CASES["saxpy"].problem(256))
    for name in names:
        try:
            times[name] = 1e3 * kernel_time(runner, name, CASES[name].problem())
        except Exception as error:
            print(f"{runner_name}, {name}: {type(error).__name__}: {str(error)[-300:]}", flush=True)
    return times, others


def report(title, times, names):
    """The first runner is the one that the others are compared with."""
    ours = next(iter(times))
    ratios = {label: speedups(times, ours, rivals, names) for label, rivals in RIVALS.items()}
    ratios = {label: found for label, found in ratios.items() if found}
    rows = [[k, *(column.get(k) for column in (*times.values(), *ratios.values()))] for k in names]
    print()
    print_table([title, *times, *(f"{label} / {ours}" for label in ratios)], rows)
    return ratios


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runners", type=lambda text: text.split(","))
    parser.add_argument("--kernels", type=lambda text: text.split(","))
    parser.add_argument("--untuned", action="store_true", help="kernels written after the tuning")
    arguments = parser.parse_args()
    chosen, names = ["spirula", *PYTHON_PEERS], list(cpu_untuned.CASES)
    if not arguments.untuned:
        chosen, names = [*chosen, "intel", "lavapipe"], [case.name for case in cpu_kernels.CASES]
    overheads = not (arguments.kernels or arguments.untuned)
    names, times, others = arguments.kernels or names, {}, {}
    for name in arguments.runners or chosen:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            times[name], others[name] = pool.submit(measure, name, names, overheads).result()
    for label, found in report("ms", times, names).items():
        mean, least = geometric_mean(found.values()), min(found.values())
        print(f"against {label}: mean {mean:.2f}x, least {least:.2f}x, on {len(found)} kernels")
    if overheads:
        report("", others, list(next(iter(others.values()))))


if __name__ == "__main__":
    main()

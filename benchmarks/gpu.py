"""Kernel time and first-call time on a GPU: Spirula beside its peers, with every result checked.

Usage: python -m benchmarks.gpu [--runners NAME,...] [--kernels NAME,...] [--divide N]

Each runner has a process of its own. They make their data and compile side by side, and take
turns for all that is timed. `--runners cpu,cpu-unchecked,quadrants-cpu` runs the same on the CPU.
"""

import argparse
import inspect
import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext
from functools import partial

import numpy as np

from benchmarks import handwritten, kernels, runners, untuned
from benchmarks.harness import best_seconds, geometric_mean, print_table

RUNNERS = {
    "vulkan": partial(runners.Spirula, "vulkan"),
    "cuda": partial(runners.Spirula, "cuda"),
    "vulkan-unchecked": partial(runners.Spirula, "vulkan", checked=False),
    "cuda-unchecked": partial(runners.Spirula, "cuda", checked=False),
    "glsl": partial(handwritten.Glsl, "vulkan"),
    "cuda-c": handwritten.CudaC,
    "quadrants-vulkan": partial(runners.Quadrants, "vulkan"),
    "quadrants-cuda": partial(runners.Quadrants, "cuda"),
    "numba-vulkan": runners.NumbaVulkan,
    "numba-cuda": runners.NumbaCuda,
}
ON_CPU = {
    "cpu": partial(runners.Spirula, "cpu"),
    "cpu-unchecked": partial(runners.Spirula, "cpu", checked=False),
    "quadrants-cpu": partial(runners.Quadrants, "cpu"),
}
PEERS = [name for name in RUNNERS | ON_CPU if name.startswith(("quadrants", "numba"))]
CASES = {case.name: case for case in (*kernels.CASES, *untuned.CASES)}
# First calls are timed on these, at a size where the kernel's own time does not count.
FIRST_CALLS = {"saxpy": 4096, "mandelbrot": 64, "nbody": 256}


# The bytes that each of these must move at its full size.
STREAMED = {"saxpy": 12 << 27, "total": 4 << 26, "dot": 8 << 26, "histogram": 4 << 26}


def _place(runner, problem):
    return [a if np.isscalar(a) else runner.put(a) for a in problem.arguments]


def first_call(runner, case, size):
    problem = case.problem(size)
    arguments = _place(runner, problem)
    runner.wait()
    start = time.perf_counter()
    runner.prepare(case.function, arguments, problem.grid)()
    runner.wait()
    seconds = time.perf_counter() - start
    problem.check(case.name, runner.get(arguments[-1]), problem.expected())
    return seconds


def kernel_time(runner, case, divide, turn):
    problem = case.problem(inspect.signature(case.problem).parameters["n"].default // divide)
    with turn:
        arguments = _place(runner, problem)
    launch, expected = runner.prepare(case.function, arguments, problem.grid), problem.expected()
    with turn:
        launch()
        output = runner.get(arguments[-1])
        seconds = best_seconds(launch, runner.wait, budget=0.05, rounds=3)
    problem.check(case.name, output, expected)
    return seconds


def measure(name, names, divide, turn, first):
    """Milliseconds for each kernel. One that a runner cannot run rightly is left out."""
    with turn:
        runner = (RUNNERS | ON_CPU)[name]()
    by_hand, results = name in ("glsl", "cuda-c"), {}
    for kernel in names:
        try:
            if first and not by_hand:
                with turn:
                    first_call(runner, CASES["transpose"], 64 + len(results))
                    results[kernel] = 1e3 * first_call(runner, CASES[kernel], FIRST_CALLS[kernel])
            elif not first and (not by_hand or kernel in handwritten.BODIES):
                # On the CPU, making data would disturb another runner's timing.
                with turn if name in ON_CPU else nullcontext():
                    results[kernel] = 1e3 * kernel_time(runner, CASES[kernel], divide, turn)
        except Exception as error:
            print(f"{name}, {kernel}: {type(error).__name__}: {str(error)[-300:]}", flush=True)
    return results


def measure_all(chosen, names, divide, first):
    context = multiprocessing.get_context("spawn")
    with context.Manager() as manager:
        turn = manager.RLock()
        pools = {name: ProcessPoolExecutor(1, context) for name in chosen}
        jobs = {
            name: pools[name].submit(measure, name, names, divide, turn, first) for name in chosen
        }
        for name, job in jobs.items():
            if job.exception():
                print(f"{name}: {job.exception()!r}")
            pools[name].shutdown()
    return {name: job.result() for name, job in jobs.items() if not job.exception()}


def speedups(times, ours, others, names):
    """For each kernel, how many times faster ours is than the fastest of the others."""
    rivals = {k: [times[o][k] for o in others if k in times.get(o, ())] for k in names}
    return {k: min(rivals[k]) / times[ours][k] for k in names if rivals[k] and k in times[ours]}


def report(title, times, names):
    ours = [name for name in ("vulkan", "cuda", "cpu") if name in times]
    ratios = {name: speedups(times, name, PEERS, names) for name in ours}
    print(f"\n{title}\n")
    rows = [
        [k, *(t.get(k) for t in times.values()), *(r.get(k) for r in ratios.values())]
        for k in names
    ]
    print_table(["ms", *times, *(f"best peer / {name}" for name in ours)], rows)
    print()
    for name in ours:
        plain = [k for k in names if not CASES[k].contended]
        for label, others, subset in (
            ("the best peer", PEERS, names),
            ("the best peer, without contended updates", PEERS, plain),
            ("Quadrants", [f"quadrants-{name}"], names),
            ("Numba", [f"numba-{name}"], names),
            ("hand-written code", [{"vulkan": "glsl", "cuda": "cuda-c"}.get(name)], names),
            ("checked=False", [f"{name}-unchecked"], names),
        ):
            if found := speedups(times, name, others, subset).values():
                mean, least = geometric_mean(found), min(found)
                print(f"{name} against {label}: mean {mean:.2f}x, least {least:.2f}x")


def report_bandwidth(times):
    import cupy

    source, target = cupy.ones((2, 1 << 28), np.float32)
    seconds = best_seconds(partial(cupy.copyto, target, source), cupy.cuda.Device().synchronize)
    rate = 2 * source.nbytes / seconds
    print(f"\nA copy on the device moves {rate / 1e12:.2f} TB/s\n")
    ours = [name for name in ("vulkan", "cuda") if name in times]
    rows = [
        [kernel, *(1e5 * size / times[name][kernel] / rate for name in ours)]
        for kernel, size in STREAMED.items()
        if all(kernel in times[name] for name in ours)
    ]
    print_table(["% of that", *ours], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runners", default=",".join(RUNNERS))
    parser.add_argument("--kernels", default=",".join(CASES))
    parser.add_argument("--divide", type=int, default=1, help="shrink each axis by this factor")
    arguments = parser.parse_args()
    chosen, names = arguments.runners.split(","), arguments.kernels.split(",")
    times = measure_all(chosen, names, arguments.divide, first=False)
    for title, module in (
        ("Kernels that were tuned for", kernels),
        ("Kernels written after the tuning", untuned),
    ):
        if listed := [case.name for case in module.CASES if case.name in names]:
            report(title, times, listed)
    if "cuda-c" in times and arguments.divide == 1:
        report_bandwidth(times)
    if firsts := [name for name in names if name in FIRST_CALLS]:
        python = [name for name in chosen if name in ("vulkan", "cuda", "cpu", *PEERS)]
        report("First call", measure_all(python, firsts, 1, first=True), firsts)


if __name__ == "__main__":
    main()

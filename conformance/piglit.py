"""piglit's OpenCL programs, through clang and Spirula, on each route to a device.

| Route | |
|---|---|
| `opencl` | Kernel SPIR-V, validated and run on Intel's runtime |
| `vulkan` | Vulkan SPIR-V, validated and run on the default Vulkan device |
| `cpu` | Kernel SPIR-V, read back and run on the `cpu` device |
| `cuda` | The `cuda` device |

`python -m conformance.piglit --help` runs chosen programs and routes.
"""

import argparse
import lzma
import os
import pickle
import random
import re
import subprocess
import sys
import traceback
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import spirula as sp
from conformance import piglit_format, piglit_routes
from conformance.bitcode import compile_cached
from conformance.isolation import isolated_map
from conformance.results import Result
from scripts import tools

ROUTES = ("opencl", "vulkan", "cpu", "cuda")
# How many programs may be invalid, and how many cases wrong, on each route of a whole run.
# About 45 cases expect what OpenCL does not promise, and 30 race on one `local` variable. Intel's
# runtime fails others, as it does from source.
_ALLOWED = {"opencl": (0, 224), "vulkan": (0, 120), "cpu": (0, 120)}
_SECONDS = 120
_FAILURES = tools.TOOLS / "cache" / "piglit"


class Outcome(NamedTuple):
    invalid: str | None
    failures: list


def describe(error):
    text = " ".join(str(error).split())[:300]
    if isinstance(error, sp.Error):
        return f"{type(error).__name__}: {text}"
    frames = traceback.extract_tb(error.__traceback__)[-2:]
    places = ", ".join(f"{Path(frame.filename).name}:{frame.lineno}" for frame in frames)
    return f"{type(error).__name__}: {text} at {places}"


def complaint(code, target):
    """What `spirv-val` finds wrong, or None."""
    command = [tools.find("spirv-val"), "--target-env", tools.SPIRV_ENVIRONMENTS[target], "-"]
    result = subprocess.run(command, input=code, capture_output=True)
    return " ".join(result.stderr.decode().split())[:300] if result.returncode else None


def attempt(route, validate, job):
    program, bitcode = job
    target, invalid, failures = "vulkan" if route == "vulkan" else "opencl", None, []
    module = cache(partial(sp.load, bitcode))
    code = cache(lambda: module().compile(target))

    @cache
    def launcher():
        if route == "opencl":
            return piglit_routes.on_opencl(code())
        return piglit_routes.on_device(sp.load(code()) if route == "cpu" else module(), route)

    try:
        invalid = complaint(code(), target) if validate else None
    except Exception as error:
        invalid = describe(error)
    for case in program.cases:
        try:
            arguments = case.arguments()
            launcher()(case, arguments)
            problem = case.judge(arguments)
        except Exception as error:
            problem = describe(error)
        if problem:
            failures.append(f"{program.name}: {case.kernel} ({case.name}): {problem}")
    return Outcome(invalid and f"{program.name}: {invalid}", failures)


def gather(paths):
    """Each program that clang compiles, with its bitcode. A few are for AMD's compiler only."""
    jobs = []
    for program in map(piglit_format.read, paths):
        try:
            jobs.append((program, compile_cached(program.path, program.options, program.source)))
        except sp.CompileError as error:
            print(f"{program.name}: clang: {error.message}", file=sys.stderr)
    return jobs


def run_route(route, jobs, processes, validate=True, verbose=False):
    invalid, failures = [], []
    outcomes = isolated_map(partial(attempt, route, validate), jobs, processes, _SECONDS)
    for (program, _), outcome in zip(jobs, outcomes, strict=True):
        crash = [f"{program.name}: {case.kernel}: crashed or hung" for case in program.cases]
        invalid += filter(None, [outcome.invalid] if outcome else [])
        wrong = outcome.failures if outcome else crash
        failures += wrong
        if verbose and (first := (outcome and outcome.invalid) or "".join(wrong[:1])):
            print(f"{first} [{len(wrong)} of {len(program.cases)} cases]", flush=True)
    cases = sum(len(program.cases) for program, _ in jobs)
    counts = (("valid programs", len(jobs), invalid), ("right cases", cases, failures))
    allowances = _ALLOWED.get(route, _ALLOWED["vulkan"])
    results = [
        Result(f"{route}: {name}", total - len(failed), total, total - allowed, tuple(failed))
        for (name, total, failed), allowed in zip(counts, allowances, strict=True)
    ]
    return results if validate else results[1:]


def _sample(items, count):
    return random.Random(0).sample(items, min(count, len(items))) if count else items


def run(corpora, sample):
    jobs = gather(_sample(piglit_format.find(tools.PIGLIT), sample))
    return [result for route in _ALLOWED for result in run_route(route, jobs, os.cpu_count())]


def main():
    parser = argparse.ArgumentParser("python -m conformance.piglit", description="Runs piglit.")
    parser.add_argument("names", nargs="*", help="patterns for the names of programs")
    parser.add_argument("--route", action="append", choices=ROUTES, default=[])
    parser.add_argument("--sample", type=int, help="run only this many programs")
    parser.add_argument("--failed", action="store_true", help="run those that last failed")
    parser.add_argument("--processes", type=int, default=1)
    parser.add_argument("--pack", type=Path, help="save the programs and their bitcode here")
    parser.add_argument("--packed", type=Path, help="run those, with no clang or spirv-val")
    options = parser.parse_args()
    tools.activate()
    os.environ["SPIRULA_CACHE"] = "0"
    packed = pickle.loads(lzma.decompress(options.packed.read_bytes())) if options.packed else None

    def choose(wanted):
        paths = [job[0].path for job in packed] if packed else piglit_format.find(tools.PIGLIT)
        named = [p for p in paths if re.search("|".join(options.names), p.stem) and wanted(p.stem)]
        chosen = _sample(named, options.sample)
        return [job for job in packed if job[0].path in chosen] if packed else gather(chosen)

    if options.pack:
        options.pack.write_bytes(lzma.compress(pickle.dumps(choose(bool))))
    _FAILURES.mkdir(parents=True, exist_ok=True)
    for route in options.route:
        record = _FAILURES / f"{route}.txt"
        earlier = record.read_text().splitlines() if record.exists() else []
        failing = {line.partition(":")[0] for line in earlier}
        jobs = choose(failing.__contains__ if options.failed else bool)
        results = run_route(route, jobs, options.processes, not packed, verbose=True)
        rerun = {program.name for program, _ in jobs}
        lines = [line for result in results for line in result.failures]
        kept = [line for line in earlier if line.partition(":")[0] not in rerun]
        record.write_text("".join(f"{line}\n" for line in sorted(kept + lines)))
        for result in results:
            print(f"{result.name}: {result.passed} of {result.total}", flush=True)


if __name__ == "__main__":
    main()

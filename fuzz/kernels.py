"""Runs random kernels on compiled devices, and compares them with the `python` device.

Usage: python -m fuzz.kernels [--seed N] (--seconds S | --count N) [--devices cpu vulkan] [--jobs N]

Each kernel is compiled for each device in one of three ways: as usual, with no optimisation, and
with the optimisations that only large launches get. A failing one is shrunk and printed.
"""

import argparse
import contextlib
import faulthandler
import itertools
import math
import multiprocessing
import os
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest

import spirula as sp
from fuzz.programs import generate
from spirula import targets
from tests.passes.optimizer import optimize_small_launches

MODES = ("usual", "unoptimised", "as if large")
_FAULTS = (IndexError, ZeroDivisionError, OverflowError, ValueError)
_OUTCOMES = ("agreed", "faulted alike", "disagreed", "crashed")
_SHRINKING_SECONDS = 10
_HANG_SECONDS = 120


@contextlib.contextmanager
def _compiled(mode):
    with pytest.MonkeyPatch.context() as patch:
        build = targets.build
        if mode == "unoptimised":
            patch.setattr(
                targets, "build", lambda m, given: build(m, given._replace(optimize=False))
            )
        elif mode == "as if large":
            optimize_small_launches(patch)
        yield


def _outcome(seed, text, device):
    """The arguments after the launch, or what it raised."""
    program = generate(seed)
    try:
        kernel = sp.from_source(text, group=program.group)
        kernel(**program.arguments, grid=program.grid, device=device)
    except Exception as error:
        return error
    return program.arguments


def _difference(expected, actual):
    if isinstance(expected, Exception) or isinstance(actual, Exception):
        # Work-items run in any order, so a kernel with several faults may report any of them.
        if isinstance(expected, _FAULTS) and type(actual) in _FAULTS:
            return ""
        shown = [
            repr(o)[:300] if isinstance(o, Exception) else "no error" for o in (actual, expected)
        ]
        return f"{type(actual).__name__}: {shown[0]}, where Python gives {shown[1]}"
    for name, wanted in expected.items():
        if wrong := np.argwhere(np.atleast_1d(actual[name] != wanted)).tolist():
            at = tuple(wrong[0])
            return f"wrong: {name}{wrong[0]} is {actual[name][at]}, not {wanted[at]}"
    return ""


def _shrink(seed, text, device, fault):
    """Drops lines, with their blocks, for as long as the same kind of fault remains."""
    lines, deadline = text.splitlines(), time.monotonic() + _SHRINKING_SECONDS
    for start in reversed(range(len(lines))):
        deeper = " " * (len(lines[start]) - len(lines[start].lstrip()) + 1)
        block = list(itertools.takewhile(lambda line: line.startswith(deeper), lines[start + 1 :]))  # noqa: B023
        if time.monotonic() > deadline or lines[start].endswith("-= 1"):
            continue
        fewer = lines[:start] + lines[start + 1 + len(block) :]
        shorter = "\n".join(fewer) + "\n"
        expected = _outcome(seed, shorter, "python")
        if isinstance(expected, (dict, *_FAULTS)):
            found = _difference(expected, _outcome(seed, shorter, device))
            lines = fewer if found.partition(":")[0] == fault.partition(":")[0] else lines
    return "\n".join(lines)


def trial(seed, devices):
    """Whether Python ran the kernel to its end, and a report of each device that disagrees."""
    program = generate(seed)
    expected, reports = _outcome(seed, program.text, "python"), []
    for number, device in enumerate(devices):
        mode = MODES[(seed + number) % len(MODES)]
        with _compiled(mode):
            if fault := _difference(expected, _outcome(seed, program.text, device)):
                reports.append(
                    f"seed {seed} on {device}, {mode}, grid {program.grid}, group {program.group}: "
                    f"{fault}\n{_shrink(seed, program.text, device, fault)}"
                )
    return isinstance(expected, dict), reports


def _work(seeds, devices, deadline, progress):
    """`progress` counts each outcome, and ends with the seed in hand."""
    faulthandler.enable()
    for seed in seeds:
        if time.time() > deadline:
            break
        progress[-1] = seed
        faulthandler.dump_traceback_later(_HANG_SECONDS, exit=True)
        finished, reports = trial(seed, devices)
        progress[2 if reports else 0 if finished else 1] += 1
        for report in reports:
            print(report, flush=True)


def _supervise(seeds, devices, deadline):
    """Works through the seeds in a process, and in another after each one that kills it."""
    processes = multiprocessing.get_context("spawn")
    progress = processes.Array("q", [0] * len(_OUTCOMES) + [seeds.start])
    while seeds and time.time() < deadline:
        worker = processes.Process(target=_work, args=(seeds, devices, deadline, progress))
        worker.start()
        worker.join()
        if not worker.exitcode:
            break
        print(f"seed {progress[-1]} ended its process with status {worker.exitcode}", flush=True)
        progress[3] += 1
        seeds = range(max(progress[-1], seeds.start) + seeds.step, seeds.stop, seeds.step)
    return Counter(dict(zip(_OUTCOMES, progress, strict=False)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    length = parser.add_mutually_exclusive_group(required=True)
    length.add_argument("--seconds", type=float)
    length.add_argument("--count", type=int)
    parser.add_argument("--devices", nargs="+", default=["cpu", "vulkan"])
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    # A cached kernel would hide the way in which it is compiled.
    os.environ["SPIRULA_CACHE"] = "0"
    os.environ.setdefault("SPIRULA_VERIFY", "1")
    deadline = time.time() + (options.seconds or math.inf)
    stop = options.seed + (options.count or 1 << 60)
    shares = [range(options.seed + job, stop, options.jobs) for job in range(options.jobs)]
    with ThreadPoolExecutor(options.jobs) as pool:
        supervise = partial(_supervise, devices=options.devices, deadline=deadline)
        outcomes = sum(pool.map(supervise, shares), Counter())
    print(f"{outcomes.total()} kernels on {', '.join(options.devices)}: {dict(outcomes)}")
    return bool(outcomes["disagreed"] or outcomes["crashed"])


if __name__ == "__main__":
    sys.exit(main())

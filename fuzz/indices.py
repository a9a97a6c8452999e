"""Differential fuzzing of the optimiser, on random kernels that are all indices, guards and loops.

Each kernel is launched on several shapes, so that what was assumed for one must fail for another.
Its result, or the fact that it faults, must be plain Python's.

Usage: python -m fuzz.indices --seed N (--seconds S | --count N) [--devices cpu,vulkan]
"""

import argparse
import itertools
import os
import random
import sys
import time
import traceback
from functools import partial
from types import SimpleNamespace

from scripts import tools


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.names = ["i", "j"]
        self.lines = [
            "def kernel(n, keys, x, bins, out):",
            "    i, j = sp.global_id(0), sp.global_id(1)",
        ]
        self.lines += ["    h, w = x.shape", "    total = 0"]
        self.block(1, False)
        self.lines.append("    out[i, j] += total")

    def pick(self, *choices):
        return self.random.choice(choices)

    def integer(self, depth=2):
        if depth == 0 or self.random.random() < 0.3:
            return self.pick(*self.names, *self.names, *self.names, "n", "h", "w", "1", "2", "-1")
        a, b, small = self.integer(depth - 1), self.integer(depth - 1), self.pick(1, 2, 3, 4)
        return self.pick(
            f"({a} + {b})", f"({a} - {b})", f"({a} + {small})", f"({a} - {small})",
            f"({a} * {small})", f"({a} * {b})", f"({a} // {self.pick(small, 'w', 'n')})",
            f"({a} % {self.pick(small, 'h', 'w', 'n')})", f"min({a}, {b})", f"max({a}, {b})",
            f"abs({a})", f"({a} >> 1)", f"({a} & {small})", "int(keys[i, j])",
            f"({a} if {self.condition(0)} else {b})",
        )  # fmt: skip

    def condition(self, depth=1):
        if depth and self.random.random() < 0.4:
            return f"({self.condition(0)} {self.pick('and', 'or', 'and not')} {self.condition(0)})"
        comparison = self.pick("<", "<=", ">", ">=", "==", "!=")
        return f"{self.integer(depth)} {comparison} {self.integer(depth)}"

    def index(self, own, length):
        near, any_ = f"{own} + {self.pick(*self.names[2:], 0, 0, 1, -1, 2)}", self.integer()
        value = self.pick(near, near, any_)
        return self.pick(
            own, near, near, value, f"({value}) % {length}", f"min(max({value}, 0), {length} - 1)"
        )

    def block(self, depth, in_loop):
        for _ in range(self.pick(1, 2, 3)):
            self.statement(depth, in_loop)

    def statement(self, depth, in_loop):
        def add(text):
            self.lines.append("    " * depth + text)

        row, column, name = self.index("i", "h"), self.index("j", "w"), f"k{len(self.lines)}"
        kind = self.pick(
            "load",
            "load",
            "value",
            "own",
            "bins",
            "leave",
            *("if", "guard", "for", "for", "while") * (depth < 3),
        )
        if kind == "load":
            add(f"total += int(x[{row}, {column}])")
        elif kind == "value":
            add(f"total += {self.integer(3)}")
        elif kind == "own":
            add(f"out[i, j] += x[{row}, {column}]")
        elif kind == "bins":
            place = self.pick("0", "i", "j", "keys[i, j]", row)
            add(f"bins[{place}] += {self.pick('1', 'x[i, j]')}")
        elif kind == "leave":
            add(f"if {self.condition()}: {self.pick('break', 'return') if in_loop else 'return'}")
        elif kind == "guard":
            add(f"if 0 <= {row} < h and 0 <= {column} < w:")
            add(f"    total += int(x[{row}, {column}])")
        elif kind == "if":
            add(f"if {self.condition()}:")
            self.block(depth + 1, in_loop)
        else:
            start = self.pick("0", "0", "-1", "j", "n")
            if kind == "for":
                stop = self.pick("2", "3", "w", "n", "i", "j + 3")
                add(f"for {name} in range({start}, {stop}, {self.pick(1, 1, 1, 2, -1)}):")
            else:
                add(f"{name} = {start}")
                add(f"while {name} < {self.pick('w', 'n', '9')}:")
                add(f"    {name} += {self.pick('1', '3', 'i + 1')}")
            self.names.append(name)
            self.block(depth + 1, True)
            self.names.pop()


def launches(seed):
    import numpy as np

    numbers = np.random.default_rng(seed)
    for margin in numbers.permutation([0, 3, 4, 40]):
        grid = tuple(int(numbers.choice(sizes)) for sizes in ([1, 32, 33], [5, 32, 36]))
        x = numbers.integers(-99, 99, np.add(grid, margin), np.int32)
        keys, n = numbers.integers(-2, 6, grid, np.int32), int(numbers.integers(-2, 9))
        yield grid, (n, keys, x, np.zeros(80, np.int64), np.ones(grid, np.int64))


def outcome(run, arguments):
    """The two outputs after a run, or None if it faults."""
    n, keys, x, bins, out = arguments
    bins, out = bins.copy(), out.copy()
    try:
        run(n, keys, x, bins, out)
    except (IndexError, ZeroDivisionError):
        return None
    return bins.tolist(), out.tolist()


def check(seed, source, devices):
    import spirula as sp

    position, names = SimpleNamespace(), {}
    exec(source, {"sp": position}, names)
    kernel = sp.from_source(source)
    for grid, arguments in launches(seed):

        def in_python(*values, grid=grid):
            for item in itertools.product(*map(range, grid)):
                position.global_id = item.__getitem__
                names["kernel"](*values)

        expected = outcome(in_python, arguments)
        for device in devices:
            actual = outcome(partial(kernel, grid=grid, device=device), arguments)
            assert actual == expected, (
                f"{device} differs on the grid {grid} with n = {arguments[0]}"
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=float("inf"))
    parser.add_argument("--count", type=int, default=sys.maxsize)
    parser.add_argument("--devices", default="cpu,vulkan")
    arguments = parser.parse_args()
    tools.activate()
    os.environ |= {"SPIRULA_CACHE": "0", "SPIRULA_VERIFY": "1"}
    import pytest

    from tests.passes.optimizer import optimize_small_launches

    optimize_small_launches(pytest.MonkeyPatch())
    end, done, failed = time.monotonic() + arguments.seconds, 0, 0
    while done < arguments.count and time.monotonic() < end:
        seed, done = arguments.seed + done, done + 1
        source = "\n".join(Writer(seed).lines)
        try:
            check(seed, source, arguments.devices.split(","))
        except Exception:
            failed += 1
            print(f"seed {seed}:\n{source}\n{traceback.format_exc(-3)}", flush=True)
    print(f"{done - failed} passed, {failed} failed")
    sys.exit(failed > 0)


if __name__ == "__main__":
    main()

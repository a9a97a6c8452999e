"""Timing, checking and tables, for every benchmark."""

import math
import time

import numpy as np


def best_seconds(run, wait=lambda: None, budget=0.3, rounds=5):
    """The least time for one call of `run`, over batches that together take about `budget`."""

    def batch(count):
        start = time.perf_counter()
        for _ in range(count):
            run()
        wait()
        return (time.perf_counter() - start) / count

    batch(1)
    once = batch(1)
    count = max(1, int(budget / rounds / once))
    return min(once, *(batch(count) for _ in range(rounds if once < budget else 1)))


def require_close(name, actual, expected, tolerance=1e-4):
    """Fails unless the error is small beside the size of the whole result."""
    actual, expected = (np.asarray(values, np.float64) for values in (actual, expected))
    error = np.linalg.norm(actual - expected) / np.linalg.norm(expected)
    if not error <= tolerance:
        raise AssertionError(f"{name} is wrong: its relative error is {error:.2g}")


def geometric_mean(values):
    values = list(values)
    return math.exp(sum(map(math.log, values)) / len(values)) if values else math.nan


def print_table(header, rows):
    """Prints Markdown. A float gets three digits, and None a dash."""

    def cell(value):
        if isinstance(value, float):
            return f"{value:.0f}" if value >= 100 else f"{value:#.3g}"
        return "-" if value is None else str(value)

    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(cell, row)) + " |", flush=True)

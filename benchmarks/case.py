"""A benchmark kernel with its data and its right answer."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from benchmarks.harness import require_close

_random = np.random.default_rng(7)


class Problem(NamedTuple):
    """The last argument is the output. `expected()` gives `output[sample]` after one launch."""

    arguments: tuple
    grid: tuple[int, ...]
    expected: Callable
    sample: object = ...
    tolerance: float = 1e-4

    def check(self, name, output, expected):
        require_close(name, output[self.sample], expected, self.tolerance)


class Case(NamedTuple):
    """`problem(n)` makes the data. The default size suits a large GPU."""

    function: Callable
    problem: Callable[..., Problem]
    contended: bool = False

    @property
    def name(self):
        return self.function.__name__


def uniform(*shape, dtype=np.float32):
    return _random.random(shape, dtype)


def integers(high, *shape, dtype=np.int32):
    return _random.integers(0, high, shape, dtype)


def zeros(*shape, dtype=np.float32):
    return np.zeros(shape, dtype)

"""Runs a kernel, compares it with plain Python, and shows the IR that the optimiser left."""

import copy

import numpy as np
import pytest

import spirula as sp
from spirula import ir
from spirula.ir import op
from spirula.ir.effects import ATOMICS
from spirula.passes.access import root
from spirula.passes.checks import may_fault
from spirula.passes.gpu import cost
from spirula.targets import compute, pipeline

random = np.random.default_rng(3)


def floats(*shape):
    """Small whole numbers, whose sums are exact in any order."""
    return random.integers(-8, 9, shape).astype(np.float32)


def optimize_small_launches(monkeypatch):
    """Makes a launch that a test can afford get the passes meant for large ones."""
    monkeypatch.setattr(compute, "_RESTRUCTURE_FROM", 1)
    monkeypatch.setattr(compute, "_PRIVATIZE_FROM", 1)
    monkeypatch.setattr(cost, "_FEW_THREADS", 1)
    monkeypatch.setattr(cost, "_COMPILING", 0)


class Code:
    """An entry point just before its checks are lowered."""

    def __init__(self, function):
        self.function = function
        self.group = function.entry.group
        self.merged = "extents" in function.decorations
        self.instructions = [copy.copy(instruction) for instruction in function.instructions()]
        self.checks = sum(map(may_fault, self.instructions))
        self.wide = [i for i in self.instructions if i.type is ir.i64]
        loops = [loop for loop in function.instructions() if loop.opcode == op.Loop]
        self.looped = {
            i.opcode for i in ir.walk([loop.regions[0] for loop in loops]) if _is_global(i)
        }

    def accesses(self, opcode, name):
        found = (i for i in self.instructions if i.opcode == opcode)
        return [i for i in found if getattr(root(i.operands[0]), "name", "") == name]

    def atomics(self):
        return [i for i in self.instructions if i.opcode in ATOMICS]


def _is_global(instruction):
    return any(operand.type is ir.global_pointer for operand in instruction.operands)


def run(function, *arguments, grid, device="vulkan", expected=None, **options):
    """Checks a launch against the `python` device, or the last argument against `expected`."""
    seen, plain_run = [], pipeline.run

    def watching(module, options, passes):
        def steps():
            for step in passes:
                if step == compute.REPORTS[0]:
                    seen.extend(Code(function) for function, _ in module.entries())
                yield step

        plain_run(module, options, steps())

    kernel = sp.kernel(function, **options)
    reference = copy.deepcopy(arguments)
    if expected is None:
        kernel(*reference, grid=grid, device="python")
    else:
        reference[-1][...] = expected
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pipeline, "run", watching)
        kernel(*arguments, grid=grid, device=device)
    for actual, wanted in zip(arguments, reference, strict=True):
        np.testing.assert_array_equal(actual, wanted)
    return seen[-1]

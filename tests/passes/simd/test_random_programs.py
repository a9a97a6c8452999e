from random import Random

import numpy as np
import pytest

from spirula.targets import compute
from tests.passes.simd import programs


def check(seed, items, group=None):
    random = Random(seed)
    program, uniform = programs.statements(random), random.choice([0, 1, 5, 33, 70, -3])
    table = np.random.default_rng(seed).integers(-50, 200, programs.TABLE, np.int32)
    expected = np.full((programs.COLUMNS + programs.REGISTERS, items), -7, np.int32)
    out = expected.copy()
    for item in range(items):
        programs.interpret(program, item, uniform, table, expected[:, item])
    module = programs.translate(program, items, group)
    machine = list(programs.MACHINES.values())[seed % len(programs.MACHINES)]
    programs.launch(module, items, uniform, table, out, machine=machine)
    np.testing.assert_array_equal(out, expected)


@pytest.mark.parametrize("seed", range(6, 24))
def test_control_flow_and_addresses(seed):
    check(seed, 139)


@pytest.mark.parametrize("seed", range(103, 112))
def test_values_survive_barriers(seed, monkeypatch):
    # OpenCL kernels may put barriers under conditions, as these programs do.
    monkeypatch.setattr(compute, "front", lambda module, options: ())
    check(seed, 140, (70, 1, 1))


@pytest.mark.parametrize("group", [None, (70, 1, 1)])
@pytest.mark.parametrize(
    "limit", ["passes.simd.plan._LONGEST_VECTORIZED", "targets.cpu._LONGEST_OPTIMIZED"]
)
def test_the_cheaper_ways_of_compiling_huge_kernels(limit, group, monkeypatch):
    monkeypatch.setattr(compute, "front", lambda module, options: ())
    monkeypatch.setattr(f"spirula.{limit}", 0)
    check(9, 140, group)

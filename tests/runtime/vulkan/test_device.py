"""The Vulkan device, and one masked down to the least that the specification allows."""

import time

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import spirula as sp
from scripts import tools
from spirula.ir.interface import Limits
from spirula.runtime.vulkan.device import VulkanDevice
from spirula.runtime.vulkan.discovery import adapters
from spirula.runtime.vulkan.pipeline import BufferPipeline
from tests.runtime.support import BOTH_PATHS, increment, run_script, saxpy

SMALLEST = Limits(128, (128, 128, 64), 16384, 128, features=frozenset({"int64"}))


@pytest.fixture(scope="module")
def small():
    """Three groups an axis stand for the 65,535 that a device may allow."""
    adapter = adapters()[0]._replace(limits=SMALLEST, max_groups=(3, 3, 3), target="vulkan1.2")
    device = VulkanDevice(adapter)
    yield device
    device.synchronize()


@pytest.mark.parametrize("group", [None, (1, 2, 8)])
def test_grids_past_the_limit_on_groups(small, group):
    @sp.kernel(group=group)
    def mark(out):
        i, j, k = sp.global_id(0), sp.global_id(1), sp.global_id(2)
        out[i, j, k] += (i * sp.grid_size(1) + j) * sp.grid_size(2) + k

    for shape in [(1, 2, 8)] * 3 + [(7, 10, 40), (1, 2, 4000), (1, 300, 8)]:
        out = small.zeros(shape, np.int32)
        mark(out, grid=shape)
        assert_array_equal(out, np.arange(out.size).reshape(shape))


def test_a_grid_past_the_real_limit():
    @sp.kernel(group=(1, 1))
    def number(out):
        out[sp.global_id(0)] = sp.group_id(0) + sp.group_count(0)

    out = np.zeros(70_000, np.int32)
    number(out, grid=(70_000, 1), device="vulkan")
    assert_array_equal(out, np.arange(70_000) + 70_000)


def test_arguments_too_large_for_push_constants(small, monkeypatch):
    @sp.kernel
    def weigh(out, weights):
        i = sp.global_id(0)
        for weight in weights:
            out[i] = out[i] * np.uint32(3) + weight

    loaded, load = [], small.load
    monkeypatch.setattr(small, "load", lambda *given: loaded.append(load(*given)) or loaded[-1])
    out, expected = small.zeros(8, np.uint32), 0
    rounds = [tuple(np.arange(k, k + 40, dtype=np.uint32)) for k in range(12)]
    for weights in rounds[:10]:
        weigh(out, weights, grid=8)
    with small.record() as graph:
        weigh(out, rounds[10], grid=8)
        weigh(out, rounds[11], grid=8)
    graph.run()
    for weight in np.ravel(rounds).tolist():
        expected = (expected * 3 + weight) % 2**32
    assert_array_equal(out, expected)
    assert {type(executable) for executable in loaded} == {BufferPipeline}


def test_missing_features_are_built_or_refused(small):
    @sp.kernel
    def total(x, out):
        out[0] += x[sp.global_id(0)]

    out = np.zeros(1, np.float32)
    total(np.ones(300, np.float32), out, grid=300, device=small)
    assert out[0] == 300
    with pytest.raises(sp.CompileError, match="float_type"):
        sp.kernel(saxpy)(2.0, np.ones(8), np.ones(8), grid=8, device=small)
    with pytest.raises((sp.CompileError, ValueError), match="128"):
        sp.kernel(increment, group=256)(np.ones(256, np.int32), grid=256, device=small)


def test_strided_assignment_needs_no_float64(small):
    for dtype in (np.float32, np.float64, np.complex128):
        array = small.zeros(30, dtype)
        array[1::3] = 5
        assert_array_equal(array, [0, 5, 0] * 10)


def test_queued_work_runs_with_no_wait():
    device = sp.device("vulkan")

    @sp.kernel
    def announce(x, now):
        x[0] += 1
        if now:
            print("done")

    x = device.zeros(1, np.int32)
    for _ in BOTH_PATHS:
        for _ in range(20):
            announce(x, False, grid=1)
        announce(x, True, grid=1)
        deadline = time.monotonic() + 10
        while not any(device.report[:256]) and time.monotonic() < deadline:
            time.sleep(0.001)
        assert any(device.report[:256])
        device.synchronize()


def test_the_validation_layer_sees_a_missing_barrier(tmp_path):
    script = """
        from spirula.runtime.vulkan.api import vk
        device = sp.device("vulkan")
        memory = device.allocate(256)
        for value in (1, 2):
            vk.vkCmdFillBuffer(device.queue.commands, *device.locate(memory), 256, value)
    """
    log = tmp_path / "log"
    run_script(tmp_path / "race.py", script, **tools.validation_layer(log))
    assert "WRITE_AFTER_WRITE" in log.read_text().replace("-", "_")

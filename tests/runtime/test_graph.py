"""Recording, replaying and profiling launches."""

import gc
import threading
import time

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import spirula as sp
from tests.runtime.support import BOTH_PATHS, increment, saxpy


def test_a_graph_replays_in_order_and_runs_nothing_when_recorded(device):
    axpy, step = sp.kernel(saxpy), sp.kernel(increment)
    x, y = device.zeros(100), device.zeros(100)
    for _ in BOTH_PATHS:
        step(x, grid=100)
    with device.record() as graph:
        step(x, grid=100)
        axpy(2.0, x, y, grid=100)
    assert_array_equal(x, 4)
    for _ in range(50):
        graph.run()
        step(y, grid=100)
    assert_array_equal(y, 2 * sum(range(5, 55)) + 50)


def test_assignments_and_host_arrays_are_replayed(device):
    axpy, x, y, host = sp.kernel(saxpy), device.zeros(8), device.zeros(8), np.zeros(8)
    with device.record() as graph:
        x[:] = np.arange(8.0)
        x[::2] = 1
        axpy(1.0, host, x, grid=8)
        y[:] = x
        axpy(1.0, y, host, grid=8)
    assert not x.numpy().any()
    graph.run()
    graph.run()
    assert_array_equal(host, [3, 3, 3, 9, 3, 15, 3, 21])


def test_a_graph_keeps_its_arrays_and_kernels(device):
    y = device.zeros(8)
    with device.record() as graph:
        sp.kernel(saxpy)(1.0, device.array(np.full(8, 5.0)), y, grid=8)
    gc.collect()
    others = [device.zeros(8) for _ in range(10)]
    device.synchronize()
    graph.run()
    del graph, others
    assert_array_equal(y, 5)


def test_graphs_nest_and_leave_other_threads_alone(device):
    step, x, y = sp.kernel(increment), device.zeros(8), device.zeros(8)
    with device.record() as inner:
        step(x, grid=8)
    with device.record() as outer:
        inner.run()
        inner.run()
        thread = threading.Thread(target=step, args=(y,), kwargs={"grid": 8})
        thread.start()
        thread.join()
    outer.run()
    assert_array_equal([x, y], [[2] * 8, [1] * 8])


def test_a_replayed_fault_is_raised(device):
    with device.record() as graph:
        sp.kernel(increment)(device.zeros(8), grid=9)
    graph.run()
    with pytest.raises(IndexError):
        device.synchronize()


def test_misuse(device):
    x = device.zeros(8)
    with pytest.raises(ValueError, match="while recording"), device.record() as graph:
        x.numpy()
    with pytest.raises(ValueError, match="ended without error"):
        graph.run()
    with pytest.raises(ValueError, match="only once"), graph:
        pass
    x[:] = 1
    assert_array_equal(x, 1)


def test_a_profile_times_each_launch(device):
    step, axpy = sp.kernel(increment), sp.kernel(saxpy)
    small, large = device.zeros(8), device.zeros(1 << 20)
    for _ in BOTH_PATHS:
        step(small, grid=8)
    with device.record() as graph:
        axpy(1.0, large, large, grid=len(large))
    start = time.perf_counter()
    with sp.profile() as profile:
        for _ in range(300):
            step(small, grid=8)
        graph.run()
    step(small, grid=8)
    totals = {total.kernel: total for total in profile.totals()}
    assert (totals["increment"].launches, totals["saxpy"].launches) == (300, 1)
    assert all(launch.seconds > 0 for launch in profile.launches)
    assert sum(total.seconds for total in totals.values()) < time.perf_counter() - start
    assert "increment" in str(profile)
    assert_array_equal(small, 305)

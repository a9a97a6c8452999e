"""The runtime under threads, long runs, interrupts, forks and want of memory."""

import gc
import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import spirula as sp
from tests.runtime.support import copy, increment, run_script, saxpy


def test_launches_from_many_threads(device):
    step, axpy, shared = sp.kernel(increment), sp.kernel(saxpy), device.zeros(64, np.int32)

    def work(number):
        dtype = (np.float32, np.float64, np.int32)[number % 3]
        mine = np.zeros(64, dtype)
        for _ in range(20):
            x = device.array(np.full(64, number, dtype))
            for _ in range(10):
                step(shared, grid=64)
                step(x, grid=64)
            axpy(1, x, mine, grid=64)
        return mine

    with ThreadPoolExecutor(8) as pool:
        for number, result in enumerate(pool.map(work, range(8))):
            assert_array_equal(result, 20 * (number + 10))
    assert_array_equal(shared, 1600)


def test_a_fault_with_host_arrays_stays_in_its_thread(device):
    step = sp.kernel(increment)

    def faults(grid):
        try:
            step(np.zeros(8), grid=grid)
        except IndexError:
            return True
        return False

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(faults, [8, 9] * 100)) == [False, True] * 100


def test_arrays_and_kernels_dropped_while_queued(device):
    total = device.zeros(1 << 16, np.int32)
    axpy = sp.kernel(saxpy)
    for number in range(200):
        axpy(1, device.array(np.full(1 << 16, number, np.int32)), total, grid=1 << 16)
    sp.kernel(increment)(total, grid=1 << 16)
    del axpy
    gc.collect()
    assert_array_equal(total, sum(range(200)) + 1)


def test_out_of_memory_leaves_the_device_usable(device):
    kept = device.array(np.arange(8))
    for size in (1 << 50, 1 << 70):
        with pytest.raises(MemoryError):
            device.empty(size, np.uint8)
    sp.kernel(increment)(kept, grid=8)
    assert_array_equal(kept, np.arange(8) + 1)


def test_memory_stays_flat(device, tmp_path):
    script = """
        import resource
        from tests.runtime.support import increment
        device, step = sp.device(), sp.kernel(increment)
        x = device.zeros(8, np.int32)

        def peak_after(launches, allocations):
            for _ in range(launches):
                step(x, grid=8)
            for size in range(allocations):
                device.empty(size % 1000 + 1, np.uint8)
            device.synchronize()
            return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss

        before = peak_after(10_000, 5000)
        print(peak_after(50_000, 25_000) - before, x.numpy()[0])
    """
    output, _ = run_script(tmp_path / "flat.py", script, VK_INSTANCE_LAYERS="")
    kilobytes, count = map(int, output.split())
    assert count == 60_000
    assert kilobytes < 1000


# Python drops an interrupt that strikes in a finalizer.
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_interrupts_at_any_moment_leave_the_device_usable(device):
    step, move = sp.kernel(increment), sp.kernel(copy)
    x, host = device.zeros(8, np.int32), np.zeros(8, np.int32)

    def work():
        for _ in range(6):
            step(x, grid=8)
        move(x, host, grid=8)
        device.zeros(1000).numpy()

    def interrupt(*_):
        if armed:
            armed.clear()
            raise KeyboardInterrupt

    work()
    armed = []
    handler = signal.signal(signal.SIGALRM, interrupt)
    timer = signal.setitimer(signal.ITIMER_REAL, 0.0007, 0.0007)
    try:
        for _ in range(500):
            try:
                armed.append(True)
                while armed:
                    work()
            except KeyboardInterrupt:
                pass
    finally:
        signal.setitimer(signal.ITIMER_REAL, *timer)
        signal.signal(signal.SIGALRM, handler)
    before = x.numpy()
    with ThreadPoolExecutor(1) as pool:
        pool.submit(work).result(60)
    assert_array_equal(host, before + 6)
    assert len(set(host)) == 1


def test_exit_with_work_in_flight(device, tmp_path):
    script = """
        from tests.runtime.support import increment
        x, step = sp.device().zeros(1 << 18), sp.kernel(increment)
        for _ in range(100):
            step(x, grid=len(x))
    """
    assert run_script(tmp_path / "leave.py", script) == ("", "")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot fork")
def test_a_forked_process_uses_the_cpu_and_is_told_about_a_gpu(device, tmp_path):
    script = """
        import os, sys
        from tests.runtime.support import increment
        x, step = sp.device().zeros(1 << 18), sp.kernel(increment)
        for _ in range(10):
            step(x, grid=len(x))
        if os.fork() == 0:
            try:
                step(x, grid=len(x))
                print("child", x.numpy().max())
            except sp.DeviceError as error:
                print("child", "spawn" in str(error))
            sys.stdout.flush()
            os._exit(0)
        os.wait()
        print("parent", x.numpy().max())
    """
    output, _ = run_script(tmp_path / "fork.py", script)
    assert output == f"child {11.0 if device.is_host else True}\nparent 10.0\n"


def test_an_array_past_two_to_the_31_elements(device, tmp_path):
    script = """
        @sp.kernel
        def stamp(x, step):
            i = sp.global_id(0)
            x[i * step] = np.uint8(i + 1)

        x = sp.device().empty((1 << 31) + 4096, np.uint8)
        for step in (1, 1, 1, 1 << 28):
            stamp(x, step, grid=9)
        stamp(x[-9:], 1, grid=9)
        print(x[:: 1 << 28].numpy(), x[-9:].numpy())
    """
    # lavapipe promises only 2 GiB at once. Asking for more is allowed, but the layer objects.
    output, _ = run_script(tmp_path / "huge.py", script, VK_INSTANCE_LAYERS="")
    assert output == "[1 2 3 4 5 6 7 8 9] [1 2 3 4 5 6 7 8 9]\n"

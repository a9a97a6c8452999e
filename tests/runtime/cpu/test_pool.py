"""The thread pool. A test that counts threads or sends signals runs in a process of its own."""

import gc
import os
import subprocess
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import spirula as sp
from spirula.runtime.cpu.device import CpuDevice, thread_count

PRELUDE = """
import os, signal, threading, time
import numpy as np
import spirula as sp

@sp.kernel
def work(turns, visits):
    i = sp.global_id(0)
    x = np.float32(i)
    for _ in range(turns * (i % 1000) // 500):
        x = x * 0.5 + 1
    visits[i] += 1 + (x < 0)

def run(items, turns):
    visits = np.zeros(items, np.int32)
    work(turns, visits, grid=items, device="cpu")
    assert (visits == 1).all()

def threads():
    return len(os.listdir("/proc/self/task"))
"""


def run_script(tmp_path, script, threads):
    path = tmp_path / "script.py"
    path.write_text(PRELUDE + script)
    environment = os.environ | {"SPIRULA_THREADS": str(threads), "OPENBLAS_NUM_THREADS": "1"}
    result = subprocess.run([sys.executable, path], env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout.split()


def test_threads_start_only_for_long_work_and_again_after_fork(tmp_path):
    script = """
run(200, 1)
print(threads())
for items in (100_000, 1, 63, 4097, 33_333) * 20:
    run(items, 50)
print(threads(), flush=True)
if os.fork() == 0:
    run(100_000, 50)
    print(threads(), flush=True)
    os._exit(0)
assert os.wait()[1] == 0
time.sleep(0.05)
run(100_000, 50)
print(threads())
"""
    assert run_script(tmp_path, script, threads=7) == ["1", "7", "7", "7"]


@pytest.mark.parametrize("threads", [1, 3])
def test_ctrl_c_ends_a_launch_and_the_device_stays_usable(tmp_path, threads):
    script = """
# A background job starts with this signal ignored.
signal.signal(signal.SIGINT, signal.default_int_handler)
run(1000, 1)
visits = np.zeros(1 << 22, np.int32)

def interrupt():
    # Python code can only see the first results while the launch has let go of the GIL.
    while not visits[0]:
        time.sleep(0.001)
    os.kill(os.getpid(), signal.SIGINT)

threading.Thread(target=interrupt).start()
try:
    work(100_000, visits, grid=len(visits), device="cpu")
except KeyboardInterrupt:
    print(visits.all())
run(100_000, 10)
"""
    assert run_script(tmp_path, script, threads) == ["False"]


def test_launches_from_several_threads():
    @sp.kernel
    def count(visits):
        visits[sp.global_id(0)] += 1

    def launch_often(size):
        visits = np.zeros(size, np.int32)
        for _ in range(50):
            count(visits, grid=size, device="cpu")
        return np.unique(visits).tolist()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(launch_often, [7, 300_000, 1000, 500_001])) == [[50]] * 4


def test_large_local_arrays_work_on_a_small_stack():
    @sp.kernel
    def reverse(out):
        i = sp.global_id(0)
        table = sp.local(10_000, np.int32)
        for k in range(10_000):
            table[k] = k + i
        out[i] = table[9_999 - i] + table[out[i]]

    out = np.zeros(20, np.int32)
    reverse(out.copy(), grid=20, device="cpu")
    before = threading.stack_size(256 << 10)
    thread = threading.Thread(target=lambda: reverse(out, grid=20, device="cpu"))
    thread.start()
    threading.stack_size(before)
    thread.join()
    np.testing.assert_array_equal(out, 9_999 + np.arange(20))


def test_code_is_unloaded_with_its_kernel(monkeypatch):
    link, libraries = CpuDevice._link, []

    def watch(*arguments):
        library = link(*arguments)
        libraries.append(weakref.ref(library))
        return library

    monkeypatch.setattr(CpuDevice, "_link", watch)

    @sp.kernel
    def fill(out):
        out[sp.global_id(0)] = 3

    for _ in range(3):
        fill(np.zeros(9), grid=9, device="cpu")
    assert libraries[0]() is not None
    del fill
    gc.collect()
    assert libraries[0]() is None


def test_the_thread_count_follows_affinity(monkeypatch):
    monkeypatch.delenv("SPIRULA_THREADS", raising=False)
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(allowed)})
    try:
        assert thread_count() == 1
    finally:
        os.sched_setaffinity(0, allowed)


@pytest.mark.parametrize("text", ["0", "-2", "many", "5000"])
def test_a_bad_thread_count_is_refused(monkeypatch, text):
    monkeypatch.setenv("SPIRULA_THREADS", text)
    with pytest.raises(sp.DeviceError, match="SPIRULA_THREADS"):
        thread_count()

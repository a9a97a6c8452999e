"""What a GPU costs besides its kernels: launches, waits, replays, copies and starting up.

python -m benchmarks.overheads [--device vulkan] [--peers NAME...] [--parts launch copy start]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks import runners
from benchmarks.harness import best_seconds, print_table, require_close
from benchmarks.kernels import saxpy

PEERS = {
    "quadrants-vulkan": partial(runners.Quadrants, "vulkan"),
    "quadrants-cuda": partial(runners.Quadrants, "cuda"),
    "numba-vulkan": runners.NumbaVulkan,
    "numba-cuda": runners.NumbaCuda,
}
ITEMS, QUEUED = 1024, 2000

# What any program must do before it can use the device, with the least that each binding allows.
BARE_START = {
    "cpu": "import numpy",
    "vulkan": """
import numpy
from vulkan._vulkancache import ffi
vk = ffi.dlopen("libvulkan.so.1")
instance, physical, device = (ffi.new(f"Vk{k} *") for k in ("Instance", "PhysicalDevice", "Device"))
info = ffi.new("VkInstanceCreateInfo *", [vk.VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO])
assert vk.vkCreateInstance(info, ffi.NULL, instance) == 0
vk.vkEnumeratePhysicalDevices(instance[0], ffi.new("uint32_t *", 1), physical)
priority = ffi.new("float *", 1)
queue = ffi.new("VkDeviceQueueCreateInfo *", [vk.VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO])
queue.queueCount, queue.pQueuePriorities = 1, priority
info = ffi.new("VkDeviceCreateInfo *", [vk.VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO])
info.queueCreateInfoCount, info.pQueueCreateInfos = 1, queue
assert vk.vkCreateDevice(physical[0], info, ffi.NULL, device) == 0
""",
    "cuda": """
import numpy
from cuda.bindings import driver
driver.cuInit(0)
assert not driver.cuDevicePrimaryCtxRetain(0)[0]
""",
}
FIRST_RESULT = """
import numpy as np
import spirula as sp

@sp.kernel
def saxpy(a, x, y):
    i = sp.global_id(0)
    y[i] = a * x[i] + y[i]

x, y = np.ones((2, 1000), np.float32)
saxpy(2.0, x, y, grid=1000, device={device!r})
assert (y == 3).all()
"""
NUMBA_FIRST_RESULT = """
import numba
import numpy as np

@numba.njit(parallel=True, cache=True)
def saxpy(a, x, y):
    for i in numba.prange(len(x)):
        y[i] = a * x[i] + y[i]

x, y = np.ones((2, 1000), np.float32)
saxpy(2.0, x, y)
assert (y == 3).all()
"""


def launch_times(runner):
    """Microseconds for a queued launch, and for a launch and its wait."""
    x, y = runner.put(np.ones(ITEMS, np.float32)), runner.put(np.zeros(ITEMS, np.float32))
    launch = runner.prepare(saxpy, (np.float32(1), x, y), (ITEMS,))
    for _ in range(10):
        launch()
    require_close("saxpy", runner.get(y), np.full(ITEMS, 10))

    def many():
        for _ in range(QUEUED):
            launch()
        runner.wait()

    def one():
        launch()
        runner.wait()

    return launch, best_seconds(many) / QUEUED * 1e6, best_seconds(one) * 1e6


def replay_times(runner, launch):
    """Microseconds for a replayed launch, and for the device itself to run one."""
    device = runner.device
    with device.record() as graph:
        for _ in range(QUEUED):
            launch()
    dispatches = [dispatch for step in graph.steps for dispatch in step.dispatches]
    with device.lock:
        replay = device.replayer(dispatches)
        alone = best_seconds(replay, device.wait)
    return best_seconds(graph.run, runner.wait) / QUEUED * 1e6, alone / QUEUED * 1e6


def launches(device, peers):
    runner = runners.Spirula(device)
    launch, *ours = launch_times(runner)
    replayed, alone = replay_times(runner, launch)
    rows = [[f"Spirula {device}", *ours, None], ["replayed", replayed, None, None]]
    rows.append(["the driver's own replay", alone, None, None])
    for name in peers:
        _, queued, waited = launch_times(PEERS[name]())
        rows.append([name, queued, waited, queued / ours[0]])
    print_table(["", "queued launch, µs", "launch and wait, µs", "queued / Spirula's"], rows)


def copy_rates(put, get, wait, data):
    held = put(data)
    if not np.array_equal(get(held), data):
        raise AssertionError("a copy is wrong")
    ways = (lambda: (put(data), wait()), lambda: get(held))
    return [data.nbytes / best_seconds(way, budget=0.15) / 1e9 for way in ways]


def copies(device, _):
    runner, rows = runners.Spirula(device), []
    for megabytes in (1, 4, 16, 64, 1024):
        data = np.arange(megabytes << 18, dtype=np.int32)
        theirs = [None, None]
        if runner.device.is_gpu:
            import cupy

            theirs = copy_rates(cupy.asarray, cupy.asnumpy, cupy.cuda.Device().synchronize, data)
        rows.append([megabytes, *copy_rates(runner.put, runner.get, runner.wait, data), *theirs])
    print_table(["MiB", "to device, GB/s", "to NumPy", "CuPy to device", "CuPy to NumPy"], rows)


def start(device, _):
    """Milliseconds from starting a process until it has its result."""
    with tempfile.TemporaryDirectory() as folder:

        def once(text, cache):
            # Numba's cache lasts only while the file is unchanged.
            script = Path(folder, f"script{abs(hash(text))}.py")
            if not script.exists():
                script.write_text(f"{text}\nimport time\nprint(time.time())")
            environment = os.environ | {"SPIRULA_CACHE": cache or tempfile.mkdtemp(dir=folder)}
            # An installed package has its bytecode, which the first round writes here.
            environment |= {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": folder}
            begun = time.time()
            ended = subprocess.check_output([sys.executable, script], env=environment)
            return (float(ended) - begun) * 1e3

        ours = FIRST_RESULT.format(device=device)
        cases = {
            "NumPy and a bare device": (BARE_START[device.partition(":")[0]], "0"),
            "Spirula, no cache": (ours, "0"),
            "Spirula, empty cache": (ours, None),
            "Spirula, warm cache": (ours, os.path.join(folder, "warm")),
        }
        if device == "cpu":
            cases["Numba, warm cache"] = NUMBA_FIRST_RESULT, "0"
        best = np.min([[once(*case) for case in cases.values()] for _ in range(4)], axis=0)
    rows = [[name, float(ms), float(ms - best[0])] for name, ms in zip(cases, best, strict=True)]
    print_table(["", "first result, ms", "beyond the bare device"], rows)


def main():
    parts = {"start": start, "launch": launches, "copy": copies}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--device", default="vulkan")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    options = parser.parse_args()
    for part in options.parts:
        parts[part](options.device, options.peers)
        print()


if __name__ == "__main__":
    main()

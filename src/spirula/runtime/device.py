"""What a device is: memory, an in-order queue of work, and a way to load compiled programs.

A device fills in `Device` and `Executable`; one whose memory is the host's starts from
`host.HostDevice`. Arguments, staging, grids past `max_groups`, faults and printing are handled
above them. Every method under "For each device to fill in" is called with `Device.lock` held, and
takes effect after all earlier work on the device.
"""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from spirula.ir.interface import REPORT_CURSOR, REPORT_FAULT, Interface, Limits, Program
from spirula.runtime import arrays

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, DTypeLike, NDArray

    from spirula.ir import Site
    from spirula.runtime.graph import Graph

    Bytes = NDArray[np.uint8]

# The recordings and profiles in progress. While there is one, launches take the general path.
watchers: list[Watcher] = []


class Watcher:
    """Sees the work that is given to devices, from entering a `with` block until leaving it."""

    def __enter__(self) -> Self:
        watchers.append(self)
        return self

    def __exit__(self, *error: object) -> None:
        watchers.remove(self)

    def records(self, device: Device) -> bool:
        """Whether this thread's work for the device goes to `keep`, and is not run."""
        return False

    def keep(self, step: Step) -> None:
        raise NotImplementedError

    def times(self) -> bool:
        """Whether launches go to `timed`."""
        return False

    def timed(self, name: str, device: Device, seconds: Callable[[], float]) -> None:
        raise NotImplementedError


class Memory:
    """One allocation, aligned to at least 16 bytes. It is freed when its last reference goes.

    That may happen in any thread, and while queued work still uses it: a device may hand it out
    again at once, since its work runs in order, but must wait before returning it to the system.
    """

    __slots__ = ("address", "nbytes", "owner")

    def __init__(self, address: int, nbytes: int, owner: Any = None) -> None:
        self.address = address
        self.nbytes = nbytes
        self.owner = owner


class Executable:
    """One entry point, loaded on a device."""

    def __init__(self, interface: Interface) -> None:
        self.interface = interface

    def launch(self, arguments: bytes, x: int, y: int, z: int) -> None:
        """Queues `x` by `y` by `z` workgroups, each from 1 to `Device.max_groups`."""
        raise NotImplementedError

    def launch_lines(self, names: dict[str, Any]) -> list[str]:
        """The end of a generated launcher: source that does what `launch` does.

        It sees the variables `arguments`, `x`, `y` and `z`, and whatever it adds to `names`.
        """
        names["launch"] = self.launch
        return ["launch(arguments, x, y, z)"]


class Dispatch(NamedTuple):
    """A call of `Executable.launch`, kept for later."""

    executable: Executable
    arguments: bytes
    groups: tuple[int, int, int]


def _launch_each(dispatches: Sequence[Dispatch]) -> None:
    for executable, arguments, groups in dispatches:
        executable.launch(arguments, *groups)


class Step(NamedTuple):
    """A piece of work. If it is nothing but `dispatches`, they are given, with what they use."""

    run: Callable[[], None]
    dispatches: Sequence[Dispatch] = ()
    arrays: object = None


class Device:
    """A processor that runs kernels, with its memory. Get one from `spirula.device`."""

    name: str  # What `spirula.device` takes, such as "vulkan:1".
    description: str  # The hardware's own name.
    target: str  # `Options.target`
    limits = Limits()
    is_gpu = False
    is_host = False  # Its memory is the host's, and its launches end before they return.
    max_groups = (1 << 62, 1 << 62, 1 << 62)
    # With `target` and `limits`, all that decides the compiled code: a part of the cache's key.
    driver = ""
    # The DLPack type and number of this device's memory, if others can use its addresses.
    dlpack_device: tuple[int, int] | None = None
    # The stream that a DLPack producer must make wait for its own work.
    dlpack_stream: int | None = None

    # `REPORT_BYTES` of zeroed memory, as the host sees it after `wait` and as kernels address it.
    report: memoryview
    report_address = 0

    def __init__(self) -> None:
        self.lock = threading.RLock()
        # What the loaded kernels may report.
        self.sites: set[Site] = set()

    def __repr__(self) -> str:
        return f"<device {self.name}: {self.description}>"

    def __reduce__(self) -> tuple[Any, ...]:
        from spirula.runtime.devices import device

        return device, (self.name,)

    def empty(self, shape: int | Sequence[int], dtype: DTypeLike = float) -> arrays.DeviceArray:
        """A new array whose elements are not set."""
        return arrays.empty(self, shape, dtype)

    def zeros(self, shape: int | Sequence[int], dtype: DTypeLike = float) -> arrays.DeviceArray:
        """A new array of zeros."""
        array = self.empty(shape, dtype)
        if array.nbytes:
            with self.lock:
                self.clear(array.memory)
        return array

    def array(self, data: ArrayLike, dtype: DTypeLike | None = None) -> arrays.DeviceArray:
        """A copy of `data`: anything that NumPy takes, a DLPack array or a device array."""
        return arrays.copy_of(self, data, dtype)

    def synchronize(self) -> None:
        """Waits for all queued work, shows what it printed, and raises its first fault."""
        with self.lock:
            self.wait()
            words = self.report.cast("Q")
            if words[REPORT_FAULT // 8] or words[REPORT_CURSOR // 8]:
                from spirula.runtime.reports import deliver

                deliver(self.report, self.sites)

    def record(self) -> Graph:
        """`with device.record() as graph:` keeps this thread's launches for `graph.run()`."""
        from spirula.runtime.graph import Graph

        return Graph(self)

    def recording(self) -> Watcher | None:
        """The graph that this thread is recording on this device."""
        return next((watcher for watcher in watchers[::-1] if watcher.records(self)), None)

    def perform(self, step: Step) -> None:
        """Does a piece of work now, unless it is being recorded."""
        if watchers and (graph := self.recording()):
            graph.keep(step)
        else:
            with self.lock:
                step.run()

    def dispatch(self, dispatches: Sequence[Dispatch]) -> None:
        """Queues one launch, and times it for any profile. Call it with the lock held."""
        if profiles := watchers and [watcher for watcher in watchers if watcher.times()]:
            seconds = self.timed(partial(_launch_each, dispatches))
            for profile in profiles:
                profile.timed(dispatches[0].executable.interface.name, self, seconds)
        else:
            _launch_each(dispatches)

    def details(self) -> dict[str, Any]:
        """What `spirula devices` shows, as JSON data."""
        limits = self.limits._asdict()
        if self.limits.features is not None:
            limits["features"] = sorted(self.limits.features)
        return {
            "name": self.name,
            "description": self.description,
            "gpu": self.is_gpu,
            "target": self.target,
            "driver": self.driver,
            "limits": limits,
        }

    # For each device to fill in.

    def allocate(self, nbytes: int) -> Memory:
        """At least one byte of new memory. Raises `MemoryError` when there is none."""
        raise NotImplementedError

    def clear(self, memory: Memory) -> None:
        """Queues the zeroing of a whole allocation."""
        raise NotImplementedError

    def upload(self, memory: Memory, offset: int, source: Bytes) -> None:
        """Queues a copy from the host. `source` is contiguous, and may change after the call."""
        raise NotImplementedError

    def download(self, memory: Memory, offset: int, target: Bytes) -> None:
        """Copies to the host, and waits for that."""
        raise NotImplementedError

    def copy(self, target: Memory, to: int, source: Memory, start: int, nbytes: int) -> None:
        """Queues a copy between two ranges of this device's memory that do not overlap."""
        raise NotImplementedError

    def load(self, program: Program, interface: Interface) -> Executable:
        raise NotImplementedError

    def wait(self) -> None:
        """Returns when all queued work is done."""
        raise NotImplementedError

    def lend(self, stream: int | None) -> None:
        """Orders a DLPack consumer's stream after the queued work."""
        self.wait()

    def give_back(self, borrowed: object) -> None:
        """Orders a DLPack producer's later work on its array after the queued work."""
        self.wait()

    def matcher(
        self, arrays: Sequence[NDArray[Any]], written: Sequence[bool]
    ) -> Callable[..., tuple[int, ...]] | None:
        """A host device's fast test for NumPy arrays that are just like these, if it has one.

        The test gives their addresses, or () unless each has the same dtype, shape, strides and
        address modulo 16, and those that are written are writable and overlap no other.
        """
        return None

    def replayer(self, dispatches: Sequence[Dispatch]) -> Callable[[], None]:
        """A function that queues all of these launches, at the least cost."""
        return partial(_launch_each, dispatches)

    def timed(self, work: Callable[[], None]) -> Callable[[], float]:
        """Calls `work`, which queues launches. After a `wait`, the result gives their seconds."""
        self.wait()
        start = time.perf_counter()
        work()
        self.wait()
        seconds = time.perf_counter() - start
        return lambda: seconds

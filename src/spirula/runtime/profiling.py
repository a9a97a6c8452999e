"""`with spirula.profile() as profile:` times each launch with its device's own clock."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from spirula.runtime.device import Device, Watcher

# So many launches may await their times, each holding the device's timers.
_MOST_PENDING = 4096


class Launch(NamedTuple):
    kernel: str
    device: str
    seconds: float


class Total(NamedTuple):
    """All launches of one kernel on one device."""

    kernel: str
    device: str
    launches: int
    seconds: float
    fastest: float


class Profile(Watcher):
    """The launches of all threads on all devices but `python`. Print it for a table."""

    def __init__(self) -> None:
        self._pending: dict[Device, list[tuple[str, Callable[[], float]]]] = {}
        self._launches: list[Launch] = []

    def times(self) -> bool:
        return True

    def timed(self, name: str, device: Device, seconds: Callable[[], float]) -> None:
        pending = self._pending.setdefault(device, [])
        pending.append((name, seconds))
        if len(pending) == _MOST_PENDING:
            self._collect(device)

    def _collect(self, device: Device) -> None:
        with device.lock:
            pending = self._pending.pop(device, [])
            device.wait()
            self._launches += [Launch(name, device.name, seconds()) for name, seconds in pending]

    @property
    def launches(self) -> list[Launch]:
        """Every launch so far, in order for each device. It waits for them."""
        for device in list(self._pending):
            self._collect(device)
        return self._launches

    def totals(self) -> list[Total]:
        """For each kernel, the slowest in all first."""
        times: dict[tuple[str, str], list[float]] = {}
        for kernel, device, seconds in self.launches:
            times.setdefault((kernel, device), []).append(seconds)
        totals = [Total(*key, len(each), sum(each), min(each)) for key, each in times.items()]
        return sorted(totals, key=lambda total: -total.seconds)

    def __str__(self) -> str:
        from rich.console import Console
        from rich.table import Column, Table
        from rich.text import Text

        headings = ("launches", "total ms", "mean ms", "fastest ms")
        numbers = (Column(heading, justify="right") for heading in headings)
        table = Table("kernel", "device", *numbers, box=None)
        for kernel, device, count, seconds, fastest in self.totals():
            times = (f"{time * 1e3:.3f}" for time in (seconds, seconds / count, fastest))
            table.add_row(Text(kernel), device, str(count), *times)
        console = Console(color_system=None, width=120, force_jupyter=False)
        with console.capture() as captured:
            console.print(table)
        return captured.get().rstrip()


def profile() -> Profile:
    """A context manager that times every launch made inside it."""
    return Profile()

"""Graphs: sequences of launches that are recorded once and replayed in one call."""

from __future__ import annotations

import threading
from collections.abc import Callable
from itertools import groupby
from typing import Self

from spirula.runtime.device import Device, Step, Watcher, watchers


class Graph(Watcher):
    """Inside its `with` block, launches and assignments on the device are kept, and do not run.

    Scalars are fixed when they are recorded. Arrays are kept alive, and `run` sees what they hold
    by then. A launch with NumPy arrays copies them and waits at each run.
    """

    def __init__(self, device: Device) -> None:
        self.device = device
        self._thread: int | None = None
        self.steps: list[Step] = []
        self._replays: list[Callable[[], None]] | None = None

    def __enter__(self) -> Self:
        if self._thread is not None:
            raise ValueError("a graph is recorded only once: call device.record() for another")
        self._thread = threading.get_ident()
        return super().__enter__()

    def __exit__(self, *error: object) -> None:
        super().__exit__(*error)
        if error[0] is None:
            with self.device.lock:
                self._replays = self._prepare()

    def records(self, device: Device) -> bool:
        return device is self.device and threading.get_ident() == self._thread

    def keep(self, step: Step) -> None:
        self.steps.append(step)

    def _prepare(self) -> list[Callable[[], None]]:
        replays = []
        for plain, steps in groupby(self.steps, lambda step: bool(step.dispatches)):
            if plain:
                replays.append(self.device.replayer([d for step in steps for d in step.dispatches]))
            else:
                replays += [step.run for step in steps]
        return replays

    def run(self) -> None:
        """Queues all that was recorded."""
        if self._replays is None:
            raise ValueError("the graph cannot run before its `with` block has ended without error")
        if watchers:
            for step in self.steps:
                self.device.perform(step)
            return
        with self.device.lock:
            for replay in self._replays:
                replay()

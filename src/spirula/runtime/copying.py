"""Copies between NumPy's memory and a device's, through memory that the device can reach.

A large copy is cut into pieces. Threads move some between the array and the pinned memory while the
device moves others, so the copy runs at the speed of the slower of the two.
"""

from __future__ import annotations

import os
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from spirula.runtime.device import Bytes, Memory


class _Ring(NamedTuple):
    least_upload: int
    least_download: int
    slots: int
    slot_bytes: int
    threads: int


# Pinning memory and waking threads take time, so smaller copies use less of both.
_RINGS = (
    _Ring(48 << 20, 32 << 20, 16, 4 << 20, 8),
    _Ring(8 << 20, 3 << 20, 16, 1 << 20, 4),
    _Ring(0, 0, 4, 512 << 10, 0),
)
_DOWNLOADS_IN_FLIGHT = 4


def _serve(jobs: SimpleQueue[tuple[Bytes, Bytes, threading.Lock]]) -> None:
    while True:
        target, source, done = jobs.get()
        target[:] = source
        del target, source
        done.release()


class _Movers:
    """Threads that copy, or none. An executor takes as long to hand a piece over as to copy it."""

    def __init__(self, count: int) -> None:
        self.count = min(count, os.cpu_count() or 1)
        self._jobs: SimpleQueue[tuple[Bytes, Bytes, threading.Lock]] = SimpleQueue()
        self._threads = 0

    def start(self, slot: _Slot, target: Bytes, source: Bytes) -> None:
        # No thread can start while Python exits.
        with suppress(RuntimeError):
            while self._threads < self.count:
                threading.Thread(None, _serve, "spirula-copy", (self._jobs,), daemon=True).start()
                self._threads += 1
        if not self._threads:
            target[:] = source
            return
        done = threading.Lock()
        done.acquire()
        try:
            self._jobs.put((target, source, done))
        finally:
            slot.moving = done


class _Slot:
    """A piece of pinned memory. A thread (`moving`) or the device (`ticket`) may be using it."""

    __slots__ = ("pinned", "place", "data", "movers", "moving", "ticket")

    def __init__(self, pinned: Any, place: int, data: Bytes, movers: _Movers) -> None:
        self.pinned = pinned
        self.place = place
        self.data = data
        self.movers = movers
        self.moving: threading.Lock | None = None
        self.ticket: Any = None

    def move(self, target: Bytes, source: Bytes) -> None:
        self.movers.start(self, target, source)

    def join(self) -> None:
        if self.moving:
            with self.moving:
                self.moving = None


class StagedCopies:
    """`Device.upload` and `Device.download` for a device that fills in the first three methods."""

    def __init__(self) -> None:
        # Each direction has its own, so that a copy cut short by Ctrl-C cannot spoil a later one.
        self._rings: dict[tuple[_Ring, bool], deque[_Slot]] = {}
        self._movers = {ring: _Movers(ring.threads) for ring in _RINGS}

    def pin(self, nbytes: int) -> tuple[Any, memoryview]:
        """Host memory that the device can copy to and from: any handle, and its bytes."""
        raise NotImplementedError

    def start(
        self, pinned: Any, place: int, memory: Memory, offset: int, nbytes: int, upward: bool
    ) -> Any:
        """Starts a copy between pinned and device memory, and gives a ticket for `finish`."""
        raise NotImplementedError

    def finish(self, ticket: Any) -> None:
        """Waits for one copy. It may be called more than once."""
        raise NotImplementedError

    def _ring(self, nbytes: int, upward: bool) -> deque[_Slot]:
        shape = next(
            ring
            for ring in _RINGS
            if nbytes >= (ring.least_upload if upward else ring.least_download)
        )
        count, size, movers = shape.slots, shape.slot_bytes, self._movers[shape]
        if (shape, upward) not in self._rings:
            pinned, view = self.pin(count * size)
            rows = np.frombuffer(view, np.uint8).reshape(count, size)
            slots = (_Slot(pinned, k * size, row, movers) for k, row in enumerate(rows))
            self._rings[shape, upward] = deque(slots)
        return self._rings[shape, upward]

    def _pieces(self, ring: deque[_Slot], whole: Bytes) -> Iterator[tuple[_Slot, int, Bytes]]:
        """Each piece of the array with its offset, and a slot that nothing is using."""
        step = ring[0].data.size
        for start in range(0, whole.size, step):
            ring.rotate(-1)
            slot = ring[0]
            slot.join()
            if slot.ticket is not None:
                self.finish(slot.ticket)
                slot.ticket = None
            yield slot, start, whole[start : start + step]

    def upload(self, memory: Memory, offset: int, source: Bytes) -> None:
        ring = self._ring(source.size, True)
        filling: deque[tuple[_Slot, int, int]] = deque()

        def send() -> None:
            slot, start, size = filling.popleft()
            slot.join()
            slot.ticket = self.start(slot.pinned, slot.place, memory, offset + start, size, True)

        for slot, start, piece in self._pieces(ring, source):
            slot.move(slot.data[: piece.size], piece)
            filling.append((slot, start, piece.size))
            if len(filling) > slot.movers.count:
                send()
        while filling:
            send()

    def download(self, memory: Memory, offset: int, target: Bytes) -> None:
        ring = self._ring(target.size, False)
        arriving: deque[tuple[_Slot, Bytes]] = deque()

        def receive() -> None:
            slot, piece = arriving.popleft()
            self.finish(slot.ticket)
            slot.move(piece, slot.data[: piece.size])

        for slot, start, piece in self._pieces(ring, target):
            slot.ticket = self.start(
                slot.pinned, slot.place, memory, offset + start, piece.size, False
            )
            arriving.append((slot, piece))
            if len(arriving) == _DOWNLOADS_IN_FLIGHT:
                receive()
        while arriving:
            receive()
        for slot in ring:
            slot.join()

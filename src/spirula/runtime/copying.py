"""Copies between NumPy's memory and a device's, through memory that the device can reach.

A large copy is cut into pieces. Threads move some between the array and the pinned memory while the
device moves others, so the copy runs at the speed of the slower of the two.
"""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from concurrent.futures import Future, ThreadPoolExecutor

    from spirula.runtime.device import Bytes, Memory

# The number and size of the slots. Pinning is slow, so small copies have a ring of their own.
_SMALL_RING = (4, 512 << 10)
_LARGE_RING = (16, 4 << 20)
_LARGE_COPY = 8 << 20
_THREADS = min(8, os.cpu_count() or 1)


@cache
def _threads(process: int) -> ThreadPoolExecutor:
    """Threads do not survive a fork, so each process has its own."""
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(_THREADS, "spirula-copy")


class _Slot:
    """A piece of pinned memory. A thread (`moving`) or the device (`ticket`) may be using it."""

    __slots__ = ("pinned", "place", "data", "moving", "ticket")

    def __init__(self, pinned: Any, place: int, data: Bytes) -> None:
        self.pinned = pinned
        self.place = place
        self.data = data
        self.moving: Future[None] | None = None
        self.ticket: Any = None

    def move(self, target: Bytes, source: Bytes, threaded: bool) -> None:
        if threaded:
            self.moving = _threads(os.getpid()).submit(np.copyto, target, source)
        else:
            target[:] = source

    def join(self) -> None:
        if self.moving:
            self.moving.result()
            self.moving = None


class StagedCopies:
    """`Device.upload` and `Device.download` for a device that fills in the first three methods."""

    def __init__(self) -> None:
        self._rings: dict[tuple[int, int], deque[_Slot]] = {}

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

    def _ring(self, nbytes: int) -> deque[_Slot]:
        count, size = shape = _LARGE_RING if nbytes >= _LARGE_COPY else _SMALL_RING
        if shape not in self._rings:
            pinned, view = self.pin(count * size)
            rows = np.frombuffer(view, np.uint8).reshape(count, size)
            self._rings[shape] = deque(_Slot(pinned, k * size, rows[k]) for k in range(count))
        return self._rings[shape]

    def _pieces(self, ring: deque[_Slot], whole: Bytes) -> Iterator[tuple[_Slot, int, Bytes]]:
        """Each piece of the array with its offset, and a slot that nothing is using."""
        step = ring[0].data.size
        if whole.size >= _LARGE_COPY:
            step = min(step, whole.size // len(ring) & -4096)
        for start in range(0, whole.size, step):
            ring.rotate(-1)
            slot = ring[0]
            slot.join()
            if slot.ticket is not None:
                self.finish(slot.ticket)
                slot.ticket = None
            yield slot, start, whole[start : start + step]

    def upload(self, memory: Memory, offset: int, source: Bytes) -> None:
        ring, threaded = self._ring(source.size), source.size >= _LARGE_COPY
        filling: deque[tuple[_Slot, int, int]] = deque()

        def send() -> None:
            slot, start, size = filling.popleft()
            slot.join()
            slot.ticket = self.start(slot.pinned, slot.place, memory, offset + start, size, True)

        for slot, start, piece in self._pieces(ring, source):
            slot.move(slot.data[: piece.size], piece, threaded)
            filling.append((slot, start, piece.size))
            if len(filling) > (_THREADS if threaded else 0):
                send()
        while filling:
            send()

    def download(self, memory: Memory, offset: int, target: Bytes) -> None:
        ring, threaded = self._ring(target.size), target.size >= _LARGE_COPY
        arriving: deque[tuple[_Slot, Bytes]] = deque()

        def receive() -> None:
            slot, piece = arriving.popleft()
            self.finish(slot.ticket)
            slot.move(piece, slot.data[: piece.size], threaded)

        for slot, start, piece in self._pieces(ring, target):
            slot.ticket = self.start(
                slot.pinned, slot.place, memory, offset + start, piece.size, False
            )
            arriving.append((slot, piece))
            if len(arriving) == _SMALL_RING[0]:
                receive()
        while arriving:
            receive()
        for slot in ring:
            slot.join()

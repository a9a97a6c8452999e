"""Runs the work-items of one group, one at a time and always in the same order.

They run on the calling thread until one has to wait, at a barrier or a subgroup operation. That one
keeps its thread, and a new thread takes over those that have not started. Only one thread ever
runs, so atomics need no locks, and a debugger shows one work-item.
"""

from __future__ import annotations

import contextvars
import sys
import threading
from collections import deque
from collections.abc import Callable, Sequence
from functools import lru_cache
from types import CodeType, FrameType
from typing import Any

import numpy as np

from spirula.errors import CompileError, Location
from spirula.language.work_item import Collective, running

SUBGROUP_SIZE = 32

Index = tuple[int, ...]
# Where a work-item is: the position in each call, from the kernel inwards.
Place = tuple[int, ...]


class _Abandoned(BaseException):
    """Unwinds a waiting work-item once another has failed."""


def _held_lock() -> threading.Lock:
    lock = threading.Lock()
    lock.acquire()
    return lock


class Item:
    """One work-item, as the language's functions see it."""

    subgroup_size = SUBGROUP_SIZE

    def __init__(self, owner: Group, number: int, index: Index) -> None:
        self.owner = owner
        self.index = index
        self.grid = owner.grid
        self.subgroup, self.lane = divmod(number, SUBGROUP_SIZE)
        self.arrays: dict[Any, Any] = {}
        self.turn = _held_lock()
        # What it waits for: with no `combine`, a barrier.
        self.place: Place = ()
        self.location: Location | None = None
        self.combine: Collective | None = None
        self.value: Any = None

    @property
    def group(self) -> tuple[int, ...]:
        if self.owner.shape is None:
            self._find_place()
            raise CompileError(
                "this needs the kernel to have a `group`",
                self.location,
                "Write `@sp.kernel(group=64)`, and launch a grid that is a multiple of it.",
            )
        return self.owner.shape

    def _find_place(self) -> Place:
        frames = []
        frame: FrameType | None = sys._getframe()
        while frame and frame.f_code is not Group.start.__code__:
            if not frame.f_globals.get("__name__", "").startswith("spirula."):
                frames.append(frame)
            frame = frame.f_back
        self.location = Location(frames[0].f_code.co_filename, frames[0].f_lineno)
        self.place = tuple(n for frame in reversed(frames) for n in _position(frame))
        return self.place

    def allocate(self, shape: Any, dtype: Any, shared: bool) -> Any:
        arrays = self.owner.arrays if shared and self.group else self.arrays
        key = (self._find_place(), repr(shape), np.dtype(dtype))
        if key not in arrays:
            arrays[key] = np.zeros(shape, dtype)
        return arrays[key]

    def barrier(self) -> None:
        if self.group:
            self._wait(None, None)

    def collect(self, value: Any, combine: Collective) -> Any:
        self._wait(value, combine)
        return self.value

    def _wait(self, value: Any, combine: Collective | None) -> None:
        self._find_place()
        self.value, self.combine = value, combine
        self.owner.waiting.append(self)
        self.owner.hand_over()
        self.turn.acquire()
        if self.owner.failure:
            raise _Abandoned


@lru_cache(maxsize=256)
def _positions(code: CodeType) -> list[Any]:
    return list(code.co_positions())


def _position(frame: FrameType) -> tuple[int, int]:
    """Where the call that a frame is in ends. Calls run in that order, except around loops."""
    _, line, _, column = _positions(frame.f_code)[frame.f_lasti // 2]
    return line or 0, column or 0


class Group:
    def __init__(
        self,
        body: Callable[[], object],
        indices: Sequence[Index],
        grid: tuple[int, ...],
        shape: tuple[int, ...] | None,
    ) -> None:
        self.body = body
        self.grid = grid
        self.shape = shape
        self.size = len(indices)
        self.arrays: dict[Any, Any] = {}
        self.unstarted = deque(Item(self, number, index) for number, index in enumerate(indices))
        self.waiting: list[Item] = []
        self.ready: deque[Item] = deque()
        self.failure: BaseException | None = None
        self.finished = _held_lock()

    def run(self) -> None:
        contextvars.copy_context().run(self.start)
        self.finished.acquire()
        if self.failure:
            raise self.failure

    def start(self) -> None:
        """Runs work-items on this thread for as long as any has not started."""
        while self.unstarted and not self.failure:
            item = self.unstarted.popleft()
            running.set(item)
            try:
                self.body()
            except BaseException as error:
                if not self.failure:
                    error.add_note(f"in the work-item at {item.index}")
                    self.failure = error
        self.hand_over()

    def hand_over(self) -> None:
        """Lets the next thread run. The one that calls it must then wait or end."""
        if self.unstarted and not self.failure:
            context = contextvars.copy_context()
            threading.Thread(target=context.run, args=(self.start,), daemon=True).start()
            return
        if self.waiting and not self.ready:
            try:
                self._release()
            except Exception as error:
                self.failure = error
            if self.failure:
                self.ready, self.waiting = deque(self.waiting), []
        (self.ready.popleft().turn if self.ready else self.finished).release()

    def _release(self) -> None:
        """Once all have stopped, completes the earliest subgroup operation, else the barrier."""
        if self.failure:
            return
        collecting = [item for item in self.waiting if item.combine]
        if collecting:
            first = min((item.subgroup, item.place) for item in collecting)
            chosen = [item for item in collecting if (item.subgroup, item.place) == first]
            values = dict(sorted((item.lane, item.value) for item in chosen))
            for item in chosen:
                item.value = item.combine and item.combine(values, item.lane)
        else:
            chosen = [item for item in self.waiting if item.place == self.waiting[0].place]
            if len(chosen) < self.size:
                raise CompileError(
                    f"only {len(chosen)} of the group's {self.size} work-items reach this barrier",
                    chosen[0].location,
                    "Move it out of any condition that depends on the work-item.",
                )
        self.ready.extend(sorted(chosen, key=lambda item: item.index))
        released = set(chosen)
        self.waiting = [item for item in self.waiting if item not in released]

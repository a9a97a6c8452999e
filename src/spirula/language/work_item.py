"""The work-item that the `python` device is running on this thread."""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, Protocol

# Takes the value of each lane that takes part, by lane, and gives the asking lane's result.
Collective = Callable[[dict[int, Any], int], Any]


class WorkItem(Protocol):
    """What the language's functions need from whatever runs them. Axes are in `grid`'s order."""

    index: tuple[int, ...]
    grid: tuple[int, ...]

    @property
    def group(self) -> tuple[int, ...]: ...

    @property
    def lane(self) -> int: ...

    @property
    def subgroup_size(self) -> int: ...

    def allocate(self, shape: Any, dtype: Any, shared: bool) -> Any: ...

    def barrier(self) -> None: ...

    def collect(self, value: Any, combine: Collective) -> Any: ...


running: ContextVar[WorkItem] = ContextVar("work_item")


def current() -> WorkItem:
    try:
        return running.get()
    except LookupError:
        raise RuntimeError(
            "this function has a meaning only inside a kernel: decorate the function with "
            "@sp.kernel, and launch it with grid=..."
        ) from None

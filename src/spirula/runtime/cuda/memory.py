"""Device memory, pinned host memory, and copies between them."""

from __future__ import annotations

import ctypes
from typing import Any

from spirula.runtime.copying import StagedCopies
from spirula.runtime.cuda.driver import STREAM, Context, cuda
from spirula.runtime.device import Memory
from spirula.runtime.pool import Block


class DeviceBlock(Block):
    def __init__(self, context: Context, nbytes: int) -> None:
        super().__init__(int(context.call(cuda.cuMemAlloc, nbytes)), nbytes)
        self.context = context

    def free(self) -> None:
        self.context.call(cuda.cuMemFree, self.address)


def pin(context: Context, nbytes: int) -> tuple[int, memoryview]:
    """The address and bytes of host memory that the device can reach. It is never freed."""
    address = int(context.call(cuda.cuMemHostAlloc, nbytes, cuda.CU_MEMHOSTALLOC_DEVICEMAP))
    return address, memoryview((ctypes.c_char * nbytes).from_address(address)).cast("B")


class Copies(StagedCopies):
    """A copy's ticket is an event, of which each place in pinned memory has its own."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self.context = context
        self.events: dict[int, Any] = {}

    def pin(self, nbytes: int) -> tuple[Any, memoryview]:
        return pin(self.context, nbytes)

    def start(
        self, pinned: Any, place: int, memory: Memory, offset: int, nbytes: int, upward: bool
    ) -> Any:
        call, host, device = self.context.call, pinned + place, memory.address + offset
        if upward:
            call(cuda.cuMemcpyHtoDAsync, device, host, nbytes, STREAM)
        else:
            call(cuda.cuMemcpyDtoHAsync, host, device, nbytes, STREAM)
        if host not in self.events:
            self.events[host] = call(cuda.cuEventCreate, cuda.CUevent_flags.CU_EVENT_DISABLE_TIMING)
        call(cuda.cuEventRecord, self.events[host], STREAM)
        return self.events[host]

    def finish(self, ticket: Any) -> None:
        self.context.call(cuda.cuEventSynchronize, ticket)

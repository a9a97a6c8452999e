"""The base of devices whose memory is the host's and whose launches end before they return."""

from __future__ import annotations

import ctypes
import mmap
from typing import TYPE_CHECKING

import numpy as np

from spirula.ir.interface import REPORT_BYTES
from spirula.runtime.device import Device, Memory
from spirula.runtime.layout import address_of

if TYPE_CHECKING:
    from spirula.runtime.device import Bytes

_CACHE_LINE = 64


class HostDevice(Device):
    """Kernels use NumPy arrays in place. A subclass adds its names, its limits and `load`."""

    is_host = True
    dlpack_device = (1, 0)

    def __init__(self) -> None:
        super().__init__()
        self.report = memoryview(mmap.mmap(-1, REPORT_BYTES, access=mmap.ACCESS_COPY))
        self.report_address = address_of(np.frombuffer(self.report, np.uint8))

    def allocate(self, nbytes: int) -> Memory:
        block = np.empty(nbytes + _CACHE_LINE, np.uint8)
        return Memory(address_of(block) + -address_of(block) % _CACHE_LINE, nbytes, block)

    def clear(self, memory: Memory) -> None:
        ctypes.memset(memory.address, 0, memory.nbytes)

    def upload(self, memory: Memory, offset: int, source: Bytes) -> None:
        ctypes.memmove(memory.address + offset, address_of(source), source.size)

    def download(self, memory: Memory, offset: int, target: Bytes) -> None:
        ctypes.memmove(address_of(target), memory.address + offset, target.size)

    def copy(self, target: Memory, to: int, source: Memory, start: int, nbytes: int) -> None:
        ctypes.memmove(target.address + to, source.address + start, nbytes)

    def wait(self) -> None:
        """Nothing is ever in flight."""

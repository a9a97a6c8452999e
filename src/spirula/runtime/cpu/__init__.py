"""The `cpu` device: kernels as SIMD code on every core.

`device` loads and launches them. `scheduler` generates the thread pool and `matcher` a quick test
of arguments, both in the small notation of `words`.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from spirula.runtime.device import Device


def count() -> int:
    return 1


def create(index: int) -> Device:
    from spirula.runtime.cpu.device import CpuDevice

    return CpuDevice()

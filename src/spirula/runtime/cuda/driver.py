"""Calls to NVIDIA's driver, with its errors as exceptions."""

from __future__ import annotations

import contextlib
import os
import weakref
from collections.abc import Callable
from typing import Any

from cuda.bindings import driver as cuda

from spirula.errors import DeviceError

__all__ = ["STREAM", "Context", "call", "check", "cuda"]

# All work goes to the legacy default stream. PyTorch and CuPy use it unless told otherwise, so
# their work and ours run in program order with nothing to synchronise.
STREAM = cuda.CUstream(cuda.CU_STREAM_LEGACY)


def check(status: Any, action: str) -> None:
    if status == cuda.CUresult.CUDA_ERROR_OUT_OF_MEMORY:
        raise MemoryError(f"{action} ran out of memory")
    if status:
        reason = cuda.cuGetErrorString(status)[1] or b"unknown error"
        raise DeviceError(f"{action} failed: {reason.decode()} ({status.name})")


def call(function: Callable[..., Any], *arguments: Any) -> Any:
    """The result of a driver function, if it has one."""
    status, *results = function(*arguments)
    if status:
        check(status, function.__name__)
    return results[0] if results else None


class Context:
    """A device's primary context, which is the one that PyTorch, CuPy and JAX use.

    Each thread has its own current context, and other libraries read their current device from it.
    So `call` puts back the one that it finds.
    """

    def __init__(self, device: Any) -> None:
        self.handle = call(cuda.cuDevicePrimaryCtxRetain, device)
        self._process = os.getpid()

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        current = call(cuda.cuCtxGetCurrent)
        if int(current) == int(self.handle):
            return call(function, *arguments)
        call(cuda.cuCtxSetCurrent, self.handle)
        try:
            return call(function, *arguments)
        finally:
            if int(current):
                call(cuda.cuCtxSetCurrent, current)

    def release_with(self, owner: object, release: Callable[[Any], Any], handle: Any) -> None:
        """Frees a handle when its owner goes. At exit the driver frees everything by itself."""
        weakref.finalize(owner, self._release, release, handle).atexit = False

    def _release(self, release: Callable[[Any], Any], handle: Any) -> None:
        # Queued work may still use the handle. A failed device has told its user by other means.
        if os.getpid() == self._process:
            with contextlib.suppress(DeviceError):
                self.call(cuda.cuStreamSynchronize, STREAM)
                self.call(release, handle)

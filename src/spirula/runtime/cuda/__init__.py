"""The `cuda` device: PTX on NVIDIA's driver, through `cuda-bindings`. It needs no CUDA toolkit."""

from __future__ import annotations

import ctypes
import sys
from typing import TYPE_CHECKING

from spirula.errors import DeviceError

if TYPE_CHECKING:
    from spirula.runtime.device import Device

_DRIVER_LIBRARY = "nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1"


def count() -> int:
    # The bindings take a tenth of a second to import, so look for the driver first.
    try:
        ctypes.CDLL(_DRIVER_LIBRARY)
    except OSError:
        raise DeviceError("the cuda device needs NVIDIA's driver, which is not installed") from None
    try:
        from spirula.runtime.cuda.driver import call, cuda
    except ImportError:
        raise DeviceError("the cuda device needs `pip install spirula[cuda]`") from None
    call(cuda.cuInit, 0)
    return int(call(cuda.cuDeviceGetCount))


def create(index: int) -> Device:
    from spirula.runtime.cuda.device import CudaDevice

    return CudaDevice(index)

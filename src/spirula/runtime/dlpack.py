"""Shares arrays with other libraries through DLPack, with no copy.

A borrowed capsule is kept rather than consumed: its own destructor then releases the tensor. An
exported one is NumPy's, made over our address, with the device filled in.
"""

from __future__ import annotations

import ctypes
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from spirula.runtime import devices
from spirula.runtime.arrays import DeviceArray, bytes_at
from spirula.runtime.device import Device, Memory
from spirula.runtime.layout import c_strides, extent

if TYPE_CHECKING:
    from numpy.typing import NDArray

# `DLDeviceType`
_CPU, _CUDA, _CUDA_HOST, _VULKAN, _CUDA_MANAGED = 1, 2, 3, 7, 13
# NumPy's letter for each `DLDataTypeCode`.
_KINDS = {0: "i", 1: "u", 2: "f", 5: "c", 6: "b"}
_READ_ONLY, _IS_COPIED = 1, 2


class _Tensor(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_size_t),
        ("device", ctypes.c_int32 * 2),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
    )


class _Versioned(ctypes.Structure):
    _fields_ = (
        ("major", ctypes.c_uint32),
        ("minor", ctypes.c_uint32),
        ("manager", ctypes.c_void_p),
        ("deleter", ctypes.c_void_p),
        ("flags", ctypes.c_uint64),
        ("tensor", _Tensor),
    )


_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi)
)
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class Loan(NamedTuple):
    """The owner of memory that is another library's."""

    lender: object
    capsule: object


def _open(capsule: object) -> tuple[_Tensor, bool]:
    """The tensor in a capsule, and whether it may be written."""
    name = _capsule_name(capsule)
    if name == b"dltensor":
        return _Tensor.from_address(_capsule_pointer(capsule, name)), True
    if name == b"dltensor_versioned":
        managed = _Versioned.from_address(_capsule_pointer(capsule, name))
        if managed.major == 1:
            return managed.tensor, not managed.flags & _READ_ONLY
    raise BufferError("this is not an unused DLPack capsule of version 1")


def _dtype(tensor: _Tensor) -> np.dtype[Any]:
    if tensor.code not in _KINDS or tensor.lanes != 1 or tensor.bits % 8:
        raise BufferError(
            f"the DLPack type with code {tensor.code} and {tensor.bits} bits has no NumPy dtype"
        )
    return np.dtype(f"{_KINDS[tensor.code]}{tensor.bits // 8}")


def borrow(lender: Any) -> DeviceArray | NDArray[Any]:
    """Another library's array: as NumPy's if it is in host memory, else as a device array."""
    kind, number = map(int, lender.__dlpack_device__())
    if kind not in (_CPU, _CUDA_HOST, _CUDA, _CUDA_MANAGED):
        raise BufferError(f"its DLPack device type is {kind}; only host and CUDA memory is shared")
    device = None if kind in (_CPU, _CUDA_HOST) else devices.device(f"cuda:{number}")
    stream = {"stream": device.dlpack_stream} if device else {}
    try:
        capsule = lender.__dlpack__(max_version=(1, 0), **stream)
    except TypeError:  # The protocol's way to find a producer older than version 1.
        capsule = lender.__dlpack__(**stream)

    tensor, writable = _open(capsule)
    dtype, address = _dtype(tensor), tensor.data + tensor.byte_offset
    shape = tuple(tensor.shape[axis] for axis in range(tensor.ndim))
    if tensor.strides:
        strides = tuple(tensor.strides[axis] * dtype.itemsize for axis in range(tensor.ndim))
    else:
        strides = c_strides(shape, dtype.itemsize)
    low, high = extent(shape, strides, dtype.itemsize)
    if low == high:  # An empty tensor may have no address.
        return device.empty(shape, dtype) if device else np.empty(shape, dtype)
    loan = Loan(lender, capsule)
    if device:
        memory = Memory(address + low, high - low, loan)
        return DeviceArray(device, memory, address, shape, strides, dtype, writable)
    data = bytes_at(address + low, high - low, loan, writable)
    return np.ndarray(shape, dtype, data, -low, strides)


def give_back(device: Device, values: Iterable[Any]) -> None:
    """Orders the lenders' later use of any borrowed arrays after the work just queued."""
    for value in values:
        if type(value) is DeviceArray and type(value.memory.owner) is Loan:
            with device.lock:
                device.give_back(value.memory.owner.lender)


def device_of(array: DeviceArray) -> tuple[int, int]:
    return array.device.dlpack_device or (_VULKAN, int(array.device.name.partition(":")[2] or 0))


def export(
    array: DeviceArray,
    stream: int | None,
    max_version: tuple[int, int] | None,
    dl_device: tuple[int, int] | None,
    copy: bool | None,
) -> Any:
    device = array.device
    wanted = device_of(array) if dl_device is None else tuple(map(int, dl_device))
    if wanted != device.dlpack_device:
        if wanted == (_CPU, 0) and copy is not False:
            # NumPy marks the capsule as a copy only if it makes one itself.
            return array.numpy().__dlpack__(max_version=max_version, copy=True)
        raise BufferError(
            f"the memory of {device.name} cannot be shared that way: use array.numpy() for a copy"
        )
    if device.is_host:
        device.synchronize()
        return array.in_place().__dlpack__(stream=stream, max_version=max_version, copy=copy)
    shared = array.copy() if copy else array
    capsule = shared.in_place().__dlpack__(max_version=max_version)
    _open(capsule)[0].device[:] = wanted
    if copy and (name := _capsule_name(capsule)) != b"dltensor":
        _Versioned.from_address(_capsule_pointer(capsule, name)).flags |= _IS_COPIED
    with device.lock:
        device.lend(stream)
    return capsule

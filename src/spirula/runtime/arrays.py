"""Arrays in a device's memory. Their shape and place never change; slices are views."""

from __future__ import annotations

import math
import operator
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import numpy as np

from spirula.runtime.layout import address_of, c_strides, classify, extent

if TYPE_CHECKING:
    from numpy.typing import DTypeLike, NDArray

    from spirula.runtime.device import Bytes, Device, Memory

_DTYPES = "bool, integers, float16/32/64, complex64/128 and structures of these"


def is_supported(dtype: np.dtype[Any]) -> bool:
    if dtype.fields is not None:
        return all(is_supported(field[0].base) for field in dtype.fields.values())
    widest = 16 if dtype.kind == "c" else 8
    return dtype.kind in "biufc" and dtype.isnative and dtype.itemsize <= widest


def unsupported(dtype: np.dtype[Any]) -> str:
    return f"the dtype {dtype} is not supported: use {_DTYPES}, in this machine's byte order"


def bytes_at(address: int, nbytes: int, owner: object, writable: bool = True) -> Bytes:
    """A NumPy array of the bytes at an address, which keeps their owner alive."""
    interface = {"shape": (nbytes,), "typestr": "|u1", "data": (address, not writable)}
    return np.asarray(SimpleNamespace(__array_interface__=interface, owner=owner))


class DeviceArray:
    """An array on a device. `strides` are in bytes, and its bytes lie from `start` to `end`.

    Arrays with the same `kind` object run the same compiled code.
    """

    __slots__ = (
        "device", "memory", "address", "shape", "strides", "dtype", "writable",
        "kind", "start", "end", "__weakref__",
    )  # fmt: skip

    def __init__(
        self,
        device: Device,
        memory: Memory,
        address: int,
        shape: tuple[int, ...],
        strides: tuple[int, ...],
        dtype: np.dtype[Any],
        writable: bool = True,
    ) -> None:
        self.device = device
        self.memory = memory
        self.address = address
        self.shape = shape
        self.strides = strides
        self.dtype = dtype
        self.writable = writable
        self.kind, low, high = classify(device, dtype, shape, strides, address & 15, writable)
        self.start = address + low
        self.end = address + high

    def __repr__(self) -> str:
        return f"DeviceArray(shape={self.shape}, dtype={self.dtype}, device={self.device.name!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return copy_of, (self.device, self.numpy())

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("an array with no axes has no length")
        return self.shape[0]

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def itemsize(self) -> int:
        return self.dtype.itemsize

    @property
    def nbytes(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize

    @property
    def contiguous(self) -> bool:
        """Whether the elements lie in C order with no gaps."""
        dense = c_strides(self.shape, self.dtype.itemsize)
        return self.strides == dense or self.in_place().flags.c_contiguous

    def in_place(self) -> NDArray[Any]:
        """A NumPy array at this one's address. Only on a host device may its elements be touched.

        Elsewhere it serves NumPy's rules for views, and must never be kept or shown.
        """
        data = bytes_at(self.start, self.end - self.start, self.memory, self.writable)
        return np.ndarray(self.shape, self.dtype, data, self.address - self.start, self.strides)

    def _view(self, view: NDArray[Any]) -> DeviceArray:
        address = address_of(view) if view.size else self.address
        return DeviceArray(
            self.device, self.memory, address, view.shape, view.strides, view.dtype, self.writable
        )

    def __getitem__(self, index: Any) -> DeviceArray:
        """A view, by integers, slices, `...`, None or a field's name."""
        if isinstance(index, str):
            return self._view(self.in_place()[index])
        parts = [_basic_index(part) for part in (index if isinstance(index, tuple) else (index,))]
        # With `...` NumPy gives a view even of one element.
        return self._view(self.in_place()[tuple(parts) if ... in parts else (*parts, ...)])

    def __setitem__(self, index: Any, value: Any) -> None:
        """Queues an assignment, with NumPy's broadcasting and casts."""
        from spirula.runtime.assignment import assign

        assign(self[index], value)

    @property
    def T(self) -> DeviceArray:
        return self._view(self.in_place().T)

    def reshape(self, *shape: Any) -> DeviceArray:
        """A view with another shape. Raises `ValueError` where that would need a copy."""
        return self._view(self.in_place().reshape(*shape, copy=False))

    def view(self, dtype: DTypeLike) -> DeviceArray:
        """The same bytes as another dtype."""
        return self._view(self.in_place().view(_checked(dtype)))

    def copy(self) -> DeviceArray:
        return copy_of(self.device, self)

    def numpy(self) -> NDArray[Any]:
        """Waits for the device, raises any fault, and gives a copy on the host."""
        device, span = self.device, self.end - self.start
        if device.recording():
            raise ValueError("an array cannot be read while recording: nothing has run yet")
        with device.lock:
            if device.is_host or not span:
                device.synchronize()
                return self.in_place().copy()
            if not self.contiguous and span > 2 * self.nbytes + (1 << 20):
                return self.copy().numpy()
            data = np.empty(span, np.uint8)
            device.download(self.memory, self.start - self.memory.address, data)
            device.synchronize()
        found = np.ndarray(self.shape, self.dtype, data, self.address - self.start, self.strides)
        return np.asarray(found, order="C")

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            return np.asarray(np.from_dlpack(self), dtype, copy=False)
        return np.asarray(self.numpy(), dtype)

    def item(self) -> Any:
        """Waits, and gives the only element as a Python number."""
        return self.numpy().item()

    def __bool__(self) -> bool:
        return bool(self.numpy())

    def __int__(self) -> int:
        return int(self.item())

    def __float__(self) -> float:
        return float(self.item())

    def __dlpack_device__(self) -> tuple[int, int]:
        from spirula.runtime.dlpack import device_of

        return device_of(self)

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        from spirula.runtime.dlpack import export

        return export(self, stream, max_version, dl_device, copy)


def _basic_index(part: Any) -> Any:
    if part is None or part is ... or isinstance(part, slice):
        return part
    if isinstance(part, int | np.integer) and not isinstance(part, bool):
        return int(part)
    raise IndexError(
        f"a device array's indices are integers, slices, `...` and None, not {type(part).__name__}"
    )


def _checked(dtype: DTypeLike) -> np.dtype[Any]:
    found = np.dtype(dtype)
    if not is_supported(found):
        raise TypeError(unsupported(found))
    return found


def empty(device: Device, shape: Any, dtype: DTypeLike) -> DeviceArray:
    lengths = tuple(map(operator.index, shape if np.iterable(shape) else (shape,)))
    if lengths and min(lengths) < 0:
        raise ValueError(f"shape must have no negative length, and is {lengths}")
    dtype = _checked(dtype)
    return allocate(device, lengths, c_strides(lengths, dtype.itemsize), dtype)


def allocate(
    device: Device,
    shape: tuple[int, ...],
    strides: tuple[int, ...],
    dtype: np.dtype[Any],
    writable: bool = True,
) -> DeviceArray:
    """A new array with this layout."""
    low, high = extent(shape, strides, dtype.itemsize)
    if high - low >= 1 << 62:
        raise MemoryError(f"no device has room for {high - low:,} bytes")
    with device.lock:
        memory = device.allocate(high - low or 1)
    return DeviceArray(device, memory, memory.address - low, shape, strides, dtype, writable)


def write(target: DeviceArray, source: NDArray[Any]) -> None:
    """Queues the upload of a host array into one of the same layout."""
    if nbytes := target.end - target.start:
        data = bytes_at(address_of(source) + target.start - target.address, nbytes, source)
        with target.device.lock:
            target.device.upload(target.memory, target.start - target.memory.address, data)


def as_array(data: Any, dtype: DTypeLike | None = None) -> DeviceArray | NDArray[Any]:
    """`data` as one of the two kinds of array, with no copy if it is an array already."""
    if isinstance(data, DeviceArray):
        return data
    if hasattr(data, "__dlpack__") and not isinstance(data, np.ndarray):
        from spirula.runtime.dlpack import borrow

        return borrow(data)
    return np.asarray(data, dtype)


def copy_of(device: Device, data: Any, dtype: DTypeLike | None = None) -> DeviceArray:
    source = as_array(data, dtype)
    dtype = source.dtype.newbyteorder("=") if dtype is None else dtype
    target = empty(device, source.shape, source.dtype if source.dtype == dtype else dtype)
    if isinstance(source, DeviceArray):
        target[...] = source
    else:
        write(target, np.asarray(source, target.dtype, order="C"))
    return target

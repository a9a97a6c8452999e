"""Gives each array of a launch a place on the device, and moves NumPy arrays there and back.

Host arrays whose bytes may overlap are copied as one stretch of memory, so that they overlap on
the device too. Only the elements of arrays that the kernel may write are ever copied back.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from spirula.frontends.python.signature import Array
from spirula.runtime.arrays import DeviceArray, allocate, bytes_at, write
from spirula.runtime.device import Device, Memory
from spirula.runtime.layout import address_of, c_strides

if TYPE_CHECKING:
    from numpy.typing import NDArray


def _borrowed(device: Device, host: NDArray[Any]) -> DeviceArray:
    address = address_of(host)
    memory = Memory(address, host.nbytes, host)
    return DeviceArray(
        device, memory, address, host.shape, host.strides, host.dtype, host.flags.writeable
    )


def _clusters(arrays: dict[int, DeviceArray]) -> list[list[int]]:
    """The keys, grouped so that the bytes of different groups lie apart."""
    groups: list[list[int]] = []
    end = 0
    for key in sorted(arrays, key=lambda key: arrays[key].start):
        array = arrays[key]
        if array.start == array.end:
            groups.insert(0, [key])
        elif array.start < end:
            groups[-1].append(key)
            end = max(end, array.end)
        else:
            groups.append([key])
            end = array.end
    return groups


class _Stretch(NamedTuple):
    """Host arrays, by their place in the launch, that share an allocation from host byte `start`.

    A lone array with gaps is `packed` instead: its copy has none.
    """

    members: list[int]
    memory: Memory
    offset: int
    start: int
    nbytes: int
    packed: bool = False


class Placement:
    """`values` are the launch's, with each NumPy array replaced by a device array.

    `descriptions` has each array's, by its place in `values`. With `in_place` nothing is to run,
    and NumPy arrays are described where they lie.
    """

    def __init__(self, device: Device, values: Sequence[Any], in_place: bool = False) -> None:
        self.device = device
        self.in_place = in_place
        self.values = list(values)
        self.hosts = {k: value for k, value in enumerate(values) if type(value) is np.ndarray}
        self._stretches: list[_Stretch] = []
        self.descriptions: dict[int, Array] = {}
        arrays = {k: value for k, value in enumerate(values) if type(value) is DeviceArray}
        borrowed = {k: _borrowed(device, host) for k, host in self.hosts.items()}
        for k, array in borrowed.items():
            self.values[k] = array
        if in_place or device.is_host:
            groups = _clusters(arrays | borrowed)
        else:
            groups = _clusters(borrowed)
            self._stretches = [self._stage(members) for members in groups]
            groups += _clusters(arrays)
        for members in groups:
            for k in members:
                _, description, repeats = self.values[k].kind
                if repeats or len(members) > 1:
                    description = description._replace(overlap=min(members))
                self.descriptions[k] = description

    def _stage(self, members: list[int]) -> _Stretch:
        device, views = self.device, [self.values[k] for k in members]
        start, end = min(view.start for view in views), max(view.end for view in views)
        if len(views) == 1 and not views[0].kind.repeats:
            (view,) = views
            packed = end - start != view.nbytes
            strides = c_strides(view.shape, view.itemsize) if packed else view.strides
            copy = allocate(device, view.shape, strides, view.dtype, view.writable)
            self.values[members[0]] = copy
            return _Stretch(members, copy.memory, 0, start, view.nbytes, packed)
        offset = start & 15
        with device.lock:
            memory = device.allocate(offset + end - start)
        shift = memory.address + offset - start
        for k, view in zip(members, views, strict=True):
            self.values[k] = DeviceArray(
                device,
                memory,
                view.address + shift,
                view.shape,
                view.strides,
                view.dtype,
                view.writable,
            )
        return _Stretch(members, memory, offset, start, end - start)

    def copy_in(self, needed: Collection[int]) -> None:
        for members, memory, offset, start, nbytes, packed in self._stretches:
            if not nbytes or not any(k in needed for k in members):
                continue
            if packed:
                write(self.values[members[0]], np.ascontiguousarray(self.hosts[members[0]]))
            else:
                self.device.upload(memory, offset, bytes_at(start, nbytes, self.hosts))

    def copy_back(self, written: Collection[int]) -> None:
        for stretch in self._stretches:
            members = [k for k in stretch.members if k in written and self.hosts[k].size]
            if not members:
                continue
            copies = [self.values[k] for k in members]
            start, end = min(copy.start for copy in copies), max(copy.end for copy in copies)
            offset = start - stretch.memory.address
            gapless = any(copy.nbytes == end - start and not copy.kind.repeats for copy in copies)
            if gapless and not stretch.packed:
                target = bytes_at(stretch.start + offset - stretch.offset, end - start, self.hosts)
                self.device.download(stretch.memory, offset, target)
                continue
            data = np.empty(end - start, np.uint8)
            self.device.download(stretch.memory, offset, data)
            for k, copy in zip(members, copies, strict=True):
                view = np.ndarray(copy.shape, copy.dtype, data, copy.address - start, copy.strides)
                self.hosts[k][...] = view

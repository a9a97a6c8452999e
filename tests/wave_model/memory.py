"""Global memory, each group's LDS, each lane's scratch, and the pointers into them."""

import mmap

import numpy as np
from numpy.lib.stride_tricks import as_strided

from tests.wave_model.syntax import round_up
from tests.wave_model.values import GARBAGE

FLAT, GLOBAL, LDS, CONSTANT, PRIVATE, CONSTANT32, BUFFER, RESOURCE = 0, 1, 3, 4, 5, 6, 7, 8
# The high half of a flat pointer into LDS or scratch.
APERTURES = {LDS: 0x10000, PRIVATE: 0x20000}
_ADDRESS_MASK = (1 << 48) - 1  # The hardware ignores the rest.
# Global memory starts where 32-bit pointers reach with the high half that Mesa uses.
_BASE = 1 << 47


class Fault(AssertionError):
    """The code did something that hardware does not forgive, or that has no defined result."""


class GlobalMemory:
    """Addresses are handed out once and in order, from pages that cost nothing until touched."""

    def __init__(self, capacity=1 << 35):
        no_reserve = 0x4000
        self.pages = mmap.mmap(-1, capacity, mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | no_reserve)
        self.data = np.frombuffer(self.pages, np.uint8)
        self.end = mmap.PAGESIZE

    def reserve(self, nbytes):
        start, end = self.end, round_up(self.end + nbytes, 256)
        if end > len(self.data):
            raise MemoryError("the model's memory is full")
        self.end = end
        return _BASE + start

    def bytes_at(self, address, nbytes):
        return self.data[address - _BASE : address - _BASE + nbytes]

    def place(self, data):
        """The address of a new copy of some bytes or an array."""
        data = np.frombuffer(data if isinstance(data, bytes) else data.tobytes(), np.uint8)
        address = self.reserve(max(1, len(data)))
        self.bytes_at(address, len(data))[:] = data
        return address


def garbage(rows, size):
    return np.full((rows, size), GARBAGE, np.uint8)


def _windows(data, size):
    return as_strided(data, (max(0, data.size - size + 1), size), (1, 1))


def _require(inside, addresses, space):
    if not inside.all():
        raise Fault(f"address {addresses[~inside][0]:#x} is outside address space {space}")


def buffer_addresses(descriptor, offset, size):
    """Where accesses through a raw descriptor of four words go, and which are in range."""
    words = descriptor.astype(np.uint64)
    start = words[:, 0] | (words[:, 1] & 0xFFFF) << 32
    offset = offset.astype(np.uint64)
    return start + offset, offset + size <= words[:, 2]


def locate(waves, space, pointers, lanes, size, alignment=1):
    """For each memory reached: its windows of `size` bytes, the lanes, and each lane's window."""
    if not lanes.size:
        return []
    addresses = pointers[lanes]
    if space == BUFFER:
        words = [(addresses >> shift & 0xFFFFFFFF).astype(np.uint32) for shift in range(0, 160, 32)]
        flat = np.zeros(len(pointers), np.uint64)
        flat[lanes], inside = buffer_addresses(np.stack(words[1:], axis=1), words[0], size)
        return locate(waves, GLOBAL, flat, lanes[inside], size, alignment)
    if space == FLAT:
        high, found = addresses >> 32, []
        for inner, aperture in APERTURES.items():
            found += locate(
                waves, inner, pointers.astype(np.uint32), lanes[high == aperture], size, alignment
            )
        rest = lanes[~np.isin(high, list(APERTURES.values()))]
        return found + locate(waves, GLOBAL, pointers, rest, size, alignment)
    addresses = addresses.astype(np.int64)
    if (wrong := addresses & alignment - 1).any():
        raise Fault(f"address {addresses[wrong != 0][0]:#x} is not aligned to {alignment}")
    if space in APERTURES:
        rows, owners = (waves.lds, waves.group[lanes]) if space == LDS else (waves.scratch, lanes)
        _require(addresses + size <= rows.shape[1], addresses, space)
        return [(_windows(rows.reshape(-1), size), lanes, owners * rows.shape[1] + addresses)]
    if space == CONSTANT32:
        addresses |= waves.program.address_high << 32 & _ADDRESS_MASK
    offsets = (addresses & _ADDRESS_MASK) - _BASE
    memory = waves.program.memory
    _require((offsets >= mmap.PAGESIZE) & (offsets + size <= memory.end), addresses, space)
    return [(_windows(memory.data, size), lanes, offsets)]


def read(waves, space, pointers, size, alignment=1, mask=None):
    """A row of bytes for each lane. Lanes that are off, or outside their buffer, get zeros."""
    data = np.zeros((waves.count, size), np.uint8)
    active = np.flatnonzero(waves.mask if mask is None else mask)
    for windows, lanes, offsets in locate(waves, space, pointers, active, size, alignment):
        data[lanes] = windows[offsets]
    return data


def write(waves, space, pointers, data, alignment=1, mask=None):
    active = np.flatnonzero(waves.mask if mask is None else mask)
    for windows, lanes, offsets in locate(waves, space, pointers, active, data.shape[1], alignment):
        windows[offsets] = data[lanes]


def update(waves, space, pointers, dtype, change, *operands):
    """Applies `change(old, *operands)` lane after lane, and gives what each lane found.

    If `change` is a ufunc, a long queue for one address is served in one step.
    """
    found, size = np.zeros(waves.count, dtype), dtype.itemsize
    for windows, lanes, offsets in locate(
        waves, space, pointers, np.flatnonzero(waves.mask), size, size
    ):
        cells = windows.view(dtype)[:, 0]
        order = np.argsort(offsets, kind="stable")
        lanes = lanes[order]
        places, starts, lengths = np.unique(offsets[order], return_index=True, return_counts=True)
        if isinstance(change, np.ufunc) and len(places) < lengths.max():
            for place, queue in zip(places, np.split(lanes, starts[1:]), strict=True):
                history = change.accumulate(
                    np.append(cells[place], operands[0][queue]), dtype=dtype
                )
                found[queue], cells[place] = history[:-1], history[-1]
            continue
        for turn in range(lengths.max()):
            served, where = lanes[starts[lengths > turn] + turn], places[lengths > turn]
            found[served] = cells[where]
            cells[where] = change(found[served], *(operand[served] for operand in operands))
    return found


def compare_and_swap(waves, space, pointers, expected, new):
    """The first lane that expects what an address holds wins it, and the rest come after."""
    dtype, size = new.dtype, new.itemsize
    found = np.zeros(waves.count, dtype)
    for windows, lanes, offsets in locate(
        waves, space, pointers, np.flatnonzero(waves.mask), size, size
    ):
        cells = windows.view(dtype)[:, 0]
        while lanes.size:
            found[lanes] = cells[offsets]
            hopeful = found[lanes] == expected[lanes]
            lanes, offsets = lanes[hopeful], offsets[hopeful]
            places, first = np.unique(offsets, return_index=True)
            cells[places] = new[lanes[first]]
            lanes, offsets = np.delete(lanes, first), np.delete(offsets, first)
    return found

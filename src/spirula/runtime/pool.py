"""Carves a device's allocations out of large blocks, and keeps freed ones for reuse.

Drivers allocate slowly, and may allow only 4,096 allocations. The pool gives the smallest gap that
fits, and joins neighbouring gaps. Freed memory is reused at once, which is safe because work runs
in order; a block goes back to the driver only after a wait.
"""

from __future__ import annotations

import gc
from bisect import bisect_left, insort
from collections import deque
from collections.abc import Callable

from spirula.runtime.device import Memory

# The strictest alignment that Vulkan may ask of a descriptor's offset.
_ALIGNMENT = 256
# Blocks for many allocations grow with the pool, between these sizes.
_SMALLEST_BLOCK = 2 << 20
_LARGEST_SHARED_BLOCK = 256 << 20


class Block:
    """One allocation of the driver's."""

    def __init__(self, address: int, nbytes: int) -> None:
        self.address = address
        self.nbytes = nbytes

    def free(self) -> None:
        raise NotImplementedError


class _Piece(Memory):
    __slots__ = ("dropped",)
    dropped: deque[tuple[Block, int, int]]

    def __del__(self) -> None:
        # The collector may run this in the middle of the pool's own work, so it only leaves a note.
        self.dropped.append((self.owner, self.address, self.nbytes))


def _rounded(nbytes: int, unit: int) -> int:
    return -(-nbytes // unit) * unit


class Pool:
    """`reserve` makes a block or raises `MemoryError`, and `wait` ends all work on the device.

    The `owner` of each allocation is its block. Blocks that hold nothing are kept up to an eighth
    of `capacity`, the device's memory.
    """

    def __init__(
        self, reserve: Callable[[int], Block], wait: Callable[[], None], capacity: int
    ) -> None:
        self._reserve = reserve
        self._wait = wait
        self._keep = capacity // 8
        self.reserved = 0
        self._dropped: deque[tuple[Block, int, int]] = deque()
        # Each gap is in all three: sorted by size, by its first address, and by its end.
        self._gaps: list[tuple[int, int]] = []
        self._starting: dict[int, tuple[int, Block]] = {}
        self._ending: dict[int, int] = {}

    def allocate(self, nbytes: int) -> Memory:
        self.collect()
        size = _rounded(nbytes, _ALIGNMENT)
        address = self._best_fit(size) or self._grow(size)
        room, block = self._remove_gap(address)
        if room > size:
            self._add_gap(address + size, room - size, block)
        piece = _Piece(address, nbytes, block)
        piece.dropped = self._dropped
        return piece

    def collect(self) -> None:
        """Takes back the allocations that have been dropped."""
        emptied = False
        while self._dropped:
            block, address, nbytes = self._dropped.popleft()
            end = address + _rounded(nbytes, _ALIGNMENT)
            if address != block.address and address in self._ending:
                address = self._ending[address]
                self._remove_gap(address)
            if end != block.address + block.nbytes and end in self._starting:
                end += self._remove_gap(end)[0]
            self._add_gap(address, end - address, block)
            emptied |= end - address == block.nbytes
        if emptied and self.reserved > self._keep:
            self.release(self._keep)

    def release(self, keep: int = 0) -> None:
        """Gives empty blocks back to the driver, the largest first, until `keep` bytes remain."""
        large = self._gaps[bisect_left(self._gaps, (_SMALLEST_BLOCK, 0)) :]
        gaps = (self._starting[address] for _, address in large)
        empty = [block for size, block in gaps if size == block.nbytes]
        spare = sum(block.nbytes for block in empty)
        if spare > keep:
            self._wait()
        while spare > keep:
            block = empty.pop()
            self._remove_gap(block.address)
            spare -= block.nbytes
            self.reserved -= block.nbytes
            block.free()

    def _best_fit(self, size: int) -> int | None:
        for index in range(bisect_left(self._gaps, (size, 0)), len(self._gaps)):
            address = self._gaps[index][1]
            # A small allocation must not keep a huge block from being released.
            if self._starting[address][1].nbytes <= max(_LARGEST_SHARED_BLOCK, 2 * size):
                return address
        return None

    def _grow(self, size: int) -> int:
        shared = min(self.reserved // 4, _LARGEST_SHARED_BLOCK)
        try:
            return self._add_block(max(size, shared))
        except MemoryError:
            gc.collect()
            self.collect()
            self.release()
        try:
            return self._best_fit(size) or self._add_block(size)
        except MemoryError as error:
            raise MemoryError(
                f"the device has no room for {size:,} bytes beside the {self.reserved:,} "
                f"in use: {error}"
            ) from None

    def _add_block(self, size: int) -> int:
        block = self._reserve(_rounded(size, _SMALLEST_BLOCK))
        self.reserved += block.nbytes
        self._add_gap(block.address, block.nbytes, block)
        return block.address

    # Ctrl-C in the middle of these two may lose a gap, but never leaves one that is not free.

    def _add_gap(self, address: int, size: int, block: Block) -> None:
        self._starting[address] = size, block
        self._ending[address + size] = address
        insort(self._gaps, (size, address))

    def _remove_gap(self, address: int) -> tuple[int, Block]:
        size, block = self._starting[address]
        index = bisect_left(self._gaps, (size, address))
        del self._gaps[index], self._starting[address], self._ending[address + size]
        return size, block

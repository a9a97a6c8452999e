"""The pool, over blocks that are only numbers."""

import random
from itertools import pairwise

import pytest

from spirula.runtime.pool import Block, Pool

MEGABYTE = 1 << 20


class Driver:
    """Its blocks touch, so that a gap which ran past a block's end would be noticed."""

    def __init__(self, capacity):
        self.capacity, self.next, self.live, self.events = capacity, 4096, set(), []
        self.pool = Pool(self.reserve, lambda: self.events.append("wait"), capacity)

    def reserve(self, nbytes):
        if nbytes + sum(block.nbytes for block in self.live) > self.capacity:
            raise MemoryError("full")
        block = Block(self.next, nbytes)
        block.free = lambda: (self.live.remove(block), self.events.append("free"))
        self.next += nbytes
        self.live.add(block)
        return block


def test_allocations_never_overlap_and_all_memory_comes_back():
    driver, held, choose = Driver(1 << 40), [], random.Random(0)
    for step in range(20_000):
        if held and choose.random() < 0.48:
            held.pop(choose.randrange(len(held)))
        else:
            held.append(driver.pool.allocate(choose.randint(1, 1 << choose.randrange(24))))
        if step % 500 == 0:
            spans = sorted((piece.address, piece.address + piece.nbytes) for piece in held)
            assert all(end <= start for (_, end), (start, _) in pairwise(spans))
            assert all(
                piece.owner in driver.live
                and piece.address % 256 == 0
                and 0 <= piece.address - piece.owner.address <= piece.owner.nbytes - piece.nbytes
                for piece in held
            )
    held.clear()
    driver.pool.collect()
    driver.pool.release()
    assert not driver.live


def test_many_allocations_share_few_blocks():
    driver = Driver(1 << 40)
    held = [driver.pool.allocate(MEGABYTE) for _ in range(20_000)]
    assert len({piece.owner for piece in held}) < 150


def test_a_block_is_freed_only_after_a_wait():
    driver = Driver(800 * MEGABYTE)
    driver.pool.allocate(50 * MEGABYTE)
    driver.pool.collect()
    assert not driver.events
    driver.pool.allocate(400 * MEGABYTE)
    driver.pool.collect()
    assert driver.events == ["wait", "free"]


def test_kept_blocks_and_garbage_give_way_before_memory_runs_out():
    driver = Driver(80 * MEGABYTE)
    cycle = [driver.pool.allocate(60 * MEGABYTE)]
    cycle.append(cycle)
    driver.pool.allocate(8 * MEGABYTE)
    del cycle
    held = driver.pool.allocate(78 * MEGABYTE)
    with pytest.raises(MemoryError, match=f"no room for {held.nbytes:,} bytes"):
        driver.pool.allocate(held.nbytes)

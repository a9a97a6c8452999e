"""Work-items that cooperate: shared memory, barriers, atomics, safe updates and subgroups."""

import numpy as np
import pytest

import spirula as sp
from tests.kernels.oracle import FLOATS, INTEGERS, checked, random

pytestmark = pytest.mark.usefixtures("device")


def test_positions():
    @checked(np.zeros((4, 6, 8, 3, 6), np.int32), grid=(4, 6, 8), group=(2, 3, 4))
    def _(out):
        own = out[sp.global_id(0), sp.global_id(1), sp.global_id(2)]
        for axis in range(3):
            own[axis, :3] = sp.global_id(axis), sp.local_id(axis), sp.group_id(axis)
            own[axis, 3:] = sp.grid_size(axis), sp.group_size(axis), sp.group_count(axis)


def group_sum(value):
    partial, t = sp.shared(sp.group_size(0), np.int64), sp.local_id(0)
    partial[t] = value
    step = sp.group_size(0) // 2
    while step:
        sp.barrier()
        if t < step:
            partial[t] += partial[t + step]
        step //= 2
    sp.barrier()
    return partial[0]


def test_each_call_of_a_helper_has_its_own_shared_array():
    @checked(random(192, np.int64, -99, 99), group=64)
    def _(x):
        i = sp.global_id(0)
        x[i] = group_sum(x[i]) * 1000 + group_sum(i)


def test_shared_memory_starts_as_zeros_in_each_group():
    @checked(random(128, np.uint8, 0, 8), np.zeros((4, 8), np.uint8), group=32)
    def _(x, out):
        bins, t = sp.shared(8, np.uint8), sp.local_id(0)
        bins[x[sp.global_id(0)]] += 1
        sp.barrier()
        if t < 8:
            out[sp.group_id(0), t] = bins[t]


@pytest.mark.parametrize("dtype", [*INTEGERS, *FLOATS, np.complex64])
def test_no_update_is_lost(dtype):
    @checked(random(1500, np.int32, 0, 7), np.zeros(7, dtype), np.zeros(7, dtype))
    def _(keys, up, down):
        k = keys[sp.global_id(0)]
        up[k] += 1
        down[k] -= up.dtype.type(1)


def test_updates_of_other_kinds():
    arrays = np.zeros(3, np.uint16), np.zeros(3, bool), np.zeros(3, np.int32), np.zeros((2, 3))

    @checked(random(900, np.int32, 0, 3), *arrays)
    def _(keys, bits, seen, counts, sums):
        i = sp.global_id(0)
        k = keys[i]
        bits[k] ^= i
        seen[k] |= i == 500
        counts[k] += 1.5
        sums[i % 2] += np.array([1, i, 0.5])


def test_an_element_that_only_looks_like_one_work_items_own():
    @checked(np.zeros(3001, np.int32), np.zeros((40, 40), np.int32), grid=3000)
    def _(a, b):
        i = sp.global_id(0)
        for _ in range(5):
            a[i] += 1
            a[i + 1] += 2

    @checked(np.zeros(40, np.int32), np.zeros((40, 40), np.int32), grid=(40, 40))
    def _(rows, square):
        i, j = sp.global_id(0), sp.global_id(1)
        rows[i] += j
        square[i, j] += i
        square[j, i] += 1


@pytest.mark.parametrize("dtype", [np.int8, np.uint32, np.int64, np.float32, np.float64])
def test_atomics(dtype):
    @checked(random(300, dtype, 1, 100), np.full((2, 2), 50, dtype))
    def _(x, out):
        v = x[sp.global_id(0)]
        sp.atomic_min(out, (0, 0), v)
        sp.atomic_max(out[0], -1, v)
        sp.atomic_add(out, (1, 0), 2)
        sp.atomic_sub(out, (1, 1), 1)


def test_atomics_return_the_old_value():
    @sp.kernel
    def run(counter, tickets, flags, lock, winners):
        i = sp.global_id(0)
        tickets[sp.atomic_add(counter, 0, 1)] = i
        sp.atomic_or(flags, 0, 1 << i % 20)
        sp.atomic_and(flags, 1, ~(1 << i % 20))
        sp.atomic_xor(flags, 2, i)
        winners[0] += sp.atomic_cas(lock, 0, 0.0, i + 1) == 0
        winners[1] += sp.atomic_exchange(lock, 1, 5) == 0

    tickets, flags = np.zeros(500, np.int32), np.array([0, -1, 0], np.int32)
    winners = np.zeros(2, np.int32)
    run(np.zeros(1, np.int32), tickets, flags, np.zeros(2, np.float32), winners, grid=500)
    assert sorted(tickets) == list(range(500))
    assert flags.tolist() == [2**20 - 1, -(2**20), np.bitwise_xor.reduce(np.arange(500))]
    assert winners.tolist() == [1, 1]


@pytest.mark.parametrize("dtype", [np.int16, np.uint32, np.int64, np.float32])
@pytest.mark.parametrize("where", [None, "python"])
def test_subgroups(dtype, where):
    @sp.kernel(group=64)
    def run(x, out, masks):
        i = sp.global_id(0)
        v, size = x[i], sp.subgroup_size()
        out[i, :4] = size, sp.lane_id(), sp.subgroup_sum(v), sp.subgroup_scan(v)
        out[i, 4:7] = sp.subgroup_min(v), sp.subgroup_max(v), sp.subgroup_shuffle(v, size - 1)
        if i % 2:
            out[i, 7] = sp.subgroup_sum(v)
        out[i, 8:] = sp.subgroup_any(v > 90), sp.subgroup_all(v > 5)
        masks[i] = sp.subgroup_ballot(v > 50)

    x = random(128, np.int32, 0, 100).astype(dtype)
    out, masks = np.zeros((128, 10), np.int64), np.zeros(128, np.uint64)
    run(x, out, masks, grid=128, device=where)
    size = out[0, 0]
    for i in range(128):
        lane = i % size
        own = x[i - lane : i - lane + size].astype(int)
        sums = [size, lane, own.sum(), own[: lane + 1].sum(), own.min(), own.max(), own[-1]]
        assert out[i].tolist() == [*sums, own[1::2].sum() * (i % 2), any(own > 90), all(own > 5)]
        assert masks[i] == sum(1 << k for k in range(size) if own[k] > 50)

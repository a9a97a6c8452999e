import re

import numpy as np
import pytest

import spirula as sp
from spirula.backends.llvm import writer

COUNT = 100_003


@pytest.fixture
def hot_atomics(monkeypatch):
    """Compiles for cpu, and gives a function that counts the atomics run lane by lane."""
    monkeypatch.setenv("SPIRULA_DEVICE", "cpu")
    texts, write = [], writer.write
    monkeypatch.setattr(writer, "write", lambda *both: texts.append(write(*both)) or texts[-1])

    def count():
        blocks = re.split(r"\n\w+:\n", next(text for text in texts[::-1] if "@thread" in text))
        return sum("atomicrmw" in block and "llvm.cttz" in block for block in blocks)

    return count


def histogram(keys, bins):
    bins[keys[sp.global_id(0)]] += 1


@pytest.mark.parametrize(
    ("make", "copied"),
    [
        (lambda: np.ones(300, np.int32), True),
        (lambda: np.ones(10_000, np.float64), True),
        (lambda: np.ones(600, np.int32)[::2], False),
        (lambda: np.ones(1 << 21, np.int32), False),
    ],
)
def test_only_small_dense_arrays_are_copied(hot_atomics, make, copied):
    bins = make()
    keys = np.random.default_rng(5).integers(0, len(bins), COUNT)
    sp.kernel(histogram)(keys, bins, grid=COUNT)
    np.testing.assert_array_equal(bins, 1 + np.bincount(keys, minlength=len(bins)))
    assert (hot_atomics() == 0) == copied


def test_a_larger_array_does_not_overrun_the_copy_made_for_a_small_one():
    kernel = sp.kernel(histogram)
    for size in (16, 16, 16, 50_000):
        bins, keys = np.zeros(size, np.int32), np.arange(COUNT) % size
        kernel(keys, bins, grid=COUNT, device="cpu")
        np.testing.assert_array_equal(bins, np.bincount(keys))


def test_totals_for_each_lane(hot_atomics):
    @sp.kernel
    def summarize(x, out, unused):
        i = sp.global_id(0)
        out[0] -= x[i]
        if x[i] < 0:
            sp.atomic_max(out, 1, x[i])
        if x[i] > 1000:
            unused[5] += 1

    x = np.random.default_rng(6).integers(-900, 900, COUNT)
    out = np.array([4, -1000])
    summarize(x, out, np.zeros(0), grid=COUNT)
    assert out.tolist() == [4 - x.sum(), x[x < 0].max()]
    assert hot_atomics() == 0


def test_one_atomic_hands_out_places_to_a_whole_vector(hot_atomics):
    @sp.kernel
    def compact(x, count, out):
        i = sp.global_id(0)
        if x[i] % 3 == 0:
            out[sp.atomic_add(count, 0, 1)] = x[i]

    x, count, out = np.arange(COUNT), np.zeros(1, np.int32), np.zeros(COUNT, np.int64)
    compact(x, count, out, grid=COUNT)
    np.testing.assert_array_equal(np.sort(out[: count[0]]), x[::3])
    assert hot_atomics() == 0


def test_an_update_is_seen_through_another_name_for_the_array():
    @sp.kernel
    def update_and_read(counts, same, out):
        i = sp.global_id(0)
        counts[0] += 1
        out[i] = sp.atomic_add(same, 0, 0)

    counts, out = np.zeros(1, np.int32), np.zeros(100, np.int32)
    update_and_read(counts, counts, out, grid=100, device="cpu")
    assert out.min() >= 1
    assert counts[0] == 100


def test_a_lock_does_not_deadlock_its_own_vector():
    @sp.kernel
    def locked(lock, count):
        while sp.atomic_cas(lock, 0, 0, 1) != 0:
            pass
        sp.atomic_exchange(count, 0, sp.atomic_add(count, 0, 0) + 1)
        sp.atomic_exchange(lock, 0, 0)

    count = np.zeros(1, np.int32)
    locked(np.zeros(1, np.int32), count, grid=500, device="cpu")
    assert count[0] == 500

"""Three ways to sum an array: python examples/reduction.py"""

import numpy as np

import spirula as sp

GROUP = 256


@sp.kernel
def plain_sum(x, total):
    """No update is lost, and the compiler arranges the partial sums."""
    total[0] += x[sp.global_id(0)]


@sp.kernel(group=GROUP)
def tree_sum(x, total):
    """Each group halves its values in shared memory."""
    i, own = sp.global_id(0), sp.local_id(0)
    partial = sp.shared(GROUP, total.dtype)
    if i < len(x):
        partial[own] = x[i]
    half = GROUP // 2
    while half > 0:
        sp.barrier()
        if own < half:
            partial[own] += partial[own + half]
        half //= 2
    if own == 0:
        sp.atomic_add(total, 0, partial[0])


@sp.kernel(group=GROUP)
def subgroup_sum(x, total):
    """Each subgroup adds up its lanes, with no memory and no barrier."""
    i = sp.global_id(0)
    part = sp.subgroup_sum(x[i] if i < len(x) else 0)
    if sp.lane_id() == 0:
        sp.atomic_add(total, 0, part)


def total_of(x, kernel):
    total = np.zeros(1, x.dtype)
    kernel(x, total, grid=len(x) if kernel is plain_sum else sp.round_up(len(x), GROUP))
    return total[0]


def main():
    x = np.random.default_rng(0).integers(0, 100, 1_000_003, np.int32)
    print(f"NumPy: {x.sum()}")
    for kernel in (plain_sum, tree_sum, subgroup_sum):
        print(f"{kernel.__name__}: {total_of(x, kernel)}")


if __name__ == "__main__":
    main()

"""Smooths a Dask array block by block on a local cluster. Run: python examples/dask_blocks.py

A kernel pickles, so it goes to the workers like any function. Each compiles it once, for its own
default device.
"""

import dask.array as da
import numpy as np
from dask.distributed import Client, LocalCluster

import spirula as sp


@sp.kernel
def box_filter(source, target):
    i, j = sp.global_id(0), sp.global_id(1)
    total = np.float32(0)
    for row in range(3):
        for column in range(3):
            total += source[i + row, j + column]
    target[i, j] = total / 9


def smooth_block(block, kernel):
    """A block comes with a border of one element, and leaves without it."""
    target = np.empty(np.subtract(block.shape, 2), block.dtype)
    kernel(block, target, grid=target.shape)
    return target


def smooth(image):
    """The mean of each element's 3 by 3 neighbourhood. The edges are repeated outwards."""
    bordered = da.overlap.overlap(image, depth=1, boundary="nearest")
    empty = np.empty((0, 0), image.dtype)
    return bordered.map_blocks(smooth_block, box_filter, chunks=image.chunks, meta=empty)


def local_cluster():
    return LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None)


def main():
    noise = da.random.default_rng(0).standard_normal((4096, 4096), dtype=np.float32, chunks=1024)
    with local_cluster() as cluster, Client(cluster):
        before, after = da.compute(noise.std(), smooth(noise).std())
    print(f"standard deviation: {before:.3f} before, {after:.3f} after")


if __name__ == "__main__":
    main()

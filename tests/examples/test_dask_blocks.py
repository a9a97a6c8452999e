import dask.array as da
import numpy as np
from dask.distributed import Client
from numpy.lib.stride_tricks import sliding_window_view

from examples import dask_blocks


def test_workers_smooth_as_numpy_does():
    image = np.random.default_rng(0).random((90, 70), np.float32)
    with dask_blocks.local_cluster() as cluster, Client(cluster):
        smoothed = dask_blocks.smooth(da.from_array(image, chunks=32)).compute()
    expected = sliding_window_view(np.pad(image, 1, "edge"), (3, 3)).mean(axis=(2, 3))
    np.testing.assert_allclose(smoothed, expected, rtol=1e-5)

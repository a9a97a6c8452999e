"""The examples of Python kernels, against NumPy and SciPy."""

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage
from skimage import data

from examples import mandelbrot, matmul, nbody, photo, reduction

pytestmark = pytest.mark.usefixtures("device")


def test_photo(tmp_path):
    photo.main(["-o", str(tmp_path / "edges.png")])
    original, blurred, edges = np.hsplit(np.asarray(Image.open(tmp_path / "edges.png")), 3)
    np.testing.assert_array_equal(original, data.astronaut())
    smooth = ndimage.gaussian_filter(
        original.astype(float), 1.5, mode="nearest", radius=5, axes=(0, 1)
    )
    np.testing.assert_allclose(blurred, smooth, atol=0.501)
    grey = smooth @ [0.299, 0.587, 0.114]
    gradient = np.hypot(*(ndimage.sobel(grey, axis, mode="nearest") for axis in range(2)))
    np.testing.assert_allclose(edges[..., 0], np.minimum(gradient, 255), atol=1.01)


def test_mandelbrot():
    rows, columns = np.indices((80, 100)) * 2.4 / 80
    c = -2.25 - 1.2j + columns + 1j * rows
    z, expected = np.zeros_like(c), np.zeros(c.shape, int)
    for _ in range(30):
        inside = abs(z) <= 2
        z[inside] = z[inside] ** 2 + c[inside]
        expected += inside
    # Single precision may move a point on the boundary.
    assert (mandelbrot.draw(80, 30) != expected).mean() < 0.002


def test_nbody():
    position, velocity, mass = (array.astype(float) for array in nbody.cluster(100))
    for _ in range(5):
        position += velocity * 0.005
        towards = position - position[:, None]
        pull = mass / ((towards**2).sum(axis=-1) + nbody.SOFTENING**2) ** 1.5
        velocity += 0.01 * (towards * pull[..., None]).sum(axis=1)
        position += velocity * 0.005
    np.testing.assert_allclose(
        nbody.simulate(*nbody.cluster(100), 5), (position, velocity), atol=1e-5
    )


def test_matmul():
    generator = np.random.default_rng(1)
    a, b = generator.random((37, 50), np.float32), generator.random((21, 50), np.float32).T
    np.testing.assert_allclose(matmul.matmul(a, b), a @ b, rtol=1e-5)


@pytest.mark.parametrize(
    "kernel", [reduction.plain_sum, reduction.tree_sum, reduction.subgroup_sum]
)
def test_reduction(kernel):
    x = np.random.default_rng(2).integers(-100, 100, 10_007, np.int32)
    assert reduction.total_of(x, kernel) == x.sum()

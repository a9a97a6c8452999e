import numpy as np

from examples import triangle
from tests.conftest import spirv_val


def test_the_shaders_are_valid_for_vulkan():
    spirv_val(triangle.vertex_shader(), "vulkan1.0")
    spirv_val(triangle.fragment_shader(), "vulkan1.0")


def test_pixels_are_the_corner_colours_weighted_by_area():
    size = 64
    pixels = triangle.draw(size)
    centres = (np.arange(size) + 0.5) / size * 2 - 1
    points = np.stack([*np.meshgrid(centres, centres), np.ones((size, size))], axis=-1)
    weights = points @ np.linalg.inv(np.column_stack([triangle.CORNERS, np.ones(3)]))
    inside, outside = weights.min(axis=-1) > 0.01, weights.min(axis=-1) < -0.01
    assert inside.sum() > 1000
    np.testing.assert_allclose(
        pixels[inside, :3], (255 * weights @ triangle.COLOURS)[inside], atol=1
    )
    assert (pixels[outside] == (0, 0, 0, 255)).all()

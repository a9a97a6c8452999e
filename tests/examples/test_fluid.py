import numpy as np
from scipy import ndimage

from examples import fluid


def simulate_in_numpy(size, steps, sweeps):
    cells = np.indices((size, size))
    velocity, smoke, pressure = np.zeros((2, size, size)), np.zeros((3, size, size)), cells[0] * 0.0

    def slope(field, axis):
        return ndimage.correlate1d(field, [-0.5, 0, 0.5], axis, mode="nearest")

    for _ in range(steps):
        for jet in fluid.JETS:
            inside = np.hypot(*(cells / size - np.reshape(jet.place, (2, 1, 1)))) < 0.03
            velocity[:, inside] = np.reshape(jet.push, (2, 1)) * size / 128
            smoke[:, inside] = np.reshape(jet.colour, (3, 1))
        origins = cells - velocity
        moved, smoke = (
            np.array(
                [ndimage.map_coordinates(part, origins, order=1, mode="nearest") for part in field]
            )
            for field in (velocity, smoke)
        )
        outflow = slope(moved[0], 0) + slope(moved[1], 1)
        for _ in range(2 * sweeps):
            around = ndimage.correlate(pressure, [[0, 1, 0], [1, 0, 1], [0, 1, 0]], mode="nearest")
            pressure = (around - outflow) / 4
        velocity = moved - [slope(pressure, 0), slope(pressure, 1)]
        velocity[:, [0, -1]] = velocity[:, :, [0, -1]] = 0
    return np.moveaxis(smoke, 0, -1)


def test_smoke_moves_as_in_numpy(device):
    expected = simulate_in_numpy(64, 30, 4)
    assert np.count_nonzero(expected[..., 0] > 0.05) > 60
    np.testing.assert_allclose(fluid.simulate(64, 30, 4), expected, atol=1e-4)

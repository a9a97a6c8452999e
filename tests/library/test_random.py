"""Random numbers: known answers, equal bits on every device, and the right distributions."""

import math

import numpy as np
import pytest

import spirula as sp

# Counter, key and result, from the Philox4x32-10 vectors that Random123 publishes.
KNOWN_ANSWERS = np.array(
    [
        [0] * 6 + [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8],
        [0xFFFFFFFF] * 6 + [0x408F276D, 0x41C83B0E, 0xA20BC7C6, 0x6D5451FD],
        [0x243F6A88, 0x85A308D3, 0x13198A2E, 0x03707344, 0xA4093822, 0x299F31D0,
         0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1],
    ],
    np.uint32,
)  # fmt: skip


def test_philox_gives_the_published_answers(device):
    @sp.kernel
    def kernel(out, x):
        i = sp.global_id(0)
        words = sp.random.philox((x[i, 0], x[i, 1], x[i, 2], x[i, 3]), (x[i, 4], x[i, 5]))
        out[i, 0], out[i, 1], out[i, 2], out[i, 3] = words

    out = np.zeros((3, 4), np.uint32)
    kernel(out, KNOWN_ANSWERS, grid=3)
    np.testing.assert_array_equal(out, KNOWN_ANSWERS[:, 6:])


def draw(uniform, normal, dice, seed):
    i = sp.global_id(0)
    uniform[i] = sp.random.uniform(seed, i, dtype=uniform.dtype)
    normal[i] = sp.random.normal(seed, i, 1, normal.dtype)
    dice[i] = sp.random.integers(seed, i, 6, draw=2)


def distance_from(samples, distribution):
    """Kolmogorov and Smirnov's statistic, scaled so that chance exceeds 2 once in 1,500."""
    levels = np.array([distribution(x) for x in np.sort(samples).tolist()])
    return abs(levels - np.arange(len(samples)) / len(samples)).max() * math.sqrt(len(samples))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("fast_math", [False, True])
def test_devices_give_pythons_bits_and_the_right_distributions(device, dtype, fast_math):
    count, seed = 50_000, -(2**40) - 5
    uniform, normal, dice = np.empty(count, dtype), np.empty(count, dtype), np.empty(count, int)
    sp.kernel(draw, fast_math=fast_math)(uniform, normal, dice, seed, grid=count)
    for i in range(0, count, 500):
        assert uniform[i] == sp.random.uniform(seed, i, dtype=dtype)
        assert normal[i] == sp.random.normal(seed, i, 1, dtype)
        assert dice[i] == sp.random.integers(seed, i, 6, 2)
    assert distance_from(uniform, lambda x: x) < 2
    assert distance_from(normal, lambda x: (1 + math.erf(x / math.sqrt(2))) / 2) < 2
    np.testing.assert_allclose(np.bincount(dice) / count, [1 / 6] * 6, atol=0.01)
    assert abs(np.corrcoef(uniform, normal)[0, 1]) < 0.02


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_normal_is_box_and_mullers_transform_to_full_precision(dtype):
    digits = np.finfo(dtype).nmant + 1
    for i in range(100):
        a, b, c, d = map(int, sp.random.bits(7, i))
        u, v = (a >> 8, c >> 8) if digits == 24 else ((b << 32 | a) >> 11, (d << 32 | c) >> 11)
        angle = v / 2**digits * math.pi / 4
        size = math.sqrt(-2 * math.log1p(-u / 2**digits)) * (math.sin if c & 1 else math.cos)(angle)
        found = abs(float(sp.random.normal(7, i, dtype=dtype)))
        assert found == pytest.approx(size, rel=6 * float(np.finfo(dtype).eps), abs=0)

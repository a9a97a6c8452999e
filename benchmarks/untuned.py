"""Kernels written after the optimiser was tuned. They are in the same subset as `kernels`."""

import math

import numpy as np

import spirula as sp
from benchmarks.case import Case, Problem, integers, uniform, zeros

_SOME = slice(None, None, 53)


def matvec(a, x, out):
    i = sp.global_id(0)
    total = np.float32(0.0)
    for k in range(a.shape[1]):
        total += a[i, k] * x[k]
    out[i] = total


def matvec_problem(n=1 << 18):
    a, x = uniform(n, 256), uniform(256)
    return Problem((a, x, zeros(n)), (n,), lambda: a[_SOME] @ x, _SOME)


def row_sums(a, out):
    i, j = sp.global_id(0), sp.global_id(1)
    out[i] += a[i, j]


def row_sums_problem(n=6000):
    a = uniform(n, n)
    return Problem((a, zeros(n)), (n, n), lambda: a.sum(1))


def sobel(image, out):
    i, j = sp.global_id(0), sp.global_id(1)
    up = max(i - 1, 0)
    down = min(i + 1, image.shape[0] - 1)
    left = max(j - 1, 0)
    right = min(j + 1, image.shape[1] - 1)
    rising = image[up, right] - image[down, left]
    falling = image[down, right] - image[up, left]
    across = rising + falling + 2.0 * (image[i, right] - image[i, left])
    along = falling - rising + 2.0 * (image[down, j] - image[up, j])
    out[i, j] = math.sqrt(across * across + along * along)


def sobel_problem(n=6000):
    from scipy import ndimage

    image = uniform(n, n)

    def expected():
        return np.hypot(*(ndimage.sobel(image[:65], axis, mode="nearest") for axis in (0, 1)))[:64]

    return Problem((image, zeros(n, n)), (n, n), expected, slice(64))


def heat(u, out):
    i, j, k = sp.global_id(0), sp.global_id(1), sp.global_id(2)
    around = u[i, j + 1, k + 1] + u[i + 2, j + 1, k + 1] + u[i + 1, j, k + 1]
    around += u[i + 1, j + 2, k + 1] + u[i + 1, j + 1, k] + u[i + 1, j + 1, k + 2]
    out[i, j, k] = 0.4 * u[i + 1, j + 1, k + 1] + 0.1 * around


def heat_problem(n=384):
    u = uniform(n + 2, n + 2, n + 2)

    def expected():
        part = u[:6]
        around = sum(np.roll(part, step, axis) for step in (1, -1) for axis in range(3))
        return (0.4 * part + 0.1 * around)[1:-1, 1:-1, 1:-1]

    return Problem((u, zeros(n, n, n)), (n, n, n), expected, slice(4))


def enlarge(image, scale, out):
    i, j = sp.global_id(0), sp.global_id(1)
    y = np.float32(i) * scale
    x = np.float32(j) * scale
    row = np.int32(y)
    column = np.int32(x)
    across = x - np.float32(column)
    top = image[row, column] * (1.0 - across) + image[row, column + 1] * across
    bottom = image[row + 1, column] * (1.0 - across) + image[row + 1, column + 1] * across
    out[i, j] = top + (bottom - top) * (y - np.float32(row))


def enlarge_problem(n=6000):
    from scipy import ndimage

    image = uniform(n * 3 // 8 + 2, n * 3 // 8 + 2)

    def expected():
        return ndimage.map_coordinates(image, np.mgrid[:n:53, :n] * 0.375, order=1)

    return Problem((image, np.float32(0.375), zeros(n, n)), (n, n), expected, _SOME)


def standardize(x, mean, spread, out):
    i, j = sp.global_id(0), sp.global_id(1)
    out[i, j] = (x[i, j] - mean[j]) / spread[j]


def standardize_problem(n=400_000):
    x, mean, spread = uniform(n, 100), uniform(100), uniform(100) + 1
    arguments = x, mean, spread, zeros(n, 100)
    return Problem(arguments, x.shape, lambda: (x[_SOME] - mean) / spread, _SOME)


def look_up(table, index, out):
    i = sp.global_id(0)
    out[i] = table[index[i]]


def look_up_problem(n=50_000_000):
    table, index = uniform(20_000), integers(20_000, n)
    return Problem((table, index, zeros(n)), (n,), lambda: table[index[_SOME]], _SOME, 0)


def nearest(points, centres, out):
    i = sp.global_id(0)
    best = np.float32(1e30)
    for c in range(centres.shape[0]):
        distance = np.float32(0.0)
        for k in range(points.shape[1]):
            step = points[i, k] - centres[c, k]
            distance += step * step
        best = min(best, distance)
    out[i] = best


def nearest_problem(n=2_000_000):
    points, centres = uniform(n, 8), uniform(100, 8)

    def expected():
        return ((points[:999, None] - centres) ** 2).sum(2).min(1)

    return Problem((points, centres, zeros(n)), (n,), expected, slice(999))


def density(x, y, weight, cells):
    i = sp.global_id(0)
    cells[np.int32(x[i] * 32.0), np.int32(y[i] * 32.0)] += weight[i]


def density_problem(n=30_000_000):
    x, y, weight = (uniform(n) for _ in range(3))

    def expected():
        return np.bincount((x * 32).astype(int) * 32 + (y * 32).astype(int), weight).reshape(32, 32)

    return Problem((x, y, weight, zeros(32, 32)), (n,), expected)


def distances(a, b, out):
    i, j = sp.global_id(0), sp.global_id(1)
    total = np.float32(0.0)
    for k in range(a.shape[1]):
        total += abs(a[i, k] - b[j, k])
    out[i, j] = total


def distances_problem(n=3000):
    a, b = uniform(n, 64), uniform(n, 64)
    return Problem((a, b, zeros(n, n)), (n, n), lambda: abs(a[_SOME, None] - b).sum(2), _SOME)


def fir(signal, taps, out):
    i = sp.global_id(0)
    total = np.float32(0.0)
    for k in range(taps.shape[0]):
        total += taps[k] * signal[i + k]
    out[i] = total


def fir_problem(n=20_000_000):
    signal, taps = uniform(n + 62), uniform(63)
    return Problem(
        (signal, taps, zeros(n)), (n,), lambda: np.correlate(signal[:1062], taps), slice(1000)
    )


def halve(image, out):
    i, j = sp.global_id(0), sp.global_id(1)
    top = image[2 * i, 2 * j] + image[2 * i, 2 * j + 1]
    out[i, j] = 0.25 * (top + image[2 * i + 1, 2 * j] + image[2 * i + 1, 2 * j + 1])


def halve_problem(n=4001):
    image = uniform(2 * n, 2 * n)
    return Problem(
        (image, zeros(n, n)), (n, n), lambda: image.reshape(n, 2, n, 2)[_SOME].mean((1, 3)), _SOME
    )


def sparse(starts, columns, values, x, out):
    i = sp.global_id(0)
    total = np.float32(0.0)
    for k in range(starts[i], starts[i + 1]):
        total += values[k] * x[columns[k]]
    out[i] = total


def sparse_problem(n=2_000_000):
    starts = np.cumsum(np.r_[0, integers(15, n) + 1], dtype=np.int32)
    columns, values, x = integers(n, starts[-1]), uniform(starts[-1]), uniform(n)

    def expected():
        return np.add.reduceat(values * x[columns], starts[:-1])

    return Problem((starts, columns, values, x, zeros(n)), (n,), expected)


CASES = [
    Case(matvec, matvec_problem),
    Case(row_sums, row_sums_problem, contended=True),
    Case(sobel, sobel_problem),
    Case(heat, heat_problem),
    Case(enlarge, enlarge_problem),
    Case(standardize, standardize_problem),
    Case(look_up, look_up_problem),
    Case(nearest, nearest_problem),
    Case(density, density_problem, contended=True),
    Case(distances, distances_problem),
    Case(fir, fir_problem),
    Case(halve, halve_problem),
    Case(sparse, sparse_problem),
]

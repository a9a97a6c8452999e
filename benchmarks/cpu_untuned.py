"""Kernels written after the CPU back end was tuned, each at a small and a large size."""

import math
from functools import partial

import numpy as np

import spirula as sp
from benchmarks.case import Case, Problem, integers, uniform, zeros


def row_variance(a, out):
    i = sp.global_id(0)
    total = np.float32(0.0)
    for k in range(a.shape[1]):
        total += a[i, k]
    mean = total / np.float32(a.shape[1])
    spread = np.float32(0.0)
    for k in range(a.shape[1]):
        spread += (a[i, k] - mean) * (a[i, k] - mean)
    out[i] = spread / np.float32(a.shape[1])


def row_variance_problem(n):
    a = uniform(n, 256)
    return Problem((a, zeros(n)), (n,), lambda: a.var(1))


def sparse_product(starts, columns, values, x, out):
    i = sp.global_id(0)
    total = np.float32(0.0)
    for k in range(starts[i], starts[i + 1]):
        total += values[k] * x[columns[k]]
    out[i] = total


def sparse_product_problem(n):
    starts = np.cumsum([0, *integers(24, n) + 1], dtype=np.int32)
    columns, values, x = integers(n, starts[-1]), uniform(starts[-1]), uniform(n)
    arguments = starts, columns, values, x, zeros(n)
    return Problem(arguments, (n,), lambda: np.add.reduceat(values * x[columns], starts[:-1]))


def binary_search(keys, wanted, out):
    i = sp.global_id(0)
    low = 0
    high = keys.shape[0]
    while low < high:
        middle = (low + high) // 2
        if keys[middle] < wanted[i]:
            low = middle + 1
        else:
            high = middle
    out[i] = low


def binary_search_problem(n):
    keys, wanted = np.sort(uniform(10_000)), uniform(n)
    arguments = keys, wanted, zeros(n, dtype=np.int32)
    return Problem(arguments, (n,), lambda: np.searchsorted(keys, wanted), tolerance=0)


def warp_image(image, out):
    i, j = sp.global_id(0), sp.global_id(1)
    y = np.float32(i) * 0.9 + 3.0 * math.sin(np.float32(j) * 0.05) + 3.0
    x = np.float32(j) * 0.9
    row = np.int32(y)
    column = np.int32(x)
    down = y - np.float32(row)
    right = x - np.float32(column)
    top = image[row, column] * (1.0 - right) + image[row, column + 1] * right
    bottom = image[row + 1, column] * (1.0 - right) + image[row + 1, column + 1] * right
    out[i, j] = top * (1.0 - down) + bottom * down


def warp_image_problem(n):
    def expected():
        # Bilinear interpolation is exact on a plane.
        i, j = np.indices((n, n))
        return 2 * (i * 0.9 + 3 * np.sin(j * 0.05) + 3) + j * 0.9

    plane = np.fromfunction(lambda y, x: 2 * y + x, (n + 8, n + 8), dtype=np.float32)
    return Problem((plane, zeros(n, n)), (n, n), expected)


def clamped_blur(image, out):
    i, j = sp.global_id(0), sp.global_id(1)
    total = np.int32(0)
    for u in range(-2, 3):
        for v in range(-2, 3):
            y = min(max(i + u, 0), image.shape[0] - 1)
            x = min(max(j + v, 0), image.shape[1] - 1)
            total += np.int32(image[y, x])
    out[i, j] = np.uint8(total // 25)


def clamped_blur_problem(n):
    image = integers(256, n, n, dtype=np.uint8)

    def expected():
        windows = np.lib.stride_tricks.sliding_window_view(np.pad(image, 2, "edge"), (5, 5))
        return windows.sum((2, 3)) // 25

    return Problem((image, zeros(n, n, dtype=np.uint8)), (n, n), expected, tolerance=0)


def common_divisor(a, b, out):
    i = sp.global_id(0)
    x = a[i]
    y = b[i]
    while y > 0:
        rest = x % y
        x = y
        y = rest
    out[i] = x


def common_divisor_problem(n):
    a, b = integers(1 << 30, n), integers(1 << 30, n)
    return Problem((a, b, zeros(n, dtype=np.int32)), (n,), lambda: np.gcd(a, b), tolerance=0)


CASES = {
    f"{function.__name__}_{label}": Case(function, partial(problem, n=size))
    for function, problem, *sizes in (
        (row_variance, row_variance_problem, 64, 1 << 14),
        (sparse_product, sparse_product_problem, 500, 1 << 18),
        (binary_search, binary_search_problem, 500, 1 << 19),
        (warp_image, warp_image_problem, 50, 1500),
        (clamped_blur, clamped_blur_problem, 50, 1500),
        (common_divisor, common_divisor_problem, 500, 1 << 18),
    )
    for label, size in zip(("small", "large"), sizes, strict=True)
}

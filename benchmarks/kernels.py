"""Kernels written the obvious way, on which the optimiser was tuned.

Each is a plain function in the subset that `porting` can turn into every peer's dialect.
"""

import math

import numpy as np

import spirula as sp
from benchmarks.case import Case, Problem, integers, uniform, zeros


def saxpy(a, x, y):
    i = sp.global_id(0)
    y[i] = a * x[i] + y[i]


def saxpy_problem(n=1 << 27):
    x, y = uniform(n), uniform(n)
    every = slice(None, None, 101)
    return Problem((np.float32(2), x, y), (n,), lambda: 2 * x[every] + y[every], every)


def mandelbrot(scale, out):
    i, j = sp.global_id(0), sp.global_id(1)
    cx = np.float32(j) * scale - 2.0
    cy = np.float32(i) * scale - 1.5
    x = np.float32(0.0)
    y = np.float32(0.0)
    n = 0
    while n < 256 and x * x + y * y < 4.0:
        t = x * x - y * y + cx
        y = 2.0 * x * y + cy
        x = t
        n += 1
    out[i, j] = n


def mandelbrot_problem(n=4096):
    rows = slice(None, None, max(n // 32, 1))

    def expected():
        axis = np.arange(n) * 3 / n
        c = (axis - 2) + 1j * (axis[rows, None] - 1.5)
        z, count = np.zeros_like(c), np.zeros(c.shape)
        for _ in range(256):
            inside = abs(z) < 2
            z = np.where(inside, z * z + c, z)
            count += inside
        return count

    # Points near the set's edge are chaotic, so rounding changes a few counts.
    return Problem((np.float32(3 / n), zeros(n, n, dtype=np.int32)), (n, n), expected, rows, 0.03)


def nbody(bodies, out):
    i = sp.global_id(0)
    x = bodies[i, 0]
    y = bodies[i, 1]
    z = bodies[i, 2]
    ax = np.float32(0.0)
    ay = np.float32(0.0)
    az = np.float32(0.0)
    for j in range(bodies.shape[0]):
        dx = bodies[j, 0] - x
        dy = bodies[j, 1] - y
        dz = bodies[j, 2] - z
        r = sp.rsqrt(dx * dx + dy * dy + dz * dz + 0.01)
        pull = bodies[j, 3] * r * r * r
        ax += dx * pull
        ay += dy * pull
        az += dz * pull
    out[i, 0] = ax
    out[i, 1] = ay
    out[i, 2] = az


def nbody_problem(n=131072):
    bodies = uniform(n, 4)

    def expected():
        d = bodies[None, :, :3].astype(float) - bodies[:16, None, :3]
        return (d * (bodies[:, 3] * ((d * d).sum(-1) + 0.01) ** -1.5)[..., None]).sum(1)

    return Problem((bodies, zeros(n, 3)), (n,), expected, slice(16), 1e-3)


def matmul(a, b, c):
    i, j = sp.global_id(0), sp.global_id(1)
    total = np.float32(0.0)
    for k in range(a.shape[1]):
        total += a[i, k] * b[k, j]
    c[i, j] = total


def matmul_problem(n=4096):
    a, b, rows = uniform(n, n) - 0.5, uniform(n, n) - 0.5, slice(None, None, 61)
    return Problem((a, b, zeros(n, n)), (n, n), lambda: a[rows] @ b, rows)


def stencil(u, out):
    i, j = sp.global_id(0), sp.global_id(1)
    if i > 0 and i < u.shape[0] - 1 and j > 0 and j < u.shape[1] - 1:
        out[i, j] = 0.25 * (u[i - 1, j] + u[i + 1, j] + u[i, j - 1] + u[i, j + 1])


def stencil_problem(n=8192):
    u = uniform(n, n)

    def expected():
        return np.pad((u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]) / 4, 1)[::37]

    return Problem((u, zeros(n, n)), (n, n), expected, slice(None, None, 37))


def total(x, out):
    i = sp.global_id(0)
    out[0] += x[i]


def total_problem(n=1 << 26):
    # Mostly zeros, so that a float32 sum is exact in any order.
    x = (uniform(n) < 0.1).astype(np.float32)
    return Problem((x, zeros(1)), (n,), lambda: [np.count_nonzero(x)])


def histogram(x, bins):
    i = sp.global_id(0)
    bins[x[i]] += 1


def histogram_problem(n=1 << 26):
    x = integers(256, n)
    return Problem((x, zeros(256, dtype=np.int32)), (n,), lambda: np.bincount(x, minlength=256))


def dot(x, y, out):
    i = sp.global_id(0)
    out[0] += x[i] * y[i]


def dot_problem(n=1 << 26):
    x, y = ((uniform(n) < 0.3).astype(np.float32) for _ in range(2))
    return Problem((x, y, zeros(1)), (n,), lambda: [np.count_nonzero(x * y)])


def convolution(image, weights, out):
    i, j = sp.global_id(0), sp.global_id(1)
    total = np.float32(0.0)
    for u in range(weights.shape[0]):
        for v in range(weights.shape[1]):
            total += weights[u, v] * image[i + u, j + v]
    out[i, j] = total


def convolution_problem(n=4096):
    image, weights, rows = uniform(n + 6, n + 6), uniform(7, 7), slice(None, None, 61)

    def expected():
        windows = np.lib.stride_tricks.sliding_window_view(image, (7, 7))[rows]
        return np.einsum("ijuv,uv->ij", windows, weights)

    return Problem((image, weights, zeros(n, n)), (n, n), expected, rows)


def black_scholes(price, strike, years, out):
    i = sp.global_id(0)
    spread = 0.3 * math.sqrt(years[i])
    d = (math.log(price[i] / strike[i]) + 0.065 * years[i]) / spread
    first = 0.5 + 0.5 * math.tanh(0.8 * d)
    second = 0.5 + 0.5 * math.tanh(0.8 * (d - spread))
    out[i] = price[i] * first - strike[i] * math.exp(-0.02 * years[i]) * second


def black_scholes_problem(n=1 << 25):
    price, strike, years = (uniform(n) * 9 + 1 for _ in range(3))

    def expected():
        p, s, t = (values[::101].astype(float) for values in (price, strike, years))
        d = (np.log(p / s) + 0.065 * t) / (0.3 * t**0.5)
        first, second = (0.5 + 0.5 * np.tanh(0.8 * v) for v in (d, d - 0.3 * t**0.5))
        return p * first - s * np.exp(-0.02 * t) * second

    return Problem((price, strike, years, zeros(n)), (n,), expected, slice(None, None, 101))


def transpose(a, out):
    i, j = sp.global_id(0), sp.global_id(1)
    out[i, j] = a[j, i]


def transpose_problem(n=8192):
    a = uniform(n, n)
    return Problem((a, zeros(n, n)), (n, n), lambda: a.T[::37], slice(None, None, 37))


def grey(rgb, out):
    i, j = sp.global_id(0), sp.global_id(1)
    weighted = (
        77 * np.int32(rgb[i, j, 0]) + 150 * np.int32(rgb[i, j, 1]) + 29 * np.int32(rgb[i, j, 2])
    )
    out[i, j] = np.uint8(weighted >> 8)


def grey_problem(n=8192):
    rgb, rows = integers(256, n, n, 3, dtype=np.uint8), slice(None, None, 37)
    return Problem(
        (rgb, zeros(n, n, dtype=np.uint8)), (n, n), lambda: rgb[rows] @ [77, 150, 29] >> 8, rows, 0
    )


def life(cells, out):
    i, j = sp.global_id(0), sp.global_id(1)
    n = cells.shape[0]
    alive = 0
    for u in range(-1, 2):
        for v in range(-1, 2):
            alive += np.int32(cells[(i + u + n) % n, (j + v + n) % n])
    out[i, j] = np.uint8(1 if alive == 3 or (alive == 4 and cells[i, j] == 1) else 0)


def life_problem(n=8192):
    cells = integers(2, n, n, dtype=np.uint8)

    def expected():
        part = cells[np.arange(-1, 65)]
        alive = sum(np.roll(part, (u, v), (0, 1)) for u in (-1, 0, 1) for v in (-1, 0, 1))
        return ((alive == 3) | (alive == 4) & (part == 1))[1:-1]

    return Problem((cells, zeros(n, n, dtype=np.uint8)), (n, n), expected, slice(64), 0)


CASES = [
    Case(saxpy, saxpy_problem),
    Case(mandelbrot, mandelbrot_problem),
    Case(nbody, nbody_problem),
    Case(matmul, matmul_problem),
    Case(stencil, stencil_problem),
    Case(total, total_problem, contended=True),
    Case(histogram, histogram_problem, contended=True),
    Case(dot, dot_problem, contended=True),
    Case(convolution, convolution_problem),
    Case(black_scholes, black_scholes_problem),
    Case(transpose, transpose_problem),
    Case(grey, grey_problem),
    Case(life, life_problem),
]

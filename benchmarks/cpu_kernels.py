"""The CPU benchmark's kernels, at sizes that suit a CPU, and the same kernels in OpenCL C."""

import numpy as np

import spirula as sp
from benchmarks import kernels
from benchmarks.case import Case, Problem, integers, uniform, zeros


def collatz(start, out):
    i = sp.global_id(0)
    n = start[i]
    steps = 0
    while n != 1:
        if n % 2 == 0:  # noqa: SIM108 (the branch is what is measured)
            n = n // 2
        else:
            n = 3 * n + 1
        steps += 1
    out[i] = steps


def collatz_problem(n):
    # From below 113,383, no path leaves 32 bits.
    start = integers(100_000, n) + 1

    def length(number):
        steps = 0
        while number != 1:
            number, steps = 3 * number + 1 if number % 2 else number // 2, steps + 1
        return steps

    def expected():
        return [length(number) for number in start[::997].tolist()]

    return Problem((start, zeros(n, dtype=np.int32)), (n,), expected, slice(None, None, 997), 0)


def gather(table, index, out):
    i = sp.global_id(0)
    out[i] = table[index[i]]


def gather_problem(n):
    table, index = uniform(1 << 16), integers(1 << 16, n)
    return Problem((table, index, zeros(n)), (n,), lambda: table[index])


def lorenz(dt, sigma, rho, beta, start, out):
    i = sp.global_id(0)
    x = start[i]
    y = start[i]
    z = start[i]
    for _step in range(100):
        dx = sigma * (y - x)
        dy = x * (rho - z) - y
        dz = x * y - beta * z
        x += dt * dx
        y += dt * dy
        z += dt * dz
    out[i] = x


def lorenz_problem(n):
    start, (dt, sigma, rho, beta) = uniform(n, dtype=float), np.array([0.005, 10, 28, 8 / 3])

    def expected():
        x = y = z = start[::101]
        for _ in range(100):
            x, y, z = (
                x + dt * sigma * (y - x),
                y + dt * (x * (rho - z) - y),
                z + dt * (x * y - beta * z),
            )
        return x

    arguments = dt, sigma, rho, beta, start, zeros(n, dtype=float)
    return Problem(arguments, (n,), expected, slice(None, None, 101), 1e-10)


def tiled_matmul(a, b, c):
    i, j, u, v = sp.global_id(0), sp.global_id(1), sp.local_id(0), sp.local_id(1)
    left = sp.shared((16, 16), np.float32)
    right = sp.shared((16, 16), np.float32)
    total = np.float32(0.0)
    for start in range(0, a.shape[1], 16):
        left[u, v] = a[i, start + v]
        right[u, v] = b[start + u, j]
        sp.barrier()
        for k in range(16):
            total += left[u, k] * right[k, v]
        sp.barrier()
    c[i, j] = total


# The Python peers have no barriers on a CPU, so they get the plain kernel.
tiled_matmul.group, tiled_matmul.plain = (16, 16), kernels.matmul


def stencil_3d(u, out):
    i, j, k = sp.global_id(0), sp.global_id(1), sp.global_id(2)
    across = u[i, j + 1, k + 1] + u[i + 2, j + 1, k + 1] + u[i + 1, j, k + 1]
    along = u[i + 1, j + 2, k + 1] + u[i + 1, j + 1, k] + u[i + 1, j + 1, k + 2]
    out[i, j, k] = 0.4 * u[i + 1, j + 1, k + 1] + 0.1 * (across + along)


def stencil_3d_problem(n):
    u, inner = uniform(n + 2, n + 2, n + 2), (slice(1, -1),) * 3

    def expected():
        around = sum(np.roll(u, step, axis) for step in (1, -1) for axis in range(3))
        return (0.4 * u + 0.1 * around)[inner]

    return Problem((u, zeros(n, n, n)), (n, n, n), expected)


CASES = [
    Case(function, lambda n=size, problem=problem: problem(n))
    for function, problem, size in (
        (kernels.saxpy, kernels.saxpy_problem, 1 << 24),
        (kernels.mandelbrot, kernels.mandelbrot_problem, 1024),
        (kernels.nbody, kernels.nbody_problem, 4096),
        (kernels.black_scholes, kernels.black_scholes_problem, 1 << 22),
        (kernels.stencil, kernels.stencil_problem, 2048),
        (kernels.histogram, kernels.histogram_problem, 1 << 22),
        (collatz, collatz_problem, 1 << 18),
        (gather, gather_problem, 1 << 22),
        (kernels.grey, kernels.grey_problem, 2048),
        (lorenz, lorenz_problem, 1 << 17),
        (tiled_matmul, kernels.matmul_problem, 512),
        (stencil_3d, stencil_3d_problem, 160),
    )
]

# `i`, `j` and `k` are the position as in Python, and `n` is the length of the grid's last axis.
OPENCL = {
    "saxpy": "y[i] = a * x[i] + y[i];",
    "mandelbrot": """
        float cx = j * scale - 2.0f, cy = i * scale - 1.5f, x = 0.0f, y = 0.0f;
        int count = 0;
        while (count < 256 && x * x + y * y < 4.0f) {
            float t = x * x - y * y + cx;
            y = 2.0f * x * y + cy;
            x = t;
            count++;
        }
        out[i * n + j] = count;""",
    "nbody": """
        float x = bodies[4 * i], y = bodies[4 * i + 1], z = bodies[4 * i + 2];
        float ax = 0.0f, ay = 0.0f, az = 0.0f;
        for (int m = 0; m < n; m++) {
            float dx = bodies[4 * m] - x, dy = bodies[4 * m + 1] - y, dz = bodies[4 * m + 2] - z;
            float r = rsqrt(dx * dx + dy * dy + dz * dz + 0.01f);
            float pull = bodies[4 * m + 3] * r * r * r;
            ax += dx * pull; ay += dy * pull; az += dz * pull;
        }
        out[3 * i] = ax; out[3 * i + 1] = ay; out[3 * i + 2] = az;""",
    "black_scholes": """
        float spread = 0.3f * sqrt(years[i]);
        float d = (log(price[i] / strike[i]) + 0.065f * years[i]) / spread;
        float first = 0.5f + 0.5f * tanh(0.8f * d);
        float second = 0.5f + 0.5f * tanh(0.8f * (d - spread));
        out[i] = price[i] * first - strike[i] * exp(-0.02f * years[i]) * second;""",
    "stencil": """
        int at = i * n + j;
        if (i > 0 && i < n - 1 && j > 0 && j < n - 1)
            out[at] = 0.25f * (u[at - n] + u[at + n] + u[at - 1] + u[at + 1]);""",
    "histogram": "atomic_add(&bins[x[i]], 1);",
    "collatz": """
        int value = start[i], steps = 0;
        while (value != 1) {
            value = value % 2 == 0 ? value / 2 : 3 * value + 1;
            steps++;
        }
        out[i] = steps;""",
    "gather": "out[i] = table[index[i]];",
    "grey": """
        int at = i * n + j;
        out[at] = (77 * rgb[3 * at] + 150 * rgb[3 * at + 1] + 29 * rgb[3 * at + 2]) >> 8;""",
    "lorenz": """
        double x = start[i], y = x, z = x;
        for (int turn = 0; turn < 100; turn++) {
            double dx = sigma * (y - x), dy = x * (rho - z) - y, dz = x * y - beta * z;
            x += dt * dx; y += dt * dy; z += dt * dz;
        }
        out[i] = x;""",
    "tiled_matmul": """
        local float left[16][16], right[16][16];
        int u = get_local_id(1), v = get_local_id(0);
        float total = 0.0f;
        for (int start = 0; start < n; start += 16) {
            left[u][v] = a[i * n + start + v];
            right[u][v] = b[(start + u) * n + j];
            barrier(CLK_LOCAL_MEM_FENCE);
            for (int m = 0; m < 16; m++) total += left[u][m] * right[m][v];
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        c[i * n + j] = total;""",
    "stencil_3d": """
        int row = n + 2, plane = row * row, at = (i + 1) * plane + (j + 1) * row + k + 1;
        float across = u[at - plane] + u[at + plane] + u[at - row];
        float along = u[at + row] + u[at - 1] + u[at + 1];
        out[(i * n + j) * n + k] = 0.4f * u[at] + 0.1f * (across + along);""",
}

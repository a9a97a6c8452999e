"""Six compute shaders on `cpu` and on lavapipe, each checked against NumPy.

Usage: python -m benchmarks.shaders [NAME...]
"""

import math
import sys
import tempfile
from pathlib import Path

import numpy as np

import spirula as sp
from benchmarks.case import Problem, uniform
from benchmarks.harness import best_seconds, geometric_mean, print_table
from scripts import tools

SHADERS = {}


def shader(source):
    """Registers a function that makes the shader's problem. The last array is the output."""
    return lambda problem: SHADERS.setdefault(problem.__name__, (source, problem))


@shader("""
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) buffer Y { float y[]; };
layout(push_constant) uniform Push { float a; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    y[i] = a * x[i] + y[i];
}""")
def saxpy(n=1 << 23):
    x, y = uniform(2, n)
    return Problem((x, y, 2.0), (n,), lambda: 2 * x + y)


@shader("""
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) writeonly buffer Counts { int counts[]; };
layout(push_constant) uniform Push { uint size; int limit; };
void main() {
    uvec2 p = gl_GlobalInvocationID.xy;
    vec2 c = vec2(p) * (3.0 / size) - vec2(2.0, 1.5), z = vec2(0);
    int n = 0;
    while (n < limit && dot(z, z) <= 4.0) {
        z = vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + c;
        n++;
    }
    counts[p.y * size + p.x] = n;
}""")
def mandelbrot(n=1024, limit=256):
    def expected():
        axis = np.arange(n) * (3 / n)
        c = (axis - 2 + 1j * (axis[::16, None] - 1.5)).astype(np.complex64)
        z, counts = np.zeros_like(c), np.zeros(c.shape)
        for _ in range(limit):
            alive = abs(z) <= 2
            z, counts = np.where(alive, z * z + c, z), counts + alive
        return counts

    return Problem((np.zeros((n, n), np.int32), n, limit), (n, n), expected, np.s_[::16], 0.02)


@shader("""
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Bodies { vec4 bodies[]; };
layout(binding = 1) writeonly buffer Forces { vec4 forces[]; };
layout(push_constant) uniform Push { uint count; };
void main() {
    vec3 own = bodies[gl_GlobalInvocationID.x].xyz, force = vec3(0);
    for (uint j = 0; j < count; j++) {
        vec4 other = bodies[j];
        vec3 d = other.xyz - own;
        float inverse = inversesqrt(dot(d, d) + 0.01);
        force += d * (other.w * inverse * inverse * inverse);
    }
    forces[gl_GlobalInvocationID.x] = vec4(force, 0);
}""")
def nbody(n=4096):
    bodies = uniform(n, 4)

    def expected():
        d = bodies[:, :3] - bodies[::64, None, :3]
        return (d * (bodies[:, 3] * ((d * d).sum(-1) + 0.01) ** -1.5)[..., None]).sum(1)

    return Problem((bodies, np.zeros_like(bodies), n), (n,), expected, np.s_[::64, :3])


@shader("""
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Spot { float spot[]; };
layout(binding = 1) readonly buffer Strike { float strike[]; };
layout(binding = 2) readonly buffer Years { float years[]; };
layout(binding = 3) writeonly buffer Call { float call[]; };
layout(push_constant) uniform Push { float rate; float volatility; };
float normal(float d) {
    float k = 1.0 / (1.0 + 0.2316419 * abs(d));
    float tail = 0.39894228 * exp(-0.5 * d * d) * k * (0.31938153 + k * (-0.356563782
        + k * (1.781477937 + k * (-1.821255978 + k * 1.330274429))));
    return d > 0.0 ? 1.0 - tail : tail;
}
void main() {
    uint i = gl_GlobalInvocationID.x;
    float t = years[i], spread = volatility * sqrt(t);
    float d = (log(spot[i] / strike[i]) + (rate + 0.5 * volatility * volatility) * t) / spread;
    call[i] = spot[i] * normal(d) - strike[i] * exp(-rate * t) * normal(d - spread);
}""")
def black_scholes(n=1 << 22, rate=0.02, volatility=0.3):
    spot, strike, years = 1 + 9 * uniform(3, n)

    def expected():
        s, k, t = (values[::1024].astype(float) for values in (spot, strike, years))
        normal = np.vectorize(lambda d: math.erfc(-d / math.sqrt(2)) / 2)
        d = (np.log(s / k) + (rate + volatility**2 / 2) * t) / (volatility * t**0.5)
        return s * normal(d) - k * np.exp(-rate * t) * normal(d - volatility * t**0.5)

    arguments = (spot, strike, years, np.zeros_like(spot), rate, volatility)
    return Problem(arguments, (n,), expected, np.s_[::1024])


@shader("""
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) readonly buffer Source { float source[]; };
layout(binding = 1) writeonly buffer Target { float target[]; };
layout(push_constant) uniform Push { uint size; };
void main() {
    uvec2 p = gl_GlobalInvocationID.xy;
    if (p.x == 0 || p.y == 0 || p.x == size - 1 || p.y == size - 1) return;
    uint i = p.y * size + p.x;
    target[i] = 0.2 * (source[i] + source[i - 1] + source[i + 1]
        + source[i - size] + source[i + size]);
}""")
def stencil(n=2048):
    a = uniform(n, n)

    def expected():
        return 0.2 * (a[1:-1, 1:-1] + a[1:-1, :-2] + a[1:-1, 2:] + a[:-2, 1:-1] + a[2:, 1:-1])

    return Problem((a, np.zeros_like(a), n), (n, n), expected, np.s_[1:-1, 1:-1])


@shader("""
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) writeonly buffer C { float c[]; };
layout(push_constant) uniform Push { uint size; };
shared float left[16][16], right[16][16];
void main() {
    uvec2 p = gl_GlobalInvocationID.xy, own = gl_LocalInvocationID.xy;
    float total = 0;
    for (uint start = 0; start < size; start += 16) {
        left[own.y][own.x] = a[p.y * size + start + own.x];
        right[own.y][own.x] = b[(start + own.y) * size + p.x];
        barrier();
        for (uint k = 0; k < 16; k++) total += left[own.y][k] * right[k][own.x];
        barrier();
    }
    c[p.y * size + p.x] = total;
}""")
def tiled_matmul(n=512):
    a, b = uniform(2, n, n)
    return Problem((a, b, np.zeros_like(a), n), (n, n), lambda: a @ b)


def load(source):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "shader.comp")
        path.write_text("#version 460" + source)
        return sp.load(path)["main"]


def milliseconds(name, launch, problem, device):
    values = [device.array(v) if isinstance(v, np.ndarray) else v for v in problem.arguments]
    output = [value for value in values if hasattr(value, "numpy")][-1]

    def run():
        launch(*values, grid=problem.grid, device=device)

    run()
    problem.check(f"{name} on {device.name}", output.numpy(), problem.expected())
    return 1e3 * best_seconds(run, device.synchronize, budget=1, rounds=10)


def main():
    tools.activate()
    devices = sp.device("cpu"), sp.device("vulkan")
    rows = []
    for name in sys.argv[1:] or SHADERS:
        source, make = SHADERS[name]
        launch, problem = load(source), make()
        ours, theirs = (milliseconds(name, launch, problem, device) for device in devices)
        rows.append((name, ours, theirs, theirs / ours))
    rows.append(("Geometric mean", None, None, geometric_mean(row[3] for row in rows)))
    print_table(("Shader", "cpu ms", f"{devices[1].description} ms", "Speed-up"), rows)


if __name__ == "__main__":
    main()

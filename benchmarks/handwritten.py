"""Seven of the kernels written by hand with the same plain algorithm, as GLSL and as CUDA C.

One C-like body serves both. It has no checks, and indexes with 32 bits.
"""

import inspect
import struct
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import spirula as sp
from benchmarks.runners import Spirula
from spirula.ir.interface import Interface, Program

# `i` and `j` are the position, and `n` the length of each axis of the grid.
BODIES = {
    "saxpy": "y[i] = a * x[i] + y[i];",
    "mandelbrot": """
        float cx = float(j) * scale - 2.0f, cy = float(i) * scale - 1.5f, x = 0.0f, y = 0.0f;
        int k = 0;
        for (; k < 256 && x * x + y * y < 4.0f; k++) {
            float t = x * x - y * y + cx;
            y = 2.0f * x * y + cy;
            x = t;
        }
        out[i * n + j] = k;""",
    "nbody": """
        float x = bodies[4 * i], y = bodies[4 * i + 1], z = bodies[4 * i + 2];
        float ax = 0.0f, ay = 0.0f, az = 0.0f;
        for (int k = 0; k < n; k++) {
            float dx = bodies[4 * k] - x, dy = bodies[4 * k + 1] - y, dz = bodies[4 * k + 2] - z;
            float r = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
            float pull = bodies[4 * k + 3] * r * r * r;
            ax += dx * pull; ay += dy * pull; az += dz * pull;
        }
        out[3 * i] = ax; out[3 * i + 1] = ay; out[3 * i + 2] = az;""",
    "matmul": """
        float total = 0.0f;
        for (int k = 0; k < n; k++) total += a[i * n + k] * b[k * n + j];
        c[i * n + j] = total;""",
    "stencil": """
        int at = i * n + j;
        if (i > 0 && i < n - 1 && j > 0 && j < n - 1)
            out[at] = 0.25f * (u[at - n] + u[at + n] + u[at - 1] + u[at + 1]);""",
    "total": "ADD(out[0], x[i]);",
    "histogram": "ADD(bins[x[i]], 1);",
}
_GLSL = """#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_atomic_float : require
#define rsqrtf inversesqrt
#define ADD atomicAdd
layout(local_size_x = {0}, local_size_y = {1}) in;
layout(buffer_reference, std430, buffer_reference_align = 4) buffer floats {{ float at_[]; }};
layout(buffer_reference, std430, buffer_reference_align = 4) buffer ints {{ int at_[]; }};
layout(push_constant) uniform Arguments {{ {fields} int n; }};
void main() {{ {position} if (i < n && j < n) {{ {body} }} }}
"""
_CUDA = """#define ADD(element, value) atomicAdd(&element, value)
extern "C" __global__ void run({fields}, int n) {{ {position} if (i < n && j < n) {{ {body} }} }}
"""


def _shape(grid):
    """The group and the number of groups, x first."""
    group = (256, 1) if len(grid) == 1 else (32, 8)
    return group, tuple(-(-count // size) for count, size in zip((*grid, 1), group, strict=False))


def _position(grid, x, y):
    return f"int i = int({x}), j = 0;" if len(grid) == 1 else f"int i = int({y}), j = int({x});"


def _element(argument):
    return "float" if argument.dtype == np.float32 else "int"


class Glsl(Spirula):
    """Dispatched by Spirula's Vulkan device, with nothing of its compiler."""

    def prepare(self, function, arguments, grid):
        named = sorted(
            zip(inspect.signature(function).parameters, arguments, strict=True),
            key=lambda pair: np.isscalar(pair[1]),
        )
        body, fields, packed = BODIES[function.__name__], "", b""
        for name, value in named:
            if np.isscalar(value):
                fields, packed = f"{fields} {_element(value)} {name};", packed + value.tobytes()
            else:
                body = body.replace(f"{name}[", f"{name}_.at_[")
                fields, packed = (
                    f"{fields} {_element(value)}s {name}_;",
                    packed + struct.pack("Q", value.address),
                )
        packed += struct.pack("i", grid[0])
        group, groups = _shape(grid)
        position = _position(grid, "gl_GlobalInvocationID.x", "gl_GlobalInvocationID.y")
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "kernel.comp")
            file.write_text(_GLSL.format(*group, fields=fields, position=position, body=body))
            program = Program(sp.load(file).spirv)
        interface = Interface(
            "main", "compute", 0, (*group, 1), ("1",) * 3, (), len(packed), "push", (), ()
        )
        return partial(self.device.load(program, interface).launch, packed, *groups, 1)


class CudaC:
    def __init__(self):
        import cupy

        self.cupy, self.put, self.get = cupy, cupy.asarray, cupy.asnumpy
        self.wait = cupy.cuda.Device().synchronize

    def prepare(self, function, arguments, grid):
        named = zip(inspect.signature(function).parameters, arguments, strict=True)
        fields = ", ".join(
            f"{_element(a)}{'' if np.isscalar(a) else '*'} {name}" for name, a in named
        )
        position = _position(grid, *(f"blockIdx.{k} * blockDim.{k} + threadIdx.{k}" for k in "xy"))
        source = _CUDA.format(fields=fields, position=position, body=BODIES[function.__name__])
        group, groups = _shape(grid)
        return partial(
            self.cupy.RawKernel(source, "run"), groups, group, (*arguments, np.int32(grid[0]))
        )

"""Draws the Mandelbrot set: python examples/mandelbrot.py [OUTPUT]"""

import sys

import numpy as np
from PIL import Image

import spirula as sp


@sp.kernel(float_type=np.float32)
def escape_times(counts, corner, step, limit):
    row, column = sp.global_id(0), sp.global_id(1)
    c = corner + complex(column * step, row * step)
    z, count = 0j, 0
    while count < limit and z.real * z.real + z.imag * z.imag <= 4:
        z = z * z + c
        count += 1
    counts[row, column] = count


def draw(height=800, limit=200):
    counts = np.empty((height, height * 5 // 4), np.int32)
    escape_times(counts, -2.25 - 1.2j, 2.4 / height, limit, grid=counts.shape)
    return counts


def main(output="mandelbrot.png"):
    counts = draw()
    shade = np.sqrt(counts % counts.max() / counts.max())
    colours = np.dstack([shade**2, shade, np.sqrt(shade)])
    Image.fromarray((255 * colours).astype(np.uint8)).save(output)
    print(f"wrote {output}")


if __name__ == "__main__":
    main(*sys.argv[1:])

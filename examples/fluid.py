"""Smoke in a box, by Stam's stable fluids: python examples/fluid.py [-o smoke.png]

A step is some fifty launches. They are recorded once, and replayed with one call.
"""

import argparse
import math
import time
from typing import NamedTuple

import numpy as np
from PIL import Image

import spirula as sp

kernel = sp.kernel(float_type=np.float32)


class Jet(NamedTuple):
    """A round source of smoke. Places are (row, column), as fractions of the box."""

    place: tuple[float, float]
    push: tuple[float, float]
    colour: tuple[float, float, float]


JETS = (
    Jet((0.9, 0.2), (-1.0, 0.55), (1.0, 0.35, 0.1)),
    Jet((0.9, 0.8), (-1.0, -0.5), (0.1, 0.55, 1.0)),
)


def at(field, y, x):
    """The nearest cell inside the box."""
    return field[min(max(y, 0), field.shape[0] - 1), min(max(x, 0), field.shape[1] - 1)]


def sample(field, y, x):
    row, column = math.floor(y), math.floor(x)
    down, across = y - row, x - column
    top = (1 - across) * at(field, row, column) + across * at(field, row, column + 1)
    bottom = (1 - across) * at(field, row + 1, column) + across * at(field, row + 1, column + 1)
    return (1 - down) * top + down * bottom


@kernel
def advect(velocity, field, moved):
    y, x = sp.global_id(0), sp.global_id(1)
    down, across = velocity[y, x]
    moved[y, x] = sample(field, y - down, x - across)


@kernel
def blow(jets, velocity, smoke):
    y, x = sp.global_id(0), sp.global_id(1)
    size = len(smoke)
    for jet in jets:
        if np.linalg.norm(np.array([y, x], np.float32) / size - np.array(jet.place)) < 0.03:
            velocity[y, x] = np.array(jet.push) * size / 128
            smoke[y, x] = jet.colour


@kernel
def measure_outflow(velocity, outflow):
    y, x = sp.global_id(0), sp.global_id(1)
    down = at(velocity, y + 1, x)[0] - at(velocity, y - 1, x)[0]
    across = at(velocity, y, x + 1)[1] - at(velocity, y, x - 1)[1]
    outflow[y, x] = (down + across) / 2


@kernel
def relax(pressure, outflow, better):
    y, x = sp.global_id(0), sp.global_id(1)
    around = sum(at(pressure, y + u, x + v) for u, v in ((-1, 0), (1, 0), (0, -1), (0, 1)))
    better[y, x] = (around - outflow[y, x]) / 4


@kernel
def push_back(moved, pressure, velocity):
    y, x = sp.global_id(0), sp.global_id(1)
    if 0 < y < len(velocity) - 1 and 0 < x < len(velocity) - 1:
        down = pressure[y + 1, x] - pressure[y - 1, x]
        across = pressure[y, x + 1] - pressure[y, x - 1]
        velocity[y, x] = moved[y, x] - np.array([down, across]) / 2
    else:
        velocity[y, x] = 0


def simulate(size, steps, sweeps=20, device=None):
    """The smoke's colour in each cell after some steps."""
    device, grid = sp.device(device), (size, size)
    velocity, moved = (device.zeros((*grid, 2), np.float32) for _ in range(2))
    smoke, carried = (device.zeros((*grid, 3), np.float32) for _ in range(2))
    pressure, better, outflow = (device.zeros(grid, np.float32) for _ in range(3))
    with device.record() as step:
        blow(JETS, velocity, smoke, grid=grid)
        advect(velocity, velocity, moved, grid=grid)
        advect(velocity, smoke, carried, grid=grid)
        smoke[...] = carried
        measure_outflow(moved, outflow, grid=grid)
        for _ in range(sweeps):
            relax(pressure, outflow, better, grid=grid)
            relax(better, outflow, pressure, grid=grid)
        push_back(moved, pressure, velocity, grid=grid)
    for _ in range(steps):
        step.run()
    return smoke.numpy()


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", "--output", default="smoke.png")
    parser.add_argument("--size", type=int, default=384)
    parser.add_argument("--steps", type=int, default=400)
    parser.add_argument("--device", help="cpu, vulkan or cuda; by default the best one")
    options = parser.parse_args(arguments)
    start = time.perf_counter()
    smoke = simulate(options.size, options.steps, device=options.device)
    print(f"{options.steps} steps in {time.perf_counter() - start:.2f} s, with compilation")
    Image.fromarray((255 * np.sqrt(smoke.clip(0, 1))).astype(np.uint8)).save(options.output)
    print(f"wrote {options.output}")


if __name__ == "__main__":
    main()

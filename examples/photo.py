"""Blurs a photograph and finds its edges: python examples/photo.py [INPUT] [-o edges.png]"""

import argparse
import math
import time

import numpy as np
from PIL import Image

import spirula as sp


def pixel(image, y, x):
    """Beyond its border, the picture repeats its outermost pixels."""
    height, width, _ = image.shape
    return image[min(max(y, 0), height - 1), min(max(x, 0), width - 1)]


@sp.kernel
def blur(source, weights, target, axis: sp.Const):
    y, x = sp.global_id(0), sp.global_id(1)
    colour = np.zeros(3, np.float32)
    for offset, weight in enumerate(weights, -(len(weights) // 2)):
        colour += weight * (pixel(source, y, x + offset) if axis else pixel(source, y + offset, x))
    target[y, x] = colour


def brightness(image, y, x):
    red, green, blue = pixel(image, y, x)
    return 0.299 * red + 0.587 * green + 0.114 * blue


@sp.kernel
def sobel(image, edges):
    y, x = sp.global_id(0), sp.global_id(1)
    across = down = 0
    for offset, weight in ((-1, 1), (0, 2), (1, 1)):
        across += weight * (
            brightness(image, y + offset, x + 1) - brightness(image, y + offset, x - 1)
        )
        down += weight * (
            brightness(image, y + 1, x + offset) - brightness(image, y - 1, x + offset)
        )
    # A float that is stored as an integer saturates, so strong edges stop at 255.
    edges[y, x] = math.sqrt(across * across + down * down)


def gaussian(sigma):
    radius = math.ceil(3 * sigma)
    weights = np.exp(-0.5 * (np.arange(-radius, radius + 1) / sigma) ** 2)
    return (weights / weights.sum()).astype(np.float32)


def filter_photo(photo, sigma=1.5, device=None):
    """The blurred picture and its edges. Everything in between stays on the device."""
    device = sp.device(device)
    grid = photo.shape[:2]
    weights = device.array(gaussian(sigma))
    rows, blurred = (device.empty(photo.shape, np.float32) for _ in range(2))
    edges = device.empty(grid, np.uint8)
    blur(device.array(photo), weights, rows, axis=1, grid=grid)
    blur(rows, weights, blurred, axis=0, grid=grid)
    sobel(blurred, edges, grid=grid)
    return blurred.numpy(), edges.numpy()


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("input", nargs="?", help="a picture; by default scikit-image's astronaut")
    parser.add_argument("-o", "--output", default="edges.png")
    parser.add_argument("--device", help="cpu, vulkan or cuda; by default the best one")
    options = parser.parse_args(arguments)
    if options.input:
        photo = np.asarray(Image.open(options.input).convert("RGB"))
    else:
        from skimage import data

        photo = data.astronaut()

    device = sp.device(options.device)
    for label in ("first run, with compilation", "second run"):
        start = time.perf_counter()
        blurred, edges = filter_photo(photo, device=device)
        print(f"{label}: {1000 * (time.perf_counter() - start):.1f} ms on {device.name}")
    panels = photo, blurred.round().astype(np.uint8), np.dstack([edges] * 3)
    Image.fromarray(np.hstack(panels)).save(options.output)
    print(f"wrote {options.output}: the photograph, its blur and its edges")


if __name__ == "__main__":
    main()

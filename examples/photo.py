"""Blurs a photograph and finds its edges: python examples/photo.py [INPUT] [-o edges.png]"""

import argparse
import math
import time

import numpy as np
from PIL import Image

import spirula as sp


@sp.kernel
def blur_rows(source, weights, target):
    """Beyond its border, the picture repeats its outermost pixels."""
    y, x = sp.global_id(0), sp.global_id(1)
    radius, last = len(weights) // 2, source.shape[1] - 1
    colour = np.zeros(3, np.float32)
    for k, weight in enumerate(weights):
        colour += weight * source[y, min(max(x + k - radius, 0), last)]
    target[y, x] = colour


@sp.kernel
def blur_columns(source, weights, target):
    y, x = sp.global_id(0), sp.global_id(1)
    radius, last = len(weights) // 2, source.shape[0] - 1
    colour = np.zeros(3, np.float32)
    for k, weight in enumerate(weights):
        colour += weight * source[min(max(y + k - radius, 0), last), x]
    target[y, x] = colour


def brightness(image, y, x):
    height, width, _ = image.shape
    red, green, blue = image[min(max(y, 0), height - 1), min(max(x, 0), width - 1)]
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
    blur_rows(device.array(photo), weights, rows, grid=grid)
    blur_columns(rows, weights, blurred, grid=grid)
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

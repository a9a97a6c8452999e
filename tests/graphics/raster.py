"""The model's rasteriser and colour block, for triangles that need no clipping."""

import numpy as np

from tests.graphics.driver import SIDE
from tests.graphics.scene import COLOR_FORMATS

# Rasterisers snap vertices to a grid, so they may differ on a pixel this close to an edge.
_MARGIN = 1 / 64
_PACKED = {
    "FP16_ABGR": ("f2", 1), "UNORM16_ABGR": ("u2", 65535), "SNORM16_ABGR": ("i2", 32767),
    "UINT16_ABGR": ("u2", 1), "SINT16_ABGR": ("i2", 1),
}  # fmt: skip


def _cross(first, second):
    return first[..., 0] * second[..., 1] - first[..., 1] * second[..., 0]


class Fragments:
    """A lane for each pixel of each quad that a triangle touches, in the triangles' order."""

    def __init__(self, triangles, wave):
        self.triangles = triangles
        clip = triangles[:, :, 0].view(np.float32).astype(float)
        screen = (clip[..., :2] / clip[..., 3:] + 1) * SIDE / 2
        quads = np.mgrid[:SIDE:2, :SIDE:2].reshape(2, -1).T
        pixels = (quads[:, None] + [[0, 0], [1, 0], [0, 1], [1, 1]]).reshape(-1, 2)
        starts, edges = (
            np.roll(screen, -1, axis=1),
            np.roll(screen, -2, axis=1) - np.roll(screen, -1, axis=1),
        )
        area = _cross(edges[:, 0], edges[:, 1])
        with np.errstate(all="ignore"):
            sides = _cross(edges[:, None], pixels[None, :, None] + 0.5 - starts[:, None])
            weights = sides / area[:, None, None]
            distance = (
                sides * np.sign(area)[:, None, None] / np.linalg.norm(edges, axis=2)[:, None]
            ).min(axis=2)
        self.certain = np.ones((SIDE, SIDE), bool)
        self.certain[*pixels[(abs(distance) < _MARGIN)[area != 0].any(axis=0)].T[::-1]] = False

        covered = distance > 0
        triangle, pixel = np.nonzero(
            np.repeat(covered.reshape(len(clip), -1, 4).any(axis=2), 4, axis=1)
        )
        self.present = np.arange(len(pixel) + -len(pixel) % wave) < len(pixel)
        self.triangle, pixel = (np.resize(part, len(self.present)) for part in (triangle, pixel))
        self.covered = covered[self.triangle, pixel] & self.present
        self.pixels, self.linear = pixels[pixel], weights[self.triangle, pixel]
        corners = clip[self.triangle]
        self.w = 1 / (self.linear / corners[..., 3]).sum(axis=1)
        self.perspective = self.linear / corners[..., 3] * self.w[:, None]
        self.depth = (self.linear * corners[..., 2] / corners[..., 3]).sum(axis=1)
        self.front = area[self.triangle] < 0

    def registers(self):
        """All of a PS's inputs, in the hardware's order, with one sample a pixel."""
        count = len(self.present)
        perspective, linear = (w[:, 1:].astype(np.float32) for w in (self.perspective, self.linear))
        position = (part.astype(np.float32) for part in (*self.pixels.T + 0.5, self.depth, self.w))
        nothing = np.zeros(count, np.uint32)
        return [
            *[perspective] * 3, np.zeros((count, 3), np.float32), *[linear] * 3, nothing, *position,
            self.front.astype(np.uint32), nothing, self.covered.astype(np.uint32), nothing,
        ]  # fmt: skip

    def parameters(self, flat):
        """For each lane, parameter, component and vertex. A flat one has the first vertex's."""
        values = self.triangles[self.triangle, :, 1:].transpose(0, 2, 3, 1).copy()
        values[:, flat] = values[:, flat, :, :1]
        return values.view(np.float32)

    def write(self, image, values, alive):
        """Later lanes overwrite earlier ones."""
        x, y = self.pixels[alive].T
        image[y, x] = values[alive]
        return image


def decode_color(words, export_format, attachment):
    """What an attachment keeps of exported words, before it rounds."""
    dtype, channels, unit = COLOR_FORMATS[attachment]
    kind, scale = _PACKED.get(export_format, (dtype, 1))
    values = np.ascontiguousarray(words).view(kind)[:, :channels]
    if unit == 1:
        return values.astype(dtype).astype(float)
    return np.clip(values / scale, -1 if dtype[0] == "i" else 0, 1)

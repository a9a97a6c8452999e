"""A pipeline to test, and the data that every draw uses."""

import re
from typing import NamedTuple

import numpy as np

FIRST_VERTEX, FIRST_INSTANCE = 3, 2
STRIDE = 32
# Words that transform feedback keeps of each vertex: the position, then each location.
CAPTURED_WORDS = 4 * 10
CORNERS = {
    "point_list": 1, "line_list": 2, "triangle_list": 3, "triangle_strip": 3,
    "line_list_with_adjacency": 4, "triangle_list_with_adjacency": 6,
}  # fmt: skip
# Each attachment format's dtype, channels, and the value that stands for 1.
COLOR_FORMATS = {
    "R32G32B32A32_SFLOAT": ("f4", 4, 1), "R32G32_SFLOAT": ("f4", 2, 1), "R32_UINT": ("u4", 1, 1),
    "R16G16B16A16_SFLOAT": ("f2", 4, 1), "R16G16B16A16_UNORM": ("u2", 4, 65535),
    "R16G16_SNORM": ("i2", 2, 32767), "R16G16_SINT": ("i2", 2, 1),
    "R8G8B8A8_UNORM": ("u1", 4, 255), "R8G8B8A8_UINT": ("u1", 4, 1),
}  # fmt: skip

_random = np.random.default_rng(9)
PUSHED = _random.random(32, np.float32)


def _levels(*shapes):
    return [_random.random((*shape, 4), np.float32) for shape in shapes]


# By binding: a buffer's contents, or an image's kind and levels, each (depth, height, width, 4).
BUFFERS = {binding: _random.random((4, 64), np.float32) for binding in (0, 1)}
IMAGES = {
    2: ("2D", _levels((1, 8, 4), (1, 4, 2), (1, 2, 1))),
    3: ("2D_ARRAY", _levels((3, 4, 4))),
    4: ("CUBE", _levels((6, 4, 4), (6, 2, 2))),
    5: ("3D", _levels((2, 4, 4))),
}


class Scene(NamedTuple):
    """`sources` is GLSL by suffix. `formats` are by location, and location 0 is a position."""

    sources: dict
    topology: str = "triangle_list"
    vertices: int = 150
    instances: int = 1
    patch_size: int = 3
    formats: tuple = ("R32G32B32A32_SFLOAT",) * 2
    per_instance: tuple = ()
    colors: tuple = ("R32G32B32A32_SFLOAT",)

    @property
    def state(self):
        attributes = {
            at: {
                "format": name,
                "stride": STRIDE,
                "rate": "instance" if at in self.per_instance else "vertex",
            }
            for at, name in enumerate(self.formats)
        }
        return {
            "vertex_formats": attributes,
            "color_formats": list(self.colors),
            "topology": "patch_list" if "tesc" in self.sources else self.topology,
            "patch_size": self.patch_size,
        }

    @property
    def tessellation(self):
        """The evaluation stage's layout qualifiers."""
        return re.search(r"layout\((.*)\) in;", self.sources["tese"])[1]

    def vertex_buffers(self):
        """Small primitives scattered over the viewport, and random data in each other format."""
        random, count = np.random.default_rng(3), FIRST_VERTEX + self.vertices + self.instances
        centers = np.repeat(random.uniform(-0.65, 0.65, (count, 2)), 6, axis=0)[:count]
        w = random.uniform(1, 2, (count, 1))
        corners = (centers + random.uniform(-0.3, 0.3, (count, 2)), random.random((count, 1)))
        buffers = [
            np.hstack([*(part * w for part in corners), w, np.zeros((count, 4))]).astype("f4")
        ]
        for name in self.formats[1:]:
            floats = re.search(r"(\d+)_SFLOAT", name)
            dtype = np.dtype(f"f{int(floats[1]) // 8}" if floats else "u1")
            # Small unsigned floats stay finite while their exponents are small.
            most = 1 if floats else 0x30 if "UFLOAT" in name else 256
            buffers.append((most * random.random((count, STRIDE // dtype.itemsize))).astype(dtype))
        return buffers

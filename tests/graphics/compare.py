"""Runs a scene on the model, and holds what comes out against lavapipe's."""

import re
from functools import cache

import numpy as np

import spirula as sp
from spirula.backends.llvm.amdgpu.chips import CHIPS
from tests.backends.llvm.support import load
from tests.graphics import lavapipe
from tests.graphics.gpu import Code, Gpu
from tests.graphics.scenes import SCENES

# A pixel may fall either way where a shader discards, or takes the nearest texel.
_MOST_WRONG_PIXELS = 2


@cache
def reference(name):
    return lavapipe.draw(SCENES[name])


def load_stages(scene):
    return sp.load(*(load(*item).spirv for item in scene.sources.items()))


def with_spirula(scene, chip, wave, **options):
    program = load_stages(scene).build(chip, wave=wave, state=scene.state, **options)
    described = program.extra["reflection"]
    codes = {
        s["stage"]: Code(program.extra["llvm"], s["symbol"], s)
        for s in described["hardware_shaders"]
    }
    return Gpu(scene, CHIPS[chip].generation, wave, codes, described["descriptors"])


def _columns(parameters):
    """For each word that transform feedback has too: its place there, and in the model's vertex."""
    places = [(k, k) for k in range(4)]
    for number, words in enumerate(parameters, 1):
        for component, word in enumerate(words):
            if found := re.fullmatch(r"location (\d+)\.(.)", word):
                places.append(
                    (4 + 4 * int(found[1]) + "xyzw".index(found[2]), 4 * number + component)
                )
    return np.array(places).T


def check_vertices(gpu, primitives, expected):
    corners = gpu.codes["GS"].facts["output_primitive_vertices"]
    assert len(primitives) * corners == len(expected) > 0, (len(primitives), len(expected))
    theirs, ours = _columns(gpu.codes["GS"].facts["parameters"])
    actual = np.reshape(primitives, (len(primitives), corners, -1))[..., ours]
    expected = expected.reshape(len(primitives), corners, -1)[..., theirs]

    def matches(words):
        """As floats, in which a small integer is so tiny that it must be equal."""
        size = abs(expected.view(np.float32))
        close = abs(words.view(np.float32) - expected.view(np.float32)) <= 1e-5 * np.maximum(
            size, 1
        )
        return ((words == expected) | (close & (size > 1e-30))).all(axis=(1, 2))

    # Feedback keeps a triangle's winding, but may start at any of its vertices.
    with np.errstate(invalid="ignore"):
        right = np.any(
            [matches(np.roll(actual, k, axis=1)) for k in range(3 if corners == 3 else 1)], axis=0
        )
    wrong = right.argmin()
    assert right.all(), (
        f"primitive {wrong}:\n{actual[wrong].view('f4')}\nnot\n{expected[wrong].view('f4')}"
    )


def check_pixels(gpu, triangles, expected):
    colors, depth, certain = gpu.run_pixels(triangles)
    assert (expected.depth[certain] != 0).sum() > 50, "the scene covers too little to tell"
    wrong = ~np.isclose(depth, expected.depth, atol=2e-3)
    for name, ours, theirs in zip(gpu.scene.colors, colors, expected.colors, strict=True):
        tolerance = 0 if name.endswith("INT") else 5e-3
        wrong |= ~np.isclose(ours, theirs, tolerance, tolerance).all(axis=2)
    places = np.argwhere(wrong & certain)
    shown = [
        (ours[*at], theirs[*at])
        for at in places[:2]
        for ours, theirs in zip([depth, *colors], [expected.depth, *expected.colors], strict=True)
    ]
    assert len(places) <= _MOST_WRONG_PIXELS, f"{len(places)} pixels differ: {shown}"


def check(name, gpu):
    primitives, expected = gpu.run_geometry(), reference(name)
    check_vertices(gpu, primitives, expected.vertices)
    if "PS" in gpu.codes and len(primitives[0]) == 3:
        check_pixels(gpu, primitives, expected)

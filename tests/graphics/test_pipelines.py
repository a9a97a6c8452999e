"""Pipelines on the wave model give lavapipe's vertices and pixels: first RADV's, then Spirula's."""

import re
from functools import cache

import pytest

from spirula.backends.llvm import toolchain
from spirula.backends.llvm.amdgpu.chips import CHIPS
from tests.backends.llvm.support import load
from tests.graphics import compare, radv
from tests.graphics.driver import shader_of
from tests.graphics.gpu import Code, Gpu
from tests.graphics.scenes import CALIBRATING, SCENES

CHIP_NAMES = ["gfx1030", "gfx1100"]


@cache
def compiled_by_radv(chip):
    jobs = [
        ([shader_of(load(*item)) for item in s.sources.items()], s.state)
        for s in CALIBRATING.values()
    ]
    return dict(zip(CALIBRATING, radv.compile_each(radv.Settings(chip, "llvm"), jobs), strict=True))


def radv_code(scene, name, text):
    """The kind of a hardware shader, and what RADV's driver would set up for it."""
    with toolchain.parse(text) as module:
        text = str(module)
    threads = int(re.search(r'"amdgpu-flat-work-group-size"="(\d+)', text)[1])
    has_geometry = "geom" in scene.sources
    facts = {
        "group": [threads],
        "user_sgprs": ["vertex_buffers", "base_vertex"] * ("Vertex" in name),
        "patches_per_group": threads // 3,
        "output_vertices": 3,
        "passthrough": not has_geometry,
        "needs_no_request": "sendmsg" not in text,
        "vertices_per_group": 64 if has_geometry else threads,
        "primitives_per_group": 24 if has_geometry else threads,
        "vertex_stride": 8 if has_geometry else 1,
        "output_primitive_vertices": 3,
        "parameters": [[f"location 0.{component}" for component in "xyzw"]],
        **(
            {"invocations": 2, "invocations_per_group": 2, "max_vertices": 4}
            if has_geometry
            else {}
        ),
    }
    if "Fragment" in name:
        facts = {
            "user_sgprs": ["set0"] * ("sampler2D" in scene.sources["frag"]),
            "parameters": [{"flat": False}],
            "color_exports": {"0": "FP16_ABGR" if "16" in scene.colors[0] else "32_ABGR"},
        }
    return re.search(r"amdgpu_(.s) ", text)[1].upper(), Code(text, "main", facts)


@pytest.mark.parametrize("chip", CHIP_NAMES)
@pytest.mark.parametrize("name", CALIBRATING)
def test_the_model_runs_radvs_code(name, chip):
    scene, (shaders, _) = SCENES[name], compiled_by_radv(chip)[name]
    codes = dict(radv_code(scene, found["name"], found["texts"]["LLVM IR"]) for found in shaders)
    descriptors = [{"set": 0, "binding": 2, "offset": 0, "stride": 96, "count": 1}]
    compare.check(name, Gpu(scene, CHIPS[chip].generation, 64, codes, descriptors))


@pytest.mark.parametrize(("chip", "wave"), [("gfx1030", 64), ("gfx1100", 32)])
@pytest.mark.parametrize("name", SCENES)
def test_spirulas_code_matches_lavapipe(name, chip, wave):
    compare.check(name, compare.with_spirula(SCENES[name], chip, wave))


@pytest.mark.parametrize(
    ("name", "chip", "wave"),
    [
        ("five stages", "gfx1030", 32),
        ("five stages", "gfx1100", 64),
        ("plain", "gfx1010", 32),
        ("groups that emit nothing", "gfx1010", 64),
    ],
)
def test_other_chips_and_wave_sizes(name, chip, wave):
    compare.check(name, compare.with_spirula(SCENES[name], chip, wave))


def test_robust_access_changes_nothing_that_was_in_range():
    name = "buffers and push constants"
    compare.check(name, compare.with_spirula(SCENES[name], "gfx1030", 32, robust=True))

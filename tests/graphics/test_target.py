"""What the graphics target writes and refuses, beyond what the model can run."""

import json
import re

import numpy as np
import pytest

import spirula as sp
from spirula.backends.llvm.amdgpu import elf
from spirula.targets.amdgpu import statistics
from tests import code_objects
from tests.backends.llvm.support import load
from tests.graphics.compare import load_stages
from tests.graphics.gpu import Code, Gpu
from tests.graphics.scene import BUFFERS
from tests.graphics.scenes import ON_TRIANGLES, RESOURCES, SCENES, frag, geom, glsl, vert
from tests.wave_model import memory
from tests.wave_model.waves import Waves, run_together

CHIPS = ["gfx1030", "gfx1100"]
FIVE_STAGES = SCENES["five stages"]
IMAGES = """
layout(binding = 0) uniform sampler2DShadow shadow;
layout(binding = 1) uniform samplerCubeArray cubes;
layout(binding = 2) uniform sampler2DMS samples;
layout(binding = 3) uniform samplerBuffer texels;
layout(binding = 4, r32ui) uniform uimage2D counts;
layout(binding = 5, rgba8) uniform imageBuffer canvas;
layout(binding = 6, input_attachment_index = 0) uniform subpassInput earlier;
layout(binding = 7) uniform texture2D pictures[4];
layout(binding = 8) uniform sampler filtering;
layout(binding = 9, rgba8) coherent uniform image2D shared_picture;
"""
# GLSL, and the instruction that it must become.
OPERATIONS = {
    "result.x = textureProj(shadow, color);": "image_sample_c ",
    "result = textureGatherOffset(shadow, color.xy, color.z, ivec2(1));": "image_gather4_c_lz_o",
    "result = textureGrad(cubes, color, color.xyz, color.zyx);": "image_sample_d ",
    "result.xy = textureQueryLod(cubes, color.xyz);": "image_get_lod",
    "result = texelFetch(samples, ivec2(color), gl_SampleID) * textureSamples(samples);": "2D_MSAA",
    "result = texelFetch(texels, textureSize(texels) - 1);": "buffer_load_format_xyzw",
    "result.x = imageAtomicCompSwap(counts, ivec2(color), 1, 2);": "image_atomic_cmpswap",
    "imageStore(canvas, 3, color);": "buffer_store_format_xyzw",
    "result = subpassLoad(earlier);": "image_load ",
    "result = texture(sampler2D(pictures[int(color.z)], filtering), color.xy, 1);": "sample_b",
    "result = interpolateAtSample(color, 2) + interpolateAtOffset(color, color.xy);": "quad_perm",
    "gl_FragDepth = color.x; gl_FragStencilRefARB = 3;": "exp mrtz v., v.",
    "gl_SampleMask[0] = gl_SampleMaskIn[0];": "exp mrtz v., v., v., off",
    "result = imageLoad(shared_picture, ivec2(color));": "image_load .* glc",
}
CAPTURING = vert("", "layout(location = 1, xfb_offset = 0) out float kept;")
SECOND_STREAM = geom("points", "points, max_vertices = 1", "EmitStreamVertex(1);")
BLENDING = frag("result = weight = color;", "layout(location = 0, index = 1) out vec4 weight;")
STENCIL = "#extension GL_ARB_shader_stencil_export : require\n"


def assembly(module, chip, **options):
    return module.compile(chip, text=True, **options).decode()


@pytest.mark.parametrize("chip", CHIPS)
def test_one_elf_has_a_symbol_for_each_hardware_shader(chip):
    module = load_stages(FIVE_STAGES)
    program = module.build(chip)
    listing = code_objects.disassemble(program.code)
    assert re.findall(r"<(\w+)>:", listing) == [
        f"_amdgpu_{kind}_main" for kind in ("hs", "gs", "ps")
    ]
    rows = statistics(program)
    assert [(row["stage"], row["name"]) for row in rows] == [
        ("HS", "vertex+tessellation_control"),
        ("GS", "tessellation_evaluation+geometry"),
        ("PS", "fragment"),
    ]
    assert [row["code_size"] for row in rows] == list(elf.function_sizes(program.code).values())
    shaders = json.loads(json.dumps(module.reflect(chip)))["hardware_shaders"]
    assert (
        shaders[0]["sgprs"]["s3"] == "merged_wave_info"
        and shaders[0]["sgprs"]["s8"] == "base_vertex"
    )
    assert shaders[2]["vgprs"] == {"v0": "perspective_center.i", "v1": "perspective_center.j"}
    assert rows[1]["lds"] >= sum(shaders[1]["lds"].values()) > 0


@pytest.mark.parametrize("suffix", FIVE_STAGES.sources)
def test_a_lone_stage_compiles_with_no_state(suffix):
    (row,) = statistics(load(suffix, FIVE_STAGES.sources[suffix]).build("gfx1100"))
    assert row["stage"] == {"tesc": "HS", "frag": "PS"}.get(suffix, "GS")


@pytest.mark.parametrize("chip", CHIPS)
def test_image_operations_become_the_hardwares(chip):
    body = "".join(f"{{ {text} total += result; }}\n" for text in OPERATIONS)
    text = assembly(
        load("frag", frag(f"vec4 total = color;{body} result = total;", STENCIL + IMAGES)), chip
    )
    assert [
        name for name in OPERATIONS.values() if not re.search(name.replace("v.", r"v\d+"), text)
    ] == []


def test_each_plane_of_a_descriptor_is_sampled():
    module = load(
        "frag", frag("result = texture(plain, color.xy) + texture(layers, color.xyz);", RESOURCES)
    )
    state = {"planes": {"0.2": 3}}
    assert assembly(module, "gfx1030", state=state).count("image_sample") == 4
    plain, layers = (
        d for d in module.reflect("gfx1030", state=state)["descriptors"] if d["binding"] in (2, 3)
    )
    assert plain["stride"] == layers["offset"] - plain["offset"] == 3 * 32 + 16


@pytest.mark.parametrize(
    ("chip", "wait"), [("gfx1030", "pops_exiting_wave_id"), ("gfx1100", "s_wait_event")]
)
def test_an_interlock_waits_before_its_accesses(chip, wait):
    more = """#extension GL_ARB_fragment_shader_interlock : require
layout(binding = 0) coherent buffer Counts { int count; };"""
    body = "beginInvocationInterlockARB(); count++; endInvocationInterlockARB();"
    text = assembly(load("frag", frag(body, more)), chip)
    assert text.index(wait) < re.search("buffer_load.* glc", text).start() < text.index(" done")


def test_descriptors_in_a_heap_are_as_far_apart_as_they_are_long():
    more = """#extension GL_EXT_descriptor_heap : require
#extension GL_EXT_nonuniform_qualifier : require
layout(descriptor_heap) uniform texture2D pictures[];
layout(descriptor_heap) uniform sampler samplers[];
layout(descriptor_heap) buffer Rows { vec4 first; } rows[];"""
    body = "result = texture(sampler2D(pictures[3], samplers[5]), color.xy) + rows[2].first;"
    text = assembly(load("frag", frag(body, more)), "gfx1100")
    offsets = re.findall(r"s_add\w+ .*, (0x\w+|\d+)\n", text)
    assert {int(offset, 0) for offset in offsets} == {3 * 32, 5 * 16, 2 * 16}


def test_a_second_source_of_blending_follows_the_colour():
    text = assembly(load("frag", BLENDING), "gfx1030", state={"color_formats": ["R32_SFLOAT"]})
    assert re.findall(r"exp (mrt\d) v\d+, off", text) == ["mrt0", "mrt1"]


def test_only_gfx10_1_waits_before_it_asks_for_room():
    module = load("vert", vert())
    assert re.search(r"s_barrier[\s\S]*MSG_GS_ALLOC_REQ", assembly(module, "gfx1010"))
    assert "s_barrier" not in assembly(module, "gfx1030")


def test_distances_and_the_layer_have_position_exports_of_their_own():
    body = (
        "gl_PointSize = 2; gl_Layer = 1; gl_ClipDistance[3] = position.x; gl_CullDistance[0] = 1;"
    )
    module = load(
        "vert",
        vert(body, "").replace(
            "460", "460\n#extension GL_ARB_shader_viewport_layer_array : require"
        ),
    )
    exports = re.findall(r"exp (pos.*)", re.sub(r"v\d+", "v", assembly(module, "gfx1100")))
    assert exports == [
        "pos0 v, v, v, v",
        "pos1 v, off, v, off",
        "pos2 v, v, v, v",
        "pos3 v, off, off, off done",
    ]


@pytest.mark.parametrize(("chip", "generation"), [("gfx1030", 10), ("gfx1100", 11)])
def test_a_compute_shader_with_state_is_a_cs(chip, generation):
    declarations = """layout(local_size_x = 8, local_size_y = 4) in;
layout(binding = 1) buffer Values { float values[]; };"""
    body = "values[gl_GlobalInvocationID.y * 8 + gl_LocalInvocationID.x] += gl_NumWorkGroups.y;"
    program = load("comp", glsl(declarations, body)).build(chip, state={})
    described = program.extra["reflection"]
    (shader,) = described["hardware_shaders"]
    code = Code(program.extra["llvm"], shader["symbol"], shader)
    gpu = Gpu(SCENES["plain"], generation, 32, {"CS": code}, described["descriptors"])
    gpu.user["group_count.y"] = 2
    y, x = np.divmod(np.arange(32, dtype=np.uint32), 8)
    lanes = [x | y << 10] if generation == 11 else [x, y, 0 * x]
    function, values = gpu.arguments(code, (), lanes, 32, after=(0, 1, 0))
    waves = Waves(gpu.programs[code.text], 32, x < 8, 0 * x, memory.garbage(1, 0), {})
    run_together(function, [(waves, values)])
    address = gpu.memory.bytes_at(gpu.user["set0"], 8).view(np.uint64)[0]
    result = gpu.memory.bytes_at(int(address), 256).view(np.float32)
    assert np.array_equal(result, BUFFERS[1][0] + np.repeat(np.float32([0, 2]), 32))


@pytest.mark.parametrize(
    ("sources", "chip", "state", "problem"),
    [
        ({"vert": vert()}, "gfx942", None, "compute-only chip"),
        ({"vert": vert()}, "gfx900", None, "pre-NGG"),
        ({"frag": frag()}, "gfx1201", None, "not supported on gfx1201"),
        ({"vert": CAPTURING}, "gfx1030", None, "streamout"),
        ({"frag": BLENDING}, "gfx1100", None, "dual-source blending"),
        ({"geom": SECOND_STREAM}, "gfx1030", None, "streamout"),
        ({"vert": vert(), "tese": ON_TRIANGLES}, "gfx1030", None, "both tessellation stages"),
        ({"vert": vert()}, "gfx1030", {"culling": True}, "unknown key 'culling'"),
        ({"vert": vert()}, "gfx1030", {"patch_size": 33}, "from 1 to 32"),
        ({"vert": vert()}, "gfx1030", {"vertex_formats": ["R9G9"]}, "unknown format 'R9G9'"),
        ({"vert": vert()}, "gfx1030", {"vertex_formats": ["R8G8B8A8_SRGB"]}, "not a format"),
        ({"vert": vert()}, "gfx1030", [], "must be a JSON object"),
    ],
)  # fmt: skip
def test_what_is_out_of_scope_is_refused_by_name(sources, chip, state, problem):
    module = sp.load(*(load(*item).spirv for item in sources.items()))
    with pytest.raises(sp.CompileError, match=problem):
        module.compile(chip, state=state)

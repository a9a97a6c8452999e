import json

import pytest

from spirula import spirv
from tests.spirv.samples import glsl


def entry_point(source, stage, **options):
    (found,) = json.loads(json.dumps(spirv.reflect(glsl(source, stage), **options)))["entry_points"]
    return found


def pick(items, *keys):
    return [tuple(item.get(key) for key in keys) for item in items]


COMPUTE = """
layout(local_size_x = 8, local_size_y_id = 3) in;
layout(constant_id = 7) const float gain = 0.5;
layout(constant_id = 2) const int count = -3;
struct Particle { vec3 position; float mass; };
layout(set = 1, binding = 0, std430) buffer Particles { uint n; Particle all[]; } particles;
layout(set = 0, binding = 4, std140) uniform Scene {
    float weights[2]; mat3 turn; layout(row_major) mat2x3 skew;
} scene;
layout(set = 0, binding = 1, rgba8) writeonly uniform image2D picture;
layout(set = 0, binding = 2) uniform usampler2DArray layers[3];
layout(push_constant) uniform Push { vec2 shift; layout(offset = 16) int steps; } push;
shared float tile[64];
void main() {
    tile[count + 3] = gain * scene.weights[1] + push.shift.x;
    particles.all[push.steps].mass = tile[1];
    imageStore(picture, ivec2(0), vec4(1));
}
"""


def test_compute_resources():
    found = entry_point(COMPUTE, "comp")
    assert (found["name"], found["stage"], found["group"]) == ("main", "compute", [8, 1, 1])
    assert pick(
        found["resources"], "name", "set", "binding", "kind", "count", "access", "used"
    ) == [
        ("picture", 0, 1, "storage_image", 1, "write", True),
        ("layers", 0, 2, "combined_image_sampler", 3, "read", False),
        ("scene", 0, 4, "uniform_buffer", 1, "read", True),
        ("particles", 1, 0, "storage_buffer", 1, "read_write", True),
    ]
    scene, particles = found["resources"][2:]
    assert pick(scene["members"], "name", "offset", "shape", "strides") == [
        ("weights", 0, [2], [16]),
        ("turn", 32, [3, 3], [16, 4]),
        ("skew", 80, [2, 3], [4, 16]),
    ]
    assert pick(particles["members"], "offset", "shape", "strides") == [
        (0, None, None),
        (16, [None], [16]),
    ]
    assert pick(particles["members"][1]["members"], "name", "offset", "size") == [
        ("position", 0, 12),
        ("mass", 12, 4),
    ]
    assert pick(found["arguments"], "name", "offset", "size") == [("shift", 0, 8), ("steps", 16, 4)]
    assert {(2, "int32", -3), (7, "float32", 0.5)} < set(
        pick(found["constants"], "id", "type", "default")
    )
    assert found["shared_bytes"] == 256


def test_constants_change_the_group():
    assert entry_point(COMPUTE, "comp", constants={3: 5})["group"] == [8, 5, 1]


@pytest.mark.parametrize(
    ("stage", "name", "layouts", "arrayed"),
    [
        ("vert", "vertex", "", ("", "")),
        ("tesc", "tessellation_control", "layout(vertices = 3) out;", ("[]", "[]")),
        ("tese", "tessellation_evaluation", "layout(triangles) in;", ("[]", "")),
        (
            "geom",
            "geometry",
            "layout(points) in; layout(points, max_vertices = 1) out;",
            ("[]", ""),
        ),
        ("frag", "fragment", "", ("", "")),
    ],
)
def test_inputs_and_outputs_of_each_stage(stage, name, layouts, arrayed):
    index = ["[gl_InvocationID]" if stage == "tesc" else "[0]" if a else "" for a in arrayed]
    source = f"""{layouts}
        layout(location = 2) in vec3 normal{arrayed[0]};
        layout(location = 1, component = 2) out float shade{arrayed[1]};
        void main() {{ shade{index[1]} = normal{index[0]}.x; }}"""
    found = entry_point(source, stage)
    assert found["stage"] == name
    assert pick(found["inputs"][:1], "name", "location", "type") == [("normal", 2, "float32")]
    assert found["inputs"][0]["shape"][-1] == 3
    assert pick(found["outputs"][:1], "name", "location", "component") == [("shade", 1, 2)]

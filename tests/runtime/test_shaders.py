"""Compute shaders on each device, against NumPy."""

import numpy as np
import pytest

import spirula as sp
from spirula.spirv.tables.enums import BuiltIn, Capability
from tests.spirv.samples import glsl
from tests.spirv.test_builder import start, triangular_numbers


def shader(source, group="local_size_x = 8", **options):
    return sp.load(glsl(f"layout({group}) in;\n{source}", **options))["main"]


def buffers(*declarations):
    return (
        "\n".join(
            f"layout(binding = {index}, std430) buffer B{index} {{ {declaration}; }};"
            for index, declaration in enumerate(declarations)
        )
        + "\n#define I gl_GlobalInvocationID.x\n"
    )


SAXPY = """
layout(set = 1, binding = 0) buffer Y { float y[]; };
layout(set = 0, binding = 3) readonly buffer X { float x[]; };
layout(push_constant) uniform Push { float a; uint count; };
void main() { uint i = gl_GlobalInvocationID.x; if (i < count) y[i] += a * x[i]; }
"""


def test_resources_come_in_set_and_binding_order_then_push_constants(device):
    x, y = np.arange(24, dtype=np.float32), np.ones(24, np.float32)
    shader(SAXPY)(x, y, 2.0, 21, grid=24)
    np.testing.assert_array_equal(y, np.where(x < 21, 1 + 2 * x, 1))


def test_device_arrays_views_and_strides(device):
    saxpy, x = shader(SAXPY), np.arange(48, dtype=np.float32)
    whole = device.zeros(48, np.float32)
    for _ in range(100):
        saxpy(device.array(x)[::2], whole[3:11], 1.0, 8, grid=8)
    np.testing.assert_array_equal(whole.numpy(), np.pad(100 * x[:16:2], (3, 37)))
    y = np.zeros(16, np.float32)
    saxpy(x[::-1], y[::2], 1.0, 8, grid=8)
    np.testing.assert_array_equal(y.reshape(8, 2), np.stack([x[:-9:-1], 0 * x[:8]], axis=1))


def test_a_module_from_the_builder_with_a_constant(device):
    values = np.zeros(8, np.uint32)
    sp.load(triangular_numbers())["main"](values, grid=8, constants={5: 3})
    np.testing.assert_array_equal(values, [3 * sum(range(i)) for i in range(8)])


def test_constants_size_groups_and_arrays(device):
    source = """
    layout(constant_id = 1) const int count = 2;
    layout(constant_id = 2) const bool flip = false;
    layout(constant_id = 3) const float gain = 1;
    shared float tile[gl_WorkGroupSize.x * count];
    void main() {
        uint l = gl_LocalInvocationID.x;
        for (int k = 0; k < count; k++) tile[l * count + k] = float(I) * gain + k;
        barrier();
        result[I] = tile[(flip ? gl_WorkGroupSize.x - 1 - l : l) * count + count - 1];
    }"""
    result = np.zeros(12, np.float32)
    launch = shader(buffers("float result[]") + source, "local_size_x_id = 0")
    launch(result, grid=12, constants={0: 4, 1: 3, "flip": True, 3: 0.5})
    np.testing.assert_array_equal(result, np.arange(12).reshape(3, 4)[:, ::-1].ravel() * 0.5 + 2)


@pytest.mark.parametrize("order", ["column_major", "row_major"])
def test_matrices_and_std140(device, order):
    source = f"""
    layout(binding = 0, std140, {order}) uniform U {{ float scales[2]; mat3 m; mat2x3 tall; }};
    layout(binding = 1, std430) buffer R {{ mat3 inverted; mat2x3 product; vec4 rest[4]; }};
    layout(push_constant) uniform Push {{ layout({order}) mat2 pushed; vec3 v; int column; }};
    void main() {{
        inverted = inverse(m);
        product = transpose(m) * tall * pushed * scales[1];
        rest[0] = vec4(v * m, determinant(m));
        rest[1] = vec4(m * v, m[column][2]);
        rest[2] = vec4(tall[column], outerProduct(v, v.xy)[1][2]);
    }}"""
    random = np.random.default_rng(1)
    m, tall, pushed, v = (random.uniform(-2, 2, shape) for shape in ((3, 3), (3, 2), (2, 2), 3))
    block = np.zeros((8, 4), np.float32)
    block[1, 0] = 3
    for first, matrix in ((2, m), (5, tall)):
        rows = matrix if order == "row_major" else matrix.T
        block[first : first + len(rows), : rows.shape[1]] = rows
    result = np.zeros((9, 4), np.float32)
    shader(source, "local_size_x = 1")(block, result, pushed.T, v, 1, grid=1)
    close = {"rtol": 1e-4, "atol": 1e-5}
    np.testing.assert_allclose(result[:3, :3].T, np.linalg.inv(m), **close)
    np.testing.assert_allclose(result[3:5, :3].T, m.T @ tall @ pushed * 3, **close)
    expected = [[*v @ m, np.linalg.det(m)], [*m @ v, m[2, 1]], [*tall[:, 1], v[2] * v[1]]]
    np.testing.assert_allclose(result[5:8], expected, **close)
    assert not result[:5, 3].any()


def test_structs_are_copied_between_layouts(device):
    source = """
    struct S { vec3 p; float w; float history[2]; };
    layout(binding = 0, std140) uniform U { S given[2]; };
    layout(binding = 1, std430) buffer R { uint count; S kept[]; };
    S saved;
    void save(uint i) { saved = given[i]; saved.history[i] += 100; }
    void main() { save(gl_GlobalInvocationID.x); kept[gl_GlobalInvocationID.x] = saved;
                  count = kept.length(); }"""
    given, result = np.arange(24, dtype=np.float32), np.zeros(4 + 8 * 3, np.float32)
    shader(source, "local_size_x = 2")(given, result, grid=2)
    assert result[:1].view(np.uint32) == 3
    expected = [0, 1, 2, 3, 104, 8, 0, 0, 12, 13, 14, 15, 16, 120, 0, 0]
    np.testing.assert_array_equal(result[4:20], expected)


def test_access_outside_a_buffer_reads_zeros_and_writes_nothing(device):
    source = buffers("int indices[]", "int data[]", "int seen[]") + (
        "void main() { int k = indices[I]; seen[I] = data[k]; data[k] = -1;atomicAdd(data[k], 0); }"
    )
    indices = np.array([0, 15, 16, 17, -1, -16, 1 << 20, 1 << 28], np.int32)
    whole, seen = device.array(np.full(192, 7, np.int32)), np.ones(8, np.int32)
    shader(source)(indices, whole[64:80], seen, grid=8)
    np.testing.assert_array_equal(seen, [7, 7, 0, 0, 0, 0, 0, 0])
    np.testing.assert_array_equal(np.flatnonzero(whole.numpy() != 7), [64, 79])


def test_a_buffer_shorter_than_its_block(device):
    launch = shader(
        buffers("int first; int rest[15]", "int seen[]") + "void main() { seen[I] = rest[14]; }"
    )
    for length, expected in ((16, 15), (4, 0), (0, 0)):
        seen = np.ones(8, np.int32)
        launch(np.arange(length, dtype=np.int32), seen, grid=8)
        assert (seen == expected).all()


def test_cpu_keeps_wild_indices_inside_local_and_shared_arrays():
    source = (
        buffers("int values[]")
        + """
    shared int tile[8];
    void main() {
        int own[4] = int[4](1, 2, 3, 4), k = values[I];
        tile[I] = 10; barrier();
        own[k] += 1; tile[k] = 10;
        values[I] = own[k] + tile[k];
    }"""
    )
    values = np.array([0, 3, 4, 8, -1, 1 << 30, -(1 << 31), 99999], np.int32)
    shader(source)(values, grid=8, device="cpu")
    np.testing.assert_array_equal(values, [12, 15, 10, 0, 0, 0, 0, 0])


def test_a_selected_pointer_stays_inside_the_buffers():
    b, _ = start()
    b.capabilities.add(Capability.VariablePointersStorageBuffer)
    uint = b.type_int(32, 0)
    block = b.struct({"values": b.array(uint, None)}, layout="std430")
    index = b.load(uint, b.access(b.builtin(BuiltIn.GlobalInvocationId), 0))
    far = b.i_mul(uint, index, b.uint(3))
    even, odd = (b.access(b.resource(block, 0, binding), 0, far) for binding in (0, 1))
    is_even = b.i_equal(b.type_bool(), b.bitwise_and(uint, index, b.uint(1)), b.uint(0))
    b.store(b.select(b.type_of(even), is_even, even, odd), b.i_add(uint, index, b.uint(1)))
    b.return_()
    memory = np.zeros((2, 32), np.uint32)
    sp.load(b.to_bytes())["main"](memory[0, :4], memory[1, :10], grid=8, device="cpu")
    assert {int(k): int(memory.flat[k]) for k in np.flatnonzero(memory)} == {0: 1, 35: 2, 41: 4}


def test_shared_memory_with_an_initialiser_starts_as_zeros_in_each_group(device):
    source = (
        "#extension GL_EXT_null_initializer : require\n"
        + buffers("int seen[]")
        + """
    shared int tile[21] = {};
    void main() { seen[I] = tile[I % 21]; barrier(); for (int k = 0; k < 21; k++) tile[k] = 9; }"""
    )
    seen = np.ones(8192, np.int32)
    shader(source)(seen, grid=8192)
    assert not seen.any()


def test_shared_blocks_are_the_same_memory(device):
    source = (
        "#extension GL_EXT_shared_memory_block : require\n"
        + buffers("float seen[]")
        + """
    shared Words { uint words[8]; };
    shared Pairs { vec2 pairs[4]; };
    void main() { words[I] = floatBitsToUint(float(I)); barrier(); seen[I] = pairs[I / 2].y; }"""
    )
    seen = np.zeros(8, np.float32)
    shader(source)(seen, grid=8)
    np.testing.assert_array_equal(seen, np.arange(8) | 1)


def test_an_array_of_buffers(device):
    source = """
    layout(binding = 0) buffer B { int values[]; } parts[3];
    void main() { uint g = gl_WorkGroupID.x;
                  parts[g].values[gl_LocalInvocationID.x] = int(g) + parts[g].values.length(); }"""
    parts = [np.zeros(8 + 4 * index, np.int32) for index in range(3)]
    shader(source)(parts, grid=24)
    assert [part.sum() for part in parts] == [8 * 8, 8 * 13, 8 * 18]


def test_a_device_address_in_the_push_constants(device):
    source = """#extension GL_EXT_buffer_reference : require
    layout(buffer_reference, std430) buffer Rows { layout(row_major) mat2 m; float values[]; };
    layout(push_constant) uniform Push { Rows rows; };
    void main() { rows.values[gl_GlobalInvocationID.x] *= rows.m[1][0]; }"""
    rows = device.array(np.arange(12, dtype=np.float32) + 1)
    shader(source)(rows, grid=8)
    np.testing.assert_array_equal(rows.numpy()[4:], 2 * np.arange(5, 13))


@pytest.mark.parametrize("channels", [3, 4])
def test_sampling_an_image_into_another(device, channels):
    source = """
    layout(binding = 0) uniform sampler2D source;
    layout(binding = 1, rgba32f) writeonly uniform image2D target;
    void main() {
        ivec2 p = ivec2(gl_GlobalInvocationID.xy);
        vec2 between = (vec2(p) + vec2(1, 0.5)) / textureSize(source, 0);
        imageStore(target, p, textureLod(source, between, 0));
    }"""
    picture = np.random.default_rng(2).integers(0, 256, (4, 8, channels), np.uint8)
    target = np.zeros((4, 8, 4), np.float32)
    sampler = sp.Sampler(addressing="repeat", filter="linear")
    shader(source)(sp.Image(picture), sampler, sp.Image(target), grid=(8, 4))
    expected = (picture / 255 + np.roll(picture, -1, axis=1) / 255) / 2
    np.testing.assert_allclose(target[..., :channels], expected, atol=1 / 255)
    assert (target[..., channels:] == 1).all()


def test_image_atomics_a_separate_sampler_and_reads_outside(device):
    source = """
    layout(binding = 0) uniform texture2D source;
    layout(binding = 1) uniform sampler how;
    layout(binding = 2, r32ui) uniform uimage2D counts;
    void main() {
        vec2 where = vec2(gl_GlobalInvocationID.x / 8.0 + 0.01, 0);
        float x = textureLod(sampler2D(source, how), where, 0).x;
        imageAtomicAdd(counts, ivec2(x, 0), 1 + imageLoad(counts, ivec2(-1, 9)).x);
    }"""
    values, counts = np.array([[0, 1, 1, 3, 3, 3, 50, 2]], np.float32), np.ones((2, 4), np.uint32)
    shader(source)(sp.Image(values), sp.Sampler(), sp.Image(counts), grid=8)
    np.testing.assert_array_equal(counts, [[2, 3, 2, 4], [1, 1, 1, 1]])


def test_an_array_of_images_with_an_index_that_varies(device):
    source = """#extension GL_EXT_nonuniform_qualifier : require
    layout(binding = 0) uniform sampler2D sources[];
    layout(binding = 1, r32i) uniform iimage2D totals[2];
    void main() {
        uint i = gl_GlobalInvocationID.x;
        float x = textureLod(sources[nonuniformEXT(i % 3)], vec2(0.5), 0).x;
        imageAtomicAdd(totals[nonuniformEXT(i / 4)], ivec2(0), int(x));
    }"""
    sources = [sp.Image(np.full((2, 2), 10**power, np.float32)) for power in range(3)]
    totals = np.zeros((2, 1, 1), np.int32)
    shader(source)(sources, list(map(sp.Image, totals)), grid=8)
    assert totals.ravel().tolist() == [112, 121]


def test_a_multisampled_image(device):
    source = """
    layout(binding = 0, r32i) uniform iimage2DMS samples;
    void main() {
        ivec2 p = ivec2(gl_GlobalInvocationID.xy);
        ivec4 scaled = imageLoad(samples, p, 1) * imageSamples(samples);
        imageStore(samples, p, 2, scaled + imageSize(samples).y);
    }"""
    samples = np.arange(3 * 8 * 4, dtype=np.int32).reshape(3, 8, 4)
    expected = samples.copy()
    expected[..., 2] = samples[..., 1] * 4 + 3
    shader(source)(sp.Image(samples), grid=(8, 3))
    np.testing.assert_array_equal(samples, expected)


X = np.zeros(8, np.float32)
FROZEN = np.broadcast_to(X, X.shape)


@pytest.mark.parametrize(
    ("arguments", "options", "error", "message"),
    [
        ((X, X), {}, TypeError, r"takes 4 arguments \(X, Y, a, count\)"),
        ((X, 1.0, 1.0, 8), {}, TypeError, "'Y' must be an array"),
        ((X, FROZEN, 1.0, 8), {}, ValueError, "'Y' is read-only"),
        ((X, X, 1.0, 0.5), {}, TypeError, "'count'"),
        ((X, X, 1.0, 1 << 32), {}, ValueError, "'count'"),
        ((X, X, "1", 8), {}, TypeError, "'a'"),
        ((X, X, 1.0, 8), {"grid": 9}, ValueError, "multiple of group"),
        ((X, X, 1.0, 8), {"group": 4}, ValueError, "shader's own"),
        ((X, X, 1.0, 8), {"constants": {4: 1}}, ValueError, "no constant 4"),
    ],
)
def test_wrong_arguments_name_the_parameter(arguments, options, error, message):
    with pytest.raises(error, match=message):
        shader(SAXPY)(*arguments, **{"grid": 8, "device": "cpu"} | options)


def test_what_a_device_lacks_never_reaches_its_driver():
    source = buffers("float x[]") + "shared float tile[1 << 20]; void main() { x[I] = tile[I]; }"
    with pytest.raises(sp.DeviceError, match="shared memory"):
        shader(source)(X, grid=8, device="vulkan")


def test_only_compute_shaders_launch():
    with pytest.raises(sp.CompileError, match="vertex"):
        sp.load(glsl("void main() { gl_Position = vec4(0); }", "vert"))["main"]

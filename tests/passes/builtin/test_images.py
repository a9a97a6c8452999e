"""Software images and samplers, against the formulas of OpenCL's specification."""

import numpy as np
import pytest

import spirula as sp
from tests.library.helpers import opencl

SAMPLE = (
    "global float4 *out, read_only image2d_t image, sampler_t sampler, global float2 *at",
    "out[i] = read_imagef(image, sampler, at[i]);",
)


def sampled(pixels, coordinates, addressing, linear):
    """The reference: a padded copy of the image, read at normalised coordinates."""
    mode = {"clamp": "constant", "repeat": "wrap", "mirrored_repeat": "symmetric"}
    padded = np.pad(pixels, ((40, 40), (40, 40), (0, 0)), mode.get(addressing, "edge"))
    position = coordinates.astype(float) * pixels.shape[1::-1] + 40 - 0.5 * linear
    (x, y), (u, v) = np.floor(position).astype(int).T, (position % 1 * linear).T[..., None]
    rows = [padded[y + k, x] * (1 - u) + padded[y + k, x + 1] * u for k in (0, 1)]
    return rows[0] * (1 - v) + rows[1] * v


def test_every_sampler(device, tmp_path):
    # A kernel keeps only a few variants, so the last samplers are chosen as it runs.
    kernel, generator = opencl(tmp_path, *SAMPLE), np.random.default_rng(0)
    pixels = generator.random((3, 5, 4), np.float32)
    at = generator.uniform(-2, 3, (200, 2)).astype(np.float32)
    out = np.zeros((200, 4), np.float32)
    for addressing in ("clamp", "repeat", "mirrored_repeat", "clamp_to_edge"):
        for filter in ("linear", "nearest"):
            sampler = sp.Sampler(True, addressing, filter)
            kernel(out, sp.Image(pixels), sampler, at, grid=200, group=8)
            expected = sampled(pixels, at, addressing, filter == "linear")
            np.testing.assert_allclose(out, expected, atol=1e-5, err_msg=f"{addressing} {filter}")


def test_wild_coordinates_stay_in_the_image(device, tmp_path):
    kernel = opencl(tmp_path, *SAMPLE)
    at = np.array([[np.nan, 0], [np.inf, -np.inf], [1e30, -1e30], [-1e-30, 3e9]], np.float32)
    surround = np.full((4, 4, 4), 9, np.float32)
    surround[1:3, 1:3] = 1
    out = np.zeros((4, 4), np.float32)
    for addressing in ("none", "repeat", "mirrored_repeat"):
        sampler = sp.Sampler(True, addressing, "linear")
        kernel(out, sp.Image(surround[1:3, 1:3]), sampler, at, grid=4, group=1)
        assert (out <= 1.001).all()


def test_formats_convert_on_reading_and_writing(device, tmp_path):
    kernel = opencl(
        tmp_path,
        "global float4 *out, read_only image2d_t source, write_only image2d_t target",
        """out[i] = read_imagef(source, border, (int2)(i - 1, 1));
           write_imagef(target, (int2)(i - 1, 0), out[i] * 2);""",
        "constant sampler_t border = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;",
    )
    formats = [("u1", 4), ("i1", 3), ("f2", 4), ("u2", 1), ("i2", 2), ("f4", 1), ("u1", 4)]
    for dtype, channels in formats:
        largest = np.iinfo(dtype).max if dtype[0] != "f" else 1
        values = np.linspace(-1 if dtype[0] != "u" else 0, 1, 3 * channels).reshape(3, channels)
        source = np.stack([values * 0, values * largest]).astype(dtype)
        target, out = np.zeros((2, 3, channels), dtype), np.zeros((5, 4), np.float32)
        kernel(out, sp.Image(source.squeeze()), sp.Image(target[:1]), grid=5, group=1)
        expected = np.zeros((5, 4), np.float32)
        expected[:, 3] = channels < 4
        expected[1:4, :channels] = source[1] / largest
        np.testing.assert_array_equal(out, expected, err_msg=dtype)
        doubled = 2 * source[1].astype(float)
        doubled = doubled if largest == 1 else doubled.clip(-largest, largest)
        np.testing.assert_array_equal(target, [doubled, 0 * doubled], err_msg=dtype)


def test_integer_volumes_layers_and_queries(device, tmp_path):
    kernel = opencl(
        tmp_path,
        "global int4 *out, read_only image3d_t volume, write_only image1d_array_t rows",
        """out[0] = read_imagei(volume, (int4)(3, 2, 1, 0));
           out[1] = get_image_dim(volume);
           out[2] = (int4)(get_image_array_size(rows), get_image_channel_order(volume) == CLK_RG,
                           get_image_channel_data_type(rows) == CLK_SIGNED_INT8, 0);
           write_imagei(rows, (int2)(4, 1), (int4)(300));""",
    )
    volume = np.arange(-48, 0, dtype=np.int16).reshape(2, 3, 4, 2)
    rows, out = np.zeros((2, 5), np.int8), np.zeros((3, 4), np.int32)
    kernel(out, sp.Image(volume), sp.Image(rows), grid=1, group=1)
    assert out.tolist() == [[-2, -1, 0, 1], [4, 3, 2, 0], [2, 1, 1, 0]]
    assert rows.tolist() == [[0] * 5, [0, 0, 0, 0, 127]]


def test_shader_images_on_cpu(tmp_path):
    path = tmp_path / "shader.comp"
    path.write_text("""#version 450
        layout(local_size_x = 4) in;
        layout(binding = 0) buffer Results { vec4 results[]; };
        layout(binding = 1) uniform texture2D picture;
        layout(binding = 2) uniform sampler smooth_;
        layout(binding = 3, r32i) uniform iimage2D counts;
        #define BOTH sampler2D(picture, smooth_)
        void main() {
            results[0] = textureLodOffset(BOTH, vec2(0.25, 0.5), 0, ivec2(1, 0));
            results[1] = texelFetchOffset(BOTH, ivec2(0, 1), 0, ivec2(2, 0));
            results[2] = textureGather(BOTH, vec2(0.25, 0.5), 2);
            imageAtomicAdd(counts, ivec2(gl_GlobalInvocationID.x % 3, 0), 5);
        }""")
    pixels = np.random.default_rng(0).random((2, 4, 4), np.float32)
    out, counts = np.zeros((3, 4), np.float32), np.zeros((2, 2), np.int32)
    sampler = sp.Sampler(normalized=True, filter="linear")
    sp.load(path)["main"](out, sp.Image(pixels), sampler, sp.Image(counts), grid=4, device="cpu")
    expected = [pixels[:, 1:3].mean((0, 1)), pixels[1, 2], pixels[[1, 1, 0, 0], [0, 1, 1, 0], 2]]
    np.testing.assert_allclose(out, expected, rtol=1e-6)
    assert counts.tolist() == [[10, 5], [0, 0]]


def test_wrong_images_and_samplers_are_refused(device, tmp_path):
    with pytest.raises(TypeError, match="float64"):
        sp.Image(np.zeros((2, 2)))
    with pytest.raises(ValueError, match="shape"):
        sp.Image(np.zeros((0, 2), np.float32))
    with pytest.raises(ValueError, match="addressing"):
        sp.Sampler(addressing="wrap")
    out, five_channels = np.zeros((1, 4), np.float32), sp.Image(np.zeros((2, 2, 5), np.float32))
    with pytest.raises(ValueError, match="4 channels"):
        opencl(tmp_path, *SAMPLE)(out, five_channels, sp.Sampler(), out, grid=1, group=1)

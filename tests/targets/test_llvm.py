"""The `llvm` target, judged by LLVM's verifier and by Khronos's translator."""

import re
import subprocess

import numpy as np
import pytest

import spirula as sp
from scripts import tools
from spirula.backends.llvm import toolchain
from tests.backends.llvm.support import load
from tests.conftest import spirv_val

BUILT_INS = """
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
constant sampler_t nearest = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;

__attribute__((reqd_work_group_size(4, 2, 1), vec_type_hint(float4)))
kernel void k(global float *x, const global uint *restrict u, global half *h, global int4 *o,
              read_only image2d_t picture, write_only image3d_t volume, sampler_t sampler) {
    float4 whole, v = vload4(get_global_id(0), x) + vload_half4(0, h);
    int4 exponent;
    v += read_imagef(picture, sampler, (int2)1) + read_imagef(picture, nearest, v.xy);
    write_imageui(volume, (int4)0, read_imageui(picture, (int2)0));
    v += fract(v, &whole) + frexp(v, &exponent) + convert_float4_rtp(as_uint4(o[2]));
    vstore_half4_rtz(v + whole, 1, h);
    o[0] = isnan(v) + any(o[1]) + convert_int4_sat_rte(v) + exponent + get_image_width(picture);
    atomic_min((global uint *)o, min(u[0], u[1]));
    barrier(CLK_LOCAL_MEM_FENCE);
    x[0] = dot(v, v) + work_group_reduce_add(v.x) + sub_group_reduce_max(u[3]) + get_work_dim();
}
"""
INTEL = """
#define BUILT_IN __attribute__((overloadable))
uint2 BUILT_IN intel_sub_group_block_read2(const global uint *);
uint2 BUILT_IN intel_sub_group_block_read2(read_only image2d_t, int2);
uint2 BUILT_IN intel_sub_group_media_block_read_ui2(int2, int, int, read_only image2d_t);
uint2 BUILT_IN intel_sub_group_shuffle_xor(uint2, uint);
void BUILT_IN intel_sub_group_block_write2(global uint *, uint2);
void BUILT_IN intel_sub_group_block_write2(write_only image2d_t, int2, uint2);

kernel void k(global uint *x, read_only image2d_t picture, write_only image2d_t canvas) {
    uint2 block = intel_sub_group_block_read2(x) + intel_sub_group_block_read2(picture, (int2)0);
    block += intel_sub_group_media_block_read_ui2((int2)0, 4, 2, picture);
    intel_sub_group_block_write2(x, intel_sub_group_shuffle_xor(block, x[0]));
    intel_sub_group_block_write2(canvas, (int2)1, block);
}
"""
FRAGMENT = """#version 450
layout(location = 1) flat in int layer;
layout(location = 0) out vec4 color;
layout(set = 2, binding = 3) uniform sampler2DArrayShadow shadows[2];
layout(binding = 0) buffer Rows { mat2 turn; float values[]; };
void main() {
    if (values.length() < layer) discard;
    color.xy = turn * dFdx(gl_FragCoord.xy);
    color.zw = vec2(texture(shadows[layer], gl_FragCoord), sin(values[0]));
}
"""


def run(program, *arguments, input):
    done = subprocess.run([tools.find(program), *arguments], input=input, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


def by_khronos(bitcode):
    return run("llvm-spirv-19", "--spirv-ext=+all", "-", "-o", "-", input=bitcode)


def built_ins(text):
    return set(re.findall(rb"declare .*@(_Z\w+)", text))


@pytest.mark.parametrize("source", [BUILT_INS, INTEL], ids=["core", "intel"])
def test_built_ins_have_the_names_that_khronos_gives_them(source, tmp_path):
    binary, path = load("cl", source).compile("opencl"), tmp_path / "k.spv"
    path.write_bytes(binary)
    bitcode = run("llvm-spirv-19", "-r", "--spirv-target-env=SPV-IR", path, "-o", "-", input=b"")
    theirs = built_ins(run("llvm-dis-19", input=bitcode))
    # It writes `Any` with a vector of bytes, but makes valid SPIR-V only from one of bools.
    theirs = {name.replace(b"AnyDv4_c", b"AnyDv4_b") for name in theirs}
    ours = sp.load(binary).compile("llvm")
    assert built_ins(ours) == theirs and len(theirs) > 5
    spirv_val(by_khronos(run("llvm-as-19", input=ours)), "spv1.6")


def test_bitcode_keeps_kernel_metadata_and_goes_back_to_spirv():
    bitcode = load("cl", BUILT_INS).compile("llvm", text=False)
    listing = run("spirv-dis", input=by_khronos(bitcode)).decode()
    for expected in ("LocalSize 4 2 1", "VecTypeHint", "FuncParamAttr NoAlias", "ConstantSampler"):
        assert expected in listing


@pytest.mark.parametrize("text", [True, False])
def test_a_python_kernel_runs_after_a_trip_through_llvm(text):
    @sp.kernel
    def scale(x):
        i = sp.global_id(0)
        x[i] = x[i] * 3 + i // 2

    x = np.arange(256, dtype=np.int32)
    module = scale.module(x, grid=256)
    code, (entry,) = module.compile("llvm", text=text), module.reflect("llvm")["entry_points"]
    report = np.zeros(1 << 20, np.uint8)
    values = {"x": x, "report": report, "base[0]": 0}
    arguments = [values.get(argument["name"], 256) for argument in entry["arguments"]]
    sp.load(code)["scale"](*arguments, grid=256, device="cpu")
    assert x.tolist() == [3 * i + i // 2 for i in range(256)]


def test_lines_survive():
    @sp.kernel
    def fill(x):
        x[sp.global_id(0)] = 7

    code = fill.module(np.zeros(4), grid=4).compile("llvm").decode()
    toolchain.parse(code).close()
    node = re.search(r"store double .*!dbg (!\d+)", code)[1]
    line = test_lines_survive.__code__.co_firstlineno + 3
    assert f"{node} = !DILocation(line: {line}," in code and __file__ in code


def test_a_shader_keeps_its_interface_in_metadata():
    code = load("frag", FRAGMENT).compile("llvm").decode()
    toolchain.parse(code).close()

    def decorations(name):
        (listed,) = re.findall(
            rf"^@{name} = external .*!spirv.Decorations (!\d+)", code, re.MULTILINE
        )
        nodes = dict(re.findall(r"^(!\d+) = !\{(.*)\}", code, re.MULTILINE))
        return {nodes[node].replace("i32 ", "") for node in nodes[listed].split(", ")}

    assert decorations("layer") == {"14", "30, 1"}
    assert decorations("shadows") == {"33, 3", "34, 2"}
    assert 'target("spirv.SampledImage", float, 1, 1, 1, 0, 1, 0, 0)' in code
    for name in ("Kill", "DPdx", "glsl_Sin", "ArrayLength", "ImageSampleDrefImplicitLod_Rfloat"):
        assert len(re.findall(rf"^declare .*__spirv_{name}", code, re.MULTILINE)) == 1

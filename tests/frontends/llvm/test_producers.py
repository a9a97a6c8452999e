"""Kernels from CUDA C, HIP, D and HLSL, each through its own compiler."""

import subprocess

import numpy as np
import pytest

import spirula as sp
from scripts import tools
from tests.frontends.llvm.programs import compiled

CUDA = ("clang-22", "-x", "cuda", "--cuda-device-only", "--cuda-gpu-arch=sm_70", "-nocudainc")
CUDA += ("-nocudalib", "--cuda-feature=+ptx70", "-S", "-emit-llvm")
HIP = ("clang-22", "-x", "hip", "--offload-device-only", "--offload-arch=gfx1100", "-nogpuinc")
HIP += ("-nogpulib", "-S", "-emit-llvm")
PRELUDE = """
#define __global__ extern "C" __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#ifdef __HIP__
#define THREAD __builtin_amdgcn_workitem_id_x()
#define BLOCK __builtin_amdgcn_workgroup_id_x()
#define WIDTH __builtin_amdgcn_workgroup_size_x()
#define __syncthreads() \\
    __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup"), __builtin_amdgcn_s_barrier()
#else
#include <__clang_cuda_builtin_vars.h>
#define THREAD threadIdx.x
#define BLOCK blockIdx.x
#define WIDTH blockDim.x
#endif
"""
SUMS = """
struct Affine { float scale, bias; };
__constant__ float signs[2] = {1, -1};

__device__ __attribute__((noinline)) void add(float *total, const float *part) { *total += *part; }

__global__ void sums(const float *x, float *out, Affine f, int *count) {
    __shared__ float tile[64];
    int t = THREAD;
    float own = f.bias;
    add(&own, x + BLOCK * WIDTH + t);
    tile[t] = __builtin_fabsf(own) * f.scale * signs[t % 2];
    for (int step = WIDTH / 2; step; step /= 2) {
        __syncthreads();
        if (t < step) add(tile + t, tile + t + step);
    }
    if (t == 0) out[BLOCK] = tile[0];
    __atomic_fetch_add(count, 1, __ATOMIC_RELAXED);
}
"""


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("compiler", [CUDA, HIP], ids=["nvptx", "amdgpu"])
def test_block_sums(device, compiler, level):
    x = np.random.default_rng(0).integers(-9, 9, (3, 64)).astype(np.float32)
    out, count = np.zeros(3, np.float32), np.zeros(1, np.int32)
    affine = np.array([(2, 1)], "f4,f4")[0]
    module = sp.load(compiled(PRELUDE + SUMS, *compiler, level))
    module.compile("opencl")
    module["sums"](x, out, affine, count, grid=192, group=64)
    np.testing.assert_array_equal(out, (abs(x + 1) * 2 * np.tile([1, -1], 32)).sum(axis=1))
    assert count[0] == 192


def test_dynamic_shared_memory_libdevice_and_printf(device, capsys):
    source = """
    extern "C" __device__ float __nv_expf(float);
    extern "C" __device__ int printf(const char *, ...);
    __global__ void reverse(float *x) {
        extern __shared__ float staged[];
        staged[THREAD] = __nv_expf(x[THREAD]);
        __syncthreads();
        x[THREAD] = staged[WIDTH - 1 - THREAD];
        if (THREAD == 0) printf("%d of %lld: %.1f\\n", THREAD, 1ll << 40, x[0]);
    }"""
    x = np.arange(4, dtype=np.float32)
    sp.load(compiled(PRELUDE + source, *CUDA, "-O2"))["reverse"](x, sp.Local(16), grid=4, group=4)
    np.testing.assert_allclose(x, np.exp([3, 2, 1, 0]), rtol=1e-6)
    assert capsys.readouterr().out == f"0 of {1 << 40}: 20.1\n"


def test_warp_shuffles_need_32_lanes():
    source = """__global__ void total(int *x) {
        int v = x[THREAD];
        for (int step = 8; step; step /= 2) v += __nvvm_shfl_sync_down_i32(~0u, v, step, 0x101f);
        x[THREAD] = __nvvm_shfl_sync_idx_i32(~0u, v, 0, 0x101f)
            + __nvvm_vote_ballot_sync(~0u, THREAD == 5);
    }"""
    x = np.arange(32, dtype=np.int32)
    sp.load(compiled(PRELUDE + source, *CUDA, "-O2"))["total"](x, grid=32, group=32, device="cpu")
    assert x.tolist() == [sum(range(16)) + 32] * 16 + [sum(range(16, 32)) + 32] * 16


def test_d_through_ldc(device, tmp_path):
    (tmp_path / "mirror.d").write_text("""
    @compute(CompileFor.deviceOnly) module mirror;
    import ldc.dcompute;
    pragma(mangle, "llvm.nvvm.read.ptx.sreg.tid.x") extern(C) uint thread();
    pragma(mangle, "llvm.nvvm.barrier0") extern(C) void barrier();
    @kernel extern(C) void flip(GlobalPointer!float x, SharedPointer!float staged, float gain) {
        staged[thread()] = x[thread()] * gain;
        barrier();
        x[thread()] = staged[7 - thread()];
    }""")
    command = [tools.find("ldc2"), "-mdcompute-targets=cuda-500", "-O", "-c", "-output-ll"]
    subprocess.run([*command, "-output-bc", "mirror.d"], cwd=tmp_path, check=True)
    for suffix in ("ll", "bc"):
        x = np.arange(8, dtype=np.float32)
        sp.load(tmp_path / f"kernels_cuda500_64.{suffix}")["flip"](
            x, sp.Local(32), 2.0, grid=8, group=8
        )
        assert x.tolist() == [14, 12, 10, 8, 6, 4, 2, 0]


HLSL = """
typedef vector<unsigned, 3> uint3;
typedef vector<float, 2> float2;
struct Item { int key; float2 place; };
struct Push { unsigned count; float bias; };
[[vk::binding(0, 1)]] RWStructuredBuffer<Item> items;
[[vk::binding(2, 0)]] StructuredBuffer<float> x;
cbuffer Settings : register(b1) { float gain; float steps[2]; };
[[vk::push_constant]] Push push;
[[vk::constant_id(7)]] const int offset = 100;
groupshared float tile[8];

[numthreads(8, 1, 1)]
void main(uint3 id : SV_DispatchThreadID, unsigned lane : SV_GroupIndex) {
    tile[lane] = __builtin_hlsl_elementwise_saturate(x[id.x]);
    __builtin_hlsl_group_memory_barrier_with_group_sync();
    if (id.x >= push.count) return;
    items[id.x].key = id.x + offset;
    items[id.x].place = float2(tile[7 - lane] * gain, steps[lane % 2] + push.bias);
}
"""


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_hlsl_through_clang(device, level):
    triple = "spirv1.6-unknown-vulkan1.3-compute"
    flags = ("-cc1", "-triple", triple, "-x", "hlsl", "-hlsl-entry", "main", "-emit-llvm", level)
    module = sp.load(compiled(HLSL, "clang-22", *flags))
    module.compile("vulkan")
    x = np.linspace(-1, 2, 16, dtype=np.float32)
    settings = np.array([4, 0, 0, 0, 10, 0, 0, 0, 20], np.float32)
    items = np.zeros(16, [("key", "i4"), ("place", "2f4")])
    module["main"](settings, x, items, 15, 0.5, grid=16, constants={7: 50})
    assert items["key"].tolist() == [*range(50, 65), 0]
    mirrored = np.clip(x, 0, 1).reshape(2, 8)[:, ::-1].ravel()
    np.testing.assert_array_equal(items["place"][:15, 0], mirrored[:15] * 4)
    assert items["place"][:4, 1].tolist() == [10.5, 20.5, 10.5, 20.5]


@pytest.mark.parametrize("flag", ["", "i1 false, "], ids=["llvm 22", "llvm 21"])
def test_arguments_in_a_buffer_as_ldc_passes_them_for_vulkan(flag):
    """No packaged LDC has that target. Its wrapper reads addresses from a buffer of structs."""
    buffer = 'target("spirv.VulkanBuffer", [0 x {i64, float}], 12, 0)'
    text = f"""target triple = "spirv1.6-unknown-vulkan1.3-compute"
    @name = private constant [5 x i8] c"args\\00"
    declare {buffer} @llvm.spv.resource.handlefrombinding(
      i32, i32, i32, i32, {flag.replace(" false", "")}ptr)
    declare ptr addrspace(11) @llvm.spv.resource.getpointer({buffer}, i32)
    define spir_func void @fill(ptr addrspace(1) %x, float %value) {{
      %i = call i32 @llvm.spv.thread.id.i32(i32 0)
      %p = getelementptr float, ptr addrspace(1) %x, i32 %i
      store float %value, ptr addrspace(1) %p
      ret void
    }}
    define spir_kernel void @fill_kernel() "hlsl.shader"="compute" "hlsl.numthreads"="4,1,1" {{
      %h = call {buffer} @llvm.spv.resource.handlefrombinding(
        i32 0, i32 0, i32 1, i32 0, {flag}ptr @name)
      %p = call ptr addrspace(11) @llvm.spv.resource.getpointer({buffer} %h, i32 0)
      %arguments = load {{i64, float}}, ptr addrspace(11) %p
      %address = extractvalue {{i64, float}} %arguments, 0
      %x = inttoptr i64 %address to ptr addrspace(1)
      %value = extractvalue {{i64, float}} %arguments, 1
      call spir_func void @fill(ptr addrspace(1) %x, float %value)
      ret void
    }}"""
    module, x = sp.load(text.encode()), np.zeros(8, np.float32)
    module.compile("vulkan")
    arguments = np.array([(x.ctypes.data, 2.5)], np.dtype("u8,f4", align=True))
    module["fill_kernel"](arguments, grid=8, device="cpu")
    assert x.tolist() == [2.5] * 8

"""OpenCL C through real compilers."""

import numpy as np
import pytest

import spirula as sp
from spirula import ir
from spirula.frontends.llvm import translate
from spirula.frontends.llvm.mangling import demangle
from spirula.spirv.tables.enums import Decoration, ExecutionMode, FunctionParameterAttribute
from tests.frontends.llvm.programs import TYPED_POINTERS, opencl

COMPILERS = {
    "-O0": (["-O0"], {}),
    "-O3 -g": (["-O3", "-g"], {}),
    "spir": ([], {"triple": "spir"}),
    "generic": (["-O0", "-cl-std=CL2.0"], {}),
    "typed -O0": (["-O0", "-S"], {"clang": TYPED_POINTERS}),
    "typed -O2": ([], {"clang": TYPED_POINTERS}),
}
each_compiler = pytest.mark.parametrize(("options", "keywords"), COMPILERS.values(), ids=COMPILERS)

MIXED = """
typedef struct { char step; float8 weights; int limit; } Settings;
constant int primes[] = {2, 3, 5, 7};

int collatz(int n, int *peak) {
    int steps = 0;
    if (n & 1) goto odd;
    while (n != 1) {
        for (; n % 2 == 0; steps++) n /= 2;
    odd:
        if (n == 1) break;
        *peak = max(*peak, n = 3 * n + 1), steps++;
    }
    return steps;
}

float spoil(Settings s) { s.weights *= 2; return s.weights.s7; }

kernel void mixed(global int4 *out, Settings s, local int *ring) {
    int i = get_global_id(0), lane = get_local_id(0), peak = 0, total = 0;
    ring[lane] = collatz(i + 1, &peak);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < s.limit; k++) {
        switch ((i + k) % 4) {
            case 0: continue;
            case 1: total += s.step;
            default: total += primes[k % 4];
        }
    }
    float weight = spoil(s) + s.weights.s7;
    out[i] = (int4)(ring[(lane + 1) % get_local_size(0)], peak, total, convert_int(weight));
}
"""


def collatz(n):
    steps, peak = 0, 0
    while n != 1:
        steps, (n, peak) = steps + 1, (3 * n + 1, max(peak, 3 * n + 1)) if n % 2 else (n // 2, peak)
    return steps, peak


@each_compiler
def test_control_flow_structs_and_local_memory(device, options, keywords):
    layout = {"names": ["step", "weights", "limit"], "formats": ["i1", "8f4", "i4"]}
    dtype = np.dtype({**layout, "offsets": [0, 32, 64], "itemsize": 96})
    settings, out = np.array([(-3, np.arange(8), 7)], dtype)[0], np.zeros((32, 4), np.int32)
    module = sp.load(opencl(MIXED, *options, **keywords))
    module.compile("opencl")
    module["mixed"](out, settings, sp.Local(32), grid=32, group=8)
    for i, row in enumerate(out.tolist()):
        total = sum((2, 3, 5, 7)[k % 4] - 3 * ((i + k) % 4 == 1) for k in range(7) if (i + k) % 4)
        assert row == [collatz(i - i % 8 + (i + 1) % 8 + 1)[0], collatz(i + 1)[1], total, 21]


HANDLES = """
constant sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

__attribute__((noinline)) float4 fetch(image2d_t image, sampler_t sampler, int2 place) {
    return read_imagef(image, sampler, place);
}

kernel void shift(image2d_t source, write_only image2d_t target, global const float *gains) {
    local float staged[4];
    event_t copies[2];
    for (int k = 0; k < 2; k++)
        copies[k] = async_work_group_copy(staged + 2 * k, gains + 2 * k, 2, 0);
    wait_group_events(2, copies);
    int2 place = (int2)(get_global_id(0), get_image_height(source) - 1);
    write_imagef(target, place, fetch(source, edge, place + (int2)(1, 0)) * staged[place.x]);
}
"""


@each_compiler
def test_images_samplers_and_events(device, options, keywords):
    source = np.arange(16, dtype=np.float32).reshape(1, 4, 4)
    target, gains = np.zeros_like(source), np.array([1, 2, 3, 4], np.float32)
    module = sp.load(opencl(HANDLES, *options, **keywords))
    module.compile("opencl")
    module["shift"](sp.Image(source), sp.Image(target), gains, grid=4, group=4)
    np.testing.assert_array_equal(target, source[:, [1, 2, 3, 3]] * gains[:, None])


def test_atomics_and_group_functions_of_opencl_2(device):
    source = """
    kernel void k(global atomic_uint *counts, global int *sums) {
        uint i = get_global_id(0), seen = atomic_load(counts + 1);
        atomic_fetch_max_explicit(counts, i << 26, memory_order_relaxed, memory_scope_device);
        while (!atomic_compare_exchange_weak(counts + 1, &seen, seen + i));
        sums[i] = work_group_scan_inclusive_add(i) + work_group_any(i == 3);
    }"""
    counts, sums = np.zeros(2, np.uint32), np.zeros((4, 16), np.int32)
    sp.load(opencl(source, "-cl-std=CL2.0"))["k"](counts, sums, grid=64, group=16)
    assert counts.tolist() == [63 << 26, sum(range(64))]
    expected = np.arange(64).reshape(4, 16).cumsum(axis=1) + [[1], [0], [0], [0]]  # noqa: RUF005
    np.testing.assert_array_equal(sums, expected)


QUEUES = """
kernel void relay(read_only pipe int source, write_only pipe int target, global int *x) {
    int packet;
    reserve_id_t place = work_group_reserve_write_pipe(target, get_pipe_num_packets(source));
    if (is_valid_reserve_id(place) && !read_pipe(source, &packet))
        write_pipe(target, place, 0, &packet);
    work_group_commit_write_pipe(target, place);
    clk_event_t done;
    enqueue_kernel(get_default_queue(), 0, ndrange_1D(8), 0, NULL, &done, ^{ x[0]++; });
    release_event(done);
}"""


@pytest.mark.parametrize("clang", [("clang-22",), TYPED_POINTERS])
def test_pipes_and_queues_are_for_opencl_alone(clang):
    module = sp.load(opencl(QUEUES, "-cl-std=CL2.0", clang=clang))
    text = module.compile("opencl", text=True).decode()
    assert all(
        name in text for name in ("OpReservedWritePipe", "OpEnqueueKernel", "OpReleaseEvent")
    )
    with pytest.raises(sp.CompileError, match="relay uses pipes"):
        module.compile("vulkan", entry="relay")


@pytest.mark.parametrize("route", ["llvm", "opencl"])
def test_our_own_output_reads_back(device, route):
    source = """kernel void k(global float4 *x, global uint *n) {
        int i = get_global_id(0);
        x[i] = fmax(vload4(i, (global float *)x), 2.0f) + convert_float4(isgreater(x[i], 5));
        barrier(CLK_GLOBAL_MEM_FENCE);
        atomic_add(n, convert_uchar_sat(x[i].w * 30));
    }"""
    x, count = np.arange(16, dtype=np.float32), np.zeros(1, np.uint32)
    expected = np.maximum(x, 2) - (x > 5)
    sp.load(sp.load(opencl(source)).compile(route))["k"](x, count, grid=4, group=4)
    np.testing.assert_array_equal(x, expected)
    assert count[0] == np.minimum(expected[3::4] * 30, 255).sum()


def test_notes():
    source = """
    #pragma OPENCL FP_CONTRACT OFF
    __attribute__((reqd_work_group_size(4, 2, 1), work_group_size_hint(8, 1, 1)))
    __attribute__((vec_type_hint(float4))) kernel void k(global const float4 *restrict weights,
        global volatile float *out, char gain) {
        *out = weights->x * gain + weights->y;
    }"""
    module = translate([opencl(source, "-g", "-cl-kernel-arg-info")])
    ((function, entry),) = module.entries()
    weights, out, gain = function.parameters
    assert module.notes["source"] == (3, 102000)
    assert entry.group == (4, 2, 1)
    assert entry.modes == {
        ExecutionMode.LocalSizeHint: (8, 1, 1),
        ExecutionMode.VecTypeHint: (4 << 16 | 5,),
        ExecutionMode.ContractionOff: (),
    }
    assert (weights.name, weights.decorations["type_name"]) == ("weights", "float4*")
    assert weights.decorations["pointee"] is ir.Vector(ir.f32, 4)
    assert FunctionParameterAttribute.NoAlias in weights.decorations[Decoration.FuncParamAttr]
    assert Decoration.Volatile in out.decorations
    assert gain.decorations[Decoration.FuncParamAttr] == (FunctionParameterAttribute.Sext,)
    (store,) = (i for i in function.instructions() if i.opcode == ir.op.Store)
    assert (store.location.line, store.flags) == (6, ir.VOLATILE)


@pytest.mark.parametrize(
    ("symbol", "expected"),
    [
        ("_Z5clampDv4_jS_S_", ("clamp", ["j", "j", "j"])),
        ("_Z10atomic_maxPU3AS1Vii", ("atomic_max", ["i", "i"])),
        ("_Z11read_imagef14ocl_image2d_ro11ocl_samplerDv2_f",
         ("read_imagef", ["ocl_image2d_ro", "ocl_sampler", "f"])),
        ("_Z3maxImET_S0_S0_", ("max", ["m", "m"])),
        ("_ZN3std4sqrtEf", None),
    ],
)  # fmt: skip
def test_demangling(symbol, expected):
    assert demangle(symbol) == expected

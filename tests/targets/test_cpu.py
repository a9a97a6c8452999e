"""Code for processors that the tests may not be running on."""

import math
import re

import numpy as np
import pytest

import spirula as sp
from spirula import targets
from spirula.backends.llvm import cpu

AVX2 = "+avx,+avx2,+fma,+f16c,+bmi"
AVX512 = AVX2 + ",+avx512f,+avx512bw,+avx512dq,+avx512vl"


def mixed(x, picks, pixels, out, total):
    i = sp.global_id(0)
    value, turns = x[picks[i]], 0
    while value < 100 and turns < picks[i]:
        value, turns = value * value + math.exp(x[i]), turns + 1
    if pixels[i, 1] > 7:
        pixels[i, 0] = turns // picks[i]
        out[i] = value
    total[0] += value


@pytest.mark.parametrize(
    ("triple", "processor", "features", "product"),
    [
        ("x86_64-unknown-linux-gnu", "nehalem", "+sse4.2", r"mulps\s+%xmm"),
        ("x86_64-unknown-linux-gnu", "haswell", AVX2, r"vfmadd\d+ps.*%ymm"),
        ("x86_64-unknown-linux-gnu", "sapphirerapids", AVX512, r"vfmadd\d+ps.*%zmm"),
        ("aarch64-unknown-linux-gnu", "neoverse-n1", "+neon", r"fmla\s+v\d+\.4s"),
        ("arm64-apple-darwin", "apple-m1", "+neon", r"fmla\.4s"),
    ],
)
def test_each_processor_gets_its_own_vectors(monkeypatch, triple, processor, features, product):
    build, machine = targets.build, cpu.describe(triple, processor, features)

    class Assembly(BaseException):
        pass

    def build_foreign(module, options):
        program = build(module, options._replace(text=True, extra={"machine": machine}))
        raise Assembly(program.code.decode())

    monkeypatch.setattr(targets, "build", build_foreign)
    x, picks, pixels = np.ones(99, np.float32), np.ones(99, np.int32), np.ones((99, 3), np.uint8)
    with pytest.raises(Assembly) as caught:
        sp.kernel(mixed)(x, picks, pixels, x.copy(), x[:1].copy(), grid=99, device="cpu")
    (assembly,) = caught.value.args
    assert re.search(product, assembly)
    assert not re.search(r"(call|bl)q?\s+_?(exp|fma)", assembly)


def test_opencl_vectors_need_no_alignment_beyond_numpys(tmp_path):
    path = tmp_path / "copy.cl"
    path.write_text("kernel void copy(global long16 *a, global long16 *b) { *b = *a + 1; }")
    memory = np.arange(64)
    start = (8 - memory.ctypes.data) % 64 // 8
    a, b = memory[start : start + 16], memory[start + 16 : start + 32]
    sp.load(path)["copy"](a, b, grid=1, device="cpu")
    np.testing.assert_array_equal(b, a + 1)


def test_only_a_table_that_never_changes_is_shared_by_the_lanes(tmp_path):
    path = tmp_path / "tables.comp"
    path.write_text(
        """#version 450
        layout(local_size_x = 20) in;
        layout(binding = 0) buffer Out { int values[]; };
        const int squares[6] = int[](0, 1, 4, 9, 16, 25);
        int changing[3] = int[](7, 8, 9);
        void main() {
            uint i = gl_GlobalInvocationID.x;
            changing[i % 2] = 0;
            values[i] = squares[i % 6] + changing[i % 3];
        }"""
    )
    out, i = np.zeros(40, np.int32), np.arange(40)
    sp.load(path)["main"](out, grid=40, device="cpu")
    np.testing.assert_array_equal(out, (i % 6) ** 2 + (i % 3 != i % 2) * (7 + i % 3))


def test_generic_pointers_know_their_space(tmp_path):
    path = tmp_path / "spaces.cl"
    path.write_text(
        """int kind(int *p) { return *p + (to_global(p) ? 100 : 0) + (to_local(p) ? 1000 : 0); }
        kernel void spaces(global int *out) {
            local int shared[16];
            int i = get_global_id(0), own = 2;
            shared[i] = 1;
            out[i] = kind(i % 3 == 0 ? (int *)&out[i] : (int *)&shared[i]) + kind(&own);
        }"""
    )
    out = np.zeros(16, np.int32)
    sp.load(path)["spaces"](out, grid=16, group=16, device="cpu")
    np.testing.assert_array_equal(out, np.where(np.arange(16) % 3, 1003, 102))

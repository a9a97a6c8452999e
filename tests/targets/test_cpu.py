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

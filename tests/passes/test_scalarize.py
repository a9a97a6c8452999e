import numpy as np
import pytest

import spirula as sp
from spirula import ir
from spirula.frontends.llvm import translate
from spirula.ir.verifier import verify
from spirula.passes.scalarize import scalarize
from spirula.passes.structurize import structurize
from tests.frontends.llvm.programs import opencl

SOURCE = """
__attribute__((noinline)) uint8 turn(uint8 v, int lane) {
    v[lane] += v[7 - lane];
    return v.s12345670;
}

kernel void k(global uint8 *x, global ulong4 *wide, int rounds) {
    uint8 v = *x;
    for (int k = 0; k < rounds; k++) v = turn(v > 20 ? v - 20 : v * 3, k);
    *wide = as_ulong4(v) + 1;
    x->lo = as_uint4(as_uchar16(v.hi) + (uchar)1);
}"""


@pytest.mark.parametrize("structured", [False, True])
@pytest.mark.parametrize("widest", [1, 4])
def test_results_stay_and_chosen_types_go(device, structured, widest):
    bitcode = opencl(SOURCE)

    def split(entry=None):
        module = translate([bitcode])
        if structured:
            structurize(module)
        scalarize(module, lambda type: type.lanes > widest)
        verify(module)
        return module

    types = {i.type for function in split().functions for i in function.instructions()}
    assert max(type.lanes for type in types) == widest
    assert ir.Struct([ir.i32] * 8) in types
    x, wide = np.arange(8, dtype=np.uint32), np.zeros(4, np.uint64)
    v = x.copy()
    for k in range(5):
        v = np.where(v > 20, v - 20, v * 3)
        v[k] += v[7 - k]
        v = np.roll(v, -1)
    sp.Module(split, "split")["k"](x, wide, 5, grid=1)
    np.testing.assert_array_equal(wide, v.view(np.uint64) + 1)
    np.testing.assert_array_equal(x[:4].view(np.uint8), v[4:].view(np.uint8) + 1)

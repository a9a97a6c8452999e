import numpy as np
import pytest

from spirula.frontends.llvm import translate
from spirula.ir import op
from spirula.passes.vulkan.byte_swaps import hide_byte_swaps
from tests.frontends.llvm.programs import kernel, module_text

SWAPS = {
    "intrinsic": "%r = call i16 @llvm.bswap.i16(i16 %x)",
    "rotation": "%r = call i16 @llvm.fshl.i16(i16 %x, i16 %x, i16 8)",
    "shifts": "%a = shl i16 %x, 8\n%b = lshr i16 %x, 8\n%r = xor i16 %a, %b",
    "promoted": """%w = zext i16 %x to i32
        %a = shl i32 %w, 8
        %b = lshr i32 %w, 8
        %c = or i32 %b, %a
        %r = trunc i32 %c to i16""",
}


def around(lines):
    return f"""%p = getelementptr i16, ptr addrspace(1) %in, i64 %id
        %x = load i16, ptr addrspace(1) %p
        {lines}
        %q = getelementptr i16, ptr addrspace(1) %out, i64 %id
        store i16 %r, ptr addrspace(1) %q"""


@pytest.mark.parametrize("form", SWAPS)
def test_swaps_are_right(device, form):
    x, out = np.array([0xFFFF, 0x1234, 0xAABB, 0xF1], np.uint16), np.zeros(4, np.uint16)
    kernel(around(SWAPS[form]))(x, out, grid=4)
    np.testing.assert_array_equal(out, x.byteswap())


@pytest.mark.parametrize(("left", "right", "is_sum"), [(8, 8, True), (7, 8, False), (8, 7, False)])
def test_only_bytes_that_share_no_bits_are_added(left, right, is_sum):
    lines = f"%a = shl i16 %x, {left}\n%b = lshr i16 %x, {right}\n%r = or i16 %a, %b"
    module = translate([module_text(around(lines))])
    hide_byte_swaps(module)
    assert any(i.opcode == op.IAdd for i in module.functions[0].instructions()) == is_sum

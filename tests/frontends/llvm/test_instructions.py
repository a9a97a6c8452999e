"""Floats, memory, constants and atomics."""

import math

import numpy as np
import pytest

import spirula as sp
from tests.frontends.llvm.programs import kernel, module_text


def mapped(lines, source, target, values, dtype):
    """Runs lines that make %r, of type `target`, from each %x, of type `source`."""
    out = np.zeros(len(values), dtype)
    kernel(f"""
        %p = getelementptr {source}, ptr addrspace(1) %in, i64 %id
        %x = load {source}, ptr addrspace(1) %p
        {lines}
        %q = getelementptr {target}, ptr addrspace(1) %out, i64 %id
        store {target} %r, ptr addrspace(1) %q
    """)(values, out, grid=len(values))
    return out


def test_float_classes(device):
    patterns = [0x7F800001, 0xFFC00000, 0xFF800000, 0xBF800000, 0x80000001, 0x80000000]
    patterns += [0, 1, 0x00800000, 0x7F800000]
    lines = ["%f = bitcast i32 %x to float", "%m0 = add i32 0, 0"]
    for bit in range(10):
        lines += [
            f"%c{bit} = call i1 @llvm.is.fpclass.f32(float %f, i32 {1 << bit})",
            f"%s{bit} = select i1 %c{bit}, i32 {1 << bit}, i32 0",
            f"%m{bit + 1} = or i32 %m{bit}, %s{bit}",
        ]
    lines.append("%r = freeze i32 %m10")
    out = mapped("\n".join(lines), "i32", "i32", np.array(patterns, np.uint32), np.uint32)
    assert out.tolist() == [1 << bit for bit in range(10)]


def test_minimum_keeps_nan_and_the_sign_of_zero(device):
    pairs = np.array(
        [[1, 2], [2, 1], [math.nan, 1], [1, math.nan], [0.0, -0.0], [-0.0, 0.0]], np.float32
    )
    lines = "%r = call float @llvm.vector.reduce.fminimum.v2f32(<2 x float> %x)"
    out = mapped(lines, "<2 x float>", "float", pairs, np.float32)
    assert list(map(repr, out.tolist())) == ["1.0", "1.0", "nan", "nan", "-0.0", "-0.0"]


def test_the_lane_masks_of_vectorised_loops(device):
    lines = """%inside = call <4 x i1> @llvm.get.active.lane.mask.v4i1.i32(i32 %x, i32 10)
        %outside = xor <4 x i1> %inside, splat (i1 true)
        %r = call i32 @llvm.experimental.cttz.elts.i32.v4i1(<4 x i1> %outside, i1 false)"""
    starts = np.array([0, 7, 9, 10, -1], np.int32)
    assert mapped(lines, "i32", "i32", starts, np.int32).tolist() == [4, 3, 1, 0, 0]


def test_saturation_to_an_odd_width(device):
    values = np.array([-1e9, -16.5, -3.7, math.nan, 15.9, 200], np.float32)
    lines = "%n = call i5 @llvm.fptosi.sat.i5.f32(float %x)\n%r = sext i5 %n to i32"
    assert mapped(lines, "float", "i32", values, np.int32).tolist() == [-16, -16, -3, 0, 15, 15]


def test_bfloat_rounds_to_even(device):
    values = np.array([1, 1 + 2**-8, 1 + 3 * 2**-8, -3.5, 3.4e38], np.float32)
    lines = """%b = fptrunc float %x to bfloat
        %h = fmul bfloat %b, 0xR3F00
        %r = fpext bfloat %h to float"""
    expected = [0.5, 0.5, 0.5 + 2**-7, -1.75, math.inf]
    assert mapped(lines, "float", "float", values, np.float32).tolist() == expected


def test_eight_bit_floats(device):
    """E5M2 is the high byte of a half."""
    patterns = np.arange(256, dtype=np.uint8)
    halves = (patterns.astype(np.uint16) << 8).view(np.float16)
    text = module_text(
        """%p = getelementptr i8, ptr addrspace(1) %in, i64 %id
        %x = load i8, ptr addrspace(1) %p
        %h = call half @__builtin_spirv_ConvertE5M2ToFP16EXT(i8 %x)
        %q = getelementptr half, ptr addrspace(1) %out, i64 %id
        store half %h, ptr addrspace(1) %q
        %back = call i8 @__builtin_spirv_ConvertFP16ToE5M2EXT(half %h)
        store i8 %back, ptr addrspace(1) %p""",
        rest="""declare half @__builtin_spirv_ConvertE5M2ToFP16EXT(i8)
        declare i8 @__builtin_spirv_ConvertFP16ToE5M2EXT(half)""",
    )
    data, out = patterns.copy(), np.zeros(256, np.float16)
    sp.load(text)["main"](data, out, grid=256)
    np.testing.assert_array_equal(out, halves)
    np.testing.assert_array_equal(data[~np.isnan(halves)], patterns[~np.isnan(halves)])


def test_a_linked_list_of_packed_constants(device):
    out = np.zeros(1, np.int32)
    kernel(
        """br label %loop
        loop:
        %node = phi ptr addrspace(2) [@first, %start], [%next, %loop]
        %sum = phi i32 [0, %start], [%more, %loop]
        %at = getelementptr %Node, ptr addrspace(2) %node, i32 0, i32 1
        %value = load i32, ptr addrspace(2) %at, align 1
        %more = add i32 %sum, %value
        %link = getelementptr %Node, ptr addrspace(2) %node, i32 0, i32 2
        %next = load ptr addrspace(2), ptr addrspace(2) %link, align 1
        %last = icmp eq ptr addrspace(2) %next, null
        br i1 %last, label %end, label %loop
        end:
        store i32 %more, ptr addrspace(1) %out""".replace("%Node", "<{i8, i32, ptr addrspace(2)}>"),
        "ptr addrspace(1) %out",
        """@first = addrspace(2) constant %Node <{i8 0, i32 100, ptr addrspace(2)
            getelementptr ([2 x %Node], ptr addrspace(2) @rest, i32 0, i32 1)}>
        @rest = addrspace(2) constant [2 x %Node] [%Node zeroinitializer,
            %Node <{i8 0, i32 20, ptr addrspace(2) @last}>]
        @last = addrspace(2) constant %Node <{i8 0, i32 3, ptr addrspace(2) null}>
        """.replace("%Node", "<{i8, i32, ptr addrspace(2)}>"),
    )(out, grid=1)
    assert out[0] == 123


def test_lines_of_one_shape_may_name_different_types(device):
    out = np.zeros(8, np.int32)
    text = module_text(
        """%0 = getelementptr %0, ptr addrspace(1) %out, i64 1, i32 1
        %"a %b" = getelementptr %"a %b", ptr addrspace(1) %out, i64 1, i32 1
        store i32 5, ptr addrspace(1) %0
        store i32 6, ptr addrspace(1) %"a %b" """,
        "ptr addrspace(1) %out",
    )
    types = b'%0 = type {i32, i32}\n%"a %b" = type {[3 x i32], i32}\n'
    sp.load(text.replace(b"declare", types + b"declare"))["main"](out, grid=1)
    assert out.tolist() == [0, 0, 0, 5, 0, 0, 0, 6]


def test_overlapping_moves_and_fills(device):
    data = np.arange(16, dtype=np.uint8)
    expected = data.copy()
    expected[3:12], expected[13:] = data[:9], 7
    kernel("""
        %to = getelementptr i8, ptr addrspace(1) %out, i64 3
        call void @llvm.memmove.p1.p1.i64(ptr addrspace(1) %to, ptr addrspace(1) %out, i64 %n, i1 0)
        %end = getelementptr i8, ptr addrspace(1) %out, i64 13
        call void @llvm.memset.p1.i32(ptr addrspace(1) %end, i8 7, i32 3, i1 false)
    """, "ptr addrspace(1) %out, i64 %n")(data, 9, grid=1)  # fmt: skip
    np.testing.assert_array_equal(data, expected)


def test_a_masked_gather_through_a_vector_of_pointers(device):
    data, out = np.arange(10, 20, dtype=np.int32), np.zeros(4, np.int32)
    kernel("""
        %p = getelementptr i32, ptr addrspace(1) %in, <4 x i64> <i64 7, i64 99999999, i64 0, i64 2>
        %v = call <4 x i32> @llvm.masked.gather.v4i32.v4p1(<4 x ptr addrspace(1)> align 4 %p,
            <4 x i1> <i1 1, i1 0, i1 1, i1 1>, <4 x i32> splat (i32 -1))
        store <4 x i32> %v, ptr addrspace(1) %out, align 4
    """)(data, out, grid=1)
    assert out.tolist() == [17, -1, 10, 12]


@pytest.mark.parametrize(
    ("update", "start", "expected"),
    [
        ("add ptr addrspace(1) %out, i32 3 seq_cst", 1, 301),
        ("uinc_wrap ptr addrspace(1) %out, i32 6 monotonic", 0, 100 % 7),
        ("udec_wrap ptr addrspace(1) %out, i32 6 acq_rel", 0, -100 % 7),
        ('fsub ptr addrspace(1) %out, float 0.5 syncscope("device") monotonic', 60.0, 10.0),
    ],
)
def test_atomic_updates(device, update, start, expected):
    out = np.array([start], np.float32 if isinstance(start, float) else np.int32)
    kernel(f"atomicrmw {update}", "ptr addrspace(1) %out")(out, grid=100)
    assert out[0] == expected


def test_one_work_item_wins_a_compare_and_swap(device):
    out = np.zeros(2, np.int32)
    kernel("""
        %pair = cmpxchg ptr addrspace(1) %out, i32 0, i32 9 release acquire
        %won = extractvalue {i32, i1} %pair, 1
        %one = zext i1 %won to i32
        %count = getelementptr i32, ptr addrspace(1) %out, i64 1
        atomicrmw add ptr addrspace(1) %count, i32 %one monotonic
    """, "ptr addrspace(1) %out")(out, grid=64)  # fmt: skip
    assert out.tolist() == [9, 1]


def test_built_in_variables(device):
    out = np.zeros((2, 3), np.int64)
    kernel(
        """%g = addrspacecast ptr addrspace(1) @__spirv_BuiltInGlobalInvocationId
            to ptr addrspace(4)
        %p = getelementptr i64, ptr addrspace(4) %g, i64 1
        %y = load i64, ptr addrspace(4) %p
        %sizes = load <3 x i64>, ptr addrspace(1) @__spirv_BuiltInGlobalSize
        %width = extractelement <3 x i64> %sizes, i32 0
        %row = mul i64 %y, %width
        %at = add i64 %row, %id
        %q = getelementptr i64, ptr addrspace(1) %out, i64 %at
        store i64 %at, ptr addrspace(1) %q""",
        "ptr addrspace(1) %out",
        """@__spirv_BuiltInGlobalInvocationId = external addrspace(1) constant <3 x i64>
        @__spirv_BuiltInGlobalSize = external addrspace(1) constant <3 x i64>""",
    )(out, grid=(3, 2))
    assert out.ravel().tolist() == list(range(6))

"""Memory that Vulkan gives no addresses, reached in all the ways that OpenCL C allows."""

import numpy as np
import pytest

import spirula as sp
from spirula import ir
from spirula.ir import op
from tests.backends.spirv.support import Kernel, opencl_c

N = 64
INDEX = np.arange(N)
VALUES = np.random.default_rng(0).integers(0, 1 << 32, N, np.uint32)

# Each is the body of a kernel, and what it leaves in `out`.
CASES = {
    "a select of two private arrays": (
        """uint a[4] = {1, 2, 3, 4}, b[3] = {in[0], in[1], in[2]};
           uint *p = i & 1 ? a : b;
           p[i % 3] += 10;
           out[i] = a[i % 3] + b[i % 3];""",
        (INDEX % 3 + 11 + VALUES[INDEX % 3]),
    ),
    "a pointer that a loop moves and compares": (
        """uint a[9], sum = 0;
           for (int k = 0; k < 9; k++) a[k] = in[k];
           for (uint *p = a + i % 9; p < a + 9; p++) sum += *p;
           out[i] = sum;""",
        [VALUES[i % 9 : 9].sum() for i in INDEX],
    ),
    "null beside a variable": (
        """uint a[2] = {in[i], 5};
           uint *volatile p = i & 1 ? a : 0;
           out[i] = p ? p[0] : 77;""",
        np.where(INDEX & 1, VALUES, 77),
    ),
    "bytes of shared words, stored by neighbours": (
        """local uint words[16];
           ((local uchar *)words)[i] = in[i];
           barrier(CLK_LOCAL_MEM_FENCE);
           out[i] = words[i / 4];""",
        VALUES.astype(np.uint8).view(np.uint32)[INDEX // 4],
    ),
    "wide and narrow views of a private array": (
        """union { ulong wide[2]; ushort narrow[8]; float real[4]; } u;
           for (int k = 0; k < 8; k++) u.narrow[(k + i) % 8] = in[(k + i) % 8];
           out[i] = (u.wide[i & 1] >> 24) ^ as_uint(u.real[i & 3]);""",
        (VALUES[:8].astype(np.uint16).view(np.uint64)[INDEX & 1] >> 24)
        ^ VALUES[:8].astype(np.uint16).view(np.uint32)[INDEX & 3],
    ),
    "an under-aligned field": (
        """struct __attribute__((packed)) record { uchar tag; uint value; };
           out[i] = ((global struct record *)in)[i % 40].value;""",
        VALUES.view(np.uint8)[:200].view([("tag", "u1"), ("value", "<u4")])["value"][INDEX % 40],
    ),
    "pointers kept in a private array": (
        """uint x = in[i], y = 3;
           uint *volatile places[2] = {&x, &y};
           *places[i & 1] += 1;
           out[i] = x * y;""",
        np.where(INDEX & 1, VALUES * 4, (VALUES + 1) * 3),
    ),
    "global pointers kept in a private array": (
        """global uint *volatile places[2] = {out + i, in + i};
           *places[0] = *places[1] + (places[1] == in + i);""",
        VALUES + 1,
    ),
    "a struct copied through three address spaces": (
        """typedef struct { uint a[3]; ushort b, c; } record;
           local record shared[16];
           record mine = ((global record *)in)[i % 16];
           if (i < 16) shared[i] = mine;
           barrier(CLK_LOCAL_MEM_FENCE);
           if (i < 16) ((global record *)out)[i] = shared[15 - i];""",
        VALUES.reshape(16, 4)[::-1].ravel(),
    ),
    "a move between overlapping ranges": (
        """uchar bytes[16];
           __builtin_memcpy(bytes, in, 16);
           __builtin_memmove(bytes + (i & 1), bytes + (~i & 1), 7 + i % 2);
           out[i] = bytes[3];""",
        VALUES.view(np.uint8)[np.where(INDEX & 1, 2, 4)],
    ),
    "a fill of a length known at run time": (
        """uint words[5] = {0};
           __builtin_memset(words, 0xAB, i % 20);
           out[i] = words[2];""",
        [int.from_bytes(b"\xab" * min(4, max(0, i % 20 - 8)), "little") for i in INDEX],
    ),
    "sixteen lanes": (
        """uint16 v = vload16(i % 4, in);
           out[i] = (v * v.sfedcba9876543210)[i % 16];""",
        (VALUES.reshape(4, 16) * VALUES.reshape(4, 16)[:, ::-1])[INDEX % 4, INDEX % 16],
    ),
}
TARGETS = [("-O0",), ("-O2",), ("-O2", "--target=spir", "-cl-std=CL1.2")]


def run(source, *flags, extra=()):
    out = np.zeros(N, np.uint32)
    opencl_c(source, *flags)["test"](out, VALUES, *extra, grid=N, group=N, device="vulkan")
    return out


def kernel(body, before="", parameters=""):
    head = f"kernel void test(global uint *out, global uint *in{parameters})"
    return f"{before}\n{head} {{ uint i = get_global_id(0); {body} }}"


@pytest.mark.parametrize("flags", TARGETS, ids=" ".join)
@pytest.mark.parametrize("name", CASES)
def test_opencl_c(name, flags):
    body, expected = CASES[name]
    np.testing.assert_array_equal(run(kernel(body), *flags), np.array(expected).astype(np.uint32))


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_a_generic_pointer_into_three_spaces(level):
    helper = "__attribute__((noinline)) uint bump(uint *p) { return ++*p; }"
    body = """local uint shared[64];
        uint own = 100;
        shared[i] = 200;
        uint *volatile p = i % 3 == 0 ? &own : i % 3 == 1 ? (uint *)&shared[i] : (uint *)&out[i];
        uint found = bump(p) + bump(&own);
        out[i] = found + (to_local(p) != 0) * 1000 + (to_global(p) != 0) * 2000;"""
    expected = np.array([101 + 102, 201 + 101 + 1000, 1 + 101 + 2000])[INDEX % 3]
    np.testing.assert_array_equal(run(kernel(body, helper), level), expected)


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_a_constant_pointer_to_a_table_or_an_argument(level):
    tables = """constant uint odd[] = {1, 3, 5}, even[] = {2, 4, 6};
        constant uint *constant rows[] = {odd, even + 1};"""
    body = "constant uint *p = i < 32 ? rows[i & 1] : given; out[i] = p[i / 2 % 2];"
    given = np.array([70, 80], np.uint32)
    rows = np.array([[1, 3], [4, 6]])
    expected = np.where(INDEX < 32, rows[INDEX & 1, INDEX // 2 % 2], given[INDEX // 2 % 2])
    found = run(kernel(body, tables, ", constant uint *given"), level, extra=[given])
    np.testing.assert_array_equal(found, expected)


def test_a_constant_in_global_memory_is_still_global_through_a_generic_pointer():
    body = """uint own = 5;
        const uint *volatile p = i % 3 == 0 ? (const uint *)&own : (const uint *)table + i % 3 - 1;
        out[i] = to_global(p) ? *to_global(p) : *p + 100;"""
    found = run(kernel(body, "global const uint table[] = {7, 8};"))
    np.testing.assert_array_equal(found, np.array([105, 7, 8])[INDEX % 3])


def test_a_table_too_long_for_one_instruction():
    table = np.random.default_rng(0).integers(0, 256, 70_000)
    before = f"constant uchar small[] = {{1, 2}}, large[] = {{{','.join(map(str, table))}}};"
    source = kernel("out[i] = *(i ? large + i * 1111 : small + (in[0] > 0));", before)
    np.testing.assert_array_equal(run(source), [2, *table[INDEX[1:] * 1111]])
    module = opencl_c(source)
    assert table.astype(np.uint8).tobytes().hex() in module.build("vulkan").extra["variables"]
    assert len(module.compile("opencl")) > 4 * len(table)


def test_a_struct_passed_by_value():
    before = "typedef struct { char a; short b; ulong c; float d[2]; } record;"
    body = "out[i] = r.a + r.b + (r.c >> 32) + (uint)r.d[i & 1] + small;"
    dtype = np.dtype([("a", "i1"), ("b", "i2"), ("c", "u8"), ("d", "f4", 2)], align=True)
    record = np.array((-1, 300, 5 << 32, [10, 20]), dtype)[()]
    found = run(kernel(body, before, ", record r, uchar small"), extra=[record, 7])
    np.testing.assert_array_equal(found, 311 + np.where(INDEX & 1, 20, 10))


def test_an_array_used_at_one_type_keeps_it_and_needs_no_shift():
    kernel = Kernel(1, size=N)
    builder, tile = kernel.builder, kernel.shared(ir.Array(ir.f32, N))
    address = kernel.element(0, ir.f32)
    builder.store(builder.ptr_add(tile, kernel.index, 4), builder.load(ir.f32, address))
    builder.barrier()
    mirrored = builder.binary(op.BitwiseXor, kernel.index, N - 1)
    builder.store(address, builder.load(ir.f32, builder.ptr_add(tile, mirrored, 4)))
    (found,) = kernel.run(INDEX.astype(np.float32))
    np.testing.assert_array_equal(found, INDEX[::-1])
    assert kernel.module.globals[0].stored is ir.Array(ir.f32, N)
    opcodes = {instruction.opcode for instruction in kernel.module.functions[0].instructions()}
    assert opcodes.isdisjoint((op.ShiftRightLogical, op.UDiv, op.Bitcast))


@pytest.mark.parametrize(
    "type, dtype", [(ir.i8, "u1"), (ir.f16, "f2"), (ir.Vector(ir.i8, 2), "u2")]
)
def test_a_device_without_narrow_storage(type, dtype):
    kernel = Kernel(2, size=N - 1)
    value = kernel.builder.load(type, kernel.element(1, type))
    kernel.builder.store(kernel.element(0, type), value)
    source = INDEX.astype(dtype)
    found, _ = kernel.run(np.full(N, 99, dtype), source, without=["storage8", "storage16"])
    np.testing.assert_array_equal(found, [*source[:-1], 99])


@pytest.mark.parametrize(
    "source, cause",
    [
        (
            "kernel void test(read_only pipe int p, global int *x) { read_pipe(p, x); }",
            "test.*pipes",
        ),
        (
            "int depth(int n) { return n < 2 ? n : depth(n - 1) ^ depth(n - 2); }"
            "kernel void test(global int *x) { *x = depth(*x); }",
            "depth is recursive",
        ),
        (
            "#pragma OPENCL EXTENSION __cl_clang_function_pointers : enable\n"
            "int up(int n) { return n + 1; } int down(int n) { return n - 1; }"
            "kernel void test(global int *x) {"
            "int (*volatile f)(int) = *x ? &up : &down; *x = f(*x); }",
            "test.*function pointers",
        ),
        (
            "int other(int); kernel void test(global int *x) { *x = other(*x); }",
            "other.*not defined",
        ),
    ],
)
def test_what_vulkan_lacks_is_refused_by_name(source, cause):
    with pytest.raises(sp.CompileError, match=cause):
        opencl_c(source).compile("vulkan")

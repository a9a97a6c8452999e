"""What the Vulkan target promises beyond the answers that every device gives."""

import numpy as np
import pytest

import spirula as sp
from spirula import ir, spirv, targets
from spirula.ir import op
from spirula.ir.interface import Limits, Options
from tests.backends.spirv.support import Kernel, opencl_c


@sp.kernel
def halve(x):
    i = sp.global_id(0)
    x[i] = float(x[i]) / 3


@sp.kernel(group=64)
def reverse(x):
    tile = sp.shared(64, np.float32)
    tile[sp.local_id(0)] = x[sp.global_id(0)]
    sp.barrier()
    x[sp.global_id(0)] = tile[63 - sp.local_id(0)]


def build(kernel, **limits):
    module = kernel.module(np.zeros(64, np.float32), grid=64)
    return targets.build(module.translate(), Options("vulkan", Limits(**limits)))


def text_of(code):
    return spirv.disassemble(code)


def test_float64_on_a_device_without_it_points_at_the_line_and_names_float_type():
    with pytest.raises(sp.CompileError, match="float_type") as caught:
        build(halve, features=frozenset({"int64"}))
    assert "x[i] = float(x[i]) / 3" in str(caught.value)


def test_shared_memory_and_groups_must_fit_the_device():
    with pytest.raises(sp.CompileError, match="256 bytes of shared memory"):
        build(reverse, shared_bytes=128)
    with pytest.raises(sp.CompileError, match="too large"):
        build(reverse, group_size=32)


@pytest.mark.parametrize("target", ["vulkan", "vulkan1.2"])
@pytest.mark.parametrize("home", ["push", "buffer"])
def test_the_argument_struct_is_where_the_interface_says(target, home):
    program = reverse.module(np.zeros(64, np.float32), grid=64).build(target, arguments=home)
    text = text_of(program.code)
    assert ("PushConstant" in text, "DescriptorSet 0" in text) == (home == "push", home == "buffer")
    assert "OpExtension" not in text
    for index, argument in enumerate(program.interfaces[0].arguments):
        assert f" {index} Offset {argument.offset}" in text


def apply(operate, *arrays):
    """The first array, after `operate(builder, *elements)` has replaced each of its elements."""
    dtype = arrays[0].dtype
    type = (ir.Float if dtype.kind == "f" else ir.Int)(8 * dtype.itemsize)
    kernel = Kernel(len(arrays), size=len(arrays[0]))
    values = [kernel.builder.load(type, kernel.element(k, type)) for k in range(len(arrays))]
    kernel.builder.store(kernel.element(0, type), operate(kernel.builder, *values))
    return kernel.run(*arrays)[0]


@pytest.mark.parametrize("dtype", ["i1", "i4", "i8"])
@pytest.mark.parametrize("opcode, ufunc", [(op.SRem, np.fmod), (op.SMod, np.mod)])
def test_remainders_of_negative_numbers(opcode, ufunc, dtype):
    left, right = np.array([[7, -7, 7, -7, -6, 0, -128], [3, 3, -3, -3, 3, -5, 127]], dtype)
    found = apply(lambda builder, a, b: builder.binary(opcode, a, b), left, right)
    np.testing.assert_array_equal(found, ufunc(left, right))


@pytest.mark.parametrize("name", ["trunc", "rint", "floor", "ceil"])
def test_rounding_a_large_float64(name):
    x = np.array([29936271.75, -20046123.5, 2.5, -0.25, 2.0**52 + 1, -np.inf, 2.0**51 + 0.5])
    found = apply(lambda builder, value: builder.unary(getattr(ir.cl, name), value), x)
    assert found.tobytes() == getattr(np, name)(x).tobytes()


@pytest.mark.parametrize("wide, narrow", [(64, 32), (32, 16), (64, 16)])
def test_a_narrowing_conversion_rounds_though_it_is_widened_again(wide, narrow):
    def there_and_back(builder, value):
        rounded = builder.emit(op.FConvert, ir.Float(narrow), (value,))
        return builder.emit(op.FConvert, value.type, (rounded,))

    x = np.array([0.1, 1e-3, 1e-6, -np.inf], f"float{wide}")
    np.testing.assert_array_equal(apply(there_and_back, x), x.astype(f"float{narrow}"))


@pytest.mark.parametrize("width", [32, 64])
@pytest.mark.parametrize("source", [0.25, 0.5, 1])
@pytest.mark.parametrize("sign", [0, 1, -1], ids=["shift", "product", "negative product"])
def test_a_signed_number_moved_to_the_middle_of_a_wider_one(width, source, sign):
    narrow, distance = int(width * source), width // 2 - 1

    def operate(builder, start, value):
        widened = builder.resize(builder.resize(value, ir.Int(narrow), True), value.type, True)
        # A parameter hides from our passes where a value came from, but not from the driver.
        (hidden,) = builder.if_(ir.true, lambda: [widened], lambda: [widened])
        for operand in (widened, hidden):
            moved = (op.IMul, sign << distance) if sign else (op.ShiftLeftLogical, distance)
            start = builder.binary(op.ISub, start, builder.binary(moved[0], operand, moved[1]))
        return start

    x = np.random.default_rng(0).integers(-(2**63), 2**63, 64).astype(f"int{width}")
    moved = x.astype(f"int{narrow}").astype(x.dtype) * ((sign or 1) << distance)
    np.testing.assert_array_equal(apply(operate, x, x), x - 2 * moved)


def test_sums_are_not_reassociated():
    def rounding_error(builder, big, small):
        return builder.binary(op.FSub, builder.binary(op.FAdd, big, small), big)

    big, small = np.float32([1e8, 1.0]), np.float32([1.0, 0.5])
    np.testing.assert_array_equal(apply(rounding_error, big, small), (big + small) - big)


def test_nan_infinity_and_signed_zero_survive_algebra():
    def operate(builder, x):
        return builder.binary(op.FAdd, builder.binary(op.FMul, x, 0.0, ir.EXACT), -0.0)

    x = np.float32([np.nan, np.inf, -1.0, 1.0])
    found = apply(operate, x)
    assert np.isnan(found[:2]).all()
    assert np.signbit(found[2:]).tolist() == [True, False]


@pytest.mark.parametrize(
    "flags, also_stored, fused", [(0, False, True), (ir.EXACT, False, False), (0, True, False)]
)
def test_a_product_fuses_only_if_it_may_and_nothing_else_sees_it(flags, also_stored, fused):
    kernel = Kernel(2)
    builder = kernel.builder
    x = builder.load(ir.f32, kernel.pointers[0])
    product = builder.binary(op.FMul, x, x, flags)
    builder.store(kernel.pointers[0], builder.binary(op.FSub, x, product))
    if also_stored:
        builder.store(kernel.pointers[1], product)
    assert kernel.run(np.float32([3]), np.float32([0]))[0].tolist() == [-6]
    opcodes = {instruction.opcode for instruction in kernel.module.functions[0].instructions()}
    assert (ir.cl.mad in opcodes) == fused


@pytest.mark.parametrize("in_loop", [False, True])
def test_a_load_that_no_work_item_reaches_touches_nothing(in_loop):
    kernel = Kernel(2, size=8)
    builder, (counts, distance) = kernel.builder, kernel.pointers
    count = builder.load(ir.i64, kernel.element(0, ir.i64))
    wild = builder.ptr_add(counts, builder.load(ir.i64, distance), 8)

    def load(index=0, *_):
        return [builder.load(ir.i64, builder.ptr_add(wild, index, 8))]

    if in_loop:
        (found,) = builder.for_(ir.zero(ir.i64), count, 1, load, [count])
    else:
        (found,) = builder.if_(builder.compare(op.SGreaterThan, count, 0), load, lambda: [count])
    builder.store(kernel.element(0, ir.i64), builder.binary(op.IAdd, found, 1))
    assert kernel.run(np.zeros(8, np.int64), np.array([1 << 44]))[0].tolist() == [1] * 8


def test_accesses_of_different_types_to_one_address_stay_in_order():
    kernel = Kernel(2, size=32)
    builder = kernel.builder
    address = kernel.element(0, ir.f32)
    same = builder.ptr_add(address, builder.load(ir.i32, kernel.pointers[1]), 4)
    before = builder.load(ir.i32, same)
    builder.store(address, ir.constant(ir.f32, 1.0))
    builder.store(same, builder.binary(op.IAdd, before, builder.load(ir.i32, same)))
    found, _ = kernel.run(np.arange(32, dtype=np.int32), np.zeros(1, np.int32))
    np.testing.assert_array_equal(found, np.arange(32) + np.float32(1).view(np.int32))


def test_a_barrier_passes_data_through_global_memory():
    kernel = Kernel(1, size=256)
    builder, own = kernel.builder, kernel.element(0, ir.i32)
    other = builder.ptr_add(kernel.pointers[0], builder.binary(op.BitwiseXor, kernel.index, 255), 4)
    for _ in range(3):
        value = builder.load(ir.i32, other)
        builder.barrier()
        builder.store(own, builder.binary(op.IAdd, value, 1))
        builder.barrier()
    (found,) = kernel.run(np.arange(1024, dtype=np.int32), groups=4)
    np.testing.assert_array_equal(found, (np.arange(1024) ^ 255) + 3)


def test_the_optimisers_hints_reach_the_driver():
    kernel = Kernel(2)
    builder, quad = kernel.builder, ir.Vector(ir.f32, 4)

    def step(index):
        value = builder.load(quad, builder.ptr_add(kernel.pointers[1], index, 16), 16, ir.INVARIANT)
        builder.store(builder.ptr_add(kernel.pointers[0], index, 16), value)

    builder.for_(ir.zero(ir.i32), ir.constant(ir.i32, 8), 1, step)
    builder.block.instructions[-1].decorations = {"unroll": 4}
    text = text_of(kernel.build().code)
    assert all(hint in text for hint in ("NonWritable", "Aligned 16", "PartialCount 4"))


MIXED_GROUPS = """
    uint size(void) { return get_local_size(0); }
    kernel void any_group(global uint *x, local uint *scratch) { *scratch = size(); *x = *scratch; }
    kernel __attribute__((reqd_work_group_size(8, 1, 1)))
    void eight(global uint *x) { *x = size(); }
"""


def test_kernels_with_and_without_a_fixed_group_share_a_module():
    module = opencl_c(MIXED_GROUPS, "-O0")
    assert text_of(module.compile("vulkan")).count("OpEntryPoint") == 2
    assert "WorkgroupSize" in text_of(module.compile("vulkan1.2", entry="any_group"))
    with pytest.raises(sp.CompileError, match="--entry"):
        module.compile("vulkan1.2")


def test_program_variables_last_from_one_kernel_to_the_next():
    module = opencl_c("""
        global int unused = 1, counts[2] = {10, 20};
        global int *global odd = &counts[1];
        kernel void count(void) { atomic_inc(get_global_id(0) & 1 ? odd : counts); }
        kernel void read(global int *x) { x[get_global_id(0)] = counts[get_global_id(0)]; }
    """)
    found = np.zeros(2, np.int32)
    module["count"](grid=7, group=1, device="vulkan")
    module["read"](found, grid=2, group=1, device="vulkan")
    assert found.tolist() == [14, 23]

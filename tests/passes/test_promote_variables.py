import numpy as np
import pytest

from spirula import ir
from spirula.ir import op
from spirula.passes.promote_variables import promote_variables
from spirula.spirv.tables.enums import BuiltIn
from tests.passes.simd.programs import launch, start_kernel

RECORD = ir.Struct([ir.i8, ir.Vector(ir.i32, 2), ir.f32])
ONE_AS_BITS = int(np.float32(1).view(np.int32))


def number(value):
    return ir.constant(ir.i32, value)


def loop_with_a_break(b, item):
    total = b.variable(ir.i32)
    b.store(total, number(0))
    loop = b.begin(op.Loop)
    b.enter_region(loop)
    b.store(total, b.binary(op.IAdd, b.load(ir.i32, total), 3))
    b.exit_if(b.compare(op.SGreaterThan, b.load(ir.i32, total), item), loop)
    b.continue_(loop)
    b.leave()
    return b.load(ir.i32, total)


def copied_record(b, item):
    first, second = b.variable(RECORD), b.variable(RECORD)
    size = number(RECORD.size)
    b.append(op.FillMemory, ir.void, (first, ir.constant(ir.i8, 1), size), (8,))
    b.store(b.ptr_add(first, RECORD.offset(1) + 4), item)
    b.append(op.CopyMemorySized, ir.void, (second, first, size), (8, 8))
    pair = b.extract(b.load(RECORD, second), 1)
    return b.binary(op.IAdd, b.extract(pair, 0), b.extract(pair, 1))


def float_read_as_bits(b, item):
    cell = b.variable(ir.f32)
    b.store(cell, ir.constant(ir.f32, 1))
    return b.binary(op.IAdd, b.load(ir.i32, cell), item)


def address_in_a_variable(b, item):
    cell, holder = b.variable(ir.i32), b.variable(ir.local_pointer)
    b.store(holder, cell)
    b.store(b.load(ir.local_pointer, holder), item)
    return b.load(ir.i32, cell)


def byte_of_a_word(b, item):
    cell = b.variable(ir.i32)
    b.store(cell, item)
    b.store(b.ptr_add(cell, 1), ir.constant(ir.i8, 1))
    return b.load(ir.i32, cell)


def computed_index(b, item):
    pair = b.variable(ir.Vector(ir.i32, 2))
    b.store(pair, b.construct(ir.Vector(ir.i32, 2), [number(7), item]))
    return b.load(ir.i32, b.ptr_add(pair, b.binary(op.BitwiseAnd, item, 1), 4))


@pytest.mark.parametrize(
    ("build", "expected", "variables_left"),
    [
        (loop_with_a_break, lambda i: i // 3 * 3 + 3, 0),
        (copied_record, lambda i: 0x01010101 + i, 0),
        (float_read_as_bits, lambda i: ONE_AS_BITS + i, 0),
        (address_in_a_variable, lambda i: i, 0),
        (byte_of_a_word, lambda i: i + 256, 1),
        (computed_index, lambda i: np.where(i & 1, i, 7), 1),
    ],
)
def test_promotion_keeps_the_result(build, expected, variables_left):
    module, b, pointer = start_kernel(ir.global_pointer)
    item = b.builtin(BuiltIn.GlobalInvocationId)
    b.store(b.ptr_add(pointer, item, 4), build(b, item))
    b.return_()
    promote_variables(module)
    opcodes = [instruction.opcode for instruction in module.functions[0].instructions()]
    assert opcodes.count(op.Variable) == variables_left
    out = np.zeros(50, np.int32)
    launch(module, len(out), out)
    np.testing.assert_array_equal(out, expected(np.arange(50)))

import math

import pytest

from spirula import ir
from spirula.errors import CompileError
from spirula.ir import op
from spirula.ir.printer import to_text
from spirula.ir.rewrite import copy_blocks, rewrite
from spirula.ir.verifier import InvalidIR, verify
from spirula.passes.dead_code import remove_dead_code
from spirula.passes.flatten import flatten
from spirula.passes.inline import inline_calls


def start(module, name, *types, result=ir.i32):
    function = ir.Function(name, [ir.Parameter(type) for type in types], result)
    function.blocks.append(ir.Block())
    module.functions.append(function)
    return function, ir.Builder(function.body), *function.parameters


def number(value):
    return ir.constant(ir.i32, value)


def opcodes(function):
    return [instruction.opcode for instruction in function.instructions()]


@pytest.fixture
def summing():
    """A function that sums 0..n, and carries a product that nothing uses."""
    module = ir.Module()
    function, b, n = start(module, "sum", ir.i32)
    function.linkage = 0

    def step(i, total, product):
        return b.binary(op.IAdd, total, i), b.binary(op.IMul, product, i)

    total, _ = b.for_(number(0), n, 1, step, [number(0), number(1)])
    b.return_(total)
    return module, function


def test_layout_follows_opencl_c():
    record = ir.Struct([ir.i8, ir.Vector(ir.f32, 3), ir.i16])
    assert (record.size, record.offset(1), record.offset(2)) == (48, 16, 32)
    assert ir.Struct(record.members, packed=True).size == 19
    assert ir.Struct(record.members) is record


def test_constants_are_interned_by_their_bits():
    assert ir.constant(ir.i8, -1) is ir.constant(ir.i8, 255)
    assert ir.constant(ir.f32, 0.0) is not ir.constant(ir.f32, -0.0)
    assert ir.constant(ir.f32, math.nan) is ir.constant(ir.f32, math.nan)
    assert ir.constant(ir.f16, -1e9).value == -math.inf


@pytest.mark.parametrize(
    ("opcode", "left", "right", "expected"),
    [
        (op.SDiv, -7, 2, -3), (op.SRem, -7, 2, -1), (op.SMod, -7, 2, 1),
        (op.UDiv, -1, 2, 2**31 - 1), (op.IAdd, 2**31 - 1, 1, -(2**31)),
        (op.ShiftRightLogical, -1, 28, 15), (op.ShiftRightArithmetic, -16, 2, -4),
    ],
)  # fmt: skip
def test_folding(opcode, left, right, expected):
    assert ir.Builder(ir.Block()).binary(opcode, number(left), right).value == expected


def test_adding_a_float_zero_is_not_folded():
    x = ir.Parameter(ir.f32)
    assert ir.Builder(ir.Block()).binary(op.FAdd, x, 0.0) is not x


def test_a_value_is_reused_only_where_it_is_visible():
    _, b, x, flag = start(ir.Module(), "f", ir.i32, ir.boolean)
    outer, inner = b.binary(op.IAdd, x, 1), []
    b.if_(flag, lambda: inner.extend([b.binary(op.IAdd, x, 1), b.binary(op.IAdd, x, 2)]))
    assert inner[0] is outer
    assert b.binary(op.IAdd, x, 2) is not inner[1]


def test_verifier_refuses_a_value_that_escapes_its_region():
    module = ir.Module()
    _, b, x, flag = start(module, "f", ir.i32, ir.boolean)
    inner = []
    b.if_(flag, lambda: inner.append(b.binary(op.IAdd, x, 1)))
    b.return_(inner[0])
    with pytest.raises(InvalidIR, match="not visible"):
        verify(module)


def test_verifier_refuses_mixed_widths():
    module = ir.Module()
    _, b, x, y = start(module, "f", ir.i32, ir.i64)
    b.return_(b.binary(op.IAdd, x, y))
    with pytest.raises(InvalidIR, match="wrong types"):
        verify(module)


def test_dead_carried_values_go(summing):
    module, function = summing
    remove_dead_code(module)
    verify(module)
    assert op.IMul not in opcodes(function)
    assert opcodes(function).count(op.IAdd) == 2


def test_flattening_and_copying_keep_the_invariants(summing):
    module, function = summing
    flatten(module)
    verify(module)
    assert sum(block.continuing is not None for block in function.blocks) == 1
    before = to_text(function)
    function.blocks = copy_blocks(function.blocks, {})
    verify(module)
    assert to_text(function) == before


def test_rewrite_redirects_uses(summing):
    module, function = summing
    rewrite(module, {op.IMul: lambda b, i: b.binary(op.BitwiseXor, *i.operands)})
    verify(module)
    assert op.BitwiseXor in opcodes(function)
    assert op.IMul not in opcodes(function)


def test_inlining_an_early_return():
    module = ir.Module()
    callee, b, x = start(module, "clamp", ir.i32)
    b.if_(b.compare(op.SLessThan, x, 0), lambda: b.return_(number(0)).operands)
    b.return_(x)
    caller, b, y = start(module, "caller", ir.i32)
    b.return_(b.call(callee, [b.call(callee, [y])]))
    inline_calls(module)
    verify(module)
    assert opcodes(caller).count(op.Scope) == 2
    assert op.FunctionCall not in opcodes(caller)


def test_recursion_is_refused():
    module = ir.Module()
    function, b, x = start(module, "again", ir.i32)
    b.return_(b.call(function, [x]))
    with pytest.raises(CompileError, match="again is recursive"):
        inline_calls(module)

"""Atomics of every width, on a device that has only the integer ones."""

import numpy as np
import pytest

import spirula as sp
from spirula import ir
from spirula.ir import op
from tests.backends.spirv.support import Kernel

FLOAT_ATOMICS = [
    f"{place}atomic_float{width}_add" for place in ("", "shared_") for width in (32, 64)
]
INTEGER_CASES = [
    (op.AtomicIAdd, np.add, "u"), (op.AtomicISub, np.subtract, "u"),
    (op.AtomicSMin, np.minimum, "i"), (op.AtomicUMax, np.maximum, "u"),
    (op.AtomicXor, np.bitwise_xor, "u"),
]  # fmt: skip
FLOAT_CASES = [(op.AtomicFAddEXT, np.add), (op.AtomicFMinEXT, np.fmin), (op.AtomicFMaxEXT, np.fmax)]
CASES = [
    *((code, ufunc, f"{kind}{size}") for code, ufunc, kind in INTEGER_CASES for size in (1, 2)),
    *((code, ufunc, f"f{size}") for code, ufunc in FLOAT_CASES for size in (2, 4, 8)),
]
BINS, ITEMS = 8, 64


def type_of(dtype):
    return (ir.Float if dtype.kind == "f" else ir.Int)(8 * dtype.itemsize)


@pytest.mark.parametrize("shared", [False, True])
@pytest.mark.parametrize("opcode, ufunc, dtype", CASES)
def test_no_update_is_lost_and_no_neighbour_is_touched(opcode, ufunc, dtype, shared):
    dtype = np.dtype(dtype)
    type, kernel = type_of(dtype), Kernel(2, size=ITEMS)
    builder = kernel.builder
    bins = kernel.shared(ir.Array(type, BINS)) if shared else kernel.pointers[0]
    slot = builder.binary(op.UMod, kernel.index, BINS - 1)
    address = builder.ptr_add(bins, slot, type.size)
    builder.atomic(opcode, type, address, builder.load(type, kernel.element(1, type)))
    if shared:
        builder.barrier()
        target = builder.ptr_add(kernel.pointers[0], slot, type.size)
        builder.store(target, builder.load(type, address))

    values = np.random.default_rng(1).integers(-100, 100, ITEMS).astype(dtype)
    expected = np.zeros(BINS, dtype)
    found, _ = kernel.run(expected, values, without=FLOAT_ATOMICS)
    ufunc.at(expected, np.arange(ITEMS) % (BINS - 1), values)
    np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize("dtype", ["u1", "u2", "f2", "f4", "f8"])
def test_compare_and_swap_has_one_winner(dtype):
    dtype = np.dtype(dtype)
    type, kernel = type_of(dtype), Kernel(2, size=ITEMS)
    builder = kernel.builder
    own, lock = kernel.element(1, type), builder.ptr_add(kernel.pointers[0], 1, type.size)
    new = builder.load(type, own)
    builder.store(own, builder.atomic(op.AtomicCompareExchange, type, lock, new, ir.zero(type)))
    words, seen = kernel.run(np.array([7, 0, 9, 11], dtype), np.arange(1, ITEMS + 1).astype(dtype))
    (winner,) = np.flatnonzero(seen == 0)
    assert words.tolist() == [7, winner + 1, 9, 11]
    assert set(seen.tolist()) == {0, winner + 1}


def test_64_bit_atomics_are_refused_where_the_device_has_none():
    kernel = Kernel(1)
    kernel.builder.atomic(op.AtomicIAdd, ir.i64, kernel.pointers[0], ir.constant(ir.i64, 1))
    with pytest.raises(sp.CompileError, match="atomic_int64"):
        kernel.build(without=["atomic_int64"])

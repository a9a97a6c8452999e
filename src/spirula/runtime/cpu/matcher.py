"""Generates the built-in function that recognises a launch's NumPy arrays as like an earlier one's.

Reading each array's type, dtype, shape, strides and flags from Python is half the cost of a small
launch. This reads them from `PyArrayObject`, whose layout is part of NumPy's stable ABI.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from spirula import ir
from spirula.runtime.cpu.words import Code, Word
from spirula.runtime.layout import address_of, extent
from spirula.spirv.tables.enums import LinkageType

if TYPE_CHECKING:
    from numpy.typing import NDArray

MATCH = "match"

# The words of a `PyArrayObject`. Its rank and flags are C ints.
_HEADER = object.__basicsize__ // 8
_TYPE = _HEADER - 1
_DATA, _RANK, _SHAPE, _STRIDES, _BASE, _DTYPE, _FLAGS = range(_HEADER, _HEADER + 7)
_INT, _WRITEABLE = (1 << 32) - 1, 0x400

# The words of one array's pattern. Lengths and strides follow in pairs.
_ITS_DTYPE, _ITS_RANK, _ITS_FLAGS, _MISALIGNMENT, _LOW, _HIGH, _AXES = range(7)
_MOST_AXES = 64
_PATTERN_WORDS = _AXES + 2 * _MOST_AXES


def pattern(arrays: Sequence[NDArray[Any]], written: Sequence[bool]) -> list[int]:
    """The words that `MATCH` compares with. The arrays' dtypes must be kept alive."""
    words = [len(arrays)]
    for array, writes in zip(arrays, written, strict=True):
        own = [id(array.dtype), array.ndim, _WRITEABLE * writes, address_of(array) & 15]
        own += extent(array.shape, array.strides, array.itemsize)
        own += [word for axis in zip(array.shape, array.strides, strict=True) for word in axis]
        words += own + [0] * (_PATTERN_WORDS - len(own))
    return words


def define_match(module: ir.Module) -> None:
    """`MATCH` is a `METH_FASTCALL` function whose `self` is a pattern's address, as an int."""
    code = Code(module, MATCH, 3)
    record, arguments, count = code.parameters
    patterns = code.external("PyLong_AsVoidPtr", record)

    def refuse_if(*conditions: ir.Value) -> None:
        with code.when(*conditions):
            code.give(code.external("PyTuple_New", 0))

    def nth(index: Word) -> tuple[Word, Word]:
        return (arguments + index * 8)[0], patterns + (index * _PATTERN_WORDS + 1) * 8

    refuse_if(count.differs(patterns[0]))
    with code.each(code.word(0), count) as index:
        array, like = nth(index)
        refuse_if(array[_TYPE].differs(id(np.ndarray)))
        refuse_if(array[_DTYPE].differs(like[_ITS_DTYPE]))
        refuse_if((array[_RANK] & _INT).differs(like[_ITS_RANK]))
        refuse_if((array[_FLAGS] & like[_ITS_FLAGS]).differs(like[_ITS_FLAGS]))
        refuse_if((array[_DATA] & 15).differs(like[_MISALIGNMENT]))
        with code.each(code.word(0), like[_ITS_RANK]) as axis:
            refuse_if((array[_SHAPE] + axis * 8)[0].differs((like + axis * 16)[_AXES]))
            refuse_if((array[_STRIDES] + axis * 8)[0].differs((like + axis * 16)[_AXES + 1]))
        with code.each(code.word(0), index) as earlier:
            other, other_like = nth(earlier)
            refuse_if(
                like[_ITS_FLAGS] + other_like[_ITS_FLAGS] > 0,
                array[_DATA] + like[_LOW] < other[_DATA] + other_like[_HIGH],
                other[_DATA] + other_like[_LOW] < array[_DATA] + like[_HIGH],
            )
    addresses = code.external("PyTuple_New", count)
    with code.when(addresses.differs(0)), code.each(code.word(0), count) as index:
        address = code.external("PyLong_FromVoidPtr", nth(index)[0][_DATA])
        code.external("PyTuple_SetItem", addresses, index, address)
    code.finish(addresses).linkage = LinkageType.Export

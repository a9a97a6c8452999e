"""What the CPU's vectoriser and its back end share: the processor, and a few operations."""

from __future__ import annotations

from typing import NamedTuple

from spirula.ir.effects import CONVERGENT, PURE, READS, WRITES, define
from spirula.ir.interface import Limits

LIMITS = Limits(
    group_shape=(1024, 1024, 1024),
    shared_bytes=1 << 20,
    push_constant_bytes=1 << 20,
    subgroup_size=32,
)


class Machine(NamedTuple):
    """A processor. `triple`, `cpu` and `features` are as LLVM spells them."""

    triple: str
    cpu: str
    features: str
    vector_bytes: int
    registers: int
    # Conditions have registers of their own. Elsewhere they are vectors of 0 and -1.
    mask_registers: bool = False
    # The sizes of element that one instruction loads or stores under a mask.
    masked_sizes: tuple[int, ...] = ()
    # Whether there is a gather instruction, and whether it beats separate loads.
    gathers: bool = False
    fast_gathers: bool = False
    # Whether vectors of 64-bit integers convert to and from floats.
    wide_conversions: bool = False


# Each takes a vector of bools last, and has the alignment as its immediate. Unset lanes load zero.
MaskedLoad = define("MaskedLoad", READS)  # Operands: pointer, mask.
MaskedStore = define("MaskedStore", WRITES)  # Operands: pointer, vector, mask.
Gather = define("Gather", READS)  # Operands: vector of pointers, mask.

# 1 / sqrt of 16 float32s, to 14 bits. Only AVX-512 has it.
EstimateRsqrt = define("EstimateRsqrt", PURE)

# An atomic on memory that only this thread sees. Operands: pointer, value. Immediates: its opcode.
Update = define("Update", READS | WRITES)

# Stores values of one type side by side. Operands: pointer, values. Immediates: alignment.
StoreFields = define("StoreFields", WRITES)

# What the loops around a kernel's body supply. Immediates: `BuiltIn`, axis.
Position = define("Position", PURE)

# A reduction or scan over the active lanes. Operands: value. Immediates: the `GroupOperation`, the
# opcode that combines two values, and its identity.
Fold = define("Fold", CONVERGENT)

# A thread's function takes the argument struct and a pointer to two words. The first is a function
# of that pointer and the number of units of work. It gives the first unit of the thread's next
# chunk, or a negative number, and puts the chunk's end in the second word.
THREAD = "thread"
CHUNK_END = 8

"""OpenCL C's `vload` and `vstore` families, `printf`, and address space conversions."""

from __future__ import annotations

from spirula import ir
from spirula.frontends.llvm import memory, types
from spirula.frontends.llvm.builtins.call import ROUNDING, Call, Family
from spirula.frontends.llvm.builtins.maths import OPCODES
from spirula.ir import cl, op

family = Family()

SPACES = {"global": types.GLOBAL, "local": types.SHARED, "private": types.FUNCTION}
# OpenCL C's `CLK_LOCAL_MEM_FENCE` and `CLK_GLOBAL_MEM_FENCE` lie this far below SPIR-V's bits.
FENCE_SHIFT = 8


@family(r"(vloada?(?:_half)?|vstorea?(?:_half)?)(\d*)(?:_(rt[enpz]))?")
def _vector_access(call: Call) -> ir.Value:
    name, count, rounding = call.words
    if not count:
        name = name.replace("a_half", "_half")
    literals = (int(count),) if count and name.startswith("vload") else ()
    if rounding:
        literals = (ROUNDING[rounding],)
    full_name = name + "n" * bool(count) + "_r" * bool(rounding)
    if full_name not in OPCODES:
        raise ValueError(full_name)
    return call.emit(OPCODES[full_name], *call.arguments, immediates=literals)


@family(r"printf")
def _printf(call: Call) -> ir.Value:
    return call.emit(cl.printf, *call.arguments, type=ir.i32)


@family(r"(?:__)?to_(global|local|private)")
def _to_space(call: Call) -> ir.Value:
    space, pointer = SPACES[call.words[0]], call.generic(call.arguments[0])
    return call.emit(op.GenericCastToPtrExplicit, pointer, immediates=(space,))


@family(r"get_fence")
def _get_fence(call: Call) -> ir.Value:
    semantics = call.emit(op.GenericPtrMemSemantics, call.generic(call.arguments[0]))
    return call.builder.binary(op.ShiftRightLogical, semantics, memory.word(FENCE_SHIFT))

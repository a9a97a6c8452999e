"""What each operation may do besides giving a value. An unknown one may do everything."""

from __future__ import annotations

from functools import cache

from spirula.ir import op
from spirula.spirv.tables import cl, glsl

PURE = 0
READS = 1
WRITES = 2  # Any effect that must be kept, such as a fault or an exit.
CONVERGENT = 4  # Depends on which other work-items execute it.
UNKNOWN = READS | WRITES | CONVERGENT


def _span(first: int, last: int, effects: int) -> dict[int, int]:
    return dict.fromkeys(range(first, last + 1), effects)


_CL_STORES = (cl.fract, cl.frexp, cl.lgamma_r, cl.modf, cl.remquo, cl.sincos)

EFFECTS: dict[int, int] = {
    **_span(op.VectorExtractDynamic, op.Transpose, PURE),
    **_span(op.ConvertFToU, op.BitCount, PURE),
    **_span(op.DPdx, op.FwidthCoarse, CONVERGENT),
    **_span(op.AtomicLoad, op.AtomicXor, READS | WRITES),
    **_span(op.GroupAll, op.GroupSMax, CONVERGENT),
    **_span(op.GroupNonUniformElect, op.GroupNonUniformQuadSwap, CONVERGENT),
    **_span(op.ImageQueryFormat, op.ImageQuerySize, PURE),
    **_span(cl.acos, cl.fast_normalize, PURE),
    **_span(cl.s_abs, cl.u_mul24, PURE),
    **_span(cl.shuffle, cl.shuffle2, PURE),
    **_span(cl.bitselect, cl.select, PURE),
    **_span(cl.u_abs, cl.u_mad_hi, PURE),
    **_span(cl.vloadn, cl.vstorea_halfn_r, READS | WRITES),
    **_span(glsl.Round, glsl.FindUMsb, PURE),
    **_span(glsl.NMin, glsl.NClamp, PURE),
    **dict.fromkeys((*_CL_STORES, glsl.Modf, glsl.Frexp, op.Store, op.FillMemory), WRITES),
    **dict.fromkeys((op.Index, op.Check, op.Print, op.ImageWrite), WRITES),
    **dict.fromkeys((op.Load, op.ImageRead, op.ImageFetch, op.ImageSampleExplicitLod), READS),
    **dict.fromkeys(
        (op.AtomicFAddEXT, op.AtomicFMinEXT, op.AtomicFMaxEXT, op.CopyMemorySized), READS | WRITES
    ),
    **dict.fromkeys(
        (op.PtrAdd, op.BuiltIn, op.AccessChain, op.InBoundsAccessChain, op.ArrayLength), PURE
    ),
    **dict.fromkeys((op.PtrEqual, op.PtrNotEqual, op.CopyLogical, op.SampledImage, op.Image), PURE),
    op.FloorDivide: PURE,
    # Removable when unused, yet two of them are never the same value.
    op.Variable: READS,
}

ATOMICS = frozenset(
    (*range(op.AtomicLoad, op.AtomicXor + 1), op.AtomicFAddEXT, op.AtomicFMinEXT, op.AtomicFMaxEXT)
)
CONSTRUCTS = frozenset((op.If, op.Match, op.Scope, op.Loop))
TERMINATORS = frozenset((
    op.Exit, op.Continue, op.Return, op.ReturnValue, op.Unreachable, op.Kill,
    op.TerminateInvocation, op.Branch, op.BranchConditional, op.Switch,
))  # fmt: skip

_private: list[str] = []


def define(name: str, effects: int) -> int:
    """A new opcode, for an operation that only some passes and one target know."""
    _private.append(name)
    opcode = op.FIRST_PRIVATE + _private.index(name)
    EFFECTS[opcode] = effects
    return opcode


@cache
def _names() -> dict[int, str]:
    return {
        number: prefix + name
        for prefix, table in (("", op), ("cl.", cl), ("glsl.", glsl))
        for name, number in reversed(vars(table).items())
        if name[0] != "_" and name not in ("BASE", "FIRST_PRIVATE")
    }


def opcode_name(opcode: int) -> str:
    """`IAdd`, `cl.sqrt`, `glsl.Normalize`."""
    if opcode >= op.FIRST_PRIVATE:
        return _private[opcode - op.FIRST_PRIVATE]
    return _names().get(opcode, f"opcode {opcode}")

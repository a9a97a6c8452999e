"""Float arithmetic and GLSL.std.450.

A Vulkan driver may reassociate any float operation that is not marked `NoContraction`, so all but
`FAST` ones are marked. That also stops the driver from fusing, so `passes.vulkan.fuse` does it.
"""

from __future__ import annotations

from spirula import ir
from spirula.backends.spirv.vulkan.base import VulkanWriter
from spirula.backends.spirv.writer import Handler, span, write_extended, write_plain
from spirula.ir import cl, glsl, op
from spirula.spirv.tables.enums import Decoration

# Vulkan's instruction meets OpenCL's error bound for these.
ACCURATE = {
    cl.fabs: glsl.FAbs, cl.floor: glsl.Floor, cl.ceil: glsl.Ceil, cl.trunc: glsl.Trunc,
    cl.rint: glsl.RoundEven, cl.sqrt: glsl.Sqrt, cl.mad: glsl.Fma,
    cl.fmin: glsl.NMin, cl.fmax: glsl.NMax, cl.fclamp: glsl.NClamp,
    cl.fmin_common: glsl.FMin, cl.fmax_common: glsl.FMax,
    cl.s_min: glsl.SMin, cl.s_max: glsl.SMax, cl.u_min: glsl.UMin, cl.u_max: glsl.UMax,
    cl.s_abs: glsl.SAbs, cl.s_clamp: glsl.SClamp, cl.u_clamp: glsl.UClamp,
}  # fmt: skip
# These serve in float32: always, and for a `FAST` operation.
SINGLE = {
    cl.rsqrt: glsl.InverseSqrt, cl.native_rsqrt: glsl.InverseSqrt, cl.half_rsqrt: glsl.InverseSqrt,
    cl.native_sqrt: glsl.Sqrt, cl.half_sqrt: glsl.Sqrt, cl.native_powr: glsl.Pow,
    cl.native_sin: glsl.Sin, cl.native_cos: glsl.Cos, cl.native_tan: glsl.Tan,
    cl.native_exp: glsl.Exp, cl.native_exp2: glsl.Exp2,
    cl.native_log: glsl.Log, cl.native_log2: glsl.Log2,
}  # fmt: skip
APPROXIMATE = {
    cl.sin: glsl.Sin, cl.cos: glsl.Cos, cl.tan: glsl.Tan, cl.exp: glsl.Exp, cl.exp2: glsl.Exp2,
    cl.log: glsl.Log, cl.log2: glsl.Log2, cl.powr: glsl.Pow,
}  # fmt: skip
_IN_GLSL = ACCURATE | SINGLE | APPROXIMATE | {cl.fma: glsl.Fma}
# The others write through a pointer, or belong to the fragment stage.
GLSL = frozenset((*span(glsl.Round, glsl.FindUMsb), *span(glsl.NMin, glsl.NClamp))) - {
    glsl.Modf,
    glsl.Frexp,
}

_DECORATE = 3 << 16 | op.Decorate


def _float(writer: VulkanWriter, instruction: ir.Instruction) -> int:
    result = write_plain(writer, instruction)
    if not instruction.flags & ir.FAST:
        writer.out.annotations += (_DECORATE, result, Decoration.NoContraction)
    return result


def _divide(writer: VulkanWriter, division: ir.Instruction) -> int:
    writer.divides_exactly |= division.type.scalar is ir.f32 and not division.flags & ir.FAST
    return _float(writer, division)


def _extended(writer: VulkanWriter, instruction: ir.Instruction) -> int:
    opcode, type = instruction.opcode, writer.types[instruction.type]
    operands = [writer.ids[value] for value in instruction.operands]
    if opcode == cl.fma and writer.limits.has(f"fma{8 * instruction.type.scalar.size}"):
        result = writer.out.emit(op.FmaKHR, type, *operands)
    else:
        number = _IN_GLSL.get(opcode, opcode) - glsl.BASE
        result = write_extended(writer, "GLSL.std.450", number, type, *operands)
    if opcode in (cl.fma, cl.mad, glsl.Fma) and not instruction.flags & ir.FAST:
        writer.out.annotations += (_DECORATE, result, Decoration.NoContraction)
    return result


HANDLERS: dict[int, Handler] = {
    **dict.fromkeys((op.FAdd, op.FSub, op.FMul, op.FNegate, op.FRem, op.FMod), _float),
    op.FDiv: _divide,
    # Mesa drops a narrowing conversion that a widening one follows, unless it is marked.
    op.FConvert: _float,
    **dict.fromkeys(span(op.VectorTimesScalar, op.Dot), _float),
    **dict.fromkeys((op.Transpose, op.QuantizeToF16, op.CopyLogical), write_plain),
    **dict.fromkeys((*_IN_GLSL, *GLSL), _extended),
}

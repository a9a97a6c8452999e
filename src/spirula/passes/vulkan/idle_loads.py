"""Keeps a load that no work-item runs from touching its address.

Lavapipe runs code under a mask, often even when the mask is empty, and ignores the mask for a load
whose address is the same in every lane. So `x[k]` crashes the process for a wild `k`, behind any
`if`, and a loop reads one step past its end. Here each address gets an offset that is always 0, but
that seems to differ between lanes. Testing the mask with a subgroup operation would be cheaper,
but makes lavapipe miscompile some kernels.

It runs after `pointers`, when every untyped pointer is a device address.
"""

from __future__ import annotations

from spirula import ir
from spirula.ir import op
from spirula.ir.rewrite import rewrite
from spirula.spirv.tables.enums import BuiltIn


def mask_idle_loads(module: ir.Module) -> None:
    rewrite(module, {op.Load: _by_lane})


def _by_lane(builder: ir.Builder, load: ir.Instruction) -> ir.Value:
    (pointer,) = load.operands
    if isinstance(pointer.type, ir.Pointer) and pointer.type.pointee is None:
        lane = builder.builtin(BuiltIn.SubgroupLocalInvocationId)
        # A square is 0 or 1 modulo 4.
        zero = builder.binary(op.BitwiseAnd, builder.binary(op.IMul, lane, lane), 2)
        load.operands = (builder.ptr_add(pointer, zero, 8),)
    return load

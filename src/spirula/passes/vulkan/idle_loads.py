"""Keeps a load that no work-item runs from touching its address.

Lavapipe runs code under a mask, often even when the mask is empty, and ignores the mask for a load
whose address is the same in every lane. So `x[k]` crashes the process for a wild `k`, behind any
`if`, and a loop reads one step past its end. Here such a load reads the report buffer instead.

It runs after `pointers`, when every untyped pointer is a device address.
"""

from __future__ import annotations

from spirula import ir
from spirula.ir import op
from spirula.ir.rewrite import rewrite
from spirula.passes.entries import host_value
from spirula.spirv.tables.enums import Scope, StorageClass

_BALLOT = ir.Vector(ir.i32, 4)


def redirect_idle_loads(module: ir.Module) -> None:
    holder = ir.Global(ir.Pointer(StorageClass.Private, ir.i64), ir.i64, "harmless_address")
    redirected = []

    def redirect(builder: ir.Builder, load: ir.Instruction) -> ir.Value:
        (pointer,) = load.operands
        if isinstance(pointer.type, ir.Pointer) and pointer.type.pointee is None:
            subgroup = ir.constant(ir.i32, Scope.Subgroup)
            lanes = builder.append(op.GroupNonUniformBallot, _BALLOT, (subgroup, ir.true))
            idle = builder.compare(op.IEqual, builder.extract(lanes, 0), 0)
            harmless = builder.emit(op.ConvertUToPtr, pointer.type, (builder.load(ir.i64, holder),))
            load.operands = (builder.select(idle, harmless, pointer),)
            redirected.append(load)
        return load

    rewrite(module, {op.Load: redirect})
    if not redirected:
        return
    module.globals.append(holder)
    for function, _ in module.entries():
        builder = ir.Builder(ir.Block())
        report = host_value(function, ir.global_pointer, "report")
        builder.store(holder, builder.emit(op.ConvertPtrToU, ir.i64, (report,)))
        function.body.instructions[:0] = builder.block.instructions

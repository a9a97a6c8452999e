"""Carries a loop's bools as integers, since NVIDIA's Vulkan driver may crash compiling one."""

from __future__ import annotations

from spirula import ir
from spirula.ir import op
from spirula.ir.rewrite import rewrite, substitute


def widen_carried_flags(module: ir.Module) -> None:
    rewrite(module, {op.Continue: _pass_words, op.Loop: _take_words})


def _pass_words(builder: ir.Builder, jump: ir.Instruction) -> ir.Value:
    one, zero = ir.constant(ir.i32, 1), ir.zero(ir.i32)
    jump.operands = tuple(
        builder.select(value, one, zero) if value.type is ir.boolean else value
        for value in jump.operands
    )
    return jump


def _take_words(builder: ir.Builder, loop: ir.Instruction) -> ir.Value:
    (body,), top = loop.regions, ir.Builder(ir.Block())
    flags: dict[ir.Value, ir.Value] = {}
    for position, parameter in enumerate(body.parameters):
        if parameter.type is ir.boolean:
            body.parameters[position] = word = ir.Parameter(ir.i32)
            flags[parameter] = top.compare(op.INotEqual, word, 0)
    substitute([body], flags)
    body.instructions[:0] = top.block.instructions
    return _pass_words(builder, loop)

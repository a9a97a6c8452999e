"""Fuses multiplications into the additions that use them.

It is for targets whose only way to forbid reassociation also forbids the driver to fuse. A product
is fused only if every use is, so no one sees it both rounded and unrounded.
"""

from __future__ import annotations

from spirula import ir
from spirula.ir import cl, op
from spirula.ir.rewrite import rewrite


def fuse_multiplies(module: ir.Module) -> None:
    for function in module.definitions():
        if products := _fusable_products(function):
            _fuse(function, products)


def _fusable_products(function: ir.Function) -> set[ir.Value]:
    products: set[ir.Value] = set()
    for instruction in function.instructions():
        opcode, operands = instruction.opcode, instruction.operands
        if opcode in (op.FAdd, op.FSub) and not instruction.flags & ir.EXACT:
            if operands[0] is not operands[1]:
                continue
        elif opcode == op.FMul and not instruction.flags & ir.EXACT:
            products.add(instruction)
        if products:
            products.difference_update(operands)
    return products


def _fuse(function: ir.Function, products: set[ir.Value]) -> None:
    def fuse(builder: ir.Builder, sum: ir.Instruction) -> ir.Value:
        left, right = sum.operands
        product, addend = (right, left) if right in products else (left, right)
        if product not in products:
            return sum
        assert isinstance(product, ir.Instruction)
        factor, other = product.operands
        if sum.opcode == op.FSub and product is right:
            factor = builder.unary(op.FNegate, factor)
        elif sum.opcode == op.FSub:
            addend = builder.unary(op.FNegate, addend)
        sum.opcode, sum.operands = cl.mad, (factor, other, addend)
        return sum

    rewrite(function, {op.FAdd: fuse, op.FSub: fuse})

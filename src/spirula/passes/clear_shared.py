"""Zeroes the shared variables that have an initialiser, since a GPU's start undefined."""

from __future__ import annotations

import math
from functools import partial

from spirula import ir
from spirula.spirv.tables.enums import BuiltIn


def clear_shared(module: ir.Module) -> None:
    """Every entry point must have a fixed group. Its work-items share the work, then wait."""
    variables = [v for v in module.globals if v.type is ir.shared_pointer and v.initializer]
    for function, entry in module.entries() if variables else ():
        assert entry.group
        builder = ir.Builder(ir.Block())
        first = builder.builtin(BuiltIn.LocalInvocationIndex)
        for variable in variables:
            unit = _unit(variable)
            count = ir.constant(ir.i32, variable.stored.size // unit.size)
            store = partial(_store_zero, builder, variable, unit)
            builder.for_(first, count, math.prod(entry.group), store)
        builder.barrier()
        function.body.instructions[:0] = builder.block.instructions
    for variable in variables:
        variable.initializer = None


def _unit(variable: ir.Global) -> ir.Type:
    """An array of numbers is cleared as such, so that Vulkan can keep it at that one type."""
    element = variable.stored
    while isinstance(element, ir.Array) and element.stride is None:
        element = element.element
    if isinstance(element, ir.Number):
        return element
    return ir.Int(8 * math.gcd(variable.stored.size, variable.alignment, 4))


def _store_zero(builder: ir.Builder, variable: ir.Global, unit: ir.Type, index: ir.Value) -> None:
    builder.store(builder.ptr_add(variable, index, unit.size), ir.zero(unit))

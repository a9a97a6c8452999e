"""Gives every value of some pointer types another type."""

from __future__ import annotations

from collections.abc import Mapping

from spirula import ir


def retype_values(module: ir.Module, types: Mapping[ir.Type, ir.Type]) -> None:
    """Functions must be structured. Globals, and types inside composites, stay as they are."""
    constants = {
        make(old): make(new) for old, new in types.items() for make in (ir.zero, ir.undefined)
    }
    for function in module.functions:
        function.result = types.get(function.result, function.result)
        values: list[ir.Value] = [*function.parameters]
        for instruction in function.instructions():
            values.append(instruction)
            instruction.operands = tuple([constants.get(v, v) for v in instruction.operands])
            if isinstance(instruction, ir.Construct):
                values += (*instruction.results, *instruction.regions[0].parameters)
        for value in values:
            value.type = types.get(value.type, value.type)

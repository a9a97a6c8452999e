"""Passes over entry points and their parameters."""

from __future__ import annotations

from spirula import ir
from spirula.errors import CompileError
from spirula.ir.interface import Options
from spirula.passes.access import infer_access


def select_entry(module: ir.Module, options: Options) -> None:
    """Keeps only the entry point that `options.entry` names, if it names one."""
    if options.entry is None:
        return
    names = [function.name for function, _ in module.entries()]
    if options.entry not in names:
        known = ", ".join(names) or "none"
        raise CompileError(f"no entry point is named {options.entry!r}; the module has: {known}")
    for function in module.functions:
        if function.name != options.entry:
            function.entry = None
            if function.blocks:
                function.linkage = None


def host_value(function: ir.Function, type: ir.Type, source: str, name: str = "") -> ir.Parameter:
    """The entry point's parameter that a host expression fills, which is added if it is new."""
    for parameter in function.parameters:
        if parameter.source == source and parameter.type is type:
            return parameter
    function.parameters.append(ir.Parameter(type, name or source, source))
    return function.parameters[-1]


def trim_parameters(module: ir.Module) -> None:
    """Notes how each pointer is used. A Python kernel loses its unused parameters and padding."""
    for function, entry in module.entries():
        infer_access(function)
        if entry.rank:
            used = {value for i in function.instructions() for value in i.operands}
            kept = (parameter for parameter in function.parameters if parameter in used)
            function.parameters = sorted(kept, key=lambda parameter: -parameter.type.alignment)

"""Links modules: each import takes the definition that another module exports by that name.

Graphics stages become the entry points of one module.
"""

from __future__ import annotations

from collections.abc import Sequence

from spirula import ir
from spirula.errors import CompileError
from spirula.ir.rewrite import substitute
from spirula.spirv.tables.enums import LinkageType


def combine_modules(modules: Sequence[ir.Module]) -> ir.Module:
    """The linked module. It takes over the contents of the others."""
    kinds = {(module.flavour, module.pointer_width) for module in modules}
    if len(kinds) > 1:
        found = " and ".join(f"{width}-bit {flavour}s" for flavour, width in sorted(kinds))
        raise CompileError(f"{found} cannot be linked")
    linked = ir.Module(*kinds.pop())
    for module in modules:
        linked.notes = module.notes | linked.notes
        linked.functions += module.functions
        linked.globals += module.globals
    if linked.flavour == "kernel":
        _resolve(linked)
    return linked


def _is_defined(symbol: ir.Symbol) -> bool:
    return (
        bool(symbol.blocks)
        if isinstance(symbol, ir.Function)
        else symbol.linkage != LinkageType.Import
    )


def _signature(symbol: ir.Symbol) -> tuple[ir.Type, ...]:
    if isinstance(symbol, ir.Function):
        return symbol.result, *(parameter.type for parameter in symbol.parameters)
    return (symbol.type,)


def _resolve(module: ir.Module) -> None:
    symbols = (*module.functions, *module.globals)
    visible = [
        s for s in symbols if s.linkage is not None or (isinstance(s, ir.Function) and s.entry)
    ]
    chosen: dict[str, ir.Symbol] = {}
    replaced: dict[ir.Value, ir.Value] = {}
    for symbol in sorted(visible, key=_is_defined, reverse=True):
        first = chosen.setdefault(symbol.name, symbol)
        if first is symbol:
            continue
        if _is_defined(symbol) and LinkageType.LinkOnceODR not in (symbol.linkage, first.linkage):
            raise CompileError(f"{symbol.name} is defined twice", symbol.location)
        if _signature(symbol) != _signature(first):
            raise CompileError(
                f"{symbol.name} is declared with two different types", symbol.location
            )
        replaced[symbol] = first

    def redirect(value: ir.Value) -> ir.Value:
        if isinstance(value, ir.Composite):
            value.parts = tuple(map(redirect, value.parts))
        elif isinstance(value, ir.Expression):
            value.operands = tuple(map(redirect, value.operands))
        return replaced.get(value, value)

    module.functions = [function for function in module.functions if function not in replaced]
    module.globals = [variable for variable in module.globals if variable not in replaced]
    for variable in module.globals:
        variable.initializer = variable.initializer and redirect(variable.initializer)
    for function in module.functions:
        substitute(
            function.blocks,
            {v: redirect(v) for i in function.instructions() for v in i.operands} | replaced,
        )

"""Refuses entry points that need more than the target has."""

from __future__ import annotations

import math
from collections.abc import Iterable

from spirula import ir
from spirula.errors import CompileError
from spirula.ir.interface import Limits, Options
from spirula.ir.types import align_up
from spirula.spirv.tables.enums import LinkageType, StorageClass


def require_group_fit(function: ir.Function, group: tuple[int, int, int], limits: Limits) -> None:
    too_long = any(size > most for size, most in zip(group, limits.group_shape, strict=True))
    if too_long or math.prod(group) > limits.group_size:
        raise CompileError(
            f"{function.name}: a group of x, y, z = {group} is too large for this device",
            function.location,
            f"It allows {limits.group_size} work-items a group, and {limits.group_shape} an axis.",
        )


def symbols_used(function: ir.Function) -> list[ir.Symbol]:
    """The function, and the symbols that it and its callees name, in a fixed order."""
    reached: dict[ir.Value, None] = {function: None}
    pending: list[ir.Value] = [function]
    while pending:
        value = pending.pop()
        uses: Iterable[ir.Value] = ()
        if isinstance(value, ir.Function):
            uses = (operand for it in value.instructions() for operand in it.operands)
        elif isinstance(value, ir.Expression):
            uses = value.operands
        for use in uses:
            if isinstance(use, ir.Symbol | ir.Expression) and use not in reached:
                reached[use] = None
                pending.append(use)
    return [value for value in reached if isinstance(value, ir.Symbol)]


def shared_bytes(function: ir.Function) -> int:
    """The shared memory that a function and its callees use."""
    return sum(
        align_up(symbol.stored.size, symbol.alignment)
        for symbol in symbols_used(function)
        if isinstance(symbol, ir.Global) and symbol.type.space == StorageClass.Workgroup
    )


def require_shared_fit(module: ir.Module, options: Options) -> None:
    most = options.limits.shared_bytes
    for function, _ in module.entries():
        if module.globals and (size := shared_bytes(function)) > most:
            raise CompileError(
                f"{function.name} needs {size:,} bytes of shared memory, "
                f"and this device has {most:,}",
                function.location,
                "Use smaller shared arrays.",
            )


def keep_only_kernels(module: ir.Module) -> None:
    """The output is a whole program, which nothing links against."""
    if not any(module.entries()):
        raise CompileError("the module has no kernel or compute shader")
    symbols: tuple[ir.Symbol, ...] = (*module.definitions(), *module.globals)
    for symbol in symbols:
        if symbol.linkage != LinkageType.Import:
            symbol.linkage = None


def refuse_unfit(module: ir.Module, options: Options) -> None:
    symbols: tuple[ir.Symbol, ...] = (*module.functions, *module.globals)
    for symbol in symbols:
        if symbol.linkage == LinkageType.Import:
            message = f"{symbol.name} is used but never defined"
            raise CompileError(message, symbol.location, "Link the file that defines it.")
    for function, entry in module.entries():
        if group := entry.group or options.group:
            require_group_fit(function, group, options.limits)

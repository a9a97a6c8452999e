"""Refuses entry points that need more than the target has."""

from __future__ import annotations

import math

from spirula import ir
from spirula.errors import CompileError
from spirula.ir.interface import Limits, Options
from spirula.ir.types import align_up


def require_group_fit(function: ir.Function, group: tuple[int, int, int], limits: Limits) -> None:
    too_long = any(size > most for size, most in zip(group, limits.group_shape, strict=True))
    if too_long or math.prod(group) > limits.group_size:
        raise CompileError(
            f"{function.name}: a group of x, y, z = {group} is too large for this device",
            function.location,
            f"It allows {limits.group_size} work-items a group, and {limits.group_shape} an axis.",
        )


def shared_bytes(function: ir.Function) -> int:
    """The shared memory that a function and its callees use."""
    reached: set[ir.Value] = {function}
    pending: list[ir.Value] = [function]
    size = 0
    while pending:
        value = pending.pop()
        uses: list[ir.Value] = []
        if isinstance(value, ir.Function):
            uses = [operand for it in value.instructions() for operand in it.operands]
        elif isinstance(value, ir.Expression):
            uses = list(value.operands)
        elif isinstance(value, ir.Global) and value.type.space == ir.shared_pointer.space:
            size += align_up(value.stored.size, value.alignment)
        fresh = {use for use in uses if isinstance(use, ir.Symbol | ir.Expression)} - reached
        reached |= fresh
        pending += fresh
    return size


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

"""Replaces calls by the bodies of their structured callees."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from typing import Any

from spirula import ir
from spirula.errors import CompileError
from spirula.ir import op
from spirula.ir.rewrite import copy_instructions, rewrite
from spirula.passes.dead_code import remove_dead_code

_MOST_GROWTH = 5000


def callees_first(module: ir.Module) -> list[ir.Function]:
    """The defined functions, each after all that it calls. Recursion is refused."""
    done: dict[ir.Function, bool] = {}
    order = []

    def visit(function: ir.Function) -> None:
        done[function] = False
        for instruction in function.instructions():
            callee = instruction.operands[0] if instruction.opcode == op.FunctionCall else None
            if isinstance(callee, ir.Function) and callee.blocks:
                if callee not in done:
                    visit(callee)
                elif not done[callee]:
                    message = f"{callee.name} is recursive, and this target has no recursion"
                    raise CompileError(message, instruction.location, "Write it as a loop.")
        done[function] = True
        order.append(function)

    for function in module.definitions():
        if function not in done:
            visit(function)
    return order


def inline_calls(module: ir.Module, wanted: Callable[[ir.Function], bool] = lambda _: True) -> None:
    """Inlines each call of a function that is `wanted`, which is asked once its own calls are."""
    chosen: set[ir.Value] = set()

    def inline(builder: ir.Builder, call: ir.Instruction) -> ir.Value | None:
        callee = call.operands[0]
        if callee not in chosen:
            return call
        assert isinstance(callee, ir.Function)
        return inline_body(builder, callee, call.operands[1:])

    for function in callees_first(module):
        if chosen:
            rewrite(function, {op.FunctionCall: inline})
        if len(function.blocks) == 1 and wanted(function):
            chosen.add(function)


def inline_array_helpers(module: ir.Module) -> None:
    """Inlines the helpers that take arrays, whose checks only their caller can prove, while the
    code stays small."""
    calls = Counter(
        i.operands[0]
        for f in module.functions
        for i in f.instructions()
        if i.opcode == op.FunctionCall
    )
    room = _MOST_GROWTH

    def is_wanted(function: ir.Function) -> bool:
        nonlocal room
        growth = len(function.instructions()) * calls[function]
        if growth > room or not any(isinstance(p.type, ir.Pointer) for p in function.parameters):
            return False
        room -= growth
        return True

    inline_calls(module, is_wanted)
    remove_dead_code(module)


def inline_body(
    builder: ir.Builder, callee: ir.Function, arguments: tuple[ir.Value, ...]
) -> ir.Value | None:
    """Builds a copy of a structured function's body, and gives its result."""
    copies: dict[Any, Any] = dict(zip(callee.parameters, arguments, strict=True))
    *body, last = callee.body.instructions
    returns = [i for i in callee.instructions() if i.opcode in (op.Return, op.ReturnValue)]
    if returns == [last]:
        copy_instructions(builder, body, copies)
        return copies.get(last.operands[0], last.operands[0]) if last.operands else None
    scope = builder.begin(op.Scope)
    scope.results = [] if callee.result is ir.void else [ir.Parameter(callee.result)]
    builder.enter_region(scope)
    copy_instructions(builder, callee.body.instructions, copies)
    builder.leave()
    for original in returns:
        copies[original].opcode, copies[original].immediates = op.Exit, (scope,)
    return scope.results[0] if scope.results else None

"""Statements other than loops and `match`."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from spirula import ir
from spirula.frontends.python.context import Context, translates
from spirula.frontends.python.expressions import condition
from spirula.frontends.python.merging import begin_scope, choose
from spirula.frontends.python.subscripts import assign_to
from spirula.frontends.python.translation import Capture
from spirula.frontends.python.values import ABSENT

# A test, and what to translate where it is the first that holds.
Case = tuple[Callable[[], ir.Value], Callable[[], None]]

_LONGEST_NESTED_CHAIN = 8


@translates(ast.Pass)
def _pass(context: Context, node: ast.Pass) -> None:
    pass


@translates(ast.Expr)
def _expression(context: Context, node: ast.Expr) -> None:
    context.evaluate(node.value, optional=True)


@translates(ast.Global)
def _global(context: Context, node: ast.Global) -> None:
    if assigned := context.frame.source.liveness.assigned.intersection(node.names):
        raise context.error(
            f"a kernel cannot assign the global `{min(assigned)}`",
            f"Make it an array of one element, and write `{min(assigned)}[0] = ...`.",
        )


@translates(ast.Delete)
def _delete(context: Context, node: ast.Delete) -> None:
    for target in node.targets:
        if not isinstance(target, ast.Name):
            raise context.error("a kernel can delete only variables")
        context.frame.variables[target.id] = ABSENT


@translates(ast.Import, ast.ImportFrom)
def _import(context: Context, node: ast.Import | ast.ImportFrom) -> None:
    """Imports as the kernel is compiled."""
    names: dict[str, Any] = {}
    try:
        exec(ast.unparse(node), context.frame.function.__globals__, names)
    except ImportError as error:
        raise context.error(str(error)) from None
    for name, value in names.items():
        capture = Capture(name, (value,), "{}[0]", value)
        context.frame.variables[name] = context.captures.take(context, capture)


@translates(ast.Assign)
def _assign(context: Context, node: ast.Assign) -> None:
    value = context.evaluate(node.value, optional=True)
    for target in node.targets:
        assign_to(context, target, value)


@translates(ast.AnnAssign)
def _annotated(context: Context, node: ast.AnnAssign) -> None:
    if node.value:
        assign_to(context, node.target, context.evaluate(node.value))


@translates(ast.Return)
def _return(context: Context, node: ast.Return) -> None:
    value = context.evaluate(node.value, optional=True) if node.value else None
    if context.frame.returns:
        context.frame.returns.leave(value)
    elif value is None:
        context.builder.return_()
    else:
        raise context.error(
            "a kernel cannot return a value", "Store it in an array, as in `out[i] = value`."
        )


@translates(ast.If)
def _if(context: Context, node: ast.If) -> None:
    def test(link: ast.If) -> ir.Value:
        context.at(link.test)
        return condition(context, link.test)

    chain = [node]
    while len(rest := chain[-1].orelse) == 1 and isinstance(rest[0], ast.If):
        chain.append(rest[0])
    cases = [(partial(test, link), partial(context.run, link.body)) for link in chain]
    first_of(context, node, cases, partial(context.run, rest))


def first_of(
    context: Context, node: ast.stmt, cases: Sequence[Case], otherwise: Callable[[], None]
) -> None:
    """Runs the first case whose test holds. A long chain stays flat, within a scope."""
    frame = context.frame
    names = frame.source.liveness.changed[node] & frame.live(node)

    def nested(k: int) -> None:
        if k == len(cases):
            otherwise()
        else:
            choose(context, cases[k][0](), cases[k][1], partial(nested, k + 1), names)

    if len(cases) <= _LONGEST_NESTED_CHAIN:
        nested(0)
        return
    scope = begin_scope(context, names)

    def run_and_leave(body: Callable[[], None]) -> None:
        body()
        if not context.builder.terminated:
            scope.leave()

    for test, body in cases:
        choose(context, test(), partial(run_and_leave, body), lambda: None, ())
        if context.builder.terminated:
            break
    else:
        otherwise()
    scope.close()
    scope.finish()

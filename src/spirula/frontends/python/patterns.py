"""`match`, as a chain of tests."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from functools import partial

from spirula import ir
from spirula.frontends.python import variables
from spirula.frontends.python.casts import raised, truth
from spirula.frontends.python.context import Context, translates
from spirula.frontends.python.expressions import compare, condition
from spirula.frontends.python.kinds import BOOL
from spirula.frontends.python.merging import choose
from spirula.frontends.python.statements import first_of
from spirula.frontends.python.values import Items, Number, Value
from spirula.ir import op


@translates(ast.Match)
def _match(context: Context, node: ast.Match) -> None:
    subject = context.evaluate(node.subject)

    def test(case: ast.match_case) -> ir.Value:
        context.at(case.pattern)
        holds, guard = _matches(context, case.pattern, subject), case.guard
        if guard is None:
            return holds
        guarded = choose(
            context, holds, lambda: raised(condition(context, guard), BOOL), lambda: False
        )
        return truth(context, guarded)

    cases = [(partial(test, case), partial(context.run, case.body)) for case in node.cases]
    first_of(context, node, cases, lambda: None)


def _all_match(
    context: Context, patterns: Sequence[ast.pattern], values: Sequence[Value]
) -> ir.Value:
    holds: ir.Value = ir.true if len(patterns) == len(values) else ir.false
    for pair in zip(patterns, values, strict=False):
        holds = context.builder.binary(op.LogicalAnd, holds, _matches(context, *pair))
    return holds


def _matches(context: Context, pattern: ast.pattern, value: Value) -> ir.Value:
    """Whether the value fits. The pattern's names are bound even where it does not."""
    if isinstance(pattern, ast.MatchValue):
        return truth(context, compare(context, ast.Eq, value, context.evaluate(pattern.value)))
    if isinstance(pattern, ast.MatchSingleton):
        if isinstance(value, Number) and value.kind.category == "b" and pattern.value is not None:
            return context.builder.compare(op.LogicalEqual, value.value, pattern.value)
        return truth(context, value is pattern.value)
    if isinstance(pattern, ast.MatchAs | ast.MatchStar):
        inner = getattr(pattern, "pattern", None)
        holds = _matches(context, inner, value) if inner else ir.true
        if pattern.name:
            variables.bind(context, pattern.name, value)
        return holds
    if isinstance(pattern, ast.MatchOr):
        return _any_matches(context, pattern.patterns, value)
    if isinstance(pattern, ast.MatchSequence):
        if not isinstance(value, tuple):
            return ir.false
        items, parts = list(value), pattern.patterns
        for k, part in enumerate(parts):
            if isinstance(part, ast.MatchStar) and (end := len(items) - len(parts) + k + 1) >= k:
                items[k:end] = [Items(items[k:end])]
        return _all_match(context, parts, items)
    if not isinstance(pattern, ast.MatchClass):
        raise context.error("a mapping pattern cannot be used in a kernel")
    if not context.call(isinstance, value, context.evaluate(pattern.cls)):
        return ir.false
    fields = getattr(value, "_fields", ())
    if unknown := set(pattern.kwd_attrs) - set(fields):
        raise context.error(f"a pattern can name only a named tuple's fields, not `{min(unknown)}`")
    values = [*(value if fields else [value])[: len(pattern.patterns)]]
    values += (getattr(value, name) for name in pattern.kwd_attrs)
    return _all_match(context, [*pattern.patterns, *pattern.kwd_patterns], values)


def _any_matches(context: Context, patterns: Sequence[ast.pattern], value: Value) -> ir.Value:
    """The first alternative that fits binds the names."""
    names = {name for node in ast.walk(patterns[0]) if (name := getattr(node, "name", None))}
    holds = _matches(context, patterns[0], value)
    for pattern in patterns[1:]:

        def attempt(pattern: ast.pattern = pattern) -> Value:
            return raised(_matches(context, pattern, value), BOOL)

        holds = truth(context, choose(context, holds, lambda: True, attempt, names))
    return holds

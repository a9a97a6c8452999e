"""Generator expressions and list comprehensions, and the functions that consume iterables.

A consumer becomes the `for` statements that the expression stands for, in a frame of its own.
"""

from __future__ import annotations

import ast
import functools
from collections.abc import Callable
from typing import Any, cast

from spirula import ir
from spirula.frontends.python import series
from spirula.frontends.python.calls import inline
from spirula.frontends.python.casts import raised, truth
from spirula.frontends.python.context import Context, Frame, NeedsConstant, implements, translates
from spirula.frontends.python.expressions import condition
from spirula.frontends.python.kinds import BOOL
from spirula.frontends.python.merging import choose
from spirula.frontends.python.subscripts import assign_to
from spirula.frontends.python.values import (
    ABSENT,
    Array,
    Builtin,
    Items,
    Maybe,
    Series,
    Value,
    Vector,
)
from spirula.ir import op

Comprehension = ast.GeneratorExp | ast.ListComp

# The statements before, within and after a consumer's loops. Names that end in `_` are its own.
_FOLD = ("total_ = start_", "total_ = step_(total_, item_)", "return total_")
_FIRST = ("pass", "return item_", "pass")
_SEARCH = ("pass", "if bool_(item_) == wanted_: return wanted_", "return not wanted_")


class Generator(Series):
    """A comprehension that has not run yet. Its first iterable and free variables are evaluated."""

    __slots__ = ("node", "frame", "iterable")

    def __init__(self, context: Context, node: Comprehension) -> None:
        self.node = node
        self.frame = context.frame.snapshot()
        self.iterable = context.evaluate(node.generators[0].iter)
        items: list[Value] = []

        def length() -> int:
            items[:] = items or self._expand(context)
            return len(items)

        super().__init__(length, lambda k: items[cast(int, k)], unrolled=True)

    def _expand(self, context: Context) -> list[Value]:
        items: list[Value] = []

        def run(depth: int, iterable: Value) -> None:
            clause = self.node.generators[depth]
            for item in series.items_of(context, iterable):
                assign_to(context, clause.target, item)
                if not all(_constant_filter(context, test) for test in clause.ifs):
                    continue
                if depth + 1 < len(self.node.generators):
                    run(depth + 1, context.evaluate(self.node.generators[depth + 1].iter))
                else:
                    items.append(context.evaluate(self.node.elt))

        outer, context.frame = context.frame, self.frame
        run(0, self.iterable)
        context.frame = outer
        return items


def _constant_filter(context: Context, test: ast.expr) -> bool:
    holds = condition(context, test)
    if not isinstance(holds, ir.Constant):
        raise context.error(
            "a list's length must be known when the kernel is compiled, and this `if` decides it",
            "Use a `for` statement, or pass a generator to `sum`, `min`, `max`, `any` or `all`.",
            NeedsConstant,
        )
    return bool(holds.value)


@translates(ast.GeneratorExp)
def _generator(context: Context, node: ast.GeneratorExp) -> Value:
    return Generator(context, node)


@translates(ast.ListComp)
def _list(context: Context, node: ast.ListComp) -> Value:
    generator = Generator(context, node)
    length = series.as_series(context, generator.iterable).length()
    if not isinstance(length, int) or len(node.generators) > 1 or node.generators[0].ifs:
        # It may still go straight to a consumer, which needs no list.
        consumed = any(
            isinstance(call, ast.Call)
            and call.args[:1] == [node]
            and getattr(call.func, "id", "") in _CONSUMERS
            for call in ast.walk(context.frame.statement)
        )
        if consumed:
            return generator
    return Items(series.items_of(context, generator))


_CONSUMERS = ("sum", "min", "max", "any", "all")


def _consume(
    context: Context, iterable: Value, template: tuple[str, str, str], **given: Value
) -> Value:
    generator = iterable if isinstance(iterable, Generator) else None
    home = generator.frame if generator else context.frame
    place: Any = generator.node if generator else home.statement
    key = (place, template, generator is None)
    if key not in context.helpers:
        context.helpers[key] = home.source.nested(_define(place, generator, template))
    given |= {"iterable_": generator.iterable if generator else iterable}
    given |= {"bool_": bool}
    frame = Frame(context.helpers[key], home.function, given, home.library)
    frame.enclosing = home
    return inline(context, frame)


def _define(
    place: Any, generator: Generator | None, template: tuple[str, str, str]
) -> ast.FunctionDef:
    def parse(text: str) -> list[Any]:
        tree = ast.parse(text)
        for node in ast.walk(tree):
            ast.copy_location(node, place)
        return tree.body

    (function,) = parse(
        f"def generator():\n {template[0]}\n for item_ in iterable_: pass\n {template[2]}"
    )
    loop, body = function.body[1], parse(template[1])
    if generator:
        (naming,) = parse("item_ = 0")
        naming.value = generator.node.elt
        body.insert(0, naming)
        for clause in reversed(generator.node.generators):
            for test in reversed(clause.ifs):
                body = [ast.copy_location(ast.If(test, body, []), place)]
            iterable = loop.iter if clause is generator.node.generators[0] else clause.iter
            body = [ast.copy_location(ast.For(clause.target, iterable, body, []), place)]
        function.body[1] = body[0]
    else:
        loop.body = body
    return cast(ast.FunctionDef, function)


def _is_listed(value: Value) -> bool:
    return isinstance(value, tuple | Vector) or (isinstance(value, Array) and value.small)


def fold(
    context: Context,
    iterable: Value,
    step: Callable[[Value, Value], Value],
    start: Value = ABSENT,
    empty: Value = ABSENT,
) -> Value:
    """`functools.reduce`. With no `start` and no items it gives `empty`, or raises."""
    if _is_listed(iterable):
        items = series.items_of(context, iterable)
        if start is ABSENT:
            start = items.pop(0) if items else empty
        if start is ABSENT:
            raise context.error("this needs at least one item")
        for item in items:
            start = step(start, item)
        return start
    if start is not ABSENT:
        return _consume(
            context, iterable, _FOLD, start_=start, step_=Builtin(lambda _, *pair: step(*pair))
        )

    # A tuple can hold a value that does not exist yet, where a variable would be checked.
    def from_first(context: Context, state: Value, item: Value) -> Value:
        return (_if_present(context, state[0], lambda total: step(total, item), item),)

    (total,) = _consume(context, iterable, _FOLD, start_=(ABSENT,), step_=Builtin(from_first))
    if empty is not ABSENT:
        return _if_present(context, total, lambda value: value, empty)
    if total is ABSENT:
        raise context.error("this needs at least one item")
    if isinstance(total, Maybe):
        context.check(total.flag, ValueError, "the iterable argument is empty")
        return total.value
    return total


def _if_present(
    context: Context, value: Value, use: Callable[[Value], Value], otherwise: Value
) -> Value:
    if isinstance(value, Maybe):
        return choose(context, value.flag, lambda: use(value.value), lambda: otherwise)
    return otherwise if value is ABSENT else use(value)


@implements(functools.reduce)
def _reduce(
    context: Context, function: Value, iterable: Value, initial: Value = ABSENT, /
) -> Value:
    return fold(context, iterable, functools.partial(context.call, function), initial)


@implements(next)
def _next(context: Context, iterator: Value, default: Value = ABSENT, /) -> Value:
    if (
        not isinstance(iterator, Generator)
        or iterator.frame.statement is not context.frame.statement
    ):
        raise context.error("`next` takes only a generator expression that is written in its call")
    found = _consume(context, iterator, _FIRST)
    if default is ABSENT:
        return context.present(found)
    return default if found is None else _if_present(context, found, lambda value: value, default)


def search(context: Context, iterable: Value, wanted: bool) -> Value:
    """`any` if a true item is `wanted`, else `all`."""
    if not _is_listed(iterable):
        return _consume(context, iterable, _SEARCH, wanted_=wanted)
    found = truth(context, not wanted)
    for item in series.items_of(context, iterable):
        found = context.builder.binary(
            op.LogicalOr if wanted else op.LogicalAnd, found, truth(context, item)
        )
    return raised(found, BOOL)

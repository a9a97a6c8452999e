"""Lists and dicts. Their lengths and keys are known at compile time, and their items need not be.

Like a vector, one is changed by giving its variable a new one, which no other name may share.
"""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from spirula.frontends.python import series, variables, views
from spirula.frontends.python.captures import adopt
from spirula.frontends.python.casts import constant_int, truth
from spirula.frontends.python.context import Context, NeedsConstant, translates
from spirula.frontends.python.merging import choose
from spirula.frontends.python.translation import Capture
from spirula.frontends.python.values import (
    ABSENT,
    Builtin,
    Items,
    Table,
    Value,
    describe,
    is_static,
)
from spirula.ir import op


def constant_key(context: Context, key: Value) -> Any:
    if not is_static(key) or type(key).__hash__ is None:
        raise context.error(
            "a dict's key must be known when the kernel is compiled",
            "Use a tuple or an array as the table, or a `match`.",
            NeedsConstant,
        )
    return key


def captured_item(context: Context, mapping: Mapping[Any, Any], key: Any, name: str) -> Value:
    """`mapping[key]` for a mapping from outside the kernel, or `ABSENT`."""
    if context.frame.library:
        return adopt(context, mapping.get(key, ABSENT))
    reader = context.readers.setdefault((id(mapping), key), partial(mapping.get, key, ABSENT))
    return context.captures.take(context, Capture(f"{name}[{key!r}]", reader, "{}()", reader()))


def as_table(context: Context, value: Value) -> Value:
    """The whole of a mapping from outside the kernel as a table. Anything else stays as it is."""
    if not isinstance(value, Mapping):
        return value
    keys = tuple(value)
    same = Capture("keys", lambda: tuple(value) == keys, "{}()", True)
    context.captures.watch(same)
    context.captures.note("keys", keys)
    table = Table({key: captured_item(context, value, key, "dict") for key in keys})
    table.origin.borrowed = True
    return table


def keywords_of(context: Context, value: Value) -> dict[Any, Value]:
    table = as_table(context, value)
    if not isinstance(table, Table):
        raise context.error(f"`**` needs a dict, not {describe(value)}")
    return table.entries


@translates(ast.Dict)
def _dict(context: Context, node: ast.Dict) -> Table:
    entries: dict[Any, Value] = {}
    for key, value in zip(node.keys, node.values, strict=True):
        if key is None:
            entries |= keywords_of(context, context.evaluate(value))
        else:
            constant = constant_key(context, context.evaluate(key))
            entries[constant] = context.evaluate(value)
    return Table(entries)


def store(context: Context, target: ast.expr, old: Items | Table, key: Value, value: Value) -> None:
    """`old[key] = value`, where `target` is the expression that gave `old`."""
    if isinstance(old, Table):
        variables.change(
            context, target, old, Table(old.entries | {constant_key(context, key): value})
        )
        return
    position, items = views.position(context, key, len(old), "the list"), list(old)
    for k, item in enumerate(old):
        here = context.builder.compare(op.IEqual, views.wide(position), k)
        items[k] = choose(context, here, lambda: value, partial(lambda kept: kept, item))
    variables.change(context, target, old, Items(items))


def _changing(
    work: Callable[..., Value],
    node: ast.expr,
    old: Items,
    context: Context,
    /,
    *arguments: Value,
    **keywords: Value,
) -> Value:
    items = list(old)
    try:
        result = context.call(Builtin(work), items, *arguments, **keywords)
    except IndexError as error:
        raise context.error(str(error)) from None
    variables.change(context, node, old, Items(items))
    return result


def _sort(context: Context, items: list[Value], **options: Value) -> None:
    items[:] = context.call(sorted, tuple(items), **options)


_CHANGES: dict[str, Callable[..., Value]] = {
    "append": lambda context, items, item: items.append(item),
    "extend": lambda context, items, more: items.extend(series.items_of(context, more)),
    "insert": lambda context, items, k, item: items.insert(
        constant_int(context, k, "the place"), item
    ),
    "pop": lambda context, items, k=-1: items.pop(constant_int(context, k, "the place")),
    "reverse": lambda context, items: items.reverse(),
    "sort": _sort,
}


def _index(items: tuple[Value, ...], context: Context, wanted: Value) -> Value:
    found: Value = -1
    for k in reversed(range(len(items))):
        equal = truth(context, context.call(operator.eq, items[k], wanted))
        found = choose(context, equal, partial(int, k), partial(lambda kept: kept, found))
    context.check(
        truth(context, context.call(operator.ge, found, 0)),
        ValueError,
        "the value is not among the items",
    )
    return found


def method(context: Context, owner: Value, node: ast.Attribute) -> Value:
    """A method of a tuple, list or dict, or `ABSENT`."""
    name = node.attr
    if isinstance(owner, Items) and name in _CHANGES:
        reads = context.frame.source.liveness.reads[context.frame.statement]
        if name == "pop" and reads.count(getattr(node.value, "id", "")) > 1:
            raise context.error(
                "this statement uses a list while `pop` changes it",
                "Give `pop` a statement of its own.",
            )
        return Builtin(partial(_changing, _CHANGES[name], node.value, owner))
    if isinstance(owner, tuple):
        if name == "copy" and isinstance(owner, Items):
            return Builtin(lambda context: Items(owner))
        return Builtin(partial(_index, owner)) if name == "index" else ABSENT
    if name == "get" and isinstance(owner, Mapping):

        def get(context: Context, key: Value, default: Value = None) -> Value:
            found = captured_item(
                context, owner, constant_key(context, key), ast.unparse(node.value)
            )
            return default if found is ABSENT else found

        return Builtin(get)
    if name not in ("get", "keys", "values", "items"):
        return ABSENT
    entries = as_table(context, owner).entries
    if name == "get":
        return Builtin(
            lambda context, key, default=None: entries.get(constant_key(context, key), default)
        )
    return Builtin(lambda context: tuple(getattr(entries, name)()))

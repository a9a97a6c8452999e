"""Reading and binding variables, and keeping Python's meaning when two names share one array.

A vector in registers is changed by giving its variable a new one. That is right only if no other
name can see it, so each such change is recorded, and `settle` sends shared vectors to memory.
"""

from __future__ import annotations

import ast
import math
from collections.abc import Iterator
from typing import Any, NoReturn

import numpy as np

from spirula import ir
from spirula.frontends.python import elementwise, views
from spirula.frontends.python.context import Context, Frame, Retry, translates
from spirula.frontends.python.kinds import KINDS
from spirula.frontends.python.values import (
    ABSENT,
    Formula,
    Items,
    Maybe,
    Origin,
    Root,
    Table,
    Unusable,
    Value,
    Vector,
    View,
)
from spirula.ir import op

MOST_LOCAL_BYTES = 1 << 16
_MOST_CLEARING_STORES = 16
_CHECKED = (Maybe, Unusable, Formula, type(ABSENT))
_HINTS = {
    "np": "Add `import numpy as np`.",
    "sp": "Add `import spirula as sp`.",
    "math": "Add `import math`.",
}


@translates(ast.Name)
def read(context: Context, node: ast.Name) -> Value:
    value = context.frame.variables.get(node.id, ABSENT)
    return _read_slowly(context, node, value) if type(value) in _CHECKED else value


def _read_slowly(context: Context, node: ast.Name, value: Value) -> Value:
    name, frame = node.id, context.frame
    while value is ABSENT and frame.enclosing and name not in frame.source.liveness.assigned:
        frame = frame.enclosing
        value = frame.variables.get(name, ABSENT)
    local = name in frame.source.liveness.assigned
    if value is ABSENT and not local:
        value = context.captures.variable(context, frame.function, name)
    if value is ABSENT:
        context.at(node)
        if local:
            raise context.error(
                f"`{name}` is read before it is assigned",
                "Give it a value first. To carry it between iterations, do so before the loop.",
            )
        raise context.error(
            f"the name `{name}` is not defined", _HINTS.get(name) or _guess(frame, name)
        )
    if type(value) is Maybe and value.otherwise is ABSENT:
        text = f"cannot access local variable '{name}' where it is not associated with a value"
        context.check(value.flag, UnboundLocalError, text)
        value = value.value
    if type(value) is Unusable:
        raise value.error
    views.check_unchanged(context, name, value)
    return value


def _guess(frame: Frame, name: str) -> str:
    import difflib

    from spirula import language

    for prefix, module in (("sp", language), ("math", math), ("np", np)):
        if name in vars(module):
            return f"Did you mean `{prefix}.{name}`?"
    close = difflib.get_close_matches(name, [*frame.variables, *frame.function.__globals__], 1)
    return f"Did you mean `{close[0]}`?" if close else "Define it, or pass it as an argument."


def bind(context: Context, name: str, value: Value) -> None:
    if type(value) is Formula and value.stamp is None:
        value.stamp = len(context.written)
    context.frame.variables[name] = value


def allocate(context: Context, name: str, shape: tuple[int, ...], dtype: np.dtype[Any]) -> View:
    """Uninitialised memory of the work-item's own."""
    if math.prod(shape) * dtype.itemsize > MOST_LOCAL_BYTES:
        raise context.error(
            f"a work-item's own array may have at most {MOST_LOCAL_BYTES} bytes",
            "Pass in an array with a row for each work-item.",
        )
    context.bound += 1
    stored = storage(shape, dtype)
    base = context.prologue.variable(stored)
    return views.dense_view(Root(name), base, shape, dtype, stored.alignment)


def storage(shape: tuple[int, ...], dtype: np.dtype[Any]) -> ir.Array:
    """The IR type that holds an array. Records are held as words."""
    if dtype in KINDS:
        element = views.stored_type(KINDS[dtype])
    else:
        element = ir.Int(8 * math.gcd(dtype.itemsize, max(4, min(dtype.alignment, 8))))
    return ir.Array(element, max(1, math.prod(shape) * dtype.itemsize // element.size))


def clear(builder: ir.Builder, view: View) -> None:
    """Fills all of what `allocate` gave with zeros."""
    assert isinstance(view.base, ir.Instruction)
    stored = view.base.immediates[0]
    if stored.length > _MOST_CLEARING_STORES:
        operands = view.base, ir.zero(ir.i8), views.wide(stored.size)
        builder.append(op.FillMemory, ir.void, operands, (stored.alignment,))
        return
    for k in range(stored.length):
        builder.store(builder.ptr_add(view.base, k, stored.element.size), ir.zero(stored.element))


def temporary(context: Context, shape: tuple[int, ...], dtype: np.dtype[Any]) -> View:
    """Memory that stands for a new array each time that its expression runs."""
    view = allocate(context, "a new array", shape, dtype)
    context.serial += 1
    view.roots[0].serial = context.serial
    return view


def made_by(context: Context, node: ast.AST, value: Value) -> Value:
    """Notes the expression that made a new vector, and puts that in memory if it must be."""
    if type(value) is not Vector or value.origin.site or value.origin.parents:
        return value
    value.origin.site = node
    if node not in context.lessons.in_memory:
        return value
    view = temporary(context, value.shape, value.dtype)
    elementwise.assign(context, view, value)
    return view


def change(context: Context, target: ast.expr, old: Vector | Items | Table, new: Value) -> None:
    """Changes in place the vector, list or dict that `target` evaluates to."""
    if not isinstance(target, ast.Name) or target.id not in context.frame.variables:
        needs_memory(context, old.origin)
    context.bound += 1
    context.mutations.append(
        (old.origin, list(_others(context, target.id)), context.builder.location)
    )
    new.origin = old.origin
    context.frame.variables[target.id] = new


def _others(context: Context, name: str) -> Iterator[Origin]:
    """The origins of the values that may still be read, other than by `name`."""
    frame: Frame | None = context.frame
    while frame:
        liveness, statement = frame.source.liveness, frame.statement
        live = set(frame.live(statement))
        if frame is context.frame:
            live.discard(name)
        elif isinstance(statement, ast.Assign):
            live -= {target.id for target in statement.targets if isinstance(target, ast.Name)}
        elif hasattr(statement, "body"):
            live.update(frame.variables)
        if frame is not context.frame:
            reads = liveness.reads[statement]
            live.update(other for other in reads if reads.count(other) > 1)
        pending = [frame.variables.get(other) for other in live]
        for value in pending:
            if isinstance(value, Vector | Items | Table):
                yield value.origin
            if type(value) is Table:
                pending += value.entries.values()
            elif type(value) is Maybe:
                pending.append(value.value)
            elif isinstance(value, tuple):
                pending += value
        frame = frame.caller


def needs_memory(context: Context, origin: Origin) -> NoReturn:
    ancestors = origin.ancestors()
    sites = {found.site for found in ancestors if found.site} - context.lessons.in_memory
    if not sites or any(found.borrowed for found in ancestors):
        raise context.error(
            "this changes in place a value that may also have another name",
            "Start from a `.copy()` of it, or assign a new value, as in `v = v + w`.",
        )
    context.lessons.in_memory |= sites
    raise Retry


def settle(context: Context) -> None:
    """Checks each change to a vector, now that all that it may be is known."""
    for origin, others, location in context.mutations:
        context.builder.location = location
        if any(found.borrowed for found in origin.ancestors()) or any(map(origin.may_be, others)):
            needs_memory(context, origin)

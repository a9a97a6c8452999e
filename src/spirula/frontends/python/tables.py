"""Choosing one of several values by a position that is known only at run time."""

from __future__ import annotations

from collections.abc import Sequence

from spirula import ir
from spirula.frontends.python import views
from spirula.frontends.python.arithmetic import select
from spirula.frontends.python.casts import as_number
from spirula.frontends.python.context import Context, NeedsConstant
from spirula.frontends.python.forms import common_kind
from spirula.frontends.python.kinds import INT, INT32, Kind
from spirula.frontends.python.values import Number, Root, Value, is_static, like
from spirula.ir import op
from spirula.spirv.tables.enums import StorageClass

_LONGEST_CHAIN = 4


def pick(context: Context, items: Sequence[Value], position: Number) -> Value:
    """`items[position]`, for a position that is within them."""
    if not items:
        raise context.error("this is empty, so it has no item to take")
    first = items[0]
    if all(isinstance(item, tuple) and len(item) == len(first) for item in items):
        return like(first, (pick(context, column, position) for column in zip(*items, strict=True)))
    if not all(map(context.is_scalar, items)):
        raise context.error(
            "a tuple that holds more than numbers needs a constant index",
            "Loop over the tuple itself, or stack its arrays into one.",
            NeedsConstant,
        )
    kind = common_kind(context, items)
    if len(items) > _LONGEST_CHAIN and is_static(tuple(items)):
        return _look_up(context, items, position, kind)
    found = items[-1]
    for k in reversed(range(len(items) - 1)):
        here = context.builder.compare(op.IEqual, position.value, k)
        found = select(context, here, items[k], found, kind)
    return found


def _look_up(context: Context, items: Sequence[Value], position: Number, kind: Kind) -> Value:
    stored = context.types.strong(kind)
    if kind is INT and all(INT32.lowest <= item <= INT32.highest for item in items):
        stored = INT32
    parts = tuple(part for item in items for part in views.stored_parts(context, item, stored))
    if parts not in context.tables:
        type = ir.Array(parts[0].type, len(parts))
        pointer = ir.Pointer(StorageClass.UniformConstant)
        name = f"table{len(context.tables)}"
        context.tables[parts] = ir.Global(pointer, type, name, ir.composite(type, parts), 0, True)
        context.module.globals.append(context.tables[parts])
    table = context.tables[parts]
    view = views.dense_view(Root("table"), table, (len(items),), stored.dtype, table.alignment)
    loaded = views.load(context, views.subscript(context, view, position, trusted=True))
    found = as_number(context, loaded, kind)
    if kind is INT:
        found.sources = [min(items), max(items)]
    elif kind is context.types.float:
        found.recast = lambda other: _look_up(context, items, position, other)
    return found

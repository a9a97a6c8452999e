"""Subscripts, and every kind of target that a value can be assigned to."""

from __future__ import annotations

import ast
from collections.abc import Mapping
from typing import Any

import numpy as np

from spirula.frontends.python import (
    containers,
    elementwise,
    gathers,
    series,
    updates,
    variables,
    views,
)
from spirula.frontends.python.arithmetic import OPERATORS
from spirula.frontends.python.captures import adopt
from spirula.frontends.python.casts import constant_int, convert
from spirula.frontends.python.context import Context, NeedsConstant, translates
from spirula.frontends.python.expressions import UFUNCS, binary
from spirula.frontends.python.tables import pick
from spirula.frontends.python.values import (
    ABSENT,
    Array,
    Formula,
    Items,
    Number,
    Series,
    Table,
    Value,
    Vector,
    View,
    describe,
    is_static,
)
from spirula.frontends.python.views import Slice


@translates(ast.Slice)
def _slice(context: Context, node: ast.Slice) -> Slice:
    return Slice([part and context.evaluate(part) for part in (node.lower, node.upper, node.step)])


@translates(ast.Subscript)
def _subscript(context: Context, node: ast.Subscript) -> Value:
    container = context.evaluate(node.value)
    found = item(context, container, context.evaluate(node.slice), node.value)
    return variables.made_by(context, node, found) if type(found) is Vector else found


def _name(node: ast.expr) -> str:
    return node.id if isinstance(node, ast.Name) else ast.unparse(node)


def item(context: Context, container: Value, key: Value, node: ast.expr) -> Value:
    """`container[key]`, where `node` is the container's expression."""
    if type(key) is not Number and isinstance(container, Array) and gathers.has_arrays(key):
        return gathers.gather(context, container, key)
    if type(container) is View:
        return views.read(context, views.subscript(context, container, key))
    if isinstance(container, Array):
        return _array_item(context, container, key, _name(node))
    if isinstance(container, Table | Mapping):
        return _entry(context, container, key, _name(node))
    if isinstance(container, bytes):
        container = tuple(container)
    if isinstance(container, tuple | str | range) and type(key) is Slice:
        part = container[_constant_slice(context, key)]
        return Items(part) if isinstance(container, Items) else part
    if isinstance(container, tuple):
        return _tuple_item(context, container, key, node)
    if isinstance(container, Series | range):
        items = series.as_series(context, container)
        return items.item(views.position(context, key, items.length(), _name(node)))
    if context.is_scalar(container) or not hasattr(type(container), "__getitem__"):
        hint = "Pass an array for it, or drop the index." if context.is_scalar(container) else ""
        hint = f"Call it: `{_name(node)}(...)`." if callable(container) else hint
        raise context.error(
            f"`{_name(node)}` is {describe(container)}, and cannot be indexed", hint
        )
    if not is_static(key):
        raise context.error(
            f"the key of {describe(container)} must be known when the kernel is compiled",
            "Use an array or a tuple as the table.",
            NeedsConstant,
        )
    try:
        found = container[key]
    except (LookupError, TypeError) as error:
        raise context.error(f"`{_name(node)}[{key!r}]` fails: {error!r}") from None
    return adopt(context, found)


def _entry(context: Context, table: Table | Mapping[Any, Any], key: Value, name: str) -> Value:
    key = containers.constant_key(context, key)
    if isinstance(table, Table):
        found = table.entries.get(key, ABSENT)
    else:
        found = containers.captured_item(context, table, key, name)
    if found is ABSENT:
        raise context.error(f"`{name}` has no key {key!r}")
    return found


def _constant_slice(context: Context, key: Slice) -> slice:
    bounds = [v if v is None else constant_int(context, v, "this slice's bounds") for v in key]
    if bounds[2] == 0:
        raise context.error("a slice's step cannot be zero")
    return slice(*bounds)


def _tuple_item(
    context: Context, container: tuple[Value, ...], key: Value, node: ast.expr
) -> Value:
    if type(key) is int and -len(container) <= key < len(container):
        return container[key]
    if type(key) is int or not container:
        raise context.error(
            f"index {key} is out of range: `{_name(node)}` is {describe(container)}"
        )
    if isinstance(key, tuple):
        raise context.error("a tuple takes one index at a time", "Write `t[i][j]`.")
    if context.is_scalar(key) and context.kind_of(key).category == "b":
        key = context.call(int, key)
    position = views.position(context, key, len(container), _name(node))
    return container[position] if isinstance(position, int) else pick(context, container, position)


def _numpy_key(context: Context, array: Array, key: Value, name: str) -> tuple[Any, ...]:
    """A subscript with each slice constant and each position checked."""
    parts: list[Any] = []
    lengths = iter(enumerate(array.shape))
    for part in views.expand(context, key, array, name):
        if part is None:
            parts.append(None)
            continue
        axis, length = next(lengths)
        if type(part) is Slice:
            parts.append(_constant_slice(context, part))
        else:
            parts.append(views.position(context, part, length, f"axis {axis} of {name}"))
    return tuple(parts)


def _array_item(context: Context, array: Array, key: Value, name: str) -> Value:
    """An item of a vector or a formula. A constant part of a vector shares its elements."""
    parts = views.expand(context, key, array, name)
    if type(array) is Vector and is_static(tuple(parts)):
        positions = _numpy_key(context, array, key, name)
        if not any(type(part) is Number for part in positions):
            found = array.items[positions]
            return (
                Vector(found, array.dtype, array.origin) if isinstance(found, np.ndarray) else found
            )
    # For each axis of the array: its first position, and its step along an axis of the result.
    walks: list[tuple[Value, Value, int]] = []
    shape: list[Value] = []
    for part in parts:
        if part is None:
            shape.append(1)
        elif type(part) is Slice:
            start, count, step, _ = views.slice_of(context, part, array.shape[len(walks)])
            walks.append((start, step, len(shape)))
            shape.append(count)
        else:
            what = f"axis {len(walks)} of {name}"
            walks.append((views.position(context, part, array.shape[len(walks)], what), 0, 0))

    def at(index: elementwise.Index) -> Value:
        own = [
            binary(context, np.add, start, binary(context, np.multiply, index[axis], step))
            if step != 0
            else start
            for start, step, axis in walks
        ]
        return elementwise.element(context, array, own)

    read = tuple(map(views.out_of_step, elementwise.views_in(array)))
    made = elementwise.tabulate(context, tuple(shape), at, read)
    if type(array) is Vector and type(made) is Vector:
        made.origin = array.origin
    return made


def assign_to(context: Context, target: ast.expr, value: Value) -> None:
    if type(target) is ast.Name:
        return variables.bind(context, target.id, value)
    if isinstance(target, ast.Tuple | ast.List):
        return _unpack(context, target.elts, value)
    context.at(target)
    return _store(context, target, *_place(context, target), value)


def _store(context: Context, target: Any, container: Value, key: Value, value: Value) -> None:
    if isinstance(container, Items | Table):
        return containers.store(context, target.value, container, key, value)
    if gathers.is_mask(key) and context.is_scalar(value) and len(key.shape) == len(container.shape):
        kind = views.element_kind(context, container)
        value, key = context.call(np.where, key, convert(context, value, kind), container), ...
    if type(container) is View:
        return elementwise.assign(context, views.subscript(context, container, key), value)
    return _assign_to_vector(context, target, container, key, context.present(value))


def _place(context: Context, target: Any) -> tuple[Value, Value]:
    """The array and the key that a subscript or an attribute stores to."""
    container = context.evaluate(target.value)
    if isinstance(target, ast.Subscript) and isinstance(container, View | Vector | Items | Table):
        return container, context.evaluate(target.slice)
    if isinstance(container, View) and target.attr in (container.dtype.names or ()):
        return container, target.attr
    hint = "Write results to an element of an array, as in `out[i] = ...`."
    if isinstance(container, tuple):
        hint = "Make a new one, or use `np.array(...)`."
    elif isinstance(container, Formula):
        hint = "Store it in `sp.local(length, dtype)` first."
    name = _name(target.value)
    raise context.error(f"`{name}` is {describe(container)}, which a kernel cannot change", hint)


def _assign_to_vector(context: Context, target: Any, old: Vector, key: Value, value: Value) -> None:
    parts = _numpy_key(context, old, key, _name(target.value))
    if any(type(part) is Number for part in parts):
        variables.needs_memory(context, old.origin)
    items = old.items.copy()
    value = elementwise.as_array(context, value, old.kind)
    if isinstance(value, Array):
        value = elementwise.in_registers(context, _converted(context, value, old)).items
        if np.ndim(items[(*parts, ...)]) == 0:
            raise context.error("an array cannot be stored in one element")
    else:
        value = Vector.of([convert(context, value, old.kind)], (), old.kind).items
    try:
        items[(*parts, ...)] = value
    except ValueError as error:
        raise context.error(str(error)) from None
    variables.change(context, target.value, old, Vector(items, old.dtype))


def _converted(context: Context, value: Array, model: Vector) -> Value:
    return elementwise.each(context, lambda v, _: convert(context, v, model.kind), value, 0)


def _unpack(context: Context, targets: list[ast.expr], value: Value) -> None:
    star = next((k for k, target in enumerate(targets) if type(target) is ast.Starred), None)
    if context.is_scalar(value):
        raise context.error(
            f"{describe(value)} cannot be unpacked into {len(targets)} values",
            "Each call of `sp.global_id(axis)` gives one index: `i, j = sp.global_id(0), "
            "sp.global_id(1)`.",
        )
    items = series.items_of(context, value, len(targets) if star is None else None, optional=True)
    if star is not None and len(items) >= len(targets) - 1:
        end = len(items) - (len(targets) - 1 - star)
        items[star:end] = [Items(items[star:end])]
    if len(items) != len(targets):
        raise context.error(f"{len(targets)} names cannot unpack {len(items)} values")
    for target, part in zip(targets, items, strict=True):
        assign_to(context, target.value if isinstance(target, ast.Starred) else target, part)


@translates(ast.AugAssign)
def _augmented(context: Context, node: ast.AugAssign) -> None:
    ufunc, target = UFUNCS[type(node.op)], node.target
    if isinstance(target, ast.Name):
        old = context.evaluate(target)
        if type(old) is View and old.shape:
            return _update(context, old, ufunc, node.value)
        new = _in_place(context, ufunc, old, context.evaluate(node.value))
        if type(old) is Vector or type(old) is type(new) is Items:
            return variables.change(context, target, old, new)
        if type(old) is Formula and old.stamp is not None:
            new = elementwise.each(
                context, lambda v: convert(context, v, views.element_kind(context, old)), new
            )
        return variables.bind(context, target.id, variables.made_by(context, node, new))
    container, key = _place(context, target)
    if isinstance(container, Items | Table):
        old = item(context, container, key, target.value)
        if isinstance(old, View) and old.shape:
            return _update(context, old, ufunc, node.value)
    if isinstance(container, View):
        return _update(context, views.subscript(context, container, key), ufunc, node.value)
    old = item(context, container, key, target.value)
    new = _in_place(context, ufunc, old, context.evaluate(node.value))
    return _store(context, target, container, key, new)


def _update(context: Context, place: View, ufunc: np.ufunc, operand: ast.expr) -> None:
    if ufunc is np.matmul:
        product = binary(context, ufunc, place, context.evaluate(operand))
        return elementwise.assign(context, place, product)
    if not place.shape:
        return updates.update(context, place, ufunc, lambda: context.evaluate(operand))
    value = elementwise.as_array(context, context.evaluate(operand))
    _check_cast(
        context,
        ufunc,
        place,
        elementwise.sample(context, lambda: binary(context, ufunc, place, value)),
    )

    def put(element: View, part: Value) -> None:
        updates.update(context, element, ufunc, lambda: part)

    return elementwise.assign(context, place, value, put)


def _in_place(context: Context, ufunc: np.ufunc, old: Value, operand: Value) -> Value:
    new = binary(context, ufunc, old, operand)
    if type(old) is not Vector:
        return new
    if len(getattr(new, "shape", ())) != len(old.shape):
        raise context.error(f"{describe(new)} cannot be stored in {describe(old)}")
    for lengths in zip(old.shape, new.shape, strict=True):
        views.same_length(context, *lengths)
    _check_cast(context, ufunc, old, new)
    return elementwise.each(context, lambda v, _: convert(context, v, old.kind), new, old)


def _check_cast(context: Context, ufunc: np.ufunc, old: Array, new: Array) -> None:
    if not np.can_cast(new.dtype, old.dtype, "same_kind"):
        symbol = OPERATORS[ufunc][0] if ufunc in OPERATORS else "@"
        raise context.error(
            f"`{symbol}=` gives {new.dtype}, which NumPy does not store in an array of {old.dtype}",
            f"Give the array a float dtype, or write `v = v {symbol} w`.",
        )

"""Attributes of scalars, arrays, named tuples and captured objects."""

from __future__ import annotations

import ast
from collections.abc import Callable, Mapping
from functools import partial, reduce
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from spirula import ir
from spirula.frontends.python import containers, elementwise, series, variables, views
from spirula.frontends.python.arithmetic import operate
from spirula.frontends.python.captures import adopt, is_stable
from spirula.frontends.python.casts import raised
from spirula.frontends.python.context import Context, translates
from spirula.frontends.python.translation import Capture
from spirula.frontends.python.values import (
    ABSENT,
    Array,
    Builtin,
    Dynamic,
    Method,
    Number,
    Table,
    Value,
    Vector,
    View,
    describe,
    is_static,
    like,
)

_FUNCTIONS = (
    np.sum, np.prod, np.min, np.max, np.mean, np.var, np.std, np.any, np.all, np.argmin, np.argmax,
    np.dot, np.copy, np.astype, np.clip, np.round, np.trace, np.transpose, np.reshape, np.ravel,
    np.conjugate, np.cumsum, np.diagonal, np.ndarray.view, np.ndarray.item,
    np.ndarray.tolist, np.ndarray.flatten, int.bit_count, int.bit_length, float.is_integer,
)  # fmt: skip
_METHODS: dict[str, Any] = {function.__name__: function for function in _FUNCTIONS}
_METHODS["conj"] = np.conjugate


def part(context: Context, value: Value, which: int) -> Value:
    """`.real` or `.imag`."""
    if isinstance(value, View) and value.dtype.kind == "c":
        half = context.types.part(views.element_kind(context, value)).dtype
        return views.read(context, views.part_of(context, value, half, which * half.itemsize))
    if isinstance(value, Array):
        return elementwise.each(context, lambda item: part(context, item, which), value)
    whole = context.kind_of(value)
    if not isinstance(value, Number):
        return value.imag if which else value.real
    if value.imag is None:
        return whole.cls(0) if which else value
    kind = context.types.part(whole)
    source = value.host and f"{value.host}.{'imag' if which else 'real'}"
    return Number(kind, value.parts[which], None, source)


def size(context: Context, array: Array) -> Value:
    return reduce(lambda total, n: operate(context, np.multiply, total, n), array.shape, 1)


def _strides(context: Context, array: Array) -> Value:
    if not isinstance(array, View):
        return ABSENT
    steps = (context.builder.binary(ir.op.IMul, stride, array.unit) for stride in array.strides)
    return tuple(map(raised, steps))


_OF_ARRAYS: dict[str, Callable[[Context, Array], Value]] = {
    "shape": lambda context, array: array.shape,
    "ndim": lambda context, array: len(array.shape),
    "dtype": lambda context, array: array.dtype,
    "itemsize": lambda context, array: array.dtype.itemsize,
    "nbytes": lambda context, a: operate(context, np.multiply, size(context, a), a.dtype.itemsize),
    "T": lambda context, array: context.call(np.transpose, array),
    "size": size,
    "strides": _strides,
    "flat": series.flat,
}


@translates(ast.Attribute)
def _attribute(context: Context, node: ast.Attribute) -> Value:
    owner, name = context.evaluate(node.value), node.attr
    if type(owner) is ModuleType and is_stable(owner) and name in vars(owner):
        return adopt(context, vars(owner)[name])
    outer = context.builder.location
    context.at(node)
    if isinstance(owner, Table | Mapping):
        found = containers.method(context, owner, node)
        if found is ABSENT and not isinstance(owner, Table | dict):
            found = _of_object(context, owner, name, node)
    elif isinstance(owner, View | Vector) and name in ("sort", "fill"):
        found = Builtin(partial(_overwrite, node, owner))
    elif isinstance(owner, Dynamic):
        found = _of_dynamic(context, owner, name)
    elif isinstance(owner, tuple):
        found = _of_tuple(context, owner, name)
        found = containers.method(context, owner, node) if found is ABSENT else found
    else:
        found = _of_object(context, owner, name, node)
    if found is ABSENT:
        raise _missing(context, owner, node)
    context.builder.location = outer
    return found


def _overwrite(
    node: ast.Attribute, array: View | Vector, context: Context, /, *value: Value
) -> None:
    """`array.sort()` or `array.fill(value)`."""
    if len(value) != (node.attr == "fill"):
        raise context.error("in a kernel, these are written `.sort()` and `.fill(value)`")
    new = value[0] if value else context.call(np.sort, array)
    if isinstance(array, View):
        elementwise.assign(context, array, new)
    else:
        variables.change(context, node.value, array, context.call(np.full_like, array, new))


def _of_dynamic(context: Context, owner: Value, name: str) -> Value:
    if isinstance(owner, Array) and name in _OF_ARRAYS:
        return _OF_ARRAYS[name](context, owner)
    if isinstance(owner, View) and name in (owner.dtype.names or ()):
        return views.read(context, views.field(context, owner, name))
    if not isinstance(owner, Array | Number):
        return ABSENT
    if name in ("real", "imag"):
        return part(context, owner, name == "imag")
    if isinstance(owner, Number) and name in (
        "dtype",
        "itemsize",
        "shape",
        "ndim",
        "size",
        "nbytes",
    ):
        return getattr(owner.kind.dtype.type(0), name)
    return Method(_METHODS[name], owner) if name in _METHODS else ABSENT


def _replace(context: Context, owner: Any, /, **changes: Value) -> Value:
    if unknown := changes.keys() - owner._fields:
        raise context.error(f"{type(owner).__name__} has no field `{min(unknown)}`")
    return like(owner, (changes.get(*pair) for pair in zip(owner._fields, owner, strict=True)))


def _of_tuple(context: Context, owner: tuple[Value, ...], name: str) -> Value:
    fields = getattr(owner, "_fields", ())
    if name in fields:
        return owner[fields.index(name)]
    if not fields or not hasattr(type(owner), name) or name in ("index", "count"):
        return ABSENT
    if name == "_replace":
        return Method(Builtin(_replace), owner)
    found = _take(context, type(owner), name, name)
    if isinstance(found, property):
        return context.call(found.fget, owner)
    static = any(isinstance(vars(base).get(name), staticmethod) for base in type(owner).__mro__)
    return Method(found, owner) if isinstance(found, FunctionType) and not static else found


def _take(context: Context, owner: Any, name: str, shown: str) -> Value:
    value = getattr(owner, name, ABSENT)
    if value is ABSENT:
        return ABSENT
    return context.captures.take(context, Capture(shown, owner, f"{{}}.{name}", value))


def _of_object(context: Context, owner: Any, name: str, node: ast.Attribute) -> Value:
    if context.is_scalar(owner) and name in _METHODS:
        return Method(_METHODS[name], owner)
    if type(owner) is int and name == "value":
        # A member of an `IntEnum` has become its number.
        return owner
    if is_stable(owner):
        return adopt(context, getattr(owner, name, ABSENT))
    if name.startswith("__") and not name.endswith("__"):
        home = context.frame.function.__qualname__.rpartition(".")[0].rpartition(".")[2]
        name = f"_{home.lstrip('_')}{name}"
    described = getattr(type(owner), name, None)
    if isinstance(described, property) and isinstance(described.fget, FunctionType):
        return context.call(_take(context, type(owner), name, name).fget, owner)
    return _take(context, owner, name, ast.unparse(node))


def _missing(context: Context, owner: Value, node: ast.Attribute) -> Exception:
    import difflib

    known = [*_OF_ARRAYS, *_METHODS] if isinstance(owner, Array) else dir(owner) * is_static(owner)
    close = difflib.get_close_matches(node.attr, set(known) - {node.attr}, 1)
    hint = f"Did you mean `{close[0]}`?" if close else ""
    if isinstance(owner, Array) and node.attr in ("x", "y", "z", "w"):
        hint = f"Index it: `[{'xyzw'.index(node.attr)}]`."
    what = "a module" if isinstance(owner, ModuleType) else describe(owner)
    return context.error(
        f"`{ast.unparse(node.value)}` is {what}, and has no attribute `{node.attr}` in a kernel",
        hint,
    )

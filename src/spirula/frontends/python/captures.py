"""Values that a kernel takes from outside: its arguments, globals, cells and attributes.

A captured number is compiled in and watched, unless it is known to change. An array always becomes
a hidden argument.
"""

from __future__ import annotations

import builtins
import enum
import operator
from collections.abc import Callable, Collection, Hashable, Iterable
from functools import partial
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from spirula import ir
from spirula.frontends.python import host
from spirula.frontends.python.context import Context
from spirula.frontends.python.kinds import INT, KINDS
from spirula.frontends.python.signature import (
    Array,
    Constant,
    Description,
    Scalar,
    Tuple,
    describe_array,
)
from spirula.frontends.python.translation import Capture
from spirula.frontends.python.values import ABSENT, Items, Method, Root, Value, Vector, View, like
from spirula.frontends.python.views import wide

# Nobody assigns to the attributes of these packages' modules and classes.
_STABLE = ("numpy", "math", "cmath", "operator", "itertools", "builtins", "spirula", "sys")


def is_stable(value: Any) -> bool:
    if isinstance(value, ModuleType):
        return value.__name__.partition(".")[0] in _STABLE
    owner = value if isinstance(value, type) else type(value)
    return owner.__module__.partition(".")[0] in _STABLE and owner is not FunctionType


def _is_array(value: Any) -> bool:
    kind = type(value)
    return hasattr(kind, "__dlpack__") or hasattr(kind, "__cuda_array_interface__")


def _holds_array(value: Any) -> bool:
    return any(map(_holds_array, value)) if isinstance(value, tuple) else _is_array(value)


def _holds(items: list[Any], expected: tuple[Any, ...]) -> bool:
    return len(items) == len(expected) and all(map(operator.is_, items, expected))


def argument(context: Context, name: str, description: Description) -> Value:
    """The value of the next argument, which takes the next host names."""
    if isinstance(description, Tuple):
        fields = getattr(description.type, "_fields", None)
        context.captures.notes.append(f"{name}:{description.type.__name__}{fields}")
        items = [
            argument(context, f"{name}.{fields[k]}" if fields else f"{name}[{k}]", item)
            for k, item in enumerate(description.items)
        ]
        return tuple.__new__(description.type, items)
    source = f"a{len(context.host_names)}"
    context.host_names.append(name)
    if isinstance(description, Scalar):
        context.captures.notes.append(f"{name}:{description.type}")
        return host.number(context, context.types.of_class[description.type], source)
    if isinstance(description, Constant):
        if _holds_array(description.value):
            raise TypeError(f"parameter {name!r} is an sp.Const, and cannot hold an array")
        context.captures.note(name, description.value)
        return _plain(description.value)
    context.captures.notes.append(f"{name}:{_fingerprint(description.dtype)}{description[1:]}")
    base = context.parameter(ir.global_pointer, f"{source}.address")
    base.name = name
    base.decorations["alignment"] = description.alignment
    if description.overlap is not None:
        base.decorations["overlap"] = description.overlap
    unit = description.stride_unit
    shape = tuple(
        host.number(context, INT, f"{source}.shape[{axis}]") if length is None else length
        for axis, length in enumerate(description.shape)
    )
    strides = tuple(
        context.parameter(ir.i64, f"{source}.strides[{axis}] // {unit}")
        if stride is None
        else wide(stride // unit)
        for axis, stride in enumerate(description.strides)
    )
    root = Root(name, description.writable, description.overlap)
    return View(root, base, description.dtype, shape, strides, unit, description.alignment)


def _plain(value: Any) -> Value:
    """A constant as the kernel sees it."""
    if isinstance(value, int) and type(value) is not bool:
        return int(value)
    if isinstance(value, float) and not isinstance(value, np.generic):
        return float(value)
    return value


def adopt(context: Context, value: Any) -> Value:
    """What was computed at compile time, as a value of the kernel."""
    if type(value) is FunctionType or type(value) is type:
        return value
    if isinstance(value, np.ndarray) and value.dtype in KINDS:
        return Vector.of(value.flat, value.shape, KINDS[value.dtype]) if value.shape else value[()]
    if type(value) is list:
        return Items(adopt(context, item) for item in value)
    if isinstance(value, MethodType):
        return Method(value.__func__, value.__self__)
    return _plain(value)


class Captures:
    """`known` describes the hidden arrays in order, and `describe` any beyond them."""

    def __init__(
        self,
        changing: Collection[Hashable] = (),
        known: Iterable[Description] = (),
        describe: Callable[[Any], Description] | None = None,
    ) -> None:
        self.watched: list[Capture] = []
        self.hidden: list[Capture] = []
        self.signature: list[Description] = []
        # All that was compiled in, as text that is the same in every process.
        self.notes: list[str] = []
        self._changing = changing
        self._known = iter([found for found in known if isinstance(found, Array)])
        self._describe = describe
        self._values: dict[Hashable, Value] = {}

    def note(self, name: str, value: Any) -> None:
        self.notes.append(f"{name}={_fingerprint(value)}")

    def variable(self, context: Context, function: FunctionType, name: str) -> Value:
        """A name that is not the function's own, or `ABSENT`."""
        free = function.__code__.co_freevars
        if name in free and function.__closure__:
            cell = function.__closure__[free.index(name)]
            try:
                return self.take(
                    context, Capture(name, cell, "{}.cell_contents", cell.cell_contents)
                )
            except ValueError:
                return ABSENT
        scope = function.__globals__
        found = self._values.get((id(scope), name), ABSENT)
        if found is ABSENT:
            if name in scope:
                found = self.take(context, Capture(name, scope, f"{{}}[{name!r}]", scope[name]))
            else:
                self.take(context, Capture(name, scope, f"({name!r} in {{}})", False))
                found = getattr(builtins, name, ABSENT)
            self._values[id(scope), name] = found
        return found

    def take(self, context: Context, capture: Capture) -> Value:
        if context.frame.library and not _is_array(capture.value):
            return adopt(context, capture.value)
        place = capture.place
        if place not in self._values:
            self._values[place] = self._take(context, capture)
        return self._values[place]

    def _take(self, context: Context, capture: Capture) -> Value:
        name, holder, access, value = capture
        if _is_array(value):
            return self._hide(context, capture, self._describe_array(context, capture))
        if capture.place in self._changing and (description := _numbers(context, value)):
            return self._hide(context, capture, description)
        if isinstance(value, MethodType):
            function = self.take(
                context, Capture(name, holder, f"{access}.__func__", value.__func__)
            )
            owner = self.take(context, Capture(name, holder, f"{access}.__self__", value.__self__))
            return Method(function, owner)
        self.watch(capture)
        if type(value) is set:
            self.watch(Capture(name, partial(operator.eq, value, frozenset(value)), "{}()", True))
            return frozenset(value)
        if type(value) is list:
            self.watch(Capture(name, partial(_holds, value, tuple(value)), "{}()", True))
        elif not isinstance(value, tuple):
            return _plain(value)
        items = [
            _plain(item)
            if isinstance(item, int | float | np.generic)
            else self.take(context, Capture(f"{name}[{k}]", value, f"{{}}[{k}]", item))
            for k, item in enumerate(value)
        ]
        if isinstance(value, tuple):
            return like(value, items)
        made = Items(items)
        made.origin.borrowed = True
        return made

    def watch(self, capture: Capture) -> None:
        self.watched.append(capture)
        self.note(capture.name, capture.value)

    def _describe_array(self, context: Context, capture: Capture) -> Description:
        value = capture.value
        found = next(self._known, None) or (self._describe and self._describe(value))
        if found is None and isinstance(value, np.ndarray):
            address, writable = value.ctypes.data, value.flags.writeable
            found = describe_array(value.dtype, value.shape, value.strides, address, writable)
        if not isinstance(found, Array):
            raise context.error(
                f"`{capture.name}` is an array that a kernel cannot use",
                "Give it a number dtype or a structured one, in the machine's byte order.",
            )
        return found

    def _hide(self, context: Context, capture: Capture, description: Description) -> Value:
        self.hidden.append(capture)
        self.signature.append(description)
        return argument(context, capture.name, description)


def _numbers(context: Context, value: Any) -> Description | None:
    """The description of a number, or of a tuple of them."""
    if isinstance(value, tuple):
        items = [item for part in value if (item := _numbers(context, part))]
        return Tuple(type(value), tuple(items)) if len(items) == len(value) else None
    if type(value) is int and not INT.lowest <= value <= INT.highest:
        return None
    return Scalar(type(value)) if type(value) in context.types.of_class else None


def _fingerprint(value: Any) -> str:
    """Text for all that a kernel can see of a value without capturing more."""
    if isinstance(value, np.dtype) and not value.names:
        return value.str
    if type(value) in (ModuleType, CodeType):
        return getattr(value, "__name__", "")
    if isinstance(value, tuple | list):
        parts = ",".join(map(_fingerprint, value))
        return f"{type(value).__name__}{getattr(value, '_fields', '')}({parts})"
    if isinstance(value, np.dtype) and not value.names:
        return value.str
    if isinstance(
        value, int | float | complex | str | bytes | np.generic | np.dtype | range | enum.Enum
    ):
        return f"{type(value).__name__}:{value!r}"
    if isinstance(value, set | frozenset):
        return repr(sorted(map(_fingerprint, value)))
    name = getattr(value, "__qualname__", None) or getattr(value, "__name__", None)
    return f"{type(value).__qualname__}:{getattr(value, '__module__', '')}:{name}"

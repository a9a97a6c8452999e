"""What an expression evaluates to while a kernel is translated.

A value that is known at compile time is the Python object itself, and a tuple is a tuple of values.
Everything else is an instance of `Dynamic`. None of them changes once it is made.
"""

from __future__ import annotations

import ast
import itertools
import math
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from spirula import ir
from spirula.errors import CompileError
from spirula.frontends.python.kinds import KINDS, Kind

if TYPE_CHECKING:
    from spirula.frontends.python.context import Frame
    from spirula.frontends.python.source import Source

Value = Any

# The most elements that are kept in registers.
LARGEST_VECTOR = 64

_serials = itertools.count()


class Dynamic:
    __slots__ = ()


class Number(Dynamic):
    """A scalar. `imag` is a complex number's second part.

    - `host` is a host expression for it, if it depends on the launch's arguments alone.
    - `sources` are the values that it may be, if it is a Python int that merges several paths.
    - `recast` builds it again in another kind, if it is a choice among Python floats. That spares
      the device a float64.
    """

    __slots__ = ("kind", "value", "imag", "host", "sources", "recast")

    def __init__(
        self, kind: Kind, value: ir.Value, imag: ir.Value | None = None, host: str | None = None
    ) -> None:
        self.kind = kind
        self.value = value
        self.imag = imag
        self.host = host
        self.sources: list[Value] | None = None
        self.recast: Callable[[Kind], Value] | None = None

    @property
    def parts(self) -> tuple[ir.Value, ...]:
        return (self.value,) if self.imag is None else (self.value, self.imag)


Length = int | Number


class Root:
    """The memory of one array. Roots with equal `overlap` may share some.

    `serial` numbers those that are cleared each time their expression runs, and is otherwise 0.
    """

    __slots__ = ("name", "writable", "overlap", "serial")

    def __init__(
        self, name: str, writable: bool = True, overlap: int | None = None, serial: int = 0
    ) -> None:
        self.name = name
        self.writable = writable
        self.overlap = overlap
        self.serial = serial

    def may_share(self, other: Root) -> bool:
        return self is other or (self.overlap is not None and self.overlap == other.overlap)


class Array(Dynamic):
    """Anything with a shape and a dtype."""

    __slots__ = ("shape", "dtype")
    shape: tuple[Length, ...]
    dtype: np.dtype[Any]

    @property
    def small(self) -> bool:
        return is_small(self.shape)


def is_small(shape: Sequence[Length]) -> bool:
    """Whether an array's elements fit in registers."""
    lengths = [length for length in shape if isinstance(length, int)]
    return len(lengths) == len(shape) and math.prod(lengths) <= LARGEST_VECTOR


class View(Array):
    """Elements in memory, at `base + (offset + Σ index * stride) * unit + field` bytes.

    With no axes and a structured dtype it is one record.

    - `alignment` divides `base`.
    - `axes` gives the root's axis for each axis that still spans one.
    - `owners` pairs each axis of the root that was indexed by a work-item's id with that id.
    - `hints` has the length of each slice when it is not clipped. If any has bounds that are not
      constant, the view is `sliding`.
    - `in_step` is false if a formula reads other elements of it than the one that it computes.
    """

    __slots__ = (
        "roots", "base", "offset", "strides", "unit", "field", "alignment", "axes", "owners",
        "hints", "sliding", "in_step",
    )  # fmt: skip

    def __init__(
        self,
        root: Root,
        base: ir.Value,
        dtype: np.dtype[Any],
        shape: tuple[Length, ...],
        strides: tuple[ir.Value, ...],
        unit: int,
        alignment: int,
    ) -> None:
        self.roots: tuple[Root, ...] = (root,)
        self.base = base
        self.dtype = dtype
        self.shape = shape
        self.strides = strides
        self.unit = unit
        self.alignment = alignment
        self.offset: ir.Value = ir.zero(ir.i64)
        self.field = 0
        self.axes: tuple[int | None, ...] = tuple(range(len(shape)))
        self.owners: tuple[tuple[int, tuple[Any, ...]], ...] = ()
        self.hints: tuple[int | None, ...] = (None,) * len(shape)
        self.sliding = False
        self.in_step = True

    @property
    def name(self) -> str:
        return " or ".join([root.name for root in self.roots])

    def copy(self) -> Self:
        made = object.__new__(type(self))
        made.roots, made.base, made.dtype, made.shape = (
            self.roots,
            self.base,
            self.dtype,
            self.shape,
        )
        made.strides, made.unit, made.alignment = self.strides, self.unit, self.alignment
        made.offset, made.field, made.axes = self.offset, self.field, self.axes
        made.owners, made.hints, made.in_step = self.owners, self.hints, self.in_step
        made.sliding = self.sliding
        return made


class Origin:
    """Where a vector, list or dict comes from: the expression that made it, or what it may be.

    Origins with the same `merge` have their `parents` in the same order, one for each path into it.
    """

    __slots__ = ("site", "parents", "merge", "borrowed", "serial")

    def __init__(self, parents: Iterable[Origin | None] = (), borrowed: bool = False) -> None:
        self.site: ast.AST | None = None
        self.parents = list(parents)
        self.merge: ir.Construct | None = None
        # Whether it is a copy of what, in Python, it would be a view of.
        self.borrowed = borrowed
        self.serial = next(_serials)

    def ancestors(self) -> set[Origin]:
        found, pending = {self}, [self]
        for origin in pending:
            fresh = {parent for parent in origin.parents if parent} - found
            found |= fresh
            pending += fresh
        return found

    def may_be(self, other: Origin) -> bool:
        """Whether the two may be one object at one time. The later one is traced back."""
        seen, pending = set(), [(self, other)]
        for pair in pending:
            earlier, later = sorted(pair, key=lambda origin: origin.serial)
            if earlier is later:
                return True
            if (earlier, later) not in seen:
                seen.add((earlier, later))
                together = later.merge is not None and later.merge is earlier.merge
                firsts = earlier.parents if together else [earlier] * len(later.parents)
                pending += ((a, b) for a, b in zip(firsts, later.parents, strict=True) if a and b)
        return False


class Vector(Array):
    """A small array in registers. `items` is a NumPy array of scalar values of one kind."""

    __slots__ = ("items", "origin")
    shape: tuple[int, ...]

    def __init__(self, items: Any, dtype: np.dtype[Any], origin: Origin | None = None) -> None:
        self.items = items
        self.dtype = dtype
        self.shape = items.shape
        self.origin = origin or Origin()

    @classmethod
    def of(cls, items: Iterable[Value], shape: Sequence[int], kind: Kind) -> Self:
        return cls(np.fromiter(items, object).reshape(shape), kind.dtype)

    @property
    def kind(self) -> Kind:
        return KINDS[self.dtype]


class Formula(Array):
    """Arithmetic on long arrays. `element` computes one element where it is used, from `views`."""

    __slots__ = ("element", "views", "stamp")

    def __init__(
        self,
        shape: tuple[Length, ...],
        dtype: np.dtype[Any],
        element: Callable[[Sequence[Value]], Value],
        views: tuple[View, ...],
    ) -> None:
        self.shape = shape
        self.dtype = dtype
        self.element = element
        self.views = views
        # How many writes to memory had been translated when it got a name.
        self.stamp: int | None = None


class Series(Dynamic):
    """What a loop can run over. `item` takes a position, and `steps` is set for a `range`.

    One that is `unrolled` needs constant positions.
    """

    __slots__ = ("length", "item", "unrolled", "steps")

    def __init__(
        self,
        length: Callable[[], Length],
        item: Callable[[Length], Value],
        unrolled: bool = False,
        steps: tuple[Value, Value, Value] | None = None,
    ) -> None:
        self.length = length
        self.item = item
        self.unrolled = unrolled
        self.steps = steps


class Closure(Dynamic):
    """A function that is defined inside a kernel."""

    __slots__ = ("source", "frame", "defaults")

    def __init__(self, source: Source, frame: Frame, defaults: dict[str, Value]) -> None:
        self.source = source
        self.frame = frame
        self.defaults = defaults


class Method(Dynamic):
    """A function with its first argument."""

    __slots__ = ("function", "owner")

    def __init__(self, function: Any, owner: Value) -> None:
        self.function = function
        self.owner = owner


class Builtin(Dynamic):
    """A function that the compiler has made. It takes the context, then the arguments."""

    __slots__ = ("handler",)

    def __init__(self, handler: Callable[..., Value]) -> None:
        self.handler = handler


class Maybe(Dynamic):
    """A value that exists only where `flag` holds. Elsewhere it is None or `ABSENT`."""

    __slots__ = ("value", "flag", "otherwise")

    def __init__(self, value: Value, flag: ir.Value, otherwise: Value) -> None:
        self.value = value
        self.flag = flag
        self.otherwise = otherwise


class Unusable(Dynamic):
    """A variable whose paths cannot be merged. That is an error only if it is read."""

    __slots__ = ("error",)

    def __init__(self, error: CompileError) -> None:
        self.error = error


class Items(tuple[Value, ...]):
    """A list."""

    def __init__(self, items: Iterable[Value] = ()) -> None:
        self.origin = Origin()


class Table(Dynamic):
    """A dict."""

    __slots__ = ("entries", "origin")

    def __init__(self, entries: dict[Any, Value]) -> None:
        self.entries = entries
        self.origin = Origin()


# Stands for an unassigned variable.
ABSENT = Dynamic()


def is_static(value: Value) -> bool:
    if isinstance(value, tuple):
        return all(map(is_static, value))
    return not isinstance(value, Dynamic)


def numbers_in(value: Value) -> list[Number]:
    """The scalars that a value holds in registers."""
    pending = [value]
    for item in pending:
        if isinstance(item, tuple):
            pending += item
        elif type(item) is Maybe:
            pending.append(item.value)
        elif type(item) is Table:
            pending += item.entries.values()
        elif type(item) is Vector:
            pending += item.items.flat
    return [item for item in pending if type(item) is Number]


def like(model: tuple[Value, ...], items: Iterable[Value]) -> tuple[Value, ...]:
    """A tuple, list or named tuple of the same class as `model`."""
    return Items(items) if isinstance(model, Items) else tuple.__new__(type(model), items)


def describe(value: Value) -> str:
    """A phrase for the value's type, for messages."""
    if isinstance(value, Number):
        return f"a number of type {value.kind}"
    if isinstance(value, Array):
        if not value.shape and value.dtype.names:
            return "a record"
        shape = ", ".join(str(n) if isinstance(n, int) else "n" for n in value.shape)
        return f"an array of {value.dtype} with shape ({shape})"
    if isinstance(value, tuple):
        return f"a {'list' if isinstance(value, Items) else type(value).__name__} of {len(value)}"
    if value is None or value is ABSENT:
        return "None"
    if isinstance(value, Table):
        return f"a dict with the keys {list(value.entries)}"
    if isinstance(value, Maybe):
        return f"{describe(value.value)} or None"
    if isinstance(value, Series):
        return "an iterator"
    if isinstance(value, Closure | Method | Builtin) or callable(value):
        return "a function"
    name = type(value).__name__
    return f"{'an' if name[0] in 'aeiouAEIOU' else 'a'} {name}"

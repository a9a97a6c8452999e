"""The common form of the values that a variable has on several paths.

A form turns each such value into a list of IR values of the same types, and builds the merged
value from new ones. Two forms with equal `key` do both alike.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from spirula import ir
from spirula.frontends.python import views
from spirula.frontends.python.casts import as_number, raised
from spirula.frontends.python.context import Context, NeedsConstant
from spirula.frontends.python.kinds import INT, KINDS, UINT64, Kind
from spirula.frontends.python.signature import constant_key
from spirula.frontends.python.values import (
    ABSENT,
    Array,
    Closure,
    Dynamic,
    Formula,
    Items,
    Maybe,
    Number,
    Origin,
    Table,
    Unusable,
    Value,
    Vector,
    View,
    describe,
    like,
)
from spirula.ir import op

# Makes the next IR value of the merged value.
Take = Callable[[ir.Type], ir.Value]


class Form:
    """This base is the form of a value that is the same on every path."""

    __slots__ = ("key", "model")

    def __init__(self, model: Value, key: Any = None) -> None:
        self.model = model
        self.key: Any = key or (
            "unusable" if isinstance(model, Unusable) else (constant_key(model),)
        )

    def flatten(self, context: Context, value: Value) -> Sequence[ir.Value]:
        return ()

    def build(self, take: Take) -> Value:
        return self.model

    def zeros(self) -> list[ir.Value]:
        found: list[ir.Value] = []

        def take(type: ir.Type) -> ir.Value:
            found.append(ir.zero(type))
            return found[-1]

        self.build(take)
        return found


class _Scalar(Form):
    __slots__ = ()

    def flatten(self, context: Context, value: Value) -> Sequence[ir.Value]:
        return as_number(context, value, self.key).parts

    def build(self, take: Take) -> Value:
        kind = self.key
        made = Number(kind, take(kind.type), take(kind.type) if kind.category == "c" else None)
        if kind is INT:
            made.sources = list(self.model)
        return made


class _Container(Form):
    """The form of tuples, lists or dicts. `model` is all of them."""

    __slots__ = ("forms", "first")

    def __init__(self, values: Sequence[Value], forms: Sequence[Form]) -> None:
        self.first = first = next((v for v in values if type(v) is not tuple), values[0])
        super().__init__(values, (type(first), _outline(first), *[form.key for form in forms]))
        self.forms = forms

    def flatten(self, context: Context, value: Value) -> Sequence[ir.Value]:
        pairs = zip(self.forms, _contents(value), strict=True)
        return [part for form, item in pairs for part in form.flatten(context, item)]

    def build(self, take: Take) -> Value:
        items, first = [form.build(take) for form in self.forms], self.first
        made: Value
        if isinstance(first, Table):
            made = Table(dict(zip(first.entries, items, strict=True)))
        else:
            made = like(first, items)
        if isinstance(made, Items | Table):
            made.origin = origin_of(self.model)
        return made


def _outline(value: Value) -> Any:
    """What containers must agree on to be merged. None for any other value."""
    if isinstance(value, Table):
        return tuple(value.entries)
    return len(value) if isinstance(value, tuple) else None


def _contents(container: Value) -> Sequence[Value]:
    return list(container.entries.values()) if isinstance(container, Table) else container


class _Maybe(Form):
    __slots__ = ("otherwise",)

    def __init__(self, inner: Form, otherwise: Value) -> None:
        super().__init__(inner, ("maybe", otherwise, inner.key))
        self.otherwise = otherwise

    def flatten(self, context: Context, value: Value) -> Sequence[ir.Value]:
        if value is self.otherwise:
            return [*self.model.zeros(), ir.false]
        flag: ir.Value = ir.true
        if type(value) is Maybe and value.otherwise is self.otherwise:
            flag, value = value.flag, value.value
        return [*self.model.flatten(context, value), flag]

    def build(self, take: Take) -> Value:
        return Maybe(self.model.build(take), take(ir.boolean), self.otherwise)


class _Vector(Form):
    __slots__ = ()

    def flatten(self, context: Context, value: Value) -> Sequence[ir.Value]:
        kind, shape = self.key
        items: Any = [value] * math.prod(shape)
        if isinstance(value, Vector):
            items = value.items.flat
        elif isinstance(value, Array):
            for lengths in zip(value.shape, shape, strict=True):
                views.same_length(context, *lengths)
        if isinstance(value, Formula):
            views.check_unchanged(context, "this", value)
            items = [value.element(index) for index in np.ndindex(shape)]
        elif isinstance(value, View):
            context.copied.update(root for root in value.roots if root.serial)
            places = (views.subscript(context, value, index, True) for index in np.ndindex(shape))
            items = [views.load(context, place) for place in places]
        return [part for item in items for part in as_number(context, item, kind).parts]

    def build(self, take: Take) -> Value:
        kind, shape = self.key
        scalar = _Scalar((), kind)
        made = Vector.of([scalar.build(take) for _ in range(math.prod(shape))], shape, kind)
        made.origin = origin_of(self.model)
        return made


_CHANGEABLE = (Vector, Items, Table)


def origin_of(values: Sequence[Value]) -> Origin:
    origins = [value.origin if isinstance(value, _CHANGEABLE) else None for value in values]
    return Origin(origins, any(isinstance(value, View) for value in values))


def _fields(view: View) -> list[ir.Value]:
    return [view.base, view.offset, *view.strides, *map(views.wide, view.shape)]


class _View(Form):
    """`fixed` has each field that is the same on all paths, and None for the others."""

    __slots__ = ("fixed", "regular")

    def __init__(self, values: Sequence[View], before: Value) -> None:
        model = values[0].copy()
        self.regular = len({(view.unit, view.field) for view in values}) == 1
        if not self.regular:
            model.unit = math.gcd(*(n for view in values for n in (view.unit, view.field)))
            model.field = 0
        model.roots = tuple({root: None for view in values for root in view.roots})
        model.alignment = min(view.alignment for view in values)
        if len({(view.roots, view.axes, view.owners) for view in values}) > 1:
            model.axes, model.owners = (None,) * len(model.shape), ()
        if len({view.hints for view in values}) > 1:
            model.hints = (None,) * len(model.shape)
        outer = _fields(before) if isinstance(before, View) else []
        self.fixed: list[ir.Value | None] = [
            column[0]
            if len(set(column)) == 1 and (column[0] in outer or is_global(column[0]))
            else None
            for column in zip(*map(_fields, values), strict=True)
        ]
        if not self.regular:
            self.fixed[1 : 2 + len(model.shape)] = [None] * (1 + len(model.shape))
        layout = (model.dtype, model.unit, model.field, model.alignment, model.hints)
        super().__init__(model, (model.roots, layout, model.axes, model.owners, *self.fixed))

    def flatten(self, context: Context, value: Value) -> Sequence[ir.Value]:
        if not self.regular:
            value = views.rescaled(context, value, self.model.unit)
            value.offset = context.builder.binary(op.IAdd, value.offset, value.field // value.unit)
        return [part for part, fixed in zip(_fields(value), self.fixed, strict=True) if not fixed]

    def build(self, take: Take) -> Value:
        made, rank = self.model.copy(), len(self.model.shape)
        pairs = zip(self.fixed, _fields(made), strict=True)
        made.base, made.offset, *rest = [fixed or take(part.type) for fixed, part in pairs]
        made.strides = tuple(rest[:rank])
        made.shape = tuple(
            old if views.wide(old) is new else raised(new)
            for old, new in zip(made.shape, rest[rank:], strict=True)
        )
        return made


def is_global(value: ir.Value) -> bool:
    """Whether an IR value is visible everywhere in the entry point."""
    if isinstance(value, ir.Parameter):
        return bool(value.source)
    return not isinstance(value, ir.Instruction) or value.opcode == op.Variable


def span(context: Context, value: Value) -> tuple[int, int]:
    """The least and greatest that a Python int may be, as far as its sources tell."""
    context.spans_asked += isinstance(value, Number)
    seen, pending, found = {id(value)}, [value], []
    for item in pending:
        if not isinstance(item, Number):
            found.append(int(item))
        elif item.sources is None:
            found += (item.kind.lowest, item.kind.highest)
        else:
            pending += (source for source in item.sources if id(source) not in seen)
            seen.update(map(id, item.sources))
    return min(found, default=INT.lowest), max(found, default=INT.highest)


def common_kind(context: Context, values: Sequence[Value]) -> Kind:
    """NumPy's kind for the scalars together, widened if a Python int would not fit."""
    kinds = {context.kind_of(value) for value in values}
    if len(kinds) == 1:
        kind = kinds.pop()
        if kind is INT and any(type(v) is int and v > INT.highest for v in values):
            return (
                UINT64 if all(type(v) is int and 0 <= v <= UINT64.highest for v in values) else INT
            )
        return kind
    kind = context.types.together(list(kinds))
    if kind.integer and INT in kinds and not kind.weak:
        for value in values:
            if context.kind_of(value) is INT:
                kind = context.types.holding(kind, *span(context, value))
    return kind


def unify(
    context: Context, values: Sequence[Value], before: Value, name: str, loosen: bool = False
) -> Form:
    """The form of values that meet. `before` is a value that is visible where they do.

    With `loosen`, numbers and vectors are taken to vary even if they are the same.
    """
    first = values[0]
    scalars = all(map(context.is_scalar, values))
    if not (
        loosen and (scalars or isinstance(first, tuple | Vector | Maybe | Table))
    ) and _is_fixed(values, before):
        return Form(first)
    if scalars:
        return _unify_scalars(context, values, before, name)
    for value in values:
        if isinstance(value, Unusable):
            return Form(value)
    for missing in (ABSENT, None):
        if any(v is missing or (type(v) is Maybe and v.otherwise is missing) for v in values):
            present = [_present(value, missing) for value in values if value is not missing]
            inner = unify(context, present, _present(before, missing), name, loosen)
            return inner if inner.key == "unusable" else _Maybe(inner, missing)
    outline = _outline(first)
    if outline is not None and all(_outline(value) == outline for value in values):
        olds = _contents(before) if _outline(before) == outline else None
        forms = [
            unify(context, column, olds[k] if olds else ABSENT, name, loosen)
            for k, column in enumerate(zip(*map(_contents, values), strict=True))
        ]
        return next((form for form in forms if form.key == "unusable"), _Container(values, forms))
    return _unify_arrays(context, values, before) or _conflict(context, values, name)


def _present(value: Value, missing: Value) -> Value:
    return value.value if type(value) is Maybe and value.otherwise is missing else value


def _is_fixed(values: Sequence[Value], before: Value) -> bool:
    first = values[0]
    if isinstance(first, Dynamic | tuple):
        visible = (
            first is before
            or first is ABSENT
            or (type(first) is Number and all(map(is_global, first.parts)))
            or (type(first) is Closure and not first.defaults)
        )
        return visible and all(value is first for value in values)
    key = constant_key(first)
    return all(value is first or constant_key(value) == key for value in values)


def _unify_scalars(context: Context, values: Sequence[Value], before: Value, name: str) -> Form:
    kind = common_kind(context, values)
    if (
        kind.integer
        and kind.type.size <= 2
        and name in context.frame.source.liveness.accumulated
        and (type(before) is int or getattr(before, "kind", None) is INT)
        and any(context.kind_of(value) is INT for value in values)
    ):
        error = context.error(
            f"`{name}` starts as a Python int, then becomes {kind}, which soon overflows",
            f"To widen it, add `int(x[i])` in place of `x[i]`. To wrap, start with "
            f"`{name} = {kind}(0)`.",
        )
        return Form(Unusable(error))
    return _Scalar(values, kind)


def _unify_arrays(context: Context, values: Sequence[Value], before: Value) -> Form | None:
    layouts = {isinstance(v, View) and (v.dtype, len(v.shape), v.base.type) for v in values}
    if len(layouts) == 1 and all(layouts):
        return _View(values, before)
    arrays = [value for value in values if isinstance(value, Array) and value.dtype in KINDS]
    scalars = [value for value in values if context.is_scalar(value)]
    shapes = {array.shape for array in arrays if array.small}
    if len(arrays) + len(scalars) < len(values) or len(shapes) != 1:
        return None
    # An array whose lengths are not constant is checked to have those of the others.
    shape = shapes.pop()
    if any(len(array.shape) != len(shape) for array in arrays):
        return None
    kinds = [KINDS[array.dtype] for array in arrays] + [context.kind_of(v) for v in scalars]
    return _Vector(values, (context.types.together(kinds), shape))


def _conflict(context: Context, values: Sequence[Value], name: str) -> Form:
    phrases = list(dict.fromkeys(map(describe, values)))
    subject = f"`{name}`" if name.isidentifier() else name
    hint = "Give it one type on every path, or use two variables."
    if len(phrases) == 1:
        message = f"{subject} is {phrases[0]} that depends on the path taken"
        hint = "Only numbers, tuples and like arrays can. Move its use into each branch."
    else:
        message = f"{subject} is {phrases[0]} on one path and {phrases[1]} on another"
    if any(isinstance(value, Array) for value in values) and len(phrases) > 1:
        hint = "Give it one dtype and rank on every path, or use two variables."
    elif all(isinstance(value, Items) for value in values):
        hint = "A list's length must be constant. Use `sp.local(length, dtype)` and a count."
    return Form(Unusable(context.error(message, hint, NeedsConstant)))


def note_merge(merged: Value, values: Sequence[Value], construct: ir.Construct) -> None:
    """Records which value a merged vector, list or dict is on each path out of a construct."""
    if isinstance(merged, _CHANGEABLE) and merged is not values[0]:
        merged.origin.merge = construct


def link(merged: Value, values: Sequence[Value], loop: ir.Construct) -> None:
    """Tells a value at the top of a loop what it is on each path back there."""
    if type(merged) is Maybe:
        link(merged.value, [_present(value, merged.otherwise) for value in values], loop)
    elif type(merged) is Number and merged.sources is not None:
        merged.sources += (v for v in values if isinstance(v, Number | int))
    if isinstance(merged, _CHANGEABLE):
        back = origin_of(values)
        merged.origin.parents[1:] = back.parents
        merged.origin.borrowed |= back.borrowed
        merged.origin.merge = loop
    if (outline := _outline(merged)) is not None:
        rows = [_contents(value) if _outline(value) == outline else None for value in values]
        for k, item in enumerate(_contents(merged)):
            link(item, [row[k] if row else ABSENT for row in rows], loop)

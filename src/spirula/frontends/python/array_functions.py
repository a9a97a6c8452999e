"""NumPy's functions that make, convert and rearrange arrays."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from spirula import ir
from spirula.frontends.python import attributes, elementwise, series, variables, views
from spirula.frontends.python.arithmetic import operate, select
from spirula.frontends.python.casts import as_index, constant_int, convert, truth
from spirula.frontends.python.context import BUILTINS, Context, implements
from spirula.frontends.python.elementwise import as_array, each, in_registers
from spirula.frontends.python.kinds import KINDS, Kind
from spirula.frontends.python.reductions import array_of, axis_of
from spirula.frontends.python.values import (
    Array,
    Formula,
    Items,
    Length,
    Number,
    Series,
    Value,
    Vector,
    View,
    is_small,
)
from spirula.frontends.python.work_items import as_dtype, constant_shape
from spirula.ir import op


def _kind(context: Context, dtype: Value) -> Kind:
    found = as_dtype(context, dtype)
    if found not in KINDS:
        raise context.error("only `np.zeros` and `sp.local` can make records in a kernel")
    return KINDS[found]


def _new(context: Context, shape: tuple[int, ...], dtype: np.dtype[Any], value: Value) -> Value:
    """A new array that holds `value`: in registers if it is small."""
    if is_small(shape) and 0 not in shape and dtype in KINDS:
        kind, model = KINDS[dtype], Vector.of([False] * math.prod(shape), shape, KINDS[dtype])
        return each(context, lambda item, _: convert(context, item, kind), value, model)
    view = variables.temporary(context, shape, dtype)
    if type(value) is int and value == 0:
        variables.clear(context.builder, view)
    else:
        elementwise.assign(context, view, value)
    return view


@implements(np.array)
def _array(context: Context, object: Value, dtype: Value = None) -> Value:
    if isinstance(object, Series):
        object = tuple(series.items_of(context, object))
    if isinstance(object, View) and object.dtype.names:
        return _new(context, constant_shape(context, object.shape), object.dtype, object)
    kind = None if dtype is None else _kind(context, dtype)
    value = elementwise.settled(context, as_array(context, object, kind))
    if not isinstance(value, Array):
        return convert(context, value, kind or context.types.strong(context.kind_of(value)))
    if not value.small and not all(isinstance(length, int) for length in value.shape):
        return _lazy_copy(context, value, kind or views.element_kind(context, value))
    return _new(
        context, constant_shape(context, value.shape), kind.dtype if kind else value.dtype, value
    )


def _lazy_copy(context: Context, array: Array, kind: Kind) -> Value:
    return each(context, lambda item: convert(context, item, kind), array)


@implements(np.copy)
def _copy(context: Context, a: Value) -> Value:
    return _array(context, a)


@implements(np.asarray)
def _asarray(context: Context, a: Value, dtype: Value = None) -> Value:
    same = isinstance(a, Array) and (dtype is None or as_dtype(context, dtype) == a.dtype)
    return a if same else _array(context, a, dtype)


@implements(np.astype)
def _astype(context: Context, x: Value, dtype: Value, /) -> Value:
    if isinstance(x, Array) and not elementwise.settled(context, x).small:
        return _lazy_copy(context, x, _kind(context, dtype))
    return _array(context, x, dtype)


@implements(np.full)
def _full(context: Context, shape: Value, fill_value: Value, dtype: Value = None) -> Value:
    element = array_of(context, fill_value).dtype if dtype is None else as_dtype(context, dtype)
    return _new(context, constant_shape(context, shape), element, fill_value)


@implements(np.full_like)
def _full_like(context: Context, a: Value, fill_value: Value, dtype: Value = None) -> Value:
    model = elementwise.settled(context, array_of(context, a))
    shape = () if context.is_scalar(a) else model.shape
    return _full(context, shape, fill_value, model.dtype if dtype is None else dtype)


def _filled(value: int, context: Context, shape: Value, dtype: Value = float) -> Value:
    return _full(context, shape, value, dtype)


def _filled_like(value: int, context: Context, a: Value, dtype: Value = None) -> Value:
    return _full_like(context, a, value, dtype)


implements(np.zeros, np.empty)(partial(_filled, 0))
implements(np.zeros_like, np.empty_like)(partial(_filled_like, 0))
BUILTINS.update({
    np.ones: partial(_filled, 1),
    np.ones_like: partial(_filled_like, 1),
    np.real: lambda context, val: attributes.part(context, val, 0),
    np.imag: lambda context, val: attributes.part(context, val, 1),
    np.shape: lambda context, a: () if context.is_scalar(a) else array_of(context, a).shape,
    np.ndim: lambda context, a: 0 if context.is_scalar(a) else len(array_of(context, a).shape),
    np.size: lambda context, a: attributes.size(context, array_of(context, a)),
})  # fmt: skip


@implements(np.eye)
def _eye(context: Context, N: Value, M: Value = None, k: Value = 0, dtype: Value = float) -> Value:
    shape, kind = constant_shape(context, (N, N if M is None else M)), _kind(context, dtype)
    offset = constant_int(context, k, "`k`")
    ones = Formula(shape, kind.dtype, lambda index: kind.cls(index[0] + offset == index[1]), ())
    return in_registers(context, ones)


@implements(np.identity)
def _identity(context: Context, n: Value, dtype: Value = float) -> Value:
    return _eye(context, n, dtype=dtype)


@implements(np.where)
def _where(context: Context, condition: Value, x: Value, y: Value, /) -> Value:
    def one(test: Value, yes: Value, no: Value) -> Value:
        kind = context.types.together([context.kind_of(yes), context.kind_of(no)])
        return select(context, truth(context, test), yes, no, context.types.strong(kind))

    return each(context, one, condition, x, y)


@implements(np.clip)
def _clip(
    context: Context,
    a: Value,
    a_min: Value = None,
    a_max: Value = None,
    *,
    min: Value = None,
    max: Value = None,
) -> Value:
    def one(value: Value, *bounds: Value) -> Value:
        for ufunc, bound in zip((np.maximum, np.minimum), bounds, strict=True):
            kind = context.kind_of(value)
            if type(bound) is int and kind.integer:
                # A bound that the type cannot hold clips nothing.
                bound = sorted((kind.lowest, bound, kind.highest))[1]
            value = value if bound is None else operate(context, ufunc, value, bound, python=False)
        return value

    return each(context, one, a, min if a_min is None else a_min, max if a_max is None else a_max)


@implements(np.sinc)
def _sinc(context: Context, x: Value) -> Value:
    def one(value: Value) -> Value:
        kind = context.types.strong(context.types.precision([context.kind_of(value)]))
        wide = KINDS[np.result_type(kind.dtype, np.float32)]
        found = context.call(
            context.lookup("numpy.sinc", wide.dtype), convert(context, value, wide)
        )
        return convert(context, found, kind)

    return each(context, one, x)


@implements(np.transpose)
def _transpose(context: Context, a: Value, *axes: Value) -> Value:
    array = as_array(context, a)
    if not isinstance(array, Array):
        return array
    rank = len(array.shape)
    given = axes[0] if len(axes) == 1 and isinstance(axes[0], tuple) else axes
    order = [axis_of(context, axis, rank) for axis in given] or list(reversed(range(rank)))
    if sorted(order) != list(range(rank)):
        raise context.error(f"the axes must name each of the {rank} once")
    if isinstance(array, View):
        return views.transposed(array, order)
    if isinstance(array, Vector):
        return Vector(array.items.transpose(order), array.dtype, array.origin)
    return Formula(
        tuple(array.shape[axis] for axis in order),
        array.dtype,
        lambda index: elementwise.element(
            context, array, [index[order.index(k)] for k in range(rank)]
        ),
        tuple(map(views.out_of_step, elementwise.views_in(array))),
    )


@implements(np.ravel)
def _ravel(context: Context, a: Value) -> Value:
    return _reshape(context, a, -1)


@implements(np.ndarray.flatten)
def _flatten(context: Context, a: Value) -> Value:
    return _ravel(context, _array(context, a))


@implements(np.reshape)
def _reshape(context: Context, a: Value, /, *shape: Value) -> Value:
    array = array_of(context, a)
    lengths = shape[0] if len(shape) == 1 and isinstance(shape[0], tuple) else shape
    if isinstance(array, View):
        return _reshaped_view(context, array, [as_index(context, n, "a length") for n in lengths])
    vector = in_registers(context, array)
    wanted = [constant_int(context, length, "the shape") for length in lengths]
    try:
        items = vector.items.reshape(wanted)
    except ValueError as error:
        raise context.error(str(error)) from None
    return Vector(
        items, vector.dtype, vector.origin if np.shares_memory(items, vector.items) else None
    )


def _reshaped_view(context: Context, view: View, shape: list[Length]) -> View:
    """Elements that are evenly spaced in C order, which is checked, in another shape."""
    builder, wide = context.builder, views.wide
    step = view.strides[-1] if view.shape else wide(1)
    expected = step
    for length, stride in zip(reversed(view.shape), reversed(view.strides), strict=True):
        fits = builder.compare(op.IEqual, stride, expected)
        fits = builder.binary(op.LogicalOr, fits, builder.compare(op.SLessThan, wide(length), 2))
        context.check(
            fits, ValueError, f"{view.name} is not contiguous, so a kernel cannot reshape it"
        )
        expected = builder.binary(op.IMul, expected, wide(length))
    size = attributes.size(context, view)
    known = context.call(math.prod, tuple(length for length in shape if length != -1))
    shape = [operate(context, np.floor_divide, size, known) if n == -1 else n for n in shape]
    views.same_length(context, size, context.call(math.prod, tuple(shape)))
    for length in shape:
        valid = builder.compare(op.SGreaterThanEqual, wide(length), 0)
        within = builder.compare(
            op.SLessThanEqual, wide(length), builder.binary(ir.cl.s_max, wide(size), 1)
        )
        context.check(
            builder.binary(op.LogicalAnd, valid, within), ValueError, "this shape does not fit"
        )
    made = view.copy()
    strides = [step]
    for length in reversed(shape[1:]):
        strides.insert(0, builder.binary(op.IMul, strides[0], wide(length)))
    made.shape, made.strides = tuple(shape), tuple(strides[: len(shape)])
    made.axes = made.hints = (None,) * len(shape)
    return made


@implements(np.ndarray.view)
def _view(context: Context, a: Value, dtype: Value, /) -> Value:
    kind = _kind(context, dtype)
    old = views.element_kind(context, a) if isinstance(a, Array) else context.kind_of(a)
    if old.dtype.itemsize != kind.dtype.itemsize:
        raise context.error(
            f"{old} and {kind} differ in size, so one cannot be viewed as the other",
            f"To convert the value, write `{kind}(v)`.",
        )
    if isinstance(a, View):
        return views.part_of(context, a, kind.dtype, 0)
    if isinstance(a, Array):
        return each(context, lambda item: _view(context, item, dtype), a)
    if not isinstance(a, Number):
        return old.dtype.type(a).view(kind.dtype)
    if "c" in (old.category, kind.category) and old.dtype != kind.dtype:
        raise context.error("a complex number has no view", "View its `.real` and `.imag`.")
    bits = views.stored_parts(context, a, old)
    if kind.category == "b":
        return Number(kind, context.builder.compare(op.INotEqual, bits[0], 0))
    return Number(kind, context.builder.bitcast(bits[0], kind.type), a.imag)


@implements(np.ndarray.item, np.ndarray.tolist)
def _item(context: Context, a: Value, /) -> Value:
    if isinstance(a, Array) and a.shape:
        return Items(_item(context, row) for row in series.items_of(context, a))
    value = as_array(context, a)
    return convert(context, value, context.types.weak[context.kind_of(value).rank])


def _rearrange(
    function: Callable[..., Any],
    context: Context,
    arrays: Value,
    /,
    *rest: Value,
    **keywords: Value,
) -> Value:
    """A function of NumPy's that only moves elements, applied to the values themselves."""
    several = function in _JOINING
    if several and not (arrays := series.items_of(context, arrays)):
        raise context.error(f"`np.{function.__name__}` needs at least one array")
    parts = [
        in_registers(context, array_of(context, part)) for part in (arrays if several else [arrays])
    ]
    kind = context.types.together([part.kind for part in parts])
    given = [_lazy_copy(context, part, kind).items for part in parts]
    if several and function is np.stack and all(map(context.is_scalar, arrays)):
        given = [items.reshape(()) for items in given]
    numbers = [constant_int(context, value, "this argument") for value in rest]
    named = {name: constant_int(context, value, f"`{name}`") for name, value in keywords.items()}
    try:
        items = function(given if several else given[0], *numbers, **named)
    except (ValueError, TypeError) as error:
        raise context.error(str(error)) from None
    return Vector.of((convert(context, item, kind) for item in items.flat), items.shape, kind)


_JOINING = (np.concatenate, np.stack, np.hstack, np.vstack, np.column_stack)
BUILTINS.update(
    (function, partial(_rearrange, function))
    for function in (*_JOINING, np.roll, np.flip, np.diag, np.diagonal, np.tile, np.repeat)
)


@implements(np.sort)
def _sort(context: Context, a: Value, /) -> Value:
    array = array_of(context, a)
    if len(array.shape) != 1:
        raise context.error("a kernel can sort only an array with one axis")
    from spirula.frontends.python import prelude

    return as_array(context, context.call(sorted, array, key=prelude.nan_last))

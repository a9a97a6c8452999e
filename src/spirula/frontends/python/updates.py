"""`a[k] += v`, which loses no update, and the atomic functions.

An update is a plain load and store where the element is plainly the work-item's own: its index
holds the work-item's ids, in the same way as in every other update of that array.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from spirula import ir, language
from spirula.frontends.python import views
from spirula.frontends.python.arithmetic import operate
from spirula.frontends.python.casts import as_number, convert
from spirula.frontends.python.context import BUILTINS, Context, implements
from spirula.frontends.python.kinds import Kind
from spirula.frontends.python.values import Number, Value, View, describe
from spirula.ir import op
from spirula.spirv.tables.enums import BuiltIn

# The opcode for signed, unsigned and floating-point elements.
_ATOMICS: dict[np.ufunc, dict[str, int]] = {
    np.add: {"i": op.AtomicIAdd, "u": op.AtomicIAdd, "f": op.AtomicFAddEXT, "b": op.AtomicOr},
    np.fmin: {"i": op.AtomicSMin, "u": op.AtomicUMin, "f": op.AtomicFMinEXT, "b": op.AtomicAnd},
    np.fmax: {"i": op.AtomicSMax, "u": op.AtomicUMax, "f": op.AtomicFMaxEXT, "b": op.AtomicOr},
    np.bitwise_and: dict.fromkeys("iub", op.AtomicAnd),
    np.bitwise_or: dict.fromkeys("iub", op.AtomicOr),
    np.bitwise_xor: dict.fromkeys("iub", op.AtomicXor),
}
_SAFE = (np.add, np.subtract, np.bitwise_and, np.bitwise_or, np.bitwise_xor)


def update(context: Context, place: View, ufunc: np.ufunc, operand: Callable[[], Value]) -> None:
    """`place op= operand()`, for one element."""
    kind = views.element_kind(context, place)
    if ufunc not in _SAFE or _is_private(place) or _claim(context, place):
        old = views.load(context, place)
        views.store(context, place, operate(context, ufunc, old, operand()))
        return
    value = operand()
    resolution = context.types.resolve(ufunc, (kind, context.kind_of(value)), True)
    if resolution and resolution[1][0].rank == kind.rank:
        _atomic(context, place, ufunc, convert(context, value, resolution[0][1]))
    else:
        _retry_until_stored(context, place, lambda old: operate(context, ufunc, old, value))


def _is_private(place: View) -> bool:
    return place.base.type is ir.local_pointer


def _claim(context: Context, place: View) -> bool:
    """Whether no other work-item updates the element, if the kernel's other updates agree."""
    context.bound += 1
    root = place.roots[0]
    if len(place.roots) > 1 or root.overlap is not None or root.name in context.lessons.contended:
        return False
    ids = {own for _, own in place.owners}
    options, shared = context.options, place.base.type is ir.shared_pointer
    for axis in range(options.rank):
        in_group = (BuiltIn.LocalInvocationId, axis) in ids or (
            options.group is not None and options.group[-1 - axis] == 1
        )
        in_grid = shared or (BuiltIn.WorkgroupId, axis) in ids
        if (BuiltIn.GlobalInvocationId, axis) not in ids and not (in_group and in_grid):
            return False
    context.updates.setdefault(root, set()).add(frozenset(place.owners))
    return True


def settle(context: Context) -> None:
    """Learns which arrays are updated in more than one way."""
    context.lessons.contended.update(r.name for r, ways in context.updates.items() if len(ways) > 1)


def _address(context: Context, place: View, kind: Kind) -> ir.Value:
    views.note_write(context, place)
    for root in place.roots:
        context.updates.setdefault(root, set()).add(None)
    pointer, alignment = views.address(context, place, kind)
    if alignment < kind.type.size:
        raise context.error(
            f"other work-items may update this element of `{place.name}`, and it is not aligned "
            "well enough to be updated atomically",
            "Make its dtype with `align=True`. If no other work-item touches it, write "
            "`a[k] = a[k] + v`.",
        )
    return pointer


def _from_stored(context: Context, kind: Kind, value: ir.Value) -> Number:
    if kind.category == "b":
        return Number(kind, context.builder.compare(op.INotEqual, value, 0))
    return Number(kind, context.builder.bitcast(value, kind.type))


def _to_bits(context: Context, kind: Kind, value: Value) -> ir.Value:
    (part,) = views.stored_parts(context, value, kind)
    return context.builder.bitcast(part, ir.Int(8 * part.type.size))


def _atomic(context: Context, place: View, ufunc: np.ufunc, value: Value) -> Value:
    kind, builder = views.element_kind(context, place), context.builder
    value = convert(context, value, kind)
    if _is_private(place):
        old = views.load(context, place)
        views.store(context, place, operate(context, ufunc, old, value, python=False))
        return old
    if ufunc is np.subtract:
        ufunc, value = np.add, operate(context, np.negative, value, python=False)
    if kind.category == "c" and ufunc is np.add:
        part = context.types.part(kind)
        real, imag = (
            _atomic(
                context,
                views.part_of(context, place, part.dtype, k * part.type.size),
                ufunc,
                Number(part, half),
            )
            for k, half in enumerate(as_number(context, value).parts)
        )
        return Number(kind, real.value, imag.value)
    opcode = _ATOMICS[ufunc].get(kind.category)
    if opcode is None:
        raise context.error(f"this atomic operation is not defined for {kind}")
    (operand,) = views.stored_parts(context, value, kind)
    old_value = builder.atomic(opcode, operand.type, _address(context, place, kind), operand)
    return _from_stored(context, kind, old_value)


def _retry_until_stored(context: Context, place: View, compute: Callable[[Value], Value]) -> None:
    kind, builder = views.element_kind(context, place), context.builder
    if kind.category == "c":
        compute(views.load(context, place))
    pointer, bits = _address(context, place, kind), ir.Int(8 * kind.type.size)
    loop = builder.begin(op.Loop, (ir.zero(bits),))
    (expected,) = builder.enter_region(loop).parameters
    new = _to_bits(context, kind, compute(_from_stored(context, kind, expected)))
    seen = builder.atomic(op.AtomicCompareExchange, bits, pointer, new, expected)
    builder.exit_if(builder.compare(op.IEqual, seen, expected), loop)
    builder.continue_(loop, (seen,))
    builder.leave()


def _element(context: Context, array: Value, index: Value) -> View:
    if not isinstance(array, View):
        raise context.error(
            f"an atomic takes an array and an index, not {describe(array)}",
            "Write `sp.atomic_add(a, k, v)`, not `sp.atomic_add(a[k], v)`.",
        )
    place = views.subscript(context, array, index)
    if place.shape:
        raise context.error(
            f"an atomic needs an index for each of the {len(array.shape)} axes of `{array.name}`",
            "Give them as a tuple: `sp.atomic_add(a, (i, j), v)`.",
        )
    return place


def update_at(context: Context, ufunc: np.ufunc, *arguments: Value) -> None:
    """`np.add.at(array, index, value)` and its kin, for one element."""
    if len(arguments) != 3 or ufunc.nin != 2:
        raise context.error("`.at` takes an array, an index and a value")
    array, index, value = arguments
    place = _element(context, array, index)
    if _is_private(place) or ufunc in _SAFE:
        update(context, place, ufunc, lambda: value)
    else:
        _retry_until_stored(
            context, place, lambda old: operate(context, ufunc, old, value, python=False)
        )


def _atomic_function(
    ufunc: np.ufunc, context: Context, array: Value, index: Value, value: Value
) -> Value:
    return _atomic(context, _element(context, array, index), ufunc, value)


BUILTINS.update(
    (function, partial(_atomic_function, ufunc))
    for function, ufunc in (
        (language.atomic_add, np.add), (language.atomic_sub, np.subtract),
        (language.atomic_min, np.fmin), (language.atomic_max, np.fmax),
        (language.atomic_and, np.bitwise_and), (language.atomic_or, np.bitwise_or),
        (language.atomic_xor, np.bitwise_xor),
    )
)  # fmt: skip


def _swap(context: Context, place: View, new: Value, *expected: Value) -> Value:
    kind, builder = views.element_kind(context, place), context.builder
    if kind.category == "c":
        raise context.error("a complex number cannot be swapped atomically")
    operands = [_to_bits(context, kind, value) for value in (new, *expected)]
    pointer, bits = _address(context, place, kind), operands[0].type
    if not _is_private(place):
        opcode = op.AtomicCompareExchange if expected else op.AtomicExchange
        return _from_stored(context, kind, builder.atomic(opcode, bits, pointer, *operands))
    old = builder.load(bits, pointer)
    wanted = builder.compare(op.IEqual, old, operands[1]) if expected else ir.true
    builder.store(pointer, builder.select(wanted, operands[0], old))
    return _from_stored(context, kind, old)


@implements(language.atomic_exchange)
def _exchange(context: Context, array: Value, index: Value, value: Value) -> Value:
    return _swap(context, _element(context, array, index), value)


@implements(language.atomic_cas)
def _compare_and_swap(
    context: Context, array: Value, index: Value, expected: Value, new: Value
) -> Value:
    return _swap(context, _element(context, array, index), new, expected)

"""The language's functions of position, group memory and subgroups."""

from __future__ import annotations

import ast
import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from spirula import ir, language
from spirula.frontends.python import elementwise, variables, views
from spirula.frontends.python.casts import as_index, as_number, constant_int, truth
from spirula.frontends.python.context import BUILTINS, Context, implements
from spirula.frontends.python.kinds import BOOL, FLOAT32, INT, INT32, KINDS, UINT64
from spirula.frontends.python.values import Dynamic, Number, Root, Value, describe
from spirula.ir import op
from spirula.spirv.tables.enums import BuiltIn, GroupOperation, Scope

_SUBGROUP = ir.constant(ir.i32, Scope.Subgroup)


def _group(context: Context, name: str) -> tuple[int, ...]:
    if context.options.group is None:
        raise context.error(
            f"`sp.{name}` needs the kernel to have a `group`",
            "Write `@sp.kernel(group=64)`, and launch a grid that is a multiple of it.",
        )
    return context.options.group


def _axis(context: Context, axis: Value) -> int:
    found, rank = constant_int(context, axis, "the axis"), context.options.rank
    if not -rank <= found < rank:
        raise context.error(
            f"the grid has {rank} {'axis' if rank == 1 else 'axes'}, so there is no axis {found}",
            "Launch with a length for each axis, as in `grid=a.shape`. Axes count from 0.",
        )
    return found % rank


def _position(name: str, builtin: int, context: Context, axis: Value = 0) -> Value:
    if builtin not in (BuiltIn.GlobalInvocationId, BuiltIn.GlobalSize):
        _group(context, name)
    context.bound += 1
    hardware = context.options.rank - 1 - _axis(context, axis)
    made = Number(INT, context.builder.builtin(builtin, hardware, ir.i64))
    if builtin == BuiltIn.GlobalSize:
        made.host = f"grid[{hardware}]"
    return made


BUILTINS.update(
    (function, partial(_position, function.__name__, builtin))
    for function, builtin in (
        (language.global_id, BuiltIn.GlobalInvocationId),
        (language.grid_size, BuiltIn.GlobalSize),
        (language.local_id, BuiltIn.LocalInvocationId),
        (language.group_id, BuiltIn.WorkgroupId),
        (language.group_count, BuiltIn.NumWorkgroups),
    )
)


@implements(language.group_size)
def _group_size(context: Context, axis: Value = 0) -> int:
    return _group(context, "group_size")[_axis(context, axis)]


@implements(language.barrier)
def _barrier(context: Context) -> None:
    _group(context, "barrier")
    context.bound += 1
    context.builder.barrier()


def as_dtype(context: Context, dtype: Value) -> np.dtype[Any]:
    """A dtype that kernels support. Python's `float` stands for `float_type`."""
    if isinstance(dtype, type) and dtype in context.types.of_class:
        return context.types.of_class[dtype].dtype
    try:
        found = None if isinstance(dtype, Dynamic) else np.dtype(dtype)
    except (TypeError, ValueError):
        found = None
    if found is None or (found not in KINDS and not found.names):
        shown = describe(dtype) if isinstance(dtype, Dynamic) else repr(dtype)
        raise context.error(
            f"{shown} is not a dtype of kernels", "Write `np.float32` or `x.dtype`."
        )
    return found


def constant_shape(context: Context, shape: Value) -> tuple[int, ...]:
    lengths = shape if isinstance(shape, tuple) else (shape,)
    found = tuple(constant_int(context, length, "the shape of this array") for length in lengths)
    if min(found, default=0) < 0:
        raise context.error(f"the shape {found} has a negative length")
    return found


def _allocation(
    make: Callable[[Context, str, tuple[int, ...], np.dtype[Any]], Value],
    context: Context,
    shape: Value,
    dtype: Value,
) -> Value:
    """The array that belongs to this call, wherever it is translated again."""
    context.bound += 1
    lengths, element = constant_shape(context, shape), as_dtype(context, dtype)
    key = (context.frame.path, context.builder.location, lengths, element)
    if key not in context.allocations:
        targets = getattr(context.frame.statement, "targets", [None])
        name = targets[0].id if isinstance(targets[0], ast.Name) else "the array"
        context.allocations[key] = make(context, name, lengths, element)
    return context.allocations[key]


def _make_shared(
    context: Context, name: str, shape: tuple[int, ...], dtype: np.dtype[Any]
) -> Value:
    _group(context, "shared")
    if math.prod(shape) * dtype.itemsize >= 1 << 31:
        raise context.error("this shared array is larger than any device allows")
    stored = variables.storage(shape, dtype)
    variable = ir.Global(ir.shared_pointer, stored, name, ir.zero(stored))
    variable.location = context.builder.location
    context.module.globals.append(variable)
    return views.dense_view(Root(name), variable, shape, dtype, variable.alignment)


def _make_local(context: Context, name: str, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Value:
    view = variables.allocate(context, name, shape, dtype)
    variables.clear(context.prologue, view)
    return view


BUILTINS[language.shared] = partial(_allocation, _make_shared)
BUILTINS[language.local] = partial(_allocation, _make_local)


@implements(language.subgroup_size)
def _subgroup_size(context: Context) -> Value:
    context.bound += 1
    return Number(INT, context.builder.builtin(BuiltIn.SubgroupSize, 0, ir.i64))


@implements(language.lane_id)
def _lane_id(context: Context) -> Value:
    context.bound += 1
    return Number(INT, context.builder.builtin(BuiltIn.SubgroupLocalInvocationId, 0, ir.i64))


def _across_lanes(
    context: Context,
    value: Value,
    opcodes: dict[str, int],
    operands: tuple[ir.Value, ...],
    *how: int,
) -> Value:
    """Narrow scalars travel as 32 bits, which every device can do."""
    context.bound += 1

    def one(item: Value) -> Value:
        kind = context.kind_of(item)
        if kind.category not in opcodes:
            raise context.error(f"this subgroup operation is not defined for {kind}")
        wide = kind if kind.type.size >= 4 else FLOAT32 if kind.category == "f" else INT32
        opcode = opcodes[wide.category]
        real, *imag = (
            context.builder.append(opcode, wide.type, (_SUBGROUP, part, *operands), how)
            for part in as_number(context, item, wide).parts
        )
        return as_number(context, Number(wide, real, imag[0] if imag else None), kind)

    return elementwise.each(context, one, value)


def _sum(operation: int, context: Context, value: Value) -> Value:
    if context.is_scalar(value) and context.kind_of(value).category == "b":
        value = as_number(context, value, INT)
    opcodes = {
        **dict.fromkeys("iu", op.GroupNonUniformIAdd),
        **dict.fromkeys("fc", op.GroupNonUniformFAdd),
    }
    return _across_lanes(context, value, opcodes, (), operation)


def _extreme(signed: int, unsigned: int, floating: int, context: Context, value: Value) -> Value:
    opcodes = {"b": signed, "i": signed, "u": unsigned, "f": floating}
    return _across_lanes(context, value, opcodes, (), GroupOperation.Reduce)


def _vote(opcode: int, context: Context, value: Value) -> Value:
    context.bound += 1
    return Number(
        BOOL, context.builder.append(opcode, ir.boolean, (_SUBGROUP, truth(context, value)))
    )


BUILTINS.update({
    language.subgroup_sum: partial(_sum, GroupOperation.Reduce),
    language.subgroup_scan: partial(_sum, GroupOperation.InclusiveScan),
    language.subgroup_min: partial(
        _extreme, op.GroupNonUniformSMin, op.GroupNonUniformUMin, op.GroupNonUniformFMin
    ),
    language.subgroup_max: partial(
        _extreme, op.GroupNonUniformSMax, op.GroupNonUniformUMax, op.GroupNonUniformFMax
    ),
    language.subgroup_any: partial(_vote, op.GroupNonUniformAny),
    language.subgroup_all: partial(_vote, op.GroupNonUniformAll),
})  # fmt: skip


@implements(language.subgroup_ballot)
def _ballot(context: Context, value: Value) -> Value:
    context.bound += 1
    builder = context.builder
    operands = _SUBGROUP, truth(context, value)
    words = builder.append(op.GroupNonUniformBallot, ir.Vector(ir.i32, 4), operands)
    low, high = (builder.resize(builder.extract(words, k), ir.i64, False) for k in range(2))
    return Number(
        UINT64, builder.binary(op.BitwiseOr, low, builder.binary(op.ShiftLeftLogical, high, 32))
    )


@implements(language.subgroup_shuffle)
def _shuffle(context: Context, value: Value, lane: Value) -> Value:
    source = context.builder.resize(views.wide(as_index(context, lane, "the lane")), ir.i32, False)
    return _across_lanes(
        context, value, dict.fromkeys("biufc", op.GroupNonUniformShuffle), (source,)
    )

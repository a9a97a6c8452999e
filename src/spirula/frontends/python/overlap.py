"""Assigning to a long view from memory that it may share.

NumPy would copy the source first. A kernel has no room for that, so it picks a direction in which
no element is overwritten before it is read, and raises `ValueError` if there is none.
"""

from __future__ import annotations

from collections.abc import Sequence

from spirula import ir
from spirula.frontends.python.context import Context, escape
from spirula.frontends.python.values import View
from spirula.frontends.python.views import wide
from spirula.ir import cl, op


def _may_clobber(target: View, source: View) -> bool:
    """Whether storing one element of the target may change a later element of the source."""
    if not any(a.may_share(b) for a in target.roots for b in source.roots):
        return False
    if target.roots != source.roots or target.strides != source.strides or not source.in_step:
        return True
    # Whole rows of one array are the same row, or are apart.
    rows = target.axes == source.axes and None not in target.axes
    return not rows and target.offset is not source.offset


class _Span:
    """A view in bytes: its first element, its strides, and the range that it lies in."""

    def __init__(self, builder: ir.Builder, view: View, absolute: bool) -> None:
        start = builder.binary(op.IAdd, builder.binary(op.IMul, view.offset, view.unit), view.field)
        if absolute:
            start = builder.binary(
                op.IAdd, builder.emit(op.ConvertPtrToU, ir.i64, (view.base,)), start
            )
        self.start = self.low = start
        self.high = builder.binary(op.IAdd, start, view.dtype.itemsize)
        self.strides = [builder.binary(op.IMul, stride, view.unit) for stride in view.strides]
        for length, stride in zip(view.shape, self.strides, strict=True):
            last = builder.binary(cl.s_max, builder.binary(op.ISub, wide(length), 1), 0)
            reach = builder.binary(op.IMul, last, stride)
            self.low = builder.binary(op.IAdd, self.low, builder.binary(cl.s_min, reach, 0))
            self.high = builder.binary(op.IAdd, self.high, builder.binary(cl.s_max, reach, 0))


def runs_backwards(context: Context, target: View, sources: Sequence[View]) -> ir.Value:
    """Whether the target's last element must be stored first."""
    builder = context.builder

    def either(first: ir.Value, second: ir.Value) -> ir.Value:
        return builder.binary(op.LogicalOr, first, second)

    def both(first: ir.Value, second: ir.Value) -> ir.Value:
        return builder.binary(op.LogicalAnd, first, second)

    forwards: ir.Value = ir.false
    backwards: ir.Value = ir.false
    for source in (source for source in sources if _may_clobber(target, source)):
        absolute = source.base is not target.base and target.base.type is ir.global_pointer
        own, other = _Span(builder, target, absolute), _Span(builder, source, absolute)
        meet = both(
            builder.compare(op.SLessThan, own.low, other.high),
            builder.compare(op.SLessThan, other.low, own.high),
        )
        alike: ir.Value = ir.constant(
            ir.boolean, source.in_step and len(own.strides) == len(other.strides)
        )
        for pair in zip(own.strides, other.strides, strict=False):
            alike = both(alike, builder.compare(op.IEqual, *pair))
        gap = builder.binary(op.ISub, other.start, own.start)
        shifted = builder.compare(op.INotEqual, gap, 0)
        if len(own.strides) == 1:
            shifted = both(
                shifted, builder.compare(op.IEqual, builder.binary(op.SMod, gap, own.strides[0]), 0)
            )
        behind = builder.compare(
            op.SLessThan, builder.binary(op.BitwiseXor, gap, own.strides[0]), 0
        )
        ahead = builder.unary(op.LogicalNot, behind)
        # A source that neither direction serves asks for both.
        lost = builder.unary(op.LogicalNot, alike)
        if len(own.strides) > 1:
            lost = either(lost, shifted)
        forwards = either(forwards, both(meet, either(lost, both(shifted, ahead))))
        backwards = either(backwards, both(meet, either(lost, both(shifted, behind))))
    text = (
        f"this writes to {escape(target.name)} while it reads an overlapping part, which a kernel "
        "cannot copy first: write the result to another array"
    )
    context.check(builder.unary(op.LogicalNot, both(forwards, backwards)), ValueError, text)
    return backwards

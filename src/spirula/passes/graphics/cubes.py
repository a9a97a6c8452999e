"""Turns a direction into the face and position that the hardware samples a cube by."""

from __future__ import annotations

from collections.abc import Sequence

from spirula import ir
from spirula.ir import cl, op
from spirula.passes.graphics.hardware import compute

FACES = 6
# The hardware wants a position from 1 to 2, and gives each cube of an array eight faces.
_CENTER = 1.5
_FACES_A_LAYER = 8
# For +x, -x, +y, -y, +z and -z: the axis and sign of s, of t, and of the major axis.
_AXES = (
    ((2, -1), (1, -1), (0, 1)), ((2, 1), (1, -1), (0, -1)),
    ((0, 1), (2, 1), (1, 1)), ((0, 1), (2, -1), (1, -1)),
    ((0, 1), (1, -1), (2, 1)), ((0, -1), (1, -1), (2, -1)),
)  # fmt: skip


def _on_face(
    builder: ir.Builder, face: ir.Value, vector: Sequence[ir.Value], role: int
) -> ir.Value:
    """One of a vector's s, t and major components, as a face sees them."""
    choices = [
        vector[axis] if sign > 0 else builder.unary(op.FNegate, vector[axis])
        for axis, sign in (axes[role] for axes in _AXES)
    ]
    value = choices[0]
    for number, choice in enumerate(choices[1:], 1):
        value = builder.select(builder.compare(op.FOrdEqual, face, number), choice, value)
    return value


def project(
    builder: ir.Builder,
    direction: Sequence[ir.Value],
    layer: Sequence[ir.Value],
    gradients: Sequence[Sequence[ir.Value]],
) -> tuple[list[ir.Value], list[ir.Value]]:
    """The coordinates s, t and face, and the gradients of s and t. `layer` has one or no value."""
    binary = builder.binary
    s, t, doubled, face = (
        compute(builder, f"cube{what}", ir.f32, *direction) for what in ("sc", "tc", "ma", "id")
    )
    inverse = builder.unary(cl.native_recip, builder.unary(cl.fabs, doubled))
    position = [binary(op.FMul, part, inverse) for part in (s, t)]
    slopes = []
    for gradient in gradients:
        growth = binary(op.FMul, _on_face(builder, face, gradient, 2), 2)
        for role, part in enumerate(position):
            change = binary(
                op.FSub, _on_face(builder, face, gradient, role), binary(op.FMul, part, growth)
            )
            slopes.append(binary(op.FMul, change, inverse))
    for number in layer:
        face = binary(op.FAdd, binary(op.FMul, binary(cl.fmax, number, 0), _FACES_A_LAYER), face)
    return [*(binary(op.FAdd, part, _CENTER) for part in position), face], slopes

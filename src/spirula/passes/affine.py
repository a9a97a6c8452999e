"""Estimates how each integer and address changes from one work-item to its neighbour.

The answer is for cost models. It is what holds for most neighbours: `max(i - 1, 0)` and `i % n`
count as moving with `i`, and overflow is ignored.
"""

from __future__ import annotations

from collections.abc import Sequence, Set

from spirula import ir
from spirula.ir import cl, op
from spirula.ir.effects import EFFECTS, PURE

# A step that differs from one work-item to the next.
IRREGULAR = float("inf")
# Stands for a factor that is the same for all work-items but unknown, such as a row's length.
_ROW = 2.0**20

_FOLLOW_FIRST = frozenset((op.SConvert, op.UConvert, op.SMod, op.SRem, op.UMod, op.Index, cl.s_abs))
_FOLLOW_MOVING = frozenset((cl.s_min, cl.s_max, cl.u_min, cl.u_max, op.Select, op.BitwiseAnd))


def accessed_size(access: ir.Instruction) -> int:
    """The bytes of what a load, store or atomic moves."""
    return (access.operands[-1] if access.type is ir.void else access).type.size


def strides(instructions: Sequence[ir.Instruction], moving: Set[ir.Value]) -> dict[ir.Value, float]:
    """The step of each value that has one, in bytes for a pointer, if the `moving` ones step by 1.

    A loop's carried values keep the steps that they start with.
    """
    steps: dict[ir.Value, float] = dict.fromkeys(moving, 1)
    for instruction in instructions:
        opcode, operands = instruction.opcode, instruction.operands
        if opcode == op.Loop or (opcode == op.Exit and operands):
            receivers = (
                instruction.regions[0].parameters
                if opcode == op.Loop
                else instruction.immediates[0].results
            )
            steps |= {r: steps[v] for r, v in zip(receivers, operands, strict=True) if v in steps}
        elif not steps.keys().isdisjoint(operands):
            step = _step(instruction, [steps.get(operand, 0) for operand in operands])
            if step:
                steps[instruction] = step if abs(step) < IRREGULAR else IRREGULAR
    return steps


def _step(instruction: ir.Instruction, steps: list[float]) -> float:
    opcode, operands = instruction.opcode, instruction.operands
    if opcode in _FOLLOW_FIRST:
        return steps[0]
    if opcode in _FOLLOW_MOVING:
        return next((step for step in steps[opcode == op.Select :] if step), IRREGULAR)
    if EFFECTS.get(opcode) != PURE or len(operands) != 2:
        return IRREGULAR
    left, right = steps
    if opcode in (op.IAdd, op.ISub, op.PtrAdd):
        scale = instruction.immediates[0] if opcode == op.PtrAdd else 1 if opcode == op.IAdd else -1
        return float(left + scale * right)
    constants = [operand.value for operand in operands if isinstance(operand, ir.Constant)]
    if opcode == op.IMul and not (left and right):
        return float((left + right) * (constants[0] if constants else _ROW))
    if opcode in (op.ShiftLeftLogical, op.ShiftRightArithmetic) and constants and not right:
        return float(
            left * 2.0 ** (constants[0] % 64 * (1 if opcode == op.ShiftLeftLogical else -1))
        )
    return 0 if opcode in (op.SDiv, op.UDiv) and not right and left < IRREGULAR else IRREGULAR

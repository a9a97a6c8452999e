"""Refuses a Python kernel in which only some of a group's work-items may reach a barrier."""

from __future__ import annotations

from spirula import ir
from spirula.errors import CompileError
from spirula.ir import op
from spirula.passes import uniformity
from spirula.passes.inline import callees_first, inline_calls
from spirula.passes.loops import contains


def refuse_divergent_barriers(module: ir.Module) -> None:
    inline_calls(module, lambda function: contains(function.blocks, op.ControlBarrier))
    # The helpers whose result depends on their arguments alone.
    plain: set[ir.Value] = set()

    def differs(value: ir.Value) -> bool:
        if isinstance(value, ir.Instruction) and value.opcode == op.FunctionCall:
            return value.operands[0] not in plain
        return uniformity.differs_in_group(value)

    for function in callees_first(module):
        instructions = function.instructions()
        if not function.entry:
            values = (i for i in instructions if i.type is not ir.void and i.opcode != op.Variable)
            if not any(map(differs, values)):
                plain.add(function)
        elif barriers := [i for i in instructions if i.opcode == op.ControlBarrier]:
            partial = uniformity.analyze(function, differs).partial
            for barrier in barriers:
                if barrier in partial:
                    raise CompileError(
                        "only some work-items of a group may reach this barrier",
                        barrier.location,
                        "A condition, loop bound or early exit above it depends on the work-item. "
                        "Guard the work with the condition, and leave the barrier outside.",
                    )

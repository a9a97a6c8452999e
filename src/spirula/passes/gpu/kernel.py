"""A kernel with the launch that it is being compiled for."""

from __future__ import annotations

import math
from collections.abc import Sequence

from spirula import ir
from spirula.ir import op
from spirula.ir.interface import Options
from spirula.ir.rewrite import copy_instructions, rewrite
from spirula.passes import uniformity
from spirula.passes.entries import host_value
from spirula.passes.polynomials import Polynomial, Polynomials
from spirula.spirv.tables.enums import BuiltIn


class Kernel:
    def __init__(self, function: ir.Function, options: Options) -> None:
        assert function.entry
        assert options.example
        self.function = function
        self.entry = function.entry
        self.limits = options.limits
        self.example = options.example
        # Once a kernel has many variants, it gets no more for the sake of one size.
        self.may_specialize = not options.extra.get("general")
        self.grid: list[int] = [self.example(f"grid[{axis}]") for axis in range(self.entry.rank)]
        _hoist_positions(function)

    def assume(self, condition: str) -> bool:
        """Relies on a condition if it holds for the example, and tells whether it does."""
        if condition in self.entry.assumptions:
            return True
        if holds := bool(self.example(condition)):
            self.entry.assumptions.append(condition)
        return holds

    def evaluate(self, table: Polynomials, polynomial: Polynomial) -> int:
        """The example's value of a polynomial of host atoms."""
        return sum(
            coefficient * math.prod(self.example(table.meanings[atom]) for atom in monomial)
            for monomial, coefficient in polynomial.items()
        )

    def host_integer(self, source: str, type: ir.Type = ir.i32) -> ir.Value:
        parameter = host_value(self.function, type, source)
        parameter.decorations["host integer"] = f"({source})"
        return parameter

    def extents(self) -> tuple[str, ...]:
        """The host's expressions for the number of threads on each axis."""
        whole = tuple(f"grid[{axis}]" for axis in range(self.entry.rank))
        extents: tuple[str, ...] = self.function.decorations.get("extents", whole)
        return extents


def position_axis(value: ir.Value) -> int | None:
    """The axis, if this is a work-item's position in the grid."""
    if isinstance(value, ir.Instruction) and value.opcode == op.BuiltIn:
        kind, axis = value.immediates
        return int(axis) if kind == BuiltIn.GlobalInvocationId else None
    return None


def _hoist_positions(function: ir.Function) -> None:
    """Moves each use of the position to the top, where a copy of the body can replace it."""
    top = ir.Builder(ir.Block())

    def hoist(_: ir.Builder, old: ir.Instruction) -> ir.Value:
        return (
            old
            if position_axis(old) is None
            else top.emit(op.BuiltIn, old.type, (), old.immediates)
        )

    rewrite(function, {op.BuiltIn: hoist})
    function.body.instructions[:0] = top.block.instructions


def varying(function: ir.Function, axis: int) -> set[ir.Value]:
    """What may differ between work-items that lie along an axis."""

    def is_source(value: ir.Value) -> bool:
        if value.opcode == op.BuiltIn:
            return position_axis(value) == axis
        return uniformity.differs_in_group(value)

    return uniformity.divergent(function, is_source)


def copy_work_item(builder: ir.Builder, body: ir.Block, position: Sequence[ir.Value]) -> None:
    """Builds a kernel's body for the work-item at a position. Its returns end only that copy."""
    scope = builder.begin(op.Scope)
    builder.enter_region(scope)
    code = body.instructions
    copies = {i: position[axis] for i in code if (axis := position_axis(i)) is not None}
    copy_instructions(builder, [i for i in code if i not in copies], copies)
    builder.leave()
    for instruction in ir.walk(scope.regions):
        if instruction.opcode == op.Return:
            instruction.opcode, instruction.immediates = op.Exit, (scope,)

"""Builds the code that runs one workgroup on one thread, vector by vector.

With barriers and more than one vector, the body is a function of its own that stops at each
barrier (see `resume`). The thread calls it for each vector in turn, until all have ended.
"""

from __future__ import annotations

import math
from collections.abc import Callable

from spirula import ir
from spirula.ir import op
from spirula.ir.rewrite import rewrite
from spirula.ir.types import align_up
from spirula.passes.simd import resume
from spirula.passes.simd.plan import Plan
from spirula.passes.simd.positions import Layout
from spirula.passes.simd.storage import is_shared
from spirula.passes.simd.thread import Positions, Thread, count_up, new_function
from spirula.spirv.tables.enums import BuiltIn, FunctionControl, MemorySemantics, Scope

_GLOBAL_MEMORY = MemorySemantics.CrossWorkgroupMemory | MemorySemantics.UniformMemory


def _rows(layout: Layout, plan: Plan) -> list[tuple[tuple[int, int], int]]:
    """Each position within a group and its extent, from the lanes' outwards."""
    assert layout.group
    if plan.linear:
        return [((BuiltIn.LocalInvocationIndex, 0), math.prod(layout.group))]
    return [((BuiltIn.LocalInvocationId, axis), layout.group[axis]) for axis in plan.axes]


def _vector_count(layout: Layout, plan: Plan) -> int:
    (_, length), *outer = _rows(layout, plan)
    return -(-length // plan.width) * math.prod(extent for _, extent in outer)


def lower_barriers(kernel: ir.Function, layout: Layout, plan: Plan) -> bool:
    """Keeps only the barriers and fences that one thread needs, and says if a barrier is left."""
    several = layout.group is not None and _vector_count(layout, plan) > 1
    kept: list[ir.Instruction] = []

    def is_within(scope: ir.Value, *scopes: int) -> bool:
        return isinstance(scope, ir.Constant) and scope.bits in scopes

    def lower(builder: ir.Builder, old: ir.Instruction) -> ir.Value | None:
        scope, semantics = old.operands[-2:]
        local = is_within(scope, Scope.Workgroup, Scope.Subgroup, Scope.Invocation)
        if not local and (
            not isinstance(semantics, ir.Constant) or semantics.bits & _GLOBAL_MEMORY
        ):
            builder.append(op.MemoryBarrier, ir.void, (scope, semantics))
        if old.opcode == op.MemoryBarrier or not several:
            return None
        if layout.subgroups and is_within(old.operands[0], Scope.Subgroup):
            return None
        kept.append(old)
        return old

    rewrite(kernel, dict.fromkeys((op.ControlBarrier, op.MemoryBarrier), lower))
    return bool(kept)


class Groups:
    """Shared memory becomes the thread's own. `resumes` says that the body has barriers."""

    def __init__(self, module: ir.Module, thread: Thread, resumes: bool) -> None:
        self.thread = thread
        self.builder = thread.builder
        self.rows = _rows(thread.body.layout, thread.body.plan)
        self.resumes = resumes
        self.cleared: list[tuple[ir.Value, int]] = []
        for variable in [v for v in module.globals if is_shared(v)]:
            module.globals.remove(variable)
            size, alignment = variable.stored.size, max(variable.alignment, resume.ALIGNMENT)
            # Inactive lanes write back what they read, up to a vector past either end.
            margin = align_up(8 * thread.body.plan.width, alignment)
            padded = ir.Array(ir.i8, size + 2 * margin)
            memory = self.builder.ptr_add(
                self.builder.variable(padded, alignment, variable.type), margin
            )
            thread.values[variable] = memory
            if variable.initializer:
                self.cleared.append((memory, size))

    def run(self, group: Positions) -> None:
        builder = self.builder
        for memory, size in self.cleared:
            operands = memory, ir.zero(ir.i8), ir.constant(ir.i64, size)
            builder.append(op.FillMemory, ir.void, operands, (resume.ALIGNMENT,))
        if self.resumes:
            self.run_in_turns(group)
        else:
            self.each_vector(group, lambda at, count, _: self.thread.run_vector(at, count))

    def each_vector(
        self, group: Positions, run: Callable[[Positions, ir.Value | None, ir.Value], None]
    ) -> None:
        """`run` gets the vector's positions, the lanes left in its row if few, and its number."""
        builder, body = self.builder, self.thread.body
        width, type = body.plan.width, body.layout.counter

        def nest(depth: int, positions: Positions, number: ir.Value) -> None:
            (key, extent), step = self.rows[depth], 1 if depth else width

            def turn(first: ir.Value) -> None:
                passed = builder.binary(op.IMul, number, -(-extent // step))
                inner = builder.binary(op.IAdd, passed, builder.binary(op.UDiv, first, step))
                if depth:
                    nest(depth - 1, {**positions, key: first}, inner)
                else:
                    left = builder.binary(op.ISub, ir.constant(type, extent), first)
                    run({**positions, key: first}, left if extent % width else None, inner)

            count_up(builder, ir.zero(type), ir.constant(type, extent), step, turn)

        nest(len(self.rows) - 1, group, ir.zero(type))

    def run_in_turns(self, group: Positions) -> None:
        builder, body = self.builder, self.thread.body
        count = _vector_count(body.layout, body.plan)
        keys = [*group, *(key for key, _ in self.rows)]
        function, size = self.make_resumable(keys)
        contexts = builder.variable(ir.Array(ir.i8, count * size), resume.ALIGNMENT)
        waiting = builder.variable(ir.boolean)

        def reset(number: ir.Value) -> None:
            builder.store(builder.ptr_add(contexts, number, size), ir.zero(ir.i32))

        def take_turn(positions: Positions, _: ir.Value | None, number: ir.Value) -> None:
            context = builder.ptr_add(contexts, number, size)
            arguments = (context, *self.thread.values.values(), *map(positions.__getitem__, keys))
            stopped = builder.call(function, arguments)
            others = builder.load(ir.boolean, waiting)
            builder.store(waiting, builder.binary(op.LogicalOr, others, stopped))

        count_up(builder, ir.zero(ir.i32), ir.constant(ir.i32, count), 1, reset)
        rounds = builder.begin(op.Loop)
        builder.enter_region(rounds)
        builder.store(waiting, ir.false)
        self.each_vector(group, take_turn)
        builder.exit_unless(builder.load(ir.boolean, waiting), rounds)
        builder.continue_(rounds)
        builder.leave()

    def make_resumable(self, keys: list[tuple[int, int]]) -> tuple[ir.Function, int]:
        body = self.thread.body
        values: dict[ir.Value, ir.Value] = {v: ir.Parameter(v.type) for v in self.thread.values}
        positions: Positions = {key: ir.Parameter(body.layout.counter) for key in keys}
        parameters = [
            v for v in (*values.values(), *positions.values()) if isinstance(v, ir.Parameter)
        ]
        function, builder = new_function("resume", parameters)
        function.control = FunctionControl.Inline
        (key, extent), width = self.rows[0], body.plan.width
        left = builder.binary(op.ISub, ir.constant(body.layout.counter, extent), positions[key])
        body.build(
            body.emitter(builder, width), values, positions, left if extent % width else None, {}
        )
        builder.return_()
        body.finish(function)
        return function, resume.split_at_barriers(function)

"""Builds the function that each thread runs: a loop over chunks of the grid, around the kernel.

A unit of work is one vector of a row or band of rows, or one group. Units are numbered row by row.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from spirula import ir
from spirula.ir import cl, op, simd
from spirula.ir.effects import EFFECTS, PURE
from spirula.ir.interface import Interface
from spirula.ir.rewrite import copy_instructions
from spirula.passes.reductions import REDUCTIONS, update_if_changed
from spirula.passes.simd import updates
from spirula.passes.simd.calls import Callees
from spirula.passes.simd.contention import Copy, Deferred
from spirula.passes.simd.lanes import Emitter, Lanes, Line, Mask, Operand, Recipe
from spirula.passes.simd.plan import Plan
from spirula.passes.simd.positions import Layout
from spirula.passes.simd.survey import Survey
from spirula.passes.simd.vectorize import vectorize
from spirula.spirv.tables.enums import BuiltIn

# The value of each `Position`, by its immediates. For the lanes' axis it is the first lane's.
Positions = dict[tuple[int, int], ir.Value]
Totals = dict[ir.Instruction, ir.Instruction]

_ZERO = ir.zero(ir.i64)


def new_function(name: str, parameters: Sequence[ir.Parameter]) -> tuple[ir.Function, ir.Builder]:
    function = ir.Function(name, parameters)
    function.blocks.append(ir.Block())
    return function, ir.Builder(function.body)


class Body:
    """Builds copies of a kernel's body. `finish` makes a new function flat, and adds it."""

    def __init__(
        self,
        kernel: ir.Function,
        layout: Layout,
        plan: Plan,
        machine: simd.Machine,
        finish: Callable[[ir.Function], None],
    ) -> None:
        self.finish = finish
        self.callees = Callees(plan, finish)
        self.kernel = kernel
        self.layout = layout
        self.plan = plan
        self.machine = machine
        self.survey = Survey(kernel, plan)
        self.hopeful = self.survey.hopeful() if plan.tail else self.survey

    def emitter(self, builder: ir.Builder, width: int) -> Emitter:
        return Emitter(builder.block, self.machine, width, self.plan.mask_bits)

    def build(
        self,
        emitter: Emitter,
        values: dict[ir.Value, ir.Value],
        positions: Positions,
        count: ir.Value | None,
        totals: Totals,
    ) -> None:
        """Runs the first `count` lanes, which may be more than there are, or all of them."""
        known: dict[ir.Value, Operand] = dict(values)
        for instruction in self.survey.positions:
            first = positions[instruction.immediates]
            moves = self.survey.varies(instruction)
            known[instruction] = (
                Lanes(first.type, line=Line(first, 1, signed=True)) if moves else first
            )
        if count and emitter.width > 1:
            width, bits = emitter.width, ir.Int(self.plan.mask_bits)
            active = emitter.resize(emitter.binary(cl.s_min, count, width), bits, signed=True)
            below = Recipe(op.SLessThan, (Lanes(bits, emitter.steps(bits)), active))
            full = emitter.compare(op.SGreaterThanEqual, count, width)
            emitter.mask = Mask(emitter.apply(ir.boolean, below), full)
        vectorize(
            emitter,
            self.hopeful if emitter.retry else self.survey,
            known,
            totals,
            self.callees.call,
        )


class Thread:
    """`function` is the result. `run_group` builds the code for one group, if there are groups."""

    def __init__(self, body: Body, interface: Interface, deferred: Deferred) -> None:
        self.body = body
        self.deferred = deferred
        arguments, self.worker = ir.Parameter(ir.global_pointer), ir.Parameter(ir.global_pointer)
        self.function, builder = new_function(simd.THREAD, (arguments, self.worker))
        self.function.entry = ir.Entry()
        self.builder = builder
        self.values: dict[ir.Value, ir.Value] = {
            parameter: builder.load(parameter.type, builder.ptr_add(arguments, argument.offset), 1)
            for parameter, argument in zip(body.kernel.parameters, interface.arguments, strict=True)
        }
        self.totals: dict[int, Totals] = {}

    def build(self, run_group: Callable[[Positions], None] | None) -> None:
        builder, plan = self.builder, self.body.plan
        arrays = [self.values[copy.array] for copy in self.deferred.copies]
        for copy in self.deferred.copies:
            self.values[copy.array] = self.start_copy(copy)
        kind, unit = (
            (BuiltIn.WorkgroupId, 1) if run_group else (BuiltIn.GlobalInvocationId, plan.width)
        )

        def run_row(positions: Positions, start: ir.Value, stop: ir.Value) -> None:
            def run_unit(first: ir.Value) -> None:
                here = {**positions, (kind, plan.axes[0]): first}
                if run_group:
                    run_group(here)
                elif plan.band > 1:
                    self.run_band(here, builder.binary(op.ISub, stop, first))
                else:
                    self.run_vector(here, builder.binary(op.ISub, stop, first))

            count_up(builder, start, stop, unit, run_unit)

        self.each_chunk(kind, unit, run_row)
        for copy, array in zip(self.deferred.copies, arrays, strict=True):
            self.merge_copy(copy, array)
        builder.return_()

    def each_chunk(
        self, kind: int, unit: int, run_row: Callable[[Positions, ir.Value, ir.Value], None]
    ) -> None:
        builder, layout, binary = self.builder, self.body.layout, self.builder.binary
        length, *outer = (self.values[layout.extents[axis]] for axis in self.body.plan.axes)
        if (band := self.body.plan.band) > 1:
            outer[0] = binary(op.UDiv, binary(op.IAdd, outer[0], band - 1), band)
        in_row = total = binary(op.UDiv, binary(op.IAdd, length, unit - 1), unit)
        for extent in outer:
            total = binary(op.IMul, total, extent)

        def counter(value: ir.Value) -> ir.Value:
            return builder.resize(value, layout.counter, signed=True)

        def run_part(ids: Sequence[ir.Value], begin: ir.Value, end: ir.Value) -> None:
            keys = [(kind, axis) for axis in self.body.plan.axes[1:]]
            start, stop = binary(op.IMul, begin, unit), binary(op.IMul, end, unit)
            positions = dict(zip(keys, map(counter, ids), strict=True))
            run_row(positions, counter(start), counter(binary(cl.s_min, stop, length)))

        chunks = builder.begin(op.Loop)
        builder.enter_region(chunks)
        claim = builder.load(ir.global_pointer, self.worker)
        begin = builder.append(op.FunctionCall, ir.i64, (claim, self.worker, total))
        builder.exit_if(builder.compare(op.SLessThan, begin, 0), chunks)
        end = builder.load(ir.i64, builder.ptr_add(self.worker, simd.CHUNK_END))
        self.start_totals()
        if outer:
            _each_row(builder, [in_row, *outer], begin, end, run_part)
        else:
            run_part((), begin, end)
        self.apply_totals()
        builder.continue_(chunks)
        builder.leave()

    def run_band(self, positions: Positions, count: ir.Value) -> None:
        """The position on the second axis counts bands."""
        builder, layout, plan = self.builder, self.body.layout, self.body.plan
        key = BuiltIn.GlobalInvocationId, plan.axes[1]
        rows = builder.resize(self.values[layout.extents[key[1]]], layout.counter, signed=True)
        start = builder.binary(op.IMul, positions[key], plan.band)
        stop = builder.binary(cl.s_min, builder.binary(op.IAdd, start, plan.band), rows)
        count_up(
            builder, start, stop, 1, lambda row: self.run_vector({**positions, key: row}, count)
        )

    def run_vector(self, positions: Positions, count: ir.Value | None) -> None:
        """Runs one vector, or its first `count` lanes if there are that few.

        With a `tail`, the wide code is only for whole vectors with nothing unusual in them. It has
        no masks for edges and faults: it gives up, and the narrow code starts them again.
        """
        builder, body, plan = self.builder, self.body, self.body.plan
        if not plan.tail:
            body.build(
                body.emitter(builder, plan.width),
                self.values,
                positions,
                count,
                self.totals[plan.width],
            )
            return
        done = builder.begin(op.Scope)
        builder.enter_region(done)
        retry = builder.begin(op.Scope)
        emitter = body.emitter(builder, plan.width)
        emitter.enter_region(retry)
        emitter.retry = retry
        if count:
            emitter.insist(emitter.compare(op.SGreaterThanEqual, count, plan.width))
        body.build(emitter, self.values, positions, None, self.totals[plan.width])
        emitter.exit(done)
        (key,), width = plan.along_lanes(), ir.constant(body.layout.counter, plan.width)
        stop = builder.binary(cl.s_min, count, width) if count else width

        def run_narrow(offset: ir.Value) -> None:
            moved = {**positions, key: builder.binary(op.IAdd, positions[key], offset)}
            left = count and builder.binary(op.ISub, count, offset)
            body.build(
                body.emitter(builder, plan.tail), self.values, moved, left, self.totals[plan.tail]
            )

        count_up(
            builder,
            ir.zero(width.type),
            stop if plan.tail < plan.width else width,
            plan.tail,
            run_narrow,
        )
        builder.exit(done)
        builder.leave()

    # Deferred atomics.

    def start_totals(self) -> None:
        plan = self.body.plan
        for width in (plan.width, plan.tail or plan.width):
            emitter = self.body.emitter(self.builder, width)
            self.totals[width] = {a: updates.start_total(emitter, a) for a in self.deferred.totals}

    def apply_totals(self) -> None:
        builder = self.builder
        copies: dict[Any, Any] = dict(self.values)
        if self.deferred.totals:
            for instruction in self.body.kernel.instructions():
                known = all(v in copies or isinstance(v, ir.Constant) for v in instruction.operands)
                if known and instruction.operands and EFFECTS.get(instruction.opcode) == PURE:
                    copy_instructions(builder, [instruction], copies)
        for width, totals in self.totals.items():
            for atomic, total in totals.items():
                value = updates.sum_up(self.body.emitter(builder, width), atomic, total)
                update_if_changed(builder, atomic.opcode, copies[atomic.operands[0]], value)

    def start_copy(self, copy: Copy) -> ir.Value:
        builder, type = self.builder, copy.atomic.type
        line = ir.Vector(type, 64 // type.size)
        own = builder.variable(ir.Array(ir.i8, copy.capacity), line.size, copy.array.type)
        start = builder.construct(line, [REDUCTIONS[copy.atomic.opcode].start(type)] * line.count)

        def clear(offset: ir.Value) -> None:
            builder.store(builder.ptr_add(own, offset), start)

        builder.for_(_ZERO, self.values[copy.nbytes], line.size, clear)
        return own

    def merge_copy(self, copy: Copy, array: ir.Value) -> None:
        builder, type = self.builder, copy.atomic.type

        def merge(offset: ir.Value) -> None:
            value = builder.load(type, builder.ptr_add(self.values[copy.array], offset))
            update_if_changed(builder, copy.atomic.opcode, builder.ptr_add(array, offset), value)

        builder.for_(_ZERO, self.values[copy.nbytes], type.size, merge)


def _each_row(
    builder: ir.Builder,
    extents: Sequence[ir.Value],
    begin: ir.Value,
    end: ir.Value,
    run: Callable[[Sequence[ir.Value], ir.Value, ir.Value], None],
) -> None:
    """`run` gets a row's position, and the chunk's bounds in it. The end may lie past the row's."""
    binary, rest, digits = builder.binary, begin, []
    for extent in extents[:-1]:
        quotient = binary(op.UDiv, rest, extent)
        digits.append(binary(op.ISub, rest, binary(op.IMul, quotient, extent)))
        rest = quotient
    bound = binary(op.IAdd, digits[0], binary(op.ISub, end, begin))
    rows = builder.begin(op.Loop, (bound, *digits, rest))
    stop, start, *ids = builder.enter_region(rows).parameters
    run(ids, start, stop)
    left = binary(op.ISub, stop, extents[0])
    builder.exit_unless(builder.compare(op.SGreaterThan, left, 0), rows)
    following = [binary(op.IAdd, ids[0], 1)]
    if len(ids) > 1:
        wraps = builder.compare(op.IEqual, following[0], extents[1])
        plane = builder.select(wraps, binary(op.IAdd, ids[1], 1), ids[1])
        following = [builder.select(wraps, _ZERO, following[0]), plane]
    builder.continue_(rows, (left, _ZERO, *following))
    builder.leave()


def count_up(
    builder: ir.Builder, start: ir.Value, stop: ir.Value, step: int, run: Callable[[ir.Value], None]
) -> None:
    """`Builder.for_` with a counter that does not wrap, and no loop for a single turn."""
    if start is ir.zero(start.type) and isinstance(stop, ir.Constant) and stop.value <= step:
        run(start)
        return
    loop = builder.begin(op.Loop, (start,))
    (counter,) = builder.enter_region(loop).parameters
    builder.exit_unless(builder.compare(op.SLessThan, counter, stop), loop)
    run(counter)
    builder.continue_(loop, (builder.binary(op.IAdd, counter, step, ir.NO_SIGNED_WRAP),))
    builder.leave()

"""`for` and `while`, and what a `for` can run over.

A loop's body is translated with the types that its variables have on entry. If the body changes a
type, the code is dropped and the body is translated again with the common type. What each loop has
learnt is kept, so an outer loop's second walk does not repeat the inner loops' first.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from typing import Any, cast

from spirula import ir
from spirula.frontends.python import subscripts, views
from spirula.frontends.python.carrying import Carried, close_cycles, on_entry, retype
from spirula.frontends.python.context import MOST_UNROLLED, Context, NeedsConstant, translates
from spirula.frontends.python.expressions import condition
from spirula.frontends.python.forms import Form
from spirula.frontends.python.kinds import INT
from spirula.frontends.python.merging import Join, begin_scope
from spirula.frontends.python.series import as_series
from spirula.frontends.python.values import (
    Length,
    Number,
    Series,
)
from spirula.ir import op
from spirula.spirv.tables.enums import BuiltIn

Loop = ast.For | ast.While

# Builds the top of the body from the loop's counter, if any. It leaves through the join when the
# loop is done, and gives the counter's next value.
Head = Callable[[Join, Sequence[ir.Value]], Sequence[ir.Value]]

_MOST_WALKS = 16
_SIZES = (BuiltIn.GlobalSize, BuiltIn.NumWorkgroups, BuiltIn.SubgroupSize, BuiltIn.SubgroupMaxSize)


@translates(ast.Break)
def _break(context: Context, node: ast.Break) -> None:
    context.frame.loops[-1][0].leave()


@translates(ast.Continue)
def _continue(context: Context, node: ast.Continue) -> None:
    context.frame.loops[-1][1].leave()


@translates(ast.While)
def _while(context: Context, node: ast.While) -> None:
    def head(done: Join, counters: Sequence[ir.Value]) -> Sequence[ir.Value]:
        holds = condition(context, node.test)
        done.leave() if holds is ir.false else done.leave_unless(holds)
        return ()

    _with_else(context, node, lambda broken: _repeat(context, node, (), head, broken))


@translates(ast.For)
def _for(context: Context, node: ast.For) -> None:
    series = as_series(context, context.evaluate(node.iter))
    key = (node, context.frame.path)
    if not series.unrolled and key not in context.unrolled:
        mark = _Mark(context)
        try:
            return _with_else(context, node, lambda broken: _count(context, node, series, broken))
        except NeedsConstant:
            mark.restore()
            length = series.length()
            if not isinstance(length, int) or length > MOST_UNROLLED:
                raise
            context.unrolled.add(key)
    return _with_else(context, node, lambda broken: _unroll(context, node, series, broken))


class _Mark:
    """A point in the translation to which it can return."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.frame = frame = context.frame
        self.block = context.builder.block
        self.start = len(self.block.instructions)
        self.loops = frame.loops.copy()
        joins = [*(join for pair in frame.loops for join in pair), frame.returns]
        lists: list[list[Any]] = [context.float64, context.mutations]
        self.lengths = [(items, len(items)) for items in lists + [j.edges for j in joins if j]]
        self.variables = frame.variables.copy()
        self.of_frame = frame.statement, frame.carried
        self.of_context = context.depth, context.iteration, context.checked, context.statements
        self.of_builder = context.builder.location, context.builder.float_flags

    def restore(self) -> None:
        context, frame, builder = self.context, self.frame, self.context.builder
        while builder.block is not self.block:
            builder.leave()
        # The builder may reuse the pure operations before the loop, so they stay.
        instructions = self.block.instructions
        instructions[self.start :] = [i for i in instructions[self.start :] if not i.regions]
        for items, length in self.lengths:
            del items[length:]
        context.frame = frame
        frame.loops, frame.variables = self.loops.copy(), self.variables.copy()
        frame.statement, frame.carried = self.of_frame
        context.depth, context.iteration, context.checked, context.statements = self.of_context
        builder.location, builder.float_flags = self.of_builder


def _merged_names(context: Context, node: Loop) -> set[str]:
    return context.frame.source.liveness.changed[node] & context.frame.live(node)


def _with_else(context: Context, node: Loop, run: Callable[[Join | None], None]) -> None:
    """Runs a loop, then its `else` unless it was left by `break`."""
    if not node.orelse:
        return run(None)
    broken = begin_scope(context, _merged_names(context, node))
    run(broken)
    if not context.builder.terminated:
        context.run(node.orelse)
    broken.close()
    broken.finish()
    return None


def _unroll(context: Context, node: ast.For, series: Series, broken: Join | None) -> None:
    frame, length = context.frame, series.length()
    if not isinstance(length, int) or length > MOST_UNROLLED:
        raise context.error(
            f"a loop over a tuple is unrolled, and may run at most {MOST_UNROLLED} times",
            "Loop over `range(...)` and index the tuple, or use an array.",
        )
    liveness = frame.source.liveness
    own = None
    if liveness.jumps and not broken:
        own = broken = begin_scope(context, _merged_names(context, node))
    outer = frame.carried, context.iteration
    frame.carried |= liveness.carried[node]
    for k in range(length):
        context.iteration = (*outer[1], k)
        subscripts.assign_to(context, node.target, series.item(k))
        if broken and liveness.jumps:
            again = begin_scope(context, _merged_names(context, node))
            frame.loops.append((broken, again))
            context.run(node.body)
            frame.loops.pop()
            again.close()
            again.finish()
        else:
            context.run(node.body)
        if context.builder.terminated:
            break
    frame.carried, context.iteration = outer
    if own:
        own.close()
        own.finish()


def _is_positive(value: ir.Value) -> bool:
    if isinstance(value, ir.Constant):
        return bool(value.value > 0)
    if value.opcode in (op.IMul, op.SConvert, op.UConvert):
        return all(map(_is_positive, cast(ir.Instruction, value).operands))
    return value.opcode == op.BuiltIn and cast(ir.Instruction, value).immediates[0] in _SIZES


def _count(context: Context, node: ast.For, series: Series, broken: Join | None) -> None:
    builder = context.builder
    steps = series.steps
    direct = steps and (isinstance(steps[2], int) or _is_positive(steps[2].value))
    start, stop, step = steps if steps and direct else (0, series.length(), 1)
    test = op.SGreaterThan if isinstance(step, int) and step < 0 else op.SLessThan

    def head(done: Join, counters: Sequence[ir.Value]) -> Sequence[ir.Value]:
        done.leave_unless(builder.compare(test, counters[0], views.wide(stop)))
        following = builder.binary(op.IAdd, counters[0], views.wide(step))
        counter: Length = Number(INT, counters[0])
        if isinstance(start, int) and isinstance(stop, int) and isinstance(counter, Number):
            counter.sources = [start, stop - (1 if test == op.SLessThan else -1)]
        subscripts.assign_to(context, node.target, counter if direct else series.item(counter))
        return (following,)

    _repeat(context, node, (views.wide(start),), head, broken)


def _repeat(
    context: Context, node: Loop, counters: Sequence[ir.Value], head: Head, broken: Join | None
) -> None:
    builder, frame, liveness = context.builder, context.frame, context.frame.source.liveness
    leaving = _merged_names(context, node)
    if node.orelse:
        leaving |= liveness.changed[node] & liveness.carried[node]
    names = sorted(leaving | (liveness.changed[node] & liveness.carried[node]))
    memory = context.loop_memory.setdefault((node, frame.path, context.iteration), {})
    carried = [Carried(context, name, memory.setdefault(name, {})) for name in names]
    for _ in range(_MOST_WALKS):
        operands = on_entry(carried)
        mark, serial, asked = _Mark(context), context.serial, context.spans_asked
        loop = builder.begin(op.Loop, (*counters, *operands))
        done, again = Join(context, loop, leaving), Join(context, loop, names, op.Continue)
        done.enter()
        parameters = iter(builder.block.parameters[len(counters) :])
        for one in carried:
            one.start(parameters)
        following = _walk(context, node, head, len(counters), done, (broken or done, again))
        stable = close_cycles(context, carried, again, context.spans_asked != asked)
        changes = _changes(carried, serial)
        if stable and changes and retype(loop, changes, (done, again, broken, frame.returns)):
            context.retyped = True
            builder.block.instructions.pop()
            loop.operands = (*counters, *on_entry(carried))
            builder.block.instructions.append(loop)
            changes = _changes(carried, serial)
        if stable and not changes:
            break
        mark.restore()
        for one in carried:
            one.form = one.next_form(serial)
    else:
        raise context.error("the types of this loop's variables keep changing")
    for one in carried:
        one.remember()
    again.fill([one.form for one in carried], [one.backs for one in carried])
    for edge in again.edges:
        last = edge.block.instructions[-1]
        last.operands = (*following, *last.operands)
    done.finish()


def _changes(carried: Sequence[Carried], serial: int) -> list[tuple[Carried, Form]]:
    forms = [(one, one.next_form(serial)) for one in carried]
    return [(one, form) for one, form in forms if form.key != one.form.key]


def _walk(
    context: Context, node: Loop, head: Head, counters: int, done: Join, jumps: tuple[Join, Join]
) -> Sequence[ir.Value]:
    """Translates the body once, and gives the counter's next value."""
    frame, builder = context.frame, context.builder
    outer = frame.carried
    frame.carried |= frame.source.liveness.carried[node]
    frame.loops.append(jumps)
    following = head(done, builder.block.parameters[:counters])
    if not builder.terminated:
        context.run(node.body)
    jumps[1].close()
    frame.loops.pop()
    for name in frame.source.liveness.carried[node]:
        views.check_unchanged(context, name, frame.variables.get(name))
    frame.carried = outer
    return following

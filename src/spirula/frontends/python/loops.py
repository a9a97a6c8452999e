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
from spirula.frontends.python import subscripts, variables, views
from spirula.frontends.python.context import MOST_UNROLLED, Context, NeedsConstant, translates
from spirula.frontends.python.expressions import condition
from spirula.frontends.python.forms import Form, link, span, unify
from spirula.frontends.python.kinds import INT, Kind
from spirula.frontends.python.merging import Join, begin_scope
from spirula.frontends.python.series import as_series
from spirula.frontends.python.values import (
    ABSENT,
    Length,
    Number,
    Series,
    Unusable,
    Value,
    Vector,
    View,
    numbers_in,
)
from spirula.ir import op
from spirula.spirv.tables.enums import BuiltIn

Loop = ast.For | ast.While

# Builds the top of the body from the loop's counter, if any. It leaves through the join when the
# loop is done, and gives the counter's next value.
Head = Callable[[Join, Sequence[ir.Value]], Sequence[ir.Value]]

_MOST_WALKS = 16
_TO_FLOAT = (op.FConvert, op.ConvertSToF)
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
    frame, liveness = context.frame, context.frame.source.liveness
    leaving = _merged_names(context, node)
    if node.orelse:
        leaving |= liveness.changed[node] & liveness.carried[node]
    names = sorted(leaving | (liveness.changed[node] & liveness.carried[node]))
    samples = context.samples.setdefault((node, frame.path, context.iteration), {})
    entries = [frame.variables.get(name, ABSENT) for name in names]
    narrowed = context.narrowed_entries.setdefault((node, frame.path, context.iteration), {})
    starts = [
        narrowed.get(name, entry) if getattr(entry, "kind", None) is INT else entry
        for name, entry in zip(names, entries, strict=True)
    ]
    forms = [
        unify(context, [start, *samples.get(name, ())], start, name, loosen=True)
        for name, start in zip(names, starts, strict=True)
    ]
    for _ in range(_MOST_WALKS):
        operands = _flatten(context, forms, entries)
        mark, serial, asked = _Mark(context), context.serial, context.spans_asked
        loop = context.builder.begin(op.Loop, (*counters, *operands))
        done, again = Join(context, loop, leaving), Join(context, loop, names, op.Continue)
        done.enter()
        parameters = iter(context.builder.block.parameters[len(counters) :])
        tops = [form.build(lambda _: next(parameters)) for form in forms]  # noqa: B023
        frame.variables.update(zip(names, tops, strict=True))
        following = _walk(context, node, head, len(counters), done, (broken or done, again))
        columns = [again.column(name) for name in names]
        stable = _link(context, loop, tops, columns, context.spans_asked != asked)
        for k, name in enumerate(names):
            if type(entries[k]) is Number and (kind := _narrowed(context, tops[k], columns[k])):
                # The entry's range no longer counts: its conversion is checked.
                starts[k] = tops[k] = narrowed[name] = kind.cls(0)
        known = list(zip(names, starts, tops, columns, strict=True))
        found = [_next_form(context, *variable, serial) for variable in known]
        if stable and _retype(context, (done, again, broken, frame.returns), tops, forms, found):
            forms, found = found, [_next_form(context, *variable, serial) for variable in known]
            context.builder.block.instructions.pop()
            loop.operands = (*counters, *_flatten(context, forms, entries))
            context.builder.block.instructions.append(loop)
        if stable and [form.key for form in found] == [form.key for form in forms]:
            break
        mark.restore()
        forms = found
    else:
        raise context.error("the types of this loop's variables keep changing")
    samples.update(
        (name, (top,))
        for name, top in zip(names, tops, strict=True)
        if type(top) in (Number, Vector)
    )
    again.fill(forms, columns)
    for edge in again.edges:
        last = edge.block.instructions[-1]
        last.operands = (*following, *last.operands)
    done.finish()


def _flatten(context: Context, forms: Sequence[Form], values: Sequence[Value]) -> list[ir.Value]:
    pairs = zip(forms, values, strict=True)
    return [part for form, value in pairs for part in form.flatten(context, value)]


def _retype(
    context: Context,
    joins: Sequence[Join | None],
    tops: Sequence[Value],
    old: Sequence[Form],
    new: Sequence[Form],
) -> bool:
    """Gives Python numbers their new float kinds in place, if the body only converts them to those.

    That is the case of `total = 0.0`, then `total += x[i]`, which so needs no second walk.
    """
    changes = [(top, b.key) for top, a, b in zip(tops, old, new, strict=True) if a.key != b.key]
    if not changes or not all(
        type(top) is Number and top.kind.weak and getattr(kind, "category", "") == "f"
        for top, kind in changes
    ):
        return False
    wanted = {top.value: kind.type for top, kind in changes}
    edges = [edge for join in joins if join for edge in join.edges]
    leaving = tuple(value for edge in edges for value in (edge.result, *edge.variables.values()))
    if any(number.value in wanted and number not in tops for number in numbers_in(leaving)):
        return False
    regions = cast(Join, joins[0]).construct.regions
    uses = [use for use in ir.walk(regions) if not wanted.keys().isdisjoint(use.operands)]
    if not all(use.opcode in _TO_FLOAT and use.type is wanted[use.operands[0]] for use in uses):
        return False
    if any(top.value.type is kind.type for top, kind in changes):
        return False
    for top, kind in changes:
        top.kind, top.value.type, top.sources = kind, kind.type, None
    for use in uses:
        use.opcode = op.CopyObject
    context.retyped = True
    return True


def _walk(
    context: Context, node: Loop, head: Head, counters: int, done: Join, jumps: tuple[Join, Join]
) -> Sequence[ir.Value]:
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
        variables.check_unchanged(context, name, frame.variables.get(name))
    frame.carried = outer
    return following


def _link(
    context: Context,
    loop: ir.Construct,
    tops: Sequence[Value],
    columns: Sequence[Sequence[Value]],
    relied: bool,
) -> bool:
    """Tells each variable what else it may be. False if the walk `relied` on ranges now wider."""
    integers = [top for top in tops if type(top) is Number and top.kind is INT] if relied else []
    before = [span(context, top) for top in integers]
    for top, column in zip(tops, columns, strict=True):
        link(top, column, loop)
    return before == [span(context, top) for top in integers]


def _narrowed(context: Context, top: Value, column: Sequence[Value]) -> Kind | None:
    """The kind that the body itself converts a Python int to, if the variable then stays in it."""
    kind = context.narrowed.get(top.value) if type(top) is Number and top.kind is INT else None
    if (
        kind
        and kind.type.size >= 4
        and {getattr(value, "kind", None) for value in column} == {kind}
    ):
        return kind
    return None


def _next_form(
    context: Context, name: str, entry: Value, top: Value, column: Sequence[Value], serial: int
) -> Form:
    for value in column:
        if isinstance(value, View) and any(root.serial > serial for root in value.roots):
            error = context.error(
                f"`{name}` keeps an array from one iteration, which the next makes anew",
                f"Make it before the loop, and copy into it with `{name}[:] = ...`.",
            )
            return Form(Unusable(error))
    return unify(context, [entry, top, *column], entry, name, loosen=True)

"""Where paths meet: the exits of a construct, and the variables and result that they carry."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from spirula import ir
from spirula.frontends.python.arithmetic import note_choice
from spirula.frontends.python.context import Context
from spirula.frontends.python.forms import Form, note_merge, unify
from spirula.frontends.python.values import ABSENT, Number, Unusable, Value
from spirula.ir import cl, op
from spirula.ir.effects import EFFECTS, PURE

# The most instructions that are computed on both sides of a condition, to save a branch.
_MOST_SPECULATED = 12
_CHEAP = (cl.fabs, cl.s_min, cl.s_max, cl.u_min, cl.u_max, cl.fma, cl.floor, cl.ceil, cl.trunc)
_DEAR = (op.FloorDivide, op.SMod, op.UDiv, op.UMod)


class Edge(NamedTuple):
    """A block that ends in an exit whose operands are still to be filled in."""

    block: ir.Block
    variables: dict[str, Value]
    result: Value


class Join:
    """The paths that leave one construct. `names` are the variables that they may disagree on."""

    __slots__ = ("context", "construct", "names", "before", "edges", "opcode", "what", "expression")

    def __init__(
        self, context: Context, construct: ir.Construct, names: Iterable[str], opcode: int = op.Exit
    ) -> None:
        self.context = context
        self.construct = construct
        self.names = sorted(names)
        self.before = context.frame.variables
        self.edges: list[Edge] = []
        self.opcode = opcode
        self.what = "the result"
        self.expression = False

    def enter(self) -> None:
        """Starts a region of the construct, with the variables as they were before it."""
        self.context.builder.enter_region(self.construct)
        self.context.frame.variables = self.before.copy()

    def leave(self, result: Value = None) -> None:
        builder = self.context.builder
        self.edges.append(Edge(builder.block, self.context.frame.variables.copy(), result))
        builder.append(self.opcode, ir.void, (), (self.construct,))

    def close(self, result: Value = None) -> None:
        """Ends a region. If its end is reached, that is one more path."""
        if not self.context.builder.terminated:
            self.leave(result)
        self.context.builder.leave()

    def leave_unless(self, condition: ir.Value) -> None:
        if condition is not ir.true:
            self.context.builder.if_(condition, lambda: (), self.leave)

    def column(self, name: str) -> list[Value]:
        return [edge.variables.get(name, ABSENT) for edge in self.edges]

    def fill(self, forms: Sequence[Form], columns: Sequence[Sequence[Value]]) -> None:
        """Gives each exit its operands, after the conversions that they need."""
        context = self.context
        for k, edge in enumerate(self.edges):
            last = edge.block.instructions.pop()
            context.builder.enter(edge.block)
            pairs = zip(forms, columns, strict=True)
            last.operands = tuple([v for form, c in pairs for v in form.flatten(context, c[k])])
            context.builder.leave()
            edge.block.instructions.append(last)

    def finish(self) -> Value:
        """Carries on after the construct, which must be the last instruction. Gives the result."""
        context, construct = self.context, self.construct
        if not self.edges:
            context.builder.append(op.Unreachable)
            return None
        if len(self.edges) == 1 and self._unwrap():
            context.frame.variables = self.edges[0].variables
            return self.edges[0].result
        results = [edge.result for edge in self.edges]
        if not self.names and all(result is None for result in results):
            context.frame.variables = self.before.copy()
            return None
        columns = [*map(self.column, self.names), results]
        forms = [
            unify(context, column, self.before.get(name, ABSENT), name)
            for name, column in zip((*self.names, self.what), columns, strict=True)
        ]
        self.fill(forms, columns)
        chosen = self._speculate()

        def take(type: ir.Type) -> ir.Value:
            if chosen:
                return chosen.pop()
            construct.results.append(ir.Parameter(type))
            return construct.results[-1]

        speculated = bool(chosen)
        *values, result = merged = [form.build(take) for form in forms]
        for value, column in zip(merged, columns, strict=True):
            if type(value) is not Number:
                note_merge(value, column, construct)
            elif speculated and value is not column[0]:
                note_choice(context, value, construct.operands[0], *column)
        context.frame.variables = self.before | dict(zip(self.names, values, strict=True))
        if isinstance(result, Unusable):
            raise result.error
        return result

    def _unwrap(self) -> bool:
        """Moves the only path that goes on out of the construct, to keep its values visible."""
        block, construct = self.edges[0].block, self.construct
        if construct.opcode == op.Loop or block not in construct.regions:
            return False
        outer = self.context.builder.block.instructions
        if construct.opcode == op.Scope:
            outer.pop()
        outer += block.instructions[:-1]
        del block.instructions[:-1]
        return True

    def _speculate(self) -> list[ir.Value]:
        """Turns an `If` that only computes a little into selects, which it gives last first."""
        construct, builder = self.construct, self.context.builder
        if construct.opcode != op.If or [edge.block for edge in self.edges] != construct.regions:
            return []
        (*yes, yes_exit), (*no, no_exit) = (region.instructions for region in construct.regions)
        work = yes + no
        if not yes_exit.operands or any(isinstance(v.type, ir.Pointer) for v in yes_exit.operands):
            return []
        if self.context.frame.library:
            # The library says which it wants: a statement branches, and an expression selects.
            if not self.expression or any(EFFECTS.get(i.opcode) != PURE for i in work):
                return []
        elif len(work) > _MOST_SPECULATED or not all(map(_is_cheap, work)):
            return []
        builder.block.instructions[-1:] = work
        pairs = zip(yes_exit.operands, no_exit.operands, strict=True)
        return [_select(builder, construct.operands[0], *pair) for pair in pairs][::-1]


def _is_cheap(instruction: ir.Instruction) -> bool:
    opcode = instruction.opcode
    maths = cl.BASE <= opcode < op.If and opcode not in _CHEAP
    return EFFECTS.get(opcode) == PURE and not maths and opcode not in _DEAR


def _select(builder: ir.Builder, condition: ir.Value, yes: ir.Value, no: ir.Value) -> ir.Value:
    if no is ir.false or no is condition:
        return builder.binary(op.LogicalAnd, condition, yes)
    if yes is ir.true or yes is condition:
        return builder.binary(op.LogicalOr, condition, no)
    return builder.select(condition, yes, no)


def choose(
    context: Context,
    condition: ir.Value,
    then: Callable[[], Value],
    otherwise: Callable[[], Value],
    names: Iterable[str] | None = None,
) -> Value:
    """Runs one of two pieces of code, and gives its result.

    `names` are the variables that they may change, which in an expression only `:=` does.
    """
    if isinstance(condition, ir.Constant):
        return then() if condition.value else otherwise()
    changed = context.frame.source.liveness.named if names is None else names
    join = Join(context, context.builder.begin(op.If, (condition,)), changed)
    join.expression = names is None
    for branch in (then, otherwise):
        join.enter()
        join.close(branch())
    return join.finish()


def begin_scope(context: Context, names: Iterable[str]) -> Join:
    """Starts a region that inner code may leave early. `close` and `finish` end it."""
    join = Join(context, context.builder.begin(op.Scope), names)
    join.enter()
    return join

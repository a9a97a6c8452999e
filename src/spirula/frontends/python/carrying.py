"""The variables that a loop carries between iterations, and the search for their types."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from spirula import ir
from spirula.frontends.python.context import Context
from spirula.frontends.python.forms import Form, link, span, unify
from spirula.frontends.python.kinds import INT
from spirula.frontends.python.merging import Join
from spirula.frontends.python.values import (
    ABSENT,
    Number,
    Unusable,
    Value,
    Vector,
    View,
    numbers_in,
)
from spirula.ir import op

_TO_FLOAT = (op.FConvert, op.ConvertSToF)


def _is_python_int(value: Value) -> bool:
    return type(value) is Number and value.kind is INT


class Carried:
    """One variable. It is `entry` before the loop, `top` in the body and `backs` at its ends.

    `memory` outlasts it, for the next time that the loop is translated. It holds a stand-in for the
    entry if that is narrowed, and the last `top`.
    """

    __slots__ = ("context", "name", "memory", "entry", "top", "backs", "form")

    def __init__(self, context: Context, name: str, memory: dict[str, Value]) -> None:
        self.context = context
        self.name = name
        self.memory = memory
        self.entry: Value = context.frame.variables.get(name, ABSENT)
        self.top: Value = ABSENT
        self.backs: Sequence[Value] = ()
        self.form = self._unify([memory["top"]] if "top" in memory else [])

    def _unify(self, others: Sequence[Value]) -> Form:
        start = (
            self.memory.get("narrowed", self.entry) if _is_python_int(self.entry) else self.entry
        )
        return unify(self.context, [start, *others], start, self.name, loosen=True)

    def start(self, parameters: Iterator[ir.Value]) -> None:
        self.top = self.form.build(lambda _: next(parameters))
        self.context.frame.variables[self.name] = self.top

    def next_form(self, serial: int) -> Form:
        """The form that the last walk calls for. Arrays after `serial` were made during it."""
        name, top = self.name, self.top
        for value in self.backs:
            if isinstance(value, View) and any(root.serial > serial for root in value.roots):
                error = self.context.error(
                    f"`{name}` keeps an array from one iteration, which the next makes anew",
                    f"Make it before the loop, and copy into it with `{name}[:] = ...`.",
                )
                return Form(Unusable(error))
        # A Python int needs no widening if the body converts it to the kind that it stays in.
        if _is_python_int(self.entry) and _is_python_int(top):
            kind = self.context.narrowed.get(top.value)
            kinds = {getattr(value, "kind", None) for value in self.backs}
            if kind and kind.type.size >= 4 and kinds == {kind}:
                top = self.memory["narrowed"] = kind.cls(0)
        return self._unify([top, *self.backs])

    def remember(self) -> None:
        if type(self.top) in (Number, Vector):
            self.memory["top"] = self.top


def on_entry(carried: Sequence[Carried]) -> list[ir.Value]:
    """The loop's operands."""
    return [part for one in carried for part in one.form.flatten(one.context, one.entry)]


def close_cycles(context: Context, carried: Sequence[Carried], again: Join, relied: bool) -> bool:
    """Tells each variable what else it may be. False if the walk `relied` on ranges now wider."""
    integers = [one.top for one in carried if relied and _is_python_int(one.top)]
    before = [span(context, top) for top in integers]
    for one in carried:
        one.backs = again.column(one.name)
        link(one.top, one.backs, again.construct)
    return before == [span(context, top) for top in integers]


def retype(
    loop: ir.Construct, changes: Sequence[tuple[Carried, Form]], joins: Sequence[Join | None]
) -> bool:
    """Gives Python numbers their new float kinds in place, if the body only converts them to those.

    That is the case of `total = 0.0`, then `total += x[i]`, which so needs no second walk. The
    conversions become copies. `joins` are all that the body may leave through.
    """
    for one, form in changes:
        floating = getattr(form.key, "category", "") == "f"
        if not (floating and type(one.top) is Number and one.top.kind.weak):
            return False
        if one.top.value.type is form.key.type:
            return False
    tops = [one.top for one, _ in changes]
    wanted = {one.top.value: form.key.type for one, form in changes}
    edges = [edge for join in joins if join for edge in join.edges]
    leaving = tuple(value for edge in edges for value in (edge.result, *edge.variables.values()))
    if any(number.value in wanted and number not in tops for number in numbers_in(leaving)):
        return False
    uses = [use for use in ir.walk(loop.regions) if not wanted.keys().isdisjoint(use.operands)]
    if not all(use.opcode in _TO_FLOAT and use.type is wanted[use.operands[0]] for use in uses):
        return False
    for one, form in changes:
        one.form = form
        one.top.kind, one.top.value.type, one.top.sources = form.key, form.key.type, None
    for use in uses:
        use.opcode = op.CopyObject
    return True

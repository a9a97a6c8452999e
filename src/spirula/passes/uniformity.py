"""Finds what may differ between work-items that run a structured function together.

A value is *uniform* if it is equal in all the work-items that compute it together. Those that have
left do not count: in `for k in range(n): if x[i] < 0: return`, `k` is uniform.

Work-items *wait* at a construct while others are still inside it. A jump is divergent if it passes
or ends at a place where some may be waiting, and then it makes work-items wait at its own target.
One walk records what depends on what, and the answer is all that the sources reach, so the time is
linear in the size of the function, times the nesting depth for jumps.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from spirula import ir
from spirula.ir import op
from spirula.ir.effects import ATOMICS, CONVERGENT, EFFECTS, TERMINATORS, UNKNOWN
from spirula.spirv.tables.enums import BuiltIn, StorageClass

Predicate = Callable[[ir.Value], bool]

_GROUP_BUILT_INS = frozenset((
    BuiltIn.WorkgroupId, BuiltIn.WorkgroupSize, BuiltIn.NumWorkgroups, BuiltIn.GlobalSize,
    BuiltIn.GlobalOffset, BuiltIn.WorkDim, BuiltIn.EnqueuedWorkgroupSize, BuiltIn.SubgroupSize,
    BuiltIn.SubgroupMaxSize, BuiltIn.NumSubgroups, BuiltIn.NumEnqueuedSubgroups,
))  # fmt: skip


class Uniformity(NamedTuple):
    """`divergent` holds:

    - the values that may differ;
    - the jumps (`Exit`, `Continue`, returns) that may be taken by only some of the work-items still
      inside their target;
    - the constructs at whose end, or next iteration, work-items may have to wait for others.

    `partial` holds the convergent instructions, such as barriers and calls, that only some of the
    work-items that entered the function may reach together.
    """

    divergent: set[ir.Value]
    partial: set[ir.Instruction]


def differs_in_group(value: ir.Value) -> bool:
    """The usual sources: what may differ within a workgroup even if its operands do not."""
    if isinstance(value, ir.Global):
        return value.type.space == StorageClass.Private
    if not isinstance(value, ir.Instruction):
        return False
    if value.opcode == op.BuiltIn:
        return value.immediates[0] not in _GROUP_BUILT_INS
    opcode = value.opcode
    return (
        opcode == op.Variable
        or opcode in ATOMICS
        or bool(EFFECTS.get(opcode, UNKNOWN) & CONVERGENT)
    )


def divergent(function: ir.Function, is_source: Predicate = differs_in_group) -> set[ir.Value]:
    return analyze(function, is_source).divergent


def analyze(
    function: ir.Function,
    is_source: Predicate = differs_in_group,
    is_uniform: Predicate | None = None,
) -> Uniformity:
    """`is_source` is asked of parameters, globals and instructions that give a value.

    An instruction that `is_uniform` is so whatever its operands, as a reduction may be.
    """
    graph = _Graph(is_source, is_uniform)
    graph.sources += filter(is_source, function.parameters)
    graph.block(function.body)
    graph.close(graph.stack[0])
    users = graph.users
    pending = graph.sources + [v for v in users if isinstance(v, ir.Global) and is_source(v)]
    reached = set(pending)
    while pending:
        for user in users.get(pending.pop(), ()):
            if user not in reached:
                reached.add(user)
                pending.append(user)
    return Uniformity(
        {node for node in reached if isinstance(node, ir.Value)},
        {instruction for instruction, node in graph.convergent if node in reached},
    )


class _Meeting:
    """A place where work-items meet: the end of a construct or function, or a loop's next turn.

    `waiting` is the node that says that some may be waiting here, at the present point of the walk.
    """

    __slots__ = ("construct", "values", "loops", "waiting", "jumps")

    def __init__(
        self, construct: ir.Construct | None, values: Sequence[ir.Parameter], loops: int
    ) -> None:
        self.construct = construct
        self.values = values
        self.loops = loops
        self.waiting = object()
        # Each jump here, and whether a loop may take it at different turns for different items.
        self.jumps: list[tuple[ir.Instruction, bool]] = []


class _Graph:
    """An edge from one node to another says that if the first is divergent, so is the second."""

    def __init__(self, is_source: Predicate, is_uniform: Predicate | None) -> None:
        self.is_source = is_source
        self.is_uniform = is_uniform
        self.users: defaultdict[Any, list[Any]] = defaultdict(list)
        self.sources: list[Any] = []
        self.convergent: list[tuple[ir.Instruction, object]] = []
        self.stack = [_Meeting(None, (), 0)]
        self.depths: dict[tuple[int, ir.Construct], int] = {}
        self.loops = 0

    def block(self, block: ir.Block) -> None:
        users, is_uniform = self.users, self.is_uniform
        for instruction in block.instructions:
            opcode = instruction.opcode
            if isinstance(instruction, ir.Construct):
                self.construct(instruction)
            elif opcode in TERMINATORS:
                self.jump(instruction)
            else:
                if EFFECTS.get(opcode, UNKNOWN) & CONVERGENT:
                    node = object()
                    self.convergent.append((instruction, node))
                    self.depend_on_waiting(node, 0)
                if instruction.type is ir.void or (is_uniform and is_uniform(instruction)):
                    continue
                if self.is_source(instruction):
                    self.sources.append(instruction)
                for operand in instruction.operands:
                    users[operand].append(instruction)

    def depend_on_waiting(self, node: object, depth: int) -> None:
        for meeting in self.stack[depth:]:
            self.users[meeting.waiting].append(node)

    def advance(self, meeting: _Meeting) -> None:
        """Gives the meeting a new node, so that later jumps cannot affect earlier code."""
        earlier, meeting.waiting = meeting.waiting, object()
        self.users[earlier].append(meeting.waiting)

    def open(self, jump: int, construct: ir.Construct, values: Sequence[ir.Parameter]) -> _Meeting:
        self.depths[jump, construct] = len(self.stack)
        self.stack.append(_Meeting(construct, values, self.loops))
        return self.stack[-1]

    def construct(self, construct: ir.Construct) -> None:
        end = self.open(op.Exit, construct, construct.results)
        if construct.opcode == op.Loop:
            self.loop(construct)
        else:
            for selector in construct.operands:
                self.users[selector].append(end.waiting)
            for region in construct.regions:
                self.block(region)
        self.close(self.stack.pop())

    def loop(self, loop: ir.Construct) -> None:
        (body,) = loop.regions
        for start, parameter in zip(loop.operands, body.parameters, strict=True):
            self.users[start].append(parameter)
        for meeting in self.stack:
            if meeting.loops == self.loops:
                self.advance(meeting)
        self.loops += 1
        self.open(op.Continue, loop, body.parameters)
        self.block(body)
        self.close(self.stack.pop())
        self.loops -= 1

    def jump(self, jump: ir.Instruction) -> None:
        local = jump.opcode in (op.Exit, op.Continue)
        depth = self.depths[jump.opcode, jump.immediates[0]] if local else 0
        meeting = self.stack[depth]
        self.depend_on_waiting(jump, depth)
        # In a loop, the jump comes before the code above it too, so they share a node.
        looping = self.loops > meeting.loops
        if not looping:
            self.advance(meeting)
        self.users[jump].append(meeting.waiting)
        meeting.jumps.append((jump, looping))

    def close(self, meeting: _Meeting) -> None:
        users, jumps = self.users, meeting.jumps
        if meeting.construct:
            users[meeting.waiting].append(meeting.construct)
        always_looping = all(looping for _, looping in jumps)
        for index, value in enumerate(meeting.values):
            carried = {jump.operands[index] for jump, _ in jumps}
            for operand in carried:
                users[operand].append(value)
            if len(carried) > 1 or always_looping:
                users[meeting.waiting].append(value)

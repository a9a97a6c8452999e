"""A shader's function body, as nested constructs.

Merge instructions say where each construct ends, so one walk suffices: a branch to a block that an
enclosing construct waits for is an `Exit` or a `Continue`, and any other block is laid out in
place. A block that is met twice shows that the flow is not structured.

A value may be used after the construct that defines it:

    loop { x = ...; if done: break }        x' = loop { x = ...; if done: exit(x) }
    use(x)                                  use(x')

On the first such use it becomes a result, and every exit of that construct gains an operand.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from spirula import ir
from spirula.frontends.spirv.context import Context
from spirula.frontends.spirv.memory import CHAINS
from spirula.frontends.spirv.operations import Operations
from spirula.ir import op
from spirula.ir.effects import TERMINATORS
from spirula.spirv.module import Instruction
from spirula.spirv.outline import Block, Function
from spirula.spirv.tables.enums import StorageClass

MAX_NESTING = 150
_MAX_RECOMPUTED = 8
_RECOMPUTED = (*CHAINS, op.SampledImage, op.Image, op.ImageTexelPointer, op.CopyObject)

# The constructs around a point, outermost first, each with the region that holds the point.
Path = tuple[tuple[ir.Construct, ir.Block], ...]


class _Arrival(NamedTuple):
    """Control is about to enter a block, with these values for its phis."""

    label: int
    values: Sequence[ir.Value]


def translate_structured(context: Context, source: Function) -> list[ir.Block]:
    body = ir.Block()
    _Walk(context, source, body).chain(_Arrival(source.order[0], ()))
    return [body]


class _Walk:
    def __init__(self, context: Context, source: Function, body: ir.Block) -> None:
        self.context = context
        self.source = source
        self.builder = ir.Builder(body)
        self.operations = Operations(context, self.builder)
        self.operations.value = self.value
        self.position = {label: index for index, label in enumerate(source.order)}
        self.path: Path = ()
        self.homes: dict[int, Path] = {}
        self.awaited: dict[int, tuple[int, ir.Construct]] = {}
        self.shadowed: dict[ir.Construct, tuple[int, ir.Construct] | None] = {}
        self.visited: set[int] = set()
        self.continue_targets: set[int] = set()
        self.exits: dict[ir.Construct, list[tuple[ir.Instruction, Path]]] = {}
        self.exported: dict[tuple[ir.Value, ir.Construct], ir.Value] = {}
        self.recomputing = 0
        self.current = source.instruction

    # Values.

    def value(self, id: int) -> ir.Value:
        value, home = self.context.values[id], self.homes.get(id, ())
        if _encloses(home, self.path) or not isinstance(value, ir.Instruction | ir.Parameter):
            return value
        instruction = self.context.outline.instructions[id]
        if self.recomputing < _MAX_RECOMPUTED and self.is_recomputed(instruction):
            self.recomputing += 1
            self.operations.translate((instruction,))
            self.recomputing -= 1
            copy, self.context.values[id] = self.context.values[id], value
            return copy
        return self.reach(value, home, self.path)

    def is_recomputed(self, instruction: Instruction) -> bool:
        if instruction.opcode != op.Load:
            return instruction.opcode in _RECOMPUTED
        pointer = self.operations.type_of(instruction.operands[0])
        return pointer.storage == StorageClass.UniformConstant

    def reach(self, value: ir.Value, home: Path, path: Path) -> ir.Value:
        """What stands at `path` for a value defined at `home`."""
        if _encloses(home, path):
            return value
        depth = next(d for d in range(len(home)) if home[d : d + 1] != path[d : d + 1])
        construct = home[depth][0]
        if depth < len(path) and path[depth][0] is construct:
            raise self.unstructured()
        if (value, construct) not in self.exported:
            for exit, place in self.exits[construct]:
                exit.operands += (self.reach(value, home, place),)
            construct.results.append(ir.Parameter(value.type))
            self.exported[value, construct] = construct.results[-1]
        return self.exported[value, construct]

    def define(self, phis: Sequence[Instruction], values: Sequence[ir.Value]) -> None:
        for phi, value in zip(phis, values, strict=True):
            self.context.values[phi.result], self.homes[phi.result] = value, self.path

    def edge(self, block: Block, label: int) -> _Arrival:
        ids = self.source.blocks[label].incoming(block.label.result)
        return _Arrival(label, [self.value(id) for id in ids])

    # Constructs.

    def unstructured(self) -> Exception:
        return self.context.outline.module.error(self.current, "control flow is not structured")

    def enter(self, construct: ir.Construct) -> ir.Block:
        if len(self.path) == MAX_NESTING:
            raise self.context.refusal(self.current, f"nesting more than {MAX_NESTING} deep")
        region = self.builder.enter_region(construct)
        self.path = (*self.path, (construct, region))
        return region

    def leave(self) -> None:
        self.builder.leave()
        self.path = self.path[:-1]

    def begin(
        self,
        opcode: int,
        label: int | None,
        operands: Sequence[ir.Value] = (),
        cases: Sequence[tuple[int, ...]] = (),
    ) -> ir.Construct:
        """Starts a construct, which branches to `label` will leave."""
        construct = self.builder.begin(opcode, operands, tuple(cases))
        self.exits[construct] = []
        if label is not None:
            if label in self.visited:
                raise self.unstructured()
            phis = self.source.blocks[label].phis if label in self.position else ()
            construct.results = [ir.Parameter(self.context.types[phi.type]) for phi in phis]
            self.shadowed[construct] = self.awaited.get(label)
            self.awaited[label] = (op.Exit, construct)
        return construct

    def end(self, construct: ir.Construct, label: int | None) -> _Arrival | None:
        """Where control goes after a construct, if it ever leaves it."""
        if label is not None:
            del self.awaited[label]
            if outer := self.shadowed.pop(construct):
                self.awaited[label] = outer
            if self.exits[construct]:
                return _Arrival(label, list(construct.results))
        self.builder.append(op.Unreachable)
        return None

    def jump(self, opcode: int, construct: ir.Construct, values: Sequence[ir.Value] = ()) -> None:
        made = self.builder.append(opcode, ir.void, tuple(values), (construct,))
        if opcode == op.Exit:
            self.exits[construct].append((made, self.path))

    def chain(self, arrival: _Arrival | None) -> None:
        """Lays out blocks until the current region has its terminator."""
        while arrival:
            label, values = arrival
            if label in self.awaited:
                self.jump(*self.awaited[label], values)
                return
            block = self.source.blocks[label]
            self.current = block.label
            if label in self.visited:
                raise self.unstructured()
            self.visited.add(label)
            if block.merge and block.merge.opcode == op.LoopMerge:
                arrival = self.loop(block, block.merge, values)
            else:
                self.body(block, values)
                arrival = self.terminator(block)

    def body(self, block: Block, values: Sequence[ir.Value]) -> None:
        self.define(block.phis, values)
        self.builder.location = None
        self.operations.translate(block.body)
        self.homes.update(dict.fromkeys([i.result for i in block.body], self.path))
        self.current = block.terminator

    def loop(self, block: Block, merge: Instruction, values: Sequence[ir.Value]) -> _Arrival | None:
        header, (after, continuing) = block.label.result, merge.operands[:2]
        loop = self.begin(op.Loop, after, values)
        if merge.operands[2]:
            loop.decorations = {"loop_control": merge.literals}
        self.awaited[header] = (op.Continue, loop)
        self.continue_targets.add(continuing)
        self.body(block, self.enter(loop).parameters)
        if continuing != header and len(self.forward_predecessors(continuing)) > 1:
            scope = self.begin(op.Scope, continuing)
            self.enter(scope)
            self.chain(self.terminator(block))
            self.leave()
            self.chain(self.end(scope, continuing))
        else:
            self.chain(self.terminator(block))
        self.leave()
        del self.awaited[header]
        return self.end(loop, after)

    def forward_predecessors(self, label: int) -> list[int]:
        parents = self.source.predecessors.get(label, ())
        return [parent for parent in parents if self.position[parent] < self.position[label]]

    def terminator(self, block: Block) -> _Arrival | None:
        last, targets = block.terminator, block.successors()
        selection = block.merge if block.merge and block.merge.opcode == op.SelectionMerge else None
        after = selection.operands[0] if selection else None
        if last.opcode not in TERMINATORS:
            raise self.context.refusal(last, "ray tracing or mesh shading")
        if not targets:
            self.builder.append(last.opcode, ir.void, tuple(map(self.value, last.ids)))
            return None
        if last.opcode == op.Switch:
            if after is None:
                raise self.unstructured()
            return self.switch(block, after)
        if last.opcode == op.Branch:
            return self.edge(block, targets[0])
        condition = self.value(last.operands[0])
        if targets[0] == targets[1]:
            return self.single(block, targets[0], after)
        if after is None and not self.awaited.keys().isdisjoint(targets):
            return self.conditional_exit(block, condition)
        if after is None and self.continue_targets.isdisjoint(targets):
            raise self.unstructured()
        construct = self.begin(op.If, after, (condition,))
        for target in targets:
            self.enter(construct)
            self.chain(self.edge(block, target))
            self.leave()
        return self.end(construct, after)

    def single(self, block: Block, target: int, after: int | None) -> _Arrival | None:
        """A selection that has only one way to go."""
        if after is None:
            return self.edge(block, target)
        scope = self.begin(op.Scope, after)
        self.enter(scope)
        self.chain(self.edge(block, target))
        self.leave()
        return self.end(scope, after)

    def conditional_exit(self, block: Block, condition: ir.Value) -> _Arrival:
        """One way leaves a construct. The other carries on after the `If`, so nothing nests."""
        targets = block.successors()
        rank = {op.Continue: 1, op.Exit: 2}
        staying = min(targets, key=lambda t: rank[self.awaited[t][0]] if t in self.awaited else 0)
        construct = self.begin(op.If, None, (condition,))
        for target in targets:
            self.enter(construct)
            if target == staying:
                self.jump(op.Exit, construct)
            else:
                self.chain(self.edge(block, target))
            self.leave()
        return self.edge(block, staying)

    def switch(self, block: Block, after: int) -> _Arrival | None:
        last, (default, *labels) = block.terminator, block.successors()
        selector = self.value(last.operands[0])
        cases: dict[int, list[int]] = {}
        for bits, label in zip(last.literals, labels, strict=True):
            if label != default:
                cases.setdefault(label, []).append(ir.from_bits(selector.type, bits).bits)
        if not cases:
            return self.single(block, default, after)
        joined = [
            label
            for label in (*cases, default)
            if label != after
            and label not in self.awaited
            and len(self.forward_predecessors(label)) > 1
        ]
        # The scope that ends first, which is the innermost, is that of the earliest case.
        waiting = [after, *sorted(joined, key=self.position.__getitem__, reverse=True)]
        scopes = []
        for label_ahead in waiting[:-1]:
            scopes.append(self.begin(op.Scope, label_ahead))
            self.enter(scopes[-1])
        match = self.begin(op.Match, waiting[-1], (selector,), [*map(tuple, cases.values())])
        for label in (*cases, default):
            self.enter(match)
            self.chain(self.edge(block, label))
            self.leave()
        arrival = self.end(match, waiting.pop())
        while scopes:
            self.chain(arrival)
            self.leave()
            arrival = self.end(scopes.pop(), waiting.pop())
        return arrival


def _encloses(outer: Path, inner: Path) -> bool:
    return not outer or (len(outer) <= len(inner) and inner[len(outer) - 1] == outer[-1])

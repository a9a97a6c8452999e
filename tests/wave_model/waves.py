"""Runs a function for a batch of waves.

Each block runs after those that branch to it, for all the lanes that wait there. A loop repeats
as a whole while any lane waits inside it, so lanes that part meet again as early as they can, as
they do under the EXEC mask.
"""

import re
from collections import defaultdict

import numpy as np

from tests.wave_model import memory
from tests.wave_model.intrinsics import INTRINSICS
from tests.wave_model.memory import LDS, Fault
from tests.wave_model.operations import OPERATIONS
from tests.wave_model.syntax import parse, round_up
from tests.wave_model.values import GARBAGE, choose, filled, from_bytes, spread, to_bytes

BARRIER = "@llvm.amdgcn.s.barrier"
# The instructions that one batch of waves may run, which take some ten seconds.
_MOST_STEPS = 1_000_000


class TooLong(Exception):
    """The code does not end, or not soon enough for an interpreter."""


def _reach(start, edges):
    """What paths of one or more edges reach, each block after all that it leads to."""
    order, seen, stack = [], set(), [(None, iter(edges[start]))]
    while stack:
        pending = stack[-1][1]
        following = next((b for b in pending if b not in seen), None)
        if following is None:
            order.append(stack.pop()[0])
        else:
            seen.add(following)
            stack.append((following, iter(edges[following])))
    return order[:-1]


def _schedule(start, edges):
    """Labels, and for each loop a nested list of them. Edges back to `start` are left out."""
    edges = {
        block: [b for b in after if b != start and b in edges] for block, after in edges.items()
    }
    backward = defaultdict(list)
    for block, after in edges.items():
        for following in after:
            backward[following].append(block)
    order, placed = [start], {start}
    for block in reversed(_reach(start, edges)):
        if block not in placed:
            unplaced = defaultdict(list, {b: backward[b] for b in backward if b not in placed})
            loop = set(_reach(block, unplaced)) - placed
            placed |= loop | {block}
            order.append(_schedule(block, {b: edges[b] for b in loop}) if block in loop else block)
    return order


def _labels(schedule):
    return [
        label
        for item in schedule
        for label in (_labels(item) if isinstance(item, list) else [item])
    ]


class Program:
    """A module, with its variables placed in `global_memory`. `generation` is 9 for gfx9xx."""

    def __init__(self, text, global_memory, generation, intrinsics=INTRINSICS):
        self.functions, variables = parse(text)
        self.memory = global_memory
        self.generation = generation
        self.intrinsics = intrinsics
        high = re.search(r'"amdgpu-32bit-address-high-bits"="(\w+)"', text)
        self.address_high = int(high[1], 0) if high else 0
        self.has_barrier = BARRIER in text
        self.addresses, self.frames, self.schedules, self.shared_values = {}, {}, {}, {}
        self.lds_bytes = self.scratch_bytes = 0
        self._place(variables)
        for function in self.functions.values():
            self._prepare(function)

    def _place(self, variables):
        # LDS whose size the launch gives comes after the rest.
        for name, variable in sorted(variables.items(), key=lambda item: not item[1].type.size):
            if variable.space == LDS:
                self.addresses[name] = round_up(self.lds_bytes, variable.alignment)
                self.lds_bytes = self.addresses[name] + variable.type.size
            else:
                self.addresses[name] = self.memory.reserve(variable.type.size)
        for name, variable in variables.items():
            if variable.space != LDS:
                data = to_bytes(self.constant(variable.initializer), variable.type)[0]
                self.memory.bytes_at(self.addresses[name], len(data))[:] = data

    def _prepare(self, function):
        blocks = function.blocks
        edges = {label: block[-1].detail or [] for label, block in blocks.items()}
        self.schedules[function.name] = _schedule(next(iter(blocks)), edges)
        home = {it.result: label for label, block in blocks.items() for it in block}
        # Values that outlive their block keep what lanes that are off gave them.
        self.shared_values[function.name] = shared = set()
        for label, block in blocks.items():
            for it in block:
                uses = (
                    it.detail.items() if it.opcode == "phi" else ((label, o) for o in it.operands)
                )
                shared.update(
                    o.content for at, o in uses if o.form == "local" and home.get(o.content) != at
                )
                if it.opcode == "alloca":
                    self.frames[id(it)] = round_up(self.scratch_bytes, it.alignment)
                    self.scratch_bytes = self.frames[id(it)] + it.detail.size

    def constant(self, operand):
        """A constant's value, for one lane."""
        type, form, content = operand
        if form == "parts":
            parts = tuple(map(self.constant, content))
            return np.stack(parts, axis=1) if type.kind == "vector" else parts
        if form == "expression":
            return OPERATIONS[content.opcode](None, content, *map(self.constant, content.operands))
        if form == "undefined":
            return filled(type, GARBAGE)
        bits = self.addresses[content] if form == "global" else content
        return from_bytes(np.frombuffer(bits.to_bytes(type.stored, "little"), np.uint8)[None], type)

    def intrinsic(self, callee):
        words = callee.removeprefix("@llvm.").split(".")
        for length in range(len(words), 0, -1):
            if found := self.intrinsics.get(".".join(words[:length])):
                return found
        raise NotImplementedError(f"{callee} is not modelled")


class Waves:
    """Whole waves of `width` lanes, side by side.

    `mask` has the lanes that are on. `group` gives each lane's row of `lds`. `registers` has what
    intrinsics such as `workitem.id.x` read.
    """

    def __init__(self, program, width, mask, group, lds, registers):
        self.program = program
        self.width = width
        self.count = len(mask)
        self.mask = mask
        self.group = group
        self.lds = lds
        self.registers = registers
        self.lane = np.arange(self.count) % width
        self.first = np.arange(self.count) - self.lane
        self.scratch = memory.garbage(self.count, program.scratch_bytes)
        self.running = mask.copy()
        self.barriers_reached = np.zeros(len(lds), int)
        self.steps = 0
        self._constants = {}

    def constant(self, operand):
        if id(operand) not in self._constants:
            self._constants[id(operand)] = spread(self.program.constant(operand), self.count)
        return self._constants[id(operand)]

    def groups_of(self, mask):
        found = np.zeros(len(self.lds), bool)
        found[self.group[mask]] = True
        return found

    def call(self, function, arguments, outermost=True):
        """A generator that stops at each barrier, and returns the function's result."""
        frame = _Frame(self, function, arguments, outermost)
        yield from frame.run(self.program.schedules[function.name], in_loop=False)
        return frame.result


class _Frame:
    def __init__(self, waves, function, arguments, outermost):
        self.waves = waves
        self.blocks = function.blocks
        self.shared = waves.program.shared_values[function.name]
        self.values = {
            p.name: value for p, value in zip(function.parameters, arguments, strict=True)
        }
        self.waiting = {next(iter(self.blocks)): waves.mask}
        self.arriving = {}
        self.outermost = outermost
        self.result = None

    def value(self, operand):
        return (
            self.values[operand.content]
            if operand.form == "local"
            else self.waves.constant(operand)
        )

    def run(self, schedule, in_loop):
        for item in schedule:
            if isinstance(item, list):
                labels = set(_labels(item))
                while not labels.isdisjoint(self.waiting):
                    yield from self.run(item, in_loop=True)
            elif item in self.waiting:
                yield from self.block(item, in_loop)

    def block(self, label, in_loop):
        waves, values = self.waves, self.values
        mask = waves.mask = self.waiting.pop(label)
        *body, last = self.blocks[label]
        waves.steps += len(body) + 1
        if waves.steps > _MOST_STEPS:
            raise TooLong
        for it in body:
            if it.opcode == "phi":
                result = self.arriving.pop(it.result)
            elif it.opcode != "call":
                result = OPERATIONS[it.opcode](waves, it, *map(self.value, it.operands))
            elif it.detail == BARRIER:
                waves.barriers_reached += waves.groups_of(mask)
                yield
            elif callee := waves.program.functions.get(it.detail):
                result = yield from waves.call(callee, list(map(self.value, it.operands)), False)
                waves.mask = mask
            else:
                result = waves.program.intrinsic(it.detail)(
                    waves, it, *map(self.value, it.operands)
                )
                mask = waves.mask  # An intrinsic may set EXEC.
            if it.result:
                keeps = in_loop and it.result in self.shared and it.result in values
                values[it.result] = choose(mask, result, values[it.result]) if keeps else result
        self.leave(label, last, mask)

    def leave(self, label, it, mask):
        operands = list(map(self.value, it.operands))
        if it.opcode == "unreachable":
            raise Fault(f"the unreachable block {label} was reached")
        if it.opcode == "ret":
            if operands:
                self.result = (
                    operands[0] if self.result is None else choose(mask, *operands, self.result)
                )
            if self.outermost:
                self.waves.running &= ~mask
            return
        if it.opcode == "switch":
            cases, (default, *targets) = [operands[0] == case for case in operands[1:]], it.detail
        else:
            cases, (*targets, default) = operands, it.detail
        for case, target in zip(cases, targets, strict=True):
            self.jump(label, target, mask & case)
            mask = mask & ~case
        self.jump(label, default, mask)

    def jump(self, source, target, mask):
        if not mask.any():
            return
        joins = target in self.waiting
        self.waiting[target] = self.waiting[target] | mask if joins else mask
        for phi in self.blocks[target]:
            if phi.opcode != "phi":
                break
            value = self.value(phi.detail[source])
            self.arriving[phi.result] = (
                choose(mask, value, self.arriving[phi.result]) if joins else value
            )


def run_together(function, batches):
    """Runs `(waves, arguments)` pairs that share workgroups, and gives each one's result.

    One batch runs alone up to a barrier. It goes on when every other wave of its groups has reached
    that barrier or has ended.
    """
    runs = {waves: waves.call(function, arguments) for waves, arguments in batches}
    results = dict.fromkeys(runs)

    def may_go(waves):
        behind = (
            (other.barriers_reached < waves.barriers_reached) & other.groups_of(other.running)
            for other in runs
        )
        return not any(map(np.any, behind))

    with np.errstate(all="ignore"):
        while runs:
            waves = next(filter(may_go, reversed(runs)), None)
            if waves is None:
                raise Fault("the waves of a group wait at different barriers")
            try:
                next(runs[waves])
            except StopIteration as ended:
                results[waves] = ended.value
                del runs[waves]
    return list(results.values())

"""What the vectoriser must know about a function before it builds any of it."""

from __future__ import annotations

import copy
from collections import defaultdict
from collections.abc import Sequence, Set

from spirula import ir
from spirula.errors import CompileError
from spirula.ir import op, simd
from spirula.ir.effects import ATOMICS, CONSTRUCTS, EFFECTS, TERMINATORS, UNKNOWN, WRITES
from spirula.passes import uniformity
from spirula.passes.access import root, uses_by_root
from spirula.passes.limits import symbols_used
from spirula.passes.simd import subgroups
from spirula.passes.simd.plan import Plan
from spirula.passes.simd.prepare import leaving_side
from spirula.spirv.tables.enums import FunctionControl

# A place where lanes meet: `Exit` or `Continue` with its construct, or None for the function's end.
Target = tuple[int, ir.Construct] | None

_PER_LANE = frozenset((op.Variable, op.FunctionCall, simd.Update, *ATOMICS, *subgroups.RULES))


def target_of(jump: ir.Instruction) -> Target:
    return (jump.opcode, jump.immediates[0]) if jump.opcode in (op.Exit, op.Continue) else None


def runs_lane_by_lane(callee: ir.Value) -> bool:
    """Whether a function is too rarely called to need vectors, as the report of a fault is."""
    if not isinstance(callee, ir.Function):
        raise CompileError("cpu has no function pointers")
    return bool(callee.control & FunctionControl.DontInline) and callee.result is ir.void


def fault_check(instruction: ir.Instruction) -> int | None:
    """If this is a branch that reports a fault and leaves, the side that does not."""
    side = leaving_side(instruction)
    if side is None:
        return None
    *report, last = instruction.regions[side].instructions
    if target_of(last) == (op.Exit, instruction) or any(i.regions for i in report):
        return None
    calls = (i.operands[0] for i in report if i.opcode == op.FunctionCall)
    return 1 - side if any(map(runs_lane_by_lane, calls)) else None


def _has_effect(instruction: ir.Instruction) -> bool:
    """Whether running this, or what it holds, twice could be told from running it once."""
    if instruction.regions:
        inside = (i for region in instruction.regions for i in region.instructions)
        return fault_check(instruction) is None and any(map(_has_effect, inside))
    callee = instruction.operands[0] if instruction.opcode == op.FunctionCall else None
    if isinstance(callee, ir.Function):
        functions = (symbol for symbol in symbols_used(callee) if isinstance(symbol, ir.Function))
        return any(_writes(i) for function in functions for i in function.instructions())
    return _writes(instruction)


def _writes(instruction: ir.Instruction) -> bool:
    """Whether the instruction itself changes anything but its function's variables."""
    opcode = instruction.opcode
    if opcode in (op.Store, op.FillMemory):
        return root(instruction.operands[0]).opcode != op.Variable
    steers = opcode in TERMINATORS or opcode in CONSTRUCTS or opcode == op.FunctionCall
    return not steers and bool(EFFECTS.get(opcode, UNKNOWN) & WRITES)


def divergent(
    function: ir.Function, plan: Plan, varying: Set[ir.Value] = frozenset()
) -> set[ir.Value]:
    """What may differ between the lanes of one vector, if the `varying` parameters do."""
    if plan.width == 1:
        return set()

    def is_source(value: ir.Value) -> bool:
        if isinstance(value, ir.Instruction) and value.opcode == simd.Position:
            return value.immediates in plan.along_lanes()
        return value.opcode in _PER_LANE or value in varying

    return uniformity.analyze(function, is_source, subgroups.is_uniform).divergent


class Survey:
    """`gathering` has the targets where lanes may arrive at different times, and `leaking` those
    that only some of the lanes inside may reach."""

    def __init__(
        self,
        function: ir.Function,
        plan: Plan,
        varying: Set[ir.Value] = frozenset(),
        results: Sequence[ir.Parameter] = (),
    ) -> None:
        self.function = function
        self.results = results
        self.varies = divergent(function, plan, varying).union(results).__contains__
        self.jumps: defaultdict[Target, list[ir.Instruction]] = defaultdict(list)
        self.gathering: set[Target] = set()
        self.leaking: set[Target] = set()
        self.early: set[ir.Instruction] = set()
        self._walk(function.body, [None])
        instructions = function.instructions()
        self.used = {operand for instruction in instructions for operand in instruction.operands}
        # The values that addresses and branches are worked out from.
        self.steering: set[ir.Value] = set()
        for i in reversed(instructions):
            if i in self.steering or i.opcode in (op.If, op.PtrAdd):
                self.steering.update(i.operands)
        self.positions = [i for i in instructions if i.opcode == simd.Position]
        # The variables whose lanes can alternate element by element, and that element's size.
        self.interleaved: dict[ir.Value, int] = {}
        if plan.width > 1 and any(i.opcode == op.Variable for i in instructions):
            self._find_interleaved(instructions)

    def hopeful(self) -> Survey:
        """The survey for code that may give up and retry, at the instructions that are `early`.

        Those come before any effect, and before any loop has run to its end and would be wasted.
        """
        survey = copy.copy(self)
        survey.jumps, survey.gathering, survey.leaking = defaultdict(list), set(), set()
        survey.early = set()
        survey._find_early(self.function.body, looping=False)
        survey._walk(self.function.body, [None])
        return survey

    def _find_early(self, block: ir.Block, looping: bool) -> bool:
        """Says whether the end of the block is still early."""
        for instruction in block.instructions:
            self.early.add(instruction)
            if instruction.opcode == op.Loop:
                if _has_effect(instruction):
                    return False
                self._find_early(instruction.regions[0], looping=True)
                if not looping:
                    return False
            elif not instruction.regions:
                if _has_effect(instruction):
                    return False
            elif fault_check(instruction) is None and not all(
                self._find_early(region, looping) for region in instruction.regions
            ):
                return False
        return True

    def _walk(self, block: ir.Block, around: list[Target]) -> None:
        for instruction in block.instructions:
            if instruction in self.early and fault_check(instruction) is not None:
                continue
            if isinstance(instruction, ir.Construct):
                inner: list[Target] = [*around, (op.Exit, instruction)]
                if instruction.opcode == op.Loop:
                    inner.append((op.Continue, instruction))
                elif any(map(self.varies, instruction.operands)):
                    self.gathering.add((op.Exit, instruction))
                for region in instruction.regions:
                    self._walk(region, inner)
            elif instruction.opcode in TERMINATORS:
                target = target_of(instruction)
                self.jumps[target].append(instruction)
                if self.varies(instruction):
                    self.gathering.add(target)
                    self.leaking.update(around[around.index(target) + 1 :])

    def _find_interleaved(self, instructions: list[ir.Instruction]) -> None:
        """An array that is only ever accessed in elements of one size can be stored with the lanes
        of each element side by side, so that a uniform index gives one vector."""
        uses = uses_by_root(self.function)
        for block in (self.function.body, *(r for i in instructions for r in i.regions)):
            for variable in block.instructions:
                if variable.opcode == op.Variable:
                    sizes = {
                        _element_size(use, variable)
                        for use in uses.get(variable, ())
                        if not _fills(use, variable, block)
                    }
                    if len(sizes) == 1 and 0 < min(sizes) <= variable.immediates[1]:
                        self.interleaved[variable] = sizes.pop()


def _fills(use: ir.Instruction, variable: ir.Instruction, block: ir.Block) -> bool:
    """Whether it fills a variable just made, in which inactive lanes have nothing to lose."""
    if use.opcode != op.FillMemory or use.operands[0] is not variable:
        return False
    _, byte, size = use.operands
    if not isinstance(byte, ir.Constant) or not isinstance(size, ir.Constant):
        return False
    return size.bits == variable.immediates[0].size and use in block.instructions


def _element_size(use: ir.Instruction, variable: ir.Instruction) -> int:
    if use.opcode not in (op.Load, op.Store):
        return 0
    type = use.type if use.opcode == op.Load else use.operands[1].type
    escapes = use.opcode == op.Store and isinstance(type, ir.Pointer)
    return 0 if escapes or use.immediates[0] < type.size else type.size

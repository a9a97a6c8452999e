"""What the vectoriser must know about a function before it builds any of it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence, Set

from spirula import ir
from spirula.errors import CompileError
from spirula.ir import op, simd
from spirula.ir.effects import ATOMICS, TERMINATORS
from spirula.passes import uniformity
from spirula.passes.access import uses_by_root
from spirula.passes.simd import subgroups
from spirula.passes.simd.plan import Plan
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
        self._walk(function.body, [None])
        instructions = function.instructions()
        self.used = {operand for instruction in instructions for operand in instruction.operands}
        self.positions = [i for i in instructions if i.opcode == simd.Position]
        # The variables whose lanes can alternate element by element, and that element's size.
        self.interleaved: dict[ir.Value, int] = {}
        if plan.width > 1 and any(i.opcode == op.Variable for i in instructions):
            self._find_interleaved(instructions)

    def _walk(self, block: ir.Block, open: list[Target]) -> None:
        for instruction in block.instructions:
            if isinstance(instruction, ir.Construct):
                inner: list[Target] = [*open, (op.Exit, instruction)]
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
                    self.leaking.update(open[open.index(target) + 1 :])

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

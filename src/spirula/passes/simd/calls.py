"""Decides which calls are inlined, and builds vector versions of the functions that are not.

Inlining everything could make code grow exponentially. A large function with many callers stays a
function: it takes the mask and a vector for each varying argument, and gives a struct of vectors.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence

from spirula import ir
from spirula.ir import op
from spirula.ir.rewrite import copy_blocks, rewrite
from spirula.passes import subgroups
from spirula.passes.dead_code import clean_function
from spirula.passes.inline import inline_calls
from spirula.passes.simd import prepare, survey
from spirula.passes.simd.lanes import Emitter, Lanes, Line, Mask, Operand
from spirula.passes.simd.plan import Plan
from spirula.passes.simd.vectorize import vectorize
from spirula.spirv.tables.enums import StorageClass

# In instructions: a function that is always inlined, and the total for a larger one's copies.
_SMALL = 24
_BUDGET = 300
# With pointers, a call hides which arrays are read and keeps local ones out of registers.
_BUDGET_WITH_POINTERS = 6000
_OF_THE_KERNEL = frozenset((op.BuiltIn, op.ControlBarrier, *subgroups.OPCODES))


def inline_most_calls(module: ir.Module) -> None:
    instructions = (i for function in module.functions for i in function.instructions())
    calls = Counter(i.operands[0] for i in instructions if i.opcode == op.FunctionCall)

    def is_wanted(function: ir.Function) -> bool:
        body = function.instructions()
        if any(i.opcode in _OF_THE_KERNEL or any(map(_is_kernels, i.operands)) for i in body):
            return True
        if survey.runs_lane_by_lane(function):
            return False
        pointers = any(isinstance(p.type, ir.Pointer) for p in function.parameters)
        budget = _BUDGET_WITH_POINTERS if pointers else _BUDGET
        return len(body) <= _SMALL or len(body) * (calls[function] - 1) <= budget

    if calls:
        inline_calls(module, is_wanted)


def _is_kernels(value: ir.Value) -> bool:
    """Whether this may name memory that only the kernel's own function can reach."""
    if isinstance(value, ir.Global):
        return value.type.space in (StorageClass.Workgroup, StorageClass.Private)
    return isinstance(value, ir.Expression)


# Whether an argument varies, and its stride if the first lane says all, or None for a whole vector.
_Shape = tuple[bool, int | None]


class Callees:
    """`finish` turns a structured function into flat, final code, and adds it to the module."""

    def __init__(self, plan: Plan, finish: Callable[[ir.Function], None]) -> None:
        self.plan = plan
        self.finish = finish
        self.versions: dict[tuple[ir.Function, int, tuple[_Shape, ...]], ir.Function] = {}

    def call(self, emitter: Emitter, callee: ir.Function, arguments: Sequence[Operand]) -> ir.Value:
        """Gives a struct with a vector for each scalar of the result."""
        shapes: list[_Shape] = []
        passed = list(emitter.mask)
        for argument in arguments:
            if not isinstance(argument, Lanes):
                shapes.append((False, 0))
                passed.append(argument)
            elif (line := argument.line) and line.guard is ir.true:
                shapes.append((True, line.stride))
                passed.append(line.first)
            else:
                shapes.append((True, None))
                passed.append(emitter.vector(argument))
        key = callee, emitter.width, tuple(shapes)
        if key not in self.versions:
            self.versions[key] = self.build(emitter, callee, shapes, passed)
        return emitter.call(self.versions[key], passed)

    def build(
        self, caller: Emitter, callee: ir.Function, shapes: list[_Shape], passed: list[ir.Value]
    ) -> ir.Function:
        # The original may be called lane by lane too, so it must stay as it is.
        original, callee = callee, ir.Function(callee.name, callee.parameters, callee.result)
        callee.blocks = copy_blocks(original.blocks, {})
        results = _return_scalars(callee)
        varying: set[ir.Value] = {
            p for p, (varies, _) in zip(callee.parameters, shapes, strict=True) if varies
        }
        prepare.simplify_branches(callee)
        prepare.prepare_divergent(callee, survey.divergent(callee, self.plan, varying))
        mask, full, *parameters = (ir.Parameter(value.type) for value in passed)
        result = ir.Struct([caller.wide(value.type) for value in results])
        version = ir.Function(callee.name, (mask, full, *parameters), result)
        version.blocks.append(ir.Block())
        emitter = Emitter(version.body, caller.machine, caller.width, self.plan.mask_bits)
        emitter.mask = Mask(mask, full)
        values: dict[ir.Value, Operand] = {}
        for old, new, (varies, stride) in zip(callee.parameters, parameters, shapes, strict=True):
            lanes = (
                Lanes(old.type, new) if stride is None else Lanes(old.type, line=Line(new, stride))
            )
            values[old] = lanes if varies else new
        found = survey.Survey(callee, self.plan, varying, results)
        vectors = vectorize(emitter, found, values, {}, self.call)
        emitter.return_(emitter.construct(result, vectors))
        self.finish(version)
        return version


def _return_scalars(function: ir.Function) -> list[ir.Parameter]:
    """Makes each return carry the members of a struct, and gives a value for each."""
    result = function.result
    if not isinstance(result, ir.Struct):
        return [] if result is ir.void else [ir.Parameter(result)]

    def spread(builder: ir.Builder, old: ir.Instruction) -> ir.Value:
        (whole,) = old.operands
        old.operands = tuple([builder.extract(whole, k) for k in range(len(result.members))])
        return old

    rewrite(function, {op.ReturnValue: spread})
    clean_function(function)
    return [ir.Parameter(member) for member in result.members]

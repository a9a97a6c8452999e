"""Tells, line by line, what stays costly in a Python kernel after optimisation."""

from __future__ import annotations

from collections.abc import Iterator

from spirula import ir
from spirula.errors import Location
from spirula.ir import op
from spirula.ir.effects import ATOMICS
from spirula.ir.interface import Options
from spirula.passes import uniformity
from spirula.passes.access import root
from spirula.passes.checks import may_fault
from spirula.passes.dead_code import remove_dead_code
from spirula.passes.polynomials import Polynomials
from spirula.passes.reductions import blind_updates
from spirula.targets import compute, pipeline

Finding = tuple[Location | None, str]


def explain(module: ir.Module, options: Options) -> str:
    pipeline.run(module, options, compute.front(module, options))
    remove_dead_code(module)
    found = [finding for function in module.functions for finding in _findings(function)]
    found += [(place, "implicit float64") for place in module.notes.get("float64", ())]
    lines: dict[Location, dict[str, None]] = {}
    for place, text in found:
        if place:
            lines.setdefault(Location(place.file, place.line), {})[text] = None
    report = [
        f"{place}:{place.excerpt()}" + "".join(f"\n      - {text}" for text in texts)
        for place, texts in sorted(lines.items())
    ]
    return "\n".join(report) or "No checks, atomics, gathers or implicit float64 remain."


def _findings(function: ir.Function) -> Iterator[Finding]:
    instructions = function.instructions()
    table, blind = Polynomials.of_function(function), blind_updates(instructions)
    divergent = uniformity.divergent(function)
    for instruction in instructions:
        opcode, place = instruction.opcode, instruction.location
        if may_fault(instruction):
            yield place, f"check remains: {instruction.immediates[0].kind}"
        elif opcode in ATOMICS:
            how = "its result is unused" if instruction in blind else "its result is used"
            yield place, f"atomic update of {_name(instruction)} ({how})"
        elif opcode in (op.Load, op.Store) and instruction.operands[0].type is ir.global_pointer:
            _, offset = table.address(instruction.operands[0])
            parts = (table.meanings[atom] for monomial in offset for atom in monomial)
            if any(isinstance(part, ir.Instruction) and part in divergent for part in parts):
                kind = "gather from" if opcode == op.Load else "scatter to"
                yield place, f"{kind} {_name(instruction)}"


def _name(access: ir.Instruction) -> str:
    return getattr(root(access.operands[0]), "name", "") or "an array"

"""Makes each value visible where it is used, by adding it to the results of constructs.

An exit that comes before the definition, or in another arm, passes an undefined value. No execution
goes from there to a use, since the definition dominated every use in the flat function.
"""

from __future__ import annotations

from typing import NamedTuple

from spirula import ir
from spirula.ir import op


class _Place(NamedTuple):
    """A region, and a position in program order."""

    region: ir.Block
    number: int


def export_values(function: ir.Function) -> None:
    exporter = _Exporter()
    exporter.survey(function.body)
    for number, instruction in enumerate(exporter.instructions):
        for index, value in enumerate(instruction.operands):
            place = exporter.places.get(value)
            if place and exporter.ends[place.region] <= number:
                visible, operands = exporter.visible(value, number), instruction.operands
                instruction.operands = (*operands[:index], visible, *operands[index + 1 :])


class _Exporter:
    def __init__(self) -> None:
        self.instructions: list[ir.Instruction] = []
        self.places: dict[ir.Value, _Place] = {}
        self.ends: dict[ir.Block, int] = {}
        self.owners: dict[ir.Block, ir.Construct] = {}
        self.exits: dict[ir.Construct, list[ir.Instruction]] = {}
        self.exported: dict[tuple[ir.Construct, ir.Value], ir.Value] = {}

    def survey(self, region: ir.Block) -> None:
        instructions, places = self.instructions, self.places
        places.update(dict.fromkeys(region.parameters, _Place(region, len(instructions))))
        for instruction in region.instructions:
            places[instruction] = _Place(region, len(instructions))
            instructions.append(instruction)
            if isinstance(instruction, ir.Construct):
                self.exits[instruction] = []
                for inner in instruction.regions:
                    self.owners[inner] = instruction
                    self.survey(inner)
                places.update(dict.fromkeys(instruction.results, _Place(region, len(instructions))))
            elif instruction.opcode == op.Exit:
                self.exits[instruction.immediates[0]].append(instruction)
        self.ends[region] = len(instructions)

    def visible(self, value: ir.Value, number: int) -> ir.Value:
        """What stands for the value at a position."""
        (region, defined), closed = self.places[value], None
        if number < defined:
            return ir.undefined(value.type)
        while self.ends[region] <= number:
            closed = self.owners[region]
            region = self.places[closed].region
        if closed is None:
            return value
        if number < self.ends[closed.regions[-1]]:
            return ir.undefined(value.type)
        if (closed, value) not in self.exported:
            result = self.exported[closed, value] = ir.Parameter(value.type)
            closed.results.append(result)
            for exit in self.exits[closed]:
                passed = self.visible(value, self.places[exit].number)
                exit.operands += (passed,)
        return self.exported[closed, value]

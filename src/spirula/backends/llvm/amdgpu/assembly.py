"""Runs LLVM for an AMD chip, always in the worker, and reads the figures that it reports."""

from __future__ import annotations

import re
from typing import NamedTuple

from spirula.backends.llvm import toolchain
from spirula.backends.llvm.amdgpu.chips import Chip
from spirula.backends.llvm.toolchain import Machine
from spirula.worker import isolated

# What LLVM calls each figure, in the comments that follow a function's assembly.
_FIGURES = {
    "vgprs": "NumVgprs",
    "sgprs": "TotalNumSgprs",
    "lds": "LDSByteSize",
    "scratch": "ScratchSize",
    "occupancy": "Occupancy",
}
_FUNCTION = re.compile(r"; -- Begin function (\S+)")


class Compiled(NamedTuple):
    """`optimized` is the LLVM IR that `code`, an object or assembly, was generated from."""

    optimized: str
    code: bytes


def machine_for(chip: Chip, triple: str) -> Machine:
    return Machine(triple, chip.name, chip.features)


def compile_text(text: str, machine: Machine, optimize: bool, assembly: bool) -> Compiled:
    return isolated(_compile, text, machine, optimize, assembly)


def _compile(text: str, machine: Machine, optimize: bool, assembly: bool) -> Compiled:
    if optimize:
        with toolchain.parse(text) as module:
            toolchain.optimize(module, machine, 3)
            text = str(module)
    # Code always comes from the text, so that the object, the assembly and the figures agree.
    toolchain.target_machine(machine).set_asm_verbosity(True)
    return Compiled(text, toolchain.compile_text(text, machine, (), assembly))


def figures(assembly: str) -> dict[str, dict[str, int]]:
    """Registers, memory and occupancy for each entry point in the assembly, by its symbol."""
    found = {}
    _, *parts = _FUNCTION.split(assembly)
    for symbol, text in zip(parts[::2], parts[1::2], strict=True):
        reported = dict(re.findall(r"^; (\w+): (\d+)", text, re.MULTILINE))
        if "Occupancy" in reported:
            found[symbol] = {key: int(reported[label]) for key, label in _FIGURES.items()}
            # Chips with accumulation registers take them from the same file.
            found[symbol]["vgprs"] = int(reported.get("TotalNumVgprs", reported["NumVgprs"]))
    return found

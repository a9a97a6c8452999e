"""Parses, optimises and emits LLVM IR in this process, with llvmlite.

LLVM ends the process when code generation fails. Anything that a user's module could make fail
goes through `spirula.worker.isolated`.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from llvmlite import binding as llvm

from spirula.errors import CompileError

# An `llvmlite.binding.ModuleRef`.
Module = Any


class Machine(NamedTuple):
    """The arguments of an LLVM target machine. `level` is the code generator's, from 0 to 3."""

    triple: str
    processor: str = ""
    features: str = ""
    level: int = 2
    relocation: str = "pic"
    code_model: str = "default"
    jit: bool = False


@cache
def _initialize() -> None:
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()


def create_machine(machine: Machine) -> Any:
    """A new `TargetMachine`, for an owner that will dispose of it."""
    _initialize()
    return llvm.Target.from_triple(machine.triple).create_target_machine(
        cpu=machine.processor,
        features=machine.features,
        opt=machine.level,
        reloc=machine.relocation,
        codemodel=machine.code_model,
        jit=machine.jit,
    )


target_machine = cache(create_machine)


@cache
def data_layout(machine: Machine) -> str:
    return str(target_machine(machine).target_data)


def parse(text: str, context: Any = None) -> Module:
    """A verified module."""
    try:
        module = llvm.parse_assembly(text, context)
        module.verify()
    except RuntimeError as error:
        raise CompileError(f"LLVM rejects the module: {str(error).strip()}") from None
    return module


def bitcode(text: str) -> bytes:
    # A context of its own keeps the names of struct types from gaining a suffix.
    with llvm.create_context() as context, parse(text, context) as module:
        return bytes(module.as_bitcode())


def optimize(module: Module, machine: Machine, passes: int | Sequence[str] = 2) -> None:
    """Runs the standard pipeline of a level from 1 to 3, or a list of passes.

    Passes have llvmlite's names: "sroa" is `add_sroa_pass`. LLVM's vectorisers never run.
    """
    tuning = llvm.create_pipeline_tuning_options(passes if isinstance(passes, int) else 2)
    tuning.loop_vectorization = tuning.slp_vectorization = tuning.loop_interleaving = False
    # A builder keeps pointers into its last run, so it cannot serve twice.
    with tuning, llvm.create_pass_builder(target_machine(machine), tuning) as builder:
        if isinstance(passes, int):
            manager = builder.getModulePassManager()
        else:
            manager = llvm.create_new_module_pass_manager()
            for name in passes:
                getattr(manager, f"add_{name}_pass")()
        with manager:
            manager.run(module, builder)


def emit(module: Module, machine: Machine, assembly: bool = False) -> bytes:
    """An object file, or assembly text. It changes the module, which cannot be emitted again."""
    generator = target_machine(machine)
    if assembly:
        return str(generator.emit_assembly(module)).encode()
    return bytes(generator.emit_object(module))


def compile_text(
    text: str, machine: Machine, passes: int | Sequence[str] = 2, assembly: bool = False
) -> bytes:
    """`parse`, `optimize` and `emit`. With no `passes` nothing is optimised."""
    with parse(text) as module:
        if passes:
            optimize(module, machine, passes)
        return emit(module, machine, assembly)

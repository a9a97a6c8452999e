"""Gives each global a form that OpenCL allows."""

from __future__ import annotations

from spirula import ir
from spirula.errors import CompileError
from spirula.ir import op
from spirula.ir.rewrite import substitute
from spirula.spirv.tables.enums import StorageClass

# An instruction has at most 65,535 words.
_LONGEST = 1 << 15


def split_long_tables(module: ir.Module) -> None:
    """Makes each array that is too long for one constant a struct of shorter ones."""
    for variable in module.globals:
        stored, value = variable.stored, variable.initializer
        if isinstance(stored, ir.Array) and isinstance(value, ir.Composite):
            runs = [value.parts[n : n + _LONGEST] for n in range(0, len(value.parts), _LONGEST)]
            if len(runs) > 1:
                parts = [ir.composite(ir.Array(stored.element, len(run)), run) for run in runs]
                variable.stored = ir.Struct([part.type for part in parts])
                variable.initializer = ir.composite(variable.stored, parts)


def localize_private_globals(module: ir.Module) -> None:
    """OpenCL has no private memory outside functions, so each user of such a global gets its own.

    The `Variable` that stands for it has the initialiser as an operand.
    """
    private = {v for v in module.globals if v.type.space == StorageClass.Function}
    if not private:
        return
    module.globals = [variable for variable in module.globals if variable not in private]
    for function in module.definitions():
        values = [value for found in function.instructions() for value in found.operands]
        for block in function.blocks:
            values += [value for incoming in block.incoming.values() for value in incoming]
        copies: dict[ir.Value, ir.Value] = {}
        for variable in dict.fromkeys(value for value in values if value in private):
            assert isinstance(variable, ir.Global)
            if not variable.constant:
                raise CompileError(
                    f"{variable.name} is a private global that changes, and OpenCL has none",
                    variable.location,
                    "Put it in the global address space, or make it a local variable.",
                )
            initializer = (variable.initializer,) if variable.initializer else ()
            shape = variable.stored, variable.alignment
            copies[variable] = copy = ir.Instruction(op.Variable, variable.type, initializer, shape)
            function.body.instructions.insert(0, copy)
        substitute(function.blocks, copies)

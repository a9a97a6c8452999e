"""What a target tells the LLVM writer. The defaults suit a CPU with one address space."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from spirula import ir
from spirula.errors import CompileError
from spirula.ir.effects import opcode_name

if TYPE_CHECKING:
    from spirula.backends.llvm.writer import Writer

# Writes the lines for one instruction, and gives the name of its value if it has one.
Rule = Callable[["Writer", ir.Instruction], str | None]


class ABI:
    """A target's conventions. One object serves one module.

    `rules` adds to or replaces the shared rules. Every target that runs code has rules for
    `BuiltIn`, `ControlBarrier` and the subgroup operations that its passes leave, and for its
    private opcodes.
    """

    name = "LLVM"  # As errors call the target.
    triple = ""
    layout = ""
    spaces: Mapping[int, int] = {}  # `StorageClass` to address space; 0 if absent.
    scopes: Mapping[int, str] = {}  # `Scope` to the name of a sync scope; the system's if absent.
    rules: Mapping[int, Rule] = {}
    # Translate word for word: no guards against LLVM's undefined behaviour, no layout repairs.
    literal = False

    def symbol(self, symbol: ir.Symbol) -> str:
        """The name in LLVM. The writer makes it unique."""
        return symbol.name

    def convention(self, function: ir.Function) -> str:
        """The calling convention, such as `amdgpu_kernel`."""
        return ""

    def result(self, writer: Writer, function: ir.Function) -> str:
        """The function's LLVM result type, after any attributes."""
        return writer.type(function.result)

    def parameters(self, writer: Writer, function: ir.Function) -> list[str]:
        """The function's LLVM parameters.

        An override sets `writer.names` for each IR parameter, and may emit the function's first
        lines to do so.
        """
        return [writer.parameter(parameter) for parameter in function.parameters]

    def attributes(self, writer: Writer, function: ir.Function) -> str:
        """What follows the parameters: attributes, then metadata."""
        return "nounwind"

    def storage(self, writer: Writer, variable: ir.Global) -> str | None:
        """What follows `@name =` for a global, or None for the usual definition."""
        return None

    def opaque_type(self, writer: Writer, type: ir.Type) -> str:
        """The LLVM type of an image, a sampler or the like."""
        kind = opcode_name(type.opcode) if isinstance(type, ir.Opaque) else "TypeImage"
        raise CompileError(f"{kind} is not supported on {self.name}")

    def expression(self, writer: Writer, value: ir.Value) -> str:
        """An operand that is none of LLVM's constants."""
        if isinstance(value, ir.Expression):
            it = ir.Instruction(value.operation, value.type, value.operands, value.immediates)
            rule = writer.rules.get(it.opcode, self.unknown)
            return writer.hoisted(value, lambda: rule(writer, it) or "")
        raise CompileError(f"{self.name} cannot evaluate a constant of type {value.type}")

    def unknown(self, writer: Writer, instruction: ir.Instruction) -> str | None:
        """The rule for every opcode that has none."""
        message = f"{opcode_name(instruction.opcode)} is not supported on {self.name}"
        raise CompileError(message, instruction.location)

    def trailer(self, writer: Writer, instruction: ir.Instruction) -> str:
        """What ends each line of an instruction, such as `, !dbg !7`. Asked only if `literal`."""
        return ""

    def finish(self, writer: Writer) -> None:
        """Adds to `writer.definitions`, once all functions are written."""

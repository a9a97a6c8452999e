"""The IR as text, for people and tests. Nothing reads it back."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from spirula.ir import code, op
from spirula.ir.code import Block, Construct, Function, Instruction, Module, Parameter, Site, Symbol
from spirula.ir.effects import opcode_name
from spirula.ir.types import void
from spirula.ir.values import Composite, Constant, Expression, Null, SpecConstant, Undefined

_FLAGS = (
    "EXACT", "FAST", "NO_SIGNED_WRAP", "NO_UNSIGNED_WRAP",
    "SATURATE", "VOLATILE", "NONTEMPORAL", "INVARIANT",
)  # fmt: skip


class Printer:
    """Numbers values, constructs and blocks in order of appearance."""

    def __init__(self) -> None:
        self.numbers: dict[Any, int] = {}
        self.lines: list[str] = []

    def name(self, item: Any) -> str:
        match item:
            case Symbol():
                return f"@{item.name or self.numbers.setdefault(item, len(self.numbers))}"
            case Block() | Construct():
                return f"^{self.numbers.setdefault(item, len(self.numbers))}"
            case Instruction() | Parameter():
                return f"%{self.numbers.setdefault(item, len(self.numbers))}"
            case Constant():
                return repr(item)
            case Composite():
                return f"[{self.names(item.parts)}]"
            case Null() | Undefined():
                return f"{type(item).__name__.lower()}:{item.type}"
            case SpecConstant():
                return f"spec{item.id}={item.default}"
            case Expression():
                arguments = self.names((*item.operands, *item.immediates))
                return f"{opcode_name(item.operation)}({arguments})"
            case Site():
                return item.kind
            case tuple():
                return f"({self.names(item)})"
        return repr(item)

    def names(self, items: Iterable[Any]) -> str:
        return ", ".join(map(self.name, items))

    def typed(self, parameters: Iterable[Parameter]) -> str:
        return ", ".join(
            f"{self.name(p)}: {p.type}" + (f" = `{p.source}`" if p.source else "")
            for p in parameters
        )

    def headline(self, instruction: Instruction) -> str:
        words = [opcode_name(instruction.opcode)]
        if isinstance(instruction, Construct):
            words.append(self.name(instruction))
            if instruction.results:
                words.insert(0, f"{self.typed(instruction.results)} =")
        elif instruction.type is not void:
            words.insert(0, f"{self.name(instruction)}: {instruction.type} =")
        immediates = self.names(instruction.immediates)
        if instruction.opcode in (op.Exit, op.Continue):
            words += [immediates, self.names(instruction.operands)]
        else:
            words += [self.names(instruction.operands), f"<{immediates}>" if immediates else ""]
        words += [flag.lower() for flag in _FLAGS if instruction.flags & getattr(code, flag)]
        return " ".join(filter(None, words))

    def block(self, block: Block, depth: int) -> None:
        indent = "  " * depth
        for instruction in block.instructions:
            self.lines.append(indent + self.headline(instruction))
            for region in instruction.regions:
                self.lines.append(f"{indent}  region({self.typed(region.parameters)}):")
                self.block(region, depth + 2)

    def function(self, function: Function) -> None:
        kind = "entry" if function.entry else "function" if function.blocks else "declare"
        signature = f"{self.name(function)}({self.typed(function.parameters)})"
        self.lines.append(f"{kind} {signature} -> {function.result}")
        if function.entry:
            self.lines += [f"  assume `{text}`" for text in function.entry.assumptions]
        for block in function.blocks:
            if len(function.blocks) > 1:
                edges = (f" {self.name(b)}: [{self.names(v)}]" for b, v in block.incoming.items())
                self.lines.append(
                    f"{self.name(block)}({self.typed(block.parameters)}):{''.join(edges)}"
                )
            self.block(block, 1)


def to_text(item: Module | Function) -> str:
    printer = Printer()
    for variable in item.globals if isinstance(item, Module) else ():
        value = f" = {printer.name(variable.initializer)}" if variable.initializer else ""
        printer.lines.append(
            f"global {printer.name(variable)}: {variable.type} of {variable.stored}{value}"
        )
    for function in item.functions if isinstance(item, Module) else (item,):
        printer.function(function)
    return "\n".join(printer.lines) + "\n"

"""Parses calls: of the module's own functions, of imported ones and of built-ins."""

from __future__ import annotations

from typing import Any

from spirula import ir
from spirula.errors import CompileError
from spirula.frontends.llvm import builtins, notes, types
from spirula.frontends.llvm.builtins.call import Call, Signature
from spirula.frontends.llvm.instructions import Build, Line, Operands, direct
from spirula.frontends.llvm.symbols import Symbols, refuse_function_pointers
from spirula.frontends.llvm.syntax import name_of
from spirula.ir import op


class Calls:
    """Also gathers the functions that the module needs. `pending` are those not yet read."""

    def __init__(self, symbols: Symbols) -> None:
        self.symbols = symbols
        self.required: set[str] = set()
        self.called: set[str] = set()
        self.pending: list[str] = []
        self.has_handles = False
        self.specializations: dict[tuple[int, ir.Value], ir.Value] = {}
        self.subgroup_size = 0  # Set by an operation that has a meaning for one size only.
        self.current = ir.Function("")

    def use(self, function: ir.Function) -> None:
        """Notes that a function is run by other means than a call."""
        self.called.add(self._name(function))
        self.require(self._name(function))

    def _name(self, function: ir.Function) -> str:
        return next(k for k, header in self.symbols.headers.items() if header.function is function)

    def require(self, name: str) -> ir.Function:
        if name not in self.required:
            self.required.add(name)
            self.pending.append(name)
        return self.symbols.header(name).function

    def parse(self, line: Line) -> Build:
        result = line.type()
        if line.peek() == "(":
            line.skip_brackets()
        name = self._callee(line)
        listed = line.items(line.take(), lambda: _argument(line))
        argument_types = [type for type, _ in listed]
        defined = name in self.symbols.bodies
        found = None if defined else builtins.find(name_of(name), self.symbols.platform.kind)
        if found:
            self.symbols.read_initializers()  # A format or a sampler may be among the arguments.
            flags, mask = notes.float_notes(line.keywords)
            attributes = [attributes for _, attributes in listed]
            signature = Signature(found, argument_types, attributes, result, flags, mask)
            return lambda builder, operands: self._build(builder, signature, operands)
        header = self.symbols.header(name)
        if header.variadic:
            raise CompileError(f"{name_of(name)} is variadic, which is not supported")
        if (header.result, header.types) != (result, argument_types):
            raise CompileError(f"the call does not match the signature of {name_of(name)}")
        for operand in line.operands:
            if not isinstance(operand, int):
                refuse_function_pointers(operand, "this call")
        self.called.add(name)
        line.operands.insert(0, self.require(name))
        return direct(op.FunctionCall, types.legal(result))

    def _callee(self, line: Line) -> str:
        name = line.take()
        if name == "asm":
            raise CompileError("inline assembly is not supported")
        if name in self.symbols.variable_lines and isinstance(
            target := self.symbols.value(name), ir.Function
        ):
            return self._name(target)
        if name not in self.symbols.header_lines:
            hint = "Call the function directly."
            raise CompileError("a call through a function pointer is not supported", hint=hint)
        return name

    def _build(
        self, builder: ir.Builder, signature: Signature, operands: Operands
    ) -> ir.Value | None:
        call = Call(self, builder, signature, list(operands))
        destination = None
        if call.attributes and "sret" in call.attributes[0]:
            call.type = call.attributes[0]["sret"]
            destination, call.types = call.arguments.pop(0), call.types[1:]
        for index, attributes in enumerate(call.attributes[bool(destination) :]):
            if "byval" in attributes and call.name.startswith("__spirv_Group"):
                call.arguments[index] = builder.load(attributes["byval"], call.arguments[index])
        try:
            value = signature.builtin.handler(call)
        except (ValueError, IndexError):
            raise CompileError(f"{call.name} is called with the wrong arguments") from None
        if destination and value:
            builder.store(destination, value)
        return value


def _argument(line: Line) -> tuple[ir.Type, dict[str, Any]]:
    """Metadata and tokens have no value. A string of metadata is given as the attribute "text"."""
    type = line.type()
    if type is not ir.void:
        attributes = line.attributes()
        line.value(type)
        return type, attributes
    first = line.peek()
    while line.peek() not in (",", ")"):
        line.skip_brackets() if line.peek() == "(" else line.take()
    line.operands.append(ir.undefined(ir.i32))
    return type, {"text": name_of(first)}

"""Splits canonical text into its definitions, and declares each symbol when it is first used."""

from __future__ import annotations

import re
from itertools import pairwise
from typing import Any, NamedTuple

from spirula import ir
from spirula.errors import CompileError
from spirula.frontends.llvm import arithmetic, types
from spirula.frontends.llvm.metadata import Metadata
from spirula.frontends.llvm.syntax import Parser, Scope, name_of
from spirula.frontends.llvm.types import Platform, in_memory, legal
from spirula.spirv.tables.enums import LinkageType

NAME = r'(?:[-\w.$]+|"[^"]*")'
_DEFINITION = re.compile(
    rf"^(?:attributes )?([%@!#]{NAME}|target \w+) = (?:type )?(.*)"
    rf'|^(?:define|declare) ((?:[^@"\n]|"[^"]*")*(@{NAME}).*)',
    re.MULTILINE,
)
# clang calls a block directly, so nothing reads its address from the block's literal.
_BLOCK_INVOKE = re.compile(r"@__.*_block_invoke(_\d+)?$")
_AMDGPU_CONSTANT_SPACE = "4"


class Header(NamedTuple):
    """The first line of a function. `attributes` has the result's too."""

    function: ir.Function
    result: ir.Type
    types: list[ir.Type]
    names: list[str]
    parameter_attributes: list[dict[str, Any]]
    attributes: dict[str, Any]
    attachments: dict[str, str]
    variadic: bool


def linkage_of(attributes: dict[str, Any], defined: bool) -> int | None:
    if not defined:
        return LinkageType.Import
    if attributes.keys() & {"private", "internal", "available_externally"}:
        return None
    return LinkageType.LinkOnceODR if "linkonce_odr" in attributes else LinkageType.Export


def attachments_of(tokens: list[str]) -> dict[str, str]:
    """Metadata such as `!dbg !7`, by kind."""
    pairs = pairwise(tokens)
    return {kind[1:]: node for kind, node in pairs if kind[0] == "!" and node[1:].isdigit()}


def _given_name(token: str) -> str:
    """What has no name is known by a number, which means nothing outside this text."""
    return "" if not token or token[1:].isdigit() else name_of(token)


class Symbols:
    """`headers` and `variables` hold what has been declared, by names such as `@main`."""

    def __init__(self, text: str) -> None:
        self.header_lines: dict[str, str] = {}
        self.bodies: dict[str, str] = {}
        definitions: dict[str, dict[str, str]] = {sigil: {} for sigil in "%@!#t"}
        position = 0
        while found := _DEFINITION.search(text, position):
            name, definition, header, function = found.groups()
            position = found.end()
            if name:
                definitions[name[0]][name] = definition
                continue
            self.header_lines[function] = header
            if found[0].startswith("define"):
                position = text.index("\n}\n", position)
                self.bodies[function] = text[found.end() + 1 : position]
        triple, layout = (
            definitions["t"].get(f"target {key}", "").strip('"') for key in ("triple", "datalayout")
        )
        self.platform = Platform(triple, layout)
        self.scope = Scope(self.platform, self.value)
        self.scope.type_definitions = definitions["%"]
        self.metadata = Metadata(self.scope)
        self.metadata.definitions = definitions["!"] | definitions["#"]
        self.variable_lines = definitions["@"]
        self.headers: dict[str, Header] = {}
        self.variables: dict[str, ir.Global] = {}
        self.variable_attachments: dict[ir.Global, dict[str, str]] = {}
        self.declared_types: dict[str, ir.Type] = {}
        self._signatures: dict[str, Header] = {}
        self._values: dict[str, ir.Value] = {}
        self._uninitialized: list[tuple[ir.Global, ir.Type, Parser]] = []

    def value(self, name: str) -> ir.Value:
        if name not in self._values:
            if _BLOCK_INVOKE.match(name):
                return ir.zero(self.platform.numbered_pointer(0))
            is_function = name in self.header_lines
            self._values[name] = self.header(name).function if is_function else self._variable(name)
        return self._values[name]

    def header(self, name: str) -> Header:
        if name not in self.headers:
            self.headers[name] = self._header(name)
        return self.headers[name]

    def _header(self, name: str) -> Header:
        text = self.header_lines[name].replace(f"{name}(", "@name(", 1)
        if text not in self._signatures:
            self._signatures[text] = self._signature(text)
        header = self._signatures[text]
        parameters = [
            ir.Parameter(legal(type), _given_name(token))
            for type, token in zip(header.types, header.names, strict=True)
        ]
        function = ir.Function(_given_name(name), parameters, legal(header.result))
        if function.name or name not in self.bodies:
            function.linkage = linkage_of(header.attributes, name in self.bodies)
        return header._replace(function=function)

    def _signature(self, text: str) -> Header:
        """All of a header but its function, for those that differ only in name to share."""
        parser = Parser(self.scope, text)
        while parser.peek()[0] == "!":
            parser.take()
        attributes, result, _ = parser.attributes(), parser.type(), parser.take()

        def parameter() -> tuple[ir.Type, dict[str, Any], str] | None:
            if parser.accept("..."):
                return None
            type, notes = parser.type(), parser.attributes()
            while parser.peek()[0] in '"=':
                parser.take()
            return type, notes, parser.take() if parser.peek()[0] == "%" else ""

        listed = parser.items(parser.take(), parameter)
        fixed = [item for item in listed if item]
        for token in parser.rest():
            if token[0] == "#":
                attributes |= self.metadata.attributes(token)
        return Header(
            ir.Function(""),
            result,
            [type for type, _, _ in fixed],
            [token for _, _, token in fixed],
            [notes for _, notes, _ in fixed],
            attributes,
            attachments_of(parser.tokens[:-1]),
            None in listed,
        )

    def _variable(self, name: str) -> ir.Value:
        parser = Parser(self.scope, self.variable_lines[name])
        attributes, type = parser.attributes(), parser.type()
        if "alias" in attributes or "ifunc" in attributes:
            if "ifunc" in attributes:
                raise CompileError(f"{name} is an ifunc, which is not supported")
            parser.position = parser.tokens.index(",", self._after_signature(parser)) + 1
            target = parser.typed_constant()[1]
            # Zig exports a private function through an alias.
            exported = linkage_of(attributes, defined=True)
            if isinstance(target, ir.Symbol) and target.linkage is None and exported is not None:
                target.name, target.linkage = name_of(name), exported
            return target
        self.declared_types[name] = type
        number = attributes.get("addrspace", "0")
        pointer = declared = self.platform.numbered_pointer(int(number))
        constant = "constant" in attributes
        if declared.space == types.GENERIC:
            constant |= self.platform.kind == "gpu" and number == _AMDGPU_CONSTANT_SPACE
            pointer = self.platform.pointer(types.FUNCTION if constant else types.GLOBAL)
        variable = self.variables[name] = ir.Global(
            pointer,
            legal(in_memory(type)),
            name_of(name),
            alignment=int(parser.option("align") or 0),
            constant=constant,
        )
        defined = parser.peek() not in ("", ",") and parser.peek()[0] != "#"
        variable.linkage = linkage_of(attributes, defined)
        self.variable_attachments[variable] = attachments_of(parser.rest())
        if defined:
            self._uninitialized.append((variable, type, parser))
        return arithmetic.cast_pointer(self.scope.builder, variable, declared)

    def _after_signature(self, parser: Parser) -> int:
        if parser.peek() == "(":
            parser.skip_brackets()
        return parser.position

    def read_initializers(self) -> None:
        """They wait until now, since they may refer to each other in long chains and in cycles."""
        while self._uninitialized:
            variable, type, parser = self._uninitialized.pop()
            value = parser.constant(type)
            if isinstance(value, ir.Undefined):
                if variable.linkage is not None or variable.constant:
                    variable.initializer = ir.undefined(variable.stored)
                if variable.type.space == types.SHARED:
                    variable.initializer = variable.linkage = None
                continue
            refuse_function_pointers(value, variable.name)
            variable.initializer = arithmetic.reinterpret(
                self.scope.builder, value, type, in_memory(type)
            )


def refuse_function_pointers(value: ir.Value, user: str) -> None:
    if isinstance(value, ir.Function):
        message = f"{user} takes the address of {value.name}: function pointers are not supported"
        raise CompileError(message, hint="Call the function directly.")
    if isinstance(value, ir.Composite | ir.Expression):
        for part in value.parts if isinstance(value, ir.Composite) else value.operands:
            if not isinstance(part, ir.Constant):
                refuse_function_pointers(part, user)

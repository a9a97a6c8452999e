"""Metadata nodes and attribute groups, each parsed when it is first asked for."""

from __future__ import annotations

import os
import re
from typing import Any

from spirula import ir
from spirula.errors import Location
from spirula.frontends.llvm.syntax import Parser, Scope, name_of
from spirula.spirv.tables.enums import LoopControl

_FIELD = re.compile(r'(\w+): ("[^"]*"|[^,)]+)')
_ATTRIBUTE = re.compile(r'"([^"]*)"(?:="([^"]*)")?|(\w+)(?:\(([^)]*)\))?')
_UNROLLING = {
    "llvm.loop.unroll.disable": LoopControl.DontUnroll,
    "llvm.loop.unroll.enable": LoopControl.Unroll,
    "llvm.loop.unroll.full": LoopControl.Unroll,
}


class Reference(str):
    """The name of a node or symbol, as opposed to a string in a node."""

    __slots__ = ()


class Metadata:
    """`definitions` has the text of each node (`!7`, `!opencl.ocl.version`) and group (`#0`)."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.definitions: dict[str, str] = {}
        self._nodes: dict[str, list[Any]] = {}
        self._fields: dict[str, dict[str, str]] = {}
        self._locations: dict[str, Location | None] = {}
        self._groups: dict[str, dict[str, str]] = {}

    def node(self, name: str) -> list[Any]:
        """A tuple's items: strings, integers, other constants, `Reference`s and None.

        A node that is missing, or is not a tuple, has none.
        """
        if name not in self._nodes:
            text = self.definitions.get(name, "").removeprefix("distinct ")
            parser = Parser(self.scope, text[2:])
            is_tuple = text.startswith("!{")
            self._nodes[name] = parser.items("{", lambda: self._item(parser)) if is_tuple else []
        return self._nodes[name]

    def nodes(self, name: str) -> list[list[Any]]:
        """The tuples that a tuple refers to."""
        return [self.node(item) for item in self.node(name) if isinstance(item, Reference)]

    def _item(self, parser: Parser) -> Any:
        if parser.accept("null"):
            return None
        if parser.peek()[0] == "!":
            token = parser.take()
            if parser.peek() == "(":
                parser.skip_brackets()
            return name_of(token) if token[-1] == '"' else Reference(token)
        type = parser.type()
        if parser.peek()[0] == "@":
            return Reference(parser.take())
        value = parser.constant(type)
        return value.bits if isinstance(value, ir.Constant) and isinstance(type, ir.Int) else value

    def attributes(self, group: str) -> dict[str, str]:
        if group not in self._groups:
            found = _ATTRIBUTE.findall(self.definitions.get(group, ""))
            self._groups[group] = {key or word: text or inner for key, text, word, inner in found}
        return self._groups[group]

    def fields(self, name: str) -> dict[str, str]:
        if name not in self._fields:
            self._fields[name] = dict(_FIELD.findall(self.definitions.get(name, "")))
        return self._fields[name]

    def location(self, name: str) -> Location | None:
        """Of a `DILocation` or a `DISubprogram`."""
        if name not in self._locations:
            fields = self.fields(name)
            scope = fields if "file" in fields else self.fields(fields.get("scope", ""))
            file, line = self.fields(scope.get("file", "")), int(fields.get("line", 0))
            self._locations[name] = None
            if line and "filename" in file:
                path = os.path.join(name_of(file["directory"]), name_of(file["filename"]))
                self._locations[name] = Location(path, line, int(fields.get("column", 0)))
        return self._locations[name]

    def loop_control(self, name: str) -> tuple[int, ...] | None:
        for item in self.nodes(name):
            match item:
                case ["llvm.loop.unroll.count", int(count)]:
                    return (
                        (LoopControl.PartialCount, count)
                        if count > 1
                        else (LoopControl.DontUnroll,)
                    )
                case [str(hint)] if hint in _UNROLLING:
                    return (_UNROLLING[hint],)
        return None

"""Finds and parses a function's source, and makes sure that it is the source of its code.

Only the function's own lines are parsed, with their true line numbers.
"""

from __future__ import annotations

import ast
import linecache
import math
import re
import sys
import textwrap
import zlib
from collections.abc import Iterator, Sequence
from inspect import CO_NEWLOCALS
from operator import itemgetter
from types import CodeType, FunctionType
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from spirula.errors import CompileError, Location
from spirula.frontends.python import bytecode
from spirula.frontends.python.liveness import Liveness

Definition = ast.FunctionDef | ast.Lambda

_NO_SOURCE_HINT = "Define it in a file or a notebook, or pass its text to sp.from_source(text)."


class Source:
    """A parsed function. `digest` changes with its text and its place."""

    __slots__ = ("file", "node", "name", "body", "liveness", "digest", "_lines")

    def __init__(self, file: str, lines: Sequence[str], node: Definition) -> None:
        self.file = file
        self.node = node
        self._lines = lines
        if isinstance(node, ast.Lambda):
            self.name = "lambda"
            self.body: list[ast.stmt] = [ast.copy_location(ast.Return(node.body), node.body)]
        else:
            self.name, self.body = node.name, node.body
        self.liveness = Liveness(self.body)
        self.digest = f"{file}:{node.lineno}:{''.join(lines[node.lineno - 1 : node.end_lineno])}"

    def nested(self, node: Definition) -> Source:
        """The source of a function that is defined inside this one."""
        return Source(self.file, self._lines, node)

    def locate(self, node: Any) -> Location:
        line, start = node.lineno, node.col_offset
        end = node.end_col_offset if node.end_lineno == line else start + 200
        text = self._lines[line - 1]
        if not text.isascii():
            # The parser counts bytes of UTF-8.
            start, end = (len(text.encode()[:k].decode(errors="ignore")) for k in (start, end))
        return tuple.__new__(Location, (self.file, line, start + 1, end - start))


# Code objects compare by content alone, so each holds a table by file name.
_parsed: WeakKeyDictionary[CodeType, dict[str, Source]] = WeakKeyDictionary()
_remembered: WeakKeyDictionary[FunctionType, list[str]] = WeakKeyDictionary()


# The names of the texts that were given to `function_from_source`, which cannot change.
_own_texts: set[str] = set()


def remember_source(function: FunctionType) -> None:
    """Keeps the function's file as it is now, so that it may be edited before the first launch."""
    _remembered[function] = linecache.getlines(function.__code__.co_filename, function.__globals__)


def find_source(function: FunctionType, trusted: bool = False) -> Source:
    """The function's source. Unless it is `trusted`, it must compile to the function's code."""
    code = function.__code__
    known = _parsed.setdefault(code, {})
    if code.co_filename in known:
        return known[code.co_filename]
    exists = False
    trusted = trusted or (code.co_filename in _own_texts and code.co_name != "<lambda>")
    for lines in _candidates(function):
        exists = exists or bool(lines)
        for node in _definitions(lines, code):
            if trusted or bytecode.compiles_to(node, function):
                known[code.co_filename] = Source(code.co_filename, lines, node)
                return known[code.co_filename]
    name = function.__qualname__
    if exists and not code.co_filename.startswith("<"):
        raise CompileError(
            f"{code.co_filename} has changed since `{name}` was defined, so its source is lost",
            hint="Reload the module or restart Python, or use sp.from_source(text).",
        )
    raise CompileError(f"Python has kept no source for `{name}`", hint=_NO_SOURCE_HINT)


def _candidates(function: FunctionType) -> Iterator[Sequence[str]]:
    """Each text that may be the function's file, the likeliest first."""
    code = function.__code__
    file = code.co_filename
    yield _remembered.get(function) or linecache.getlines(file, function.__globals__)
    linecache.checkcache(file)
    yield linecache.getlines(file, function.__globals__)
    if not file.startswith("<"):
        return
    if sys.version_info >= (3, 13):
        yield getattr(linecache, "_getlines_from_code", lambda _: ())(code)
    if sys.argv[:1] == ["-c"]:
        yield sys.orig_argv[-len(sys.argv)].splitlines(keepends=True)
    if readline := sys.modules.get("readline"):
        # The prompt numbers each statement's lines from 1, and its history has no blank lines.
        count = readline.get_current_history_length()
        history = [f"{readline.get_history_item(k + 1)}\n" for k in range(count)]
        for start in reversed(range(count)):
            if not history[start][0].isspace():
                yield history[start : start + 2000]


def _definitions(lines: Sequence[str], code: CodeType) -> Iterator[Definition]:
    """The definitions that start on the code's first line."""
    first = code.co_firstlineno
    if first > len(lines):
        return
    if code.co_name != "<lambda>" and (node := _parse_own_lines(lines, code)):
        yield node
        return
    try:
        tree = ast.parse("".join(lines))
    except (SyntaxError, ValueError):
        return
    for found in ast.walk(tree):
        if isinstance(found, ast.Lambda) and found.lineno == first:
            yield found
        elif isinstance(found, ast.FunctionDef) and found.name == code.co_name:
            start = found.decorator_list[0].lineno if found.decorator_list else found.lineno
            if start in (first, first + 1):
                yield found


def _parse_own_lines(lines: Sequence[str], code: CodeType) -> ast.FunctionDef | None:
    first = code.co_firstlineno
    indent = lines[first - 1][: -len(lines[first - 1].lstrip()) or None]
    end = max(filter(None, map(itemgetter(2), code.co_lines())), default=first)
    continuation = re.compile(rf"{indent}[\s)\]}}]|\s*(#|$)").match if indent.isspace() else _AT_TOP
    while end < len(lines) and continuation(lines[end]):
        end += 1
    before = "\n" * (first - 2) + "if 1:\n" if indent else "\n" * (first - 1)
    try:
        node = ast.parse(before + "".join(lines[first - 1 : end])).body[0]
    except (SyntaxError, ValueError, IndexError):
        return None
    if isinstance(node, ast.If):
        node = node.body[0]
    return node if isinstance(node, ast.FunctionDef) and node.name == code.co_name else None


_AT_TOP = re.compile(r"[\s)\]}#]").match


def function_from_source(
    text: str, name: str | None = None, namespace: dict[str, Any] | None = None
) -> Any:
    """Runs `text` as a module, and gives its last function or the one named.

    The text sees `namespace`, and `np`, `math` and `sp`.
    """
    text = textwrap.dedent(text.removeprefix("\ufeff").replace("\r\n", "\n"))
    file = f"<source {zlib.crc32(text.encode()):08x}{zlib.crc32(text.encode()[::-1]):08x}>"
    # An entry with no modification time is never dropped as stale.
    linecache.cache[file] = (len(text), None, [f"{line}\n" for line in text.split("\n")], file)
    _own_texts.add(file)
    try:
        code = compile(text, file, "exec", dont_inherit=True)
    except SyntaxError as error:
        raise CompileError(
            error.msg, Location(file, error.lineno or 1, error.offset or 0)
        ) from None
    except (RecursionError, MemoryError):
        raise CompileError("the text nests too deeply for Python's own compiler") from None
    inner = (value for value in code.co_consts if isinstance(value, CodeType))
    names = [c.co_name for c in inner if c.co_flags & CO_NEWLOCALS and c.co_name.isidentifier()]
    if not names or name not in (None, *names):
        wanted = f"function named `{name}`" if name else "function"
        raise CompileError(f"the text defines no {wanted}", hint="Write it with `def`.")
    scope = {
        "__name__": "__kernel__",
        "np": np,
        "math": math,
        "sp": sys.modules["spirula"],
        **(namespace or {}),
    }
    exec(code, scope)
    return scope[name or names[-1]]

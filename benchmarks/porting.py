"""Rewrites a plain kernel in a peer's dialect, so that all run the same source.

A peer gets what a careful user would write for it: float32 literals, and an atomic only where a
work-item updates an element that is not its own.
"""

import ast
import inspect
import itertools
import linecache
import textwrap
from typing import NamedTuple

_serial = itertools.count()


class Dialect(NamedTuple):
    """`calls` renames functions, and `modules` their prefixes. The rest are format strings."""

    calls: dict[str, str]
    modules: dict[str, str]
    atomic: str
    literal: str = "{}"


class _Porter(ast.NodeTransformer):
    def __init__(self, dialect, ids):
        self.dialect = dialect
        self.ids = ids

    def visit_Constant(self, node):
        return (
            _parse(self.dialect.literal.format(node.value)).value
            if type(node.value) is float
            else node
        )

    def visit_Attribute(self, node):
        name = ast.unparse(node)
        module, _, rest = name.partition(".")
        renamed = (
            self.dialect.calls.get(name) or f"{self.dialect.modules.get(module, module)}.{rest}"
        )
        return _parse(renamed).value

    def visit_AugAssign(self, node):
        self.generic_visit(node)
        if not isinstance(node.target, ast.Subscript):
            return node
        target, index, value = node.target, node.target.slice, ast.unparse(node.value)
        if set(self.ids) <= {ast.unparse(part) for part in getattr(index, "elts", [index])}:
            return _parse(
                f"{ast.unparse(target)} = {ast.unparse(ast.BinOp(target, node.op, node.value))}"
            )
        return _parse(
            self.dialect.atomic.format(ast.unparse(target.value), ast.unparse(index), value)
        )


def _parse(text):
    return ast.parse(text).body[0]


def port(function, dialect):
    """The names of the work-item's position, and the rest of the body, indented by 8 spaces."""
    first, *rest = _parse(inspect.getsource(function)).body
    ids = [node.id for node in ast.walk(first.targets[0]) if isinstance(node, ast.Name)]
    body = "\n".join(ast.unparse(_Porter(dialect, ids).visit(statement)) for statement in rest)
    return ids, textwrap.indent(body, " " * 8)


def define(source, names):
    """The function `kernel` in the source, which compilers can look up as if it were in a file."""
    file = f"benchmark_kernel_{next(_serial)}.py"
    linecache.cache[file] = len(source), None, source.splitlines(keepends=True), file
    namespace = {"__name__": __name__, **names}
    exec(compile(source, file, "exec"), namespace)
    return namespace["kernel"]

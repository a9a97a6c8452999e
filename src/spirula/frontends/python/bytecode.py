"""Tells whether a definition is the source of a function, by compiling it and comparing code."""

from __future__ import annotations
import __future__

import ast
import warnings
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

_PLACE: dict[str, Any] = {"lineno": 1, "col_offset": 0}

# Instructions that Python chooses by what surrounds a function, or that only arrange its flow.
_INCIDENTAL = (
    "PUSH_NULL", "NOP", "EXTENDED_ARG", "JUMP", "RESUME", "RETURN", "COPY_FREE_VARS", "MAKE_CELL",
    "NOT_TAKEN", "POP_JUMP", "TO_BOOL", "FOR_ITER",
)  # fmt: skip


def compiles_to(node: ast.FunctionDef | ast.Lambda, function: FunctionType) -> bool:
    code = function.__code__
    # A call through a name that its file imports compiles differently from other method calls.
    scope = function.__globals__
    modules = tuple([name for name in code.co_names if type(scope.get(name)) is ModuleType])
    for imported in dict.fromkeys((modules, ())):
        compiled = _compile(node, code, imported)
        if compiled is None:
            return False
        if _identical(compiled, code):
            return True
    # Test runners rewrite `assert`, and `python -O` drops it.
    asserts = {
        line
        for found in ast.walk(node)
        if isinstance(found, ast.Assert)
        for line in range(found.lineno, (found.end_lineno or found.lineno) + 1)
    }
    assert compiled
    return set(_steps(compiled, asserts)) == set(_steps(code, asserts))


def _compile(
    node: ast.FunctionDef | ast.Lambda, code: CodeType, imported: tuple[str, ...]
) -> CodeType | None:
    """The code of the definition, in surroundings like the function's own."""
    statement: ast.stmt
    if isinstance(node, ast.Lambda):
        statement = ast.Expr(node, **_PLACE)
    else:
        fields: dict[str, Any] = vars(node) | {"decorator_list": []}
        statement = ast.FunctionDef(**fields)
    if code.co_freevars:
        (outer,) = ast.parse(f"def outer({', '.join(code.co_freevars)}): pass").body
        assert isinstance(outer, ast.FunctionDef)
        if code.co_name not in code.co_freevars and code.co_name.isidentifier():
            outer.body = [ast.Global([code.co_name], **_PLACE)]
        outer.body.append(statement)
        statement = outer
    imports = [ast.Import([ast.alias(name, **_PLACE)], **_PLACE) for name in imported]
    flags = code.co_flags & __future__.annotations.compiler_flag
    tree = ast.Module([*imports, statement], [])
    try:
        with warnings.catch_warnings(action="ignore"):
            compiled: CodeType = compile(tree, code.co_filename, "exec", flags, dont_inherit=True)
    except SyntaxError:
        return None
    for _ in range(2 if code.co_freevars else 1):
        compiled = [value for value in compiled.co_consts if isinstance(value, CodeType)][-1]
    return compiled


def _identical(first: CodeType, second: CodeType) -> bool:
    return (
        first.co_code == second.co_code
        and first.co_names == second.co_names
        and first.co_varnames == second.co_varnames
        and first.co_argcount == second.co_argcount
        and all(
            a is b or (_identical(a, b) if type(a) is type(b) is CodeType else repr(a) == repr(b))
            for a, b in zip(first.co_consts, second.co_consts, strict=False)
        )
    )


def _steps(code: CodeType, skipped: set[int]) -> Iterator[tuple[Any, ...]]:
    """What the code computes and where, without the details that vary between equal sources."""
    import dis

    yield code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    line = order = 0
    for instruction in dis.get_instructions(code):
        name, value, place = instruction.opname, instruction.argval, instruction.positions
        if place is None or place.lineno is None or place.lineno in skipped:
            continue
        if isinstance(value, CodeType):
            yield from _steps(value, skipped)
        elif "_FAST" in name:
            # Newer Pythons pair up neighbouring accesses, so their order stands in for a column.
            for variable in value if isinstance(value, tuple) else (value,):
                if place.lineno != line:
                    line, order = place.lineno, 0
                order += 1
                yield line, order, variable
        elif name in ("LOAD_ATTR", "LOAD_METHOD"):
            # A class mangles the private names in its methods.
            yield place.end_lineno, place.end_col_offset, value.rpartition("__")[2]
        elif value is not None and not name.startswith(_INCIDENTAL):
            text = sorted(map(repr, value)) if isinstance(value, frozenset) else value
            yield place.lineno, place.col_offset, name, repr(text)

"""Translates a whole kernel, or one function of the library."""

from __future__ import annotations

import ast
from collections.abc import Callable, Collection, Hashable, Sequence
from types import FunctionType
from typing import Any

import numpy as np

from spirula import ir
from spirula.errors import CompileError
from spirula.frontends.python import (  # noqa: F401 - each registers what it translates
    array_functions,
    attributes,
    calls,
    loops,
    maths,
    patterns,
    printing,
    python_builtins,
    reductions,
    statements,
    updates,
    variables,
    work_items,
)
from spirula.frontends.python.captures import Captures, argument
from spirula.frontends.python.context import Context, Frame, Lessons, Lookup, Retry
from spirula.frontends.python.forms import unify
from spirula.frontends.python.kinds import KINDS
from spirula.frontends.python.outlining import give
from spirula.frontends.python.signature import Description, KernelOptions, Signature
from spirula.frontends.python.source import Source, find_source
from spirula.frontends.python.translation import Translation
from spirula.frontends.python.values import ABSENT, Number
from spirula.ir import op
from spirula.ir.rewrite import rewrite


def translate_kernel(
    function: FunctionType,
    signature: Signature,
    options: KernelOptions,
    lookup: Lookup,
    changing: Collection[Hashable] = (),
    describe: Callable[[Any], Description] | None = None,
) -> Translation:
    """`signature` describes the parameters, and may go on to describe the hidden arguments."""
    source, lessons = find_source(function), Lessons()
    count = function.__code__.co_argcount + function.__code__.co_kwonlyargcount
    while True:
        captures = Captures(changing, signature[count:], describe)
        context, learnt = Context(options, lookup, captures, lessons), len(lessons)
        try:
            _build_entry(context, function, source, signature[:count])
        except Retry:
            continue
        except CompileError:
            if not changing:
                raise
            # A changing number may be needed as a constant, or may guard code that cannot compile.
            changing = ()
            continue
        if len(lessons) == learnt:
            break
    whole = (*signature[:count], *captures.signature)
    key = "\n".join((repr(options), *captures.notes))
    return Translation(context.module, tuple(captures.watched), tuple(captures.hidden), whole, key)


def _build_entry(
    context: Context, function: FunctionType, source: Source, signature: Signature
) -> None:
    options, builder = context.options, context.builder
    context.frame = frame = Frame(source, function, {}, library=False)
    calls.watch_code(context, function, source)
    for name, description in zip(function.__code__.co_varnames, signature, strict=False):
        frame.variables[name] = argument(context, name, description)
    builder.float_flags = ir.FAST * options.fast_math
    context.at(source.node)
    body = source.body
    if isinstance(source.node, ast.Lambda):
        context.evaluate(source.node.body)
        body = []
    with np.errstate(all="ignore"):
        context.run(body)
    if not builder.terminated:
        builder.return_()
    updates.settle(context)
    variables.settle(context)

    entry = ir.Function(source.name, list(context.parameters.values()))
    _finish(context, source, entry)
    entry.entry = ir.Entry()
    entry.entry.rank = options.rank
    entry.entry.independent = options.group is None
    if options.group:
        x, y, z, *_ = (*reversed(options.group), 1, 1)
        entry.entry.group = x, y, z
    context.module.notes["float64"] = list(dict.fromkeys(context.float64))


def _finish(context: Context, source: Source, function: ir.Function) -> None:
    function.location = source.locate(source.node)
    function.blocks.append(context.builder.block)
    function.body.instructions[:0] = context.prologue.block.instructions
    context.module.functions.append(function)
    if context.retyped:
        rewrite(context.module, {op.CopyObject: lambda _, copy: copy.operands[0]})


def translate_function(
    function: FunctionType, arguments: Sequence[Any], lookup: Lookup
) -> ir.Module:
    """A module whose last function is this one, unchecked and exact.

    Each argument that is a dtype becomes a parameter, and any other is a constant.
    """
    source = find_source(function, trusted=True)
    context = Context(KernelOptions(checked=False), lookup, Captures(), Lessons())
    context.builder.float_flags = ir.EXACT
    context.frame = Frame(source, function, {}, library=True)
    parameters: list[ir.Parameter] = []

    def take(type: ir.Type) -> ir.Value:
        parameters.append(ir.Parameter(type))
        return parameters[-1]

    def parameter(dtype: np.dtype[Any]) -> Number:
        kind = KINDS[dtype]
        return Number(kind, take(kind.type), take(kind.type) if kind.category == "c" else None)

    values = [parameter(given) if isinstance(given, np.dtype) else given for given in arguments]
    with np.errstate(all="ignore"):
        result = context.call(function, *values)
    parts = unify(context, [result], ABSENT, "", loosen=True).flatten(context, result)
    made = ir.Function(source.name, parameters)
    give(context.builder, made, parts)
    _finish(context, source, made)
    return context.module

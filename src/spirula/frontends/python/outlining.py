"""Keeps a large helper that is called several times as one IR function."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from spirula import ir
from spirula.frontends.python.context import Context, NeedsConstant
from spirula.frontends.python.forms import Form, is_global, unify
from spirula.frontends.python.source import Source
from spirula.frontends.python.values import ABSENT, Closure, Value
from spirula.ir.rewrite import substitute

# A helper with more statements than this, counting those of its own helpers, is large.
_LARGE = 40
# After this many functions for one helper, constant arguments no longer make new ones.
_MOST_VARIANTS = 3

# A function, the form of its result, and the entry point's values that are passed on to it.
_Outlined = tuple[ir.Function, Form, list[ir.Value]]
Run = Callable[[dict[str, Value]], Value]


class Helper:
    """What is known of a function from its calls so far. A `bound` one must stand at its call."""

    __slots__ = ("source", "defaults", "size", "bound", "functions")

    def __init__(self, source: Source, defaults: dict[str, Value]) -> None:
        self.source = source
        self.defaults = defaults
        self.size = 0
        self.bound = False
        self.functions: dict[Any, _Outlined | None] = {}

    @property
    def is_worth_a_function(self) -> bool:
        return self.size > _LARGE and not self.bound


def call_outlined(
    context: Context, helper: Helper, names: dict[str, Value], run: Run
) -> tuple[Value] | None:
    """The result of the call, or None if the helper cannot be a function for these arguments."""
    if context.frame.library:
        return None
    loosen = len(helper.functions) >= _MOST_VARIANTS
    forms = {name: unify(context, [value], ABSENT, "", loosen) for name, value in names.items()}
    if any(form.key == "unusable" or type(form.model) is Closure for form in forms.values()):
        return None
    key = tuple((name, form.key) for name, form in forms.items())
    if key not in helper.functions:
        helper.functions[key] = None
        helper.functions[key] = _outline(context, helper, forms, run)
    found = helper.functions[key]
    if found is None:
        return None
    function, result, passed_on = found
    builder = context.builder
    operands = [part for name, form in forms.items() for part in form.flatten(context, names[name])]
    call = builder.call(function, operands + passed_on)
    if not isinstance(call.type, ir.Struct):
        return (result.build(lambda _: call),)
    parts = (builder.extract(call, k) for k in range(len(call.type.members)))
    return (result.build(lambda _: next(parts)),)


def _outline(
    context: Context, helper: Helper, forms: dict[str, Form], run: Run
) -> _Outlined | None:
    function = ir.Function(f"{helper.source.name}.{len(context.module.functions)}")
    function.blocks.append(ir.Block())

    def take(type: ir.Type) -> ir.Value:
        function.parameters.append(ir.Parameter(type))
        return function.parameters[-1]

    outer = context.builder, context.frame, context.depth, context.checked, context.statements
    bound = context.bound
    context.builder = ir.Builder(function.body)
    context.builder.location = function.location = outer[0].location
    try:
        value = run({name: form.build(take) for name, form in forms.items()})
        result = unify(context, [value], ABSENT, "")
        parts = result.flatten(context, value)
        if context.bound != bound or result.key == "unusable":
            return None
        if any(isinstance(part.type, ir.Pointer) for part in parts):
            return None
        give(context.builder, function, parts)
    except NeedsConstant:
        return None
    finally:
        context.builder, context.frame, context.depth, context.checked, context.statements = outer
    used = dict.fromkeys(v for instruction in function.instructions() for v in instruction.operands)
    passed_on: list[ir.Value] = [
        v for v in used if isinstance(v, ir.Parameter | ir.Instruction) and is_global(v)
    ]
    substitute(function.blocks, {value: take(value.type) for value in passed_on})
    context.module.functions.append(function)
    return function, result, passed_on


def give(builder: ir.Builder, function: ir.Function, parts: Sequence[ir.Value]) -> None:
    """Ends a function by returning some values: several as a struct."""
    value = parts[0] if parts else None
    if len(parts) > 1:
        value = builder.construct(ir.Struct([part.type for part in parts]), parts)
    function.result = value.type if value else ir.void
    builder.return_(value)

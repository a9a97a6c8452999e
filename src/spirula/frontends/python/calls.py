"""Calls. A helper is translated in place, unless it is large and has been called before."""

from __future__ import annotations

import ast
import functools
import operator
from collections.abc import Sequence
from types import BuiltinFunctionType, FunctionType
from typing import Any

import numpy as np

from spirula import ir
from spirula.errors import CompileError
from spirula.frontends.python import containers, elementwise, updates, variables
from spirula.frontends.python.captures import adopt, is_stable
from spirula.frontends.python.casts import convert
from spirula.frontends.python.context import (
    BUILTINS,
    Context,
    Frame,
    NeedsConstant,
    implements,
    translates,
)
from spirula.frontends.python.expressions import spread
from spirula.frontends.python.merging import Join
from spirula.frontends.python.outlining import Helper, call_outlined
from spirula.frontends.python.source import Source, find_source
from spirula.frontends.python.translation import Capture
from spirula.frontends.python.values import (
    Array,
    Builtin,
    Closure,
    Dynamic,
    Items,
    Method,
    Table,
    Value,
    Vector,
    describe,
    is_static,
    like,
)
from spirula.ir import op

MOST_CALLS = 32

_PURE_MODULES = ("numpy", "math", "cmath", "_operator")
_PURE_BUILTINS = (repr, ord, chr, bin, hex, issubclass, frozenset, callable)
_RANDOM = "Use `sp.random`, whose numbers are the same on every device."
_IMPURE = {
    "random": _RANDOM,
    "numpy.random": _RANDOM,
    "time": "Read the clock outside the kernel, and pass it as an argument.",
}


def is_library(function: FunctionType) -> bool:
    return (function.__module__ or "").startswith("spirula.")


@translates(ast.Call)
def _call(context: Context, node: ast.Call) -> Value:
    function = context.evaluate(node.func)
    is_helper = type(function) is FunctionType and function not in BUILTINS
    arguments = spread(context, node.args, optional=is_helper)
    keywords: dict[str, Value] = {}
    for keyword in node.keywords:
        value = context.evaluate(keyword.value, optional=is_helper)
        keywords |= {keyword.arg: value} if keyword.arg else containers.keywords_of(context, value)
    return variables.made_by(context, node, call(context, function, *arguments, **keywords))


@implements(operator.call)
def call(context: Context, function: Value, /, *arguments: Value, **keywords: Value) -> Value:
    while type(function) is Method:
        function, arguments = function.function, (function.owner, *arguments)
    if type(function) is Closure:
        names = bind(context, function.source, arguments, keywords, function.defaults)
        frame = Frame(function.source, function.frame.function, names, function.frame.library)
        frame.enclosing = function.frame
        return inline(context, frame)
    if type(function) is Builtin:
        handler = function.handler
    elif isinstance(function, Dynamic | tuple) or not callable(function):
        hint = "Index it with square brackets." if isinstance(function, Array | tuple) else ""
        raise context.error(f"{describe(function)} cannot be called", hint)
    elif type(function).__hash__ is not None and function in BUILTINS:
        handler = BUILTINS[function]
    else:
        return _call_other(context, function, arguments, keywords)
    try:
        return handler(context, *arguments, **keywords)
    except TypeError as error:
        if error.__traceback__ and error.__traceback__.tb_next:
            raise
        raise _wrong_arguments(context, function, handler) from None


def _wrong_arguments(context: Context, function: Any, handler: Any) -> CompileError:
    import inspect

    parameters = list(inspect.signature(handler).parameters.values())[1:]
    shown = inspect.Signature([p.replace(annotation=p.empty) for p in parameters])
    name = getattr(function, "__name__", "the method").lstrip("_")
    return context.error(
        f"`{name}` does not take these arguments", f"In a kernel it is `{name}{shown}`."
    )


def _call_other(
    context: Context, function: Any, arguments: Sequence[Value], keywords: dict[str, Value]
) -> Value:
    if isinstance(getattr(function, "__self__", None), np.ufunc) and function.__name__ == "at":
        return updates.update_at(context, function.__self__, *arguments)
    if isinstance(function, np.ufunc):
        if keywords or len(arguments) != function.nin:
            raise context.error(
                f"`np.{function.__name__}` takes {function.nin} arguments here, and no keywords",
                "Assign its result, and convert it with a call such as `np.float32(...)`.",
            )
        return elementwise.apply(context, function, *arguments, python=False)
    if isinstance(function, type):
        if function in context.types.of_class:
            return _make_scalar(context, function, *arguments)
        if issubclass(function, tuple) and hasattr(function, "_fields"):
            return _make_named_tuple(context, function, arguments, keywords)
    owner = getattr(function, "__self__", None)
    module = getattr(function, "__module__", None) or type(owner).__module__
    if hint := _IMPURE.get(".".join(module.lstrip("_").split(".")[:2])):
        raise context.error(f"`{function.__name__}` cannot be called in a kernel", hint)
    if module.partition(".")[0] in _PURE_MODULES or function in _PURE_BUILTINS:
        from spirula.frontends.python import prelude

        if function in prelude.STANDS_FOR:
            return _call_helper(context, prelude.STANDS_FOR[function], arguments, keywords)
        return _evaluate(context, function, arguments, keywords)
    if type(function) is BuiltinFunctionType and (context.is_scalar(owner) or type(owner) is str):
        return _evaluate(context, function, arguments, keywords)
    if type(function) is FunctionType:
        return _call_helper(context, function, arguments, keywords)
    return _call_object(context, function, arguments, keywords)


def _call_object(
    context: Context, function: Any, arguments: Sequence[Value], keywords: dict[str, Value]
) -> Value:
    """Calls the function that another callable stands for."""
    take = functools.partial(_attribute, context, function)
    if isinstance(function, functools.partial):
        given = {
            k: context.captures.take(context, Capture(k, function.keywords, f"{{}}[{k!r}]", v))
            for k, v in function.keywords.items()
        }
        return call(context, take("func"), *take("args"), *arguments, **given | keywords)
    if hasattr(function, "__wrapped__"):
        return call(context, take("__wrapped__"), *arguments, **keywords)
    if (
        not isinstance(function, type)
        and not is_stable(function)
        and hasattr(function.__call__, "__func__")
    ):
        return call(context, take("__call__"), *arguments, **keywords)
    name = getattr(function, "__name__", type(function).__name__)
    hint = "Call it outside the kernel, and pass the result in."
    if isinstance(function, type) and not is_stable(function):
        hint = "Make the class a `typing.NamedTuple`."
    raise context.error(f"`{name}` cannot be called in a kernel", hint)


def _attribute(context: Context, owner: Any, name: str) -> Value:
    return context.captures.take(
        context, Capture(name, owner, f"{{}}.{name}", getattr(owner, name))
    )


def _make_scalar(context: Context, cls: type, value: Value = 0, *rest: Value) -> Value:
    kind = context.types.of_class[cls]
    if rest and kind.category == "c":
        return convert(context, context.call(complex, value, *rest), kind)
    if rest:
        raise context.error(f"`{kind}` takes one argument")
    if isinstance(value, str):
        return _evaluate(context, cls, [value], {})
    return elementwise.each(context, lambda item: convert(context, item, kind), value)


def _make_named_tuple(
    context: Context, cls: Any, arguments: Sequence[Value], keywords: dict[str, Value]
) -> Value:
    defaults = {name: adopt(context, value) for name, value in cls._field_defaults.items()}
    context.captures.note(cls.__name__, (cls._fields, tuple(cls._field_defaults.values())))
    omitted = {name: defaults[name] for name in cls._fields[len(arguments) :] if name in defaults}
    try:
        return cls(*arguments, **omitted | keywords)
    except TypeError as error:
        raise context.error(str(error).replace(".__new__", "")) from None


def _evaluate(
    context: Context, function: Any, arguments: Sequence[Value], keywords: dict[str, Value]
) -> Value:
    """Calls a function of constants now."""

    def constant(value: Value) -> Any:
        if type(value) is Vector and is_static(tuple(value.items.flat)):
            return value.items.astype(value.dtype)
        if isinstance(value, tuple):
            items = [constant(item) for item in value]
            return items if isinstance(value, Items) else like(value, items)
        if not is_static(value):
            raise context.error(
                f"`{function.__name__}` can be called in a kernel only with constants",
                "Write it with loops and arithmetic, or compute it outside the kernel.",
                NeedsConstant,
            )
        return value

    positional, named = map(constant, arguments), {k: constant(v) for k, v in keywords.items()}
    try:
        result = function(*positional, **named)
    except (ArithmeticError, ValueError, TypeError, LookupError) as error:
        raise context.error(f"`{function.__name__}` fails: {error}") from None
    if result is None:
        raise context.error(f"`{function.__name__}` cannot be called in a kernel")
    if isinstance(result, np.ndarray) and result.size > 4096:
        raise context.error("this array is too long to make in a kernel", "Make it a global.")
    return adopt(context, result)


def parameter_names(source: Source) -> list[str]:
    spec = source.node.args
    return [parameter.arg for parameter in (*spec.posonlyargs, *spec.args)]


def bind(
    context: Context,
    source: Source,
    arguments: Sequence[Value],
    keywords: dict[str, Value],
    defaults: dict[str, Value],
) -> dict[str, Value]:
    """The variables with which a call starts."""
    spec, names = source.node.args, parameter_names(source)
    bound = dict(zip(names, arguments, strict=False))
    everyone = names + [parameter.arg for parameter in spec.kwonlyargs]
    problem = ""
    if spec.vararg:
        bound[spec.vararg.arg] = tuple(arguments[len(names) :])
    elif len(arguments) > len(names):
        problem = f"takes {len(names)} arguments, but {len(arguments)} are given"
    if spec.kwarg:
        extra = {name: keywords[name] for name in keywords if name not in everyone}
        keywords = {name: keywords[name] for name in keywords if name in everyone}
        bound[spec.kwarg.arg] = Table(extra)
    for name in keywords:
        if name in bound or name not in everyone[len(spec.posonlyargs) :]:
            problem = f"gets `{name}` twice" if name in bound else f"has no parameter `{name}`"
    bound = defaults | keywords | bound
    if missing := [name for name in everyone if name not in bound]:
        problem = problem or f"needs an argument for `{missing[0]}`"
    if problem:
        raise context.error(
            f"`{source.name}` {problem}", f"It is `{source.name}({ast.unparse(spec)})`."
        )
    return bound


def _call_helper(
    context: Context, function: FunctionType, arguments: Sequence[Value], keywords: dict[str, Value]
) -> Value:
    helper: Helper | None = context.helpers.get(function)
    if helper is None:
        helper = context.helpers[function] = _load_helper(context, function)
    names = bind(context, helper.source, arguments, keywords, helper.defaults)

    def run(given: dict[str, Value]) -> Value:
        return inline(context, Frame(helper.source, function, given, is_library(function)))

    if helper.is_worth_a_function and (found := call_outlined(context, helper, names, run)):
        return found[0]
    statements, bound = context.statements, context.bound
    result = run(names)
    helper.size = context.statements - statements
    helper.bound = helper.bound or context.bound != bound
    return result


def _load_helper(context: Context, function: FunctionType) -> Helper:
    library = is_library(function)
    try:
        source = find_source(function, trusted=library)
    except CompileError as error:
        raise context.error(error.message, error.hint) from None
    if not library:
        watch_code(context, function, source)
    defaults = {}
    if function.__defaults__:
        values = _attribute(context, function, "__defaults__")
        defaults = dict(zip(reversed(parameter_names(source)), reversed(values), strict=False))
    for name, value in (function.__kwdefaults__ or {}).items():
        capture = Capture(name, function, f"{{}}.__kwdefaults__[{name!r}]", value)
        defaults[name] = context.captures.take(context, capture)
    return Helper(source, defaults)


def watch_code(context: Context, function: FunctionType, source: Source) -> None:
    context.captures.watch(Capture(source.name, function, "{}.__code__", function.__code__))
    context.captures.notes.append(source.digest)


def inline(context: Context, frame: Frame) -> Value:
    """Translates a call's body here, and gives its result."""
    builder, caller = context.builder, context.frame
    if len(caller.path) >= 2 * MOST_CALLS:
        recursive = any(statement in frame.source.liveness.after for statement in caller.path[1::2])
        raise context.error(
            f"`{frame.source.name}` is recursive"
            if recursive
            else f"calls nest more than {MOST_CALLS} deep",
            "Write it as a loop, with a stack in `sp.local` if it needs one.",
        )
    frame.caller = caller
    frame.located = not frame.library or (caller.library and caller.located)
    # Library code has no locations of its own to tell its calls apart.
    frame.path = (*caller.path, builder.location, frame if frame.library else caller.statement)
    outer = context.checked, builder.float_flags
    exact = (frame.function.__module__ or "").startswith("spirula.library")
    context.checked = context.options.checked and not exact
    builder.float_flags = ir.EXACT if exact else ir.FAST * context.options.fast_math
    context.frame = frame
    for name, value in frame.variables.items():
        variables.bind(context, name, value)
    result = run_body(context)
    context.frame = caller
    context.checked, builder.float_flags = outer
    if builder.terminated:
        raise context.error(f"`{frame.source.name}` never returns", "Give its loop a way out.")
    return result


def run_body(context: Context) -> Value:
    """Translates the current frame's function, and gives what it returns."""
    frame, builder = context.frame, context.builder
    body, returns = frame.source.body, frame.source.liveness.returns
    last = body[-1]
    if returns == 0:
        return context.run(body)
    if returns == 1 and isinstance(last, ast.Return):
        context.run(body[:-1])
        frame.statement = last
        context.statements += 1
        return context.evaluate(last.value, True) if last.value and not builder.terminated else None
    frame.returns = join = Join(context, builder.begin(op.Scope), ())
    join.what = f"the result of `{frame.source.name}`"
    join.enter()
    context.run(body)
    join.close()
    return join.finish()


@translates(ast.Lambda)
def closure(context: Context, node: ast.Lambda | ast.FunctionDef) -> Closure:
    source, spec = context.frame.source.nested(node), node.args
    pairs = [
        *zip(reversed(parameter_names(source)), reversed(spec.defaults), strict=False),
        *zip((parameter.arg for parameter in spec.kwonlyargs), spec.kw_defaults, strict=True),
    ]
    return Closure(source, context.frame, {k: context.evaluate(v) for k, v in pairs if v})


@translates(ast.FunctionDef)
def _define(context: Context, node: ast.FunctionDef) -> None:
    function: Value = closure(context, node)
    for decorator in reversed(node.decorator_list):
        function = call(context, context.evaluate(decorator), function)
    context.frame.variables[node.name] = function

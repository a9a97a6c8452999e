"""`print`, `assert` and `raise`: text that the host formats from the values reported."""

from __future__ import annotations

import ast
import builtins
from collections.abc import Iterable, Sequence

from spirula import ir
from spirula.frontends.python import elementwise, series, views
from spirula.frontends.python.attributes import part
from spirula.frontends.python.context import Context, escape, implements, translates
from spirula.frontends.python.expressions import condition
from spirula.frontends.python.merging import choose
from spirula.frontends.python.values import (
    Array,
    Dynamic,
    Items,
    Number,
    Value,
    View,
    describe,
    is_static,
)
from spirula.ir import op
from spirula.ir.interface import REPORT_VALUES


class Text(Dynamic):
    """A string with numbers in it: a `str.format` template, and its values."""

    __slots__ = ("template", "values")

    def __init__(self, template: str, values: Sequence[Number] = ()) -> None:
        self.template = template
        self.values = values


def _joined(texts: Iterable[Text], separator: str = "", around: str = "{}") -> Text:
    parts = list(texts)
    before, after = around.split("{}")
    template = escape(separator).join(text.template for text in parts)
    return Text(before + template + after, [value for text in parts for value in text.values])


def _text(context: Context, value: Value, specification: str = "", nested: bool = False) -> Text:
    """`format(value, specification)`. Numbers within tuples show as they do by themselves."""
    if isinstance(value, Text):
        return value
    if isinstance(value, Number) or is_static(value):
        example = value.kind.cls(0) if isinstance(value, Number) else value
        try:
            shown = format(example, specification) if specification else str(example)
        except (TypeError, ValueError) as error:
            raise context.error(f"{describe(value)} cannot be formatted so: {error}") from None
        if not isinstance(value, Number):
            return Text(escape(repr(value) if nested and isinstance(value, str) else shown))
        if value.imag is None:
            return Text(f"{{:{specification}}}", [value])
        template = f"{{:{specification or 'g'}}}{{:+{specification.lstrip('+') or 'g'}}}j"
        parts = [part(context, value, which) for which in range(2)]
        return Text(template if specification else f"({template})", parts)
    if isinstance(value, View) and not value.shape:
        fields = (views.field(context, value, name) for name in value.dtype.names or ())
        value = tuple(views.read(context, field) for field in fields) or views.load(context, value)
        return _text(context, value)
    if isinstance(value, Array):
        if not elementwise.settled(context, value).small:
            raise context.error("this array is too long to print", "Print its elements in a loop.")
        return _joined(
            (_text(context, row) for row in series.items_of(context, value)), " ", "[{}]"
        )
    if not isinstance(value, tuple):
        raise context.error(f"{describe(value)} cannot be printed")
    texts = [_text(context, item, nested=True) for item in value]
    if names := getattr(value, "_fields", ()):
        named = (
            _joined([text], "", f"{name}={{}}") for name, text in zip(names, texts, strict=True)
        )
        return _joined(named, ", ", f"{type(value).__name__}({{}})")
    return _joined(
        texts, ", ", "[{}]" if isinstance(value, Items) else "({})" if texts[1:] else "({},)"
    )


@translates(ast.JoinedStr)
def _f_string(context: Context, node: ast.JoinedStr) -> Value:
    text = _joined(_text(context, context.evaluate(piece)) for piece in node.values)
    return text if text.values else text.template.format()


@translates(ast.FormattedValue)
def _formatted(context: Context, node: ast.FormattedValue) -> Value:
    value = context.evaluate(node.value)
    specification = context.evaluate(node.format_spec) if node.format_spec else ""
    if not isinstance(specification, str):
        raise context.error("a format must be known when the kernel is compiled")
    if node.conversion == ord("r") and isinstance(value, Number) and not value.kind.weak:
        return _text(context, value) if value.imag else Text(f"{{!r:{specification}}}", [value])
    if node.conversion == ord("r") and is_static(value):
        value = repr(value)
    return _text(context, value, specification)


@implements(str, format)
def _format(context: Context, value: Value = "", specification: str = "", /) -> Value:
    text = _text(context, value, specification)
    return text if text.values else text.template.format()


@implements(print)
def _print(
    context: Context, *values: Value, sep: Value = " ", end: Value = "\n", flush: Value = False
) -> None:
    if not isinstance(sep, str | None) or not isinstance(end, str | None):
        raise context.error("`sep` and `end` must be constant strings")
    line = _joined((_text(context, value) for value in values), " " if sep is None else sep)
    site = context.site("print", line.template + escape("\n" if end is None else end), line.values)
    context.builder.append(op.Print, ir.void, tuple(v.value for v in line.values), (site,))


def _fail(context: Context, holds: ir.Value, kind: str, text: Text) -> None:
    if len(text.values) > REPORT_VALUES:
        raise context.error(f"a message can show at most {REPORT_VALUES} numbers")
    operands = (holds, *(value.value for value in text.values))
    site = context.site(kind, text.template, text.values)
    context.builder.append(op.Check, ir.void, operands, (site,))


@translates(ast.Assert)
def _assert(context: Context, node: ast.Assert) -> None:
    if not context.options.checked:
        return
    holds, message = condition(context, node.test), node.msg
    if holds is ir.true:
        return
    if message is None or isinstance(message, ast.Constant):
        shown = str(message.value) if message else f"assert {ast.unparse(node.test)}"
        _fail(context, holds, "AssertionError", Text(escape(shown)))
        return

    def report() -> None:
        _fail(context, ir.false, "AssertionError", _text(context, context.evaluate(message)))

    choose(context, holds, lambda: None, report)


@translates(ast.Raise)
def _raise(context: Context, node: ast.Raise) -> None:
    made = node.exc if isinstance(node.exc, ast.Call) else None
    cls = node.exc and context.evaluate(made.func if made else node.exc)
    name = getattr(cls, "__name__", "")
    if getattr(builtins, name, None) is not cls or not issubclass(cls or object, Exception):
        raise context.error(
            "a kernel can raise only Python's built-in exceptions",
            'Write `raise ValueError("...")`.',
        )
    if context.options.checked:
        texts = (_text(context, context.evaluate(given)) for given in (made.args if made else ()))
        _fail(context, ir.false, name, _joined(texts, ", "))

"""Operators, conditions and displays."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from functools import partial, reduce

import numpy as np

from spirula import ir
from spirula.frontends.python import series, variables
from spirula.frontends.python.arithmetic import OPERATORS, operate, operate_directly
from spirula.frontends.python.casts import constant_int, raised, truth
from spirula.frontends.python.context import MOST_UNROLLED, Context, translates
from spirula.frontends.python.elementwise import apply
from spirula.frontends.python.kinds import BOOL
from spirula.frontends.python.merging import choose
from spirula.frontends.python.values import (
    Array,
    Dynamic,
    Items,
    Maybe,
    Series,
    Value,
    describe,
    is_static,
    like,
)
from spirula.ir import op

UFUNCS: dict[type, np.ufunc] = {
    ast.Add: np.add, ast.Sub: np.subtract, ast.Mult: np.multiply, ast.Div: np.divide,
    ast.FloorDiv: np.floor_divide, ast.Mod: np.remainder, ast.Pow: np.power,
    ast.LShift: np.left_shift, ast.RShift: np.right_shift, ast.BitAnd: np.bitwise_and,
    ast.BitOr: np.bitwise_or, ast.BitXor: np.bitwise_xor, ast.MatMult: np.matmul,
    ast.USub: np.negative, ast.UAdd: np.positive, ast.Invert: np.invert,
    ast.Eq: np.equal, ast.NotEq: np.not_equal, ast.Lt: np.less, ast.LtE: np.less_equal,
    ast.Gt: np.greater, ast.GtE: np.greater_equal,
}  # fmt: skip


@translates(ast.Constant)
def _constant(context: Context, node: ast.Constant) -> Value:
    return node.value


def spread(context: Context, nodes: Sequence[ast.expr], optional: bool = False) -> list[Value]:
    """The values of expressions, with each starred one's items in its place."""
    values = []
    for node in nodes:
        if type(node) is ast.Starred:
            values += series.items_of(context, context.evaluate(node.value))
        else:
            values.append(context.evaluate(node, optional))
    return values


@translates(ast.Tuple)
def _tuple(context: Context, node: ast.Tuple) -> Value:
    statement = context.frame.statement
    return tuple(spread(context, node.elts, optional=getattr(statement, "value", None) is node))


@translates(ast.List)
def _list(context: Context, node: ast.List) -> Value:
    return Items(spread(context, node.elts))


@translates(ast.Set)
def _set(context: Context, node: ast.Set) -> Value:
    items = tuple(spread(context, node.elts))
    if not is_static(items):
        raise context.error("a set can hold only constants in a kernel", "Use a tuple.")
    return frozenset(items)


@translates(ast.NamedExpr)
def _named(context: Context, node: ast.NamedExpr) -> Value:
    value = context.evaluate(node.value, optional=True)
    variables.bind(context, node.target.id, value)
    return value


@translates(ast.BinOp)
def _binary(context: Context, node: ast.BinOp) -> Value:
    # A long sum leans to the left, and is followed by a loop.
    chain = [node]
    while type(chain[-1].left) is ast.BinOp:
        chain.append(chain[-1].left)
    value = context.evaluate(chain[-1].left)
    for link in reversed(chain):
        right = context.evaluate(link.right)
        if len(chain) > 1:
            context.at(link)
        value = binary(context, UFUNCS[type(link.op)], value, right)
    return variables.made_by(context, node, value)


def binary(context: Context, ufunc: np.ufunc, left: Value, right: Value) -> Value:
    """An operator on any two values."""
    if direct := operate_directly(context, ufunc, left, right):
        return direct
    if context.is_scalar(left) and context.is_scalar(right) and ufunc is not np.matmul:
        return operate(context, ufunc, left, right)
    for owner, other, prefix in ((left, right, ""), (right, left, "r")):
        name = f"__{prefix}{_method_name(ufunc)}__"
        if isinstance(owner, tuple) and hasattr(
            method := getattr(type(owner), name, None), "__code__"
        ):
            return context.call(method, owner, other)
    if ufunc is np.matmul:
        return context.call(np.matmul, left, right)
    if isinstance(left, Array) or isinstance(right, Array):
        return apply(context, ufunc, left, right)
    if isinstance(left, tuple) or isinstance(right, tuple):
        return _on_tuples(context, ufunc, left, right)
    if is_static(left) and is_static(right):
        try:
            return OPERATORS[ufunc][1](left, right)
        except (TypeError, ValueError) as error:
            raise context.error(str(error)) from None
    return operate(context, ufunc, left, right)


def _method_name(ufunc: np.ufunc) -> str:
    return OPERATORS[ufunc][1].__name__.rstrip("_") if ufunc in OPERATORS else ufunc.__name__


def _on_tuples(context: Context, ufunc: np.ufunc, left: Value, right: Value) -> Value:
    both = isinstance(left, tuple) and isinstance(right, tuple)
    model = Items() if isinstance(left, Items) or isinstance(right, Items) else ()
    if ufunc is np.add and both:
        return like(model, (*left, *right))
    items, count = (left, right) if isinstance(left, tuple) else (right, left)
    if ufunc is np.multiply and context.is_scalar(count) and context.kind_of(count).integer:
        repeats = constant_int(context, count, "the number of repeats")
        if repeats * len(items) > MOST_UNROLLED:
            raise context.error(f"a tuple may have at most {MOST_UNROLLED} items", "Use sp.local.")
        return like(model, tuple(items) * repeats)
    if ufunc in (np.equal, np.not_equal):
        equal: ir.Value = ir.true if both and len(left) == len(right) else ir.false
        for pair in zip(left, right, strict=True) if equal is ir.true else ():
            same = truth(context, binary(context, np.equal, *pair))
            equal = context.builder.binary(op.LogicalAnd, equal, same)
        return raised(
            equal if ufunc is np.equal else context.builder.unary(op.LogicalNot, equal), BOOL
        )
    if both and ufunc in (np.less, np.less_equal, np.greater, np.greater_equal):
        result = truth(context, OPERATORS[ufunc][1](len(left), len(right)))
        for pair in reversed(list(zip(left, right, strict=False))):
            same, order = (truth(context, binary(context, f, *pair)) for f in (np.equal, ufunc))
            result = context.builder.select(same, result, order)
        return raised(result, BOOL)
    raise context.error(
        f"`{OPERATORS[ufunc][0]}` is not defined for {describe(left)} and {describe(right)}",
        "For arithmetic on each item, make a vector with `np.array(...)`.",
    )


@translates(ast.UnaryOp)
def _unary(context: Context, node: ast.UnaryOp) -> Value:
    if type(node.op) is ast.Not:
        return raised(condition(context, node), BOOL)
    ufunc, value = UFUNCS[type(node.op)], context.evaluate(node.operand)
    if not isinstance(value, tuple):
        return variables.made_by(context, node, apply(context, ufunc, value))
    method = getattr(type(value), f"__{_method_name(ufunc)}__", None)
    return context.call(method, value) if method else operate(context, ufunc, value)


def condition(context: Context, node: ast.expr) -> ir.Value:
    """An expression's truth. Unlike its value, that has one type whatever `and` and `or` join."""
    if type(node) is ast.UnaryOp and type(node.op) is ast.Not:
        return context.builder.unary(op.LogicalNot, condition(context, node.operand))
    if type(node) is not ast.BoolOp:
        return truth(context, context.evaluate(node, optional=True))
    holds = condition(context, node.values[0])
    for operand in node.values[1:]:

        def more(operand: ast.expr = operand) -> Value:
            return raised(condition(context, operand), BOOL)

        branches = (more, lambda: False) if type(node.op) is ast.And else (lambda: True, more)
        holds = truth(context, choose(context, holds, *branches))
    return holds


@translates(ast.BoolOp)
def _boolean(context: Context, node: ast.BoolOp) -> Value:
    def combine(value: Value, operand: ast.expr) -> Value:
        kept = value.value if type(value) is Maybe and type(node.op) is ast.Or else value
        more = partial(context.evaluate, operand, True)
        if type(node.op) is ast.And:
            return choose(context, truth(context, value), more, lambda: kept)
        return choose(context, truth(context, value), lambda: kept, more)

    return reduce(combine, node.values[1:], context.evaluate(node.values[0], True))


@translates(ast.IfExp)
def _conditional(context: Context, node: ast.IfExp) -> Value:
    yes, no = (partial(context.evaluate, branch, True) for branch in (node.body, node.orelse))
    return choose(context, condition(context, node.test), yes, no)


@translates(ast.Compare)
def _comparison(context: Context, node: ast.Compare) -> Value:
    of_none = getattr(node.comparators[0], "value", ...) is None

    def from_link(k: int, left: Value) -> Value:
        right = context.evaluate(node.comparators[k])
        result = compare(context, type(node.ops[k]), left, right)
        if k + 1 == len(node.ops):
            return result
        return choose(
            context, truth(context, result), lambda: from_link(k + 1, right), lambda: result
        )

    return variables.made_by(context, node, from_link(0, context.evaluate(node.left, of_none)))


def compare(context: Context, kind: type, left: Value, right: Value) -> Value:
    if kind in (ast.In, ast.NotIn):
        found = _contains(context, right, left)
        return raised(
            found if kind is ast.In else context.builder.unary(op.LogicalNot, found), BOOL
        )
    if type(left) is Maybe and kind in (ast.Is, ast.IsNot, ast.Eq, ast.NotEq):
        missing = context.builder.unary(op.LogicalNot, left.flag)
        return raised(missing if kind in (ast.Is, ast.Eq) else left.flag, BOOL)
    if kind in (ast.Is, ast.IsNot):
        dynamic = isinstance(left, Dynamic) or isinstance(right, Dynamic)
        if dynamic and left is not None and right is not None:
            raise context.error("`is` can compare a kernel's values only with None", "Use `==`.")
        return (left is right) == (kind is ast.Is)
    if kind in (ast.Eq, ast.NotEq) and (left is None or right is None):
        return (left is right) == (kind is ast.Eq)
    return binary(context, UFUNCS[kind], left, right)


def _contains(context: Context, container: Value, item: Value) -> ir.Value:
    builder = context.builder
    if (type(container) is type(item) is str) or (isinstance(container, range) and is_static(item)):
        return truth(context, item in container)
    if isinstance(container, Array):
        return truth(context, context.call(np.any, apply(context, np.equal, container, item)))
    if isinstance(container, range):
        container = series.as_series(context, container)
    if isinstance(container, Series) and container.steps and isinstance(container.steps[2], int):
        start, stop, step = container.steps
        low, high = (np.greater_equal, np.less) if step > 0 else (np.less_equal, np.greater)
        tests = [operate(context, low, item, start), operate(context, high, item, stop)]
        if abs(step) != 1 or not context.kind_of(item).integer:
            rest = operate(context, np.remainder, operate(context, np.subtract, item, start), step)
            tests.append(operate(context, np.equal, rest, 0))
        return reduce(partial(builder.binary, op.LogicalAnd), [truth(context, t) for t in tests])
    if isinstance(container, frozenset):
        container = tuple(sorted(container, key=repr))
    found: ir.Value = ir.false
    for other in series.items_of(context, container):
        found = builder.binary(
            op.LogicalOr, found, truth(context, compare(context, ast.Eq, item, other))
        )
    return found

"""Turns matrix arithmetic into arithmetic on columns.

Values of matrix type remain, but are only built, taken apart, loaded, stored and passed on.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial, reduce

from spirula import ir
from spirula.ir import glsl, op
from spirula.ir.rewrite import Rule, rewrite

Grid = Sequence[Sequence[ir.Value]]


def lower_matrices(module: ir.Module) -> None:
    rewrite(module, _RULES)


def _parts(builder: ir.Builder, value: ir.Value) -> list[ir.Value]:
    assert isinstance(value.type, ir.Matrix | ir.Vector)
    return [builder.extract(value, index) for index in range(value.type.count)]


def _elements(builder: ir.Builder, matrix: ir.Value) -> Grid:
    return [_parts(builder, column) for column in _parts(builder, matrix)]


def _assemble(builder: ir.Builder, type: ir.Type, columns: Grid) -> ir.Value:
    return builder.construct(type, [builder.construct(type.member(0), part) for part in columns])


def _scale(builder: ir.Builder, vector: ir.Value, factor: ir.Value) -> ir.Value:
    factors = builder.construct(vector.type, [factor] * vector.type.lanes)
    return builder.binary(op.FMul, vector, factors)


def _sum(builder: ir.Builder, terms: Sequence[ir.Value]) -> ir.Value:
    return reduce(partial(builder.binary, op.FAdd), terms)


def _apply(builder: ir.Builder, matrix: ir.Value, vector: ir.Value) -> ir.Value:
    pairs = zip(_parts(builder, matrix), _parts(builder, vector), strict=True)
    return _sum(builder, [_scale(builder, column, factor) for column, factor in pairs])


def _times_scalar(builder: ir.Builder, product: ir.Instruction) -> ir.Value:
    matrix, factor = product.operands
    columns = [_scale(builder, column, factor) for column in _parts(builder, matrix)]
    return builder.construct(product.type, columns)


def _vector_times(builder: ir.Builder, product: ir.Instruction) -> ir.Value:
    vector, matrix = product.operands
    products = [builder.binary(op.FMul, vector, column) for column in _parts(builder, matrix)]
    return builder.construct(product.type, [_sum(builder, _parts(builder, p)) for p in products])


def _times_matrix(builder: ir.Builder, product: ir.Instruction) -> ir.Value:
    left, right = product.operands
    columns = [_apply(builder, left, column) for column in _parts(builder, right)]
    return builder.construct(product.type, columns)


def _outer_product(builder: ir.Builder, product: ir.Instruction) -> ir.Value:
    column, row = product.operands
    columns = [_scale(builder, column, factor) for factor in _parts(builder, row)]
    return builder.construct(product.type, columns)


def _transpose(builder: ir.Builder, transpose: ir.Instruction) -> ir.Value:
    rows = list(zip(*_elements(builder, transpose.operands[0]), strict=True))
    return _assemble(builder, transpose.type, rows)


def _minor(grid: Grid, column: int, row: int) -> Grid:
    return [[*part[:row], *part[row + 1 :]] for index, part in enumerate(grid) if index != column]


def _determinant(builder: ir.Builder, grid: Grid) -> ir.Value:
    """Expansion along the first column. The builder shares the minors that repeat."""
    if len(grid) == 1:
        return grid[0][0]
    total = None
    for row, element in enumerate(grid[0]):
        term = builder.binary(op.FMul, element, _determinant(builder, _minor(grid, 0, row)))
        total = builder.binary(op.FSub if row % 2 else op.FAdd, total, term) if total else term
    assert total
    return total


def _inverse(builder: ir.Builder, inverse: ir.Instruction) -> ir.Value:
    grid = _elements(builder, inverse.operands[0])
    determinant = _determinant(builder, grid)
    scale = builder.binary(op.FDiv, ir.constant(determinant.type, 1), determinant)
    scales, axis = (scale, builder.unary(op.FNegate, scale)), range(len(grid))

    def element(column: int, row: int) -> ir.Value:
        cofactor = _determinant(builder, _minor(grid, row, column))
        return builder.binary(op.FMul, cofactor, scales[(column + row) % 2])

    return _assemble(builder, inverse.type, [[element(c, r) for r in axis] for c in axis])


def _of_matrices(rule: Rule) -> Rule:
    """Cooperative matrices share an opcode with these, and are left alone."""
    return lambda builder, found: (
        found if isinstance(found.type, ir.Opaque) else rule(builder, found)
    )


_RULES: dict[int, Rule] = {
    op.MatrixTimesScalar: _of_matrices(_times_scalar),
    op.MatrixTimesVector: lambda builder, product: _apply(builder, *product.operands),
    op.VectorTimesMatrix: _vector_times,
    op.MatrixTimesMatrix: _times_matrix,
    op.OuterProduct: _outer_product,
    op.Transpose: _transpose,
    glsl.Determinant: lambda b, found: _determinant(b, _elements(b, found.operands[0])),
    glsl.MatrixInverse: _inverse,
}

"""Integer values as exact polynomials over *atoms*: host values, positions and opaque values.

A polynomial maps each monomial, a sorted tuple of atoms, to its coefficient, and is never changed.
Host atoms are negative. The others count up in program order, so that an atom's bounds are in
terms of smaller ones. Only arithmetic flagged `NO_SIGNED_WRAP` is looked through.
"""

from __future__ import annotations

from typing import Any

from spirula import ir
from spirula.ir import op
from spirula.spirv.tables.enums import BuiltIn

Polynomial = dict[tuple[int, ...], int]

ONE: Polynomial = {(): 1}
_MOST_TERMS = 16


def number(value: int) -> Polynomial:
    return {(): value} if value else {}


def add(left: Polynomial, right: Polynomial, factor: int = 1) -> Polynomial:
    """left + factor * right"""
    total = left.copy()
    for monomial, coefficient in right.items():
        if coefficient := total.get(monomial, 0) + factor * coefficient:
            total[monomial] = coefficient
        else:
            total.pop(monomial, None)
    return total


def multiply(left: Polynomial, right: Polynomial) -> Polynomial:
    product: Polynomial = {}
    for first, factor in left.items():
        terms = {tuple(sorted(first + m)): c for m, c in right.items()} if first else right
        product = add(product, terms, factor)
    return product


def split(polynomial: Polynomial, atom: int) -> tuple[Polynomial, Polynomial]:
    """`(k, rest)` such that the polynomial is k * atom + rest, and rest is free of the atom."""
    slope, rest = {}, {}
    for monomial, coefficient in polynomial.items():
        if atom in monomial:
            at = monomial.index(atom)
            slope[monomial[:at] + monomial[at + 1 :]] = coefficient
        else:
            rest[monomial] = coefficient
    return slope, rest


def as_number(polynomial: Polynomial) -> int | None:
    return polynomial.get((), 0) if len(polynomial) == (() in polynomial) else None


def top_atom(polynomial: Polynomial) -> int:
    """The latest atom, which is negative if the host knows the whole value."""
    top = -1
    for monomial in polynomial:
        if monomial and monomial[-1] > top:
            top = monomial[-1]
    return top


def variable_part(polynomial: Polynomial) -> frozenset[tuple[tuple[int, ...], int]]:
    """A key that is equal for polynomials that differ by a constant."""
    return frozenset(term for term in polynomial.items() if term[0])


class Polynomials:
    """The polynomials of one function's values. `define` each instruction in program order."""

    def __init__(self) -> None:
        self.known: dict[ir.Value, Polynomial] = {}
        self.atoms: dict[Any, int] = {}
        # What each atom stands for: a host expression, a built-in with its axis, or a value.
        self.meanings: dict[int, Any] = {}

    @classmethod
    def of_function(cls, function: ir.Function) -> Polynomials:
        table = cls()
        for parameter in function.parameters:
            if source := parameter.decorations.get("host integer"):
                table.known[parameter] = table.atom(source)
        for instruction in function.instructions():
            if isinstance(instruction.type, ir.Int):
                table.define(instruction)
        return table

    def atom(self, meaning: Any) -> Polynomial:
        found = self.atoms.get(meaning)
        if found is None:
            count = len(self.atoms) + 1
            found = self.atoms[meaning] = -count if isinstance(meaning, str) else count
            self.meanings[found] = meaning
        return {(found,): 1}

    def of(self, value: ir.Value) -> Polynomial:
        found = self.known.get(value)
        if found is None:
            found = number(value.value) if isinstance(value, ir.Constant) else self.atom(value)
            self.known[value] = found
        return found

    def define(self, instruction: ir.Instruction) -> Polynomial:
        found = self._expand(instruction)
        if found is None or len(found) > _MOST_TERMS:
            found = self.atom(instruction)
        self.known[instruction] = found
        return found

    def _expand(self, instruction: ir.Instruction) -> Polynomial | None:
        opcode, operands = instruction.opcode, instruction.operands
        if instruction.flags & ir.NO_SIGNED_WRAP:
            first = self.of(operands[0])
            if opcode == op.IMul:
                return multiply(first, self.of(operands[1]))
            if opcode in (op.IAdd, op.ISub):
                return add(first, self.of(operands[1]), 1 if opcode == op.IAdd else -1)
            if opcode == op.SNegate:
                return add({}, first, -1)
            if opcode == op.ShiftLeftLogical and isinstance(operands[1], ir.Constant):
                return add({}, first, 1 << operands[1].value)
        elif opcode == op.BuiltIn:
            kind, axis = instruction.immediates
            return self.atom(f"grid[{axis}]" if kind == BuiltIn.GlobalSize else (kind, axis))
        elif (opcode == op.SConvert and instruction.type.size > operands[0].type.size) or (
            opcode == op.Index and instruction.flags & ir.NO_UNSIGNED_WRAP
        ):
            return self.of(operands[0])
        return None

    def address(self, pointer: ir.Value) -> tuple[ir.Value, Polynomial]:
        """A pointer's root, and its offset in bytes."""
        offset: Polynomial = {}
        while isinstance(pointer, ir.Instruction) and pointer.opcode == op.PtrAdd:
            offset = add(offset, self.of(pointer.operands[1]), pointer.immediates[0])
            pointer = pointer.operands[0]
        return pointer, offset

    def text(self, polynomial: Polynomial) -> str:
        """The host expression for a polynomial of host atoms."""
        terms = []
        for monomial, coefficient in polynomial.items():
            factors = [self.meanings[atom] for atom in monomial]
            terms.append(
                " * ".join(
                    factors if factors and coefficient == 1 else [str(coefficient), *factors]
                )
            )
        return " + ".join(terms) or "0"

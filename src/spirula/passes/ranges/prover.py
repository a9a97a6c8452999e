"""Proves that a polynomial is at least zero, by eliminating its atoms from the latest down.

To prove `n - 1 - (i + k) >= 0` with the facts `2 - k >= 0` and `grid - 1 - i >= 0`, subtract both.
`n - grid - 2` is left, which only the host knows: if it holds for the example it becomes an
assumption. The search is cut off after a fixed number of steps, so a failure proves nothing.
"""

from __future__ import annotations

from typing import NamedTuple

from spirula.passes.polynomials import (
    ONE,
    Polynomial,
    add,
    as_number,
    multiply,
    number,
    split,
    top_atom,
)
from spirula.passes.ranges.intervals import Interval
from spirula.passes.ranges.launch import Launch

_STEPS = 64
_RECENT_FACTS = 8


class Fact(NamedTuple):
    """`polynomial >= 0`, provided that the launch makes each of `needs` at least 0."""

    polynomial: Polynomial
    needs: tuple[Polynomial, ...] = ()


class _Bound(NamedTuple):
    """A fact as a bound on one atom, whose coefficient in it is `sign * slope`."""

    sign: int
    slope: Polynomial
    fact: Fact


class Case(NamedTuple):
    """One of the things that an atom may be, and what holds if it is."""

    polynomial: Polynomial
    facts: list[Fact]


class Prover:
    def __init__(self, launch: Launch) -> None:
        self.launch = launch
        self.bounds: dict[int, list[_Bound]] = {}
        self.intervals: dict[int, Interval] = {}
        self.cases: dict[int, list[Case]] = {}
        # What holds at the present point, oldest first, with the atoms that each fact bounds.
        self.context: list[tuple[Fact, list[int]]] = []
        self._steps = 0
        self._used: list[Fact] = []
        self._needs: list[Polynomial] = []

    def define(self, atom: int, sign: int, slope: Polynomial, polynomial: Polynomial) -> None:
        """Records a bound that holds wherever the atom exists."""
        self.bounds.setdefault(atom, []).insert(0, _Bound(sign, slope, Fact(polynomial)))

    def push(self, fact: Fact) -> None:
        atoms = []
        for monomial, coefficient in fact.polynomial.items():
            atom = monomial[0] if len(monomial) == 1 else 0
            if atom > 0 and sum(atom in other for other in fact.polynomial) == 1:
                bound = _Bound(1 if coefficient > 0 else -1, number(abs(coefficient)), fact)
                self.bounds.setdefault(atom, []).append(bound)
                atoms.append(atom)
        self.context.append((fact, atoms))

    def pop_to(self, depth: int) -> None:
        while len(self.context) > depth:
            for atom in self.context.pop()[1]:
                self.bounds[atom].pop()

    def facts_since(self, depth: int) -> list[Fact]:
        return [fact for fact, _ in self.context[depth : depth + _RECENT_FACTS]]

    def attempt(self, *polynomials: Polynomial) -> tuple[Polynomial, ...] | None:
        """What the launch must satisfy for all to be at least 0, or None if no proof is found."""
        self._needs = []
        for polynomial in polynomials:
            self._steps = _STEPS
            if not self._prove(polynomial):
                return None
        return tuple(self._needs)

    def prove(self, *polynomials: Polynomial) -> bool:
        needs = self.attempt(*polynomials)
        for need in needs or ():
            self.launch.assume(need)
        return needs is not None

    def _prove(self, goal: Polynomial) -> bool:
        atom = top_atom(goal)
        if atom < 0:
            if self.launch.always(goal):
                return True
            if holds := self.launch.now(goal):
                self._needs.append(goal)
            return holds
        self._steps -= 1
        if self._steps < 0:
            return False
        mark = len(self._needs)
        slope, rest = split(goal, atom)
        if top_atom(slope) != atom and self._eliminate(goal, atom, slope, rest):
            return True
        del self._needs[mark:]
        return False

    def _eliminate(self, goal: Polynomial, atom: int, slope: Polynomial, rest: Polynomial) -> bool:
        factor = as_number(slope)
        if factor is not None:
            sign = 1 if factor > 0 else -1
        elif self._prove(slope):
            sign = 1
        elif self._prove(add({}, slope, -1)):
            sign = -1
        else:
            return False
        interval = self.intervals.get(atom)
        extreme = interval and add(rest, slope, interval[sign < 0])
        if extreme is not None and top_atom(extreme) < 0 and self.launch.always(extreme):
            return True
        for bound in self.bounds.get(atom, [])[: -_RECENT_FACTS - 1 : -1]:
            if (
                bound.sign == sign
                and bound.fact not in self._used
                and self._subtract(goal, slope, bound)
            ):
                return True
        if atom in self.cases:
            mark = len(self._needs)
            if all(self._in_case(case, slope, rest) for case in self.cases[atom]):
                return True
            del self._needs[mark:]
        return extreme is not None and self._prove(extreme)

    def _subtract(self, goal: Polynomial, slope: Polynomial, bound: _Bound) -> bool:
        if bound.slope != ONE:
            # For integers and a positive c, c * (goal + 1) >= 1 says no more than goal >= 0.
            goal = add(multiply(bound.slope, add(goal, ONE)), ONE, -1)
        self._used.append(bound.fact)
        proven = self._prove(add(goal, multiply(slope, bound.fact.polynomial), -bound.sign))
        self._used.pop()
        if proven:
            self._needs += bound.fact.needs
        return proven

    def _in_case(self, case: Case, slope: Polynomial, rest: Polynomial) -> bool:
        depth = len(self.context)
        for fact in case.facts:
            self.push(fact)
        proven = self._prove(add(rest, multiply(slope, case.polynomial)))
        self.pop_to(depth)
        return proven

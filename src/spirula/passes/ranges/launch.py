"""What a kernel may assume about its launch: whatever holds for the example, written down."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from spirula import ir
from spirula.passes.polynomials import Polynomial, Polynomials, variable_part
from spirula.passes.ranges.intervals import WHOLE, Interval

# Sizes and integer arguments are assumed to be under this, so that sums of two fit 32 bits.
SMALL = 1 << 30
# No array or grid is this long.
HUGE = 1 << 62

_WITHOUT_DIGITS = str.maketrans("", "", "0123456789")


class Launch:
    def __init__(self, table: Polynomials, example: Callable[[str], Any] | None) -> None:
        self.table = table
        self.example = example
        self.values: dict[int, int] = {}
        # The least value of each host atom that cannot be negative.
        self.least: dict[int, int] = {}
        self.small_sizes: list[str] = []
        self.conditions: list[str] = []
        self.inequalities: dict[Any, Polynomial] = {}
        self.spans: dict[tuple[ir.Value, int], str] = {}

    def size(self, source: str, least: int) -> Interval:
        """Bounds the length of an axis of an array or of the grid."""
        ((atom,),) = self.table.atom(source)
        self.least[atom] = least
        if self.example and self.value(atom) < SMALL:
            if source not in self.small_sizes:
                self.small_sizes.append(source)
            return least, SMALL - 1
        return least, HUGE

    def bind(self, parameter: ir.Parameter) -> Interval:
        """Bounds an integer parameter, and makes it a host atom if the host has its exact value."""
        source, interval = parameter.source, WHOLE[parameter.type]
        form = source.translate(_WITHOUT_DIGITS)
        if form == "a.shape[]":
            interval = self.size(source, 0)
        elif form in ("a.strides[]", "a.strides[] // "):
            source = f"({source})"
        elif self.example and source and parameter.type.size >= 4:
            source = f"int({source})"
            if abs(self.example(source)) >= SMALL:
                return interval
            self.conditions.append(f"{-SMALL} < {source} < {SMALL}")
            interval = 1 - SMALL, SMALL - 1
        else:
            return interval
        parameter.decorations["host integer"] = source
        self.table.known[parameter] = self.table.atom(source)
        return interval

    def value(self, atom: int) -> int:
        if atom not in self.values:
            assert self.example
            self.values[atom] = self.example(self.table.meanings[atom])
        return self.values[atom]

    def always(self, polynomial: Polynomial) -> bool:
        """Whether a polynomial of host atoms is at least 0 for every launch."""
        total = 0
        for monomial, coefficient in polynomial.items():
            for atom in monomial:
                if coefficient < 0 or atom not in self.least:
                    return False
                coefficient *= self.least[atom]
            total += coefficient
        return total >= 0

    def now(self, polynomial: Polynomial) -> bool:
        """Whether it is at least 0 for the example."""
        terms = (c * math.prod(map(self.value, monomial)) for monomial, c in polynomial.items())
        return self.example is not None and sum(terms) >= 0

    def assume(self, polynomial: Polynomial) -> None:
        key = variable_part(polynomial)
        known = self.inequalities.get(key)
        if known is None or polynomial.get((), 0) < known.get((), 0):
            self.inequalities[key] = polynomial

    def span(self, pointer: ir.Value, scale: int) -> str:
        """A true condition under which an array's offsets, in units of `scale`, are small."""
        if (pointer, scale) not in self.spans:
            condition = ""
            if (
                self.example
                and isinstance(pointer, ir.Parameter)
                and pointer.source.endswith(".address")
            ):
                array = pointer.source.removesuffix(".address")
                shape, strides = self.example(f"{array}.shape"), self.example(f"{array}.strides")
                if (
                    sum(n * abs(step) for n, step in zip(shape, strides, strict=True))
                    < SMALL * scale
                ):
                    terms = (
                        f"{array}.shape[{k}] * abs({array}.strides[{k}])" for k in range(len(shape))
                    )
                    condition = f"{' + '.join(terms) or 0} < {SMALL * scale}"
            self.spans[pointer, scale] = condition
        return self.spans[pointer, scale]

    def assumptions(self) -> list[str]:
        found = [f"{' | '.join(self.small_sizes)} < {SMALL}"] if self.small_sizes else []
        for polynomial in self.inequalities.values():
            above = self.table.text({m: c for m, c in polynomial.items() if c > 0})
            below = self.table.text({m: -c for m, c in polynomial.items() if c < 0})
            found.append(f"{below} <= {above}")
        return found + list(dict.fromkeys(self.conditions))

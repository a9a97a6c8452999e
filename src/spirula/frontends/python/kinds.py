"""The types of scalars, and all of type promotion. NumPy itself is asked for each rule."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from spirula import ir

_PYTHON_CLASSES = {"b": bool, "i": int, "f": float, "c": complex}
_RANKS = {"b": 0, "i": 1, "u": 1, "f": 2, "c": 3}
_KEEP_BOOLS = (np.bitwise_and, np.bitwise_or, np.bitwise_xor, np.equal, np.not_equal)


class Kind:
    """A scalar type. A *weak* one is Python's own, and gives way to NumPy's.

    `category` is NumPy's letter: b, i, u, f or c. For a complex kind, `type` is that of one part.
    """

    __slots__ = (
        "dtype", "weak", "category", "rank", "cls", "name", "type", "lowest", "highest", "integer"
    )  # fmt: skip

    def __init__(self, dtype: np.dtype[Any], weak: bool = False) -> None:
        self.dtype = dtype
        self.weak = weak
        self.category = category = dtype.kind
        self.rank = _RANKS[category]
        self.integer = category in "iu"
        self.cls: Any = _PYTHON_CLASSES[category] if weak else dtype.type
        width = 8 * dtype.itemsize
        stem = {"i": "int", "u": "uint", "f": "float", "c": "complex"}.get(category)
        self.name: str = self.cls.__name__ if weak or not stem else f"{stem}{width}"
        self.type: ir.Type = ir.boolean
        self.lowest, self.highest = 0, 1
        if self.integer:
            self.type = ir.Int(width)
            self.lowest = -(1 << width - 1) if category == "i" else 0
            self.highest = self.lowest + (1 << width) - 1
        elif category != "b":
            self.type = ir.Float(width if category == "f" else width // 2)

    def __repr__(self) -> str:
        return self.name if self.weak else f"np.{self.name}"


KINDS: dict[np.dtype[Any], Kind] = {
    np.dtype(code): Kind(np.dtype(code)) for code in "?bBhHiIqQlLefdFD"
}
BOOL, INT = Kind(np.dtype(bool), weak=True), Kind(np.dtype(np.int64), weak=True)
BOOL_, INT32, INT64, UINT64 = (KINDS[np.dtype(t)] for t in (bool, np.int32, np.int64, np.uint64))
FLOAT16, FLOAT32, FLOAT64, COMPLEX128 = (KINDS[np.dtype(code)] for code in "efdD")

Resolution = tuple[tuple[Kind, ...], tuple[Kind, ...]]


class Promotion:
    """The rules, for one choice of `float_type`. Make one with `promotion`."""

    def __init__(self, float_type: np.dtype[Any]) -> None:
        self.float = Kind(float_type, weak=True)
        self.complex = Kind(np.result_type(float_type, np.complex64), weak=True)
        self.weak = (BOOL, INT, self.float, self.complex)
        self.of_class: dict[Any, Kind] = {kind.cls: kind for kind in self.weak}
        self.of_class |= {np.dtype(c).type: KINDS[np.dtype(c)] for c in "?bBhHiIqQlLefdFD"}
        self._resolved: dict[Any, Resolution | None] = {}

    def resolve(self, ufunc: np.ufunc, kinds: tuple[Kind, ...], python: bool) -> Resolution | None:
        """The kinds that an operation works in and gives, or None if NumPy refuses it.

        With `python` it is an operator, which gives a Python number when it has only those.
        """
        key = (ufunc, kinds, python)
        if key not in self._resolved:
            self._resolved[key] = self._resolve(ufunc, kinds, python)
        return self._resolved[key]

    def _resolve(self, ufunc: np.ufunc, kinds: tuple[Kind, ...], python: bool) -> Resolution | None:
        all_weak = all(kind.weak for kind in kinds)
        given: list[Any]
        if all_weak:
            counted = python and ufunc not in _KEEP_BOOLS
            given = [INT.dtype if counted and k is BOOL else np.dtype(k.cls) for k in kinds]
        else:
            given = [k.cls if k.weak and k is not BOOL else k.dtype for k in kinds]
        try:
            dtypes = ufunc.resolve_dtypes((*given, *[None] * ufunc.nout))
            found = [KINDS[dtype] for dtype in dtypes]
        except (TypeError, KeyError):
            return None
        if all_weak and python:
            found = [self.weak[kind.rank] for kind in found]
        elif all_weak or self._decided_by_python(kinds):
            found = [self.strong(self.weak[k.rank]) if k.type is ir.f64 else k for k in found]
        return tuple(found[: ufunc.nin]), tuple(found[ufunc.nin :])

    @staticmethod
    def _decided_by_python(kinds: Sequence[Kind]) -> bool:
        """Whether the only floats among the kinds are Python's."""
        floats = [kind.weak for kind in kinds if kind.rank > 1]
        return bool(floats) and all(floats)

    @staticmethod
    def strong(kind: Kind) -> Kind:
        """The kind of an array that is made from this one."""
        return KINDS[kind.dtype] if kind.weak else kind

    def part(self, kind: Kind) -> Kind:
        """The kind of `.real`."""
        if kind.category != "c":
            return INT if kind is BOOL else kind
        return self.float if kind.weak else FLOAT32 if kind.type is ir.f32 else FLOAT64

    def together(self, kinds: Sequence[Kind]) -> Kind:
        """The kind that NumPy gives values of all these kinds."""
        if all(kind.weak for kind in kinds):
            return self.weak[max(kind.rank for kind in kinds)]
        found = KINDS[np.result_type(*(k.cls() if k.weak else k.dtype for k in kinds))]
        return self.strong(self.weak[found.rank]) if self._decided_by_python(kinds) else found

    def holding(self, kind: Kind, lowest: int, highest: int) -> Kind:
        """An integer kind, widened until it also holds this range, as far as that can be done."""
        if kind.lowest <= lowest and highest <= kind.highest:
            return kind
        lowest, highest = min(lowest, kind.lowest), max(highest, kind.highest)
        wider = (KINDS[np.dtype(code)] for code in ("hiq" if lowest < 0 else "HIQ"))
        fallback = UINT64 if kind is UINT64 else INT64
        return next((k for k in wider if k.lowest <= lowest and highest <= k.highest), fallback)

    def precision(self, kinds: Sequence[Kind]) -> Kind:
        """The kind in which a function of `math` works."""
        floats = [kind for kind in kinds if kind.category == "f" and not kind.weak]
        found = self.together(floats) if floats else self.float
        return self.float if found.type is ir.f64 and self.float.type is ir.f64 else found


@cache
def promotion(float_type: Any) -> Promotion:
    return Promotion(np.dtype(float_type))

"""Operations across a subgroup: the work-items that the device runs in lockstep.

Only the lanes that reach a call together take part in it.
"""

from __future__ import annotations

import operator
from functools import reduce
from typing import Any, TypeVar, cast

import numpy as np

from spirula.language.work_item import Collective, current

T = TypeVar("T")


def _collect(value: T, combine: Collective) -> T:
    return cast(T, current().collect(value, combine))


def subgroup_size() -> int:
    """The number of lanes in a subgroup, which depends on the device."""
    return current().subgroup_size


def lane_id() -> int:
    """This work-item's place in its subgroup."""
    return current().lane


def subgroup_sum(value: T) -> T:
    """The sum of `value` over the lanes, added in any order. Bools count as ints."""
    return _collect(_counted(value), lambda values, _: reduce(operator.add, values.values()))


def subgroup_scan(value: T) -> T:
    """The sum of `value` over this lane and those before it."""
    return _collect(
        _counted(value),
        lambda values, lane: reduce(operator.add, (values[k] for k in values if k <= lane)),
    )


def _counted(value: T) -> T:
    return cast(T, int(value)) if isinstance(value, bool | np.bool_) else value


def subgroup_min(value: T) -> T:
    """The least `value` of the lanes. NaN loses."""
    return _collect(value, lambda values, _: min(values.values(), key=lambda v: (v != v, v)))


def subgroup_max(value: T) -> T:
    """The greatest `value` of the lanes. NaN loses."""
    return _collect(value, lambda values, _: max(values.values(), key=lambda v: (v == v, v)))


def subgroup_any(value: Any) -> bool:
    """Whether `value` is true in any lane."""
    return _collect(bool(value), lambda values, _: any(values.values()))


def subgroup_all(value: Any) -> bool:
    """Whether `value` is true in every lane."""
    return _collect(bool(value), lambda values, _: all(values.values()))


def subgroup_ballot(value: Any) -> np.uint64:
    """A mask whose bit `k` tells whether `value` is true in lane `k`."""
    return np.uint64(_collect(value, lambda values, _: sum(1 << k for k in values if values[k])))


def subgroup_shuffle(value: T, lane: Any) -> T:
    """The `value` of another lane. It is unspecified if that lane does not take part."""
    return _collect(value, lambda values, _: values.get(lane, value))

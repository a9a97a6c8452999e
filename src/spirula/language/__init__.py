"""The names that kernels call, typed and documented.

The compiler knows each of these functions by identity and never reads its body. The bodies are
what the `python` device runs.
"""

from spirula.language.arithmetic import clz, fma, intrinsic, mul_hi, popcount, round_up, rsqrt
from spirula.language.memory import (
    atomic_add,
    atomic_and,
    atomic_cas,
    atomic_exchange,
    atomic_max,
    atomic_min,
    atomic_or,
    atomic_sub,
    atomic_xor,
    barrier,
    local,
    shared,
)
from spirula.language.parameters import Array, Const
from spirula.language.position import (
    global_id,
    grid_size,
    group_count,
    group_id,
    group_size,
    local_id,
)
from spirula.language.subgroups import (
    lane_id,
    subgroup_all,
    subgroup_any,
    subgroup_ballot,
    subgroup_max,
    subgroup_min,
    subgroup_scan,
    subgroup_shuffle,
    subgroup_size,
    subgroup_sum,
)

__all__ = [
    "Array", "Const", "atomic_add", "atomic_and", "atomic_cas", "atomic_exchange", "atomic_max",
    "atomic_min", "atomic_or", "atomic_sub", "atomic_xor", "barrier", "clz", "fma", "global_id",
    "grid_size", "group_count", "group_id", "group_size", "intrinsic", "lane_id", "local",
    "local_id", "mul_hi", "popcount", "round_up", "rsqrt", "shared", "subgroup_all",
    "subgroup_any", "subgroup_ballot", "subgroup_max", "subgroup_min", "subgroup_scan",
    "subgroup_shuffle", "subgroup_size", "subgroup_sum",
]  # fmt: skip

"""Subgroup operations and positions on each wave size, whole and with lanes missing."""

import numpy as np
import pytest

import spirula as sp
from tests.backends.llvm.support import load, on_each_gpu

GROUP = 96  # In wave64 the last wave is half empty.
EXTENSIONS = "basic vote ballot arithmetic shuffle shuffle_relative clustered quad rotate"


def before(values, lane, inclusive=False):
    return [value for at, value in values.items() if at < lane + inclusive]


def cluster(values, lane, size):
    return [value for at, value in values.items() if at // size == lane // size]


def chosen(values):
    return [at for at, value in values.items() if value % 3 == 0]


def ballot(values):
    return sum(1 << at for at in chosen(values))


def count_below(values, end):
    return sum(at < end for at in chosen(values))


# GLSL on the int `v`, and the same in Python on {active lane: value}, this lane and the size.
# None stands for a result that is not defined.
CASES = {
    "subgroupAdd(v)": lambda v, lane, n: sum(v.values()),
    "subgroupMin(v)": lambda v, lane, n: min(v.values()),
    "subgroupMax(uint(v)) >> 1": lambda v, lane, n: max(x % 2**32 for x in v.values()) >> 1,
    "subgroupXor(v)": lambda v, lane, n: np.bitwise_xor.reduce(list(v.values())),
    "subgroupAdd(double(v) + 0.5)* 2": lambda v, lane, n: 2 * sum(v.values()) + len(v),
    "subgroupMax(vec2(v, -v)).y": lambda v, lane, n: -min(v.values()),
    "subgroupOr(v > 95)": lambda v, lane, n: max(v.values()) > 95,
    "subgroupInclusiveAdd(v)": lambda v, lane, n: sum(before(v, lane, True)),
    "subgroupExclusiveAdd(float(v))": lambda v, lane, n: sum(before(v, lane)),
    "subgroupExclusiveMax(v)": lambda v, lane, n: max(before(v, lane), default=-(2**31)),
    "subgroupClusteredAdd(v, 4)": lambda v, lane, n: sum(cluster(v, lane, 4)),
    "subgroupClusteredMin(v, 16)": lambda v, lane, n: min(cluster(v, lane, 16)),
    "subgroupElect()": lambda v, lane, n: lane == min(v),
    "subgroupAll(v > -99)": lambda v, lane, n: min(v.values()) > -99,
    "subgroupAny(v == 7)": lambda v, lane, n: 7 in v.values(),
    "subgroupAllEqual(v / 1000)": lambda v, lane, n: True,
    "subgroupAllEqual(v)": lambda v, lane, n: len(set(v.values())) == 1,
    "subgroupBroadcastFirst(v)": lambda v, lane, n: v[min(v)],
    "subgroupBroadcast(v, 5)": lambda v, lane, n: v.get(5),
    "subgroupShuffle(v, (lane * 7 + 3) % size)": lambda v, lane, n: v.get((lane * 7 + 3) % n),
    "subgroupShuffleXor(v, 3)": lambda v, lane, n: v.get(lane ^ 3),
    "subgroupShuffleXor(v, 12)": lambda v, lane, n: v.get(lane ^ 12),
    "subgroupShuffleXor(v, 21)": lambda v, lane, n: v.get(lane ^ 21),
    "subgroupShuffleUp(v, 9)": lambda v, lane, n: v.get(lane - 9),
    "subgroupShuffleDown(v, 2)": lambda v, lane, n: v.get(lane + 2),
    "subgroupRotate(v, 5)": lambda v, lane, n: v.get((lane + 5) % n),
    "subgroupQuadBroadcast(v, 2)": lambda v, lane, n: v.get(lane // 4 * 4 + 2),
    "subgroupQuadSwapVertical(v)": lambda v, lane, n: v.get(lane ^ 2),
    "mask.x >> 1": lambda v, lane, n: ballot(v) % 2**32 >> 1,
    "mask.y >> 1": lambda v, lane, n: ballot(v) >> 33,
    "subgroupBallotBitCount(mask)": lambda v, lane, n: ballot(v).bit_count(),
    "subgroupBallotInclusiveBitCount(mask)": lambda v, lane, n: count_below(v, lane + 1),
    "subgroupBallotExclusiveBitCount(mask)": lambda v, lane, n: count_below(v, lane),
    "subgroupBallotFindMSB(mask)": lambda v, lane, n: max(chosen(v), default=None),
    "subgroupInverseBallot(mask)": lambda v, lane, n: v[lane] % 3 == 0,
    "subgroupBallotFindLSB(gl_SubgroupEqMask)": lambda v, lane, n: lane,
    "subgroupBallotBitCount(gl_SubgroupLeMask)": lambda v, lane, n: lane + 1,
    "subgroupBallotBitCount(gl_SubgroupGtMask)": lambda v, lane, n: n - lane - 1,
    "gl_NumSubgroups": lambda v, lane, n: -(-GROUP // n),
    "gl_SubgroupID * size + lane == i": lambda v, lane, n: True,
}  # fmt: skip

SHADER = "\n".join([
    "#version 450",
    *(f"#extension GL_KHR_shader_subgroup_{name} : require" for name in EXTENSIONS.split()),
    f"layout(local_size_x = 8, local_size_y = {GROUP // 8}) in;",
    "layout(binding = 0) readonly buffer In { ivec2 items[]; };",
    f"layout(binding = 1) buffer Out {{ int results[][{len(CASES)}]; }};",
    "void main() {",
    "  uint i = gl_LocalInvocationIndex, lane = gl_SubgroupInvocationID, size = gl_SubgroupSize;",
    "  int v = items[i].x;",
    "  if (items[i].y != 0) {",
    "    uvec4 mask = subgroupBallot((v + 300) % 3 == 0);",
    *(f"    results[i][{index}] = int({text});" for index, text in enumerate(CASES)),
    "  }",
    "}",
])  # fmt: skip


@on_each_gpu
@pytest.mark.parametrize("share", [1, 0.6, 0.1])
def test_each_operation_sees_exactly_the_active_lanes(gpu, share):
    random = np.random.default_rng(5)
    values, active = random.integers(-100, 100, GROUP), random.random(GROUP) < share
    results = np.zeros((GROUP, len(CASES)), np.int32)
    items = np.stack([values, active], axis=1).astype(np.int32)
    load("comp", SHADER)["main"](items, results, grid=(8, GROUP // 8), device=gpu)

    size = sp.device(gpu).limits.subgroup_size
    for item in map(int, np.flatnonzero(active)):
        start = item - item % size
        wave = {
            k - start: int(values[k]) for k in range(start, min(start + size, GROUP)) if active[k]
        }
        for (text, expected), result in zip(CASES.items(), results[item], strict=True):
            assert expected(wave, item - start, size) in (None, result), f"{text} in item {item}"
    assert not results[~active].any()

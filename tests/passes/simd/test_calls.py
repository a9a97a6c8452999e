import numpy as np

import spirula as sp
from spirula.passes.simd import calls


def orbit(n, table, limit):
    steps = 0
    while n > 1:
        if steps == limit:
            return -1, n
        n = n // 2 if n % 2 == 0 else 3 * n + table[n % 4]
        steps += 1
    return steps, n


def twice(n, table, limit):
    steps, rest = orbit(n, table, limit)
    if steps < 0:
        steps = orbit(rest, table, n)[0]
    return steps + orbit(limit, table, n)[0]


def test_functions_that_stay_run_under_their_callers_masks(machine, monkeypatch):
    for budget in ("_SMALL", "_BUDGET", "_BUDGET_WITH_POINTERS"):
        monkeypatch.setattr(calls, budget, -1)

    @sp.kernel
    def run(limit, out):
        i = sp.global_id(0)
        if i % 3:
            out[i] = twice(i, (1, 1, 1, 3), limit) + twice(i * i, (1, 1, 1, 3), 2 * limit)

    out = np.zeros(150, np.int64)
    run(20, out, grid=len(out))
    table = (1, 1, 1, 3)
    expected = [i % 3 and twice(i, table, 20) + twice(i * i, table, 40) for i in range(150)]
    assert out.tolist() == expected


def test_a_deep_tree_of_calls_does_not_grow_exponentially():
    lines = ["def level0(x):\n    return (x * 5 + 1) % 1009"]
    lines += [
        f"def level{n}(x):\n    return level{n - 1}(x) if x % 2 else level{n - 1}(x + {n}) + 1"
        for n in range(1, 17)
    ]
    lines.append("def run(out):\n    out[sp.global_id(0)] = level16(sp.global_id(0))")
    source, plain, out = "\n".join(lines), {}, np.zeros(40, np.int64)
    exec(source, plain)
    sp.from_source(f"import spirula as sp\n{source}")(out, grid=len(out), device="cpu")
    assert out.tolist() == [plain["level16"](i) for i in range(len(out))]

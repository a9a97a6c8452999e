import numpy as np
import pytest

import spirula as sp
from spirula.ir import op
from tests.passes.optimizer import floats, random, run


def plain(x, out):
    i = sp.global_id(0)
    out[i] = x[i]


def guarded(x, out):
    i = sp.global_id(0)
    if 0 < i < len(x) - 1:
        out[i] = x[i - 1] + x[i + 1]


def returns_early(x, out):
    i = sp.global_id(0)
    if i == 0 or i >= len(x) - 2:
        return
    out[i] = x[i - 1] + x[i + 2]


def clamped(x, out):
    i = sp.global_id(0)
    for k in range(-2, 3):
        out[i] += x[min(max(i + k, 0), len(x) - 1)]


def conditional(x, out):
    i = sp.global_id(0)
    out[i] = x[i + 1 if i < len(x) - 1 else 0]


def periodic(x, out):
    i = sp.global_id(0)
    out[i] = x[(i - 5) % len(x)] + x[i - 1] + x[-1]


def triangular(x, out):
    i = sp.global_id(0)
    for j in range(i + 1):
        out[i] += x[i - j] * x[len(x) - 1 - j]


def stepping(x, out):
    i = sp.global_id(0)
    k = i
    while k < len(x) and x[k] < 7:
        out[i] += x[k]
        k += 3


def backwards(x, out):
    i = sp.global_id(0)
    for k in range(len(x) - 1, i, -1):
        out[i] += x[k]


def halved(x, out):
    i = sp.global_id(0)
    out[i] = x[i // 2] + x[i >> 1] + x[i // 3 * 3] + x[i & 7]


@pytest.mark.parametrize(
    "function",
    [
        plain,
        guarded,
        returns_early,
        clamped,
        conditional,
        periodic,
        triangular,
        stepping,
        backwards,
        halved,
    ],
)
def test_checks_and_wide_integers_go(function, device):
    code = run(function, floats(37), floats(37), grid=37, device=device)
    assert code.checks == 0
    assert len(code.wide) == 0 or device.name == "cpu"


def test_flat_indices_both_ways(device):
    def flat(x, width, out):
        k = sp.global_id(0)
        row, column = k // width, k % width
        out[row, column] = x[column * out.shape[0] + row]

    code = run(flat, floats(35), 7, floats(5, 7), grid=35, device=device)
    assert code.checks == 0
    assert not any(i.opcode in (op.UDiv, op.SDiv, op.UMod) for i in code.instructions)


def test_division_by_an_argument_is_exact_at_the_limits(device):
    @sp.kernel
    def divide(x, divisor, out):
        i = sp.global_id(0)
        n = int(x[i]) & 0x7FFFFFFF
        out[i, 0], out[i, 1] = n // divisor, n % divisor

    x = np.array([0, 1, 2**31 - 1, 2**31 - 2, 2**30, *random.integers(0, 2**31, 59)], np.int32)
    for divisor in (1, 2, 3, 7, 641, 65537, 2**30 - 1, 2**40, -3):
        out = np.zeros((len(x), 2), np.int64)
        divide(x, divisor, out, grid=len(x))
        np.testing.assert_array_equal(out.T, np.divmod(x.astype(np.int64), divisor))


def test_a_byte_indexes_a_table_of_256_unchecked(device):
    def look_up(table, x, out):
        i = sp.global_id(0)
        out[i] = table[x[i]]

    x = random.integers(0, 200, 50)
    assert run(look_up, floats(256), x.astype(np.uint8), floats(50), grid=50).checks == 0
    assert run(look_up, floats(255), x.astype(np.uint8), floats(50), grid=50).checks == 1
    assert run(look_up, floats(256), x.astype(np.int32), floats(50), grid=50).checks == 1


@pytest.mark.parametrize("function", [plain, guarded, clamped, periodic, triangular, stepping])
def test_a_proof_for_one_launch_is_not_trusted_in_the_next(function, device):
    kernel = sp.kernel(function)
    kernel(np.zeros(40, np.float32), floats(40), grid=40)
    with pytest.raises(IndexError):
        kernel(np.zeros(40, np.float32), floats(20), grid=40)


def test_an_argument_that_outgrows_32_bits(device):
    @sp.kernel
    def scale(n, out):
        i = sp.global_id(0)
        out[i] = i * n + n

    for n in (3, 2**29, -(2**29), 2**31, 2**45):
        out = np.zeros(100, np.int64)
        scale(n, out, grid=100)
        assert out.tolist() == [i * n + n for i in range(100)]


def test_counters_that_outgrow_32_bits_stay_wide(device):
    def grow(out):
        i = sp.global_id(0)
        total, power = 0, 1
        for k in range(40):
            total += (i + k) << 26
            power *= 2
        step = 1
        while step < 2**33:
            step *= 4
        out[i] = total + power + step

    run(grow, np.zeros(9, np.int64), grid=9, device=device)


def test_int32_arithmetic_that_wraps_proves_nothing(device):
    @sp.kernel
    def wraps(n, x, out):
        i = sp.global_id(0)
        k = np.int32(i) * n
        if k < len(x):
            out[i] = x[k]

    wraps(np.int32(1), floats(8), floats(8), grid=8)
    with pytest.raises(IndexError):
        wraps(np.int32(2**29 + 1), floats(8), floats(8), grid=8)


def test_an_element_stays_in_a_register(device):
    def product(a, b, c):
        i, j = sp.global_id(0), sp.global_id(1)
        for k in range(a.shape[1]):
            c[i, j] += a[i, k] * b[k, j]

    code = run(product, floats(5, 9), floats(9, 6), floats(5, 6), grid=(5, 6))
    assert op.Store not in code.looped
    run(product, floats(5, 0), floats(0, 6), floats(5, 6), grid=(5, 6), device=device)


def test_an_element_that_the_loop_may_read_stays_in_memory(device):
    def prefix(a):
        i = sp.global_id(0)
        for k in range(a.shape[1]):
            a[i, 2] = a[i, 2] + a[i, k]

    assert op.Store in run(prefix, floats(6, 7), grid=6, device=device).looped


def test_updates_of_a_flat_index_are_atomic_only_if_they_can_meet(device):
    def add(width, out):
        i, j = sp.global_id(0), sp.global_id(1)
        out[i * width + j] += 1

    assert not run(add, 9, floats(54), grid=(6, 9)).atomics()
    assert run(add, 8, floats(54), grid=(6, 9)).atomics()
    kernel, out = sp.kernel(add), np.zeros(5000, np.int32)
    kernel(50, np.zeros(5000, np.int32), grid=(100, 50))
    kernel(0, out, grid=(100, 50))
    assert (out[:50] == 100).all()


def test_an_output_that_is_written_in_part_keeps_the_rest(device):
    kernel = sp.kernel(plain)
    for count in (40, 25):
        x, out = floats(40), np.full(40, 99, np.float32)
        kernel(x, out, grid=count)
        np.testing.assert_array_equal(out, [*x[:count], *[99] * (40 - count)])


def test_explain_names_each_cost_by_line(device):
    @sp.kernel
    def costly(index, x, out):
        i = sp.global_id(0)
        value = x[index[i]]
        out[0] += value
        x[i] = i / 3

    text = costly.explain(np.zeros(8, np.int32), floats(8), floats(1), grid=8)
    gather, update, division = text.split(__file__)[1:]
    assert "check remains: IndexError" in gather
    assert "gather from x" in gather
    assert "atomic update of out" in update
    assert "implicit float64" in division
    assert "No checks" in sp.kernel(plain).explain(floats(8), floats(8), grid=8)

import numpy as np
import pytest

import spirula as sp
from spirula import ir
from spirula.ir import op
from spirula.passes.gpu import cost
from tests.conftest import DEVICES
from tests.passes.optimizer import floats, optimize_small_launches, random, run


@pytest.fixture(params=[name for name in DEVICES if name != "cpu"])
def gpu(request, monkeypatch):
    optimize_small_launches(monkeypatch)
    return request.param


def add(x, y, out):
    i = sp.global_id(0)
    out[i] = x[i] + y[i]


@pytest.mark.parametrize("dtype", ["f4", "f8", "f2", "u1", "i2", "i8", "c8"])
@pytest.mark.parametrize("length", [256, 259])
def test_neighbours_are_loaded_together(gpu, dtype, length, monkeypatch):
    monkeypatch.setattr(cost, "_CLEAR_WIN", 1)
    x, y, out = (abs(floats(length)).astype(dtype) for _ in range(3))
    code = run(add, x, y, out, grid=length, device=gpu)
    assert code.merged
    assert max(load.type.size for load in code.accesses(op.Load, "x")) > x.real.itemsize


def test_a_misaligned_view_is_not_loaded_wide(gpu):
    x, y, out = gpu_views = [sp.device(gpu).array(floats(260))[1:257] for _ in range(3)]
    expected = x.numpy() + y.numpy()
    sp.kernel(add)(*gpu_views, grid=256)
    np.testing.assert_array_equal(out.numpy(), expected)


def matmul(a, b, c):
    i, j = sp.global_id(0), sp.global_id(1)
    total = np.float32(0)
    for k in range(a.shape[1]):
        total += a[i, k] * b[k, j]
    c[i, j] = total


def test_a_tile_shares_its_loads(gpu):
    a, b = floats(64, 40), floats(40, 64)
    code = run(matmul, a, b, floats(64, 64), grid=(64, 64), device=gpu, expected=a @ b)
    products = sum(i.opcode == op.FMul for i in code.instructions)
    assert products >= 2 * sum(i.opcode == op.Load for i in code.instructions)


def test_one_kernel_serves_sizes_that_break_its_assumptions(gpu):
    kernel = sp.kernel(matmul)
    for n, k, m in [(64, 40, 64), (67, 43, 65), (64, 41, 64), (64, 5, 64), (3, 0, 70), (65, 6, 64)]:
        a, b, c = floats(n, k), floats(k, m), floats(n, m)
        kernel(a, b, c, grid=(n, m), device=gpu)
        np.testing.assert_array_equal(c, a @ b)


def clamped(image, out):
    i, j = sp.global_id(0), sp.global_id(1)
    height, width = image.shape
    total = np.float32(0)
    for u in range(-1, 2):
        for v in range(-1, 2):
            total += image[min(max(i + u, 0), height - 1), min(max(j + v, 0), width - 1)]
    out[i, j] = total


def skipping(image, out):
    i, j = sp.global_id(0), sp.global_id(1)
    for u in range(-2, 3):
        for v in range(-1, 2):
            if not (0 <= i + u < image.shape[0] and 0 <= j + v < image.shape[1]):
                continue
            out[i, j] += image[i + u, j + v] * u


def wrapping(image, out):
    i, j = sp.global_id(0), sp.global_id(1)
    out[i, j] = image[i - 1, j] + image[(i + 1) % len(image), j - 1] + image[i, j]


def bordered(image, out):
    i, j = sp.global_id(0), sp.global_id(1)
    if i == 0 or j == 0 or i == image.shape[0] - 1 or j == image.shape[1] - 1:
        out[i, j] = -1
        return
    out[i, j] = image[i - 1, j] + image[i + 1, j] + image[i, j - 1] + image[i, j + 1]


def by_value(image, out):
    i, j = sp.global_id(0), sp.global_id(1)
    if image[i, j] > 0:
        out[i, j] = image[i, j]
    elif j > i:
        out[i, j] = 3


@pytest.mark.parametrize("function", [clamped, skipping, wrapping, bordered, by_value])
@pytest.mark.parametrize("shape", [(48, 64), (49, 51)])
def test_edges_of_merged_kernels(gpu, function, shape):
    assert run(function, floats(*shape), floats(*shape), grid=shape, device=gpu).merged


def leaves_by_value(x, out):
    i = sp.global_id(0)
    if x[i] < 0:
        return
    out[i] = 1


def uses_its_subgroup(x, out):
    i = sp.global_id(0)
    out[i] = x[i] + sp.subgroup_max(np.float32(1))


@pytest.mark.parametrize("function", [leaves_by_value, uses_its_subgroup])
def test_not_merged(gpu, function):
    assert not run(function, floats(256), floats(256), grid=256, device=gpu).merged


def test_a_small_launch_is_left_alone():
    assert not run(add, floats(256), floats(256), floats(256), grid=256).merged


def test_a_load_is_not_shared_across_a_store_that_may_hit_it(gpu):
    @sp.kernel
    def twice(x, y, out):
        i = sp.global_id(0)
        before = x[i]
        y[i] = before + 1
        out[i] = x[i] + before

    x, out = floats(256), floats(256)
    expected = 2 * x + 1
    twice(x, x, out, grid=256, device=gpu)
    np.testing.assert_array_equal(out, expected)


def test_groups_follow_the_contiguous_axis(gpu):
    def columns(x, out):
        i, j = sp.global_id(0), sp.global_id(1)
        if x[j, i] < 0:
            return
        out[j, i] = x[j, i]

    assert run(columns, floats(40, 50), floats(40, 50), grid=(50, 40), device=gpu).group[1] >= 32


def total(x, out):
    out[0] += x[sp.global_id(0)]


def extremes(x, out):
    value = x[sp.global_id(0)]
    sp.atomic_max(out, 1, value)
    if value > 100:
        sp.atomic_max(out, 0, value)


def subtracts(x, out):
    out[len(out) - 1] -= x[sp.global_id(0)]


@pytest.mark.parametrize("function", [total, extremes, subtracts])
@pytest.mark.parametrize("dtype", ["f4", "f8", "i4", "i8"])
def test_one_element_gets_one_update_a_group(gpu, function, dtype):
    code = run(function, floats(3001).astype(dtype), np.full(2, -3, dtype), grid=3001, device=gpu)
    assert code.looped.isdisjoint(i.opcode for i in code.atomics())


def histogram(x, bins):
    bins[x[sp.global_id(0)]] += 1


@pytest.mark.parametrize("dtype", ["i4", "i8", "f4", "u4"])
def test_small_arrays_are_updated_in_shared_memory(gpu, dtype):
    code = run(histogram, random.integers(-20, 20, 5000), np.ones(20, dtype), grid=5000, device=gpu)
    assert any(i.operands[0].type is ir.shared_pointer for i in code.atomics())


def test_large_arrays_are_not(gpu):
    code = run(
        histogram, random.integers(0, 50000, 500), np.ones(50000, "i4"), grid=500, device=gpu
    )
    assert all(i.operands[0].type is ir.global_pointer for i in code.atomics())


def test_bins_leave_the_gaps_of_a_view_alone(gpu):
    x, whole = random.integers(0, 10, 3000), sp.device(gpu).array(np.full(20, -0.0, np.float32))
    sp.kernel(histogram)(sp.device(gpu).array(x), whole[::2], grid=3000)
    np.testing.assert_array_equal(whole.numpy()[::2], np.bincount(x))
    assert np.signbit(whole.numpy()[1::2]).all()


def test_a_fault_among_private_updates_is_raised(gpu):
    x = random.integers(0, 10, 3000)
    x[1234] = 10
    with pytest.raises(IndexError, match="10"):
        sp.kernel(histogram)(x, np.zeros(10, np.int32), grid=3000, device=gpu)


def test_an_update_whose_result_is_used_stays_as_it_is(gpu):
    @sp.kernel
    def number(counter, out):
        out[sp.global_id(0)] = sp.atomic_add(counter, 0, 1)

    out = np.zeros(3000, np.int32)
    number(np.zeros(1, np.int32), out, grid=3000, device=gpu)
    assert sorted(out) == list(range(3000))


def test_sums_along_each_axis(gpu):
    def rows(x, out):
        i, j = sp.global_id(0), sp.global_id(1)
        out[i] += x[i, j]

    def columns(x, out):
        i, j = sp.global_id(0), sp.global_id(1)
        out[j] += x[i, j]

    def product(a, b, c):
        i, j, k = sp.global_id(0), sp.global_id(1), sp.global_id(2)
        c[i, j] += a[i, k] * b[k, j]

    x = floats(150, 300)
    run(rows, x, np.zeros(150, "f4"), grid=x.shape, device=gpu, expected=x.sum(1))
    run(columns, x, np.zeros(300, "f4"), grid=x.shape, device=gpu, expected=x.sum(0))
    a, b = floats(9, 70), floats(70, 40)
    run(product, a, b, np.zeros((9, 40), "f4"), grid=(9, 40, 70), device=gpu, expected=a @ b)


def sparse(starts, columns, x, out):
    i = sp.global_id(0)
    total = np.float32(0)
    for k in range(starts[i], starts[i + 1]):
        total += x[columns[k]]
    out[i] += total


def test_deferred_checks_keep_negative_indices_and_faults(gpu):
    starts, columns = np.arange(0, 303, 3, np.int32), random.integers(-50, 50, 300)
    code = run(sparse, starts, columns, floats(50), floats(100), grid=100, device=gpu)
    assert any(i.opcode == ir.cl.u_min for i in code.instructions)
    starts[0] = -4
    run(sparse, starts, columns, floats(50), floats(100), grid=100, device=gpu)
    with pytest.raises(IndexError, match="299"):
        sp.kernel(sparse)(starts, columns[:-1], floats(50), floats(100), grid=100, device=gpu)
    columns[77] = 50
    with pytest.raises(IndexError, match="50"):
        sp.kernel(sparse)(starts, columns, floats(50), floats(100), grid=100, device=gpu)


def test_checks_after_a_write_are_not_deferred(gpu):
    def counts_first(keys, x, out):
        i = sp.global_id(0)
        out[i, 0] += 1
        out[i, 1] = x[keys[i]] + x[keys[i] - 1] + x[keys[i] - 2]

    code = run(
        counts_first, random.integers(0, 5, 99), floats(5), floats(99, 2), grid=99, device=gpu
    )
    assert not any(i.opcode == ir.cl.u_min for i in code.instructions)


def test_many_checks_between_the_loads_of_a_tile(gpu):
    def counts(keys, x, bins):
        i, j = sp.global_id(0), sp.global_id(1)
        for _ in range(x.shape[1]):
            bins[keys[i, j]] += x[i, j]

    keys, x = random.integers(-2, 6, (33, 5), np.int32), random.integers(-99, 99, (36, 8), np.int32)
    run(counts, keys, x, np.zeros(80, np.int64), grid=keys.shape, device=gpu)

"""Views, records, vectors and arithmetic on whole rows, against NumPy."""

import numpy as np
import pytest

import spirula as sp
from tests.kernels.oracle import checked, random

pytestmark = pytest.mark.usefixtures("device")


def zeros(*shape):
    return np.zeros(shape, np.float32)


def test_any_strides():
    @sp.kernel
    def add(a, b, out):
        i, j, k = sp.global_id(0), sp.global_id(1), sp.global_id(2)
        out[i, j, k] = a[i, j, k] + b[i][-1 - j][k] * a.shape[1] + a.size + a.ndim

    a = random((10, 6, 14))[::-2, :, ::2]
    b = np.broadcast_to(random((6, 1)), (5, 6, 7))
    out = zeros(7, 6, 5).T
    add(a, b, out, grid=out.shape)
    np.testing.assert_allclose(out, a + b[:, ::-1] * 6 + 213, rtol=1e-6)


def test_slices_follow_python():
    @checked(np.zeros((15, 15, 3), np.int64), np.arange(1, 10), grid=(15, 15))
    def _(out, x):
        i, j = sp.global_id(0), sp.global_id(1)
        for v in x[2 * i - 14 : j - 3]:
            out[i, j, 0] = out[i, j, 0] * 10 + v
        for v in x[j - 4 : i - 12 : -2]:
            out[i, j, 1] = out[i, j, 1] * 10 + v
        part = x[:: (i - 7) or 1][j // 5 :]
        out[i, j, 2] = len(part) * 100 + (part[-1] if len(part) else 0)


def test_views_alias_their_array():
    @checked(random((8, 6, 5)))
    def _(a):
        plane = a[sp.global_id(0)]
        column, turned = plane[:, 2], plane.T
        turned[2, 3] = 50
        plane[0, ..., None][1, 0] = column[3] + 1
        plane[5] = 0
        plane[4, 1:] = plane[1, :-1] * 2
        plane[3, 1:] = plane[3, :-1] + 1
        plane[2, :-1] -= plane[2, 1:]
        plane.reshape(-1)[11] = turned.shape[0]


@pytest.mark.parametrize("align", [False, True])
def test_records(align):
    inner = np.dtype([("flag", "?"), ("weight", "f8")], align=align)
    fields = [("tag", "u1"), ("position", "f4", 3), ("id", "i2"), ("inner", inner), ("z", "c8")]
    items = np.zeros(21, np.dtype(fields, align=align))
    items["position"], items["tag"] = random((21, 3)), np.arange(21)

    @checked(items, items[::-1].copy(), items.copy())
    def _(items, others, copies):
        i = sp.global_id(0)
        item = items[i]
        item["id"] = i - 5
        item["position"] += others[i]["position"] * 2
        items["inner"]["weight"][i] = item["position"].sum()
        item["inner"]["flag"] = others["tag"][i] % 2
        item["z"] = 1j * item["tag"]
        copies[i] = item
        copies[i]["inner"] = (True, i)


def test_vectors():
    @checked(random((25, 3)), random((25, 3), seed=1), zeros(25, 12), 0.1)
    def _(pos, vel, out, dt):
        i = sp.global_id(0)
        pos[i] += vel[i] * dt
        x, y, z = pos[i]
        v = np.array([z, x, y]) - 1
        out[i, :3] = np.cross(v, vel[i]) / np.linalg.norm(v)
        out[i, 3:6] = v @ v, np.dot(v, pos[i]), (v * v).sum()
        out[i, 6:9] = np.maximum(-v, 0)[::-1] + np.sqrt(abs(v)) * (v > 0)
        out[i, 9:] = v.max() + v[i % 3], v.argmin(), v.mean() + (v > 0).any()


def test_matrices():
    @checked(
        random((9, 3, 3), np.float64),
        random((9, 4), np.float64),
        np.zeros((9, 8, 3)),
        tolerance=1e-11,
    )
    def _(matrices, vectors, out):
        i = sp.global_id(0)
        m, v = matrices[i], vectors[i, :3]
        out[i, :3] = m @ m.T + np.outer(v, v) - np.eye(3)
        out[i, 3] = m @ v + v @ m + m.sum(axis=0)
        out[i, 4] = np.linalg.solve(m, v)
        out[i, 5] = np.linalg.inv(m)[i % 3]
        out[i, 6] = np.linalg.det(m), np.trace(m), m[1:, :2].min()
        out[i, 7] = np.sort(np.concatenate((v, m[0])))[::2]


def test_a_vector_is_carried_through_loops():
    @checked(random((20, 3)), zeros(20, 3), zeros(20, 3))
    def _(pos, forces, nearest):
        i = sp.global_id(0)
        force, best, total = np.zeros(3, np.float32), pos[i], 0
        for j in range(len(pos)):
            d = pos[j] - pos[i]
            if j != i:
                force += d / (d @ d + 1)
                force[1] *= 0.5
            if d[0] > 5:
                best = d
            total = total + d
        forces[i], nearest[i] = force + total / 64, best


def normalise(v):
    v /= np.linalg.norm(v)


def advance(origin, direction):
    for _ in range(3):
        origin += direction
    return origin


def test_two_names_share_one_vector():
    @checked(random((10, 3)), zeros(10, 6, 3))
    def _(x, out):
        i = sp.global_id(0)
        a = x[i] * 2
        b = a
        b[0] = 7
        c = x[i].copy()
        normalise(c)
        m = np.zeros((2, 3), np.float32)
        row = m[1]
        row += a
        m[0][i % 3] = 1
        d = x[i] + 1
        d = advance(d, c)
        out[i, 0], out[i, 1], out[i, 2:4], out[i, 4] = a, c, m, d
        out[i, 5] = x[i]


def test_vectors_that_only_take_turns_with_a_name():
    @checked(random((10, 3)), zeros(10, 4, 3))
    def _(x, out):
        i = sp.global_id(0)
        p, q, now = x[i].copy(), x[i] * 2, np.zeros(3, np.float32)
        for k in range(5):
            before, now = now, np.zeros(3, np.float32)
            now += x[k]
            p += now - before
            q = q + p
            if q[0] > 4:
                p, q = q, p
        same = other = x[i] + 1
        for k in range(i % 3):
            same[k] = 9
        window = (x * 2)[i : i + 3, 0][::-1]
        q.sort()
        out[i, 0], out[i, 1], out[i, 2], out[i, 3] = p, q, other, window.sum()


def test_parts_of_a_longer_row_are_vectors():
    @checked(random((10, 6)), 0.25)
    def _(state, dt):
        i = sp.global_id(0)
        position, velocity = state[i, :3] * 2, state[i, 3:].copy()
        for _ in range(i % 4):
            velocity -= position * dt
            position += velocity * dt
            position[2] = max(position[2], 0)
        state[i, :3], state[i, 3:] = position, velocity


def test_windows():
    @checked(zeros(6, 7), random((8, 9)), random((3, 3), seed=1), grid=(6, 7))
    def _(out, image, weights):
        y, x = sp.global_id(0), sp.global_id(1)
        window = image[y : y + 3, x : x + 3]
        a, b = image[y, x : x + 2]
        clipped = image[max(y - 1, 0) : y + 2, x : x + 9]
        out[y, x] = (window * weights).sum() + a * b + clipped.mean() + window.copy()[1, 1]


def test_long_rows():
    @checked(random((7, 90)), random((90, 11), seed=1), zeros(7, 90), zeros(7, 17), tolerance=1e-4)
    def _(a, b, soft, out):
        i = sp.global_id(0)
        e = np.exp(a[i] - a[i].max())
        soft[i] = e / e.sum()
        soft[i, ::2] += 1
        out[i, :11] = a[i] @ b
        d = a[i] - b[:, i]
        out[i, 11:] = np.dot(d, d), np.linalg.norm(d), d.argmax(), d.std(), np.sum(d > 0), d[-3]


def test_new_arrays_are_fresh_and_local_ones_are_cleared_once():
    @checked(np.zeros((10, 2), np.int64), random(30, np.int32, 0, 99))
    def _(out, keys):
        i = sp.global_id(0)
        for k in range(i):
            fresh, kept = np.zeros(100, np.int32), sp.local((4, 25), np.int32)
            fresh[keys[k]] += 1
            kept[keys[k] % 4, k] += keys[k]
            out[i] += fresh.sum(), kept.sum()


def test_arrays_with_no_axes():
    @checked(np.array(2.0), np.array(3), grid=1)
    def _(a, b):
        a[()] = a[()] * b[()]

"""OpenCL C's built-ins on vectors and pointers, its conversions, and its group operations."""

import math

import numpy as np
import pytest

from tests.library.helpers import assert_close, opencl, random_floats

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
MODES = ("rte", "rtz", "rtp", "rtn")


def rounded(values, dtype, mode):
    """Each value as the float that the rounding picks, by exact comparison in Python."""
    results = []
    for value in values.tolist():
        near = np.longdouble(value).astype(dtype)
        upwards = mode == "rtp" or (mode == "rtz" and value < 0)
        if mode != "rte" and (float(near) < value if upwards else float(near) > value):
            near = np.nextafter(near, dtype(math.inf if upwards else -math.inf))
        results.append(near)
    return np.array(results, dtype)


def each_mode(tmp_path, statement, source, result, x):
    """Runs `statement` for each rounding mode, and gives a column for each."""
    lines = [statement.format(mode=mode, at=f"4 * i + {k}") for k, mode in enumerate(MODES)]
    out = np.zeros((len(x), 4), result[1])
    opencl(tmp_path, f"global {result[0]} *out, global {source} *x", "".join(lines))(
        out, x, grid=len(x), group=1
    )
    return zip(MODES, out.T, strict=True)


def test_halves_are_rounded_once_from_doubles(device, tmp_path):
    ties = np.arange(2049, 2149, 2) / 2048
    x = np.concatenate([ties, ties + 1e-12, -ties + 1e-12, [1e5, -1e300, 65519.9, 0, np.inf]])
    statement = "vstore_half_{mode}(x[i], {at}, out);"
    for mode, found in each_mode(tmp_path, statement, "double", ("half", np.float16), x):
        expected = x.astype(np.float16) if mode == "rte" else rounded(x, np.float16, mode)
        assert_close(found, expected, (x,))


@pytest.mark.parametrize(("source", "dtype"), [("long", np.int64), ("uint", np.uint32)])
def test_integers_round_to_floats(device, tmp_path, source, dtype):
    info = np.iinfo(dtype)
    x = np.random.default_rng(0).integers(info.min, info.max, 100, dtype)
    x[:4] = info.min, info.max, 2**24 + 1, 5
    statement = "out[{at}] = convert_float_{mode}(x[i]);"
    for mode, found in each_mode(tmp_path, statement, source, ("float", np.float32), x):
        assert_close(found, rounded(x, np.float32, mode), (x,))


@pytest.mark.parametrize(("result", "dtype"), [("uchar", np.uint8), ("long", np.int64)])
def test_floats_saturate_to_integers(device, tmp_path, result, dtype):
    x = np.array([0.5, 1.5, -0.5, -2.5, 254.6, 255.5, 2.0**63, -(2.0**63), -1e30, np.nan], "f4")
    statement = f"out[{{at}}] = convert_{result}_sat_{{mode}}(x[i]);"
    info, rounders = np.iinfo(dtype), (round, math.trunc, math.ceil, math.floor)
    columns = each_mode(tmp_path, statement, "float", (result, dtype), x)
    for (_, found), rounder in zip(columns, rounders, strict=True):
        expected = [min(max(rounder(v), info.min), info.max) for v in x[:-1].tolist()]
        assert found.tolist() == [*expected, 0]


def test_integers_saturate(device, tmp_path):
    x = np.array([-(2**31), -129, -1, 0, 127, 300, 2**31 - 1], np.int32)
    out = np.zeros((len(x), 4), np.int64)
    body = """out[i] = (long4)(convert_char_sat(x[i]), convert_uchar_sat(x[i]),
                               convert_ulong_sat(x[i]), convert_int_sat((uint)x[i]));"""
    opencl(tmp_path, "global long4 *out, global int *x", body)(out, x, grid=len(x), group=1)
    unsigned = x.view(np.uint32).clip(max=2**31 - 1)
    expected = [x.clip(-128, 127), x.clip(0, 255), x.clip(0), unsigned]
    np.testing.assert_array_equal(out.T, expected)


def test_geometry_neither_overflows_nor_underflows(device, tmp_path):
    x = np.array([[3, 4, 12, 0], [3e30, -4e30, 0, 1], [3e-30, 0, 0, 4e-30], [0, 0, 0, 0]], "f4")
    out = np.zeros((5, 3, 4), np.float32)
    x = np.vstack([x, np.array([np.inf, 2, -np.inf, 0], "f4")])
    body = """float4 other = (float4)(1, 2, 3, 4);
        out[3 * i] = (float4)(length(x[i]), distance(x[i].xy, -x[i].xy), dot(x[i], other), 0);
        out[3 * i + 1] = normalize(x[i]);
        out[3 * i + 2] = cross(x[i], other);"""
    opencl(tmp_path, "global float4 *out, global float4 *x", body)(out, x, grid=5, group=1)
    wide = x[:4].astype(np.float64)
    length = np.linalg.norm(wide, axis=1)
    scalars = [length, 2 * np.linalg.norm(wide[:, :2], axis=1), wide @ [1, 2, 3, 4]]
    np.testing.assert_allclose(out[:4, 0, :3].T, scalars, rtol=1e-6)
    np.testing.assert_allclose(out[:4, 1], np.nan_to_num(wide / length[:, None]), rtol=1e-6)
    np.testing.assert_allclose(out[4, 1], [0.5**0.5, 0, -(0.5**0.5), 0], rtol=1e-6)
    np.testing.assert_allclose(out[:4, 2, :3], np.cross(wide[:, :3], [1, 2, 3]), rtol=1e-6)


def test_second_results_through_pointers(device, tmp_path):
    x = np.array([[-2.75, 0.3, 17.5, 1000.25]], np.float32)
    out, whole = np.zeros((9, 4), np.float32), np.zeros((3, 4), np.int32)
    body = """out[0] = fract(*x, out + 1);  out[2] = modf(*x, out + 3);
        out[4] = sincos(*x, out + 5);  out[6] = frexp(*x, whole);
        out[7] = remquo(*x, (float4)(3), whole + 1);  out[8] = lgamma_r(*x, whole + 2);"""
    parameters = "global float4 *out, global int4 *whole, global float4 *x"
    opencl(tmp_path, parameters, body)(out, whole, x, grid=1, group=1)
    v = x[0].astype(np.float64)
    quotient = np.rint(v / 3)
    floats = [v % 1, np.floor(v), *np.modf(v), np.sin(v), np.cos(v), np.frexp(v)[0]]
    np.testing.assert_allclose(
        out, [*floats, v - 3 * quotient, list(map(math.lgamma, v))], 1e-6, 1e-6
    )
    np.testing.assert_array_equal(whole, [np.frexp(v)[1], np.fmod(quotient, 128), [-1, 1, 1, 1]])


def test_loads_shuffles_and_selects(device, tmp_path):
    x, halves = np.arange(16, dtype=np.int32) * 3 - 20, np.arange(16, dtype=np.float16) / 4
    out, floats = np.zeros(16, np.int32), np.zeros(6, np.float32)
    body = """int4 a = vload4(0, x + 1), b = vload4(2, x);
        vstore4(shuffle2(a, b, as_uint4(b)), 0, out);
        vstore4(select(a, b, a + 12), 1, out);
        vstore4(bitselect(a, b, (int4)(6)), 2, out);
        out[12] = select(x[0], x[1], x[15]);
        vstore3(vload_half3(1, halves), 0, floats);
        vstore3(vloada_half3(1, halves), 1, floats);"""
    parameters = "global int *out, global float *floats, global int *x, global half *halves"
    opencl(tmp_path, parameters, body)(out, floats, x, halves, grid=1, group=1)
    a, b = x[1:5], x[8:12]
    expected = [*np.append(a, b)[b % 8], *np.where(a + 12 < 0, b, a), *(a & ~6 | b & 6), x[1]]
    np.testing.assert_array_equal(out[:13], expected)
    np.testing.assert_array_equal(floats, halves[[3, 4, 5, 4, 5, 6]])


def test_classification_and_exponents(device, tmp_path):
    x = np.append(random_floats(np.float64, 20), [0, np.inf, np.nan, -2.5, 0.49999999999999994])
    out = np.zeros((len(x), 4))
    body = "out[i] = (double4)(isnormal(x[i]), logb(x[i]), round(x[i]), fdim(x[i], 1));"
    opencl(tmp_path, "global double4 *out, global double *x", body)(out, x, grid=len(x), group=1)
    away = np.copysign(np.floor(abs(x).astype(np.longdouble) + 0.5), x).astype(float)
    expected = [np.isfinite(x) & (x != 0), np.floor(np.log2(abs(x))), away, np.maximum(x - 1, 0)]
    np.testing.assert_array_equal(out.T, expected)


def test_workgroup_operations(device, tmp_path):
    x = np.random.default_rng(0).integers(-50, 50, (3, 21)).astype(np.int32)
    out = np.zeros((3, 21, 8), np.int32)
    body = """out[i] = (int8)(work_group_reduce_add(x[i]), work_group_scan_inclusive_max(x[i]),
        work_group_scan_exclusive_add(x[i]), work_group_reduce_min((float)x[i]),
        work_group_broadcast(x[i], 4), work_group_any(x[i] > 47), work_group_all(x[i] > -48), 0);"""
    opencl(tmp_path, "global int8 *out, global int *x", body)(out, x, grid=63, group=21)
    for found, row in zip(out, x, strict=True):
        expected = np.broadcast_arrays(
            *(row.sum(), np.maximum.accumulate(row), row.cumsum() - row, row.min(), row[4]),
            *((row > 47).any(), (row > -48).all(), 0),
        )
        np.testing.assert_array_equal(found.T, expected)


def test_asynchronous_copies(device, tmp_path):
    x, out = np.arange(120, dtype=np.float32).reshape(60, 2), np.zeros((20, 2), np.float32)
    body = """local float2 tile[20];
        event_t event = async_work_group_strided_copy(tile, x, 20, 3, 0);
        wait_group_events(1, &event);
        tile[19 - i] += 1000;
        barrier(CLK_LOCAL_MEM_FENCE);
        event = async_work_group_copy(out, tile, 20, 0);
        wait_group_events(1, &event);"""
    opencl(tmp_path, "global float2 *out, const global float2 *x", body)(out, x, grid=8, group=8)
    np.testing.assert_array_equal(out, x[::3] + 1000 * (np.arange(20) >= 12)[:, None])

"""Runs one function or operation over arrays, and compares floats exactly or in ULPs."""

import itertools

import numpy as np

import spirula as sp

FLOATS = (np.float32, np.float64)


def run(function, result, *arrays):
    """`function` of each element, on the default device. `result` is a dtype, or two of them."""
    count = len(arrays[0])
    outputs = tuple(np.zeros(count, t) for t in (result if isinstance(result, tuple) else [result]))

    def call(columns, i):
        if len(columns) == 1:
            return function(columns[0][i])
        if len(columns) == 2:
            return function(columns[0][i], columns[1][i])
        return function(columns[0][i], columns[1][i], columns[2][i])

    def kernel(outputs, columns):
        i = sp.global_id(0)
        if len(outputs) == 1:
            outputs[0][i] = call(columns, i)
        else:
            outputs[0][i], outputs[1][i] = call(columns, i)

    sp.kernel(kernel)(outputs, tuple(map(np.ascontiguousarray, arrays)), grid=count)
    return outputs if isinstance(result, tuple) else outputs[0]


def operation(name, result, *arrays):
    """The IR operation `name`, such as "cl.pown", of each element."""

    def unary(x):
        return sp.intrinsic(name, result, x)

    def binary(x, y):
        return sp.intrinsic(name, result, x, y)

    def ternary(x, y, z):
        return sp.intrinsic(name, result, x, y, z)

    return run((unary, binary, ternary)[len(arrays) - 1], result, *arrays)


def keeps_subnormals(device):
    return device.name == "cpu"


def special_values(dtype, subnormals=False):
    info = np.finfo(dtype)
    sizes = [
        0,
        info.tiny * 4,
        1e-3,
        0.5,
        1 - info.epsneg,
        1,
        1.5,
        2,
        2.5,
        3,
        10,
        1000,
        info.max / 8,
    ]
    sizes += [info.smallest_subnormal, info.tiny / 3, info.max] * subnormals
    return np.array([*sizes, *(-float(s) for s in sizes), np.inf, -np.inf, np.nan], dtype)


def random_floats(dtype, count, seed=0):
    """Finite floats of every exponent."""
    data = np.frombuffer(np.random.default_rng(seed).bytes(count * np.dtype(dtype).itemsize), dtype)
    return np.where(np.isfinite(data), data, dtype(1))


def grid(*axes):
    """Every combination, as one array for each axis."""
    rows = list(itertools.product(*axes))
    return [np.array([row[k] for row in rows], axis.dtype) for k, axis in enumerate(axes)]


def assert_close(found, expected, inputs, ulps=0, flushes=False):
    """NaN, infinities and the signs of zeros must match, and other values be within `ulps`."""
    with np.errstate(all="ignore"):
        expected = np.asarray(expected).astype(found.dtype)
        right = found == expected
        if found.dtype.kind == "f":
            right |= abs(found - expected) <= ulps * np.spacing(
                np.minimum(abs(expected), abs(found))
            )
            right &= np.signbit(found) == np.signbit(expected)
            right |= np.isnan(found) & np.isnan(expected)
            right |= flushes & (np.maximum(abs(found), abs(expected)) < np.finfo(found.dtype).tiny)
    wrong = [
        f"{[x[i].item() for x in inputs]} gave {found[i]}, not {expected[i]}"
        for i in np.flatnonzero(~right)[:8]
    ]
    assert not wrong, f"{(~right).sum()} wrong:\n" + "\n".join(wrong)


def opencl(folder, parameters, body, preamble=""):
    """An OpenCL C kernel in which `i` is the work-item."""
    path = folder / "kernel.cl"
    path.write_text(
        f"{preamble}\nkernel void k({parameters}) {{ int i = get_global_id(0);\n{body} }}"
    )
    return sp.load(path)["k"]

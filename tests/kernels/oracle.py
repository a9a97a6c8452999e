"""Runs a function as a kernel and in CPython, and compares what each leaves in the arrays."""

import numpy as np

import spirula as sp

INTEGERS = [np.int8, np.uint8, np.int16, np.uint16, np.int32, np.uint32, np.int64, np.uint64]
FLOATS = [np.float16, np.float32, np.float64]


def random(shape, dtype=np.float32, low=-4, high=4, seed=0):
    generator = np.random.default_rng(seed)
    values = generator.uniform(low, high, shape)
    if np.dtype(dtype).kind == "c":
        values = values + 1j * generator.uniform(low, high, shape)
    return values.astype(dtype) if np.dtype(dtype).kind != "b" else values > (low + high) / 2


def _copy(value):
    if isinstance(value, tuple):
        return tuple.__new__(type(value), map(_copy, value))
    return value.copy("K") if isinstance(value, np.ndarray) else value


def assert_same(actual, expected, tolerance=None):
    if isinstance(expected, tuple):
        for pair in zip(actual, expected, strict=True):
            assert_same(*pair, tolerance)
    elif not isinstance(expected, np.ndarray):
        return
    elif expected.dtype.names:
        for name in expected.dtype.names:
            assert_same(actual[name], expected[name], tolerance)
    elif expected.dtype.kind in "fc":
        tolerance = 16 * np.finfo(expected.dtype).eps if tolerance is None else tolerance
        np.testing.assert_allclose(actual, expected, rtol=tolerance, atol=tolerance)
    else:
        np.testing.assert_array_equal(actual, expected)


def check(function, *arguments, grid=None, tolerance=None, **options):
    """Launches on the default device, by default over the first argument's length."""
    kernel = sp.kernel(function, **options)
    grid = len(arguments[0]) if grid is None else grid
    expected, before = _copy(arguments), _copy(arguments)
    kernel(*expected, grid=grid, device="python")
    assert _contents(expected) != _contents(before), "the kernel wrote nothing"
    kernel(*arguments, grid=grid)
    assert_same(arguments, expected, tolerance)


def _contents(value):
    if isinstance(value, tuple):
        return [_contents(item) for item in value]
    return value.tobytes() if isinstance(value, np.ndarray) else None


def checked(*arguments, **options):
    """A decorator that checks the function at once."""
    return lambda function: check(function, *arguments, **options)

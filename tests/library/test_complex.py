"""Complex functions against NumPy's, on ordinary numbers, branch cuts and special values."""

import numpy as np
import pytest

from tests.library.helpers import grid, run

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

NAMES = """absolute sign sqrt rint isnan isinf isfinite reciprocal divide power minimum fmax
    exp exp2 expm1 log log2 log10 log1p sin cos tan sinh cosh tanh arcsin arccos arctan
    arcsinh arccosh arctanh"""
PARTS = np.array([0.0, -0.0, 1e-3, 0.3, -0.75, 1, -1, 2, -3.5, 25])
FAR = np.array([50, -1e12, np.inf, -np.inf, np.nan])


def plane(parts, dtype):
    numbers = np.empty(len(parts) ** 2, dtype)
    numbers.real, numbers.imag = grid(parts, parts)
    return numbers


# The code is generic, so the dtypes take turns.
@pytest.mark.parametrize(
    ("name", "dtype"),
    [(name, (np.complex64, np.complex128)[k % 2]) for k, name in enumerate(NAMES.split())],
)
def test_complex_function(device, name, dtype):
    ufunc = getattr(np, name)
    if ufunc.nin == 1:
        inputs = [plane(PARTS if name == "exp2" else np.concatenate([PARTS, FAR]), dtype)]
    else:
        inputs = grid(plane(PARTS, dtype), plane(PARTS[1:9:2], dtype))
    expected = ufunc(*(x.astype(np.complex128) for x in inputs)).astype(ufunc(*inputs).dtype)
    found = run(ufunc, expected.dtype, *inputs)
    if expected.dtype == bool:
        np.testing.assert_array_equal(found, expected)
        return
    # NumPy's log1p loses the digits of a small argument.
    tolerance = (2000 if name == "log1p" else 40) * np.finfo(dtype).eps
    size = np.where(np.isfinite(abs(expected)), abs(expected), 0)
    for part in (np.real, np.imag):
        a, b = part(found), part(expected)
        close = abs(a - b) <= tolerance * np.maximum(size, np.nan_to_num(abs(b), posinf=0))
        right = close | (a == b) | np.isnan(a) & np.isnan(b)
        # C leaves the sign open where the other part is NaN.
        right |= np.isnan(expected) & (abs(a) == abs(b))
        wrong = [([x[i] for x in inputs], found[i], expected[i]) for i in np.flatnonzero(~right)]
        assert not wrong[:6]

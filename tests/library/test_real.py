"""Real functions: accuracy against mpmath, and special values against NumPy and Python."""

import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest

import spirula as sp
from benchmarks import accuracy
from spirula import library
from spirula.ir import cl
from spirula.library.formats import FORMATS
from tests.library.helpers import (
    FLOATS,
    assert_close,
    grid,
    keeps_subnormals,
    operation,
    random_floats,
    run,
    special_values,
)

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
each_float = pytest.mark.parametrize("dtype", FLOATS)


@pytest.mark.parametrize(("turn", "name"), list(enumerate(accuracy.FUNCTIONS)))
def test_error_is_within_opencl_bounds(device, turn, name):
    # `cpu` and the GPU share out the dtypes. benchmarks/accuracy.py takes every combination.
    dtype = FLOATS[(turn + (device.name == "cpu")) % 2]
    error, arguments = accuracy.largest_error(name, dtype, device.name, 20_000, 100)
    assert error <= (accuracy.FUNCTIONS[name].bound or 8), arguments


@each_float
@pytest.mark.parametrize("name", ["exp10", "expm1", "log1p", "log10", "pow", "sin", "tan", "erfc"])
def test_routines_are_accurate_with_no_fusing(name, dtype):
    """As plain Python, which rounds every product, as some Vulkan drivers do."""

    def compute(name, device, *columns):
        routine = library.load(library.ROUTINES[getattr(cl, name)])
        fmt = FORMATS[np.dtype(dtype).itemsize]
        return np.array([routine(*row, fmt) for row in zip(*columns, strict=True)], dtype)

    error, arguments = accuracy.largest_error(name, dtype, "cpu", 600, 50, compute)
    assert error <= accuracy.FUNCTIONS[name].bound, arguments


APPROXIMATE = """exp exp2 expm1 log log2 log10 log1p sin cos tan arcsin arccos arctan sinh cosh tanh
    arcsinh arccosh arctanh cbrt sqrt degrees radians power hypot arctan2"""
EXACT = """floor ceil trunc rint sign signbit spacing copysign nextafter heaviside fmod remainder
    frexp modf"""


def check_ufunc(device, name, dtype, ulps):
    ufunc, subnormals = getattr(np, name), keeps_subnormals(device)
    inputs = grid(*[special_values(dtype, subnormals)] * ufunc.nin)
    expected = ufunc(*inputs)
    if ufunc.nout == 1:
        found, expected = [run(ufunc, expected.dtype, *inputs)], [expected]
    else:
        found = run(ufunc, tuple(part.dtype for part in expected), *inputs)
    for part, right in zip(found, expected, strict=True):
        assert_close(part, right, inputs, ulps, flushes=not subnormals)


@each_float
@pytest.mark.parametrize("name", [*APPROXIMATE.split(), *EXACT.split()])
def test_special_values_are_numpys(device, name, dtype):
    check_ufunc(device, name, dtype, 0 if name in EXACT.split() else 6)


@each_float
def test_floor_division_is_numpys(device, dtype):
    check_ufunc(device, "divmod", dtype, 2)
    x, y = grid(np.arange(-40, 40, dtype=dtype) / 10, np.array([0.1, -0.3, 1, 7], dtype))
    assert_close(run(np.floor_divide, dtype, x, y), x // y, (x, y))


@pytest.mark.parametrize("name", ["exp", "power", "spacing", "frexp", "remainder"])
def test_float16(device, name):
    check_ufunc(device, name, np.float16, 0 if name in EXACT.split() else 1)


def test_nextafter_takes_a_float16_step(device):
    x, y = grid(special_values(np.float16), np.array([-np.inf, 1.5, 7], np.float16))
    assert_close(run(np.nextafter, np.float16, x, y), np.nextafter(x, y), (x, y))


@pytest.mark.parametrize("ufunc", [np.logaddexp, np.logaddexp2])
def test_logarithms_of_sums(device, ufunc):
    x, y = grid(*[special_values(np.float64)] * 2)
    np.testing.assert_allclose(run(ufunc, np.float64, x, y), ufunc(x, y), rtol=1e-15, atol=1e-15)


@each_float
def test_exact_cases_are_exact(device, dtype):
    base, exponent = grid(np.arange(-300, 301, dtype=dtype), np.arange(54, dtype=dtype))
    fits = abs(base.astype(float)) ** exponent < 2.0 ** np.finfo(dtype).nmant
    base, exponent = base[fits], exponent[fits]
    assert_close(
        run(np.power, dtype, base, exponent),
        base.astype(int) ** exponent.astype(int),
        (base, exponent),
    )
    small = np.arange(11, dtype=dtype)
    assert run(np.log10, dtype, (10 ** np.arange(11)).astype(dtype)).tolist() == small.tolist()
    assert run(np.log2, dtype, 2**small).tolist() == small.tolist()
    assert run(np.cbrt, dtype, small**3).tolist() == small.tolist()
    assert run(math.gamma, dtype, small + 1).tolist() == [math.factorial(n) for n in range(11)]


@each_float
def test_powers_with_a_constant_operand(device, dtype):
    def power(base, exponent):
        return lambda x: sp.intrinsic("cl.pow", x.dtype, base or x, exponent or x)

    x = special_values(dtype, keeps_subnormals(device))
    exponents = [(None, y) for y in (2.0, 3.0, 0.5, -0.5, 1.5, -1.5)]
    for base, exponent in [(2.0, None), (10.0, None), *exponents]:
        wide = (np.full(len(x), fixed or x, np.longdouble) for fixed in (base, exponent))
        found = run(power(base, exponent), dtype, x)
        assert_close(found, np.power(*wide), (x,), ulps=6, flushes=not keeps_subnormals(device))


@each_float
def test_angles_closest_to_a_multiple_of_a_right_angle(device, dtype):
    hardest = {np.float32: 16367173 * 2.0**72, np.float64: 6381956970095103 * 2.0**797}[dtype]
    x = np.array([hardest, *(np.arange(1, 300) * (np.pi / 2)), 1e22], dtype)
    for name in ("sin", "cos"):
        expected = [float(getattr(mpmath, name)(float(angle))) for angle in x]
        assert_close(run(getattr(np, name), dtype, x), expected, (x,), ulps=2)


@each_float
def test_gamma_and_error_functions_at_special_values(device, dtype):
    inf, nan = np.inf, np.nan
    x = np.array([0.0, -0.0, 1, 2, -1, -1e20, inf, -inf, nan, -200.5, -201.5], dtype)
    gamma = [inf, -inf, 1, 1, nan, nan, inf, nan, nan, -0.0, 0.0]
    assert_close(run(math.gamma, dtype, x), gamma, (x,))
    assert_close(run(math.lgamma, dtype, x[:9]), [inf, inf, 0, 0, inf, inf, inf, inf, nan], (x,))
    for function in (math.erf, math.erfc):
        assert_close(run(function, dtype, x), [function(v) for v in x], (x,), ulps=6)


@each_float
def test_half_turns_at_whole_and_half_numbers(device, dtype):
    x = np.array([0.0, -0.0, 0.5, 1, -1, 1.5, 2, 1e30, np.inf], dtype)
    inf, nan = np.inf, np.nan
    for name, expected in {
        "sinpi": [0, -0.0, 1, 0, -0.0, -1, 0, 0, nan],
        "cospi": [1, 1, 0, -1, -1, 0, 1, 1, nan],
        "tanpi": [0, -0.0, inf, -0.0, 0, -inf, 0, 0, nan],
    }.items():
        assert_close(operation(f"cl.{name}", dtype, x), expected, (x,))


@each_float
def test_integer_powers_and_roots(device, dtype):
    bases = np.append(special_values(dtype), 1 + np.finfo(np.float32).eps).astype(dtype)
    x, n = grid(bases, np.array([-3, -2, 0, 1, 2, 3, 2**29 + 31], np.int32))
    wide = x.astype(np.longdouble)
    assert_close(operation("cl.pown", dtype, x, n), wide**n, (x, n), ulps=4, flushes=True)
    sizes, y = grid(*[special_values(dtype)] * 2)
    undefined = (sizes < 0) | (y == 0) & np.isin(sizes, [0, np.inf]) | np.isnan(sizes + y * y)
    expected = np.where(undefined | (sizes == 1) & np.isinf(y), np.nan, abs(sizes) ** y)
    assert_close(operation("cl.powr", dtype, sizes, y), expected, (sizes, y), ulps=4, flushes=True)
    root = abs(wide) ** (1 / n.astype(np.longdouble))
    root = np.where(n % 2, np.copysign(root, x), np.where((x < 0) | (n == 0), np.nan, root))
    assert_close(operation("cl.rootn", dtype, x, n), root, (x, n), ulps=4, flushes=True)


def finite_floats(device, dtype, count, seed):
    x = random_floats(dtype, count, seed)
    return x if keeps_subnormals(device) else np.where(abs(x) < np.finfo(dtype).tiny, dtype(3), x)


@each_float
def test_remainders_are_exact_for_all_magnitudes(device, dtype):
    x, y = (finite_floats(device, dtype, 2000, seed) for seed in (1, 2))
    x[:500], y[:500] = np.arange(500) - 250, np.arange(500) % 7 * 0.5 + 1
    assert_close(run(np.fmod, dtype, x, y), np.fmod(x, y), (x, y), flushes=True)
    expected = [math.remainder(a, b) for a, b in zip(x, y, strict=True)]
    assert_close(run(math.remainder, dtype, x, y), expected, (x, y), flushes=True)


@each_float
def test_ldexp_rounds_once(device, dtype):
    x = finite_floats(device, dtype, 4000, 3)
    n = np.random.default_rng(0).integers(-2, 2, 4000) * np.finfo(dtype).maxexp // 3
    n = (n + np.arange(4000) % 100).astype(np.int32)
    n[:2] = 2**31 - 1, -(2**31)
    found = run(np.ldexp, dtype, x, n)
    assert_close(found, np.ldexp(x, n), (x, n), flushes=not keeps_subnormals(device))


def nearest(exact, dtype):
    """The float nearest to a fraction, by Python's own round-half-even."""
    info = np.finfo(dtype)
    exponent = abs(exact.numerator).bit_length() - exact.denominator.bit_length()
    exponent -= abs(exact) < Fraction(2) ** exponent
    unit = Fraction(2) ** (max(exponent, info.minexp) - info.nmant)
    value = round(abs(exact) / unit) * unit
    return (float(value) if value <= float(info.max) else math.inf) * (-1 if exact < 0 else 1)


@pytest.mark.parametrize("dtype", [np.float16, *FLOATS])
def test_fma_rounds_once(device, dtype):
    a, b, c = (finite_floats(device, dtype, 3000, seed) for seed in (4, 5, 6))
    generator, info = np.random.default_rng(0), np.finfo(dtype)
    a[:2000], b[:2000] = generator.uniform(1, 2, (2, 2000))
    c[:1000] = -(a[:1000] * b[:1000])
    # Products that lie halfway between two floats, with an addend that only breaks the tie.
    a[1000:2000] = 1.5
    c[1000:2000] = generator.choice([-1, 1], 1000) * float(info.tiny)
    exact = [
        Fraction(float(x)) * Fraction(float(y)) + Fraction(float(z))
        for x, y, z in zip(a, b, c, strict=True)
    ]
    expected = [nearest(value, dtype) for value in exact]
    found = run(sp.fma, dtype, a, b, c)
    assert_close(found, expected, (a, b, c), flushes=not keeps_subnormals(device))
    special = grid(*[np.array([0.0, -0.0, 2, -4, np.inf, -np.inf, np.nan], dtype)] * 3)
    assert_close(run(sp.fma, dtype, *special), special[0] * special[1] + special[2], special)


def test_math_functions_of_several_numbers(device):
    x, y = np.array([3.0, 1e16, 0.1, 8.0]), np.array([4.0, 1.5, 0.1 + 1e-12, 2.0])
    for function in (
        lambda a, b: math.log(a, b),
        lambda a, b: math.hypot(a, b, 12.0),
        lambda a, b: math.dist((a, b), (b, 1.0)),
        lambda a, b: math.fsum((a, b, -a)),
        lambda a, b: math.prod((a, b, b)),
        lambda a, b: math.isclose(a, b),
        lambda a, b: math.isclose(a, b, abs_tol=1.0),
        lambda a, b: math.ulp(a),
        lambda a, b: np.sinc(a / 7e16 + b / 9),
    ):
        assert_close(run(function, np.float64, x, y), list(map(function, x, y)), (x, y), ulps=4)


def test_fast_math_is_near(device):
    @sp.kernel(fast_math=True)
    def kernel(out, x):
        i = sp.global_id(0)
        v = x[i]
        out[i] = np.exp(v) + np.log(v) + np.log10(v) + np.sin(v) * np.cos(v) + (-v) ** np.floor(v)

    x = np.linspace(0.5, 2.9, 100, dtype=np.float32)
    out = np.empty_like(x)
    kernel(out, x, grid=len(x))
    expected = np.exp(x) + np.log(x) + np.log10(x) + np.sin(x) * np.cos(x) + (-x) ** np.floor(x)
    np.testing.assert_allclose(out, expected, rtol=1e-3)


def test_a_function_used_many_times(device):
    def repeated(x):
        for offset in (1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0, 11.0, 12.0):
            x = np.sin(x + offset) * 0.5
        return x

    x = np.linspace(-1e12, 1e12, 50)
    np.testing.assert_allclose(run(repeated, np.float64, x), repeated(x), atol=1e-14)

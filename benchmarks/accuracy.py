"""Prints the largest error of each maths function, in ULPs against mpmath, as a Markdown table.

    python -m benchmarks.accuracy [--devices cpu,vulkan] [--samples 1000000] [--only exp,log]

mpmath is too slow to judge every sample. NumPy's extended precision, where it has the function,
picks the worst ones, and mpmath judges those and a random share. The exit status is 1 if any error
is outside OpenCL's full-profile bound. GPUs may flush subnormals, so only `cpu` is judged on them.
"""

import argparse
import sys
from typing import NamedTuple

import mpmath as mp
import numpy as np

import spirula as sp

DTYPES = (np.float16, np.float32, np.float64)
PI = np.arccos(np.longdouble(-1))


class Function(NamedTuple):
    """`ranges` are intervals of each argument to sample densely, besides all magnitudes."""

    bound: float | None
    exact: object
    extended: object
    ranges: tuple
    arity: int = 1


def _real_power(x, y):
    # Far outside every format, mpmath would spend its time on the exponent.
    size = y * mp.log(abs(x))
    return mp.power(x, y) if abs(size) < 2000 else mp.nan


def _moderate(function):
    return lambda x: function(x) if abs(x) < 2000 else mp.nan


def _log_gamma(x):
    """Near its zeros below 0, only the absolute error is small, as in every C library."""
    value = mp.log(abs(mp.gamma(x))) if x < 0 else mp.loggamma(x)
    return value if x > 0 or abs(value) > 1 else mp.nan


_UNIT, _NEAR_ONE, _TEN = (-1, 1), (0.5, 2), (-10, 10)
_EXPONENTS = (_UNIT, _TEN, (-110, 110), (-1100, 1100))
_ANGLES = (_UNIT, _TEN, (-500, 500), (-1e5, 1e5), (-2e9, 2e9))
_POSITIVE = (_NEAR_ONE, (0, 20))
FUNCTIONS = {
    "exp": Function(3, _moderate(mp.exp), np.exp, _EXPONENTS),
    "exp2": Function(3, _moderate(lambda x: 2**x), np.exp2, _EXPONENTS),
    "exp10": Function(3, _moderate(lambda x: 10**x), lambda x: 10**x, _EXPONENTS),
    "expm1": Function(3, _moderate(mp.expm1), np.expm1, _EXPONENTS),
    "log": Function(3, mp.log, np.log, _POSITIVE),
    "log2": Function(3, lambda x: mp.log(x, 2), np.log2, _POSITIVE),
    "log10": Function(3, mp.log10, np.log10, _POSITIVE),
    "log1p": Function(2, mp.log1p, np.log1p, (_UNIT, (0, 20))),
    "pow": Function(
        16, _real_power, np.power,
        ((0, 20, -20, 20), (0.7, 1.42, -260, 260), (0.7, 1.42, -2100, 2100)), 2,
    ),
    "sqrt": Function(3, mp.sqrt, np.sqrt, _POSITIVE),
    "rsqrt": Function(2, lambda x: 1 / mp.sqrt(x), lambda x: 1 / np.sqrt(x), _POSITIVE),
    "cbrt": Function(2, lambda x: mp.sign(x) * mp.cbrt(abs(x)), np.cbrt, (_TEN,)),
    "hypot": Function(4, mp.hypot, np.hypot, (_TEN * 2,), 2),
    "divide": Function(2.5, mp.fdiv, np.divide, (_TEN * 2,), 2),
    "sin": Function(4, mp.sin, np.sin, _ANGLES),
    "cos": Function(4, mp.cos, np.cos, _ANGLES),
    "tan": Function(5, mp.tan, np.tan, _ANGLES),
    "sinpi": Function(4, mp.sinpi, lambda x: np.sin(PI * x), (_UNIT, _TEN)),
    "cospi": Function(4, mp.cospi, lambda x: np.cos(PI * x), (_UNIT, _TEN)),
    "tanpi": Function(6, lambda x: mp.sinpi(x) / mp.cospi(x), lambda x: np.tan(PI * x), (_UNIT,)),
    "asin": Function(4, mp.asin, np.arcsin, (_UNIT,)),
    "acos": Function(4, mp.acos, np.arccos, (_UNIT,)),
    "atan": Function(5, mp.atan, np.arctan, (_UNIT, _TEN)),
    "atan2": Function(6, mp.atan2, np.arctan2, (_TEN * 2,), 2),
    "asinpi": Function(5, lambda x: mp.asin(x) / mp.pi, lambda x: np.arcsin(x) / PI, (_UNIT,)),
    "acospi": Function(5, lambda x: mp.acos(x) / mp.pi, lambda x: np.arccos(x) / PI, (_UNIT,)),
    "atanpi": Function(5, lambda x: mp.atan(x) / mp.pi, lambda x: np.arctan(x) / PI, (_TEN,)),
    "atan2pi": Function(
        6, lambda y, x: mp.atan2(y, x) / mp.pi, lambda y, x: np.arctan2(y, x) / PI, (_TEN * 2,), 2
    ),
    "sinh": Function(4, _moderate(mp.sinh), np.sinh, _EXPONENTS),
    "cosh": Function(4, _moderate(mp.cosh), np.cosh, _EXPONENTS),
    "tanh": Function(5, mp.tanh, np.tanh, (_UNIT, _TEN)),
    "asinh": Function(4, mp.asinh, np.arcsinh, (_UNIT, _TEN)),
    "acosh": Function(4, mp.acosh, np.arccosh, ((1, 1.2), (1, 10))),
    "atanh": Function(5, mp.atanh, np.arctanh, (_UNIT,)),
    "erf": Function(16, mp.erf, None, (_UNIT, (-5, 5))),
    "erfc": Function(16, _moderate(mp.erfc), None, (_UNIT, _TEN, (0, 28))),
    "tgamma": Function(16, _moderate(mp.gamma), None, (_TEN, (-40, 40), (-180, 180))),
    "lgamma": Function(None, _log_gamma, None, ((0, 4), (-40, 40))),
}  # fmt: skip


def apply(name, device, *arrays):
    """OpenCL's function `name` of each element, computed on the device."""
    operation = "FDiv" if name == "divide" else f"cl.{name}"

    def unary(out, x):
        i = sp.global_id(0)
        out[i] = sp.intrinsic(operation, x.dtype, x[i])

    def binary(out, x, y):
        i = sp.global_id(0)
        out[i] = sp.intrinsic(operation, x.dtype, x[i], y[i])

    out = np.empty_like(arrays[0])
    sp.kernel((unary, binary)[len(arrays) - 1])(out, *arrays, grid=len(out), device=device)
    return out


def sample(function, dtype, count):
    """Arguments: random bit patterns, moderate magnitudes, and the function's own ranges."""
    generator = np.random.default_rng(0)
    share = count // (len(function.ranges) + 2)
    columns = []
    for k in range(function.arity):
        parts = [
            np.frombuffer(generator.bytes(share * np.dtype(dtype).itemsize), dtype),
            generator.normal(size=share) * 2.0 ** generator.integers(-30, 30, share),
            *(generator.uniform(*limits[2 * k : 2 * k + 2], share) for limits in function.ranges),
        ]
        with np.errstate(all="ignore"):
            columns.append(np.concatenate([part.astype(dtype) for part in parts]))
    return columns


def error_in_ulps(found, exact, info):
    if np.isinf(found) and abs(exact) > float(info.max) and (found > 0) == (exact > 0):
        return 0.0
    if not np.isfinite(found):
        return np.inf
    exponent = max(mp.frexp(exact)[1] - 1, info.minexp) if exact else info.minexp
    return float(mp.ldexp(abs(mp.mpf(float(found)) - exact), info.nmant - exponent))


def largest_error(name, dtype, device, samples, judged, compute=apply):
    """The largest error in ULPs, and its arguments. mpmath judges `judged` random samples."""
    function, info = FUNCTIONS[name], np.finfo(dtype)
    least = 0 if device == "cpu" else float(info.tiny)
    columns = sample(function, dtype, samples)
    usable = np.all([np.isfinite(x) & (x != 0) & (abs(x) >= least) for x in columns], axis=0)
    columns = [column[usable] for column in columns]
    found = compute(name, device, *columns)
    chosen = np.random.default_rng(1).permutation(len(found))[:judged]
    if function.extended:
        with np.errstate(all="ignore"):
            close = function.extended(*(column.astype(np.longdouble) for column in columns))
            nearest = close.astype(dtype)
            errors = abs(found - close) / np.spacing(abs(nearest))
        errors[np.isnan(errors)] = np.inf
        errors[(found == nearest) | np.isnan(close) | (abs(close) < least)] = 0
        if name.endswith(("sinpi", "cospi", "tanpi")) and name[0] != "a":
            errors[(abs(columns[0]) > 10) | (abs(close) < 0.01) | (abs(close) > 100)] = 0
        chosen = np.concatenate([chosen, np.argsort(errors)[-20:]])
    worst = 0.0, ()
    for index in chosen:
        arguments = tuple(float(column[index]) for column in columns)
        with mp.workprec(90):
            try:
                exact = function.exact(*map(mp.mpf, arguments))
            except (ValueError, ZeroDivisionError):
                continue
            if isinstance(exact, mp.mpf) and mp.isfinite(exact) and not 0 < abs(exact) < least:
                worst = max(worst, (error_in_ulps(found[index], exact, info), arguments))
    return worst


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--devices", default="cpu,vulkan")
    parser.add_argument("--samples", type=int, default=1_000_000)
    parser.add_argument("--judged", type=int, default=2000, help="random samples for mpmath")
    parser.add_argument("--only", default=",".join(FUNCTIONS), help="functions, with commas")
    options = parser.parse_args()
    devices, failures = options.devices.split(","), []
    print(f"| Function | Bound | {' | '.join(devices)} |\n|---|---|{'---|' * len(devices)}")
    for name in options.only.split(","):
        bound, cells = FUNCTIONS[name].bound, []
        for device in devices:
            found = [
                largest_error(name, t, device, options.samples, options.judged) for t in DTYPES
            ]
            cells.append(" / ".join(f"{error:.1f}" for error, _ in found))
            failures += [
                f"{name}{arguments} in {dtype.__name__} on {device}: {error:.2f} ULPs"
                for dtype, (error, arguments) in zip(DTYPES, found, strict=True)
                if bound and error > bound
            ]
        print(f"| `{name}` | {bound or 'none'} | {' | '.join(cells)} |", flush=True)
    sys.exit("\n".join(failures) or None)


if __name__ == "__main__":
    main()

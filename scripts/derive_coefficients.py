"""Derives the library's polynomials and constants, and writes spirula/library/coefficients.py.

    python -m scripts.derive_coefficients [--check]

Each polynomial minimises the largest weighted error on its interval (Remez's exchange algorithm).
The weight makes that the relative error of the function that the polynomial is part of.
"""

import argparse
import itertools
import sys
from typing import NamedTuple

import mpmath as mp

from scripts.tools import ROOT

OUTPUT = ROOT / "src/spirula/library/coefficients.py"
PRECISION = {32: 24, 64: 53}
UPPER_HALF = 21
mp.mp.prec = 200


class Fit(NamedTuple):
    """`terms` has the number of coefficients for each width."""

    comment: str
    function: object
    weight: object
    low: float
    high: float
    terms: dict


def of_square(function):
    return lambda z: function(mp.sqrt(z))


def odd_series(comment, function, high, terms):
    """Fits P in function(x) = x + x**3 P(x**2), for |x| up to `high`."""
    remainder = of_square(lambda x: (function(x) - x) / x**3)
    return Fit(comment, remainder, of_square(lambda x: x**3 / function(x)), 0, high**2, terms)


def twice_atanh_series(comment, skipped, terms):
    """Fits what follows the first `skipped` terms of log((1 + s) / (1 - s))."""
    power = 2 * skipped + 1

    def remainder(s):
        leading = sum(2 * s**k / k for k in range(1, power, 2))
        return (2 * mp.atanh(s) - leading) / s**power

    weight = of_square(lambda s: s ** (power - 1) / 2)
    return Fit(comment, of_square(remainder), weight, 0, 0.1717**2, terms)


def scaled_erfc(t):
    x = 3 * (1 + t) / (1 - t)
    return (1 + 2 * x) * mp.erfc(x) * mp.exp(x * x)


def stirling_correction(inverse):
    x = 1 / inverse
    return (mp.loggamma(x) - (x - 0.5) * mp.log(x) + x - mp.log(2 * mp.pi) / 2) * x


FITS = {
    "EXP": Fit(
        "exp(r) = 1 + r + r**2 P(r)",
        lambda r: (mp.expm1(r) - r) / r**2, lambda r: r**2 / mp.exp(r),
        -0.347, 0.347, {32: 5, 64: 10},
    ),
    "EXPM1": Fit(
        "expm1(r) = r + r**2 P(r)",
        lambda r: (mp.expm1(r) - r) / r**2, lambda r: r**2 / mp.expm1(r),
        -0.347, 0.347, {32: 5, 64: 11},
    ),
    "TANH": odd_series("tanh(x) = x + x**3 P(x**2)", mp.tanh, 0.625, {32: 5}),
    "LOG1P": Fit(
        "log(1 + f) = f + f**2 P(f)",
        lambda f: (mp.log1p(f) - f) / f**2, lambda f: f**2 / mp.log1p(f),
        -0.293, 0.4141, {32: 9},
    ),
    "LOG": twice_atanh_series("log((1 + s) / (1 - s)) = 2 s + s**3 P(s**2)", 1, {32: 4, 64: 7}),
    "LOG_EXTENDED": twice_atanh_series(
        "log((1 + s) / (1 - s)) = 2 s + 2/3 s**3 + s**5 P(s**2)", 2, {64: 7}
    ),
    "SIN": odd_series("sin(r) = r + r**3 P(r**2)", mp.sin, 0.79, {32: 3, 64: 6}),
    "COS": Fit(
        "cos(r) = 1 + r**2 P(r**2)",
        of_square(lambda r: (mp.cos(r) - 1) / r**2), of_square(lambda r: r**2 / mp.cos(r)),
        0, 0.79**2, {32: 4, 64: 7},
    ),
    "TAN": odd_series("tan(r) = r + r**3 P(r**2)", mp.tan, 0.79, {32: 7, 64: 14}),
    "ASIN": odd_series("asin(x) = x + x**3 P(x**2)", mp.asin, 0.5, {32: 5, 64: 12}),
    "ATAN": odd_series("atan(x) = x + x**3 P(x**2)", mp.atan, 1, {32: 8, 64: 19}),
    "ERF": Fit(
        "erf(x) = x + x P(x**2)",
        of_square(lambda x: mp.erf(x) / x - 1), of_square(lambda x: x / mp.erf(x)),
        0, 1, {32: 7, 64: 12},
    ),
    "ERFC": Fit(
        "erfc(x) = exp(-x**2) P(t) / (1 + 2 x), where t = (x - 3) / (x + 3)",
        scaled_erfc, lambda t: 1 / scaled_erfc(t), -0.72, 0.82, {32: 10, 64: 22},
    ),
    "GAMMA": Fit(
        "1 / gamma(1 + t) = 1 + t P(t)",
        lambda t: (mp.rgamma(1 + t) - 1) / t, lambda t: 1, -0.5, 0.5, {32: 9, 64: 16},
    ),
    "STIRLING": Fit(
        "lgamma(x) = (x - 1/2) log(x) - x + log(2 pi) / 2 + P(1 / x**2) / x",
        of_square(stirling_correction), mp.sqrt, 0, 1 / 12**2, {32: 2, 64: 6},
    ),
}  # fmt: skip

# A constant as a sum of positive pieces: the significant bits of each piece, for each width.
# A short piece has an exact product with the integers that it meets.
SPLITS = {
    "LN2": (mp.log(2), {32: (15, 24), 64: (UPPER_HALF, 53)}),
    "LOG10_2": (mp.log10(2), {32: (15, 24), 64: (41, 53)}),
    "LN10": (mp.log(10), {32: (24, 24), 64: (53, 53)}),
    "LOG2_E": (1 / mp.log(2), {32: (24, 24), 64: (53, 53)}),
    "LOG10_E": (1 / mp.log(10), {32: (24, 24), 64: (53, 53)}),
    "TWO_THIRDS": (mp.mpf(2) / 3, {64: (53, 53)}),
    "HALF_PI": (mp.pi / 2, {32: (24, 24, 24), 64: (53, 53, 53)}),
    "HALF_PI_SHORT": (mp.pi / 2, {32: (16, 16, 16, 24), 64: (33, 33, 33, 53)}),
}


def rounded(value, bits, rounding="n"):
    return float(mp.fadd(value, 0, prec=bits, rounding=rounding))


def remez(fit, terms, fixed=()):
    """The `terms` coefficients that follow the `fixed` ones, and the largest weighted error."""
    count = 24 * (terms + len(fixed))
    middle, radius = (mp.mpf(fit.low) + fit.high) / 2, (mp.mpf(fit.high) - fit.low) / 2
    grid = [middle - radius * mp.cospi(mp.mpf(2 * k + 1) / (2 * count)) for k in range(count)]
    values = [fit.function(x) - mp.polyval([0, *fixed], x, asc=False) * x**terms for x in grid]
    weights = [abs(fit.weight(x)) for x in grid]
    # Starting off centre keeps the first reference away from a zero of the weight.
    reference = [(3 * k + 1) * count // (3 * terms + 3) for k in range(terms + 1)]
    for _ in range(6):
        rows = [
            [*(grid[i] ** power for power in reversed(range(terms))), (-1) ** k / weights[i]]
            for k, i in enumerate(reference)
        ]
        *coefficients, _ = mp.lu_solve(rows, [values[i] for i in reference])
        errors = [
            (mp.polyval(coefficients, x, asc=False) - value) * weight
            for x, value, weight in zip(grid, values, weights, strict=True)
        ]
        sizes = [abs(error) for error in errors]
        signs = [error > 0 for error in errors]
        runs = itertools.groupby(range(count), signs.__getitem__)
        reference = [max(run, key=sizes.__getitem__) for _, run in runs]
        while len(reference) > terms + 1:
            reference.pop(0 if sizes[reference[0]] < sizes[reference[-1]] else -1)
    return coefficients, max(sizes)


def derive(fit, terms, width):
    """The coefficients, highest first, and the error.

    A GPU's instruction has room for the upper half of a float64, and a whole one takes two more
    instructions. So leading coefficients are cut to that, while the others can make up for it.
    """
    short = []
    coefficients, error = remez(fit, terms)
    allowed = max(1.25 * error, 2.0**-57 if error > 2.0**-65 else 0)
    while width == 64 and len(coefficients) > 2:
        tried = [*short, rounded(coefficients[0], UPPER_HALF)]
        rest, worse = remez(fit, len(coefficients) - 1, tried)
        if worse > allowed:
            break
        short, coefficients, error = tried, rest, worse
    return [*short, *(rounded(value, PRECISION[width]) for value in coefficients)], error


def pieces(value, lengths):
    found = []
    for bits in lengths:
        found.append(rounded(value, bits, "d"))
        value -= found[-1]
    return found


def two_over_pi(width, count):
    """The bits of 2 / pi after a word of zeros."""
    with mp.workprec(width * count + 64):
        bits = int(mp.ldexp(2 / mp.pi, width * (count - 1)))
    return [bits >> width * k & (1 << width) - 1 for k in reversed(range(count))]


def table(name, rows, spell=repr):
    lines = [f"{name}: dict[int, tuple[{'float' if spell is repr else 'int'}, ...]] = {{"]
    for width, row in rows.items():
        lines.append(f"    {width}: (")
        lines += [
            "        " + " ".join(f"{spell(value)}," for value in row[start : start + 3])
            for start in range(0, len(row), 3)
        ]
        lines.append("    ),")
    return [*lines, "}"]


def generate():
    lines = [
        '"""Polynomials, highest power first, and constants in pieces, for each float width.',
        "",
        "Generated by scripts/derive_coefficients.py.",
        '"""',
        "",
        "# fmt: off",
    ]
    for name, fit in FITS.items():
        rows, errors = {}, []
        for width, terms in fit.terms.items():
            rows[width], error = derive(fit, terms, width)
            errors.append(f"2**{float(mp.log(error, 2)):.1f}")
        lines += [f"# {fit.comment}", f"# Error: {', '.join(errors)}", *table(name, rows), ""]
    for name, (value, lengths) in SPLITS.items():
        lines += table(name, {width: pieces(value, bits) for width, bits in lengths.items()})
    words = {32: two_over_pi(32, 8), 64: two_over_pi(64, 20)}
    lines += ["", "# A word of zeros, then the bits.", *table("TWO_OVER_PI", words, hex)]
    return "\n".join([*lines, "# fmt: on", ""])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--check", action="store_true", help="fail if the file is out of date")
    check = parser.parse_args().check
    text = generate()
    if not check:
        OUTPUT.write_text(text)
    elif OUTPUT.read_text() != text:
        sys.exit(f"{OUTPUT} is out of date: run python -m scripts.derive_coefficients")


if __name__ == "__main__":
    main()

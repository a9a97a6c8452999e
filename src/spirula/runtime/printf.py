"""C's `printf` for scalars, where it differs from Python's `%`."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from typing import Any

_CONVERSION = re.compile(r"%([-+ #0]*)(\d*)(?:\.(\d*))?([diuoxXcfFeEgGaA%])")
_BASES = {"d": "d", "i": "d", "u": "d", "o": "o", "x": "x"}


def _sign(negative: bool, flags: str) -> str:
    return "-" if negative else "+" if "+" in flags else " " if " " in flags else ""


def _integer(value: Any, letter: str, flags: str, precision: int | None) -> tuple[str, str]:
    signed = letter in "di"
    number = int.from_bytes(value.tobytes(), "little", signed=signed)
    digits = format(abs(number), _BASES[letter]) if number or precision != 0 else ""
    digits = digits.zfill(precision or 0)
    if "#" in flags and letter == "o" and not digits.startswith("0"):
        digits = f"0{digits}"
    if signed:
        return _sign(number < 0, flags), digits
    return "0x" if "#" in flags and letter == "x" and number else "", digits


def _hexadecimal(value: float, flags: str, precision: int | None) -> str:
    mantissa, exponent = value.hex()[2:].split("p")
    whole, fraction = mantissa.split(".")
    if precision is None:
        fraction = fraction.rstrip("0")
    elif precision >= len(fraction):
        fraction = fraction.ljust(precision, "0")
    else:
        rounded = round(int(whole + fraction, 16) / 16 ** (len(fraction) - precision))
        digits = format(rounded, "x").zfill(precision + 1)
        whole, fraction = digits[0], digits[1:]
    return f"{whole}{'.' if fraction or '#' in flags else ''}{fraction}p{exponent}"


def _float(value: float, letter: str, flags: str, precision: int | None) -> tuple[str, str]:
    sign = _sign(math.copysign(1, value) < 0, flags)
    if letter == "a" and math.isfinite(value):
        return f"{sign}0x", _hexadecimal(abs(value), flags, precision)
    alternate = "#" if "#" in flags else ""
    digits = 6 if precision is None else precision
    return sign, format(abs(value), f"{alternate}.{digits}{letter.replace('a', 'f')}")


def _convert(match: re.Match[str], value: Any) -> str:
    flags, width, places, given = match.groups()
    letter, precision = given.lower(), None if places is None else int(places or 0)
    if letter == "c":
        prefix, body, zeros = "", chr(int(value) & 0xFF), False
    elif letter in _BASES:
        prefix, body = _integer(value, letter, flags, precision)
        zeros = precision is None
    else:
        prefix, body = _float(float(value), letter, flags, precision)
        zeros = math.isfinite(value)
    if "0" in flags and "-" not in flags and zeros:
        body = body.rjust(int(width or 0) - len(prefix), "0")
    text = (prefix + body).upper() if given.isupper() else prefix + body
    return text.ljust(int(width or 0)) if "-" in flags else text.rjust(int(width or 0))


def format_c(template: str, values: Sequence[Any]) -> str:
    """The template has no length modifiers: each value is a NumPy scalar of its own width."""
    remaining = iter(values)
    return _CONVERSION.sub(
        lambda match: "%" if match[4] == "%" else _convert(match, next(remaining)), template
    )

"""The C library's `snprintf` is the judge."""

import ctypes
import itertools

import numpy as np
import pytest

from spirula.runtime.printf import format_c

FLAGS = ["", "-", "+", " ", "#", "0", "+0", "-0", "#0"]
SIZES = ["", "12", ".0", ".", "12.3", ".15"]
FLOATS = [0.0, -0.0, 0.1, -1.5, 1.96875, 123456789.0, 1e-10, np.inf, -np.inf, np.nan]


def snprintf(template, value):
    text = ctypes.create_string_buffer(400)
    ctypes.CDLL(None).snprintf(text, 400, template.encode(), value)
    return text.value.decode()


@pytest.mark.parametrize("letter", "diuoxX")
def test_integers(letter):
    for flags, size, value in itertools.product(FLAGS, SIZES, [0, 1, -1, 255, -(2**31)]):
        template = f"[%{flags}{size}{letter}] 100%%"
        assert format_c(template, [np.int32(value)]) == snprintf(template, value), template


@pytest.mark.parametrize("letter", "fFeEgGaA")
def test_floats(letter):
    for flags, size, value in itertools.product(FLAGS, SIZES, FLOATS):
        template = f"%{flags}{size}{letter}"
        expected = snprintf(template, ctypes.c_double(value))
        assert format_c(template, [np.float64(value)]) == expected, template


def test_widths_and_characters():
    values = [np.int8(-1), np.uint64(2**64 - 1), np.int32(65)]
    assert format_c("%u %d %-3c|", values) == "255 -1 A  |"

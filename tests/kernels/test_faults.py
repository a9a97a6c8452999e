"""Faults and printing: the right exception and text, no stray write, and a usable device."""

import re

import numpy as np
import pytest

import spirula as sp


@sp.kernel
def fill(out, value):
    out[sp.global_id(0)] = value


@pytest.fixture(autouse=True)
def still_usable(device):
    yield
    out = np.zeros(5, np.int32)
    fill(out, 7, grid=5)
    assert out.tolist() == [7] * 5


FAULTS = [
    ("out[i] = x[i + 1]", IndexError, "index 10 is out of bounds for axis 0 of x with size 10"),
    ("out[i] = x[-2 - i]", IndexError, "index -11 .* size 10"),
    ("out[i] = x[n << 40]", IndexError, f"index {3 << 40} "),
    ("out[i] = x[np.uint64(2**64 - 1) - np.uint64(i)]", IndexError, "size 10"),
    ("out[i] = x[2:5][n]", IndexError, "index 3 .* size 3"),
    ("out[i] = (1, 2, 3)[n]", IndexError, "index 3 .* size 3"),
    ("out[i] = sp.local(4, np.int32)[4]", IndexError, "index 4 .* size 4"),
    ("sp.atomic_add(out, i + 1, 1)", IndexError, "index 10 "),
    ("out[i] = 5 // (i - 4)", ZeroDivisionError, "by zero"),
    ("out[i] = x[1] % x[i]", ZeroDivisionError, "by zero"),
    ("out[i] = n // 0", ZeroDivisionError, "by zero"),
    ("out[i] = 2**31 - 9 + i", OverflowError, "2147483648 out of bounds for int32"),
    ("out[i] = np.uint8(x[i]) + (n - 4)", OverflowError, "-1 out of bounds for uint8"),
    ("out[i] = np.uint8(x[i]) + 300", OverflowError, "300 out of bounds for uint8"),
    ("assert x[i] != 6", AssertionError, r"x\[i\] != 6"),
    ("assert i != 2, f'bad {{item}} {i}: {x[i] / 4:.2f}'", AssertionError, "bad {item} 2: 0.50"),
    ("if i == n: raise ValueError(f'no {i}')", ValueError, "no 3"),
    ("out[i] = 1 << n - 4", ValueError, "negative shift"),
    ("a, b = x[:n]", ValueError, "2 values are needed, but there are 3"),
    ("out[:n] = x", ValueError, "3 and 10"),
    ("out[:] = out[::-1]", ValueError, "overlapping"),
    ("for k in range(i): pass\n    out[i] = k", UnboundLocalError, "'k'"),
]


@pytest.mark.parametrize(("line", "kind", "message"), FAULTS, ids=[fault[0] for fault in FAULTS])
def test_a_fault_names_its_line_and_values(line, kind, message):
    kernel = sp.from_source(f"def run(out, x, n):\n    i = sp.global_id(0)\n    {line}\n")
    padded = np.full(30, -1, np.int32)
    with pytest.raises(kind) as caught:
        kernel(padded[10:20], np.arange(10, dtype=np.int32), 3, grid=10)
    assert re.search(f"{message}", str(caught.value).partition("\n")[0])
    assert f">:{3 + line.count(chr(10))}:" in str(caught.value)
    assert (padded[:10] == -1).all()
    assert (padded[20:] == -1).all()


def test_code_that_is_not_reached_does_not_fault():
    @sp.kernel
    def run(out, x, n, wild):
        i = sp.global_id(0)
        out[i] = 1
        if i > 1000:
            out[i] = x[wild] + 7 // n + np.uint8(i) + 300

    out = np.zeros(70, np.int32)
    run(out, np.zeros(9, np.int32), 0, 1 << 40, grid=70)
    assert out.all()


def test_a_fault_in_a_helper_names_the_helper():
    def fetch(x, k):
        return x[k]

    @sp.kernel
    def run(x):
        x[0] = fetch(x, 20)

    with pytest.raises(IndexError, match=f"test_faults.py:{fetch.__code__.co_firstlineno + 1}:"):
        run(np.zeros(9), grid=1)


def test_a_fault_strands_no_barrier_and_ends_its_loops():
    @sp.kernel(group=64)
    def run(x):
        i = sp.global_id(0)
        while x[i + 1] == 0 and i == 127:
            pass
        for _ in range(3):
            x[i] += 0 * (5 // (i - 3))
            sp.barrier()

    with pytest.raises((IndexError, ZeroDivisionError)):
        run(np.zeros(128, np.int32), grid=128)


def test_a_fault_on_device_arrays_comes_by_the_next_wait(device):
    out = device.zeros(8, np.int32)
    with pytest.raises(IndexError):
        fill(out, 1, grid=9)
        device.synchronize()


def test_an_unchecked_kernel_keeps_pythons_indices():
    @sp.kernel(checked=False)
    def run(out):
        i = sp.global_id(0)
        assert i < 0
        out[-1 - i] = i // -2

    out = np.zeros(6, np.int64)
    run(out, grid=6)
    assert out.tolist() == [i // -2 for i in range(6)][::-1]


def test_print_agrees_with_python(capsys):
    @sp.kernel
    def run(x, v):
        i = sp.global_id(0)
        if i == 2:
            print("at {i}", i, x[i], i > 1, -i / 8, None, (i, 0.5), v[i])
            print(f"{x[i]:8.3f}|{i:03d}|{'é'}|{len(x)=}", np.uint8(i) - 3, sep=";", end="!\n")
            print()

    arguments = np.arange(5, dtype=np.float32) / 10, np.arange(10, dtype=np.int32).reshape(5, 2)
    run(*arguments, grid=5, device="python")
    expected = capsys.readouterr().out
    run(*arguments, grid=5)
    assert capsys.readouterr().out == expected
    assert expected.startswith("at {i} 2 0.2 True")

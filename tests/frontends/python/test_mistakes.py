"""Typical mistakes: each gets a few lines that point at it and say what to write instead."""

import traceback

import numpy as np
import pytest

import spirula as sp
from spirula import targets
from spirula.frontends.python.signature import KernelOptions
from spirula.ir.interface import Limits, Options
from spirula.targets import python
from tests.frontends.python.test_translation import FLOATS

PROLOGUE = """\
import random, time
frozen = np.zeros(9)
frozen.flags.writeable = False
packed = np.zeros(9, [("tag", "u1"), ("count", "i4")])
def factorial(n): return n * factorial(n - 1) if n else 1
def forgetful(v): v * 2
class Plain: pass
def run(x, image, n):
    i = sp.global_id(0)
"""

MISTAKES = [
    ("return x[i]", "out[i] = value"),
    ("x[i / 2] = 1", "`//` in place of `/`"),
    ("x[i, 0] = 1", "`x` has 1 axis, but 2 indices are given"),
    ("x[i] = image[i]", "Index the value down to one element"),
    ("x[i] = n[i]", "Pass an array"),
    ("x[i] = x(i)", "square brackets"),
    ("x[i] = sp.global_id[0]", "Call it: `sp.global_id(...)`"),
    ("x[i] = sp.global_id(1)", "grid=a.shape"),
    ("i, j = sp.global_id(0)", "gives one index"),
    ("x[i] = global_id(0)", "Did you mean `sp.global_id`?"),
    ("x[i] = sqrt(x[i])", "Did you mean `math.sqrt`?"),
    ("x[i] = imag3[i, 0]", "Did you mean `image`?"),
    ("x[i] = sp.globalid(0)", "Did you mean `global_id`?"),
    ("x[i] = x.shpe[0]", "Did you mean `shape`?"),
    ("sp.barrier()", "@sp.kernel(group=64)"),
    ("t = sp.local(n, np.float32)", "`sp.Const`"),
    ("t = sp.local(4)", "local(shape, dtype)"),
    ("sp.atomic_add(x[i], 1)", "atomic_add(array, index, value)"),
    ("sp.atomic_add(image, i, 1)", "(i, j)"),
    ("s = 0\n    for v in image[i]: s += v", "`s = np.uint8(0)`"),
    ("total += x[i]", "Give it a value first"),
    ("v = x if i else image\n    x[i] = len(v)", "one dtype and rank"),
    ("if x > 0: pass", "`.any()`"),
    ("x[i] = x[i] ^ 2", "A power is written `**`"),
    ("if x[i] > 0 & x[0] < 1: pass", "`and` or `or`"),
    ("for k in n: pass", "range(n)"),
    ("for k in range(n / 2): pass", "`//` in place of `/`"),
    ("found = []\n    for v in x: found.append(v)", "sp.local(length, dtype)"),
    ("v = (1, 2)\n    v[0] = 3", "np.array"),
    ("x[:2] = (1, 2) * x[i]", "np.array"),
    ("d = {i: 1}", "Use a tuple"),
    ("x[i] = x[x > 0].sum()", "np.where"),
    ("global frozen\n    frozen = i", "`frozen[0] = ...`"),
    ("v = [1]\n    w = v\n    w[0] = i\n    x[i] = v[0]", ".copy()"),
    ("try: pass\n    except: pass", "with `if`"),
    ("x[i] = random.random()", "sp.random"),
    ("x[i] = np.random.rand()", "sp.random"),
    ("x[i] = time.time()", "pass it as an argument"),
    ("x[i] = factorial(i)", "Write it as a loop"),
    ("x[i] = forgetful(i)", "`return value`"),
    ("x[i] = forgetful(i, 2)", "It is `forgetful(v)`"),
    ("p = Plain()", "NamedTuple"),
    ("x[i] = math.sqrt(x)", "np.sqrt"),
    ("x[i] = x[i] * 1j", ".real"),
    ("x[image[i]] = 1", "a[indices[k]]"),
    ("v = x[:2].copy()\n    w = v if i else v * 2\n    v[0] = 5\n    x[:2] = w", "`.copy()`"),
    ("frozen[i] = 1", ".copy()"),
    ("packed[0]['count'] += 1", "align=True"),
    ("x[i] = packed[i]['cont']", "Its fields are tag, count"),
    ("twice = x * 2\n    x[i] = 0\n    x[0] = twice[i]", "Store it first"),
    ("x[i] = np.fft.fft(x)[0]", "outside the kernel"),
]


@pytest.mark.parametrize(("body", "advice"), MISTAKES, ids=[body for body, _ in MISTAKES])
def test_the_message_says_what_to_write(body, advice):
    kernel = sp.from_source(f"{PROLOGUE}    {body}\n")
    with pytest.raises(sp.CompileError) as caught:
        kernel(np.zeros(9, np.float32), np.zeros((9, 9), np.uint8), 3, grid=9, device="cpu")
    message = str(caught.value)
    assert advice in message
    assert "^" in message
    assert len(message.splitlines()) <= 5
    shown = "".join(traceback.format_exception(caught.value))
    assert "spirula/frontends" not in shown


@pytest.mark.parametrize("device", ["cpu", "python"])
def test_a_barrier_that_depends_on_the_work_item(device):
    @sp.kernel(group=8)
    def run(x):
        if sp.local_id(0) < 4:
            sp.barrier()

    with pytest.raises(sp.CompileError, match=r"sp\.barrier\(\)"):
        run(np.zeros(8), grid=8, device=device)


def test_the_caret_counts_characters():
    kernel = sp.from_source("def run(größe):\n    größe[0] = 1 + äö\n")
    with pytest.raises(sp.CompileError) as caught:
        kernel(np.zeros(8), grid=8, device="cpu")
    line, caret = str(caught.value).splitlines()[1:3]
    assert (caret.index("^"), caret.count("^")) == (line.index("äö"), 2)


def test_float64_on_a_device_without_it():
    @sp.kernel
    def run(x):
        i = sp.global_id(0)
        x[i] = x[i] * 0.5
        x[i] += i / 3

    module = python.translate(run.function, (FLOATS,), KernelOptions()).module
    with pytest.raises(sp.CompileError, match="float_type") as caught:
        targets.build(module, Options("vulkan", Limits(features=frozenset(["int64"]))))
    line, caret = str(caught.value).splitlines()[1:3]
    assert line[caret.index("^") :] == "i / 3"

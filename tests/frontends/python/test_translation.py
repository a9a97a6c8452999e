"""What translation gives besides behaviour: its size, its limits and its notes."""

from typing import NamedTuple

import numpy as np
import pytest

import spirula as sp
from spirula import ir
from spirula.frontends.python import context
from spirula.frontends.python.signature import KernelOptions, Scalar, describe_array
from spirula.ir.effects import ATOMICS
from spirula.ir.verifier import verify
from spirula.passes.dead_code import remove_dead_code
from spirula.targets import python

FLOATS = describe_array(np.dtype(np.float32), (100,), (4,), 0)


def translate(body, prologue="", **options):
    lines = "".join(f"    {line}\n" for line in body.splitlines())
    function = python.function_from_source(
        f"{prologue}\ndef run(x, a):\n    i = sp.global_id(0)\n{lines}"
    )
    module = python.translate(function, (FLOATS, Scalar(float)), KernelOptions(**options)).module
    verify(module)
    remove_dead_code(module)
    return module


def instructions(module):
    return [found for function in module.functions for found in function.instructions()]


@pytest.mark.parametrize(
    "body",
    [
        "x[i] = x[i] * (1 / a + math.sqrt(a * len(x)))",
        "x[i] = x[i] * (0.5 if x[i] > a else a) * (0.1, 0.2, 0.3, 0.4, 0.5)[i]",
        "s = 0.0\nfor v in x: s += v * 0.1\nx[i] = max(s, a, 0.0)",
        "x[i] *= math.log(a, 2) * math.erf(a) / (len(x) // sp.grid_size(0) >> 1 | 1)",
        "if a > 0.5 and a: x[int(a * 3)] = math.exp(x[i]) / sp.grid_size(0)",
    ],
)
def test_python_floats_leave_no_float64_on_the_device(body):
    module = translate(body)
    types = {value.type for found in instructions(module) for value in (found, *found.operands)}
    assert ir.f32 in types
    assert ir.f64 not in types
    assert not module.notes["float64"]


def test_implicit_float64_is_noted():
    module = translate("x[i] = 1\nx[i] = i * 0.5")
    assert [place.line for place in module.notes["float64"]] == [5]


@pytest.mark.parametrize(("body", "atomic"), [("x[i] += 1", False), ("x[i // 2] += 1", True)])
def test_only_contended_updates_are_atomic(body, atomic):
    assert any(found.opcode in ATOMICS for found in instructions(translate(body))) == atomic


def test_nested_loops_are_not_walked_exponentially_often(monkeypatch):
    walks, run = [], context.Context.run
    monkeypatch.setattr(context.Context, "run", lambda *given: walks.append(1) or run(*given))
    depth = 16
    heads = "".join(f"{' ' * k}s{k} = 0\n{' ' * k}for _ in x:\n" for k in range(depth))
    tails = "".join(f"{' ' * (k + 1)}s{k} += s{k + 1}\n" for k in reversed(range(depth)))
    translate(f"{heads}{' ' * depth}s{depth} = x[i]\n{tails}x[i] = s0")
    assert len(walks) < depth * depth


def test_helpers_that_double_their_calls_stay_small():
    helpers = "".join(f"def f{k + 1}(v): return f{k}(v) + f{k}(v * v)\n" for k in range(28))
    module = translate("x[i] = f28(x[i])", f"def f0(v): return v + 1\n{helpers}")
    assert len(instructions(module)) < 5000


def test_long_chains():
    branches = "".join(f"elif i == {k}: v = {k}\n" for k in range(1, 400))
    terms = " + ".join(f"x[{k}]" for k in range(900))
    tests = " or ".join(f"x[{k}] > 0" for k in range(500))
    assert translate(f"if {tests}: v = 0\n{branches}else: v = {terms}\nx[i] = v").functions


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("x[i] = sum([x[k] * k for k in range(3)] * 1000)", "at most 1024"),
        ("t = sp.local(1 << 20, np.float32)", "at most 65536 bytes"),
        ("t = (i,) * 500\nfor p in t:\n for q in t:\n  for r in t: pass", "once it is unrolled"),
    ],
)
def test_limits(body, message):
    with pytest.raises(sp.CompileError, match=message):
        translate(body)


def test_the_key_follows_all_that_is_compiled_in():
    def key(constant):
        function = python.function_from_source("def run(x): x[0] = K[0]", namespace={"K": constant})
        return python.translate(function, (FLOATS,), KernelOptions()).key

    assert key((1,)) == key((1,))
    assert len({key(c) for c in ((1,), (1.0,), (True,), [2], {0: 3}, {0: 4}, (np.int8(1),))}) == 7


class Step(NamedTuple):
    size: np.float32
    count: int


def test_annotations_describe_a_kernel_with_no_launch():
    def run(x: sp.Array[np.float32, (None, 3)], step: Step, tile: sp.Const = 4):
        x[sp.global_id(0)] += step.size * step.count * len(sp.local(tile, bool))

    module = python.translate(run, python.annotated_signature(run), KernelOptions()).module
    verify(module)
    assert {"x", "x.shape[0]", "x.strides[1] // 4"} <= {
        p.name for p in module.functions[0].parameters
    }
    with pytest.raises(sp.CompileError, match=r"sp\.Array\[np.float32, 2\]"):
        python.annotated_signature(lambda x: None)

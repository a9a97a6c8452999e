"""What linking costs, and that every built-in reaches every target."""

import subprocess
import sys

import pytest

import spirula as sp
from spirula import library
from spirula.ir import cl
from spirula.ir.effects import opcode_name

SCRIPT = """
import sys, numpy as np, spirula as sp
kernel = sp.from_source("def k(x): x[0] = {}")
kernel.module(np.zeros(1), grid=1).compile("vulkan")
print(*(m for m in sys.modules if m.startswith(("spirula.library.", "spirula.passes.builtin."))))
"""


@pytest.mark.parametrize(
    ("expression", "loaded"),
    [("np.sqrt(x[0])", []), ("np.sin(x[0]) ** x[0]", ["spirula.passes.builtin.link"])],
)
def test_common_functions_load_no_library_source(expression, loaded):
    output = subprocess.check_output([sys.executable, "-c", SCRIPT.format(expression)], text=True)
    assert output.split() == loaded


@pytest.mark.parametrize("target", ["vulkan", "sm_90", "gfx1100"])
def test_every_float_routine_compiles_for_half_vectors(target, tmp_path):
    """float16 is computed in float32, so this takes in both, and the splitting of vectors."""
    calls = []
    for opcode, path in library.ROUTINES.items():
        name, kinds = opcode_name(opcode)[3:], library.load(path).__annotations__
        if cl.acos <= opcode <= cl.trunc and kinds["return"] == "Real":
            operands = [{"Real": "x[0]", "Integer": "n"}.get(kind) for kind in kinds.values()][:-1]
            calls.append(f"x[{len(calls) + 1}] = {name}({', '.join(filter(None, operands))});")
    assert len(calls) > 50
    path = tmp_path / "all.cl"
    pragma = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
    path.write_text(f"{pragma}kernel void k(global half2 *x, int2 n) {{ {' '.join(calls)} }}")
    # An operation left over is a CompileError, and the suite validates all SPIR-V.
    assert len(sp.load(path).compile(target)) > 10_000

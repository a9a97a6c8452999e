import io
import json
import re
import subprocess
import sys

import pytest

from scripts import tools
from spirula.cli import main

KERNELS = """
import numpy as np
import spirula as sp

print("importing")

@sp.kernel
def saxpy(a: np.float32, x: sp.Array[np.float32, 1], y: sp.Array[np.float32, 1]):
    i = sp.global_id(0)
    y[i] = a * x[i] + y[i]

@sp.kernel(grid_rank=2, group=(4, 16))
def fill(out: sp.Array[np.int32, 2]):
    out[sp.global_id(0), sp.global_id(1)] = 7

@sp.kernel
def broken(out: sp.Array[np.int32, 1]):
    out[0] = {1: 2}
"""
SHADER = """#version 450
layout(local_size_x = SIZE) in;
layout(set = 1, binding = 2) buffer Data { float values[]; };
void main() { values[gl_GlobalInvocationID.x] *= 2.0; }
"""
LLVM = """target triple = "spir64"
declare spir_func i32 @answer()
define spir_kernel void @store(ptr addrspace(1) %out) {
  %value = call spir_func i32 @answer()
  store i32 %value, ptr addrspace(1) %out
  ret void
}
"""
LIBRARY = 'target triple = "spir64"\ndefine spir_func i32 @answer() {\n  ret i32 4242\n}\n'


@pytest.fixture
def spirula(tmp_path, monkeypatch, capsysbinary):
    """Runs the command in a folder of sample inputs, and gives its output, or else its message."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    files = {"k.py": KERNELS, "double.comp": SHADER, "main.ll": LLVM, "library.ll": LIBRARY}
    for name, text in files.items():
        (tmp_path / name).write_text(text)

    def run(command, *more, status=0):
        assert main([*command.split(), *more]) == status
        output, errors = capsysbinary.readouterr()
        return errors.decode() if status else output

    return run


def disassembly(code):
    command = [tools.find("spirv-dis"), "-"]
    return subprocess.run(command, input=code, capture_output=True, check=True).stdout.decode()


def test_compile_a_kernel_to_standard_output(spirula):
    text = disassembly(spirula("compile k.py:fill --target vulkan"))
    assert "LocalSize 16 4 1" in text
    assert "PushConstant" in text
    text = disassembly(spirula("compile k.py:fill --target vulkan --arguments buffer"))
    assert "PushConstant" not in text
    assert "Binding 0" in text


def test_as_undoes_dis(spirula, tmp_path):
    spirula("compile k.py:saxpy --target vulkan -o a.spv")
    spirula("dis a.spv -o a.spvasm")
    assert spirula("compile k.py:saxpy --target vulkan -S") == (tmp_path / "a.spvasm").read_bytes()
    assert len(spirula("as a.spvasm")) == (tmp_path / "a.spv").stat().st_size


def test_reflect_lists_the_hidden_arguments(spirula):
    (entry,) = json.loads(spirula("reflect k.py:fill"))["entry_points"]
    assert (entry["name"], entry["stage"], entry["group"]) == ("fill", "compute", [16, 4, 1])
    assert entry["x_axis"] == 1
    names = {argument["name"] for argument in entry["arguments"]}
    assert names >= {"out", "out.shape[0]", "out.shape[1]", "report"}


def test_reflect_says_the_same_of_the_compiled_file(spirula):
    spirula("compile k.py:saxpy --target vulkan -o a.spv")
    (source,), (compiled,) = (
        json.loads(spirula(f"reflect {name}"))["entry_points"] for name in ("k.py:saxpy", "a.spv")
    )
    for key in ("name", "group", "groups", "arguments", "x_axis", "report"):
        assert compiled[key] == source[key]


def test_glsl_takes_macros(spirula):
    (entry,) = json.loads(spirula("reflect double.comp -D SIZE=48"))["entry_points"]
    assert entry["group"] == [48, 1, 1]
    assert [(r["set"], r["binding"]) for r in entry["resources"]] == [(1, 2)]
    assert "SIZE" in spirula("reflect double.comp", status=1)


def test_inputs_of_both_formats_are_linked(spirula):
    spirula("compile library.ll --target opencl -o library.spv")
    for library in ("library.ll", "library.spv"):
        assert "4242" in disassembly(spirula(f"compile main.ll {library} --target vulkan"))
    assert "answer" in spirula("compile main.ll --target vulkan", status=1)
    assert "answer" in spirula("compile library.ll library.spv --target opencl", status=1)


def test_the_suffix_chooses_bitcode(spirula, tmp_path):
    spirula("compile library.ll --target llvm -o out.BC")
    assert (tmp_path / "out.BC").read_bytes().startswith(b"BC\xc0\xde")
    assert b"ret i32 4242" in spirula("compile out.BC --target llvm")


def test_standard_input(spirula, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(LIBRARY.encode())))
    assert "4242" in disassembly(spirula("compile - --target opencl"))


@pytest.mark.parametrize(("name", "options"), [("k.py", ":saxpy"), ("library.ll", "")])
def test_files_as_windows_saves_them(spirula, tmp_path, name, options):
    clean = spirula(f"compile {name}{options} --target opencl")
    original = tmp_path / name
    original.write_bytes(b"\xef\xbb\xbf" + original.read_bytes().replace(b"\n", b"\r\n"))
    assert spirula(f"compile {name}{options} --target opencl") == clean
    renamed = original.rename(tmp_path / f"mon modèle{original.suffix.upper()}")
    moved = spirula("compile --target opencl", f"{renamed.name}{options}")
    # A fault's code is a hash of its place.
    before, after = (re.sub(r"\d{12,}", "", disassembly(code)) for code in (clean, moved))
    assert after.replace(renamed.name, name) == before


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("compile k.py:broken --target vulkan", "k.py:18"),
        ("compile k.py:missing --target vulkan", "saxpy, fill, broken"),
        ("compile k.py:saxpy --target metal", "unknown target 'metal'"),
        ("compile library.ll --target opencl3", "unknown target 'opencl3'"),
        ("compile absent.ll --target vulkan", "absent.ll: No such file"),
        ("compile main.ll library.ll --target vulkan --entry other", "the module has: store"),
        ("dis main.ll", "main.ll: word 0"),
        ("as main.ll", "main.ll: line 1"),
    ],
)
def test_bad_input_leaves_the_output_alone(spirula, tmp_path, command, message):
    (tmp_path / "out").write_text("earlier")
    assert message in spirula(f"{command} -o out", status=1)
    assert (tmp_path / "out").read_text() == "earlier"


def test_a_python_file_that_fails_gives_its_line(spirula, tmp_path):
    (tmp_path / "bad.py").write_text("x = 1\ny = x / 0\n")
    assert "bad.py:2: ZeroDivisionError" in spirula("reflect bad.py:k", status=1)


def test_wrong_usage_is_status_2():
    with pytest.raises(SystemExit) as stop:
        main(["compile", "a.ll"])
    assert stop.value.code == 2


def test_many_files_report_their_failures_at_the_end(spirula, tmp_path):
    inputs = "k.py:broken library.ll k.py:saxpy"
    message = spirula(f"compile {inputs} --target opencl --out-dir out --jobs 2", status=1)
    assert "1 of 3 inputs failed" in message
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == [
        "k.saxpy.spv",
        "library.spv",
    ]
    assert "replace" in spirula("compile main.ll --target llvm --out-dir .", status=1)


def test_stats_side_by_side(spirula):
    rows = json.loads(spirula("stats k.py:saxpy --target gfx1100 --target gfx942 --json"))
    assert [row["target"] for row in rows] == ["gfx1100", "gfx942"]
    assert all(row["vgprs"] > 0 and row["code_size"] > 0 and row["lds"] == 0 for row in rows)


def test_names_are_not_markup(spirula, tmp_path):
    (tmp_path / "odd.ll").write_text(LLVM.replace("@store", '@"[bold]x"'))
    assert b"[bold]x" in spirula("stats odd.ll library.ll --target gfx1100")


def test_devices(spirula):
    names = [device["name"] for device in json.loads(spirula("devices --json"))]
    assert "cpu" in names
    assert any(name.startswith("vulkan") for name in names)
    assert b"cpu" in spirula("devices")


def test_cache_is_shown_and_cleared(spirula, tmp_path, monkeypatch):
    import numpy as np

    import spirula as sp

    monkeypatch.setenv("SPIRULA_CACHE", str(tmp_path / "cache"))
    assert b"cache" in spirula("cache")

    @sp.kernel
    def one(out):
        out[0] = 1

    one(np.zeros(1), grid=1, device="cpu")
    full = spirula("cache")
    assert spirula("cache --clear") != full

"""Finding a kernel's source, wherever it was written."""

import linecache
import runpy
import subprocess
import sys

import numpy as np
import pytest

import spirula as sp

TEXT = """\
import spirula as sp

def helper(v):
    return v - 1

@sp.kernel(
)
def run(out, a, b):
    '''A string
at the margin.'''
    out[0] = helper(
        a - b
    )  # größe
"""


def result(kernel):
    out = np.zeros(1)
    kernel(out, 7, 2, grid=1, device="cpu")
    return out[0]


@pytest.mark.parametrize("saved", [TEXT, "\ufeff" + TEXT.replace("\n", "\r\n"), TEXT.rstrip()])
def test_files_as_people_save_them(tmp_path, saved):
    path = tmp_path / "mön kernels.py"
    path.write_bytes(saved.encode())
    assert result(runpy.run_path(str(path))["run"]) == result(sp.from_source(saved)) == 4


def test_a_file_that_is_edited_after_it_ran(tmp_path):
    path = tmp_path / "edited.py"
    path.write_text(TEXT, encoding="utf-8")
    first = runpy.run_path(str(path))["run"]
    path.write_text(TEXT.replace("a - b", "b  - a"), encoding="utf-8")
    assert result(first) == 4
    assert result(runpy.run_path(str(path))["run"]) == -6


@pytest.mark.parametrize("edit", [("a - b", "b - a"), ("a - b", "a + b"), ("v - 1", "v - 2")])
def test_source_that_is_not_the_functions_is_refused(tmp_path, edit):
    path = tmp_path / "stale.py"
    path.write_text(TEXT.replace(*edit), encoding="utf-8")
    names = {}
    exec(compile(TEXT, str(path), "exec"), names)
    with pytest.raises(sp.CompileError, match="has changed"):
        result(names["run"])


def test_exec_points_to_from_source():
    names = {}
    exec(TEXT, names)
    with pytest.raises(sp.CompileError, match=r"sp\.from_source\(text\)"):
        result(names["run"])


def test_a_notebook_cell(monkeypatch):
    cell = TEXT.replace("import spirula as sp", "")
    monkeypatch.setitem(linecache.cache, "<cell 1>", (0, None, cell.splitlines(True), "<cell 1>"))
    names = {"sp": sp}
    exec(compile(cell, "<cell 1>", "exec"), names)
    assert result(names["run"]) == 4


def test_the_command_line_and_the_prompt():
    launch = (
        "import numpy\nout = numpy.zeros(1)\nrun(out, 7, 2, grid=1, device='cpu')\nprint(out)\n"
    )
    done = subprocess.run([sys.executable, "-c", TEXT + launch], capture_output=True, text=True)
    assert done.stdout == "[4.]\n", done.stderr

    import os
    import pty

    controller, terminal = pty.openpty()
    typed = f"{TEXT}\n{launch}exit()\n".replace("größe", "")
    environment = os.environ | {"PYTHON_BASIC_REPL": "1", "HOME": os.devnull}
    with subprocess.Popen(
        [sys.executable, "-q"], stdin=terminal, stdout=terminal, stderr=terminal, env=environment
    ):
        os.write(controller, typed.encode())
        seen = b""
        while b"[4.]" not in seen and b"[0.]" not in seen:
            seen += os.read(controller, 4096)
    assert b"[4.]" in seen, seen.decode()


def test_lambdas_that_share_a_line():
    steps = (lambda v: v + 1), (lambda v: v * 3)

    @sp.kernel
    def run(out, a, b):
        out[0] = steps[1](steps[0](a)) + b

    assert result(run) == 26

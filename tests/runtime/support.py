"""Kernels and helpers that the runtime's tests share."""

import os
import subprocess
import sys
import textwrap

import spirula as sp
from scripts.tools import ROOT
from spirula import targets

# The first launches of a kind take the general path, and later ones a generated launcher.
BOTH_PATHS = range(4)


def saxpy(a, x, y):
    i = sp.global_id(0)
    y[i] = a * x[i] + y[i]


def copy(source, target):
    i = sp.global_id(0)
    target[i] = source[i]


def copy2(source, target):
    i, j = sp.global_id(0), sp.global_id(1)
    target[i, j] = source[i, j]


def increment(x):
    x[sp.global_id(0)] += 1


def count_builds(monkeypatch):
    """A list that grows by one for each compilation from now on."""
    builds, build = [], targets.build

    def counted(module, options):
        builds.append(options)
        return build(module, options)

    monkeypatch.setattr(targets, "build", counted)
    return builds


def start_script(path, text, **environment):
    path.write_text(
        "from scripts import tools\ntools.activate()\nimport numpy as np\nimport spirula as sp\n"
        + textwrap.dedent(text)
    )
    search = os.pathsep.join([str(ROOT), *sys.path])
    variables = {**os.environ, "PYTHONPATH": search}
    # A second process must not empty the log that this one's validation layer writes to.
    variables.pop("VK_KHRONOS_VALIDATION_LOG_FILENAME", None)
    return subprocess.Popen(
        [sys.executable, path],
        env=variables | environment,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    )


def run_script(path, text, **environment):
    """The output and error text of a new process, which must succeed."""
    process = start_script(path, text, **environment)
    output, errors = process.communicate(timeout=120)
    assert process.returncode == 0, errors
    return output, errors

"""Installs the last commit as a user would, away from the checkout, and runs the main example.

Usage: python -m scripts.check_package [PYTHON...]

Each interpreter installs once from a wheel and once from a git URL.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from scripts.tools import ROOT

_TYPED = "import importlib.resources as r; assert r.files('spirula').joinpath('py.typed').is_file()"


def check(python):
    with tempfile.TemporaryDirectory() as scratch:
        programs = Path(scratch, "environment", "Scripts" if os.name == "nt" else "bin")
        environment = {k: v for k, v in os.environ.items() if k != "PYTHONPATH"}
        environment["SPIRULA_CACHE"] = str(Path(scratch, "cache"))

        def run(*command):
            subprocess.run(command, cwd=scratch, env=environment, check=True)

        pip, url = (
            (programs / "python", "-m", "pip", "--quiet"),
            f"git+file://localhost{ROOT.as_uri().removeprefix('file://')}",
        )
        run(python, "-m", "venv", "environment")
        run(*pip, "wheel", "--no-deps", url)
        (wheel,) = Path(scratch).glob("spirula-*-py3-none-any.whl")
        for source in (wheel.as_uri(), url):
            run(*pip, "install", f"spirula[examples] @ {source}")
            run(programs / "python", "-c", _TYPED)
            run(programs / "spirula", "devices")
            run(programs / "python", ROOT / "examples/photo.py")
            run(*pip, "uninstall", "--yes", "spirula")
        print(f"{python}: the package works")


if __name__ == "__main__":
    for interpreter in sys.argv[1:] or [sys.executable]:
        check(interpreter)

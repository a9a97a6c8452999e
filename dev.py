"""Sets up a checkout and runs its jobs. It needs only Python.

    python3 dev.py example              filter a photograph, and save it as a PNG
    python3 dev.py test [ARGUMENT...]   run the tests
    python3 dev.py lint                 run ruff, mypy, the import contract and the checks of tables
    python3 dev.py conformance FOLDER   run the public test files in FOLDER
    python3 dev.py fuzz [SECONDS]       run each fuzzer from a fixed seed
    python3 dev.py package [PYTHON...]  install the last commit elsewhere, and try it
    python3 dev.py setup                only install what the jobs need

Python packages go to `.venv`, conda-forge's programs to `.tools`, and compilers come from `apt`.
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
BIN = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")


def run(program, *arguments):
    status = subprocess.run([BIN / program, *arguments], cwd=ROOT, check=False).returncode
    if status:
        sys.exit(status)


def install(extra):
    """Installs the project with an extra, again whenever `pyproject.toml` has changed."""
    stamp, project = ENVIRONMENT / f"{extra}.installed", (ROOT / "pyproject.toml").read_bytes()
    if not ENVIRONMENT.exists():
        venv.create(ENVIRONMENT, with_pip=True)
    if not stamp.exists() or stamp.read_bytes() != project:
        run("python", "-m", "pip", "install", "--quiet", "--editable", f".[{extra}]")
        stamp.write_bytes(project)


def setup(*groups):
    install("dev")
    run("python", "-m", "scripts.install_tools", *groups)


def main(job="", *arguments):
    match job:
        case "example":
            install("examples")
            run("python", "examples/photo.py", *arguments)
        case "test":
            setup("tests")
            run("pytest", "--numprocesses=auto", *arguments)
        case "lint":
            setup("tests")
            run("ruff", "check")
            run("ruff", "format", "--check")
            run("mypy")
            run("lint-imports")
            run("python", "scripts/generate_tables.py", "--check")
            run("python", "-m", "scripts.derive_coefficients", "--check")
        case "conformance":
            setup("tests", "conformance")
            run("python", "-m", "conformance", *arguments)
        case "fuzz":
            setup("tests")
            limit = ("--seed", "1", "--seconds", *(arguments or ["60"]))
            run("python", "-m", "fuzz.kernels", *limit)
            run("python", "-m", "fuzz.indices", *limit)
            for format in ("spv", "spvasm", "ll"):
                run("python", "-m", "fuzz.readers", "--format", format, *limit)
        case "package":
            install("dev")
            run("python", "-m", "scripts.check_package", *arguments)
        case "setup":
            setup("tests", "conformance")
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main(*sys.argv[1:])

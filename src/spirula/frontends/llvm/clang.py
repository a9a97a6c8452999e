"""OpenCL C to LLVM bitcode, through the newest clang on the path."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from spirula.errors import CompileError, Location

# Newest first. Bitcode from a later LLVM than llvmlite's may be unreadable.
_NAMES = (*(f"clang-{version}" for version in range(22, 13, -1)), "clang")
_DIAGNOSTIC = re.compile(r"^(.+?):(\d+):(\d+): (?:fatal )?error: (.*)$", re.MULTILINE)


def find_clang() -> str:
    """The program that `SPIRULA_CLANG` names, or else the newest clang on the path."""
    chosen = os.environ.get("SPIRULA_CLANG")
    for name in (chosen,) if chosen else _NAMES:
        if path := shutil.which(name):
            return path
    raise CompileError(
        f"OpenCL C needs {chosen or 'clang'}, which was not found",
        hint="Install clang 14 or later, or set SPIRULA_CLANG to its path.",
    )


def compile_opencl(
    path: str | os.PathLike[str],
    include_dirs: Sequence[str | os.PathLike[str]] = (),
    defines: Sequence[str] = (),
    options: Sequence[str] = (),
) -> bytes:
    """Optimised bitcode for `spir64`. Each define is `NAME` or `NAME=VALUE`.

    The language is OpenCL C 1.2, whose pointers every device has, or else 3.0 with its optional
    features. `options` are clang's own, and override these choices.
    """
    command = [find_clang(), "-target", "spir64", "-x", "cl", "-O2"]
    command += ["-c", "-emit-llvm", "-cl-kernel-arg-info", "-w", "-fno-color-diagnostics"]
    command += ["-fno-caret-diagnostics", "-Wno-error=incompatible-pointer-types", "-o", "-"]
    # Joined to its flag, or made absolute, no name can be taken for an option or a response file.
    command += [f"-I{Path(folder).absolute()}" for folder in include_dirs]
    for define in defines:
        if not re.match(r"[^\W\d]", define):
            raise CompileError(f"{define!r} is not a macro definition", hint="Write NAME=VALUE.")
        command.append(f"-D{define}")
    for standard in ("CL1.2", "CL3.0"):
        result = subprocess.run(
            [*command, f"-cl-std={standard}", *options, str(Path(path).absolute())],
            capture_output=True,
            stdin=subprocess.DEVNULL,
            check=False,
        )
        if not result.returncode:
            return result.stdout
    raise _error(result.stderr.decode(errors="replace").strip())


def _error(diagnostics: str) -> CompileError:
    first = _DIAGNOSTIC.search(diagnostics)
    if first is None:
        return CompileError(f"clang failed: {diagnostics}")
    file, line, column, message = first.groups()
    rest = diagnostics[first.end() :].strip()
    return CompileError(message, Location(file, int(line), int(column)), rest)

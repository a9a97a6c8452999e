"""The command line's inputs and outputs."""

from __future__ import annotations

import argparse
import importlib.machinery
import importlib.util
import json
import os
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spirula.errors import CompileError, Error, FormatError, Location
from spirula.targets import inputs

if TYPE_CHECKING:
    from spirula.runtime.module import Module


def describe(error: Error | OSError) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return str(error)


@contextmanager
def blaming(*names: str) -> Iterator[None]:
    """Puts the input's name on an error that gives no file."""
    try:
        yield
    except (FormatError, CompileError) as error:
        if isinstance(error, CompileError) and error.location:
            raise
        raise Error(f"{', '.join(names)}: {error}") from None


def read(name: str) -> bytes:
    if name == "-":
        return inputs.require_size(sys.stdin.buffer.read(inputs.MAX_BYTES + 1))
    return inputs.read_bytes(name)


def write(name: str | Path | None, data: bytes, text: bool) -> None:
    """Writes to standard output, or replaces a file whole so that a failure leaves the old one."""
    if name in (None, "-"):
        if not text and sys.stdout.isatty():
            raise Error("the output is binary: give -o OUT, or redirect it")
        sys.stdout.buffer.write(data)
        return
    assert name is not None
    if os.path.exists(name) and not os.path.isfile(name):
        Path(name).write_bytes(data)
        return
    path = Path(name).resolve()
    scratch = path.with_name(f".spirula-{os.getpid()}.tmp")
    try:
        scratch.write_bytes(data)
        if path.exists():
            scratch.chmod(path.stat().st_mode)
        scratch.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(name)) from None
    finally:
        scratch.unlink(missing_ok=True)


def split_kernel(name: str) -> tuple[str, str] | None:
    """The file and the kernel of `FILE.py:KERNEL`, or None for any other input."""
    if name.lower().endswith(".py"):
        return name, ""
    file, _, kernel = name.rpartition(":")
    return (file, kernel) if file.lower().endswith(".py") else None


def load(names: Sequence[str], arguments: argparse.Namespace) -> Module:
    from spirula.runtime import module

    if kernels := [found for name in names if (found := split_kernel(name))]:
        if len(names) > 1:
            raise Error("a Python kernel cannot be linked: give it alone, or use --out-dir")
        return _load_kernel(*kernels[0])
    sources = [read(name) if name == "-" else name for name in names]
    return module.load(*sources, include_dirs=arguments.include_dirs, defines=arguments.defines)


def _load_kernel(file: str, name: str) -> Module:
    from spirula.runtime.kernel import Kernel

    namespace = _run_python(Path(file))
    kernels = {key: value for key, value in namespace.items() if isinstance(value, Kernel)}
    if not name and len(kernels) == 1:
        (name,) = kernels
    if name not in kernels:
        problem = (
            f"has no kernel named {name!r}" if name else "needs a kernel's name, as FILE.py:KERNEL"
        )
        raise Error(f"{file} {problem}; its kernels: {', '.join(kernels) or 'none'}")
    return kernels[name].module()


def _run_python(file: Path) -> dict[str, Any]:
    loader = importlib.machinery.SourceFileLoader("__spirula_input__", str(file))
    spec = importlib.util.spec_from_loader(loader.name, loader)
    assert spec
    sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
    sys.path.insert(0, str(file.resolve().parent))
    source = inputs.read_bytes(file)
    try:
        # What the file prints must not end up in the compiled output.
        with redirect_stdout(sys.stderr):
            exec(loader.source_to_code(source, str(file)), vars(module))
    except Error:
        raise
    except SyntaxError as error:
        raise CompileError(
            error.msg, Location(str(file), error.lineno or 1, error.offset or 0)
        ) from None
    except (Exception, SystemExit) as error:
        lines = [
            f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == str(file)
        ]
        place = Location(str(file), lines[-1] or 1) if lines else None
        raise CompileError(f"{type(error).__name__}: {error}", place) from None
    return vars(module)


def target_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """The keywords for `Module.compile`."""
    names = ("entry", "arguments", "wave", "robust", "state", "keep_ir")
    options = {name: value for name in names if (value := getattr(arguments, name)) is not None}
    if "state" in options:
        try:
            options["state"] = json.loads(read(arguments.state))
        except (ValueError, RecursionError) as error:
            raise Error(f"{arguments.state}: not JSON: {error}") from None
    return options

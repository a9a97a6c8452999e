"""`spirula compile`."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from pathlib import Path

from spirula.cli import files
from spirula.errors import Error

# A target's prefix, and its suffixes for binary and for text.
_SUFFIXES = {
    "vulkan": (".spv", ".spvasm"), "opencl": (".spv", ".spvasm"), "llvm": (".ll", ".ll"),
    "ptx": (".ptx", ".ptx"), "sm_": (".ptx", ".ptx"), "gfx": (".hsaco", ".s"),
}  # fmt: skip


def compile_inputs(arguments: argparse.Namespace) -> None:
    if arguments.out_dir:
        _compile_each(arguments)
    else:
        _compile(arguments.inputs, arguments.output, arguments)


def _suffixes(target: str) -> tuple[str, str]:
    return next(
        (pair for prefix, pair in _SUFFIXES.items() if target.startswith(prefix)), ("", ".")
    )


def _compile(
    names: Sequence[str], output: str | Path | None, arguments: argparse.Namespace
) -> None:
    binary, textual = _suffixes(arguments.target)
    bitcode = arguments.target == "llvm" and str(output).lower().endswith(".bc")
    text = arguments.text or (binary == textual and not bitcode)
    options = files.target_options(arguments)
    with files.blaming(*names):
        code = files.load(names, arguments).compile(arguments.target, text=text, **options)
    files.write(output, code, text)


def _attempt(name: str, output: Path, arguments: argparse.Namespace) -> str:
    """Compiles one input, and gives its error message, if any."""
    try:
        _compile([name], output, arguments)
    except (Error, OSError) as error:
        return files.describe(error)
    return ""


def _outputs(arguments: argparse.Namespace) -> dict[Path, str]:
    outputs: dict[Path, str] = {}
    sources = {Path(name).resolve() for name in arguments.inputs}
    for name in dict.fromkeys(arguments.inputs):
        if name == "-":
            raise Error("--out-dir needs named inputs, not standard input")
        file, kernel = files.split_kernel(name) or (name, "")
        # A shader's stage stays in its name, because the stages of a pipeline share their stem.
        known = Path(file).suffix.lower() in (
            ".py",
            ".ll",
            ".bc",
            ".cl",
            ".spv",
            ".spvasm",
            ".glsl",
        )
        stem = ".".join(filter(None, (Path(file).stem if known else Path(file).name, kernel)))
        output = Path(arguments.out_dir, stem + _suffixes(arguments.target)[arguments.text])
        if output.resolve() in sources:
            raise Error(f"the output for {name} would replace the input {output}")
        if outputs.setdefault(output, name) != name:
            raise Error(f"{outputs[output]} and {name} would both be written to {output}")
    return outputs


def _compile_each(arguments: argparse.Namespace) -> None:
    from concurrent.futures import ProcessPoolExecutor, as_completed
    from multiprocessing import get_context

    from rich.console import Console
    from rich.progress import track

    outputs, console = _outputs(arguments), Console(stderr=True)
    Path(arguments.out_dir).mkdir(parents=True, exist_ok=True)
    pool = ProcessPoolExecutor(min(arguments.jobs, len(outputs)), get_context("spawn"))
    try:
        jobs = [pool.submit(_attempt, name, output, arguments) for output, name in outputs.items()]
        quiet = not console.is_terminal
        for _ in track(as_completed(jobs), "Compiling", len(jobs), console=console, disable=quiet):
            pass
    finally:
        pool.shutdown(cancel_futures=True)
    results = (
        f"{name}: {job.exception()!r}" if job.exception() else job.result()
        for name, job in zip(outputs.values(), jobs, strict=True)
    )
    if failures := list(filter(None, results)):
        raise Error("\n".join([f"{len(failures)} of {len(jobs)} inputs failed", *failures]))

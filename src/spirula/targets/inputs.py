"""Reads files and bytes into the two formats that front ends take: SPIR-V and LLVM IR."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from spirula import ir, spirv
from spirula.errors import CompileError, FormatError
from spirula.targets.headroom import headroom

MAX_BYTES = 256 << 20

_STAGES = (".comp", ".vert", ".tesc", ".tese", ".geom", ".frag")
_SUFFIXES = {".spv": "spv", ".bc": "llvm", ".ll": "llvm", ".spvasm": "spvasm", ".cl": "cl"}
_MAGIC = {
    b"\x03\x02#\x07": "spv",
    b"\x07#\x02\x03": "spv",
    b"BC\xc0\xde": "llvm",
    b"\xde\xc0\x17\x0b": "llvm",
}
_ASSEMBLY = re.compile(rb"^(?:\xef\xbb\xbf)?[ \t]*Op(?:Capability|MemoryModel)\s", re.MULTILINE)


class Source(NamedTuple):
    """One input. `format` is "spv", "spvasm" or "llvm" (text or bitcode)."""

    name: str
    format: str
    data: bytes

    def spirv_module(self) -> spirv.Module:
        return spirv.parse(self.data) if self.format == "spvasm" else spirv.decode(self.data)


def read_bytes(path: str | os.PathLike[str]) -> bytes:
    with open(path, "rb") as file:
        return require_size(file.read(MAX_BYTES + 1))


def require_size(data: bytes) -> bytes:
    if len(data) > MAX_BYTES:
        raise FormatError(f"the input is larger than {MAX_BYTES >> 20} MiB")
    return data


def _format(data: bytes, suffix: str = "") -> str | None:
    """Binary files say what they are. Assembly often has its shader stage as its suffix."""
    if found := _MAGIC.get(data[:4]) or _SUFFIXES.get(suffix):
        return found
    return "spvasm" if _ASSEMBLY.search(data) else None


def from_bytes(data: bytes, name: str) -> Source:
    if not require_size(data).strip():
        raise FormatError("the input is empty")
    return Source(name, _format(data) or "llvm", data)


def from_file(
    path: str | os.PathLike[str], include_dirs: Sequence[str] = (), defines: Sequence[str] = ()
) -> Source:
    file, data = Path(path), read_bytes(path)
    suffixes = [suffix.lower() for suffix in file.suffixes]
    format = _format(data, file.suffix.lower())
    if format == "cl":
        from spirula.frontends.llvm.clang import compile_opencl

        return Source(str(file), "llvm", compile_opencl(file, include_dirs, defines))
    if format:
        return Source(str(file), format, data)
    if suffixes and suffixes[-1] in (*_STAGES, ".glsl"):
        stage = next((suffix for suffix in reversed(suffixes) if suffix in _STAGES), ".comp")
        return Source(str(file), "spv", _compile_glsl(file, stage[1:], include_dirs, defines))
    known = ", ".join((*_SUFFIXES, *_STAGES, ".glsl"))
    raise FormatError(f"the kind of this file is unknown; the known suffixes are {known}")


def _compile_glsl(
    file: Path, stage: str, include_dirs: Sequence[str], defines: Sequence[str]
) -> bytes:
    program = shutil.which("glslang") or shutil.which("glslangValidator")
    if program is None:
        raise CompileError("GLSL needs glslang, which was not found", hint="Install glslang.")
    command = [program, "--quiet", "--target-env", "vulkan1.2", "-S", stage]
    # Joined to its flag, or made absolute, no name can be taken for an option.
    command += [f"-I{Path(folder).absolute()}" for folder in include_dirs]
    command += [f"-D{define}" for define in defines if define]
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch, "shader.spv")
        command += ["-o", str(output), str(file.absolute())]
        result = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, check=False)
        if result.returncode:
            raise CompileError((result.stdout + result.stderr).decode(errors="replace").strip())
        return output.read_bytes()


class Reader:
    """Reads and checks the inputs once, and then gives their linked IR anew at each call.

    Given an entry point's name, it may leave out what that one does not use.
    """

    def __init__(self, sources: Sequence[Source]) -> None:
        self.sources = sources
        self.read_llvm: Callable[[str | None], ir.Module] | None = None
        with headroom:
            if llvm := [source.data for source in sources if source.format == "llvm"]:
                from spirula.frontends.llvm import prepare

                self.read_llvm = prepare(llvm)
            self.outlines = [spirv.check(s.spirv_module()) for s in sources if s.format != "llvm"]

    def __reduce__(self) -> tuple[Any, ...]:
        return Reader, (self.sources,)

    def __call__(self, entry: str | None = None) -> ir.Module:
        with headroom:
            modules = [self.read_llvm(None if self.outlines else entry)] if self.read_llvm else []
            if self.outlines:
                from spirula.frontends.spirv import translate

                modules += map(translate, self.outlines)
        if len(modules) == 1:
            return modules[0]
        from spirula.passes.combine_modules import combine_modules

        return combine_modules(modules)

"""Modules: code in any input language, to compile, describe or launch."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Callable, Sequence
from typing import Any

from spirula import ir, spirv, targets
from spirula.errors import CompileError
from spirula.ir.interface import Options, Program
from spirula.spirv.tables import op
from spirula.spirv.tables.enums import AddressingModel
from spirula.targets import inputs, reflection

Input = str | os.PathLike[str] | bytes | bytearray | memoryview

_SPIRV_TARGETS = ("vulkan", "opencl")
_KERNEL_ADDRESSING = (AddressingModel.Physical32, AddressingModel.Physical64)


class Module:
    """Get one from `spirula.load` or `Kernel.module`.

    `translate(entry=None)` gives fresh IR at each call. `spirv` is the binary of a module that was
    loaded from one piece of SPIR-V, and `shader` tells whether that is Vulkan's flavour. `key` is a
    hash of the inputs, for the disk cache.
    """

    def __init__(
        self,
        translate: Callable[..., ir.Module],
        name: str,
        spirv: bytes | None = None,
        shader: bool = False,
        key: str | None = None,
    ) -> None:
        self.translate = translate
        self.name = name
        self.spirv = spirv
        self.shader = shader
        self.key = key
        self._kernels: dict[str, Callable[..., None]] = {}

    def __repr__(self) -> str:
        return f"<module {self.name}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Module, (self.translate, self.name, self.spirv, self.shader, self.key)

    def __getitem__(self, name: str) -> Callable[..., None]:
        """An entry point, to launch by calling it."""
        if name not in self._kernels:
            if self.shader:
                from spirula.runtime.shaders import ShaderKernel

                self._kernels[name] = ShaderKernel(self, name)
            else:
                from spirula.runtime.module_launch import ModuleKernel

                self._kernels[name] = ModuleKernel(self, name)
        return self._kernels[name]

    def build(
        self,
        target: str,
        *,
        text: bool = False,
        entry: str | None = None,
        arguments: str = "push",
        optimize: bool = True,
        **extra: Any,
    ) -> Program:
        """The code for a target, with its interfaces. It takes the options of `compile`."""
        if arguments not in ("push", "buffer"):
            raise ValueError(f"arguments must be 'push' or 'buffer', not {arguments!r}")
        if unknown := extra.keys() - {"wave", "robust", "state", "keep_ir"}:
            raise TypeError(f"unknown option {min(unknown)!r}")
        if self.shader and self.spirv and target in ("vulkan", "vulkan1.2"):
            names = [found["name"] for found in self.reflect()["entry_points"]]
            if entry not in (None, *names):
                raise CompileError(
                    f"no entry point is named {entry!r}; the module has: {', '.join(names)}"
                )
            return Program(self.spirv)
        text = text and not target.startswith(_SPIRV_TARGETS)
        options = Options(
            target, entry=entry, arguments=arguments, text=text, optimize=optimize, extra=extra
        )
        return targets.build(self.translate(entry), options)

    def compile(self, target: str, *, text: bool | None = None, **options: Any) -> bytes:
        """The code for a target.

        `text` asks for assembly; only `llvm` gives it by default. `entry` keeps one entry point.
        `arguments="buffer"` keeps Vulkan's argument struct out of the push constants. AMD targets
        take `wave`, `robust`, `state` and `keep_ir`.
        """
        text = target == "llvm" if text is None else text
        program = self.build(target, text=text, **options)
        code = program.code
        if target.startswith("vulkan") and program.interfaces:
            code = reflection.with_description(program)
        if text and target.startswith(_SPIRV_TARGETS):
            return spirv.disassemble(code).encode()
        return code

    def reflect(self, target: str | None = None, **options: Any) -> dict[str, Any]:
        """The entry points as JSON data, with arguments laid out for `target` (by default Vulkan).

        SPIR-V with no target given is described as it is.
        """
        if self.spirv and (target is None or (self.shader and target.startswith("vulkan"))):
            return reflection.reflect_spirv(self.spirv)
        return reflection.reflect(self.build(target or "vulkan", **options))


def load(*sources: Input, include_dirs: Sequence[str] = (), defines: Sequence[str] = ()) -> Module:
    """Reads LLVM IR or SPIR-V, as files or bytes, or an OpenCL C or GLSL file.

    Several inputs are linked, or form one pipeline if they are graphics stages. `include_dirs` and
    `defines` (`NAME` or `NAME=VALUE`) go to clang or glslang.
    """
    if not sources:
        raise TypeError("load needs a file or bytes")
    read = tuple(
        inputs.from_bytes(bytes(source), "<bytes>")
        if isinstance(source, bytes | bytearray | memoryview)
        else inputs.from_file(source, include_dirs, defines)
        for source in sources
    )
    name, reader = ", ".join(source.name for source in read), inputs.Reader(read)
    key = "".join(hashlib.sha256(source.data).hexdigest() for source in read)
    if len(read) > 1 or not reader.outlines:
        return Module(reader, name, key=key)
    parsed, data = reader.outlines[0].module, read[0].data
    model = next(i for i in parsed.instructions if i.opcode == op.MemoryModel)
    if parsed.text or parsed.byte_order != "<":
        parsed.byte_order = "<"
        data = spirv.encode(parsed)
    return Module(reader, name, data, model.operands[0] not in _KERNEL_ADDRESSING, key)

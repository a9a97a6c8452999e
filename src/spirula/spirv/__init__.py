"""The SPIR-V format: binary, text, checks, reflection and a builder.

It imports neither NumPy nor LLVM, and each name loads its module on first use.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from spirula.spirv.assembler import assemble, parse
    from spirula.spirv.binary import decode, encode
    from spirula.spirv.builder import Builder
    from spirula.spirv.disassembler import disassemble
    from spirula.spirv.handles import Block, BuildError, Function, Id
    from spirula.spirv.module import Instruction, Module
    from spirula.spirv.reflection import reflect
    from spirula.spirv.tables import enums, op
    from spirula.spirv.validation import check

__all__ = [
    "Block",
    "BuildError",
    "Builder",
    "Function",
    "Id",
    "Instruction",
    "Module",
    "assemble",
    "check",
    "decode",
    "disassemble",
    "encode",
    "enums",
    "op",
    "parse",
    "reflect",
]

_HOMES = {
    **dict.fromkeys(("assemble", "parse"), "assembler"),
    **dict.fromkeys(("decode", "encode"), "binary"),
    **dict.fromkeys(("Block", "BuildError", "Function", "Id"), "handles"),
    "Builder": "builder",
    **dict.fromkeys(("Instruction", "Module"), "module"),
    "disassemble": "disassembler",
    "reflect": "reflection",
    "check": "validation",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name in ("enums", "op"):
            return importlib.import_module(f"{__name__}.tables.{name}")
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__

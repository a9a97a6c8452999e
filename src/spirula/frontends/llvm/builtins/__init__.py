"""Functions that a module may call without defining them, a family to a file.

Each file has a `Family`: patterns of names, each with a handler that builds a call's meaning.
"""

from __future__ import annotations

import importlib
from functools import cache

from spirula.errors import CompileError
from spirula.frontends.llvm.builtins.call import Builtin, Family
from spirula.frontends.llvm.mangling import demangle

# The first prefix that fits decides the families. A name that has one is never an import.
_RESERVED = {
    ("llvm.nvvm.", "llvm.amdgcn.", "__nv_", "__ocml_", "__ockl_"): ("gpus",),
    ("llvm.spv.", "__hlsl_"): ("hlsl",),
    ("llvm.",): ("intrinsics", "integer_intrinsics"),
    ("__builtin_spirv_",): ("small_floats",),
}
_OPENCL = ("maths", "work_items", "vectors", "atomics", "images", "groups", "queues")
# What clang calls by a plain name in OpenCL C.
_UNMANGLED = ("__", "printf")


@cache
def _family(name: str) -> Family:
    family: Family = importlib.import_module(f"{__name__}.{name}").family
    return family


@cache
def find(symbol: str, platform: str) -> Builtin | None:
    """The built-in that an undefined symbol names, or None if it is an ordinary import."""
    name, mangled = demangle(symbol) or (symbol, [])
    reserved = next((found for start, found in _RESERVED.items() if name.startswith(start)), ())
    families = reserved
    if name.startswith("__spirv_"):
        families = ("spirv",)
    elif name in ("vprintf", "__assertfail") and platform == "gpu":
        families = ("gpus",)
    elif not reserved and (name != symbol or name.startswith(_UNMANGLED)):
        families = _OPENCL
    for family in families:
        if builtin := _family(family).find(symbol, name, mangled):
            return builtin
    if reserved:
        raise CompileError(f"{name} is not supported")
    return None

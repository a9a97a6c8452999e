"""For each target: its limits, its list of passes and its writer.

A target's module has `build(module, options) -> Program`, which consumes the module.
"""

from __future__ import annotations

import importlib

from spirula import ir
from spirula.errors import CompileError
from spirula.ir.interface import Options, Program
from spirula.targets.headroom import headroom

# Each target's name, or the start of a family's names, with its module.
_MODULES = {
    "vulkan": "vulkan", "opencl": "opencl", "llvm": "llvm", "cpu": "cpu",
    "ptx": "ptx", "sm_": "ptx", "gfx": "amdgpu",
}  # fmt: skip
_FAMILIES = ("vulkan", "sm_", "gfx")


def build(module: ir.Module, options: Options) -> Program:
    """Compiles a module for `options.target`. The module is changed, and cannot be used again."""
    for prefix, name in _MODULES.items():
        if options.target == prefix or (prefix in _FAMILIES and options.target.startswith(prefix)):
            target = importlib.import_module(f"{__name__}.{name}")
            with headroom:
                program: Program = target.build(module, options)
            return program
    raise CompileError(
        f"unknown target {options.target!r}",
        hint="Targets: vulkan, vulkan1.2, opencl, llvm, ptx, sm_90, gfx1100 and their kin.",
    )

"""The `llvm` target: LLVM IR for `spir64` or `spir`, as text or bitcode.

A loaded module is written as it stands. A Python kernel goes through the passes of the `opencl`
target, and takes each argument of its `Interface` as one kernel argument.
"""

from __future__ import annotations

from collections.abc import Iterator

from spirula import ir
from spirula.backends.llvm import writer
from spirula.backends.llvm.spir.abi import SpirABI
from spirula.ir.interface import Options, Program
from spirula.passes.arguments import describe
from spirula.passes.flatten import flatten
from spirula.targets import compute, pipeline
from spirula.targets.pipeline import Pass


def build(module: ir.Module, options: Options) -> Program:
    pipeline.run(module, options, _passes(module, options))
    interfaces = [describe(function, options) for function, entry in module.entries() if entry.rank]
    flatten(module)
    text = writer.write(module, SpirABI(module, nocapture=options.text))
    if options.text:
        return Program(text.encode(), tuple(interfaces))
    from spirula.backends.llvm.toolchain import bitcode

    return Program(bitcode(text), tuple(interfaces))


def _passes(module: ir.Module, options: Options) -> Iterator[Pass]:
    if compute.is_python(module):
        from spirula.targets import opencl

        yield from opencl.lower(module, options)
        return
    if options.entry is not None:
        yield from ("entries.select_entry", "dead_code.remove_dead_code")
    if module.flavour == "shader":
        from spirula.targets import shaders

        yield from shaders.portable(module, options)
    else:
        yield "specialize.specialize"

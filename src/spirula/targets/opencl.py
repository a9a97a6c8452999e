"""The `opencl` target: Kernel SPIR-V.

An OpenCL-style module is written as it stands: flat, unlinked, and with its own parameters. A
Python kernel or a shader goes through the passes of every GPU target, and takes each argument of
its `Interface` as one kernel argument.
"""

from __future__ import annotations

from collections.abc import Iterator

from spirula import ir
from spirula.backends.spirv.opencl.base import is_representable
from spirula.backends.spirv.opencl.module import write
from spirula.ir import cl, op
from spirula.ir.interface import Options, Program
from spirula.passes.arguments import describe
from spirula.passes.atomics import emulate_atomics
from spirula.passes.memory_intrinsics import expand_memory_intrinsics
from spirula.passes.scalarize import scalarize
from spirula.spirv.tables.enums import ExecutionMode
from spirula.targets import compute, library, pipeline
from spirula.targets.pipeline import Pass

# What a kernel may use besides OpenCL.std. The rest are for shaders, or need an extension.
_CORE = frozenset((
    *range(op.Any, op.Unordered + 1), *range(op.ConvertFToU, op.FConvert + 1),
    op.FRem, op.FMod, op.Dot, op.BitCount, op.SatConvertSToU, op.SatConvertUToS,
))  # fmt: skip


def build(module: ir.Module, options: Options) -> Program:
    lowered = compute.is_python(module) or module.flavour == "shader"
    pipeline.run(module, options, lower(module, options) if lowered else _select(options))
    interfaces = [describe(function, options) for function, _ in module.entries() if lowered]
    pipeline.run(module, options, _LEGALIZE)
    return Program(write(module), tuple(interfaces))


def _select(options: Options) -> Iterator[Pass]:
    if options.entry is not None:
        yield from ("entries.select_entry", "dead_code.remove_dead_code")


def lower(module: ir.Module, options: Options) -> Iterator[Pass]:
    """Brings a Python kernel or a shader to the form of an OpenCL-style module."""
    yield from compute.front(module, options)
    yield from compute.gpu_grid(module, options)
    yield from compute.REPORTS
    yield from library.link(_is_native)
    yield from compute.TRIM
    yield _emulate_atomics
    yield _forbid_contraction


def _is_native(instruction: ir.Instruction) -> bool:
    # Few devices have cl_khr_fp16's functions.
    half = instruction.operands[0].type.scalar is ir.f16
    return not half and (
        instruction.opcode in _CORE or cl.acos <= instruction.opcode <= cl.u_mad_hi
    )


def _emulate_atomics(module: ir.Module) -> None:
    emulate_atomics(module, lambda atomic: ir.accessed_type(atomic) in (ir.i32, ir.i64))


def _forbid_contraction(module: ir.Module) -> None:
    """OpenCL can forbid fusing only for a whole kernel."""
    exact = any(i.flags & ir.EXACT for f in module.functions for i in f.instructions())
    for _, entry in module.entries():
        entry.modes = {ExecutionMode.ContractionOff: ()} if exact else {}


def _split_odd_types(module: ir.Module) -> None:
    scalarize(module, lambda type: not is_representable(type))


def _expand_fills_and_moves(module: ir.Module) -> None:
    expand_memory_intrinsics(module, has_memcpy=True)


_LEGALIZE: tuple[Pass, ...] = (
    _split_odd_types,
    _expand_fills_and_moves,
    "opencl.variables.split_long_tables",
    "opencl.variables.localize_private_globals",
    "flatten.flatten",
    "opencl.edges.tidy_edges",
)

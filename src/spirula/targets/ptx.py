"""The `ptx` and `sm_NN` targets: PTX text, which NVIDIA's driver compiles further.

`Program.extra["symbols"]` gives each entry point's name in the PTX.
"""

from __future__ import annotations

from functools import partial

from spirula import ir
from spirula.backends.llvm import toolchain, writer
from spirula.backends.llvm.gpu import plain_symbol
from spirula.backends.llvm.ptx import APPROXIMATIONS, WARP, PtxABI, repair_narrow_stores
from spirula.errors import CompileError
from spirula.ir import op
from spirula.ir.effects import EFFECTS, PURE
from spirula.ir.interface import Interface, Options, Program
from spirula.passes.arguments import describe
from spirula.passes.flatten import flatten
from spirula.targets import compute, gpu, pipeline

# Each architecture with a version of PTX that has it. A low version suits older drivers, and a
# driver compiles PTX for any later architecture too.
ARCHITECTURES = {
    70: 70, 72: 70, 75: 70, 80: 70, 86: 71, 87: 74, 89: 78, 90: 78,
    100: 86, 101: 86, 103: 88, 110: 90, 120: 87, 121: 88,
}  # fmt: skip
_TARGETS = {"ptx": 75} | {f"sm_{number}": number for number in ARCHITECTURES}
_ARGUMENT_BYTES = 4096
_IN_PLAIN_LOOPS = (op.Load, op.Store, op.If, op.Scope, op.Exit, op.Continue)
_SMALL_LOOP = 64
_UNROLLED_TURNS = 8

# The driver's compiler and LLVM's code generator optimise too, and Spirula's own passes have done
# the rest for a Python kernel. Unrolling exposes local arrays to the second `sroa`.
_SHORT_PIPELINE = (
    "always_inliner", "sroa", "simplify_cfg", "instruction_combine", "loop_rotate", "loop_unroll",
    "sroa", "simplify_cfg",
)  # fmt: skip


def build(module: ir.Module, options: Options) -> Program:
    if options.target not in _TARGETS:
        hint = f"NVIDIA's targets are {', '.join(_TARGETS)}."
        raise CompileError(f"unknown target {options.target!r}", hint=hint)
    number = _TARGETS[options.target]
    options = options._replace(limits=options.limits._replace(subgroup_size=WARP))
    is_python = compute.is_python(module)
    native, tuning = (
        partial(gpu.is_native, APPROXIMATIONS),
        () if is_python else (_unroll_inner_loops,),
    )
    pipeline.run(module, options, gpu.passes(module, options, native, own=tuning))
    interfaces = tuple(_describe(function, options) for function, _ in module.entries())
    flatten(module)

    machine = toolchain.Machine(PtxABI.triple, f"sm_{number}", f"+ptx{ARCHITECTURES[number]}")
    text = writer.write(module, PtxABI(toolchain.data_layout(machine), options.group))
    # The short list is for a first call that must be quick. Merged work-items mean a long launch.
    is_merged = any("extents" in function.decorations for function in module.functions)
    is_urgent = is_python and options.example and not is_merged
    passes = (_SHORT_PIPELINE if is_urgent else 2) if options.optimize else ()
    if is_python:
        code = toolchain.compile_text(text, machine, passes, assembly=True)
    else:
        from spirula.worker import isolated

        code = isolated(toolchain.compile_text, text, machine, passes, assembly=True)
    symbols = {interface.name: plain_symbol(interface.name) for interface in interfaces}
    return Program(repair_narrow_stores(code), interfaces, {"symbols": symbols})


def _unroll_inner_loops(module: ir.Module) -> None:
    """NVIDIA's own compiler unrolls small loops, so that loads run ahead. LLVM leaves them."""
    for loop in (it for f in module.functions for it in f.instructions() if it.opcode == op.Loop):
        opcodes = [it.opcode for it in ir.walk(loop.regions)]
        is_plain = all(EFFECTS.get(code) == PURE or code in _IN_PLAIN_LOOPS for code in opcodes)
        if is_plain and op.Load in opcodes and len(opcodes) <= _SMALL_LOOP and not loop.decorations:
            loop.decorations = {"unroll": _UNROLLED_TURNS}


def _describe(function: ir.Function, options: Options) -> Interface:
    interface = describe(function, options)
    if interface.size > _ARGUMENT_BYTES:
        raise CompileError(
            f"the arguments of {function.name} take {interface.size:,} bytes, "
            f"and PTX allows {_ARGUMENT_BYTES:,}",
            function.location,
            "Pass the data in an array.",
        )
    return interface._replace(home="push")

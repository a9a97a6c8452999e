"""The `cpu` target: an object file whose one function runs a thread's share of a launch.

It is for the host's processor, or for the `simd.Machine` in `Options.extra["machine"]`.
"""

from __future__ import annotations

from collections.abc import Iterator

from spirula import ir
from spirula.backends.llvm import arithmetic, cpu, toolchain, writer
from spirula.errors import CompileError
from spirula.ir import cl, op, simd
from spirula.ir.interface import Limits, Options, Program
from spirula.passes.dead_code import remove_dead_code
from spirula.passes.promote_variables import promote_variables
from spirula.passes.simd import storage, subgroups
from spirula.passes.simd.calls import inline_most_calls
from spirula.passes.simd.kernel import make_thread
from spirula.passes.subgroups import OPCODES as SUBGROUP_OPCODES
from spirula.targets import compute, library, pipeline
from spirula.targets.pipeline import Pass

# The vectoriser's output needs little from LLVM but its code generator.
_LLVM_PASSES = ("always_inliner", "simplify_cfg", "jump_threading", "loop_rotate", "simplify_cfg")
# In lines. The optimising code generator takes more than linear time.
_LONGEST_OPTIMIZED = 15_000
_NATIVE = frozenset((op.IsNan, op.IsInf, op.IsFinite, op.BitCount, op.BitReverse))


def build(module: ir.Module, options: Options) -> Program:
    machine: simd.Machine = options.extra.get("machine") or cpu.host()
    options = options._replace(extra={**options.extra, "machine": machine})
    if options.limits == Limits():
        options = options._replace(limits=simd.LIMITS)
    pipeline.run(module, options, _passes(module, options))
    text = writer.write(module, cpu.CPU(machine))
    level = 2 if text.count("\n") <= _LONGEST_OPTIMIZED else 0
    code = toolchain.compile_text(text, cpu.generator(machine, level), _LLVM_PASSES, options.text)
    return Program(code, (module.notes["interface"],))


def _passes(module: ir.Module, options: Options) -> Iterator[Pass]:
    yield from compute.front(module, options)
    yield from compute.REPORTS
    yield from library.link(lambda instruction: _is_native(options.extra["machine"], instruction))
    yield "limits.keep_only_kernels"
    yield remove_dead_code
    yield "limits.refuse_unfit"
    yield "limits.require_shared_fit"
    yield inline_most_calls
    yield remove_dead_code
    if module.globals:
        yield storage.localize_globals
    if not compute.is_python(module):
        yield storage.lower_array_stores
    yield "scalarize.scalarize"
    opcodes = {instruction.opcode for instruction in _kernel(module).instructions()}
    if not opcodes.isdisjoint(SUBGROUP_OPCODES):
        yield subgroups.lower_subgroups
        yield "scalarize.scalarize"
    yield promote_variables
    if op.PtrCastToGeneric in opcodes:
        yield "simd.pointers.see_through_generic"
        yield remove_dead_code
        yield promote_variables
        yield "simd.pointers.answer_space_queries"
    if module.pointer_width < 64:
        yield "simd.pointers.widen_pointers"
        yield storage.localize_globals
        yield "scalarize.scalarize"
    yield from compute.TRIM
    yield lambda module: make_thread(module, _kernel(module), options)


def _is_native(machine: simd.Machine, instruction: ir.Instruction) -> bool:
    opcode = instruction.opcode
    if isinstance(instruction.type, ir.Struct) or instruction.operands[0].type.scalar is ir.f16:
        return False
    if instruction.flags & ir.SATURATE:
        return not machine.triple.startswith("x86") and arithmetic.native(instruction)
    if opcode == cl.rsqrt:
        return instruction.type is ir.f32
    if opcode == cl.fma:
        return not machine.triple.startswith("x86") or "+fma" in machine.features.split(",")
    return opcode in _NATIVE or arithmetic.native(instruction)


def _kernel(module: ir.Module) -> ir.Function:
    kernels = [function for function, _ in module.entries()]
    if len(kernels) > 1:
        names = ", ".join(kernel.name for kernel in kernels)
        raise CompileError(f"cpu compiles one entry point at a time; choose one of: {names}")
    return kernels[0]

"""The `cpu` target: an object file whose one function runs a thread's share of a launch.

It is for the host's processor, or for the `simd.Machine` in `Options.extra["machine"]`.
"""

from __future__ import annotations

from collections.abc import Iterator

from spirula import ir
from spirula.backends.llvm import arithmetic, cpu, toolchain, writer
from spirula.errors import CompileError
from spirula.ir import cl, op, simd
from spirula.ir.effects import CONVERGENT, EFFECTS, UNKNOWN
from spirula.ir.interface import Interface, Limits, Options, Program
from spirula.passes.arguments import describe
from spirula.passes.dead_code import clean_function, remove_dead_code
from spirula.passes.flatten import flatten
from spirula.passes.inline import inline_calls
from spirula.passes.promote_variables import promote_variables
from spirula.passes.simd import contention, groups, prepare, storage, subgroups, survey
from spirula.passes.simd.arithmetic import replace_missing_operations
from spirula.passes.simd.plan import make_plan
from spirula.passes.simd.positions import lay_out
from spirula.passes.simd.thread import Body, Thread
from spirula.passes.subgroups import OPCODES as SUBGROUP_OPCODES
from spirula.spirv.tables.enums import FunctionControl, StorageClass
from spirula.targets import compute, library, pipeline
from spirula.targets.pipeline import Pass

LIMITS = Limits(1024, (1024, 1024, 1024), 1 << 20, 1 << 20, subgroups.SIZE)

# The vectoriser's output needs little from LLVM but its code generator.
_LLVM_PASSES = ("always_inliner", "simplify_cfg", "jump_threading", "loop_rotate", "simplify_cfg")
_NATIVE = frozenset((op.IsNan, op.IsInf, op.IsFinite, op.BitCount, op.BitReverse))


def build(module: ir.Module, options: Options) -> Program:
    machine: simd.Machine = options.extra.get("machine") or cpu.host()
    options = options._replace(extra={**options.extra, "machine": machine})
    if options.limits == Limits():
        options = options._replace(limits=LIMITS)
    pipeline.run(module, options, _passes(module, options))
    text = writer.write(module, cpu.CPU(machine))
    code = toolchain.compile_text(text, cpu.generator(machine), _LLVM_PASSES, options.text)
    return Program(code, (module.notes["interface"],))


def _passes(module: ir.Module, options: Options) -> Iterator[Pass]:
    yield from compute.front(module, options)
    yield from compute.REPORTS
    yield from library.link(lambda instruction: _is_native(options.extra["machine"], instruction))
    yield "limits.keep_only_kernels"
    yield remove_dead_code
    yield "limits.refuse_unfit"
    yield "limits.require_shared_fit"
    yield lambda module: inline_calls(module, _is_inlined)
    yield lambda module: storage.localize_globals(module, _kernel(module))
    yield "scalarize.scalarize"
    if any(i.opcode in SUBGROUP_OPCODES for i in _kernel(module).instructions()):
        yield subgroups.lower_subgroups
        yield "scalarize.scalarize"
    yield promote_variables
    yield from compute.TRIM
    yield _make_thread


def _is_native(machine: simd.Machine, instruction: ir.Instruction) -> bool:
    opcode = instruction.opcode
    if any(value.type.scalar is ir.f16 for value in instruction.operands):
        return False
    if instruction.flags & ir.SATURATE:
        return not machine.triple.startswith("x86") and arithmetic.native(instruction)
    if opcode == cl.fma:
        return not machine.triple.startswith("x86") or "+fma" in machine.features.split(",")
    return opcode in _NATIVE or arithmetic.native(instruction)


def _kernel(module: ir.Module) -> ir.Function:
    kernels = [function for function, _ in module.entries()]
    if len(kernels) > 1:
        names = ", ".join(kernel.name for kernel in kernels)
        raise CompileError(f"cpu compiles one entry point at a time; choose one of: {names}")
    return kernels[0]


def _is_inlined(function: ir.Function) -> bool:
    """A function that asks not to be inlined, and needs no position, is called lane by lane."""
    if not function.control & FunctionControl.DontInline or function.result is not ir.void:
        return True
    return any(
        instruction.opcode == op.BuiltIn
        or (
            EFFECTS.get(instruction.opcode, UNKNOWN) in (CONVERGENT, UNKNOWN)
            and instruction.opcode not in _CONTROL
        )
        or any(map(_is_group_memory, instruction.operands))
        for instruction in function.instructions()
    )


_CONTROL = frozenset((op.If, op.Match, op.Scope, op.Loop, op.Exit, op.Continue, op.Return))


def _is_group_memory(value: ir.Value) -> bool:
    spaces = (StorageClass.Workgroup, StorageClass.Private)
    return isinstance(value, ir.Expression) or (
        isinstance(value, ir.Global) and value.type.space in spaces
    )


def _make_thread(module: ir.Module, options: Options) -> None:
    """Replaces the kernel by the flat function that each thread runs."""
    kernel, machine = _kernel(module), options.extra["machine"]
    layout = lay_out(module, kernel, options)
    prepare.simplify_branches(kernel)
    clean_function(kernel)
    plan = make_plan(kernel, layout, machine, options)
    resumes = groups.lower_barriers(kernel, layout, plan)
    deferred = contention.relieve_atomics(kernel, options, totals_allowed=not resumes)
    prepare.prepare_divergent(kernel, survey.divergent(kernel, plan))
    module.notes["interface"] = _describe(kernel, options)

    def finish(*functions: ir.Function) -> None:
        part = ir.Module()
        part.functions += functions
        promote_variables(part)
        clean_function(functions[0])
        replace_missing_operations(functions[0], machine)
        flatten(part)

    thread = Thread(Body(kernel, layout, plan, machine), module.notes["interface"], deferred)
    runner = groups.Groups(module, thread, finish if resumes else None) if layout.group else None
    thread.build(runner.run if runner else None)
    module.functions.remove(kernel)
    finish(thread.function, *module.functions)
    storage.move_large_variables(module, thread.function)
    module.functions.append(thread.function)
    if runner and runner.resumable:
        module.functions.append(runner.resumable)


def _describe(kernel: ir.Function, options: Options) -> Interface:
    """The thread's function divides the grid itself, so a launch is a single dispatch."""
    assert kernel.entry
    kernel.entry.groups = ("1", "1", "1")
    return describe(kernel, options)

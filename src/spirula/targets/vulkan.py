"""The `vulkan` and `vulkan1.2` targets: compute shaders that take device addresses.

`Limits.features` says what the device has enabled. With None, the output uses any core feature that
the kernel needs, and no extension, so that it runs on every device that can run the kernel at all.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from spirula import ir
from spirula.backends.spirv.vulkan import arithmetic
from spirula.backends.spirv.vulkan.module import EntryPoint, write
from spirula.errors import CompileError
from spirula.ir import cl, glsl, op
from spirula.ir.effects import ATOMICS
from spirula.ir.interface import Limits, Options, Program
from spirula.passes.arguments import describe
from spirula.passes.flatten import flatten
from spirula.passes.limits import symbols_used
from spirula.passes.vulkan import operations
from spirula.spirv.tables.enums import StorageClass
from spirula.targets import compute, library, pipeline
from spirula.targets.pipeline import Pass

_HIGHEST_VERSIONS = {"vulkan": (1, 6), "vulkan1.3": (1, 6), "vulkan1.2": (1, 5)}
_CORE_FEATURES = frozenset((
    "int8", "int16", "int64", "float16", "float64", "storage8", "storage16",
    "atomic_int64", "shared_atomic_int64", "subgroups", "subgroup_extended_types",
    "preserve_nan16", "preserve_nan32", "preserve_nan64",
    "round_even16", "round_even32", "round_even64",
))  # fmt: skip
_FOR_THE_HOST = ("variables", "relocations", "resources")
# The `struct` codes of the arguments that can be members of the argument struct as they are.
_WHOLE_FORMATS = frozenset("IQfd")
# Memory that has no addresses.
_LOGICAL_SPACES = frozenset(
    (
        StorageClass.Function,
        StorageClass.Private,
        StorageClass.Workgroup,
        StorageClass.StorageBuffer,
    )
)


def build(module: ir.Module, options: Options) -> Program:
    if options.target not in _HIGHEST_VERSIONS:
        raise CompileError(f"unknown target {options.target!r}", hint="Use vulkan or vulkan1.2.")
    standalone = options.limits.features is None
    if standalone:
        options = options._replace(limits=options.limits._replace(features=_CORE_FEATURES))
    if compute.is_python(module):
        pipeline.run(module, options, shared_passes(module, options))
    else:
        from spirula.targets import vulkan_kernels

        shared = shared_passes(module, options)
        pipeline.run(module, options, vulkan_kernels.lower(module, options, shared, standalone))
    return finish(module, options)


def shared_passes(module: ir.Module, options: Options) -> Iterator[Pass]:
    yield from compute.front(module, options)
    yield from compute.gpu_grid(module, options)
    yield from compute.REPORTS
    yield from library.link(partial(_is_native, options.limits))
    yield from compute.TRIM


def finish(module: ir.Module, options: Options) -> Program:
    """Runs the passes that are Vulkan's own, and the writer."""
    pipeline.run(module, options, _legalize(module, options.limits))
    entries = {function: _describe(function, module, options) for function, _ in module.entries()}
    flatten(module)
    code = write(module, entries, options.limits, _HIGHEST_VERSIONS[options.target])
    extra = {key: note for key, note in module.notes.items() if key in _FOR_THE_HOST}
    return Program(code, tuple(entry.interface for entry in entries.values()), extra)


def _legalize(module: ir.Module, limits: Limits) -> Iterator[Pass]:
    """The passes that the module's instructions call for. Most kernels need few."""
    instructions = [i for function in module.functions for i in function.instructions()]
    opcodes = {instruction.opcode for instruction in instructions}
    odd_accesses = any(_is_odd_access(instruction) for instruction in instructions)
    if any(map(operations.needs_lowering, instructions)):
        yield operations.lower_operations
    if odd_accesses or op.CopyMemorySized in opcodes or op.FillMemory in opcodes:
        yield "memory_intrinsics.expand_memory_intrinsics"
        yield "vulkan.accesses.split_accesses"
    if module.globals or op.Variable in opcodes or not compute.is_python(module):
        yield _lower_pointers
    if any(i.opcode in ATOMICS and not _has_atomic(limits, i) for i in instructions):
        yield _emulate_atomics
    if any(instruction.type.scalar is ir.i16 for instruction in instructions):
        yield "vulkan.byte_swaps.hide_byte_swaps"
    if any(i.opcode == op.Loop and _carries_flag(i) for i in instructions):
        yield "vulkan.carried_flags.widen_carried_flags"
    if limits.has("runs_idle_loads"):
        yield "vulkan.idle_loads.mask_idle_loads"
    if op.FMul in opcodes:
        yield "vulkan.fuse.fuse_multiplies"
    yield "limits.require_shared_fit"
    yield "vulkan.exits.legalize_exits"


def _carries_flag(loop: ir.Instruction) -> bool:
    return any(value.type is ir.boolean for value in loop.operands)


def _lower_pointers(module: ir.Module, options: Options) -> None:
    from spirula.passes.vulkan.pointers import lower_pointers

    # A Python kernel's tables are its only constant memory. A loaded module's are private by now.
    spaces = _LOGICAL_SPACES | {variable.type.space for variable in module.globals}
    lower_pointers(module, spaces, partial(_has_atomic, options.limits))


def _emulate_atomics(module: ir.Module, options: Options) -> None:
    from spirula.passes.atomics import emulate_atomics

    emulate_atomics(module, partial(_has_atomic, options.limits))


def _is_odd_access(instruction: ir.Instruction) -> bool:
    """Whether this is a load or store of anything but aligned numbers of 32 bits or more."""
    if instruction.opcode != op.Load and instruction.opcode != op.Store:
        return False
    scalar = ir.accessed_type(instruction).scalar
    return not (isinstance(scalar, ir.Number) and 4 <= scalar.size <= instruction.immediates[0])


def _has_atomic(limits: Limits, atomic: ir.Instruction) -> bool:
    pointer = atomic.operands[0].type
    type = ir.accessed_type(atomic)
    if atomic.opcode != op.AtomicFAddEXT:
        return type is ir.i32 or type is ir.i64
    shared = isinstance(pointer, ir.Pointer) and pointer.space == StorageClass.Workgroup
    return limits.has(f"{'shared_' if shared else ''}atomic_float{8 * type.size}_add")


_ANY_WIDTH = frozenset((
    *arithmetic.ACCURATE, *arithmetic.GLSL, op.Any, op.All, op.Dot, op.IsNan, op.IsInf,
    op.Transpose, *range(op.VectorTimesScalar, op.OuterProduct + 1),
))  # fmt: skip
_NOT_FLOAT64 = frozenset(range(glsl.Radians, glsl.Log2 + 1))
_ONLY_32_BITS = frozenset((
    cl.clz, cl.ctz, cl.popcount, glsl.FindILsb, glsl.FindSMsb, glsl.FindUMsb, op.QuantizeToF16,
    *range(op.BitFieldInsert, op.BitCount + 1), *range(op.IAddCarry, op.SMulExtended + 1),
))  # fmt: skip


def _is_native(limits: Limits, instruction: ir.Instruction) -> bool:
    opcode, type = instruction.opcode, instruction.operands[0].type
    size = type.scalar.size
    if max(type.lanes, instruction.type.lanes) > 4:
        return False
    if opcode in _ONLY_32_BITS:
        return size == 4
    if opcode == cl.sqrt:
        # NVIDIA's float16 root is truncated.
        return size > 2
    if opcode in _ANY_WIDTH:
        return size != 8 or opcode not in _NOT_FLOAT64
    # Elsewhere `Fma` may round twice, and the approximations are loose.
    hardware = limits.has("hardware_maths")
    if opcode == cl.fma:
        return size > 2 and (limits.has("fused_fma") or limits.has(f"fma{8 * size}"))
    if opcode in arithmetic.APPROXIMATE:
        return size == 4 and bool(instruction.flags & ir.FAST)
    return size == 4 and hardware and (opcode in arithmetic.SINGLE or opcode == cl.native_recip)


def _describe(function: ir.Function, module: ir.Module, options: Options) -> EntryPoint:
    """An entry point's interface. Its parameters then become the argument struct's members."""
    interface = describe(function, options)
    formats = {argument.format for argument in interface.arguments}
    if not formats <= _WHOLE_FORMATS:
        from spirula.passes.vulkan.packed_parameters import unpack_parameters

        unpack_parameters(function, interface)
        if any(format.endswith("s") for format in formats):
            from spirula.targets.vulkan_kernels import split_wide_vectors

            # The code that rebuilds a composite from words has the composite's type.
            split_wide_vectors(module)
    else:
        for parameter, argument in zip(function.parameters, interface.arguments, strict=True):
            parameter.decorations["offset"] = argument.offset
    used = symbols_used(function) if module.globals else ()
    return EntryPoint(interface, [symbol for symbol in used if isinstance(symbol, ir.Global)])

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
from spirula.passes import vulkan_operations
from spirula.passes.arguments import describe
from spirula.passes.flatten import flatten
from spirula.passes.limits import symbols_used
from spirula.spirv.tables.enums import StorageClass
from spirula.targets import compute, library, pipeline
from spirula.targets.pipeline import Pass

_HIGHEST_VERSIONS = {"vulkan": (1, 6), "vulkan1.3": (1, 6), "vulkan1.2": (1, 5)}
_CORE_FEATURES = frozenset((
    "int8", "int16", "int64", "float16", "float64", "storage8", "storage16",
    "atomic_int64", "shared_atomic_int64", "subgroups", "subgroup_extended_types",
    "preserve_nan16", "preserve_nan32", "preserve_nan64",
))  # fmt: skip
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
    if options.limits.features is None:
        options = options._replace(limits=options.limits._replace(features=_CORE_FEATURES))
    pipeline.run(module, options, _passes(module, options))
    entries = {function: _describe(function, module, options) for function, _ in module.entries()}
    if not compute.is_python(module) and any(
        argument.format.endswith("s")
        for entry in entries.values()
        for argument in entry.interface.arguments
    ):
        from spirula.targets import vulkan_kernels

        # The code that rebuilds a parameter from words has its type.
        vulkan_kernels.split_wide_vectors(module)
    flatten(module)
    code = write(module, entries, options.limits, _HIGHEST_VERSIONS[options.target])
    extra = {key: module.notes[key] for key in ("variables", "resources") if key in module.notes}
    return Program(code, tuple(entry.interface for entry in entries.values()), extra)


def _shared_passes(module: ir.Module, options: Options) -> Iterator[Pass]:
    yield from compute.front(module, options)
    yield from compute.gpu_grid(module, options)
    yield from compute.REPORTS
    yield from library.link(partial(_is_native, options.limits))
    yield from compute.TRIM


def _passes(module: ir.Module, options: Options) -> Iterator[Pass]:
    if compute.is_python(module):
        yield from _shared_passes(module, options)
    else:
        from spirula.targets import vulkan_kernels

        yield from vulkan_kernels.lower(module, options, _shared_passes(module, options))
    yield from _legalize(module, options.limits)
    yield "limits.require_shared_fit"
    yield "exits.legalize_exits"


def _legalize(module: ir.Module, limits: Limits) -> Iterator[Pass]:
    """The passes that the module's instructions call for. Most kernels need few."""
    instructions = [i for function in module.functions for i in function.instructions()]
    opcodes = {instruction.opcode for instruction in instructions}
    has_atomic = partial(_has_atomic, limits)
    odd_accesses = any(_is_odd_access(instruction) for instruction in instructions)
    if not opcodes.isdisjoint(vulkan_operations.RULES):
        yield vulkan_operations.lower_operations
    if odd_accesses or op.CopyMemorySized in opcodes or op.FillMemory in opcodes:
        yield "memory_intrinsics.expand_memory_intrinsics"
        yield "accesses.split_accesses"
    if module.globals or op.Variable in opcodes or not compute.is_python(module):
        from spirula.passes.pointers import lower_pointers

        # Without a table, a pointer to constant memory is a kernel's argument, and so an address.
        spaces = _LOGICAL_SPACES | {variable.type.space for variable in module.globals}
        yield lambda module: lower_pointers(module, spaces, has_atomic)
    if any(i.opcode in ATOMICS and not has_atomic(i) for i in instructions):
        from spirula.passes.atomics import emulate_atomics

        yield lambda module: emulate_atomics(module, has_atomic)
    if op.FMul in opcodes:
        yield "fuse.fuse_multiplies"


def _is_odd_access(instruction: ir.Instruction) -> bool:
    """Whether this is a load or store of anything but aligned numbers of 32 bits or more."""
    if instruction.opcode != op.Load and instruction.opcode != op.Store:
        return False
    scalar = (instruction.operands[1] if instruction.type is ir.void else instruction).type.scalar
    return not (isinstance(scalar, ir.Number) and 4 <= scalar.size <= instruction.immediates[0])


def _has_atomic(limits: Limits, atomic: ir.Instruction) -> bool:
    pointer = atomic.operands[0].type
    type = atomic.operands[-1].type if atomic.type is ir.void else atomic.type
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
    if any(
        p.type.size < 4 or not isinstance(p.type, ir.Number | ir.Pointer)
        for p in function.parameters
    ):
        from spirula.passes.packed_parameters import unpack_parameters

        unpack_parameters(function, interface)
    else:
        for parameter, argument in zip(function.parameters, interface.arguments, strict=True):
            parameter.decorations["offset"] = argument.offset
    used = symbols_used(function) if module.globals else ()
    return EntryPoint(interface, [symbol for symbol in used if isinstance(symbol, ir.Global)])

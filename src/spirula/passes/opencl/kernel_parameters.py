"""Binds an OpenCL-style kernel's parameters to the arguments of a launch."""

from __future__ import annotations

from functools import partial

from spirula import ir
from spirula.errors import CompileError
from spirula.ir import op
from spirula.ir.interface import Options
from spirula.ir.rewrite import rewrite, substitute
from spirula.ir.types import align_up
from spirula.passes.entries import host_value
from spirula.passes.inline import inline_calls
from spirula.passes.loops import contains
from spirula.spirv.tables.enums import BuiltIn, Decoration, FunctionParameterAttribute, StorageClass

# The specialisation constant for the words of `local` memory. Those before it are the group's.
LOCAL_WORDS_ID = 3

_LOCAL_ALIGNMENT = 128  # A `double16`'s.


def _attributes(parameter: ir.Parameter) -> tuple[int, ...]:
    found: tuple[int, ...] = parameter.decorations.get(Decoration.FuncParamAttr, ())
    return found


def _space(value: ir.Value) -> int | None:
    return value.type.space if isinstance(value.type, ir.Pointer) else None


def copy_by_value(module: ir.Module) -> None:
    """Makes the copies that `ByVal` promises. A kernel then takes the value itself."""
    for function in module.definitions():
        builder, copies = ir.Builder(ir.Block()), dict[ir.Value, ir.Value]()
        for index, old in enumerate(function.parameters):
            if FunctionParameterAttribute.ByVal not in _attributes(old):
                continue
            stored = old.decorations["pointee"]
            (alignment,) = old.decorations.get(Decoration.Alignment, (stored.alignment,))
            new = ir.Parameter(stored if function.entry else old.type, old.name)
            copies[old] = copy = builder.variable(stored, alignment, old.type)
            if function.entry:
                builder.store(copy, new, alignment)
            else:
                operands = copy, new, ir.constant(ir.i32, stored.size)
                made = builder.append(op.CopyMemorySized, ir.void, operands, (alignment,) * 2)
                made.decorations = {"disjoint": True}
            function.parameters[index] = new
        substitute(function.blocks, copies)
        function.body.instructions[:0] = builder.block.instructions


def name_sources(module: ir.Module) -> None:
    for function, _ in module.entries():
        for index, parameter in enumerate(function.parameters):
            space = _space(parameter)
            parameter.name = parameter.name or f"argument {index}"
            parameter.source = (
                f"a{index}" if space in (None, StorageClass.Workgroup) else f"a{index}.address"
            )
            if space in (StorageClass.Function, StorageClass.Generic):
                hint = "A kernel's pointers must be global, constant or local."
                message = f"{function.name}: {parameter.name} is a private or generic pointer"
                raise CompileError(message, function.location, hint)


def allocate_locals(module: ir.Module, options: Options) -> None:
    """Replaces `local` pointer parameters by Workgroup arrays.

    For a launch each has its own array, a little larger than it needs so that other launches fit.
    Otherwise they are offsets into one array, which takes all the memory that is left unless a
    Vulkan or CUDA host gives its size. AMD's hosts pass the pointers themselves.
    """
    if options.target.startswith("gfx") and not options.example:
        return
    fixed = sum(v.stored.size for v in module.globals if _space(v) == StorageClass.Workgroup)
    room = max(options.limits.shared_bytes - align_up(fixed, _LOCAL_ALIGNMENT), 4)
    words: int | ir.Value | None = room // 4
    if options.target.startswith(("ptx", "sm_")):
        words = None
    if options.target.startswith("vulkan"):
        words = ir.SpecConstant(LOCAL_WORDS_ID, ir.constant(ir.i32, room // 4), "local_words")
    for function, entry in module.entries():
        chosen = [p for p in function.parameters if _space(p) == StorageClass.Workgroup]
        if not chosen:
            continue
        builder, replaced = ir.Builder(ir.Block()), dict[ir.Value, ir.Value]()
        if options.example:
            sizes = [align_up(max(1, options.example(f"{p.source}.nbytes")), 16) for p in chosen]
            rounded = [1 << (size - 1).bit_length() for size in sizes]
            for parameter, size in zip(
                chosen, rounded if sum(rounded) <= room // 2 else sizes, strict=True
            ):
                entry.assumptions.append(f"{parameter.source}.nbytes <= {size}")
                replaced[parameter] = _array(module, parameter, size // 4)
            function.parameters = [p for p in function.parameters if p not in replaced]
        else:
            array, starts = _array(module, chosen[0], words), ["0"]
            for parameter in chosen:
                offset = ir.Parameter(ir.i32, parameter.name, " + ".join(starts[1:] or starts))
                function.parameters[function.parameters.index(parameter)] = offset
                replaced[parameter] = builder.ptr_add(array, offset)
                starts.append(
                    f"({parameter.source}.nbytes + {_LOCAL_ALIGNMENT - 1} & -{_LOCAL_ALIGNMENT})"
                )
            entry.assumptions.append(f"{' + '.join(starts[1:])} <= {room}")
        substitute(function.blocks, replaced)
        function.body.instructions[:0] = builder.block.instructions


def _array(module: ir.Module, parameter: ir.Parameter, words: int | ir.Value | None) -> ir.Global:
    assert isinstance(parameter.type, ir.Pointer)
    pointee = parameter.decorations.get("pointee", ir.void)
    (alignment,) = parameter.decorations.get(Decoration.Alignment, (pointee.alignment,))
    stored = ir.Array(ir.i32, words)
    module.globals.append(
        ir.Global(parameter.type, stored, parameter.name, None, max(16, alignment))
    )
    return module.globals[-1]


def derive_launch_positions(module: ir.Module) -> None:
    """Replaces the built-ins that only an OpenCL launch has. The global offset is 0."""

    def uses_rank(function: ir.Function) -> bool:
        found = (i.immediates[0] for i in function.instructions() if i.opcode == op.BuiltIn)
        return BuiltIn.WorkDim in found

    def lower(function: ir.Function, builder: ir.Builder, old: ir.Instruction) -> ir.Value:
        kind, type = old.immediates[0], old.type
        if kind == BuiltIn.GlobalOffset:
            return ir.zero(type)
        if kind == BuiltIn.WorkDim and function.entry:
            return builder.resize(host_value(function, ir.i32, "rank"), type, signed=False)
        if kind != BuiltIn.GlobalLinearId:
            return old
        index = builder.builtin(BuiltIn.GlobalInvocationId, 2, type)
        for axis in (1, 0):
            rows = builder.binary(op.IMul, index, builder.builtin(BuiltIn.GlobalSize, axis, type))
            index = builder.binary(
                op.IAdd, rows, builder.builtin(BuiltIn.GlobalInvocationId, axis, type)
            )
        return index

    if any(uses_rank(function) and not function.entry for function in module.functions):
        inline_calls(module, uses_rank)
    for function in module.definitions():
        if contains(function.blocks, op.BuiltIn):
            rewrite(function, {op.BuiltIn: partial(lower, function)})

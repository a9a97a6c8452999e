"""Turns what a kernel reaches through the module into its parameters.

A module for Vulkan gets one pointer for each buffer, in (set, binding) order, and then the members
of its push constants. A CUDA kernel's `extern __shared__` array becomes a last, `local` pointer.
"""

from __future__ import annotations

from itertools import count

from spirula import ir
from spirula.errors import CompileError
from spirula.frontends.llvm import types
from spirula.frontends.llvm.symbols import Symbols
from spirula.ir import effects, op
from spirula.ir.rewrite import substitute
from spirula.spirv.tables.enums import Decoration, ImageFormat

# A buffer's address. Operands: its name, as a string. Immediates: set, binding.
BINDING = effects.define("Binding", effects.PURE)
# Implicit bindings are numbered from here, until the explicit ones are all known.
IMPLICIT = 1 << 32

_PUSH_CONSTANTS = "addrspace(13)"


def channels(format: int) -> int:
    name = next(name for name, number in vars(ImageFormat).items() if number == format)
    if name == "Unknown":
        raise CompileError("a typed buffer of unknown format is not supported")
    return len(name) - len(name.lstrip("Rgba"))


def bind_resources(module: ir.Module, symbols: Symbols) -> None:
    if symbols.platform.kind == "gpu":
        arrays = [v for v in module.globals if v.type.space == types.SHARED and not v.stored.size]
        for function, _ in module.entries():
            if arrays and _uses(function) & set(arrays):
                function.parameters.append(ir.Parameter(arrays[0].type, arrays[0].name))
                substitute(function.blocks, dict.fromkeys(arrays, function.parameters[-1]))
        _drop(module, arrays)
    elif symbols.platform.kind == "vulkan":
        for function, _ in module.entries():
            _bind_kernel(function, symbols)
        _drop(module, [*_members(symbols), *_push_constants(symbols)])


def _uses(function: ir.Function) -> set[ir.Value]:
    carried = {v for block in function.blocks for values in block.incoming.values() for v in values}
    return carried | {value for i in function.instructions() for value in i.operands}


def _drop(module: ir.Module, variables: list[ir.Global]) -> None:
    module.globals = [variable for variable in module.globals if variable not in variables]
    for function in module.definitions():
        names = [variable.name for variable in variables if variable in _uses(function)]
        names += ["a buffer" for i in function.instructions() if i.opcode == BINDING]
        if names:
            message = f"{function.name} uses {names[0]}, which only a kernel's own body may"
            raise CompileError(message, function.location, "Have the function inlined.")


def _members(symbols: Symbols) -> dict[ir.Global, tuple[ir.Global, ir.Type, int]]:
    """Each member of a constant buffer is a variable. This gives its buffer, and its offset."""
    found: dict[ir.Global, tuple[ir.Global, ir.Type, int]] = {}
    for handle, *members in symbols.metadata.nodes("!hlsl.cbs"):
        type = symbols.declared_types.get(handle)
        if isinstance(type, types.Resource) and isinstance(layout := type.contents, ir.Struct):
            offsets = [
                layout.offset(index)
                for index, member in enumerate(layout.members)
                if not (isinstance(member, ir.Array) and member.element is ir.i8)  # Padding.
            ]
            for name, offset in zip(members, offsets, strict=False):
                if name in symbols.variables:
                    found[symbols.variables[name]] = symbols.variables[handle], layout, offset
    return found


def _push_constants(symbols: Symbols) -> list[ir.Global]:
    lines = symbols.variable_lines
    return [v for name, v in symbols.variables.items() if _PUSH_CONSTANTS in lines[name]]


def _text(value: ir.Value) -> str:
    string = value.initializer if isinstance(value, ir.Global) else None
    parts = string.parts[:-1] if isinstance(string, ir.Composite) else ()
    return bytes(p.bits for p in parts if isinstance(p, ir.Constant)).decode(errors="replace")


def _number_bindings(buffers: dict[tuple[int, ...], ir.Parameter]) -> None:
    """An implicit binding takes the lowest number that is free in its set."""
    for place in sorted(buffers):
        group, binding = place
        if binding >= IMPLICIT:
            binding = next(free for free in count() if (group, free) not in buffers)
        buffers[group, binding] = parameter = buffers.pop(place)
        parameter.decorations |= {
            Decoration.DescriptorSet: (group,),
            Decoration.Binding: (binding,),
        }


def _bind_kernel(function: ir.Function, symbols: Symbols) -> None:
    buffers: dict[tuple[int, ...], ir.Parameter] = {}
    replaced: dict[ir.Value, ir.Value] = {}
    # HLSL keeps each handle in a variable of the module, which it sets once.
    handles: dict[ir.Value, ir.Parameter] = {}

    def is_resolved(old: ir.Instruction) -> bool:
        if old.opcode == BINDING:
            new = ir.Parameter(old.type, _text(old.operands[0]))
            replaced[old] = buffers.setdefault(old.immediates, new)
        elif old.opcode == op.Load and old.operands[0] in handles:
            replaced[old] = handles[old.operands[0]]
        elif old.opcode == op.Store and isinstance(old.operands[0], ir.Global):
            buffer = replaced.get(old.operands[1])
            if isinstance(buffer, ir.Parameter):
                handles[old.operands[0]] = buffer
                return True
        return old in replaced

    for block in function.blocks:
        block.instructions = [old for old in block.instructions if not is_resolved(old)]
    _number_bindings(buffers)
    function.parameters += [buffers[place] for place in sorted(buffers)]
    builder = ir.Builder(ir.Block())
    for member, (handle, layout, offset) in _members(symbols).items():
        if handle in handles:
            handles[handle].decorations["uniform"] = symbols.platform.size(layout)
            replaced[member] = builder.ptr_add(handles[handle], offset)
    for variable in _push_constants(symbols):
        block_type = variable.stored
        copy = replaced[variable] = builder.variable(block_type, 16)
        members = block_type.members if isinstance(block_type, ir.Struct) else (block_type,)
        for index, type in enumerate(members):
            function.parameters.append(ir.Parameter(type, f"{variable.name}.{index}"))
            offset = index and block_type.offset(index)
            function.parameters[-1].decorations["push_offset"] = offset
            place = builder.ptr_add(copy, offset)
            builder.store(place, function.parameters[-1], type.scalar.alignment)
    substitute(function.blocks, replaced)
    function.body.instructions[:0] = builder.block.instructions

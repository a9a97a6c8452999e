"""Descriptor sets and push constants.

A set is a table in memory with its bindings in order, and the user register "set0" points to set 0.
An image or sampler value is the address of its descriptor, which is loaded where it is used. Push
constants are in user registers if they are few and at fixed offsets, and else behind a pointer.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from spirula import ir
from spirula.errors import CompileError
from spirula.ir import amd, cl, op
from spirula.ir.rewrite import Rule, rewrite, substitute
from spirula.passes.access import root
from spirula.passes.graphics.hardware import TABLE, Shader, load_descriptor, step
from spirula.passes.graphics.heaps import heap_register
from spirula.passes.graphics.images import Images, descriptor_bytes, innermost
from spirula.passes.graphics.linking import Stage
from spirula.passes.graphics.state import State
from spirula.passes.shaders.coherence import MARKS
from spirula.passes.shaders.descriptors import is_read_only
from spirula.spirv.tables.enums import Decoration, StorageClass

_BUFFER_POINTER = ir.Pointer(StorageClass.StorageBuffer)
_HEAP_POINTER = ir.Pointer(StorageClass.UniformConstant)
# The room that an array of descriptors with no length gets.
_OPEN_LENGTH = 1024
_MOST_PUSHED_WORDS = 12


class Binding(NamedTuple):
    """`lengths` are those of the array of descriptors, outermost first."""

    set: int
    binding: int
    offset: int
    stride: int
    lengths: tuple[int, ...]
    planes: int


def _key(variable: ir.Global) -> tuple[int, int]:
    notes = variable.decorations
    return notes.get(Decoration.DescriptorSet, (0,))[0], notes[Decoration.Binding][0]


def _shape(variable: ir.Global, planes: int) -> tuple[int, tuple[int, ...]]:
    """The bytes of one descriptor, and the lengths of the array."""
    type, lengths = variable.stored, []
    while isinstance(type, ir.Array):
        lengths.append(type.length if isinstance(type.length, int) else _OPEN_LENGTH)
        type = type.element
    return descriptor_bytes(type, planes), tuple(lengths)


class Layout:
    """Where every descriptor is. It is made before unused ones go, and while types are declared."""

    def __init__(self, module: ir.Module, state: State) -> None:
        variables = [v for v in module.globals if Decoration.Binding in v.decorations]
        shapes = {v: _shape(v, state.planes.get(_key(v), 1)) for v in variables}
        sizes: dict[tuple[int, int], tuple[int, int]] = {}
        for variable, (stride, lengths) in shapes.items():
            known = sizes.get(_key(variable), (0, 0))
            sizes[_key(variable)] = max(known[0], stride), max(known[1], math.prod(lengths))
        self.described: list[dict[str, Any]] = []
        offsets, ends = {}, dict[int, int]()
        for (number, binding), (stride, count) in sorted(sizes.items()):
            offset = offsets[number, binding] = ends.get(number, 0)
            ends[number] = offset + stride * count
            self.described.append(
                {
                    "set": number,
                    "binding": binding,
                    "offset": offset,
                    "stride": stride,
                    "count": count,
                }
            )
        self.bindings: dict[ir.Value, Binding] = {}
        for variable, (_, lengths) in shapes.items():
            key = _key(variable)
            self.bindings[variable] = Binding(
                *key, offsets[key], sizes[key][0], lengths, state.planes.get(key, 1)
            )
            variable.constant = is_read_only(variable, innermost(variable.stored))


def lower_resources(layout: Layout, shader: Shader, stage: Stage) -> None:
    """Pointers into `Uniform` must have been moved to `StorageBuffer`."""
    _Resources(layout, shader).run(stage.function)
    _lower_push_constants(shader, stage.function)


def _buffer(builder: ir.Builder, descriptor_address: ir.Value) -> ir.Value:
    descriptor = load_descriptor(builder, descriptor_address, 0)
    return builder.append(amd.BUFFER_POINTER, _BUFFER_POINTER, (descriptor,))


class _Resources:
    def __init__(self, layout: Layout, shader: Shader) -> None:
        self.layout, self.shader = layout, shader
        self.images = Images(shader)
        # For each pointer to a descriptor, or to a buffer's start: the variable and the indices.
        self.paths: dict[ir.Value, tuple[ir.Global, tuple[ir.Value, ...]]] = {}

    def run(self, function: ir.Function) -> None:
        used = dict.fromkeys(
            v for it in function.instructions() for v in it.operands if isinstance(v, ir.Global)
        )
        variables = [variable for variable in used if variable in self.layout.bindings]
        self.paths = {variable: (variable, ()) for variable in variables}
        start = ir.Builder(ir.Block())
        replaced: dict[ir.Value, ir.Value] = {v: self.pointer(start, v, ()) for v in variables}
        for variable in used:
            if register := heap_register(variable):
                replaced[variable] = start.bitcast(
                    self.shader.user_data(register, TABLE), variable.type
                )
        substitute(function.blocks, replaced)
        rules: dict[int, Rule] = {
            **self.images.rules,
            op.AccessChain: self.chain,
            op.CopyObject: lambda _, old: old.operands[0],
            op.BufferPointerEXT: lambda b, old: _buffer(b, b.bitcast(old.operands[0], TABLE)),
            op.ArrayLength: self.length,
            op.Load: self.load,
        }
        rewrite(function, rules)
        function.body.instructions[:0] = start.block.instructions

    def descriptor(
        self, builder: ir.Builder, variable: ir.Global, indices: tuple[ir.Value, ...]
    ) -> ir.Value:
        """The address of a descriptor."""
        binding = self.layout.bindings[variable]
        address = self.shader.user_data(f"set{binding.set}", TABLE)
        for level, (index, length) in enumerate(zip(indices, binding.lengths, strict=False)):
            index = builder.resize(index, ir.i32, signed=False)
            if self.shader.target.robust:
                index = builder.binary(cl.u_min, index, length - 1)
            address = step(
                builder, address, index, binding.stride * math.prod(binding.lengths[level + 1 :])
            )
        return step(builder, address, binding.offset)

    def pointer(
        self, builder: ir.Builder, variable: ir.Global, indices: tuple[ir.Value, ...]
    ) -> ir.Value:
        """What stands for a pointer to a buffer, or to an image or sampler."""
        address = self.descriptor(builder, variable, indices)
        if variable.type.space == StorageClass.StorageBuffer:
            made = _buffer(builder, address)
        else:
            made = builder.append(op.CopyObject, TABLE, (address,))
        self.paths[made] = variable, indices
        self.images.planes[made] = self.layout.bindings[variable].planes
        self.images.declared[made] = variable.stored
        return made

    def path(
        self, pointer: ir.Value, user: ir.Instruction
    ) -> tuple[ir.Global, tuple[ir.Value, ...]]:
        if pointer not in self.paths:
            raise CompileError(
                "a pointer to a descriptor that is selected or stored is not supported",
                user.location,
            )
        return self.paths[pointer]

    def chain(self, builder: ir.Builder, old: ir.Instruction) -> ir.Value:
        variable, indices = self.path(old.operands[0], old)
        return self.pointer(builder, variable, indices + old.operands[1:])

    def length(self, builder: ir.Builder, old: ir.Instruction) -> ir.Value:
        offset, stride = old.immediates
        (pointer,) = old.operands
        if not (isinstance(pointer, ir.Instruction) and pointer.opcode == amd.BUFFER_POINTER):
            raise CompileError(
                "the length of a buffer that is selected is not supported", old.location
            )
        (descriptor,) = pointer.operands
        size = builder.binary(cl.u_sub_sat, builder.extract(descriptor, 2), offset)
        return builder.resize(builder.binary(op.UDiv, size, stride), old.type, signed=False)

    def load(self, builder: ir.Builder, old: ir.Instruction) -> ir.Value:
        (pointer,) = old.operands
        if pointer.type is TABLE and pointer in self.paths:
            return self.handle(builder, pointer, old.type)
        if pointer.type is _HEAP_POINTER and isinstance(old.type, ir.Image | ir.Opaque):
            return builder.append(op.Bitcast, old.type, (builder.bitcast(pointer, TABLE),))
        variable, _ = self.paths.get(root(pointer), (None, ()))
        if variable and variable.constant and not old.flags & ir.VOLATILE:
            old.flags |= ir.INVARIANT
        return old

    def handle(self, builder: ir.Builder, pointer: ir.Value, type: ir.Type) -> ir.Value:
        if isinstance(type, ir.Array):
            variable, indices = self.paths[pointer]
            elements = (
                self.pointer(builder, variable, (*indices, ir.constant(ir.i32, k)))
                for k in range(type.member_count)
            )
            return builder.construct(
                type, [self.handle(builder, element, type.element) for element in elements]
            )
        made = builder.append(op.Bitcast, type, (pointer,))
        self.images.planes[made] = self.images.planes[pointer]
        if not self.paths[pointer][0].decorations.keys().isdisjoint(MARKS):
            self.images.coherent.add(made)
        return made


def _fixed_offset(pointer: ir.Value) -> int | None:
    offset = 0
    while isinstance(pointer, ir.Instruction) and pointer.opcode == op.PtrAdd:
        (scale,), (pointer, index) = pointer.immediates, pointer.operands
        if not isinstance(index, ir.Constant):
            return None
        offset += index.value * scale
    return offset if isinstance(pointer, ir.Global) else None


def _lower_push_constants(shader: Shader, function: ir.Function) -> None:
    instructions = function.instructions()
    blocks = {
        v
        for it in instructions
        for v in it.operands
        if isinstance(v, ir.Global) and v.type is TABLE
    }
    if not blocks:
        return
    loads = [it for it in instructions if it.opcode == op.Load and it.operands[0].type is TABLE]
    words: dict[ir.Instruction, range] = {}
    for load in loads:
        load.flags |= ir.INVARIANT
        offset = _fixed_offset(load.operands[0])
        if offset is not None and offset % 4 == 0 and load.type.scalar.size >= 4:
            words[load] = range(
                offset // 4, (offset + load.type.scalar.size * load.type.lanes) // 4
            )

    def from_registers(builder: ir.Builder, old: ir.Instruction) -> ir.Value:
        if old not in words:
            return old
        parts = [shader.user_data(f"push_constants[{word}]") for word in words[old]]
        whole = builder.construct(ir.Vector(ir.i32, len(parts)), parts) if parts[1:] else parts[0]
        return builder.bitcast(whole, old.type)

    if len({word for span in words.values() for word in span}) <= _MOST_PUSHED_WORDS:
        rewrite(function, {op.Load: from_registers})
    substitute(function.blocks, dict.fromkeys(blocks, shader.user_data("push_constants", TABLE)))

"""Makes a compute shader's descriptors and push constants parameters of its entry point.

The arguments are the descriptors in (set, binding) order, then the push constants as one array of
bytes. An array of descriptors takes one argument for each element, and a combined image and sampler
takes two. Variables that share a binding share its arguments. A buffer is a pointer whose note
"buffer" is the parameter with its size in bytes.

Calls must have been inlined and layouts lowered. An index past an array of descriptors chooses its
first element.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from spirula import ir
from spirula.errors import CompileError
from spirula.ir import cl, op
from spirula.ir.interface import Options
from spirula.ir.rewrite import rewrite, substitute
from spirula.passes.access import root
from spirula.passes.entries import host_value
from spirula.passes.shaders.layouts import BUFFERS
from spirula.passes.type_mapping import move_spaces
from spirula.spirv.tables.enums import Decoration, Dim, StorageClass

MAX_DESCRIPTORS = 1024

_MEMORY = (*BUFFERS, StorageClass.PushConstant)
_SAMPLER = ir.Opaque(op.TypeSampler)
# The note on a variable that `number_arguments` leaves.
_SLOTS = "arguments"


class _Slots(NamedTuple):
    """The first argument of a variable, its number of descriptors, and the arguments of each."""

    first: int
    descriptors: int
    width: int


def _binding(variable: ir.Global) -> tuple[int, int]:
    if variable.type.space == StorageClass.PushConstant:
        return 1 << 32, 0
    notes = variable.decorations
    if Decoration.Binding not in notes:
        raise CompileError(f"the resource {variable.name!r} has no binding")
    return notes.get(Decoration.DescriptorSet, (0,))[0], notes[Decoration.Binding][0]


def _is_combined(type: ir.Type) -> bool:
    if not isinstance(type, ir.Opaque) or type.opcode != op.TypeSampledImage:
        return False
    return bool(type.parameters[0].dim != Dim.Buffer)


def is_read_only(variable: ir.Global, block: ir.Type) -> bool:
    """Whether a variable that holds `block`, or an array of it, is never written."""
    if not isinstance(block, ir.Struct):
        return False
    marked = {(member, key) for member, key, _ in block.decorations}
    storage = variable.type.space == StorageClass.StorageBuffer
    if not storage and (None, Decoration.BufferBlock) not in marked:
        return True
    members = range(len(block.members))
    every_member = all((index, Decoration.NonWritable) in marked for index in members)
    return every_member or Decoration.NonWritable in variable.decorations


def number_arguments(module: ir.Module, options: Options) -> None:
    """Notes each descriptor's arguments. It runs before dead code goes, since unused ones count.

    `options.extra["bindings"]` may list the `(set, binding, descriptors, arguments for each)` that
    a launch passes, and must if an array of descriptors has no length.
    """
    spaces = (*_MEMORY, StorageClass.UniformConstant)
    variables = [variable for variable in module.globals if variable.type.space in spaces]
    shapes: dict[tuple[int, int], tuple[int, int]] = {}
    for variable in variables:
        type, count = variable.stored, 1
        while isinstance(type, ir.Array):
            count *= type.length if isinstance(type.length, int) else 0
            type = type.element
        variable.constant = is_read_only(variable, type)
        known = shapes.get(_binding(variable), (0, 0))
        shapes[_binding(variable)] = max(known[0], count), max(known[1], 1 + _is_combined(type))
    if "bindings" in options.extra:
        shapes = {(set, binding): (n, w) for set, binding, n, w in options.extra["bindings"]}
        shapes[1 << 32, 0] = (1, 1)
    slots, first = {}, 0
    for binding, (count, width) in sorted(shapes.items()):
        slots[binding] = _Slots(first, count, width)
        first += count * width
    if first > MAX_DESCRIPTORS:
        raise CompileError(f"a shader may have {MAX_DESCRIPTORS:,} descriptors on this target")
    for variable in variables:
        variable.decorations[_SLOTS] = slots.get(_binding(variable), _Slots(0, 0, 1))


def assurance(options: Options) -> Callable[[ir.Function, ir.Global, int], bool]:
    """For `guard_accesses`: at a launch, assumes that a buffer holds what precedes its array."""

    def assured(function: ir.Function, variable: ir.Global, end: int) -> bool:
        if variable.type.space not in BUFFERS or end > variable.stored.size or not options.example:
            return False
        assumption = f"a{variable.decorations[_SLOTS].first}.nbytes >= {variable.stored.size}"
        assert function.entry
        if assumption not in function.entry.assumptions and options.example(assumption):
            function.entry.assumptions.append(assumption)
        return assumption in function.entry.assumptions

    return assured


def lower_descriptors(module: ir.Module, space: int = StorageClass.CrossWorkgroup) -> None:
    """Buffers and push constants move into the address space `space`."""
    variables = [variable for variable in module.globals if _SLOTS in variable.decorations]
    module.globals = [v for v in module.globals if _SLOTS not in v.decorations]
    for function, _ in module.entries():
        _Lowering(function).run(variables)
    move_spaces(module, dict.fromkeys(_MEMORY, space))


class _Lowering:
    def __init__(self, function: ir.Function) -> None:
        self.function = function
        self.choices: dict[ir.Value, tuple[ir.Global, ir.Value]] = {}
        self.start = ir.Builder(ir.Block())
        self.pushed: dict[tuple[int, ir.Type], ir.Value] = {}

    def run(self, variables: Sequence[ir.Global]) -> None:
        function = self.function
        self.choices = {variable: (variable, ir.zero(ir.i32)) for variable in variables}
        rules = {
            op.AccessChain: self.chain,
            op.ArrayLength: self.length,
            op.Load: self.load,
            op.ImageTexelPointer: self.texel,
        }
        rewrite(function, rules)
        function.body.instructions[:0] = self.start.block.instructions
        used = {operand for found in function.instructions() for operand in found.operands}
        addresses: dict[ir.Value, ir.Value] = {}
        for variable in filter(used.__contains__, variables):
            if variable.type.space not in _MEMORY:
                raise CompileError(
                    f"the descriptor {variable.name} is used other than by loading it"
                )
            addresses[variable] = self.choose(self.start, variable, variable.type, ".address")
        substitute(function.blocks, addresses)
        if any(isinstance(v, ir.Parameter) and not v.source for v in used & self.choices.keys()):
            raise CompileError("a descriptor that is selected or stored is not supported")
        function.parameters.sort(key=lambda parameter: int(parameter.source[1:].split(".")[0]))

    def choose(
        self, builder: ir.Builder, descriptor: ir.Value, type: ir.Type, field: str, part: int = 0
    ) -> ir.Value:
        """The parameter for one field of a descriptor, selected if it is one of an array."""
        if descriptor not in self.choices:
            raise CompileError("a descriptor that is selected or stored is not supported")
        variable, index = self.choices[descriptor]
        first, count, width = variable.decorations[_SLOTS]
        if not count:
            raise CompileError(
                "an array of descriptors with no length needs a launch to count them"
            )

        def parameter(element: int) -> ir.Value:
            source = f"a{first + element * width + min(part, width - 1)}{field}"
            name = (variable.name or f"a{first}") + f"[{element}]" * (count > 1)
            name += ".sampler" * (part and width > 1) + field.replace(".address", "")
            made = host_value(self.function, type, source, name)
            if isinstance(type, ir.Pointer):
                size = host_value(
                    self.function, ir.i64, source.replace(field, ".nbytes"), f"{name}.nbytes"
                )
                made.decorations |= {"overlap": 0, "buffer": size}
            return made

        if isinstance(index, ir.Constant):
            return parameter(index.bits if index.bits < count else 0)
        value = parameter(0)
        for element in range(1, count):
            value = builder.select(
                builder.compare(op.IEqual, index, element), parameter(element), value
            )
        return value

    def chain(self, builder: ir.Builder, chain: ir.Instruction) -> ir.Value:
        variable, *indices = chain.operands
        if not isinstance(variable, ir.Global) or len(indices) != 1:
            raise CompileError("only a descriptor array of one dimension holds images or buffers")
        # This stands for the descriptor until an image's load, or the line below, replaces it.
        result: ir.Value = ir.Parameter(chain.type)
        self.choices[result] = variable, indices[0]
        if variable.type.space in _MEMORY:
            result = self.choose(builder, result, chain.type, ".address")
            self.choices[result] = variable, indices[0]
        return result

    def length(self, builder: ir.Builder, length: ir.Instruction) -> ir.Value:
        offset, stride = length.immediates
        size = self.choose(builder, length.operands[0], ir.i64, ".nbytes")
        if offset:
            size = builder.binary(cl.s_max, builder.binary(op.ISub, size, offset), 0)
        return builder.resize(builder.binary(op.UDiv, size, stride), length.type, signed=False)

    def handle(self, builder: ir.Builder, descriptor: ir.Value, type: ir.Type) -> ir.Value:
        if isinstance(type, ir.Opaque) and type.opcode == op.TypeSampledImage:
            image = self.handle(builder, descriptor, type.parameters[0])
            sampler = self.handle(builder, descriptor, _SAMPLER) if _is_combined(type) else None
            return builder.emit(op.SampledImage, type, (image, sampler or ir.undefined(_SAMPLER)))
        if type is not _SAMPLER and not isinstance(type, ir.Image):
            raise CompileError(f"a descriptor of type {type} is not supported on this target")
        return self.choose(builder, descriptor, type, "", type is _SAMPLER)

    def load(self, builder: ir.Builder, load: ir.Instruction) -> ir.Value:
        pointer = load.operands[0]
        assert isinstance(pointer.type, ir.Pointer)
        if pointer.type.space == StorageClass.UniformConstant:
            return self.handle(builder, pointer, load.type)
        chosen = self.choices.get(root(pointer))
        if chosen and chosen[0].constant and not load.flags & ir.VOLATILE:
            load.flags |= ir.INVARIANT
        if chosen and pointer.type.space == StorageClass.PushConstant:
            return self.push_constant(chosen[0], load)
        return load

    def push_constant(self, block: ir.Global, load: ir.Instruction) -> ir.Value:
        """One at a fixed place is loaded once, at the start."""
        pointer, offset = load.operands[0], 0
        while isinstance(pointer, ir.Instruction):
            (scale,), index = pointer.immediates, pointer.operands[1]
            if not isinstance(index, ir.Constant):
                return load
            pointer, offset = pointer.operands[0], offset + index.value * scale
        if not 0 <= offset <= block.stored.size - load.type.scalar.size * load.type.lanes:
            return load
        if (offset, load.type) not in self.pushed:
            address = self.start.ptr_add(block, offset)
            self.pushed[offset, load.type] = self.start.load(
                load.type, address, load.immediates[0], load.flags
            )
        return self.pushed[offset, load.type]

    def texel(self, builder: ir.Builder, texel: ir.Instruction) -> ir.Value:
        """The image itself takes the place of its address."""
        descriptor, *rest = texel.operands
        type = self.choices[descriptor][0].stored if descriptor in self.choices else ir.void
        image = self.handle(
            builder, descriptor, type.element if isinstance(type, ir.Array) else type
        )
        texel.operands = (image, *rest)
        return texel

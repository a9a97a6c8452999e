"""Writes a whole module: its functions, entry points, argument structs and execution modes.

An entry point is a `void()` function that starts by loading its parameters from the argument
struct. Each parameter must be a 32 or 64-bit scalar with an "offset" decoration.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from spirula import ir
from spirula.backends.spirv.vulkan import arithmetic, builtins, memory, synchronization
from spirula.backends.spirv.vulkan.base import VulkanWriter
from spirula.backends.spirv.writer import COMMON_HANDLERS, span, write_plain
from spirula.errors import CompileError
from spirula.ir import op
from spirula.ir.interface import Interface, Limits
from spirula.spirv.tables.enums import (
    BuiltIn,
    Decoration,
    ExecutionMode,
    ExecutionModel,
    FunctionControl,
    StorageClass,
)
from spirula.spirv.words import Version

_KERNEL_ONLY = {*span(op.IsFinite, op.Unordered), *span(op.GroupAll, op.GroupSMax)}
_INLINING = FunctionControl.Inline | FunctionControl.DontInline
# The feature that allows each mode, less its width, and the floats that it is wanted for.
_FLOAT_CONTROLS = (
    ("preserve_nan", ExecutionMode.SignedZeroInfNanPreserve, (ir.f16, ir.f32, ir.f64)),
    ("preserve_denormal", ExecutionMode.DenormPreserve, (ir.f16, ir.f64)),
    ("round_even", ExecutionMode.RoundingModeRTE, (ir.f16, ir.f32, ir.f64)),
)


class EntryPoint(NamedTuple):
    """`variables` are the globals that it and its callees use."""

    interface: Interface
    variables: Sequence[ir.Global]


def write(
    module: ir.Module, entries: Mapping[ir.Function, EntryPoint], limits: Limits, highest: Version
) -> bytes:
    writer = _ModuleWriter(module, limits, highest)
    writer.communicates = synchronization.orders_global_memory(module)
    writer.choose_groups(entries)
    for function in module.functions:
        if function in entries:
            writer.entry_function(function, entries[function].interface)
        else:
            writer.helper_function(function)
    for function, entry in entries.items():
        writer.entry_point(function, *entry)
    return writer.out.to_bytes()


class _ModuleWriter(VulkanWriter):
    handlers = {
        **{code: write for code, write in COMMON_HANDLERS.items() if code not in _KERNEL_ONLY},
        **arithmetic.HANDLERS,
        **memory.HANDLERS,
        **synchronization.HANDLERS,
        op.BuiltIn: builtins.write_builtin,
        op.FunctionCall: write_plain,
    }

    def __init__(self, module: ir.Module, limits: Limits, highest: Version) -> None:
        super().__init__(module, limits, highest)
        self.groups: dict[ir.Function, ir.Composite] = {}
        self.argument_structs: dict[ir.Function, int] = {}

    def choose_groups(self, entries: Mapping[ir.Function, EntryPoint]) -> None:
        """A shape that is not fixed comes from the specialisation constants 0, 1 and 2."""
        one = ir.constant(ir.i32, 1)
        sizes = [ir.SpecConstant(axis, one, f"group_{name}") for axis, name in enumerate("xyz")]
        free = ir.composite(builtins.TRIPLE, sizes)
        for function, (interface, _) in entries.items():
            fixed = [ir.constant(ir.i32, size) for size in interface.group or ()]
            self.groups[function] = ir.composite(builtins.TRIPLE, fixed) if fixed else free
        if len(shapes := set(self.groups.values())) == 1:
            (self.group,) = shapes
        if self.group is free:
            self.out.add_decoration(self.ids[free], Decoration.BuiltIn, BuiltIn.WorkgroupSize)

    def begin_function(self, function: ir.Function, parameters: list[ir.Parameter]) -> None:
        out, result = self.out, self.types[function.result]
        types = [self.types[parameter.type] for parameter in parameters]
        signature = out.unique_type(op.TypeFunction, result, *types)
        control = function.control & _INLINING
        out.statement(op.Function, result, self.ids[function], control, signature)
        out.add_name(self.ids[function], function.name)
        for parameter, type in zip(parameters, types, strict=True):
            self.ids[parameter] = out.emit(op.FunctionParameter, type)

    def helper_function(self, function: ir.Function) -> None:
        self.begin_function(function, function.parameters)
        self.write_blocks(function.blocks)

    def entry_function(self, function: ir.Function, interface: Interface) -> None:
        self.begin_function(function, [])
        self.start_block(function.body)
        # Variables must come first.
        instructions = function.body.instructions
        count = next(n for n, found in enumerate(instructions) if found.opcode != op.Variable)
        self.write_instructions(instructions[:count])
        del instructions[:count]
        if function.parameters:
            self.load_arguments(function, interface.home)
        if self.group is None:
            size = builtins.variable(self, BuiltIn.WorkgroupSize)
            self.out.statement(op.Store, size, self.ids[self.groups[function]])
        self.write_blocks(function.blocks, started=True)

    def load_arguments(self, function: ir.Function, home: str) -> None:
        out, parameters = self.out, function.parameters
        members = [self.types[parameter.type] for parameter in parameters]
        offsets = [parameter.decorations["offset"] for parameter in parameters]
        pushed = home == "push"
        space = StorageClass.PushConstant if pushed else StorageClass.StorageBuffer
        qualifiers = () if pushed else (Decoration.NonWritable,)
        struct = self.block_type(members, offsets, *qualifiers, name=f"{function.name}.arguments")
        variable = out.add_global(op.Variable, self.pointer_type(space, struct), space)
        self.argument_structs[function] = variable
        if not pushed:
            out.add_decoration(variable, Decoration.DescriptorSet, 0)
            out.add_decoration(variable, Decoration.Binding, 0)
        for index, (parameter, type) in enumerate(zip(parameters, members, strict=True)):
            out.add_name(struct, parameter.name, index)
            pointer = self.pointer_type(space, type)
            field = out.emit(op.AccessChain, pointer, variable, self.number(index))
            self.ids[parameter] = out.emit(op.Load, type, field)

    def entry_point(
        self, function: ir.Function, interface: Interface, used: Sequence[ir.Global]
    ) -> None:
        out, entry = self.out, self.ids[function]
        variables = [*self.builtins.values(), *map(self.operand, used)]
        if function in self.argument_structs:
            variables.append(self.argument_structs[function])
        out.add_entry_point(ExecutionModel.GLCompute, entry, interface.name, variables)
        if interface.group:
            out.add_mode(entry, ExecutionMode.LocalSize, *interface.group)
        elif self.group is None:
            if out.highest < (1, 6):
                raise CompileError(
                    "Vulkan 1.2 cannot mix kernels that fix their group with kernels that do not",
                    hint="Compile one at a time with --entry, or use the target vulkan.",
                )
            sizes = map(self.operand, self.groups[function].parts)
            out.add_mode(entry, ExecutionMode.LocalSizeId, *sizes, ids=True)
        self.float_controls(entry)
        if self.uses_subgroups and self.limits.has("maximal_reconvergence"):
            out.add_mode(entry, ExecutionMode.MaximallyReconvergesKHR)

    def float_controls(self, entry: int) -> None:
        # These GPUs round to even unasked. Asking makes NVIDIA's driver round every float32
        # division correctly: wanted for a user's own, but slow for those that may be approximate.
        unasked = self.limits.has("hardware_maths") and not self.divides_exactly
        for feature, mode, types in _FLOAT_CONTROLS:
            for type in types:
                name = f"{feature}{type.width}"
                wanted = type in self.types and not (unasked and name == "round_even32")
                if wanted and self.limits.has(name):
                    self.out.add_mode(entry, mode, type.width)

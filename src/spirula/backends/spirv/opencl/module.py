"""Writes a whole module: globals, declarations, definitions and entry points."""

from __future__ import annotations

from spirula import ir
from spirula.backends.spirv.opencl import memory, notes, operations
from spirula.backends.spirv.opencl.base import OpenCLWriter, as_pointee
from spirula.backends.spirv.writer import COMMON_HANDLERS, loop_control
from spirula.errors import CompileError
from spirula.ir import op
from spirula.spirv.tables.enums import (
    Capability,
    Decoration,
    ExecutionMode,
    ExecutionModel,
    LinkageType,
    LoopControl,
    StorageClass,
)


def write(module: ir.Module) -> bytes:
    """No global may be in `Function` memory, and each block must be reachable."""
    writer = _ModuleWriter(module)
    notes.describe_source(writer)
    for variable in module.globals:
        writer.pointees[variable] = as_pointee(variable.stored)
    variables = [writer.ids[variable] for variable in module.globals]
    for function in module.functions:
        for parameter in function.parameters:
            if isinstance(parameter.type, ir.Pointer):
                writer.pointees[parameter] = as_pointee(parameter.decorations.get("pointee"))
    # SPIR-V puts declarations before definitions.
    for function in sorted(module.functions, key=lambda function: bool(function.blocks)):
        writer.write_function(function)
    for function, entry in module.entries():
        writer.entry_point(function, entry, [*writer.builtins.values(), *variables])
    if not any(module.entries()):
        writer.out.capabilities.add(Capability.Linkage)
    if ir.f16 in writer.types and not _computes_with_half(writer):
        writer.out.withheld.add(Capability.Float16)
        writer.out.capabilities.add(Capability.Float16Buffer)
    return writer.out.to_bytes()


def _computes_with_half(writer: OpenCLWriter) -> bool:
    """Without cl_khr_fp16, a program may only point to halves."""

    def holds_half(type: ir.Type) -> bool:
        if isinstance(type, ir.Struct):
            return any(map(holds_half, type.members))
        return holds_half(type.element) if isinstance(type, ir.Array) else type.scalar is ir.f16

    types = {value.type for value in writer.ids}
    types |= {variable.stored for variable in writer.module.globals}
    types |= {function.result for function in writer.module.functions}
    return any(map(holds_half, types))


class _ModuleWriter(OpenCLWriter):
    handlers = {**COMMON_HANDLERS, **memory.HANDLERS, **operations.HANDLERS}

    def __init__(self, module: ir.Module) -> None:
        super().__init__(module)
        self.unfinished: set[ir.Global] = set()
        # For each loop's header that has a hint: its merge block, its latch and the hint.
        self.hinted_loops: dict[ir.Block, tuple[ir.Block, ir.Block, tuple[int, ...]]] = {}

    def declare_value(self, value: ir.Value) -> int:
        if isinstance(value, ir.Function):
            return self.out.new_id()
        if isinstance(value, ir.Global):
            return self.declare_global(value)
        return super().declare_value(value)

    def declare_global(self, variable: ir.Global) -> int:
        if variable in self.unfinished:
            message = f"{variable.name}'s initialiser needs its own address: SPIR-V cannot say that"
            raise CompileError(message, variable.location)
        self.unfinished.add(variable)
        out, space, value = self.out, variable.type.space, variable.initializer
        unset = value is None or isinstance(value, ir.Undefined) or space == StorageClass.Workgroup
        initializer = [] if unset or value is None else [self.constant_part(value)]
        type = self.pointer_to(variable.type, self.pointees[variable])
        result = out.add_global(op.Variable, type, space, *initializer)
        notes.describe_symbol(self, result, variable, variable.linkage != LinkageType.Import)
        if Decoration.Alignment not in variable.decorations:
            out.add_decoration(result, Decoration.Alignment, variable.alignment)
        if variable.constant or Decoration.Constant in variable.decorations:
            out.add_decoration(result, Decoration.Constant)
        return result

    def write_function(self, function: ir.Function) -> None:
        self.function = function
        try:
            self.write_signature(function)
            self.hinted_loops = _hinted_loops(function)
            self.write_blocks(function.blocks)
        except CompileError as error:
            error.message = f"in {function.name}: {error.message}"
            raise

    def write_signature(self, function: ir.Function) -> None:
        out, result = self.out, operations.result_type(self, function)
        types = [
            self.pointer_to(parameter.type, self.pointees[parameter])
            if parameter in self.pointees
            else self.types[parameter.type]
            for parameter in function.parameters
        ]
        signature = out.unique_type(op.TypeFunction, result, *types)
        out.statement(op.Function, result, self.ids[function], function.control, signature)
        notes.describe_symbol(self, self.ids[function], function, bool(function.blocks))
        for parameter, type in zip(function.parameters, types, strict=True):
            target = self.ids[parameter] = out.emit(op.FunctionParameter, type)
            out.add_name(target, parameter.name)
            notes.decorate(self, target, parameter.type, parameter.decorations)

    def write_instructions(self, instructions: list[ir.Instruction]) -> None:
        ids, handlers = self.ids, self.handlers
        try:
            for instruction in instructions:
                if instruction.location != self.location:
                    notes.write_line(self, instruction.location)
                handler = handlers.get(instruction.opcode, operations.pass_through)
                result = ids[instruction] = handler(self, instruction)
                if instruction.decorations and result:
                    notes.decorate(self, result, instruction.type, instruction.decorations)
                if instruction.flags & ir.SATURATE:
                    self.out.add_decoration(result, Decoration.SaturatedConversion)
        except CompileError as error:
            error.location = error.location or instruction.location
            raise

    def write_merge(self, block: ir.Block) -> None:
        if block in self.hinted_loops:
            merge, latch, hint = self.hinted_loops[block]
            self.out.statement(op.LoopMerge, self.labels[merge], self.labels[latch], *hint)

    def entry_point(self, function: ir.Function, entry: ir.Entry, variables: list[int]) -> None:
        out, kernel = self.out, self.ids[function]
        out.add_entry_point(ExecutionModel.Kernel, kernel, function.name, variables)
        if entry.group:
            out.add_mode(kernel, ExecutionMode.LocalSize, *entry.group)
        for mode, operands in entry.modes.items():
            takes_ids = any(isinstance(operand, ir.Value) for operand in operands)
            out.add_mode(kernel, mode, *self.words(operands), ids=takes_ids)
        notes.describe_arguments(self, function)


def _hinted_loops(
    function: ir.Function,
) -> dict[ir.Block, tuple[ir.Block, ir.Block, tuple[int, ...]]]:
    """A hint rides on `OpLoopMerge`, so it needs a loop with an exit of its own to name."""
    loops = {}
    merges: set[ir.Block | None] = {None}
    position = {block: index for index, block in enumerate(function.blocks)}
    for block in function.blocks:
        branch = block.instructions[-1]
        if not branch.decorations or (hint := loop_control(branch)) == (LoopControl.None_,):
            continue
        if block.continuing:
            header, latch, exits = block, block.continuing, [block.merge]
        else:
            header, latch = min(block.successors(), key=position.__getitem__), block
            following = (*latch.successors(), *header.successors())
            exits = [found for found in following if position[found] > position[latch]]
        merge = next((found for found in exits if found not in merges), None)
        if merge in position and latch in position and header.instructions[-1].opcode != op.Switch:
            assert merge
            merges.add(merge)
            loops[header] = merge, latch, hint
    return loops

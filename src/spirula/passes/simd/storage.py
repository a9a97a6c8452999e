"""Gives a kernel's variables a home: the work-item, the thread's stack or the heap."""

from __future__ import annotations

from spirula import ir
from spirula.errors import CompileError
from spirula.ir import op
from spirula.ir.rewrite import rewrite, substitute
from spirula.ir.types import align_up
from spirula.spirv.tables.enums import LinkageType, StorageClass

# In bytes. The launching thread may have a small stack.
_LARGEST_STACK = 64 << 10
_LARGEST_HEAP = 1 << 28
_ALIGNMENT = 256


def is_per_work_item(value: ir.Value) -> bool:
    return isinstance(value, ir.Global) and value.type.space == StorageClass.Private


def localize_globals(module: ir.Module) -> None:
    """Makes private globals variables of the kernel, and constant addresses instructions."""
    kernel, _ = next(module.entries())
    builder = ir.Builder(ir.Block())
    replaced: dict[ir.Value, ir.Value] = {}

    def localize(value: ir.Value) -> ir.Value:
        if value not in replaced:
            if isinstance(value, ir.Expression):
                operands = tuple(map(localize, value.operands))
                replaced[value] = builder.emit(
                    value.operation, value.type, operands, value.immediates
                )
            elif isinstance(value, ir.Global) and is_per_work_item(value):
                replaced[value] = builder.variable(value.stored, value.alignment, value.type)
                if value.initializer:
                    builder.store(replaced[value], value.initializer)
        return replaced.get(value, value)

    for instruction in kernel.instructions():
        for operand in instruction.operands:
            localize(operand)
    substitute(kernel.blocks, replaced)
    kernel.body.instructions[:0] = builder.block.instructions


def move_large_variables(module: ir.Module, function: ir.Function) -> None:
    """Puts the largest variables of a thread's function on the heap, until the rest are small."""
    variables = [i for i in function.instructions() if i.opcode == op.Variable]
    variables.sort(key=lambda variable: variable.immediates[0].size)
    on_stack, size, offsets = sum(v.immediates[0].size for v in variables), 0, {}
    while on_stack > _LARGEST_STACK:
        variable = variables.pop()
        offsets[variable] = size
        on_stack -= variable.immediates[0].size
        size = align_up(size + variable.immediates[0].size, _ALIGNMENT)
    if not offsets:
        return
    if size > _LARGEST_HEAP:
        message = f"the kernel's local arrays need {size:,} bytes a thread"
        raise CompileError(message, hint=f"cpu allows {_LARGEST_HEAP:,}. Pass them as arguments.")
    allocate = _import(module, "aligned_alloc", ir.local_pointer, ir.i64, ir.i64)
    free = _import(module, "free", ir.void, ir.local_pointer)
    prologue = ir.Builder(ir.Block())
    heap = prologue.call(allocate, (ir.constant(ir.i64, _ALIGNMENT), ir.constant(ir.i64, size)))

    def place(builder: ir.Builder, old: ir.Instruction) -> ir.Value:
        if old not in offsets:
            return old
        return builder.bitcast(builder.ptr_add(heap, offsets[old]), old.type)

    def release(builder: ir.Builder, old: ir.Instruction) -> ir.Value:
        builder.call(free, (heap,))
        return old

    rewrite(function, {op.Variable: place, op.Return: release})
    function.body.instructions[:0] = prologue.block.instructions


def _import(module: ir.Module, name: str, result: ir.Type, *types: ir.Type) -> ir.Function:
    function = ir.Function(name, [ir.Parameter(type) for type in types], result)
    function.linkage = LinkageType.Import
    module.functions.append(function)
    return function

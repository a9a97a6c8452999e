"""Gives a kernel's variables a home: the work-item, the thread's stack or the heap."""

from __future__ import annotations

from spirula import ir
from spirula.errors import CompileError
from spirula.ir import op
from spirula.ir.rewrite import rewrite, substitute
from spirula.ir.types import align_up
from spirula.passes.access import uses_by_root
from spirula.spirv.tables.enums import LinkageType, StorageClass

# In bytes. The launching thread may have a small stack.
_LARGEST_STACK = 64 << 10
_LARGEST_HEAP = 1 << 28
_ALIGNMENT = 256


def is_shared(pointer: ir.Value) -> bool:
    return isinstance(pointer.type, ir.Pointer) and pointer.type.space == StorageClass.Workgroup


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
            elif isinstance(value, ir.Global) and value.type.space == StorageClass.Private:
                replaced[value] = builder.variable(value.stored, value.alignment, value.type)
                if value.initializer:
                    builder.store(replaced[value], value.initializer)
        return replaced.get(value, value)

    for instruction in kernel.instructions():
        for operand in instruction.operands:
            localize(operand)
    substitute(kernel.blocks, replaced)
    kernel.body.instructions[:0] = builder.block.instructions


def lower_array_stores(module: ir.Module) -> None:
    """A local table that never changes becomes one constant for all work-items, and a store of an
    array of zeros becomes a fill. Either would otherwise be stored element by element."""
    for function in module.definitions():
        uses = uses_by_root(function)
        tables: dict[ir.Value, ir.Value] = {}
        for variable in uses:
            writes = [use for use in uses[variable] if use.opcode != op.Load]
            if variable.opcode == op.Variable and len(writes) == 1 and writes[0].opcode == op.Store:
                assert isinstance(variable, ir.Instruction) and isinstance(
                    variable.type, ir.Pointer
                )
                (stored, alignment), (pointer, value) = variable.immediates, writes[0].operands
                if pointer is variable and value.type is stored and _is_table(value):
                    tables[variable] = ir.Global(
                        variable.type, stored, "table", value, alignment, True
                    )
        module.globals += [table for table in tables.values() if isinstance(table, ir.Global)]
        substitute(function.blocks, tables)
    rewrite(module, {op.Store: _lower_store})


def _is_table(value: ir.Value) -> bool:
    return isinstance(value, ir.Composite) and isinstance(value.type, ir.Array)


def _lower_store(builder: ir.Builder, store: ir.Instruction) -> ir.Value | None:
    pointer, value = store.operands
    if isinstance(pointer, ir.Global) and pointer.constant and pointer.initializer is value:
        return None
    if not isinstance(value, ir.Null) or not isinstance(value.type, ir.Array):
        return store
    operands = pointer, ir.zero(ir.i8), ir.constant(ir.i64, value.type.size)
    return builder.append(op.FillMemory, ir.void, operands, store.immediates)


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

"""OpenCL C's pipes, events and device-side queues."""

from __future__ import annotations

from spirula import ir
from spirula.frontends.llvm import types
from spirula.frontends.llvm.builtins.call import Call, Family
from spirula.frontends.llvm.builtins.groups import scope_of
from spirula.frontends.llvm.memory import word
from spirula.ir import op

family = Family()

_QUEUE, _EVENT = ir.Opaque(op.TypeQueue), ir.Opaque(op.TypeDeviceEvent)
_RESERVATION = ir.Opaque(op.TypeReserveId)
# Each function's opcode, and the handle that it takes first and the one that it gives, if any.
_SIMPLE: dict[str, tuple[int, ir.Type | None, ir.Type | None]] = {
    "get_default_queue": (op.GetDefaultQueue, None, _QUEUE),
    "create_user_event": (op.CreateUserEvent, None, _EVENT),
    "retain_event": (op.RetainEvent, _EVENT, None),
    "release_event": (op.ReleaseEvent, _EVENT, None),
    "is_valid_event": (op.IsValidEvent, _EVENT, None),
    "set_user_event_status": (op.SetUserEventStatus, _EVENT, None),
    "capture_event_profiling_info": (op.CaptureEventProfilingInfo, _EVENT, None),
    "enqueue_marker": (op.EnqueueMarker, _QUEUE, None),
    "is_valid_reserve_id": (op.IsValidReserveId, _RESERVATION, None),
}
_KERNEL_QUERIES = {
    "work_group_size": op.GetKernelWorkGroupSize,
    "preferred_work_group_size_multiple": op.GetKernelPreferredWorkGroupSizeMultiple,
    "max_sub_group_size_for_ndrange": op.GetKernelNDrangeMaxSubGroupSize,
    "sub_group_count_for_ndrange": op.GetKernelNDrangeSubGroupCount,
}


@family(r"(\w+)", _SIMPLE)
def _simple(call: Call) -> ir.Value:
    opcode, taken, given = _SIMPLE[call.name]
    operands = [call.handle(0, taken), *call.arguments[1:]] if taken else []
    return call.emit(opcode, *operands, type=given and call.gives_handle(given))


def _pipe(call: Call, direction: str) -> ir.Value:
    access = types.ACCESS["ro" if direction in ("read", "ro") else "wo"]
    return call.handle(0, ir.Opaque(op.TypePipe, access))


@family(r"__(read|write)_pipe_([24])")
def _transfer(call: Call) -> ir.Value:
    direction, count = call.words
    *index, packet, size, alignment = call.arguments[1 + (count == "4") :]
    reservation = [call.handle(1, _RESERVATION)] if index else []
    opcode = getattr(op, "Reserved" * bool(index) + f"{direction.title()}Pipe")
    operands = _pipe(call, direction), *reservation, *index, call.generic(packet), size, alignment
    return call.emit(opcode, *operands)


@family(r"__(?:(work|sub)_group_)?(reserve|commit)_(read|write)_pipe")
def _reserve(call: Call) -> ir.Value:
    group, action, direction = call.words
    name = "Group" * bool(group) + f"{action.title()}{direction.title()}Pipe"
    operands = [*([scope_of(group)] if group else []), _pipe(call, direction)]
    if action == "commit":
        operands += call.handle(1, _RESERVATION), *call.arguments[2:]
        return call.emit(getattr(op, name), *operands)
    operands += call.arguments[1:]
    return call.emit(getattr(op, f"{name}Packets"), *operands, type=call.gives_handle(_RESERVATION))


@family(r"__get_pipe_(num|max)_packets_(ro|wo)")
def _count_packets(call: Call) -> ir.Value:
    opcode = op.GetNumPipePackets if call.words[0] == "num" else op.GetMaxPipePackets
    return call.emit(opcode, _pipe(call, call.words[1]), *call.arguments[1:])


@family(r"ndrange_([123])D")
def _range(call: Call) -> ir.Value:
    rank, size_type = int(call.words[0]), call.platform.size_type
    type = size_type if rank == 1 else ir.Array(size_type, rank)
    sizes = [value if rank == 1 else call.builder.load(type, value) for value in call.arguments]
    offset = sizes.pop(0) if len(sizes) == 3 else ir.zero(type)
    grid, group, *_ = (*sizes, ir.zero(type))
    return call.emit(op.BuildNDRange, grid, group, offset)


def _block(call: Call, invoke: ir.Value, literal: ir.Value) -> list[ir.Value]:
    """The operands that describe a block: its function, and its literal with size and alignment."""
    source = literal
    while isinstance(source, ir.Instruction) and source.opcode == op.PtrCastToGeneric:
        source = source.operands[0]
    if isinstance(source, ir.Global):
        stored, alignment = source.stored, source.alignment
    elif isinstance(source, ir.Instruction) and source.opcode == op.Variable:
        stored, alignment = source.immediates
    else:
        raise ValueError("the block is not a literal")
    if not isinstance(invoke, ir.Function):
        raise ValueError("the block has no function")
    call.calls.use(invoke)
    return [invoke, literal, word(stored.size), word(alignment)]


def _load_range(call: Call, pointer: ir.Value) -> ir.Value:
    sizes = ir.Array(call.platform.size_type, 3)
    return call.builder.load(ir.Struct([ir.i32, sizes, sizes, sizes]), pointer)


@family(r"__enqueue_kernel_(basic|basic_events|varargs|events_varargs)")
def _enqueue(call: Call) -> ir.Value:
    builder, size_type = call.builder, call.platform.size_type
    _, flags, range_, *rest = call.arguments
    nothing = ir.zero(call.platform.pointer(types.GENERIC))
    events = [word(0), nothing, nothing]
    if "events" in call.name:
        events, rest = rest[:3], rest[3:]
    local_sizes = []
    for index in range(call.literal(-2) if "varargs" in call.name else 0):
        size = builder.load(size_type, builder.ptr_add(rest[-1], index, size_type.size))
        local_sizes.append(builder.resize(size, ir.i32, signed=False))
    operands = call.handle(0, _QUEUE), flags, _load_range(call, range_), *events
    return call.emit(op.EnqueueKernel, *operands, *_block(call, *rest[:2]), *local_sizes)


@family(r"__get_kernel_(\w+)_impl", _KERNEL_QUERIES)
def _query_kernel(call: Call) -> ir.Value:
    *ranges, invoke, literal = call.arguments
    operands = *(_load_range(call, pointer) for pointer in ranges), *_block(call, invoke, literal)
    return call.emit(_KERNEL_QUERIES[call.words[0]], *operands)

"""Recovers images, samplers and other handles, which old modules hold as plain pointers.

Kernel arguments and the operands of built-ins already have their true types. This gives the same
type to every value that they flow from or into: through calls, phis, selects and variables.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence

from spirula import ir
from spirula.frontends.llvm.types import SAMPLER
from spirula.ir import op
from spirula.spirv.tables.enums import SamplerAddressingMode, SamplerFilterMode

# By the value of OpenCL C's `CLK_ADDRESS_*`.
_ADDRESSING = {
    0: SamplerAddressingMode.None_, 2: SamplerAddressingMode.ClampToEdge,
    4: SamplerAddressingMode.Clamp, 6: SamplerAddressingMode.Repeat,
    8: SamplerAddressingMode.RepeatMirrored,
}  # fmt: skip
_NORMALIZED, _ADDRESSING_BITS, _LINEAR = 0x1, 0xE, 0x20


def is_handle(type: ir.Type) -> bool:
    return isinstance(type, ir.Image | ir.Opaque)


def constant_handle(value: ir.Value, type: ir.Type) -> ir.Value:
    """What a constant means as a handle."""
    if type is SAMPLER and isinstance(value, ir.Constant):
        addressing = _ADDRESSING.get(value.bits & _ADDRESSING_BITS, SamplerAddressingMode.None_)
        filter = SamplerFilterMode.Linear if value.bits & _LINEAR else SamplerFilterMode.Nearest
        literals = addressing, value.bits & _NORMALIZED, filter
        return ir.Expression(op.ConstantSampler, type, (), literals)
    return value if value.type is type else ir.zero(type)


def _root(pointer: ir.Value) -> ir.Value:
    while pointer.opcode in (op.PtrAdd, op.PtrCastToGeneric):
        assert isinstance(pointer, ir.Instruction)
        pointer = pointer.operands[0]
    return pointer


def _flows(function: ir.Function, instruction: ir.Instruction) -> Iterator[tuple[Hashable, int]]:
    """Each place that an operand flows into, with the operand's index."""
    opcode, operands = instruction.opcode, instruction.operands
    if opcode == op.FunctionCall and isinstance(operands[0], ir.Function):
        yield from ((parameter, k) for k, parameter in enumerate(operands[0].parameters, 1))
    elif opcode == op.Select:
        yield from ((instruction, 1), (instruction, 2))
    elif opcode == op.ReturnValue:
        yield ("result", function), 0
    elif opcode == op.Store and _holds_one_type(_root(operands[0])):
        yield ("contents", _root(operands[0])), 1


def _holds_one_type(variable: ir.Value) -> bool:
    if not isinstance(variable, ir.Instruction) or variable.opcode != op.Variable:
        return False
    stored = variable.immediates[0]
    return not isinstance(stored.element if isinstance(stored, ir.Array) else stored, ir.Struct)


def _links(function: ir.Function) -> Iterator[tuple[Hashable, ir.Value]]:
    for instruction in function.instructions():
        yield from ((place, instruction.operands[k]) for place, k in _flows(function, instruction))
        if instruction.opcode == op.FunctionCall:
            yield ("result", instruction.operands[0]), instruction
        elif instruction.opcode == op.Load and _holds_one_type(_root(instruction.operands[0])):
            yield ("contents", _root(instruction.operands[0])), instruction
    for block in function.blocks:
        for values in block.incoming.values():
            yield from zip(block.parameters, values, strict=True)


def retype_handles(module: ir.Module) -> None:
    neighbours: dict[Hashable, list[Hashable]] = {}
    for function in module.definitions():
        for place, value in _links(function):
            neighbours.setdefault(place, [])
            if isinstance(value, ir.Instruction | ir.Parameter) or is_handle(value.type):
                neighbours[place].append(value)
                neighbours.setdefault(value, []).append(place)
    values = (place for place in neighbours if isinstance(place, ir.Value))
    found: dict[Hashable, ir.Type] = {v: v.type for v in values if is_handle(v.type)}
    pending = list(found)
    while pending:
        place = pending.pop()
        for neighbour in neighbours[place]:
            if neighbour not in found:
                found[neighbour] = found[place]
                pending.append(neighbour)
                _retype(neighbour, found[place])
    for function in module.functions:
        _mend_constants(function, found)


def _retype(place: Hashable, type: ir.Type) -> None:
    match place:
        case ("result", ir.Function() as function):
            function.result = type
        case ("contents", ir.Instruction(immediates=(stored, alignment)) as variable):
            if isinstance(stored, ir.Array):
                type = ir.Array(type, stored.length, stored.offset(1))
            variable.immediates = type, alignment
        case ir.Value():
            place.type = type


def _mend_constants(function: ir.Function, found: dict[Hashable, ir.Type]) -> None:
    def mended(place: Hashable, value: ir.Value) -> ir.Value:
        differs = place in found and not is_handle(value.type)
        return constant_handle(value, found[place]) if differs else value

    def mend_all(places: Sequence[ir.Parameter], values: Sequence[ir.Value]) -> list[ir.Value]:
        return [mended(*pair) for pair in zip(places, values, strict=True)]

    for parameter in function.parameters:
        if is_handle(parameter.type):
            notes = parameter.decorations
            parameter.decorations = {key: notes[key] for key in notes if isinstance(key, str)}
    for instruction in function.instructions():
        operands = list(instruction.operands)
        for place, index in _flows(function, instruction):
            operands[index] = mended(place, operands[index])
        instruction.operands = tuple(operands)
    for block in function.blocks:
        block.incoming = {b: mend_all(block.parameters, v) for b, v in block.incoming.items()}

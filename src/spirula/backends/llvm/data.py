"""Constants as operands, and the definitions of global variables."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from spirula import ir
from spirula.backends.llvm.spelling import has_layout, linkage, natural, quoted
from spirula.ir import op
from spirula.spirv.tables.enums import LinkageType, StorageClass

if TYPE_CHECKING:
    from spirula.backends.llvm.writer import Writer

_ADDRESS_CASTS = (op.Bitcast, op.PtrCastToGeneric, op.GenericCastToPtr)
_ARITHMETIC = {op.IAdd: "add", op.ISub: "sub", op.BitwiseXor: "xor"}
_INTEGER_CASTS = {op.ConvertPtrToU: "ptrtoint", op.ConvertUToPtr: "inttoptr"}


def operand(writer: Writer, value: ir.Value) -> str:
    """The text of a constant that is not a scalar number."""
    type = value.type
    if isinstance(value, ir.Composite) and not isinstance(type, ir.Opaque):
        parts = value.parts
        if isinstance(type, ir.Vector) and len(set(parts)) == 1 and not writer.abi.literal:
            return f"splat ({writer.typed(parts[0])})"
        if isinstance(type, ir.Array) and type.element is ir.i8:
            text = bytes([part.bits for part in parts if isinstance(part, ir.Constant)])
            if len(text) == len(parts):
                return "c" + quoted(text)
        listed = ", ".join(map(writer.typed, parts))
        if isinstance(type, ir.Struct):
            return f"<{{{listed}}}>" if type.packed else f"{{{listed}}}"
        return f"<{listed}>" if isinstance(type, ir.Vector) else f"[{listed}]"
    if isinstance(value, ir.Undefined) and writer.abi.literal:
        return "undef"
    if isinstance(value, ir.Null | ir.Undefined):
        # Branching on LLVM's `undef` is undefined behaviour, and using the IR's is harmless.
        return "null" if isinstance(type, ir.Pointer) else "zeroinitializer"
    if isinstance(value, ir.Expression):
        return _expression(writer, value)
    assert not isinstance(value, ir.Instruction | ir.Parameter), "used before it is defined"
    return writer.abi.expression(writer, value)


def _expression(writer: Writer, value: ir.Expression) -> str:
    operation, operands = value.operation, value.operands
    if operation == op.PtrAdd:
        (scale,) = value.immediates
        return f"getelementptr ([{scale} x i8], {', '.join(map(writer.typed, operands))})"
    if operation in _ADDRESS_CASTS and isinstance(value.type, ir.Pointer):
        if writer.type(value.type) == writer.type(operands[0].type):
            return writer.name(operands[0])
        if isinstance(operands[0].type, ir.Pointer):
            return f"addrspacecast ({writer.typed(operands[0])} to {writer.type(value.type)})"
    if operation in _ARITHMETIC:
        return f"{_ARITHMETIC[operation]} ({', '.join(map(writer.typed, operands))})"
    if operation in (op.UConvert, op.SConvert) and value.type.size < operands[0].type.size:
        return f"trunc ({writer.typed(operands[0])} to {writer.type(value.type)})"
    if operation in _INTEGER_CASTS:
        cast = _INTEGER_CASTS[operation]
        return f"{cast} ({writer.typed(operands[0])} to {writer.type(value.type)})"
    return writer.abi.expression(writer, value)


def is_direct(writer: Writer, type: ir.Type) -> bool:
    """Whether the type's own LLVM type can stand for its bytes."""
    return not has_layout(type) if writer.abi.literal else natural(type)


def memory_type(writer: Writer, type: ir.Type) -> str:
    """An LLVM type with the same bytes."""
    return writer.type(type) if is_direct(writer, type) else f"[{type.size} x i8]"


def storage(writer: Writer, variable: ir.Global, external: bool = False) -> str:
    """What follows `@name =`."""
    space = writer.abi.spaces.get(variable.type.space, 0)
    initializer, stored = variable.initializer, variable.stored
    imported = external or variable.linkage == LinkageType.Import
    if imported:
        contents = memory_type(writer, stored)
    elif initializer is None or (
        variable.type.space == StorageClass.Workgroup and not writer.abi.literal
    ):
        contents = f"{memory_type(writer, stored)} undef"
    elif is_direct(writer, stored):
        contents = writer.typed(initializer)
    else:
        contents = _laid_out(writer, initializer)
    words = (
        "external" if imported else linkage(variable),
        f"addrspace({space})" if space else "",
        "constant" if variable.constant else "global",
        f"{contents}, align {variable.alignment or 1}",
    )
    return " ".join(filter(None, words))


def _leaves(value: ir.Value, offset: int) -> Iterator[tuple[int, ir.Value]]:
    if isinstance(value, ir.Composite):
        for index, part in enumerate(value.parts):
            yield from _leaves(part, offset + value.type.offset(index))
    elif isinstance(value, ir.Constant) and value.type is ir.boolean:
        yield offset, ir.constant(ir.i8, value.value)
    elif not isinstance(value, ir.Null | ir.Undefined):
        yield offset, value


def _laid_out(writer: Writer, value: ir.Value) -> str:
    """A typed constant with each scalar at its offset, and zeros between."""
    fields: list[tuple[str, str]] = []
    end = 0
    for offset, leaf in sorted(_leaves(value, 0), key=lambda pair: pair[0]):
        if offset > end:
            fields.append((f"[{offset - end} x i8]", "zeroinitializer"))
        fields.append(writer.pair(leaf))
        end = offset + leaf.type.size
    fields.append((f"[{value.type.size - end} x i8]", "zeroinitializer"))
    types = ", ".join(type for type, _ in fields)
    return f"<{{{types}}}> <{{{', '.join(map(' '.join, fields))}}}>"

"""Lets a module with 32-bit addresses reach global memory through 64-bit ones.

Pointer values become 64 bits wide, while memory and integers keep 32. Mostly a pointer is only
turned into an integer, and its low half serves. If a module also turns integers into pointers, the
integer holds the number of one of the kernel's buffers in its top bits and an offset in the rest.

Functions must be structured. No pointer may be generic, or be what an access moves.
"""

from __future__ import annotations

from spirula import ir
from spirula.errors import CompileError
from spirula.ir import op
from spirula.ir.interface import Options
from spirula.ir.rewrite import rewrite
from spirula.passes.retype import retype_values
from spirula.spirv.tables.enums import StorageClass

_SPACES = (StorageClass.CrossWorkgroup, StorageClass.UniformConstant)
_WIDENED: dict[ir.Type, ir.Type] = {ir.Pointer(s, None, 32): ir.Pointer(s) for s in _SPACES}
_WIDE = frozenset(_WIDENED.values())
_MAKERS = (op.ConvertUToPtr, op.Bitcast, op.CompositeExtract)
# A window starts at a multiple of this, so that an integer shows its pointer's alignment.
_PAGE = 4096


def widen_addresses(module: ir.Module, options: Options) -> None:
    retype_values(module, _WIDENED)
    instructions = (found for function in module.functions for found in function.instructions())
    windows = _Windows(module, options) if any(map(_makes_pointer, instructions)) else None

    def narrow(builder: ir.Builder, pointer: ir.Value) -> ir.Value:
        address = builder.emit(op.ConvertPtrToU, ir.i64, (pointer,))
        return builder.resize(windows.pack(builder, address) if windows else address, ir.i32, False)

    def convert(builder: ir.Builder, old: ir.Instruction) -> ir.Value:
        makes = _makes_pointer(old)
        if old.type in _WIDE and not makes:
            return old.operands[0]
        if not makes and not any(value.type in _WIDE for value in old.operands):
            return old
        operands = tuple(narrow(builder, v) if v.type in _WIDE else v for v in old.operands)
        type = ir.i32 if makes else old.type
        if old.opcode in (op.ConvertPtrToU, op.ConvertUToPtr):
            result = builder.resize(operands[0], type, signed=False)
        else:
            result = builder.emit(old.opcode, type, operands, old.immediates)
        if not (makes and windows):
            return result
        return builder.emit(op.ConvertUToPtr, old.type, (windows.unpack(builder, result),))

    def difference(builder: ir.Builder, old: ir.Instruction) -> ir.Value:
        if old.operands[0].type not in _WIDE:
            return old
        return builder.resize(builder.append(op.PtrDiff, ir.i64, old.operands), old.type, True)

    converters = (*_MAKERS, op.ConvertPtrToU, op.CompositeConstruct, op.CompositeInsert)
    rewrite(module, {**dict.fromkeys(converters, convert), op.PtrDiff: difference})
    if windows:
        windows.fill()


def _makes_pointer(instruction: ir.Instruction) -> bool:
    return (
        instruction.opcode in _MAKERS
        and instruction.type in _WIDE
        and instruction.operands[0].type not in _WIDE
    )


class _Windows:
    """A private table of where each buffer starts. Entry 0 is null's."""

    def __init__(self, module: ir.Module, options: Options) -> None:
        self.buffers = {
            function: [parameter for parameter in function.parameters if parameter.type in _WIDE]
            for function, _ in module.entries()
        }
        self.count = max(map(len, self.buffers.values()))
        self.offset_bits = 32 - max(1, self.count.bit_length())
        table = ir.Array(ir.i64, self.count + 1)
        private = ir.Pointer(StorageClass.Private, None, 32)
        self.table = ir.Global(private, table, "buffers", ir.zero(table))
        module.globals.append(self.table)
        for function, entry in module.entries():
            for buffer in self.buffers[function]:
                # An integer may be made into a pointer to any of them.
                buffer.decorations["access"] = "write"
                if options.example and buffer.source.endswith(".address"):
                    self.require_fit(buffer, entry, options)

    def require_fit(self, buffer: ir.Parameter, entry: ir.Entry, options: Options) -> None:
        assert options.example
        most = (1 << self.offset_bits) - _PAGE
        fits = f"{buffer.source.removesuffix('.address')}.nbytes < {most}"
        if not options.example(fits):
            message = f"{buffer.name} must be under {most:,} bytes for this 32-bit kernel"
            raise CompileError(message, hint="Compile it for spir64.")
        entry.assumptions.append(fits)

    def fill(self) -> None:
        for function, buffers in self.buffers.items():
            builder = ir.Builder(ir.Block())
            for index, buffer in enumerate(buffers, 1):
                address = builder.emit(op.ConvertPtrToU, ir.i64, (buffer,))
                start = builder.binary(op.BitwiseAnd, address, -_PAGE)
                builder.store(builder.ptr_add(self.table, index, 8), start)
            function.body.instructions[:0] = builder.block.instructions

    def start(self, builder: ir.Builder, index: ir.Value | int) -> ir.Value:
        return builder.load(ir.i64, builder.ptr_add(self.table, index, 8))

    def pack(self, builder: ir.Builder, address: ir.Value) -> ir.Value:
        """The buffer is the one that starts nearest below the address."""
        nearest, packed = address, address
        for index in range(1, self.count + 1):
            offset = builder.binary(op.ISub, address, self.start(builder, index))
            nearer = builder.compare(op.ULessThan, offset, nearest)
            nearest = builder.select(nearer, offset, nearest)
            numbered = builder.binary(op.BitwiseOr, offset, index << self.offset_bits)
            packed = builder.select(nearer, numbered, packed)
        return packed

    def unpack(self, builder: ir.Builder, packed: ir.Value) -> ir.Value:
        index = builder.binary(op.ShiftRightLogical, packed, self.offset_bits)
        known = builder.compare(op.ULessThanEqual, index, self.count)
        start = self.start(builder, builder.select(known, index, ir.zero(ir.i32)))
        offset = builder.binary(op.BitwiseAnd, packed, (1 << self.offset_bits) - 1)
        return builder.binary(op.IAdd, start, builder.resize(offset, ir.i64, signed=False))

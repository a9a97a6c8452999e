"""Lays out the variables of one pointer class in one array, and builds accesses to it.

The element is the type that every access uses, if there is one. Otherwise it is an integer word:
a wider access takes several words, and a narrower one takes a field of a word.
"""

from __future__ import annotations

import math
from collections.abc import Callable

from spirula import ir
from spirula.errors import CompileError
from spirula.ir import op
from spirula.ir.types import align_up
from spirula.passes import atomics, bits
from spirula.passes.vulkan.constant_data import write_constant
from spirula.passes.vulkan.pointer_classes import PointerClass
from spirula.spirv.tables.enums import StorageClass

_CONCURRENT = (StorageClass.Workgroup, StorageClass.StorageBuffer)
_ROW = ir.Vector(ir.i32, 4)


def stored_type(root: ir.Value) -> tuple[ir.Type, int]:
    """What a global or `Variable` holds, and its alignment."""
    if isinstance(root, ir.Global):
        return root.stored, root.alignment
    assert isinstance(root, ir.Instruction)
    stored, alignment = root.immediates
    return stored, alignment


def _open_length(root: ir.Value) -> ir.Value | None:
    stored, _ = stored_type(root)
    length = stored.length if isinstance(stored, ir.Array) else None
    return length if isinstance(length, ir.Value) else None


class BackingArray:
    """A pointer of the class becomes an i32 count of `unit` bytes from the array's start.

    `starts` has each root's first byte. `variable` is the array, which has yet to be put in the
    module or its function.
    """

    def __init__(self, pointers: PointerClass, native: atomics.Native) -> None:
        self.native = native
        self.concurrent = pointers.space in _CONCURRENT
        self.element = self._choose_element(pointers.accesses)
        self.unit = math.gcd(self.element.size, pointers.step)
        self.starts: dict[ir.Value, int] = {}
        self.size = 0
        # A root whose length the host chooses must come last.
        roots = sorted(pointers.roots, key=lambda root: _open_length(root) is not None)
        for root in roots:
            stored, alignment = stored_type(root)
            self.starts[root] = align_up(self.size, max(alignment, self.element.size))
            self.size = self.starts[root] + stored.size
        self.variable = self._declare(pointers, roots)
        assert isinstance(self.variable.type, ir.Pointer)
        self.element_pointer = ir.Pointer(self.variable.type.space, self.element)

    def _choose_element(self, accesses: list[ir.Instruction]) -> ir.Type:
        types: set[ir.Type] = set()
        word = ir.i32
        whole_vectors = True
        for access in accesses:
            type = ir.accessed_type(access)
            if access.opcode in (op.Load, op.Store):
                whole_vectors &= access.immediates[0] >= type.size
            elif self.concurrent:
                word = ir.i64 if type.size == 8 else word
                type = type if self.native(access) else ir.Int(max(32, 8 * type.size))
            types.add(type)
        if len(types) == 1 and whole_vectors:
            return types.pop()
        scalars = {type.scalar for type in types}
        if len(scalars) == 1:
            return scalars.pop()
        sizes = {scalar.size for scalar in scalars}
        return ir.Int(8 * sizes.pop()) if len(sizes) == 1 else word

    def _length(self, roots: list[ir.Value]) -> int | ir.Value:
        open_lengths = [length for root in roots if (length := _open_length(root))]
        if not open_lengths:
            return max(1, -(-self.size // self.element.size))
        if len(open_lengths) > 1:
            raise CompileError("one pointer may point into two arrays that the host sizes")
        length = open_lengths[0]
        for opcode, number in (
            (op.IMul, stored_type(roots[-1])[0].offset(1)),
            (op.IAdd, self.size + self.element.size - 1),
            (op.UDiv, self.element.size),
        ):
            length = ir.Expression(opcode, length.type, (length, ir.constant(length.type, number)))
        return length

    def _declare(self, pointers: PointerClass, roots: list[ir.Value]) -> ir.Value:
        if pointers.space == StorageClass.StorageBuffer:
            return self._declare_buffer(roots)
        array = ir.Array(self.element, self._length(roots))
        if len(pointers.functions) == 1 and roots and isinstance(roots[0], ir.Instruction):
            type = ir.Pointer(StorageClass.Function, array)
            return ir.Instruction(op.Variable, type, (), (array, array.alignment))
        # There is no recursion, so a variable that several functions reach can be a global.
        space = StorageClass.Workgroup if self.concurrent else StorageClass.Private
        name = "+".join(root.name for root in roots[:4] if isinstance(root, ir.Global))
        return ir.Global(ir.Pointer(space, array), array, name)

    def _declare_buffer(self, roots: list[ir.Value]) -> ir.Global:
        if len(roots) != 1:
            raise CompileError(
                "a pointer may point into more than one descriptor's buffer",
                hint="Choose between the loaded values, not between the buffers.",
            )
        (root,) = roots
        assert isinstance(root, ir.Global)
        space, array = StorageClass.StorageBuffer, ir.Array(self.element, None)
        if "uniform" in root.decorations:
            # A uniform buffer's arrays have a stride of 16 bytes.
            self.element, self.unit = ir.i32, math.gcd(self.unit, 4)
            space, array = StorageClass.Uniform, ir.Array(_ROW, -(-self.size // _ROW.size))
        block = ir.Struct([array])
        buffer = ir.Global(ir.Pointer(space, block), block, root.name)
        buffer.decorations = root.decorations
        return buffer

    def initialize(self, address_of: Callable[[ir.Global], int]) -> None:
        """Gives the array the initialisers of its roots."""
        initialized = [
            (start, root.initializer)
            for root, start in self.starts.items()
            if isinstance(root, ir.Global) and root.initializer
        ]
        if self.concurrent or not initialized:
            return
        assert isinstance(self.variable, ir.Global)
        array = self.variable.stored
        if len(self.starts) == 1 and initialized[0][1].type is array:
            self.variable.initializer = initialized[0][1]
            return
        data = bytearray(array.size)
        for start, initializer in initialized:
            write_constant(data, start, initializer, address_of)
        self.variable.initializer = _decode(array, memoryview(data))

    # Accesses. `offset` is a pointer of the class, and `byte` a distance past it.

    def _element(self, builder: ir.Builder, offset: ir.Value, byte: int = 0) -> ir.Value:
        index = builder.binary(op.IAdd, offset, byte // self.unit)
        shift = (self.element.size // self.unit).bit_length() - 1
        path = [builder.binary(op.ShiftRightLogical, index, shift)]
        if self.element_pointer.space == StorageClass.Uniform:
            row = builder.binary(op.ShiftRightLogical, path[0], 2)
            path = [ir.zero(ir.i32), row, builder.binary(op.BitwiseAnd, path[0], 3)]
        elif self.element_pointer.space == StorageClass.StorageBuffer:
            path.insert(0, ir.zero(ir.i32))
        return builder.emit(op.AccessChain, self.element_pointer, (self.variable, *path))

    def _shift(self, builder: ir.Builder, offset: ir.Value, byte: int = 0) -> ir.Value:
        """The first bit of a field in its word."""
        within = builder.binary(op.BitwiseAnd, offset, self.element.size // self.unit - 1)
        bit = builder.binary(op.IAdd, builder.binary(op.IMul, within, 8 * self.unit), 8 * byte)
        bit = builder.binary(op.BitwiseAnd, bit, 8 * self.element.size - 1)
        return builder.resize(bit, self.element, signed=False)

    def load(
        self, builder: ir.Builder, type: ir.Type, offset: ir.Value, flags: int, byte: int = 0
    ) -> ir.Value:
        element = self.element
        if type is element:
            return builder.load(type, self._element(builder, offset, byte), 0, flags)
        if isinstance(type, ir.Vector):
            starts = [byte + type.offset(lane) for lane in range(type.count)]
            lanes = [self.load(builder, type.element, offset, flags, start) for start in starts]
            return builder.construct(type, lanes)
        starts = [*range(byte, byte + type.size, element.size)]
        words = [self.load(builder, element, offset, flags, start) for start in starts]
        if type.size >= element.size:
            return bits.join(builder, words, type)
        return bits.read_field(builder, words[0], self._shift(builder, offset, byte), type)

    def store(
        self, builder: ir.Builder, value: ir.Value, offset: ir.Value, flags: int, byte: int = 0
    ) -> None:
        type, element = value.type, self.element
        if type is element:
            builder.store(self._element(builder, offset, byte), value, 0, flags)
        elif isinstance(type, ir.Vector):
            for lane in range(type.count):
                part = builder.extract(value, lane)
                self.store(builder, part, offset, flags, byte + type.offset(lane))
        elif type.size >= element.size:
            for index, word in enumerate(bits.split(builder, value, element)):
                self.store(builder, word, offset, flags, byte + index * element.size)
        else:
            pointer = self._element(builder, offset, byte)
            shift = self._shift(builder, offset, byte)
            if self.concurrent:
                atomics.store_field(builder, pointer, shift, value)
            else:
                old = builder.load(element, pointer)
                builder.store(pointer, bits.replace_field(builder, old, shift, value))

    def atomic(self, builder: ir.Builder, atomic: ir.Instruction) -> ir.Value | None:
        offset, type = atomic.operands[0], ir.accessed_type(atomic)
        if not self.concurrent:
            old = self.load(builder, type, offset, 0)
            self.store(builder, atomics.updated(builder, atomic, old), offset, 0)
            return old
        pointer = self._element(builder, offset)
        if type is self.element:
            atomic.operands = (pointer, *atomic.operands[1:])
            return atomic
        whole = type.size == self.element.size
        shift = ir.zero(self.element) if whole else self._shift(builder, offset)
        return atomics.on_word(builder, atomic, pointer, shift)


def _decode(type: ir.Type, data: memoryview) -> ir.Value:
    """The constant array, vector or scalar that starts with these bytes."""
    if isinstance(type, ir.Array) and not any(data):
        return ir.zero(type)
    if not isinstance(type, ir.Array | ir.Vector):
        return ir.from_bits(type, int.from_bytes(data[: type.size], "little"))
    count = type.count if isinstance(type, ir.Vector) else type.size // type.element.size
    return ir.composite(type, [_decode(type.element, data[type.offset(n) :]) for n in range(count)])

"""Keeps every access of a shader inside its buffer or variable.

A load outside gives zeros, a store does nothing, and an atomic does both. Calls must have been
inlined and layouts lowered. A buffer's size in bytes is `ArrayLength` with offset 0 and stride 1.

An address with one index that is not constant compares that index with a limit which is the same
for all work-items, so that consecutive indices stay consecutive. A pointer that was selected or
stored must lie in one of the variables of its storage class. Device addresses are not guarded.
"""

from __future__ import annotations

from collections.abc import Callable, Collection
from functools import partial, reduce

from spirula import ir
from spirula.errors import CompileError
from spirula.ir import cl, glsl, op
from spirula.ir.effects import ATOMICS
from spirula.ir.rewrite import rewrite
from spirula.passes.shaders.layouts import BUFFERS
from spirula.spirv.tables.enums import StorageClass

VARIABLES = (StorageClass.PushConstant, StorageClass.Workgroup, StorageClass.Function)
# These give one result and store another, and their pure forms give both.
_PURE_FORMS = {glsl.Modf: glsl.ModfStruct, glsl.Frexp: glsl.FrexpStruct}

# Whether a buffer is sure to have at least this many bytes.
Assurance = Callable[[ir.Function, ir.Global, int], bool]


def guard_accesses(
    module: ir.Module,
    spaces: Collection[int] = (*BUFFERS, *VARIABLES),
    assured: Assurance = lambda *_: False,
) -> None:
    for function in module.definitions():
        guard = _Guard(module, function, spaces, assured)
        rewrite(function, dict.fromkeys((op.Load, op.Store, *ATOMICS), guard.access))
        function.body.instructions[:0] = guard.start.block.instructions


def split_stores(module: ir.Module) -> None:
    """Makes the store of `Modf` and `Frexp` an instruction of its own. Pointers must be typed."""

    def split(builder: ir.Builder, found: ir.Instruction) -> ir.Value:
        value, pointer = found.operands
        assert isinstance(pointer.type, ir.Pointer)
        pair = ir.Struct((found.type, pointer.type.pointee or found.type))
        both = builder.emit(_PURE_FORMS[found.opcode], pair, (value,))
        builder.store(pointer, builder.extract(both, 1), 1)
        return builder.extract(both, 0)

    rewrite(module, dict.fromkeys(_PURE_FORMS, split))


class _Guard:
    def __init__(
        self, module: ir.Module, function: ir.Function, spaces: Collection[int], assured: Assurance
    ) -> None:
        self.module = module
        self.function = function
        self.spaces = spaces
        self.assured = assured
        # Limits are worked out once, at the start of the function.
        self.start = ir.Builder(ir.Block())

    def access(self, builder: ir.Builder, access: ir.Instruction) -> ir.Value | None:
        pointer = access.operands[0]
        if not isinstance(pointer.type, ir.Pointer) or pointer.type.space not in self.spaces:
            return access
        type = access.operands[-1].type if access.type is ir.void else access.type
        inside = self.inside(builder, pointer, type.scalar.size * type.lanes)
        if inside is ir.true:
            return access
        absent = () if access.type is ir.void else (ir.zero(access.type),)

        def perform() -> tuple[ir.Value, ...]:
            fields = (access.opcode, access.type, access.operands, access.immediates, access.flags)
            return (builder.append(*fields),)[: len(absent)]

        results = absent if inside is ir.false else builder.if_(inside, perform, lambda: absent)
        return results[0] if results else None

    def inside(self, builder: ir.Builder, pointer: ir.Value, size: int) -> ir.Value:
        root, offset, terms = pointer, 0, []
        while isinstance(root, ir.Instruction) and root.opcode == op.PtrAdd:
            (scale,) = root.immediates
            root, index = root.operands
            if isinstance(index, ir.Constant):
                offset += index.value * scale
            else:
                terms.append((index, scale))
        if not isinstance(root, ir.Global) and root.opcode not in (op.Variable, op.AccessChain):
            return self.inside_any(builder, pointer, size)
        end = offset + size
        fixed = not terms and offset >= 0
        if fixed and isinstance(root, ir.Global) and self.assured(self.function, root, end):
            return ir.true
        early = builder if root.opcode == op.AccessChain else self.start
        available = _size(early, root)
        if len(terms) == 1 and offset >= 0 and terms[0][0].type is ir.i32:
            ((index, scale),) = terms
            room = early.binary(op.IAdd, available, scale - end)
            count = _clamp(early, early.binary(op.SDiv, room, scale), 1 << 31)
            return builder.compare(op.ULessThan, index, early.resize(count, ir.i32, signed=False))
        position: ir.Value = ir.constant(ir.i64, offset)
        for index, scale in terms:
            term = builder.binary(op.IMul, builder.resize(index, ir.i64, signed=True), scale)
            position = builder.binary(op.IAdd, position, term)
        return builder.compare(op.ULessThan, position, _starts(early, available, size))

    def inside_any(self, builder: ir.Builder, pointer: ir.Value, size: int) -> ir.Value:
        assert isinstance(pointer.type, ir.Pointer)
        address = builder.emit(op.ConvertPtrToU, ir.i64, (pointer,))
        tests: list[ir.Value] = [ir.false]
        for root in self.roots(pointer.type.space):
            start = self.start.emit(op.ConvertPtrToU, ir.i64, (root,))
            limit = _starts(self.start, _size(self.start, root), size)
            tests.append(
                builder.compare(op.ULessThan, builder.binary(op.ISub, address, start), limit)
            )
        return reduce(partial(builder.binary, op.LogicalOr), tests)

    def roots(self, space: int) -> list[ir.Value]:
        if space == StorageClass.Function:
            raise CompileError("a pointer to a function's variable is selected or stored")
        found: list[ir.Value] = []
        for variable in self.module.globals:
            if variable.type.space != space:
                continue
            stored = variable.stored
            if space in BUFFERS and isinstance(stored, ir.Array) and stored.element is not ir.i8:
                count = stored.length if isinstance(stored.length, int) else 0
                operands = ((variable, ir.constant(ir.i32, index)) for index in range(count))
                found += (self.start.emit(op.AccessChain, variable.type, o) for o in operands)
            else:
                found.append(variable)
        return found


def _size(builder: ir.Builder, root: ir.Value) -> ir.Value:
    assert isinstance(root.type, ir.Pointer)
    if root.type.space in BUFFERS:
        return builder.emit(op.ArrayLength, ir.i64, (root,), (0, 1))
    if isinstance(root, ir.Global):
        return ir.constant(ir.i64, root.stored.size)
    assert isinstance(root, ir.Instruction)
    return ir.constant(ir.i64, root.immediates[0].size if root.opcode == op.Variable else 0)


def _starts(builder: ir.Builder, available: ir.Value, size: int) -> ir.Value:
    """The number of offsets at which `size` bytes fit."""
    return _clamp(builder, builder.binary(op.IAdd, available, 1 - size), 1 << 62)


def _clamp(builder: ir.Builder, value: ir.Value, most: int) -> ir.Value:
    if isinstance(value, ir.Constant):
        return ir.constant(ir.i64, min(max(value.value, 0), most))
    return builder.binary(cl.s_min, builder.binary(cl.s_max, value, 0), most)

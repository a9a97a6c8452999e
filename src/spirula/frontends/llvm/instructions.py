"""Parses an instruction into a function that builds it from its operands.

Lines that differ only in their local names share that function (see `reader`), so all that depends
on types and keywords is decided here, once.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from spirula import ir
from spirula.errors import CompileError
from spirula.frontends.llvm import arithmetic, bits, memory, types
from spirula.frontends.llvm.arithmetic import is_plain
from spirula.frontends.llvm.notes import float_notes
from spirula.frontends.llvm.symbols import Symbols
from spirula.frontends.llvm.syntax import Parser, name_of
from spirula.frontends.llvm.types import legal
from spirula.ir import op
from spirula.spirv.tables.enums import Decoration, Scope

Operands = tuple[Any, ...]
Build = Callable[[ir.Builder, Operands], ir.Value | None]

_UNDEFINED_LANE = 0xFFFFFFFF
_ACCESS_FLAGS = {
    "volatile": ir.VOLATILE, "!nontemporal": ir.NONTEMPORAL, "!invariant.load": ir.INVARIANT,
}  # fmt: skip
_HLSL_BUFFER = re.compile(r"addrspace\(1[123]\)")


class Line(Parser):
    """Collects `operands`: each is a constant, or the position of a local name among the tokens."""

    __slots__ = ("symbols", "opcode", "keywords", "operands")

    def __init__(self, symbols: Symbols, text: str) -> None:
        super().__init__(symbols.scope, text)
        self.symbols = symbols
        self.operands: list[ir.Value | int] = []
        self.position = 2 if self.tokens[1] == "=" else 0
        if self.peek() in ("tail", "musttail", "notail"):
            self.position += 1
        self.opcode = self.take()
        # These three have keywords of their own, some of which would pass for constants.
        self.keywords = {} if self.opcode in ("fcmp", "atomicrmw", "fence") else self.attributes()

    def value(self, type: ir.Type) -> ir.Value | None:
        """Takes an operand, and gives it if it is a constant."""
        found = None
        if self.peek()[0] == "%":
            self.operands.append(self.position)
            self.position += 1
        else:
            self.operands.append(found := self.constant(type))
        self.accept(",")
        return found

    def operand(self) -> ir.Type:
        type = self.type()
        self.value(type)
        return type

    def pair(self) -> ir.Type:
        type = self.operand()
        self.value(type)
        return type

    def indices(self) -> tuple[int, ...]:
        return tuple(int(token) for token in self.rest() if token.isdigit())

    def ordering(self) -> tuple[ir.Value, list[int]]:
        """The scope, and the one or two orderings, of an atomic instruction."""
        name = name_of(self.skip_brackets()[0]) if self.accept("syncscope") else ""
        # With no name it is the whole system's, of which one launch sees only its device.
        scope = memory.SCOPES.get(name.removesuffix("-one-as"), Scope.Device)
        return memory.word(scope), [
            memory.ORDERINGS[t] for t in self.rest() if t in memory.ORDERINGS
        ]


def direct(
    opcode: int, type: ir.Type, immediates: tuple[Any, ...] = (), flags: int = 0, mask: int = 0
) -> Build:
    """An instruction that needs no change, with an `FPFastMathMode` if `mask` has one."""

    def build(builder: ir.Builder, operands: Operands) -> ir.Value:
        made = ir.Instruction(opcode, type, operands, immediates, flags, builder.location)
        builder.block.instructions.append(made)
        if mask:
            made.decorations = {Decoration.FPFastMathMode: (mask,)}
        return made

    return build


def _integer(line: Line) -> Build:
    name, type = line.opcode, line.pair()
    if not is_plain(type):
        return lambda builder, operands: arithmetic.integer(builder, name, type, *operands)
    flags = ir.NO_SIGNED_WRAP * ("nsw" in line.keywords)
    flags |= ir.NO_UNSIGNED_WRAP * ("nuw" in line.keywords)
    return direct(arithmetic.INTEGER_OPERATIONS[name], type, (), flags)


def _floating(line: Line) -> Build:
    opcode = arithmetic.FLOAT_OPERATIONS[line.opcode]
    type = line.operand() if opcode == op.FNegate else line.pair()
    flags, mask = float_notes(line.keywords)
    if opcode not in (op.FAdd, op.FSub, op.FMul):
        flags &= ~ir.EXACT
    if is_plain(type):
        return direct(opcode, type, (), flags, mask)
    return lambda builder, operands: arithmetic.floating(builder, opcode, type, operands, flags)


def _icmp(line: Line) -> Build:
    predicate, type = list(line.keywords)[-1], line.pair()
    if is_plain(type):
        return direct(arithmetic.INTEGER_PREDICATES[predicate], type.with_scalar(ir.boolean))
    return lambda builder, values: arithmetic.compare_integers(builder, predicate, type, *values)


def _fcmp(line: Line) -> Build:
    while (predicate := line.take()) not in (
        *arithmetic.FLOAT_PREDICATES,
        "ord",
        "uno",
        "true",
        "false",
    ):
        pass
    type = line.pair()
    if is_plain(type) and predicate in arithmetic.FLOAT_PREDICATES:
        return direct(arithmetic.FLOAT_PREDICATES[predicate], type.with_scalar(ir.boolean))
    return lambda builder, values: arithmetic.compare_floats(builder, predicate, type, *values)


def _cast(line: Line) -> Build:
    name, source, _, target = line.opcode, line.operand(), line.take(), line.type()
    same_lanes = source.lanes == target.lanes and source is not target
    if is_plain(source) and is_plain(target) and same_lanes:
        return direct(arithmetic.CASTS[name], target)
    return lambda builder, operands: arithmetic.cast(builder, name, operands[0], source, target)


def _select(line: Line) -> Build:
    condition, type, _ = legal(line.operand()), legal(line.operand()), line.operand()
    if condition.lanes == type.lanes:
        return direct(op.Select, type)
    # Before SPIR-V 1.4 a condition needs as many lanes as the result.
    return lambda builder, operands: builder.select(
        bits.broadcast(builder, operands[0], type.lanes), *operands[1:]
    )


def _freeze(line: Line) -> Build:
    type = legal(line.operand())
    return lambda _, values: ir.zero(type) if isinstance(values[0], ir.Undefined) else values[0]


def _lane_access(line: Line) -> Build:
    inserts, vector = line.opcode == "insertelement", line.operand()
    if inserts:
        line.operand()
    index_type = line.type()
    index, result = line.value(index_type), legal(vector if inserts else vector.scalar)
    if vector.lanes == 1:
        return lambda _, operands: operands[inserts]
    if isinstance(index, ir.Constant):
        line.operands.pop()
        line.operands.reverse()
        if index.bits >= vector.lanes:
            return lambda _, operands: ir.zero(result)
        return direct(op.CompositeInsert if inserts else op.CompositeExtract, result, (index.bits,))
    opcode = op.VectorInsertDynamic if inserts else op.VectorExtractDynamic

    def build(builder: ir.Builder, operands: Operands) -> ir.Value:
        position = arithmetic.cast(builder, "zext", operands[-1], index_type, ir.i32)
        return builder.emit(opcode, result, (*operands[:-1], position))

    return build


def _shuffle(line: Line) -> Build:
    source, _ = line.operand(), line.operand()
    mask_type, mask = line.typed_constant()
    parts = mask.parts if isinstance(mask, ir.Composite) else (mask,) * mask_type.lanes
    picks = tuple(part.bits if isinstance(part, ir.Constant) else _UNDEFINED_LANE for part in parts)
    if legal(source.scalar) is not source.scalar or min(source.lanes, len(picks)) == 1:
        picks = tuple(0 if pick == _UNDEFINED_LANE else pick for pick in picks)
    if min(source.lanes, len(picks)) > 1:
        return direct(op.VectorShuffle, legal(ir.Vector(source.scalar, len(picks))), picks)

    def build(builder: ir.Builder, operands: Operands) -> ir.Value:
        lanes = [lane for vector in operands for lane in bits.lanes_of(builder, vector)]
        return bits.from_lanes(builder, [lanes[pick] for pick in picks])

    return build


def _extract_value(line: Line) -> Build:
    type, path = line.operand(), line.indices()
    for index in path:
        type = type.member(index)
    return lambda builder, operands: builder.emit(op.CompositeExtract, type, operands, path)


def _insert_value(line: Line) -> Build:
    type, _ = line.operand(), line.operand()
    line.operands.reverse()
    return direct(op.CompositeInsert, type, line.indices())


def _alloca(line: Line) -> Build:
    platform, type = line.symbols.platform, line.type()
    line.accept(",")
    counted = line.peek() not in ("align", "addrspace") and line.operand()
    alignment = int(line.option("align"))
    space = int(line.tokens[line.tokens.index("addrspace") + 2]) if line.option("addrspace") else 0
    own, declared = platform.pointer(types.FUNCTION), platform.numbered_pointer(space)
    element = types.in_memory(type)

    def build(builder: ir.Builder, operands: Operands) -> ir.Value:
        stored = legal(element)
        if counted and isinstance(operands[0], ir.Constant):
            stored = platform.array(element, operands[0].bits)
        elif counted and isinstance(operands[0], ir.SpecConstant):
            stored = ir.Array(stored, operands[0])
        elif counted:
            raise CompileError("an array whose length is not a constant is not supported")
        return arithmetic.cast_pointer(builder, builder.variable(stored, alignment, own), declared)

    return build


def _access(line: Line, type: ir.Type) -> tuple[int, int]:
    """The alignment and flags of a load or store."""
    alignment, words = int(line.option("align")), {*line.keywords, *line.rest()}
    # clang lays out HLSL's buffers as packed structs, whose scalars are aligned all the same.
    if line.symbols.platform.kind == "vulkan" and _HLSL_BUFFER.search("".join(line.tokens)):
        alignment = max(alignment, type.scalar.alignment)
    return alignment, sum(flag for word, flag in _ACCESS_FLAGS.items() if word in words)


def _load(line: Line) -> Build:
    type, _, _ = line.type(), line.take(), line.operand()
    alignment, flags = _access(line, type)
    if "atomic" in line.keywords:
        return _atomic_access(line, op.AtomicLoad, legal(type))
    if memory.is_stored_whole(type):
        return direct(op.Load, legal(type), (alignment,), flags)
    return lambda builder, operands: memory.load(builder, type, operands[0], alignment, flags)


def _store(line: Line) -> Build:
    type, _ = line.operand(), line.operand()
    line.operands.reverse()
    alignment, flags = _access(line, type)
    if "atomic" in line.keywords:
        return _atomic_access(line, op.AtomicStore, ir.void)
    if memory.is_stored_whole(type):
        return direct(op.Store, ir.void, (alignment,), flags)
    return lambda builder, values: memory.store(
        builder, type, values[0], values[1], alignment, flags
    )


def _atomic_access(line: Line, opcode: int, type: ir.Type) -> Build:
    scope, (ordering,) = line.ordering()

    def build(builder: ir.Builder, operands: Operands) -> ir.Value:
        control = operands[0], scope, memory.semantics(operands[0], ordering)
        return memory.atomic(builder, opcode, type, control, *operands[1:])

    return build


def _atomic_update(line: Line) -> Build:
    line.accept("volatile")
    name, _, type = line.take(), line.operand(), line.operand()
    if legal(type) is not type:
        raise CompileError(f"atomic operations on {type} are not supported")
    scope, (ordering,) = line.ordering()

    def build(builder: ir.Builder, operands: Operands) -> ir.Value:
        pointer, value = operands
        control = pointer, scope, memory.semantics(pointer, ordering)
        return memory.update(builder, name, control, value)

    return build


def _compare_exchange(line: Line) -> Build:
    _, type, _ = line.operand(), line.operand(), line.operand()
    scope, orderings = line.ordering()
    result = line.symbols.platform.struct([type, ir.boolean], False, "")

    def build(builder: ir.Builder, operands: Operands) -> ir.Value:
        pointer, expected, new = operands
        control = pointer, scope, *memory.exchange_semantics(pointer, *orderings)
        old = memory.atomic(builder, op.AtomicCompareExchange, legal(type), control, new, expected)
        return builder.construct(result, (old, memory.same_bits(builder, old, expected)))

    return build


def _fence(line: Line) -> Build:
    scope, (ordering,) = line.ordering()
    line.operands += scope, memory.word(ordering | memory.ALL_MEMORY)
    return direct(op.MemoryBarrier, ir.void)


def _element_pointer(line: Line) -> Build:
    element, _, pointer = line.type(), line.take(), line.operand()
    indices = []
    while line.peek()[:1] not in ("", "!"):
        type = line.type()
        indices.append((type, line.value(type)))
    steps = memory.plan_steps(line.symbols.platform, element, indices)
    is_scalar = not any(isinstance(type, ir.Vector) for type in (pointer, *dict(indices)))
    flags = ir.NO_SIGNED_WRAP * ("inbounds" in line.keywords)
    match steps.varying:
        case [] if is_scalar and steps.offset is not ir.zero(steps.offset.type):
            line.operands[1:] = [steps.offset]
            return direct(op.PtrAdd, pointer, (1,), flags)
        case [(1, type, scale)] if is_scalar and len(indices) == 1 and type is steps.offset.type:
            return direct(op.PtrAdd, pointer, (scale,), flags)
    return lambda builder, operands: memory.element_address(builder, steps, operands, flags)


def _phi(line: Line) -> Build:
    """Its operands alternate between values and blocks, and wait until the function is read."""
    type = line.type()
    while line.accept("["):
        line.value(type), line.value(ir.void), line.take(), line.accept(",")
    held = legal(type)
    return lambda _, operands: ir.Parameter(held)


def _branch(line: Line) -> Build:
    if line.operand() is ir.boolean:
        line.operand(), line.operand()
    control = line.symbols.metadata.loop_control(line.option("!llvm.loop"))

    def build(builder: ir.Builder, operands: Operands) -> None:
        if len(operands) == 1:
            made = builder.append(op.Branch, ir.void, (), operands)
        else:
            made = builder.append(op.BranchConditional, ir.void, operands[:1], operands[1:])
        if control:
            made.decorations = {"loop_control": control}

    return build


def _switch(line: Line) -> Build:
    type, _, _ = line.operand(), line.operand(), line.take()
    cases = []
    while not line.accept("]"):
        cases.append(line.typed_constant()[1])
        line.take(), line.operand()

    def build(builder: ir.Builder, operands: Operands) -> None:
        selector, default, *targets = operands
        if types.is_wide(type):
            numbers, position = list(range(1, len(cases) + 1)), ir.zero(ir.i32)
            for number, case in zip(numbers, cases, strict=True):
                equal = arithmetic.compare_integers(builder, "eq", type, selector, case)
                position = builder.select(equal, memory.word(number), position)
            selector = position
        else:
            numbers = [case.bits for case in cases if isinstance(case, ir.Constant)]
            selector = arithmetic.as_number(builder, selector, type)
        builder.append(
            op.Switch, ir.void, (selector,), (default, *zip(numbers, targets, strict=True))
        )

    return build


def _return(line: Line) -> Build:
    if line.accept("void"):
        return direct(op.Return, ir.void)
    line.operand()
    return direct(op.ReturnValue, ir.void)


PARSERS: dict[str, Callable[[Line], Build]] = {
    **dict.fromkeys(arithmetic.INTEGER_OPERATIONS, _integer),
    **dict.fromkeys(arithmetic.FLOAT_OPERATIONS, _floating),
    **dict.fromkeys(arithmetic.CASTS, _cast),
    "icmp": _icmp,
    "fcmp": _fcmp,
    "select": _select,
    "freeze": _freeze,
    "extractelement": _lane_access,
    "insertelement": _lane_access,
    "shufflevector": _shuffle,
    "extractvalue": _extract_value,
    "insertvalue": _insert_value,
    "alloca": _alloca,
    "load": _load,
    "store": _store,
    "atomicrmw": _atomic_update,
    "cmpxchg": _compare_exchange,
    "fence": _fence,
    "getelementptr": _element_pointer,
    "phi": _phi,
    "br": _branch,
    "switch": _switch,
    "ret": _return,
    "unreachable": lambda _: direct(op.Unreachable, ir.void),
}

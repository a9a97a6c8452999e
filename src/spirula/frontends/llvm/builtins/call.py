"""What the handler of a built-in function is given."""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from spirula import ir
from spirula.errors import CompileError
from spirula.frontends.llvm import arithmetic, bits, handles, memory, positions, types
from spirula.ir import op
from spirula.spirv.tables.enums import Decoration, FPRoundingMode

if TYPE_CHECKING:
    from spirula.frontends.llvm.calls import Calls

Handler = Callable[["Call"], ir.Value | None]

ROUNDING = {
    "rte": FPRoundingMode.RTE, "rtz": FPRoundingMode.RTZ,
    "rtp": FPRoundingMode.RTP, "rtn": FPRoundingMode.RTN,
}  # fmt: skip
_UNSIGNED_CODES = ("b", "h", "t", "j", "m", "y")


class Builtin(NamedTuple):
    """`words` are the groups of the pattern that matched. `mangled` is as `demangle` gives it."""

    handler: Handler
    symbol: str
    name: str
    words: tuple[str, ...]
    mangled: list[str]


class Signature(NamedTuple):
    """What a call's text says, apart from its operands. The types are LLVM's."""

    builtin: Builtin
    types: list[ir.Type]
    attributes: list[dict[str, Any]]
    result: ir.Type
    flags: int
    fast_math: int


class Family:
    """A decorator that enters a handler under a pattern.

    With `known`, the pattern's first group must also be among those names.
    """

    def __init__(self) -> None:
        self._entries: list[tuple[str, Container[str] | None, Handler]] = []

    def __call__(
        self, pattern: str, known: Container[str] | None = None
    ) -> Callable[[Handler], Handler]:
        def enter(handler: Handler) -> Handler:
            self._entries.append((pattern, known, handler))
            return handler

        return enter

    def find(self, symbol: str, name: str, mangled: list[str]) -> Builtin | None:
        for pattern, known, handler in self._entries:
            found = re.fullmatch(pattern, name)
            if found and (known is None or found[1] in known):
                return Builtin(handler, symbol, name, found.groups(""), mangled)
        return None


class Call:
    """`type` and `types` are LLVM's, and `result` is the type of the value to give."""

    def __init__(
        self, calls: Calls, builder: ir.Builder, signature: Signature, arguments: list[ir.Value]
    ) -> None:
        self.calls = calls
        self.builder = builder
        self.arguments = arguments
        builtin, self.types, self.attributes, self.type, self.flags, self.fast_math = signature
        _, self.symbol, self.name, self.words, self.mangled = builtin

    @property
    def result(self) -> ir.Type:
        return types.legal(self.type)

    @property
    def platform(self) -> types.Platform:
        return self.calls.symbols.platform

    def is_signed(self, index: int = 0) -> bool:
        return "".join(self.mangled[index : index + 1]) not in _UNSIGNED_CODES

    def is_float(self, index: int = 0) -> bool:
        return isinstance(self.types[index].scalar, ir.Float | types.BFloat)

    def literal(self, index: int) -> int:
        value = self.arguments[index]
        if not isinstance(value, ir.Constant):
            raise CompileError(f"argument {index + 1} of {self.name} must be a constant")
        return value.bits

    def emit(
        self,
        opcode: int,
        *operands: ir.Value,
        immediates: tuple[Any, ...] = (),
        type: ir.Type | None = None,
    ) -> ir.Instruction:
        """An operation that gives the call's result, or else `type`."""
        type = type or self.result
        is_float = isinstance(type.scalar, ir.Float)
        made = self.builder.append(
            opcode, type, operands, immediates, self.flags & ir.FAST * is_float
        )
        if self.fast_math and is_float:
            made.decorations = {Decoration.FPFastMathMode: (self.fast_math,)}
        return made

    def maths(self, opcode: int, *operands: ir.Value) -> ir.Value:
        """An operation on all the arguments, or on `operands`, with scalars widened to vectors."""
        builder, lanes = self.builder, self.result.lanes
        widened = [
            value if isinstance(value.type, ir.Pointer) else bits.broadcast(builder, value, lanes)
            for value in operands or self.numbers()
        ]
        if self.type.scalar is not types.bfloat:
            return self.emit(opcode, *widened)
        value = self.emit(opcode, *widened, type=self.result.with_scalar(ir.f32))
        return arithmetic.from_number(builder, value, self.type)

    def numbers(self) -> list[ir.Value]:
        """The arguments, with each `bfloat` as a float."""
        return [
            arithmetic.as_number(self.builder, value, type)
            if type.scalar is types.bfloat
            else value
            for value, type in zip(self.arguments, self.types, strict=True)
        ]

    def truth(self, value: ir.Value, vector_true: int = -1) -> ir.Value:
        """A bool as the call's result, which may be an integer."""
        if self.result.scalar is ir.boolean:
            return value
        true = vector_true if self.result.lanes > 1 else 1
        return bits.from_bool(self.builder, value, self.result, true)

    def condition(self, index: int) -> ir.Value:
        value = self.arguments[index]
        if value.type.scalar is ir.boolean:
            return value
        return self.builder.compare(op.INotEqual, value, 0)

    def position(self, kind: int, axis: ir.Value | int = 0) -> ir.Value:
        return positions.position(self.builder, kind, axis, self.result, self.platform.size_type)

    def lookup(self, key: ir.Value, table: Mapping[int, int]) -> ir.Value:
        """The i32 that a table gives for a value, and its last entry for any other."""
        found: ir.Value = memory.word(list(table.values())[-1])
        for number, entry in table.items():
            matches = self.builder.compare(op.IEqual, key, number)
            found = self.builder.select(matches, memory.word(entry), found)
        return found

    def handle(self, index: int, type: ir.Type | None = None) -> ir.Value:
        """An argument as the handle that it is, of `type` or else as the mangled name says."""
        value = self.arguments[index]
        if handles.is_handle(value.type):
            return value
        type = type or types.opencl_handle(self.mangled[index])
        if type is None:
            raise CompileError(f"cannot tell the type of argument {index + 1} of {self.name}")
        self.calls.has_handles = True
        if isinstance(value, ir.Instruction) and value.opcode == op.Load:
            source = value.operands[0]
            if isinstance(source, ir.Global) and source.initializer:
                value = source.initializer
        if not isinstance(value, ir.Instruction | ir.Parameter):
            return handles.constant_handle(value, type)
        value.type = type
        return value

    def gives_handle(self, type: ir.Type) -> ir.Type:
        self.calls.has_handles |= type is not self.result
        return type

    def stop(self) -> None:
        """A trap. No target can end a launch, so the work-item leaves the function."""
        result = self.calls.current.result
        value = None if result is ir.void else ir.zero(result)
        self.builder.if_(ir.true, lambda: self.builder.return_(value).operands)

    def generic(self, pointer: ir.Value) -> ir.Value:
        return arithmetic.cast_pointer(self.builder, pointer, self.platform.pointer(types.GENERIC))

"""Reads types, attributes and constants from one line of canonical text."""

from __future__ import annotations

import math
import re
import struct
from collections.abc import Callable
from typing import Any, TypeVar

from spirula import ir
from spirula.errors import CompileError
from spirula.frontends.llvm import arithmetic, memory, types
from spirula.frontends.llvm.types import Platform, legal
from spirula.ir import op
from spirula.ir.fold import RULES
from spirula.spirv.tables import enums

_Item = TypeVar("_Item")

NESTING_LIMIT = 100
_TOKEN = re.compile(r'[%@!$c]?"[^"]*"|[%@!#]?[-\w.$+]+|<\{|\}>|\S')
_SIMPLE_TYPES: dict[str, ir.Type] = {
    "void": ir.void, "half": ir.f16, "float": ir.f32, "double": ir.f64, "bfloat": types.bfloat,
    "i1": ir.boolean, "i8": ir.i8, "i16": ir.i16, "i32": ir.i32, "i64": ir.i64,
    "label": ir.void, "token": ir.void, "metadata": ir.void,
}  # fmt: skip
_UNSUPPORTED_TYPES = ("fp128", "ppc_fp128", "x86_fp80", "x86_amx", "vscale")
_TYPE_START = re.compile(r"i\d+$|ptr$|target$|[%<\[{]")
_CLOSERS = {"<": ">", "[": "]", "{": "}", "<{": "}>", "(": ")"}
_KEYWORD_CONSTANTS = frozenset((
    "true", "false", "null", "none", "undef", "poison", "zeroinitializer", "splat", "getelementptr",
    "add", "sub", "xor", "asm", "blockaddress", *arithmetic.CASTS,
))  # fmt: skip


def unquote(token: str) -> bytes:
    """The bytes of a string or name, without its sigil."""
    text = token[token.index('"') + 1 : -1] if token[-1] == '"' else token[1:]
    return re.sub(rb"\\(\\|..)", _escaped_byte, text.encode())


def _escaped_byte(match: re.Match[bytes]) -> bytes:
    return b"\\" if match[1] == b"\\" else bytes([int(match[1], 16)])


def name_of(token: str) -> str:
    return unquote(token).decode(errors="replace") if token[-1] == '"' else token[1:]


class ConstantBuilder(ir.Builder):
    """Gives an `Expression` wherever a builder would append an instruction."""

    __slots__ = ()

    def emit(
        self,
        opcode: int,
        type: ir.Type,
        operands: tuple[ir.Value, ...] = (),
        immediates: tuple[Any, ...] = (),
        flags: int = 0,
    ) -> ir.Value:
        if opcode == op.CompositeConstruct:
            return ir.composite(type, operands)
        folded = RULES[opcode](type, operands, immediates) if opcode in RULES else None
        return folded or ir.Expression(opcode, type, operands, immediates)


class Scope:
    """The names that any line may use. `symbol` gives the value of one such as `@table`."""

    def __init__(self, platform: Platform, symbol: Callable[[str], ir.Value]) -> None:
        self.platform = platform
        self.symbol = symbol
        self.type_definitions: dict[str, str] = {}
        self.types: dict[str, ir.Type] = dict(_SIMPLE_TYPES)
        self.builder = ConstantBuilder(ir.Block())
        self.depth = 0


class Parser:
    __slots__ = ("scope", "tokens", "position")

    def __init__(self, scope: Scope, text: str) -> None:
        self.scope = scope
        self.tokens: list[str] = [*_TOKEN.findall(text), ""]
        self.position = 0

    def peek(self) -> str:
        return self.tokens[self.position]

    def take(self) -> str:
        self.position += 1
        return self.tokens[self.position - 1]

    def accept(self, token: str) -> bool:
        found = self.tokens[self.position] == token
        self.position += found
        return found

    def rest(self) -> list[str]:
        return self.tokens[self.position : -1]

    def option(self, keyword: str) -> str:
        """The token after a keyword further along the line, or ""."""
        rest = self.tokens[self.position :]
        return rest[rest.index(keyword) + 1] if keyword in rest else ""

    def items(self, opener: str, item: Callable[[], _Item]) -> list[_Item]:
        """A list with commas, whose opening bracket has been taken."""
        self.scope.depth += 1
        if self.scope.depth > NESTING_LIMIT:
            raise CompileError(f"a type or constant is nested more than {NESTING_LIMIT} deep")
        found, closer = [], _CLOSERS[opener]
        while not self.accept(closer):
            found.append(item())
            self.accept(",")
        self.scope.depth -= 1
        return found

    def skip_brackets(self) -> list[str]:
        """Takes a parenthesis, and gives what is in it."""
        start, depth = self.position + 1, 0
        while depth := depth + {"(": 1, ")": -1}.get(self.take(), 0):
            pass
        return self.tokens[start : self.position - 1]

    def attributes(self) -> dict[str, Any]:
        """Keywords up to the next type or value, each with its number, its type or True."""
        found: dict[str, Any] = {}
        while (word := self.peek()).isidentifier() and not self._starts_operand(word):
            self.position += 1
            if word in ("byval", "byref", "sret", "elementtype"):
                (found[word],) = self.items(self.take(), self.type)
            elif self.peek() == "(":
                found[word] = " ".join(self.skip_brackets())
            else:
                found[word] = self.take() if word in ("align", "cc") else True
        return found

    def _starts_operand(self, word: str) -> bool:
        known = word in _SIMPLE_TYPES or word in _KEYWORD_CONSTANTS or word in _UNSUPPORTED_TYPES
        return known or bool(_TYPE_START.match(word))

    def address_space(self) -> int:
        return int(self.skip_brackets()[0]) if self.accept("addrspace") else 0

    # Types.

    def type(self, name: str = "") -> ir.Type:
        token, scope = self.take(), self.scope
        if token in scope.types:
            return scope.types[token]
        if token == "ptr":
            return scope.platform.numbered_pointer(self.address_space())
        if token in ("<", "[") and self.peek().isdigit():
            count, _ = int(self.take()), self.take()
            (element,) = self.items(token, self.type)
            if token == "<":
                return ir.Vector(element, count)
            return scope.platform.array(element, count)
        if token in ("{", "<{"):
            return scope.platform.struct(self.items(token, self.type), token == "<{", name)
        if token == "opaque":
            return ir.Opaque(op.TypeOpaque, name)
        if token == "target":
            return self._target_type()
        if token[0] == "%":
            definition = Parser(scope, scope.type_definitions[token])
            scope.types[token] = definition.type(name_of(token))
            return scope.types[token]
        if token[0] == "i":
            return ir.Int(int(token[1:]))
        raise CompileError(f"the type {self.peek() if token == '<' else token} is not supported")

    def _target_type(self) -> ir.Type:
        def parameter() -> Any:
            if self.peek()[0] == '"':
                return name_of(self.take())
            return int(self.take()) if self.peek().isdigit() else self.type()

        name, *parameters = self.items(self.take(), parameter)
        kind, platform = name.removeprefix("spirv."), self.scope.platform
        if kind in types.HANDLES:
            return ir.Opaque(types.HANDLES[kind], *parameters)
        if kind in ("Image", "SignedImage") and platform.kind == "vulkan":
            return types.Resource(ir.Image(*parameters))
        if kind in ("Image", "SampledImage"):
            image = ir.Image(*parameters)
            return image if kind == "Image" else ir.Opaque(op.TypeSampledImage, image)
        if kind == "VulkanBuffer":
            return types.Resource(parameters[0])
        if kind == "Padding":
            return platform.array(ir.i8, parameters[0])
        if kind == "Layout":
            contents, _, *offsets = parameters
            return ir.Struct(contents.members, tuple(offsets), name=contents.name)
        if kind == "CooperativeMatrixKHR" and legal(parameters[0]) is parameters[0]:
            if parameters[1] not in (enums.Scope.Workgroup, enums.Scope.Subgroup):
                raise CompileError(f"a cooperative matrix cannot have scope {parameters[1]}")
            return ir.Opaque(op.TypeCooperativeMatrixKHR, *parameters)
        raise CompileError(f"the type {name}{tuple(parameters)} is not supported")

    # Constants.

    def typed_constant(self) -> tuple[ir.Type, ir.Value]:
        type = self.type()
        return type, self.constant(type)

    def constant(self, type: ir.Type) -> ir.Value:
        token = self.take()
        first = token[0]
        if first.isdigit() or first == "-":
            return _number(type, token)
        if first == "@":
            return self.scope.symbol(token)
        if token in ("true", "false"):
            return ir.true if token == "true" else ir.false
        held = legal(type)
        if token in ("undef", "poison") and held.scalar is type.scalar:
            return ir.undefined(held)
        if token in ("null", "zeroinitializer", "undef", "poison", "none"):
            return ir.zero(held)
        if token[-1] == '"':
            return ir.composite(held, [ir.from_bits(ir.i8, byte) for byte in unquote(token)])
        if token in _CLOSERS or token == "splat":
            opener = self.take() if token == "splat" else token
            parts = [value for _, value in self.items(opener, self.typed_constant)]
            if isinstance(type, ir.Vector) and type.count == 1:
                return parts[0]
            return ir.composite(held, parts * type.lanes if token == "splat" else parts)
        return self._expression(token, type)

    def _expression(self, opcode: str, type: ir.Type) -> ir.Value:
        builder, platform = self.scope.builder, self.scope.platform
        while self.take() != "(":
            if self.peek() == "inrange":
                self.take(), self.skip_brackets()
        if opcode == "getelementptr":
            element, _ = self.type(), self.take()
            (_, base), *indices = self.items("(", self.typed_constant)
            steps = memory.plan_steps(platform, element, indices)
            return memory.element_address(builder, steps, [base, *(v for _, v in indices)])
        if opcode in arithmetic.CASTS:
            ((source, value),) = self.items("(", self._cast_operand)
            if isinstance(value, ir.Function):
                return value
            return arithmetic.cast(builder, opcode, value, source, type)
        if opcode in arithmetic.INTEGER_OPERATIONS:
            (_, left), (_, right) = self.items("(", self.typed_constant)
            return arithmetic.integer(builder, opcode, type, left, right)
        raise CompileError(f"the constant expression {opcode} is not supported")

    def _cast_operand(self) -> tuple[ir.Type, ir.Value]:
        operand = self.typed_constant()
        self.take(), self.type()
        return operand


def _number(type: ir.Type, token: str) -> ir.Value:
    if isinstance(type, ir.Int):
        return arithmetic.integer_constant(type, int(token))
    if token[:3] in ("0xH", "0xR"):
        return ir.from_bits(legal(type), int(token[3:], 16))
    if not token.startswith("0x"):
        return ir.constant(type, float(token))
    # A float is written as the double with the same value, or for a NaN the same payload.
    double = ir.from_bits(ir.f64, int(token, 16))
    if type is ir.f32 and math.isnan(double.value):
        (infinity,) = struct.unpack("<I", struct.pack("<f", math.inf))
        return ir.from_bits(type, double.bits >> 63 << 31 | infinity | double.bits >> 29 & 0x7FFFFF)
    return double if type is ir.f64 else ir.constant(type, double.value)

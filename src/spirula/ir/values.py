"""Values, and the constants among them. A value is an object: it has no id and no list of uses."""

from __future__ import annotations

import math
import struct
from collections.abc import Sequence
from typing import Any

from spirula.ir.types import Bool, Float, Int, Number, Type, Vector, boolean

_FLOAT_FORMATS = {16: struct.Struct("<e"), 32: struct.Struct("<f"), 64: struct.Struct("<d")}
_interned: dict[tuple[Any, ...], Any] = {}


class Value:
    """`opcode` is -1 for all but instructions, so that patterns can test any operand's opcode."""

    __slots__ = ("type",)
    type: Type
    opcode: int = -1


class Constant(Value):
    """A bool, an integer or a float. Make one with `constant` or `from_bits`.

    `bits` is the unsigned bit pattern. `value` is a bool, a *signed* integer or a float.
    """

    __slots__ = ("bits", "value")

    def __init__(self, type: Type, bits: int, value: Any) -> None:
        self.type = type
        self.bits = bits
        self.value = value

    def __repr__(self) -> str:
        return f"{self.value}:{self.type}"


class Composite(Value):
    """A constant vector, matrix, array or struct. Make one with `composite`."""

    __slots__ = ("parts",)

    def __init__(self, type: Type, parts: tuple[Value, ...]) -> None:
        self.type = type
        self.parts = parts


class Null(Value):
    """The zero of a pointer, aggregate or opaque type. Make one with `zero`."""

    __slots__ = ()


class Undefined(Value):
    """Some value of its type; using it is harmless. Make one with `undefined`."""

    __slots__ = ()


class SpecConstant(Value):
    """A scalar that the host may set when it builds a pipeline."""

    __slots__ = ("id", "default", "name")

    def __init__(self, id: int, default: Constant, name: str = "") -> None:
        self.type = default.type
        self.id = id
        self.default = default
        self.name = name


class Expression(Value):
    """An operation on constants and symbols outside any block: an address in an initialiser, an
    `OpSpecConstantOp` or an `OpConstantSampler`."""

    __slots__ = ("operation", "operands", "immediates")

    def __init__(
        self,
        operation: int,
        type: Type,
        operands: Sequence[Value],
        immediates: tuple[Any, ...] = (),
    ) -> None:
        self.type = type
        self.operation = operation
        self.operands = tuple(operands)
        self.immediates = immediates


def from_bits(type: Type, bits: int) -> Constant:
    """The scalar constant with this bit pattern, which is cut to the type's width."""
    bits &= (1 << type.width) - 1 if isinstance(type, Number) else 1
    found: Constant | None = _interned.get((type, bits))
    if found is None:
        value: Any
        if isinstance(type, Int):
            value = bits - (bits >> (type.width - 1) << type.width)
        elif isinstance(type, Float):
            (value,) = _FLOAT_FORMATS[type.width].unpack(bits.to_bytes(type.size, "little"))
        else:
            value = bool(bits)
        found = _interned.setdefault((type, bits), Constant(type, bits, value))
    return found


def constant(type: Type, value: Any) -> Constant:
    """The scalar constant nearest to a Python number. Integers wrap."""
    if not isinstance(type, Float):
        return from_bits(type, int(value))
    try:
        packed = _FLOAT_FORMATS[type.width].pack(value)
    except OverflowError:
        packed = _FLOAT_FORMATS[type.width].pack(math.inf if value > 0 else -math.inf)
    return from_bits(type, int.from_bytes(packed, "little"))


def composite(type: Type, parts: Sequence[Value]) -> Composite:
    """A constant composite. Vectors are interned; tables may be huge, and are not."""
    made = Composite(type, tuple(parts))
    if isinstance(type, Vector) and all(isinstance(part, Constant) for part in parts):
        made = _interned.setdefault((type, made.parts), made)
    return made


def splat(type: Type, value: Any) -> Value:
    """A scalar or vector constant with the Python number `value` in each lane."""
    if isinstance(type, Vector):
        return composite(type, [constant(type.element, value)] * type.count)
    return constant(type, value)


def _singleton(kind: type[Value], type: Type) -> Value:
    found: Value | None = _interned.get((type, kind))
    if found is None:
        made = kind()
        made.type = type
        found = _interned.setdefault((type, kind), made)
    return found


def zero(type: Type) -> Value:
    return splat(type, 0) if isinstance(type.scalar, Bool | Number) else _singleton(Null, type)


def undefined(type: Type) -> Value:
    return _singleton(Undefined, type)


true, false = constant(boolean, True), constant(boolean, False)

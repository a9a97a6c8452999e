"""Checks and converts the arguments of an OpenCL-style kernel against its parameters."""

from __future__ import annotations

import numbers
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from spirula import ir
from spirula.ir import op
from spirula.runtime.arguments import array_argument
from spirula.runtime.arrays import DeviceArray
from spirula.runtime.resources import Image, Local, Sampler
from spirula.spirv.tables.enums import Decoration, FunctionParameterAttribute, StorageClass

# Takes the parameter's name and the argument, and gives what host expressions see.
Converter = Callable[[str, Any], Any]


class Null:
    """The argument None for a pointer."""

    address = nbytes = 0
    shape = strides = (0,)


def _wrong(name: str, wanted: str, value: Any) -> TypeError:
    return TypeError(f"parameter {name!r} takes {wanted}, not {type(value).__name__}")


def _instance(kind: type, name: str, value: Any) -> Any:
    if not isinstance(value, kind):
        raise _wrong(name, f"an sp.{kind.__name__}", value)
    return value


def _integer(width: int, name: str, value: Any) -> int:
    if not isinstance(value, numbers.Integral | np.bool_):
        raise _wrong(name, f"a {width}-bit integer", value)
    number = int(value)
    if not -(1 << width - 1) <= number < 1 << width:
        raise ValueError(f"parameter {name!r} has {width} bits, and {number} does not fit")
    return number


def _float(width: int, name: str, value: Any) -> Any:
    if not isinstance(value, numbers.Real):
        raise _wrong(name, f"a float{width}", value)
    with np.errstate(over="ignore"):
        return np.dtype(f"f{width // 8}").type(value)


def _scalar(type: ir.Type) -> Converter:
    if isinstance(type, ir.Float):
        return partial(_float, type.width)
    return partial(_integer, 1 if type is ir.boolean else 8 * type.size)


def _parts(type: ir.Type) -> int:
    if isinstance(type, ir.Struct):
        return len(type.members)
    return (
        type.length if isinstance(type, ir.Array) and isinstance(type.length, int) else type.lanes
    )


def _is_raw(type: ir.Type, value: Any) -> bool:
    """Whether the value is the bytes of the type, and not a list of its parts."""
    if isinstance(value, np.ndarray) and value.dtype.fields is None:
        # A vector's lanes come as numbers, unless the array can only be its bytes.
        parts = value.size in (_parts(type), type.size // type.member(0).size)
        return value.nbytes == type.size and (isinstance(type, ir.Struct) or not parts)
    return isinstance(value, bytes | bytearray | memoryview | np.void | np.ndarray)


def _packed(type: ir.Type, name: str, value: Any) -> bytes:
    """A value of any type as bytes. A vector, struct or array may come part by part."""
    if not isinstance(type, ir.Vector | ir.Struct | ir.Array):
        number = _scalar(type)(name, value)
        if isinstance(type, ir.Float):
            return bytes(number.tobytes())
        return int(number % (1 << 8 * type.size)).to_bytes(type.size, "little")
    if _is_raw(type, value):
        data = value.tobytes() if isinstance(value, np.void | np.ndarray) else bytes(value)
        if len(data) != type.size:
            raise ValueError(f"parameter {name!r} takes {type.size} bytes, not {len(data)}")
        return data
    count = _parts(type)
    if not isinstance(value, tuple | list | np.ndarray):
        raise _wrong(name, f"{count} values, or {type.size} bytes", value)
    value = np.atleast_1d(value) if isinstance(value, np.ndarray) else value
    given = len(value)
    # A vector of three has the size of four, and hosts often fill all of them.
    if given != count and (type.lanes, given) != (3, 4):
        raise ValueError(f"parameter {name!r} takes {count} values, not {given}")
    packed = bytearray(type.size)
    for k in range(count):
        part = _packed(type.member(k), f"{name}[{k}]", value[k])
        packed[type.offset(k) : type.offset(k) + len(part)] = part
    return bytes(packed)


def _buffer(pointee: ir.Type, declared: str, name: str, value: Any) -> Any:
    if value is None:
        return Null
    array = array_argument(name, value)
    if array is None:
        raise _wrong(name, "an array", value)
    # Memory has no type, and any view of it is allowed, but for NumPy's default widths by mistake.
    element, dtype = pointee.scalar, array.dtype
    floats = isinstance(element, ir.Float) and dtype.kind == "f" and dtype.itemsize != element.size
    if floats or (declared and element is ir.i32 and dtype == np.int64):
        raise TypeError(
            f"parameter {name!r} points to {'float' if floats else 'int'}{8 * element.size}, but "
            f"the array holds {dtype}: convert it, or pass array.view(np.uint8) to mean its bytes"
        )
    if type(array) is DeviceArray and not array.contiguous:
        raise ValueError(f"parameter {name!r} takes a contiguous array: pass array.copy()")
    return array


def is_by_value(parameter: ir.Parameter) -> bool:
    attributes = parameter.decorations.get(Decoration.FuncParamAttr, ())
    return FunctionParameterAttribute.ByVal in attributes or not isinstance(
        parameter.type, ir.Pointer
    )


def converter(parameter: ir.Parameter) -> Converter:
    type, notes = parameter.type, parameter.decorations
    if isinstance(type, ir.Image):
        return partial(_instance, Image)
    if isinstance(type, ir.Opaque) and type.opcode == op.TypeSampler:
        return partial(_instance, Sampler)
    if isinstance(type, ir.Bool | ir.Number):
        return _scalar(type)
    if not isinstance(type, ir.Pointer):
        return partial(_packed, type)
    if is_by_value(parameter):
        return partial(_packed, notes["pointee"])
    if type.space == StorageClass.Workgroup:
        return partial(_instance, Local)
    return partial(_buffer, notes.get("pointee", ir.void), notes.get("type_name", ""))

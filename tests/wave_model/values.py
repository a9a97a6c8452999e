"""How the model holds values.

A scalar is an array with an element for each lane, and a vector has a second axis. Integers and
pointers are unsigned, and Python's integers if wider than 64 bits. An aggregate is a tuple.
"""

import numpy as np

GARBAGE = 0xCD


def dtype_of(type):
    scalar = type.scalar
    if scalar.bits == 1:
        return np.dtype(bool)
    if scalar.bits > 64:
        return np.dtype(object)
    size = 1 << (-(-scalar.bits // 8) - 1).bit_length()
    return np.dtype(f"{'f' if scalar.kind == 'float' else 'u'}{size}")


def wrap(value, type):
    """Integers of any kind, cut to the type's width."""
    dtype, bits = dtype_of(type), type.scalar.bits
    if value.dtype.kind == "O" or dtype.kind == "O":
        value = value.astype(np.uint8) if value.dtype.kind == "b" else value
        return (value.astype(object) & (1 << bits) - 1).astype(dtype)
    if bits == 1:
        return value if value.dtype.kind == "b" else (value & 1).astype(bool)
    value = value.astype(dtype, copy=False)
    return value if bits == 8 * dtype.itemsize else value & dtype.type((1 << bits) - 1)


def signed(value, type):
    bits = type.scalar.bits
    if bits == 1:
        return -value.astype(np.int8)
    if value.dtype.kind == "O":
        return value - (value >> bits - 1 << bits)
    spare = 8 * value.itemsize - bits
    value = value.view(f"i{value.itemsize}")
    return value << spare >> spare if spare else value


def parts_of(type):
    count = len(type.members) if type.kind == "struct" else type.count
    return [(type.member(index), type.offset(index)) for index in range(count)]


def to_bytes(value, type):
    """A row of bytes for each lane."""
    if isinstance(value, tuple):
        rows = [
            to_bytes(part, member) for part, (member, _) in zip(value, parts_of(type), strict=True)
        ]
        data = np.zeros((max(map(len, rows), default=1), type.size), np.uint8)
        for row, (_, offset) in zip(rows, parts_of(type), strict=True):
            data[:, offset : offset + row.shape[1]] = row
        return data
    lanes = len(value)
    if value.dtype.kind == "b":
        return np.packbits(value.reshape(lanes, type.count or 1), axis=1, bitorder="little")
    if value.dtype.kind == "O":
        data = b"".join(int(item).to_bytes(type.scalar.stored, "little") for item in value.flat)
        return np.frombuffer(data, np.uint8).reshape(lanes, type.stored)
    data = (
        np.ascontiguousarray(value).view(np.uint8).reshape(lanes, type.count or 1, value.itemsize)
    )
    return data[:, :, : type.scalar.stored].reshape(lanes, type.stored)


def from_bytes(data, type):
    if type.kind in ("array", "struct"):
        return tuple(
            from_bytes(data[:, at : at + part.stored], part) for part, at in parts_of(type)
        )
    dtype, lanes, count = dtype_of(type), len(data), type.count or 1
    if dtype.kind == "b":
        value = np.unpackbits(data, axis=1, count=count, bitorder="little").astype(bool)
    elif dtype.kind == "O":
        rows = data.reshape(lanes * count, type.scalar.stored)
        value = np.array([int.from_bytes(row.tobytes(), "little") for row in rows], object)
    else:
        padded = np.zeros((lanes, count, dtype.itemsize), np.uint8)
        padded[:, :, : type.scalar.stored] = data.reshape(lanes, count, type.scalar.stored)
        value = padded.view(dtype)
        value = wrap(value, type) if type.scalar.bits % 8 else value
    return value.reshape((lanes, count) if type.count else lanes)


def filled(type, byte, lanes=1):
    return from_bytes(np.full((lanes, type.stored), byte, np.uint8), type)


def spread(value, lanes):
    """One lane's value in every lane."""
    if isinstance(value, tuple):
        return tuple(spread(part, lanes) for part in value)
    return np.broadcast_to(value, (lanes, *value.shape[1:]))


def choose(condition, yes, no):
    if isinstance(yes, tuple):
        return tuple(choose(condition, *pair) for pair in zip(yes, no, strict=True))
    return np.where(condition[:, None] if yes.ndim > condition.ndim else condition, yes, no)

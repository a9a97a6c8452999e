"""Words, strings and the header: the little that readers and writers of the binary form share."""

from __future__ import annotations

import struct
from collections.abc import Sequence

MAGIC = 0x07230203
HEADER_WORDS = 5
MAX_INSTRUCTION_WORDS = 0xFFFF
MAX_BOUND = 0x3FFFFF

Version = tuple[int, int]


def string_words(text: str) -> tuple[int, ...]:
    """A literal string: UTF-8, ended and padded with zeros. Lone surrogates stand for raw bytes."""
    data = text.encode("utf-8", "surrogateescape")
    count = len(data) // 4 + 1
    return struct.unpack(f"<{count}I", data.ljust(4 * count, b"\0"))


def number_words(bits: int, width: int) -> tuple[int, ...]:
    """A literal number. A negative one is sign-extended, as narrow signed types need."""
    if width <= 32:
        return (bits & 0xFFFFFFFF,)
    return tuple([bits >> shift & 0xFFFFFFFF for shift in range(0, width, 32)])


def header(version: Version, generator: int, bound: int, schema: int = 0) -> list[int]:
    return [MAGIC, version[0] << 16 | version[1] << 8, generator, bound, schema]


def to_bytes(words: Sequence[int], byte_order: str = "<") -> bytes:
    return struct.pack(f"{byte_order}{len(words)}I", *words)

"""What compiler and runtime tell each other: the options of a compilation, and how to launch it.

They speak in *host expressions*: Python expressions, as text, that a launcher evaluates. These may
use `np`, `math`, the built-in functions and:

| Name | Meaning |
|---|---|
| `a0`, `a1`, … | The arguments in order, with tuples flattened, then captured globals |
| `a0.address`, `a0.shape[k]`, `a0.strides[k]`, `a0.nbytes` | Of an array; strides are in bytes |
| `grid[k]`, `group[k]` | Work-items in the grid and in a group, for k = 0, 1, 2 = x, y, z |
| `base[k]` | The first workgroup of this dispatch, when a grid needs several |
| `rank` | The number of axes that the launch gave its grid |
| `report` | The address of the device's report buffer, laid out as below |
| `variables` | On Vulkan, the address of writable globals, which start as `extra["variables"]` |
"""

from __future__ import annotations

import zlib
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from spirula.ir.code import Site

# The report buffer, in 64-bit words unless noted. The first fault writes its site's code to
# REPORT_FAULT, which is otherwise 0, and its values after it. A print adds its length in words to
# the u32 at REPORT_CURSOR and, if it fits, writes its site's code and its values at that position
# of the log. A value is zero-extended from its own bits.
REPORT_FAULT = 0
REPORT_VALUES = 14
REPORT_CURSOR = 120
REPORT_LOG = 128
REPORT_LOG_WORDS = 1 << 17
REPORT_BYTES = REPORT_LOG + 8 * REPORT_LOG_WORDS


def site_code(site: Site) -> int:
    """A 64-bit name for the site that is the same in every process. Its low half is never 0."""
    text = repr(site).encode()
    return zlib.crc32(text[::-1]) << 32 | zlib.crc32(text) | 1


class Limits(NamedTuple):
    """What a device or target allows. `features` is None when everything may be used.

    Features: int8, int16, int64, float16, float64, storage8, storage16, atomic_int64,
    atomic_float32_add, atomic_float64_add, subgroups, and any that only one target knows.
    """

    group_size: int = 1024
    group_shape: tuple[int, int, int] = (1024, 1024, 64)
    shared_bytes: int = 48 << 10
    push_constant_bytes: int = 128
    subgroup_size: int = 0  # 0 if unknown.
    features: frozenset[str] | None = None

    def has(self, feature: str) -> bool:
        return self.features is None or feature in self.features


class Options(NamedTuple):
    """The choices of one compilation.

    `example` evaluates a host expression for the launch that caused the compilation. Given it, a
    pass may rely on anything that holds for that launch, if it adds it to `Entry.assumptions`.
    """

    target: str
    limits: Limits = Limits()
    entry: str | None = None  # Keep only this entry point.
    group: tuple[int, int, int] | None = None  # The launch's, where the module does not fix one.
    constants: Mapping[int, Any] = {}  # Specialisation constants by id.
    arguments: str = "push"  # "buffer" keeps the argument struct out of the push constants.
    text: bool = False  # Assembly or IR text in place of binary.
    optimize: bool = True
    example: Callable[[str], Any] | None = None
    extra: Mapping[str, Any] = {}  # What only one target knows, such as "wave".


class Argument(NamedTuple):
    """A field of the argument struct.

    `format` is its `struct` code; an integer is packed modulo its width. For a pointer, `access`
    is "", "read" or "write" (perhaps reading too, or only in part). Where the host expression
    `filled` is true, the launch writes every element and reads none.
    """

    name: str
    source: str
    format: str
    offset: int
    size: int
    access: str = ""
    filled: str = ""


class Interface(NamedTuple):
    """How to launch one compiled entry point. It holds only plain data, so that it can be cached.

    `groups` gives the number of workgroups on each axis. `home` is "push" or "buffer". If an
    assumption is false for a launch, that launch needs another compilation.
    """

    name: str
    stage: str
    rank: int
    group: tuple[int, int, int] | None
    groups: tuple[str, str, str]
    arguments: tuple[Argument, ...]
    size: int
    home: str
    assumptions: tuple[str, ...]
    sites: tuple[Site, ...]


class Program(NamedTuple):
    """A target's output. `extra` is JSON data that only this target's device understands."""

    code: bytes
    interfaces: tuple[Interface, ...] = ()
    extra: Mapping[str, Any] = {}

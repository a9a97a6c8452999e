"""The pipeline state that code depends on, read from JSON data, and the formats that it names."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from spirula.errors import CompileError

NUMERIC = ("UNORM", "SNORM", "USCALED", "SSCALED", "UINT", "SINT", "SFLOAT", "UFLOAT", "SRGB")
_TOPOLOGIES = {
    "point_list": 1, "line_list": 2, "line_strip": 2, "triangle_list": 3, "triangle_strip": 3,
    "triangle_fan": 3, "line_list_with_adjacency": 2, "line_strip_with_adjacency": 2,
    "triangle_list_with_adjacency": 3, "triangle_strip_with_adjacency": 3, "patch_list": 3,
}  # fmt: skip
_KEYS = ("vertex_formats", "color_formats", "patch_size", "topology", "planes", "address_high")
_ATTRIBUTE_KEYS = ("format", "binding", "offset", "rate", "stride")
MOST_COLORS = 8


class Format(NamedTuple):
    """`channels` and `bits` run from the lowest address or bit up."""

    name: str
    channels: str
    bits: tuple[int, ...]
    numeric: str

    @property
    def is_integer(self) -> bool:
        return self.numeric in ("UINT", "SINT")


def parse_format(name: Any) -> Format:
    """One of Vulkan's uncompressed colour formats, such as "R8G8B8A8_UNORM"."""
    text = str(name).upper().removeprefix("VK_FORMAT_")
    found = re.fullmatch(rf"((?:[RGBA]\d\d?){{1,4}})_({'|'.join(NUMERIC)})(_PACK\d+)?", text)
    parts = re.findall(r"(\D)(\d+)", found[1])[:: -1 if found[3] else 1] if found else []
    channels = "".join(channel for channel, _ in parts)
    if not found or sorted(channels) != sorted("RGBA"[: len(parts)]):
        raise CompileError(f"unknown format {name!r}", hint="Use Vulkan's name, as R8G8B8A8_UNORM.")
    return Format(text, channels, tuple(int(bits) for _, bits in parts), found[2])


class Attribute(NamedTuple):
    format: Format
    binding: int
    offset: int = 0
    per_instance: bool = False


class State(NamedTuple):
    """`colors` is None where the shader's types are to decide. `planes` is by (set, binding)."""

    attributes: Mapping[int, Attribute]
    colors: tuple[Format | None, ...] | None
    patch_size: int
    primitive_vertices: int
    planes: Mapping[tuple[int, int], int]
    address_high: int


def _number(value: Any, what: str, least: int, most: int) -> int:
    number = int(value) if isinstance(value, str) and value.isdecimal() else value
    if type(number) is not int or not least <= number <= most:
        raise CompileError(
            f"state: {what} must be an integer from {least} to {most}, not {value!r}"
        )
    return number


def _object(value: Any, what: str, keys: tuple[str, ...] | None = None) -> Mapping[Any, Any]:
    if not isinstance(value, Mapping):
        raise CompileError(f"state: {what} must be a JSON object, not {value!r}")
    if keys and (unknown := [key for key in value if key not in keys]):
        hint = f"The keys are {', '.join(keys)}."
        raise CompileError(f"state: {what} has an unknown key {unknown[0]!r}", hint=hint)
    return value


def _by_location(value: Any, what: str, count: int) -> dict[int, Any]:
    """A list, or an object whose keys are the locations."""
    items = enumerate(value) if isinstance(value, list | tuple) else _object(value, what).items()
    return {
        _number(key, f"a location in {what}", 0, count - 1): item for key, item in items if item
    }


def _attribute(location: int, value: Any) -> Attribute:
    fields = (
        {"format": value}
        if isinstance(value, str)
        else _object(value, "an attribute", _ATTRIBUTE_KEYS)
    )
    rate = fields.get("rate", "vertex")
    if rate not in ("vertex", "instance"):
        raise CompileError(f"state: rate must be 'vertex' or 'instance', not {rate!r}")
    return Attribute(
        parse_format(fields.get("format")),
        _number(fields.get("binding", location), "binding", 0, 31),
        _number(fields.get("offset", 0), "offset", 0, 2047),
        rate == "instance",
    )


def _binding(key: Any) -> tuple[int, int]:
    number, _, binding = str(key).partition(".")
    return _number(number, "a set in planes", 0, 31), _number(
        binding, "a binding in planes", 0, 1 << 32
    )


def read_state(data: Any) -> State:
    fields = _object({} if data is None else data, "the state", _KEYS)
    topology = fields.get("topology", "triangle_list")
    if str(topology) not in _TOPOLOGIES:
        raise CompileError(
            f"state: unknown topology {topology!r}", hint=f"Use one of {', '.join(_TOPOLOGIES)}."
        )
    attributes = _by_location(fields.get("vertex_formats", {}), "vertex_formats", 32)
    colors = None
    if "color_formats" in fields:
        named = _by_location(fields["color_formats"], "color_formats", MOST_COLORS)
        colors = tuple(parse_format(named[k]) if k in named else None for k in range(MOST_COLORS))
    planes = _object(fields.get("planes", {}), "planes")
    return State(
        {location: _attribute(location, value) for location, value in attributes.items()},
        colors,
        _number(fields.get("patch_size", 3), "patch_size", 1, 32),
        _TOPOLOGIES[topology],
        {
            _binding(key): _number(count, "the number of planes", 1, 3)
            for key, count in planes.items()
        },
        _number(fields.get("address_high", 0xFFFF8000), "address_high", 0, 0xFFFFFFFF),
    )

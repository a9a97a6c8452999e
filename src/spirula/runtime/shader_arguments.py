"""Matches a launch's arguments with a compute shader's resources and push constants."""

from __future__ import annotations

import operator
import re
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from spirula.errors import CompileError
from spirula.runtime.arguments import array_argument
from spirula.runtime.arrays import DeviceArray
from spirula.runtime.images import Image, Sampler
from spirula.spirv.layout import Description, align_up

BUFFERS = ("storage_buffer", "uniform_buffer")

_AXES = {"1D": 1, "Buffer": 1, "2D": 2, "Rect": 2, "3D": 3}
_FORMAT = re.compile(r"(R|Rg|Rgba)(8|16|32|64)(f|i|ui|Snorm|)")
_FORMAT_KINDS = {"f": "float", "i": "int", "ui": "uint", "Snorm": "int", "": "uint"}
_UNBOUND = ("input_attachment", "acceleration_structure")


class Descriptor(NamedTuple):
    """What a launch binds to one element of a resource. `array` is a buffer's or an image's."""

    name: str
    resource: Description
    element: int
    array: Any
    image: Image | None = None
    sampler: Sampler | None = None

    @property
    def written(self) -> bool:
        return bool(self.resource["access"] != "read")


def bindings(entry: Description) -> list[Description]:
    """One resource for each binding: variables that share one are the same memory."""
    found: dict[tuple[int, int], Description] = {}
    for resource in entry["resources"]:
        first = found.setdefault((resource["set"], resource["binding"]), dict(resource))
        if resource["used"] and not first["used"]:
            first.update(resource)
        if resource["access"] != "read":
            first["access"] = "read_write"
        if resource["used"] and resource["kind"] != first["kind"]:
            raise CompileError(f"{_name(first)} and {_name(resource)} differ but share a binding")
    return list(found.values())


def _name(resource: Description) -> str:
    return str(resource["name"] or f"set {resource['set']}, binding {resource['binding']}")


def image_axes(resource: Description) -> int:
    """The axes of an image's array, without its channels."""
    if resource["kind"] in _UNBOUND or resource.get("dim") not in _AXES:
        kind = resource.get("dim", resource["kind"])
        raise CompileError(f"{_name(resource)}: launching with a {kind} resource is not supported")
    return int(_AXES[resource["dim"]] + resource["arrayed"] + resource["multisampled"])


def _pair(resources: Sequence[Description], arguments: Sequence[Any]) -> list[Any]:
    """The arguments, with each image that a sampler of its own follows made into one."""
    pending, paired = deque(arguments), []
    for index, resource in enumerate(resources):
        if not pending:
            break
        paired.append(pending.popleft())
        if resource["kind"] == "combined_image_sampler" and not isinstance(
            paired[-1], tuple | list
        ):
            wanted = sum(later["kind"] == "sampler" for later in resources[index + 1 : index + 2])
            given = sum(isinstance(value, Sampler) for value in list(pending)[: 1 + wanted])
            if given > wanted:
                paired[-1] = (paired[-1], pending.popleft())
    return paired + list(pending)


def match(
    entry: Description, resources: Sequence[Description], arguments: Sequence[Any]
) -> tuple[list[Descriptor], Sequence[Any]]:
    """The descriptors and the push constants' values. Unused resources may all be left out."""
    members = entry["arguments"]
    for choice in (resources, [resource for resource in resources if resource["used"]]):
        values = _pair(choice, arguments)
        if len(values) == len(choice) + len(members):
            pairs = zip(choice, values, strict=False)
            used = (pair for pair in pairs if pair[0]["used"])
            return [found for pair in used for found in _descriptors(*pair)], values[len(choice) :]
    names = [*map(_name, resources), *(m["name"] or "a push constant" for m in members)]
    raise TypeError(
        f"{entry['name']} takes {len(names)} arguments ({', '.join(names)}), not {len(arguments)}"
    )


def _descriptors(resource: Description, value: Any) -> Iterator[Descriptor]:
    name, count = _name(resource), resource["count"]
    if not resource["array"]:
        yield _descriptor(name, resource, 0, value)
        return
    if not isinstance(value, list | tuple) or not value or count not in (None, len(value)):
        raise TypeError(f"parameter {name!r} needs a list of {count or 'one or more'} descriptors")
    for index, element in enumerate(value):
        yield _descriptor(f"{name}[{index}]", resource, index, element)


def _descriptor(name: str, resource: Description, element: int, value: Any) -> Descriptor:
    kind, sampler, image = resource["kind"], None, None
    if kind == "sampler":
        return Descriptor(name, resource, element, None, None, _sampler(name, value))
    if kind == "combined_image_sampler":
        paired = isinstance(value, tuple | list) and len(value) == 2
        value, sampler = value if paired else (value, Sampler())
        sampler = _sampler(name, sampler)
    is_image = kind not in BUFFERS
    array = array_argument(name, value.array if is_image and isinstance(value, Image) else value)
    if array is None:
        wanted = "an sp.Image" if is_image else "an array"
        raise TypeError(f"parameter {name!r} must be {wanted}, not {type(value).__name__}")
    if is_image:
        image = _image(name, resource, value if isinstance(value, Image) else array)
    made = Descriptor(name, resource, element, array, image, sampler)
    if made.written and not (
        array.writable if type(array) is DeviceArray else array.flags.writeable
    ):
        raise ValueError(f"parameter {name!r} is read-only, and the shader writes it")
    return made


def _sampler(name: str, value: Any) -> Sampler:
    if not isinstance(value, Sampler):
        raise TypeError(f"parameter {name!r} needs an sp.Sampler, not {type(value).__name__}")
    return Sampler(value.normalized is not False, value.addressing, value.filter)


def _image(name: str, resource: Description, value: Any) -> Image:
    try:
        image = value if isinstance(value, Image) else Image(value)
    except (TypeError, ValueError) as error:
        raise type(error)(f"parameter {name!r}: {error}") from None
    axes, shape, dtype = image_axes(resource), image.array.shape, image.array.dtype
    channels = shape[-1] if len(shape) > axes else 1
    if len(shape) not in (axes, axes + 1) or channels > 4:
        raise ValueError(
            f"parameter {name!r} needs {axes} axes, or one more for up to 4 channels, not {shape}"
        )
    format, texel = resource["format"], np.dtype(resource["type"])
    if format == "Unknown":
        scaled = texel.kind == "f" and dtype.itemsize <= 2
        if dtype.kind != texel.kind and not scaled:
            raise TypeError(f"parameter {name!r} has {texel} texels, and cannot be a {dtype} array")
    elif parts := _FORMAT.fullmatch(format):
        wanted = np.dtype(_FORMAT_KINDS[parts[3]] + parts[2])
        if (dtype, channels) != (wanted, len(parts[1])):
            raise TypeError(
                f"parameter {name!r} is {format}: it needs {len(parts[1])} channels of {wanted}, "
                f"not {channels} of {dtype}"
            )
    else:
        raise CompileError(f"{name}: the packed image format {format} is not supported")
    return image


def pack(entry: Description, values: Sequence[Any]) -> tuple[bytearray, list[DeviceArray]]:
    """The push constants, and the device arrays whose addresses are among them."""
    block = entry["push_constants"]
    data = bytearray(align_up(block["size"], 4) if block else 0)
    pointed: list[DeviceArray] = []
    for index, (member, value) in enumerate(zip(entry["arguments"], values, strict=True)):
        try:
            _pack(data, member["offset"], member, value, pointed)
        except (TypeError, ValueError, OverflowError) as error:
            kind = TypeError if isinstance(error, TypeError) else ValueError
            raise kind(f"parameter {member['name'] or index!r}: {error}") from None
    return data, pointed


def _pack(
    data: bytearray, offset: int, type: Description, value: Any, pointed: list[DeviceArray]
) -> None:
    shape, strides = type.get("shape", []), type.get("strides", [])
    if isinstance(value, bytes | bytearray):
        if len(value) != type["size"]:
            raise ValueError(f"as bytes it needs {type['size']}, not {len(value)}")
        data[offset : offset + len(value)] = value
    elif type["type"] not in ("struct", "pointer"):
        view = np.ndarray(shape, type["type"], data, offset, strides)
        view[...] = numbers(value, view.dtype, view.shape)
    elif shape:
        inner = type | {"shape": shape[1:], "strides": strides[1:]}
        for index, part in zip(range(shape[0]), _parts(value, shape[0]), strict=True):
            _pack(data, offset + index * strides[0], inner, part, pointed)
    elif type["type"] == "struct":
        members = type["members"]
        for member, part in zip(members, _parts(value, len(members)), strict=True):
            _pack(data, offset + member["offset"], member, part, pointed)
    elif isinstance(value, DeviceArray) and value.contiguous:
        pointed.append(value)
        data[offset : offset + 8] = value.address.to_bytes(8, "little")
    elif value is not None:
        raise TypeError("a device address needs a contiguous device array, or None")


def _parts(value: Any, count: int) -> Sequence[Any]:
    if not hasattr(value, "__len__") or len(value) != count:
        raise TypeError(f"it needs a tuple of {count} values")
    return list(value)


def numbers(value: Any, dtype: np.dtype[Any], shape: tuple[int, ...] = ()) -> Any:
    """`value` as an array of this type and shape. An integer may be of either sign's range."""
    found = np.asarray(value)
    if found.shape != shape:
        raise TypeError(f"it needs {f'the shape {shape}' if shape else 'a scalar'}: {value!r}")
    if found.dtype.kind not in ("biuf" if dtype.kind == "f" else "biu"):
        raise TypeError(f"it needs {dtype}, not {value!r}")
    bits = 8 * dtype.itemsize
    if (
        dtype.kind in "iu"
        and not -(1 << bits - 1) <= int(found.min()) <= int(found.max()) < 1 << bits
    ):
        raise ValueError(f"{value!r} does not fit {dtype}")
    with np.errstate(over="ignore"):
        return found.astype(dtype)


def specialization(entry: Description, constants: Mapping[Any, Any]) -> dict[int, Any]:
    """The constants by id, each as a NumPy scalar of its own type. A key may be a name."""
    found = {}
    for key, value in constants.items():
        field, key = ("name", key) if isinstance(key, str) else ("id", operator.index(key))
        known = next((c for c in entry["constants"] if c[field] == key), None)
        if known is None:
            ids = ", ".join(str(c["id"]) for c in entry["constants"]) or "none"
            raise ValueError(f"constants: the module has no constant {key!r}; its ids are {ids}")
        try:
            found[known["id"]] = numbers(value, np.dtype(known["type"]))[()]
        except (TypeError, ValueError) as error:
            raise type(error)(f"constants[{key!r}]: {error}") from None
    return found

"""Vulkan's C interface through cffi: `vk` has its functions and enumerants, `ffi` its types.

The declarations are the `vulkan` package's, loaded without its wrappers, which are slow to import
and to call. Importing this module raises `DeviceError` if the Vulkan loader is missing.
"""

from __future__ import annotations

import importlib.util
import os
import sys
from functools import cache
from importlib.machinery import PathFinder
from itertools import pairwise
from typing import Any

from spirula.errors import DeviceError

_LOADERS = {
    "win32": ("vulkan-1.dll",),
    "darwin": (
        "libvulkan.1.dylib",
        "/usr/local/lib/libvulkan.1.dylib",
        "/opt/homebrew/lib/libvulkan.1.dylib",
        "libMoltenVK.dylib",
    ),
}
_UNIX_LOADERS = ("libvulkan.so.1", "libvulkan.so")

INSTALL_HINT = (
    "Install your GPU's driver and the Vulkan loader. On Debian or Ubuntu: "
    "`apt install libvulkan1 mesa-vulkan-drivers`; on macOS: "
    "`brew install vulkan-loader molten-vk`. The device 'cpu' needs neither."
)


def _declarations() -> Any:
    package = importlib.util.find_spec("vulkan")
    spec = package and PathFinder.find_spec("_vulkancache", package.submodule_search_locations)
    if not spec or not spec.loader:
        raise DeviceError("the `vulkan` package is missing: run `pip install vulkan`")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module.ffi


def _loader() -> Any:
    chosen = os.environ.get("SPIRULA_VULKAN_LOADER")
    names = (chosen,) if chosen else _LOADERS.get(sys.platform, _UNIX_LOADERS)
    for name in names:
        try:
            return ffi.dlopen(name)
        except OSError:
            continue
    raise DeviceError(f"the Vulkan loader ({names[0]}) was not found. {INSTALL_HINT}")


ffi = _declarations()
vk = _loader()
NULL = ffi.NULL
WHOLE_SIZE = (1 << 64) - 1


def version(major: int, minor: int) -> int:
    return major << 22 | minor << 12


def check(result: int) -> None:
    """Raises `MemoryError` or `DeviceError` if a `VkResult` is an error."""
    if result >= 0:
        return
    name = ffi.string(ffi.cast("VkResult", result))
    if result in (vk.VK_ERROR_OUT_OF_DEVICE_MEMORY, vk.VK_ERROR_OUT_OF_HOST_MEMORY):
        raise MemoryError(f"the Vulkan device is out of memory ({name})")
    if result == vk.VK_ERROR_DEVICE_LOST:
        raise DeviceError(
            "the Vulkan device was lost, and cannot be used again in this process. A kernel may "
            "have run past the system's time limit, or touched memory outside its arrays."
        )
    raise DeviceError(f"the Vulkan driver failed with {name}")


@cache
def structure_type(name: str) -> int | None:
    """VkPhysicalDeviceVulkan12Features has the type PHYSICAL_DEVICE_VULKAN_1_2_FEATURES."""
    if ffi.typeof(name).fields[0][0] != "sType":
        return None
    words = "".join(
        f"_{letter}" if letter.isdigit() or (letter.isupper() and not before.isupper()) else letter
        for before, letter in pairwise(name[1:])
    ).replace("Int_6_4", "Int64")
    return int(getattr(vk, f"VK_STRUCTURE_TYPE{words.upper()}"))


def new(name: str, /, **fields: Any) -> Any:
    """A pointer to a new struct, with its `sType` set. It keeps what its fields point at alive."""
    kind = structure_type(name)
    if kind is not None:
        fields["sType"] = kind
    return ffi.gc(ffi.new(f"{name} *", fields), lambda _, parts=fields: None)


def array(element: str, items: list[Any]) -> Any:
    """A C array that keeps its items alive."""
    return ffi.gc(ffi.new(f"{element}[]", items), lambda _, parts=items: None)


def strings(texts: list[str]) -> Any:
    return array("char *", [ffi.new("char[]", text.encode()) for text in texts])


def create(kind: str, device: Any, /, **fields: Any) -> Any:
    """Calls `vkCreate<kind>` with a `Vk<kind>CreateInfo` of these fields, and gives the handle."""
    handle = ffi.new(f"Vk{kind} *")
    info = new(f"Vk{kind}CreateInfo", **fields)
    check(getattr(vk, f"vkCreate{kind}")(device, info, NULL, handle))
    return handle[0]


def listing(function: Any, element: str, *arguments: Any) -> Any:
    """The array from a function that is called once for the count and once for the items."""
    count = ffi.new("uint32_t *")
    check(function(*arguments, count, NULL) or 0)
    items = ffi.new(f"{element}[]", count[0])
    check(function(*arguments, count, items) or 0)
    return items


def extension_names(function: Any, *arguments: Any) -> frozenset[str]:
    found = listing(function, "VkExtensionProperties", *arguments)
    return frozenset(ffi.string(item.extensionName).decode() for item in found)

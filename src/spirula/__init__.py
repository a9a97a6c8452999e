"""Spirula: a GPU compiler toolchain. Each name loads its module on first use."""

import importlib
from typing import TYPE_CHECKING, Any

from spirula.errors import CompileError, DeviceError, Error, FormatError

if TYPE_CHECKING:
    from spirula.language import *  # noqa: F403
    from spirula.library import random as random
    from spirula.runtime.devices import device as device
    from spirula.runtime.devices import devices as devices
    from spirula.runtime.kernel import Kernel as Kernel
    from spirula.runtime.kernel import from_source as from_source
    from spirula.runtime.kernel import kernel as kernel
    from spirula.runtime.module import Module as Module
    from spirula.runtime.module import load as load
    from spirula.runtime.profiling import profile as profile
    from spirula.runtime.resources import Image as Image
    from spirula.runtime.resources import Local as Local
    from spirula.runtime.resources import Sampler as Sampler

__all__ = ["CompileError", "DeviceError", "Error", "FormatError"]
__version__ = "0.1.0"

_PACKAGES = (
    "backends",
    "cli",
    "frontends",
    "ir",
    "language",
    "library",
    "passes",
    "runtime",
    "targets",
)
_SUBMODULES = {"spirv": "spirv", "random": "library.random"}
_HOMES = {
    **dict.fromkeys(("device", "devices"), "runtime.devices"),
    **dict.fromkeys(("Kernel", "from_source", "kernel"), "runtime.kernel"),
    **dict.fromkeys(("Module", "load"), "runtime.module"),
    **dict.fromkeys(("Image", "Local", "Sampler"), "runtime.resources"),
    "profile": "runtime.profiling",
}


def _import(name: str) -> Any:
    return importlib.import_module(f"{__name__}.{name}")


if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name in _SUBMODULES:
            value = _import(_SUBMODULES[name])
        elif name in _HOMES:
            value = getattr(_import(_HOMES[name]), name)
        elif (
            name not in _PACKAGES
            and not name.startswith("_")
            and name in _import("language").__all__
        ):
            value = getattr(_import("language"), name)
        else:
            raise AttributeError(f"module 'spirula' has no attribute {name!r}")
        globals()[name] = value
        return value


def __dir__() -> list[str]:
    return sorted({*__all__, *_SUBMODULES, *_HOMES, *_import("language").__all__})

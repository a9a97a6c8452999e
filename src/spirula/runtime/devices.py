"""Finds devices by name, and chooses the default.

The package of each kind has `count() -> int` and `create(index) -> Device`. `count` raises a
`DeviceError` that says what to install when there is no such device. Number 0 is the best of its
kind, and is named without its number.
"""

from __future__ import annotations

import atexit
import importlib
import os
import sys
import threading
from collections.abc import Iterator
from types import ModuleType
from typing import Any, cast

from spirula.errors import DeviceError
from spirula.runtime.device import Device
from spirula.runtime.warming import warming

_KINDS = ("vulkan", "cuda", "cpu", "python")

_lock = threading.RLock()
# By every name that has been asked for. The empty name is the best device.
_opened: dict[str, Device] = {}


def _package(kind: str) -> ModuleType:
    return importlib.import_module(f"spirula.runtime.{kind}")


def _count(kind: str) -> int:
    try:
        return int(_package(kind).count())
    except DeviceError:
        return 0


def _best() -> Device:
    with warming("vulkan"):
        name = "vulkan" if _count("vulkan") and _package("vulkan").has_gpu() else None
    return device(name or ("cuda" if _count("cuda") else "cpu"))


def _open(name: str) -> Device:
    if not name:
        return _best()
    kind, colon, number = name.partition(":")
    if kind not in _KINDS or (colon and not (number.isascii() and number.isdigit())):
        raise DeviceError(
            f"there is no device {name!r}: the names are {', '.join(_KINDS)}, "
            "with a number where there are several (vulkan:1)"
        )
    index = int(number or 0)
    own_name = f"{kind}:{index}" if index else kind
    if name != own_name:
        return device(own_name)
    with warming(kind):
        count = _package(kind).count()
        if index >= count:
            raise DeviceError(f"there is no device {name!r}: the last is {kind}:{count - 1}")
        made: Device = _package(kind).create(index)
    made.name = name
    return made


def device(name: str | Device | None = None) -> Device:
    """The device with this name: "cpu", "vulkan", "vulkan:1", "cuda" or "python".

    With no name it is the default: `SPIRULA_DEVICE`, else the best real GPU, else "cpu".
    """
    if isinstance(name, Device):
        return name
    if name is None:
        name = os.environ.get("SPIRULA_DEVICE", "")
    elif not isinstance(name, str):
        raise TypeError(f"device must be a device or its name, not {type(name).__name__}")
    if name not in _opened:
        with _lock:
            if name not in _opened:
                _opened[name] = _open(name)
    return _opened[name]


def _names() -> Iterator[str]:
    for kind in _KINDS:
        yield from (f"{kind}:{index}" for index in range(_count(kind)))


def devices() -> list[Device]:
    """Every device that can be used here."""
    return [device(name) for name in _names()]


class _Forked:
    """Stands for a GPU's lock in a forked process, where its driver does not work."""

    def __enter__(self) -> None:
        raise DeviceError(
            "a GPU that was opened before a fork cannot be used after it. Start the processes "
            "with multiprocessing.get_context('spawn'), or open the device only in them."
        )

    def __exit__(self, *error: object) -> None:
        """Never reached."""


def _after_fork() -> None:
    global _lock
    _lock = threading.RLock()
    for found in _opened.values():
        found.lock = threading.RLock() if found.is_host else cast(Any, _Forked())


@atexit.register
def _finish() -> None:
    """Ends the work in flight before its memory goes, and shows a fault that no one waited for."""
    for found in set(_opened.values()):
        if not isinstance(found.lock, _Forked):
            try:
                found.synchronize()
            except Exception as error:
                print(f"spirula: at exit: {type(error).__name__}: {error}", file=sys.stderr)


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_after_fork)

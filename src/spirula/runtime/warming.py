"""Imports the compiler while a GPU's driver starts, which takes longer and needs no Python."""

from __future__ import annotations

import importlib
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

# What nearly every kernel needs, in the order of its use.
_FRONT_END = ("runtime.kernel", "frontends.python.kernel")
_PASSES = (
    "ranges.analysis", "ranges.narrow", "ownership", "accumulators", "grid", "checks", "dead_code",
)  # fmt: skip
_BACK_ENDS = {
    "vulkan": ("targets.vulkan", "passes.vulkan.fuse", "passes.vulkan.exits"),
    "cuda": ("targets.ptx",),
}


def _warm(kind: str, opened: threading.Event) -> None:
    names = [*_FRONT_END, *(f"passes.{name}" for name in _PASSES), *_BACK_ENDS[kind]]
    # Whatever fails here fails again where it is needed, and is reported there.
    with suppress(Exception):
        for name in names:
            importlib.import_module(f"spirula.{name}")
            if opened.is_set():
                return
        if os.environ.get("SPIRULA_CACHE") != "0":
            from spirula.runtime import cache

            cache.folder()
            cache.installation()


@contextmanager
def warming(kind: str) -> Iterator[None]:
    """Wraps the opening of a device of this kind. No thread outlives it."""
    if kind not in _BACK_ENDS:
        yield
        return
    opened = threading.Event()
    thread = threading.Thread(target=_warm, args=(kind, opened), name="spirula-imports")
    thread.start()
    try:
        yield
    finally:
        opened.set()
        thread.join()

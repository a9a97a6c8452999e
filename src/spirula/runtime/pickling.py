"""Pickles a kernel that another process could not import: by value, with its source text.

A kernel is compiled from source, and a notebook's cells or `from_source`'s text are in no file.
"""

from __future__ import annotations

import io
import linecache
import marshal
import pickle
from functools import lru_cache
from types import CodeType
from typing import Any

import cloudpickle

from spirula.frontends.python.signature import KernelOptions
from spirula.runtime.kernel import Kernel


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Notes the source of each function that it pickles by value."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.sources: dict[str, list[str]] = {}

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CodeType):
            self.sources[value.co_filename] = linecache.getlines(value.co_filename)
            # cloudpickle would leave out the file's name, by which the source is found.
            return marshal.loads, (marshal.dumps(value),)
        return super().reducer_override(value)


def reduce_kernel(kernel: Kernel) -> tuple[Any, ...]:
    file = io.BytesIO()
    pickler = _Pickler(file)
    pickler.dump(kernel.function)
    sources = tuple((name, "".join(lines)) for name, lines in pickler.sources.items())
    return _rebuild, (file.getvalue(), sources, kernel.options)


# A worker gets the same kernel with each of its tasks, and should compile it once.
@lru_cache(maxsize=32)
def _rebuild(
    function: bytes, sources: tuple[tuple[str, str], ...], options: KernelOptions
) -> Kernel:
    for name, text in sources:
        # With no time of modification, `linecache` never replaces the entry from the disk.
        linecache.cache[name] = len(text), None, io.StringIO(text).readlines(), name
    return Kernel(pickle.loads(function), options)

"""The disk cache of compiled programs.

An entry is a checksum, a line of JSON and the code. It is written under another name and renamed,
so that readers see all of it or none. Every failure is a miss: the cache only ever costs time.

An entry's name is the hash of all that decides its contents, and a number for each variant. When
the folder outgrows its bound, the entries that were used longest ago go.
"""

from __future__ import annotations

import json
import os
import re
import stat
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from hashlib import blake2b
from itertools import count
from typing import Any

import numpy as np

from spirula.errors import Location
from spirula.ir import Site
from spirula.ir.interface import Argument, Interface, Options, Program

MOST_BYTES = 256 << 20
MOST_VARIANTS = 32
_DIGEST_BYTES = 20
_BLOCK_BYTES = 4096
_ENTRY_NAME = rf"[0-9a-f]{{{2 * _DIGEST_BYTES}}}-\d+\.spirula(\.\d+-\d+)?"
# The folder is measured about once for each sixteenth of its bound that is written.
_TRIM_EVERY = MOST_BYTES // 16


def _digest(data: bytes) -> bytes:
    return blake2b(data, digest_size=_DIGEST_BYTES).digest()


def folder() -> str | None:
    """`SPIRULA_CACHE`, else the user's cache folder. None if the cache is off."""
    chosen = os.environ.get("SPIRULA_CACHE")
    if chosen:
        return None if chosen == "0" else os.path.expanduser(chosen)
    return _default_folder()


@cache
def _default_folder() -> str:
    import platformdirs

    return platformdirs.user_cache_dir("spirula", appauthor=False)


def _sources(directory: str) -> Iterator[tuple[str, int, int]]:
    for entry in os.scandir(directory):
        if entry.name.endswith(".py"):
            status = entry.stat()
            yield entry.name, status.st_size, status.st_mtime_ns
        elif entry.is_dir() and entry.name != "__pycache__":
            yield from _sources(entry.path)


@cache
def installation() -> bytes:
    """Stands for this installation, so that no edit or upgrade ever meets a stale entry."""
    package = os.path.dirname(os.path.dirname(__file__))
    return _digest(repr((sorted(_sources(package)), np.__version__, sys.version)).encode())


def _encode(program: Program) -> bytes:
    header = json.dumps([program.interfaces, dict(program.extra)]).encode()
    return b"\n".join([header, program.code])


def _tuples(data: Any) -> Any:
    return tuple(map(_tuples, data)) if isinstance(data, list) else data


def _interface(fields: list[Any]) -> Interface:
    plain = Interface(*_tuples(fields))
    return plain._replace(
        arguments=tuple(map(Argument._make, plain.arguments)),
        sites=tuple(
            Site(kind, text, dtypes, place and Location._make(place))
            for kind, text, dtypes, place in plain.sites
        ),
    )


def _decode(payload: bytes) -> Program:
    header, _, code = payload.partition(b"\n")
    interfaces, extra = json.loads(header)
    return Program(code, tuple(map(_interface, interfaces)), extra)


def _is_private(status: os.stat_result) -> bool:
    """An entry holds code that will run, so one that another user could have written is ignored."""
    if sys.platform == "win32":
        return True
    return status.st_uid == os.geteuid() and not status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)


class Shelf:
    """The cached variants of one compilation."""

    def __init__(self, directory: str, key: bytes) -> None:
        self._directory = directory
        self._key = key
        self._free = 0  # The first number that `find` saw no sound entry for.

    def _path(self, number: int) -> str:
        return os.path.join(self._directory, f"{self._key.hex()}-{number}.spirula")

    def _read(self, number: int) -> Program | None:
        try:
            with open(self._path(number), "rb") as file:
                data = file.read() if _is_private(os.fstat(file.fileno())) else b""
        except OSError:
            return None
        checksum, payload = data[:_DIGEST_BYTES], data[_DIGEST_BYTES:]
        return _decode(payload) if checksum == _digest(self._key + payload) else None

    def find(self, fits: Callable[[Program], bool]) -> Program | None:
        for self._free in count():
            program = self._read(self._free)
            if program is None:
                break
            if fits(program):
                with suppress(OSError):
                    os.utime(self._path(self._free))
                return program
        return None

    def add(self, program: Program) -> None:
        """Keeps a program that `find` has just missed."""
        payload = _encode(program)
        checksum = _digest(self._key + payload)
        path = self._path(min(self._free, MOST_VARIANTS - 1))
        partial = f"{path}.{os.getpid()}-{threading.get_ident()}"
        try:
            with open(partial, "xb", opener=self._create) as file:
                file.write(checksum + payload)
            os.replace(partial, path)
        except OSError:
            with suppress(OSError):
                os.unlink(partial)
        # The checksum serves as a random number, so that processes need share no count.
        if int.from_bytes(checksum[:4], "little") % _TRIM_EVERY < len(payload) + _BLOCK_BYTES:
            trim(self._directory, MOST_BYTES)

    def _create(self, path: str, flags: int) -> int:
        try:
            return os.open(path, flags, 0o600)
        except FileNotFoundError:
            os.makedirs(self._directory, 0o700, exist_ok=True)
            return os.open(path, flags, 0o600)


def shelf(key: str | None, options: Options, driver: str) -> Shelf | None:
    """Where the IR that `key` stands for is kept once compiled. None if it is not."""
    directory = folder()
    if key is None or directory is None:
        return None
    features = options.limits.features
    limits = options.limits._replace(features=None), features and sorted(features)
    described = key, options._replace(limits=None), limits, driver  # type: ignore[arg-type]
    return Shelf(directory, _digest(installation() + ascii(described).encode()))


def _entries(directory: str | None) -> list[tuple[float, int, str]]:
    """The time of last use, size and path of each entry. The folder may hold other files too."""
    found = []
    with suppress(OSError):
        for entry in os.scandir(directory) if directory else ():
            if re.fullmatch(_ENTRY_NAME, entry.name):
                with suppress(OSError):
                    found.append((entry.stat().st_mtime, entry.stat().st_size, entry.path))
    return found


def trim(directory: str | None, most_bytes: int) -> int:
    """Removes the oldest entries until the rest fit, and gives their number."""
    kept = removed = 0
    for _, size, path in sorted(_entries(directory), reverse=True):
        kept += max(size, _BLOCK_BYTES)
        if kept > most_bytes:
            with suppress(OSError):
                os.unlink(path)
                removed += 1
    return removed


def clear() -> int:
    """Removes every entry, and gives their number."""
    return trim(folder(), 0)


def summary() -> dict[str, Any]:
    sizes = [size for _, size, _ in _entries(folder())]
    return {
        "folder": folder() or "(off)",
        "entries": len(sizes),
        "bytes": sum(sizes),
        "limit": MOST_BYTES,
    }

"""Turns what kernels wrote to the report buffer into printed text and exceptions."""

from __future__ import annotations

import builtins
import sys
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from spirula.ir import Site
from spirula.ir.interface import (
    REPORT_CURSOR,
    REPORT_FAULT,
    REPORT_LOG,
    REPORT_LOG_WORDS,
    REPORT_VALUES,
    site_code,
)

_code = lru_cache(maxsize=4096)(site_code)


def _values(site: Site, words: Sequence[int]) -> list[Any]:
    return [
        np.frombuffer(word.to_bytes(8, "little"), dtype, 1)[0]
        for word, dtype in zip(words, site.dtypes, strict=False)
    ]


class _Shown:
    """Formats a NumPy scalar as `print` does. Its own `format` shows a float32 as a float64."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def __format__(self, specification: str) -> str:
        return format(self.value, specification) if specification else str(self.value)

    def __str__(self) -> str:
        return str(self.value)

    def __repr__(self) -> str:
        return repr(self.value)


def _text(site: Site, words: Sequence[int]) -> str:
    values = _values(site, words)
    if site.kind == "printf":
        from spirula.runtime.printf import format_c

        return format_c(site.text, values)
    return site.text.format(*map(_Shown, values))


def _show_log(log: list[int], wanted: int, sites: dict[int, Site]) -> None:
    """The log ends at the first record that did not fit, where it is still zero."""
    position, texts = 0, []
    while position < len(log) and (site := sites.get(log[position])):
        end = position + 1 + len(site.dtypes)
        texts.append(_text(site, log[position + 1 : end]))
        position = end
    print("".join(texts), end="")
    if position < wanted:
        print(
            f"spirula: only the first {len(texts):,} prints since the last wait were kept",
            file=sys.stderr,
        )


def deliver(report: memoryview, known: Iterable[Site]) -> None:
    """Empties the buffer, prints its log, and raises its fault if it has one."""
    words = np.frombuffer(report, np.uint64)
    wanted = int(words[REPORT_CURSOR // 8]) & 0xFFFFFFFF
    used = words[: REPORT_LOG // 8 + min(wanted, REPORT_LOG_WORDS)]
    contents = used.tolist()
    used[:] = 0
    sites = {_code(site): site for site in known}
    _show_log(contents[REPORT_LOG // 8 :], wanted, sites)
    code, *values = contents[REPORT_FAULT // 8 : REPORT_FAULT // 8 + 1 + REPORT_VALUES]
    if code:
        site = sites[code]
        message = _text(site, values)
        if site.location:
            message = f"{site.location}: {message}{site.location.excerpt()}"
        raise getattr(builtins, site.kind)(message)

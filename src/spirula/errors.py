"""Spirula's exceptions, and the source locations that they point at."""

from __future__ import annotations

import linecache
from typing import NamedTuple


class Location(NamedTuple):
    """A place in a source file. Lines and columns count from 1; column 0 means unknown."""

    file: str
    line: int
    column: int = 0
    width: int = 1

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"

    def excerpt(self) -> str:
        """The source line with a caret under this place, or nothing if the file is unavailable."""
        line = linecache.getline(self.file, self.line).rstrip()
        text = line.lstrip()
        if not text:
            return ""
        offset = self.column - 1 - (len(line) - len(text))
        if not 0 <= offset < len(text):
            return f"\n    {text}"
        return (
            f"\n    {text}\n    {' ' * offset}{'^' * max(1, min(self.width, len(text) - offset))}"
        )


class Error(Exception):
    """The base of Spirula's own exceptions."""


class CompileError(Error):
    """A program that cannot be compiled. `hint` says what to write instead."""

    def __init__(self, message: str, location: Location | None = None, hint: str = "") -> None:
        super().__init__(message, location, hint)
        self.message = message
        self.location = location
        self.hint = hint

    def __str__(self) -> str:
        text = self.message
        if self.location:
            text = f"{self.location}: {text}{self.location.excerpt()}"
        return f"{text}\n{self.hint}" if self.hint else text


class FormatError(Error):
    """Malformed input, with the line (text) or word offset (binary) of the fault."""

    def __init__(self, message: str, line: int | None = None, word: int | None = None) -> None:
        super().__init__(message, line, word)
        self.message = message
        self.line = line
        self.word = word

    def __str__(self) -> str:
        if self.line is not None:
            return f"line {self.line}: {self.message}"
        return self.message if self.word is None else f"word {self.word}: {self.message}"


class DeviceError(Error):
    """A device that is missing, lacks a feature or has failed."""

"""Reads as much of an Itanium-mangled name as a built-in function needs."""

from __future__ import annotations

import re

_PREFIX = re.compile(r"P|R|Dv\d+_|U7_Atomic|(?:U(?:3AS\d|\d+CL[a-z]+?(?:al|nt|ic|te))|[rVK])+")
_BASE = re.compile(r"Dh|DF16[_b]|[a-z]|([ST])([0-9A-Z]*)_|(\d+)")


def demangle(symbol: str) -> tuple[str, list[str]] | None:
    """A free function's name, and for each parameter the type at its heart.

    That is a code such as "j" for an `unsigned`, or a name such as "ocl_sampler", whatever vectors,
    pointers and qualifiers surround it. The list ends early at anything more elaborate.
    """
    found = re.match(r"_Z(\d+)", symbol)
    if not found:
        return None
    end = found.end() + int(found[1])
    name, rest = symbol[found.end() : end], symbol[end:]
    if not rest.startswith("I"):
        return name, _types(rest, [], [])[0]
    substitutions = [name]
    arguments, rest = _types(rest[1:], substitutions, [])
    # A template's name has its result's type before those of its parameters.
    return name, _types(rest[1:], substitutions, arguments)[0][1:] if rest[:1] == "E" else []


def _types(text: str, substitutions: list[str], arguments: list[str]) -> tuple[list[str], str]:
    found: list[str] = []
    position = 0
    while True:
        wrappers = 0
        while prefix := _PREFIX.match(text, position):
            position, wrappers = prefix.end(), wrappers + 1
        base = _BASE.match(text, position)
        if not base:
            return found, text[position:]
        (sigil, number, length), position, heart = base.groups(), base.end(), base[0]
        if length:
            heart = text[position : position + int(length)]
            position += int(length)
        elif sigil:
            index = int(number, 36) + 1 if number else 0
            heart = "".join((substitutions if sigil == "S" else arguments)[index : index + 1])
        substitutions += [heart] * (wrappers + bool(length or sigil == "T"))
        found.append(heart)

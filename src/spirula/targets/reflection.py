"""Describes a compiled program as JSON data: all that another host needs to launch it."""

from __future__ import annotations

from typing import Any

from spirula.ir import interface as layout
from spirula.ir.interface import Argument, Interface, Program, site_code

_TYPES = {
    "?": "bool", "B": "int8", "H": "int16", "I": "int32", "Q": "int64",
    "e": "float16", "f": "float32", "d": "float64",
}  # fmt: skip


def reflect(program: Program) -> dict[str, Any]:
    return {"entry_points": [_entry_point(interface) for interface in program.interfaces]}


def _argument(argument: Argument) -> dict[str, Any]:
    is_pointer = argument.access or argument.source.endswith(".address")
    return {
        "name": argument.name,
        "offset": argument.offset,
        "size": argument.size,
        "type": "pointer" if is_pointer else _TYPES.get(argument.format, "bytes"),
        "value": argument.source,
        **({"access": argument.access} if argument.access else {}),
    }


def _entry_point(interface: Interface) -> dict[str, Any]:
    in_buffer = interface.home == "buffer"
    buffer = {"name": "arguments", "set": 0, "binding": 0, "kind": "storage_buffer"}
    entry = {
        "name": interface.name,
        "stage": interface.stage,
        "group": interface.group and list(interface.group),
        "arguments": [_argument(argument) for argument in interface.arguments],
        "resources": [buffer] if in_buffer else [],
        "inputs": [],
        "outputs": [],
        "arguments_in": "buffer" if in_buffer else "push_constants",
        "arguments_size": interface.size,
        "groups": list(interface.groups),
        "x_axis": max(interface.rank - 1, 0),
    }
    if interface.sites:
        sites = [
            {
                "code": site_code(s),
                "kind": s.kind,
                "text": s.text,
                "types": list(s.dtypes),
                "at": s.location and str(s.location),
            }
            for s in interface.sites
        ]
        entry["report"] = {"size": layout.REPORT_BYTES, "sites": sites}
    return entry

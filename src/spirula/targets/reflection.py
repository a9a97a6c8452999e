"""Describes a compiled program as JSON data: all that another host needs to launch it."""

from __future__ import annotations

import json
from typing import Any

from spirula import spirv
from spirula.errors import FormatError
from spirula.ir import interface as layout
from spirula.ir.interface import Argument, Interface, Program, site_code
from spirula.spirv.tables import op

_MARK = "spirula.reflect:"
_PIECE = 100_000  # Characters that are sure to fit one instruction.
_PREAMBLE = (
    op.Capability, op.Extension, op.ExtInstImport, op.MemoryModel, op.EntryPoint,
    op.ExecutionMode, op.ExecutionModeId,
)  # fmt: skip
_TYPES = {
    "?": "bool", "B": "int8", "H": "int16", "I": "int32", "Q": "int64",
    "e": "float16", "f": "float32", "d": "float64",
}  # fmt: skip


def reflect(program: Program) -> dict[str, Any]:
    entries = [_entry_point(interface) for interface in program.interfaces]
    for entry in entries:
        entry["resources"] += program.extra.get("resources", {}).get(entry["name"], ())
    variables = {k: program.extra[k] for k in ("variables", "relocations") if k in program.extra}
    return {"entry_points": entries, **variables, **program.extra.get("reflection", {})}


def with_description(program: Program) -> bytes:
    """A program's SPIR-V, with its description among the debug instructions."""
    text = json.dumps(reflect(program), separators=(",", ":"))
    pieces = (text[start : start + _PIECE] for start in range(0, len(text), _PIECE))
    notes = "".join(f"OpSourceExtension {json.dumps(_MARK + piece)}\n" for piece in pieces)
    module = spirv.decode(program.code)
    at = next(k for k, found in enumerate(module.instructions) if found.opcode not in _PREAMBLE)
    module.instructions[at:at] = spirv.parse(notes).instructions
    return spirv.encode(module)


def reflect_spirv(code: bytes) -> dict[str, Any]:
    """What the module itself says, and the meaning of the arguments if Spirula compiled it."""
    module = spirv.decode(code)
    found = spirv.reflect(module)
    notes = (i.operands[0] for i in module.instructions if i.opcode == op.SourceExtension)
    if text := "".join(note.removeprefix(_MARK) for note in notes if note.startswith(_MARK)):
        try:
            ours: dict[str, Any] = json.loads(text)
            pairs = zip(found["entry_points"], ours["entry_points"], strict=True)
            return found | ours | {"entry_points": [own | noted for own, noted in pairs]}
        except (ValueError, TypeError, KeyError, RecursionError) as error:
            raise FormatError(f"the module's description is damaged: {error}") from None
    return found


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
    entry: dict[str, Any] = {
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

"""Reads the library's common routines as IR, which is ten times as fast as translating them.

scripts/precompile_library.py writes the file. After a header, each line has the keys that it
serves, a `|`, and one function: its parameters' types and its steps, parted by `;`. The steps:

| Step | Meaning |
|---|---|
| `FMul f32 1: 4 f32=3f000000` | An instruction: opcode, type, flags, operands |
| `If i32,f32 0: 7` | A construct, with the types of its results |
| `{`, `}` | The start and the end of one of its regions |
| `Exit void 0: 9 @0` | An instruction whose immediate is the enclosing construct at this depth |

Values are numbered as they become visible. A constant is its type and its bits.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import cache

import spirula.library
from spirula import ir
from spirula.ir import cl, op
from spirula.ir.effects import CONSTRUCTS
from spirula.passes.builtin.link import Routine

PATH = os.path.join(os.path.dirname(spirula.library.__file__), "precompiled.txt")

_TYPES = {repr(t): t for t in (ir.void, ir.boolean, ir.i32, ir.i64, ir.f32, ir.f64)}


def key(routine: Routine, types: tuple[ir.Type, ...], fused: bool, hardware: bool) -> str:
    path, unsigned = routine
    traits = "+unsigned" * unsigned + "+fused" * fused + "+hardware" * hardware
    return f"{path}({','.join(map(repr, types))}){traits}"


@cache
def _text() -> bytes:
    with open(PATH, "rb") as file:
        return file.read()


def read(wanted: str) -> ir.Function | None:
    """The routine with this `key`, if the file has it."""
    text = _text()
    found = text.find(f" {wanted} ".encode())
    if found < 0:
        return None
    line = text[text.index(b"|", found) + 1 : text.index(b"\n", found)].decode()
    return parse(wanted[wanted.index(".") + 1 : wanted.index("(")], line)


class _Values(dict[str, ir.Value]):
    """By number. Constants join when they are first asked for."""

    count = 0

    def define(self, values: Iterable[ir.Value]) -> None:
        for value in values:
            self[str(self.count)] = value
            self.count += 1

    def __missing__(self, text: str) -> ir.Value:
        type, bits = text.split("=")
        self[text] = ir.from_bits(_TYPES[type], int(bits, 16))
        return self[text]


def _types(text: str) -> list[ir.Type]:
    return [_TYPES[name] for name in text.split(",") if name != "void"]


def parse(name: str, line: str) -> ir.Function:
    signature, *steps = line.split(";")
    function = ir.Function(name, [ir.Parameter(type) for type in _types(signature)])
    function.blocks.append(ir.Block())
    values = _Values()
    values.define(function.parameters)
    blocks = [function.body]
    constructs: list[ir.Construct] = []
    find = values.__getitem__
    for step in steps:
        head, _, operands = step.partition(":")
        if step == "{":
            construct = blocks[-1].instructions[-1]
            assert isinstance(construct, ir.Construct)
            carried = construct.operands if construct.opcode == op.Loop else ()
            blocks.append(ir.Block([ir.Parameter(value.type) for value in carried]))
            construct.regions.append(blocks[-1])
            constructs.append(construct)
            values.define(blocks[-1].parameters)
        elif step == "}":
            del blocks[-1], constructs[-1]
        else:
            opcode, types, flags = _head(head)
            if types and opcode not in CONSTRUCTS:
                made = ir.Instruction(
                    opcode, types[0], tuple(map(find, operands.split())), (), flags
                )
                values.define((made,))
            else:
                made = _control(head, operands.split(), values, constructs)
            blocks[-1].instructions.append(made)
    returned = next(i for i in function.instructions() if i.opcode == op.ReturnValue)
    function.result = returned.operands[0].type
    return function


@cache
def _head(text: str) -> tuple[int, list[ir.Type], int]:
    name, types, flags = text.split()
    opcode = getattr(cl, name[3:]) if name.startswith("cl.") else getattr(op, name)
    return opcode, _types(types), int(flags)


def _control(
    head: str, words: list[str], values: _Values, constructs: list[ir.Construct]
) -> ir.Instruction:
    """A step that gives no value of its own: a construct, an exit or a return."""
    opcode, types, _ = _head(head)
    immediates = (constructs[int(words.pop()[1:])],) if opcode in (op.Exit, op.Continue) else ()
    operands = tuple([values[word] for word in words])
    if opcode not in CONSTRUCTS:
        return ir.Instruction(opcode, ir.void, operands, immediates)
    construct = ir.Construct(opcode, operands)
    construct.results = [ir.Parameter(type) for type in types]
    values.define(construct.results)
    return construct

"""`spirula as` and `spirula dis`."""

from __future__ import annotations

import argparse

from spirula import spirv
from spirula.cli import files


def assemble(arguments: argparse.Namespace) -> None:
    with files.blaming(arguments.input):
        code = spirv.assemble(files.read(arguments.input))
    files.write(arguments.output, code, text=False)


def disassemble(arguments: argparse.Namespace) -> None:
    with files.blaming(arguments.input):
        text = spirv.disassemble(files.read(arguments.input))
    files.write(arguments.output, text.encode(errors="surrogateescape"), text=True)

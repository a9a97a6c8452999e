"""The `spirula` command. Its status is 0, 1 for bad input, or 2 for wrong usage."""

from __future__ import annotations

import argparse
import importlib
import os
import sys
from collections.abc import Sequence

from spirula import __version__
from spirula.errors import Error

_INPUT = "a file of LLVM IR, SPIR-V, OpenCL C or GLSL; FILE.py:KERNEL; or - for standard input"
_TARGETS = "vulkan, vulkan1.2, opencl, llvm, ptx, sm_90, gfx1100, ..."


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive number")
    return int(text)


def _compile_options() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(add_help=False)
    add = parser.add_argument
    add("inputs", nargs="+", metavar="INPUT", help=_INPUT)
    add("--entry", metavar="NAME", help="keep only this entry point")
    add("--arguments", choices=("push", "buffer"), help="where Vulkan's argument struct lies")
    add(
        "-I", dest="include_dirs", action="append", default=[], metavar="DIR", help="include folder"
    )
    add("-D", dest="defines", action="append", default=[], metavar="NAME[=VALUE]", help="macro")
    add = parser.add_argument_group("AMD targets").add_argument
    add("--wave", type=int, choices=(32, 64), help="lanes in a wave")
    add("--robust", action="store_true", default=None, help="bound every buffer access")
    add("--state", metavar="FILE.json", help="vertex formats, colour formats and patch size")
    add("--keep-ir", metavar="DIR", help="keep the LLVM IR from before and after optimisation")
    return parser


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("spirula", description="A GPU compiler toolchain.")
    parser.add_argument("--version", action="version", version=f"spirula {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    compiling = _compile_options()

    def command(
        name: str, handler: str, summary: str, *parents: argparse.ArgumentParser
    ) -> argparse.ArgumentParser:
        made = commands.add_parser(name, help=summary, description=summary, parents=parents)
        made.set_defaults(handler=handler)
        return made

    made = command("compile", "compiling.compile_inputs", "compile for a target", compiling)
    made.add_argument("--target", required=True, help=_TARGETS)
    made.add_argument("-S", dest="text", action="store_true", help="write text")
    output = made.add_mutually_exclusive_group()
    output.add_argument("-o", dest="output", metavar="OUT", help="default: standard output")
    output.add_argument("--out-dir", metavar="DIR", help="compile each input alone, into DIR")
    made.add_argument("-j", "--jobs", type=_positive, default=1, help="processes for --out-dir")

    for name, handler, summary in (
        ("as", "formats.assemble", "assemble SPIR-V"),
        ("dis", "formats.disassemble", "disassemble SPIR-V"),
    ):
        made = command(name, handler, summary)
        made.add_argument("input", metavar="IN", help="a file, or - for standard input")
        made.add_argument("-o", dest="output", metavar="OUT", help="default: standard output")

    made = command("reflect", "reports.reflect", "describe entry points as JSON", compiling)
    made.add_argument("--target", help="the target whose layout to give; default: vulkan")

    made = command("stats", "reports.stats", "show registers and occupancy on AMD chips", compiling)
    made.add_argument(
        "--target", required=True, action="append", help="gfx1100, ...; may be repeated"
    )
    made.add_argument("--json", action="store_true", help="print JSON")

    made = command("devices", "reports.devices", "list the devices")
    made.add_argument("--json", action="store_true", help="print JSON")

    made = command("cache", "reports.cache", "show the disk cache")
    made.add_argument("--clear", action="store_true", help="empty it")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    file, name = arguments.handler.split(".")
    try:
        getattr(importlib.import_module(f"{__name__}.{file}"), name)(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        # Python flushes again as it exits, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (Error, OSError) as error:
        from spirula.cli.files import describe

        print(f"spirula: error: {describe(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0

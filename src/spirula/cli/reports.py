"""The commands that print JSON or a table."""

from __future__ import annotations

import argparse
import json
from collections.abc import Iterable, Sequence
from typing import Any

import spirula
from spirula.cli import files
from spirula.errors import Error

_STATISTICS = (
    "name",
    "stage",
    "target",
    "vgprs",
    "sgprs",
    "lds",
    "scratch",
    "code_size",
    "occupancy",
)


def _print_json(data: Any) -> None:
    print(json.dumps(data, indent=2))


def _print_table(columns: Sequence[str], rows: Iterable[dict[str, Any]]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    def cell(value: Any) -> Text:
        # Names come from the user's code, and must not be read as markup or terminal controls.
        text = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(value))
        return Text(text, justify="right" if type(value) is int else "left", overflow="fold")

    table = Table(*columns, box=None)
    for row in rows:
        table.add_row(*(cell(row[column]) for column in columns))
    console = Console()
    if not console.is_terminal:
        console.width = 1000
    console.print(table)


def reflect(arguments: argparse.Namespace) -> None:
    options = files.target_options(arguments)
    with files.blaming(*arguments.inputs):
        _print_json(files.load(arguments.inputs, arguments).reflect(arguments.target, **options))


def stats(arguments: argparse.Namespace) -> None:
    from spirula.targets.amdgpu import statistics

    chips = [chip for listed in arguments.target for chip in listed.split(",")]
    if others := [chip for chip in chips if not chip.startswith("gfx")]:
        raise Error(f"statistics are for AMD targets such as gfx1100, not {others[0]!r}")
    options = files.target_options(arguments)
    with files.blaming(*arguments.inputs):
        module = files.load(arguments.inputs, arguments)
        rows = [
            {**row, "target": chip}
            for chip in chips
            for row in statistics(module.build(chip, **options))
        ]
    if arguments.json:
        _print_json(rows)
    else:
        _print_table(_STATISTICS, sorted(rows, key=lambda row: row["name"]))


def devices(arguments: argparse.Namespace) -> None:
    rows = [device.details() for device in spirula.devices()]
    if arguments.json:
        _print_json(rows)
    else:
        _print_table(("name", "description", "gpu", "driver"), rows)


def cache(arguments: argparse.Namespace) -> None:
    from spirula.runtime import cache

    if arguments.clear:
        cache.clear()
    summary = cache.summary()
    _print_table(list(summary), [summary])

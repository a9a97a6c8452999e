"""Runs a list of passes.

With `SPIRULA_VERIFY=1` the IR is verified after each, and with `SPIRULA_DUMP=1` it is printed.
"""

from __future__ import annotations

import importlib
import os
import sys
from collections.abc import Callable, Iterable
from functools import cache
from types import FunctionType

from spirula import ir
from spirula.ir.interface import Options

# A function of the module, or of the module and the options. As text, "file.function" names one in
# `spirula.passes`, which is then imported only if it runs.
Pass = Callable[[ir.Module], object] | Callable[[ir.Module, Options], object] | str


@cache
def _load(path: str) -> FunctionType:
    file, name = path.rsplit(".", 1)
    function: FunctionType = getattr(importlib.import_module(f"spirula.passes.{file}"), name)
    return function


def run(module: ir.Module, options: Options, passes: Iterable[Pass]) -> None:
    """Runs the passes in order. A generator of passes may look at the module between them."""
    debugging = os.environ.get("SPIRULA_VERIFY") or os.environ.get("SPIRULA_DUMP")
    if debugging:
        _inspect(module, "the step before")
    for entry in passes:
        function: Callable[..., object] = _load(entry) if isinstance(entry, str) else entry
        if function.__code__.co_argcount - len(function.__defaults__ or ()) == 1:
            function(module)
        else:
            function(module, options)
        if debugging:
            _inspect(module, function.__name__)


def _inspect(module: ir.Module, step: str) -> None:
    from spirula.ir.printer import to_text
    from spirula.ir.verifier import InvalidIR, verify

    if os.environ.get("SPIRULA_DUMP"):
        print(f"; after {step}\n{to_text(module)}", file=sys.stderr)
    try:
        verify(module)
    except InvalidIR as error:
        raise InvalidIR(f"after {step}: {error}") from None

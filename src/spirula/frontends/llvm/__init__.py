"""LLVM IR, as text or bitcode, into the IR.

LLVM itself parses, upgrades, verifies and links the input, in a worker process (`canonical`). The
rest reads the text that it prints, and so may assume that the module is well formed:

| Files | Job |
|---|---|
| `types`, `syntax`, `metadata` | Types, constants and metadata nodes |
| `symbols`, `notes` | Globals and function headers, and what OpenCL says about them |
| `reader`, `instructions` | Function bodies |
| `arithmetic`, `wide`, `memory` | Operations on types that the IR lacks, such as `i3` and `i128` |
| `calls`, `mangling`, `builtins/` | Calls of intrinsics and built-in functions |
| `handles`, `positions`, `resources` | What is known only once the whole module is read |

Functions come out flat. `spirula.frontends` describes the notes that they carry.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from spirula import ir


def translate(sources: Sequence[bytes]) -> ir.Module:
    """One module from the contents of `.ll` or `.bc` files, which are linked."""
    return prepare(sources)(None)


def prepare(sources: Sequence[bytes]) -> Callable[[str | None], ir.Module]:
    """Has LLVM read the files, and gives a function that translates them anew at each call.

    Given a kernel's name, it reads only what that kernel uses.
    """
    # The worker imports this package for `canonical` alone.
    from spirula.frontends.llvm.canonical import canonical_text
    from spirula.frontends.llvm.reader import read_module

    return partial(read_module, canonical_text(sources))

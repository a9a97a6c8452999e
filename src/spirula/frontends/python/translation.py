"""What translating a kernel gives: its module, and what each launch must look at again."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any, NamedTuple

from spirula import ir
from spirula.frontends.python.signature import Signature


class Capture(NamedTuple):
    """A value that a kernel took from outside: a global, a cell, an attribute, a helper's code.

    `access` is Python text that reads it anew, with `{}` for `holder`, such as `{}.get('N')`. It
    may raise if the value has been deleted.
    """

    name: str
    holder: Any
    access: str
    value: Any

    @property
    def place(self) -> Hashable:
        return id(self.holder), self.access

    def expression(self, holder: str) -> str:
        return self.access.replace("{}", holder, 1)

    def read(self) -> Any:
        return eval(self.expression("holder"), {"holder": self.holder})


class Translation(NamedTuple):
    """The module is right for a launch only while each of `watched` still `is` its `value`.

    `hidden` values are read at each launch and follow the arguments. The module was built for
    `signature`, which describes the arguments and then these. `key` is equal for equal modules, in
    any process.
    """

    module: ir.Module
    watched: tuple[Capture, ...]
    hidden: tuple[Capture, ...]
    signature: Signature
    key: str

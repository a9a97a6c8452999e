"""The `python` device, which compiles nothing: CPython runs the function for each work-item."""

from __future__ import annotations

import itertools
import platform
from collections.abc import Iterator
from functools import partial
from types import FunctionType
from typing import Any

import numpy as np

from spirula.errors import Location
from spirula.frontends.python.signature import KernelOptions
from spirula.ir.interface import Limits
from spirula.runtime.host import HostDevice
from spirula.runtime.python.groups import SUBGROUP_SIZE, Group, Index

_FAULTS = (IndexError, ZeroDivisionError, OverflowError, AssertionError)


class _DivisionWatch:
    """Takes NumPy's log of divisions by zero. Those of `//` and `%` raise, as on other devices."""

    def write(self, message: str) -> None:
        if message.rstrip().endswith(("floor_divide", "remainder", "divmod")):
            raise ZeroDivisionError("integer division or modulo by zero")


class PythonDevice(HostDevice):
    target = "python"

    def __init__(self) -> None:
        super().__init__()
        self.description = f"{platform.python_implementation()} {platform.python_version()}"
        self.driver = f"NumPy {np.__version__}"
        self.limits = Limits(subgroup_size=SUBGROUP_SIZE)

    def run(
        self,
        function: FunctionType,
        arguments: tuple[Any, ...],
        grid: tuple[int, ...],
        options: KernelOptions,
    ) -> None:
        """Runs the groups one after another. `arguments` has a value for each parameter."""
        code = function.__code__
        count = code.co_argcount
        keywords = dict(zip(code.co_varnames[count:], arguments[count:], strict=False))
        body = partial(function, *arguments[:count], **keywords)
        try:
            with np.errstate(all="ignore", divide="log", call=_DivisionWatch()):
                for indices in _groups(grid, options.group):
                    Group(body, indices, grid, options.group).run()
        except _FAULTS as fault:
            if place := _place(fault):
                fault.args = (f"{place}: {fault}{place.excerpt()}",)
            raise


def _groups(grid: tuple[int, ...], group: tuple[int, ...] | None) -> Iterator[list[Index]]:
    """The work-items of each group. With no `group`, each subgroup is one."""
    if group is None:
        indices = itertools.product(*map(range, grid))
        while batch := list(itertools.islice(indices, SUBGROUP_SIZE)):
            yield batch
        return
    for corner in itertools.product(*map(range, [0] * len(grid), grid, group)):
        spans = (range(start, start + n) for start, n in zip(corner, group, strict=True))
        yield list(itertools.product(*spans))


def _place(fault: BaseException) -> Location | None:
    """The innermost line of the user's own code in the traceback."""
    place, step = None, fault.__traceback__
    while step:
        package = step.tb_frame.f_globals.get("__name__", "").partition(".")[0]
        if package not in ("spirula", "numpy"):
            place = Location(step.tb_frame.f_code.co_filename, step.tb_lineno)
        step = step.tb_next
    return place


def count() -> int:
    return 1


def create(index: int) -> PythonDevice:
    return PythonDevice()

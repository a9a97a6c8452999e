"""The general path of a launch, for Python kernels and loaded modules alike.

It chooses or compiles the variant whose assumptions hold, evaluates that variant's host
expressions, cuts the grid into dispatches, and copies NumPy arguments in and out.
"""

from __future__ import annotations

import builtins
import math
import os
import struct
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from itertools import product
from types import CodeType
from typing import Any

import numpy as np

from spirula import ir, targets
from spirula.ir.interface import Argument, Interface, Options, Program
from spirula.runtime.arguments import check_group
from spirula.runtime.device import Device, Dispatch, Executable, Step
from spirula.runtime.placement import Placement

HOST_NAMES = {"__builtins__": builtins, "np": np, "math": math}
# Past half of this many, variants assume less. After all of them comes one that assumes nothing.
MOST_VARIANTS = 8
_MOST_KEPT = 64
MASKS = {code: (1 << 8 * struct.calcsize(code)) - 1 for code in "BHIQ"}
_NARROW_FLOATS = {"e": np.float16, "f": np.float32}


@lru_cache(maxsize=4096)
def _compiled(expression: str) -> CodeType:
    return compile(expression, "<host expression>", "eval")


class Scope:
    """The values of one launch, under the names that host expressions use."""

    def __init__(
        self,
        values: Sequence[Any],
        grid: tuple[int, int, int],
        group: tuple[int, int, int] | None,
        report: int = 0,
    ) -> None:
        self.names: dict[str, Any] = {f"a{k}": value for k, value in enumerate(values)}
        self.names.update(HOST_NAMES, grid=grid, group=group, base=(0, 0, 0), report=report)

    def evaluate(self, expression: str) -> Any:
        return eval(_compiled(expression), self.names)

    def satisfies(self, interface: Interface) -> bool:
        self.names["group"] = interface.group or self.names["group"]
        return all(map(self.evaluate, interface.assumptions))

    def field(self, argument: Argument) -> Any:
        value = self.evaluate(argument.source)
        if argument.format in MASKS:
            return int(value) & MASKS[argument.format]
        # `struct` refuses a float that is too large, where IEEE 754 gives infinity.
        narrow = _NARROW_FLOATS.get(argument.format)
        return narrow(value) if narrow else value


def _layout(interface: Interface) -> struct.Struct:
    codes, end = ["<"], 0
    for argument in interface.arguments:
        codes.append(f"{argument.offset - end}x{argument.format}")
        end = argument.offset + argument.size
    return struct.Struct(f"{''.join(codes)}{interface.size - end}x")


def _arrays_used(interface: Interface) -> Iterator[tuple[int, Argument]]:
    """The place in the launch of each array that the kernel touches, with its pointer."""
    for argument in interface.arguments:
        name, _, rest = argument.source.partition(".")
        if argument.access and "address" in rest:
            yield int(name.lstrip("(a")), argument


class Variant:
    """One compilation of a kernel, loaded on a device."""

    def __init__(
        self, device: Device, executable: Executable, extra: Mapping[str, Any] = {}
    ) -> None:
        self.extra = extra
        self.needs: object = None  # Memory that it uses besides its arguments.
        self.device = device
        self.executable = executable
        self.interface = executable.interface
        self.layout = _layout(self.interface)
        self.pointers = list(_arrays_used(self.interface))
        self.used = {k for k, _ in self.pointers}
        self.written = {k for k, pointer in self.pointers if pointer.access != "read"}

    def dispatches(self, scope: Scope) -> list[Dispatch]:
        counts = [int(scope.evaluate(text)) for text in self.interface.groups]
        limits = self.device.max_groups
        found = []
        for base in product(*map(range, (0, 0, 0), counts, limits)):
            scope.names["base"] = base
            arguments = self.layout.pack(*map(scope.field, self.interface.arguments))
            x, y, z = (min(counts[axis] - base[axis], limits[axis]) for axis in range(3))
            found.append(Dispatch(self.executable, arguments, (x, y, z)))
        return found

    def waits(self, placement: Placement) -> bool:
        """Whether the launch ends before it returns, as no later wait would be expected."""
        if placement.hosts:
            return True
        return bool(self.interface.sites) and not placement.descriptions

    def launch(self, scope: Scope, placement: Placement) -> list[Dispatch]:
        with np.errstate(all="ignore"):
            dispatches = self.dispatches(scope)
        device = self.device
        if not dispatches:
            return dispatches
        if self.waits(placement):
            filled = {
                k
                for k, pointer in self.pointers
                if pointer.filled and k in placement.hosts and scope.evaluate(pointer.filled)
            }
            step = Step(partial(self._run_and_wait, dispatches, placement, filled))
        else:
            step = Step(partial(device.dispatch, dispatches), dispatches, (self, placement))
        device.perform(step)
        if device.dlpack_stream is not None:
            from spirula.runtime.dlpack import give_back

            give_back(device, placement.values)
        return dispatches

    def _run_and_wait(
        self, dispatches: list[Dispatch], placement: Placement, filled: set[int]
    ) -> None:
        device = self.device
        placement.copy_in(self.used - filled)
        device.dispatch(dispatches)
        placement.copy_back(self.written - filled)
        # After a fault, an array that was not copied in may hold anything, so it stays as it was.
        device.synchronize()
        placement.copy_back(filled)


class Variants:
    """The compilations of one entry point for one device and one set of options.

    `translate` gives fresh IR. `key` stands for that IR in the disk cache, unless it is None.
    """

    def __init__(
        self,
        device: Device,
        translate: Callable[[], ir.Module],
        key: str | None,
        **options: Any,
    ) -> None:
        self._device = device
        self._translate = translate
        self._options = Options(device.target, device.limits, **options)
        self._shelf = None
        off = os.environ.get("SPIRULA_CACHE") == "0" or os.environ.get("SPIRULA_DUMP")
        if key is not None and not off:
            from spirula.runtime import cache

            self._shelf = cache.shelf(key, self._options, device.driver)
        self._variants: list[Variant] = []

    def select(self, scope: Scope) -> Variant:
        """A variant that is right for this launch."""
        for variant in self._variants:
            if scope.satisfies(variant.interface):
                return variant
        program = self._shelf and self._shelf.find(
            lambda found: scope.satisfies(found.interfaces[0])
        )
        if not program:
            program = self._build(scope)
            # A variant that assumes little would keep other processes from making a faster one.
            if self._shelf and len(self._variants) < MOST_VARIANTS // 2:
                self._shelf.add(program)
        variant = self._load(program)
        scope.names["group"] = variant.interface.group
        self._variants = [*self._variants[1 - _MOST_KEPT :], variant]
        return variant

    def _build(self, scope: Scope) -> Program:
        made = len(self._variants)
        # For a loaded module, no example would mean that another host is to launch it.
        assumes = made < MOST_VARIANTS or self._options.entry is not None
        options = self._options._replace(
            example=scope.evaluate if assumes else None,
            extra={**self._options.extra, "general": made >= MOST_VARIANTS // 2},
        )
        with np.errstate(all="ignore"):
            return targets.build(self._translate(), options)

    def _load(self, program: Program) -> Variant:
        device, (interface,) = self._device, program.interfaces
        if interface.group:
            check_group(interface.group, device)
        with device.lock:
            device.sites.update(interface.sites)
            return Variant(device, device.load(program, interface), program.extra)

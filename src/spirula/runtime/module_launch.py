"""Launches the kernels of a loaded OpenCL-style module."""

from __future__ import annotations

import threading
import weakref
from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from spirula import ir
from spirula.errors import CompileError, DeviceError
from spirula.runtime.arguments import check_group, check_multiple, choose_device, lengths, triple
from spirula.runtime.arrays import DeviceArray, write
from spirula.runtime.device import Device
from spirula.runtime.launch import Scope, Variant, Variants
from spirula.runtime.parameters import converter, is_by_value
from spirula.runtime.placement import Placement
from spirula.runtime.repeats import Repeats
from spirula.runtime.resources import Image

if TYPE_CHECKING:
    from spirula.runtime.module import Module

_USUAL_GROUP = 256
_WAVE = 32

# Each module's writable program-scope variables, on each device. Its kernels share them.
_variables: weakref.WeakKeyDictionary[Module, dict[Device, DeviceArray]]
_variables = weakref.WeakKeyDictionary()


def choose_group(grid: tuple[int, int, int], device: Device) -> tuple[int, int, int]:
    """A group that divides the grid. Powers of two come first, so that few need compiling."""
    room, sizes = min(_USUAL_GROUP, device.limits.group_size), []
    for length, limit in zip(grid, device.limits.group_shape, strict=True):
        most = min(room, limit)
        size = min(length & -length, 1 << most.bit_length() - 1)
        if size < _WAVE:
            size = next(size for size in range(most, 0, -1) if not length % size)
        sizes.append(size)
        room //= size
    return triple(sizes)


class ModuleKernel:
    """`module["name"]`. Launch it as `kernel(*arguments, grid=..., group=None, device=None)`."""

    def __init__(self, module: Module, name: str) -> None:
        self._module = module
        self.name = name
        self._unused = [module.translate(name)]
        entries = {found.name: (found, entry) for found, entry in self._unused[0].entries()}
        if name not in entries:
            names = ", ".join(found.name for found, _ in module.translate().entries())
            raise KeyError(f"no kernel is named {name!r}; the module has: {names}")
        function, entry = entries[name]
        self._group = entry.group
        self._names = [item.name or f"#{k}" for k, item in enumerate(function.parameters)]
        self._converters = list(map(converter, function.parameters))
        # A NumPy array that is passed by value, alone or in a tuple, may change at one address.
        self._by_value = [
            (np.ndarray, tuple) if is_by_value(item) else () for item in function.parameters
        ]
        self._lock = threading.Lock()
        self._variants: dict[Hashable, Variants] = {}
        self._repeats = Repeats()

    def __repr__(self) -> str:
        return f"<kernel {self.name} of {self._module.name}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return ModuleKernel, (self._module, self.name)

    def __call__(
        self,
        *arguments: Any,
        grid: int | tuple[int, ...],
        group: int | tuple[int, ...] | None = None,
        device: str | Device | None = None,
        constants: Mapping[int, Any] | None = None,
    ) -> None:
        repeatable = not constants and not any(map(isinstance, arguments, self._by_value))
        key = self._repeats.key((*arguments, grid, group), device) if repeatable else None
        if not self._repeats.repeat(key):
            self._launch(self._convert(arguments), grid, group, device, constants or {}, key)

    def _launch(
        self,
        values: list[Any],
        grid: Any,
        group: Any,
        device: str | Device | None,
        constants: Mapping[int, Any],
        key: Hashable,
    ) -> None:
        arrays = [value.array if type(value) is Image else value for value in values]
        chosen = choose_device(device, self._names, arrays)
        if chosen.target == "python":
            raise DeviceError("the python device runs only Python kernels: use cpu")
        axes = lengths("grid", grid)
        if not all(axes):
            return
        shape = self._check_group(axes, group) or choose_group(triple(axes), chosen)
        check_group(shape, chosen)

        # A pointer has no strides, so a NumPy array with gaps is passed as a dense copy.
        gapped = {
            k: value
            for k, value in enumerate(values)
            if type(value) is np.ndarray and not value.flags.c_contiguous
        }
        if gapped and chosen.recording():
            name = self._names[min(gapped)]
            raise ValueError(f"parameter {name!r} must be contiguous to be recorded")
        dense = {id(value): value.copy() for value in gapped.values()}
        placement = Placement(chosen, [dense.get(id(array), array) for array in arrays])
        placed = [
            value.over(array) if type(value) is Image else array
            for value, array in zip(values, placement.values, strict=True)
        ]
        scope = Scope(placed, triple(axes), shape, chosen.report_address)
        scope.names["rank"] = len(axes)
        variant = self._select(chosen, shape, constants, scope)
        for k in variant.written:
            if not _is_writable(arrays[k]):
                raise ValueError(f"parameter {self._names[k]!r} is written, but is read-only")
        dispatches = variant.launch(scope, placement)
        if not gapped and (chosen.is_host or not placement.hosts):
            self._repeats.remember(key, chosen, dispatches, variant.waits(placement))
        for k in variant.written & gapped.keys():
            gapped[k][...] = placement.hosts[k]

    def _convert(self, arguments: tuple[Any, ...]) -> list[Any]:
        names = self._names
        if len(arguments) != len(names):
            missing = f": {names[len(arguments)]!r} is missing" if names[len(arguments) :] else ""
            raise TypeError(
                f"{self.name}({', '.join(names)}) takes {len(names)} arguments, "
                f"not {len(arguments)}{missing}"
            )
        return [
            convert(name, value)
            for convert, name, value in zip(self._converters, names, arguments, strict=True)
        ]

    def _check_group(self, grid: tuple[int, ...], group: Any) -> tuple[int, int, int] | None:
        shape = self._group if group is None else triple(lengths("group", group, 1))
        if self._group and shape != self._group:
            raise ValueError(f"group must be {self._group}, which {self.name} fixes, not {group}")
        if shape:
            check_multiple(triple(grid), shape)
        return shape

    def _translate(self) -> ir.Module:
        return self._unused.pop() if self._unused else self._module.translate(self.name)

    def _select(
        self,
        device: Device,
        group: tuple[int, int, int],
        constants: Mapping[int, Any],
        scope: Scope,
    ) -> Variant:
        key = device, group, repr(constants) if constants else ""
        with self._lock:
            if key not in self._variants:
                self._variants[key] = Variants(
                    device,
                    self._translate,
                    self._module.key,
                    entry=self.name,
                    group=group,
                    constants=dict(constants),
                )
            try:
                variant = self._variants[key].select(scope)
            except CompileError as error:
                raise error.with_traceback(None) from None
            if "variables" in variant.extra:
                held = _variables.setdefault(self._module, {})
                if device not in held:
                    held[device] = _new_variables(device, variant.extra)
                scope.names["variables"] = held[device].address
                variant.needs = held[device]
        return variant


def _new_variables(device: Device, extra: Mapping[str, Any]) -> DeviceArray:
    """Program-scope variables as they start. Pointers among them come as offsets."""
    initial = np.frombuffer(bytearray.fromhex(extra["variables"]), np.uint8)
    array = device.empty(initial.size, np.uint8)
    for offset in extra.get("relocations", ()):
        initial[offset : offset + 8].view(np.uint64)[0] += np.uint64(array.address)
    write(array, initial)
    return array


def _is_writable(array: Any) -> bool:
    if type(array) is np.ndarray:
        return array.flags.writeable
    return type(array) is not DeviceArray or array.writable

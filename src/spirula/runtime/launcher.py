"""Generates a kernel's launchers: functions that take the kernel's own parameters.

A launcher serves one variant and one style of call. It tests that the launch is like the one that
it was made for, packs the arguments and runs the device's lines, with no loop and almost no call.
If a test fails or anything raises, it has done nothing, and passes the launch down the chain.
"""

from __future__ import annotations

import builtins
import operator
import os
import re
from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from itertools import combinations
from types import CodeType, FunctionType
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from spirula.frontends.python.signature import Array, Constant, Scalar, Tuple, constant_key
from spirula.ir.interface import REPORT_CURSOR, REPORT_FAULT, Argument
from spirula.runtime.arrays import DeviceArray
from spirula.runtime.device import watchers
from spirula.runtime.launch import HOST_NAMES, MASKS, Variant
from spirula.runtime.layout import POINTERS, classify

if TYPE_CHECKING:
    from spirula.frontends.python.translation import Capture
    from spirula.runtime.placement import Placement
    from spirula.runtime.specialization import Arguments, Specialization

Launcher = Callable[..., Any]
KEYWORDS = ("grid", "group", "device")
_LONGEST_CHAIN = 16
_MOST_STYLES = 256


class Call(NamedTuple):
    """A launch as it was written: a value for each parameter, and the launch keywords."""

    values: tuple[Any, ...]
    grid: Any
    group: Any
    device: Any


@lru_cache(maxsize=256)
def _function_code(source: str) -> CodeType:
    module = compile(source, "<launcher>", "exec")
    return next(item for item in module.co_consts if isinstance(item, CodeType))


class Chain:
    """The launchers of one kernel. A kind of launch gets one when it is seen a second time."""

    def __init__(self, function: FunctionType, parameters: Sequence[Any]) -> None:
        self._function = function
        self._names = [parameter.name for parameter in parameters]
        self._variables = [f"p{k}" for k in range(len(parameters))]
        self._positional = sum(not parameter.keyword_only for parameter in parameters)
        self._seen: dict[Hashable, int] = {}
        self._links: list[Launcher] = []

    def _define(self, lines: list[str], names: dict[str, Any]) -> Launcher:
        """Renames the parameters after compiling, so that no name of the user's is ever code."""
        first, rest = self._variables[: self._positional], self._variables[self._positional :]
        header = ", ".join([*first, "*", *rest, *KEYWORDS])
        code = _function_code("\n    ".join([f"def launch({header}):", *lines]))
        function = self._function
        code = code.replace(
            co_varnames=(*self._names, *code.co_varnames[len(self._names) :]),
            co_name=function.__name__,
            co_qualname=function.__name__,
        )
        made = FunctionType(code, names, None, function.__defaults__)
        made.__kwdefaults__ = {**(function.__kwdefaults__ or {}), **dict.fromkeys(KEYWORDS)}
        return made

    def binder(self, receive: Callable[[Call], Any]) -> Launcher:
        """A function that binds arguments as Python does, and gives them to `receive`."""
        values = "".join(f"{variable}, " for variable in self._variables)
        line = f"return receive(Call(({values}), grid, group, device))"
        return self._define([line], {"receive": receive, "Call": Call, "__builtins__": builtins})

    def extend(
        self,
        call: Call,
        found: Specialization,
        variant: Variant,
        arguments: Arguments,
        placement: Placement,
        general: Launcher,
    ) -> Launcher | None:
        """Notes a launch that took the general path. Gives the chain's head if that is new."""
        if (placement.hosts and not variant.device.is_host) or watchers:
            return None
        kinds = tuple(map(type, arguments.values))
        style: Any = (variant, kinds, type(call.grid), call.group is None, call.device)
        if len(self._seen) > _MOST_STYLES:
            self._seen.clear()
        self._seen[style] = self._seen.get(style, 0) + 1
        if self._seen[style] != 2:
            return None
        if len(self._links) == _LONGEST_CHAIN:
            self._links.clear()
            self._seen = {style: 2}
        writer = _Writer(variant, arguments, placement)
        writer.write(call, found)
        keywords = zip(self._names, self._variables, strict=True)
        rest = dict(list(keywords)[self._positional :])
        spread = "".join(f"**{{{name!r}: {variable}}}, " for name, variable in rest.items())
        passed = "".join(f"{variable}, " for variable in self._variables[: self._positional])
        writer.names["otherwise"] = self._links[-1] if self._links else general
        lines = [
            "while True:",
            "    try:",
            *(f"        {line}" for line in writer.lines),
            "    except Exception:",
            "        break",
            "    with processor.lock:",
            *(f"        {line}" for line in writer.launch_lines()),
            "    return",
            f"return otherwise({passed}{spread}grid=grid, group=group, device=device)",
        ]
        self._links.append(self._define(lines, writer.names))
        return self._links[-1]


class _Writer:
    """Writes the lines that `break` for another launch, or set `arguments`, `x`, `y` and `z`."""

    def __init__(self, variant: Variant, arguments: Arguments, placement: Placement) -> None:
        self.lines: list[str] = []
        self.names: dict[str, Any] = HOST_NAMES | {
            "processor": variant.device,
            "report": variant.device.report_address,
            "pack": variant.layout.pack,
            "watchers": watchers,
            "index": operator.index,
            "ndarray": np.ndarray,
            "DeviceArray": DeviceArray,
            "POINTERS": POINTERS,
            "classify": classify,
            "constant_key": constant_key,
        }
        self._variant = variant
        self._given = arguments.values
        self._placement = placement
        self._leaves = 0
        # The variable that holds each part of a host expression, such as `a1.shape`.
        self._held: dict[str, str] = {"base[0]": "0", "base[1]": "0", "base[2]": "0"}
        # For each array, expressions for its first byte and its end.
        self._extents: dict[int, tuple[str, str]] = {}

    def write(self, call: Call, found: Specialization) -> None:
        interface = self._variant.interface
        sources = [f"p{k}" for k in range(len(call.values))] + list(map(self._read, found.hidden))
        for source, description in zip(sources, found.signature, strict=True):
            self._argument(source, description)
        self._arrays()
        self._keywords(call, found.options.group)
        self._require(
            *(f"{self._read(item)} is {self._name(item.value)}" for item in found.watched),
            *(f"({self._host(text)})" for text in interface.assumptions),
        )
        tests = []
        limits = self._variant.device.max_groups
        for axis, text, limit in zip("xyz", interface.groups, limits, strict=True):
            count = self._host(text)
            self.lines.append(f"{axis} = {count}")
            if count != "1":
                tests.append(f"0 < {axis} <= {limit}")
        self._require(*tests)
        self.lines.append(f"arguments = pack({', '.join(map(self._field, interface.arguments))})")

    def launch_lines(self) -> list[str]:
        variant = self._variant
        lines = variant.executable.launch_lines(self.names)
        if not variant.waits(self._placement):
            return lines
        if not variant.device.is_host:
            return [*lines, "processor.synchronize()"]
        words = self._name(variant.device.report.cast("Q"))
        reported = f"{words}[{REPORT_FAULT // 8}] or {words}[{REPORT_CURSOR // 8}]"
        return [*lines, f"if {reported}: processor.synchronize()"]

    def _name(self, value: Any) -> str:
        name = f"k{len(self.names)}"
        self.names[name] = value
        return name

    def _read(self, capture: Capture) -> str:
        return capture.expression(self._name(capture.holder))

    def _require(self, *tests: str) -> None:
        if tests:
            self.lines.append(f"if not ({' and '.join(tests)}): break")

    def _host(self, expression: str) -> str:
        parts = r"\b(?:a\d+\.(?:address|shape|strides)\b|(?:grid|group|base)\[\d\])"
        return re.sub(parts, lambda match: self._held.get(match[0], match[0]), expression)

    def _field(self, argument: Argument) -> str:
        """An integer that cannot be negative needs no mask; if it is too large, `pack` raises."""
        source = self._host(argument.source)
        natural = r"report|a\d+\.address|(a\d+\.shape|grid|base)\[\d+\]"
        if argument.format not in MASKS or re.fullmatch(natural, argument.source):
            return source
        return f"int({source}) & {MASKS[argument.format]}"

    def _keywords(self, call: Call, group: tuple[int, ...] | None) -> None:
        several = isinstance(call.grid, tuple | list)
        axes = [f"grid{axis}" for axis in range(len(call.grid) if several else 1)]
        if several:
            self._require(f"type(grid) is {self._name(type(call.grid))}")
            self.lines.append(f"{', '.join(axes[::-1])}, = grid")
        self.lines += [f"{axis} = index({axis if several else 'grid'})" for axis in axes]
        shape = self._variant.interface.group or (1, 1, 1)
        for k, (axis, size) in enumerate(zip([*axes, "1", "1"], shape, strict=False)):
            self._held[f"grid[{k}]"], self._held[f"group[{k}]"] = axis, str(size)
        tests = ["not watchers", *(f"{axis} > 0" for axis in axes)]
        if group:
            tests += [f"not {axis} % {size}" for axis, size in zip(axes, group[::-1], strict=True)]
        tests.append("group is None" if call.group is None else f"group == {call.group!r}")
        if call.device is not None:
            tests.append(f"device == {self._name(call.device)}")
        else:
            tests.append("device is None")
            if len(self._placement.hosts) == len(self._placement.descriptions):
                tests.append(self._same_default_device())
        self._require(*tests)

    def _same_default_device(self) -> str:
        # `os.environ.get` costs as much as a third of a launch, so this reads the dict behind it.
        environment: Any = os.environ
        key = environment.encodekey("SPIRULA_DEVICE")
        return f"{self._name(environment._data)}.get({key!r}) == {environment._data.get(key)!r}"

    def _argument(self, source: str, description: Any) -> None:
        if type(description) is Tuple:
            held = f"t{len(self.lines)}"
            self.lines.append(f"{held} = {source}")
            self._require(
                f"type({held}) is {self._name(description.type)}",
                f"len({held}) == {len(description.items)}",
            )
            for k, item in enumerate(description.items):
                self._argument(f"{held}[{k}]", item)
            return
        k, name = self._leaves, f"a{self._leaves}"
        self._leaves += 1
        self.lines.append(f"{name} = {source}")
        if type(description) is Scalar:
            fits = [f"{-(1 << 63)} <= {name} < {1 << 63}"] if description.type is int else []
            self._require(f"type({name}) is {self._name(description.type)}", *fits)
        elif type(description) is Constant:
            value, key = self._name(description.value), self._name(constant_key(description.value))
            self._require(f"({name} is {value} or constant_key({name}) == {key})")
        elif k not in self._placement.hosts:
            kind = self._name(self._placement.values[k].kind)
            self._require(f"type({name}) is DeviceArray", f"{name}.kind is {kind}")
            self._extents[k] = f"{name}.start", f"{name}.end"

    def _arrays(self) -> None:
        """Tests the NumPy arrays and all overlaps, unless the device's own test has passed them."""
        hosts, descriptions = self._placement.hosts, self._placement.descriptions
        first = len(self.lines)
        for k in hosts:
            self._host_array(k, f"a{k}", descriptions[k])
        self._overlaps()
        overlap = any(description.overlap is not None for description in descriptions.values())
        if overlap or not hosts or len(hosts) < len(descriptions):
            return
        written = [k in self._variant.written for k in hosts]
        if alike := self._variant.device.matcher(list(hosts.values()), written):
            self.lines[first:] = [
                f"if addresses := {self._name(alike)}({', '.join(f'a{k}' for k in hosts)}):",
                f"    {''.join(f'a{k}_address, ' for k in hosts)}= addresses",
                *(f"    a{k}_shape = {host.shape}" for k, host in hosts.items()),
                *(f"    a{k}_strides = {host.strides}" for k, host in hosts.items()),
                "else:",
                *(f"    {line}" for line in self.lines[first:]),
            ]

    def _host_array(self, k: int, name: str, description: Array) -> None:
        """An array just like this launch's is known at once, and any other is classified."""
        array = self._placement.values[k]
        address, shape, strides = (f"{name}_{part}" for part in ("address", "shape", "strides"))
        self._held |= {f"{name}.address": address, f"{name}.shape": shape}
        self._held[f"{name}.strides"] = strides
        self._require(f"type({name}) is ndarray")
        writable = f"{name}.flags.writeable"
        same = [
            f"{shape} == {array.shape}",
            f"{strides} == {array.strides}",
            f"{name}.dtype is {self._name(array.dtype)}",
            f"{address} & {min(2 * description.alignment, 16) - 1} == {description.alignment & 15}",
            *([writable] if k in self._variant.written else []),
        ]
        before = array.address - array.start
        parts = f"processor, {name}.dtype, {shape}, {strides}, {address} & 15, {writable}"
        self.lines += [
            f"{address} = POINTERS[id({name}) >> 3]",
            f"{shape} = {name}.shape",
            f"{strides} = {name}.strides",
            f"if {' and '.join(same)}:",
            f"    {name}_start = {address}{f' - {before}' if before else ''}",
            f"    {name}_end = {address} + {array.end - array.address}",
            "else:",
            f"    kind, low, high = classify({parts})",
            f"    if kind is not {self._name(array.kind)}: break",
            f"    {name}_start, {name}_end = {address} + low, {address} + high",
        ]
        self._extents[k] = f"{name}_start", f"{name}_end"

    def _overlaps(self) -> None:
        """Each pair must overlap or not as it does now, unless the kernel only reads the two."""
        values, written = self._placement.values, self._variant.written
        tests = []
        for (j, (start, end)), (k, (other_start, other_end)) in combinations(
            self._extents.items(), 2
        ):
            if j in written or k in written:
                apart = f"({end} <= {other_start} or {other_end} <= {start})"
                overlap = max(values[j].start, values[k].start) < min(values[j].end, values[k].end)
                tests.append(f"not {apart}" if overlap else apart)
        self._require(*tests)

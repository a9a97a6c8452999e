"""Describes a Python kernel's arguments, and translates it for them."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from types import FunctionType
from typing import Any

import numpy as np

from spirula import ir
from spirula.errors import CompileError
from spirula.frontends.python.signature import (
    Constant,
    Description,
    KernelOptions,
    Scalar,
    Signature,
    Tuple,
)
from spirula.frontends.python.translation import Capture, Translation
from spirula.runtime.arguments import array_argument, check_dtype, triple
from spirula.runtime.device import Device
from spirula.runtime.launch import Variants
from spirula.runtime.placement import Placement
from spirula.targets import python

_NUMBERS = (bool, int, float, complex)
_CONTAINERS = (list, dict, set, frozenset, range, bytes, bytearray, memoryview)
_DEEPEST_TUPLE = 32
_MOST_TRANSLATIONS = 4
# Each function or object that is passed makes a signature, so old ones must be able to go.
_MOST_SIGNATURES = 512


class Arguments:
    """A launch's values with tuples flattened, and a name for each.

    `outline` is their signature, but with each array's place in `values` for its description.
    """

    def __init__(self) -> None:
        self.names: list[str] = []
        self.values: list[Any] = []
        self.outline: list[Any] = []

    def add(self, name: str, value: Any, constant: bool = False) -> None:
        if constant and (isinstance(value, np.void) or array_argument(name, value) is not None):
            raise TypeError(
                f"parameter {name!r} is an sp.Const, and cannot be an array or a record"
            )
        if constant and not isinstance(value, _CONTAINERS):
            self.outline.append(self._leaf(name, value, Constant(value)))
        else:
            self.outline.append(self._flatten(name, value, 0))

    def with_hidden(self, hidden: Sequence[Capture]) -> Arguments:
        longer = Arguments()
        longer.names += self.names
        longer.values += self.values
        longer.outline += self.outline
        for capture in hidden:
            longer.add(capture.name, capture.read())
        return longer

    def _leaf(self, name: str, value: Any, description: Description | int) -> Description | int:
        self.names.append(name)
        self.values.append(value)
        return description

    def _flatten(self, name: str, value: Any, depth: int) -> Any:
        if isinstance(value, np.number | np.bool_):
            check_dtype(name, value.dtype)
            return self._leaf(name, value, Scalar(type(value)))
        if isinstance(value, _NUMBERS):
            kind: Any = next(kind for kind in _NUMBERS if isinstance(value, kind))
            if isinstance(value, int) and not -(1 << 63) <= value < 1 << 63:
                raise OverflowError(
                    f"parameter {name!r}: a Python int has 64 bits in a kernel, and this one does "
                    "not fit. Pass np.uint64(value) or float(value)."
                )
            return self._leaf(name, kind(value), Scalar(kind))
        if isinstance(value, np.void):
            value = np.frombuffer(value.tobytes(), value.dtype).reshape(())
        if (array := array_argument(name, value)) is not None:
            return self._leaf(name, array, len(self.values))
        if isinstance(value, tuple):
            if depth == _DEEPEST_TUPLE:
                raise ValueError(f"parameter {name!r} nests more than {_DEEPEST_TUPLE} tuples")
            fields = getattr(value, "_fields", None)
            items = (
                self._flatten(f"{name}.{fields[k]}" if fields else f"{name}[{k}]", item, depth + 1)
                for k, item in enumerate(value)
            )
            return Tuple(type(value) if fields else tuple, tuple(items))
        if isinstance(value, _CONTAINERS):
            raise TypeError(
                f"parameter {name!r} cannot be a {type(value).__name__}: pass a number, a tuple or "
                "an array, such as np.array(value)"
            )
        return self._leaf(name, value, Constant(value))

    def signature(self, placement: Placement) -> Signature:
        return tuple(_filled(item, placement) for item in self.outline)


def _filled(item: Any, placement: Placement) -> Any:
    if type(item) is Tuple:
        return Tuple(item.type, tuple(_filled(part, placement) for part in item.items))
    return placement.descriptions[item] if type(item) is int else item


def describe_alone(device: Device, in_place: bool, value: Any) -> Description:
    """The description of a captured value, as if it overlapped nothing."""
    alone = Arguments()
    try:
        alone.add("", value)
    except (TypeError, OverflowError):
        return Constant(value)
    return alone.signature(Placement(device, alone.values, in_place))[0]


class Specialization:
    """A kernel translated for one signature, with its compilations for each device."""

    def __init__(
        self,
        function: FunctionType,
        translation: Translation,
        options: KernelOptions,
        changing: frozenset[Hashable],
    ) -> None:
        self.signature = translation.signature
        self.options = options
        self.watched = translation.watched
        # A hidden array must be free to go when its global is rebound.
        self.hidden = tuple(capture._replace(value=None) for capture in translation.hidden)
        self._function = function
        self._changing = changing
        self._key = translation.key
        self._unused = [translation.module]
        self._variants: dict[Device, Variants] = {}

    def changed(self) -> Iterator[Hashable]:
        """The places of the watched values that are no longer what was compiled in."""
        for capture in self.watched:
            try:
                same = capture.read() is capture.value
            except Exception:
                same = False
            if not same:
                yield capture.place

    def module(self) -> ir.Module:
        if self._unused:
            return self._unused.pop()
        return python.translate(self._function, self.signature, self.options, self._changing).module

    def variants(self, device: Device) -> Variants:
        if device not in self._variants:
            group = self.options.group and triple(self.options.group[::-1])
            self._variants[device] = Variants(device, self.module, self._key, group=group)
        return self._variants[device]


class Specializations:
    """All of one kernel's. A captured number that has been seen to change becomes an argument."""

    def __init__(self, function: FunctionType) -> None:
        self._function = function
        self._changing: set[Hashable] = set()
        self._known: dict[tuple[Signature, KernelOptions], list[Specialization]] = {}

    def translate(
        self,
        signature: Signature,
        options: KernelOptions,
        describe: Callable[[Any], Description] | None = None,
    ) -> Translation:
        changing = frozenset(self._changing)
        return python.translate(self._function, signature, options, changing, describe)

    def select(
        self, arguments: Arguments, options: KernelOptions, place: Callable[[Arguments], Placement]
    ) -> tuple[Specialization, Arguments, Placement]:
        """The one for this launch, the arguments with its hidden ones, and their placement."""
        whole, placement = arguments, place(arguments)
        signature = actual = arguments.signature(placement)
        known = self._known.setdefault((signature, options), [])
        if len(self._known) > _MOST_SIGNATURES:
            del self._known[next(iter(self._known))]
        describe = partial(describe_alone, placement.device, placement.in_place)

        def add_hidden(hidden: Sequence[Capture]) -> None:
            nonlocal whole, placement, actual
            if hidden or whole is not arguments:
                whole = arguments.with_hidden(hidden)
                del placement  # Its memory serves the next.
                placement = place(whole)
                actual = whole.signature(placement)

        for found in known.copy():
            if changed := set(found.changed()) or _unreadable(found.hidden):
                self._changing |= changed
                known.remove(found)
                continue
            add_hidden(found.hidden)
            if actual == found.signature:
                return found, whole, placement

        # Hidden arrays may turn out to overlap the others, which takes a second translation.
        for _ in range(_MOST_TRANSLATIONS):
            translation = self.translate(signature, options, describe)
            add_hidden(translation.hidden)
            if actual == translation.signature:
                changing = frozenset(self._changing)
                known.append(Specialization(self._function, translation, options, changing))
                return known[-1], whole, placement
            signature = actual
        names = ", ".join(capture.name for capture in translation.hidden)
        raise CompileError(
            f"a value that {self._function.__name__} captures changes type as it is read: {names}",
            hint="Pass it as an argument.",
        )


def _unreadable(hidden: Sequence[Capture]) -> set[Hashable]:
    """The places of hidden arguments that have been deleted, or are no longer data."""
    lost = set()
    for capture in hidden:
        try:
            Arguments().add(capture.name, capture.read())
        except Exception:
            lost.add(capture.place)
    return lost

"""`@kernel`: a Python function that is compiled and launched by calling it.

Calling a kernel runs a chain of generated launchers, each a straight line for one kind of launch.
The last link is the general path here, which handles any launch and makes new links.
"""

from __future__ import annotations

import re
import sys
import threading
from collections.abc import Callable
from functools import partial
from types import FunctionType, MethodType
from typing import TYPE_CHECKING, Any, cast, overload

import numpy as np

from spirula.errors import CompileError, Location
from spirula.frontends.python.signature import Constant, KernelOptions
from spirula.ir.interface import Options
from spirula.language.work_item import running
from spirula.runtime.arguments import array_argument, check_multiple, choose_device, lengths, triple
from spirula.runtime.arrays import DeviceArray
from spirula.runtime.device import Device, Step
from spirula.runtime.launch import Scope
from spirula.runtime.launcher import KEYWORDS, Call, Chain
from spirula.runtime.placement import Placement
from spirula.runtime.specialization import Arguments, Specialization, Specializations
from spirula.targets import python

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

    from spirula.runtime.module import Module

Shape = int | tuple[int, ...]


class Kernel:
    """Launch it as `kernel(*arguments, grid=..., group=None, device=None)`."""

    # `__call__` is a slot, so that a call goes straight to this kernel's newest launcher.
    __slots__ = ("__call__", "__dict__", "__weakref__")
    __call__: Callable[..., None]

    def __init__(self, function: Callable[..., Any], options: KernelOptions) -> None:
        if not isinstance(function, FunctionType):
            raise TypeError(f"a kernel must be a Python function, not {type(function).__name__}")
        self.function = self.__wrapped__ = function
        self.options = options
        self.__name__, self.__qualname__ = function.__name__, function.__qualname__
        self.__module__, self.__doc__ = function.__module__, function.__doc__
        self._parameters = python.parameters(function)
        for parameter in self._parameters:
            if parameter.name in KEYWORDS:
                raise CompileError(
                    f"the parameter {parameter.name!r} is named like a launch keyword",
                    Location(function.__code__.co_filename, function.__code__.co_firstlineno),
                    f"Rename it: {', '.join(KEYWORDS)} are taken.",
                )
        python.remember_source(function)
        self._lock = threading.RLock()
        self.specializations = Specializations(function)
        self._chain = Chain(function, self._parameters)
        self.__call__ = self._general = self._chain.binder(self._receive)

    def __repr__(self) -> str:
        return f"<kernel {self.__qualname__}>"

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else MethodType(self, instance)

    def __reduce__(self) -> str | tuple[Any, ...]:
        """By name if it can be imported, else by value."""
        found: Any = sys.modules.get(self.__module__)
        for name in self.__qualname__.split("."):
            found = getattr(found, name, None)
        if found is self and self.__module__ != "__main__":
            return str(self.__qualname__)
        from spirula.runtime.pickling import reduce_kernel

        return reduce_kernel(self)

    def module(self, *arguments: Any, **keywords: Any) -> Module:
        """The module that this launch would run, to compile for any target. Nothing is launched.

        With no arguments, the parameters' annotations describe them.
        """
        from spirula.runtime.kernel_module import KernelModule, annotated_signature

        if not arguments and not keywords:
            return KernelModule(self, annotated_signature(self), self.options)
        found, _, _ = self._chain.binder(partial(self._examine, False))(*arguments, **keywords)
        return KernelModule(self, found.signature, found.options)

    def explain(self, *arguments: Any, **keywords: Any) -> str:
        """What the compiler made of this launch, line by line. Nothing is launched."""
        from spirula.targets.explain import explain

        examine = self._chain.binder(partial(self._examine, True))
        found, placement, grid = examine(*arguments, **keywords)
        device, scope = placement.device, _scope(placement, grid, found.options)
        options = Options(
            device.target, device.limits, group=scope.names["group"], example=scope.evaluate
        )
        return explain(found.module(), options)

    def _prepare(self, call: Call) -> tuple[Arguments, tuple[int, ...], KernelOptions]:
        if call.grid is None:
            raise TypeError(f"a launch needs 'grid', as in {self.__name__}(..., grid=len(x))")
        arguments = Arguments()
        for parameter, value in zip(self._parameters, call.values, strict=True):
            arguments.add(parameter.name, value, parameter.constant)
        grid = lengths("grid", call.grid)
        group = self.options.group if call.group is None else lengths("group", call.group, 1)
        if group:
            if len(group) != len(grid):
                raise ValueError(f"grid {grid} must have as many axes as group {group}")
            check_multiple(grid, group)
        return arguments, grid, self.options._replace(rank=len(grid), group=group)

    def _specialize(
        self, arguments: Arguments, options: KernelOptions, place: Callable[[Arguments], Placement]
    ) -> tuple[Specialization, Arguments, Placement]:
        try:
            return self.specializations.select(arguments, options, place)
        except CompileError as error:
            self._blame_argument(arguments, error)
            raise error.with_traceback(None) from None

    def _blame_argument(self, arguments: Arguments, error: CompileError) -> None:
        """Raises an error of the launch if an argument is read-only or not data, and at fault."""
        for name in arguments.names:
            if error.message == f"`{name}` is read-only":
                raise ValueError(
                    f"parameter {name!r} is written, but is read-only\n{error}"
                ) from None
        words = re.findall(r"\w+", error.location.excerpt()) if error.location else []
        for parameter, item in zip(self._parameters, arguments.outline, strict=True):
            suspect = type(item) is Constant and not parameter.constant and not callable(item.value)
            if suspect and parameter.name in words and parameter.name != "self":
                raise TypeError(
                    f"parameter {parameter.name!r} is {item.value!r:.40}, which the kernel cannot "
                    f"use as a number or an array\n{error}"
                ) from None

    def _examine(
        self, on_device: bool, call: Call
    ) -> tuple[Specialization, Placement, tuple[int, ...]]:
        arguments, grid, options = self._prepare(call)
        place = partial(_place, call.device) if on_device else _leave_in_place
        with self._lock:
            found, _, placement = self._specialize(arguments, options, place)
        return found, placement, grid

    def _receive(self, call: Call) -> Any:
        """A kernel that another calls on the `python` device is a plain function, as elsewhere."""
        if call.grid is not None or not running.get(None):
            return self._launch(call)
        count = self.function.__code__.co_argcount
        names = (parameter.name for parameter in self._parameters[count:])
        keywords = dict(zip(names, call.values[count:], strict=True))
        return self.function(*call.values[:count], **keywords)

    def _launch(self, call: Call) -> None:
        arguments, grid, options = self._prepare(call)
        device = choose_device(call.device, arguments.names, arguments.values)
        if not all(grid):
            return
        if device.target == "python":
            device.perform(Step(partial(self._interpret, device, call, grid, options)))
            return
        with self._lock:
            place = partial(_place, call.device)
            found, whole, placement = self._specialize(arguments, options, place)
            scope = _scope(placement, grid, options)
            try:
                variant = found.variants(placement.device).select(scope)
            except CompileError as error:
                raise error.with_traceback(None) from None
            if linked := self._chain.extend(call, found, variant, whole, placement, self._general):
                self.__call__ = linked
        variant.launch(scope, placement)

    def _interpret(
        self, device: Device, call: Call, grid: tuple[int, ...], options: KernelOptions
    ) -> None:
        values = tuple(map(_on_host, call.values))
        cast(Any, device).run(self.function, values, grid, options)


def _place(asked: str | Device | None, arguments: Arguments) -> Placement:
    """Captured device arrays have their say in the device too."""
    return Placement(choose_device(asked, arguments.names, arguments.values), arguments.values)


def _leave_in_place(arguments: Arguments) -> Placement:
    return Placement(Device(), arguments.values, in_place=True)


def _scope(placement: Placement, grid: tuple[int, ...], options: KernelOptions) -> Scope:
    group = triple(options.group[::-1]) if options.group else None
    return Scope(placement.values, triple(grid[::-1]), group, placement.device.report_address)


def _on_host(value: Any) -> Any:
    """An argument of the `python` device, with each array as NumPy's."""
    if isinstance(value, tuple):
        items = map(_on_host, value)
        return type(value)(*items) if hasattr(value, "_fields") else tuple(items)
    array = array_argument("", value)
    if array is None:
        return value
    return array.in_place() if isinstance(array, DeviceArray) else array


def _options(
    *,
    group: Shape | None = None,
    checked: bool = True,
    fast_math: bool = False,
    float_type: DTypeLike = np.float64,
    grid_rank: int | None = None,
) -> KernelOptions:
    shape = None if group is None else lengths("group", group, 1)
    rank = len(shape or (1,)) if grid_rank is None else grid_rank
    if rank not in (1, 2, 3) or (shape and len(shape) != rank):
        raise ValueError(f"grid_rank must be 1, 2 or 3, and agree with group; it is {grid_rank!r}")
    precision = np.dtype(float_type).type
    if precision not in (np.float32, np.float64):
        raise ValueError(f"float_type must be np.float32 or np.float64, not {precision.__name__}")
    return KernelOptions(rank, shape, bool(checked), bool(fast_math), precision)


@overload
def kernel(
    function: Callable[..., Any],
    *,
    group: Shape | None = None,
    checked: bool = True,
    fast_math: bool = False,
    float_type: DTypeLike = np.float64,
    grid_rank: int | None = None,
) -> Kernel: ...
@overload
def kernel(
    *,
    group: Shape | None = None,
    checked: bool = True,
    fast_math: bool = False,
    float_type: DTypeLike = np.float64,
    grid_rank: int | None = None,
) -> Callable[[Callable[..., Any]], Kernel]: ...
def kernel(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Makes a function a kernel, which runs once for each index of a grid.

    `group` is the workgroup's shape. `checked=False` removes the checks of indices and divisors.
    `fast_math` allows the hardware's approximations. `float_type` is what a Python float is.
    `grid_rank` is the grid's number of axes when compiling from the command line.
    """
    chosen = _options(**options)
    if function is None:
        return partial(kernel, **options)
    return Kernel(function.function if isinstance(function, Kernel) else function, chosen)


def from_source(
    text: str, name: str | None = None, namespace: dict[str, Any] | None = None, **options: Any
) -> Kernel:
    """The kernel that `text` defines: the function called `name`, or else the last.

    The text may use `np`, `math`, `sp` and the names in `namespace`. `options` are `kernel`'s, for
    a function that has no decorator.
    """
    found: Any = python.function_from_source(text, name, namespace)
    if isinstance(found, Kernel):
        found, chosen = found.function, _options(**options) if options else found.options
    else:
        chosen = _options(**options)
    return Kernel(found, chosen)

"""A Python kernel as a module, to compile for any target."""

from __future__ import annotations

import inspect
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from spirula import ir
from spirula.errors import CompileError, Location
from spirula.frontends.python.signature import (
    Array,
    Constant,
    Description,
    KernelOptions,
    Scalar,
    Signature,
)
from spirula.language.parameters import ArrayType
from spirula.runtime.device import Device
from spirula.runtime.module import Module
from spirula.runtime.specialization import describe_alone
from spirula.targets import python

if TYPE_CHECKING:
    from spirula.runtime.kernel import Kernel


def _translate(kernel: Kernel, signature: Signature, options: KernelOptions) -> ir.Module:
    return kernel.specializations.translate(signature, options).module


def _dense(annotation: ArrayType) -> Array:
    """An array with no gaps in its last axis, nor in the trailing axes whose lengths are given."""
    dtype, shape = annotation
    strides: list[int | None] = [dtype.itemsize] * len(shape)
    for axis in reversed(range(len(shape) - 1)):
        stride, length = strides[axis + 1], shape[axis + 1]
        strides[axis] = stride * length if stride and length else None
    return Array(dtype, shape, tuple(strides), dtype.alignment, dtype.itemsize)


def _described(parameter: Any, annotation: Any, location: Location) -> Description:
    if parameter.constant and parameter.default is not python.NO_DEFAULT:
        return Constant(parameter.default)
    if isinstance(annotation, ArrayType):
        return _dense(annotation)
    numeric = isinstance(annotation, type) and issubclass(annotation, np.number | np.bool_)
    if numeric or annotation in (bool, int, float, complex):
        return Scalar(annotation)
    name = parameter.name
    if parameter.constant:
        raise CompileError(
            f"the constant {name!r} needs a default to be compiled with no launch",
            location,
            f"Write `{name}: sp.Const = 16`, or give `kernel.module` the arguments.",
        )
    raise CompileError(
        f"the parameter {name!r} needs an annotation to be compiled with no launch",
        location,
        f"Write `{name}: np.float32` or `{name}: sp.Array[np.float32, 2]`.",
    )


def annotated_signature(kernel: Kernel) -> Signature:
    """The signature that a kernel's annotations give, with that of its hidden arguments."""
    function = kernel.function
    location = Location(function.__code__.co_filename, function.__code__.co_firstlineno)
    try:
        annotations = inspect.get_annotations(function, eval_str=True)
    except Exception as error:
        raise CompileError(f"an annotation cannot be evaluated: {error}", location) from None
    signature = tuple(
        _described(parameter, annotations.get(parameter.name), location)
        for parameter in python.parameters(function)
    )
    describe = partial(describe_alone, Device(), True)
    return kernel.specializations.translate(signature, kernel.options, describe).signature


class KernelModule(Module):
    """Its one entry point is the kernel itself, which launches as it always does."""

    def __init__(self, kernel: Kernel, signature: Signature, options: KernelOptions) -> None:
        super().__init__(partial(_translate, kernel, signature, options), kernel.__name__)
        self._parts = kernel, signature, options

    def __reduce__(self) -> tuple[Any, ...]:
        return KernelModule, self._parts

    def __getitem__(self, name: str) -> Any:
        if name != self.name:
            raise KeyError(f"no kernel is named {name!r}; the module has: {self.name}")
        return self._parts[0]

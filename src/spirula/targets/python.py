"""Python kernels into IR: the front end, joined to the library.

Both load at the first translation, so that defining a kernel costs little.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Collection, Hashable, Sequence
from types import FunctionType
from typing import Any, NamedTuple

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
    Tuple,
)
from spirula.frontends.python.source import function_from_source, remember_source
from spirula.frontends.python.translation import Translation
from spirula.language.parameters import CONSTANT, ArrayType
from spirula.targets.headroom import headroom

__all__ = [
    "NO_DEFAULT", "Parameter", "annotated_signature", "function_from_source", "parameters",
    "remember_source", "translate", "translate_function",
]  # fmt: skip

NO_DEFAULT: Any = inspect.Parameter.empty
_SUSPENDS = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR


class Parameter(NamedTuple):
    """A kernel's parameter. A `constant` one is annotated `sp.Const`."""

    name: str
    default: Any
    constant: bool
    keyword_only: bool


def _refusal(function: FunctionType, message: str, hint: str) -> CompileError:
    code = function.__code__
    return CompileError(message, Location(code.co_filename, code.co_firstlineno), hint)


def _annotation(function: FunctionType, name: str) -> Any:
    """A parameter's annotation, evaluated if it is text and that can be done."""
    found = function.__annotations__.get(name)
    if isinstance(found, str):
        try:
            return eval(found, function.__globals__)
        except Exception:
            # Its names may be those of an enclosing function, or imported only for type checkers.
            return found
    return found


def _is_constant(annotation: Any) -> bool:
    if isinstance(annotation, str):
        return annotation.partition("[")[0].rpartition(".")[2] == "Const"
    return CONSTANT in getattr(annotation, "__metadata__", ())


def parameters(function: FunctionType) -> tuple[Parameter, ...]:
    code = function.__code__
    if code.co_flags & (inspect.CO_VARARGS | inspect.CO_VARKEYWORDS):
        hint = "Name each parameter, or take a tuple. Put @sp.kernel below any other decorator."
        raise _refusal(function, "a kernel cannot take `*args` or `**keywords`", hint)
    if code.co_flags & _SUSPENDS:
        hint = "Write results to an array, as in `out[i] = value`."
        raise _refusal(function, "a kernel cannot use `yield` or `async`", hint)
    names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    given = reversed(function.__defaults__ or ())
    defaults = dict(zip(reversed(names[: code.co_argcount]), given, strict=False))
    defaults |= function.__kwdefaults__ or {}
    return tuple(
        Parameter(
            name,
            defaults.get(name, NO_DEFAULT),
            _is_constant(_annotation(function, name)),
            position >= code.co_argcount,
        )
        for position, name in enumerate(names)
    )


def annotated_signature(function: FunctionType) -> Signature:
    """The signature that the annotations give, for compiling with no launch.

    Arrays may have any strides that are whole elements, and may overlap one another.
    """
    found = []
    for name, default, constant, _ in parameters(function):
        if constant and default is NO_DEFAULT:
            message = f"the constant `{name}` needs a default to be compiled with no launch"
            raise _refusal(function, message, f"Write `{name}: sp.Const = 16`.")
        description = Constant(default) if constant else _described(_annotation(function, name))
        if description is None:
            raise _refusal(
                function,
                f"the parameter `{name}` needs an annotation to be compiled with no launch",
                f"Write `{name}: np.float32` for a number, or `{name}: sp.Array[np.float32, 2]`.",
            )
        found.append(description)
    return tuple(found)


def _described(annotation: Any) -> Description | None:
    if isinstance(annotation, ArrayType):
        dtype, shape = annotation
        alignment = max(dtype.alignment, 1)
        return Array(dtype, shape, (None,) * len(shape), alignment, dtype.itemsize, overlap=0)
    if getattr(annotation, "__origin__", None) is tuple:
        cls, parts = tuple, annotation.__args__
    elif not isinstance(annotation, type):
        return None
    elif issubclass(annotation, tuple) and hasattr(annotation, "_fields"):
        cls, parts = annotation, inspect.get_annotations(annotation, eval_str=True).values()
    else:
        scalars = (bool, int, float, complex, *(np.dtype(code).type for code in "?bBhHiIlLqQefdFD"))
        return Scalar(annotation) if annotation in scalars else None
    items = tuple(item for part in parts if (item := _described(part)))
    return Tuple(cls, items) if items and len(items) == len(parts) else None


def translate(
    function: FunctionType,
    signature: Signature,
    options: KernelOptions,
    changing: Collection[Hashable] = frozenset(),
    describe: Callable[[Any], Description] | None = None,
) -> Translation:
    """A kernel's module. Captured numbers whose places are `changing` become hidden arguments.

    Hidden arrays are described by what follows the parameters in `signature`, else by `describe`.
    """
    from spirula import library
    from spirula.frontends.python import kernel

    try:
        with headroom:
            return kernel.translate_kernel(
                function, signature, options, library.lookup, changing, describe
            )
    except CompileError as error:
        # The front end's frames would tell the user nothing.
        raise CompileError(error.message, error.location, error.hint) from None


def translate_function(function: Callable[..., Any], arguments: Sequence[Any]) -> ir.Module:
    """A module whose last function is this one, unchecked and exact, with tuples as structs.

    Each argument that is a dtype becomes a parameter, and any other is a constant.
    """
    from spirula import library
    from spirula.frontends.python import kernel
    from spirula.passes import checks, division

    assert isinstance(function, FunctionType)
    with headroom:
        module = kernel.translate_function(function, arguments, library.lookup)
    division.lower_floor_division(module)
    checks.lower_checks(module)
    return module

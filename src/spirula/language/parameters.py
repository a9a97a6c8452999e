"""Annotations for a kernel's parameters."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

T = TypeVar("T")
CONSTANT = "compile-time constant"

#: `tile: sp.Const` or `tile: sp.Const[int]` compiles the kernel once for each value of `tile`.
Const: TypeAlias = Annotated[T, CONSTANT]


class ArrayType(NamedTuple):
    """What `Array[dtype, rank]` and `Array[dtype, shape]` give. An unknown length is None."""

    dtype: np.dtype[Any]
    shape: tuple[int | None, ...]


class Array:
    """`x: sp.Array[np.float32, 2]` describes an array, for compiling a kernel with no launch.

    In place of the rank, a shape such as `(None, 3)` fixes the lengths of some axes.
    """

    def __class_getitem__(cls, item: Any) -> ArrayType:
        dtype, axes = item if isinstance(item, tuple) else (item, 1)
        return ArrayType(np.dtype(dtype), (None,) * axes if isinstance(axes, int) else tuple(axes))

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...
        def __getitem__(self, index: Any) -> Any: ...
        def __setitem__(self, index: Any, value: Any) -> None: ...
        def __len__(self) -> int: ...

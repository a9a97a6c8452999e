"""What loaded kernels take besides numbers and arrays."""

from __future__ import annotations

import operator

from spirula.runtime.images import Image, Sampler

__all__ = ["Image", "Local", "Sampler"]


class Local:
    """The argument for a `local` pointer: so many bytes of memory for each workgroup."""

    __slots__ = ("nbytes",)

    def __init__(self, nbytes: int) -> None:
        self.nbytes = operator.index(nbytes)
        if self.nbytes < 0:
            raise ValueError(f"nbytes must not be negative, and is {nbytes}")

    def __repr__(self) -> str:
        return f"Local({self.nbytes})"

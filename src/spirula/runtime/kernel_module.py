"""A Python kernel as a module, to compile for any target."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

from spirula import ir
from spirula.frontends.python.signature import (
    KernelOptions,
    Signature,
)
from spirula.frontends.python.translation import Translation
from spirula.runtime.device import Device
from spirula.runtime.module import Module
from spirula.runtime.specialization import describe_alone
from spirula.targets import python

if TYPE_CHECKING:
    from spirula.runtime.kernel import Kernel


def _translation(kernel: Kernel, signature: Signature, options: KernelOptions) -> Translation:
    describe = partial(describe_alone, Device(), True)
    return kernel.specializations.translate(signature, options, describe)


def annotated_signature(kernel: Kernel) -> Signature:
    """The signature that a kernel's annotations give, with that of its hidden arguments."""
    return _translation(
        kernel, python.annotated_signature(kernel.function), kernel.options
    ).signature


class KernelModule(Module):
    """Its one entry point is the kernel itself, which launches as it always does."""

    def __init__(self, kernel: Kernel, signature: Signature, options: KernelOptions) -> None:
        super().__init__(self._translate, kernel.__name__)
        self._parts = kernel, signature, options

    def _translate(self, entry: str | None = None) -> ir.Module:
        return _translation(*self._parts).module

    def __reduce__(self) -> tuple[Any, ...]:
        return KernelModule, self._parts

    def __getitem__(self, name: str) -> Any:
        if name != self.name:
            raise KeyError(f"no kernel is named {name!r}; the module has: {self.name}")
        return self._parts[0]

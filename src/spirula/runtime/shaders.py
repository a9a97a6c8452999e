"""Launches a compute shader: as it is on a Vulkan device, and compiled on any other."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np

from spirula import spirv
from spirula.errors import CompileError
from spirula.ir.interface import Options
from spirula.runtime import shader_arguments
from spirula.runtime.arguments import check_group, check_multiple, choose_device, lengths, triple
from spirula.runtime.arrays import DeviceArray
from spirula.runtime.device import Device, Step
from spirula.runtime.launch import Scope, Variants
from spirula.runtime.placement import Placement
from spirula.runtime.shader_arguments import Descriptor
from spirula.spirv.layout import Description

if TYPE_CHECKING:
    from spirula.runtime.module import Module

Triple = tuple[int, int, int]


class ShaderKernel:
    """An entry point of a shader module. Its arguments are the resources in (set, binding) order,
    then the push constants member by member."""

    def __init__(self, module: Module, name: str) -> None:
        assert module.spirv
        self.module = module
        self.name = name
        self.code = module.spirv
        self.outline = spirv.check(self.code)
        self._entry = self.describe({})
        self._specialized: dict[tuple[Any, ...], _Specialized] = {}

    def __repr__(self) -> str:
        return f"<shader {self.name} of {self.module.name}>"

    def describe(self, constants: Mapping[int, Any]) -> Description:
        entries = spirv.reflect(self.outline, constants)["entry_points"]
        named = [entry for entry in entries if entry["name"] == self.name]
        if not named:
            known = ", ".join(entry["name"] for entry in entries) or "none"
            raise KeyError(f"no entry point is named {self.name!r}; the module has: {known}")
        for entry in named:
            if entry["stage"] == "compute":
                return dict(entry)
        raise CompileError(f"{self.name} is a {named[0]['stage']} shader; only compute ones launch")

    def __call__(
        self,
        *arguments: Any,
        grid: int | Sequence[int],
        group: int | Sequence[int] | None = None,
        constants: Mapping[Any, Any] | None = None,
        device: str | Device | None = None,
    ) -> None:
        values = shader_arguments.specialization(self._entry, constants or {})
        key = tuple(sorted((id, value.tobytes()) for id, value in values.items()))
        if key not in self._specialized:
            self._specialized[key] = _Specialized(self, values)
        shader = self._specialized[key]
        if group is not None and triple(lengths("group", group, 1)) != shader.group:
            raise ValueError(f"group {group!r} differs from the shader's own, {shader.group}")
        shader.launch(arguments, triple(lengths("grid", grid)), device)


class _Specialized:
    """A shader with its specialisation constants set."""

    def __init__(self, kernel: ShaderKernel, constants: dict[int, Any]) -> None:
        self.kernel = kernel
        self.constants = constants
        self.entry = kernel.describe(constants)
        self.resources = shader_arguments.bindings(self.entry)
        self.group = self._group()
        self._compiled: dict[tuple[Any, ...], Any] = {}

    def _group(self) -> Triple:
        """Translating also finds control flow that is not structured, which no driver may see."""
        from spirula.passes.specialize import specialize

        module = None
        # A driver may have a feature that our own compiler lacks.
        with suppress(CompileError):
            module = self.kernel.module.translate()
        if module:
            specialize(module, Options("", constants=self.constants))
            for function, entry in module.entries():
                if function.name == self.kernel.name and entry.group:
                    return entry.group
        if not self.entry["group"] or not all(size and size > 0 for size in self.entry["group"]):
            raise CompileError(f"{self.kernel.name} has no workgroup size that can be worked out")
        return triple(self.entry["group"])

    def launch(self, arguments: Sequence[Any], grid: Triple, asked: str | Device | None) -> None:
        descriptors, members = shader_arguments.match(self.entry, self.resources, arguments)
        pushed, pointed = shader_arguments.pack(self.entry, members)
        names = [*(d.name for d in descriptors), *["a push constant"] * len(pointed)]
        device = choose_device(asked, names, [*(d.array for d in descriptors), *pointed])
        check_multiple(grid, self.group)
        check_group(self.group, device)
        if 0 in grid:
            return
        as_is = device.target.startswith("vulkan")
        dense = [_dense(descriptor, as_is) for descriptor in descriptors]
        counts = {(d.resource["set"], d.resource["binding"]): d for d in descriptors}
        shape = tuple(
            (*key, d.element + 1, 1 + bool(d.image and d.sampler)) for key, d in counts.items()
        )
        if (device, shape) not in self._compiled:
            self._compiled[device, shape] = self._prepare(device, shape, as_is)
        compiled = self._compiled[device, shape]
        if as_is:
            compiled.launch(dense, bytes(pushed), grid, pointed)
        else:
            self._launch_compiled(compiled, device, dense, pushed, grid)
        for original, copy in zip(descriptors, dense, strict=True):
            if copy is not original and original.written:
                _copy_back(device, original.array, copy.array)

    def _prepare(self, device: Device, shape: tuple[Any, ...], as_is: bool) -> Any:
        kernel = self.kernel
        if as_is:
            from spirula.runtime.vulkan.shaders import Shader

            module = spirv.reflect(kernel.outline)
            return Shader(device, kernel.code, module, self.entry, self.group, self.constants)
        if device.target == "python":
            raise CompileError("the device 'python' runs only Python kernels")
        constants = {id: value.item() for id, value in self.constants.items()}
        options = {"entry": kernel.name, "constants": constants, "extra": {"bindings": shape}}
        return Variants(device, kernel.module.translate, kernel.module.key, **options)

    def _launch_compiled(
        self,
        variants: Variants,
        device: Device,
        descriptors: Sequence[Descriptor],
        pushed: bytearray,
        grid: Triple,
    ) -> None:
        parts = [
            (d, part) for d in descriptors for part in (d.array, d.sampler) if part is not None
        ]
        block = [np.frombuffer(pushed, np.uint8)] if pushed else []
        placement = Placement(device, [*(part for _, part in parts), *block])
        values = list(placement.values)
        for index, (descriptor, part) in enumerate(parts):
            if descriptor.image and part is descriptor.array:
                values[index] = descriptor.image.over(values[index])
        scope = Scope(values, grid, self.group, device.report_address)
        variants.select(scope).launch(scope, placement)


def _dense(descriptor: Descriptor, as_is: bool) -> Descriptor:
    """A buffer is consecutive bytes, so an array with other strides is passed as a copy.

    Vulkan needs that of images too, and its devices have no formats with three channels.
    """
    array, resource = descriptor.array, descriptor.resource
    if array is None or (descriptor.image and not as_is):
        return descriptor
    on_device = type(array) is DeviceArray
    if descriptor.image and array.shape[shader_arguments.image_axes(resource) :] == (3,):
        wide = (array.device if on_device else np).empty((*array.shape[:-1], 4), array.dtype)
        scaled = array.dtype.kind != "f" and resource["type"].startswith("float")
        wide[..., :3], wide[..., 3] = array, np.iinfo(array.dtype).max if scaled else 1
        return descriptor._replace(array=wide)
    contiguous = array.contiguous if on_device else array.flags.c_contiguous
    return descriptor if contiguous else descriptor._replace(array=array.copy())


def _copy_back(device: Device, target: Any, source: Any) -> None:
    source = source[..., : target.shape[-1]]
    if type(target) is DeviceArray:
        target[...] = source
    else:
        device.perform(Step(lambda: np.copyto(target, source)))

"""The `vulkan` devices. Importing this package loads no driver."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from spirula.runtime.vulkan.device import VulkanDevice


def count() -> int:
    from spirula.runtime.vulkan.discovery import adapters

    return len(adapters())


def has_gpu() -> bool:
    """Whether the best device is more than an emulation on the CPU."""
    from spirula.runtime.vulkan.discovery import adapters

    return adapters()[0].is_gpu


def create(index: int) -> VulkanDevice:
    from spirula.runtime.vulkan.device import VulkanDevice
    from spirula.runtime.vulkan.discovery import adapters

    return VulkanDevice(adapters()[index])

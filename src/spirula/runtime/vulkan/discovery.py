"""Finds the physical devices that can run kernels, and what each allows."""

from __future__ import annotations

from functools import cache
from typing import Any, NamedTuple

from spirula.errors import DeviceError
from spirula.ir.interface import Limits
from spirula.runtime.vulkan import api
from spirula.runtime.vulkan.api import NULL, ffi, new, version, vk
from spirula.runtime.vulkan.features import REQUIRED, FeatureChain, property_features

_OLDEST, _NEWEST = version(1, 2), version(1, 3)
_BEST_FIRST = (
    vk.VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU,
    vk.VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU,
    vk.VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU,
    vk.VK_PHYSICAL_DEVICE_TYPE_OTHER,
    vk.VK_PHYSICAL_DEVICE_TYPE_CPU,
)
# Without this the loader hides drivers that are layered on another API, such as MoltenVK.
_PORTABILITY = "VK_KHR_portability_enumeration"


class Adapter(NamedTuple):
    """A physical device. One with `_replace`d limits makes a device that keeps within them."""

    handle: Any
    description: str
    driver: str
    kind: int
    target: str
    limits: Limits
    max_groups: tuple[int, int, int]
    max_buffer_bytes: int
    queue_family: int
    timestamp_bits: int
    properties: Any  # VkPhysicalDeviceProperties2
    features: FeatureChain
    extensions: frozenset[str]

    @property
    def is_gpu(self) -> bool:
        return bool(self.kind != vk.VK_PHYSICAL_DEVICE_TYPE_CPU)


def _instance() -> Any:
    available = api.extension_names(vk.vkEnumerateInstanceExtensionProperties, NULL)
    extensions = [_PORTABILITY] if _PORTABILITY in available else []
    info = new(
        "VkInstanceCreateInfo",
        flags=vk.VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR if extensions else 0,
        pApplicationInfo=new(
            "VkApplicationInfo", pEngineName=ffi.new("char[]", b"Spirula"), apiVersion=_NEWEST
        ),
        enabledExtensionCount=len(extensions),
        ppEnabledExtensionNames=api.strings(extensions),
    )
    instance = ffi.new("VkInstance *")
    api.check(vk.vkCreateInstance(info, NULL, instance))
    return instance[0]


def _text(characters: Any) -> str:
    return str(ffi.string(characters).decode(errors="replace"))


def _survey(handle: Any) -> Adapter | str:
    """The adapter, or why it cannot be used."""
    whole = new("VkPhysicalDeviceProperties2")
    properties = whole.properties
    vk.vkGetPhysicalDeviceProperties(handle, ffi.addressof(properties))
    description = _text(properties.deviceName)
    if properties.apiVersion < _OLDEST:
        return f"{description} is older than Vulkan 1.2"
    families = api.listing(
        vk.vkGetPhysicalDeviceQueueFamilyProperties, "VkQueueFamilyProperties", handle
    )
    computing = [k for k, f in enumerate(families) if f.queueFlags & vk.VK_QUEUE_COMPUTE_BIT]
    extensions = api.extension_names(vk.vkEnumerateDeviceExtensionProperties, handle, NULL)
    features = FeatureChain(handle, properties.apiVersion, extensions)
    missing = [name for name in REQUIRED if name not in features.supported]
    if missing or not computing:
        return f"{description} lacks {' and '.join(missing) or 'a compute queue'}"

    newest = properties.apiVersion >= _NEWEST
    vulkan13 = new("VkPhysicalDeviceVulkan13Properties")
    vulkan12 = new("VkPhysicalDeviceVulkan12Properties", pNext=vulkan13 if newest else NULL)
    vulkan11 = new("VkPhysicalDeviceVulkan11Properties", pNext=vulkan12)
    whole.pNext = vulkan11
    vk.vkGetPhysicalDeviceProperties2(handle, whole)
    whole.pNext = NULL

    # From SPIR-V 1.6 on, a driver may give a kernel any subgroup size in its range.
    size_varies = vulkan13.minSubgroupSize != vulkan13.maxSubgroupSize
    limits = properties.limits
    return Adapter(
        handle=handle,
        description=description,
        driver=f"{_text(vulkan12.driverName)} {_text(vulkan12.driverInfo)}".strip(),
        kind=properties.deviceType,
        target="vulkan" if newest else "vulkan1.2",
        limits=Limits(
            group_size=limits.maxComputeWorkGroupInvocations,
            group_shape=tuple(limits.maxComputeWorkGroupSize),
            shared_bytes=limits.maxComputeSharedMemorySize,
            push_constant_bytes=limits.maxPushConstantsSize,
            subgroup_size=0 if size_varies else vulkan11.subgroupSize,
            features=frozenset(
                (*features.names(), *property_features(properties, vulkan11, vulkan12))
            ),
        ),
        max_groups=tuple(limits.maxComputeWorkGroupCount),
        max_buffer_bytes=vulkan13.maxBufferSize or vulkan11.maxMemoryAllocationSize,
        queue_family=computing[0],
        timestamp_bits=families[computing[0]].timestampValidBits,
        properties=whole,
        features=features,
        extensions=extensions,
    )


@cache
def adapters() -> list[Adapter]:
    """At least one usable physical device, the best first. Else `DeviceError` says why."""
    try:
        handles = api.listing(vk.vkEnumeratePhysicalDevices, "VkPhysicalDevice", _instance())
    except DeviceError as error:
        raise DeviceError(f"no Vulkan driver works here: {error}. {api.INSTALL_HINT}") from None
    surveyed = [_survey(handle) for handle in handles]
    usable = [found for found in surveyed if isinstance(found, Adapter)]
    if not usable:
        reasons = "; ".join(map(str, surveyed)) or "the drivers list none"
        raise DeviceError(f"there is no usable Vulkan device: {reasons}. {api.INSTALL_HINT}")
    return sorted(usable, key=lambda adapter: _BEST_FIRST.index(adapter.kind))

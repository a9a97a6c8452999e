"""Refuses a shader that asks for more than a Vulkan device has, before its driver sees it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from spirula.errors import DeviceError
from spirula.spirv.layout import Description

if TYPE_CHECKING:
    from spirula.runtime.vulkan.device import VulkanDevice

_MAX_BINDING = 0xFFFF

# Capabilities that every device has, or that concern only stages which are never launched.
_ALWAYS = frozenset((
    "Matrix", "Shader", "InputAttachment", "Sampled1D", "Image1D", "SampledBuffer", "ImageBuffer",
    "ImageQuery", "DerivativeControl", "StorageImageExtendedFormats", "DeviceGroup",
    "ShaderNonUniform", "GroupNonUniform", "PhysicalStorageBufferAddresses",
))  # fmt: skip
_SUBGROUPS = frozenset(
    f"GroupNonUniform{name}"
    for name in ("Vote", "Arithmetic", "Ballot", "Shuffle", "ShuffleRelative", "Clustered", "Quad")
)
# Vulkan's features that give a capability, where they are not "shader" and its name.
_FEATURES = {
    "Int64Atomics": ("shaderBufferInt64Atomics", "shaderSharedInt64Atomics"),
    "Int64ImageEXT": ("shaderImageInt64Atomics",),
    "ImageMSArray": ("shaderStorageImageMultisample",),
    "MinLod": ("shaderResourceMinLod",),
    "SampledCubeArray": ("imageCubeArray",),
    "UniformAndStorageBuffer16BitAccess": ("uniformAndStorageBuffer16BitAccess",),
    "StorageUniform16": ("uniformAndStorageBuffer16BitAccess",),
    "StorageUniformBufferBlock16": ("storageBuffer16BitAccess",),
    "WorkgroupMemoryExplicitLayoutKHR": ("workgroupMemoryExplicitLayout",),
    **{
        f"WorkgroupMemoryExplicitLayout{width}BitAccessKHR": (
            f"workgroupMemoryExplicitLayout{width}BitAccess",
        )
        for width in (8, 16)
    },
    **{
        f"AtomicFloat{width}{name}EXT": tuple(
            f"shader{place}Float{width}Atomic{name}" for place in ("Buffer", "Shared", "Image")
        )
        for width in (16, 32, 64)
        for name in ("Add", "MinMax")
    },
    **{
        f"DotProduct{kind}": ("shaderIntegerDotProduct",)
        for kind in ("", "InputAll", "Input4x8Bit", "Input4x8BitPacked")
    },
    "FMAKHR": ("shaderFmaFloat32",),
}
# These depend on a width, which only the driver's own compiler knows about.
_FLOAT_CONTROLS = frozenset(
    (
        "DenormPreserve",
        "DenormFlushToZero",
        "SignedZeroInfNanPreserve",
        "RoundingModeRTE",
        "RoundingModeRTZ",
    )
)


def _has(device: VulkanDevice, capability: str) -> bool:
    if capability in _ALWAYS or capability in _FLOAT_CONTROLS:
        return True
    if capability in _SUBGROUPS:
        return device.limits.has("subgroups")
    names = (f"shader{capability}", capability[0].lower() + capability[1:])
    return not device.enabled.isdisjoint(_FEATURES.get(capability, names))


def check_support(device: VulkanDevice, module: Description, entry: Description) -> None:
    limits = device.adapter.properties.properties.limits
    lacking = [
        f"the capability {name}" for name in module["capabilities"] if not _has(device, name)
    ]
    if module["version"] == "1.6" and device.target == "vulkan1.2":
        lacking.append("SPIR-V 1.6")
    used = [resource for resource in entry["resources"] if resource["used"]]
    pushed = entry["push_constants"]["size"] if entry["push_constants"] else 0
    amounts = (
        ("bytes of shared memory", entry["shared_bytes"], device.limits.shared_bytes),
        ("bytes of push constants", pushed, device.limits.push_constant_bytes),
        (
            "descriptor sets",
            max((r["set"] + 1 for r in used), default=0),
            limits.maxBoundDescriptorSets,
        ),
        ("bindings", max((r["binding"] for r in used), default=0), _MAX_BINDING),
        ("descriptors", sum(r["count"] or 1 for r in used), limits.maxPerStageResources),
    )
    lacking += [
        f"{needed:,} {what} (it has {most:,})" for what, needed, most in amounts if needed > most
    ]
    if lacking:
        raise DeviceError(f"{entry['name']} needs what {device.name} lacks: {', '.join(lacking)}")

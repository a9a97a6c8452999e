"""A physical device's optional features: which it has, under the names that targets use."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from spirula.runtime.vulkan.api import ffi, structure_type, version, vk

# Our name for a feature, and Vulkan's.
_NAMES = {
    "int8": "shaderInt8",
    "int16": "shaderInt16",
    "int64": "shaderInt64",
    "float16": "shaderFloat16",
    "float64": "shaderFloat64",
    "storage8": "storageBuffer8BitAccess",
    "storage16": "storageBuffer16BitAccess",
    "atomic_int64": "shaderBufferInt64Atomics",
    "shared_atomic_int64": "shaderSharedInt64Atomics",
    "atomic_float32_add": "shaderBufferFloat32AtomicAdd",
    "atomic_float64_add": "shaderBufferFloat64AtomicAdd",
    "shared_atomic_float32_add": "shaderSharedFloat32AtomicAdd",
    "shared_atomic_float64_add": "shaderSharedFloat64AtomicAdd",
    "subgroup_extended_types": "shaderSubgroupExtendedTypes",
    "maximal_reconvergence": "shaderMaximalReconvergence",
    "fma32": "shaderFmaFloat32",
    "fma64": "shaderFmaFloat64",
}
REQUIRED = ("bufferDeviceAddress", "timelineSemaphore")

# Loaded shaders may use any feature whose name starts with one of these, so all are enabled.
_FOR_SHADERS = (
    "shader", "storage", "uniform", "variablePointers", "scalarBlockLayout", "vulkanMemoryModel",
    "subgroup", "computeFullSubgroups", "runtimeDescriptorArray", "maintenance4",
    "imageCubeArray", "robustBufferAccess", "robustImageAccess", "workgroupMemoryExplicitLayout",
)  # fmt: skip

_EXTENSIONS = {
    "VK_EXT_robustness2": "Robustness2FeaturesEXT",
    "VK_EXT_shader_atomic_float": "ShaderAtomicFloatFeaturesEXT",
    "VK_EXT_shader_atomic_float2": "ShaderAtomicFloat2FeaturesEXT",
    "VK_EXT_shader_image_atomic_int64": "ShaderImageAtomicInt64FeaturesEXT",
    "VK_KHR_shader_subgroup_uniform_control_flow": "ShaderSubgroupUniformControlFlowFeaturesKHR",
    "VK_KHR_workgroup_memory_explicit_layout": "WorkgroupMemoryExplicitLayoutFeaturesKHR",
}
# Extensions newer than the `vulkan` package's declarations: their `sType` and their flags.
_NEWER_EXTENSIONS = {
    "VK_KHR_shader_maximal_reconvergence": (1000434000, ("shaderMaximalReconvergence",)),
    "VK_KHR_shader_fma": (1000579000, ("shaderFmaFloat16", "shaderFmaFloat32", "shaderFmaFloat64")),
}
_NVIDIA, _AMD = 0x10DE, 0x1002


def _flags_of(struct: str) -> list[str]:
    return [name for name, _ in ffi.typeof(struct).fields if name not in ("sType", "pNext")]


class FeatureChain:
    """The chain of feature structs that a device understands, filled with what it supports.

    Each such struct is a `VkBaseOutStructure` followed by nothing but `VkBool32` flags.
    """

    def __init__(self, physical: Any, api: int, extensions: frozenset[str]) -> None:
        self.extensions = [
            name for name in (*_EXTENSIONS, *_NEWER_EXTENSIONS) if name in extensions
        ]
        declared = ["VkPhysicalDeviceVulkan11Features", "VkPhysicalDeviceVulkan12Features"]
        if api >= version(1, 3):
            declared.append("VkPhysicalDeviceVulkan13Features")
        declared += [
            f"VkPhysicalDevice{_EXTENSIONS[name]}" for name in extensions & _EXTENSIONS.keys()
        ]
        layouts = [
            (
                vk.VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                _flags_of("VkPhysicalDeviceFeatures"),
            ),
            *((structure_type(struct), _flags_of(struct)) for struct in declared),
            *(_NEWER_EXTENSIONS[name] for name in extensions & _NEWER_EXTENSIONS.keys()),
        ]

        header = ffi.sizeof("VkBaseOutStructure") // 4
        self._structs = [ffi.new("uint32_t[]", header + len(flags) + 1) for _, flags in layouts]
        self._flags: dict[str, Any] = {}
        for words, (kind, flags) in zip(self._structs, layouts, strict=True):
            words[0] = kind
            self._flags |= {flag: words + index for index, flag in enumerate(flags, header)}
        links = [ffi.cast("VkBaseOutStructure *", words) for words in self._structs]
        for link, following in pairwise(links):
            link.pNext = following
        self.head = ffi.cast("VkPhysicalDeviceFeatures2 *", links[0])
        vk.vkGetPhysicalDeviceFeatures2(physical, self.head)
        self.supported = frozenset(name for name, flag in self._flags.items() if flag[0])

    def names(self) -> set[str]:
        return {ours for ours, theirs in _NAMES.items() if theirs in self.supported}

    def enable(self, names: frozenset[str]) -> frozenset[str]:
        """Readies the chain for `vkCreateDevice`, with our features `names` and no other of ours.

        Gives Vulkan's names for all that is enabled.
        """
        masked = {theirs for ours, theirs in _NAMES.items() if ours not in names}
        enabled = frozenset(
            name
            for name in self.supported - masked
            if name in REQUIRED or name.startswith(_FOR_SHADERS)
        )
        for name, flag in self._flags.items():
            flag[0] = name in enabled
        return enabled


def property_features(properties: Any, vulkan11: Any, vulkan12: Any) -> Iterator[str]:
    """The features that follow from a device's properties, and need no enabling."""
    needed = sum(
        getattr(vk, f"VK_SUBGROUP_FEATURE_{name}_BIT")
        for name in ("BASIC", "VOTE", "ARITHMETIC", "BALLOT", "SHUFFLE")
    )
    in_compute = vulkan11.subgroupSupportedStages & vk.VK_SHADER_STAGE_COMPUTE_BIT
    if in_compute and vulkan11.subgroupSupportedOperations & needed == needed:
        yield "subgroups"
    if properties.vendorID == _NVIDIA:
        yield "fused_fma"
    if properties.vendorID in (_NVIDIA, _AMD):
        yield "hardware_maths"
    if vulkan12.driverID == vk.VK_DRIVER_ID_MESA_LLVMPIPE:
        yield "runs_idle_loads"

    def widths(flag: str) -> set[int]:
        return {width for width in (16, 32, 64) if getattr(vulkan12, f"{flag}Float{width}")}

    yield from (f"preserve_nan{width}" for width in widths("shaderSignedZeroInfNanPreserve"))
    if len(widths("shaderRoundingModeRTE")) == 3:
        yield from ("round_even16", "round_even32", "round_even64")
    # Kernels leave float32 subnormals to the driver, so the other widths must be free of it.
    preserved = widths("shaderDenormPreserve") - {32}
    independence = vulkan12.denormBehaviorIndependence
    if independence == vk.VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL or (
        independence != vk.VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE and len(preserved) == 2
    ):
        yield from (f"preserve_denormal{width}" for width in preserved)

"""Mesa's RADV as a compiler for an AMD chip that is not there.

The driver reads its environment when it loads, so a process can have one `Radv`, and must not have
used Vulkan before. `in_process` gives each its own.
"""

import os
import platform
import time
from collections import defaultdict
from functools import partial
from typing import NamedTuple

from conformance.isolation import isolated_map

ICD = f"/usr/share/vulkan/icd.d/radeon_icd.{platform.machine()}.json"
FAMILIES = {"gfx900": "vega10", "gfx1030": "navi21", "gfx1100": "gfx1100"}

_FIGURES = {
    "VGPRs": "vgprs", "SGPRs": "sgprs", "Code size": "code_size",
    "LDS size": "lds", "Scratch size": "scratch", "Subgroups per SIMD": "occupancy",
}  # fmt: skip
_SECONDS = 60


class Settings(NamedTuple):
    """`compiler` is "aco" or "llvm"."""

    chip: str
    compiler: str
    wave: int = 64


class Radv:
    def __init__(self, settings):
        os.environ |= {
            "VK_DRIVER_FILES": ICD,
            "VK_ICD_FILENAMES": ICD,
            "VK_INSTANCE_LAYERS": "",
            "RADV_FORCE_FAMILY": FAMILIES[settings.chip],
            "RADV_DEBUG": "nocache" + ",llvm" * (settings.compiler == "llvm"),
            "RADV_PERFTEST": "cswave32,pswave32,gewave32" * (settings.wave == 32),
        }
        import vulkan as vk

        self.vk = vk
        application = vk.VkApplicationInfo(apiVersion=vk.VK_MAKE_VERSION(1, 3, 0))
        instance = vk.vkCreateInstance(vk.VkInstanceCreateInfo(pApplicationInfo=application), None)
        (physical,) = vk.vkEnumeratePhysicalDevices(instance)
        # The bindings copy a nested structure without keeping what it points to alive.
        queue = vk.VkDeviceQueueCreateInfo(queueCount=1, pQueuePriorities=[1.0])
        executables = vk.VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR(
            pipelineExecutableInfo=True
        )
        description = vk.VkDeviceCreateInfo(
            pNext=executables,
            pQueueCreateInfos=[queue],
            ppEnabledExtensionNames=["VK_KHR_pipeline_executable_properties"],
        )
        self.device = vk.vkCreateDevice(physical, description, None)
        self.capture = (
            vk.VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR
            | vk.VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR
        )
        self._kept = []

    def keep(self, structure):
        self._kept.append(structure)
        return structure

    def layout(self, entry_points):
        """The pipeline layout for stages as `Module.reflect` describes them."""
        vk, sets = self.vk, defaultdict(dict)
        for resource in (found for entry in entry_points for found in entry["resources"]):
            sets[resource["set"]][resource["binding"]] = vk.VkDescriptorSetLayoutBinding(
                binding=resource["binding"],
                descriptorType=getattr(vk, f"VK_DESCRIPTOR_TYPE_{resource['kind'].upper()}"),
                descriptorCount=resource["count"] or 1,
                stageFlags=vk.VK_SHADER_STAGE_ALL,
            )
        layouts = []
        for number in range(max(sets, default=-1) + 1):
            info = vk.VkDescriptorSetLayoutCreateInfo(pBindings=list(sets[number].values()) or None)
            layouts.append(vk.vkCreateDescriptorSetLayout(self.device, info, None))
        pushed = vk.VkPushConstantRange(stageFlags=vk.VK_SHADER_STAGE_ALL, size=128)
        info = vk.VkPipelineLayoutCreateInfo(
            pSetLayouts=layouts or None, pPushConstantRanges=[pushed]
        )
        return vk.vkCreatePipelineLayout(self.device, info, None)

    def stage(self, spirv, stage, name):
        vk = self.vk
        info = vk.VkShaderModuleCreateInfo(codeSize=len(spirv), pCode=spirv)
        module = vk.vkCreateShaderModule(self.device, info, None)
        return self.keep(vk.VkPipelineShaderStageCreateInfo(stage=stage, module=module, pName=name))

    def compute_pipeline(self, spirv, entry, flags):
        vk = self.vk
        stage = self.stage(spirv, vk.VK_SHADER_STAGE_COMPUTE_BIT, entry["name"])
        info = vk.VkComputePipelineCreateInfo(flags=flags, stage=stage, layout=self.layout([entry]))
        return vk.vkCreateComputePipelines(self.device, vk.VK_NULL_HANDLE, 1, [info], None)[0]

    def _query(self, name, subject, kind, prepare=lambda item: None):
        """Calls one of the extension's functions for its count, and then for its items."""
        ffi = self.vk.ffi
        address = self.vk.lib.vkGetDeviceProcAddr(self.device, name.encode())
        function, count = ffi.cast(f"PFN_{name}", address), ffi.new("uint32_t *")
        function(self.device, ffi.addressof(subject), count, ffi.NULL)
        items = ffi.new(f"{kind}[]", [getattr(self.vk, kind)()] * count[0])
        function(self.device, ffi.addressof(subject), count, items)
        for item in items:
            prepare(item)
        function(self.device, ffi.addressof(subject), count, items)
        return self.keep(items)

    def executables(self, pipeline):
        """For each hardware shader: its figures, and each text that the driver keeps, by name."""
        vk, ffi, found = self.vk, self.vk.ffi, []

        def make_room(text):
            text.pData = self.keep(ffi.new("char[]", text.dataSize + 1))

        whole = vk.VkPipelineInfoKHR(pipeline=pipeline)
        kind = "VkPipelineExecutablePropertiesKHR"
        for index, part in enumerate(
            self._query("vkGetPipelineExecutablePropertiesKHR", whole, kind)
        ):
            one = vk.VkPipelineExecutableInfoKHR(pipeline=pipeline, executableIndex=index)
            statistics = self._query(
                "vkGetPipelineExecutableStatisticsKHR", one, "VkPipelineExecutableStatisticKHR"
            )
            named = {ffi.string(item.name).decode(): item.value.u64 for item in statistics}
            texts = self._query(
                "vkGetPipelineExecutableInternalRepresentationsKHR",
                one,
                "VkPipelineExecutableInternalRepresentationKHR",
                make_room,
            )
            found.append({
                "name": ffi.string(part.name).decode(),
                "wave": part.subgroupSize,
                **{ours: named[theirs] for theirs, ours in _FIGURES.items()},
                "texts": {
                    ffi.string(t.name).decode(): ffi.string(ffi.cast("char *", t.pData)).decode()
                    for t in texts
                },
            })  # fmt: skip
        return found


def compute_shader(radv, job):
    """The figures of a `(spirv, reflected entry point)`, with the milliseconds to compile it."""
    start = time.thread_time()
    radv.compute_pipeline(*job, flags=0)
    milliseconds = 1e3 * (time.thread_time() - start)
    (figures,) = radv.executables(radv.compute_pipeline(*job, flags=radv.capture))
    return {**figures, "ms": milliseconds}


_drivers = {}


def _run(function, settings, job):
    if settings not in _drivers:
        _drivers[settings] = Radv(settings)
    return function(_drivers[settings], job)


def in_process(function, settings, jobs):
    """`function(radv, job)` for each job in a new process, or None where the driver crashed."""
    return list(isolated_map(partial(_run, function, settings), jobs, 1, _SECONDS))

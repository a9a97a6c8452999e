"""Makes pipelines on a Vulkan driver, from SPIR-V and the state that `spirula compile` takes."""

from collections import defaultdict
from typing import NamedTuple

import vulkan as vk

STAGES = {
    "vertex": vk.VK_SHADER_STAGE_VERTEX_BIT,
    "tessellation_control": vk.VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT,
    "tessellation_evaluation": vk.VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT,
    "geometry": vk.VK_SHADER_STAGE_GEOMETRY_BIT,
    "fragment": vk.VK_SHADER_STAGE_FRAGMENT_BIT,
    "compute": vk.VK_SHADER_STAGE_COMPUTE_BIT,
}
PUSH_BYTES = 128
# Pixels along each side of every attachment.
SIDE = 32
DEPTH_FORMAT = vk.VK_FORMAT_D32_SFLOAT


class Shader(NamedTuple):
    """`entry` is as `Module.reflect` describes it."""

    spirv: bytes
    entry: dict


def shader_of(module):
    return Shader(module.spirv, module.reflect()["entry_points"][0])


def named(prefix, name):
    return getattr(vk, f"VK_{prefix}_{name.upper()}")


class Driver:
    """The first device of the process's driver, with all its core features.

    The bindings copy a nested structure without keeping what it points to alive, so `make` keeps
    every structure. Objects are never destroyed: a driver lives in a process of its own.
    """

    def __init__(self, extension, extension_features):
        self._kept = []
        make = self.make
        application = make("ApplicationInfo", apiVersion=vk.VK_MAKE_VERSION(1, 3, 0))
        instance = vk.vkCreateInstance(
            make("InstanceCreateInfo", pApplicationInfo=application), None
        )
        self.physical = vk.vkEnumeratePhysicalDevices(instance)[0]
        features = self.keep(extension_features)
        for version in ("11", "12", "13"):
            features = make(f"PhysicalDeviceVulkan{version}Features", pNext=features)
        features = make("PhysicalDeviceFeatures2", pNext=features)
        vk.lib.vkGetPhysicalDeviceFeatures2(self.physical, vk.ffi.addressof(features))
        features.features.robustBufferAccess = False
        self.device = vk.vkCreateDevice(
            self.physical,
            make(
                "DeviceCreateInfo",
                pNext=features,
                pQueueCreateInfos=[
                    make("DeviceQueueCreateInfo", queueCount=1, pQueuePriorities=[1.0])
                ],
                ppEnabledExtensionNames=[extension],
            ),
            None,
        )

    def keep(self, structure):
        self._kept.append(structure)
        return structure

    def make(self, kind, **fields):
        return self.keep(getattr(vk, f"Vk{kind}")(**fields))

    def create(self, kind, **fields):
        return getattr(vk, f"vkCreate{kind}")(
            self.device, self.make(f"{kind}CreateInfo", **fields), None
        )

    def extension(self, name):
        return vk.ffi.cast(f"PFN_{name}", vk.lib.vkGetDeviceProcAddr(self.device, name.encode()))

    def layout(self, shaders):
        """The pipeline layout, and the layout of each set."""
        sets = defaultdict(dict)
        for resource in (found for shader in shaders for found in shader.entry["resources"]):
            sets[resource["set"]][resource["binding"]] = self.make(
                "DescriptorSetLayoutBinding",
                binding=resource["binding"],
                descriptorType=named("DESCRIPTOR_TYPE", resource["kind"]),
                descriptorCount=resource["count"] or 1,
                stageFlags=vk.VK_SHADER_STAGE_ALL,
            )
        layouts = [
            self.create("DescriptorSetLayout", pBindings=list(sets[number].values()) or None)
            for number in range(max(sets, default=-1) + 1)
        ]
        pushed = self.make("PushConstantRange", stageFlags=vk.VK_SHADER_STAGE_ALL, size=PUSH_BYTES)
        return self.create(
            "PipelineLayout", pSetLayouts=layouts or None, pPushConstantRanges=[pushed]
        ), layouts

    def stage(self, shader):
        return self.make(
            "PipelineShaderStageCreateInfo",
            stage=STAGES[shader.entry["stage"]],
            module=self.create("ShaderModule", codeSize=len(shader.spirv), pCode=shader.spirv),
            pName=shader.entry["name"],
        )

    def pipeline(self, shaders, state, layout, flags=0):
        stages = list(map(self.stage, shaders))
        if shaders[0].entry["stage"] == "compute":
            info = self.make(
                "ComputePipelineCreateInfo", flags=flags, stage=stages[0], layout=layout
            )
            return vk.vkCreateComputePipelines(self.device, None, 1, [info], None)[0]
        formats = [named("FORMAT", name) for name in state["color_formats"]]
        rendering = self.make(
            "PipelineRenderingCreateInfo",
            pColorAttachmentFormats=formats or None,
            depthAttachmentFormat=DEPTH_FORMAT,
        )
        info = self.make(
            "GraphicsPipelineCreateInfo",
            pNext=rendering, flags=flags, pStages=stages, layout=layout, **self._fixed_state(state),
        )  # fmt: skip
        return vk.vkCreateGraphicsPipelines(self.device, None, 1, [info], None)[0]

    def _fixed_state(self, state):
        """Each attribute has the vertex buffer of its own location, and every fragment passes."""
        make, inputs = (
            self.make,
            [(int(key), value) for key, value in state["vertex_formats"].items()],
        )
        bindings = [
            make(
                "VertexInputBindingDescription",
                binding=at,
                stride=found["stride"],
                inputRate=found.get("rate") == "instance",
            )
            for at, found in inputs
        ]
        attributes = [
            make(
                "VertexInputAttributeDescription",
                location=at,
                binding=at,
                format=named("FORMAT", found["format"]),
            )
            for at, found in inputs
        ]
        blends = [
            make("PipelineColorBlendAttachmentState", colorWriteMask=0xF)
            for _ in state["color_formats"]
        ]
        parts = {
            "VertexInput": {
                "pVertexBindingDescriptions": bindings or None,
                "pVertexAttributeDescriptions": attributes or None,
            },
            "InputAssembly": {"topology": named("PRIMITIVE_TOPOLOGY", state["topology"])},
            "Tessellation": {"patchControlPoints": state["patch_size"]},
            "Viewport": {
                "pViewports": [make("Viewport", width=SIDE, height=SIDE, maxDepth=1)],
                "pScissors": [make("Rect2D", extent=(SIDE, SIDE))],
            },
            "Rasterization": {"lineWidth": 1},
            "Multisample": {"rasterizationSamples": 1},
            "DepthStencil": {
                "depthTestEnable": True,
                "depthWriteEnable": True,
                "depthCompareOp": vk.VK_COMPARE_OP_ALWAYS,
            },
            "ColorBlend": {"pAttachments": blends or None},
        }
        return {
            f"p{name}State": make(f"Pipeline{name}StateCreateInfo", **fields)
            for name, fields in parts.items()
        }

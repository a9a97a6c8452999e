"""A compiled kernel as a Vulkan compute pipeline, with either home for its argument struct."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from spirula.errors import CompileError
from spirula.ir.interface import Interface
from spirula.runtime.device import Executable
from spirula.runtime.vulkan.api import NULL, check, create, ffi, new, vk
from spirula.runtime.vulkan.queue import BEFORE_DISPATCH, record_transfer

if TYPE_CHECKING:
    from spirula.runtime.vulkan.device import VulkanDevice

COMPUTE = vk.VK_PIPELINE_BIND_POINT_COMPUTE
COMPUTE_STAGE = vk.VK_SHADER_STAGE_COMPUTE_BIT
_STORAGE_BUFFER = vk.VK_DESCRIPTOR_TYPE_STORAGE_BUFFER
_UPDATE_LIMIT = 65536  # Of `vkCmdUpdateBuffer`.


def create_pipeline(
    device: Any, code: bytes, name: str, layout: Any, specialization: Any = NULL
) -> Any:
    words = ffi.from_buffer("uint32_t[]", code)
    shader = create("ShaderModule", device, codeSize=len(code), pCode=words)
    stage = new(
        "VkPipelineShaderStageCreateInfo",
        stage=COMPUTE_STAGE,
        module=shader,
        pName=ffi.new("char[]", name.encode()),
        pSpecializationInfo=specialization,
    )
    info = new("VkComputePipelineCreateInfo", stage=stage[0], layout=layout)
    pipeline = ffi.new("VkPipeline *")
    try:
        check(vk.vkCreateComputePipelines(device, NULL, 1, info, NULL, pipeline))
    finally:
        vk.vkDestroyShaderModule(device, shader, NULL)
    return pipeline[0]


class Owner:
    """Vulkan objects that are destroyed after it goes, once the work that uses them is done."""

    def __init__(self, device: VulkanDevice) -> None:
        self.device = device
        self.destructors: list[Callable[[], None]] = []

    def own(self, kind: str, handle: Any) -> Any:
        destroy = getattr(vk, f"vkDestroy{kind}")
        self.destructors.append(partial(destroy, self.device.handle, handle, NULL))
        return handle

    def create(self, kind: str, **fields: Any) -> Any:
        return self.own(kind, create(kind, self.device.handle, **fields))

    def release(self) -> None:
        while self.destructors:
            self.device.queue.retire(self.destructors.pop())

    __del__ = release


class VulkanExecutable(Executable, Owner):
    """Anything that records one dispatch."""

    def __init__(self, device: VulkanDevice, interface: Interface) -> None:
        Executable.__init__(self, interface)
        Owner.__init__(self, device)

    def record(self, commands: Any, arguments: bytes, x: int, y: int, z: int) -> None:
        raise NotImplementedError

    def launch(self, arguments: bytes, x: int, y: int, z: int) -> None:
        queue = self.device.queue
        self.record(queue.commands, arguments, x, y, z)
        queue.recorded()


class PushPipeline(VulkanExecutable):
    """A kernel whose arguments are its push constants."""

    def __init__(self, device: VulkanDevice, code: bytes, interface: Interface) -> None:
        super().__init__(device, interface)
        self._layout = device.push_layout
        pipeline = create_pipeline(device.handle, code, interface.name, self._layout)
        self._pipeline = self.own("Pipeline", pipeline)

    def record(self, commands: Any, arguments: bytes, x: int, y: int, z: int) -> None:
        vk.vkCmdPipelineBarrier(commands, *BEFORE_DISPATCH)
        vk.vkCmdBindPipeline(commands, COMPUTE, self._pipeline)
        if arguments:
            vk.vkCmdPushConstants(
                commands, self._layout, COMPUTE_STAGE, 0, len(arguments), arguments
            )
        vk.vkCmdDispatch(commands, x, y, z)

    def launch_lines(self, names: dict[str, Any]) -> list[str]:
        if not self.interface.size:
            return super().launch_lines(names)
        names.update(
            queue=self.device.queue,
            barrier=vk.vkCmdPipelineBarrier,
            between=BEFORE_DISPATCH,
            bind=vk.vkCmdBindPipeline,
            pipeline=self._pipeline,
            push=vk.vkCmdPushConstants,
            layout=self._layout,
            dispatch=vk.vkCmdDispatch,
        )
        return [
            "commands = queue.commands",
            "barrier(commands, *between)",
            f"bind(commands, {COMPUTE}, pipeline)",
            f"push(commands, layout, {COMPUTE_STAGE}, 0, {self.interface.size}, arguments)",
            "dispatch(commands, x, y, z)",
            "queue.room -= 1",
            "if queue.room <= 0: queue.advance()",
        ]


class BufferPipeline(VulkanExecutable):
    """A kernel whose arguments lie in a storage buffer, which a command rewrites at each launch."""

    def __init__(self, device: VulkanDevice, code: bytes, interface: Interface) -> None:
        super().__init__(device, interface)
        if interface.size > _UPDATE_LIMIT:
            raise CompileError(
                f"the arguments of {interface.name} take {interface.size:,} bytes, "
                f"and Vulkan allows {_UPDATE_LIMIT:,}",
                hint="Pass large data in an array.",
            )
        self._memory = device.allocate(interface.size or 4)
        binding = new(
            "VkDescriptorSetLayoutBinding",
            descriptorType=_STORAGE_BUFFER,
            descriptorCount=1,
            stageFlags=COMPUTE_STAGE,
        )
        set_layout = self.create("DescriptorSetLayout", bindingCount=1, pBindings=binding)
        set_layouts = ffi.new("VkDescriptorSetLayout *", set_layout)
        self._layout = self.create("PipelineLayout", setLayoutCount=1, pSetLayouts=set_layouts)
        pipeline = create_pipeline(device.handle, code, interface.name, self._layout)
        self._pipeline = self.own("Pipeline", pipeline)
        self._set = self._descriptor_set(set_layouts)

    def _descriptor_set(self, layouts: Any) -> Any:
        size = new("VkDescriptorPoolSize", type=_STORAGE_BUFFER, descriptorCount=1)
        pool = self.create("DescriptorPool", maxSets=1, poolSizeCount=1, pPoolSizes=size)
        info = new(
            "VkDescriptorSetAllocateInfo",
            descriptorPool=pool,
            descriptorSetCount=1,
            pSetLayouts=layouts,
        )
        sets = ffi.new("VkDescriptorSet *")
        check(vk.vkAllocateDescriptorSets(self.device.handle, info, sets))
        buffer, offset = self.device.locate(self._memory)
        write = new(
            "VkWriteDescriptorSet",
            dstSet=sets[0],
            descriptorCount=1,
            descriptorType=_STORAGE_BUFFER,
            pBufferInfo=new(
                "VkDescriptorBufferInfo", buffer=buffer, offset=offset, range=self._memory.nbytes
            ),
        )
        vk.vkUpdateDescriptorSets(self.device.handle, 1, write, 0, NULL)
        return sets

    def record(self, commands: Any, arguments: bytes, x: int, y: int, z: int) -> None:
        if arguments:
            place = self.device.locate(self._memory)
            record_transfer(commands, vk.vkCmdUpdateBuffer, *place, len(arguments), arguments)
        vk.vkCmdPipelineBarrier(commands, *BEFORE_DISPATCH)
        vk.vkCmdBindPipeline(commands, COMPUTE, self._pipeline)
        vk.vkCmdBindDescriptorSets(commands, COMPUTE, self._layout, 0, 1, self._set, 0, NULL)
        vk.vkCmdDispatch(commands, x, y, z)

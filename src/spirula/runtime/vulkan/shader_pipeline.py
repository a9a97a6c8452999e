"""A compute pipeline with descriptor sets, which are written anew for each dispatch."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from spirula.runtime.vulkan.api import NULL, array, check, ffi, new, vk
from spirula.runtime.vulkan.pipeline import COMPUTE, COMPUTE_STAGE, Owner, create_pipeline
from spirula.runtime.vulkan.queue import BEFORE_DISPATCH

if TYPE_CHECKING:
    from spirula.runtime.vulkan.device import VulkanDevice

_DISPATCHES_PER_POOL = 64


class Binding(NamedTuple):
    """One descriptor. `kind` is as in reflection, and `fields` are `VkWriteDescriptorSet`'s."""

    set: int
    binding: int
    element: int
    kind: str
    fields: dict[str, Any]

    @property
    def type(self) -> int:
        return int(getattr(vk, f"VK_DESCRIPTOR_TYPE_{self.kind.upper()}"))


def _specialization(constants: Mapping[int, Any]) -> Any:
    entries, data = [], b""
    for id, value in constants.items():
        part = (np.uint32(value) if isinstance(value, np.bool_) else value).tobytes()
        entries.append((id, len(data), len(part)))
        data += part
    return new(
        "VkSpecializationInfo",
        mapEntryCount=len(entries),
        pMapEntries=array("VkSpecializationMapEntry", entries),
        dataSize=len(data),
        pData=ffi.new("char[]", data),
    )


class Pipeline(Owner):
    """`bindings` shows the layout that every dispatch has."""

    def __init__(
        self,
        device: VulkanDevice,
        code: bytes,
        name: str,
        bindings: Sequence[Binding],
        pushed_bytes: int,
        constants: Mapping[int, Any],
    ) -> None:
        super().__init__(device)
        counts = Counter((b.set, b.binding, b.type) for b in bindings)
        self._count = max((b.set + 1 for b in bindings), default=0)
        layouts = []
        for number in range(self._count):
            rows = [(b, t, n, COMPUTE_STAGE) for (set, b, t), n in counts.items() if set == number]
            listed = array("VkDescriptorSetLayoutBinding", rows)
            layouts.append(
                self.create("DescriptorSetLayout", bindingCount=len(rows), pBindings=listed)
            )
        self._set_layouts = array("VkDescriptorSetLayout", layouts)
        self._layout = self.create(
            "PipelineLayout",
            setLayoutCount=self._count,
            pSetLayouts=self._set_layouts,
            pushConstantRangeCount=bool(pushed_bytes),
            pPushConstantRanges=new(
                "VkPushConstantRange", stageFlags=COMPUTE_STAGE, size=pushed_bytes
            ),
        )
        info = _specialization(constants) if constants else NULL
        pipeline = create_pipeline(device.handle, code, name, self._layout, info)
        self._pipeline = self.own("Pipeline", pipeline)
        self._sizes = Counter(binding.type for binding in bindings)
        self._pool_owner = Owner(device)
        self._pool: Any = None
        self._room = 0

    def _allocate(self) -> Any:
        if not self._room:
            sizes = [(type, count * _DISPATCHES_PER_POOL) for type, count in self._sizes.items()]
            self._pool_owner, self._room = Owner(self.device), _DISPATCHES_PER_POOL
            self._pool = self._pool_owner.create(
                "DescriptorPool",
                maxSets=self._count * _DISPATCHES_PER_POOL,
                poolSizeCount=len(sizes),
                pPoolSizes=array("VkDescriptorPoolSize", sizes),
            )
        self._room -= 1
        info = new(
            "VkDescriptorSetAllocateInfo",
            descriptorPool=self._pool,
            descriptorSetCount=self._count,
            pSetLayouts=self._set_layouts,
        )
        sets = ffi.new("VkDescriptorSet[]", self._count)
        check(vk.vkAllocateDescriptorSets(self.device.handle, info, sets))
        return sets

    def dispatch(self, bindings: Sequence[Binding], pushed: bytes, groups: Sequence[int]) -> None:
        sets = self._allocate() if bindings else NULL
        for binding in bindings:
            write = new(
                "VkWriteDescriptorSet",
                dstSet=sets[binding.set],
                dstBinding=binding.binding,
                dstArrayElement=binding.element,
                descriptorCount=1,
                descriptorType=binding.type,
                **binding.fields,
            )
            vk.vkUpdateDescriptorSets(self.device.handle, 1, write, 0, NULL)
        commands, layout = self.device.queue.commands, self._layout
        vk.vkCmdPipelineBarrier(commands, *BEFORE_DISPATCH)
        vk.vkCmdBindPipeline(commands, COMPUTE, self._pipeline)
        if bindings:
            vk.vkCmdBindDescriptorSets(commands, COMPUTE, layout, 0, self._count, sets, 0, NULL)
        if pushed:
            vk.vkCmdPushConstants(commands, layout, COMPUTE_STAGE, 0, len(pushed), pushed)
        vk.vkCmdDispatch(commands, *groups)
        self.device.queue.recorded()

"""Draws a scene on lavapipe, and keeps its vertices by transform feedback and its pixels."""

import re
from functools import cache
from typing import NamedTuple

import numpy as np
import vulkan as vk

from tests.backends.llvm.support import load
from tests.graphics import scene as data
from tests.graphics.driver import DEPTH_FORMAT, SIDE, Driver, named, shader_of
from tests.graphics.scene import CAPTURED_WORDS, COLOR_FORMATS, Scene

_MOST_VERTICES = 1 << 15
_UNWRITTEN = 0xFFFFFFFF
_GENERAL = vk.VK_IMAGE_LAYOUT_GENERAL
_COLOR, _DEPTH = vk.VK_IMAGE_ASPECT_COLOR_BIT, vk.VK_IMAGE_ASPECT_DEPTH_BIT
_TRANSFERS = ("transfer_src", "transfer_dst")
_BUFFER_USES = (*_TRANSFERS, "uniform_buffer", "storage_buffer", "vertex_buffer")
_FEEDBACK = f"""
layout(xfb_buffer = 0, xfb_stride = {4 * CAPTURED_WORDS}) out;
out gl_PerVertex {{
    layout(xfb_offset = 0) vec4 gl_Position;
    float gl_PointSize;
}};"""


class Picture(NamedTuple):
    """`vertices` has `CAPTURED_WORDS` for each vertex of each primitive, in order."""

    vertices: np.ndarray
    colors: list
    depth: np.ndarray


def _with_feedback(source):
    def place(found):
        offset = 16 + 16 * int(found[1]) + 4 * int(found[3] or 0)
        return found[0].replace(")", f", xfb_offset = {offset})")

    source = re.sub(r"layout\(location = (\d)(, component = (\d))?\) (\w+ )?out ", place, source)
    return source.replace("#version 460", "#version 460" + _FEEDBACK)


class Lavapipe(Driver):
    def __init__(self):
        super().__init__(
            "VK_EXT_transform_feedback", vk.VkPhysicalDeviceTransformFeedbackFeaturesEXT()
        )
        self.queue = vk.vkGetDeviceQueue(self.device, 0, 0)
        self.pool = self.create("CommandPool")
        self.sampler = self.create(
            "Sampler",
            maxLod=16,
            **{f"addressMode{axis}": vk.VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE for axis in "UVW"},
        )

    def _memory(self, needs):
        info = self.make("MemoryAllocateInfo", allocationSize=needs.size)
        return vk.vkAllocateMemory(self.device, info, None)

    def buffer(self, contents):
        """A buffer with a copy of the array, and its memory as such an array."""
        usage = sum(named("BUFFER_USAGE", f"{use}_bit") for use in _BUFFER_USES)
        buffer = self.create(
            "Buffer",
            size=contents.nbytes,
            usage=usage | vk.VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT,
        )
        memory = self._memory(vk.vkGetBufferMemoryRequirements(self.device, buffer))
        vk.vkBindBufferMemory(self.device, buffer, memory, 0)
        mapped = vk.vkMapMemory(self.device, memory, 0, contents.nbytes, 0)
        view = np.frombuffer(mapped, contents.dtype).reshape(contents.shape)
        view[...] = contents
        return buffer, view

    def wait(self, image=None, parts=None):
        """Orders all that was recorded before all that will be, and makes a new image usable."""
        everything = vk.VK_PIPELINE_STAGE_ALL_COMMANDS_BIT
        access = {
            "srcAccessMask": vk.VK_ACCESS_MEMORY_WRITE_BIT,
            "dstAccessMask": vk.VK_ACCESS_MEMORY_WRITE_BIT | vk.VK_ACCESS_MEMORY_READ_BIT,
        }
        images = (
            [
                self.make(
                    "ImageMemoryBarrier",
                    newLayout=_GENERAL,
                    image=image,
                    subresourceRange=parts,
                    **access,
                )
            ]
            if image
            else []
        )
        vk.vkCmdPipelineBarrier(
            self.commands,
            everything,
            everything,
            0,
            1,
            [self.make("MemoryBarrier", **access)],
            0,
            None,
            len(images),
            images or None,
        )

    def image(self, kind, format, shape, levels, use, aspect=_COLOR):
        depth, layers = (shape[0], 1) if kind == "3D" else (1, shape[0])
        image = self.create(
            "Image", flags=vk.VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT * (kind == "CUBE"),
            imageType=named("IMAGE_TYPE", "3D" if kind == "3D" else "2D"), format=format,
            extent=(shape[2], shape[1], depth), mipLevels=levels, arrayLayers=layers, samples=1,
            usage=sum(named("IMAGE_USAGE", f"{name}_bit") for name in (use, *_TRANSFERS)),
        )  # fmt: skip
        memory = self._memory(vk.vkGetImageMemoryRequirements(self.device, image))
        vk.vkBindImageMemory(self.device, image, memory, 0)
        parts = self.make(
            "ImageSubresourceRange", aspectMask=aspect, levelCount=levels, layerCount=layers
        )
        self.wait(image, parts)
        return image, self.create(
            "ImageView",
            image=image,
            viewType=named("IMAGE_VIEW_TYPE", kind),
            format=format,
            subresourceRange=parts,
        )

    def region(self, kind, shape, level=0, aspect=_COLOR):
        depth, layers = (shape[0], 1) if kind == "3D" else (1, shape[0])
        return [
            self.make(
                "BufferImageCopy",
                imageSubresource=(aspect, level, 0, layers),
                imageExtent=(shape[2], shape[1], depth),
            )
        ]

    def contents(self, resource):
        """The fields of a descriptor's update."""
        if resource["binding"] in data.BUFFERS:
            buffers = (
                self.buffer(row)[0]
                for row in data.BUFFERS[resource["binding"]][: resource["count"]]
            )
            return {
                "pBufferInfo": [
                    self.make("DescriptorBufferInfo", buffer=b, range=vk.VK_WHOLE_SIZE % 2**64)
                    for b in buffers
                ]
            }
        kind, levels = data.IMAGES[resource["binding"]]
        image, view = self.image(
            kind, vk.VK_FORMAT_R32G32B32A32_SFLOAT, levels[0].shape, len(levels), "sampled"
        )
        for level, texels in enumerate(levels):
            vk.vkCmdCopyBufferToImage(
                self.commands,
                self.buffer(texels)[0],
                image,
                _GENERAL,
                1,
                self.region(kind, texels.shape, level),
            )
        return {
            "pImageInfo": [
                self.make(
                    "DescriptorImageInfo",
                    sampler=self.sampler,
                    imageView=view,
                    imageLayout=_GENERAL,
                )
            ]
        }

    def bind_resources(self, shaders, layout, set_layouts):
        resources = {
            (r["set"], r["binding"]): r for shader in shaders for r in shader.entry["resources"]
        }
        vk.vkCmdPushConstants(
            self.commands,
            layout,
            vk.VK_SHADER_STAGE_ALL,
            0,
            data.PUSHED.nbytes,
            vk.ffi.from_buffer(data.PUSHED),
        )
        if not resources:
            return
        kinds = {key: named("DESCRIPTOR_TYPE", found["kind"]) for key, found in resources.items()}
        sizes = [
            self.make("DescriptorPoolSize", type=kinds[key], descriptorCount=found["count"])
            for key, found in resources.items()
        ]
        pool = self.create("DescriptorPool", maxSets=len(set_layouts), pPoolSizes=sizes)
        sets = vk.vkAllocateDescriptorSets(
            self.device,
            self.make("DescriptorSetAllocateInfo", descriptorPool=pool, pSetLayouts=set_layouts),
        )
        writes = [
            self.make(
                "WriteDescriptorSet", dstSet=sets[key[0]], dstBinding=key[1],
                descriptorType=kinds[key], descriptorCount=found["count"], **self.contents(found),
            )
            for key, found in resources.items()
        ]  # fmt: skip
        vk.vkUpdateDescriptorSets(self.device, len(writes), writes, 0, None)
        vk.vkCmdBindDescriptorSets(
            self.commands,
            vk.VK_PIPELINE_BIND_POINT_GRAPHICS,
            layout,
            0,
            len(set_layouts),
            sets,
            0,
            None,
        )

    def draw(self, scene, vertex_buffers):
        last = next(suffix for suffix in ("geom", "tese", "vert") if suffix in scene.sources)
        sources = {**scene.sources, last: _with_feedback(scene.sources[last])}
        # lavapipe has no 16-bit outputs. A float32 one holds the same values.
        shaders = [
            shader_of(load(k, text.replace("out f16vec", "out vec"))) for k, text in sources.items()
        ]
        layout, set_layouts = self.layout(shaders)
        request = self.make(
            "CommandBufferAllocateInfo", commandPool=self.pool, commandBufferCount=1
        )
        commands = self.commands = vk.vkAllocateCommandBuffers(self.device, request)[0]
        vk.vkBeginCommandBuffer(commands, self.make("CommandBufferBeginInfo"))
        vk.vkCmdBindPipeline(
            commands,
            vk.VK_PIPELINE_BIND_POINT_GRAPHICS,
            self.pipeline(shaders, scene.state, layout),
        )
        self.bind_resources(shaders, layout, set_layouts)
        buffers = [self.buffer(contents)[0] for contents in vertex_buffers]
        vk.vkCmdBindVertexBuffers(commands, 0, len(buffers), buffers, [0] * len(buffers))
        feedback, captured = self.buffer(
            np.full((_MOST_VERTICES, CAPTURED_WORDS), _UNWRITTEN, np.uint32)
        )
        self.extension("vkCmdBindTransformFeedbackBuffersEXT")(
            commands, 0, 1, [feedback], [0], vk.ffi.NULL
        )

        shape = 1, SIDE, SIDE
        targets = [
            (
                *self.image("2D", named("FORMAT", name), shape, 1, "color_attachment"),
                _COLOR,
                *COLOR_FORMATS[name][:2],
            )
            for name in scene.colors
        ]
        targets.append(
            (
                *self.image("2D", DEPTH_FORMAT, shape, 1, "depth_stencil_attachment", _DEPTH),
                _DEPTH,
                "f4",
                1,
            )
        )
        self.render(scene, [view for _, view, *_ in targets])
        pixels = []
        for image, _, aspect, dtype, channels in targets:
            buffer, view = self.buffer(np.zeros((SIDE, SIDE, channels), dtype))
            vk.vkCmdCopyImageToBuffer(
                commands, image, _GENERAL, buffer, 1, self.region("2D", shape, 0, aspect)
            )
            pixels.append(view)
        vk.vkEndCommandBuffer(commands)
        vk.vkQueueSubmit(self.queue, 1, [self.make("SubmitInfo", pCommandBuffers=[commands])], None)
        vk.vkQueueWaitIdle(self.queue)
        colors = [
            view / COLOR_FORMATS[name][2] for view, name in zip(pixels, scene.colors, strict=False)
        ]
        return Picture(captured[captured[:, 3] != _UNWRITTEN], colors, pixels[-1][..., 0])

    def render(self, scene, views):
        commands, no_counters = self.commands, (0, 0, vk.ffi.NULL, vk.ffi.NULL)
        *colors, depth = (
            self.make(
                "RenderingAttachmentInfo",
                imageView=view,
                imageLayout=_GENERAL,
                loadOp=vk.VK_ATTACHMENT_LOAD_OP_CLEAR,
            )
            for view in views
        )
        area = self.make("Rect2D", extent=(SIDE, SIDE))
        info = self.make(
            "RenderingInfo",
            renderArea=area,
            layerCount=1,
            pColorAttachments=colors or None,
            pDepthAttachment=depth,
        )
        self.wait()
        self.extension("vkCmdBeginRendering")(commands, vk.ffi.addressof(info))
        self.extension("vkCmdBeginTransformFeedbackEXT")(commands, *no_counters)
        vk.vkCmdDraw(
            commands, scene.vertices, scene.instances, data.FIRST_VERTEX, data.FIRST_INSTANCE
        )
        self.extension("vkCmdEndTransformFeedbackEXT")(commands, *no_counters)
        self.extension("vkCmdEndRendering")(commands)
        self.wait()


_driver = cache(Lavapipe)


def draw(scene):
    return _driver().draw(scene, scene.vertex_buffers())


_TESSELLATOR = {
    "vert": """#version 460
layout(location = 0) in vec4 levels[2];
layout(location = 0) out vec4 passed[2];
void main() { passed = levels; }""",
    "tesc": """#version 460
layout(vertices = 1) out;
layout(location = 0) in vec4 passed[][2];
void main() {
    for (int k = 0; k < 4; k++) gl_TessLevelOuter[k] = passed[0][0][k];
    for (int k = 0; k < 2; k++) gl_TessLevelInner[k] = passed[0][1][k];
}""",
    "tese": """#version 460
layout(QUALIFIERS) in;
void main() { gl_Position = vec4(gl_TessCoord.xy, gl_PrimitiveID, 1); gl_PointSize = 1; }""",
}


def tessellate(qualifiers, outer, inner):
    """The model's tessellator: u, v and the patch's number, for each vertex of each primitive."""
    sources = {
        suffix: text.replace("QUALIFIERS", qualifiers) for suffix, text in _TESSELLATOR.items()
    }
    scene = Scene(sources, vertices=len(outer), patch_size=1, colors=())
    buffers = [
        np.zeros((data.FIRST_VERTEX + len(outer), data.STRIDE // 4), np.float32) for _ in range(2)
    ]
    for buffer, levels in zip(buffers, (outer, inner), strict=True):
        buffer[data.FIRST_VERTEX :, : levels.shape[1]] = levels
    return _driver().draw(scene, buffers).vertices[:, :3].view(np.float32)

"""Builds a vertex and a fragment shader with `spirv.Builder`, and draws a triangle with them.

Usage: python examples/triangle.py [OUT.png]
"""

import sys

import numpy as np
import vulkan as vk

from spirula import spirv
from spirula.spirv.tables.enums import BuiltIn, ExecutionModel

CORNERS = [(0.0, -0.8), (0.8, 0.8), (-0.8, 0.8)]
COLOURS = [(1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)]


def vertex_shader():
    b = spirv.Builder()
    float32 = b.type_float(32)
    vec2, vec3, vec4 = (b.type_vector(float32, count) for count in (2, 3, 4))
    main = b.function(b.type_void(), name="main")
    b.entry_point(ExecutionModel.Vertex, main)
    index = b.load(b.type_int(32, 1), b.builtin(BuiltIn.VertexIndex))

    def look_up(type, rows):
        table_type = b.array(type, len(rows))
        table = b.variable(table_type, initializer=b.constant(table_type, rows))
        return b.load(type, b.access(table, index))

    position = b.composite_construct(vec4, look_up(vec2, CORNERS), b.constant(vec2, (0, 1)))
    b.store(b.builtin(BuiltIn.Position), position)
    b.store(b.output(vec3, location=0, name="colour"), look_up(vec3, COLOURS))
    b.return_()
    return b.to_bytes()


def fragment_shader():
    b = spirv.Builder()
    float32 = b.type_float(32)
    vec3, vec4 = b.type_vector(float32, 3), b.type_vector(float32, 4)
    main = b.function(b.type_void(), name="main")
    b.entry_point(ExecutionModel.Fragment, main)
    colour = b.load(vec3, b.input(vec3, location=0, name="colour"))
    opaque = b.composite_construct(vec4, colour, b.constant(float32, 1))
    b.store(b.output(vec4, location=0, name="pixel"), opaque)
    b.return_()
    return b.to_bytes()


# The rest is plain Vulkan. Each part of a nested struct has a name, since the `vulkan` package
# does not keep it alive.

FORMAT = vk.VK_FORMAT_R8G8B8A8_UNORM
COLOUR = vk.VK_IMAGE_ASPECT_COLOR_BIT


class Canvas:
    """A device with a graphics queue. Leaving the `with` destroys all that was created."""

    def __init__(self):
        application = vk.VkApplicationInfo(apiVersion=vk.VK_MAKE_VERSION(1, 1, 0))
        self.instance = vk.vkCreateInstance(
            vk.VkInstanceCreateInfo(pApplicationInfo=application), None
        )
        self.physical, self.family = next(
            (physical, index)
            for physical in vk.vkEnumeratePhysicalDevices(self.instance)
            for index, family in enumerate(vk.vkGetPhysicalDeviceQueueFamilyProperties(physical))
            if family.queueFlags & vk.VK_QUEUE_GRAPHICS_BIT
        )
        queue = vk.VkDeviceQueueCreateInfo(queueFamilyIndex=self.family, pQueuePriorities=[1.0])
        info = vk.VkDeviceCreateInfo(pQueueCreateInfos=[queue])
        self.device = vk.vkCreateDevice(self.physical, info, None)
        self.owned = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for destroy, handle in reversed(self.owned):
            destroy(self.device, handle, None)
        vk.vkDestroyDevice(self.device, None)
        vk.vkDestroyInstance(self.instance, None)

    def create(self, kind, **fields):
        info = getattr(vk, f"Vk{kind}CreateInfo")(**fields)
        handle = getattr(vk, f"vkCreate{kind}")(self.device, info, None)
        self.owned.append((getattr(vk, f"vkDestroy{kind}"), handle))
        return handle

    def bind_memory(self, kind, handle, flags=0):
        needs = getattr(vk, f"vkGet{kind}MemoryRequirements")(self.device, handle)
        properties = vk.vkGetPhysicalDeviceMemoryProperties(self.physical)
        index = next(
            index
            for index, found in enumerate(properties.memoryTypes)
            if needs.memoryTypeBits >> index & 1 and found.propertyFlags & flags == flags
        )
        info = vk.VkMemoryAllocateInfo(allocationSize=needs.size, memoryTypeIndex=index)
        memory = vk.vkAllocateMemory(self.device, info, None)
        self.owned.append((vk.vkFreeMemory, memory))
        getattr(vk, f"vkBind{kind}Memory")(self.device, handle, memory, 0)
        return memory


def create_render_pass(canvas):
    attachment = vk.VkAttachmentDescription(
        format=FORMAT,
        samples=1,
        loadOp=vk.VK_ATTACHMENT_LOAD_OP_CLEAR,
        stencilLoadOp=vk.VK_ATTACHMENT_LOAD_OP_DONT_CARE,
        finalLayout=vk.VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
    )
    target = vk.VkAttachmentReference(layout=vk.VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL)
    subpass = vk.VkSubpassDescription(pColorAttachments=[target])
    before_copy = vk.VkSubpassDependency(
        dstSubpass=0xFFFFFFFF,
        srcStageMask=vk.VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
        srcAccessMask=vk.VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT,
        dstStageMask=vk.VK_PIPELINE_STAGE_TRANSFER_BIT,
        dstAccessMask=vk.VK_ACCESS_TRANSFER_READ_BIT,
    )
    return canvas.create(
        "RenderPass", pAttachments=[attachment], pSubpasses=[subpass], pDependencies=[before_copy]
    )


def create_pipeline(canvas, render_pass, area):
    shaders = {
        vk.VK_SHADER_STAGE_VERTEX_BIT: vertex_shader(),
        vk.VK_SHADER_STAGE_FRAGMENT_BIT: fragment_shader(),
    }
    stages = [
        vk.VkPipelineShaderStageCreateInfo(
            stage=stage,
            module=canvas.create("ShaderModule", codeSize=len(code), pCode=code),
            pName="main",
        )
        for stage, code in shaders.items()
    ]
    viewport = vk.VkViewport(width=area.extent.width, height=area.extent.height, maxDepth=1)
    blend = vk.VkPipelineColorBlendAttachmentState(colorWriteMask=0xF)
    states = {
        "pVertexInputState": vk.VkPipelineVertexInputStateCreateInfo(),
        "pInputAssemblyState": vk.VkPipelineInputAssemblyStateCreateInfo(
            topology=vk.VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST
        ),
        "pViewportState": vk.VkPipelineViewportStateCreateInfo(
            pViewports=[viewport], pScissors=[area]
        ),
        "pRasterizationState": vk.VkPipelineRasterizationStateCreateInfo(lineWidth=1),
        "pMultisampleState": vk.VkPipelineMultisampleStateCreateInfo(rasterizationSamples=1),
        "pColorBlendState": vk.VkPipelineColorBlendStateCreateInfo(pAttachments=[blend]),
    }
    info = vk.VkGraphicsPipelineCreateInfo(
        pStages=stages, layout=canvas.create("PipelineLayout"), renderPass=render_pass, **states
    )
    (pipeline,) = vk.vkCreateGraphicsPipelines(canvas.device, None, 1, [info], None)
    canvas.owned.append((vk.vkDestroyPipeline, pipeline))
    return pipeline


def record_drawing(canvas, commands, size):
    """Gives the image that the commands draw into."""
    usage = vk.VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | vk.VK_IMAGE_USAGE_TRANSFER_SRC_BIT
    image = canvas.create(
        "Image",
        imageType=vk.VK_IMAGE_TYPE_2D,
        format=FORMAT,
        extent=(size, size, 1),
        mipLevels=1,
        arrayLayers=1,
        samples=1,
        usage=usage,
    )
    canvas.bind_memory("Image", image)
    view = canvas.create(
        "ImageView",
        image=image,
        viewType=vk.VK_IMAGE_VIEW_TYPE_2D,
        format=FORMAT,
        subresourceRange=(COLOUR, 0, 1, 0, 1),
    )
    render_pass, area = create_render_pass(canvas), vk.VkRect2D(extent=(size, size))
    framebuffer = canvas.create(
        "Framebuffer",
        renderPass=render_pass,
        pAttachments=[view],
        width=size,
        height=size,
        layers=1,
    )
    black = vk.VkClearValue(color=vk.VkClearColorValue(float32=[0, 0, 0, 1]))
    begin = vk.VkRenderPassBeginInfo(
        renderPass=render_pass, framebuffer=framebuffer, renderArea=area, pClearValues=[black]
    )
    pipeline = create_pipeline(canvas, render_pass, area)
    vk.vkCmdBeginRenderPass(commands, begin, vk.VK_SUBPASS_CONTENTS_INLINE)
    vk.vkCmdBindPipeline(commands, vk.VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline)
    vk.vkCmdDraw(commands, len(CORNERS), 1, 0, 0)
    vk.vkCmdEndRenderPass(commands)
    return image


def draw(size=256):
    """The picture, as rows of RGBA bytes."""
    with Canvas() as canvas:
        nbytes = size * size * 4
        buffer = canvas.create("Buffer", size=nbytes, usage=vk.VK_BUFFER_USAGE_TRANSFER_DST_BIT)
        mappable = vk.VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | vk.VK_MEMORY_PROPERTY_HOST_COHERENT_BIT
        memory = canvas.bind_memory("Buffer", buffer, mappable)
        pool = canvas.create("CommandPool", queueFamilyIndex=canvas.family)
        allocation = vk.VkCommandBufferAllocateInfo(commandPool=pool, commandBufferCount=1)
        (commands,) = vk.vkAllocateCommandBuffers(canvas.device, allocation)

        vk.vkBeginCommandBuffer(commands, vk.VkCommandBufferBeginInfo())
        image = record_drawing(canvas, commands, size)
        region = vk.VkBufferImageCopy(
            imageSubresource=(COLOUR, 0, 0, 1), imageExtent=(size, size, 1)
        )
        layout = vk.VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL
        vk.vkCmdCopyImageToBuffer(commands, image, layout, buffer, 1, [region])
        to_host = vk.VkMemoryBarrier(
            srcAccessMask=vk.VK_ACCESS_TRANSFER_WRITE_BIT, dstAccessMask=vk.VK_ACCESS_HOST_READ_BIT
        )
        stages = (vk.VK_PIPELINE_STAGE_TRANSFER_BIT, vk.VK_PIPELINE_STAGE_HOST_BIT)
        vk.vkCmdPipelineBarrier(commands, *stages, 0, 1, [to_host], 0, None, 0, None)
        vk.vkEndCommandBuffer(commands)

        queue = vk.vkGetDeviceQueue(canvas.device, canvas.family, 0)
        vk.vkQueueSubmit(queue, 1, [vk.VkSubmitInfo(pCommandBuffers=[commands])], None)
        vk.vkQueueWaitIdle(queue)
        pixels = vk.vkMapMemory(canvas.device, memory, 0, nbytes, 0)
        return np.frombuffer(pixels, np.uint8).reshape(size, size, 4).copy()


if __name__ == "__main__":
    from PIL import Image

    path = sys.argv[1] if len(sys.argv) > 1 else "triangle.png"
    Image.fromarray(draw()).save(path)
    print(f"wrote {path}")

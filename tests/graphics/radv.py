"""Mesa's RADV as a compiler for an AMD chip that is not there.

The driver reads its environment when it loads, so each `Radv` has a process of its own.
"""

import os
import platform
import time
from functools import cache, partial
from typing import NamedTuple

import vulkan as vk
from vulkan import ffi

from conformance.isolation import isolated_map
from tests.graphics.driver import Driver

ICD = f"/usr/share/vulkan/icd.d/radeon_icd.{platform.machine()}.json"
FAMILIES = {"gfx900": "vega10", "gfx1030": "navi21", "gfx1100": "gfx1100"}

_FIGURES = {
    "VGPRs": "vgprs", "SGPRs": "sgprs", "Code size": "code_size",
    "LDS size": "lds", "Scratch size": "scratch", "Subgroups per SIMD": "occupancy",
}  # fmt: skip
_CAPTURE = (
    vk.VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR
    | vk.VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR
)
_SECONDS = 60


class Settings(NamedTuple):
    """`compiler` is "aco" or "llvm"."""

    chip: str
    compiler: str
    wave: int = 64


class Radv(Driver):
    def __init__(self, settings):
        os.environ |= {
            "VK_DRIVER_FILES": ICD,
            "VK_ICD_FILENAMES": ICD,
            "VK_INSTANCE_LAYERS": "",
            "RADV_FORCE_FAMILY": FAMILIES[settings.chip],
            # Spirula does not cull in the shader, so RADV must not pay for it either.
            "RADV_DEBUG": "nocache,nonggc" + ",llvm" * (settings.compiler == "llvm"),
            "RADV_PERFTEST": "cswave32,pswave32,gewave32" * (settings.wave == 32),
        }
        features = vk.VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR()
        super().__init__("VK_KHR_pipeline_executable_properties", features)

    def _query(self, what, kind, subject, prepare=lambda item: None):
        """Asks for the number of items, then their sizes, then their contents."""
        function = self.extension(f"vkGetPipelineExecutable{what}KHR")
        kind, count = f"VkPipelineExecutable{kind}KHR", ffi.new("uint32_t *")
        function(self.device, ffi.addressof(subject), count, ffi.NULL)
        items = self.keep(ffi.new(f"{kind}[]", [getattr(vk, kind)()] * count[0]))
        function(self.device, ffi.addressof(subject), count, items)
        for item in items:
            prepare(item)
        function(self.device, ffi.addressof(subject), count, items)
        return items

    def _make_room(self, text):
        text.pData = self.keep(ffi.new("char[]", text.dataSize + 1))

    def executables(self, pipeline):
        """For each hardware shader: its figures, and each text that the driver keeps, by name."""
        found = []
        parts = self._query("Properties", "Properties", vk.VkPipelineInfoKHR(pipeline=pipeline))
        for index, part in enumerate(parts):
            one = vk.VkPipelineExecutableInfoKHR(pipeline=pipeline, executableIndex=index)
            figures = {
                _text(item.name): item.value.u64
                for item in self._query("Statistics", "Statistic", one)
            }
            texts = self._query(
                "InternalRepresentations", "InternalRepresentation", one, self._make_room
            )
            found.append({
                "name": _text(part.name),
                "wave": part.subgroupSize,
                **{ours: figures[theirs] for theirs, ours in _FIGURES.items()},
                "texts": {_text(text.name): _text(text.pData) for text in texts},
            })  # fmt: skip
        return found


def _text(pointer):
    return ffi.string(ffi.cast("char *", pointer)).decode()


_driver = cache(Radv)


def _compile(settings, job):
    radv, (shaders, state) = _driver(settings), job
    layout, _ = radv.layout(shaders)
    start = time.thread_time()
    radv.pipeline(shaders, state, layout)
    milliseconds = 1e3 * (time.thread_time() - start)
    return radv.executables(radv.pipeline(shaders, state, layout, _CAPTURE)), milliseconds


def compile_each(settings, jobs):
    """For each `(shaders, state)`: its hardware shaders and milliseconds, or None on a crash."""
    return list(isolated_map(partial(_compile, settings), jobs, 1, _SECONDS))

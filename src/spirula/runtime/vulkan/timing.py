"""Times launches with the device's own clock."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from spirula.runtime.vulkan.api import NULL, check, create, ffi, vk

if TYPE_CHECKING:
    from spirula.runtime.vulkan.device import VulkanDevice

_QUERIES = 512
_AFTER_ALL = vk.VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT


class Timestamps:
    """A pool of queries, each used once. It lives until its last time has been read."""

    def __init__(self, device: VulkanDevice) -> None:
        self._device = device
        self._used = 0
        self._pool = create(
            "QueryPool", device.handle, queryType=vk.VK_QUERY_TYPE_TIMESTAMP, queryCount=_QUERIES
        )
        self._destroy = partial(vk.vkDestroyQueryPool, device.handle, self._pool, NULL)
        vk.vkCmdResetQueryPool(device.queue.commands, self._pool, 0, _QUERIES)

    def __del__(self) -> None:
        self._device.queue.retire(self._destroy)

    @property
    def full(self) -> bool:
        return self._used == _QUERIES

    def around(self, work: Callable[[], None]) -> Callable[[], float]:
        queue, first = self._device.queue, self._used
        self._used += 2
        # Both stamps go in one batch, or the time would include the host's delay between two.
        with queue.held():
            vk.vkCmdWriteTimestamp(queue.commands, _AFTER_ALL, self._pool, first)
            work()
            vk.vkCmdWriteTimestamp(queue.commands, _AFTER_ALL, self._pool, first + 1)
        return partial(self._seconds, first)

    def _seconds(self, first: int) -> float:
        device, ticks = self._device, ffi.new("uint64_t[2]")
        flags = vk.VK_QUERY_RESULT_64_BIT | vk.VK_QUERY_RESULT_WAIT_BIT
        check(vk.vkGetQueryPoolResults(device.handle, self._pool, first, 2, 16, ticks, 8, flags))
        elapsed = (ticks[1] - ticks[0]) % (1 << device.adapter.timestamp_bits)
        return float(elapsed * device.adapter.properties.properties.limits.timestampPeriod * 1e-9)

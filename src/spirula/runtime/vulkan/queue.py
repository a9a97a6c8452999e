"""A device's one queue: commands are recorded into batches, and run in order.

A command buffer is always open. Whoever records into it holds the device's lock, starts with a
barrier, and ends with `recorded`. After a wait the first launches are submitted one by one, and
then in batches that double in size, so the GPU starts at once and a long run pays for few
submissions. A background thread submits what a run leaves behind.

Batch n signals the value n on a timeline semaphore. That number is its *serial*.
"""

from __future__ import annotations

import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from queue import SimpleQueue
from typing import Any

from spirula.errors import DeviceError
from spirula.runtime.vulkan.api import NULL, check, create, ffi, new, vk

_COMMAND_BUFFERS = 32
_BATCH_SIZES = (1, 1, 1, 2, 4, 8, 16, 32, 64, 128)
_WATCH_SECONDS = 0.002
# Waits are cut into pieces so that Ctrl-C is seen.
_WAIT_NANOSECONDS = 50_000_000
# A sleeping thread wakes about 25 microseconds late, so a wait first polls for a millisecond or so.
_POLLS = 2000

_STAGES = {
    "compute": (
        vk.VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
        vk.VK_ACCESS_SHADER_READ_BIT | vk.VK_ACCESS_UNIFORM_READ_BIT,
        vk.VK_ACCESS_SHADER_WRITE_BIT,
    ),
    "transfer": (
        vk.VK_PIPELINE_STAGE_TRANSFER_BIT,
        vk.VK_ACCESS_TRANSFER_READ_BIT,
        vk.VK_ACCESS_TRANSFER_WRITE_BIT,
    ),
    "host": (vk.VK_PIPELINE_STAGE_HOST_BIT, vk.VK_ACCESS_HOST_READ_BIT, 0),
}


def _barrier(before: tuple[str, ...], after: str) -> tuple[Any, ...]:
    """The arguments of `vkCmdPipelineBarrier` that follow the command buffer."""
    stage, reads, writes = _STAGES[after]
    memory = new(
        "VkMemoryBarrier",
        srcAccessMask=sum(_STAGES[name][2] for name in before),
        dstAccessMask=reads | writes,
    )
    return sum(_STAGES[name][0] for name in before), stage, 0, 1, memory, 0, NULL, 0, NULL


# A transfer has a barrier on both sides, so that a dispatch needs only the cheapest kind.
BEFORE_DISPATCH = _barrier(("compute",), "compute")
BEFORE_TRANSFER = _barrier(("compute", "transfer"), "transfer")
AFTER_TRANSFER = _barrier(("transfer",), "compute")
_BEFORE_HOST = _barrier(("compute", "transfer"), "host")


def record_transfer(commands: Any, command: Callable[..., None], *arguments: Any) -> None:
    """Records a `vkCmd*` of the transfer stage, in order with all other work."""
    vk.vkCmdPipelineBarrier(commands, *BEFORE_TRANSFER)
    try:
        command(commands, *arguments)
    finally:
        vk.vkCmdPipelineBarrier(commands, *AFTER_TRANSFER)


class Queue:
    """`commands` is the open command buffer, and `room` how many more it takes.

    A queue whose work runs on the host's own processors is made not to poll.
    """

    def __init__(self, device: Any, family: int, lock: threading.RLock, polls: bool) -> None:
        self._polls = range(_POLLS if polls else 0)
        self._device = device
        self._lock = lock
        handle = ffi.new("VkQueue *")
        vk.vkGetDeviceQueue(device, family, 0, handle)
        self._handle = handle[0]
        self._pool = create(
            "CommandPool",
            device,
            flags=vk.VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
            queueFamilyIndex=family,
        )
        self._ring = self._allocate(_COMMAND_BUFFERS)
        self._begin = new(
            "VkCommandBufferBeginInfo", flags=vk.VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT
        )

        kind = new("VkSemaphoreTypeCreateInfo", semaphoreType=vk.VK_SEMAPHORE_TYPE_TIMELINE)
        self._timeline = create("Semaphore", device, pNext=kind)
        timeline = ffi.new("VkSemaphore *", self._timeline)
        self._serial = ffi.new("uint64_t *")
        self._batch = ffi.new("VkCommandBuffer *")
        self._submission = new(
            "VkSubmitInfo",
            pNext=new(
                "VkTimelineSemaphoreSubmitInfo",
                signalSemaphoreValueCount=1,
                pSignalSemaphoreValues=self._serial,
            ),
            commandBufferCount=1,
            pCommandBuffers=self._batch,
            signalSemaphoreCount=1,
            pSignalSemaphores=timeline,
        )
        self._awaited = ffi.new("uint64_t *")
        self._waiting = new(
            "VkSemaphoreWaitInfo", semaphoreCount=1, pSemaphores=timeline, pValues=self._awaited
        )

        self.submitted = self._completed = 0
        self._step = 0  # The place in `_BATCH_SIZES`.
        self._size = self.room = 1
        self._retired: deque[tuple[int, Callable[[], None]]] = deque()
        # Ctrl-C can break a `threading.Event`, but not this.
        self._wake: SimpleQueue[bool] = SimpleQueue()
        self._watched = False
        self._watcher: threading.Thread | None = None
        self.commands = self._ring[1]
        check(vk.vkBeginCommandBuffer(self.commands, self._begin))

    def _allocate(self, count: int) -> list[Any]:
        buffers = ffi.new("VkCommandBuffer[]", count)
        info = new("VkCommandBufferAllocateInfo", commandPool=self._pool, commandBufferCount=count)
        check(vk.vkAllocateCommandBuffers(self._device, info, buffers))
        return list(buffers)

    def recorded(self) -> None:
        """Notes one more launch or transfer in `commands`."""
        self.room -= 1
        if self.room <= 0:
            self.advance()

    def advance(self) -> None:
        """Submits a full batch, and makes the next one larger."""
        self.submit()
        if self._step + 1 < len(_BATCH_SIZES):
            self._step += 1
            size = _BATCH_SIZES[self._step]
            if size > 1 and not self._watched:
                self._start_watching()
            self._size = self.room = size

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keeps what is recorded meanwhile in one batch, where it counts as one launch."""
        room, self.room = self.room, sys.maxsize
        try:
            yield
        finally:
            self.room = room
            self.recorded()

    def transfer(self, command: Callable[..., None], *arguments: Any) -> None:
        record_transfer(self.commands, command, *arguments)
        self.recorded()

    def flush(self) -> int:
        """Submits what has been recorded, and gives the serial that follows all work so far."""
        if self.room != self._size:
            self.submit()
        return self.submitted

    def submit(self, prerecorded: Any = None) -> None:
        """Submits the open command buffer, or in its place one from `prerecord`."""
        serial = self.submitted + 1
        if serial + 1 - _COMMAND_BUFFERS > self._completed:
            self.wait_for(serial - _COMMAND_BUFFERS // 2)
        commands, following = self.commands, self._ring[(serial + 1) % _COMMAND_BUFFERS]
        self._serial[0] = serial
        self._batch[0] = prerecorded or commands
        vk.vkCmdPipelineBarrier(commands, *_BEFORE_HOST)
        # Ctrl-C may strike after any call, and must leave the batch submitted and another open.
        try:
            ended = vk.vkEndCommandBuffer(commands)
        finally:
            try:
                sent = vk.vkQueueSubmit(self._handle, 1, self._submission, NULL)
            finally:
                self.submitted, self.commands, self.room = serial, following, self._size
                begun = vk.vkBeginCommandBuffer(following, self._begin)
        if ended or sent or begun:
            check(min(ended, sent, begun))

    def _poll(self, serial: int) -> bool:
        read, device, timeline = vk.vkGetSemaphoreCounterValue, self._device, self._timeline
        reached = self._awaited
        for _ in self._polls:
            if result := read(device, timeline, reached):
                check(result)
            if reached[0] >= serial:
                # A lost device may give any value.
                self._completed = min(reached[0], self.submitted)
                return True
        return False

    def wait_for(self, serial: int) -> None:
        """Returns when the submitted batch with this serial is done."""
        if serial > self._completed and not self._poll(serial):
            self._awaited[0] = serial
            while result := vk.vkWaitSemaphores(self._device, self._waiting, _WAIT_NANOSECONDS):
                check(result)
            self._completed = serial
        while self._retired and self._retired[0][0] <= self._completed:
            self._retired.popleft()[1]()

    def wait(self) -> None:
        serial = self.flush()
        self._step, self._size, self.room = 0, 1, 1
        self.wait_for(serial)

    def drain(self) -> None:
        """Waits even for commands that Ctrl-C kept from being counted, so that memory can go."""
        self.submit()
        self.wait()

    def retire(self, destroy: Callable[[], None]) -> None:
        """Calls `destroy` once all work so far is done. Safe without the lock, as in `__del__`."""
        self._retired.append((self.submitted + 1, destroy))

    def prerecord(self, record: Callable[[Any], None]) -> tuple[Any, Callable[[], None]]:
        """A command buffer that `submit` takes any number of times, and what frees it."""
        (commands,) = self._allocate(1)
        begin = new(
            "VkCommandBufferBeginInfo", flags=vk.VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT
        )
        check(vk.vkBeginCommandBuffer(commands, begin))
        record(commands)
        vk.vkCmdPipelineBarrier(commands, *_BEFORE_HOST)
        check(vk.vkEndCommandBuffer(commands))
        return commands, partial(vk.vkFreeCommandBuffers, self._device, self._pool, 1, [commands])

    def _start_watching(self) -> None:
        if self._watcher is None:
            watcher = threading.Thread(target=self._watch, name="spirula-vulkan", daemon=True)
            # No thread can start while Python exits, and then a final wait submits everything.
            with suppress(RuntimeError):
                watcher.start()
            self._watcher = watcher
        self._wake.put(True)
        self._watched = True

    def _watch(self) -> None:
        """Ends a run of launches once no batch has been submitted for a while."""
        while self._wake.get():
            seen = -1
            while self.submitted != seen:
                seen = self.submitted
                time.sleep(_WATCH_SECONDS)
            # A lost device says so again to the next thread that uses it.
            with self._lock, suppress(DeviceError, MemoryError):
                self._watched = False
                self.flush()
                self._step, self._size, self.room = 0, 1, 1

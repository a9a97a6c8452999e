"""One NVIDIA GPU."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from spirula.errors import DeviceError
from spirula.ir.interface import REPORT_BYTES, Interface, Limits, Program
from spirula.runtime.cuda.driver import STREAM, Context, call, cuda
from spirula.runtime.cuda.kernel import Kernel, Replay
from spirula.runtime.cuda.memory import Copies, DeviceBlock, pin
from spirula.runtime.device import Device, Dispatch, Executable, Memory
from spirula.runtime.pool import Pool

if TYPE_CHECKING:
    from spirula.runtime.device import Bytes

_DLPACK_CUDA = 2
_OLDEST_ARCHITECTURE = 70
# The PTX of these covers every later GPU, on every driver since CUDA 11.8.
_ARCHITECTURES = (90, 86, 80, 75, _OLDEST_ARCHITECTURE)
# DLPack's names for streams that need no event: none given, "do not order", and the legacy stream.
_OWN_STREAMS = (None, -1, 0, 1)

# The stream on which a library queues its next work, from its module and a device's number.
_CURRENT_STREAMS: dict[str, Callable[[Any, int], int]] = {
    "torch": lambda torch, index: torch.cuda.current_stream(index).cuda_stream,
    "cupy": lambda cupy, index: cupy.cuda.get_current_stream(index).ptr,
}


class CudaDevice(Device):
    is_gpu = True
    dlpack_stream = 1

    def __init__(self, index: int) -> None:
        super().__init__()
        self.index = index
        self.handle = call(cuda.cuDeviceGet, index)
        name: bytes = call(cuda.cuDeviceGetName, 256, self.handle)
        self.description = name.partition(b"\0")[0].decode().strip()
        number = 10 * self._read("COMPUTE_CAPABILITY_MAJOR") + self._read(
            "COMPUTE_CAPABILITY_MINOR"
        )
        if number < _OLDEST_ARCHITECTURE:
            message = f"{self.description} is sm_{number}, and the cuda device needs sm_70 or later"
            raise DeviceError(message)
        self.target = f"sm_{next(known for known in _ARCHITECTURES if known <= number)}"
        version = call(cuda.cuDriverGetVersion)
        self.driver = f"CUDA {version // 1000}.{version % 1000 // 10}"
        self.limits = Limits(
            group_size=self._read("MAX_THREADS_PER_BLOCK"),
            group_shape=self._read_triple("MAX_BLOCK_DIM"),
            shared_bytes=self._read("MAX_SHARED_MEMORY_PER_BLOCK"),
            subgroup_size=self._read("WARP_SIZE"),
        )
        self.max_groups = self._read_triple("MAX_GRID_DIM")
        self.dlpack_device = _DLPACK_CUDA, index

        context = self.context = Context(self.handle)
        capacity = call(cuda.cuDeviceTotalMem, self.handle)
        self.pool = Pool(lambda nbytes: DeviceBlock(context, nbytes), self.wait, capacity)
        self.copies = Copies(context)
        host, self.report = pin(context, REPORT_BYTES)
        self.report[:] = bytes(REPORT_BYTES)
        self.report_address = int(context.call(cuda.cuMemHostGetDevicePointer, host, 0))
        self._handover = context.call(
            cuda.cuEventCreate, cuda.CUevent_flags.CU_EVENT_DISABLE_TIMING
        )

    def _read(self, attribute: str) -> int:
        key = getattr(cuda.CUdevice_attribute, f"CU_DEVICE_ATTRIBUTE_{attribute}")
        return int(call(cuda.cuDeviceGetAttribute, key, self.handle))

    def _read_triple(self, attribute: str) -> tuple[int, int, int]:
        x, y, z = (self._read(f"{attribute}_{axis}") for axis in "XYZ")
        return x, y, z

    def allocate(self, nbytes: int) -> Memory:
        return self.pool.allocate(nbytes)

    def clear(self, memory: Memory) -> None:
        self.context.call(cuda.cuMemsetD8Async, memory.address, 0, memory.nbytes, STREAM)

    def upload(self, memory: Memory, offset: int, source: Bytes) -> None:
        self.copies.upload(memory, offset, source)

    def download(self, memory: Memory, offset: int, target: Bytes) -> None:
        self.copies.download(memory, offset, target)

    def copy(self, target: Memory, to: int, source: Memory, start: int, nbytes: int) -> None:
        places = target.address + to, source.address + start
        self.context.call(cuda.cuMemcpyDtoDAsync, *places, nbytes, STREAM)

    def load(self, program: Program, interface: Interface) -> Executable:
        return Kernel(self.context, program, interface)

    def wait(self) -> None:
        self.context.call(cuda.cuStreamSynchronize, STREAM)

    def lend(self, stream: int | None) -> None:
        if stream not in _OWN_STREAMS:
            self.context.call(cuda.cuEventRecord, self._handover, STREAM)
            self.context.call(cuda.cuStreamWaitEvent, cuda.CUstream(stream), self._handover, 0)

    def give_back(self, array: object) -> None:
        """Orders what a foreign array's library does next after the queued work.

        DLPack has no way to ask for that, so for a library whose stream is unknown this waits.
        """
        for kind in type(array).__mro__:
            library = kind.__module__.partition(".")[0]
            if library in _CURRENT_STREAMS:
                return self.lend(_CURRENT_STREAMS[library](sys.modules[library], self.index))
        return self.wait()

    def replayer(self, dispatches: Sequence[Dispatch]) -> Callable[[], None]:
        return Replay(self.context, dispatches) if dispatches else super().replayer(dispatches)

    def timed(self, work: Callable[[], None]) -> Callable[[], float]:
        span = _Span(self.context)
        self.context.call(cuda.cuEventRecord, span.start, STREAM)
        work()
        self.context.call(cuda.cuEventRecord, span.end, STREAM)
        return span


class _Span:
    """Two events, and as a function the seconds between them."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.start, self.end = (context.call(cuda.cuEventCreate, 0) for _ in range(2))
        for event in (self.start, self.end):
            context.release_with(self, cuda.cuEventDestroy, event)

    def __call__(self) -> float:
        return float(self.context.call(cuda.cuEventElapsedTime, self.start, self.end)) / 1000

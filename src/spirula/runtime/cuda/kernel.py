"""A loaded kernel, and graphs of launches."""

from __future__ import annotations

import ctypes
from collections.abc import Sequence
from typing import Any

from spirula.errors import DeviceError
from spirula.ir.interface import Interface, Program
from spirula.runtime.cuda.driver import STREAM, Context, call, cuda
from spirula.runtime.device import Dispatch, Executable

_LOG_BYTES = 4096


def _load(context: Context, code: bytes) -> Any:
    log = bytearray(_LOG_BYTES)
    options = cuda.CUjit_option
    keys = [options.CU_JIT_ERROR_LOG_BUFFER, options.CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES]
    try:
        return context.call(cuda.cuModuleLoadDataEx, code + b"\0", 2, keys, [log, len(log)])
    except DeviceError as error:
        details = log.partition(b"\0")[0].decode(errors="replace")
        raise DeviceError(f"{error}\n{details}".strip()) from None


class Kernel(Executable):
    """The driver gets the place of each argument in one block, and copies them at once."""

    def __init__(self, context: Context, program: Program, interface: Interface) -> None:
        super().__init__(interface)
        assert interface.group
        self.context = context
        self.group = interface.group
        module = _load(context, program.code)
        context.release_with(self, cuda.cuModuleUnload, module)
        name = program.extra["symbols"][interface.name].encode()
        self.function = context.call(cuda.cuModuleGetFunction, module, name)

        self._block = ctypes.create_string_buffer(max(1, interface.size))
        self.block = memoryview(self._block).cast("B")[: interface.size]
        start = ctypes.addressof(self._block)
        places = [start + argument.offset for argument in interface.arguments]
        self._places = (ctypes.c_void_p * len(places))(*places)
        self.places = ctypes.addressof(self._places)

    def launch(self, arguments: bytes, x: int, y: int, z: int, stream: Any = STREAM) -> None:
        self.block[:] = arguments
        self.context.call(
            cuda.cuLaunchKernel, self.function, x, y, z, *self.group, 0, stream, self.places, 0
        )

    def launch_lines(self, names: dict[str, Any]) -> list[str]:
        """The call fails if this thread's context is another, and `launch` then mends that."""
        names.update(
            cuda_block=self.block,
            cuda_launch=cuda.cuLaunchKernel,
            cuda_function=self.function,
            cuda_stream=STREAM,
            launch=self.launch,
        )
        shape = "x, y, z, {}, {}, {}".format(*self.group)
        return [
            "cuda_block[:] = arguments",
            f"if cuda_launch(cuda_function, {shape}, 0, cuda_stream, {self.places}, 0)[0]:",
            "    launch(arguments, x, y, z)",
        ]


class Replay:
    """Launches captured as a CUDA graph, which one call queues again."""

    def __init__(self, context: Context, dispatches: Sequence[Dispatch]) -> None:
        self.context = context
        self.dispatches = dispatches  # The graph runs their kernels' code.
        stream = context.call(cuda.cuStreamCreate, cuda.CUstream_flags.CU_STREAM_NON_BLOCKING)
        try:
            graph = self._capture(stream)
        finally:
            context.call(cuda.cuStreamDestroy, stream)
        try:
            self.graph = context.call(cuda.cuGraphInstantiate, graph, 0)
        finally:
            call(cuda.cuGraphDestroy, graph)
        context.release_with(self, cuda.cuGraphExecDestroy, self.graph)

    def _capture(self, stream: Any) -> Any:
        relaxed = cuda.CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_RELAXED
        self.context.call(cuda.cuStreamBeginCapture, stream, relaxed)
        try:
            for kernel, arguments, groups in self.dispatches:
                assert isinstance(kernel, Kernel)
                kernel.launch(arguments, *groups, stream)
        finally:
            graph = self.context.call(cuda.cuStreamEndCapture, stream)
        return graph

    def __call__(self) -> None:
        self.context.call(cuda.cuGraphLaunch, self.graph, STREAM)

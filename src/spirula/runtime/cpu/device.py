"""Loads kernels into this process, and launches them on the thread pool."""

from __future__ import annotations

import ctypes
import itertools
import math
import mmap
import os
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from llvmlite import binding as llvm

from spirula.backends.llvm import cpu, toolchain, writer
from spirula.errors import DeviceError
from spirula.ir import simd
from spirula.ir.interface import Interface, Program
from spirula.passes.flatten import flatten
from spirula.runtime.cpu import matcher, scheduler
from spirula.runtime.device import Executable
from spirula.runtime.host import HostDevice

if TYPE_CHECKING:
    from numpy.typing import NDArray

_MOST_THREADS = 1024
_METH_O, _METH_FASTCALL = 0x8, 0x80
_CONVENTIONS = {scheduler.LAUNCH: _METH_O, matcher.MATCH: _METH_FASTCALL}
_QUOTA = Path("/sys/fs/cgroup/cpu.max")
_new_function = ctypes.PYFUNCTYPE(
    ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p
)(("PyCFunction_NewEx", ctypes.pythonapi))


def thread_count() -> int:
    """`SPIRULA_THREADS`, else the processors that this process may use."""
    text = os.environ.get("SPIRULA_THREADS", "")
    if text:
        if not text.isdecimal() or not 1 <= int(text) <= _MOST_THREADS:
            raise DeviceError(f"SPIRULA_THREADS must be from 1 to {_MOST_THREADS}, not {text!r}")
        return int(text)
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    # A container sees all of its host's processors, but is stopped once it has used its quota.
    quota, _, period = _QUOTA.read_text().partition(" ") if _QUOTA.exists() else ("", "", "")
    allowed = math.ceil(int(quota) / int(period)) if quota.isdecimal() else _MOST_THREADS
    return min(count or 1, allowed)


class _MethodDefinition(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("function", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("documentation", ctypes.c_char_p),
    )


class _Record(int):
    """The address of some words. It keeps them alive, and what they point to."""

    kept: tuple[object, ...]


class CpuExecutable(Executable):
    def __init__(self, interface: Interface, run: Callable[[bytes], object]) -> None:
        super().__init__(interface)
        self.run = run

    def launch(self, arguments: bytes, x: int, y: int, z: int) -> None:
        self.run(arguments)

    def launch_lines(self, names: dict[str, Any]) -> list[str]:
        names["run"] = self.run
        return ["run(arguments)"]


class CpuDevice(HostDevice):
    target = "cpu"
    limits = simd.LIMITS

    def __init__(self) -> None:
        super().__init__()
        self.machine = cpu.host()
        self.threads = thread_count()
        lanes = self.machine.vector_bytes * 8
        self.description = f"{self.machine.cpu}, {self.threads} threads, {lanes}-bit vectors"
        self.driver = f"LLVM {llvm.llvm_version_info} {self.machine}"
        self._numbers = itertools.count()
        words = scheduler.SLOTS + scheduler.SLOT_WORDS * _MOST_THREADS
        memory = mmap.mmap(-1, 8 * words, access=mmap.ACCESS_COPY)
        self._pool = (ctypes.c_int64 * words).from_buffer(memory)
        self._pool[scheduler.THREADS] = self.threads
        os.register_at_fork(after_in_child=self._forget_threads)

    def details(self) -> dict[str, Any]:
        version = ".".join(map(str, llvm.llvm_version_info))
        return {**super().details(), "driver": f"LLVM {version}", "threads": self.threads}

    def _forget_threads(self) -> None:
        """A child has none of its parent's threads, and starts its own when it needs them."""
        ctypes.memset(self._pool, 0, 8 * (scheduler.SLOTS + scheduler.SLOT_WORDS * self.threads))
        self._pool[scheduler.THREADS] = self.threads

    @cached_property
    def _linker(self) -> Any:
        # JITLink maps a library in one piece. The older linker may put its constants over 2 GiB
        # from its code, and then aborts.
        machine = toolchain.create_machine(cpu.generator(self.machine))
        return llvm.create_lljit_compiler(machine, use_jit_link=True)

    def _link(self, code: bytes, *exports: str) -> Any:
        """A library, which is unloaded when its last reference goes."""
        builder = llvm.JITLibraryBuilder().add_object_img(code).add_current_process()
        builder.import_symbol(scheduler.POOL, ctypes.addressof(self._pool))
        for name in exports:
            builder.export_symbol(name)
        try:
            return builder.link(self._linker, f"library{next(self._numbers)}")
        except RuntimeError as error:
            raise DeviceError(f"cpu cannot load the kernel: {error}") from None

    @cached_property
    def _methods(self) -> dict[str, _MethodDefinition]:
        module = scheduler.generate(self.machine)
        matcher.define_match(module)
        flatten(module)
        text = writer.write(module, cpu.CPU(self.machine))
        code = toolchain.compile_text(text, cpu.generator(self.machine, level=0), ())
        library = self._link(code, *_CONVENTIONS)
        methods = {
            name: _MethodDefinition(name.encode(), library[name], convention, None)
            for name, convention in _CONVENTIONS.items()
        }
        # The workers run this code, and read the pool, until the process is gone.
        ctypes.pythonapi.Py_IncRef(ctypes.py_object((self, library, methods)))
        return methods

    def _bind(self, method: str, words: Sequence[int], kept: object) -> Callable[..., Any]:
        """A built-in function whose `self` is the address of a copy of the words."""
        memory = (ctypes.c_int64 * len(words))(*words)
        record = _Record(ctypes.addressof(memory))
        record.kept = memory, kept
        function: Callable[..., Any] = _new_function(
            ctypes.byref(self._methods[method]), record, None
        )
        return function

    def load(self, program: Program, interface: Interface) -> Executable:
        library = self._link(program.code, simd.THREAD)
        words = [0] * scheduler.KERNEL_WORDS
        words[scheduler.ENTRY] = library[simd.THREAD]
        return CpuExecutable(interface, self._bind(scheduler.LAUNCH, words, library))

    def matcher(
        self, arrays: Sequence[NDArray[Any]], written: Sequence[bool]
    ) -> Callable[..., tuple[int, ...]]:
        """A function of as many objects, which gives their addresses if they are like these.

        That is: plain `ndarray`s with the same dtype objects, shapes, strides and addresses modulo
        16, of which each `written` one is writable and overlaps no other. Else it gives `()`.
        """
        dtypes = [array.dtype for array in arrays]
        return self._bind(matcher.MATCH, matcher.pattern(arrays, written), dtypes)

"""Generates the thread pool, and the built-in function that launches a kernel on it.

A launch releases the GIL and starts on the calling thread, which times its chunks. Once the rest
looks long enough, by that or by the kernel's last launch, it is cut into one range for each thread.
A thread takes chunks from its own range, so that it meets the same data at every launch, and then
from the others'. Workers spin for a moment after a launch, and then sleep.

Workers join a launch through the `DOOR`, which counts those inside. The caller shuts it when no
chunk is left and waits for those alone, so a worker that wakes late delays nothing.
"""

from __future__ import annotations

import time

from spirula import ir
from spirula.ir import op, simd
from spirula.runtime.cpu.words import Code, Word
from spirula.spirv.tables.enums import LinkageType

LAUNCH = "launch"
POOL = "spirula_pool"

# The words of the pool, then of each thread's slot in it. What threads write is cache lines apart.
THREADS, BUSY, STARTED, FUNCTION, ARGUMENTS, FIRST_GRAIN, GRAIN, CANCELLED = range(8)
DOOR = 16
SLOTS, SLOT_WORDS = 32, 32
CURSOR, LIMIT, SLEEPING, LOCK = 0, 1, 16, 17
# The door has the number of workers inside, this bit while it is open, and the launch's number.
_OPEN, _NEXT_LAUNCH = 1 << 31, 1 << 32

# The words of a kernel's record. Its cost is for one unit of work, in ticks.
ENTRY, COST, _LAUNCHED, _THRESHOLD = range(4)
KERNEL_WORDS = 4
# The words of a thread's own record. The caller alone has those from `_KERNEL` on.
_CLAIM, _END = 0, simd.CHUNK_END // 8
_INDEX, _EXHAUSTED, _STRIDE, _DONE, _SINCE = range(2, 7)
_KERNEL, _PACKED, _SHARING, _POLLED, _STATE, _FAILED = range(7, 13)

_TICKS_A_NANOSECOND = 16
_MICROSECOND = 1000 * _TICKS_A_NANOSECOND
# Launches that follow each other closely find the workers awake, so less work repays them.
_WORTH_WAKING, _WORTH_SHARING, _PER_THREAD = 25 * _MICROSECOND, 3 * _MICROSECOND, _MICROSECOND // 2
_SHORTEST_CHUNK, _LONGEST_CHUNK = 2 * _MICROSECOND, 200 * _MICROSECOND
_SPIN = 300 * _MICROSECOND
_POLL_SIGNALS = 50_000 * _MICROSECOND
_CHUNKS_A_THREAD = 16
_WAKES = 4
_PAUSES = 32


def generate(machine: simd.Machine) -> ir.Module:
    """A module that exports `LAUNCH` and imports `POOL`, zeroed but for `THREADS`.

    `LAUNCH` is a `METH_O` function. Its `self` is the address of a kernel's record, as an int, and
    its argument the bytes of the argument struct.
    """
    return _Scheduler(machine).module


class _Scheduler:
    def __init__(self, machine: simd.Machine) -> None:
        self.machine = machine
        self.module = ir.Module()
        self.memory = ir.Global(ir.global_pointer, ir.i64, POOL)
        self.memory.linkage = LinkageType.Import
        self.module.globals.append(self.memory)
        self.now = self.define_now()
        self.wake = self.define_wake()
        self.take = self.define_take()
        self.share = self.define_share(self.define_worker())
        self.define_launch(self.define_lead()).linkage = LinkageType.Export

    def start(self, name: str, count: int) -> tuple[Code, Word]:
        code = Code(self.module, name, count)
        return code, code.address(self.memory)

    def relax(self, code: Code, pool: Word) -> None:
        """Waits a little for the door to change. Yielding instead could lose a whole time slice."""
        before = pool.atomic(op.AtomicLoad, DOOR)
        if self.machine.triple.startswith("x86"):
            with (
                code.each(code.word(0), code.word(_PAUSES)),
                code.when(pool.atomic(op.AtomicLoad, DOOR).equals(before)),
            ):
                code.external("llvm.x86.sse2.pause", result=ir.void)

    def define_now(self) -> ir.Function:
        code, _ = self.start("now", 0)
        moment = code.record(2)
        code.external("clock_gettime", time.CLOCK_MONOTONIC, moment)
        return code.finish((moment[0] * 10**9 + moment[1]) * _TICKS_A_NANOSECOND)

    def define_wake(self) -> ir.Function:
        """Each thread wakes a few others, since a system call for each would hold the caller up."""
        code, pool = self.start("wake", 1)
        first = code.parameters[0] * _WAKES + 1
        with code.each(first, (first + _WAKES).at_most(pool[THREADS])) as index:
            slot = _slot(pool, index)
            with (
                code.when(slot.atomic(op.AtomicLoad, SLEEPING) > 0),
                code.when(slot.atomic(op.AtomicExchange, SLEEPING, 0) > 0),
            ):
                code.external("PyThread_release_lock", slot[LOCK])
        return code.finish()

    def define_take(self) -> ir.Function:
        """Claims a chunk of a shared launch. Chunks start small, in case the cost is far off."""
        code, pool = self.start("take", 2)
        thread, threads = code.parameters[0], pool[THREADS]
        grain = (thread[_STRIDE] * 4).at_least(pool[FIRST_GRAIN])
        grain = thread[_STRIDE] = grain.at_most(pool.atomic(op.AtomicLoad, GRAIN))
        with code.forever() as ranges:
            code.exit_if(thread[_EXHAUSTED] >= threads, ranges)
            code.exit_if(pool.atomic(op.AtomicLoad, CANCELLED) > 0, ranges)
            slot = _slot(pool, (thread[_INDEX] + thread[_EXHAUSTED]) % threads)
            with code.when(slot.atomic(op.AtomicLoad, CURSOR) < slot[LIMIT]):
                begin = slot.atomic(op.AtomicIAdd, CURSOR, grain)
                with code.when(begin < slot[LIMIT]):
                    thread[_END] = (begin + grain).at_most(slot[LIMIT])
                    code.give(begin)
            thread[_EXHAUSTED] += 1
        return code.finish(-1)

    def define_worker(self) -> ir.Function:
        code, pool = self.start("worker", 1)
        (index,), thread = code.parameters, code.record(_KERNEL)
        thread[_CLAIM], thread[_INDEX], slot = code.address(self.take), index, _slot(pool, index)

        def is_wanted() -> list[ir.Value]:
            door = pool.atomic(op.AtomicLoad, DOOR)
            return [(door & _OPEN) > 0, (door & -_NEXT_LAUNCH).differs(thread[_DONE])]

        with code.forever() as turns:
            with code.when(*is_wanted()):
                door = pool.atomic(op.AtomicIAdd, DOOR, 1)
                with code.when((door & _OPEN) > 0):
                    thread[_DONE], thread[_EXHAUSTED], thread[_STRIDE] = door & -_NEXT_LAUNCH, 0, 0
                    code.invoke(self.wake, index)
                    pool[FUNCTION](pool[ARGUMENTS], thread)
                pool.atomic(op.AtomicISub, DOOR, 1)
                thread[_SINCE] = code.invoke(self.now)
            with code.when(code.invoke(self.now) - thread[_SINCE] < _SPIN):
                self.relax(code, pool)
                code.continue_(turns)
            slot.atomic(op.AtomicExchange, SLEEPING, 1)
            # A launch may have begun meanwhile. If its wake-up came first, the lock is to be taken.
            with (
                code.when(*is_wanted()),
                code.when(slot.atomic(op.AtomicExchange, SLEEPING, 0) > 0),
            ):
                code.continue_(turns)
            code.external("PyThread_acquire_lock", slot[LOCK], 1)
            thread[_SINCE] = code.invoke(self.now)
        return code.finish()

    def define_share(self, worker: ir.Function) -> ir.Function:
        """Hands out the units from `done` to `total`, and starts the threads if need be."""
        code, pool = self.start("share", 3)
        thread, done, total = code.parameters
        threads, kernel, handle = pool[THREADS], thread[_KERNEL], code.record(1)
        with code.each(pool[STARTED].at_least(1), threads) as index:
            lock = _slot(pool, index)[LOCK] = code.external("PyThread_allocate_lock")
            code.external("PyThread_acquire_lock", lock, 1)
            # If a thread cannot start, the others take its range.
            code.external("pthread_create", handle, 0, code.address(worker), index)
        pool[STARTED] = threads
        each, extra = (total - done) // threads, (total - done) % threads
        with code.each(code.word(0), threads) as index:
            slot = _slot(pool, index)
            slot[CURSOR] = done + each * index + extra.at_most(index)
            slot[LIMIT] = done + each * (index + 1) + extra.at_most(index + 1)
        pool[FIRST_GRAIN] = _units(kernel, _SHORTEST_CHUNK).at_most(each // 2).at_least(1)
        grain = (each // _CHUNKS_A_THREAD).at_least(pool[FIRST_GRAIN])
        pool[GRAIN] = grain.at_most(_units(kernel, _LONGEST_CHUNK))
        pool[FUNCTION], pool[ARGUMENTS], pool[CANCELLED] = kernel[ENTRY], thread[_PACKED], 0
        pool.atomic(op.AtomicIAdd, DOOR, _NEXT_LAUNCH + _OPEN)
        code.invoke(self.wake, 0)
        thread[_SHARING], thread[_DONE], thread[_SINCE] = 1, 0, code.invoke(self.now)
        return code.finish()

    def define_lead(self) -> ir.Function:
        """Claims a chunk for the calling thread, which also keeps the time and hears signals."""
        code, pool = self.start("lead", 2)
        thread, total = code.parameters
        kernel, done, now = thread[_KERNEL], thread[_DONE], code.invoke(self.now)
        with code.when(done.equals(0)):
            kernel[_THRESHOLD] = _WORTH_WAKING
            with code.when(now - kernel[_LAUNCHED] < _SPIN):
                kernel[_THRESHOLD] = (pool[THREADS] * _PER_THREAD + _WORTH_SHARING).at_most(
                    _WORTH_WAKING
                )
            kernel[_LAUNCHED] = thread[_SINCE] = thread[_POLLED] = now
            # A kernel's first run pays for page faults and cold caches, which say nothing of it.
            with code.when(kernel[COST].equals(0)):
                thread[_SINCE] = now + _LONGEST_CHUNK
        # A short first chunk is mostly overhead, which must not be taken for the kernel's cost.
        measured = code.binary(op.LogicalOr, now - thread[_SINCE] > _SHORTEST_CHUNK, done >= total)
        with code.when(done > 0, code.binary(op.LogicalOr, measured, kernel[COST].equals(0))):
            kernel[COST] = ((now - thread[_SINCE]).at_least(0) // done).at_least(1)
        with code.when(now - thread[_POLLED] > _POLL_SIGNALS):
            code.external("PyEval_RestoreThread", thread[_STATE])
            thread[_FAILED] = code.external("PyErr_CheckSignals", result=ir.i32)
            thread[_STATE], thread[_POLLED] = code.external("PyEval_SaveThread"), now
            with code.when(thread[_FAILED] < 0):
                code.give(-1)
        with code.when(thread[_SHARING].equals(0)):
            with code.when(done >= total):
                code.give(-1)
            long = total - done > _units(kernel, kernel[_THRESHOLD])
            with (
                code.when(long, kernel[COST] > 0, pool[THREADS] > 1),
                code.when(pool.atomic(op.AtomicExchange, BUSY, 1).equals(0)),
            ):
                code.invoke(self.share, thread, done, total)
        with code.when(thread[_SHARING].equals(0)):
            # The last launch's cost may be far off, so a small part comes first.
            first = (total // 64).at_most(_units(kernel, _SHORTEST_CHUNK))
            step = (done * 64).at_least(first).at_most(_units(kernel, _LONGEST_CHUNK))
            known = kernel[COST].at_most(1)
            thread[_DONE] = thread[_END] = (done + (step * known).at_least(1)).at_most(total)
            code.give(done)
        with code.when(pool[GRAIN] > _units(kernel, 2 * _LONGEST_CHUNK)):
            pool.atomic(op.AtomicExchange, GRAIN, _units(kernel, _LONGEST_CHUNK))
        begin = code.invoke(self.take, thread, total)
        thread[_DONE] += thread[_END] - begin
        return code.finish(begin)

    def define_launch(self, lead: ir.Function) -> ir.Function:
        code, pool = self.start(LAUNCH, 2)
        (record, packed), thread = code.parameters, code.record(_FAILED + 1)
        thread[_CLAIM] = code.address(lead)
        thread[_KERNEL] = code.external("PyLong_AsVoidPtr", record)
        thread[_PACKED] = code.external("PyBytes_AsString", packed)
        with code.when(thread[_PACKED].equals(0)):
            code.give(0)
        thread[_STATE] = code.external("PyEval_SaveThread")
        thread[_KERNEL][ENTRY](thread[_PACKED], thread)
        with code.when(thread[_SHARING] > 0):
            with code.when(thread[_FAILED] < 0):
                pool.atomic(op.AtomicExchange, CANCELLED, 1)
            pool.atomic(op.AtomicISub, DOOR, _OPEN)
            shut = code.invoke(self.now)
            with code.forever() as waiting:
                code.exit_if((pool.atomic(op.AtomicLoad, DOOR) & _OPEN - 1).equals(0), waiting)
                self.relax(code, pool)
                # A worker that is this late may be waiting for this very core.
                with code.when(code.invoke(self.now) - shut > _SPIN):
                    code.external("sched_yield")
            pool.atomic(op.AtomicExchange, BUSY, 0)
        code.external("PyEval_RestoreThread", thread[_STATE])
        with code.when(thread[_FAILED] < 0):
            code.give(0)
        code.external("Py_IncRef", record)
        return code.finish(record)


def _units(kernel: Word, ticks: Word | int) -> Word:
    """How many units of a kernel's work take this long, and at least one."""
    return (kernel.code.word(ticks) // kernel[COST].at_least(1)).at_least(1)


def _slot(pool: Word, index: Word) -> Word:
    return pool + (index * SLOT_WORDS + SLOTS) * 8

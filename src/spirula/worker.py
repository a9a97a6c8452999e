"""Runs LLVM in a process of its own, so that its failures become `CompileError`s.

One worker serves a process until it dies; the next call starts another. It ends when its input
closes, so it never outlives its parent.
"""

from __future__ import annotations

import atexit
import os
import pickle
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from spirula.errors import CompileError, Error

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

_BOOT = "import sys; sys.path[:] = sys.argv[1:]; from {} import serve; serve()"
_DIAGNOSTIC_LINES = 6


class Crash(CompileError):
    """The worker died. `diagnostics` is the start of what it printed."""

    def __init__(self, diagnostics: str) -> None:
        super().__init__(f"LLVM cannot compile the module: {diagnostics}")
        self.args = (diagnostics,)
        self.diagnostics = diagnostics


class _Worker:
    def __init__(self) -> None:
        self.diagnostics = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the worker)
        self.process = subprocess.Popen(
            [sys.executable, "-S", "-c", _BOOT.format(__name__), *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.diagnostics,
            start_new_session=True,  # Ctrl-C is for the parent to answer.
        )

    def ask(self, request: object) -> tuple[bool, object]:
        assert self.process.stdin and self.process.stdout
        self.diagnostics.seek(0)
        self.diagnostics.truncate()
        pickle.dump(request, self.process.stdin)
        self.process.stdin.flush()
        answer: tuple[bool, object] = pickle.load(self.process.stdout)
        return answer

    def stop(self) -> str:
        """Ends the worker, and gives the first of what it last printed."""
        self.process.kill()
        self.process.communicate()
        with self.diagnostics:
            self.diagnostics.seek(0)
            lines = self.diagnostics.read().decode(errors="replace").strip().splitlines()
        return "\n".join(lines[:_DIAGNOSTIC_LINES]) or f"exit status {self.process.returncode}"


# By process id: a child of `fork` must not speak to its parent's worker, nor wait for its lock.
_workers: dict[int, _Worker] = {}
_locks: dict[int, threading.Lock] = {}


def isolated(
    function: Callable[_Arguments, _Result],
    *arguments: _Arguments.args,
    **keywords: _Arguments.kwargs,
) -> _Result:
    """Calls a module's top-level function in the worker. All that passes must pickle."""
    process = os.getpid()
    with _locks.setdefault(process, threading.Lock()):
        worker = _workers.pop(process, None)
        if worker and worker.process.poll() is not None:
            worker.stop()
            worker = None
        worker = worker or _Worker()
        try:
            returned, answer = worker.ask((function, arguments, keywords))
        except (EOFError, OSError, pickle.UnpicklingError):
            raise Crash(worker.stop()) from None
        except BaseException:
            worker.stop()
            raise
        _workers[process] = worker
    if not returned:
        assert isinstance(answer, Error)
        raise answer
    return answer  # type: ignore[return-value]


@atexit.register
def _stop_worker() -> None:
    if worker := _workers.pop(os.getpid(), None):
        worker.stop()


def serve() -> None:
    """The worker's loop."""
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    while sys.stdin.buffer.peek():  # type: ignore[union-attr]
        function, arguments, keywords = pickle.load(sys.stdin.buffer)
        try:
            answer = True, function(*arguments, **keywords)
        except Error as error:
            answer = False, error
        pickle.dump(answer, answers)
        answers.flush()

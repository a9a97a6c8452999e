"""Sets the interpreter up for a compilation, and puts it back afterwards."""

from __future__ import annotations

import gc
import sys
import threading

from spirula.errors import CompileError

_RECURSION_LIMIT = 20_000


class _Headroom:
    """Passes recurse into nested code, and make many objects of which few are garbage. So while
    any thread compiles, the recursion limit is higher and the cycle collector rests."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.users = 0
        self.before = (0, False)

    def __enter__(self) -> None:
        with self.lock:
            self.users += 1
            if self.users == 1:
                self.before = sys.getrecursionlimit(), gc.isenabled()
                sys.setrecursionlimit(max(self.before[0], _RECURSION_LIMIT))
                gc.disable()

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        with self.lock:
            self.users -= 1
            if not self.users:
                sys.setrecursionlimit(self.before[0])
                if self.before[1]:
                    gc.enable()
        if isinstance(error, RecursionError):
            raise CompileError("the code nests too deeply to compile") from None


headroom = _Headroom()

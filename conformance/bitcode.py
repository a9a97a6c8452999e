"""Compiles OpenCL C files with clang, and keeps the bitcode for later runs."""

import hashlib
import inspect
import os

from scripts import tools
from spirula.frontends.llvm import clang

CACHE = tools.TOOLS / "cache" / "bitcode"


def compile_cached(path, options=(), text=None):
    """The bitcode of a file, or of `text` as if it stood beside that file."""
    source = path.read_bytes() if text is None else text.encode()
    key = repr((source, options, clang.find_clang(), inspect.getsource(clang.compile_opencl)))
    cached = CACHE / f"{path.stem}-{hashlib.sha256(key.encode()).hexdigest()[:12]}.bc"
    if not cached.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        draft = cached.with_suffix(f".{os.getpid()}.cl")
        try:
            draft.write_bytes(source)
            draft.write_bytes(clang.compile_opencl(draft, [path.parent], options=options))
            draft.replace(cached)
        finally:
            draft.unlink(missing_ok=True)
    return cached.read_bytes()

"""Has LLVM parse, upgrade, verify and link modules, and print the result in its own fixed style.

LLVM ends its process on some malformed input, so it runs in the worker.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from spirula.errors import CompileError, FormatError
from spirula.worker import Crash, isolated

_BITCODE_MAGICS = (b"BC\xc0\xde", b"\xde\xc0\x17\x0b")
_PARSE_ERROR = re.compile(r"<string>:(\d+):\d+: error: (.*)")
# LLVM 21 has a flag before the name, which LLVM 22 neither takes nor upgrades.
_BINDING_FLAG = re.compile(
    r"(@llvm\.spv\.resource\.handlefrom.*\(\s*i32[^()]*), i1\b[^,]*(?=, ptr)"
)
# Up to LLVM 20 a kernel could be called under its own calling convention.
_KERNEL_CALL = re.compile(r"(\bcall (?:[a-z]+ )*)(?:spir|amdgpu|ptx)_kernel\b")


def canonical_text(sources: Sequence[bytes]) -> str:
    if not sources:
        raise ValueError("there is no LLVM module to read")
    try:
        return isolated(_link, [bytes(source) for source in sources])
    except Crash as crash:
        raise FormatError(f"LLVM cannot read the module: {crash.diagnostics}") from None


@cache
def _llvm() -> Any:
    from llvmlite import binding

    # That upgrade aborts on a broken module, where the verifier would report it.
    binding.set_option("spirula", "-disable-auto-upgrade-debug-info")
    return binding


def _link(sources: list[bytes]) -> str:
    with _llvm().create_context() as context:
        modules: list[Any] = []
        try:
            for source in sources:
                modules.append(_parse(source, context))
            linked, *others = modules
            for other in others:
                _link_in(linked, other)
            text = str(linked)
            return _expose_bindings(text) if "vulkan" in linked.triple else text
        finally:
            for module in modules:
                module.close()


def _link_in(linked: Any, other: Any) -> None:
    kinds = [module.triple.replace("spirv", "spir").split("-")[0] for module in (linked, other)]
    if all(kinds) and kinds[0] != kinds[1]:
        raise CompileError(f"cannot link a module for {other.triple} with one for {linked.triple}")
    try:
        linked.link_in(other)
    except RuntimeError as error:
        raise CompileError(f"cannot link the modules: {str(error).strip()}") from None


def _parse(source: bytes, context: Any) -> Any:
    text = "" if source.startswith(_BITCODE_MAGICS) else _decode(source)
    try:
        if source.startswith(_BITCODE_MAGICS):
            module = _llvm().parse_bitcode(source, context)
        else:
            module = _llvm().parse_assembly(_BINDING_FLAG.sub(r"\1", text), context)
    except RuntimeError as error:
        if found := _PARSE_ERROR.search(str(error)):
            raise FormatError(found[2], line=int(found[1])) from None
        raise FormatError(": ".join(str(error).strip().splitlines())) from None
    try:
        module.verify()
    except RuntimeError as error:
        with module:
            mended, count = _KERNEL_CALL.subn(r"\1spir_func", text or str(module))
        if count:
            return _parse(mended.encode(), context)
        raise _verifier_error(str(error), text) from None
    return module


def _decode(source: bytes) -> str:
    try:
        text = source.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = source.count(b"\n", 0, error.start) + 1
        raise FormatError("this is neither bitcode nor UTF-8 text", line=line) from None
    if not text.strip():
        raise FormatError("the input is empty", line=1)
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise FormatError("a null byte in text", line=line)
    return text


def _verifier_error(report: str, text: str) -> FormatError:
    """The verifier quotes what is at fault, and the line is where the text says the same."""
    problem, *quoted = (line.strip() for line in report.strip().splitlines()[:3])
    message = f"{problem} `{quoted[0]}`" if quoted else problem
    for quote in quoted:
        whole = re.split(r", (?:align |!)", quote)[0]
        for needle in (whole, "".join(whole.partition(" = ")[:2]), whole.rpartition(" ")[2] + "("):
            if len(needle) > 2 and needle in text:
                return FormatError(message, line=text.count("\n", 0, text.index(needle)) + 1)
    return FormatError(message)


def _expose_bindings(text: str) -> str:
    """Unoptimised HLSL passes its binding numbers through calls and variables."""
    llvm = _llvm()
    llvm.initialize_native_target()
    machine = llvm.Target.from_default_triple().create_target_machine()
    passes = llvm.create_new_module_pass_manager()
    passes.add_always_inliner_pass()
    passes.add_sroa_pass()
    builder = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options())
    with llvm.create_context() as context:
        text = re.sub(r"(?m)^(attributes .*) optnone\b", r"\1", text)
        with llvm.parse_assembly(text, context) as module:
            passes.run(module, builder)
            return str(module)

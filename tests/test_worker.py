"""The process that keeps LLVM's failures from ending the user's."""

import os

import pytest

from spirula.backends.llvm import toolchain
from spirula.errors import CompileError
from spirula.worker import Crash, isolated

GFX900 = toolchain.Machine("amdgcn-amd-amdhsa", "gfx900")
UNSELECTABLE = """
define double @f(double %x) {
  %y = call double @llvm.sin.f64(double %x)
  ret double %y
}"""
TOO_MUCH_LDS = """
@lds = addrspace(3) global [70000 x i8] undef
define amdgpu_kernel void @f() {
  store volatile i8 0, ptr addrspace(3) @lds
  ret void
}"""


@pytest.mark.parametrize(
    ("text", "reason"), [(UNSELECTABLE, "fsin"), (TOO_MUCH_LDS, "local memory")]
)
def test_a_failure_has_llvms_diagnostic_and_the_next_call_works(text, reason):
    with pytest.raises(Crash, match=reason):
        isolated(toolchain.compile_text, text, GFX900)
    assert isolated(toolchain.compile_text, "", GFX900).startswith(b"\x7fELF")


def test_an_error_comes_back_as_itself_and_leaves_the_worker_running():
    worker = isolated(os.getpid)
    with pytest.raises(CompileError, match="LLVM rejects"):
        isolated(toolchain.compile_text, "nonsense", GFX900)
    assert isolated(os.getpid) == worker != os.getpid()


def test_a_forked_child_has_a_worker_of_its_own():
    worker = isolated(os.getpid)
    if not (child := os.fork()):
        os._exit(isolated(os.getppid) != os.getpid())
    assert os.waitpid(child, 0)[1] == 0
    assert isolated(os.getpid) == worker

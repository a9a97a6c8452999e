"""Small modules for the tests, from text or from real compilers."""

import subprocess

import spirula as sp
from scripts import tools

TYPED_POINTERS = ("clang-15", "-Xclang", "-no-opaque-pointers")


def module_text(body, parameters="ptr addrspace(1) %in, ptr addrspace(1) %out", rest=""):
    """A module with one kernel, `main`, in which `%id` is the work-item's number."""
    return f"""target triple = "spir64"
declare i64 @_Z13get_global_idj(i32)
define spir_kernel void @main({parameters}) {{
start:
  %id = call i64 @_Z13get_global_idj(i32 0)
  {body}
  ret void
}}
{rest}
""".encode()


def kernel(*arguments, **options):
    """`main` of `module_text`. It is also compiled for OpenCL, which has that output validated."""
    module = sp.load(module_text(*arguments, **options))
    module.compile("opencl")
    return module["main"]


def compiled(source, *command):
    """What a compiler writes for source on its standard input."""
    result = subprocess.run(
        [tools.find(command[0]), *command[1:], "-o", "-", "-"],
        input=source.encode(),
        capture_output=True,
    )
    assert result.returncode == 0, result.stderr.decode()
    return result.stdout


def opencl(source, *options, clang=("clang-22",), triple="spir64"):
    flags = ("-x", "cl", "-target", triple, "-c", "-emit-llvm", "-O2", *options)
    return compiled(source, *clang, *flags)

"""What outside tools read in an AMD code object: GNU readelf, LLVM's readelf and AMD's comgr."""

import ctypes
import re
import struct
import subprocess
import tempfile
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from scripts import tools

_EXECUTABLE = 8
_STRING, _MAP, _LIST = 1, 2, 3
# Group and private segment sizes, and the size of the arguments.
_DESCRIPTOR_SIZES = struct.Struct("<III")


class _Handle(ctypes.Structure):
    _fields_ = (("handle", ctypes.c_uint64),)


_VISITOR = ctypes.CFUNCTYPE(ctypes.c_int, _Handle, _Handle, ctypes.c_void_p)


@cache
def _library():
    return ctypes.CDLL(str(tools.COMGR / "lib/libamd_comgr.so"))


def _comgr(name, *arguments, result=None):
    """Calls comgr. `result` is the type of a last argument that it fills in."""
    out = result and result()
    status = getattr(_library(), f"amd_comgr_{name}")(
        *arguments, *[ctypes.byref(out)] if result else []
    )
    assert status == 0, f"comgr's {name} gives status {status}"
    return out


def _tree(node):
    kind = _comgr("get_metadata_kind", node, result=ctypes.c_int).value
    if kind == _STRING:
        size = ctypes.c_size_t()
        _comgr("get_metadata_string", node, ctypes.byref(size), None)
        text = ctypes.create_string_buffer(size.value)
        _comgr("get_metadata_string", node, ctypes.byref(size), text)
        return text.value.decode()
    if kind == _LIST:
        count = _comgr("get_metadata_list_size", node, result=ctypes.c_size_t).value
        indices = map(ctypes.c_size_t, range(count))
        return [_tree(_comgr("index_list_metadata", node, k, result=_Handle)) for k in indices]
    assert kind == _MAP
    found = {}

    def visit(key, value, _):
        found[_tree(key)] = _tree(value)
        return 0

    _comgr("iterate_map_metadata", node, _VISITOR(visit), None)
    return found


def kernels(code):
    """Each kernel's metadata by name, as comgr reads it. Every scalar is text."""
    data = _comgr("create_data", _EXECUTABLE, result=_Handle)
    _comgr("set_data", data, ctypes.c_size_t(len(code)), code)
    listed = _tree(_comgr("get_data_metadata", data, result=_Handle))["amdhsa.kernels"]
    _comgr("release_data", data)
    return {kernel[".name"]: kernel for kernel in listed}


def explicit_arguments(kernel):
    arguments = ((a[".offset"], a[".size"], a[".value_kind"]) for a in kernel.get(".args", ()))
    return [
        (int(at), int(size), kind) for at, size, kind in arguments if not kind.startswith("hidden")
    ]


@contextmanager
def _file(code):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "code").write_bytes(code)
        yield Path(folder, "code")


def _output(program, *arguments):
    done = subprocess.run([tools.find(program), *arguments], capture_output=True, text=True)
    assert done.returncode == 0 and not done.stderr, f"{program}: {done.stderr}"
    return done.stdout


def check(code):
    """Fails unless this is a shared object that needs nothing, with descriptors that fit it."""
    with _file(code) as path:
        text = _output(
            "readelf", "--wide", "--headers", "--dynamic", "--dyn-syms", "--relocs", path
        )
    assert "DYN (Shared object file)" in text
    rows = re.findall(r"^ +\d+: ([0-9a-f]+) +\S+ \w+ +\w+ +\w+ +(\w+) (\S+)$", text, re.MULTILINE)
    assert all(section != "UND" for _, section, _ in rows), "a symbol is undefined"
    addresses = {name: int(address, 16) for address, _, name in rows}
    for name, kernel in kernels(code).items():
        descriptor = addresses[kernel[".symbol"]]
        (entry,) = struct.unpack_from("<q", code, descriptor + 16)
        assert descriptor + entry == addresses[name] and addresses[name] % 256 == 0
        sizes = ("group_segment_fixed", "private_segment_fixed", "kernarg_segment")
        expected = tuple(int(kernel[f".{size}_size"]) for size in sizes)
        assert _DESCRIPTOR_SIZES.unpack_from(code, descriptor) == expected


def disassemble(code, section=".text"):
    with _file(code) as path:
        return _output("llvm-objdump-22", "--disassemble", f"--section={section}", path)


def descriptors(code):
    """The fields of each kernel's descriptor, as LLVM's disassembler reads them."""
    text = disassemble(code, ".rodata")
    found = re.findall(r"\.amdhsa_kernel (\S+)(.*?)\.end_amdhsa_kernel", text, re.DOTALL)
    return {name: dict(re.findall(r"\.amdhsa_(\w+) (\d+)", body)) for name, body in found}


def from_clang(path, chip, *options):
    """clang's object for an OpenCL C file. Its built-in functions are left undefined."""
    with _file(b"") as output:
        command = "-target", "amdgcn-amd-amdhsa", f"-mcpu={chip}", "-mcode-object-version=5"
        _output("clang-22", *command, "-nogpulib", "-w", "-O1", "-c", *options, path, "-o", output)
        return output.read_bytes()


# The fields of a descriptor that do not depend on what the optimiser made of the kernel.
_MODES = re.compile(
    "float_|wavefront_size|ieee_mode|dx10_clamp|fp16_overflow|workgroup_processor|memory_ordered"
)
_SHAPE = (".wavefront_size", ".max_flat_workgroup_size", ".reqd_workgroup_size")


def conventions(code):
    """For each kernel, all on which two compilers of the same source must agree."""
    fields = descriptors(code)
    return {
        name: {
            "arguments": explicit_arguments(kernel),
            **{key: kernel.get(key) for key in _SHAPE},
            **{key: value for key, value in fields[name].items() if _MODES.match(key)},
        }
        for name, kernel in kernels(code).items()
    }

"""SPIR-V to LLVM IR, in process, beside one run of Khronos's `llvm-spirv -r`.

Usage: python -m benchmarks.translate_spirv
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from llvmlite import binding

import spirula as sp
from benchmarks.harness import best_seconds, print_table
from scripts import tools
from spirula import spirv
from spirula.spirv.tables.enums import (
    AddressingModel,
    BuiltIn,
    ExecutionModel,
    MemoryModel,
    StorageClass,
)

LIBCLC = Path("/usr/lib/clc/spirv64-mesa3d-.spv")
# Prints the peak memory of a translation, in KiB. `getrusage` would give the parent's.
PEAK = """
import re, sys, spirula
spirula.load(sys.argv[1]).compile("llvm")
print(re.search("VmHWM:(.*)kB", open("/proc/self/status").read())[1])
"""


def polynomial(terms):
    """A kernel of one function, with a branch for each term."""
    b = spirv.Builder(AddressingModel.Physical64, MemoryModel.OpenCL)
    real, size = b.type_float(32), b.type_int(64, 0)
    pointer = b.type_pointer(StorageClass.CrossWorkgroup, real)
    kernel = b.function(b.type_void(), [pointer])
    b.entry_point(ExecutionModel.Kernel, kernel, "polynomial")
    position = b.load(b.type_vector(size, 3), b.builtin(BuiltIn.GlobalInvocationId))
    index = b.composite_extract(size, position, 0)
    element = b.in_bounds_ptr_access_chain(pointer, kernel.parameters[0], index)
    total = x = b.load(real, element)
    for term in range(terms):
        before, added, after = b.current_block, b.block(), b.block()
        coefficient = b.constant(real, term % 100)
        b.branch_conditional(b.f_ord_less_than(b.type_bool(), total, coefficient), added, after)
        b.position_at_end(added)
        larger = b.cl_fma(real, total, x, coefficient)
        b.branch(after)
        b.position_at_end(after)
        total = b.phi(real, (total, before), (larger, added))
    b.store(element, total)
    b.return_()
    return b.to_bytes()


def measure(name, data, folder):
    path = Path(folder, "module.spv")
    path.write_bytes(data)
    command = [tools.find("llvm-spirv-15"), "-r", path, "-o", Path(folder, "module.bc")]
    binding.parse_assembly(sp.load(data).compile("llvm").decode()).verify()
    ours = best_seconds(lambda: sp.load(data).compile("llvm"), budget=3, rounds=3)
    theirs = best_seconds(lambda: subprocess.run(command, check=True), budget=3, rounds=3)
    peak = int(subprocess.check_output([sys.executable, "-c", PEAK, path])) / 1024
    count = len(spirv.decode(data).instructions)
    return name, count, ours * 1e3, theirs * 1e3, ours / theirs, ours / count * 1e6, peak


def main():
    modules = {"small kernel": polynomial(8), "libclc": LIBCLC.read_bytes()}
    modules |= {f"{terms:,} branches": polynomial(terms) for terms in (500, 2000, 8000)}
    header = ("Module", "Instructions", "ms", "llvm-spirv ms", "Ratio", "µs each", "Peak MB")
    with tempfile.TemporaryDirectory() as folder:
        print_table(header, (measure(*module, folder) for module in modules.items()))


if __name__ == "__main__":
    main()

"""Runs hand-built IR and OpenCL C on the Vulkan device."""

import struct
import subprocess
from types import SimpleNamespace

import spirula as sp
from scripts import tools
from spirula import ir, targets
from spirula.ir.interface import Options
from spirula.spirv.tables.enums import BuiltIn


class Kernel:
    """A module with one entry point, which takes `pointers` and runs as groups of `size`."""

    def __init__(self, count, size=1):
        self.pointers = [
            ir.Parameter(ir.global_pointer, f"a{k}", f"a{k}.address") for k in range(count)
        ]
        function = ir.Function("main", self.pointers)
        function.entry = ir.Entry()
        function.entry.rank, function.entry.group = 1, (size, 1, 1)
        function.blocks = [ir.Block()]
        self.module = ir.Module()
        self.module.functions.append(function)
        self.builder = ir.Builder(function.body)
        self.index = self.builder.builtin(BuiltIn.GlobalInvocationId, 0, ir.i64)

    def element(self, array, type):
        """The address of this work-item's element."""
        return self.builder.ptr_add(self.pointers[array], self.index, type.size)

    def shared(self, stored):
        self.module.globals.append(ir.Global(ir.shared_pointer, stored, "shared", ir.zero(stored)))
        return self.module.globals[-1]

    def build(self, without=(), **options):
        """Compiles for the device, as if it lacked the features `without`."""
        device = sp.device("vulkan")
        if not self.builder.terminated:
            self.builder.return_()
        limits = device.limits._replace(features=device.limits.features - set(without))
        return targets.build(self.module, Options(device.target, limits, **options))

    def run(self, *arrays, groups=1, without=()):
        """Gives the arrays' contents after a launch."""
        device, program = sp.device("vulkan"), self.build(without)
        (interface,) = program.interfaces
        copies = [device.array(array) for array in arrays]
        names = {f"a{k}": SimpleNamespace(address=a.memory.address) for k, a in enumerate(copies)}
        arguments = bytearray(interface.size)
        for field in interface.arguments:
            value = eval(
                field.source, {"base": (0, 0, 0), "report": device.report_address, **names}
            )
            struct.pack_into(f"<{field.format}", arguments, field.offset, value)
        with device.lock:
            executable = device.load(program, interface)
            executable.launch(bytes(arguments), groups, 1, 1)
        return [copy.numpy() for copy in copies]


def opencl_c(source, *flags):
    """The module that clang makes of OpenCL C."""
    command = [tools.find("clang-22"), "-x", "cl", "-cl-std=CL2.0", "--target=spir64", "-O2"]
    command += [*flags, "-c", "-emit-llvm", "-o", "-", "-"]
    result = subprocess.run(command, input=source.encode(), capture_output=True)
    assert result.returncode == 0, result.stderr.decode()
    return sp.load(result.stdout)

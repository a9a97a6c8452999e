"""The model as a Spirula device: `SPIRULA_TEST_DEVICES=model pytest tests/kernels`."""

from spirula.backends.llvm.amdgpu.chips import find_chip
from spirula.ir.interface import REPORT_BYTES
from spirula.runtime import devices
from spirula.runtime.device import Device, Executable
from spirula.runtime.pool import Block, Pool
from spirula.targets.amdgpu import limits_of
from tests.wave_model import hsa
from tests.wave_model.memory import GlobalMemory
from tests.wave_model.waves import Program

# Each device's chip and wave size. Between them they take every path through the compiler.
MODELS = {"model": ("gfx1100", 32), "model:1": ("gfx900", 64), "model:2": ("gfx1030", 64)}


class _Block(Block):
    def free(self):
        """The model never reuses an address."""


class _Kernel(Executable):
    def __init__(self, device, program, interface):
        super().__init__(interface)
        self.program = Program(program.extra["llvm"], device.memory, device.chip.generation)
        self.symbol = next(
            s["symbol"] for s in program.extra["shaders"] if s["name"] == interface.name
        )
        self.width = program.extra["wave"]

    def launch(self, arguments, x, y, z):
        group = self.interface.group
        grid = [count * size for count, size in zip((x, y, z), group, strict=True)]
        hsa.launch(self.program, self.symbol, bytes(arguments), grid, group, self.width)


class ModelDevice(Device):
    max_groups = (1 << 21,) * 3

    def __init__(self, name):
        super().__init__()
        self.name = name
        self.chip = find_chip(*MODELS[name])
        self.target = self.chip.name
        self.description = f"a model of {self.target} in wave{self.chip.wave}"
        self.limits = limits_of(self.chip)
        self.memory = memory = GlobalMemory()
        self.pool = Pool(
            lambda size: _Block(memory.reserve(size), size), self.wait, len(memory.data)
        )
        self.report_address = memory.reserve(REPORT_BYTES)
        self.report = memoryview(memory.bytes_at(self.report_address, REPORT_BYTES))

    def allocate(self, nbytes):
        return self.pool.allocate(nbytes)

    def clear(self, memory):
        self.memory.bytes_at(memory.address, memory.nbytes)[:] = 0

    def upload(self, memory, offset, source):
        self.memory.bytes_at(memory.address + offset, source.size)[:] = source

    def download(self, memory, offset, target):
        target[:] = self.memory.bytes_at(memory.address + offset, target.size)

    def copy(self, target, to, source, start, nbytes):
        self.upload(target, to, self.memory.bytes_at(source.address + start, nbytes))

    def load(self, program, interface):
        return _Kernel(self, program, interface)

    def wait(self):
        """A launch has ended when it returns."""


def register():
    """Makes `spirula.device` know the names in `MODELS`."""
    for name in MODELS.keys() - devices._opened.keys():
        devices._opened[name] = ModelDevice(name)

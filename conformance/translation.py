"""SPIR-V of both flavours becomes LLVM IR that LLVM verifies, or is refused by a feature's name."""

import math

from llvmlite import binding

import spirula as sp
from conformance.results import Result
from conformance.spirv_files import assembly_files

_STAGES = {"comp", "vert", "tesc", "tese", "geom", "frag"}


def translate(file):
    """None, or whether the file was refused by name and why."""
    try:
        text = sp.load(sp.spirv.assemble(file.path.read_bytes(), file.version)).compile("llvm")
        binding.parse_assembly(text.decode()).verify()
    except Exception as error:
        named = type(error) is sp.CompileError and "is not supported" in str(error)
        return named, f"{file.path}: {type(error).__name__}: {error}"
    return None


def run(corpora, sample):
    kernels, shaders, others = [], [], []
    for file in assembly_files(corpora, sample):
        is_kernel = b"Kernel" in file.path.read_bytes() and file.stages in ("kernel", "library")
        is_shader = _STAGES.issuperset(file.stages.split(","))
        (kernels if is_kernel else shaders if is_shader else others).append(translate(file))

    def count(name, outcomes, share):
        failures = tuple(outcome[1] for outcome in outcomes if outcome)
        total = len(outcomes)
        return Result(name, total - len(failures), total, math.ceil(share * total), failures)

    refusals = [None if outcome[0] else outcome for outcome in shaders + others if outcome]
    return [
        count("Kernel files that LLVM verifies", kernels, 1),
        count("Shader files of the six stages that LLVM verifies", shaders, 0.98),
        count("the rest, refused by a feature's name", refusals, 1),
    ]

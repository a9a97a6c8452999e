"""The corpus's LLVM IR files to Kernel SPIR-V. Each must be valid, or be refused by name."""

import math

import spirula as sp
from conformance.piglit import complaint, describe
from conformance.results import Result


def run(corpora, sample):
    paths = sorted(corpora.rglob("*.ll"))[:sample]
    refused, broken = [], []
    for path in paths:
        name = path.relative_to(corpora)
        try:
            if problem := complaint(sp.load(path).compile("opencl"), "opencl"):
                broken.append(f"{name}: {problem}")
        except Exception as error:
            (refused if isinstance(error, sp.CompileError) else broken).append(
                f"{name}: {describe(error)}"
            )
    total, failures = len(paths), (*broken, *refused)
    required = 0 if sample else math.ceil(0.95 * total)
    return [
        Result("valid for opencl", total - len(failures), total, required, failures),
        Result("valid or refused", total - len(broken), total, total, tuple(broken)),
    ]

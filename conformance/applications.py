"""darktable's kernel files and a sample of hashcat's, to SPIR-V for OpenCL and for Vulkan."""

import os
import random
from functools import partial

import spirula as sp
from conformance.bitcode import compile_cached
from conformance.isolation import isolated_map
from conformance.piglit import complaint, describe
from conformance.results import Result
from scripts import tools

_DARKTABLE, _HASHCAT = tools.TOOLS / "darktable", tools.TOOLS / "hashcat"
_TARGETS = ("opencl", "vulkan")
_SECONDS = 600
# What hashcat defines for a GPU of no particular vendor. The last six differ by kind of hash.
_HASHCAT_MACROS = {
    "KERNEL_STATIC": 1, "INCLUDE_PATH": ".", "XM2S(x)": "#x", "M2S(x)": "XM2S(x)",
    "DEVICE_TYPE": 4, "VENDOR_ID": 1 << 31, "LOCAL_MEM_TYPE": 1, "VECT_SIZE": 1,
    "FIXED_LOCAL_SIZE": 8, "FIXED_LOCAL_SIZE_COMP": 8, "SCRYPT_N": 1024, "SCRYPT_R": 1,
    "SCRYPT_P": 1, "SCRYPT_TMTO": 1, "SCRYPT_TMP_ELEM": 8,
    "KERN_TYPE": 0, "DGST_ELEM": 16, "DGST_R0": 0, "DGST_R1": 1, "DGST_R2": 2, "DGST_R3": 3,
}  # fmt: skip
HASHCAT_OPTIONS = tuple(f"-D{name}={value}" for name, value in _HASHCAT_MACROS.items())


def hashcat_files(seed=0):
    return random.Random(seed).sample(sorted(_HASHCAT.glob("m[0-9]*.cl")), 12)


def _problems(options, path):
    """For each target, what is wrong or None."""
    problems = []
    for target in _TARGETS:
        try:
            module = sp.load(compile_cached(path, options))
            problems.append(complaint(module.compile(target), target))
        except Exception as error:
            problems.append(describe(error))
    return problems


def run(corpora, sample):
    suites = (
        ("darktable", sorted(_DARKTABLE.glob("*.cl"))[:sample], ()),
        (
            "hashcat",
            hashcat_files(int(os.environ.get("HASHCAT_SEED", 0)))[:sample],
            HASHCAT_OPTIONS,
        ),
    )
    results = []
    for name, paths, options in suites:
        found = isolated_map(partial(_problems, options), paths, os.cpu_count(), _SECONDS)
        rows = [problems or ["crashed or hung"] * len(_TARGETS) for problems in found]
        for target, column in zip(_TARGETS, zip(*rows, strict=True), strict=True):
            pairs = zip(paths, column, strict=True)
            failures = tuple(f"{path.name}: {problem}" for path, problem in pairs if problem)
            total = len(paths)
            results.append(
                Result(f"{name} for {target}", total - len(failures), total, total, failures)
            )
    return results

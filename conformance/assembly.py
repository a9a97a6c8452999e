"""The assembler gives the words of `spirv-as`, and both round trips lose nothing."""

import subprocess

from conformance.results import Result
from conformance.spirv_files import assembly_files
from scripts import tools
from spirula import Error, spirv


def reference(text, environment):
    command = [tools.find("spirv-as"), "--target-env", environment, "-", "-o", "-"]
    return subprocess.run(command, input=text, capture_output=True, check=True).stdout


CHECKS = {
    "assemble gives the words of spirv-as": lambda file, words: spirv.assemble(
        file.path.read_bytes(), file.version
    ),
    "encode(decode(x)) is x": lambda file, words: spirv.encode(spirv.decode(words)),
    "assemble(disassemble(x)) is x": lambda file, words: spirv.assemble(spirv.disassemble(words)),
    "spirv-as reads the disassembly": lambda file, words: reference(
        spirv.disassemble(words).encode(errors="surrogateescape"), file.environment
    ),
}


def run(corpora, sample):
    files = assembly_files(corpora, sample)
    failures = {name: [] for name in CHECKS}
    for file in files:
        words = reference(file.path.read_bytes(), file.environment)
        for name, check in CHECKS.items():
            try:
                if check(file, words) != words:
                    failures[name].append(f"{file.path}: other words")
            except (Error, subprocess.CalledProcessError) as error:
                failures[name].append(f"{file.path}: {error}")
    total = len(files)
    return [Result(name, total - len(f), total, total, tuple(f)) for name, f in failures.items()]

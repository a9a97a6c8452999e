"""piglit's programs for AMD's chips and as PTX, Amber's scripts on the model, graphics shaders.

A program counts if it compiles for `vulkan`. Each is compared with clang's object on one chip, and
run on one model, both taken in turn. The whole conformance run takes a sample of piglit;
`python -m conformance.amdgpu [SAMPLE]` runs piglit alone, and by default all of it.
"""

import math
import os
import sys
import tempfile
from pathlib import Path

import spirula as sp
from conformance import amber, piglit, piglit_format, piglit_routes
from conformance.isolation import isolated_map
from conformance.results import Result
from conformance.spirv_files import assembly_files, indexed, spread
from scripts import tools
from spirula.targets.amdgpu import statistics
from spirula.worker import Crash
from tests import code_objects
from tests.ptx import assemble
from tests.wave_model.device import MODELS, register
from tests.wave_model.waves import TooLong

CHIPS = ("gfx900", "gfx942", "gfx1030", "gfx1100", "gfx1201")
_GRAPHICS = {"vert", "tesc", "tese", "geom", "frag"}
# All of piglit takes half an hour of CPU.
_USUAL_SAMPLE = 40
_SECONDS = 300


def _compare_with_clang(program, code, chip):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "program.cl")
        path.write_text(program.source)
        options = "-cl-std=CL1.2", f"-I{program.path.parent}", *program.options
        theirs = code_objects.conventions(code_objects.from_clang(path, chip, *options))
    for name, ours in code_objects.conventions(code).items():
        # Arguments of Spirula's own, such as the buffer for `printf`, follow the kernel's.
        del ours["arguments"][len(theirs[name]["arguments"]) :]
        different = {
            key: (ours.get(key), value)
            for key, value in theirs[name].items()
            if ours.get(key) != value
        }
        assert not different, f"{name} on {chip}, ours and clang's: {different}"


def _run_cases(program, module, model):
    launch = piglit_routes.on_device(module, model)
    for case in program.cases:
        arguments = case.arguments()
        problem = launch(case, arguments) or case.judge(arguments)
        assert not problem, f"{case.kernel} ({case.name}) on {model}: {problem}"


def _problem(check, *arguments):
    try:
        check(*arguments)
    except Exception as error:
        return piglit.describe(error)
    return None


def attempt(job):
    """What is wrong in each count that the program belongs to."""
    turn, (program, bitcode) = job
    register()
    module, codes = sp.load(bitcode), {}
    if _problem(module.compile, "vulkan"):
        return {}

    def compile_for(chip):
        codes[chip] = module.compile(chip)
        code_objects.check(codes[chip])

    found = {
        f"{chip}: linked, and read by readelf and comgr": _problem(compile_for, chip)
        for chip in CHIPS
    }
    found["sm_90: accepted by ptxas"] = _problem(lambda: assemble(module.compile("sm_90")))
    chip, model = CHIPS[turn % len(CHIPS)], list(MODELS)[turn % len(MODELS)]
    found[_LIKE_CLANG] = _problem(lambda: _compare_with_clang(program, codes[chip], chip))
    if not _problem(_run_cases, program, module, "cpu"):
        problem = _problem(_run_cases, program, module, model)
        if not (problem or "").startswith(TooLong.__name__):
            found[_ON_MODEL] = problem
    return found


_LIKE_CLANG = "arguments and descriptors as clang's"
_ON_MODEL = "right on the wave model, of those right on cpu and short enough"


def _count(name, outcomes):
    failures = tuple(f"{subject}: {problem}" for subject, problem in outcomes if problem)
    return Result(name, len(outcomes) - len(failures), len(outcomes), len(outcomes), failures)


def run_piglit(sample, processes):
    jobs = piglit.gather(spread(piglit_format.find(tools.PIGLIT), sample))
    counts = {}
    for (program, _), found in zip(
        jobs, isolated_map(attempt, enumerate(jobs), processes, _SECONDS), strict=True
    ):
        for name, problem in ({_ON_MODEL: "crashed or hung"} if found is None else found).items():
            counts.setdefault(name, []).append((program.name, problem))
    return [_count(name, outcomes) for name, outcomes in counts.items()]


def run_amber(corpora, sample):
    register()
    paths = [file.path for file in indexed(corpora) if file.path.suffix in (".amber", ".vkscript")]
    errors = [(path, amber.outcome(path, "model")) for path in spread(paths, sample)]
    counted = [
        (path, error) for path, error in errors if not (error and amber.outcome(path, "cpu"))
    ]
    outcomes = [(path, error and piglit.describe(error)) for path, error in counted]
    return _count("Amber scripts right on the wave model, but for any that cpu fails too", outcomes)


def _compile_stage(job):
    """The refusal, if there is one. Any other exception is a fault of the compiler's."""
    file, chip = job
    try:
        statistics(sp.load(sp.spirv.assemble(file.path.read_text(), file.version)).build(chip))
    except Exception as error:
        return isinstance(error, sp.CompileError) and not isinstance(error, Crash), piglit.describe(
            error
        )
    return True, None


def run_graphics(corpora, sample):
    """Each graphics shader alone, with the default state."""
    files = [f for f in assembly_files(corpora) if _GRAPHICS.intersection(f.stages.split(","))]
    results = []
    for chip in ("gfx1030", "gfx1100"):
        jobs = [(file, chip) for file in spread(files, sample)]
        found = isolated_map(_compile_stage, jobs, os.cpu_count(), _SECONDS)
        outcomes = [
            (file.path.name, *(outcome or (False, "crashed or hung")))
            for (file, _), outcome in zip(jobs, found, strict=True)
        ]
        compiled = _count(
            f"{chip}: graphics shaders", [(name, problem) for name, _, problem in outcomes]
        )
        unnamed = [(name, None if clean else problem) for name, clean, problem in outcomes]
        results.append(
            compiled._replace(required=0 if sample else math.ceil(0.95 * compiled.total))
        )
        results.append(_count(f"{chip}: those compiled or refused by name", unnamed))
    return results


def run(corpora, sample):
    compute = *run_piglit(sample or _USUAL_SAMPLE, os.cpu_count()), run_amber(corpora, sample)
    return [*compute, *run_graphics(corpora, sample)]


if __name__ == "__main__":
    tools.activate()
    for result in run_piglit(int(sys.argv[1]) if sys.argv[1:] else None, 1):
        print(f"{result.name}: {result.passed} of {result.total}", *result.failures, sep="\n  ")

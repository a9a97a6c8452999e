"""Registers, code size and compile time on AMD chips, beside RADV's two compilers.

Usage: python -m benchmarks.amd [--corpora FOLDER] [--chip gfx1030] [--wave 32] [--each]

It measures the graphics pipelines of the tests and, given the corpora, every compute shader there
that all three compilers take in that wave size (RADV gives wave64 to most that use subgroups). A
pipeline's registers are the geometric mean of its hardware shaders', and its code is their sum.
RADV reports registers as the hardware allots them, so Spirula's are rounded up in the same way.
"""

import argparse
import time
from functools import partial
from pathlib import Path

import spirula as sp
from benchmarks.harness import geometric_mean, print_table
from conformance import amber_scripts
from conformance.spirv_files import indexed, spread
from scripts import tools
from spirula.targets.amdgpu import statistics
from spirula.worker import isolated
from tests.backends.llvm.support import load
from tests.graphics import radv
from tests.graphics.driver import shader_of
from tests.graphics.scenes import SCENES

FIGURES = {
    "vgprs": ("VGPRs", geometric_mean),
    "code_size": ("Code, bytes", sum),
}


def allotted(vgprs, wave):
    unit = 8 if wave == 32 else 4
    return max(unit, -(-vgprs // unit) * unit)


def compute_shaders(corpora):
    """For each distinct shader, a function that loads it, and no state."""
    found = {}
    for file in indexed(corpora):
        if file.stages == "comp" and file.environment:
            found["SPIRV-ASM", file.environment, file.path.read_text()] = file.path.name
        elif file.path.suffix == ".amber":
            named = amber_scripts.AmberScript(file.path.read_text(), None).named
            found |= {source: f"{file.path.name}:{name}" for (_, name), source in named.items()}
    return [
        (name, [partial(amber_scripts.load, *source)], None)
        for source, name in found.items()
        if source[0] != "OPENCL-C"
    ]


def pipelines():
    return [
        (name, [partial(load, *item) for item in scene.sources.items()], scene.state)
        for name, scene in SCENES.items()
        if "frag" in scene.sources  # Without one, RADV drops the varyings and Spirula keeps them.
    ]


def summary(shaders, milliseconds):
    return {key: join(s[key] for s in shaders) for key, (_, join) in FIGURES.items()} | {
        "ms": milliseconds
    }


def processor_seconds():
    return time.process_time() + isolated(time.process_time)


def measure(shaders, state, options):
    module = sp.load(*(shader.spirv for shader in shaders))
    entry = None if state else shaders[0].entry["name"]
    start = processor_seconds()
    program = module.build(options.chip, wave=options.wave, state=state, entry=entry)
    milliseconds = 1e3 * (processor_seconds() - start)
    rows = [{**row, "vgprs": allotted(row["vgprs"], options.wave)} for row in statistics(program)]
    return summary(rows, milliseconds)


def compare(title, cases, options):
    results, jobs = {"Spirula": {}}, {}
    for name, loaders, state in spread(cases, options.sample):
        try:
            shaders = [shader_of(loader()) for loader in loaders]
            results["Spirula"][name] = measure(shaders, state, options)
            jobs[name] = shaders, state
        except sp.CompileError as error:
            print(f"{name}: {error.message[:150]}")
    for compiler in ("llvm", "aco"):
        found = radv.compile_each(
            radv.Settings(options.chip, compiler, options.wave), jobs.values()
        )
        results[f"RADV, {compiler.upper()}"] = {
            name: summary(*f)
            for name, f in zip(jobs, found, strict=True)
            if f and all(shader["wave"] == options.wave for shader in f[0])
        }

    names = [name for name in jobs if all(name in rows for rows in results.values())]
    if options.each:
        listed = [
            [n, *(r[n][k] for k in ("vgprs", "code_size") for r in results.values())] for n in names
        ]
        print_table(["VGPRs, then code size", *results, *results], listed)
    print(f"\nGeometric means of {len(names)} {title} on {options.chip} in wave{options.wave}\n")
    means = [
        [compiler, *(geometric_mean(rows[name][key] for name in names) for key in (*FIGURES, "ms"))]
        for compiler, rows in results.items()
    ]
    print_table(["", *(heading for heading, _ in FIGURES.values()), "Compile, ms of CPU"], means)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=Path)
    parser.add_argument("--chip", default="gfx1030", choices=("gfx1030", "gfx1100"))
    parser.add_argument("--wave", type=int, default=64, choices=(32, 64))
    parser.add_argument("--sample", type=int, help="measure only about this many of each kind")
    parser.add_argument("--each", action="store_true", help="list every shader and pipeline")
    options = parser.parse_args()
    tools.activate()
    if options.corpora:
        compare("compute shaders", compute_shaders(options.corpora), options)
    compare("pipelines", pipelines(), options)


if __name__ == "__main__":
    main()

"""The conformance command."""

import argparse
import importlib
import os
import pkgutil
import sys
import time
from pathlib import Path

from scripts import tools


def suites():
    """Each module of this package that has a `run`."""
    names = (found.name for found in pkgutil.iter_modules([str(Path(__file__).parent)]))
    modules = {n: importlib.import_module(f"conformance.{n}") for n in names if n != "__main__"}
    return {name: module for name, module in modules.items() if hasattr(module, "run")}


def main():
    tools.activate()
    os.environ["SPIRULA_CACHE"] = "0"
    available = suites()
    parser = argparse.ArgumentParser("python -m conformance", description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder of public test files")
    parser.add_argument("--only", action="append", choices=available, help="run only this suite")
    parser.add_argument("--sample", type=int, help="run only this many files of each suite")
    parser.add_argument("--verbose", action="store_true", help="list every case that did not pass")
    arguments = parser.parse_args()
    short = False
    for name in arguments.only or available:
        start = time.monotonic()
        for result in available[name].run(arguments.corpora, arguments.sample):
            missed = result.passed < result.required
            short |= missed
            print(f"{name}: {result.name}: {result.passed} of {result.total}", end="")
            print(f", SHORT of {result.required}" if missed else "")
            for failure in result.failures if missed or arguments.verbose else ():
                print(f"    {failure}")
        print(f"{name}: {time.monotonic() - start:.0f} s", flush=True)
    sys.exit(short)


if __name__ == "__main__":
    main()

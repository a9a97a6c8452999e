"""Installs the outside programs and data of the groups named: "tests", "conformance".

What is already there is left alone. Debian's packages need root, or `sudo`.
"""

import asyncio
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from functools import cache

import rattler

from scripts.tools import COMGR, INTEL, OPENCL, PIGLIT, PTXAS, TOOLS, VULKAN

# PoCL needs an older spirv-tools than lavapipe does, so each has an environment of its own.
CONDA = {
    "tests": {
        VULKAN: [
            "spirv-tools>=2026", "spirv-headers=1.4.350", "glslang", "mesa-lavapipe>=26",
            "libvulkan-loader", "vulkan-validation-layers",
        ],
        OPENCL: ["pocl-cpu=7.1"],
        PTXAS: ["cuda-nvcc-tools"],
        COMGR: ["rocm-comgr"],
    },
}  # fmt: skip
DEBIAN = {
    "tests": [
        "binutils",
        "clang-15",
        "clang-22",
        "ldc",
        "llvm-19",
        "llvm-22",
        "mesa-vulkan-drivers",
    ],
    "conformance": ["libclc-15", "llvm-spirv-15"],
}
# Packages that are wanted for a few data files: the package, and the folders under each prefix.
DEBIAN_DATA = {
    "conformance": {
        PIGLIT: ("piglit", "./usr/lib/*/piglit", ["tests/cl", "generated_tests/cl"]),
        TOOLS / "darktable": ("darktable", "./usr/share/darktable/kernels", ["*"]),
        TOOLS / "hashcat": ("hashcat-data", "./usr/share/hashcat/OpenCL", ["*"]),
    },
}
WHEELS = {"conformance": {INTEL: ["intel-opencl-rt", "intel-cmplr-lib-rt", "tbb"]}}


def as_root(*command):
    subprocess.run([*(["sudo"] if os.geteuid() else []), *command], check=True)


@cache
def update_package_lists():
    as_root("apt-get", "-qq", "update")


@contextmanager
def filling(folder):
    """Removes a folder that was not finished, so that the next run starts it again."""
    print(f"Installing {folder.relative_to(TOOLS.parent)}", flush=True)
    folder.mkdir(parents=True)
    try:
        yield
    except BaseException:
        shutil.rmtree(folder)
        raise


async def install_conda(folder, packages):
    system = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], packages, virtual_packages=system)
    await rattler.install(records, folder, show_progress=False)


def install_debian(packages):
    query = ["dpkg-query", "--show", "--showformat=${db:Status-Status} ", *packages]
    states = subprocess.run(query, capture_output=True, text=True, check=False).stdout.split()
    if states != ["installed"] * len(packages):
        update_package_lists()
        install = ["apt-get", "-qq", "install", "--no-install-recommends", *packages]
        as_root("env", "DEBIAN_FRONTEND=noninteractive", *install)


def extract_debian(folder, wanted):
    package, prefix, parts = wanted
    update_package_lists()
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run(["apt-get", "-qq", "download", package], cwd=scratch, check=True)
        unpack = ["dpkg-deb", "--fsys-tarfile", *os.listdir(scratch)]
        select = ["tar", "-x", "-C", folder, f"--strip-components={prefix.count('/') + 1}"]
        with subprocess.Popen(unpack, cwd=scratch, stdout=subprocess.PIPE) as archive:
            patterns = [f"{prefix}/{part}" for part in parts]
            subprocess.run([*select, "--wildcards", *patterns], stdin=archive.stdout, check=True)


def install_wheels(folder, packages):
    options = ["--quiet", "--no-deps", "--ignore-installed", "--no-warn-script-location"]
    pip = [sys.executable, "-m", "pip", "install", *options]
    subprocess.run([*pip, "--prefix", folder, *packages], check=True)


def main(groups):
    installers = (
        (CONDA, lambda folder, packages: asyncio.run(install_conda(folder, packages))),
        (DEBIAN_DATA, extract_debian),
        (WHEELS, install_wheels),
    )
    for group in groups:
        install_debian(DEBIAN[group])
        for table, installer in installers:
            for folder, wanted in table.get(group, {}).items():
                if not folder.exists():
                    with filling(folder):
                        installer(folder, wanted)


if __name__ == "__main__":
    main(sys.argv[1:])

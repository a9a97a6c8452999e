"""Finds the outside programs that tests, conformance runs and benchmarks use."""

import ctypes
import os
import platform
import shutil
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TOOLS = ROOT / ".tools"
VULKAN = TOOLS / "vulkan"
OPENCL = TOOLS / "opencl"
COMGR = TOOLS / "comgr"
PTXAS = TOOLS / "ptxas"
INTEL = TOOLS / "intel"
PIGLIT = TOOLS / "piglit"
LAVAPIPE = VULKAN / f"share/vulkan/icd.d/lvp_icd.{platform.machine()}.json"

# What `spirv-val` checks each target's output against.
SPIRV_ENVIRONMENTS = {"vulkan": "vulkan1.3", "vulkan1.2": "vulkan1.2", "opencl": "spv1.6"}


def find(name):
    """The path of a program. A missing one is an error, so that nothing passes unchecked."""
    path = shutil.which(name)
    if path is None:
        raise FileNotFoundError(f"{name} is missing: run `python3 dev.py setup`")
    return path


def activate():
    """Makes this process and its children use the installed tools, and lavapipe for Vulkan."""
    os.environ["PATH"] = os.pathsep.join(
        [str(VULKAN / "bin"), os.environ["PATH"], str(OPENCL / "bin"), str(PTXAS / "bin")]
    )
    if LAVAPIPE.exists():
        os.environ.setdefault("VK_DRIVER_FILES", str(LAVAPIPE))
    # Once loaded, these are what a lookup by name finds. The validation layer needs this C++
    # library, and is silently left out if NumPy has brought in the system's older one first.
    for name in ("libstdc++.so.6", "libvulkan.so.1") if VULKAN.exists() else ():
        ctypes.CDLL(str(VULKAN / "lib" / name))


def validation_layer(log):
    """The environment under which the validation layer writes its complaints to `log`."""
    return {
        "VK_ADD_LAYER_PATH": str(VULKAN / "share/vulkan/explicit_layer.d"),
        "VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation",
        "VK_KHRONOS_VALIDATION_VALIDATE_SYNC": "true",
        "VK_KHRONOS_VALIDATION_REPORT_FLAGS": "error,warn",
        "VK_KHRONOS_VALIDATION_DEBUG_ACTION": "VK_DBG_LAYER_ACTION_LOG_MSG",
        "VK_KHRONOS_VALIDATION_LOG_FILENAME": str(log),
    }

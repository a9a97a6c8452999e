"""Loads source text, and names the devices that run the GPU targets' LLVM IR."""

import tempfile
from functools import cache
from pathlib import Path

import pytest

import spirula as sp
from tests.conftest import DEVICES
from tests.wave_model.device import MODELS, register

register()

_HARDWARE = [name for name in DEVICES if name == "cuda"]
on_each_gpu = pytest.mark.parametrize("gpu", [*MODELS, *_HARDWARE])
on_one_gpu = pytest.mark.parametrize("gpu", ["model", *_HARDWARE])


@cache
def load(suffix, text):
    """`suffix` is a file's, such as "cl" or "comp"."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"source.{suffix}")
        path.write_text(text, "utf-8")
        return sp.load(path)

"""Fixtures for the whole suite, and the outside judges that watch every test."""

import os
import subprocess
import tempfile
from pathlib import Path

import pytest

from scripts import tools

tools.activate()
os.environ.setdefault("SPIRULA_VERIFY", "1")
os.environ["SPIRULA_CACHE"] = "0"

# SPIRULA_TEST_DEVICES=cuda,vulkan runs the same suite on other hardware.
DEVICES = os.environ.get("SPIRULA_TEST_DEVICES", "cpu,vulkan").split(",")
VALIDATE = os.environ.get("SPIRULA_TEST_VALIDATE", "1") == "1"
LAYER_LOG = Path(tempfile.gettempdir(), f"spirula-validation-{os.getpid()}.log")
if VALIDATE:
    os.environ |= tools.validation_layer(LAYER_LOG)


def pytest_unconfigure():
    LAYER_LOG.unlink(missing_ok=True)


@pytest.fixture(params=DEVICES)
def device(request, monkeypatch):
    """Each device in turn. It is also the default device while the test runs."""
    import spirula as sp

    if request.param.startswith("model"):
        from tests.wave_model.device import register

        register()
    monkeypatch.setenv("SPIRULA_DEVICE", request.param)
    return sp.device(request.param)


def spirv_val(code, environment):
    result = subprocess.run(
        [tools.find("spirv-val"), "--target-env", environment, "-"], input=code, capture_output=True
    )
    assert result.returncode == 0, result.stderr.decode()


@pytest.fixture(autouse=True)
def validated(monkeypatch):
    """Fails a test that makes invalid SPIR-V or upsets the Vulkan validation layer."""
    from spirula import targets

    build = targets.build

    def build_and_validate(module, options):
        program = build(module, options)
        environment = tools.SPIRV_ENVIRONMENTS.get(options.target)
        if VALIDATE and environment and not options.text:
            spirv_val(program.code, environment)
        return program

    monkeypatch.setattr(targets, "build", build_and_validate)
    before = LAYER_LOG.stat().st_size if LAYER_LOG.exists() else 0
    yield
    complaints = LAYER_LOG.read_bytes()[before:] if LAYER_LOG.exists() else b""
    assert not complaints, complaints.decode()

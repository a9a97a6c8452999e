import pytest

from spirula.backends.llvm import cpu
from tests.passes.simd.programs import MACHINES


@pytest.fixture(params=MACHINES)
def machine(request, monkeypatch):
    """Makes cpu the default device, and compiles with each kind of processor's strategies."""
    monkeypatch.setenv("SPIRULA_DEVICE", "cpu")
    monkeypatch.setattr(cpu, "host", lambda: MACHINES[request.param])
    return MACHINES[request.param]

import json

import pytest

import spirula as sp
from tests.runtime.support import run_script


def test_each_listed_device_is_found_by_its_name():
    listed = sp.devices()
    assert {"cpu", "python", "vulkan"} <= {device.name for device in listed}
    assert all(sp.device(device.name) is sp.device(device) is device for device in listed)
    assert sp.device("vulkan:0") is sp.device("vulkan")
    assert json.loads(json.dumps(sp.device("vulkan").details()))["limits"]["features"]


@pytest.mark.parametrize("name", ["gpu", "vulkan:99", "cpu:1", "vulkan:", "vulkan:-1", "cpu:²"])
def test_an_unknown_name(name):
    with pytest.raises(sp.DeviceError, match="there is no device"):
        sp.device(name)


def test_the_default_is_a_real_gpu_or_the_cpu(monkeypatch):
    monkeypatch.delenv("SPIRULA_DEVICE", raising=False)
    gpus = [device for device in sp.devices() if device.is_gpu]
    assert sp.device() is (gpus[0] if gpus else sp.device("cpu"))
    monkeypatch.setenv("SPIRULA_DEVICE", "python")
    assert sp.device().name == "python"


@pytest.mark.parametrize("missing", ["SPIRULA_VULKAN_LOADER", "VK_DRIVER_FILES"])
def test_without_vulkan_the_error_says_what_to_install(tmp_path, missing):
    script = """
        print("vulkan" in [device.name for device in sp.devices()])
        try:
            sp.device("vulkan")
        except sp.DeviceError as error:
            print(error)
    """
    output, _ = run_script(tmp_path / "bare.py", script, **{missing: str(tmp_path / "absent")})
    assert output.startswith("False\n")
    assert "apt install libvulkan1" in output

"""When and how faults and prints reach the user."""

import inspect

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import spirula as sp
from tests.runtime.support import BOTH_PATHS, copy, run_script


def poke(x, index):
    x[index] = 1


def test_a_fault_with_host_arrays_comes_at_the_launch(device):
    kernel, whole = sp.kernel(poke), np.zeros(24)
    line = inspect.getsourcelines(poke)[1] + 1
    for _ in BOTH_PATHS:
        kernel(whole[8:16], 7, grid=1)
        with pytest.raises(IndexError, match=rf"test_reports.py:{line}: .*-9.*8"):
            kernel(whole[8:16], -9, grid=1)
    assert_array_equal(whole, np.arange(24) == 15)


@pytest.mark.parametrize("wait", ["synchronize", "numpy"])
def test_the_first_fault_with_device_arrays_comes_at_the_next_wait(device, wait):
    kernel, x = sp.kernel(poke), device.zeros(8)
    for index in (0, 100, 200, 300, 1):
        kernel(x, index, grid=1)
    with pytest.raises(IndexError, match="index 100 "):
        device.synchronize() if wait == "synchronize" else x.numpy()
    assert_array_equal(x, [1, 1, 0, 0, 0, 0, 0, 0])


def test_a_fault_leaves_no_stale_memory_in_an_output(device):
    device.array(np.full(64, 9.0))
    target = np.zeros(64)
    with pytest.raises(IndexError):
        sp.kernel(copy)(np.ones(40), target, grid=64)
    assert set(target) <= {0, 1}
    assert not target[40:].any()


def test_prints_come_in_the_order_of_their_launches(device, capsys):
    @sp.kernel
    def show(x, step):
        print("step {", step, x[0], f"{x[0]:.3f}", x[0] > 0)

    x = device.array(np.float32([0.1]))
    for step in BOTH_PATHS:
        show(x, -step, grid=1)
    device.synchronize()
    assert capsys.readouterr().out == "".join(f"step {{ {-k} 0.1 0.100 True\n" for k in BOTH_PATHS)


def test_a_kernel_without_arrays_prints_at_once(device, capsys):
    @sp.kernel
    def greet():
        print(sp.global_id(0))

    for _ in BOTH_PATHS:
        greet(grid=3)
        assert sorted(capsys.readouterr().out.split()) == ["0", "1", "2"]


def test_lost_prints_are_admitted(device, capsys):
    @sp.kernel
    def chatter():
        print(sp.global_id(0), 0.5)

    chatter(grid=70_000)
    output, errors = capsys.readouterr()
    lines = output.splitlines()
    assert len(set(lines)) == len(lines) > 10_000
    assert f"only the first {len(lines):,} prints" in errors
    chatter(grid=1)
    assert capsys.readouterr() == ("0 0.5\n", "")


def test_what_no_one_waited_for_is_shown_at_exit(device, tmp_path):
    script = """
        @sp.kernel
        def last_words(x, index):
            print("goodbye")
            x[index] = 1

        x = sp.device().zeros(4)
        for index in range(-4, 5):
            last_words(x, index, grid=1)
    """
    output, errors = run_script(tmp_path / "exit.py", script)
    assert output == "goodbye\n" * 9
    assert "IndexError" in errors
    assert "Traceback" not in errors

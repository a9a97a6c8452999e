"""The disk cache. A new `Kernel` of the same function knows nothing, as in a new process."""

import linecache
import os
import runpy
import stat

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import spirula as sp
from spirula.ir.interface import Limits, Options, Program
from spirula.runtime import cache
from tests.runtime.support import count_builds, increment, run_script, start_script

OFFSET = 1


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SPIRULA_CACHE", str(tmp_path / "ça che"))
    return tmp_path / "ça che"


def launch(function=increment, dtype=float, grid=8, **options):
    x = np.zeros(8, dtype)
    sp.kernel(function, **options)(x, grid=grid)
    return x


def test_a_cached_kernel_is_not_compiled_and_still_reports_faults(device, folder, monkeypatch):
    builds = count_builds(monkeypatch)
    for _ in range(2):
        assert_array_equal(launch(), 1)
        with pytest.raises(IndexError, match=r"support.py:\d+: index 8"):
            launch(grid=9)
    assert 1 <= len(builds) == cache.summary()["entries"] <= 2
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700


def test_whatever_changes_the_code_misses(device, folder, monkeypatch):
    def helper(value):
        return value + OFFSET

    def caller(x):
        x[sp.global_id(0)] = helper(1)

    builds = count_builds(monkeypatch)
    assert_array_equal(launch(caller), 2)
    monkeypatch.setitem(globals(), "OFFSET", 5)
    assert_array_equal(launch(caller), 6)

    def helper(value):  # noqa: F811
        return value - OFFSET

    assert_array_equal(launch(caller), -4)
    assert_array_equal(launch(caller, np.int8), -4)
    launch(caller, checked=False)
    launch(caller, group=4)
    monkeypatch.setattr(device, "driver", "another driver")
    launch(caller)
    monkeypatch.setattr(cache, "installation", lambda: b"another version")
    launch(caller)
    assert len(builds) == 8


def test_a_fault_names_the_line_that_the_kernel_has_now(device, folder, tmp_path):
    for name, blank_lines in [("one.py", 0), ("one.py", 3), ("two.py", 3)]:
        path = tmp_path / name
        path.write_text("\n" * blank_lines + "def poke(x):\n    x[8] = 1\n")
        linecache.checkcache()
        with pytest.raises(IndexError, match=f"{name}:{blank_lines + 2}:"):
            launch(runpy.run_path(str(path))["poke"])


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(path.read_bytes()[:-1]),
        lambda path: path.write_bytes(path.read_bytes().replace(b"grid", b"base")),
        lambda path: path.chmod(0o666),
    ],
    ids=["empty", "cut", "altered", "writable by others"],
)
def test_a_damaged_entry_is_replaced(folder, monkeypatch, damage):
    monkeypatch.setenv("SPIRULA_DEVICE", "vulkan")
    builds = count_builds(monkeypatch)
    launch()
    (entry,) = folder.iterdir()
    damage(entry)
    assert_array_equal([launch(), launch()], 1)
    assert len(builds) == 2


def test_a_folder_that_cannot_be_written_costs_only_time(device, folder, monkeypatch):
    folder.write_text("a file is in the way")
    assert_array_equal(launch(), 1)
    folder.unlink()

    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "replace", full)
    assert_array_equal(launch(), 1)
    assert not list(folder.iterdir())


def test_the_folder_is_bounded_and_other_files_are_left(folder, monkeypatch):
    monkeypatch.setattr(cache, "MOST_BYTES", 100_000)
    monkeypatch.setattr(cache, "_TRIM_EVERY", 100_000 // 16)
    folder.mkdir()
    (folder / "notes.txt").write_text("mine")
    for number in range(60):
        cache.shelf(str(number), Options("cpu"), "").add(Program(bytes(10_000)))
    assert 50_000 < cache.summary()["bytes"] <= 100_000
    assert cache.clear() == 9
    assert [path.name for path in folder.iterdir()] == ["notes.txt"]


def test_the_order_of_features_does_not_matter(folder):
    names = [f"feature{k}" for k in range(100)]
    first, second = (Options("vulkan", Limits(features=frozenset(n))) for n in (names, names[::-1]))
    cache.shelf("key", first, "").add(Program(b"code\n"))
    assert cache.shelf("key", second, "").find(lambda _: True).code == b"code\n"


def test_eight_processes_fill_it_and_a_ninth_skips_the_compiler(folder, tmp_path):
    script = """
        import sys
        from spirula import targets
        from tests.runtime.support import increment
        if "warm" in sys.argv[0]:
            targets.build = None
        x = np.zeros(8)
        sp.kernel(increment)(x, grid=8, device="vulkan")
        print(x.sum(), "llvmlite" in sys.modules)
    """
    processes = [start_script(tmp_path / f"{k}.py", script) for k in range(8)]
    assert all(process.communicate()[0].startswith("8.0 ") for process in processes)
    assert run_script(tmp_path / "warm.py", script)[0] == "8.0 False\n"
    assert len(list(folder.iterdir())) == 1

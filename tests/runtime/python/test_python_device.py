"""The `python` device as a user meets it. The kernel tests check it against compiled devices."""

import io
import pdb
import threading

import numpy as np
import pytest

import spirula as sp


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("x[i + 3] = 1", IndexError),
        ("x[i] = x[i] // (i - 5)", ZeroDivisionError),
        ("x[i] = 2**31 * (i == 5)", OverflowError),
        ("assert i != 5", AssertionError),
    ],
)
def test_a_fault_names_its_place_and_frees_the_waiting_work_items(line, kind):
    text = f"def run(x):\n    i = sp.global_id(0)\n    {line}\n    sp.barrier()\n"
    before = set(threading.enumerate())
    with pytest.raises(kind, match=">:3:") as caught:
        sp.from_source(text, group=8)(np.ones(8, np.int32), grid=8, device="python")
    assert caught.value.__notes__ == ["in the work-item at (5,)"]
    for thread in set(threading.enumerate()) - before:
        thread.join(10)
        assert not thread.is_alive()


def test_a_debugger_sees_a_work_item_after_a_barrier():
    shown = io.StringIO()
    debugger = pdb.Pdb(
        stdin=io.StringIO("p tile.tolist()\nc\n"), stdout=shown, nosigint=True, readrc=False
    )

    @sp.kernel(group=3)
    def run(x):
        tile, own = sp.shared(3, np.int32), sp.local_id(0)
        tile[own] = own + 10
        sp.barrier()
        if own == 2:
            debugger.set_trace()
        x[own] = tile[own - 1]

    x = np.zeros(3, np.int32)
    run(x, grid=3, device="python")
    assert "[10, 11, 12]" in shown.getvalue()
    assert x.tolist() == [12, 10, 11]


def test_the_language_outside_a_kernel():
    with pytest.raises(RuntimeError, match="only inside a kernel"):
        sp.global_id(0)
    assert (sp.round_up(65, 64), sp.round_up((5, 0), (4, 8))) == (128, (8, 0))
    assert sp.fma(np.float32(4097), np.float32(4097), np.float32(-(2**24))) == 8193
    assert (sp.clz(np.int16(3)), sp.popcount(np.int8(-1)), sp.mul_hi(-1, 5)) == (14, 8, -1)

import numpy as np
import pytest

import spirula as sp

MEMORY = np.zeros((8, 8), np.float32)
READ, WRITTEN = MEMORY[:2, ::-1], MEMORY[2:4]


def read_only(array):
    view = array.view()
    view.flags.writeable = False
    return view


@pytest.fixture(scope="module")
def alike():
    return sp.device("cpu").matcher([READ, WRITTEN], [False, True])


def test_arrays_alike_give_their_addresses(alike):
    read, written = read_only(MEMORY[6:, ::-1]), MEMORY[4:6]
    assert alike(read, written) == (read.ctypes.data, written.ctypes.data)


@pytest.mark.parametrize(
    "arguments",
    [
        (READ,),
        (READ, 3),
        (READ, WRITTEN.view(np.recarray)),
        (READ, WRITTEN.view(np.int32)),
        (READ, WRITTEN[None]),
        (READ, WRITTEN[:1]),
        (READ, MEMORY[2:6:2]),
        (READ, read_only(WRITTEN)),
        (READ, MEMORY.ravel()[17:33].reshape(2, 8)),
        (READ, MEMORY[1:3]),
        (MEMORY[3:5, ::-1], WRITTEN),
    ],
)
def test_any_difference_is_seen(alike, arguments):
    assert alike(*arguments) == ()

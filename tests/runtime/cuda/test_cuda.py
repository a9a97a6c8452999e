"""What only the `cuda` device does. It needs an NVIDIA GPU, with PyTorch, CuPy and JAX."""

import gc
import os
import threading

import numpy as np
import pytest

import spirula as sp
from tests.conftest import DEVICES

pytestmark = pytest.mark.skipif("cuda" not in DEVICES, reason="SPIRULA_TEST_DEVICES has no cuda")
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

SIZE = 1 << 16
# Enough rounds that the kernel is still running when the host has queued what follows it.
ROUNDS = 2_000_000
SLOW_CYCLES = 50_000_000


@sp.kernel
def slow_increment(rounds, x, y):
    i = sp.global_id(0)
    value = x[i]
    for _ in range(rounds):
        value = max(value * 0.5, value)
    y[i] = value + 1


@sp.kernel
def double(x):
    x[sp.global_id(0)] *= 2


@pytest.fixture
def gpu():
    return sp.device("cuda")


@pytest.mark.parametrize("size", [1, 1000, 3 << 20, (40 << 20) + 3])
def test_copies_keep_every_byte(gpu, size):
    data = np.random.default_rng(size).integers(0, 256, size, np.uint8)
    assert np.array_equal(gpu.array(data).numpy(), data)
    assert not gpu.zeros(size, np.uint8).numpy().any()


def test_too_much_memory_is_an_error_and_the_device_goes_on(gpu):
    with pytest.raises(MemoryError):
        gpu.empty(1 << 44, np.uint8)
    assert gpu.array([1, 2]).numpy().tolist() == [1, 2]


def test_a_thread_with_no_context_can_launch(gpu):
    x = gpu.array(np.ones(8, np.float32))
    double(x, grid=8)
    thread = threading.Thread(target=double, args=(x,), kwargs={"grid": 8})
    thread.start()
    thread.join()
    assert x.numpy().tolist() == [4] * 8


def test_a_graph_keeps_each_launch_with_its_own_arguments(gpu):
    x, y = gpu.array(np.ones(8, np.float32)), gpu.array(np.ones(4, np.float32))
    with gpu.record() as graph:
        double(x, grid=8)
        double(y, grid=4)
        double(x, grid=2)
    gc.collect()
    graph.run()
    graph.run()
    assert x.numpy().tolist() == [16, 16, 4, 4, 4, 4, 4, 4]
    assert y.numpy().tolist() == [4] * 4


def test_a_profile_tells_a_long_launch_from_a_short_one(gpu):
    x = gpu.zeros(SIZE, np.float32)
    slow_increment(1, x, x, grid=SIZE)
    with sp.profile() as profile:
        slow_increment(1, x, x, grid=SIZE)
        slow_increment(ROUNDS, x, x, grid=SIZE)
    short, long = profile.launches
    assert 0 < short.seconds < long.seconds


@pytest.mark.parametrize("own_stream", [False, True])
def test_torch_tensors_are_used_in_place_and_in_order(own_stream):
    import torch

    x, y = torch.zeros((2, SIZE), device="cuda")
    slow_increment(1, x, y, grid=SIZE)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream() if own_stream else None):
        torch.cuda._sleep(SLOW_CYCLES)
        x += 3
        slow_increment(ROUNDS, x, y, grid=SIZE)
        assert (y * 2).cpu().tolist() == [8] * SIZE


def test_a_strided_torch_view_is_written_in_place():
    import torch

    whole = torch.ones((4, 6), device="cuda")
    double(whole[1:, 2], grid=3)
    expected = np.ones((4, 6))
    expected[1:, 2] = 2
    assert np.array_equal(whole.cpu().numpy(), expected)


@pytest.mark.parametrize("own_stream", [False, True])
def test_torch_takes_a_device_array_with_no_copy(gpu, own_stream):
    import torch

    x = gpu.zeros(SIZE, np.float32)
    torch.ones(1, device="cuda").mul(2).cpu()
    with torch.cuda.stream(torch.cuda.Stream() if own_stream else None):
        slow_increment(ROUNDS, x, x, grid=SIZE)
        tensor = torch.from_dlpack(x)
        assert (tensor * 2).cpu().tolist() == [2] * SIZE
    assert tensor.data_ptr() == x.address


@pytest.mark.parametrize("own_stream", [False, True])
def test_cupy_arrays_pass_in_and_out(gpu, own_stream):
    import cupy

    y = gpu.zeros(SIZE, np.float32)
    with cupy.cuda.Stream(null=not own_stream, non_blocking=own_stream):
        x = cupy.full(SIZE, 1, np.float32) * 2
        slow_increment(ROUNDS, x, x, grid=SIZE)
        assert (x * 2).get().tolist() == [6] * SIZE
        slow_increment(ROUNDS, x, y, grid=SIZE)
        shared = cupy.from_dlpack(y)
        assert (shared * 2).get().tolist() == [8] * SIZE
    assert shared.data.ptr == y.address


def test_jax_arrays_pass_in_and_out(gpu):
    import jax.numpy as jnp

    y = gpu.zeros(SIZE, np.float32)
    slow_increment(ROUNDS, jnp.ones(SIZE) * 2, y, grid=SIZE)
    shared = jnp.from_dlpack(y)
    assert (shared * 2).tolist() == [6] * SIZE
    assert shared.unsafe_buffer_pointer() == y.address

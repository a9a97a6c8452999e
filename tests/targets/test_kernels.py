import numpy as np
import pytest

import spirula as sp
from tests.frontends.llvm.programs import opencl


def test_local_arguments_of_growing_sizes(device):
    """Past four sizes the launcher compiles a variant that takes any."""
    module = sp.load(opencl("""
    kernel void k(local char *flags, global int *out, local int *values, int n) {
        for (int i = get_local_id(0); i < n; i += get_local_size(0))
            flags[i] = i % 2, values[i] = i;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = get_local_id(0); i < n; i += get_local_size(0))
            atomic_add(out, flags[n - 1 - i] * values[n - 1 - i]);
    }"""))  # fmt: skip
    for count in (3, 20, 70, 300, 700, 1500, 2):
        out = np.zeros(1, np.int32)
        module["k"](sp.Local(count), out, sp.Local(4 * count), count, grid=8, group=8)
        assert out[0] == sum(range(1, count, 2))


@pytest.mark.parametrize("grid", [(4,), (4, 1), (2, 3, 2)])
def test_the_positions_of_an_opencl_launch(device, grid):
    source = """
    __attribute__((noinline)) int rank() { return get_work_dim(); }
    kernel void k(global int *out) {
        out[get_global_linear_id()] =
            rank() + get_global_offset(1)
            + 10 * get_global_size(rank());
    }"""
    out = np.zeros(np.prod(grid), np.int32)
    sp.load(opencl(source, "-cl-std=CL2.0"))["k"](out, grid=grid)
    assert set(out) == {len(grid) + 10}


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_printf(device, level, capsys):
    source = r"""kernel void k(int n, float4 v) {
        printf("%5d|%-4s|%#x|%hhu|%lu|%c|100%%\n",
               -n, n > 1 ? "%d" : "no", 255, (uchar)n, -1l, 'A');
        printf("%.1v4hlf {%e}", v, v.y);
    }"""
    sp.load(opencl(source, level))["k"](300, np.array([1, 2.5, -3, 4], np.float32), grid=1)
    expected = f" -300|%d  |0xff|44|{2**64 - 1}|A|100%\n1.0,2.5,-3.0,4.0 {{2.500000e+00}}"
    assert capsys.readouterr().out == expected


def test_a_kernel_may_call_another(device):
    source = """
    __attribute__((noinline)) kernel void inner(global int *x) { *x += 1; }
    kernel void outer(global int *x) { inner(x); inner(x); }"""
    module, x = sp.load(opencl(source, clang=("clang-15",))), np.zeros(1, np.int32)
    module.compile("opencl")
    module["outer"](x, grid=1)
    module["inner"](x, grid=1)
    assert x[0] == 3


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("int f(int n) { return n < 2 ? n : f(n - 1) + f(n - 2); }"
         "kernel void k(global int *x) { *x = f(*x); }", "f is recursive"),
        ("int f(int n) { return n; }", "has no kernel"),
        ('kernel void k(constant char *s) { printf("%s!", s); }', "must be literals"),
    ],
)  # fmt: skip
def test_what_only_opencl_takes(source, message):
    module = sp.load(opencl(source))
    module.compile("opencl")
    with pytest.raises(sp.CompileError, match=message):
        module.compile("vulkan")

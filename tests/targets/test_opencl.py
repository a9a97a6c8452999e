"""Kernel SPIR-V, judged by Khronos's translator and run on PoCL."""

import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest

import spirula as sp
from scripts import tools
from spirula import spirv
from tests.backends.spirv.support import opencl_c
from tests.targets.pocl import run_on_array, run_python_kernel

os.environ.setdefault("OCL_ICD_VENDORS", str(tools.OPENCL / "etc/OpenCL/vendors"))


@pytest.fixture(scope="module")
def pocl():
    """Calls a function of `tests.targets.pocl` in a process of its own.

    PoCL crashes as it starts if lavapipe's LLVM, which is another version, is already loaded.
    """
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        yield lambda function, *arguments: pool.submit(function, *arguments).result()


def read_back(code, folder):
    """The LLVM IR that Khronos's translator makes of a module."""
    strings = "--preserve-ocl-kernel-arg-type-metadata-through-string"
    binary = folder / "module.spv"
    binary.write_bytes(code)
    command = [tools.find("llvm-spirv-19"), "-r", strings, binary, "-o", "-"]
    bitcode = subprocess.run(command, capture_output=True)
    assert bitcode.returncode == 0, bitcode.stderr.decode()
    text = subprocess.run(
        [tools.find("llvm-dis-22")], input=bitcode.stdout, capture_output=True, check=True
    )
    return text.stdout.decode()


def version(code):
    return code[6], code[5]


def test_a_plain_kernel_is_spirv_1_0_with_its_triples_addressing():
    source = "kernel void twice(global int *x) { x[get_global_id(0)] *= 2; }"
    for triple, addressing in (("spir", "Physical32"), ("spir64", "Physical64")):
        code = opencl_c(source, f"--target={triple}").compile("opencl")
        assert version(code) == (1, 0)
        assert addressing in spirv.disassemble(code)


def test_khronos_translator_reads_back_what_clang_said(tmp_path):
    source = """
        typedef struct node { global struct node *next; int values[5]; } node;
        node imported(node, char);
        __attribute__((noinline)) int exported(node n) { return imported(n, 1).values[2]; }
        kernel __attribute__((reqd_work_group_size(4, 2, 1), work_group_size_hint(8, 1, 1)))
        void walk(global node *restrict list, volatile global int *total, image2d_t image) {
            const sampler_t nearest = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
            #pragma nounroll
            for (; list; list = list->next) *total += exported(*list);
            int texel = read_imagei(image, nearest, (int2)0).x;
            __builtin_nontemporal_store(texel, (global int *)total);
        }"""
    text = read_back(opencl_c(source, "-cl-kernel-arg-info", "-g").compile("opencl"), tmp_path)
    expected = (
        "declare spir_func void @imported(", "define spir_func i32 @exported(", "sret(", "byval(",
        "signext", "noalias", "noinline", "load volatile", "!nontemporal", "unroll.disable",
        "!{i32 4, i32 2, i32 1}", "!{i32 8, i32 1, i32 1}", "%list, ", "%total, ",
        '!"restrict", !"volatile"', '!"node*"', "read_imagei",
    )  # fmt: skip
    assert [words for words in expected if words not in text] == []


def test_a_library_needs_no_kernel_and_a_half_pointer_no_half_arithmetic():
    code = opencl_c("float first(global half *x) { return vload_half(0, x); }").compile("opencl")
    text = spirv.disassemble(code)
    assert '"first" Export' in text and "Float16Buffer" in text
    assert "OpCapability Float16\n" not in text


def test_function_pointers_are_refused():
    source = """#pragma OPENCL EXTENSION __cl_clang_function_pointers : enable
        int up(int); int down(int);
        kernel void choose(global int *x) {
            int (*volatile f)(int) = *x ? &up : &down;
            *x = f(*x);
        }"""
    with pytest.raises(sp.CompileError, match=r"choose.*function pointers"):
        opencl_c(source).compile("opencl")


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_switches_moves_fills_and_tables_run(pocl, level):
    source = """
        constant int low[] = {5, 6}, high[] = {7, 8};
        constant int *constant rows[] = {low, high + 1};
        kernel void test(global int *x) {
            int i = get_global_id(0), found = 1, own[70];
            __builtin_memset(own, 1, sizeof own);
            own[i] = i;
            __builtin_memmove(own + 1, own, 4 * (i + 1));
            switch (i) { case 0: case 2: case 5: break; case 1: found = *rows[x[7]]; break;
                         default: found = own[i + 1] + own[69]; }
            if (i < 7) x[i] = found;
        }"""
    x = pocl(run_on_array, opencl_c(source, level).compile("opencl"), np.ones(8, np.int32))
    ones = 0x01010101
    assert x.tolist() == [1, 8, 1, ones + 3, ones + 4, 1, ones + 6, 1]


def test_the_example_host():
    script = tools.ROOT / "examples/opencl_host.py"
    result = subprocess.run([sys.executable, script], capture_output=True, text=True)
    assert "agree with NumPy" in result.stdout, result.stderr


@sp.kernel(group=32)
def tally(keys, weights, counts, totals):
    i, lane = sp.global_id(0), sp.local_id(0)
    tile = sp.shared(32, np.float32)
    tile[lane] = weights[i] * (0.5, 2.0)[i % 2]
    sp.barrier()
    counts[keys[i]] += np.uint8(1)
    totals[keys[i]] += tile[31 - lane]


def launch(pocl, *arguments):
    module = tally.module(*arguments, grid=64)
    (entry,) = module.reflect("opencl")["entry_points"]
    return pocl(run_python_kernel, module.compile("opencl"), entry, arguments, (64,))


def test_a_python_kernel_with_shared_memory_and_atomics(pocl):
    keys, weights = np.arange(64) % 3, np.arange(64, dtype=np.float32)
    counts, totals = np.zeros(4, np.uint8), np.zeros(4, np.float32)
    _, _, counts, totals = launch(pocl, keys, weights, counts, totals)
    mirrored = (weights * np.tile([0.5, 2.0], 32)).reshape(2, 32)[:, ::-1].ravel()
    np.testing.assert_array_equal(counts, np.bincount(keys, minlength=4))
    np.testing.assert_array_equal(totals, np.bincount(keys, mirrored, minlength=4))


def test_a_python_kernel_reports_its_fault(pocl):
    keys, weights = np.full(64, 9), np.ones(64, np.float32)
    with pytest.raises(RuntimeError, match=r"IndexError.*9"):
        launch(pocl, keys, weights, np.zeros(4, np.uint8), np.zeros(4, np.float32))

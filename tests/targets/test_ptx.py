"""PTX, judged by NVIDIA's assembler. With `SPIRULA_TEST_DEVICES=cuda` the whole suite runs it."""

import re

import numpy as np
import pytest

import spirula as sp
from spirula.backends.llvm.amdgpu.elf import Object
from spirula.targets.ptx import ARCHITECTURES
from tests.backends.llvm.support import load, on_one_gpu
from tests.passes.test_subgroups import SHADER
from tests.ptx import assemble

EVERYTHING = """
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
typedef struct { char tag; double value; } Record;
constant float weights[] = {0.5f, 0.25f, 4, 8};

kernel void all(global float *x, local int *room, Record record, int8 wide, global half *h) {
    size_t i = get_global_id(0);
    room[get_local_id(0)] = atomic_max((global int *)x, wide.s7) / record.tag;
    barrier(CLK_LOCAL_MEM_FENCE);
    x[i] = native_sin(x[i]) + pow(x[1], weights[i & 3]) + tan(record.value) + room[3] + h[i];
    atomic_fetch_add((global atomic_int *)x, to_global((generic float *)x) != 0);
    printf("%f", x[0]);
}
"""
# The bits of an instruction that name it, and those of the conversions from float to integer.
OPCODE_BITS, CONVERSIONS = 0xFFF, {0x243, 0x305, 0x311}


@sp.kernel
def low_parts(x, bytes_, shorts):
    i = sp.global_id(0)
    bytes_[i] = np.uint8((x[i] * 3).view(np.uint32) & 0xFF)
    shorts[i] = np.uint16((x[i] * 5).view(np.uint32) & 0xFFFF)


def low_arguments():
    x = np.random.default_rng(1).random(50, np.float32)
    return x, np.zeros(50, np.uint8), np.zeros(50, np.uint16)


def test_a_kernel_with_every_kind_of_operation_assembles():
    assemble(load("cl", EVERYTHING).compile("ptx"))


def test_subgroup_operations_assemble():
    assemble(load("comp", SHADER).compile("sm_90"))


# CUDA 13 assembles for no earlier architecture, and has a new name for sm_101.
@pytest.mark.parametrize("number", [n for n in ARCHITECTURES if n >= 75 and n != 101])
def test_each_architecture_assembles(number):
    code = low_parts.module(*low_arguments(), grid=50).compile(f"sm_{number}")
    assert f".target sm_{number}".encode() in code
    assemble(code)


def test_the_low_part_of_a_float_is_stored_with_no_conversion():
    machine_code = assemble(low_parts.module(*low_arguments(), grid=50).compile("sm_90"))
    (text,) = (s.data for s in Object(machine_code).sections if s.name == ".text.low_parts")
    assert CONVERSIONS.isdisjoint(np.frombuffer(text, np.uint16)[::8] & OPCODE_BITS)


@on_one_gpu
def test_the_low_part_of_a_float_is_its_bits(gpu):
    x, bytes_, shorts = low_arguments()
    low_parts(x, bytes_, shorts, grid=50, device=gpu)
    assert np.array_equal(bytes_, (x * 3).view(np.uint8)[::4])
    assert np.array_equal(shorts, (x * 5).view(np.uint16)[::2])


@pytest.mark.parametrize("name", ["größe", "_", "sqrt"])
def test_any_name_becomes_a_symbol(name):
    text = f'define spir_kernel void @"{name}"() {{\n ret void\n}}'
    program = load("ll", text).build("ptx")
    assemble(program.code)
    assert re.search(rb"\.entry (\w+)", program.code)[1].decode() == program.extra["symbols"][name]


@pytest.mark.parametrize(
    ("source", "target", "problem"),
    [
        ("kernel void k() {}", "sm_91", "unknown target 'sm_91'"),
        ("kernel void k(global int *x) { local int b[13000]; b[x[0]] = 1; x[1] = b[x[2]]; }",
         "ptx", "52,000 bytes of shared memory"),
        ("typedef struct { int a[2000]; } S; kernel void k(S s, global int *x) { *x = s.a[*x]; }",
         "ptx", "PTX allows 4,096"),
    ],
)  # fmt: skip
def test_what_cannot_compile_is_refused_by_name(source, target, problem):
    with pytest.raises(sp.CompileError, match=problem):
        load("cl", source).compile(target)

"""The model itself, on IR that is written here: it must agree with hardware, and catch faults."""

import struct

import numpy as np
import pytest

from spirula.backends.llvm import toolchain
from tests.wave_model import hsa
from tests.wave_model.memory import Fault, GlobalMemory
from tests.wave_model.waves import Program

KERNEL = """
@lds = addrspace(3) global [128 x i32] undef
define amdgpu_kernel void @k(ptr addrspace(1) %out) {{
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  {body}
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %result, ptr addrspace(1) %place
  ret void
}}"""
EXCHANGE = """
  %own = getelementptr i32, ptr addrspace(3) @lds, i32 %id
  store i32 %id, ptr addrspace(3) %own
  {barrier}
  %partner = xor i32 %id, 64
  %theirs = getelementptr i32, ptr addrspace(3) @lds, i32 %partner
  %result = load i32, ptr addrspace(3) %theirs"""
BARRIER = "call void @llvm.amdgcn.s.barrier()"


def run(body, items=64, width=32, generation=11):
    memory = GlobalMemory(1 << 20)
    with toolchain.parse(KERNEL.format(body=body)) as module:
        program = Program(str(module), memory, generation)
    out = memory.reserve(4 * items)
    hsa.launch(program, "k", struct.pack("<Q", out), (items, 1, 1), (items, 1, 1), width)
    return memory.bytes_at(out, 4 * items).view(np.uint32).tolist()


def test_a_barrier_orders_the_waves_of_a_group():
    assert run(EXCHANGE.format(barrier=BARRIER), 128) == [n ^ 64 for n in range(128)]


def test_a_missing_barrier_reads_garbage():
    assert 0xCDCDCDCD in run(EXCHANGE.format(barrier=""), 128)


def test_lanes_leave_a_loop_with_their_own_values_and_meet_after_it():
    body = """
  br label %loop
loop:
  %turn = phi i32 [0, %entry], [%next, %loop]
  %inside = call i32 @llvm.amdgcn.ballot.i32(i1 true)
  %next = add i32 %turn, 1
  %again = icmp ult i32 %turn, %id
  br i1 %again, label %loop, label %done
done:
  %after = call i32 @llvm.amdgcn.ballot.i32(i1 true)
  %result = xor i32 %inside, %after"""
    assert run(body, 32) == [(1 << lane) - 1 for lane in range(32)]


@pytest.mark.parametrize(("generation", "sources"), [(9, [40] * 64), (10, [8] * 32 + [40] * 32)])
def test_rdna_permutes_only_within_half_a_wave64(generation, sources):
    body = "%result = call i32 @llvm.amdgcn.ds.bpermute(i32 160, i32 %id)"
    assert run(body, 64, 64, generation) == sources


def test_atomics_serve_every_lane_once():
    body = """
  %counter = getelementptr i32, ptr addrspace(1) %out, i32 63
  %result = atomicrmw add ptr addrspace(1) %counter, i32 2 monotonic"""
    assert sorted(run(body, 32)) == list(range(0, 64, 2))


@pytest.mark.parametrize(
    ("pointer", "problem"),
    [
        ("ptr addrspace(1) null", "outside"),
        ("ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @lds, i32 512)", "outside"),
        ("ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @lds, i32 2)", "not aligned"),
    ],
)
def test_a_wild_access_is_a_fault(pointer, problem):
    with pytest.raises(Fault, match=problem):
        run(f"%result = load i32, {pointer}, align 4")


def test_an_unknown_intrinsic_is_not_passed_over():
    with pytest.raises(NotImplementedError, match="getreg"):
        run("%result = call i32 @llvm.amdgcn.s.getreg(i32 1)")

"""NVIDIA's conventions: kernels, special registers, barriers, warp operations, approximations."""

from __future__ import annotations

import re

from spirula import ir
from spirula.backends.llvm import memory
from spirula.backends.llvm.abi import Rule
from spirula.backends.llvm.gpu import AXES, GpuABI, checked_cast, is_beyond_group, is_subgroup
from spirula.backends.llvm.writer import Writer
from spirula.ir import cl, lanes, op
from spirula.spirv.tables.enums import BuiltIn, Scope, StorageClass

WARP = 32

APPROXIMATIONS = {
    cl.native_exp2: "ex2.approx.ftz.f32",
    cl.native_log2: "lg2.approx.ftz.f",
    cl.native_rsqrt: "rsqrt.approx.ftz.f",
    cl.native_recip: "rcp.approx.ftz.f",
    cl.native_sqrt: "sqrt.approx.ftz.f",
    cl.native_sin: "sin.approx.ftz.f",
    cl.native_cos: "cos.approx.ftz.f",
}
_REGISTERS = {
    BuiltIn.LocalInvocationId: "tid.{}",
    BuiltIn.WorkgroupId: "ctaid.{}",
    BuiltIn.WorkgroupSize: "ntid.{}",
    BuiltIn.NumWorkgroups: "nctaid.{}",
    BuiltIn.SubgroupLocalInvocationId: "laneid",
}
_SPACE_TESTS = {
    StorageClass.CrossWorkgroup: "global",
    StorageClass.Workgroup: "shared",
    StorageClass.Function: "local",
}
_STORE = re.compile(rb"^\tst\.\S*\D(8|16|32) \t\[[^]]*\], (.*);$", re.MULTILINE)
_REGISTER_BITS = {b"rs": 16, b"r": 32, b"rd": 64}
_LAST_LANE = "i32", str(WARP - 1)


def _builtin(writer: Writer, it: ir.Instruction) -> str | None:
    kind, axis = it.immediates
    if kind == BuiltIn.WorkDim:
        return str(len(AXES))  # CUDA's grids have no rank.
    if kind not in _REGISTERS:
        return writer.abi.unknown(writer, it)
    return writer.call("llvm.nvvm.read.ptx.sreg." + _REGISTERS[kind].format(AXES[axis]), "i32")


def _active(writer: Writer, it: ir.Instruction) -> str:
    # Lanes of a warp need not meet again by themselves. A vote makes them, where all will come.
    if it.immediates[0]:
        return writer.call("llvm.nvvm.vote.ballot.sync", "i32", ("i32", "-1"), ("i1", "true"))
    return writer.call("llvm.nvvm.activemask", "i32")


def _ballot(writer: Writer, it: ir.Instruction) -> str:
    return writer.call("llvm.nvvm.vote.ballot.sync", "i32", *map(writer.pair, it.operands))


def _shuffle(writer: Writer, it: ir.Instruction) -> str:
    operands = map(writer.pair, it.operands)
    return writer.call("llvm.nvvm.shfl.sync.idx.i32", "i32", *operands, _LAST_LANE)


def _butterfly(writer: Writer, it: ir.Instruction) -> str:
    operands = *map(writer.pair, it.operands), ("i32", str(it.immediates[0]))
    return writer.call("llvm.nvvm.shfl.sync.bfly.i32", "i32", *operands, _LAST_LANE)


def _barrier(writer: Writer, it: ir.Instruction) -> None:
    execution, scope, semantics = it.operands
    if is_beyond_group(scope):
        writer.apply(op.MemoryBarrier, ir.void, scope, semantics)
    if is_subgroup(execution):
        writer.call("llvm.nvvm.bar.warp.sync", "void", ("i32", "-1"))
    else:
        writer.call("llvm.nvvm.barrier.cta.sync.aligned.all", "void", ("i32", "0"))


def _atomic_update(writer: Writer, it: ir.Instruction) -> str:
    """LLVM drops the ordering of an `atomicrmw` on this target, so fences supply it."""
    scope, order = it.operands[1], memory.ordering(it.operands[2])
    if order not in ("monotonic", "acquire"):
        memory.fence(writer, scope, "seq_cst" if order == "seq_cst" else "acq_rel")
    old = memory.atomic_update(writer, it)
    if order not in ("monotonic", "release"):
        memory.fence(writer, scope, "acq_rel")
    return old


def _approximation(name: str) -> Rule:
    return lambda writer, it: writer.call(f"llvm.nvvm.{name}", "float", writer.pair(it.operands[0]))


def repair_narrow_stores(code: bytes) -> bytes:
    """Passes each register that is wider than its store through an unsigned one.

    LLVM gives floats untyped registers. Where one is stored in part, as the low byte of a float
    is, NVIDIA's assembler (CUDA 13.0) converts its value to an integer instead.
    """

    def repair(store: re.Match[bytes]) -> bytes:
        moves: list[bytes] = []

        def retype(register: re.Match[bytes]) -> bytes:
            bits, name = _REGISTER_BITS[register[1]], b"%%part%d" % len(moves)
            if bits <= int(store[1]):
                return register[0]
            moves.append(b".reg .u%d %s; mov.b%d %s, %s; " % (bits, name, bits, name, register[0]))
            return name

        values = re.sub(rb"%(r[sd]?)\d+", retype, store[2])
        head = store[0][1 : store.start(2) - store.start()]
        return b"\t{ %s%s%s; }" % (b"".join(moves), head, values) if moves else store[0]

    return _STORE.sub(repair, code)


class PtxABI(GpuABI):
    name = "PTX"
    triple = "nvptx64-nvidia-cuda"
    kernel_convention = "ptx_kernel"
    spaces = {
        StorageClass.CrossWorkgroup: 1,
        StorageClass.UniformConstant: 1,  # Constant pointers are arguments, so they are global.
        StorageClass.Workgroup: 3,
    }
    scopes = {
        **dict.fromkeys((Scope.Device, Scope.QueueFamily), "device"),
        **dict.fromkeys((Scope.Workgroup, Scope.Subgroup, Scope.Invocation), "block"),
    }
    rules = {
        op.BuiltIn: _builtin,
        op.ControlBarrier: _barrier,
        op.GenericCastToPtrExplicit: checked_cast,
        **dict.fromkeys(memory.UPDATES, _atomic_update),
        lanes.ACTIVE: _active,
        lanes.BALLOT: _ballot,
        lanes.SHUFFLE: _shuffle,
        lanes.READ: _shuffle,
        lanes.BUTTERFLY: _butterfly,
        **{opcode: _approximation(name) for opcode, name in APPROXIMATIONS.items()},
    }

    def attributes(self, writer: Writer, function: ir.Function) -> str:
        group = function.entry and (function.entry.group or self.group)
        shape = f' "nvvm.reqntid"="{",".join(map(str, group))}"' if group else ""
        return f"convergent nounwind{shape}"

    def is_in_space(self, writer: Writer, pointer: ir.Value, space: int) -> str:
        return writer.call(f"llvm.nvvm.isspacep.{_SPACE_TESTS[space]}", "i1", writer.pair(pointer))

"""NVPTX's and AMDGPU's intrinsics, and the functions of their maths libraries."""

from __future__ import annotations

import re

from spirula import ir
from spirula.errors import CompileError
from spirula.frontends.llvm import bits, memory, positions, types
from spirula.frontends.llvm.builtins import atomics, maths
from spirula.frontends.llvm.builtins.call import Call, Family
from spirula.frontends.llvm.builtins.groups import SUBGROUP
from spirula.frontends.llvm.builtins.intrinsics import TYPES
from spirula.frontends.llvm.builtins.work_items import POSITIONS
from spirula.frontends.llvm.memory import word
from spirula.ir import cl, op
from spirula.spirv.tables.enums import BuiltIn, GroupOperation, MemorySemantics, Scope

family = Family()

_REGISTERS = {
    "tid": BuiltIn.LocalInvocationId, "ntid": BuiltIn.WorkgroupSize, "ctaid": BuiltIn.WorkgroupId,
    "nctaid": BuiltIn.NumWorkgroups, "workitem.id": BuiltIn.LocalInvocationId,
    "workgroup.id": BuiltIn.WorkgroupId,
}  # fmt: skip
_FENCES = {"cta": Scope.Workgroup, "gl": Scope.Device, "sys": Scope.Device}
_FULL_FENCE = word(MemorySemantics.AcquireRelease | memory.ALL_MEMORY)
_INSTRUCTIONS = {
    "ex2": cl.exp2, "lg2": cl.log2, "sin": cl.sin, "cos": cl.cos, "tanh": cl.tanh, "sqrt": cl.sqrt,
    "rsqrt": cl.rsqrt, "rsq": cl.rsqrt, "exp2": cl.exp2, "log": cl.log2, "fma": cl.fma,
    "fabs": cl.fabs, "fmin": cl.fmin, "fmax": cl.fmax, "floor": cl.floor, "ceil": cl.ceil,
    "trunc": cl.trunc, "round": cl.rint, "div": op.FDiv, "add": op.FAdd, "mul": op.FMul,
}  # fmt: skip
_LIBRARY = {name: code for name, code in maths.OPCODES.items() if code < cl.fclamp} | {
    "nearbyint": cl.rint, "scalbn": cl.ldexp, "powi": cl.pown, "fdivide": op.FDiv, "abs": cl.s_abs,
    "llabs": cl.s_abs, "min": cl.s_min, "max": cl.s_max, "umin": cl.u_min, "umax": cl.u_max,
    "mulhi": cl.s_mul_hi, "umulhi": cl.u_mul_hi, "mul64hi": cl.s_mul_hi, "umul64hi": cl.u_mul_hi,
    "mul24": cl.s_mul24, "umul24": cl.u_mul24, "clz": cl.clz, "popc": op.BitCount,
    "brev": op.BitReverse,
}  # fmt: skip
del _LIBRARY["sincos"], _LIBRARY["nan"]
# Where AMDGPU's argument blocks hold three sizes: the offset, their type and what they are.
_BLOCKS: dict[str, tuple[tuple[int, ir.Type, int | None], ...]] = {
    "dispatch": ((4, ir.i16, BuiltIn.WorkgroupSize), (12, ir.i32, BuiltIn.GlobalSize)),
    "implicitarg": (
        (0, ir.i32, BuiltIn.NumWorkgroups),
        (12, ir.i16, BuiltIn.WorkgroupSize),
        (18, ir.i16, None),  # What is left over for a last, smaller group.
        (40, ir.i64, BuiltIn.GlobalOffset),
    ),
}
_BLOCK_BYTES = 64
_WARP = 32
_CONVERSION = re.compile(rb"%(?:%|[-+ #0-9.]*(l*|z|h*)([a-zA-Z]))")


def _read(call: Call, kind: int, axis: int = 0, type: ir.Type = ir.i32) -> ir.Value:
    return positions.position(call.builder, kind, axis, type, call.platform.size_type)


@family(r"llvm\.(?:nvvm\.read\.ptx\.sreg|amdgcn)\.([\w.]+)\.([xyz])", _REGISTERS)
def _register(call: Call) -> ir.Value:
    return call.position(_REGISTERS[call.words[0]], "xyz".index(call.words[1]))


@family(r"__ockl_get_(\w+)", POSITIONS)
def _work_item(call: Call) -> ir.Value:
    return call.position(POSITIONS[call.words[0]], *call.arguments[:1])


@family(r"llvm\.nvvm\.read\.ptx\.sreg\.laneid")
def _lane(call: Call) -> ir.Value:
    return call.position(BuiltIn.SubgroupLocalInvocationId)


@family(r"llvm\.nvvm\.read\.ptx\.sreg\.warpsize|llvm\.amdgcn\.wavefrontsize")
def _warp_size(call: Call) -> ir.Value:
    return call.position(BuiltIn.SubgroupSize)


@family(r"llvm\.amdgcn\.(dispatch|implicitarg)\.ptr")
def _argument_block(call: Call) -> ir.Value:
    builder, type = call.builder, ir.Array(ir.i16, _BLOCK_BYTES // 2)
    block = builder.variable(type, 8, call.platform.pointer(types.FUNCTION))
    for offset, size_type, kind in _BLOCKS[call.words[0]]:
        for axis in range(3):
            place = builder.ptr_add(block, offset + axis * size_type.size)
            builder.store(place, _read(call, kind, axis, size_type) if kind else ir.zero(size_type))
    return call.generic(block)


@family(r"llvm\.nvvm\.barrier\.cta\.sync(?:\.aligned)?\.all|llvm\.amdgcn\.s\.barrier")
def _barrier(call: Call) -> ir.Value:
    return call.builder.barrier()


@family(r"llvm\.nvvm\.barrier\.cta\.red\.(popc|and|or)(?:\.aligned)?\.all")
def _barrier_vote(call: Call) -> ir.Value:
    builder, group, vote = call.builder, word(Scope.Workgroup), call.condition(-1)
    builder.barrier()
    if call.words[0] != "popc":
        return call.emit(op.GroupAll if call.words[0] == "and" else op.GroupAny, group, vote)
    count = bits.from_bool(builder, vote, ir.i32)
    return call.emit(op.GroupIAdd, group, count, immediates=(GroupOperation.Reduce,))


@family(r"llvm\.nvvm\.bar\.warp\.sync|llvm\.amdgcn\.wave\.barrier")
def _warp_barrier(call: Call) -> ir.Value:
    return call.emit(op.ControlBarrier, SUBGROUP, SUBGROUP, _FULL_FENCE)


@family(r"llvm\.nvvm\.membar\.(\w+)", _FENCES)
def _fence(call: Call) -> ir.Value:
    return call.emit(op.MemoryBarrier, word(_FENCES[call.words[0]]), _FULL_FENCE)


@family(r"llvm\.amdgcn\.(?:s\.waitcnt|s\.sleep|s\.setprio|sched\.barrier)|llvm\.nvvm\.nanosleep")
def _hint(call: Call) -> None:
    return None


@family(r"llvm\.nvvm\.exit|llvm\.amdgcn\.endpgm|__assertfail")
def _exit(call: Call) -> None:
    call.stop()


def _needs_warps(call: Call, size: int) -> None:
    call.calls.subgroup_size = size


@family(r"llvm\.nvvm\.shfl(?:\.sync)?\.(idx|up|down|bfly)\.[if]32")
def _shuffle(call: Call) -> ir.Value:
    """`control` holds a limit, and above it a mask of the bits that name a segment of the warp."""
    builder, mode, (value, amount, control) = call.builder, call.words[0], call.arguments[-3:]
    _needs_warps(call, _WARP)

    def in_warp(number: ir.Value) -> ir.Value:
        return builder.binary(op.BitwiseAnd, number, _WARP - 1)

    def in_segment(number: ir.Value) -> ir.Value:
        offset = builder.binary(op.BitwiseAnd, in_warp(number), builder.unary(op.Not, segment))
        return builder.binary(op.BitwiseOr, builder.binary(op.BitwiseAnd, lane, segment), offset)

    lane = _read(call, BuiltIn.SubgroupLocalInvocationId)
    segment = in_warp(builder.binary(op.ShiftRightLogical, control, 8))
    moves = {"up": op.ISub, "down": op.IAdd, "bfly": op.BitwiseXor}
    source = (
        builder.binary(moves[mode], lane, in_warp(amount)) if mode in moves else in_segment(amount)
    )
    test = op.SGreaterThanEqual if mode == "up" else op.SLessThanEqual
    source = builder.select(builder.compare(test, source, in_segment(control)), source, lane)
    return call.emit(op.GroupNonUniformShuffle, SUBGROUP, value, source)


@family(r"llvm\.nvvm\.vote\.(all|any|uni)(?:\.sync)?")
def _vote(call: Call) -> ir.Value:
    _needs_warps(call, _WARP)
    opcodes = {"all": op.GroupNonUniformAll, "any": op.GroupNonUniformAny}
    opcode = opcodes.get(call.words[0], op.GroupNonUniformAllEqual)
    return call.emit(opcode, SUBGROUP, call.arguments[-1])


@family(rf"llvm\.nvvm\.(?:vote\.ballot(?:\.sync)?|activemask)|llvm\.amdgcn\.ballot{TYPES}")
def _ballot(call: Call) -> ir.Value:
    if "nvvm" in call.name:
        _needs_warps(call, _WARP)
    builder, vote = call.builder, [ir.true, *call.arguments][-1]
    words = call.emit(op.GroupNonUniformBallot, SUBGROUP, vote, type=ir.Vector(ir.i32, 4))
    used = bits.lanes_of(builder, words)[: call.result.size // 4]
    return builder.bitcast(bits.from_lanes(builder, used), call.result)


@family(rf"llvm\.amdgcn\.read(first)?lane{TYPES}")
def _read_lane(call: Call) -> ir.Value:
    opcode = op.GroupNonUniformBroadcastFirst if call.words[0] else op.GroupNonUniformShuffle
    return call.emit(opcode, SUBGROUP, *call.arguments)


@family(r"llvm\.amdgcn\.mbcnt\.(lo|hi)")
def _count_lower_lanes(call: Call) -> ir.Value:
    builder, (mask, start) = call.builder, call.arguments
    lower = _read(call, BuiltIn.SubgroupLtMask, call.words[0] == "hi")
    count = builder.unary(op.BitCount, builder.binary(op.BitwiseAnd, mask, lower))
    return builder.binary(op.IAdd, start, count)


@family(rf"llvm\.nvvm\.atomic\.(add|exch|max|min|and|or|xor|cas)\.gen\.([if])\.(?:cta|sys){TYPES}")
def _scoped_atomic(call: Call) -> ir.Value:
    builder, (name, kind), control = call.builder, call.words, atomics.relaxed(call)
    if name == "cas":
        _, expected, new = call.arguments
        opcode, control = op.AtomicCompareExchange, (*control, word(0))
        return memory.atomic(builder, opcode, call.result, control, new, expected)
    name = "xchg" if name == "exch" else f"f{name}" if kind == "f" else name
    return memory.update(builder, name, control, call.arguments[1])


@family(rf"llvm\.nvvm\.ldu\.global{TYPES}")
def _load_uniform(call: Call) -> ir.Value:
    return call.builder.load(call.result, call.arguments[0], call.literal(1))


@family(r"llvm\.nvvm\.(\w+)(?:\.rn|\.approx|\.full|\.ftz)*(?:\.[fd]|\.f\d+)?", _INSTRUCTIONS)
@family(r"llvm\.amdgcn\.(sqrt|rsq|exp2|log)\.f\d+")
def _instruction(call: Call) -> ir.Value:
    made = call.emit(_INSTRUCTIONS[call.words[0]], *call.arguments)
    made.flags = ir.FAST if "approx" in call.name else ir.EXACT
    return made


@family(r"llvm\.(?:nvvm\.rcp(?:\.rn|\.approx|\.ftz)*\.[fd]|amdgcn\.rcp\.f\d+)")
def _reciprocal(call: Call) -> ir.Value:
    return call.emit(op.FDiv, ir.constant(call.result, 1), *call.arguments)


@family(r"llvm\.nvvm\.mulhi\.(u?)(?:s|i|ll)")
def _high_product(call: Call) -> ir.Value:
    return call.emit(cl.u_mul_hi if call.words[0] else cl.s_mul_hi, *call.arguments)


@family(r"__nv_(?:fast_)?(\w+)", _LIBRARY)
@family(r"__nv_(?:fast_)?(\w+)f", _LIBRARY)
@family(r"__ocml_(\w+)_f\d+", _LIBRARY)
def _library(call: Call) -> ir.Value:
    made = call.emit(_LIBRARY[call.words[0]], *call.arguments)
    made.flags |= ir.FAST * ("fast" in call.name)
    return made


@family(r"__nv_(?:fast_)?sincosf?")
def _sine_and_cosine(call: Call) -> None:
    angle, *places = call.arguments
    for opcode, place in zip((cl.sin, cl.cos), places, strict=True):
        call.builder.store(place, call.builder.unary(opcode, angle))


@family(r"__(?:nv|ocml)_(isnan|isinf|isfinite|finite|signbit)(?:[fd]|_f\d+)?")
def _classify(call: Call) -> ir.Value:
    opcode = maths.CLASSES.get(call.words[0], op.IsFinite)
    return call.truth(call.emit(opcode, *call.arguments, type=ir.boolean))


@family(r"__nv_(?:float|double|u?int|longlong)_as_\w+")
def _reinterpret(call: Call) -> ir.Value:
    return call.builder.bitcast(call.arguments[0], call.result)


@family(r"vprintf")
def _print(call: Call) -> ir.Value:
    """The values lie aligned in a buffer, and only the format has their types."""
    builder, (format, buffer) = call.builder, call.arguments
    source = format
    while isinstance(source, ir.Instruction) and source.opcode == op.PtrCastToGeneric:
        source = source.operands[0]
    if not isinstance(source, ir.Global) or not isinstance(source.initializer, ir.Composite):
        raise CompileError("the format of printf must be a string literal")
    text = bytes(part.bits for part in source.initializer.parts if isinstance(part, ir.Constant))
    values, offset = [], 0
    for size, letter in _CONVERSION.findall(text):
        if letter:
            type: ir.Type = ir.i64 if size[:1] in (b"l", b"z") else ir.i32
            type = ir.f64 if letter in b"aAeEfFgG" else format.type if letter in b"sp" else type
            offset += -offset % type.size
            values.append(builder.load(type, builder.ptr_add(buffer, offset)))
            offset += type.size
    return call.emit(cl.printf, source, *values)

"""The `llvm.spv.*` intrinsics of modules for Vulkan, as HLSL and D compilers write them."""

from __future__ import annotations

from functools import reduce

from spirula import ir
from spirula.errors import CompileError
from spirula.frontends.llvm import bits, resources, types
from spirula.frontends.llvm.builtins.call import Call, Family
from spirula.frontends.llvm.builtins.groups import SUBGROUP
from spirula.frontends.llvm.builtins.intrinsics import TYPES
from spirula.frontends.llvm.builtins.vectors import SPACES
from spirula.ir import cl, glsl, op
from spirula.spirv.tables.enums import BuiltIn, Dim, GroupOperation

family = Family()

_POSITIONS = {
    "thread.id": BuiltIn.GlobalInvocationId, "thread.id.in.group": BuiltIn.LocalInvocationId,
    "group.id": BuiltIn.WorkgroupId, "flattened.thread.id.in.group": BuiltIn.LocalInvocationIndex,
    "workgroup.size": BuiltIn.WorkgroupSize, "num.workgroups": BuiltIn.NumWorkgroups,
    "global.size": BuiltIn.GlobalSize, "global.offset": BuiltIn.GlobalOffset,
    "subgroup.size": BuiltIn.SubgroupSize, "wave.get.lane.count": BuiltIn.SubgroupSize,
    "subgroup.max.size": BuiltIn.SubgroupMaxSize, "num.subgroups": BuiltIn.NumSubgroups,
    "subgroup.id": BuiltIn.SubgroupId,
    "subgroup.local.invocation.id": BuiltIn.SubgroupLocalInvocationId,
}  # fmt: skip
_OPERATIONS = {
    "cross": cl.cross, "degrees": cl.degrees, "radians": cl.radians, "distance": cl.distance,
    "length": cl.length, "normalize": cl.normalize, "lerp": cl.mix, "rsqrt": cl.rsqrt,
    "nclamp": cl.fclamp, "sclamp": cl.s_clamp, "uclamp": cl.u_clamp, "step": cl.step,
    "smoothstep": cl.smoothstep, "fdot": op.Dot, "isinf": op.IsInf, "isnan": op.IsNan,
}  # fmt: skip
_WAVES = {
    "all": op.GroupNonUniformAll, "any": op.GroupNonUniformAny, "ballot": op.GroupNonUniformBallot,
    "is.first.lane": op.GroupNonUniformElect, "readlane": op.GroupNonUniformShuffle,
}  # fmt: skip
_REDUCTIONS = {
    "sum": (op.GroupNonUniformIAdd, op.GroupNonUniformFAdd),
    "min": (op.GroupNonUniformSMin, op.GroupNonUniformFMin),
    "max": (op.GroupNonUniformSMax, op.GroupNonUniformFMax),
    "umin": (op.GroupNonUniformUMin,), "umax": (op.GroupNonUniformUMax,),
}  # fmt: skip
_REDUCE = (GroupOperation.Reduce,)


@family(r"llvm\.spv\.([a-z.]+?)(?:\.i\d+)?", _POSITIONS)
def _position(call: Call) -> ir.Value:
    return call.position(_POSITIONS[call.words[0]], *call.arguments)


@family(r"__hlsl_wave_get_lane_index")
def _lane(call: Call) -> ir.Value:
    return call.position(BuiltIn.SubgroupLocalInvocationId)


@family(r"llvm\.spv\.group\.memory\.barrier\.with\.group\.sync")
def _barrier(call: Call) -> ir.Value:
    return call.builder.barrier()


@family(rf"llvm\.spv\.(?:loop\.merge|selection\.merge|assume){TYPES}")
def _hint(call: Call) -> None:
    return None


@family(rf"llvm\.spv\.generic\.cast\.to\.ptr\.explicit{TYPES}")
def _to_space(call: Call) -> ir.Value:
    space = next(s for s in SPACES.values() if call.platform.pointer(s) is call.result)
    return call.emit(op.GenericCastToPtrExplicit, *call.arguments, immediates=(space,))


@family(rf"llvm\.spv\.(\w+){TYPES}", _OPERATIONS)
def _operation(call: Call) -> ir.Value:
    return call.emit(_OPERATIONS[call.words[0]], *call.arguments)


@family(rf"llvm\.spv\.(reflect|refract|faceforward|unpackhalf2x16){TYPES}")
def _graphics(call: Call) -> ir.Value:
    opcode = next(code for name, code in vars(glsl).items() if name.lower() == call.words[0])
    return call.emit(opcode, *call.arguments)


@family(rf"llvm\.spv\.saturate{TYPES}")
def _saturate(call: Call) -> ir.Value:
    return call.emit(cl.fclamp, *call.arguments, ir.zero(call.result), ir.splat(call.result, 1))


@family(rf"llvm\.spv\.frac{TYPES}")
def _fraction(call: Call) -> ir.Value:
    return call.emit(op.FSub, *call.arguments, call.emit(cl.floor, *call.arguments))


@family(rf"llvm\.spv\.sign{TYPES}")
def _sign(call: Call) -> ir.Value:
    builder, (value,) = call.builder, call.arguments
    tests = (
        (op.FOrdGreaterThan, op.FOrdLessThan)
        if call.is_float()
        else (op.SGreaterThan, op.SLessThan)
    )
    above, below = (
        bits.from_bool(builder, builder.compare(test, value, 0), call.result) for test in tests
    )
    return builder.binary(op.ISub, above, below)


def _combine(call: Call, opcode: int, values: list[ir.Value]) -> ir.Value:
    return reduce(lambda left, right: call.emit(opcode, left, right), values)


@family(rf"llvm\.spv\.(all|any){TYPES}")
def _any_or_all(call: Call) -> ir.Value:
    builder = call.builder
    tests = (
        builder.compare(op.FUnordNotEqual, call.arguments[0], 0)
        if call.is_float()
        else call.condition(0)
    )
    opcode = op.LogicalAnd if call.words[0] == "all" else op.LogicalOr
    return _combine(call, opcode, bits.lanes_of(builder, tests))


@family(rf"llvm\.spv\.[su]dot{TYPES}")
def _integer_dot(call: Call) -> ir.Value:
    products = call.emit(op.IMul, *call.arguments, type=call.arguments[0].type)
    return _combine(call, op.IAdd, bits.lanes_of(call.builder, products))


@family(r"llvm\.spv\.dot4add\.([iu])8packed")
def _packed_dot(call: Call) -> ir.Value:
    builder, (total, *words), signed = call.builder, call.arguments, call.words[0] == "i"
    bytes_ = (builder.bitcast(word, ir.Vector(ir.i8, 4)) for word in words)
    left, right = (builder.resize(vector, ir.Vector(ir.i32, 4), signed) for vector in bytes_)
    products = builder.binary(op.IMul, left, right)
    return _combine(call, op.IAdd, [total, *bits.lanes_of(builder, products)])


@family(rf"llvm\.spv\.firstbit(low|uhigh|shigh){TYPES}")
def _first_bit(call: Call) -> ir.Value:
    builder, (value,) = call.builder, call.arguments
    top = types.bit_width(value.type) - 1
    if call.words[0] == "shigh":
        value = builder.binary(
            op.BitwiseXor, value, builder.binary(op.ShiftRightArithmetic, value, top)
        )
    elif call.words[0] == "low":
        value = builder.binary(op.BitwiseAnd, value, builder.unary(op.SNegate, value))
    position = builder.binary(op.ISub, ir.splat(value.type, top), builder.unary(cl.clz, value))
    return builder.resize(position, call.result, signed=True)


@family(r"llvm\.spv\.wave\.([a-z.]+?)(?:\.[vif]\d\w*)?", _WAVES)
def _wave(call: Call) -> ir.Value:
    return call.emit(_WAVES[call.words[0]], SUBGROUP, *call.arguments)


@family(rf"llvm\.spv\.wave\.reduce\.(\w+){TYPES}", _REDUCTIONS)
def _reduce(call: Call) -> ir.Value:
    opcode = _REDUCTIONS[call.words[0]][call.is_float()]
    return call.emit(opcode, SUBGROUP, *call.arguments, immediates=_REDUCE)


@family(r"llvm\.spv\.wave\.active\.countbits")
def _count(call: Call) -> ir.Value:
    vote = bits.from_bool(call.builder, call.arguments[0], ir.i32)
    return call.emit(op.GroupNonUniformIAdd, SUBGROUP, vote, immediates=_REDUCE)


@family(rf"llvm\.spv\.resource\.handlefrom(implicit)?binding{TYPES}")
def _bind(call: Call) -> ir.Value:
    if call.literal(2) != 1:
        raise CompileError("arrays of resources are not supported")
    first, second = call.literal(0), call.literal(1)
    # An implicit binding has its place in the source's order, and then its set.
    place = (second, resources.IMPLICIT + first) if call.words[0] else (first, second)
    return call.emit(resources.BINDING, call.arguments[4], immediates=place)


@family(rf"llvm\.spv\.resource\.counterhandlefrom\w+{TYPES}")
def _counter(call: Call) -> ir.Value:
    return ir.zero(call.result)


def _element(call: Call) -> ir.Value:
    type, (handle, index, *_) = call.types[0], call.arguments
    contents = type.contents if isinstance(type, types.Resource) else type
    if isinstance(contents, ir.Struct):
        return call.builder.ptr_add(handle, contents.offset(call.literal(1)))
    if isinstance(contents, ir.Image) and contents.dim == Dim.Buffer:
        stride = contents.texel.size * resources.channels(contents.format)
    elif isinstance(contents, ir.Array):
        stride = contents.offset(1)
    else:
        raise CompileError(f"a resource of {contents} is not supported")
    return call.builder.ptr_add(handle, call.builder.resize(index, ir.i64, signed=False), stride)


family(rf"llvm\.spv\.resource\.getpointer{TYPES}")(_element)


@family(rf"llvm\.spv\.resource\.(load|store)\.typedbuffer{TYPES}")
def _access(call: Call) -> ir.Value:
    if call.words[0] == "load":
        return call.builder.load(call.result, _element(call))
    return call.builder.store(_element(call), call.arguments[2])


@family(rf"llvm\.spv\.resource\.nonuniformindex{TYPES}")
def _non_uniform(call: Call) -> ir.Value:
    return call.arguments[0]

"""`__spirv_*` functions, each of which names a SPIR-V instruction or built-in variable."""

from __future__ import annotations

from spirula import ir
from spirula.errors import CompileError
from spirula.frontends.llvm import arithmetic, bits, positions, types
from spirula.frontends.llvm.builtins import groups, maths, vectors
from spirula.frontends.llvm.builtins.call import Call, Family
from spirula.ir import cl, op
from spirula.spirv import grammar
from spirula.spirv.tables import op as core
from spirula.spirv.tables.enums import BuiltIn, ImageOperands, MemoryAccess

family = Family()

_RESULT = r"(?:__?R(u?)\w+?)?"
_CONVERSIONS = "Convert[FSU]To[FSU]|[FSU]Convert|SatConvert[SU]To[SU]"
_WITH_LITERAL = (
    cl.vloadn, cl.vload_halfn, cl.vloada_halfn, cl.vstore_half_r, cl.vstore_halfn_r,
    cl.vstorea_halfn_r,
)  # fmt: skip
_TESTS = (
    *range(op.Any, op.Unordered + 1), *range(op.IEqual, op.FUnordGreaterThanEqual + 1),
    op.PtrEqual, op.PtrNotEqual,
)  # fmt: skip
_MATRIX_ACCESSES = (op.CooperativeMatrixLoadKHR, op.CooperativeMatrixStoreKHR)
_SHUFFLES = range(op.GroupNonUniformShuffle, op.GroupNonUniformShuffleDown + 1)
_BFLOAT_NAN = 0x7FC0
_TEXEL_ACCESSES = (op.ImageRead, op.ImageWrite, op.ImageSampleExplicitLod)
_SIGNS = ImageOperands.SignExtend | ImageOperands.ZeroExtend
# The IR has its own forms of these, or they are not operations at all.
_STRUCTURAL = (
    *range(op.Phi, op.LifetimeStop + 1), *range(op.FunctionCall + 1), op.Variable, op.CopyMemory,
    *range(op.AccessChain, op.ArrayLength), op.InBoundsPtrAccessChain, op.UntypedAccessChainKHR,
)  # fmt: skip


@family(r"__spirv_BuiltIn(\w+)", vars(BuiltIn))
def _position(call: Call) -> ir.Value:
    return call.position(positions.builtin_named(call.words[0]), *call.arguments[:1])


@family(r"__spirv_(\w+)_([xyz])", vars(BuiltIn))
def _named_axis(call: Call) -> ir.Value:
    return call.position(positions.builtin_named(call.words[0]), "xyz".index(call.words[1]))


@family(rf"__spirv_ocl_(\w+?){_RESULT}(?:_rt[enpz])?", maths.OPCODES)
def _extended(call: Call) -> ir.Value:
    opcode = maths.OPCODES[call.words[0]]
    if opcode in _WITH_LITERAL:
        return call.emit(opcode, *call.arguments[:-1], immediates=(call.literal(-1),))
    if call.type.scalar is types.bfloat and opcode == cl.nan:
        return call.builder.binary(op.BitwiseOr, call.arguments[0], _BFLOAT_NAN)
    if call.type.scalar is types.bfloat:
        return call.maths(opcode)
    made = call.emit(opcode, *call.arguments)
    if opcode == cl.prefetch:
        made.decorations = {"pointee": groups.pointee(call)}
    return made


@family(rf"__spirv_({_CONVERSIONS}){_RESULT}(_sat)?(?:_(rt[enpz]))?")
def _convert(call: Call) -> ir.Value:
    name, _, saturated, rounding = call.words
    return maths.convert(call, getattr(op, name), bool(saturated), rounding)


@family(r"__spirv_GenericCastToPtr(Explicit)?_To(Global|Local|Private)")
def _to_space(call: Call) -> ir.Value:
    pointer = call.generic(call.arguments[0])
    if not call.words[0]:
        return arithmetic.cast_pointer(call.builder, pointer, call.result)
    space = vectors.SPACES[call.words[1].lower()]
    return call.emit(op.GenericCastToPtrExplicit, pointer, immediates=(space,))


@family(r"__spirv_SpecConstant")
def _specialization(call: Call) -> ir.Value:
    number, default = call.literal(0), call.arguments[1]
    if not isinstance(default, ir.Constant):
        raise CompileError("a specialisation constant's default must be a constant")
    default = ir.constant(call.result, default.value)
    return call.calls.specializations.setdefault(
        (number, default), ir.SpecConstant(number, default)
    )


@family(r"__spirv_SpecConstantComposite\w*")
def _composite(call: Call) -> ir.Value:
    return call.builder.construct(call.result, call.arguments)


@family(r"__spirv_(Load|Store)")
def _access(call: Call) -> ir.Value:
    stores = call.words[0] == "Store"
    literals = [call.literal(index) for index in range(1 + stores, len(call.arguments))]
    mask, alignment, *_ = (*literals, 0, 0)
    flags = ir.VOLATILE * bool(mask & MemoryAccess.Volatile)
    flags |= ir.NONTEMPORAL * bool(mask & MemoryAccess.Nontemporal)
    if stores:
        return call.builder.store(call.arguments[0], call.arguments[1], alignment, flags)
    return call.builder.load(call.result, call.arguments[0], alignment, flags)


@family(r"__spirv_Select")
def _select(call: Call) -> ir.Value:
    condition = bits.broadcast(call.builder, call.condition(0), call.result.lanes)
    return call.emit(op.Select, condition, *call.arguments[1:])


@family(r"__spirv_LessOrGreater")
def _less_or_greater(call: Call) -> ir.Value:
    return call.truth(call.builder.compare(op.FOrdNotEqual, *call.arguments), vector_true=1)


@family(r"__spirv_PtrDiff")
def _difference(call: Call) -> ir.Value:
    builder = call.builder
    left, right = (arithmetic.as_number(builder, value, value.type) for value in call.arguments)
    elements = builder.binary(
        op.SDiv, builder.binary(op.ISub, left, right), groups.pointee(call).size
    )
    return builder.resize(elements, call.result, signed=True)


@family(r"__spirv_AbortKHR")
def _abort(call: Call) -> None:
    call.stop()


class _Arguments:
    """Sorts a call's arguments into ids and literals, as the grammar asks for each."""

    def __init__(self, call: Call) -> None:
        self.call = call
        self.operands: list[ir.Value] = []
        self.immediates: list[int] = []

    def has(self, kind: grammar.Kind) -> bool:
        return len(self.operands) + len(self.immediates) < len(self.call.arguments)

    def take(self, kind: grammar.Kind) -> int:
        call, index = self.call, len(self.operands) + len(self.immediates)
        if not kind.is_id:
            self.immediates.append(call.literal(index))
            return self.immediates[-1]
        handle = types.opencl_handle("".join(call.mangled[index : index + 1]))
        self.operands.append(call.handle(index, handle) if handle else call.arguments[index])
        return 0

    def imported(self) -> str:
        raise ValueError("an extended instruction has no set")


@family(rf"__spirv_([A-Z][A-Za-z0-9]*){_RESULT}(?:_read|_write)?", vars(core))
def _instruction(call: Call) -> ir.Value:
    opcode, given = getattr(op, call.words[0]), _Arguments(call)
    if opcode in _STRUCTURAL or types.bfloat in (type.scalar for type in (call.type, *call.types)):
        raise CompileError(f"{call.name} is not supported")
    grammar.read_operands(grammar.core().forms[opcode], given)
    if given.has(grammar.ID):
        raise ValueError("too many arguments")
    operands, immediates, type = given.operands, tuple(given.immediates), call.result
    if opcode in (op.Any, op.All):
        operands = [call.condition(0)]
    if opcode in _MATRIX_ACCESSES and immediates[1:] == (0,):
        immediates = (immediates[0] & ~MemoryAccess.Aligned,)
    if opcode in _SHUFFLES and isinstance(type, ir.Struct):
        return _shuffle_members(call, opcode, *operands)
    if opcode in _TESTS:
        made = call.emit(opcode, *operands, type=type.with_scalar(ir.boolean))
        return call.truth(made, vector_true=1)
    if opcode == op.SampledImage:
        type = call.gives_handle(ir.Opaque(op.TypeSampledImage, operands[0].type))
    if opcode in _TEXEL_ACCESSES:
        immediates = _with_sign(call, immediates, operands[2].type if type is ir.void else type)
    if opcode == op.ImageSampleExplicitLod and type.lanes == 1:
        texel = call.emit(opcode, *operands, immediates=immediates, type=ir.Vector(type, 4))
        return call.builder.extract(texel, 0)
    made = call.emit(opcode, *operands, immediates=immediates, type=type)
    if opcode == op.GroupAsyncCopy:
        made.type, made.decorations = (
            call.gives_handle(types.EVENT),
            {"pointee": groups.pointee(call)},
        )
    return made


def _shuffle_members(
    call: Call, opcode: int, scope: ir.Value, value: ir.Value, lane: ir.Value
) -> ir.Value:
    """SYCL wraps some numbers in structs."""
    if not isinstance(value.type, ir.Struct):
        return call.emit(opcode, scope, value, lane, type=value.type)
    members = (call.builder.extract(value, index) for index in range(len(value.type.members)))
    parts = [_shuffle_members(call, opcode, scope, member, lane) for member in members]
    return call.builder.construct(value.type, parts)


def _with_sign(call: Call, immediates: tuple[int, ...], texel: ir.Type) -> tuple[int, ...]:
    mask = sum(immediates)
    if not isinstance(texel.scalar, ir.Int) or mask & _SIGNS:
        return immediates
    signed = call.is_signed(2) if call.result is ir.void else not call.words[1]
    return (mask | (ImageOperands.SignExtend if signed else ImageOperands.ZeroExtend),)

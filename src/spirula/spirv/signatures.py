"""The types that each instruction's operands and result must have.

A rule sees only types, literals and constant indices, so its verdict can be reused.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from spirula.spirv.definitions import POINTERS, Definitions, Misuse, Type, require
from spirula.spirv.module import Instruction
from spirula.spirv.tables import op
from spirula.spirv.tables.enums import Dim, StorageClass

INT, FLOAT, BOOL = op.TypeInt, op.TypeFloat, op.TypeBool
UNDEFINED_LANE = 0xFFFFFFFF


class Use(NamedTuple):
    """One instruction. `types` has the type of each id operand, or the operand if it is a type."""

    result: Type
    types: Sequence[Type]
    instruction: Instruction
    definitions: Definitions


Rule = Callable[[Use], object]
NOTHING = Type(0, op.TypeVoid, ())


def of(type: Type, kind: int, lanes: int | None = None) -> bool:
    """Whether it is a scalar or vector of that kind."""
    return type.scalar.opcode == kind and lanes in (None, type.lanes)


def alike(kind: int, *types: Type) -> bool:
    """Whether they are of one kind and shape. Integers may differ in sign."""
    return all(of(t, kind, types[0].lanes) and t.width == types[0].width for t in types)


def pointee(type: Type) -> Type | None:
    """What a pointer points to, or None if it is untyped."""
    require(type.opcode in POINTERS, "an operand must be a pointer")
    return type.parts[0] if type.parts else None


def points_to(pointer: Type, type: Type) -> bool:
    return pointee(pointer) in (type, None) and type.opcode not in (op.TypeVoid, op.TypeFunction)


def _uniform(kind: int) -> Rule:
    return lambda use: alike(kind, use.result, *use.types)


def _comparison(kind: int) -> Rule:
    return lambda use: alike(kind, *use.types) and of(use.result, BOOL, use.types[0].lanes)


def _conversion(source: int, target: int) -> Rule:
    return lambda use: of(use.result, target) and of(use.types[0], source, use.result.lanes)


def _shift(use: Use) -> bool:
    return alike(INT, use.result, use.types[0]) and of(use.types[1], INT, use.result.lanes)


def _bit_field(use: Use) -> bool:
    return alike(INT, use.result, *use.types[:-2]) and all(of(t, INT, 1) for t in use.types[-2:])


def _extended(use: Use) -> bool:
    pair = use.result.opcode == op.TypeStruct and use.result.count == 2
    return pair and alike(INT, *use.result.parts, *use.types)


def _select(use: Use) -> bool:
    condition, *choices = use.types
    fits = of(condition, BOOL, 1) or of(condition, BOOL, use.result.lanes)
    return fits and choices == [use.result] * 2


def _bitcast(use: Use) -> bool:
    types = (use.result, use.types[0])
    if any(type.scalar.opcode in POINTERS for type in types):
        return all(type.scalar.opcode in (INT, *POINTERS) for type in types)
    sizes = {type.width * type.lanes for type in types}
    return len(sizes) == 1 and 0 not in sizes


def _dimensions(type: Type, is_row: bool = False) -> tuple[Type, int, int]:
    """The element, rows and columns of a matrix, or of a vector seen as one."""
    if type.opcode == op.TypeMatrix:
        return type.parts[0].scalar, type.parts[0].lanes, type.operands[1]
    require(of(type, FLOAT), "an operand must be a float vector or matrix")
    return (type.scalar, 1, type.lanes) if is_row else (type.scalar, type.lanes, 1)


def _product(*forms: str) -> Rule:
    """`forms` says which of "matrix", "row", "column" and "scalar" the result and operands are."""
    opcodes = {"matrix": op.TypeMatrix, "scalar": FLOAT}

    def rule(use: Use) -> bool:
        pairs = list(zip((use.result, *use.types), forms, strict=True))
        if any(type.opcode != opcodes.get(form, op.TypeVector) for type, form in pairs):
            return False
        result, left, right = (_dimensions(type, form == "row") for type, form in pairs)
        return result == (left[0], left[1], right[2]) and (left[0], left[2]) == right[:2]

    return rule


def _transpose(use: Use) -> bool:
    element, rows, columns = _dimensions(use.types[0])
    return min(rows, columns) > 1 and _dimensions(use.result) == (element, columns, rows)


def _scaled(opcode: int) -> Rule:
    return lambda use: (
        use.result.opcode == opcode and use.types == [use.result, _dimensions(use.result)[0]]
    )


def _part(type: Type, indices: Iterable[int]) -> Type:
    for index in indices:
        require(not type.count or index < type.count, f"index {index} is past the end")
        type = type.member(index)
    return type


def _construct(use: Use) -> bool:
    result, types = use.result, use.types
    if result.opcode == op.TypeVector:
        return all(t.scalar is result.scalar for t in types) and (
            sum(t.lanes for t in types) == result.lanes
        )
    counted = len(types) == result.count or (result.count is None and len(types) > 0)
    composite = result.opcode == op.TypeStruct or result.count != 0
    return composite and counted and all(t is result.member(i) for i, t in enumerate(types))


def _shuffle(use: Use) -> bool:
    lanes, available = use.instruction.literals, sum(type.lanes for type in use.types)
    return (
        all(t.lanes > 1 and t.scalar is use.result.scalar for t in (use.result, *use.types))
        and len(lanes) == use.result.lanes
        and all(lane < available or lane == UNDEFINED_LANE for lane in lanes)
    )


def _dynamic(vector: Type, element: Type, index: Type) -> bool:
    return vector.lanes > 1 and vector.scalar is element and of(index, INT, 1)


def _logical_copy(first: Type, second: Type) -> bool:
    if first.opcode not in (op.TypeArray, op.TypeStruct) or first is second:
        return first is second
    same_shape = (first.opcode, first.count) == (second.opcode, second.count)
    return same_shape and all(map(_logical_copy, first.parts, second.parts))


def _chain(untyped: bool, steps: int) -> Rule:
    """The first `steps` indices move the pointer itself."""

    def rule(use: Use) -> bool:
        base, *indices = use.types[untyped:]
        type = use.types[0] if untyped else pointee(base)
        if untyped:
            use.definitions.type(use.instruction.operands[0])
        if type is None or base.storage is None or len(indices) < steps:
            return False
        for id in use.instruction.operands[1 + untyped + steps :]:
            type = type.member(use.definitions.integer(id))
        # Translators from LLVM give constant addresses any pointee, and validators accept that.
        declared = use.definitions.instructions.get(use.instruction.result)
        constant = declared is not None and declared.opcode == op.SpecConstantOp
        return (
            all(of(index, INT, 1) for index in indices)
            and use.result.storage == base.storage
            and (constant or pointee(use.result) is (None if untyped else type))
        )

    return rule


def _array_length(use: Use) -> bool:
    untyped = use.instruction.opcode != op.ArrayLength
    block = use.types[0] if untyped else pointee(use.types[0])
    if block is None or block.opcode != op.TypeStruct or use.types[-1].storage is None:
        return False
    array = block.member(use.instruction.operands[-1])
    return array.opcode == op.TypeRuntimeArray and of(use.result, INT, 1)


def _atomic(use: Use) -> bool:
    pointer, *others = use.types
    kinds = use.instruction.shape.kinds[1:]
    values = [type for type, kind in zip(others, kinds, strict=True) if kind.name == "IdRef"]
    type = values[0] if use.result is NOTHING else use.result
    opcode = use.instruction.opcode
    moves = opcode in (op.AtomicLoad, op.AtomicStore, op.AtomicExchange)
    kinds_allowed = (INT, FLOAT) if moves else (INT,) if opcode <= op.AtomicXor else (FLOAT,)
    same = all(value is type for value in values)
    return points_to(pointer, type) and type.scalar.opcode in kinds_allowed and same


def _variable(use: Use) -> bool:
    storage = use.instruction.operands[0]
    fits = not use.types or points_to(use.result, use.types[-1])
    return use.result.storage == storage != StorageClass.Generic and fits


def _cast(source: int | None, target: int | None) -> Rule:
    """Between pointers, of which one is generic, or between a pointer and an integer (None)."""

    def fits(type: Type, wanted: int | None) -> bool:
        if wanted is None or type.scalar.storage is None:
            return wanted is None and of(type, INT)
        return wanted != StorageClass.Generic or type.scalar.storage == wanted

    return lambda use: (
        fits(use.types[0], source)
        and fits(use.result, target)
        and use.result.lanes == use.types[0].lanes
    )


def _coordinates(use: Use) -> int:
    """How many the first operand needs: an image, a sampled image or a pointer to an image."""
    image = use.types[0]
    image = image if image.opcode == op.TypeImage else image.parts[0]
    dim, _, arrayed = image.operands[1:4]
    if use.instruction.opcode == op.ImageQuerySizeLod:
        return 1
    # A cube's face and layer are one coordinate where there is no sampler.
    layered = arrayed and use.instruction.opcode != op.ImageQueryLod
    return _DIMENSIONS.get(dim, 2) + (layered and dim != Dim.Cube)


def _texel_pointer(use: Use) -> bool:
    image, texel = pointee(use.types[0]), pointee(use.result)
    if image is None or image.opcode != op.TypeImage or use.result.storage != StorageClass.Image:
        return False
    integers = all(of(type, INT) for type in use.types[1:])
    return integers and use.types[1].lanes >= _coordinates(use) and texel is not None


def _image(handle: int, coordinates: bool = True) -> Rule:
    return lambda use: (
        use.types[0].opcode == handle
        and (not coordinates or use.types[1].lanes >= _coordinates(use))
        and (not coordinates or handle == op.TypeSampledImage or of(use.types[1], INT))
        and all(type.scalar.opcode in (INT, FLOAT, op.TypeArray) for type in use.types[1:])
        and (use.result is NOTHING or use.result.scalar.opcode in (INT, FLOAT))
    )


def _reduction(kind: int) -> Rule:
    return lambda use: of(use.result, kind) and use.types[1] is use.result


def _span(first: int, last: int) -> range:
    return range(first, last + 1)


_ANY_POINTER = -1
_DIMENSIONS = {Dim.Dim1D: 1, Dim.Buffer: 1, Dim.Dim3D: 3, Dim.Cube: 3}
_INTEGER = (op.SNegate, op.IAdd, op.ISub, op.IMul, op.UDiv, op.SDiv, op.UMod, op.SRem, op.SMod)
_FLOAT = (op.FNegate, op.FAdd, op.FSub, op.FMul, op.FDiv, op.FRem, op.FMod, op.QuantizeToF16)
_ORDERED = (op.FOrdEqual, op.FUnordGreaterThanEqual)
_COMPOSITES = (op.CompositeConstruct, op.ConstantComposite, op.SpecConstantComposite)
_BOOLEANS = (op.ConstantTrue, op.ConstantFalse, op.SpecConstantTrue, op.SpecConstantFalse)
REPLICATES = (
    op.CompositeConstructReplicateEXT,
    op.ConstantCompositeReplicateEXT,
    op.SpecConstantCompositeReplicateEXT,
)
_FLOAT_ATOMICS = (op.AtomicFAddEXT, op.AtomicFMinEXT, op.AtomicFMaxEXT)
_INTEGER_GROUPS = (
    op.GroupNonUniformIAdd, op.GroupNonUniformIMul, op.GroupNonUniformSMin, op.GroupNonUniformUMin,
    op.GroupNonUniformSMax, op.GroupNonUniformUMax, op.GroupNonUniformBitwiseAnd,
    op.GroupNonUniformBitwiseOr, op.GroupNonUniformBitwiseXor,
)  # fmt: skip
_FLOAT_GROUPS = (
    op.GroupNonUniformFAdd, op.GroupNonUniformFMul, op.GroupNonUniformFMin, op.GroupNonUniformFMax
)  # fmt: skip

# Opcodes, what they need, and the test of it.
_TABLE: list[tuple[Iterable[int], str, Rule]] = [
    ((*_INTEGER, *_span(op.BitwiseOr, op.Not), op.BitReverse), "like integers", _uniform(INT)),
    ((*_FLOAT, op.FmaKHR, *_span(op.DPdx, op.FwidthCoarse)), "one float type", _uniform(FLOAT)),
    (_span(op.LogicalEqual, op.LogicalNot), "one bool type", _uniform(BOOL)),
    (_span(op.IEqual, op.SLessThanEqual), "like integers, and gives bools", _comparison(INT)),
    (
        (*_span(op.IsNan, op.Unordered), *_span(*_ORDERED)),
        "like floats, and gives bools",
        _comparison(FLOAT),
    ),
    ((op.ConvertFToU, op.ConvertFToS), "floats, and gives integers", _conversion(FLOAT, INT)),
    ((op.ConvertSToF, op.ConvertUToF), "integers, and gives floats", _conversion(INT, FLOAT)),
    (
        (op.UConvert, op.SConvert, op.SatConvertSToU, op.SatConvertUToS, op.BitCount),
        "integers, and gives as many",
        _conversion(INT, INT),
    ),
    ((op.FConvert,), "floats, and gives as many", _conversion(FLOAT, FLOAT)),
    (_span(op.ShiftRightLogical, op.ShiftLeftLogical), "integers of equal length", _shift),
    (_span(op.BitFieldInsert, op.BitFieldUExtract), "integers and a scalar range", _bit_field),
    (_span(op.IAddCarry, op.SMulExtended), "like integers, and gives a pair", _extended),
    ((op.Any, op.All), "a bool vector", lambda u: of(u.types[0], BOOL) and of(u.result, BOOL, 1)),
    ((op.Select,), "a condition and two values of the result's type", _select),
    ((op.Bitcast,), "a number or pointer of the result's size", _bitcast),
    ((op.Dot,), "two equal float vectors", _product("scalar", "row", "column")),
    ((op.OuterProduct,), "matching sizes", _product("matrix", "column", "row")),
    ((op.VectorTimesMatrix,), "matching sizes", _product("row", "row", "matrix")),
    ((op.MatrixTimesVector,), "matching sizes", _product("column", "matrix", "column")),
    ((op.MatrixTimesMatrix,), "matching sizes", _product("matrix", "matrix", "matrix")),
    ((op.Transpose,), "a matrix with the result's sizes swapped", _transpose),
    ((op.VectorTimesScalar,), "a float vector and its element", _scaled(op.TypeVector)),
    ((op.MatrixTimesScalar,), "a matrix and its element", _scaled(op.TypeMatrix)),
    (_COMPOSITES, "a value for each part of the result", _construct),
    (REPLICATES, "the result's element", lambda u: u.result.member(0) is u.types[0]),
    (_BOOLEANS, "a bool type", lambda u: u.result.opcode == BOOL),
    (
        (op.CompositeExtract,),
        "indices that lead to the result's type",
        lambda u: _part(u.types[0], u.instruction.literals) is u.result,
    ),
    (
        (op.CompositeInsert,),
        "indices that lead to the object's type",
        lambda u: [_part(u.result, u.instruction.literals), u.result] == u.types,
    ),
    ((op.VectorShuffle,), "two vectors and a lane of theirs for each of the result", _shuffle),
    (
        (op.VectorExtractDynamic,),
        "a vector and an integer",
        lambda u: _dynamic(u.types[0], u.result, u.types[1]),
    ),
    (
        (op.VectorInsertDynamic,),
        "a vector, its element and an integer",
        lambda u: u.types[0] is u.result and _dynamic(*u.types),
    ),
    ((op.CopyObject, op.ExpectKHR), "the result's type", lambda u: set(u.types) == {u.result}),
    ((op.CopyLogical,), "a value of like shape", lambda u: _logical_copy(u.result, u.types[0])),
    (
        (op.Undef, op.ConstantNull),
        "a type that has values",
        lambda u: u.result.opcode not in (op.TypeVoid, op.TypeFunction),
    ),
    ((op.Variable,), "a pointer type that fits its storage class and initialiser", _variable),
    ((op.UntypedVariableKHR,), "a pointer type of its storage class", _variable),
    ((op.Load,), "a pointer to the result's type", lambda u: points_to(u.types[0], u.result)),
    ((op.Store,), "a pointer to the value's type", lambda u: points_to(*u.types[:2])),
    (
        (op.CopyMemory,),
        "two pointers to one type",
        lambda u: len({pointee(u.types[0]), pointee(u.types[1])} - {None}) == 1,
    ),
    (
        (op.CopyMemorySized,),
        "two pointers and an integer",
        lambda u: None not in (u.types[0].storage, u.types[1].storage) and of(u.types[2], INT, 1),
    ),
    ((op.AccessChain, op.InBoundsAccessChain), "a path to the result", _chain(False, 0)),
    ((op.PtrAccessChain, op.InBoundsPtrAccessChain), "a path to the result", _chain(False, 1)),
    ((op.UntypedAccessChainKHR, op.UntypedInBoundsAccessChainKHR), "a path", _chain(True, 0)),
    ((op.UntypedPtrAccessChainKHR, op.UntypedInBoundsPtrAccessChainKHR), "a path", _chain(True, 1)),
    ((op.ArrayLength, op.UntypedArrayLengthKHR), "a block with a runtime array", _array_length),
    (
        (op.PtrEqual, op.PtrNotEqual, op.PtrDiff),
        "two pointers of one storage class",
        lambda u: (
            u.types[0].storage == u.types[1].storage is not None
            and of(u.result, INT if u.instruction.opcode == op.PtrDiff else BOOL, 1)
        ),
    ),
    ((op.ConvertPtrToU,), "a pointer, and gives an integer", _cast(_ANY_POINTER, None)),
    ((op.ConvertUToPtr,), "an integer, and gives a pointer", _cast(None, _ANY_POINTER)),
    ((op.PtrCastToGeneric,), "a pointer", _cast(_ANY_POINTER, StorageClass.Generic)),
    (
        (op.GenericCastToPtr, op.GenericCastToPtrExplicit),
        "a generic pointer",
        _cast(StorageClass.Generic, _ANY_POINTER),
    ),
    ((*_span(op.AtomicLoad, op.AtomicXor), *_FLOAT_ATOMICS), "a pointer to its number", _atomic),
    (
        (op.SampledImage,),
        "an image and a sampler",
        lambda u: (
            [t.opcode for t in (u.result, *u.types)]
            == [op.TypeSampledImage, op.TypeImage, op.TypeSampler]
        ),
    ),
    (
        (op.Image,),
        "a sampled image of the result's type",
        lambda u: u.types[0].opcode == op.TypeSampledImage and u.types[0].parts == [u.result],
    ),
    (
        (
            *_span(op.ImageSampleImplicitLod, op.ImageSampleProjDrefExplicitLod),
            *(op.ImageGather, op.ImageDrefGather, op.ImageQueryLod),
        ),
        "a sampled image and its coordinates",
        _image(op.TypeSampledImage),
    ),
    (
        (op.ImageFetch, op.ImageRead, op.ImageWrite, op.ImageQuerySizeLod),
        "an image and its coordinates",
        _image(op.TypeImage),
    ),
    (
        (op.ImageQuerySize, op.ImageQueryLevels, op.ImageQuerySamples),
        "an image",
        _image(op.TypeImage, coordinates=False),
    ),
    ((op.ImageTexelPointer,), "a pointer to an image, and integers", _texel_pointer),
    (_INTEGER_GROUPS, "integers of the result's type", _reduction(INT)),
    (_FLOAT_GROUPS, "floats of the result's type", _reduction(FLOAT)),
    (
        (
            *(op.GroupNonUniformBroadcast, op.GroupNonUniformBroadcastFirst, op.GroupBroadcast),
            *_span(op.GroupNonUniformShuffle, op.GroupNonUniformShuffleDown),
        ),
        "a value of the result's type",
        lambda u: u.types[1] is u.result and all(of(t, INT) for t in u.types[2:]),
    ),
]
_RULES = {opcode: (needs, rule) for opcodes, needs, rule in _TABLE for opcode in opcodes}

# Their verdict depends on which constants the operands are, not on types alone.
INDEXING = frozenset(
    opcode for opcodes, needs, _ in _TABLE if needs.startswith("a path") for opcode in opcodes
)
_ORDINARY = frozenset((*_span(op.TypeVoid, op.TypePipe), op.TypeUntypedPointerKHR))
_ARITHMETIC = frozenset((*_span(op.ConvertFToU, op.MatrixTimesScalar), op.Bitcast))


def check_signature(instruction: Instruction, definitions: Definitions) -> None:
    """Raises `Misuse` unless the types fit. Every operand must be in `definitions` already."""
    opcode = instruction.opcode
    types = []
    for kind, id in zip(instruction.shape.kinds, instruction.operands, strict=True):
        if kind.is_id:
            types.append(definitions.value_types.get(id) or definitions.types.get(id, NOTHING))
            if kind.name != "IdRef":
                require(of(types[-1], INT, 1), f"%{id} must be an integer, as an {kind.name}")
    if opcode not in _RULES:
        return
    # An untyped instruction starts with the type that its pointer lacks.
    for id in instruction.ids["Untyped" in instruction.name :]:
        definitions.type_of(id)
    result = definitions.type(instruction.type) if instruction.type else NOTHING
    if opcode in _ARITHMETIC and result.opcode not in _ORDINARY:
        return
    needs, rule = _RULES[opcode]
    if not rule(Use(result, types, instruction, definitions)):
        raise Misuse(f"its types do not fit: it needs {needs}")

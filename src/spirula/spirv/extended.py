"""The operand and result types of GLSL.std.450 and OpenCL.std instructions.

A signature is a word for the result, then one for each id operand. A word is a kind (`f`loat,
`i`nteger, `n`umber or `p`ointer) with an optional count of lanes; `=` means the result's own
shape, `~` the first operand's, and `*` anything.
"""

from __future__ import annotations

from functools import cache

from spirula.spirv.definitions import POINTERS, Definitions, Type, require
from spirula.spirv.module import Instruction
from spirula.spirv.signatures import FLOAT, INT, alike
from spirula.spirv.tables import cl, glsl, op

_KINDS = {"f": (FLOAT,), "i": (INT,), "n": (FLOAT, INT), "p": POINTERS}

_GLSL = {
    "i = = =": "SAbs SSign UMin SMin UMax SMax UClamp SClamp",
    "i i": "FindILsb FindSMsb FindUMsb",
    "f1 f ~": "Length Distance",
    "f3 = =": "Cross",
    "f = = f1": "Refract",
    "f = p": "Modf Frexp",
    "f = i": "Ldexp",
    "* f": "ModfStruct FrexpStruct",
    "* *": "Determinant MatrixInverse",
    "i1 f4": "PackSnorm4x8 PackUnorm4x8",
    "i1 f2": "PackSnorm2x16 PackUnorm2x16 PackHalf2x16",
    "f4 i1": "UnpackSnorm4x8 UnpackUnorm4x8",
    "f2 i1": "UnpackSnorm2x16 UnpackUnorm2x16 UnpackHalf2x16",
    "f1 i2": "PackDouble2x32",
    "i2 f1": "UnpackDouble2x32",
    "f p n": "InterpolateAtCentroid InterpolateAtSample InterpolateAtOffset",
    "* * * *": "IMix",
}
_OPENCL = {
    "i = = =": (
        "s_abs s_abs_diff s_add_sat u_add_sat s_hadd u_hadd s_rhadd u_rhadd s_clamp u_clamp clz "
        "ctz s_mad_hi u_mad_sat s_mad_sat s_max u_max s_min u_min s_mul_hi rotate s_sub_sat "
        "u_sub_sat popcount s_mad24 u_mad24 s_mul24 u_mul24 u_abs u_abs_diff u_mul_hi u_mad_hi"
    ),
    "i i ~": "u_upsample s_upsample",
    "f1 f ~": "length distance fast_length fast_distance",
    "f = p": "fract frexp lgamma_r modf sincos",
    "f = = p": "remquo",
    "f = i": "ldexp pown rootn",
    "i f": "ilogb",
    "f i": "nan",
    "n = = =": "bitselect",
    "n = = i": "select",
    "n n i": "shuffle",
    "n n ~ i": "shuffle2",
    "n i1 p": "vloadn vload_half vload_halfn vloada_halfn",
    "* n i1 p": (
        "vstoren vstore_half vstore_half_r vstore_halfn vstore_halfn_r vstorea_halfn "
        "vstorea_halfn_r"
    ),
    "i1 p": "printf",
    "* p i1": "prefetch",
}
_ALL_FLOATS = ["f", "=", "=", "="]
BASES = {"GLSL.std.450": glsl.BASE, "OpenCL.std": cl.BASE}


@cache
def _signatures() -> dict[int, list[str]]:
    return {
        getattr(numbers, name): signature.split()
        for numbers, table in ((glsl, _GLSL), (cl, _OPENCL))
        for signature, names in table.items()
        for name in names.split()
    }


def _fits(word: str, type: Type, result: Type, first: Type) -> bool:
    if word in "=~":
        return alike(type.scalar.opcode, result if word == "=" else first, type)
    if word == "*":
        return True
    return type.scalar.opcode in _KINDS[word[0]] and word[1:] in ("", str(type.lanes))


def _fits_aggregate(opcode: int, result: Type, first: Type) -> bool:
    if opcode in (glsl.Determinant, glsl.MatrixInverse):
        square = first.opcode == op.TypeMatrix and first.count == first.parts[0].lanes
        return square and result is (first if opcode != glsl.Determinant else first.parts[0].scalar)
    if opcode in (glsl.ModfStruct, glsl.FrexpStruct):
        return result.count == 2 and result.opcode == op.TypeStruct and result.parts[0] is first
    return True


def check_extended(instruction: Instruction, definitions: Definitions) -> None:
    """Raises `Misuse` unless an `OpExtInst` has the types that its set asks for."""
    imported = definitions.instructions[instruction.operands[0]]
    require(imported.opcode == op.ExtInstImport, "it needs an imported instruction set")
    base = BASES.get(imported.operands[0])
    if base is None:
        return
    require(instruction.ids[1:], f"{imported.operands[0]} has no such instruction")
    opcode, result = base + instruction.operands[1], definitions.type(instruction.type)
    if result.count is None:
        return
    types = [definitions.type_of(id) for id in instruction.ids[1:]]
    words = zip(_signatures().get(opcode, _ALL_FLOATS), (result, *types), strict=False)
    fits = all(_fits(word, type, result, types[0]) for word, type in words)
    require(fits and _fits_aggregate(opcode, result, types[0]), "its types do not fit")

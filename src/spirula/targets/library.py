"""Gives the link pass the library's functions, each compiled when it is first needed.

A module that needs no library code costs one scan, and imports nothing more.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from spirula import ir
from spirula.ir import cl, glsl, op
from spirula.ir.effects import PURE, define
from spirula.spirv.tables.enums import Decoration
from spirula.targets.pipeline import Pass

if TYPE_CHECKING:
    from spirula.passes.builtin.link import Routine

# Whether a target does an instruction itself, to OpenCL's accuracy. It may look only at the
# opcode, types, flags and decorations.
Native = Callable[[ir.Instruction], bool]

# `passes.builtin.link.LIBRARY_CALL`, without the import: a name always defines the same opcode.
_LIBRARY_CALL = define("LibraryCall", PURE)
_CONVERSIONS = frozenset(range(op.ConvertFToU, op.FConvert + 1))
_REPLACEABLE = frozenset((
    *range(cl.acos, cl.printf), *range(cl.prefetch, cl.u_mad_hi + 1),
    *range(glsl.Round, glsl.FindUMsb + 1), *range(glsl.NMin, glsl.NClamp + 1),
    *range(op.FRem, op.SMulExtended + 1), *range(op.Any, op.Unordered + 1),
    *range(op.BitFieldInsert, op.BitCount + 1),
    op.Transpose, op.QuantizeToF16, op.SatConvertSToU, op.SatConvertUToS, _LIBRARY_CALL,
))  # fmt: skip
_SCREENED = _REPLACEABLE | _CONVERSIONS


def link(native: Native) -> tuple[Pass, ...]:
    """The passes that replace each built-in operation that is not `native` by ones that are."""

    def is_missing(instruction: ir.Instruction) -> bool:
        opcode = instruction.opcode
        if opcode in _CONVERSIONS and _is_plain(instruction):
            return False
        return opcode == _LIBRARY_CALL or not native(instruction)

    def find_missing(function: ir.Function) -> set[ir.Instruction]:
        return {i for i in function.instructions() if i.opcode in _SCREENED and is_missing(i)}

    def link_library(module: ir.Module) -> None:
        if any(map(find_missing, module.definitions())):
            from spirula.passes.builtin.link import link_module

            link_module(module, find_missing, _Library(native))

    return (link_library,)


def _is_plain(conversion: ir.Instruction) -> bool:
    rounded = Decoration.FPRoundingMode in (conversion.decorations or ())
    if rounded or conversion.flags & ir.SATURATE:
        return False
    # Hardware goes by way of float32, and so rounds twice.
    return conversion.type.scalar is not ir.f16 or conversion.operands[0].type.scalar is not ir.f64


class _Library:
    """The library as one target sees it."""

    __slots__ = ("native",)

    def __init__(self, native: Native) -> None:
        self.native = native

    def has(self, opcode: int, type: ir.Type, operands: int) -> bool:
        return self.native(ir.Instruction(opcode, type, (ir.undefined(type),) * operands))

    def find(self, instruction: ir.Instruction) -> Routine | None:
        from spirula.library import FAST, ROUTINES, UNSIGNED

        opcode = instruction.opcode
        if instruction.flags & ir.FAST and opcode in FAST and instruction.type.scalar is ir.f32:
            return FAST[opcode], False
        return (ROUTINES[opcode], opcode in UNSIGNED) if opcode in ROUTINES else None

    def fixed_power(self, place: int, constant: float) -> str | None:
        from spirula.library import FIXED_POWERS

        name = FIXED_POWERS.get((place, constant))
        return name and f"fixed_powers.{name}"

    def takes_float16(self, routine: Routine) -> bool:
        from spirula.library import FLOAT16

        return routine[0] in FLOAT16

    def compile(self, routine: Routine, types: tuple[ir.Type, ...]) -> ir.Function:
        first = types[0]
        fused = (first is ir.f32 or first is ir.f64) and self.has(cl.fma, first, 3)
        hardware = fused and self.has(cl.native_exp2, ir.f32, 1)
        return _compile(routine, types, fused, hardware)


@cache
def _compile(
    routine: Routine, types: tuple[ir.Type, ...], fused: bool, hardware: bool
) -> ir.Function:
    """The result is shared by all compilations, which only copy from it."""
    from spirula.targets import precompiled

    ready = precompiled.read(precompiled.key(routine, types, fused, hardware))
    return ready or translate_routine(routine, types, fused, hardware)


def translate_routine(
    routine: Routine, types: tuple[ir.Type, ...], fused: bool, hardware: bool
) -> ir.Function:
    """A routine from its source, as one function that needs no other symbol."""
    import numpy as np

    from spirula import library
    from spirula.passes.builtin.link import fuse_lone_products
    from spirula.targets.python import translate_function

    path, unsigned = routine
    function = library.load(path)
    kinds = {ir.Float: "f", ir.Int: "u" if unsigned else "i", ir.Bool: "b"}
    arguments: list[object] = [np.dtype(f"{kinds[type(t)]}{t.size}") for t in types]
    if function.__code__.co_argcount > len(types):
        from spirula.library.formats import FORMATS

        arguments.append(FORMATS[types[0].size]._replace(fused=fused, hardware=hardware))
    module = translate_function(function, arguments)
    (translated,) = module.functions
    assert not module.globals
    fuse_lone_products(translated, cl.fma if fused else cl.mad)
    return translated

"""Replaces the built-in operations that a target lacks, until only its own remain.

Each step is small: an operation becomes its synonym, a rule's expansion, one operation a lane, the
same operation in float32, or a library routine. Steps repeat, since each may bring new operations.
A routine is inlined until its copies grow large, and is called from then on.
"""

from __future__ import annotations

import importlib
from collections import Counter
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from spirula import ir
from spirula.errors import CompileError
from spirula.ir import cl, glsl, op
from spirula.ir.effects import PURE, define, opcode_name
from spirula.ir.rewrite import Rule, copy_blocks, copy_parameter, rewrite
from spirula.passes.dead_code import clean_function
from spirula.passes.inline import inline_body

# A library function's "module.name", and whether it takes its integers as unsigned.
Routine = tuple[str, bool]

if TYPE_CHECKING:
    from typing import Protocol

    class Library(Protocol):
        def find(self, instruction: ir.Instruction) -> Routine | None: ...
        def fixed_power(self, place: int, constant: float) -> str | None: ...
        def takes_float16(self, routine: Routine) -> bool: ...
        def compile(self, routine: Routine, types: tuple[ir.Type, ...]) -> ir.Function: ...
        def has(self, opcode: int, type: ir.Type, operands: int) -> bool: ...


# Operands: a routine's arguments. Immediates: its "module.name".
LIBRARY_CALL = define("LibraryCall", PURE)

# In instructions: a routine that is always inlined, and the total for a larger one's copies.
_SMALL = 32
_INLINING_BUDGET = 500

_SYNONYMS = {
    glsl.Round: cl.rint, glsl.RoundEven: cl.rint, glsl.Trunc: cl.trunc, glsl.Floor: cl.floor,
    glsl.Ceil: cl.ceil, glsl.FAbs: cl.fabs, glsl.SAbs: cl.s_abs, glsl.FSign: cl.sign,
    glsl.Radians: cl.radians, glsl.Degrees: cl.degrees, glsl.Sqrt: cl.sqrt, glsl.Fma: cl.mad,
    glsl.FMin: cl.fmin, glsl.NMin: cl.fmin, glsl.UMin: cl.u_min, glsl.SMin: cl.s_min,
    glsl.FMax: cl.fmax, glsl.NMax: cl.fmax, glsl.UMax: cl.u_max, glsl.SMax: cl.s_max,
    glsl.FClamp: cl.fclamp, glsl.NClamp: cl.fclamp, glsl.UClamp: cl.u_clamp,
    glsl.SClamp: cl.s_clamp, glsl.Step: cl.step, glsl.SmoothStep: cl.smoothstep,
    glsl.Ldexp: cl.ldexp, glsl.Modf: cl.modf, glsl.Frexp: cl.frexp, glsl.Cross: cl.cross,
    glsl.Length: cl.fast_length, glsl.Distance: cl.fast_distance,
    glsl.Asin: cl.asin, glsl.Acos: cl.acos, glsl.Atan: cl.atan, glsl.Atan2: cl.atan2,
    glsl.Sinh: cl.sinh, glsl.Cosh: cl.cosh, glsl.Tanh: cl.tanh,
    glsl.Asinh: cl.asinh, glsl.Acosh: cl.acosh, glsl.Atanh: cl.atanh,
    cl.fmin_common: cl.fmin, cl.fmax_common: cl.fmax,
    cl.half_cos: cl.cos, cl.half_sin: cl.sin, cl.half_tan: cl.tan, cl.half_divide: op.FDiv,
    cl.native_cos: cl.cos, cl.native_sin: cl.sin, cl.native_exp2: cl.exp2,
    cl.native_log2: cl.log2, cl.native_rsqrt: cl.rsqrt, cl.native_sqrt: cl.sqrt,
    cl.half_exp2: cl.native_exp2, cl.half_log2: cl.native_log2, cl.half_recip: cl.native_recip,
    cl.half_rsqrt: cl.native_rsqrt, cl.half_sqrt: cl.native_sqrt,
    cl.s_mul24: op.IMul, cl.u_mul24: op.IMul,
    op.FRem: cl.fmod, op.LessOrGreater: op.FOrdNotEqual,
}  # fmt: skip
# These promise no more accuracy than the hardware's approximations have.
_FAST_SYNONYMS = {
    glsl.Sin: cl.sin, glsl.Cos: cl.cos, glsl.Tan: cl.tan, glsl.Exp: cl.exp, glsl.Exp2: cl.exp2,
    glsl.Log: cl.log, glsl.Log2: cl.log2, glsl.Pow: cl.powr, glsl.InverseSqrt: cl.rsqrt,
    cl.native_tan: cl.tan, cl.native_exp: cl.exp, cl.native_exp10: cl.exp10,
    cl.native_log: cl.log, cl.native_log10: cl.log10, cl.native_powr: cl.powr,
    cl.native_divide: op.FDiv, cl.half_exp: cl.exp, cl.half_exp10: cl.exp10,
    cl.half_log: cl.log, cl.half_log10: cl.log10, cl.half_powr: cl.powr,
}  # fmt: skip
_EXTENDED = {cl.u_mul_hi: op.UMulExtended, cl.s_mul_hi: op.SMulExtended}
_CONVERSIONS = frozenset(
    (*range(op.ConvertFToU, op.QuantizeToF16 + 1), op.SatConvertSToU, op.SatConvertUToS)
)
# Files of this package whose `RULES` expand operations on whole vectors, matrices and pointers.
_RULE_FILES = ("geometry", "vector_builtins")


def call_library(
    builder: ir.Builder, path: str, type: ir.Type, operands: Sequence[ir.Value]
) -> ir.Value:
    """Builds a use, lane by lane, of the library's "module.name". Several results are a struct."""
    return builder.emit(LIBRARY_CALL, type, tuple(operands), (path,))


def link_module(
    module: ir.Module,
    find_missing: Callable[[ir.Function], set[ir.Instruction]],
    library: Library,
) -> None:
    linker = _Linker(module, library)
    # The list grows as routines are added, and the loop reaches those too.
    for function in module.functions:
        while missing := find_missing(function):
            linker.missing = missing
            rewrite(function, dict.fromkeys({i.opcode for i in missing}, linker.replace))


def fuse_lone_products(function: ir.Function, multiply_add: int) -> None:
    """Fuses each product whose only use is a sum. One whose rounding error is taken has more."""
    uses = Counter(v for i in function.instructions() for v in i.operands if v.opcode == op.FMul)

    def fuse(builder: ir.Builder, sum: ir.Instruction) -> ir.Value:
        product, addend = sum.operands
        swapped = uses.get(product) != 1
        if swapped:
            product, addend = addend, product
        if uses.get(product) == 1:
            assert isinstance(product, ir.Instruction)
            left, right = product.operands
            if sum.opcode == op.FSub and swapped:
                right = builder.unary(op.FNegate, right)
            elif sum.opcode == op.FSub:
                addend = builder.unary(op.FNegate, addend)
            sum.opcode, sum.operands = multiply_add, (left, right, addend)
        return sum

    if uses:
        rewrite(function, {op.FAdd: fuse, op.FSub: fuse})
        clean_function(function)


class _Linker:
    def __init__(self, module: ir.Module, library: Library) -> None:
        self.module = module
        self.library = library
        self.missing: set[ir.Instruction] = set()
        self.inlined: dict[ir.Function, int] = {}
        self.called: dict[ir.Function, ir.Function] = {}

    def replace(self, builder: ir.Builder, old: ir.Instruction) -> ir.Value | None:
        if old not in self.missing:
            return old
        if simpler := self.restate(builder, old):
            return simpler
        opcode = old.opcode
        routine = (old.immediates[0], False) if opcode == LIBRARY_CALL else self.library.find(old)
        if routine is None and opcode not in _CONVERSIONS and (rule := _find_rule(opcode)):
            return rule(builder, old)
        types = tuple([operand.type for operand in old.operands])
        if any(isinstance(type, ir.Vector) for type in types):
            from spirula.passes.scalarize import lane_by_lane

            return lane_by_lane(builder, old)
        if opcode in _CONVERSIONS:
            from spirula.passes.builtin.conversions import convert

            return convert(builder, old)
        if ir.f16 in types and not (routine and self.library.takes_float16(routine)):
            return _in_float32(builder, old)
        if routine is None:
            message = f"{opcode_name(opcode)} on {types[0]} is not supported on this target"
            raise CompileError(message, old.location)
        return fit(builder, self.use(builder, self.library.compile(routine, types), old), old.type)

    def restate(self, builder: ir.Builder, old: ir.Instruction) -> ir.Value | None:
        """The operation in terms of another, if that is the better way to it."""
        opcode, type, operands = old.opcode, old.type, old.operands
        if opcode in _SYNONYMS:
            # A FAST routine may be built on the very instruction that is missing.
            builder.float_flags &= ~ir.FAST
            return builder.emit(_SYNONYMS[opcode], type, operands)
        if opcode in _FAST_SYNONYMS:
            return builder.emit(_FAST_SYNONYMS[opcode], type, operands, (), ir.FAST)
        if opcode == cl.mad:
            return builder.binary(op.FAdd, builder.emit(op.FMul, type, operands[:2]), operands[2])
        if opcode in _EXTENDED and type.lanes == 1 and self.library.has(_EXTENDED[opcode], type, 2):
            both = builder.emit(_EXTENDED[opcode], ir.Struct((type, type)), operands)
            return builder.extract(both, 1)
        if opcode == op.FMod and self.module.flavour == "shader":
            return call_library(builder, "common.shader_mod", type, operands)
        for place, operand in enumerate(operands if opcode == cl.pow else ()):
            fixed = isinstance(operand, ir.Constant) and self.library.fixed_power(
                place, operand.value
            )
            if fixed:
                return call_library(builder, fixed, type, (operands[1 - place],))
        return None

    def use(self, builder: ir.Builder, function: ir.Function, old: ir.Instruction) -> ir.Value:
        size = len(function.instructions())
        total = self.inlined[function] = self.inlined.get(function, 0) + size
        if size <= _SMALL or total <= _INLINING_BUDGET:
            result = inline_body(builder, function, old.operands)
            assert result
            return result
        if function not in self.called:
            copies: dict[Any, Any] = {}
            parameters = [copy_parameter(parameter, copies) for parameter in function.parameters]
            name = f"spirula_{function.name}_{len(self.called)}"
            copy = self.called[function] = ir.Function(name, parameters, function.result)
            copy.blocks = copy_blocks(function.blocks, copies)
            self.module.functions.append(copy)
        return builder.call(self.called[function], old.operands)


def _find_rule(opcode: int) -> Rule | None:
    for file in _RULE_FILES:
        rules: dict[int, Rule] = importlib.import_module(f"{__package__}.{file}").RULES
        if opcode in rules:
            return rules[opcode]
    return None


def _widened(type: ir.Type) -> ir.Type:
    if isinstance(type, ir.Struct):
        return ir.Struct([_widened(member) for member in type.members])
    return ir.f32 if type is ir.f16 else type


def _in_float32(builder: ir.Builder, old: ir.Instruction) -> ir.Value:
    operands = tuple([fit(builder, value, _widened(value.type)) for value in old.operands])
    wide = builder.emit(old.opcode, _widened(old.type), operands, old.immediates, old.flags)
    return fit(builder, wide, old.type)


def fit(builder: ir.Builder, value: ir.Value, type: ir.Type) -> ir.Value:
    """The value at another width, member by member if it is a struct."""
    if value.type is type:
        return value
    if isinstance(type, ir.Struct):
        members = enumerate(type.members)
        return builder.construct(
            type, [fit(builder, builder.extract(value, k), member) for k, member in members]
        )
    return builder.emit(op.FConvert if isinstance(type, ir.Float) else op.SConvert, type, (value,))

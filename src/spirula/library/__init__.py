"""Maths and the built-ins of OpenCL and GLSL, written once in the kernel language.

This file only says where each function is. The others load when a kernel first needs them.

A *routine* implements one operation of the IR on scalars, for any target that lacks it. Its last
parameter, if it is `fmt`, gets the `Format` of its first. Nothing in a routine is reordered. A
product whose only use is a sum is fused where the target can fuse, and every routine meets
OpenCL's error bounds either way. A NumPy or `math` call in it is linked like any other.
"""

from __future__ import annotations

import importlib
from collections.abc import Callable
from typing import Any

from spirula.spirv.tables import cl, glsl, op

# Kernel code is generic over NumPy's scalar types, which Python's typing cannot express.
Real = Any
Integer = Any
Complex = Any


def _named(module: str, names: str, prefix: str = "") -> dict[int, str]:
    return {getattr(cl, prefix + name): f"{module}.{name}" for name in names.split()}


_EITHER_SIGN = "abs_diff add_sat sub_sat hadd rhadd clamp mul_hi mad_hi mad_sat mad24 upsample"
UNSIGNED: dict[int, str] = {
    **_named("integer", _EITHER_SIGN, "u_"),
    **_named("bits", "clz ctz popcount rotate"),
    cl.u_abs: "integer.absolute",
    op.IAddCarry: "integer.add_with_carry",
    op.ISubBorrow: "integer.subtract_with_borrow",
    op.UMulExtended: "integer.multiply_extended",
    op.BitCount: "bits.count",
    op.BitReverse: "bits.reverse",
    op.BitFieldInsert: "bits.insert_field",
    op.BitFieldUExtract: "bits.extract_field",
    glsl.FindILsb: "bits.lowest",
    glsl.FindUMsb: "bits.highest",
}
ROUTINES: dict[int, str] = {
    **UNSIGNED,
    **_named("integer", _EITHER_SIGN, "s_"),
    **_named("exponential", "exp exp2 exp10 expm1 sinh cosh tanh"),
    **_named("logarithm", "log log2 log10 log1p asinh acosh atanh"),
    **_named("power", "pow pown powr rootn cbrt rsqrt hypot"),
    **_named("trigonometric", "sin cos tan sinpi cospi tanpi"),
    **_named("inverse_trigonometric", "asin acos atan atan2 asinpi acospi atanpi atan2pi"),
    **_named("special", "erf erfc tgamma lgamma"),
    **_named("remainders", "fmod remainder"),
    **_named("floats", "copysign ilogb logb ldexp nextafter"),
    **_named("common", "fmin fmax fclamp fdim maxmag minmag mix step smoothstep sign"),
    **_named("common", "degrees radians native_recip"),
    cl.round: "common.round_away",
    cl.fma: "fused.fma",
    cl.s_abs: "integer.absolute",
    op.SMulExtended: "integer.multiply_extended",
    op.BitFieldSExtract: "bits.extract_field",
    op.FMod: "remainders.floor_remainder",
    op.IsNan: "floats.is_nan",
    op.IsInf: "floats.is_infinite",
    op.IsFinite: "floats.is_finite",
    op.IsNormal: "floats.is_normal",
    op.SignBitSet: "floats.sign_bit",
    op.Ordered: "floats.ordered",
    op.Unordered: "floats.unordered",
    glsl.FindSMsb: "bits.highest",
    glsl.SSign: "integer.sign",
    glsl.Fract: "common.shader_fract",
    glsl.FMix: "common.shader_mix",
    glsl.ModfStruct: "floats.modf",
    glsl.FrexpStruct: "floats.frexp",
}
# For float32 operations that may use the hardware's approximations.
FAST = _named("approximate", "exp exp10 log log2 log10 pow powr sin cos tan")
# For `pow`: the place and value of a constant operand, and the routine that takes the other one.
FIXED_POWERS = {
    (0, 2.0): "of_two", (0, 10.0): "of_ten",
    (1, 2.0): "square", (1, 3.0): "cube", (1, 0.5): "half", (1, 1.5): "three_halves",
    (1, -0.5): "minus_half", (1, -1.5): "minus_three_halves",
}  # fmt: skip
# The routines whose float16 result is not their float32 result, rounded.
FLOAT16 = frozenset(("floats.nextafter", "floats.is_normal", "floats.fract", "fused.fma"))


def load(path: str) -> Callable[..., Any]:
    """The function that "module.name" names."""
    module, name = path.split(".")
    function: Callable[..., Any] = getattr(importlib.import_module(f"{__name__}.{module}"), name)
    return function


# What a NumPy ufunc or `math` function is: an opcode, or the path of a function to call.
_Table = dict[str, int | str]


def _opcodes(names: str) -> _Table:
    return {name: getattr(cl, name) for name in names.split()}


def _functions(module: str, names: str) -> _Table:
    return {name: f"{module}.{name}" for name in names.split()}


_SHARED: _Table = {
    **_opcodes("sin cos tan sinh cosh tanh exp exp2 expm1 log2 log10 log1p sqrt cbrt fabs"),
    **_opcodes("floor ceil trunc copysign fmod degrees radians nextafter ldexp"),
    **_functions("floats", "frexp modf"),
    "isnan": op.IsNan, "isinf": op.IsInf, "isfinite": op.IsFinite,
}  # fmt: skip
_MATH_FLOAT: _Table = {
    **_SHARED,
    **_opcodes("asin acos atan atan2 asinh acosh atanh erf erfc lgamma pow remainder fma"),
    **_functions("python_math", "log hypot dist fsum prod sumprod isclose ulp"),
    "gamma": cl.tgamma,
}
_NUMPY_FLOAT: _Table = {
    **_SHARED,
    **_opcodes("log hypot rint fmin fmax"),
    **_functions("ufuncs", "sign heaviside logaddexp logaddexp2 spacing sinc"),
    "arcsin": cl.asin, "arccos": cl.acos, "arctan": cl.atan, "arctan2": cl.atan2,
    "arcsinh": cl.asinh, "arccosh": cl.acosh, "arctanh": cl.atanh,
    "power": cl.pow, "float_power": cl.pow, "deg2rad": cl.radians, "rad2deg": cl.degrees,
    "signbit": op.SignBitSet, "remainder": "remainders.floor_remainder",
    "floor_divide": "remainders.floor_divide", "divmod": "remainders.floor_divmod",
}  # fmt: skip
_MATH_INTEGER = _functions("number_theory", "gcd lcm isqrt factorial comb perm")
_NUMPY_INTEGER: _Table = {
    **_functions("number_theory", "gcd lcm power"),
    **_functions("integer", "sign fmod reciprocal bitwise_count"),
    **dict.fromkeys(("floor", "ceil", "trunc"), "integer.identity"),
}
_NUMPY_COMPLEX: _Table = {
    **_functions("complex_algebra", "divide reciprocal absolute sign sqrt rint"),
    **_functions("complex_algebra", "isnan isinf isfinite minimum maximum fmin fmax"),
    **_functions("complex_functions", "exp exp2 expm1 log log2 log10 log1p power"),
    **_functions("complex_functions", "sin cos tan sinh cosh tanh"),
    **_functions("complex_functions", "arcsin arccos arctan arcsinh arccosh arctanh"),
    "float_power": "complex_functions.power",
}
_TABLES: dict[tuple[str, str], _Table] = {
    ("math", "f"): _MATH_FLOAT, ("math", "i"): _MATH_INTEGER, ("math", "u"): _MATH_INTEGER,
    ("numpy", "f"): _NUMPY_FLOAT, ("numpy", "c"): _NUMPY_COMPLEX,
    ("numpy", "i"): _NUMPY_INTEGER, ("numpy", "u"): _NUMPY_INTEGER,
}  # fmt: skip
_OWN_FLOAT16 = ("nextafter", "spacing", "ulp", "fma")


def lookup(name: str, dtype: Any) -> int | Callable[..., Any] | None:
    """What "numpy.exp" or "math.gamma" is for a first operand of `dtype`.

    That is an opcode, a function in the kernel language, or None if there is none. For float16,
    None also means that the function is float32's, rounded.
    """
    module, _, function = name.partition(".")
    if dtype.char == "e" and function not in _OWN_FLOAT16:
        return None
    found = _TABLES.get((module, dtype.kind), {}).get(function)
    return load(found) if isinstance(found, str) else found

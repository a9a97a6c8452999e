"""The IR's opcodes: SPIR-V's, those of `cl` and `glsl`, and the few below.

A SPIR-V instruction keeps its meaning and operand order. Its ids (scopes and memory semantics
too) are `operands`, and its literals and enumerants are `immediates`. The exceptions:

| Opcode | Operands | Immediates |
|---|---|---|
| `Variable` | none; it may stand anywhere, and starts undefined | stored type, alignment |
| `Load` | pointer | alignment |
| `Store` | pointer, value | alignment |
| `CopyMemorySized` | target, source, bytes; they may overlap | their two alignments |
| `FunctionCall` | the `Function`, then arguments | |
| `ExtInst` (other sets than `cl` and `glsl`) | ids | set name, number, then literals |
| `Branch` | | block |
| `BranchConditional` | condition | true block, false block |
| `Switch` | selector | default block, then `(unsigned value, block)` pairs |

`Phi`, `Label`, merge instructions and `Undef` do not occur. Integer division by zero and a shift by
the width or more give an unspecified value, and never trap. Both operands of a shift have one
type. `SRem` has the dividend's sign and `SMod` the divisor's, on every target. `cl` maths has
OpenCL's full-profile accuracy unless the instruction is flagged `FAST`.
"""

from spirula.spirv.tables.op import *  # noqa: F403

_OWN = 0x30000

# Constructs: see `Construct`.
If = _OWN
Match = _OWN + 1
Scope = _OWN + 2
Loop = _OWN + 3

# Terminators of regions. Operands: the values carried. Immediates: the enclosing construct meant.
Exit = _OWN + 4
Continue = _OWN + 5

# pointer + index * scale. Operands: pointer, signed i32 or i64 index. Immediates: scale in bytes.
PtrAdd = _OWN + 6

# Operands: pointer, i8 value, bytes. Immediates: alignment.
FillMemory = _OWN + 7

# One component of a compute built-in, as an i32 or i64. Immediates: `BuiltIn`, axis (0 is x).
BuiltIn = _OWN + 8

# Python's indexing: index + length if the index is negative. Operands: index, length, of one
# signed type. With a `Site` as its immediate it faults, reporting both, unless the result is in
# [0, length); with None it checks nothing. `NO_UNSIGNED_WRAP` says that it is not negative.
Index = _OWN + 9

# Faults unless the condition holds. Operands: condition, scalars to report. Immediates: `Site`.
Check = _OWN + 10

# Operands: scalars to print. Immediates: `Site`.
Print = _OWN + 11

# Signed division that rounds down, as Python's. It is gone before any writer runs.
FloorDivide = _OWN + 12

# Passes number their private opcodes from here, through `effects.define`.
FIRST_PRIVATE = _OWN + 0x100

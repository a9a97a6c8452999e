"""Raises the alignment of loads and stores to what their addresses show.

LLVM joins neighbouring accesses into one only if it is told that the first is aligned.
"""

from __future__ import annotations

from spirula import ir
from spirula.ir import op

_WIDEST = 16
_KEEPING = (op.SConvert, op.UConvert, op.SNegate)


def infer_alignment(module: ir.Module) -> None:
    for function in module.definitions():
        _infer(function)


def _infer(function: ir.Function) -> None:
    # The greatest power of two that is known to divide each integer or address.
    known: dict[ir.Value, int] = {p: p.decorations.get("alignment", 1) for p in function.parameters}

    def unit(value: ir.Value) -> int:
        if isinstance(value, ir.Constant):
            return _lowest_bit(value.bits)
        return value.alignment if isinstance(value, ir.Global) else known.get(value, 1)

    for it in function.instructions():
        opcode, operands = it.opcode, it.operands
        if opcode == op.Load or opcode == op.Store:
            it.immediates = (max(it.immediates[0], min(unit(operands[0]), _WIDEST)),)
        elif opcode == op.PtrAdd:
            known[it] = min(unit(operands[0]), unit(operands[1]) * _lowest_bit(it.immediates[0]))
        elif opcode == op.IMul:
            known[it] = min(unit(operands[0]) * unit(operands[1]), _WIDEST)
        elif opcode == op.IAdd or opcode == op.ISub or opcode in _KEEPING:
            known[it] = min(map(unit, operands))


def _lowest_bit(number: int) -> int:
    return min(number & -number or _WIDEST, _WIDEST)

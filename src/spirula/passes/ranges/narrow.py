"""Computes in 32 bits the 64-bit integers that the analysis found to fit."""

from __future__ import annotations

from collections.abc import Sequence

from spirula import ir
from spirula.ir import cl, op
from spirula.ir.effects import EFFECTS, PURE
from spirula.passes.entries import host_value
from spirula.passes.ranges.analysis import Analysis
from spirula.passes.ranges.conditions import COMPARISONS
from spirula.passes.ranges.intervals import WHOLE, within

# The low half of the result depends only on the low halves of the operands.
_MODULAR = frozenset((
    op.IAdd, op.ISub, op.IMul, op.SNegate, op.Not, op.Select, op.BuiltIn,
    op.BitwiseAnd, op.BitwiseOr, op.BitwiseXor,
))  # fmt: skip
# These are the same in 32 bits if operands and result fit.
_SIGNED = frozenset((op.FloorDivide, op.SMod, op.Index, cl.s_min, cl.s_max, cl.s_abs))
_READERS = frozenset((*COMPARISONS, op.ConvertSToF, op.PtrAdd))
_SHIFTS = (op.ShiftLeftLogical, op.ShiftRightArithmetic)


def narrow(analysis: Analysis) -> None:
    narrower = _Narrower(analysis)
    function = analysis.function
    if function.entry:
        narrower.retype(function.parameters)
    narrower.block(function.body, ir.Builder(ir.Block()))


class _Narrower:
    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis
        self.new: dict[ir.Value, ir.Value] = {}
        # The parameters and results that now have 32 bits, and that stand for themselves.
        self.retyped: set[ir.Value] = set()

    def fits(self, value: ir.Value) -> bool:
        if value.type is not ir.i64:
            return True
        return within(self.analysis.interval(value), WHOLE[ir.i32])

    def retype(self, parameters: Sequence[ir.Parameter]) -> None:
        for parameter in parameters:
            stride = parameter.source and parameter in self.analysis.offsets
            if parameter.type is ir.i64 and (stride or self.fits(parameter)):
                if stride:
                    self.analysis.launch.conditions += sorted(self.analysis.offsets[parameter])
                parameter.type = ir.i32
                self.retyped.add(parameter)

    def operand(self, builder: ir.Builder, value: ir.Value, wide: ir.Type) -> ir.Value:
        """The new form of a value, with `wide` as its type if it used to have 64 bits."""
        new = self.new.get(value, value)
        if value.type is ir.i64 or value in self.retyped:
            return builder.resize(new, wide, signed=True)
        return new

    def carry(self, builder: ir.Builder, jump: ir.Instruction, targets: Sequence[ir.Value]) -> None:
        pairs = zip(jump.operands, targets, strict=True)
        jump.operands = tuple([self.operand(builder, value, to.type) for value, to in pairs])

    def block(self, block: ir.Block, builder: ir.Builder) -> None:
        old, block.instructions = block.instructions, []
        builder.enter(block)
        for instruction in old:
            builder.location = instruction.location
            opcode = instruction.opcode
            if opcode == op.Exit:
                self.carry(builder, instruction, instruction.immediates[0].results)
            elif opcode == op.Continue:
                self.carry(builder, instruction, instruction.immediates[0].regions[0].parameters)
            elif opcode == op.Loop:
                self.retype(instruction.regions[0].parameters)
                self.carry(builder, instruction, instruction.regions[0].parameters)
            elif self.compute(builder, instruction):
                continue
            block.instructions.append(instruction)
            if isinstance(instruction, ir.Construct):
                self.retype(instruction.results)
                for region in instruction.regions:
                    self.block(region, builder)
        builder.leave()

    def can_narrow(self, instruction: ir.Instruction) -> bool:
        opcode, operands = instruction.opcode, instruction.operands
        if opcode in _READERS:
            return all(map(self.fits, operands))
        if instruction.type is not ir.i64 or not self.fits(instruction):
            return False
        if opcode in _MODULAR:
            return True
        if opcode in _SHIFTS:
            return self.fits(operands[0]) and within(self.analysis.interval(operands[1]), (0, 31))
        return (opcode in _SIGNED or instruction in self.analysis.natural) and all(
            map(self.fits, operands)
        )

    def compute(self, builder: ir.Builder, old: ir.Instruction) -> bool:
        """Builds a replacement, or updates the operands and tells that the instruction stays."""
        opcode, type, flags = old.opcode, old.type, old.flags
        if opcode in (op.SConvert, op.UConvert) and not flags and type in WHOLE:
            self.new[old] = self.convert(builder, old)
            return True
        wide = ir.i64
        if self.can_narrow(old):
            wide, type = ir.i32, ir.i32 if type is ir.i64 else type
            if flags and old not in self.analysis.offsets and not all(map(self.fits, old.operands)):
                flags &= ~ir.NO_SIGNED_WRAP
        operands = tuple([self.operand(builder, value, wide) for value in old.operands])
        if old in self.analysis.wraps:
            self.new[old] = _wrap(builder, operands[0], operands[1], self.analysis.wraps[old])
        elif type is ir.i32 and (divisor := self.analysis.natural.get(old)):
            self.new[old] = self.divide(builder, opcode, operands, divisor)
        elif type is not old.type or (EFFECTS.get(opcode) == PURE and not old.decorations):
            self.new[old] = builder.emit(opcode, type, operands, old.immediates, flags)
        else:
            old.operands = operands
            return False
        return True

    def convert(self, builder: ir.Builder, old: ir.Instruction) -> ir.Value:
        (source,) = old.operands
        value = self.new.get(source, source)
        # A value that was narrowed stands for its own sign extension.
        signed = old.opcode == op.SConvert or source.type is ir.i64 or source in self.retyped
        return builder.resize(
            value, ir.i32 if old.type is ir.i64 and self.fits(old) else old.type, signed
        )

    def divide(
        self, builder: ir.Builder, opcode: int, operands: tuple[ir.Value, ...], divisor: str
    ) -> ir.Value:
        """Divides a 31-bit number by multiplying with a reciprocal that the host rounds up."""
        function = self.analysis.function
        shift = f"31 + ({divisor} - 1).bit_length()"
        reciprocal = host_value(function, ir.i32, f"-((-1 << {shift}) // max(1, {divisor}))")
        left, factor, count = (
            builder.resize(value, ir.i64, signed=False)
            for value in (operands[0], reciprocal, host_value(function, ir.i32, shift))
        )
        product = builder.binary(op.ShiftRightLogical, builder.binary(op.IMul, left, factor), count)
        quotient = builder.resize(product, ir.i32, signed=False)
        if opcode == op.UDiv:
            return quotient
        return builder.binary(op.ISub, operands[0], builder.binary(op.IMul, quotient, operands[1]))


def _wrap(builder: ir.Builder, value: ir.Value, divisor: ir.Value, quotients: range) -> ir.Value:
    """The remainder of a division whose quotient is in the range.

    Each sum is used only where it cannot wrap, so it is flagged, and stays a polynomial.
    """
    for _ in range(1, quotients.stop):
        less = builder.binary(op.ISub, value, divisor, ir.NO_SIGNED_WRAP)
        value = builder.select(builder.compare(op.SLessThan, value, divisor), value, less)
    if quotients.start < 0:
        more = builder.binary(op.IAdd, value, divisor, ir.NO_SIGNED_WRAP)
        value = builder.select(builder.compare(op.SLessThan, value, 0), more, value)
    return value

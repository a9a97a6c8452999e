"""Lowers `Index`, `Check` and `Print`.

A work-item that faults reports it and returns. A helper that may fault gives its caller a flag
beside its result. Where a group waits at barriers, `group_faults` keeps its work-items together.
"""

from __future__ import annotations

from collections.abc import Callable

from spirula import ir
from spirula.ir import op
from spirula.ir.rewrite import Rule, rewrite
from spirula.passes.entries import host_value
from spirula.passes.inline import callees_first


def may_fault(instruction: ir.Instruction) -> bool:
    opcode = instruction.opcode
    return opcode == op.Check or (opcode == op.Index and instruction.immediates[0] is not None)


def lower_checks(module: ir.Module) -> None:
    instructions = [i for function in module.definitions() for i in function.instructions()]
    opcodes = {instruction.opcode for instruction in instructions}
    if opcodes.isdisjoint((op.Index, op.Check, op.Print)):
        return
    lowering = Lowering(module)
    if op.ControlBarrier in opcodes and any(map(may_fault, instructions)):
        from spirula.passes.group_faults import lower_group_faults

        lower_group_faults(lowering)
    for function in callees_first(module):
        lowering.lower(function)
    for function, _ in module.entries():
        function.decorations["sites"] = (
            *function.decorations.get("sites", ()),
            *lowering.reports.sites,
        )


def wrap_index(builder: ir.Builder, index: ir.Value, length: ir.Value) -> ir.Value:
    negative = builder.compare(op.SLessThan, index, 0)
    return builder.select(negative, builder.binary(op.IAdd, index, length), index)


def report_buffer(function: ir.Function) -> ir.Value:
    if function.entry:
        return host_value(function, ir.global_pointer, "report")
    return function.parameters[-1]


class Lowering:
    def __init__(self, module: ir.Module) -> None:
        from spirula.passes.reports import Reports

        self.module = module
        self.reports = Reports(module)
        # The helpers that now take the report buffer, and whether each also gives a flag.
        self.changed: dict[ir.Value, bool] = {}

    def lower(self, function: ir.Function) -> None:
        instructions = function.instructions()
        calls = [i.operands[0] for i in instructions if i.opcode == op.FunctionCall]
        faults = any(map(may_fault, instructions)) or any(map(self.changed.get, calls))
        prints = any(i.opcode == op.Print for i in instructions)
        if not function.entry and (faults or prints or any(c in self.changed for c in calls)):
            self.changed[function] = faults
            function.parameters.append(ir.Parameter(ir.global_pointer, "report"))
            if faults:
                _add_flag(function)

        def stop_unless(builder: ir.Builder, holds: ir.Value, cause: ir.Instruction) -> None:
            def stop() -> None:
                if cause.opcode != op.FunctionCall:
                    self.report(builder, report_buffer(function), cause)
                builder.return_(None if function.entry else ir.zero(function.result))

            if holds is not ir.true:
                builder.if_(holds, lambda: (), stop)

        def call(builder: ir.Builder, old: ir.Instruction) -> ir.Value | None:
            callee, *arguments = old.operands
            if callee not in self.changed:
                return old
            assert isinstance(callee, ir.Function)
            new = builder.call(callee, (*arguments, report_buffer(function)))
            if not self.changed[callee]:
                return new
            stop_unless(builder, new if old.type is ir.void else builder.extract(new, 1), old)
            return None if old.type is ir.void else builder.extract(new, 0)

        rules = check_rules(stop_unless)
        rules[op.Print] = lambda builder, old: self.report(builder, report_buffer(function), old)
        rewrite(function, {**rules, op.FunctionCall: call})

    def report(self, builder: ir.Builder, buffer: ir.Value, cause: ir.Instruction) -> None:
        site: ir.Site = cause.immediates[0]
        values = cause.operands[1:] if cause.opcode == op.Check else cause.operands
        # The optimiser narrows Python's integers, and the host reads them at their own width.
        shown = [
            builder.resize(value, ir.i64, signed=True) if dtype == "int64" else value
            for value, dtype in zip(values, site.dtypes, strict=True)
        ]
        self.reports.report(builder, buffer, site, shown)


def check_rules(
    require: Callable[[ir.Builder, ir.Value, ir.Instruction], None],
) -> dict[int, Rule]:
    """Rules for `Index` and `Check`, which call `require(builder, condition, instruction)`."""

    def index(builder: ir.Builder, old: ir.Instruction) -> ir.Value:
        position, length = old.operands
        natural = old.flags & ir.NO_UNSIGNED_WRAP
        wrapped = position if natural else wrap_index(builder, position, length)
        if may_fault(old):
            require(builder, builder.compare(op.ULessThan, wrapped, length), old)
        return wrapped

    return {op.Index: index, op.Check: lambda builder, old: require(builder, old.operands[0], old)}


def _add_flag(function: ir.Function) -> None:
    """Makes the function give true with its result. Its zero value then stands for a fault."""
    result = function.result
    function.result = ir.boolean if result is ir.void else ir.Struct((result, ir.boolean))

    def succeed(builder: ir.Builder, old: ir.Instruction) -> None:
        values = (*old.operands, ir.true)
        builder.return_(builder.construct(function.result, values) if old.operands else ir.true)

    rewrite(function, {op.Return: succeed, op.ReturnValue: succeed})

"""Builds the code that writes faults and prints to the report buffer (see `ir.interface`)."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from spirula import ir
from spirula.errors import CompileError
from spirula.ir import interface, op
from spirula.spirv.tables.enums import FunctionControl

Writer = Callable[[ir.Builder, ir.Value, Sequence[ir.Value]], None]


class Reports:
    """Each report is a call, which keeps this cold code out of the kernel's way."""

    def __init__(self, module: ir.Module) -> None:
        self.module = module
        self.sites: dict[ir.Site, int] = {}
        self.functions: dict[tuple[Writer, int], ir.Function] = {}

    def report(
        self, builder: ir.Builder, buffer: ir.Value, site: ir.Site, values: Sequence[ir.Value]
    ) -> None:
        writer = _write_print if site.kind in ("print", "printf") else _write_fault
        if writer is _write_fault and len(values) > interface.REPORT_VALUES:
            message = f"a fault's message can show at most {interface.REPORT_VALUES} values"
            raise CompileError(message, site.location)
        if site not in self.sites:
            self.sites[site] = interface.site_code(site)
        words = [ir.constant(ir.i64, self.sites[site]), *(_word(builder, v) for v in values)]
        builder.call(self.function(writer, len(words)), (buffer, *words))

    def function(self, writer: Writer, count: int) -> ir.Function:
        if (writer, count) not in self.functions:
            buffer, words = (
                ir.Parameter(ir.global_pointer),
                [ir.Parameter(ir.i64) for _ in range(count)],
            )
            function = ir.Function(f"spirula{writer.__name__}_{count}", (buffer, *words))
            function.control = FunctionControl.DontInline
            function.blocks.append(ir.Block())
            builder = ir.Builder(function.body)
            writer(builder, buffer, words)
            builder.return_()
            self.module.functions.append(function)
            self.functions[writer, count] = function
        return self.functions[writer, count]


def _word(builder: ir.Builder, value: ir.Value) -> ir.Value:
    type = value.type
    if type is ir.boolean:
        return builder.select(value, ir.constant(ir.i64, 1), ir.zero(ir.i64))
    if isinstance(type, ir.Pointer):
        return builder.emit(op.ConvertPtrToU, ir.i64, (value,))
    return builder.resize(builder.bitcast(value, ir.Int(type.size * 8)), ir.i64, signed=False)


def _store_words(builder: ir.Builder, pointer: ir.Value, words: Sequence[ir.Value]) -> None:
    for index, word in enumerate(words):
        builder.store(builder.ptr_add(pointer, index, 8), word)


def _write_fault(builder: ir.Builder, buffer: ir.Value, words: Sequence[ir.Value]) -> None:
    """The work-item that sets the low half of the code owns the record."""
    record = builder.ptr_add(buffer, interface.REPORT_FAULT)
    low, nothing = builder.resize(words[0], ir.i32, signed=False), ir.zero(ir.i32)

    def claim() -> None:
        before = builder.atomic(op.AtomicCompareExchange, ir.i32, record, low, nothing)
        first = builder.compare(op.IEqual, before, nothing)
        builder.if_(first, lambda: _store_words(builder, record, words))

    # The buffer may lie across a bus, where a million atomics on one word would take seconds.
    builder.if_(builder.compare(op.IEqual, builder.load(ir.i32, record), nothing), claim)


def _write_print(builder: ir.Builder, buffer: ir.Value, words: Sequence[ir.Value]) -> None:
    cursor, length = builder.ptr_add(buffer, interface.REPORT_CURSOR), len(words)

    def append() -> None:
        position = builder.atomic(op.AtomicIAdd, ir.i32, cursor, ir.constant(ir.i32, length))
        fits = builder.compare(op.ULessThanEqual, position, interface.REPORT_LOG_WORDS - length)
        log = builder.ptr_add(buffer, interface.REPORT_LOG)
        builder.if_(fits, lambda: _store_words(builder, builder.ptr_add(log, position, 8), words))

    # A full log is left alone, so that the cursor never wraps.
    used = builder.load(ir.i32, cursor)
    builder.if_(builder.compare(op.ULessThanEqual, used, interface.REPORT_LOG_WORDS), append)

"""Decorations, linkage, names, lines and the source language."""

from __future__ import annotations

from spirula import ir
from spirula.backends.spirv.opencl.base import OpenCLWriter
from spirula.errors import Location
from spirula.ir import op
from spirula.ir.types import Decorations
from spirula.spirv.emitter import append
from spirula.spirv.tables.enums import Decoration, LinkageType
from spirula.spirv.words import string_words

_REPEATABLE = (Decoration.FuncParamAttr, Decoration.UserSemantic)
_OF_POINTERS = (Decoration.Restrict, Decoration.Aliased, Decoration.Alignment)
# A global's `constant` says the first, and nothing else may have it. The others are only hints.
_DROPPED = (Decoration.Constant, Decoration.Uniform, Decoration.UniformId)
# The IR holds the values of these decorations' constants.
_BY_VALUE = {
    Decoration.AlignmentId: Decoration.Alignment,
    Decoration.MaxByteOffsetId: Decoration.MaxByteOffset,
}
# Khronos's translator reads these strings back into LLVM's kernel metadata.
_ARGUMENT_STRINGS = {"type_name": "kernel_arg_type", "type_qualifier": "kernel_arg_type_qual"}


def decorate(writer: OpenCLWriter, target: int, type: ir.Type, decorations: Decorations) -> None:
    for key, operands in decorations.items():
        misplaced = key in _OF_POINTERS and not isinstance(type, ir.Pointer)
        if isinstance(key, int) and key not in _DROPPED and not misplaced:
            for items in zip(operands) if key in _REPEATABLE else (operands,):
                writer.out.add_decoration(target, _BY_VALUE.get(key, key), *writer.words(items))


def describe_symbol(writer: OpenCLWriter, target: int, symbol: ir.Symbol, defined: bool) -> None:
    writer.out.add_name(target, symbol.name)
    decorate(writer, target, symbol.type, symbol.decorations)
    linkage = symbol.linkage if defined else LinkageType.Import
    if linkage is not None and not (isinstance(symbol, ir.Function) and symbol.entry):
        name = string_words(symbol.name)
        writer.out.add_decoration(target, Decoration.LinkageAttributes, *name, linkage)


def describe_arguments(writer: OpenCLWriter, kernel: ir.Function) -> None:
    for key, prefix in _ARGUMENT_STRINGS.items():
        texts = [parameter.decorations.get(key, "") for parameter in kernel.parameters]
        if any(texts):
            writer.out.unique_string(f"{prefix}.{kernel.name}.{','.join(texts)},")


def describe_source(writer: OpenCLWriter) -> None:
    notes, sources = writer.module.notes, writer.out.sources
    for name in notes.get("source_extensions", ()):
        append(sources, op.SourceExtension, *string_words(name))
    if "source" in notes:
        append(sources, op.Source, *notes["source"])


def write_line(writer: OpenCLWriter, location: Location | None) -> None:
    writer.location = location
    if location is None:
        writer.out.statement(op.NoLine)
    else:
        file = writer.out.unique_string(location.file)
        writer.out.statement(op.Line, file, location.line, location.column)

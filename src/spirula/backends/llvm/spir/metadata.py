"""What LLVM IR keeps beside the code: kernel arguments, decorations, execution modes and lines."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from spirula import ir
from spirula.backends.llvm.spelling import quoted
from spirula.backends.llvm.spir.mangling import handle, type_name
from spirula.backends.llvm.writer import Writer
from spirula.errors import Location
from spirula.ir.types import Decorations
from spirula.spirv.tables.enums import (
    AccessQualifier,
    AddressingModel,
    Decoration,
    Dim,
    ExecutionMode,
    FunctionParameterAttribute,
    MemoryModel,
    SourceLanguage,
)

_OPENCL_C_1_2 = SourceLanguage.OpenCL_C, 102000
# The modes that OpenCL C spells as attributes of a kernel.
_KERNEL_ATTRIBUTES = {
    ExecutionMode.LocalSizeHint: "work_group_size_hint",
    ExecutionMode.SubgroupSize: "intel_reqd_sub_group_size",
}
_HINTED_TYPES = (ir.i8, ir.i16, ir.i32, ir.i64, ir.f16, ir.f32, ir.f64)
_ACCESS = {
    AccessQualifier.ReadOnly: "read_only",
    AccessQualifier.WriteOnly: "write_only",
    AccessQualifier.ReadWrite: "read_write",
}
_DIMENSIONS = {Dim.Buffer: "1d_buffer", 0: "1d", 1: "2d", 2: "3d"}
_QUALIFIERS = {
    FunctionParameterAttribute.NoWrite: "const",
    FunctionParameterAttribute.NoAlias: "restrict",
}
# LLVM's own syntax says these.
_SPELT_ELSEWHERE = (Decoration.FuncParamAttr, Decoration.LinkageAttributes, Decoration.Constant)


def tuple_node(writer: Writer, items: Iterable[Any]) -> str:
    """A node of integers, strings, values and, for each inner list, another node."""

    def field(item: Any) -> str:
        if isinstance(item, list | tuple):
            return tuple_node(writer, item)
        item = ir.undefined(item) if isinstance(item, ir.Type) else item
        if isinstance(item, ir.Value):
            return writer.typed(item)
        return (
            "!" + quoted(item) if isinstance(item, str) else writer.typed(ir.constant(ir.i32, item))
        )

    return writer.node("!{" + ", ".join(map(field, items)) + "}")


def decoration_list(decorations: Decorations) -> list[tuple[Any, ...]]:
    """SPIR-V's decorations, each as its number and its operands."""
    found: list[tuple[Any, ...]] = []
    for key, operands in decorations.items():
        if isinstance(key, int) and key not in _SPELT_ELSEWHERE:
            repeated = key == Decoration.UserSemantic
            found += [(key, operand) for operand in operands] if repeated else [(key, *operands)]
    return found


def member_decorations(type: ir.Type) -> list[tuple[Any, ...]]:
    """Those of a block's members, each as the member's index, the number and the operands."""
    while isinstance(type, ir.Array):
        type = type.element
    triples = type.decorations if isinstance(type, ir.Struct) else ()
    return [(n, key, *value) for n, key, value in triples if n is not None and isinstance(key, int)]


def attachments(writer: Writer, nodes: dict[str, Any]) -> list[str]:
    return [f"!{name} {tuple_node(writer, items)}" for name, items in nodes.items()]


def _argument_type(writer: Writer, parameter: ir.Parameter) -> str:
    type, notes = parameter.type, parameter.decorations
    if isinstance(type, ir.Pointer):
        by_value = FunctionParameterAttribute.ByVal in notes.get(Decoration.FuncParamAttr, ())
        return type_name(writer, notes.get("pointee", ir.i8)) + "*" * (not by_value)
    if isinstance(type, ir.Image):
        traits = (
            "_array" * type.arrayed + "_msaa" * type.multisampled + "_depth" * (type.depth == 1)
        )
        return f"image{_DIMENSIONS.get(type.dim, '2d')}{traits}_t"
    if isinstance(type, ir.Opaque):
        return "pipe" if type.opcode == ir.op.TypePipe else f"{handle(type).name.lower()}_t"
    return type_name(writer, type)


def _argument(writer: Writer, parameter: ir.Parameter) -> dict[str, Any]:
    type, notes = parameter.type, parameter.decorations
    kinds = notes.get(Decoration.FuncParamAttr, ())
    qualifiers = [word for kind, word in _QUALIFIERS.items() if kind in kinds]
    qualifiers += ["volatile"] * (Decoration.Volatile in notes)
    space, access = (
        writer.abi.spaces.get(type.space, 0) if isinstance(type, ir.Pointer) else 0,
        "none",
    )
    is_pipe = isinstance(type, ir.Opaque) and type.opcode == ir.op.TypePipe
    if is_pipe or isinstance(type, ir.Image):
        space, access = 1, _ACCESS[handle(type).numbers[-1]]
    name = notes.get("type_name") or _argument_type(writer, parameter)
    return {
        "addr_space": space,
        "access_qual": notes.get("access_qualifier", access),
        "type": name,
        "base_type": name,
        "type_qual": notes.get("type_qualifier", "pipe" if is_pipe else " ".join(qualifiers)),
        "name": parameter.name,
    }


def kernel_nodes(writer: Writer, function: ir.Function, entry: ir.Entry) -> dict[str, Any]:
    """What OpenCL knows of a kernel."""
    arguments = [_argument(writer, parameter) for parameter in function.parameters]
    keys = ["addr_space", "access_qual", "type", "base_type", "type_qual"]
    keys += ["name"] * any(parameter.name for parameter in function.parameters)
    nodes: dict[str, Any] = {
        f"kernel_arg_{key}": [found[key] for found in arguments] for key in keys
    }
    nodes |= {
        name: entry.modes[mode] for mode, name in _KERNEL_ATTRIBUTES.items() if mode in entry.modes
    }
    if entry.group:
        nodes["reqd_work_group_size"] = entry.group
    for hint in entry.modes.get(ExecutionMode.VecTypeHint, ()):
        lanes, scalar = hint >> 16, _HINTED_TYPES[min(hint & 0xFFFF, len(_HINTED_TYPES) - 1)]
        nodes["vec_type_hint"] = ir.undefined(ir.Vector(scalar, lanes) if lanes > 1 else scalar), 1
    return nodes


def module_nodes(module: ir.Module) -> dict[str, list[Any]]:
    """The operands of each named node."""
    is_kernel, notes = module.flavour == "kernel", module.notes
    modes = []
    for function, entry in module.entries():
        own = dict(entry.modes)
        if is_kernel:
            for mode in (*_KERNEL_ATTRIBUTES, ExecutionMode.VecTypeHint):
                own.pop(mode, None)
        elif entry.group:
            own[ExecutionMode.LocalSize] = entry.group
        modes += [(function, mode, *operands) for mode, operands in own.items()]
    nodes: dict[str, list[Any]] = {"spirv.ExecutionMode": modes}
    if not is_kernel:
        entries = [(entry.stage, function, function.name) for function, entry in module.entries()]
        return nodes | {
            "spirv.EntryPoint": entries,
            "spirv.Source": [notes["source"]] if "source" in notes else [],
        }
    language, version = notes.get("source", _OPENCL_C_1_2)
    addressing = (
        AddressingModel.Physical64 if module.pointer_width == 64 else AddressingModel.Physical32
    )
    nodes["spirv.MemoryModel"] = [(addressing, notes.get("memory_model", MemoryModel.OpenCL))]
    nodes["spirv.Source"] = [(language, version)]
    if language == SourceLanguage.OpenCL_C:
        major, minor = version // 100_000, version % 100_000 // 1000
        nodes["opencl.ocl.version"] = [(major, minor)]
        nodes["opencl.spir.version"] = [(2, 0) if major > 1 else (1, 2)]
    if extensions := notes.get("source_extensions"):
        nodes["opencl.used.extensions"] = [extensions]
    return nodes


class Lines:
    """Debug information that has files, lines and columns, and nothing else."""

    def __init__(self) -> None:
        self.unit = ""
        self.scopes: dict[ir.Function, tuple[str, str] | None] = {}

    def _file(self, writer: Writer, location: Location) -> str:
        return writer.node(f'!DIFile(filename: {quoted(location.file)}, directory: "")')

    def subprogram(self, writer: Writer, function: ir.Function) -> tuple[str, str] | None:
        """The function's node and its file's name, if any of its code has a location."""
        if function not in self.scopes:
            located = (it.location for it in function.instructions() if it.location)
            first = next(located, None)
            self.scopes[function] = first and self._describe(
                writer, function, function.location or first
            )
        return self.scopes[function]

    def _describe(self, writer: Writer, function: ir.Function, start: Location) -> tuple[str, str]:
        file = self._file(writer, start)
        self.unit = self.unit or writer.node(
            f'!DICompileUnit(language: DW_LANG_OpenCL, file: {file}, producer: "Spirula", '
            "emissionKind: LineTablesOnly)",
            distinct=True,
        )
        type = writer.node(f"!DISubroutineType(types: {writer.node('!{}')})")
        text = (
            f"!DISubprogram(name: {quoted(function.name)}, scope: {file}, file: {file}, "
            f"line: {start.line}, type: {type}, spFlags: DISPFlagDefinition, unit: {self.unit})"
        )
        return writer.node(text, distinct=True), start.file

    def trailer(self, writer: Writer, location: Location | None) -> str:
        """Every call in a function that has lines needs one, so line 0 stands for none."""
        found = self.subprogram(writer, writer.function)
        if not found:
            return ""
        scope, file = found
        if location and location.file != file:
            other = self._file(writer, location)
            scope = writer.node(
                f"!DILexicalBlockFile(scope: {scope}, file: {other}, discriminator: 0)"
            )
        line, column = (location.line, min(location.column, 0xFFFF)) if location else (0, 0)
        return ", !dbg " + writer.node(
            f"!DILocation(line: {line}, column: {column}, scope: {scope})"
        )

    def finish(self, writer: Writer) -> None:
        if self.unit:
            version = tuple_node(writer, (2, "Debug Info Version", 3))
            writer.definitions += [
                f"!llvm.dbg.cu = !{{{self.unit}}}",
                f"!llvm.module.flags = !{{{version}}}",
            ]

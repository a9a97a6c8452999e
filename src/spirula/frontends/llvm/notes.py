"""Turns attributes and metadata into the notes that `spirula.frontends` describes."""

from __future__ import annotations

import re
from typing import Any

from spirula import ir
from spirula.errors import CompileError
from spirula.frontends.llvm import types
from spirula.frontends.llvm.metadata import Metadata
from spirula.frontends.llvm.symbols import Header, Symbols
from spirula.ir import op
from spirula.ir.types import Decorations
from spirula.spirv.tables.enums import (
    Decoration,
    ExecutionMode,
    FPFastMathMode,
    FunctionControl,
    FunctionParameterAttribute,
    MemoryModel,
    SourceLanguage,
)

_KERNEL_MARKS = {"spir_kernel", "ptx_kernel", "amdgpu_kernel", "hlsl.shader"}
_PARAMETER_ATTRIBUTES = {
    "zeroext": FunctionParameterAttribute.Zext, "signext": FunctionParameterAttribute.Sext,
    "byval": FunctionParameterAttribute.ByVal, "byref": FunctionParameterAttribute.ByVal,
    "sret": FunctionParameterAttribute.Sret, "noalias": FunctionParameterAttribute.NoAlias,
    "readonly": FunctionParameterAttribute.NoWrite,
    "readnone": FunctionParameterAttribute.NoReadWrite,
}  # fmt: skip
_CONTROLS = {"alwaysinline": FunctionControl.Inline, "noinline": FunctionControl.DontInline}
_MEMORY_CONTROLS = {"none": FunctionControl.Const, "read": FunctionControl.Pure}
_FAST_MATH = {
    "nnan": FPFastMathMode.NotNaN, "ninf": FPFastMathMode.NotInf, "nsz": FPFastMathMode.NSZ,
    "arcp": FPFastMathMode.AllowRecip,
}  # fmt: skip
_ARGUMENT_NOTES = {
    "kernel_arg_type": "type_name", "kernel_arg_type_qual": "type_qualifier",
    "kernel_arg_access_qual": "access_qualifier",
}  # fmt: skip
_MODES = {
    "work_group_size_hint": ExecutionMode.LocalSizeHint,
    "intel_reqd_sub_group_size": ExecutionMode.SubgroupSize,
    "reqd_sub_group_size": ExecutionMode.SubgroupSize,
}
_ACCESS = {"write_only": "wo", "read_write": "rw"}
_SCALARS: dict[str, ir.Type] = {
    "char": ir.i8, "short": ir.i16, "int": ir.i32, "long": ir.i64,
    "half": ir.f16, "float": ir.f32, "double": ir.f64,
}  # fmt: skip
_POINTEE = re.compile(rf"u?({'|'.join(_SCALARS)})(?:(\d+)| __attr.*type\((\d+)\)+)?\*$")
# Those that say something about the program's data, and hold wherever they stand.
_CARRIED_DECORATIONS = (
    Decoration.Restrict, Decoration.Aliased, Decoration.Volatile, Decoration.Constant,
    Decoration.Alignment, Decoration.MaxByteOffset, Decoration.UserSemantic,
)  # fmt: skip


def float_notes(keywords: dict[str, Any]) -> tuple[int, int]:
    """The instruction flags and the `FPFastMathMode` mask for LLVM's fast-math flags."""
    if "fast" in keywords:
        return ir.FAST, FPFastMathMode.Fast
    mask = sum(bit for keyword, bit in _FAST_MATH.items() if keyword in keywords)
    if "afn" in keywords and "reassoc" in keywords:
        return ir.FAST, mask
    return 0 if "contract" in keywords or "reassoc" in keywords else ir.EXACT, mask


def _parameter_notes(attributes: dict[str, Any], type: ir.Type) -> Decorations:
    notes: Decorations = {}
    kinds = [kind for name, kind in _PARAMETER_ATTRIBUTES.items() if name in attributes]
    if attributes.get("captures") == "none":
        kinds.append(FunctionParameterAttribute.NoCapture)
    if kinds:
        notes[Decoration.FuncParamAttr] = tuple(sorted(kinds))
    if isinstance(type, ir.Pointer):
        if "align" in attributes:
            notes[Decoration.Alignment] = (int(attributes["align"]),)
        if "dereferenceable" in attributes:
            notes[Decoration.MaxByteOffset] = (int(attributes["dereferenceable"]),)
    for name in attributes.keys() & {"byval", "byref", "sret"}:
        notes["pointee"] = types.legal(types.in_memory(attributes[name]))
    return notes


def listed_decorations(metadata: Metadata, node: str) -> Decorations:
    """Those of a `spirv.Decorations` node."""
    listed = (item for item in metadata.nodes(node) if item and item[0] in _CARRIED_DECORATIONS)
    return {kind: tuple(operands) for kind, *operands in listed}


def annotate_function(header: Header, metadata: Metadata) -> None:
    function, attributes = header.function, header.attributes
    function.location = metadata.location(header.attachments.get("dbg", ""))
    function.control = sum(bit for name, bit in _CONTROLS.items() if name in attributes)
    function.control |= _MEMORY_CONTROLS.get(attributes.get("memory", ""), 0)
    function.decorations |= _parameter_notes(attributes, ir.void)
    for parameter, notes in zip(function.parameters, header.parameter_attributes, strict=True):
        if notes:
            parameter.decorations = _parameter_notes(notes, parameter.type)
    lists = metadata.node(header.attachments.get("spirv.ParameterDecorations", ""))
    for parameter, node in zip(function.parameters, lists, strict=False):
        if isinstance(parameter.type, ir.Pointer):
            parameter.decorations |= listed_decorations(metadata, node)


def is_kernel(header: Header) -> bool:
    return bool(header.attributes.keys() & _KERNEL_MARKS)


def annotate_kernel(header: Header, name: str, metadata: Metadata) -> None:
    function = header.function
    entry = function.entry = ir.Entry()
    function.linkage = None
    notes = {kind: metadata.node(node) for kind, node in header.attachments.items()}
    # SPIR 1.2 lists the same nodes for the whole module, each headed by its kind.
    for kernel, *nodes in filter(None, metadata.nodes("!opencl.kernels")):
        if kernel == name:
            notes |= {kind: items for kind, *items in filter(None, map(metadata.node, nodes))}
    modes = {mode: _integers(notes[kind]) for kind, mode in _MODES.items() if notes.get(kind)}
    if ExecutionMode.LocalSizeHint in modes:
        modes[ExecutionMode.LocalSizeHint] = _shape(modes[ExecutionMode.LocalSizeHint])
    match notes.get("vec_type_hint"):
        case [ir.Value(type=hinted), *_] if hinted.scalar in _SCALARS.values():
            code = list(_SCALARS.values()).index(hinted.scalar)
            modes[ExecutionMode.VecTypeHint] = (code | (hinted.lanes > 1) * hinted.lanes << 16,)
    for item in metadata.nodes("!spirv.ExecutionMode"):
        if len(item) > 1 and item[0] == name:
            modes[item[1]] = _integers(item[2:])
    group = modes.pop(ExecutionMode.LocalSize, _integers(notes.get("reqd_work_group_size", [])))
    if "hlsl.shader" in header.attributes:
        if (stage := header.attributes["hlsl.shader"]) != "compute":
            raise CompileError(f"{function.name} is a {stage} shader: only compute is supported")
        group = tuple(map(int, re.findall(r"\d+", header.attributes.get("hlsl.numthreads", "1"))))
    if "nvvm.reqntid" in header.attributes:
        group = tuple(map(int, re.findall(r"\d+", header.attributes["nvvm.reqntid"])))
    entry.group, entry.modes = _shape(group) if group else None, modes
    for index, parameter in enumerate(function.parameters):
        listed = {kind: items[index] for kind, items in notes.items() if index < len(items)}
        _annotate_argument(parameter, {k: v for k, v in listed.items() if isinstance(v, str)})


def _integers(items: list[Any]) -> tuple[int, ...]:
    return tuple(item for item in items if isinstance(item, int))


def _shape(sizes: tuple[int, ...]) -> tuple[int, int, int]:
    x, y, z, *_ = (*sizes, 1, 1, 1)
    return x, y, z


def _annotate_argument(parameter: ir.Parameter, listed: dict[str, str]) -> None:
    notes = parameter.decorations
    notes |= {key: listed[kind] for kind, key in _ARGUMENT_NOTES.items() if kind in listed}
    parameter.name = listed.get("kernel_arg_name", parameter.name)
    qualifiers = notes.get("type_qualifier", "").split()
    base = listed.get("kernel_arg_base_type") or listed.get("kernel_arg_type", "")
    access = _ACCESS.get(notes.get("access_qualifier", ""), "ro")
    handle = types.opencl_handle(base, access) if base.endswith("_t") else None
    if "pipe" in qualifiers:
        handle = ir.Opaque(op.TypePipe, types.ACCESS[access])
    if handle and isinstance(parameter.type, ir.Pointer | ir.Int):
        parameter.type = handle
    if not isinstance(parameter.type, ir.Pointer):
        return
    if "volatile" in qualifiers:
        notes[Decoration.Volatile] = ()
    if "restrict" in qualifiers:
        kinds = {*notes.get(Decoration.FuncParamAttr, ()), FunctionParameterAttribute.NoAlias}
        notes[Decoration.FuncParamAttr] = tuple(sorted(kinds))
    if found := _POINTEE.match(base):
        scalar, lanes = _SCALARS[found[1]], int(found[2] or found[3] or 1)
        notes.setdefault("pointee", ir.Vector(scalar, lanes) if lanes > 1 else scalar)


def annotate_module(module: ir.Module, symbols: Symbols) -> None:
    metadata = symbols.metadata
    versions = [_integers(item) for item in metadata.nodes("!opencl.ocl.version")]
    match metadata.nodes("!spirv.Source"):
        case [[int(language), int(version), *_], *_]:
            module.notes["source"] = language, version
        case _ if versions and len(max(versions)) == 2:
            major, minor = max(versions)
            is_cpp = (major, minor) in ((2, 1), (2, 2))
            language = SourceLanguage.OpenCL_CPP if is_cpp else SourceLanguage.OpenCL_C
            module.notes["source"] = language, major * 100_000 + minor * 1000
    match metadata.nodes("!opencl.cxx.version"):
        case [[int(major), int(minor)], *_]:
            version = major * 100 if major > 2000 else major * 100_000 + minor * 1000
            module.notes["source"] = SourceLanguage.CPP_for_OpenCL, version
    lists = metadata.nodes("!opencl.used.extensions") + metadata.nodes("!spirv.SourceExtensions")
    if names := [name for item in lists for name in item if isinstance(name, str)]:
        module.notes["source_extensions"] = tuple(dict.fromkeys(names))
    match metadata.nodes("!spirv.MemoryModel"):
        case [[_, int(model)], *_] if model != MemoryModel.OpenCL:
            module.notes["memory_model"] = model
    for variable, attachments in symbols.variable_attachments.items():
        node = attachments.get("spirv.Decorations", "")
        variable.decorations |= listed_decorations(metadata, node)


def note_contraction(module: ir.Module) -> None:
    """Turns contraction off in each kernel that reaches a product and sum which must not fuse."""
    entries = list(module.entries())
    callees: dict[ir.Value, set[ir.Value]] = {}
    strict = set()
    for function, entry in entries:
        pending: list[ir.Value] = [function]
        reached = set(pending)
        while pending:
            current = pending.pop()
            if current not in callees:
                assert isinstance(current, ir.Function)
                instructions = current.instructions()
                callees[current] = {
                    i.operands[0] for i in instructions if i.opcode == op.FunctionCall
                }
                if any(map(_must_not_fuse, instructions)):
                    strict.add(current)
            pending += callees[current] - reached
            reached |= callees[current]
        if any(callee in strict for callee in reached):
            entry.modes[ExecutionMode.ContractionOff] = ()


def _must_not_fuse(instruction: ir.Instruction) -> bool:
    return instruction.opcode in (op.FAdd, op.FSub) and any(
        isinstance(value, ir.Instruction)
        and value.opcode == op.FMul
        and (value.flags | instruction.flags) & ir.EXACT
        for value in instruction.operands
    )

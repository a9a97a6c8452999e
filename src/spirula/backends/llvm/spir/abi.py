"""The conventions of `spir64` and `spir`, for kernels and for shaders of every stage."""

from __future__ import annotations

from spirula import ir
from spirula.backends.llvm import control, data
from spirula.backends.llvm.abi import ABI, Rule
from spirula.backends.llvm.spelling import quoted
from spirula.backends.llvm.spir import metadata
from spirula.backends.llvm.spir.builtins import Builtins
from spirula.backends.llvm.spir.mangling import handle, is_bodiless
from spirula.backends.llvm.writer import RULES, Writer
from spirula.ir import cl, op
from spirula.ir.effects import ATOMICS
from spirula.ir.types import Decorations
from spirula.spirv.tables.enums import (
    Decoration,
    FunctionControl,
    FunctionParameterAttribute,
    StorageClass,
)

_VECTORS = "v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
_PARAMETER_ATTRIBUTES = {
    FunctionParameterAttribute.Zext: "zeroext",
    FunctionParameterAttribute.Sext: "signext",
    FunctionParameterAttribute.ByVal: "byval",
    FunctionParameterAttribute.Sret: "sret",
    FunctionParameterAttribute.NoAlias: "noalias",
    FunctionParameterAttribute.NoCapture: "nocapture",
    FunctionParameterAttribute.NoWrite: "readonly",
    FunctionParameterAttribute.NoReadWrite: "readnone",
}
_FOR_INTEGERS = ("zeroext", "signext")
_WITH_POINTEE = ("byval", "sret")
_MEMORY_TRAITS = {FunctionControl.Const: "readnone", FunctionControl.Pure: "readonly"}
# The variables that a shader defines itself. The pipeline supplies all others.
_OWN_SPACES = (StorageClass.Function, StorageClass.Private, StorageClass.Workgroup)
# What the shared rules would write with LLVM's intrinsics and atomics, which say less than SPIR-V.
_AS_CALLS = (
    *(opcode for opcode in RULES if cl.BASE <= opcode < op.If),
    *ATOMICS, op.AtomicFlagTestAndSet, op.AtomicFlagClear, op.MemoryBarrier,
    *range(op.Any, op.SignBitSet + 1), *range(op.BitFieldInsert, op.BitCount + 1),
    op.Dot, op.QuantizeToF16,
)  # fmt: skip
# These also apply to cooperative matrices, which are opaque.
_ON_MATRICES = (
    *range(op.CompositeConstruct, op.CompositeInsert + 1), *range(op.ConvertFToU, op.FConvert + 1),
    *range(op.Bitcast, op.FDiv + 1),
)  # fmt: skip


class SpirABI(ABI):
    """`nocapture` may be left out, since no reader older than LLVM 21 takes it in bitcode."""

    name = "spir"
    literal = True
    spaces = {
        StorageClass.CrossWorkgroup: 1,
        StorageClass.UniformConstant: 2,
        StorageClass.Workgroup: 3,
        StorageClass.Generic: 4,
        StorageClass.DeviceOnlyINTEL: 5,
        StorageClass.HostOnlyINTEL: 6,
        StorageClass.Input: 7,
        StorageClass.Output: 8,
        StorageClass.Private: 10,
        StorageClass.StorageBuffer: 11,
        StorageClass.Uniform: 12,
        StorageClass.PushConstant: 13,
        StorageClass.Image: 14,
        StorageClass.AtomicCounter: 15,
        StorageClass.TileImageEXT: 16,
    }

    def __init__(self, module: ir.Module, nocapture: bool = True) -> None:
        narrow = module.pointer_width == 32
        self.triple = f"spir{'' if narrow else '64'}-unknown-unknown"
        self.layout = f"e-{'p:32:32-' * narrow}i64:64-{_VECTORS}"
        self.is_kernel = module.flavour == "kernel"
        self.omitted = () if nocapture else ("nocapture",)
        self.builtins = Builtins()
        self.lines = metadata.Lines()
        self.rules = {
            **dict.fromkeys(_AS_CALLS, self.builtins.operation),
            **self.builtins.rules(),
            **{opcode: self.unless_opaque(RULES[opcode]) for opcode in RULES.keys() & _ON_MATRICES},
            op.FunctionCall: self.call,
        }

    def unless_opaque(self, shared: Rule) -> Rule:
        def rule(writer: Writer, it: ir.Instruction) -> str | None:
            whole = it.operands[0] if it.opcode == op.CompositeExtract else it
            return (self.unknown if isinstance(whole.type, ir.Opaque) else shared)(writer, it)

        return rule

    def unknown(self, writer: Writer, instruction: ir.Instruction) -> str | None:
        return self.builtins.operation(writer, instruction)

    def trailer(self, writer: Writer, instruction: ir.Instruction) -> str:
        return self.lines.trailer(writer, instruction.location)

    def opaque_type(self, writer: Writer, type: ir.Type) -> str:
        if isinstance(type, ir.Opaque) and is_bodiless(type):
            name = writer.unique("%", str(type.parameters[0]))
            writer.type_definitions.append(f"{name} = type opaque")
            return name
        name, types, numbers, _ = handle(type)
        fields = quoted(f"spirv.{name}"), *map(writer.type, types), *map(str, numbers)
        return f"target({', '.join(fields)})"

    def expression(self, writer: Writer, value: ir.Value) -> str:
        if isinstance(value, ir.Composite):
            made = ir.Expression(op.CompositeConstruct, value.type, value.parts)
            return super().expression(writer, made)
        if not (isinstance(value, ir.Expression) and value.operation == op.ConstantSampler):
            return super().expression(writer, value)
        # OpenCL C's own bits: normalised coordinates, then the addressing mode, then the filter.
        addressing, normalized, filtering = value.immediates
        bits = normalized | addressing << 1 | filtering + 1 << 4
        callee, argument = "__translate_sampler_initializer", ("i32", str(bits))
        return writer.hoisted(value, lambda: writer.call(callee, writer.type(value.type), argument))

    def words(self, writer: Writer, type: ir.Type, notes: Decorations) -> str:
        """The attributes of a parameter or result, without those that LLVM forbids on its type."""
        is_pointer = isinstance(type, ir.Pointer)
        kinds = dict.fromkeys(notes.get(Decoration.FuncParamAttr, ()))
        if FunctionParameterAttribute.NoReadWrite in kinds:
            kinds.pop(FunctionParameterAttribute.NoWrite, None)
        words = []
        for word in filter(None, map(_PARAMETER_ATTRIBUTES.get, kinds)):
            fits = isinstance(type, ir.Int | ir.Bool) if word in _FOR_INTEGERS else is_pointer
            if fits and word not in self.omitted:
                pointee = writer.type(notes.get("pointee", ir.i8)) if word in _WITH_POINTEE else ""
                words.append(f"{word}({pointee})" if pointee else word)
        if is_pointer:
            words += [f"align {n}" for n in notes.get(Decoration.Alignment, ()) if n]
            words += [f"dereferenceable({n})" for n in notes.get(Decoration.MaxByteOffset, ()) if n]
        return " ".join(words)

    def convention(self, function: ir.Function) -> str:
        return "spir_kernel" if function.entry and self.is_kernel else "spir_func"

    def result(self, writer: Writer, function: ir.Function) -> str:
        kinds = function.decorations.get(Decoration.FuncParamAttr, ())
        last = FunctionParameterAttribute.NoAlias
        notes: Decorations = {Decoration.FuncParamAttr: [kind for kind in kinds if kind <= last]}
        return (
            f"{self.words(writer, function.result, notes)} {writer.type(function.result)}".lstrip()
        )

    def parameters(self, writer: Writer, function: ir.Function) -> list[str]:
        return [
            writer.parameter(parameter, self.words(writer, parameter.type, parameter.decorations))
            for parameter in function.parameters
        ]

    def call(self, writer: Writer, it: ir.Instruction) -> str | None:
        callee, *arguments = it.operands
        if not isinstance(callee, ir.Function):
            return control.call(writer, it)
        notes = (self.words(writer, p.type, p.decorations) for p in callee.parameters)
        return control.call(writer, it, [*notes, *[""] * len(arguments)])

    def attributes(self, writer: Writer, function: ir.Function) -> str:
        trait = next((word for bit, word in _MEMORY_TRAITS.items() if function.control & bit), "")
        nodes = {}
        if function.entry and self.is_kernel:
            nodes = metadata.kernel_nodes(writer, function, function.entry)
        words = ["convergent nounwind", trait, *metadata.attachments(writer, nodes)]
        if function.blocks and (found := self.lines.subprogram(writer, function)):
            words.append(f"!dbg {found[0]}")
        return " ".join(filter(None, words))

    def storage(self, writer: Writer, variable: ir.Global) -> str:
        supplied = not (
            self.is_kernel or variable.initializer or variable.type.space in _OWN_SPACES
        )
        nodes = {
            "spirv.Decorations": metadata.decoration_list(variable.decorations),
            "spirv.MemberDecorations": metadata.member_decorations(variable.stored),
        }
        attached = metadata.attachments(writer, {name: n for name, n in nodes.items() if n})
        return ", ".join((data.storage(writer, variable, supplied), *attached))

    def finish(self, writer: Writer) -> None:
        self.lines.finish(writer)
        for name, operands in metadata.module_nodes(writer.module).items():
            if operands:
                nodes = ", ".join(metadata.tuple_node(writer, items) for items in operands)
                writer.definitions.append(f"!{name} = !{{{nodes}}}")

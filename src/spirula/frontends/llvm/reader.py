"""Reads a module's functions.

Most lines repeat an earlier one but for their local names. So a line is split at its names, and
what lies between them finds a *template*, which is parsed only the first time. Blocks are read in
reverse postorder, so that only phis refer to values not yet seen.
"""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from spirula import ir
from spirula.errors import CompileError
from spirula.frontends.llvm import arithmetic, notes, types
from spirula.frontends.llvm.calls import Calls
from spirula.frontends.llvm.handles import retype_handles
from spirula.frontends.llvm.instructions import PARSERS, Build, Line
from spirula.frontends.llvm.positions import read_position_variables
from spirula.frontends.llvm.resources import bind_resources
from spirula.frontends.llvm.symbols import NAME, Header, Symbols, refuse_function_pointers
from spirula.frontends.llvm.syntax import name_of
from spirula.ir import op
from spirula.ir.graph import reverse_postorder
from spirula.ir.rewrite import copy_parameter
from spirula.spirv.tables.enums import Decoration, ExecutionMode, FunctionParameterAttribute

_NAMES = re.compile(f"(%{NAME})")
# Strings are split off too where there are any, since they may hold a percent sign.
_NAMES_AND_STRINGS = re.compile(f'(%{NAME}|"[^"]*")')
_LABEL = re.compile(f"({NAME}):")
_TARGETS = re.compile(f"label (%{NAME})")
_DEBUG_RECORD = re.compile(r"^ +#dbg_.*\n", re.MULTILINE)
_DEBUG_LOCATION = re.compile(r", !dbg (!\d+)")
_ALIAS_NOTES = re.compile(r", !(?:tbaa|tbaa\.struct|alias\.scope|noalias) !\d+")
# clang 21 and later export a second copy of every kernel, for other kernels to call.
_KERNEL_COPY = "@__clang_ocl_kern_imp_"


class Template(NamedTuple):
    """`slots` finds each operand among the parts of a split line, followed by `constants`."""

    build: Build
    slots: tuple[int, ...]
    constants: list[ir.Value]
    is_phi: bool


# A template with its names: how to build, the result's name, the operands' keys, and `is_phi`.
Filled = tuple[Build, str, list[Any], bool]


class _Values(dict[Any, Any]):
    """A function's values and blocks by name. A constant stands for itself, except that an
    expression becomes instructions at the start of the function."""

    def __init__(self) -> None:
        self.prologue = ir.Builder(ir.Block())

    def __missing__(self, constant: ir.Value) -> ir.Value:
        value = constant
        if isinstance(constant, ir.Expression) and constant.operation != op.ConstantSampler:
            operands = tuple(self[operand] for operand in constant.operands)
            value = self.prologue.emit(
                constant.operation, constant.type, operands, constant.immediates
            )
        elif isinstance(constant, ir.Composite) and any(
            self[part] is not part or isinstance(part, ir.Global) for part in constant.parts
        ):
            value = self.prologue.construct(constant.type, [self[part] for part in constant.parts])
        self[constant] = value
        return value


def read_module(text: str, kernel: str | None = None) -> ir.Module:
    """All of the module, or only what a kernel uses if one of them has this name."""
    reader = _Reader(text)
    named = [name for name in reader.symbols.bodies if kernel and name_of(name) == kernel]
    if named and notes.is_kernel(reader.symbols.header(named[0])):
        reader.calls.require(named[0])
    else:
        reader.require_all()
    return reader.read()


class _Reader:
    def __init__(self, text: str) -> None:
        self.symbols = Symbols(text)
        self.calls = Calls(self.symbols)
        self.has_locations = "!DILocation(" in text
        self.lines: dict[str, Filled] = {}
        self.templates: dict[str | tuple[str, ...], Template] = {}
        # For a shape that has names of types or strings: where they are among its parts.
        self.distinguishing: dict[str, tuple[int, ...]] = {}

    def require_all(self) -> None:
        symbols, calls = self.symbols, self.calls
        for name, line in symbols.variable_lines.items():
            if not name.startswith("@llvm.") and 'section "llvm.metadata"' not in line:
                symbols.value(name)
        for name in symbols.bodies:
            header = symbols.header(name)
            if name.startswith(_KERNEL_COPY):
                header.function.linkage = None
            if header.function.linkage is not None or notes.is_kernel(header):
                calls.require(name)

    def read(self) -> ir.Module:
        symbols, calls = self.symbols, self.calls
        module = ir.Module("kernel", symbols.platform.pointer_width)
        symbols.read_initializers()
        while calls.pending:
            self.function(calls.pending.pop())
        symbols.read_initializers()
        for name in symbols.header_lines:
            if name in calls.required:
                module.functions += self.finish(name)
        module.globals = [
            symbols.variables[n] for n in symbols.variable_lines if n in symbols.variables
        ]
        notes.annotate_module(module, symbols)
        if calls.has_handles:
            retype_handles(module)
        read_position_variables(module)
        bind_resources(module, symbols)
        notes.note_contraction(module)
        for _, entry in module.entries() if calls.subgroup_size else ():
            entry.modes[ExecutionMode.SubgroupSize] = (calls.subgroup_size,)
        return module

    def function(self, name: str) -> None:
        header = self.symbols.header(name)
        function = self.calls.current = header.function
        notes.annotate_function(header, self.symbols.metadata)
        if name not in self.symbols.bodies:
            return
        if header.variadic:
            raise CompileError(f"{function.name} is variadic, which is not supported")
        values = _Values()
        if notes.is_kernel(header):
            notes.annotate_kernel(header, name, self.symbols.metadata)
            self.calls.has_handles |= any(not p.type.size for p in function.parameters)
        for index, local in enumerate(header.names):
            values[local] = self.receive(header, index, values.prologue)
        lines = self.split_blocks(header, self.symbols.bodies[name], values)
        function.blocks = reverse_postorder(next(iter(lines)))
        phis: list[tuple[ir.Block, list[Any]]] = []
        builder = ir.Builder(ir.Block())
        for block in function.blocks:
            block.instructions = []
            builder.enter(block)
            self.block(function, builder, lines[block], values, phis)
            builder.leave()
        reached = set(function.blocks)
        for block, keys in phis:
            for label, key in dict(zip(keys[1::2], keys[::2], strict=True)).items():
                if (source := values[label]) in reached:
                    block.incoming[source] = [*block.incoming.get(source, ()), values[key]]
        function.body.instructions[:0] = values.prologue.block.instructions

    def receive(self, header: Header, index: int, builder: ir.Builder) -> ir.Value:
        """NVPTX and AMDGPU pass generic pointers where the IR needs to know the address space."""
        parameter, platform = header.function.parameters[index], self.symbols.platform
        declared, decorations = parameter.type, parameter.decorations
        if platform.kind != "gpu" or declared is not platform.pointer(types.GENERIC):
            return parameter
        attributes = decorations.get(Decoration.FuncParamAttr, ())
        by_value = FunctionParameterAttribute.ByVal in attributes
        value: ir.Value = parameter
        if header.function.entry:
            parameter.type = platform.pointer(types.FUNCTION if by_value else types.GLOBAL)
        elif by_value:
            del decorations[Decoration.FuncParamAttr]
            stored = decorations.pop("pointee")
            value = builder.variable(stored, 0, platform.pointer(types.FUNCTION))
            size = ir.constant(platform.size_type, stored.size)
            alignments = (stored.alignment,) * 2
            builder.append(op.CopyMemorySized, ir.void, (value, parameter, size), alignments)
        return arithmetic.cast_pointer(builder, value, declared)

    def split_blocks(self, header: Header, body: str, values: _Values) -> dict[ir.Block, list[str]]:
        """Each block's lines. For now a block holds only a branch to all of its successors."""
        if self.has_locations:
            body = _DEBUG_RECORD.sub("", body)
        body = _ALIAS_NOTES.sub("", body).replace("\n    ", " ").replace("\n  ]", " ]")
        blocks = {}
        for text in body.split("\n\n"):
            lines = text.split("\n")
            if found := _LABEL.match(text):
                label = f"%{found[1]}"
                del lines[0]
            else:
                label = f"%{sum(name[1:].isdigit() for name in header.names)}"
            block = values[label] = ir.Block((), "" if label[1].isdigit() else name_of(label))
            blocks[block] = lines
        for block, lines in blocks.items():
            targets = tuple([values[label] for label in _TARGETS.findall(lines[-1])])
            block.instructions.append(ir.Instruction(op.Branch, ir.void, (), targets))
        return blocks

    def block(
        self,
        function: ir.Function,
        builder: ir.Builder,
        lines: list[str],
        values: _Values,
        phis: list[tuple[ir.Block, list[Any]]],
    ) -> None:
        known, has_locations, lookup = self.lines, self.has_locations, values.__getitem__
        try:
            for line in lines:
                if has_locations:
                    line, *located = _DEBUG_LOCATION.split(line)
                    line += "".join(located[1:])
                    builder.location = self.symbols.metadata.location("".join(located[:1]))
                build, result, keys, is_phi = known.get(line) or self.line(line)
                if is_phi:
                    values[result] = parameter = build(builder, ())
                    assert isinstance(parameter, ir.Parameter)
                    builder.block.parameters.append(parameter)
                    phis.append((builder.block, keys))
                else:
                    values[result] = build(builder, tuple(map(lookup, keys)))
        except CompileError as error:
            message = f"in {function.name}: {error.message}\n    {line.strip()[:300]}"
            raise CompileError(message, builder.location, error.hint) from None

    def line(self, text: str) -> Filled:
        parts: list[Any] = (_NAMES_AND_STRINGS if '"' in text else _NAMES).split(text)
        shape = "%".join(parts[::2])
        build, slots, constants, is_phi = self.templates.get(shape) or self.template(shape, parts)
        result = parts[1] if parts[0] == "  " else ""
        parts += constants
        filled = self.lines[text] = build, result, [parts[slot] for slot in slots], is_phi
        return filled

    def template(self, shape: str, parts: list[str]) -> Template:
        if shape in self.distinguishing:
            key = (shape, *[parts[slot] for slot in self.distinguishing[shape]])
            if key in self.templates:
                return self.templates[key]
        line = Line(self.symbols, "".join(parts))
        parse = self.calls.parse if line.opcode == "call" else PARSERS.get(line.opcode)
        if parse is None:
            raise CompileError(f"the instruction {line.opcode} is not supported")
        build = parse(line)
        named = (k for k, token in enumerate(line.tokens) if token[:1] == "%" or token[-1:] == '"')
        slot_of = dict(zip(named, range(1, len(parts), 2), strict=True))
        slots, constants = [], list[ir.Value]()
        for operand in line.operands:
            if isinstance(operand, int):
                slots.append(slot_of.pop(operand))
            else:
                if line.opcode != "call":
                    refuse_function_pointers(operand, "this instruction")
                slots.append(len(parts) + len(constants))
                constants.append(operand)
        made = Template(build, tuple(slots), constants, line.opcode == "phi")
        others = tuple(slot for position, slot in slot_of.items() if position)
        if others:
            self.distinguishing[shape] = others
        self.templates[(shape, *[parts[slot] for slot in others]) if others else shape] = made
        return made

    def finish(self, name: str) -> list[ir.Function]:
        """The function, and if it is a kernel that others call, the wrapper that launches it."""
        function = self.symbols.headers[name].function
        if not function.entry or name not in self.calls.called:
            return [function]
        parameters = [copy_parameter(parameter, {}) for parameter in function.parameters]
        kernel = ir.Function(function.name, parameters)
        kernel.entry, kernel.location, kernel.blocks = (
            function.entry,
            function.location,
            [ir.Block()],
        )
        function.entry, function.name = None, f"{function.name}.body"
        builder = ir.Builder(kernel.body)
        builder.call(function, parameters)
        builder.return_()
        return [function, kernel]

"""Builds a module one instruction at a time, for people who write their own compilers.

Each instruction is a method named in snake case, with the result type first: `i_add(int, a, b)`,
`glsl_sqrt(float, x)`. The methods here add what the grammar cannot say. A call that would make an
invalid module raises `BuildError`, or `TypeError` for an operand of the wrong Python type.
"""

from __future__ import annotations

import operator
import struct
from collections.abc import Mapping, Sequence
from typing import Any

from spirula.errors import FormatError
from spirula.spirv.checked import CheckedBuilder, reported
from spirula.spirv.definitions import ARRAYS, Type, require
from spirula.spirv.grammar import ID, enumerant_name
from spirula.spirv.handles import Block, BuildError, Function, Id
from spirula.spirv.layout import align_up, scalar_name
from spirula.spirv.module import Shape
from spirula.spirv.numbers import signed
from spirula.spirv.signatures import check_signature
from spirula.spirv.stages import USES, Use
from spirula.spirv.tables import op
from spirula.spirv.tables.enums import (
    AddressingModel,
    BuiltIn,
    Capability,
    Decoration,
    ExecutionMode,
    ExecutionModel,
    LinkageType,
    StorageClass,
)
from spirula.spirv.validation import check

_LAYOUTS = ("std430", "std140", "scalar")
_FLOAT_CODES = {16: "<e", 32: "<f", 64: "<d"}
_PATCH = (BuiltIn.TessLevelOuter, BuiltIn.TessLevelInner)


class Builder(CheckedBuilder):
    """A module being built. `to_bytes` derives its capabilities, extensions, interface lists and
    the lowest version that serves, from `version` up to `highest`."""

    # Types and constants.

    def type_of(self, value: Id) -> Id:
        self.require_own(value)
        with reported("type_of"):
            return self.handle(self.definitions.type_of(value).id)

    def pointee(self, pointer: Id) -> Id:
        """The type that a variable or other pointer value points to."""
        type = self._type(self.type_of(pointer))
        if type.opcode != op.TypePointer:
            raise BuildError(f"{pointer!r} is not a typed pointer")
        return self.handle(type.parts[0].id)

    def _type(self, id: Id) -> Type:
        self.require_own(id)
        with reported("expected a type"):
            return self.definitions.type(id)

    def array(self, element: Id, length: int | Id | None) -> Id:
        """An array of a fixed or specialised length, or with None a runtime array."""
        if length is None:
            return self.type_runtime_array(element)
        return self.type_array(element, length if isinstance(length, Id) else self.uint(length))

    def type_forward_pointer(self, storage: int) -> Id:
        """A pointer type for a struct that points to itself. `point_to` completes it."""
        made = self.handle(self.new_id())
        self.write(self.globals, self.read(op.TypeForwardPointer, (made, storage)))
        self.definitions.announce_pointer(made, storage)
        return made

    def point_to(self, pointer: Id, pointee: Id) -> None:
        announced = self._type(pointer)
        with reported("OpTypePointer"):
            require(
                announced.storage is not None and not announced.parts, "it is not a forward one"
            )
            instruction = self.read(op.TypePointer, (announced.storage, pointee))
            instruction.result = pointer
            self.definitions.add_type(instruction)
        self._made[op.TypePointer, 0, instruction.operands, None] = pointer
        self.write(self.globals, instruction)

    def struct(self, members: Mapping[str, Id], name: str = "", layout: str | None = None) -> Id:
        """A new struct with named members.

        `layout` is "std430", "std140" or "scalar". It gives offsets and strides to the struct and
        to copies of the arrays and structs in it; `access` finds their types.
        """
        if layout not in (None, *_LAYOUTS):
            raise BuildError(f"the layout must be one of {', '.join(_LAYOUTS)}, not {layout!r}")
        if layout:
            made = self._laid_out_struct([self._type(id) for id in members.values()], layout)[0]
        else:
            made = self.type_struct(*members.values())
        self.add_name(made, name)
        for index, member in enumerate(members):
            self.member_name(made, index, member)
        return made

    def _laid_out(self, type: Type, layout: str) -> tuple[Id, int, int]:
        """A type with its layout stated, then its size and alignment."""
        if type.opcode == op.TypeStruct:
            return self._laid_out_struct(type.parts, layout)
        if type.opcode not in (op.TypeMatrix, *ARRAYS):
            size = 8 if type.storage is not None else type.width // 8
            if not size:
                raise BuildError(f"%{type.id:d} has no layout: buffers hold only numbers")
            alignment = size if layout == "scalar" else size << (type.lanes - 1).bit_length()
            return self.handle(type.id), size * type.lanes, alignment
        element, size, alignment = self._laid_out(type.parts[0], layout)
        alignment = max(alignment, 16) if layout == "std140" else alignment
        stride, made = align_up(size, alignment), self.handle(type.id)
        if type.opcode in ARRAYS:
            operands = (element, *map(self.handle, type.operands[1:]))
            bound = self.bound
            made = self.place(self.read(type.opcode, operands), variant=stride)
            if made >= bound:
                self.decorate(made, Decoration.ArrayStride, stride)
        count = type.count
        if count is None and type.opcode == op.TypeArray:
            count = self.definitions.instructions[type.operands[1]].operands[0]
        return made, stride * (count or 0), alignment

    def _laid_out_struct(self, parts: Sequence[Type], layout: str) -> tuple[Id, int, int]:
        members = [self._laid_out(part, layout) for part in parts]
        made = self.type_struct(*(member for member, _, _ in members))
        end, widest = 0, 16 if layout == "std140" else 1
        for index, (_, size, alignment) in enumerate(members):
            inner = parts[index]
            if inner.opcode == op.TypeRuntimeArray and index < len(members) - 1:
                raise BuildError("only the last member may be a runtime array")
            offset = align_up(end, alignment)
            self.member_decorate(made, index, Decoration.Offset, offset)
            while inner.opcode in ARRAYS:
                inner = inner.parts[0]
            if inner.opcode == op.TypeMatrix:
                stride = self._laid_out(inner, layout)[1] // inner.operands[1]
                self.member_decorate(made, index, Decoration.ColMajor)
                self.member_decorate(made, index, Decoration.MatrixStride, stride)
            end, widest = offset + size, max(widest, alignment)
        return made, align_up(end, widest), widest

    def constant(self, type: Id, value: Any) -> Id:
        """A constant from a Python number, or from nested sequences of numbers and constants."""
        found = self._type(type)
        if isinstance(value, Id):
            return value
        if found.opcode == op.TypeBool:
            return self.constant_true(type) if value else self.constant_false(type)
        if found.opcode in (op.TypeInt, op.TypeFloat):
            return self.number(op.Constant, type, _bits(found, value))
        if not hasattr(value, "__len__") or len(value) != found.count:
            raise BuildError(f"a constant of type {type!r} needs {found.count} parts: {value!r}")
        types = (self.handle(found.member(index).id) for index in range(len(value)))
        return self.constant_composite(type, *map(self.constant, types, value))

    def spec_constant(self, type: Id, default: Any, id: int, name: str = "") -> Id:
        """A scalar that the host may set by `id`."""
        found = self._type(type)
        if found.opcode == op.TypeBool:
            made = self.spec_constant_true(type) if default else self.spec_constant_false(type)
        else:
            made = self.number(op.SpecConstant, type, _bits(found, default))
        self.decorate(made, Decoration.SpecId, id)
        self.add_name(made, name)
        return made

    # Functions and blocks.

    def function(
        self,
        result: Id,
        parameters: Sequence[Id] = (),
        name: str = "",
        control: int = 0,
        linkage: int | None = None,
    ) -> Function:
        """A new function. Unless it is imported, its first block becomes the insertion point."""
        header = self.read(op.Function, (result, control, self.type_function(result, *parameters)))
        function = Function.make(self.define(header), self)
        self._handles[function] = function
        declared = [self.read(op.FunctionParameter, (type,)) for type in parameters]
        function.parameters = [self.define(parameter, function) for parameter in declared]
        function.header, function.variables, function.blocks = [header, *declared], [], []
        function.stage = None
        self.functions.append(function)
        self.add_name(function, name)
        if linkage is not None:
            self.decorate(function, Decoration.LinkageAttributes, name, linkage)
        if linkage != LinkageType.Import:
            self.position_at_end(self.block(function=function))
        return function

    def block(self, name: str = "", function: Function | None = None) -> Block:
        """A new block, by default of the current function. The insertion point stays."""
        with reported("OpLabel"):
            function = function or self.open_block()[1]
        block = Block.make(self.new_id(), self, function)
        block.phis, block.instructions = [], []
        self._handles[block] = block
        function.blocks.append(block)
        self.add_name(block, name)
        return block

    def position_at_end(self, block: Block) -> None:
        self.require_own(block)
        if not isinstance(block, Block):
            raise TypeError(f"expected a Block, not {block!r}")
        self.current_block = block

    def phi(self, result_type: Id, *incoming: tuple[Id, Block]) -> Id:
        """A phi at the start of the current block. `add_incoming` adds later edges."""
        with reported("OpPhi"):
            block, function = self.open_block()
            require(block is not function.blocks[0], "a function's first block has no phis")
        block.phis.append(self.read(op.Phi, (result_type,)))
        made = self.define(block.phis[-1], function)
        for value, parent in incoming:
            self.add_incoming(made, value, parent)
        return made

    def add_incoming(self, phi: Id, value: Id, parent: Block) -> None:
        with reported("OpPhi"):
            require(self.type_of(value) == self.type_of(phi), "its types differ")
            instruction = self.definitions.instructions[phi]
            require(instruction.opcode == op.Phi, f"{phi!r} is not a phi")
            require(phi.function and parent in phi.function.blocks, "it needs its function's block")
            require(parent not in instruction.operands[1::2], f"it has an edge from {parent!r}")
        instruction.operands += (value, parent)
        instruction.shape = Shape((ID,) * len(instruction.operands))

    def line(self, file: str, line: int, column: int = 0) -> None:
        """Gives a source position to the instructions that follow in this block."""
        self.instruction(op.Line, self.string(file), line, column)

    def entry_point(
        self, stage: int, function: Function, name: str = "main", group: Sequence[int] = ()
    ) -> None:
        """`group` is the workgroup's shape. A fragment shader gets `OriginUpperLeft`."""
        self.read(op.EntryPoint, (stage, function, name))
        with reported("OpEntryPoint"):
            require(function in self.functions and function.blocks, "it needs a defined function")
            result = self.definitions.type(function.header[0].type)
            require(result.opcode == op.TypeVoid, "an entry point cannot return a value")
            is_kernel = stage == ExecutionModel.Kernel
            require(is_kernel or not function.parameters, "a shader has no parameters")
            taken = [(model, known) for model, _, known, _ in self._entry_points]
            require((stage, name) not in taken, f"{name!r} is already an entry point")
            require(len(group) <= 3 and all(group), "a group has up to three positive sizes")
        function.stage = stage
        self.add_entry_point(stage, function, name, [])
        if group:
            self.execution_mode(function, ExecutionMode.LocalSize, *(*group, 1, 1)[:3])
        if stage == ExecutionModel.Fragment:
            self.execution_mode(function, ExecutionMode.OriginUpperLeft)

    # Variables.

    def variable(
        self,
        type: Id,
        storage: int = StorageClass.Function,
        initializer: Id | None = None,
        name: str = "",
    ) -> Id:
        """A variable that holds `type`. A local one goes at the start of the current function."""
        operands = (self.type_pointer(storage, type), storage, initializer)
        instruction = self.read(op.Variable, operands)
        if storage == StorageClass.Function:
            with reported("OpVariable"):
                function = self.open_block()[1]
                require(not (initializer and initializer.function), "it needs a constant")
                check_signature(instruction, self.definitions)
            function.variables.append(instruction)
            made = self.define(instruction, function)
        else:
            made = self.place(instruction)
        self.add_name(made, name)
        return made

    def input(self, type: Id, location: int, name: str = "", flat: bool = False) -> Id:
        """A stage input. A fragment shader's integers and doubles must be `flat`."""
        made = self._located(type, StorageClass.Input, location, name)
        if flat:
            self.decorate(made, Decoration.Flat)
        return made

    def output(self, type: Id, location: int, name: str = "") -> Id:
        return self._located(type, StorageClass.Output, location, name)

    def _located(self, type: Id, storage: int, location: int, name: str) -> Id:
        if self._type(type).scalar.opcode == op.TypeBool:
            raise BuildError("a stage input or output cannot be a bool")
        made = self.variable(type, storage, name=name)
        self.decorate(made, Decoration.Location, location)
        return made

    def resource(
        self, type: Id, set: int, binding: int, name: str = "", uniform: bool = False
    ) -> Id:
        """A descriptor: an image, a sampler, or a struct with a layout, or an array of one.

        A struct is a storage buffer, or if `uniform` a uniform buffer.
        """
        inner = self._type(type)
        inner = inner.parts[0] if inner.opcode in ARRAYS else inner
        storage = StorageClass.UniformConstant
        if inner.opcode == op.TypeStruct:
            storage = StorageClass.Uniform if uniform else StorageClass.StorageBuffer
            self._mark_block(inner)
        elif inner.scalar.opcode <= op.TypeMatrix:
            raise BuildError("a resource is a struct, an image or a sampler")
        made = self.variable(type, storage, name=name)
        self.decorate(made, Decoration.DescriptorSet, set)
        self.decorate(made, Decoration.Binding, binding)
        return made

    def push_constants(self, type: Id, name: str = "") -> Id:
        self._mark_block(self._type(type))
        return self.variable(type, StorageClass.PushConstant, name=name)

    def _mark_block(self, type: Type) -> None:
        if (type.id, 0, Decoration.Offset) not in self.decorated:
            raise BuildError("a buffer needs a struct with a layout: see `struct`")
        if (type.id, None, Decoration.Block) not in self.decorated:
            self.decorate(self.handle(type.id), Decoration.Block)

    def builtin(
        self,
        builtin: int,
        stage: int | None = None,
        output: bool | None = None,
        length: int | None = None,
        vertices: int | None = None,
    ) -> Id:
        """The variable of a built-in, with its type and the storage class for `stage`.

        `stage` defaults to the current entry point's. `output` chooses where the stage has both,
        `length` is that of `ClipDistance`, and `vertices` makes an array with one for each vertex.
        """
        name, use = enumerant_name("BuiltIn", builtin), USES.get(builtin)
        with reported(name):
            stage = self.open_block()[1].stage if stage is None else stage
            if use is None or stage is None:
                require(use, "make it with `variable` and `decorate`")
                raise BuildError(f"{name}: give `stage`, or call `entry_point` first")
            output = stage in use.outputs if output is None else output
            stage_name = enumerant_name("ExecutionModel", stage)
            direction = "output" if output else "input"
            allowed = stage in (use.outputs if output else use.inputs)
            require(allowed, f"the {stage_name} stage has no such {direction}")
            several = stage == ExecutionModel.TessellationControl or (
                not output and stage != ExecutionModel.Fragment
            )
            needed = use.per_vertex and several
            require(
                needed == (vertices is not None), f"`vertices` is {'' if needed else 'not '}needed"
            )
        type = self._builtin_type(use, stage, length)
        type = self.array(type, vertices) if vertices else type
        key = ("built-in", builtin, stage, output, type)
        if key not in self._made:
            storage = StorageClass.Output if output else StorageClass.Input
            made = self._made[key] = self.variable(type, storage)
            self.decorate(made, Decoration.BuiltIn, builtin)
            if builtin in _PATCH:
                self.decorate(made, Decoration.Patch)
            if stage == ExecutionModel.Fragment and not output and use.scalar.endswith("int"):
                self.decorate(made, Decoration.Flat)
            if use is USES[BuiltIn.Layer] and output and stage != ExecutionModel.Geometry:
                self.capabilities.add(Capability.ShaderViewportIndexLayerEXT)
            if builtin == BuiltIn.FragDepth:
                for function in filter(lambda found: found.stage == stage, self.functions):
                    self.execution_mode(function, ExecutionMode.DepthReplacing)
        return self._made[key]

    def _builtin_type(self, use: Use, stage: int, length: int | None) -> Id:
        wide = stage == ExecutionModel.Kernel and self.addressing == AddressingModel.Physical64
        if use.scalar in ("float", "bool"):
            type = self.type_float(32) if use.scalar == "float" else self.type_bool()
        else:
            type = self.type_int(64 if wide and use.scalar == "size" else 32, use.scalar == "int")
        type = self.type_vector(type, use.lanes) if use.lanes > 1 else type
        return self.array(type, length or use.length) if use.length else type

    def access(self, pointer: Id, *indices: int | Id) -> Id:
        """`access_chain` with its type worked out, and with Python integers as indices."""
        ids = [index if isinstance(index, Id) else self.uint(index) for index in indices]
        base, type = self._type(self.type_of(pointer)), self._type(self.pointee(pointer))
        with reported("OpAccessChain"):
            for id in ids:
                type = type.member(self.definitions.integer(id))
        result = self.type_pointer(base.operands[0], self.handle(type.id))
        return self.access_chain(result, pointer, *ids)

    # Output.

    def to_bytes(self) -> bytes:
        """The module so far. What only the whole shows, such as dominance, is checked here."""
        self.code = []
        for function in sorted(self.functions, key=lambda function: bool(function.blocks)):
            self.write_function(function)
        self._entry_points = [
            (stage, function, name, self._variables_of(function))
            for stage, function, name, _ in self._entry_points
        ]
        if not self._entry_points:
            self.capabilities.add(Capability.Linkage)
        data = super().to_bytes()
        try:
            check(data)
        except FormatError as error:
            raise BuildError(error.message) from None
        return data

    def _variables_of(self, start: int) -> list[int]:
        found, pending = {start}, [self.handle(start)]
        while pending:
            function = pending.pop()
            assert isinstance(function, Function)
            bodies = (i for block in function.blocks for i in (*block.phis, *block.instructions))
            ids = {id for instruction in bodies for id in instruction.ids} - found
            found |= ids
            pending += (callee for callee in self.functions if callee in ids)
        return sorted(found & self._storage.keys())


def _bits(type: Type, value: Any) -> int:
    if type.opcode == op.TypeInt:
        number = operator.index(value)
        if number != (signed(number, type.width) if type.is_signed else number % (1 << type.width)):
            raise BuildError(f"{value} does not fit {scalar_name(type)}")
        return number
    if type.opcode != op.TypeFloat or type.operands[1:]:
        raise BuildError(f"%{type.id:d} is not an integer or IEEE float type")
    try:
        return int.from_bytes(struct.pack(_FLOAT_CODES[type.width], value), "little")
    except (OverflowError, struct.error):
        raise BuildError(f"{value!r} does not fit {scalar_name(type)}") from None

"""Turns pointers to shared, private and constant memory into offsets in typed arrays.

Vulkan has no addresses for that memory, only variables and indices. So the variables that one
pointer may reach (`pointer_classes`) are laid out in one array (`pointer_arrays`), and the pointer
becomes an i32. Phis, selects, comparisons and calls then need nothing special.

Where code looks at a pointer's bits, its array gets a made-up address, and null is the offset that
leads back to address 0.

Functions must be structured. Each access must be of a scalar or vector that holds no pointer,
aligned to its scalar's size (`accesses`), and no `Expression` may be an operand.
"""

from __future__ import annotations

from collections.abc import Container

from spirula import ir
from spirula.errors import CompileError
from spirula.ir import op
from spirula.ir.effects import ATOMICS
from spirula.ir.rewrite import Rule, rewrite
from spirula.ir.types import align_up
from spirula.passes import atomics
from spirula.passes.vulkan.pointer_arrays import BackingArray
from spirula.passes.vulkan.pointer_classes import COMPARISONS, PointerClasses

# Made-up addresses are multiples of this, which no alignment exceeds.
_PAGE = 1 << 16


def lower_pointers(module: ir.Module, spaces: Container[int], native: atomics.Native) -> None:
    """Lowers the pointers into `spaces`. `native` says which atomics the target has."""
    _Lowering(module, PointerClasses(module, spaces), native).run()


class _Lowering:
    def __init__(self, module: ir.Module, classes: PointerClasses, native: atomics.Native) -> None:
        self.module = module
        self.classes = classes
        self.arrays = {found: BackingArray(found, native) for found in classes.all()}
        self.addresses: dict[BackingArray, int] = {}
        self.free_address = _PAGE
        # For each instruction that takes pointers, each operand's array, or None.
        self.operand_arrays: dict[ir.Instruction, list[BackingArray | None]] = {}

    def array_of(self, pointer: ir.Value) -> BackingArray | None:
        found = self.classes.of.get(pointer)
        return self.arrays[found] if found else None

    def address(self, array: BackingArray) -> int:
        if array not in self.addresses:
            self.addresses[array] = self.free_address
            self.free_address = align_up(self.free_address + array.size + _PAGE, _PAGE)
        return self.addresses[array]

    def address_of(self, variable: ir.Global) -> int:
        array = self.array_of(variable)
        if array is None:
            raise CompileError(f"the address of {variable.name} is not known before a launch")
        return self.address(array) + array.starts[variable]

    def run(self) -> None:
        classes, module = self.classes, self.module
        rules: dict[int, Rule] = {
            **dict.fromkeys({found.opcode for found in classes.converters}, self.convert),
            **dict.fromkeys(ATOMICS, self.atomic),
            **dict.fromkeys(COMPARISONS, self.compare),
            op.PtrAdd: self.move,
            op.Load: self.load,
            op.Store: self.store,
            op.Variable: self.drop_variable,
        }
        offsets = self.constant_offsets()
        for user in classes.users:
            self.operand_arrays[user] = [self.array_of(value) for value in user.operands]
            user.operands = tuple([offsets.get(value, value) for value in user.operands])
        for pointer in classes.of:
            if isinstance(pointer, ir.Function):
                pointer.result = ir.i32
            elif isinstance(pointer, ir.Parameter) or pointer.opcode not in (-1, *rules):
                pointer.type = ir.i32
        rewrite(module, rules)
        module.globals = [variable for variable in module.globals if variable not in classes.of]
        for found, array in self.arrays.items():
            if not found.accesses:
                continue
            array.initialize(self.address_of)
            if isinstance(array.variable, ir.Global):
                module.globals.append(array.variable)
            else:
                (function,) = found.functions
                assert function and isinstance(array.variable, ir.Instruction)
                function.body.instructions.insert(0, array.variable)

    def constant_offsets(self) -> dict[ir.Value, ir.Value]:
        offsets: dict[ir.Value, ir.Value] = {
            root: ir.constant(ir.i32, start // array.unit)
            for array in self.arrays.values()
            for root, start in array.starts.items()
        }
        for placeholder, constant in self.classes.placeholders.items():
            array = self.array_of(placeholder)
            assert array
            if isinstance(constant, ir.Null):
                offsets[placeholder] = ir.constant(ir.i32, -self.address(array) // array.unit)
            else:
                offsets[placeholder] = ir.undefined(ir.i32)
        return offsets

    def accessed(self, instruction: ir.Instruction) -> BackingArray | None:
        """The array that the first operand points into, if it is one of ours."""
        arrays = self.operand_arrays.get(instruction)
        return arrays[0] if arrays else None

    def drop_variable(self, builder: ir.Builder, variable: ir.Instruction) -> ir.Value | None:
        return None if variable in self.classes.of else variable

    def move(self, builder: ir.Builder, move: ir.Instruction) -> ir.Value:
        if (array := self.accessed(move)) is None:
            return move
        (offset, index), (scale,) = move.operands, move.immediates
        if isinstance(index, ir.Constant):
            return builder.binary(op.IAdd, offset, index.value * scale // array.unit)
        index = builder.resize(index, ir.i32, signed=True)
        return builder.binary(op.IAdd, offset, builder.binary(op.IMul, index, scale // array.unit))

    def load(self, builder: ir.Builder, load: ir.Instruction) -> ir.Value:
        array = self.accessed(load)
        return array.load(builder, load.type, load.operands[0], load.flags) if array else load

    def store(self, builder: ir.Builder, store: ir.Instruction) -> ir.Value | None:
        if (array := self.accessed(store)) is None:
            return store
        array.store(builder, store.operands[1], store.operands[0], store.flags)
        return None

    def atomic(self, builder: ir.Builder, atomic: ir.Instruction) -> ir.Value | None:
        array = self.accessed(atomic)
        return array.atomic(builder, atomic) if array else atomic

    def compare(self, builder: ir.Builder, comparison: ir.Instruction) -> ir.Value:
        if (array := self.accessed(comparison)) is None:
            return comparison
        if comparison.opcode != op.PtrDiff:
            opcode = op.IEqual if comparison.opcode == op.PtrEqual else op.INotEqual
            return builder.compare(opcode, *comparison.operands)
        left, right = comparison.operands
        distance = builder.binary(op.IMul, builder.binary(op.ISub, left, right), array.unit)
        return builder.resize(distance, comparison.type, signed=True)

    def convert(self, builder: ir.Builder, instruction: ir.Instruction) -> ir.Value:
        """Lets an instruction take addresses for pointers, and give one."""
        if instruction not in self.operand_arrays:
            return instruction
        width = ir.Int(self.module.pointer_width)
        operands = list(instruction.operands)
        for index, array in enumerate(self.operand_arrays[instruction]):
            if array:
                distance = builder.binary(op.IMul, operands[index], array.unit)
                address = builder.binary(op.IAdd, distance, self.address(array))
                operands[index] = builder.resize(address, width, signed=False)
        target = self.array_of(instruction)
        type = width if target else instruction.type
        if instruction.opcode in (op.ConvertPtrToU, op.ConvertUToPtr):
            result = builder.resize(operands[0], type, signed=False)
        else:
            result = builder.append(
                instruction.opcode, type, tuple(operands), instruction.immediates
            )
        if target is None:
            return result
        address = builder.resize(result, ir.i32, signed=False)
        return builder.binary(op.ISub, address, self.address(target))

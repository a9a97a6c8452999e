"""What each id stands for: its instruction and, for a type, its parts."""

from __future__ import annotations

from spirula.spirv.module import Instruction
from spirula.spirv.numbers import signed
from spirula.spirv.tables import op

MAX_TYPE_DEPTH = 64
MAX_TYPE_PARTS = 1 << 18

ARRAYS = (op.TypeArray, op.TypeRuntimeArray)
POINTERS = (op.TypePointer, op.TypeUntypedPointerKHR)
_SEQUENCES = (op.TypeVector, op.TypeMatrix, *ARRAYS)


class Misuse(Exception):
    """An instruction that breaks a rule. Whoever catches it knows where the instruction is."""


def require(holds: object, problem: str) -> None:
    if not holds:
        raise Misuse(problem)


class Type:
    """A declared type.

    `scalar` is a vector's element and any other type itself. `parts` has a struct's members, the
    one element of a sequence, a pointer's pointee, or a function's result and parameters. `count`
    is None where the number of parts is not known before the launch.
    """

    __slots__ = (
        "id", "opcode", "operands", "scalar", "lanes", "width", "parts", "count", "depth", "weight"
    )  # fmt: skip

    def __init__(self, id: int, opcode: int, operands: tuple[int, ...]) -> None:
        self.id = id
        self.opcode = opcode
        self.operands = operands
        self.scalar = self
        self.lanes = 1
        self.width = operands[0] if opcode in (op.TypeInt, op.TypeFloat) else 0
        self.parts: list[Type] = []
        self.count: int | None = 0
        self.depth = self.weight = 1

    @property
    def storage(self) -> int | None:
        """A pointer's storage class."""
        return self.operands[0] if self.opcode in POINTERS else None

    @property
    def is_signed(self) -> bool:
        return self.opcode == op.TypeInt and bool(self.operands[1])

    def member(self, index: int | None) -> Type:
        """The type of a composite's part. None stands for an index that is not constant."""
        if self.opcode == op.TypeStruct:
            if index is None or not 0 <= index < len(self.parts):
                raise Misuse(f"struct %{self.id} needs a constant index under {len(self.parts)}")
            return self.parts[index]
        require(self.count != 0 and self.parts, f"%{self.id} is not a composite type")
        return self.parts[0]


class Definitions:
    """The ids defined so far. `value_types` has the type of each id that is a value."""

    def __init__(self) -> None:
        self.instructions: dict[int, Instruction] = {}
        self.types: dict[int, Type] = {}
        self.value_types: dict[int, Type] = {}

    def type(self, id: int) -> Type:
        found = self.types.get(id)
        if found is None:
            raise Misuse(f"%{id} is not a type declared before this")
        return found

    def type_of(self, id: int) -> Type:
        found = self.value_types.get(id)
        if found is None:
            raise Misuse(f"%{id} is not a value defined before this")
        return found

    def integer(self, id: int) -> int | None:
        """The value of an integer constant that cannot be specialised."""
        instruction, type = self.instructions.get(id), self.value_types.get(id)
        if instruction is None or type is None or type.opcode != op.TypeInt:
            return None
        if instruction.opcode != op.Constant:
            return 0 if instruction.opcode == op.ConstantNull else None
        bits: int = instruction.operands[0]
        return signed(bits, type.width) if type.is_signed else bits % (1 << type.width)

    def announce_pointer(self, id: int, storage: int) -> None:
        """`OpTypeForwardPointer`: the pointer may be used before its pointee is declared."""
        self.types.setdefault(id, Type(id, op.TypePointer, (storage,)))

    def add_type(self, instruction: Instruction) -> None:
        opcode, operands = instruction.opcode, instruction.operands
        type = Type(instruction.result, opcode, operands)
        announced = self.types.get(type.id)
        if announced:
            require(type.storage == announced.storage, "it differs from its forward declaration")
            type = announced
            type.opcode, type.operands = opcode, operands
        if opcode in (op.TypeStruct, op.TypeFunction):
            type.parts = [self.type(id) for id in operands]
            type.count = len(operands) if opcode == op.TypeStruct else 0
        else:
            for id in instruction.ids:
                require(id in self.types or id in self.value_types, f"%{id} is not yet defined")
            if opcode in (*_SEQUENCES, op.TypePointer, op.TypeImage, op.TypeSampledImage):
                type.parts = [self.type(instruction.ids[0])]
            else:
                type.parts = [self.types[id] for id in instruction.ids if id in self.types]
        self._complete(type)
        if not announced:
            type.depth += max((part.depth for part in type.parts), default=0)
            type.weight += sum(part.weight for part in type.parts)
        require(type.depth <= MAX_TYPE_DEPTH, f"types nest more than {MAX_TYPE_DEPTH} deep")
        require(type.weight <= MAX_TYPE_PARTS, f"it has more than {MAX_TYPE_PARTS:,} parts")
        self.types[type.id] = type

    def _complete(self, type: Type) -> None:
        opcode, parts = type.opcode, type.parts
        if opcode == op.TypeInt:
            require(0 < type.width <= 4096 and type.operands[1] <= 1, "a wrong width or sign")
        elif opcode == op.TypeFloat:
            require(type.width in (16, 32, 64) or type.operands[1:], "a wrong width")
        elif opcode == op.TypeVector:
            scalars = (op.TypeInt, op.TypeFloat, op.TypeBool, *POINTERS)
            require(parts[0].opcode in scalars, "a vector's elements must be scalars")
            require(2 <= type.operands[1] <= 1024, "a vector has 2 to 1,024 elements")
            type.count = type.lanes = type.operands[1]
            type.scalar, type.width = parts[0], parts[0].width
        elif opcode == op.TypeMatrix:
            floats = parts[0].lanes > 1 and parts[0].scalar.opcode == op.TypeFloat
            require(floats and 2 <= type.operands[1] <= 4, "a matrix is 2 to 4 vectors of floats")
            type.count = type.operands[1]
        elif opcode == op.TypeArray:
            require(self.type_of(type.operands[1]).opcode == op.TypeInt, "a length is an integer")
            type.count = self.integer(type.operands[1])
            require(type.count is None or type.count > 0, "an array's length must be positive")
        elif opcode == op.TypeRuntimeArray:
            type.count = None
        elif opcode in (op.TypeCooperativeMatrixKHR, op.TypeVectorIdEXT):
            element, *sizes = type.operands
            integers = all(self.type_of(id).opcode == op.TypeInt for id in sizes)
            require(self.type(element).width and integers, "it needs a number type and integers")
            type.count = None
        elif opcode == op.TypeImage:
            texels = (op.TypeInt, op.TypeFloat, op.TypeVoid)
            require(parts[0].opcode in texels, "a texel type is a number or void")
            depth, arrayed, multisampled, sampled = type.operands[2:6]
            require(max(depth, sampled) <= 2 and max(arrayed, multisampled) <= 1, "a wrong literal")
        elif opcode == op.TypeSampledImage:
            require(parts[0].opcode == op.TypeImage, "it needs an image type")
        if opcode in (op.TypeStruct, op.TypeFunction, *ARRAYS):
            for part in parts[opcode == op.TypeFunction :]:
                require(part.opcode not in (op.TypeVoid, op.TypeFunction), "a part has no values")

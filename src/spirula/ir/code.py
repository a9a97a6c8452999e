"""Instructions, blocks, functions and modules.

Control flow has two forms. In a *structured* function there is one block, and constructs nest in
it. In a *flat* one there are several, joined by `Branch`, `BranchConditional` and `Switch`, and
listed so that each comes after those that dominate it. A flat function's blocks may hold
constructs too, so a lowering rule need not know which form it is in.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from spirula.errors import Location
from spirula.ir import op
from spirula.ir.types import Decorations, Pointer, Type, void
from spirula.ir.values import Value
from spirula.spirv.tables.enums import ExecutionModel, StorageClass

# Bits of `Instruction.flags`. A float operation with none follows IEEE 754, but may fuse.
EXACT = 1  # Must not fuse.
FAST = 2  # May use the hardware's approximations and be reassociated.
NO_SIGNED_WRAP = 4
NO_UNSIGNED_WRAP = 8
SATURATE = 16  # A conversion to an integer clamps, and NaN gives 0.
VOLATILE = 32
NONTEMPORAL = 64
INVARIANT = 128  # A load of memory that nothing writes during the launch.


class Site(NamedTuple):
    """What the host does when a kernel reports a fault or prints.

    `kind` names a built-in exception, or is "print" or "printf". `text` is a `str.format` template
    (C's for "printf"). `dtypes` has a NumPy dtype name for each value reported.
    """

    kind: str
    text: str
    dtypes: tuple[str, ...]
    location: Location | None


class Parameter(Value):
    """A value that arrives from elsewhere: a function's or block's parameter, a construct's result.

    For an entry point's parameter, `source` is the host expression that gives its value at launch
    (see `ir.interface`).
    """

    __slots__ = ("name", "decorations", "source")

    def __init__(self, type: Type, name: str = "", source: str = "") -> None:
        self.type = type
        self.name = name
        self.decorations: Decorations = {}
        self.source = source


class Instruction(Value):
    """An operation, and the value that it gives. `ir.op` describes operands and immediates."""

    __slots__ = ("opcode", "operands", "immediates", "flags", "location", "decorations")
    regions: Sequence[Block] = ()

    def __init__(
        self,
        opcode: int,
        type: Type,
        operands: tuple[Value, ...] = (),
        immediates: tuple[Any, ...] = (),
        flags: int = 0,
        location: Location | None = None,
    ) -> None:
        self.opcode = opcode
        self.type = type
        self.operands = operands
        self.immediates = immediates
        self.flags = flags
        self.location = location
        self.decorations: Decorations | None = None


class Construct(Instruction):
    """Nested control flow. Each region is one block; what it defines is invisible outside it.

    - `If`: operand: a condition. Regions: then, else.
    - `Match`: operand: an integer. Immediates: a tuple of unsigned values for each region but the
      last, which is the default. A case falls through by leaving a `Scope` around the `Match`.
    - `Scope`: one region, run once, for inner code to leave early.
    - `Loop`: one region, whose parameters start as the operands and are set anew by `Continue`.

    `Exit` leaves any enclosing construct, and gives it its `results`. Work-items that part inside a
    construct meet again after it, and at the start of each iteration of a loop.
    """

    __slots__ = ("regions", "results")
    regions: list[Block]

    def __init__(
        self,
        opcode: int,
        operands: tuple[Value, ...] = (),
        immediates: tuple[Any, ...] = (),
        location: Location | None = None,
    ) -> None:
        Instruction.__init__(self, opcode, void, operands, immediates, 0, location)
        self.regions = []
        self.results: list[Parameter] = []


class Block:
    """Instructions, of which the last and no other is a terminator.

    In a flat function the parameters are the phis, and `incoming` has their values for each
    predecessor. `flatten` sets `merge` on each construct's header, and `continuing` on a loop's.
    """

    __slots__ = ("parameters", "instructions", "incoming", "merge", "continuing", "name")

    def __init__(self, parameters: Sequence[Parameter] = (), name: str = "") -> None:
        self.parameters = list(parameters)
        self.instructions: list[Instruction] = []
        self.incoming: dict[Block, Sequence[Value]] = {}
        self.merge: Block | None = None
        self.continuing: Block | None = None
        self.name = name

    def successors(self) -> list[Block]:
        """The target of each edge that leaves this flat block."""
        last = self.instructions[-1]
        if last.opcode == op.Switch:
            return [last.immediates[0], *(block for _, block in last.immediates[1:])]
        return list(last.immediates) if last.opcode in (op.Branch, op.BranchConditional) else []


class Symbol(Value):
    """A function or global variable. `linkage` is a `LinkageType`, or None if it is internal."""

    __slots__ = ("name", "linkage", "decorations", "location")

    def __init__(self, type: Type, name: str) -> None:
        self.type = type
        self.name = name
        self.linkage: int | None = None
        self.decorations: Decorations = {}
        self.location: Location | None = None


class Global(Symbol):
    """A variable of the module. As a value it is the variable's address."""

    __slots__ = ("stored", "initializer", "alignment", "constant")
    type: Pointer

    def __init__(
        self,
        type: Pointer,
        stored: Type,
        name: str = "",
        initializer: Value | None = None,
        alignment: int = 0,
        constant: bool = False,
    ) -> None:
        super().__init__(type, name)
        self.stored = stored
        self.initializer = initializer
        self.alignment = alignment or stored.alignment
        self.constant = constant


class Entry:
    """What makes a function an entry point. Every triple is in the order x, y, z."""

    __slots__ = ("stage", "group", "modes", "rank", "independent", "groups", "assumptions")

    def __init__(self, stage: int = ExecutionModel.Kernel) -> None:
        self.stage = stage
        # The workgroup's shape, if it is fixed.
        self.group: tuple[int, int, int] | None = None
        # The other execution modes, with their operands.
        self.modes: dict[int, tuple[Any, ...]] = {}
        # The number of axes of a Python kernel's grid, whose last is x. 0 for other languages.
        self.rank = 0
        # A Python kernel with no `group`: work-items may be grouped and merged at will.
        self.independent = False
        # Host expressions for the number of workgroups, once a pass has chosen the grouping.
        self.groups: tuple[str, str, str] | None = None
        # Host expressions that must be true for this code to be right.
        self.assumptions: list[str] = []


class Function(Symbol):
    """A function, or with no blocks its declaration. `control` is a `FunctionControl` mask."""

    __slots__ = ("parameters", "result", "blocks", "control", "entry")

    def __init__(
        self, name: str, parameters: Sequence[Parameter] = (), result: Type = void
    ) -> None:
        super().__init__(Pointer(StorageClass.CodeSectionINTEL), name)
        self.parameters = list(parameters)
        self.result = result
        self.blocks: list[Block] = []
        self.control = 0
        self.entry: Entry | None = None

    @property
    def body(self) -> Block:
        """The only block of a structured function, or the first of a flat one."""
        return self.blocks[0]

    def instructions(self) -> list[Instruction]:
        """Every instruction, nested ones too, in program order."""
        return walk(self.blocks)


class Module:
    """`flavour` is "kernel" (Python, LLVM IR, Kernel SPIR-V) or "shader".

    `notes` carries what only writers need, such as the source language.
    """

    __slots__ = ("functions", "globals", "flavour", "pointer_width", "notes")

    def __init__(self, flavour: str = "kernel", pointer_width: int = 64) -> None:
        self.functions: list[Function] = []
        self.globals: list[Global] = []
        self.flavour = flavour
        self.pointer_width = pointer_width
        self.notes: dict[str, Any] = {}

    def definitions(self) -> list[Function]:
        return [function for function in self.functions if function.blocks]

    def entries(self) -> Iterator[tuple[Function, Entry]]:
        return ((function, function.entry) for function in self.functions if function.entry)


def accessed_type(access: Instruction) -> Type:
    """The type that a load, store or atomic reads or writes."""
    return access.operands[-1].type if access.type is void else access.type


def walk(blocks: Sequence[Block], found: list[Instruction] | None = None) -> list[Instruction]:
    """Every instruction in the blocks, each construct before its contents."""
    if found is None:
        found = []
    for block in blocks:
        for instruction in block.instructions:
            found.append(instruction)
            if instruction.regions:
                walk(instruction.regions, found)
    return found

"""Checks the IR's invariants: terminators, visibility of values, and operand types."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from spirula.errors import Error
from spirula.ir import op
from spirula.ir.code import Block, Construct, Function, Instruction, Module, Parameter, Symbol
from spirula.ir.effects import ATOMICS, CONSTRUCTS, TERMINATORS
from spirula.ir.graph import immediate_dominators, predecessors, reverse_postorder
from spirula.ir.printer import Printer
from spirula.ir.types import Bool, Float, Int, Pointer, Type, boolean, i32, i64, void
from spirula.ir.values import Value

TypeRule = Callable[[Type, list[Type]], bool]


class InvalidIR(Error):
    """The IR breaks an invariant."""


def _arithmetic(kind: type[Type]) -> TypeRule:
    return lambda result, types: isinstance(result.scalar, kind) and set(types) == {result}


def _comparison(kind: type[Type]) -> TypeRule:
    return lambda result, types: (
        isinstance(types[0].scalar, kind)
        and types[0] is types[1]
        and result is types[0].with_scalar(boolean)
    )


def _conversion(source: type[Type], target: type[Type]) -> TypeRule:
    return lambda result, types: (
        isinstance(types[0].scalar, source)
        and isinstance(result.scalar, target)
        and types[0].lanes == result.lanes
        and types[0] is not result
    )


def _addressed(result: Type, types: list[Type]) -> bool:
    return isinstance(types[0], Pointer)


_INTEGER = (op.SNegate, op.IAdd, op.ISub, op.IMul, op.UDiv, op.SDiv, op.UMod, op.SRem, op.SMod)
_FLOAT = (op.FNegate, op.FAdd, op.FSub, op.FMul, op.FDiv, op.FRem, op.FMod)
_TYPE_RULES: dict[int, TypeRule] = {
    **dict.fromkeys(
        (*_INTEGER, *range(op.ShiftRightLogical, op.Not + 1), op.Index), _arithmetic(Int)
    ),
    **dict.fromkeys(_FLOAT, _arithmetic(Float)),
    **dict.fromkeys(range(op.LogicalEqual, op.LogicalNot + 1), _arithmetic(Bool)),
    **dict.fromkeys(range(op.IEqual, op.SLessThanEqual + 1), _comparison(Int)),
    **dict.fromkeys(range(op.FOrdEqual, op.FUnordGreaterThanEqual + 1), _comparison(Float)),
    **dict.fromkeys((op.SConvert, op.UConvert), _conversion(Int, Int)),
    **dict.fromkeys((op.ConvertFToS, op.ConvertFToU), _conversion(Float, Int)),
    **dict.fromkeys((op.ConvertSToF, op.ConvertUToF), _conversion(Int, Float)),
    **dict.fromkeys((op.Load, op.Store, *ATOMICS), _addressed),
    **dict.fromkeys((op.If, op.BranchConditional, op.Check), lambda _, types: types[0] is boolean),
    op.FConvert: _conversion(Float, Float),
    op.Select: lambda result, types: types[0].scalar is boolean and types[1:] == [result, result],
    op.PtrAdd: lambda result, types: (
        isinstance(result.scalar, Pointer)
        and types[0].scalar is result.scalar
        and types[1].scalar in (i32, i64)
    ),
}


def _types(values: Sequence[Value]) -> list[Type]:
    return [value.type for value in values]


class _Verifier:
    def __init__(self, function: Function, symbols: set[Symbol]) -> None:
        self.function = function
        self.symbols = symbols
        self.visible: set[Value] = set(function.parameters)
        self.seen: set[Value] = set()
        self.enclosing: set[Construct] = set()

    def require(self, holds: object, problem: str, at: Instruction | None = None) -> None:
        if not holds:
            printer = Printer()
            printer.function(self.function)
            place = f" at `{printer.headline(at)}`" if at else ""
            raise InvalidIR(f"{self.function.name}: {problem}{place}")

    def uses(self, values: Sequence[Value], at: Instruction) -> None:
        for value in values:
            if isinstance(value, Instruction | Parameter):
                self.require(value in self.visible, "an operand is not visible", at)
            elif isinstance(value, Symbol):
                self.require(value in self.symbols, f"@{value.name} is not in the module", at)
            else:
                self.require(isinstance(value, Value), "an operand is not a value", at)

    def graph(self) -> None:
        blocks = self.function.blocks
        for block in blocks:
            self.require(block.instructions, "a block is empty")
        order = reverse_postorder(blocks[0])
        self.require(set(order) <= set(blocks), "a branch leaves the function")
        sources, dominators = predecessors(blocks), immediate_dominators(order)
        children: dict[Block, list[Block]] = {block: [] for block in order}
        position = {block: index for index, block in enumerate(blocks)}
        for block in order[1:]:
            children[dominators[block]].append(block)
            self.require(position[dominators[block]] < position[block], "blocks are out of order")
            if block.parameters:
                self.require(set(block.incoming) == set(sources[block]), "phis miss an edge")
        stack: list[Block | list[Value]] = [blocks[0]]
        while stack:
            item = stack.pop()
            if isinstance(item, list):
                self.visible.difference_update(item)
                continue
            stack += [self.block(item), *children[item]]
            for successor in item.successors():
                values, last = successor.incoming.get(item, ()), item.instructions[-1]
                self.uses(values, last)
                self.require(
                    _types(values) == _types(successor.parameters), "wrong phi types", last
                )

    def block(self, block: Block) -> list[Value]:
        """Checks a block, and gives the values that it has made visible."""
        defined: list[Value] = list(block.parameters)
        self.visible.update(defined)
        self.require(block.instructions, "a region is empty")
        for instruction in block.instructions:
            last = instruction is block.instructions[-1]
            self.require(
                (instruction.opcode in TERMINATORS) == last,
                "misplaced or missing terminator",
                instruction,
            )
            self.require(instruction not in self.seen, "it stands twice", instruction)
            self.seen.add(instruction)
            self.instruction(instruction)
            results = instruction.results if isinstance(instruction, Construct) else (instruction,)
            self.visible.update(results)
            defined += results
        return defined

    def instruction(self, instruction: Instruction) -> None:
        self.uses(instruction.operands, instruction)
        opcode, types = instruction.opcode, _types(instruction.operands)
        expected = types
        if opcode in _TYPE_RULES:
            self.require(_TYPE_RULES[opcode](instruction.type, types), "wrong types", instruction)
        if opcode in CONSTRUCTS:
            assert isinstance(instruction, Construct)
            self.construct(instruction)
            expected = _types(instruction.regions[0].parameters) if opcode == op.Loop else types
        elif opcode in (op.Exit, op.Continue):
            target = instruction.immediates[0]
            self.require(target in self.enclosing, "its target does not enclose it", instruction)
            self.require(opcode == op.Exit or target.opcode == op.Loop, "not a loop", instruction)
            expected = _types(target.results if opcode == op.Exit else target.operands)
        elif opcode in (op.Return, op.ReturnValue):
            expected = [] if self.function.result is void else [self.function.result]
        elif opcode == op.FunctionCall and isinstance(callee := instruction.operands[0], Function):
            self.require(instruction.type is callee.result, "wrong result type", instruction)
            expected = [callee.type, *_types(callee.parameters)]
        elif opcode in (op.Branch, op.BranchConditional, op.Switch):
            self.require(not self.enclosing, "a branch inside a construct", instruction)
        self.require(types == expected, f"it needs {expected}, not {types}", instruction)

    def construct(self, construct: Construct) -> None:
        count = {op.If: 2, op.Match: len(construct.immediates) + 1}.get(construct.opcode, 1)
        self.require(len(construct.regions) == count, f"it needs {count} regions", construct)
        self.enclosing.add(construct)
        for region in construct.regions:
            self.visible.difference_update(self.block(region))
        self.enclosing.remove(construct)


def verify(module: Module) -> None:
    """Raises `InvalidIR` at the first broken invariant."""
    symbols: set[Symbol] = {*module.functions, *module.globals}
    for function in module.definitions():
        _Verifier(function, symbols).graph()

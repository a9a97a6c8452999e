"""A notation for generating systems code in which everything is a signed 64-bit word."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from spirula import ir
from spirula.ir import cl, op
from spirula.spirv.tables.enums import LinkageType, MemorySemantics, Scope

_ORDERED = (
    ir.constant(ir.i32, Scope.CrossDevice),
    ir.constant(ir.i32, MemorySemantics.SequentiallyConsistent),
)


def _arithmetic(opcode: int) -> Callable[[Word, Word | int], Word]:
    return lambda left, right: Word(left.code, left.code.binary(opcode, left.value, _value(right)))


def _comparison(opcode: int) -> Callable[[Word, Word | int], ir.Value]:
    return lambda left, right: left.code.compare(opcode, left.value, _value(right))


def _value(word: Word | int) -> ir.Value:
    return word.value if isinstance(word, Word) else ir.constant(ir.i64, word)


class Word:
    """A number or an address. `address[k]` is the k-th word from it."""

    def __init__(self, code: Code, value: ir.Value) -> None:
        self.code = code
        self.value = value

    __add__, __sub__, __mul__ = _arithmetic(op.IAdd), _arithmetic(op.ISub), _arithmetic(op.IMul)
    __floordiv__, __mod__ = _arithmetic(op.UDiv), _arithmetic(op.UMod)
    __and__ = _arithmetic(op.BitwiseAnd)
    at_most, at_least = _arithmetic(cl.s_min), _arithmetic(cl.s_max)
    __lt__, __gt__ = _comparison(op.SLessThan), _comparison(op.SGreaterThan)
    __ge__ = _comparison(op.SGreaterThanEqual)
    equals, differs = _comparison(op.IEqual), _comparison(op.INotEqual)

    def _field(self, index: int) -> ir.Value:
        return self.code.emit(op.ConvertUToPtr, ir.global_pointer, ((self + 8 * index).value,))

    def __getitem__(self, index: int) -> Word:
        return Word(self.code, self.code.load(ir.i64, self._field(index)))

    def __setitem__(self, index: int, word: Word | int) -> None:
        self.code.store(self._field(index), _value(word))

    def atomic(self, opcode: int, index: int, *operands: Word | int) -> Word:
        """A sequentially consistent atomic on a field. It gives the old value."""
        values = (self._field(index), *_ORDERED, *map(_value, operands))
        return Word(self.code, self.code.append(opcode, ir.i64, values))

    def __call__(self, *arguments: Word | int) -> Word:
        values = (self._field(0), *map(_value, arguments))
        return Word(self.code, self.code.append(op.FunctionCall, ir.i64, values))


class Code(ir.Builder):
    """A new function of words, being built. It gives 0 unless it says otherwise."""

    def __init__(self, module: ir.Module, name: str, count: int) -> None:
        self.module = module
        self.function = ir.Function(name, [ir.Parameter(ir.i64) for _ in range(count)], ir.i64)
        self.function.blocks.append(ir.Block())
        module.functions.append(self.function)
        super().__init__(self.function.body)
        self.parameters = [Word(self, parameter) for parameter in self.function.parameters]

    def finish(self, result: Word | int = 0) -> ir.Function:
        self.give(result)
        return self.function

    def give(self, result: Word | int) -> None:
        self.return_(_value(result))

    def word(self, number: Word | int) -> Word:
        return Word(self, _value(number))

    def address(self, pointer: ir.Value) -> Word:
        return Word(self, self.emit(op.ConvertPtrToU, ir.i64, (pointer,)))

    def record(self, words: int) -> Word:
        """Zeroed words on the stack."""
        memory = self.variable(ir.Array(ir.i64, words))
        self.store(memory, ir.zero(memory.immediates[0]))
        return self.address(memory)

    def invoke(self, function: ir.Function, *arguments: Word | int) -> Word:
        return Word(self, self.call(function, [_value(argument) for argument in arguments]))

    def external(self, name: str, *arguments: Word | int, result: ir.Type = ir.i64) -> Word:
        """Calls a function of the process. C passes ints and pointers alike, in registers."""
        function = next((f for f in self.module.functions if f.name == name), None)
        if function is None:
            function = ir.Function(name, [ir.Parameter(ir.i64) for _ in arguments], result)
            function.linkage = LinkageType.Import
            self.module.functions.append(function)
        word = self.invoke(function, *arguments)
        return Word(self, self.resize(word.value, ir.i64, True)) if result is ir.i32 else word

    @contextmanager
    def when(self, *conditions: ir.Value) -> Iterator[None]:
        condition = conditions[0]
        for other in conditions[1:]:
            condition = self.binary(op.LogicalAnd, condition, other)
        branch = self.begin(op.If, (condition,))
        self.enter_region(branch)
        yield
        if not self.terminated:
            self.exit(branch)
        self.leave()
        self.enter_region(branch)
        self.exit(branch)
        self.leave()

    @contextmanager
    def forever(self) -> Iterator[ir.Construct]:
        loop = self.begin(op.Loop)
        self.enter_region(loop)
        yield loop
        self.continue_(loop)
        self.leave()

    @contextmanager
    def each(self, start: Word, stop: Word) -> Iterator[Word]:
        loop = self.begin(op.Loop, (start.value,))
        counter = Word(self, self.enter_region(loop).parameters[0])
        self.exit_unless(counter < stop, loop)
        yield counter
        self.continue_(loop, ((counter + 1).value,))
        self.leave()

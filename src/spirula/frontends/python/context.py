"""The state of one translation, and the tables through which its parts reach one another."""

from __future__ import annotations

import ast
import operator
import re
from collections.abc import Callable, Sequence
from types import FunctionType
from typing import TYPE_CHECKING, Any, TypeVar

from spirula import ir
from spirula.errors import CompileError, Location
from spirula.frontends.python.kinds import Kind, promotion
from spirula.frontends.python.liveness import NOTHING, Names
from spirula.frontends.python.signature import KernelOptions
from spirula.frontends.python.source import Source
from spirula.frontends.python.values import Maybe, Number, Origin, Root, Value, describe
from spirula.ir import op

if TYPE_CHECKING:
    from spirula.frontends.python.captures import Captures
    from spirula.frontends.python.merging import Join

MOST_NESTING = 100
MOST_UNROLLED = 1024
MOST_STATEMENTS = 100_000

# Gives an operation's name or a function for "numpy.exp" or "math.gamma" at a dtype, or None.
Lookup = Callable[[str, Any], Any]
Handler = TypeVar("Handler", bound=Callable[..., Any])

# How each kind of syntax is translated, and each function that the compiler knows.
SYNTAX: dict[type, Callable[[Context, Any], Value]] = {}
BUILTINS: dict[Any, Callable[..., Value]] = {}

# These build no code of their own, and say where they are when they fail.
_UNLOCATED = frozenset((ast.Name, ast.Constant, ast.Tuple, ast.Attribute))

_UNSUPPORTED: dict[type, tuple[str, str]] = {
    ast.Try: ("`try`", "Test the condition with `if` first."),
    ast.With: ("`with`", "Do that outside the kernel."),
    ast.Nonlocal: ("`nonlocal`", "Return the new value."),
    ast.ClassDef: ("`class`", "Define a NamedTuple outside the kernel."),
    ast.Yield: ("`yield`", "Write results to an array."),
    ast.YieldFrom: ("`yield`", "Write results to an array."),
    ast.DictComp: ("a dict comprehension", "Use a tuple, a named tuple or an array."),
    ast.SetComp: ("a set", "Use a tuple or an array."),
}


def translates(*nodes: type) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        SYNTAX.update(dict.fromkeys(nodes, handler))
        return handler

    return register


def implements(*functions: Any) -> Callable[[Handler], Handler]:
    """Registers what a call of these functions builds. It takes the context, then the arguments."""

    def register(handler: Handler) -> Handler:
        BUILTINS.update(dict.fromkeys(functions, handler))
        return handler

    return register


class NeedsConstant(CompileError):
    """An error that unrolling an enclosing loop may cure."""


class Retry(Exception):
    """Gives up an attempt that has learnt something without which it cannot go on."""


class Lessons:
    """What one attempt at a translation learnt. If it learnt anything, there is another."""

    def __init__(self) -> None:
        # Arrays in which an element that looked like one work-item's own is updated by others.
        self.contended: set[str] = set()
        # Expressions whose vector is changed while it has two names, and so must be in memory.
        self.in_memory: set[ast.AST] = set()

    def __len__(self) -> int:
        return len(self.contended) + len(self.in_memory)


class Frame:
    """One call that is being translated. `path` is the calls that led to it.

    A `library` frame is of Spirula's own code, which counts as standing at its call.
    """

    __slots__ = (
        "source", "function", "variables", "enclosing", "caller", "path", "library", "located",
        "statement", "carried", "returns", "loops",
    )  # fmt: skip

    def __init__(
        self, source: Source, function: FunctionType, variables: dict[str, Value], library: bool
    ) -> None:
        self.source = source
        self.function = function
        self.variables = variables
        self.library = library
        self.located = True
        # The frame whose variables a nested function sees.
        self.enclosing: Frame | None = None
        self.caller: Frame | None = None
        self.path: tuple[Any, ...] = ()
        self.statement: ast.AST = source.body[0]
        self.carried: Names = NOTHING
        self.returns: Join | None = None
        # Where `break` and `continue` go, for each enclosing loop.
        self.loops: list[tuple[Join, Join]] = []

    def snapshot(self) -> Frame:
        """A frame that keeps the variables as they are now."""
        made = object.__new__(Frame)
        for name in self.__slots__:
            setattr(made, name, getattr(self, name))
        made.variables = self.variables.copy()
        return made

    def live(self, statement: ast.AST) -> Names:
        """The variables that may be read after a statement."""
        liveness = self.source.liveness
        return liveness.after[statement].union(self.carried, liveness.captured)


class Context:
    """`prologue` builds at the start of the entry point. Its `parameters` are made on demand."""

    def __init__(
        self, options: KernelOptions, lookup: Lookup, captures: Captures, lessons: Lessons
    ) -> None:
        self.options = options
        self.lookup = lookup
        self.captures = captures
        self.lessons = lessons
        self.types = promotion(options.float_type)
        self.module = ir.Module()
        self.builder = ir.Builder(ir.Block())
        self.prologue = ir.Builder(ir.Block())
        self.frame: Frame
        self.checked = options.checked
        self.parameters: dict[tuple[ir.Type, str], ir.Parameter] = {}
        self.host_names: list[str] = []
        self.depth = 0
        self.statements = 0
        # The places where float64 arises though no operand is a NumPy float64.
        self.float64: list[Location] = []

        # Loops: the positions in unrolled ones, and what earlier walks of each found out.
        self.iteration: tuple[int, ...] = ()
        self.unrolled: set[Any] = set()
        self.loop_memory: dict[Any, dict[str, dict[str, Value]]] = {}
        self.spans_asked = 0
        self.retyped = False
        self.narrowed: dict[ir.Value, Kind] = {}

        # Memory.
        self.allocations: dict[Any, Value] = {}
        self.serial = 0
        self.tables: dict[Any, ir.Global] = {}
        self.indices: dict[tuple[ir.Value, ir.Value], tuple[ir.Block, ir.Value]] = {}
        self.written: list[Root] = []
        # New arrays that a variable holds a copy of, where in Python it would share them.
        self.copied: set[Root] = set()
        self.updates: dict[Root, set[Any]] = {}
        self.mutations: list[tuple[Origin, list[Origin], Location | None]] = []

        # Helpers. `bound` counts the operations that tie a helper to the place of its call.
        self.helpers: dict[Any, Any] = {}
        self.bound = 0
        self.readers: dict[Any, Callable[[], Any]] = {}

    def evaluate(self, node: ast.expr, optional: bool = False) -> Value:
        """An expression's value. Unless it is `optional`, one that may be None must not be."""
        kind = type(node)
        handler = SYNTAX.get(kind, _refuse)
        if kind in _UNLOCATED or not self.frame.located:
            value = handler(self, node)
        else:
            builder = self.builder
            outer, builder.location = builder.location, self.frame.source.locate(node)
            value = handler(self, node)
            builder.location = outer
        return self.present(value) if type(value) is Maybe and not optional else value

    def present(self, value: Value) -> Value:
        """The value, checked not to be None if that depends on the path taken."""
        if type(value) is not Maybe:
            return value
        self.check(value.flag, TypeError, "this is None, where a value is needed")
        return value.value

    def run(self, body: Sequence[ast.stmt]) -> None:
        """Translates statements, as far as any path reaches."""
        frame, builder = self.frame, self.builder
        outer = frame.statement, builder.location
        self.depth += 1
        self.statements += len(body)
        if self.depth > MOST_NESTING:
            raise self.error(
                f"blocks and calls nest more than {MOST_NESTING} deep",
                "Flatten them, or write recursion as a loop.",
            )
        if self.statements > MOST_STATEMENTS:
            raise self.error(
                f"the kernel has more than {MOST_STATEMENTS} statements once it is unrolled",
                "Loop over an array in place of a tuple.",
            )
        for statement in body:
            frame.statement = statement
            self.at(statement)
            SYNTAX.get(type(statement), _refuse)(self, statement)
            if builder.terminated:
                break
        self.depth -= 1
        frame.statement, builder.location = outer

    def at(self, node: ast.AST) -> None:
        if self.frame.located:
            self.builder.location = self.frame.source.locate(node)

    def call(self, function: Value, /, *arguments: Value, **keywords: Value) -> Value:
        return BUILTINS[operator.call](self, function, *arguments, **keywords)

    def error(
        self, message: str, hint: str = "", kind: type[CompileError] = CompileError
    ) -> CompileError:
        location = self.builder.location
        callers = [
            place for place in self.frame.path if isinstance(place, Location) and place != location
        ]
        if callers:
            hint = f"{hint}\n(called from {callers[0]})".lstrip()
        return kind(message, location, hint)

    def site(self, kind: str, text: str, values: Sequence[Number] = ()) -> ir.Site:
        dtypes = tuple([self.types.strong(value.kind).name for value in values])
        return ir.Site(kind, text, dtypes, self.builder.location)

    def check(self, condition: ir.Value, kind: type[Exception], text: str, *values: Number) -> None:
        """Raises `kind` on the host unless the condition holds. `text` formats the values."""
        if self.checked and condition is not ir.true:
            operands = (condition, *[value.value for value in values])
            self.builder.append(
                op.Check, ir.void, operands, (self.site(kind.__name__, text, values),)
            )

    def parameter(self, type: ir.Type, source: str) -> ir.Parameter:
        """The entry point's parameter for a host expression."""
        found = self.parameters.get((type, source))
        if found is None:
            parts = _HOST_NAME.split(source)
            parts[1::2] = [self.host_names[int(number)] for number in parts[1::2]]
            name = "".join(parts)
            found = self.parameters[type, source] = ir.Parameter(type, name, source)
        return found

    def kind_of(self, value: Value) -> Kind:
        """The kind of a scalar. Anything else is an error."""
        if type(value) is Number:
            return value.kind
        kind = self.types.of_class.get(type(value))
        if kind is None:
            hint = "Index it to get one element." if hasattr(value, "shape") else ""
            if value is None:
                hint = "A function gives None unless it ends in `return value`."
            raise self.error(f"a number is needed here, not {describe(value)}", hint)
        return kind

    def is_scalar(self, value: Value) -> bool:
        return type(value) is Number or type(value) in self.types.of_class


_HOST_NAME = re.compile(r"\ba(\d+)\b")


def _refuse(context: Context, node: ast.AST) -> Value:
    what, hint = _UNSUPPORTED.get(type(node), (f"this syntax ({type(node).__name__})", ""))
    raise context.error(f"{what} cannot be used in a kernel", hint)


def escape(text: str) -> str:
    """Text that stands for itself in a `str.format` template."""
    return text.replace("{", "{{").replace("}", "}}")

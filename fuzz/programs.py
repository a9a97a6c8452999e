"""Writes random kernels whose results do not depend on the device.

They stay clear of the language's stated departures from Python: each variable keeps one type,
Python ints stay small, floats stay exact (small multiples of a quarter), and work-items write only
what is their own or add integers. A few are left to fault.
"""

import random
from typing import NamedTuple

import numpy as np

INTEGERS = ("int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64")
FLOATS = ("float16", "float32", "float64")
COLUMNS = 6
BINS = 5


class Program(NamedTuple):
    text: str
    grid: tuple[int, ...]
    group: tuple[int, ...] | None
    arguments: dict[str, object]


def _layout(rng, array):
    """The same values with other strides."""
    match rng.randrange(6):
        case 0:
            return np.asfortranarray(array)
        case 1:
            return array[::-1].copy()[::-1]
        case 2:
            return np.repeat(array, 2, axis=-1)[..., ::2]
    return array


class Writer:
    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.data = np.random.default_rng(seed)
        self.types = [*rng.sample(INTEGERS, 2), rng.choice((*FLOATS, "float32"))]
        self.group = rng.choice([None, None, None, (8,), (40,), (4, 6), (2, 2, 3)])
        if self.group:
            self.grid = tuple(length * rng.randint(1, 2) for length in self.group)
        else:
            self.grid = rng.choice([(7,), (70,), (128,), (257,), (5, 9), (32, 33), (3, 4, 5)])
        self.ids = ["i", "j", "k"][: len(self.grid)]
        self.side = max(self.grid) + rng.randint(0, 3)
        self.helpers = []
        self.lines = []
        self.names = 0

    def fresh(self, prefix):
        self.names += 1
        return f"{prefix}{self.names}"

    def one_of(self, *choices):
        """Picks a text, or calls a function that makes one."""
        chosen = self.rng.choice(choices)
        return chosen() if callable(chosen) else chosen

    # Expressions. A scope maps each variable to its type.

    def variable(self, scope, type):
        names = [name for name in scope if scope[name] == type]
        return self.rng.choice(names) if names else self.literal(type)

    def literal(self, type):
        if type == "bool":
            return self.one_of("True", "False")
        if type == "int":
            return f"({self.rng.choice((0, 1, 2, 3, 7, 16, 100, -1, -5))})"
        if type in FLOATS:
            return f"np.{type}({self.rng.randint(-20, 20) / 4})"
        limits = np.iinfo(type)
        return f"np.{type}({self.rng.choice((0, 1, 3, 77, limits.max, limits.min))})"

    def index(self, scope, depth):
        """A position along an input's axis. Very few are out of range."""
        counters = [name for name in scope if name[0] == "c" or name in self.ids]
        if self.rng.random() < 0.004:
            return f"{self.rng.choice(counters)} + 2"
        return self.one_of(
            *self.ids,
            lambda: self.rng.choice(counters),
            lambda: f"{self.rng.choice(counters)} - {self.rng.randint(1, 3)}",
            lambda: f"{self.expression(scope, 'int', depth)} % side",
            lambda: f"min(max({self.expression(scope, 'int', depth)}, 0), side - 1)",
            lambda: str(self.rng.randint(-2, 2)),
        )

    def load(self, scope, type, depth):
        def at():
            return self.index(scope, depth)

        return self.one_of(
            lambda: f"x_{type}[{at()}]",
            lambda: f"m_{type}[{at()}, {at()}]",
            lambda: f"m_{type}.T[{at()}][::-1][{at()}]",
            lambda: f"m_{type}[{at()}, {at()}:].max()",
            lambda: f"own_{type}[{self.expression(scope, 'int', depth)} % {COLUMNS}]",
            lambda: f"records[{at()}]['{type}']",
        )

    def expression(self, scope, type, depth=2):
        if depth <= 0 or self.rng.random() < 0.2:
            return self.variable(scope, type)

        def part(type=type):
            return self.expression(scope, type, depth - 1)

        if self.rng.random() < 0.1:
            return f"({part()} if {part('bool')} else {part()})"
        if type == "bool":
            return self.condition(part)
        if type == "int":
            return self.python_integer(part)
        if self.rng.random() < 0.35:
            return self.load(scope, type, depth - 1)
        if self.helpers and self.rng.random() < 0.15:
            name, result = self.rng.choice(self.helpers)
            if result == type:
                return f"{name}({self.passed()}, {part()}, {part('int')})"
        return self.real(part, type) if type in FLOATS else self.integer(part, type)

    def condition(self, part):
        def any_number():
            return part(self.rng.choice((*self.types, "int")))

        comparison = self.one_of("<", "<=", "==", "!=", ">", ">=")
        return self.one_of(
            lambda: f"bool({part('int')} {comparison} {part('int')})",
            lambda: f"bool({part(self.types[0])} {comparison} {part(self.types[1])})",
            lambda: f"bool({part(self.types[2])} {comparison} {self.rng.randint(-3, 3)})",
            lambda: f"(0 <= {part('int')} < side)",
            lambda: f"({part()} {self.one_of('and', 'or')} {part()})",
            lambda: f"(not {any_number()})",
        )

    def python_integer(self, part):
        return self.one_of(
            lambda: f"({part()} {self.one_of('+', '-', '&', '|', '^')} {part()})",
            lambda: f"({part()} * {part()} % 1009)",
            lambda: f"({part()} {self.one_of('//', '%')} {self.one_of('2', '3', '8', '-4', '-7')})",
            lambda: f"({part()} {self.one_of('//', '%')} ({part()} or 5))",
            lambda: f"({part()} * 4294967311 >> {part()} % 9 + 30)",
            lambda: f"{self.one_of('min', 'max')}({part()}, {part()})",
            lambda: f"int({part(self.rng.choice(self.types[:2]))} % 101)",
            lambda: f"{self.one_of('int', 'round', 'math.floor')}({part(self.types[2])})",
            lambda: f"(abs({part()}) + {part('bool')})",
        )

    def integer(self, part, type):
        return self.one_of(
            lambda: f"({part()} {self.one_of('+', '-', '*', '&', '|', '^')} {part()})",
            lambda: f"({part()} {self.one_of('+', '*', '>>', '<<')} {part('int')} % 70)",
            lambda: f"({part()} {self.one_of('//', '%')} ({part()} | 1))",
            lambda: f"{self.one_of('-', '~', 'abs', 'sp.popcount', 'sp.clz')}({part()})",
            lambda: f"{self.one_of('min', 'max', 'sp.mul_hi')}({part()}, {part()})",
            lambda: f"{part(self.rng.choice(self.types[:2]))}.astype(np.{type})".join("()"),
            lambda: f"np.int64({part('int')}).astype(np.{type})",
            lambda: f"(np.array([{part()}, {part()}]) * {part()})[{part('int')} & 1]",
        )

    def real(self, part, type):
        inexact = self.one_of(
            lambda: f"{part()} {self.one_of('+', '-', '*')} {part()}",
            lambda: f"{part()} * {part()} + {part('int')} % 9",
            lambda: f"{part()} {self.one_of('%', '//')} 1.5",
            lambda: f"-abs({part()}) * 0.5",
            lambda: f"np.{type}({part('int')} % 50)",
        )
        return f"np.clip(np.floor(({inexact}) * 4) * 0.25, -7, 7)"

    # Statements.

    def emit(self, depth, text):
        self.lines.append("    " * depth + text)

    def value(self, scope, type):
        text = self.expression(scope, type, self.rng.randint(1, 3))
        return f"{text} % 4001 - 2000" if type == "int" else text

    def block(self, scope, depth, count, loop=False, uniform=False, leave="return"):
        scope = dict(scope)
        for _ in range(count):
            kinds = [self.assign, self.assign, self.store, self.store]
            if depth < 4:
                kinds += [self.branch, self.repeat, self.select]
            if uniform and self.group:
                kinds += [self.exchange] * 2
            if depth > 1 and not uniform and self.rng.random() < 0.25:
                jumps = (["break", "continue"] if loop else []) + ([leave] if leave else [])
                if jumps:
                    self.emit(depth, f"if {self.expression(scope, 'bool')}: {self.one_of(*jumps)}")
            self.rng.choice(kinds)(scope, depth, loop=loop, uniform=uniform, leave=leave)
        return scope

    def assign(self, scope, depth, **_):
        type = self.rng.choice((*self.types, "int", "bool"))
        known = [name for name in scope if scope[name] == type and name[0] == "v"]
        if len(known) > 1 and self.rng.random() < 0.2:
            first, second = self.rng.sample(known, 2)
            self.emit(depth, f"{first}, {second} = {second}, {self.value(scope, type)}")
            return
        name = self.rng.choice(known) if known and self.rng.random() < 0.7 else self.fresh("v")
        operator = self.one_of("=", "+=", "^=") if name in scope and type in INTEGERS else "="
        self.emit(depth, f"{name} {operator} {self.value(scope, type)}")
        scope[name] = type

    def store(self, scope, depth, **_):
        type = self.rng.choice(self.types)
        value, where = self.value(scope, type), self.expression(scope, "int", 1)
        choices = [
            f"own_{type}[{where} % {COLUMNS}] = {value}",
            f"own_{type}[{self.rng.randrange(COLUMNS)}] = {value}",
            f"own_{type}[{where} % 4 :: 2] = {value}",
            f"dense_{type}[{', '.join(self.ids)}] = {value}",
        ]
        if type in INTEGERS:
            choices += [
                f"dense_{type}[{', '.join(self.ids)}] += {value}",
                f"own_{type}[1:] -= own_{type}[:-1] * {value}",
                f"bins_{type}[{self.one_of('0', f'{where} % {BINS}')}] += {value}",
            ]
        self.emit(depth, self.rng.choice(choices))

    def branch(self, scope, depth, uniform, **state):
        for word in ["if", *["elif"] * self.rng.choice((0, 0, 1, 2))]:
            self.emit(depth, f"{word} {self.expression(scope, 'bool')}:")
            self.block(scope, depth + 1, self.rng.randint(1, 2), **state)
        if self.rng.random() < 0.5:
            self.emit(depth, "else:")
            self.block(scope, depth + 1, self.rng.randint(1, 2), **state)

    def select(self, scope, depth, uniform, **state):
        self.emit(depth, f"match {self.expression(scope, 'int', 1)} % 5:")
        for pattern in ("0", "1 | 3", self.one_of("_", "4")):
            self.emit(depth + 1, f"case {pattern}:")
            self.block(scope, depth + 2, 1, **state)

    def repeat(self, scope, depth, loop, uniform, leave):
        counter, type = self.fresh("c"), self.rng.choice(self.types)
        inner = scope | {counter: "int"}
        few = f"{self.expression(scope, 'int', 1)} % 3"
        same_for_all = ("range(3)", "range(min(side, 9))", "(2, 0)", "range(2, -1, -1)")
        items = self.one_of(
            *same_for_all, f"range({few})", f"range({few}, 3, {few} + 1)", "", "row"
        )
        if items == "row":
            item = self.fresh("v")
            inner[item] = type
            self.emit(depth, f"for {counter}, {item} in enumerate(x_{type}[{few} : 4]):")
        elif items:
            self.emit(depth, f"for {counter} in {items}:")
        else:
            self.emit(depth, f"{counter} = {few}")
            self.emit(depth, f"while {counter} > 0:")
            self.emit(depth + 1, f"{counter} -= 1")
        together = uniform and items in same_for_all and bool(self.group)
        self.block(inner, depth + 1, self.rng.randint(1, 3), not together, together, leave)
        if self.rng.random() < 0.2:
            self.emit(depth, "else:")
            self.block(scope, depth + 1, 1, loop, False, leave)

    def exchange(self, scope, depth, **_):
        """Each work-item takes another's value, through shared memory."""
        type, tile, name = self.rng.choice(self.types), self.fresh("tile"), self.fresh("v")
        own = ", ".join(f"sp.local_id({axis})" for axis in range(len(self.group)))
        other = ", ".join(f"{self.expression(scope, 'int', 1)} % {n}" for n in self.group)
        self.emit(depth, f"{tile} = sp.shared({self.group}, np.{type})")
        self.emit(depth, f"{tile}[{own}] = {self.value(scope, type)}")
        self.emit(depth, f"sp.barrier(); {name} = {tile}[{other}]; sp.barrier()")
        scope[name] = type

    # Functions.

    def arrays(self):
        return [f"{role}_{type}" for type in self.types for role in ("x", "m", "dense", "bins")]

    def passed(self):
        own = [f"own_{type}" for type in self.types]
        return ", ".join([*self.arrays(), *own, "records", "side", *self.ids])

    def helper(self):
        name, type = self.fresh("helper"), self.rng.choice(self.types)
        scope = dict.fromkeys((*self.ids, "vn"), "int") | {"va": type}
        self.emit(0, f"def {name}({self.passed()}, va, vn):")
        for _ in range(self.rng.randint(1, 2)):
            self.assign(scope, 1)
        self.emit(1, f"for c0 in range({self.expression(scope, 'int', 1)} % 3):")
        self.emit(2, f"if {self.expression(scope, 'bool')}: return {self.value(scope, type)}")
        self.assign(dict(scope), 2)
        self.emit(1, f"return {self.value(scope, type)}")
        self.helpers.append((name, type))

    def values(self, shape, type):
        if type in FLOATS:
            return (self.data.integers(-28, 29, shape) / 4).astype(type)
        limits = np.iinfo(type)
        wide = self.data.integers(limits.min, limits.max, shape, type, endpoint=True)
        return np.where(self.data.random(shape) < 0.5, wide, wide % 8)

    def arguments(self):
        shapes = {"x": (self.side,), "m": (self.side,) * 2, "dense": self.grid, "bins": (BINS,)}
        shapes["out"] = (*self.grid, COLUMNS)
        found = {
            f"{role}_{type}": _layout(self.rng, self.values(shape, type))
            for type in self.types
            for role, shape in shapes.items()
        }
        fields = np.dtype([(type, type) for type in self.types], align=self.rng.random() < 0.5)
        records = np.zeros(self.side, fields)
        for type in self.types:
            records[type] = self.values(self.side, type)
        scalars = {f"s_{type}": self.values(1, type)[0] for type in self.types}
        return (
            found | scalars | {"records": records, "side": self.side, "n": self.rng.randint(-9, 9)}
        )

    def program(self):
        for _ in range(self.rng.randint(0, 2)):
            self.helper()
        arguments = self.arguments()
        self.emit(0, f"def run({', '.join(arguments)}):")
        for axis, name in enumerate(self.ids):
            self.emit(1, f"{name} = sp.global_id({axis})")
        for type in self.types:
            self.emit(1, f"own_{type} = out_{type}[{', '.join(self.ids)}]")
        scope = dict.fromkeys((*self.ids, "n"), "int") | {f"s_{type}": type for type in self.types}
        leave = "" if self.group else "return"
        scope = self.block(scope, 1, self.rng.randint(2, 6), uniform=True, leave=leave)
        for name, type in scope.items():
            if name[0] == "v":
                target, value = (
                    (type, name) if type in self.types else (self.types[0], f"{name} % 99")
                )
                self.emit(1, f"own_{target}[{self.rng.randrange(COLUMNS)}] = {value}")
        return Program("\n".join(self.lines) + "\n", self.grid, self.group, arguments)


def generate(seed):
    return Writer(seed).program()

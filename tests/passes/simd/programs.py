"""Random structured programs, as IR and as plain Python, and a way to run IR kernels on cpu.

A program is a tree of tuples over wrapping 32-bit integers. Each work-item reads a shared table,
keeps a few registers and a small array of its own, and writes only its own row of the output.
"""

import operator
import struct
from types import SimpleNamespace

import numpy as np

import spirula as sp
from spirula import ir, targets
from spirula.backends.llvm import cpu
from spirula.ir import cl, op
from spirula.ir.interface import Options
from spirula.spirv.tables.enums import BuiltIn

_HOST = cpu.host()
# LLVM can build any processor's strategies from the host's instructions, so all of them run here.
MACHINES = {
    "host": _HOST,
    "narrow": _HOST._replace(vector_bytes=16, mask_registers=False, masked_sizes=(), gathers=False),
    "masked": _HOST._replace(
        mask_registers=True, masked_sizes=(1, 2, 4, 8), gathers=True, fast_gathers=True
    ),
}
TABLE, REGISTERS, SLOTS, COLUMNS = 256, 4, 4, 3


def wrap(number):
    return (number + 2**31) % 2**32 - 2**31


def unsigned(function):
    return lambda left, right: function(left % 2**32, right % 2**32)


BINARY = {
    op.IAdd: operator.add, op.ISub: operator.sub, op.IMul: operator.mul,
    op.BitwiseAnd: operator.and_, op.BitwiseOr: operator.or_, op.BitwiseXor: operator.xor,
    cl.s_min: min, cl.s_max: max, cl.u_min: unsigned(min), cl.u_max: unsigned(max),
}  # fmt: skip
DIVISIONS = {
    op.SMod: operator.mod, op.UMod: unsigned(operator.mod), op.UDiv: unsigned(operator.floordiv),
    op.SDiv: lambda a, b: int(a / b), op.SRem: lambda a, b: a - b * int(a / b),
}  # fmt: skip
SHIFTS = {
    op.ShiftLeftLogical: operator.lshift, op.ShiftRightArithmetic: operator.rshift,
    op.ShiftRightLogical: unsigned(operator.rshift),
}  # fmt: skip
COMPARISONS = {
    op.IEqual: operator.eq, op.INotEqual: operator.ne,
    op.SLessThan: operator.lt, op.SLessThanEqual: operator.le,
    op.SGreaterThan: operator.gt, op.SGreaterThanEqual: operator.ge,
    op.ULessThan: unsigned(operator.lt), op.ULessThanEqual: unsigned(operator.le),
    op.UGreaterThan: unsigned(operator.gt), op.UGreaterThanEqual: unsigned(operator.ge),
}  # fmt: skip
MEANINGS = BINARY | DIVISIONS | SHIFTS | COMPARISONS
MEANINGS |= {op.LogicalAnd: operator.and_, op.LogicalOr: operator.or_}
CONSTANTS = (0, 1, 2, 3, -1, -5, 7, 16, 31, 40, 63, 64, 100, 2**31 - 20, -(2**31) + 9)


def expression(random, depth=3):
    def inner():
        return expression(random, random.randrange(depth))

    if not depth:
        leaves = [("item",)] * 3 + [("uniform",), ("constant", random.choice(CONSTANTS))]
        return random.choice([*leaves, *[("register", random.randrange(REGISTERS))] * 3])
    constant = ("constant", random.choice(CONSTANTS))
    match random.randrange(12):
        case 0:
            return "table", inner()
        case 1:
            return "slot", inner()
        case 2:
            return "select", condition(random, depth - 1), inner(), inner()
        case 3:
            positive = (op.IAdd, (op.BitwiseAnd, inner(), ("constant", 127)), ("constant", 1))
            return random.choice(list(DIVISIONS)), inner(), positive
        case 4:
            return random.choice(list(SHIFTS)), inner(), ("constant", random.randrange(8))
        case 5 | 6 | 7:
            return random.choice(list(BINARY)), inner(), constant
    return random.choice(list(BINARY)), inner(), inner()


def condition(random, depth=2):
    if depth and random.random() < 0.2:
        joined = random.choice([op.LogicalAnd, op.LogicalOr])
        return joined, condition(random, depth - 1), condition(random, depth - 1)
    return random.choice(list(COMPARISONS)), expression(random, depth), expression(random, 0)


def statements(random, depth=3, around=()):
    """`around` says, for each construct that can be left, whether it is a loop."""
    found = []
    for _ in range(random.randrange(4) + (depth == 3) * 3):
        match random.randrange(9 if depth else 4):
            case 0 | 1:
                found.append(("set", random.randrange(REGISTERS), expression(random)))
            case 2:
                found.append(("keep", expression(random, 1), expression(random, 2)))
            case 3:
                found.append(("write", random.randrange(COLUMNS), expression(random)))
            case 4 | 5:
                sides = [statements(random, depth - 1, (*around, False)) for _ in range(2)]
                found.append(("if", condition(random), *sides))
            case 6:
                cases = [statements(random, depth - 1, (*around, False)) for _ in range(3)]
                found.append(("match", expression(random, 1), *cases))
            case _:
                body = statements(random, depth - 1, (*around, True))
                found.append(("loop", random.randrange(REGISTERS), expression(random, 1), body))
    if around and random.random() < 0.4:
        level = random.randrange(-1, len(around))
        again = level >= 0 and around[level] and random.random() < 0.5
        found.append(("jump", level, again))
    return found


def interpret(program, item, uniform, table, row):
    registers, slots = [item, uniform, 0, 1], [0] * SLOTS

    def value(node):
        kind, *parts = node
        if kind in ("item", "uniform"):
            return item if kind == "item" else uniform
        if kind in ("constant", "register"):
            return parts[0] if kind == "constant" else registers[parts[0]]
        first, *rest = map(value, parts)
        if kind in ("table", "slot"):
            return int(table[first % TABLE]) if kind == "table" else slots[first % SLOTS]
        return rest[not first] if kind == "select" else wrap(MEANINGS[kind](first, *rest))

    def run(block, level):
        for kind, first, second, *rest in block:
            jump = None
            if kind == "set":
                registers[first] = value(second)
            elif kind == "keep":
                slots[value(first) % SLOTS] = value(second)
            elif kind == "write":
                row[first] = value(second)
            elif kind == "jump":
                return first, second
            elif kind == "loop":
                for _ in range(value(second) & 3):
                    registers[first] = wrap(registers[first] + 1)
                    jump = run(rest[0], level + 1)
                    if jump not in (None, (level, True)):
                        break
            else:
                chosen = not value(first) if kind == "if" else min(value(first) & 3, 2)
                jump = run([second, *rest][chosen], level + 1)
            if jump and jump[0] < level:
                return jump
        return None

    if run(program, 0) is None:
        row[COLUMNS:] = registers


def start_kernel(*types, group=None):
    """A module with one kernel of a 1-D grid, whose pointers are the arguments' addresses."""
    module = ir.Module()
    parameters = [
        ir.Parameter(type, f"p{k}", f"a{k}" + ".address" * (type is ir.global_pointer))
        for k, type in enumerate(types)
    ]
    kernel = ir.Function("kernel", parameters)
    kernel.blocks.append(ir.Block())
    kernel.entry = ir.Entry()
    kernel.entry.rank, kernel.entry.group, kernel.entry.independent = 1, group, group is None
    module.functions.append(kernel)
    return module, ir.Builder(kernel.body), *parameters


def translate(program, items, group=None):
    """The output is stored column by column. With a group, top-level statements end in barriers."""
    module, b, uniform, table, out = start_kernel(ir.i32, *[ir.global_pointer] * 2, group=group)
    item = b.builtin(BuiltIn.GlobalInvocationId)
    registers, slots = b.variable(ir.Array(ir.i32, REGISTERS)), b.variable(ir.Array(ir.i32, SLOTS))
    zeros = (slots, ir.zero(ir.i8), ir.constant(ir.i32, 4 * SLOTS))
    b.append(op.FillMemory, ir.void, zeros, (4,))
    for index, start in enumerate([item, uniform, ir.zero(ir.i32), ir.constant(ir.i32, 1)]):
        b.store(b.ptr_add(registers, index, 4), start)

    def element(array, node, count):
        return b.ptr_add(array, b.binary(op.BitwiseAnd, value(node), count - 1), 4)

    def value(node):
        kind, *parts = node
        match kind:
            case "item" | "uniform":
                return item if kind == "item" else uniform
            case "constant":
                return ir.constant(ir.i32, parts[0])
            case "register":
                return b.load(ir.i32, b.ptr_add(registers, parts[0], 4))
            case "table":
                return b.load(ir.i32, element(table, parts[0], TABLE))
            case "slot":
                return b.load(ir.i32, element(slots, parts[0], SLOTS))
            case "select":
                return b.select(*map(value, parts))
        return (b.compare if kind in COMPARISONS else b.binary)(kind, *map(value, parts))

    def write(column, number):
        b.store(b.ptr_add(b.ptr_add(out, item, 4), column * items, 4), number)

    def build(block, around):
        for kind, first, second, *rest in block:
            if kind == "set":
                b.store(b.ptr_add(registers, first, 4), value(second))
            elif kind == "keep":
                b.store(element(slots, first, SLOTS), value(second))
            elif kind == "write":
                write(first, value(second))
            elif kind == "jump" and first < 0:
                b.return_()
            elif kind == "jump":
                target, following = around[first]
                b.continue_(target, [following]) if second else b.exit(target)
            elif kind == "loop":
                turns = b.binary(op.BitwiseAnd, value(second), 3)
                loop = b.begin(op.Loop, [ir.zero(ir.i32)])
                (turn,) = b.enter_region(loop).parameters
                b.exit_unless(b.compare(op.SLessThan, turn, turns), loop)
                following = b.binary(op.IAdd, turn, 1)
                build([("set", first, (op.IAdd, ("register", first), ("constant", 1)))], around)
                build(rest[0], [*around, (loop, following)])
                if not b.terminated:
                    b.continue_(loop, [following])
                b.leave()
            else:
                if kind == "if":
                    branch = b.begin(op.If, [value(first)])
                else:
                    selector = b.binary(op.BitwiseAnd, value(first), 3)
                    branch = b.begin(op.Match, [selector], ((0,), (1,)))
                for side in (second, *rest):
                    b.enter_region(branch)
                    build(side, [*around, (branch, None)])
                    if not b.terminated:
                        b.exit(branch)
                    b.leave()
            # No work-item reads another's data, so a barrier anywhere must change nothing.
            if group and not b.terminated and len(around) < 2 and kind != "set":
                b.barrier()

    build(program, [])
    for index in range(REGISTERS):
        write(COLUMNS + index, value(("register", index)))
    b.return_()
    return module


def launch(module, items, *arguments, machine=None):
    device = sp.device("cpu")
    names = {"grid": (items, 1, 1), "report": device.report_address}
    for k, argument in enumerate(arguments):
        if isinstance(argument, np.ndarray):
            facts = {name: getattr(argument, name) for name in ("nbytes", "shape", "strides")}
            argument = SimpleNamespace(address=argument.ctypes.data, **facts)
        names[f"a{k}"] = argument
    options = Options("cpu", extra={"machine": machine}, example=lambda text: eval(text, names))
    program = targets.build(module, options._replace(optimize=False))
    (interface,) = program.interfaces
    packed = bytearray(interface.size)
    for field in interface.arguments:
        number = eval(field.source, names)
        number = number % 2 ** (8 * field.size) if isinstance(number, int) else number
        struct.pack_into(field.format, packed, field.offset, number)
    device.load(program, interface).launch(bytes(packed), 1, 1, 1)

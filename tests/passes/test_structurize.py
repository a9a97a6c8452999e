import random

import numpy as np
import pytest

import spirula as sp
from spirula import ir
from spirula.ir import op
from spirula.ir.graph import immediate_dominators, predecessors, reverse_postorder
from spirula.ir.verifier import verify
from spirula.passes.structurize import structurize
from spirula.spirv.tables.enums import BuiltIn

FUEL = 60
OPERATIONS = {
    op.IAdd: lambda a, b: a + b, op.ISub: lambda a, b: a - b, op.IMul: lambda a, b: a * b,
    op.BitwiseXor: lambda a, b: a ^ b, op.ShiftRightLogical: lambda a, b: a >> b,
    op.UMod: lambda a, b: a % b, op.IEqual: lambda a, b: a == b,
    op.Select: lambda c, a, b: a if c else b,
}  # fmt: skip


def number(value):
    return ir.constant(ir.i32, value)


def interpret(function, argument):
    """Runs a flat or a structured function. An undefined value is None, and spoils any use."""
    values = {function.parameters[0]: argument}

    def read(operands):
        return [v.bits if isinstance(v, ir.Constant) else values.get(v) for v in operands]

    def run(block):
        for instruction in block.instructions:
            opcode, operands = instruction.opcode, read(instruction.operands)
            if opcode in OPERATIONS:
                values[instruction] = OPERATIONS[opcode](*operands) % 2**32
                continue
            if not instruction.regions:
                return instruction, operands
            region = instruction.regions[-1]
            if opcode == op.If:
                region = instruction.regions[1 - operands[0]]
            elif opcode == op.Match:
                cases = zip(instruction.immediates, instruction.regions, strict=False)
                region = next((r for chosen, r in cases if operands[0] + 0 in chosen), region)
            while True:
                values.update(zip(region.parameters, operands, strict=False))
                jump, operands = run(region)
                if jump.immediates[:1] != (instruction,):
                    return jump, operands
                if jump.opcode == op.Exit:
                    break
            values.update(zip(instruction.results, operands, strict=True))
        raise AssertionError("a block has no terminator")

    block = function.body
    while True:
        jump, operands = run(block)
        if jump.opcode == op.ReturnValue:
            return operands[0]
        default, *others = jump.immediates
        target = default
        if jump.opcode == op.Switch:
            target = dict(others).get(operands[0], default)
        elif jump.opcode == op.BranchConditional and not operands[0]:
            (target,) = others
        values.update(zip(target.parameters, read(target.incoming[block]), strict=True))
        block = target


def function_of(successors, seed=0):
    """A function with this graph. It mixes a hash in each block, with values from its dominators.

    Once its fuel is spent a block takes its first edge, which must lead towards a return.
    """
    generator = random.Random(seed)
    blocks = [ir.Block([ir.Parameter(ir.i32), ir.Parameter(ir.i32)]) for _ in successors]
    for block, targets in zip(blocks, successors, strict=True):
        targets = tuple(blocks[index] for index in targets)
        block.instructions = [ir.Instruction(op.Branch, ir.void, (), targets)]
    function = ir.Function("walk", [ir.Parameter(ir.i32)], ir.i32)
    start = ir.Block()
    ir.Builder(start).append(op.Branch, immediates=(blocks[0],))
    blocks[0].incoming[start] = [function.parameters[0], number(FUEL)]
    function.blocks = reverse_postorder(start)
    dominators = immediate_dominators(function.blocks)
    mixed = {start: function.parameters[0]}
    for block in function.blocks[1:]:
        targets, (state, fuel) = block.instructions.pop().immediates, block.parameters
        b, ancestor = ir.Builder(block), dominators[block]
        for _ in range(generator.randrange(3)):
            ancestor = dominators[ancestor]
        state = b.binary(
            op.IAdd, b.binary(op.IMul, state, 2 * generator.randrange(1 << 20) + 3), mixed[ancestor]
        )
        mixed[block] = state = b.binary(
            op.BitwiseXor, state, b.binary(op.ShiftRightLogical, state, 13)
        )
        spent = b.compare(op.IEqual, fuel, 0)
        fuel = b.select(spent, fuel, b.binary(op.ISub, fuel, 1))
        choice = b.select(spent, fuel, b.binary(op.UMod, state, max(1, len(targets))))
        for target in targets:
            passed = b.binary(op.IAdd, state, generator.randrange(9))
            target.incoming[block] = [passed, fuel]
        if not targets:
            b.return_(state)
        elif len(targets) == 1:
            b.append(op.Branch, immediates=targets)
        elif len(targets) == 2:
            b.append(op.BranchConditional, ir.void, (b.compare(op.IEqual, choice, 0),), targets)
        else:
            b.append(op.Switch, ir.void, (choice,), (targets[0], *enumerate(targets[1:], 1)))
    module = ir.Module()
    module.functions.append(function)
    return module, function


def random_graph(seed, most=24):
    generator = random.Random(seed)
    count, backward = generator.randint(2, most), generator.choice([0, 0.1, 0.3, 0.6])

    def targets(index):
        if index == count - 1 or (index and generator.random() < 0.05):
            return []
        onward = min(count - 1, index + generator.choice([1, 1, 1, 2, 4]))
        others = (
            generator.randrange(count)
            if generator.random() < backward
            else generator.randrange(index + 1, count)
            for _ in range(generator.choice([0, 1, 1, 1, 2, 4]))
        )
        return [onward, *others]

    return [targets(index) for index in range(count)]


def depth(block):
    inner = (depth(region) for instruction in block.instructions for region in instruction.regions)
    return 1 + max(inner, default=0)


def check(successors, seed=0, arguments=range(12)):
    module, function = function_of(successors, seed)
    verify(module)
    before = [interpret(function, argument) for argument in arguments]
    products = [i for i in function.instructions() if i.opcode == op.IMul]
    structurize(module)
    verify(module)
    assert len(function.blocks) == 1
    assert [interpret(function, argument) for argument in arguments] == before
    assert sum(i.opcode == op.IMul for i in function.instructions()) == len(products)
    return function


@pytest.mark.parametrize(
    ("seeds", "most"), [(range(250), 12), (range(500, 580), 40), (range(4), 250)]
)
def test_random_graphs_keep_their_results(seeds, most):
    for seed in seeds:
        check(random_graph(seed, most), seed)


def test_random_graphs_on_devices(device):
    """Each work-item takes its own path."""
    for seed in range(1000, 1008):

        def translate(entry=None, seed=seed):
            module, function = function_of(random_graph(seed), seed)
            kernel = ir.Function("main", [ir.Parameter(ir.global_pointer)])
            kernel.entry, kernel.blocks = ir.Entry(), [ir.Block()]
            b = ir.Builder(kernel.body)
            index = b.resize(b.builtin(BuiltIn.GlobalInvocationId, 0, ir.i64), ir.i32, False)
            b.store(b.ptr_add(kernel.parameters[0], index, 4), b.call(function, [index]))
            b.return_()
            module.functions.append(kernel)
            return module

        results, flat = np.zeros(64, np.uint32), translate().functions[0]
        sp.Module(translate, f"graph {seed}")["main"](results, grid=64, group=32)
        assert results.tolist() == [interpret(flat, index) for index in range(64)]


LENGTH = 600
CHAINS = {
    "early exits": [[k + 1, LENGTH] for k in range(LENGTH)] + [[]],
    "else if": [[k + 2, k + 1] if k % 2 == 0 else [LENGTH] for k in range(LENGTH)] + [[]],
    "ladder": [[k + 1, k + 2] for k in range(LENGTH)] + [[LENGTH + 1], []],
    "fall through": [list(range(1, 200))] + [[k + 1] for k in range(1, 200)] + [[]],
    "if a or b, return": [
        ([k + 1, k + 2], [k + 2, k + 1], [LENGTH])[k % 3] for k in range(LENGTH)
    ] + [[]],
    "loops in a row": [[k + 1, k, LENGTH] for k in range(LENGTH)] + [[]],
    "state machine": [[k + 1, k * 7 % 150, k * 13 % 150] for k in range(150)] + [[]],
}  # fmt: skip


@pytest.mark.parametrize("name", CHAINS)
def test_long_chains_stay_shallow(name):
    assert depth(check(CHAINS[name]).body) < 60


def test_true_nesting_past_the_limit_is_refused():
    graph = [[k + 1, 399 - k] for k in range(200)] + [[k + 1] for k in range(200, 399)] + [[]]
    with pytest.raises(sp.CompileError, match="walk nests its control flow more than 150 deep"):
        structurize(function_of(graph)[0])


def test_a_loop_with_no_exit():
    module, function = function_of([[1, 2], [1], []])
    structurize(module)
    verify(module)
    (loop,) = (i for i in function.instructions() if i.opcode == op.Loop)
    assert not any(i.opcode == op.Exit and i.immediates[0] is loop for i in function.instructions())


def test_nested_conditions_leave_one_level_at_a_time():
    function = check([[1, 3], [2, 3], [3], []])
    for construct in function.instructions():
        for region in construct.regions:
            assert region.instructions[-1].immediates == (construct,)


def test_loops_that_share_a_header_meet_again_before_the_barrier():
    module, function = function_of([[1, 0], [2, 0], []])
    waiting = next(
        b for b, sources in predecessors(function.blocks).items() if sources == [function.blocks[1]]
    )
    waiting.instructions.insert(0, barrier := ir.Builder(ir.Block()).barrier())
    structurize(module)
    verify(module)
    outer, inner = (i for i in function.instructions() if i.opcode == op.Loop)
    assert inner in outer.regions[0].instructions
    assert barrier in outer.regions[0].instructions

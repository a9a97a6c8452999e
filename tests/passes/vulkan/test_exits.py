"""Random nests of constructs, with exits across any number of them, against an interpreter."""

import random

import numpy as np
import pytest

from spirula import ir
from spirula.ir import op
from tests.backends.spirv.support import Kernel

MASK = 0xFFFFFFFF
TRIPS = 3


def generate(rng, enclosing):
    """A list of statements. A jump names its target by depth."""
    statements = []
    for _ in range(rng.randint(1, 2)):
        statements.append(("mix", rng.randrange(1 << 32)))
        if len(enclosing) < 5 and rng.random() < 0.85 - 0.1 * len(enclosing):
            kind = rng.choice([op.If, op.If, op.Match, op.Scope, op.Loop])
            count = {op.If: 2, op.Match: 3}.get(kind, 1)
            regions = [generate(rng, [*enclosing, kind]) for _ in range(count)]
            statements.append((kind, regions))
    if enclosing and enclosing[-1] in (op.If, op.Match) and rng.random() < 0.4:
        depth = rng.randrange(len(enclosing))
        again = enclosing[depth] == op.Loop and rng.random() < 0.5
        statements.append((op.Continue if again else op.Exit, depth))
    return statements


def interpret(statements, value, depth=0):
    """The value after the statements, and the jump that left them, if any."""
    for kind, detail in statements:
        if kind == "mix":
            value = (value * 1664525 + detail) & MASK
        elif kind in (op.Exit, op.Continue):
            return value, (kind, detail)
        else:
            choice = {op.If: 1 - (value >> 31), op.Match: min(value >> 30, 2)}.get(kind, 0)
            for _ in range(TRIPS if kind == op.Loop else 1):
                value, jump = interpret(detail[choice], value, depth + 1)
                if jump == (op.Exit, depth):
                    break
                if jump and jump[1] != depth:
                    return value, jump
    return value, None


def build(builder, statements, value, enclosing):
    """`enclosing` has each construct around the statements, with its next trip count."""
    for kind, detail in statements:
        if kind == "mix":
            value = builder.binary(op.IAdd, builder.binary(op.IMul, value, 1664525), detail)
        elif kind == op.Exit:
            builder.exit(enclosing[detail][0], [value])
        elif kind == op.Continue:
            builder.continue_(enclosing[detail][0], [enclosing[detail][1], value])
        else:
            value = build_construct(builder, kind, detail, value, enclosing)
    return value


def build_construct(builder, kind, regions, value, enclosing):
    operands = {
        op.If: [builder.compare(op.SLessThan, value, 0)],
        op.Match: [builder.binary(op.ShiftRightLogical, value, 30)],
        op.Loop: [ir.zero(ir.i32), value],
    }
    construct = builder.begin(kind, operands.get(kind, ()), ((0,), (1,)) * (kind == op.Match))
    construct.results = [ir.Parameter(ir.i32)]
    for region in regions:
        trip, start = builder.enter_region(construct).parameters or (None, value)
        if trip:
            builder.exit_unless(builder.compare(op.SLessThan, trip, TRIPS), construct, [start])
            trip = builder.binary(op.IAdd, trip, 1)
        end = build(builder, region, start, [*enclosing, (construct, trip)])
        if trip:
            builder.continue_(construct, [trip, end])
        elif not builder.terminated:
            builder.exit(construct, [end])
        builder.leave()
    return construct.results[0]


@pytest.mark.parametrize("seed", range(30))
def test_any_exit_reaches_its_target(seed):
    statements = generate(random.Random(seed), [])
    kernel = Kernel(1, size=64)
    builder, address = kernel.builder, kernel.element(0, ir.i32)
    builder.store(address, build(builder, statements, builder.load(ir.i32, address), []))
    inputs = np.random.default_rng(seed).integers(0, 1 << 32, 128, np.uint32)
    (outputs,) = kernel.run(inputs, groups=2)
    assert outputs.tolist() == [interpret(statements, value)[0] for value in inputs.tolist()]

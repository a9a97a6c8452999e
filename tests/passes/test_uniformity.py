import pytest

from spirula import ir
from spirula.ir import op
from spirula.passes.uniformity import analyze
from spirula.spirv.tables.enums import BuiltIn

ZERO, ONE = ir.constant(ir.i32, 0), ir.constant(ir.i32, 1)


class Kernel(ir.Builder):
    """A function under construction, with a uniform `n` and `flag` and a divergent `odd`."""

    def __init__(self):
        self.n, self.flag = ir.Parameter(ir.i32), ir.Parameter(ir.boolean)
        self.function = ir.Function("kernel", [self.n, self.flag])
        self.function.blocks.append(ir.Block())
        super().__init__(self.function.body)
        self.item = self.builtin(BuiltIn.LocalInvocationId)
        self.odd = self.compare(op.IEqual, self.binary(op.BitwiseAnd, self.item, 1), 1)

    def counted_loop(self):
        loop = self.begin(op.Loop, (ZERO,))
        (counter,) = self.enter_region(loop).parameters
        self.exit_unless(self.compare(op.SLessThan, counter, self.n), loop, (counter,))
        return loop, counter

    def end_loop(self, loop, counter):
        self.continue_(loop, (self.binary(op.IAdd, counter, 1),))
        self.leave()

    def analyze(self):
        self.return_()
        return analyze(self.function)


@pytest.fixture
def k():
    return Kernel()


def test_results_differ_only_under_a_divergent_condition(k):
    (by_item,) = k.if_(k.odd, lambda: [ZERO], lambda: [ONE])
    (by_flag,) = k.if_(k.flag, lambda: [ZERO], lambda: [ONE])
    (same,) = k.if_(k.odd, lambda: [k.n], lambda: [k.n])
    assert k.analyze().divergent & {by_item, by_flag, same} == {by_item}


def test_a_divergent_break_leaves_the_counter_uniform_inside_only(k):
    loop, counter = k.counted_loop()
    inside = k.barrier()
    k.exit_if(k.odd, loop, (counter,))
    k.end_loop(loop, counter)
    after = k.barrier()
    found = k.analyze()
    assert counter not in found.divergent
    assert {loop, loop.results[0]} <= found.divergent
    assert found.partial & {inside, after} == {inside}


def test_work_items_that_return_do_not_make_a_loop_divergent(k):
    before = k.barrier()
    loop, counter = k.counted_loop()
    k.if_(k.odd, lambda: k.return_().operands)
    k.end_loop(loop, counter)
    after = k.barrier()
    found = k.analyze()
    assert not found.divergent & {loop, counter, loop.results[0]}
    assert found.partial & {before, after} == {after}


@pytest.mark.parametrize("step", [1, 2])
def test_a_divergent_continue_matters_only_if_it_carries_another_value(k, step):
    loop, counter = k.counted_loop()
    k.binary(op.IAdd, counter, 1)
    k.if_(k.odd, lambda: k.continue_(loop, (k.binary(op.IAdd, counter, step),)).operands)
    k.end_loop(loop, counter)
    found = k.analyze().divergent
    assert (counter in found) == (loop.results[0] in found) == (step == 2)


def test_a_uniform_break_that_some_skip_is_divergent(k):
    loop, counter = k.counted_loop()
    scope = k.begin(op.Scope)
    k.enter_region(scope)
    k.exit_if(k.odd, scope)
    k.exit_if(k.flag, loop, (counter,))
    k.exit(scope)
    k.leave()
    k.end_loop(loop, counter)
    assert loop.results[0] in k.analyze().divergent


def test_divergence_travels_through_rotating_carried_values(k):
    results = k.for_(ZERO, k.n, 1, lambda _, a, b, c, d: [b, c, k.item, d], [ZERO] * 4)
    found = k.analyze().divergent
    assert [result in found for result in results] == [True, True, True, False]

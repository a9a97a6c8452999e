"""Writes a dominator tree as nested constructs.

A block comes first, then its branch inside one construct for each of its merges, and each merge
after its construct:

    block; Scope { If { ... }; merge 1 }; merge 2

A region's *follower* is the block that runs after its construct. A branch whose arms both lead
there nests them, which gives the single-level exits that drivers prefer. Any other branch nests
only its minor arm and carries on beside it, as do all branches past a certain depth, so that a
chain of any length stays shallow.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from spirula import ir
from spirula.ir import op
from spirula.ir.rewrite import substitute
from spirula.passes.structurize.graph import refuse_depth, targets
from spirula.passes.structurize.loops import Loop
from spirula.passes.structurize.tree import Tree

_COMFORTABLE_DEPTH = 12


def nest(function: ir.Function, tree: Tree, loops: Mapping[ir.Block, Loop]) -> ir.Block:
    """The function's body. A value may be used outside its region, until it is exported."""
    nester, body = _Nester(function, tree, loops), ir.Block()
    nester.sequence(tree.graph.start, body, None, 0)
    substitute([body], nester.replaced)
    return body


class _Nester:
    def __init__(self, function: ir.Function, tree: Tree, loops: Mapping[ir.Block, Loop]) -> None:
        self.function = function
        self.tree = tree
        self.loops = loops
        # The `Exit` or `Continue` that stands for a branch to a block.
        self.jumps: dict[ir.Block, tuple[int, ir.Construct]] = {}
        self.replaced: dict[ir.Value, ir.Value] = {}

    def sequence(
        self, block: ir.Block | None, region: ir.Block, follower: ir.Block | None, depth: int
    ) -> None:
        """Writes a subtree, up to the end of the region."""
        refuse_depth(self.function, depth)
        while block:
            if block in self.loops and block not in self.jumps:
                block = self.loop(block, region, depth)
                continue
            region.instructions += block.instructions[:-1]
            merges = self.tree.merges[block]
            if merges and depth >= _COMFORTABLE_DEPTH:
                self.postpone_bulk(block)
            if merges:
                self.enclose(block, merges, region, depth)
                block = merges[-1]
            else:
                block = self.branch(block, region, follower, depth)

    def loop(self, header: ir.Block, region: ir.Block, depth: int) -> ir.Block | None:
        exit, decorations = self.loops[header]
        (source,) = (
            s for s in self.tree.graph.sources[header] if not self.tree.dominates(header, s)
        )
        loop = ir.Construct(op.Loop, tuple(header.incoming.get(source, ())))
        loop.regions, loop.decorations = [ir.Block(header.parameters)], decorations
        region.instructions.append(loop)
        self.jumps[header] = op.Continue, loop
        if exit:
            self.jumps[exit], loop.results = (op.Exit, loop), exit.parameters
        else:
            region.instructions.append(ir.Instruction(op.Unreachable, ir.void))
        self.sequence(header, loop.regions[0], header, depth + 1)
        return exit

    def enclose(
        self, block: ir.Block, merges: Sequence[ir.Block], region: ir.Block, depth: int
    ) -> None:
        """Writes the block's branch and all its merges but the last, which follows them."""
        *inner, last = merges
        if not inner and len(targets(block)) > 1:
            self.choose_all(block, region, last, last.parameters, depth)
            return
        scope = ir.Construct(op.Scope)
        scope.regions, scope.results = [ir.Block()], last.parameters
        region.instructions.append(scope)
        self.jumps[last] = op.Exit, scope
        if inner:
            self.enclose(block, inner, scope.regions[0], depth + 1)
        first = inner[-1] if inner else self.edge(block, targets(block)[0], scope.regions[0])
        self.sequence(first, scope.regions[0], last, depth + 1)

    def postpone_bulk(self, block: ir.Block) -> None:
        """Makes most of the subtree the block's last merge, if the other merges can come first.

        In a chain of `if (a || b) return f();` the rest of the chain would else nest inside each.
        """
        tree, current = self.tree, block
        passed: list[ir.Block] = []
        while True:
            children, loop = tree.children[current], self.loops.get(current)
            if loop:
                children = [
                    child for child in children if (child is loop.exit) != (current is block)
                ]
            bulk = next((c for c in children if 2 * tree.weight[c] > tree.weight[block]), None)
            if bulk is None or bulk is tree.merges[block][-1]:
                return
            passed += (merge for merge in tree.merges[current] if merge is not bulk)
            is_movable = bulk not in self.loops and not (loop and bulk is loop.exit)
            if is_movable and not any(tree.reaches(bulk, merge) for merge in passed):
                tree.children[current].remove(bulk)
                tree.merges[current][:] = (m for m in tree.merges[current] if m is not bulk)
                tree.merges[block].append(bulk)
                return
            current = bulk

    def edge(self, source: ir.Block, target: ir.Block, region: ir.Block) -> ir.Block | None:
        """Ends the region with a jump, or else gives the block to write next."""
        values = target.incoming.get(source, ())
        if target in self.jumps:
            self.jump(target, values, region)
            return None
        if target not in self.loops:
            for parameter, value in zip(target.parameters, values, strict=True):
                self.replaced[parameter] = self.replaced.get(value, value)
        return target

    def jump(self, target: ir.Block, values: Sequence[ir.Value], region: ir.Block) -> None:
        opcode, construct = self.jumps[target]
        region.instructions.append(ir.Instruction(opcode, ir.void, tuple(values), (construct,)))

    def branch(
        self, block: ir.Block, region: ir.Block, follower: ir.Block | None, depth: int
    ) -> ir.Block | None:
        """Ends a block that has no merges, and gives the block to write next."""
        arms = targets(block)
        if not arms:
            region.instructions.append(block.instructions[-1])
            return None
        if len(arms) == 1:
            return self.edge(block, arms[0], region)
        leading = [arm for arm in arms if self.leads_to(arm, follower)]
        if depth >= _COMFORTABLE_DEPTH:
            leading = []
        if follower and len(leading) > 1:
            results = [ir.Parameter(p.type, p.name) for p in follower.parameters]
            self.choose_all(block, region, follower, results, depth)
            self.jump(follower, results, region)
            return None
        main = max(
            leading or arms, key=lambda arm: 0 if arm in self.jumps else self.tree.weight[arm]
        )
        construct, regions = self.choice(block, region)
        for arm, inner in regions.items():
            if arm is main:
                inner.instructions.append(ir.Instruction(op.Exit, ir.void, (), (construct,)))
            else:
                self.sequence(self.edge(block, arm, inner), inner, None, depth + 1)
        return self.edge(block, main, region)

    def leads_to(self, arm: ir.Block, follower: ir.Block | None) -> bool:
        if follower is None or arm in self.jumps:
            return arm is follower
        return self.tree.reaches(arm, follower)

    def choice(
        self, block: ir.Block, region: ir.Block
    ) -> tuple[ir.Construct, dict[ir.Block, ir.Block]]:
        """An `If` or `Match` for the block's branch, and an empty region for each target."""
        branch = block.instructions[-1]
        if branch.opcode == op.BranchConditional:
            arms, construct = branch.immediates, ir.Construct(op.If, branch.operands)
        else:
            default, *pairs = branch.immediates
            cases: dict[ir.Block, list[int]] = {}
            for value, target in pairs:
                if target is not default:
                    cases.setdefault(target, []).append(value)
            values = tuple(map(tuple, cases.values()))
            arms, construct = (*cases, default), ir.Construct(op.Match, branch.operands, values)
        construct.regions, construct.location = [ir.Block() for _ in arms], branch.location
        region.instructions.append(construct)
        return construct, dict(zip(arms, construct.regions, strict=True))

    def choose_all(
        self,
        block: ir.Block,
        region: ir.Block,
        follower: ir.Block,
        results: list[ir.Parameter],
        depth: int,
    ) -> None:
        """Nests every arm in a construct that branches to the follower leave."""
        construct, regions = self.choice(block, region)
        construct.results = results
        outer = self.jumps.get(follower, (op.Exit, construct))
        self.jumps[follower] = op.Exit, construct
        for arm, inner in regions.items():
            self.sequence(self.edge(block, arm, inner), inner, follower, depth + 1)
        self.jumps[follower] = outer

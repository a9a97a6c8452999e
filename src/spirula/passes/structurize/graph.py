"""A control-flow graph that can be rerouted, and the one change that structuring makes to it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from spirula import ir
from spirula.errors import CompileError
from spirula.ir import op
from spirula.ir.graph import predecessors, reverse_postorder

Edge = tuple[ir.Block, ir.Block]

NESTING_LIMIT = 150


def refuse_depth(function: ir.Function, depth: int) -> None:
    if depth > NESTING_LIMIT:
        message = f"{function.name} nests its control flow more than {NESTING_LIMIT} deep"
        raise CompileError(message, function.location, "Move the inner part into a function.")


def targets(block: ir.Block) -> list[ir.Block]:
    return list(dict.fromkeys(block.successors()))


def _jump(target: ir.Block) -> ir.Instruction:
    return ir.Instruction(op.Branch, ir.void, (), (target,))


class Graph:
    def __init__(self, function: ir.Function) -> None:
        self.function = function
        self.start = ir.Block()
        self.start.instructions.append(_jump(function.body))
        found = predecessors(reverse_postorder(self.start))
        self.sources = {block: dict.fromkeys(sources) for block, sources in found.items()}
        # For each block that branches to a funnel, where that edge began before it was rerouted.
        self.origins: dict[ir.Block, ir.Block] = {}

    def funnel(self, edges: Iterable[Edge]) -> ir.Block:
        """Leads the edges through one new block, which sends each on to its own target.

        Its parameters are those of all the targets and, if there are several, a selector.
        """
        routes: dict[ir.Block, dict[ir.Block, ir.Block]] = {}
        carried: dict[ir.Block, list[ir.Parameter]] = {}
        hub = ir.Block()
        self.sources[hub] = {}
        for source, target in edges:
            routes.setdefault(source, {})[target] = hub
            if target not in carried:
                carried[target] = [ir.Parameter(p.type, p.name) for p in target.parameters]
                hub.parameters += carried[target]
        selector = self._dispatch(hub, list(carried))
        numbers = {target: number for number, target in enumerate(carried)}
        for source, route in routes.items():
            for target in route:
                given = dict(zip(carried[target], target.incoming.pop(source, ()), strict=True))
                last = source
                if selector:
                    given[selector] = ir.constant(selector.type, numbers[target])
                    # One source may pass different values along each of its edges.
                    last = route[target] = ir.Block()
                    last.instructions.append(_jump(hub))
                    self.sources[last] = {source: None}
                hub.incoming[last] = [given.get(p) or ir.undefined(p.type) for p in hub.parameters]
                self.sources[hub][last], self.origins[last] = None, source
                del self.sources[target][source]
            _retarget(source.instructions[-1], route)
        for target, parameters in carried.items():
            target.incoming[hub] = parameters
            self.sources[target][hub] = None
        return hub

    def _dispatch(self, hub: ir.Block, choices: list[ir.Block]) -> ir.Parameter | None:
        if len(choices) == 1:
            hub.instructions.append(_jump(choices[0]))
            return None
        selector = ir.Parameter(ir.boolean if len(choices) == 2 else ir.i32)
        hub.parameters.append(selector)
        if selector.type is ir.boolean:
            branch = ir.Instruction(op.BranchConditional, ir.void, (selector,), (*choices[::-1],))
        else:
            cases = (choices[-1], *enumerate(choices[:-1]))
            branch = ir.Instruction(op.Switch, ir.void, (selector,), cases)
        hub.instructions.append(branch)
        return selector


def _retarget(branch: ir.Instruction, route: Mapping[ir.Block, ir.Block]) -> None:
    branch.immediates = tuple(
        (item[0], route.get(item[1], item[1])) if isinstance(item, tuple) else route.get(item, item)
        for item in branch.immediates
    )

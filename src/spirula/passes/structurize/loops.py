"""Finds loops as nested strongly connected components, and gives each one entry and one exit."""

from __future__ import annotations

from collections.abc import Collection, Container
from typing import NamedTuple

from spirula import ir
from spirula.ir.graph import reverse_postorder
from spirula.ir.types import Decorations
from spirula.passes.structurize.graph import Graph, refuse_depth, targets

# A set that keeps its order, so that the output is the same on every run.
Blocks = dict[ir.Block, None]


class Loop(NamedTuple):
    """`exit` is None for a loop that never ends. Only the loop branches to it."""

    exit: ir.Block | None
    decorations: Decorations | None


def normalize_loops(graph: Graph, meetings: Container[ir.Block]) -> dict[ir.Block, Loop]:
    """The loops by their headers. `meetings` are the blocks with barriers and their like."""
    loops = {}
    pending = [(dict.fromkeys(reverse_postorder(graph.start)), 0)]
    while pending:
        region, depth = pending.pop()
        for body in _cycles(graph, region):
            refuse_depth(graph.function, depth)
            leaving = [(b, target) for b in body for target in targets(b) if target not in body]
            exit = graph.funnel(leaving) if leaving else None
            entries = [b for b in body if any(source not in body for source in graph.sources[b])]
            edges = [(source, entry) for entry in entries for source in graph.sources[entry]]
            notes = (source.instructions[-1].decorations for source, _ in edges if source in body)
            decorations = next(filter(None, notes), None)
            header = entries[0]
            inner = _inner_latches(graph, header, body, meetings) if len(entries) == 1 else ()
            outside = [edge for edge in edges if edge[0] not in body]
            if len(entries) > 1 or inner:
                header = graph.funnel(edge for edge in edges if edge[0] not in inner)
                outside = [
                    (s, header) for s in graph.sources[header] if graph.origins[s] not in body
                ]
            if len(outside) > 1:
                graph.funnel(outside)
            body.pop(header, None)
            loops[header] = Loop(exit, decorations)
            pending.append((body, depth + 1))
    return loops


def _inner_latches(
    graph: Graph, header: ir.Block, body: Blocks, meetings: Container[ir.Block]
) -> Collection[ir.Block]:
    """The back edges that come before any barrier, in a loop where others come after one.

    Two loops of the source may have come to share their header. As one loop, it would let some
    work-items go round while others wait at the barrier, so these edges get a loop of their own.
    """
    pending = [block for block in body if block in meetings]
    after = set(pending)
    while pending:
        for target in targets(pending.pop()):
            if target in body and target is not header and target not in after:
                after.add(target)
                pending.append(target)
    latches = {source for source in graph.sources[header] if source in body}
    return latches - after if latches & after else ()


def _cycles(graph: Graph, region: Blocks) -> list[Blocks]:
    """The components that have a cycle, by Kosaraju's algorithm."""
    finished, seen = [], set()
    for start in region:
        if start in seen:
            continue
        seen.add(start)
        stack = [(start, targets(start))]
        while stack:
            block, following = stack[-1]
            if not following:
                finished.append(stack.pop()[0])
            elif (target := following.pop()) in region and target not in seen:
                seen.add(target)
                stack.append((target, targets(target)))
    components = []
    for start in reversed(finished):
        if start not in seen:
            continue
        seen.remove(start)
        members = [start]
        for block in members:
            found = [source for source in graph.sources[block] if source in seen]
            seen.difference_update(found)
            members += found
        if len(members) > 1 or start in graph.sources[start]:
            components.append(dict.fromkeys(members))
    return components

"""Finds the arrays in which each work-item has elements of its own.

An offset that is linear in the work-item's position, such as `i * width + j`, is different for each
if every step along an axis passes all that the faster axes cover. Updates of such an element need
not be atomic, and if the stores tile the array, the host need not send it to the device.
"""

from __future__ import annotations

from spirula import ir
from spirula.ir import op
from spirula.ir.interface import Options
from spirula.ir.rewrite import rewrite
from spirula.passes.access import is_object, uses_by_root
from spirula.passes.loops import RETURNS, escapes
from spirula.passes.polynomials import Polynomial, Polynomials, split, top_atom, variable_part
from spirula.passes.reductions import REDUCTIONS, blind_updates
from spirula.spirv.tables.enums import BuiltIn


def _steps(
    table: Polynomials, offset: Polynomial, rank: int
) -> tuple[list[str], Polynomial] | None:
    """The host's expressions for the offset's step along each axis, and the rest of the offset."""
    steps = []
    for axis in range(rank):
        step, offset = split(offset, table.atoms.get((BuiltIn.GlobalInvocationId, axis), 0))
        if not step or top_atom(step) > 0:
            return None
        steps.append(table.text(step))
    return (steps, offset) if top_atom(offset) < 0 else None


def _arrays(function: ir.Function) -> dict[ir.Parameter, list[ir.Instruction]]:
    """The uses of each array argument that overlaps no other."""
    return {
        array: uses
        for array, uses in uses_by_root(function).items()
        if isinstance(array, ir.Parameter)
        and is_object(array)
        and "overlap" not in array.decorations
    }


def demote_atomics(module: ir.Module, options: Options) -> None:
    for function, entry in module.entries():
        blind = set(blind_updates(function.instructions()))
        if not blind or not options.example:
            continue
        table, owned = Polynomials.of_function(function), set()
        for uses in _arrays(function).values():
            if not blind.issuperset(uses) or len({use.operands[0] for use in uses}) > 1:
                continue
            found = _steps(table, table.address(uses[0].operands[0])[1], entry.rank)
            if found:
                below = [
                    str(uses[0].type.size),
                    *(f"({s}) * grid[{k}]" for k, s in enumerate(found[0])),
                ]
                apart = " and ".join(f"{b} <= {s}" for b, s in zip(below, found[0], strict=False))
                if options.example(apart):
                    entry.assumptions.append(apart)
                    owned.update(uses)
        if owned:
            rewrite(function, dict.fromkeys(REDUCTIONS, _Demoter(owned).demote))


class _Demoter:
    def __init__(self, owned: set[ir.Instruction]) -> None:
        self.owned = owned

    def demote(self, builder: ir.Builder, update: ir.Instruction) -> ir.Value | None:
        if update not in self.owned:
            return update
        pointer, value = update.operands[0], update.operands[-1]
        opcode = op.ISub if update.opcode == op.AtomicISub else REDUCTIONS[update.opcode].combine
        builder.store(pointer, builder.binary(opcode, builder.load(update.type, pointer), value))
        return None


def note_filled(module: ir.Module) -> None:
    """Notes when a launch writes all of an array that it never reads."""
    for function, entry in module.entries():
        written = {
            a: uses
            for a, uses in _arrays(function).items()
            if all(u.opcode == op.Store for u in uses)
        }
        risky = (*RETURNS, op.Index, op.Check, op.FunctionCall)
        if not written or any(i.opcode in risky for i in function.instructions()[:-1]):
            continue
        table = Polynomials.of_function(function)
        for array in written:
            stores = _sure_stores(table, function.body, array)
            if len({shape for shape, _, _ in stores}) != 1:
                continue
            covered = 0
            for _, start, size in sorted(stores, key=lambda store: store[1]):
                covered += size if start == covered else 0
            found = _steps(table, dict(next(iter(stores))[0]), entry.rank)
            if found and covered and not found[1]:
                sizes = [*found[0], array.source.replace(".address", ".nbytes")]
                blocks = [str(covered), *(f"({s}) * grid[{k}]" for k, s in enumerate(found[0]))]
                array.decorations["filled"] = " and ".join(map("{} == {}".format, sizes, blocks))


def _sure_stores(
    table: Polynomials, block: ir.Block, array: ir.Value
) -> set[tuple[frozenset[tuple[tuple[int, ...], int]], int, int]]:
    """The offset's two parts and the size of each store that every run of the block does."""
    stores = set()
    for instruction in block.instructions:
        if instruction.opcode == op.Store:
            base, offset = table.address(instruction.operands[0])
            if base is array:
                stores.add(
                    (variable_part(offset), offset.get((), 0), instruction.operands[1].type.size)
                )
        elif instruction.opcode == op.If:
            first, second = (_sure_stores(table, region, array) for region in instruction.regions)
            stores |= first & second
        if instruction.regions and escapes(instruction):
            break
    return stores

"""Finds which of an entry point's pointers each access goes through."""

from __future__ import annotations

from spirula import ir
from spirula.ir import op


def root(pointer: ir.Value) -> ir.Value:
    """The pointer that this one is an offset from."""
    while isinstance(pointer, ir.Instruction) and pointer.opcode == op.PtrAdd:
        pointer = pointer.operands[0]
    return pointer


def uses_by_root(function: ir.Function) -> dict[ir.Value, list[ir.Instruction]]:
    """For each root, what uses it or an offset from it, other than to add an offset.

    A pointer that is selected, carried or passed on has that as a use, and starts a new root.
    """
    uses: dict[ir.Value, list[ir.Instruction]] = {}
    for instruction in function.instructions():
        if instruction.opcode != op.PtrAdd:
            for operand in instruction.operands:
                if isinstance(operand.type, ir.Pointer):
                    uses.setdefault(root(operand), []).append(instruction)
    return uses


def may_alias(first: ir.Value, second: ir.Value) -> bool:
    """Whether two roots in a Python kernel may reach the same memory."""
    if first is second:
        return True
    if not (is_object(first) and is_object(second)):
        return first.type is second.type
    if isinstance(first, ir.Parameter) and isinstance(second, ir.Parameter):
        overlap = first.decorations.get("overlap")
        return overlap is not None and overlap == second.decorations.get("overlap")
    return False


def is_object(pointer: ir.Value) -> bool:
    """Whether a root is an argument or a variable, rather than one of several."""
    if isinstance(pointer, ir.Parameter):
        return bool(pointer.source)
    return isinstance(pointer, ir.Global) or pointer.opcode == op.Variable


def infer_access(function: ir.Function) -> None:
    """Notes "", "read" or "write" on each pointer parameter.

    In a Python kernel, whose overlaps are known, it also flags the loads that nothing can change.
    """
    uses = uses_by_root(function)
    pointers = [p for p in function.parameters if isinstance(p.type, ir.Pointer)]
    for pointer in pointers:
        pointer.decorations["access"] = _access(uses.get(pointer, []), pointer)
    if function.entry and function.entry.rank:
        written = [pointer for pointer in pointers if pointer.decorations["access"] == "write"]
        for pointer in pointers:
            if not any(may_alias(pointer, other) for other in written):
                for use in uses.get(pointer, ()):
                    use.flags |= ir.INVARIANT if use.opcode == op.Load else 0


def _access(uses: list[ir.Instruction], pointer: ir.Value) -> str:
    for use in uses:
        if use.opcode == op.FunctionCall:
            if any(_passes_for_writing(use, pointer)):
                return "write"
        elif use.opcode != op.Load:
            return "write"
    return "read" if uses else ""


def _passes_for_writing(call: ir.Instruction, pointer: ir.Value) -> list[bool]:
    callee, *arguments = call.operands
    if not isinstance(callee, ir.Function) or not callee.blocks:
        return [True]
    if "access inferred" not in callee.decorations:
        callee.decorations["access inferred"] = True
        infer_access(callee)
    return [
        parameter.decorations.get("access", "write") == "write"
        for parameter, argument in zip(callee.parameters, arguments, strict=True)
        if root(argument) is pointer
    ]

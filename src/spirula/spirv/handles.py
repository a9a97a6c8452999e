"""What a `Builder` hands out: ids that know their builder, blocks and functions."""

from __future__ import annotations

from typing import Self

from spirula.errors import Error
from spirula.spirv.module import Instruction


class BuildError(Error, ValueError):
    """A call of a `Builder` that would make an invalid module."""


class Id(int):
    """A result id. `function` is set for one that is local to a function."""

    owner: object
    function: Function | None

    @classmethod
    def make(cls, number: int, owner: object, function: Function | None = None) -> Self:
        made = cls(number)
        made.owner, made.function = owner, function
        return made

    def __repr__(self) -> str:
        return f"%{int(self)}"


class Block(Id):
    """A label with its instructions. Phis are kept apart, so they may be added at any time."""

    phis: list[Instruction]
    instructions: list[Instruction]


class Function(Id):
    """`blocks[0]` is where it starts. `stage` is set once it is an entry point."""

    header: list[Instruction]
    parameters: list[Id]
    variables: list[Instruction]
    blocks: list[Block]
    stage: int | None

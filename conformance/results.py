"""What a conformance suite gives back."""

from typing import NamedTuple


class Result(NamedTuple):
    """One count. The run fails if `passed` is under `required`.

    `failures` has a line for each case that did not pass, with its cause.
    """

    name: str
    passed: int
    total: int
    required: int
    failures: tuple[str, ...] = ()

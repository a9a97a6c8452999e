"""The AMD chips that can be compiled for."""

from __future__ import annotations

from typing import NamedTuple

from spirula.errors import CompileError

# The last word of a buffer descriptor for raw 32-bit accesses, checked against its size in bytes.
_RAW_BUFFER = {9: 0x00027FAC, 10: 0x31016FAC, 11: 0x30016FAC, 12: 0x30016FAC}


class Chip(NamedTuple):
    """A chip, with the wave size chosen for it."""

    name: str
    generation: int
    wave: int
    lds_bytes: int = 64 << 10

    @property
    def features(self) -> str:
        return f"+wavefrontsize{self.wave}"

    @property
    def is_compute_only(self) -> bool:
        return self.generation == 9 and self.name not in ("gfx900", "gfx906")

    @property
    def has_graphics(self) -> bool:
        """Whether Spirula compiles graphics stages for it."""
        return self.name.startswith(("gfx101", "gfx103", "gfx110"))

    @property
    def raw_buffer_flags(self) -> int:
        return _RAW_BUFFER[self.generation]


_RDNA = {
    10: (
        "gfx1010",
        "gfx1012",
        "gfx1030",
        "gfx1031",
        "gfx1032",
        "gfx1033",
        "gfx1034",
        "gfx1035",
        "gfx1036",
    ),
    11: ("gfx1100", "gfx1101", "gfx1102", "gfx1103", "gfx1150", "gfx1151"),
    12: ("gfx1200", "gfx1201"),
}
CHIPS = {
    chip.name: chip
    for chip in (
        *(Chip(name, 9, 64) for name in ("gfx900", "gfx906", "gfx908", "gfx90a", "gfx942")),
        Chip("gfx950", 9, 64, 160 << 10),
        *(Chip(name, generation, 32) for generation, names in _RDNA.items() for name in names),
    )
}


def find_chip(name: str, wave: int | None = None) -> Chip:
    """With no `wave`, the chip's smallest."""
    if name not in CHIPS:
        raise CompileError(f"unknown AMD chip {name!r}", hint=f"The chips are {', '.join(CHIPS)}.")
    chip = CHIPS[name]
    if wave not in (None, chip.wave, 64):
        sizes = " or ".join(map(str, sorted({chip.wave, 64})))
        raise CompileError(f"{name} has no wave{wave}: its waves have {sizes} lanes")
    return chip._replace(wave=wave or chip.wave)

"""Reads LLVM's AMDGPU objects, and links one into the shared object that loaders take.

Nothing is imported, so every relocation is resolved here, except that an address stored in data
becomes one for the loader. A file offset in the result equals its virtual address.
"""

from __future__ import annotations

import struct
from dataclasses import dataclass, field
from typing import NamedTuple

from spirula.errors import CompileError
from spirula.ir.types import align_up

_HEADER = struct.Struct("<16sHHIQQQIHHHHHH")
_SEGMENT = struct.Struct("<IIQQQQQQ")
_SECTION = struct.Struct("<IIQQQQIIQQ")
_SYMBOL = struct.Struct("<IBBHQQ")
_RELOCATION = struct.Struct("<QQq")
_TAG = struct.Struct("<qQ")

ET_DYN = 3
SHT_PROGBITS, SHT_SYMTAB, SHT_STRTAB, SHT_RELA, SHT_HASH, SHT_DYNAMIC, SHT_NOTE, SHT_NOBITS = range(
    1, 9
)
SHT_DYNSYM = 11
SHF_WRITE, SHF_ALLOC, SHF_EXECINSTR = 1, 2, 4
SHN_LORESERVE = 0xFF00
PT_LOAD, PT_DYNAMIC, PT_NOTE = 1, 2, 4
PF_X, PF_W, PF_R = 1, 2, 4
DT_HASH, DT_STRTAB, DT_SYMTAB, DT_RELA, DT_RELASZ, DT_RELAENT, DT_STRSZ, DT_SYMENT = range(4, 12)
STT_OBJECT, STT_FUNC = 1, 2
R_ABS64, R_REL32, R_REL64, R_REL32_LO, R_REL32_HI, R_RELATIVE64 = 3, 4, 5, 10, 11, 13

_PAGE = 4096
# For each relocation relative to its place: the bytes that it fills, and the bits that it drops.
_RELATIVE = {R_REL32: (4, 0), R_REL64: (8, 0), R_REL32_LO: (4, 0), R_REL32_HI: (4, 32)}
_PERMISSIONS = {0: PF_R, SHF_EXECINSTR: PF_R | PF_X, SHF_WRITE: PF_R | PF_W}


@dataclass(eq=False)
class Section:
    name: str
    kind: int
    flags: int = 0
    data: bytearray = field(default_factory=bytearray)
    alignment: int = 8
    link: Section | None = None
    info: int = 0
    entry_size: int = 0
    address: int = 0


class Symbol(NamedTuple):
    """`section` is None for an undefined or absolute symbol. `value` counts from its start."""

    name: str
    info: int
    other: int
    section: Section | None
    value: int
    size: int

    @property
    def is_local(self) -> bool:
        return not self.info >> 4

    @property
    def kind(self) -> int:
        return self.info & 0xF


def _string(table: bytes | bytearray, start: int) -> str:
    return table[start : table.index(0, start)].decode()


class Object:
    """The sections and symbols of an ELF file that LLVM or `link` wrote."""

    def __init__(self, data: bytes) -> None:
        self.header = _HEADER.unpack_from(data)
        start, count, names = self.header[6], self.header[12], self.header[13]
        rows = list(_SECTION.iter_unpack(data[start : start + count * _SECTION.size]))
        self.sections = []
        for name, kind, flags, address, offset, size, _, info, alignment, entry_size in rows:
            contents = bytearray(size if kind == SHT_NOBITS else data[offset : offset + size])
            text = _string(data, rows[names][4] + name)
            self.sections.append(
                Section(
                    text, kind, flags, contents, alignment or 1, None, info, entry_size, address
                )
            )
        table = next(index for index, row in enumerate(rows) if row[1] == SHT_SYMTAB)
        strings = self.sections[rows[table][6]].data
        self.symbols = []
        for name, info, other, index, value, size in _SYMBOL.iter_unpack(self.sections[table].data):
            section = self.sections[index] if 0 < index < SHN_LORESERVE else None
            value -= section.address if section else 0
            self.symbols.append(Symbol(_string(strings, name), info, other, section, value, size))


def function_sizes(data: bytes) -> dict[str, int]:
    """The bytes of code in each function."""
    return {symbol.name: symbol.size for symbol in Object(data).symbols if symbol.kind == STT_FUNC}


def registers(data: bytes) -> list[tuple[int, int]]:
    """The address and value of each hardware register that LLVM sets for graphics shaders."""
    (section,) = (found for found in Object(data).sections if found.name == ".AMDGPU.config")
    return list(struct.iter_unpack("<II", section.data))


class _Strings(Section):
    def __init__(self, name: str, flags: int = 0) -> None:
        super().__init__(name, SHT_STRTAB, flags, bytearray(1), alignment=1)
        self.offsets = {"": 0}

    def add(self, text: str) -> int:
        if text not in self.offsets:
            self.offsets[text] = len(self.data)
            self.data += text.encode() + b"\0"
        return self.offsets[text]


class _Symbols(Section):
    """A symbol table, which has its size at once and its contents after the layout."""

    def __init__(self, name: str, kind: int, strings: _Strings, symbols: list[Symbol]) -> None:
        size, first_global = _SYMBOL.size * (len(symbols) + 1), 1 + sum(s.is_local for s in symbols)
        super().__init__(
            name, kind, strings.flags, bytearray(size), 8, strings, first_global, _SYMBOL.size
        )
        self.entries = [(strings.add(symbol.name), symbol) for symbol in symbols]

    def fill(self, sections: list[Section]) -> None:
        for row, (name, symbol) in enumerate(self.entries, 1):
            assert symbol.section
            place = sections.index(symbol.section), symbol.section.address + symbol.value
            fields = name, symbol.info, symbol.other, *place, symbol.size
            _SYMBOL.pack_into(self.data, row * _SYMBOL.size, *fields)


def _hash_table(symbols: _Symbols) -> Section:
    """One bucket, whose chain runs through all the symbols."""
    count = len(symbols.entries) + 1
    words = 1, count, count - 1, 0, *range(count - 1)
    data = bytearray(struct.pack(f"<{len(words)}I", *words))
    return Section(".hash", SHT_HASH, SHF_ALLOC, data, 4, symbols, entry_size=4)


def _permission(section: Section) -> int:
    return _PERMISSIONS[section.flags & (SHF_WRITE | SHF_EXECINSTR)]


def link(data: bytes) -> bytes:
    """The shared object for a relocatable one."""
    source = Object(data)
    own = [s for s in source.sections if s.flags & SHF_ALLOC]
    for section in own:
        section.kind = SHT_PROGBITS if section.kind == SHT_NOBITS else section.kind
    named = [s for s in source.symbols if s.section in own and s.kind in (STT_OBJECT, STT_FUNC)]
    relocations = [
        (source.sections[table.info], offset, info & 0xFFFFFFFF, source.symbols[info >> 32], addend)
        for table in source.sections
        if table.kind == SHT_RELA and source.sections[table.info] in own
        for offset, info, addend in _RELOCATION.iter_unpack(table.data)
    ]
    exported_names, all_names = _Strings(".dynstr", SHF_ALLOC), _Strings(".strtab")
    exported = _Symbols(".dynsym", SHT_DYNSYM, exported_names, [s for s in named if not s.is_local])
    table, hashes = _Symbols(".symtab", SHT_SYMTAB, all_names, named), _hash_table(exported)
    stored = sum(kind == R_ABS64 for _, _, kind, _, _ in relocations)
    deferred = Section(
        ".rela.dyn",
        SHT_RELA,
        SHF_ALLOC,
        bytearray(stored * _RELOCATION.size),
        8,
        exported,
        0,
        _RELOCATION.size,
    )
    dynamic = Section(
        ".dynamic", SHT_DYNAMIC, SHF_ALLOC | SHF_WRITE, link=exported_names, entry_size=_TAG.size
    )

    def describe() -> None:
        tags = {
            DT_SYMTAB: exported.address, DT_SYMENT: _SYMBOL.size, DT_HASH: hashes.address,
            DT_STRTAB: exported_names.address, DT_STRSZ: len(exported_names.data),
        }  # fmt: skip
        if stored:
            tags |= {
                DT_RELA: deferred.address,
                DT_RELASZ: len(deferred.data),
                DT_RELAENT: _RELOCATION.size,
            }
        dynamic.data = bytearray(b"".join(_TAG.pack(*tag) for tag in (*tags.items(), (0, 0))))

    describe()
    parts = [
        *own,
        exported,
        hashes,
        exported_names,
        *([deferred] if stored else []),
        dynamic,
        table,
        all_names,
    ]
    image = _Image(parts)
    describe()
    deferred.data = bytearray(b"".join(_relocate(*relocation) for relocation in relocations))
    exported.fill(image.sections)
    table.fill(image.sections)
    return image.write(source.header)


def _relocate(section: Section, offset: int, kind: int, symbol: Symbol, addend: int) -> bytes:
    """Patches the section, or gives the relocation that the loader must apply."""
    if symbol.section is None:
        raise CompileError(f"the code needs {symbol.name}, which nothing defines")
    target, place = symbol.section.address + symbol.value + addend, section.address + offset
    if kind == R_ABS64:
        return _RELOCATION.pack(place, R_RELATIVE64, target)
    if kind not in _RELATIVE:
        raise CompileError(
            f"{symbol.name} is used in a way that cannot be linked (relocation {kind})"
        )
    size, shift = _RELATIVE[kind]
    section.data[offset : offset + size] = ((target - place >> shift) % 256**size).to_bytes(
        size, "little"
    )
    return b""


class _Image:
    """Gives each section its address, with those of equal permissions on the same pages."""

    def __init__(self, parts: list[Section]) -> None:
        loaded = sorted((s for s in parts if s.flags & SHF_ALLOC), key=_permission)
        self.names = _Strings(".shstrtab")
        rest = [s for s in parts if not s.flags & SHF_ALLOC]
        self.sections = [Section("", 0, alignment=0), *loaded, *rest, self.names]
        for section in self.sections:
            self.names.add(section.name)
        groups = [[s for s in loaded if _permission(s) == p] for p in _PERMISSIONS.values()]
        self.segments = [(PT_LOAD, group) for group in groups if group]
        page_starts = [group[0] for _, group in self.segments[1:]]
        for kind, segment in ((SHT_DYNAMIC, PT_DYNAMIC), (SHT_NOTE, PT_NOTE)):
            self.segments += [(segment, [section]) for section in loaded if section.kind == kind]
        end = _HEADER.size + len(self.segments) * _SEGMENT.size
        for section in self.sections[1:]:
            section.address = align_up(end, _PAGE if section in page_starts else section.alignment)
            end = section.address + len(section.data)
        self.table_start = align_up(end, 8)

    def write(self, model: tuple[bytes | int, ...]) -> bytes:
        """`model` is the header of the relocatable object, which names the chip and the ABI."""
        identity, _, machine, version, _, _, _, flags, *_ = model
        sizes = _HEADER.size, _SEGMENT.size, len(self.segments), _SECTION.size, len(self.sections)
        places = 0, _HEADER.size, self.table_start
        out = bytearray(
            _HEADER.pack(
                identity, ET_DYN, machine, version, *places, flags, *sizes, len(self.sections) - 1
            )
        )
        for index, (kind, group) in enumerate(self.segments):
            start = group[0].address if index else 0  # The first holds the headers too.
            size = group[-1].address + len(group[-1].data) - start
            alignment = _PAGE if kind == PT_LOAD else group[0].alignment
            out += _SEGMENT.pack(
                kind, _permission(group[0]), start, start, start, size, size, alignment
            )
        for section in self.sections[1:]:
            out += bytes(section.address - len(out)) + section.data
        out += bytes(self.table_start - len(out))
        for section in self.sections:
            address = section.address if section.flags & SHF_ALLOC else 0
            out += _SECTION.pack(
                self.names.add(section.name), section.kind, section.flags, address, section.address,
                len(section.data), self.sections.index(section.link) if section.link else 0,
                section.info, section.alignment, section.entry_size,
            )  # fmt: skip
        return bytes(out)

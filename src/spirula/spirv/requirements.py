"""Derives the capabilities, extensions and lowest version that a module's instructions need.

The grammar states most of them. The rules here add those that depend on a type or a literal.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from spirula.spirv.tables import op
from spirula.spirv.tables.enums import (
    BuiltIn,
    Capability,
    Decoration,
    Dim,
    GroupOperation,
    LinkageType,
    StorageClass,
)
from spirula.spirv.tables.needs import ENUMERATED_OPERANDS, MASKS, NEEDS
from spirula.spirv.words import Version

_NUMBERS = {
    (op.TypeInt, 8): Capability.Int8,
    (op.TypeInt, 16): Capability.Int16,
    (op.TypeInt, 64): Capability.Int64,
    (op.TypeFloat, 16): Capability.Float16,
    (op.TypeFloat, 64): Capability.Float64,
}
_BUFFER_ACCESS = {8: Capability.StorageBuffer8BitAccess, 16: Capability.StorageBuffer16BitAccess}
_NARROW_ACCESS = {
    StorageClass.StorageBuffer: _BUFFER_ACCESS,
    StorageClass.PhysicalStorageBuffer: _BUFFER_ACCESS,
    StorageClass.Uniform: {
        8: Capability.UniformAndStorageBuffer8BitAccess,
        16: Capability.UniformAndStorageBuffer16BitAccess,
    },
    StorageClass.PushConstant: {
        8: Capability.StoragePushConstant8,
        16: Capability.StoragePushConstant16,
    },
    StorageClass.Input: {16: Capability.StorageInputOutput16},
    StorageClass.Output: {16: Capability.StorageInputOutput16},
}
_FLOAT_ORDER = {
    16: Capability.AtomicFloat16MinMaxEXT,
    32: Capability.AtomicFloat32MinMaxEXT,
    64: Capability.AtomicFloat64MinMaxEXT,
}
_FLOAT_ATOMICS = {
    op.AtomicFAddEXT: {
        16: Capability.AtomicFloat16AddEXT,
        32: Capability.AtomicFloat32AddEXT,
        64: Capability.AtomicFloat64AddEXT,
    },
    op.AtomicFMinEXT: _FLOAT_ORDER,
    op.AtomicFMaxEXT: _FLOAT_ORDER,
}
# By dimension and whether the image is for storage.
_ARRAYED_IMAGES = {
    (Dim.Cube, False): Capability.SampledCubeArray,
    (Dim.Cube, True): Capability.ImageCubeArray,
}
_STORAGE_IMAGES = {
    Dim.Dim1D: Capability.Image1D,
    Dim.Rect: Capability.ImageRect,
    Dim.Buffer: Capability.ImageBuffer,
}
_INTEGER_ATOMICS = frozenset(range(op.AtomicLoad, op.AtomicXor + 1)) - {op.AtomicStore}
_TYPES = frozenset(range(op.TypeVoid, op.TypePipe + 1))
_NOTABLE = frozenset((*NEEDS["Op"], *ENUMERATED_OPERANDS, *_TYPES, *_INTEGER_ATOMICS))
# Frequent instructions that need nothing but what one operand, or a decoration's last word, says.
_DECIDING = {
    opcode: ENUMERATED_OPERANDS[opcode][0][0]
    for opcode in (op.Load, op.Store, op.Variable, op.Decorate, op.Function, op.SelectionMerge)
}


def implied(capability: int) -> set[int]:
    """A capability, and all that declaring it declares."""
    found = {capability}
    if need := NEEDS["Capability"].get(capability):
        for other in need[1]:
            found |= implied(other)
    return found


class Requirements:
    """Collects needs with `scan` and `use`; `settle` then fills in the three public fields.

    A feature that is core only after `highest` comes from its extension.
    """

    def __init__(self, lowest: Version, highest: Version, kernel: bool) -> None:
        self.version = lowest
        self.capabilities: set[int] = set()
        self.extensions: set[str] = set()
        self._highest = highest
        self._kernel = kernel
        self._used: set[tuple[str, int]] = set()
        self._widths: dict[int, frozenset[int]] = {}

    def use(self, kind: str, value: int) -> None:
        """Notes an opcode (kind "Op"), an enumerant or a mask."""
        if kind not in MASKS:
            self._used.add((kind, value))
        elif value:
            self._used.update((kind, bit) for bit in NEEDS[kind] if value & bit)

    def scan(self, words: Sequence[int]) -> None:
        start, end = 0, len(words)
        seen: set[tuple[int, ...]] = set()
        while start < end:
            first = words[start]
            opcode, stop = first & 0xFFFF, start + (first >> 16)
            if opcode in _NOTABLE:
                index = start + _DECIDING.get(opcode, 0)
                if index == start:
                    self._instruction(opcode, words[start:stop])
                elif index < stop:
                    key = (opcode, words[index], words[stop - 1] if opcode == op.Decorate else 0)
                    if key not in seen:
                        seen.add(key)
                        self._instruction(opcode, words[start:stop])
            start = stop

    def settle(self) -> None:
        choices: list[tuple[int, ...]] = []
        extensions: list[tuple[str, ...]] = []
        for kind, value in self._used:
            if need := NEEDS[kind].get(value):
                # Where a capability gives a feature, that capability's own entry says how.
                if not need[1] or (need[0] and need[2] and kind != "BuiltIn"):
                    extensions.append(self._reach(need[0], need[2]))
                elif need[0] and not need[2]:
                    self._reach(need[0], ())
                elif kind != "BuiltIn" and len(need[2]) == 1:
                    extensions.append(need[2])
                choices.append(need[1])
        self._choose(choices)
        for capability in self.capabilities:
            if need := NEEDS["Capability"].get(capability):
                extensions.append(self._reach(need[0], need[2]))
        for options in sorted(filter(None, extensions), key=lambda o: (len(o), o)):
            if self.extensions.isdisjoint(options):
                self.extensions.add(min(options, key=lambda name: "_KHR_" not in name))

    def _reach(self, version: Version | None, extensions: tuple[str, ...]) -> tuple[str, ...]:
        """Raises the version to a feature's, or gives the extensions that stand in for that."""
        if version is None or (version > self._highest and extensions):
            return extensions
        self.version = max(self.version, version)
        return ()

    def _choose(self, choices: Iterable[tuple[int, ...]]) -> None:
        foreign = Capability.Shader if self._kernel else Capability.Kernel
        enabled = set().union(*map(implied, self.capabilities))
        for options in sorted(set(filter(None, choices)), key=lambda o: (len(o), o)):
            if enabled.isdisjoint(options):
                chosen = min(options, key=lambda option: foreign in implied(option))
                self.capabilities.add(chosen)
                enabled |= implied(chosen)

    def _instruction(self, opcode: int, words: Sequence[int]) -> None:
        self._used.add(("Op", opcode))
        for index, kind in ENUMERATED_OPERANDS.get(opcode, ()):
            if index < len(words):
                self.use(kind, words[index])
        if opcode in _TYPES:
            self._type(opcode, words)
        elif opcode in _FLOAT_ATOMICS:
            self.capabilities.add(_FLOAT_ATOMICS[opcode][max(self._widths[words[1]])])
        elif opcode in _INTEGER_ATOMICS:
            if 64 in self._widths.get(words[1], ()):
                self.capabilities.add(Capability.Int64Atomics)
        elif op.GroupNonUniformIAdd <= opcode <= op.GroupNonUniformLogicalXor:
            if words[4] <= GroupOperation.ExclusiveScan:
                self.capabilities.add(Capability.GroupNonUniformArithmetic)
        elif opcode == op.Decorate or opcode == op.MemberDecorate:
            self._decoration(words[2 if opcode == op.Decorate else 3 :])

    def _decoration(self, words: Sequence[int]) -> None:
        if words[0] == Decoration.BuiltIn:
            self.use("BuiltIn", words[1])
            if words[1] == BuiltIn.SubgroupSize and not self._kernel:
                self.capabilities.add(Capability.GroupNonUniform)
        elif words[0] == Decoration.LinkageAttributes and words[-1] > LinkageType.Import:
            self.use("LinkageType", words[-1])

    def _type(self, opcode: int, words: Sequence[int]) -> None:
        result = words[1]
        if opcode == op.TypeInt or opcode == op.TypeFloat:
            self._widths[result] = frozenset(words[2:3])
            if capability := _NUMBERS.get((opcode, words[2])):
                self.capabilities.add(capability)
        elif opcode == op.TypeImage:
            self._image(*words[3:8])
            if 64 in self._widths.get(words[2], ()):
                self.capabilities.add(Capability.Int64ImageEXT)
        elif opcode == op.TypePointer:
            access = _NARROW_ACCESS.get(words[2])
            if access and not self._kernel:
                widths = self._widths.get(words[3], ())
                self.capabilities.update(access[width] for width in widths if width in access)
        elif op.TypeVector <= opcode <= op.TypeStruct and len(words) > 2:
            parts = words[2:] if opcode == op.TypeStruct else words[2:3]
            self._widths[result] = frozenset().union(*(self._widths.get(p, ()) for p in parts))
            if opcode == op.TypeVector and words[3] > 4:
                self.capabilities.add(Capability.Vector16)

    def _image(self, dim: int, depth: int, arrayed: int, multisampled: int, sampled: int) -> None:
        storage = sampled == 2 and dim != Dim.SubpassData
        needed = (
            self._kernel and Capability.ImageBasic,
            arrayed and _ARRAYED_IMAGES.get((dim, storage)),
            storage and _STORAGE_IMAGES.get(dim),
            storage and multisampled and Capability.StorageImageMultisample,
            storage and multisampled and arrayed and Capability.ImageMSArray,
        )
        self.capabilities.update(filter(None, needed))

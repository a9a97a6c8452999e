"""Loads and stores at addresses that differ between lanes.

An address with a `Line` takes whole vectors where its guard holds, and goes lane by lane elsewhere.
An inactive lane changes nothing. It may read, but only in a page that an active lane reads too.
"""

from __future__ import annotations

import math
from collections.abc import Callable

from spirula import ir
from spirula.ir import op, simd
from spirula.passes.simd.lanes import Emitter, Lanes, Line, Operand, Recipe, line_of
from spirula.passes.simd.progressions import addresses
from spirula.passes.simd.serial import each_lane, each_lane_quickly, reader

_PAGE = 4096
# Up to this many elements apart, whole vectors and a shuffle beat separate loads.
WIDEST_STRIDE = 4


def _elements_apart(line: Line | None, type: ir.Type) -> int | None:
    if line and line.stride % type.size == 0 and abs(line.stride) <= WIDEST_STRIDE * type.size:
        return line.stride // type.size
    return None


def _shuffled_lanes(emitter: Emitter, type: ir.Type) -> int:
    # Bytes and 16-bit words do not cross the 16-byte parts of a register cheaply.
    return min(emitter.width, (emitter.machine.vector_bytes if type.size >= 4 else 16) // type.size)


def load(emitter: Emitter, type: ir.Type, pointer: Lanes, alignment: int) -> ir.Value:
    wide, line, mask = emitter.wide(type), pointer.line, emitter.mask
    step = _elements_apart(line, type)
    if line is None or step is None:
        return _gather(emitter, type, pointer, alignment)
    line = line._replace(guard=emitter.settle(line.guard))

    def whole() -> list[ir.Value]:
        return [_load_strided(emitter, type, line.first, step, alignment)]

    def scattered() -> list[ir.Value]:
        return [_gather_compactly(emitter, type, pointer, alignment)]

    def masked() -> list[ir.Value]:
        operands = line.first, emitter.condition(mask.vector)
        return [emitter.append(simd.MaskedLoad, wide, operands, (alignment,))]

    if mask.full is ir.true or step == 0:
        return emitter.mostly(line.guard, whole, scattered)[0]
    can_mask = step == 1 and type.size in emitter.machine.masked_sizes
    if can_mask and emitter.machine.mask_registers:
        return emitter.mostly(line.guard, masked, scattered)[0]
    # Without mask registers, a masked load can cost ten times a plain one.
    safe = emitter.binary(op.LogicalOr, mask.full, _in_one_page(emitter, line, type))
    rare = masked if can_mask and line.guard is ir.true else scattered
    return emitter.mostly(emitter.all_of(line.guard, safe), whole, rare)[0]


def _in_one_page(emitter: Emitter, line: Line, type: ir.Type) -> ir.Value:
    span = line.stride * (emitter.width - 1)
    lowest = emitter.emit(op.ConvertPtrToU, ir.i64, (emitter.ptr_add(line.first, min(span, 0)),))
    offset = emitter.binary(op.BitwiseAnd, lowest, _PAGE - 1)
    return emitter.compare(op.SLessThanEqual, offset, _PAGE - abs(span) - type.size)


def _load_strided(
    emitter: Emitter, type: ir.Type, first: ir.Value, step: int, alignment: int
) -> ir.Value:
    """Loads from the first lane's element to the last's and no further, and picks the lanes."""
    width = emitter.width
    if step == 0:
        return emitter.vector(emitter.load(type, first, alignment))
    alignment = math.gcd(alignment, type.size)
    if step < 0:
        lowest = emitter.ptr_add(first, step * (width - 1), type.size)
        rising = _load_strided(emitter, type, lowest, -step, alignment)
        return emitter.shuffle(rising, rising, range(width)[::-1])
    if step == 1:
        return emitter.load(emitter.wide(type), first, alignment)
    count = _shuffled_lanes(emitter, type)
    piece, pieces = ir.Vector(type, count), []
    for lane in range(0, width, count):
        picked: ir.Value = ir.undefined(piece)
        for start in range(0, step * count, count):
            at = min(start, step * (count - 1) + 1 - count)
            address = emitter.ptr_add(first, lane * step + at, type.size)
            lanes = [
                count + k * step - at if start <= k * step < start + count else k
                for k in range(count)
            ]
            picked = emitter.shuffle(picked, emitter.load(piece, address, alignment), lanes)
        pieces.append(picked)
    return emitter.construct(emitter.wide(type), pieces) if len(pieces) > 1 else pieces[0]


def _gather_instruction(
    emitter: Emitter, type: ir.Type, pointer: Lanes, alignment: int
) -> ir.Value:
    operands = emitter.vector(pointer), emitter.condition(emitter.mask.vector)
    return emitter.append(simd.Gather, emitter.wide(type), operands, (alignment,))


def _gather_compactly(emitter: Emitter, type: ir.Type, pointer: Lanes, alignment: int) -> ir.Value:
    if emitter.machine.gathers and type.size >= 4:
        return _gather_instruction(emitter, type, pointer, alignment)
    vector = each_lane(emitter, type, [pointer], lambda at: emitter.load(type, at, alignment))
    assert vector
    return vector


def _gather(emitter: Emitter, type: ir.Type, pointer: Lanes, alignment: int) -> ir.Value:
    if emitter.machine.fast_gathers and type.size >= 4:
        return _gather_instruction(emitter, type, pointer, alignment)
    return emitter.construct(emitter.wide(type), _load_each(emitter, type, pointer, alignment))


def _load_each(emitter: Emitter, type: ir.Type, pointer: Lanes, alignment: int) -> list[ir.Value]:
    places = addresses(emitter, pointer)
    if places is None:
        read = reader(emitter, _safe_in_every_lane(emitter, pointer))
        places = [read(ir.constant(ir.i64, lane)) for lane in range(emitter.width)]
    return [emitter.load(type, place, alignment) for place in places]


def load_fields(emitter: Emitter, record: ir.Vector, pointer: Lanes, alignment: int) -> ir.Value:
    """Loads 16 bytes for each lane, and transposes them into a struct with a vector for each field.

    The shuffles stay within 16 bytes, where each is one instruction.
    """
    count, width, wide = record.count, emitter.width, emitter.wide(record.element)
    records = _load_each(emitter, record, pointer, alignment)
    rows = [emitter.construct(wide, records[row::count]) for row in range(count)]
    for _ in range(count.bit_length() - 1):
        rows = [
            emitter.shuffle(
                rows[row],
                rows[row + count // 2],
                [k - k % count + half + k % count // 2 + k % 2 * width for k in range(width)],
            )
            for row in range(count // 2)
            for half in (0, count // 2)
        ]
    return emitter.construct(ir.Struct([wide] * count), rows)


def _safe_in_every_lane(emitter: Emitter, value: Lanes) -> Lanes:
    """An address whose inactive lanes copy an active one, so that loading needs no branch."""
    if emitter.mask.full is ir.true:
        return value
    recipe = value.recipe
    if recipe and recipe.opcode in (op.PtrAdd, op.SConvert, op.UConvert):
        operands = tuple(
            [
                _safe_in_every_lane(emitter, v) if isinstance(v, Lanes) else v
                for v in recipe.operands
            ]
        )
        return Lanes(value.type, recipe=Recipe(recipe.opcode, operands, recipe.immediates))
    vector = emitter.vector(value)

    def patched() -> list[ir.Value]:
        active = reader(emitter, value)(emitter.first_active())
        return [emitter.blend(vector, emitter.vector(active))]

    return Lanes(value.type, emitter.if_(emitter.mask.full, lambda: [vector], patched)[0])


def store(emitter: Emitter, pointer: Operand, value: Operand, alignment: int, own: bool) -> None:
    """`own` says that no other thread sees this memory, and that each lane's element exists."""
    type, mask = value.type, emitter.mask

    def last_wins(address: ir.Value) -> None:
        emitter.store(address, reader(emitter, value)(emitter.last_active()), alignment)

    def one(address: ir.Value, element: ir.Value) -> None:
        emitter.store(address, element, alignment)

    def looped() -> None:
        each_lane(emitter, ir.void, (pointer, value), one)

    if not isinstance(pointer, Lanes):
        last_wins(pointer)
        return
    line = pointer.line
    step = _elements_apart(line, type)
    if line is None or step not in (-1, 0, 1):
        if places := addresses(emitter, pointer):
            read = reader(emitter, value)
            for lane, place in enumerate(places):
                one(place, read(ir.constant(ir.i64, lane)))
        else:
            each_lane_quickly(emitter, (pointer, value), one)
        return
    line = line._replace(guard=emitter.settle(line.guard))
    if step == 0:
        emitter.mostly(line.guard, lambda: last_wins(line.first), looped)
    else:
        whole, partial = _consecutive_stores(emitter, line, value, alignment, own)
        if partial is None:
            emitter.mostly(emitter.all_of(line.guard, mask.full), whole, looped)
        elif mask.full is not ir.true and (own or emitter.machine.mask_registers):
            emitter.mostly(line.guard, partial, looped)
        else:
            emitter.mostly(line.guard, lambda: emitter.mostly(mask.full, whole, partial), looped)


def _consecutive_stores(
    emitter: Emitter, line: Line, value: Operand, alignment: int, own: bool
) -> tuple[Callable[[], None], Callable[[], None] | None]:
    """What stores all the lanes, and what stores only the active ones, if anything can."""
    lowest = emitter.ptr_add(line.first, min(line.stride, 0) * (emitter.width - 1))
    alignment = math.gcd(alignment, value.type.size)

    def ordered(vector: ir.Value) -> ir.Value:
        reverse = range(emitter.width)[::-1]
        return vector if line.stride > 0 else emitter.shuffle(vector, vector, reverse)

    vector = ordered(emitter.vector(value))

    def whole() -> None:
        emitter.store(lowest, vector, alignment)

    def blended() -> None:
        before = emitter.load(vector.type, lowest, alignment)
        emitter.store(lowest, emitter.blend(vector, before), alignment)

    def masked() -> None:
        active = emitter.condition(ordered(emitter.mask.vector))
        emitter.append(simd.MaskedStore, ir.void, (lowest, vector, active), (alignment,))

    if own and line.stride > 0:
        return whole, blended
    return whole, masked if value.type.size in emitter.machine.masked_sizes else None


def store_fields(emitter: Emitter, pointer: Operand, values: list[Operand], alignment: int) -> None:
    """Stores a record in each lane. Records with no gaps between them go as whole vectors."""
    size, line = values[0].type.size, line_of(pointer)
    alignment = math.gcd(alignment, size)

    def one(address: ir.Value, *fields: ir.Value) -> None:
        for index, field in enumerate(fields):
            emitter.store(emitter.ptr_add(address, index, size), field, alignment)

    def looped() -> None:
        each_lane(emitter, ir.void, (pointer, *values), one)

    if line and line.stride == size * len(values):
        for value in values:
            emitter.vector(value)
        dense = emitter.all_of(emitter.settle(line.guard), emitter.mask.full)
        emitter.mostly(dense, lambda: _interleave(emitter, line.first, values, alignment), looped)
    else:
        looped()


def _interleave(emitter: Emitter, first: ir.Value, values: list[Operand], alignment: int) -> None:
    type, fields = values[0].type, len(values)
    vectors = [emitter.vector(value) for value in values]
    count = _shuffled_lanes(emitter, type)
    for lane in range(0, emitter.width, count):
        pieces = [emitter.shuffle(v, v, range(lane, lane + count)) for v in vectors]
        for start in range(0, fields * count, count):
            mixed = ir.undefined(pieces[0].type)
            for field, piece in enumerate(pieces):
                places = [divmod(start + k, fields) for k in range(count)]
                lanes = [count + item if at == field else k for k, (item, at) in enumerate(places)]
                mixed = emitter.shuffle(mixed, piece, lanes)
            address = emitter.ptr_add(first, lane * fields + start, type.size)
            emitter.store(address, mixed, alignment)

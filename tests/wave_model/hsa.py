"""Launches a kernel as ROCm does: from an argument segment, with hidden arguments after it."""

import math
import struct

import numpy as np

from tests.wave_model import memory
from tests.wave_model.syntax import round_up
from tests.wave_model.values import from_bytes, spread
from tests.wave_model.waves import Waves, run_together

# How many lanes NumPy takes at once, and how much scratch and LDS they may have together.
_BATCH_LANES = 1 << 14
_BATCH_BYTES = 1 << 26
# Whole groups, their size, the last group's size, the global offset and the number of axes.
_HIDDEN = struct.Struct("<3I3H3H16x3QH")


def _arguments(function, segment, address):
    """Each parameter's value for one lane, read at the offsets that LLVM gives them."""
    values, end = [], 0
    for parameter in function.parameters:
        held = parameter.by_reference
        offset = round_up(end, parameter.alignment if held else parameter.type.alignment)
        end = offset + (held or parameter.type).size
        data = struct.pack("<Q", address + offset) if held else segment[offset:end]
        row = np.frombuffer(data, np.uint8)[None, : parameter.type.stored]
        values.append(from_bytes(row, parameter.type))
    return values


def launch(program, symbol, segment, grid, group, width, offset=(0, 0, 0), dynamic_lds=0):
    """`grid` counts work-items, x first, and need not be a multiple of `group`."""
    function = program.functions[f"@{symbol}"]
    whole, rest = np.divmod(grid, group)
    counts = whole + (rest > 0)
    hidden = program.memory.place(_HIDDEN.pack(*whole, *group, *rest, *offset, 3))
    values = _arguments(function, segment, program.memory.place(segment))
    lanes = round_up(math.prod(group), width)
    # With no LDS or barrier to tell them apart, all of a group's waves run in one batch.
    share = width if program.lds_bytes or dynamic_lds or program.has_barrier else lanes
    lds_bytes = program.lds_bytes + dynamic_lds
    group_bytes = lanes * program.scratch_bytes + lds_bytes + 1
    step = max(1, min(_BATCH_LANES // share, _BATCH_BYTES // group_bytes))

    total = math.prod(counts.tolist())
    for start in range(0, total, step):
        size = min(step, total - start)
        lds, rows = memory.garbage(size, lds_bytes), np.repeat(np.arange(size), share)
        group_ids = np.array(np.unravel_index(start + rows, counts, order="F"))
        x, y, z = np.where(group_ids < whole[:, None], np.array(group)[:, None], rest[:, None])
        batches = []
        for first in range(0, lanes, share):
            item = np.tile(np.arange(first, first + share), size)
            registers = {"implicitarg.ptr": np.uint64(hidden)}
            for axis, own, local in zip(
                "xyz", group_ids, (item % x, item // x % y, item // (x * y)), strict=True
            ):
                registers |= {f"workgroup.id.{axis}": own, f"workitem.id.{axis}": local}
            waves = Waves(program, width, item < x * y * z, rows, lds, registers)
            batches.append((waves, [spread(value, waves.count) for value in values]))
        run_together(function, [batch for batch in batches if batch[0].mask.any()])

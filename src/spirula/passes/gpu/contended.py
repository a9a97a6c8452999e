"""Keeps updates that many work-items make to the same elements away from global memory.

Fewer threads are started, and each loops over many work-items. An element that is the same all
along an axis is then summed in a register; if it is the same for the whole grid, the group adds up
its registers too. Any other small array gets a copy in shared memory, added to it at the end.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

from spirula import ir
from spirula.ir import op
from spirula.ir.effects import EFFECTS, PURE
from spirula.ir.interface import Options
from spirula.ir.rewrite import rewrite
from spirula.passes.access import root, uses_by_root
from spirula.passes.accumulators import keep_accumulators
from spirula.passes.checks import lower_checks
from spirula.passes.gpu.kernel import Kernel, copy_work_item, position_axis
from spirula.passes.gpu.merge import works_alone
from spirula.passes.grid import choose_group
from spirula.passes.polynomials import Polynomials
from spirula.passes.promote_variables import promote_variables
from spirula.passes.reductions import REDUCTIONS, accumulate, blind_updates, update_if_changed
from spirula.spirv.tables.enums import BuiltIn

# Enough groups to fill the largest GPU, and enough work-items for a thread to repay its update.
_GROUPS = 1024
_FEWEST_TURNS = 4
_BIN_BYTES = (4 << 10, 32 << 10)
_MOST_TOTALS = 16


def privatize_updates(module: ir.Module, options: Options) -> None:
    for function, entry in list(module.entries()):
        if entry.independent and works_alone(function):
            privatizer = _Privatizer(Kernel(function, options), module)
            if privatizer.totals or privatizer.bins or privatizer.constant_axes:
                lower_checks(module)
                entry.group = entry.group or choose_group(function, options)
                privatizer.run(entry.group)
                keep_accumulators(module)
                promote_variables(module)


class _Bins:
    """A copy of an array in shared memory. Counts need no more than 32 bits in one group."""

    def __init__(
        self, array: ir.Value, updates: Sequence[ir.Instruction], size: int, counts: bool
    ) -> None:
        self.array = array
        self.opcode, self.type = updates[0].opcode, updates[0].type
        self.stored = ir.i32 if counts else self.type
        self.length = size // self.type.size
        self.variable = ir.Global(ir.shared_pointer, ir.Array(self.stored, self.length), "bins")

    def element(self, builder: ir.Builder, pointer: ir.Value) -> ir.Value:
        index: ir.Value = ir.zero(ir.i32)
        while isinstance(pointer, ir.Instruction) and pointer.opcode == op.PtrAdd:
            term = builder.resize(pointer.operands[1], ir.i32, signed=True)
            index = builder.binary(
                op.IAdd, index, builder.binary(op.IMul, term, pointer.immediates[0])
            )
            pointer = pointer.operands[0]
        index = builder.binary(op.ShiftRightLogical, index, self.type.size.bit_length() - 1)
        return builder.ptr_add(self.variable, index, self.stored.size)


class _Privatizer:
    def __init__(self, kernel: Kernel, module: ir.Module) -> None:
        self.kernel = kernel
        self.module = module
        self.room = kernel.limits.shared_bytes - (8 << 10)
        # The updates of each element that is the same for the whole grid, and their register.
        self.totals: dict[ir.Value, list[ir.Instruction]] = {}
        self.registers: dict[ir.Instruction, ir.Value] = {}
        self.bins: dict[ir.Value, _Bins] = {}
        self.constant_axes: set[int] = set()
        self.table = Polynomials.of_function(kernel.function)
        instructions = kernel.function.instructions()
        self.looped = {
            i for loop in instructions if loop.opcode == op.Loop for i in ir.walk(loop.regions)
        }
        blind = set(blind_updates(instructions))
        for array, uses in uses_by_root(kernel.function).items():
            alone = (
                isinstance(array, ir.Parameter)
                and array.source
                and "overlap" not in array.decorations
            )
            if alone and blind.issuperset(uses) and len({(u.opcode, u.type) for u in uses}) == 1:
                assert isinstance(array, ir.Parameter)
                self.classify(array, uses)

    def axes_of(self, pointer: ir.Value) -> set[int] | None:
        """The axes along which an address changes, or None if it depends on more than position."""
        axes, pending, seen = set(), [pointer], {pointer}
        while pending:
            value = pending.pop()
            if isinstance(value, ir.Instruction):
                if EFFECTS.get(value.opcode) != PURE:
                    return None
                if (axis := position_axis(value)) is not None:
                    axes.add(axis)
                pending += set(value.operands) - seen
                seen.update(value.operands)
            elif isinstance(value, ir.Parameter) and not value.source:
                return None
        return axes

    def classify(self, array: ir.Parameter, uses: list[ir.Instruction]) -> None:
        every = set(range(self.kernel.entry.rank))
        axes = [self.axes_of(use.operands[0]) for use in uses]
        if all(found == set() for found in axes) and len(self.totals) + len(uses) <= _MOST_TOTALS:
            for use in uses:
                self.totals.setdefault(use.operands[0], []).append(use)
        elif constant := every.difference(*(every if found is None else found for found in axes)):
            self.constant_axes |= constant
        elif uses[0].type.size >= 4:
            self.add_bins(array, uses)

    def add_bins(self, array: ir.Parameter, uses: list[ir.Instruction]) -> None:
        name, size = array.source.removesuffix(".address"), uses[0].type.size
        offsets = (self.table.address(use.operands[0])[1] for use in uses)
        if array.decorations.get("alignment", 1) < size or any(
            c % size for o in offsets for c in o.values()
        ):
            return
        axes = range(len(self.kernel.example(f"{name}.shape")))
        last = " + ".join(f"({name}.shape[{k}] - 1) * {name}.strides[{k}]" for k in axes) or "0"
        item = self.kernel.example(f"{name}.nbytes") // max(
            math.prod(self.kernel.example(f"{name}.shape")), 1
        )
        counts = (
            uses[0].type is ir.i64 and uses[0].opcode == op.AtomicIAdd and self.are_counts(uses)
        )
        for span in _BIN_BYTES:
            if span <= self.room and self.kernel.assume(
                f"{last} <= {span - item} and min({name}.strides) >= 0"
            ):
                self.room -= span
                self.bins[array] = _Bins(array, uses, span, counts)
                return

    def are_counts(self, uses: list[ir.Instruction]) -> bool:
        """Whether a work-item adds so little that a group's sum fits 32 bits."""
        values = [use.operands[-1] for use in uses]
        return (
            self.kernel.function.decorations["small grid"]
            and all(isinstance(value, ir.Constant) and 0 <= value.value <= 1 for value in values)
            and len(values) <= 64
            and not any(use in self.looped for use in uses)
        )

    def run(self, group: tuple[int, int, int]) -> None:
        kernel, function = self.kernel, self.kernel.function
        builder, threads = ir.Builder(ir.Block()), math.prod(group)
        thread = builder.builtin(BuiltIn.LocalInvocationIndex)
        pointers = {pointer: _rebuild(builder, pointer) for pointer in self.totals}
        for updates in self.totals.values():
            register = builder.variable(updates[0].type)
            builder.store(register, REDUCTIONS[updates[0].opcode].start(updates[0].type))
            self.registers.update(dict.fromkeys(updates, register))
        for bins in self.bins.values():
            self.module.globals.append(bins.variable)
            _clear(builder, bins, thread, threads)
        if self.bins:
            builder.barrier()
        rewrite(function, dict.fromkeys(REDUCTIONS, self.redirect))
        groups = self.count_groups(group)
        order = sorted(
            range(kernel.entry.rank), key=lambda axis: (axis in self.constant_axes, -axis)
        )
        self.loop(
            builder,
            order,
            [f"({count}) * {size}" for count, size in zip(groups, group, strict=True)],
            {},
        )
        if self.bins:
            builder.barrier()
        for bins in self.bins.values():
            _flush(builder, bins, thread, threads)
        for pointer, updates in self.totals.items():
            self.add_up(builder, updates[0], pointers[pointer], thread, threads)
        builder.return_()
        function.blocks = [builder.block]
        kernel.entry.groups, kernel.entry.independent = groups, False

    def redirect(self, builder: ir.Builder, update: ir.Instruction) -> ir.Value | None:
        if update in self.registers:
            accumulate(builder, update, self.registers[update])
        elif bins := self.bins.get(root(update.operands[0])):
            value = update.operands[-1]
            value = (
                value if value.type is bins.stored else builder.resize(value, bins.stored, False)
            )
            builder.atomic(
                update.opcode, bins.stored, bins.element(builder, update.operands[0]), value
            )
        else:
            return update
        return None

    def count_groups(self, group: tuple[int, int, int]) -> tuple[str, str, str]:
        """The axes that an address follows get their groups first."""
        extents, counts = self.kernel.extents(), ["1", "1", "1"]
        order = sorted(range(len(extents)), key=lambda axis: axis in self.constant_axes)
        for axis in order:
            share = group[axis] * (_FEWEST_TURNS if axis == order[-1] else 1)
            room = f"{_GROUPS} // ({' * '.join(counts)})"
            counts[axis] = f"max(1, min(-(-{extents[axis]} // {share}), {room}))"
        return counts[0], counts[1], counts[2]

    def loop(
        self, builder: ir.Builder, axes: list[int], steps: list[str], position: dict[int, ir.Value]
    ) -> None:
        kernel = self.kernel
        if not axes:
            copy_work_item(builder, kernel.function.body, [position[k] for k in sorted(position)])
            return
        axis, type = axes[0], ir.i32 if kernel.function.decorations["small grid"] else ir.i64
        start = builder.builtin(BuiltIn.GlobalInvocationId, axis, type)
        stop, step = (
            kernel.host_integer(text, type) for text in (kernel.extents()[axis], steps[axis])
        )
        builder.for_(
            start, stop, step, lambda k: self.loop(builder, axes[1:], steps, {**position, axis: k})
        )

    def add_up(
        self,
        builder: ir.Builder,
        update: ir.Instruction,
        pointer: ir.Value,
        thread: ir.Value,
        threads: int,
    ) -> None:
        """Combines the group's registers by halves in shared memory, for one update."""
        type, combine = update.type, REDUCTIONS[update.opcode].combine
        scratch = self.scratch(type, threads)
        own = builder.ptr_add(scratch, thread, type.size)
        builder.location = update.location
        builder.store(own, builder.load(type, self.registers[update]))

        def halve(level: ir.Value) -> None:
            distance = builder.binary(op.ShiftRightLogical, ir.constant(ir.i32, threads), level)

            def take() -> None:
                other = builder.load(type, builder.ptr_add(own, distance, type.size))
                builder.store(own, builder.binary(combine, builder.load(type, own), other))

            builder.barrier()
            builder.if_(builder.compare(op.SLessThan, thread, distance), take)

        builder.for_(ir.constant(ir.i32, 1), ir.constant(ir.i32, threads.bit_length()), 1, halve)
        first = builder.compare(op.IEqual, thread, 0)
        builder.if_(
            first,
            lambda: update_if_changed(builder, update.opcode, pointer, builder.load(type, own)),
        )
        builder.barrier()

    def scratch(self, type: ir.Type, threads: int) -> ir.Global:
        stored = ir.Array(type, threads)
        for variable in self.module.globals:
            if variable.name == "partial sums" and variable.stored is stored:
                return variable
        self.module.globals.append(ir.Global(ir.shared_pointer, stored, "partial sums"))
        return self.module.globals[-1]


def _rebuild(builder: ir.Builder, value: ir.Value) -> ir.Value:
    """Builds a pure function of the kernel's parameters anew."""
    if not isinstance(value, ir.Instruction):
        return value
    operands = tuple(_rebuild(builder, operand) for operand in value.operands)
    return builder.emit(value.opcode, value.type, operands, value.immediates, value.flags)


def _clear(builder: ir.Builder, bins: _Bins, thread: ir.Value, threads: int) -> None:
    def step(index: ir.Value) -> None:
        element = builder.ptr_add(bins.variable, index, bins.stored.size)
        builder.store(element, REDUCTIONS[bins.opcode].start(bins.stored))

    builder.for_(thread, ir.constant(ir.i32, bins.length), threads, step)


def _flush(builder: ir.Builder, bins: _Bins, thread: ir.Value, threads: int) -> None:
    def step(index: ir.Value) -> None:
        total: ir.Value = builder.load(
            bins.stored, builder.ptr_add(bins.variable, index, bins.stored.size)
        )
        if bins.stored is not bins.type:
            total = builder.resize(total, bins.type, signed=False)
        # The copy holds what was subtracted as a negative sum.
        opcode = op.AtomicIAdd if bins.opcode == op.AtomicISub else bins.opcode
        update_if_changed(
            builder, opcode, builder.ptr_add(bins.array, index, bins.type.size), total
        )

    builder.for_(thread, ir.constant(ir.i32, bins.length), threads, step)

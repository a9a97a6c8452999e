"""What the PTX and AMDGPU targets share: their passes."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence

from spirula import ir
from spirula.backends.llvm import arithmetic
from spirula.ir import op
from spirula.ir.effects import ATOMICS
from spirula.ir.interface import Options
from spirula.passes.positions import derive_positions
from spirula.passes.subgroups import lower_subgroups
from spirula.targets import compute, library
from spirula.targets.pipeline import Pass


def is_native(approximations: Container[int], instruction: ir.Instruction) -> bool:
    """`approximations` are the `cl.native_*` operations that the hardware has for a float32."""
    if instruction.opcode in approximations:
        return instruction.type is ir.f32
    return arithmetic.native(instruction)


def passes(
    module: ir.Module,
    options: Options,
    native: library.Native,
    ragged: bool = False,
    own: Sequence[Pass] = (),
) -> Iterator[Pass]:
    """All before the writer, with the target's `own`. See `derive_positions` for `ragged`."""
    width = options.limits.subgroup_size
    if module.flavour == "shader":
        yield "shaders.coherence.mark_coherent_accesses"
    yield from compute.front(module, options)
    yield from compute.gpu_grid(module, options)
    yield from compute.REPORTS
    yield from library.link(native)
    yield "limits.keep_only_kernels"
    yield from compute.TRIM
    yield "limits.refuse_unfit"
    yield "limits.require_shared_fit"
    yield "alignment.infer_alignment"
    yield from own
    yield lambda module: lower_subgroups(module, width)
    yield lambda module: derive_positions(module, width, options.group, ragged)
    instructions = (i for function in module.functions for i in function.instructions())
    if any(i.opcode in ATOMICS and not _has_atomic(i) for i in instructions):
        from spirula.passes.atomics import emulate_atomics

        yield lambda module: emulate_atomics(module, _has_atomic)


def _has_atomic(atomic: ir.Instruction) -> bool:
    """LLVM expands whatever else the hardware lacks."""
    return ir.accessed_type(atomic).size >= 4 and atomic.opcode not in (
        op.AtomicFMinEXT,
        op.AtomicFMaxEXT,
    )

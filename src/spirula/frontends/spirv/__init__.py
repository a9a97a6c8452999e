"""SPIR-V into the IR. The module is checked first, so a faulty one gives a `FormatError`.

A **Kernel** module takes the form that `spirula.frontends` describes: flat blocks, untyped pointers
and `BuiltIn` instructions. Lifetime markers, assumptions and debug sets are dropped; lines stay.

A **Shader** module (compute, vertex, tessellation, geometry, fragment) keeps more:

- Functions are structured. A continue target with several predecessors follows a `Scope` inside
  its `Loop`, and so does a case that another falls into. A value used after the construct that
  defines it is one of that construct's results; an address or image is computed again instead.
- Every variable has a typed `Pointer` in its own storage class and moves by `AccessChain`.
  `PtrAccessChain` and `PtrDiff` have one immediate: the pointer's `ArrayStride`, or None. A
  `Uniform` variable that is a `BufferBlock` stays `Uniform`.
- A device address is a `global_pointer`. It and any untyped pointer are `Bitcast` to a typed
  pointer for each access chain, load and store, and the chain's result is cast back.
- The alignment of a `Load` or `Store` is 1 unless the module states one. `CopyMemory` is a load and
  a store. The note "memory_access" holds the Vulkan memory model's bits of the access.
- Stage inputs and outputs, built-ins, descriptors and push constants are `Global`s, used or not,
  with all their decorations (`Location`, `Component`, `BuiltIn`, `Flat`, `Patch`, `Binding`, …) as
  tuples of operands. The note "signed" marks one whose integers are signed. An entry point's note
  "interface" lists the variables of its `OpEntryPoint`.
- `Struct.decorations` has the block's and members' decorations but `Offset`, and the notes "name"
  and "signed" for members. `Array.stride` is `ArrayStride`.
- `Entry.stage` is the execution model, and `Entry.modes` has each execution mode's literals, or
  values for `OpExecutionModeId`. `Entry.group` is set unless the size can be specialised; then
  `modes[LocalSizeId]` has three values, whether they came from that mode or from `WorkgroupSize`.
- Matrices, specialisation constants (`SpecConstant`, `Expression`), images, derivatives,
  `EmitVertex`, `Kill` and the rest are SPIR-V's own operations. Instructions keep decorations such
  as `NonUniform` and `RelaxedPrecision`; `NoContraction` is the flag `EXACT`.

In both, an operand that names a type arrives as an `Undefined` of that type.
`targets.shaders` has the passes that take these away one by one.
"""

from __future__ import annotations

from spirula import ir
from spirula.frontends.spirv.modules import translate_module
from spirula.spirv.module import Module
from spirula.spirv.outline import Outline
from spirula.spirv.validation import check


def translate(module: Module | Outline) -> ir.Module:
    """Raises `FormatError` for a faulty module, and `CompileError` for a feature that we lack."""
    return translate_module(check(module))

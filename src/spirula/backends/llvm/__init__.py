"""The one lowering of flat IR to LLVM IR text, and what each LLVM target adds to it.

`writer.write(module, abi)` gives the text. `abi.ABI` holds all that differs between targets.
`arithmetic`, `composites`, `memory` and `control` have the rules for each family of instructions,
for any number of lanes. `toolchain` alone imports llvmlite.
"""

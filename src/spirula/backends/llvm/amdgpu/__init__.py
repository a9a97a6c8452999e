"""AMD's GPUs: the chips, the conventions, and LLVM's objects made into loadable ones.

`abi.AmdABI` is what every hardware stage shares, and `hsa.HsaABI` adds a kernel's arguments and
positions. `assembly` runs LLVM and reads its figures; `elf` reads and links its objects.
"""

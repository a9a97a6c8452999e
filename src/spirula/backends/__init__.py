"""The two writers: SPIR-V and LLVM IR."""

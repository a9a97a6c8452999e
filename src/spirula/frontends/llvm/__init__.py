"""LLVM IR into the IR."""

"""LLVM IR for `spir64` and `spir`, in the form that Khronos calls SPIR-V friendly.

What LLVM has no instruction for is a call of a `__spirv_*` function. `builtins` writes those calls,
`mangling` names them, `metadata` carries decorations and lines, and `abi` joins the three.
"""

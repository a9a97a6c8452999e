"""A model of an AMD GPU that runs optimised AMDGPU LLVM IR, each wave in lockstep under a mask.

It shares no code with the compiler. NumPy runs many waves at once, but never two of one workgroup
if it has LDS or a barrier, so a missing barrier shows. Memory starts as garbage, and an
access that is misaligned or outside all memory raises `Fault`. What is not modelled raises too.

`syntax` reads the IR, `values` represents it, and `operations` and `intrinsics` give it meaning.
`waves` runs a function for any stage, `hsa` launches kernels, and `device` is a Spirula device.
`graphics` has the intrinsics that only graphics stages use.
"""

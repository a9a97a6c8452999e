"""The SPIR-V writers. They read flat functions, after their target's passes.

`declarations` and `writer` hold what both flavours share. `vulkan` and `opencl` each add a table
of handlers, with one file for each family of instructions.
"""

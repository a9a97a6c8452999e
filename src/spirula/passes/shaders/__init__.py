"""Takes away what is particular to Shader SPIR-V: matrices, layouts and descriptors."""

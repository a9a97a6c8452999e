"""The SPIR-V format."""

"""Writes Kernel SPIR-V for OpenCL."""

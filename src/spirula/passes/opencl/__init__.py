"""Passes for OpenCL-style kernels, as input and as output."""

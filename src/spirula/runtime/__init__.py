"""Devices, their arrays, and the launching of kernels on them."""

"""Kernels written after the CPU back end was tuned."""

CASES = {}

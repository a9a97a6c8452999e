"""Kernels written after the optimiser was tuned. They are in the same subset as `kernels`."""

CASES = []

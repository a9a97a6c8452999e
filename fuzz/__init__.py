"""Fuzzers: programs that search for faults in Spirula."""

"""Spirula beside its peers. Each module with a `main` is a command: python -m benchmarks.NAME."""

"""Runs Spirula over public test corpora."""

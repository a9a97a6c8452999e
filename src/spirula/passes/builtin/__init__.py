"""Replaces built-in operations by the library's code, or by plainer operations."""

"""Writes Shader SPIR-V for Vulkan compute pipelines."""

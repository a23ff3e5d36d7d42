"""Generators paired with runtimes."""

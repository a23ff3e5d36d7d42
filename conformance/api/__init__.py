"""The Python API, which the `conformance` package exports."""

"""Turn failing rows into findings, and compare runs."""

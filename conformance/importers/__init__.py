"""Turn the pools, scans and other windows of a model into cases."""

"""TVM: Relax, and its importers."""

"""JAX, and XLA behind it."""

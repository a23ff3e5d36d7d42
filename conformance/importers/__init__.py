"""Turn the reduce_window ops of a model into cases."""

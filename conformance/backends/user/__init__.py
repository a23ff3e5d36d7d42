"""A user's function or command."""

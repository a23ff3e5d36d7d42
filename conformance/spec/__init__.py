"""What the operator means, independent of every backend."""

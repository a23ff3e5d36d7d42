"""Execute cases in worker processes and keep the record."""

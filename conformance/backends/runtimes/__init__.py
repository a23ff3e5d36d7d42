"""Worker-side code: each module needs only NumPy, ml_dtypes and its own framework."""

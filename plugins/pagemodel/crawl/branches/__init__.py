"""A branch: what it is, how it runs, and what it gives."""

"""The published records, and their changes from run to run."""

"""Which engine runs a branch, and how its tab gets to the page."""

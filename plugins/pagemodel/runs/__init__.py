"""The life of a run: plan, work, finish, accept and retry."""

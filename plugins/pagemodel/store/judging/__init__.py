"""Judges a run from its ledger."""

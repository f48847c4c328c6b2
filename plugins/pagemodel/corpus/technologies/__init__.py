"""Finds the technologies behind pages, by rules in the Wappalyzer format."""

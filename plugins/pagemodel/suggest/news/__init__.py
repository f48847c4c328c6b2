"""Writes a news robot from a site's URL alone."""

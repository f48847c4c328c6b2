"""Reads fields: from a locator to a typed value."""

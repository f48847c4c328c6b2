"""Describes an element and finds its like. Suggest, pointing and repair share this."""

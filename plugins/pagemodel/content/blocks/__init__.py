"""Splits a rendered page into titled blocks of text, and tells content from navigation, adverts and footers."""

"""Reads the pages of WARC, WET, WAT and ARC files, and goes on after damage."""

from pagemodel.corpus.reading.page import Page
from pagemodel.corpus.reading.pages import read_pages
from pagemodel.corpus.reading.tally import Tally

__all__ = ["Page", "Tally", "read_pages"]

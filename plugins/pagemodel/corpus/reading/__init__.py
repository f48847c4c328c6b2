"""Reads the pages of WARC, WET, WAT and ARC files, and goes on after damage."""

from pagemodel.corpus.reading._pages import read_pages
from pagemodel.corpus.reading._tally import Tally
from pagemodel.corpus.reading.page import Page

__all__ = ["Page", "Tally", "read_pages"]

"""Reads the pages of WARC, WET, WAT and ARC files, and goes on after damage."""

from pagemodel.corpus.reading._page import Page
from pagemodel.corpus.reading._pages import read_pages
from pagemodel.corpus.reading._tally import Tally

__all__ = ["Page", "Tally", "read_pages"]

"""Finds and fetches what Common Crawl has captured."""

from pagemodel.corpus.commoncrawl._captures import CommonCrawl

__all__ = ["CommonCrawl"]

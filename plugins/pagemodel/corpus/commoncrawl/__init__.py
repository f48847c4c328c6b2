"""Finds and fetches what Common Crawl has captured."""

from pagemodel.corpus.commoncrawl.captures import CommonCrawl

__all__ = ["CommonCrawl"]

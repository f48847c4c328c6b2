"""Branches, commands, the search strategy and manners. The store provides the ledger that this package names."""

from pagemodel.crawl.strategy import BreadthFirst, DepthFirst, Strategy

__all__ = ["BreadthFirst", "DepthFirst", "Strategy"]

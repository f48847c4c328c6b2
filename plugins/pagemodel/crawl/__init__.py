"""Branches, commands, the search strategy and politeness. The store provides the ledger that this package names."""

from pagemodel.crawl.branches.branch import Branch
from pagemodel.crawl.strategy import BreadthFirst, DepthFirst, Strategy

__all__ = ["Branch", "BreadthFirst", "DepthFirst", "Strategy"]

"""The search strategy `backwards`."""

from pagemodel.crawl import Branch


class Backwards:
    """Tries the last branch first. The records keep page order all the same."""

    def priority(self, branch: Branch) -> list[int]:
        return [-position for position in branch.order]

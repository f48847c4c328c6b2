"""The items that a walk has met, held against the count that the site states."""

from dataclasses import dataclass, field

from pagemodel.crawl.lists._counts import Count, Progress, Source


@dataclass
class Tally:
    """The counts of one walk.

    Sites count in several ways, and a list is short only if it is short by all that may be meant.
    """

    pages: int = 0
    shown: int = 0  # rows, as the site shows them
    matched: int = 0  # by the model
    inner: int = 0  # choices of the array commands within its items, which may be groups
    fetched: int = 0  # entries in the data that the pages were drawn from
    last_keys: list[str] = field(default_factory=list)  # of the page before
    count: Count | None = None  # the latest
    least: int = 0  # that was ever stated; a list that changes meanwhile owes no more

    def add_page(self, number: int, keys: list[str], matched: int) -> Progress:
        """Count a page. An item that slips to the next page is met twice, and counts once."""
        before = self.shown
        again = len(set(keys).intersection(self.last_keys) - {""})
        self.pages = number
        self.shown += max(len(keys), matched) - again
        self.matched += max(matched - again, 0)
        self.last_keys = keys
        return Progress(number, before, so_far=(self.shown, self.matched), here=(len(keys) or matched, matched))

    def add_batch(self, number: int, rows: int, matched: int) -> Progress:
        """Count a batch of a growing list. `rows` are all that the page holds now."""
        before = self.shown
        self.pages = number
        self.matched += matched
        self.shown = max(self.shown + matched, rows)
        return Progress(number, before, so_far=(self.shown, self.matched), here=(self.shown - before, matched))

    def has_slipped(self, keys: list[str]) -> bool:
        """Whether a page starts with the end of the one before it. What is pinned to every page does not."""
        if not self.last_keys:
            return False
        last = self.last_keys[-1]
        return last != "" and last in keys[:-1] and keys[-1] != last

    def state(self, count: Count) -> bool:
        """Takes a page's count, and tells whether it has changed."""
        earlier = self.count
        if earlier and earlier.source < count.source:
            return False
        self.count = count
        if earlier is None or earlier.source != count.source:
            self.least = count.total
            return False
        self.least = min(self.least, count.total)
        return earlier.total != count.total

    @property
    def _readings(self) -> tuple[int, ...]:
        assert self.count is not None
        if self.count.source is Source.PAGES:
            return (self.pages,)
        inner = self.inner
        if self.count.source in (Source.RANGE, Source.ARIA):
            inner = 0  # such a count has been seen to count the rows themselves
        return self.shown, self.matched, self.fetched, inner

    @property
    def is_short(self) -> bool:
        return self.count is not None and max(self._readings) < self.least

    @property
    def is_reached(self) -> bool:
        return self.count is not None and self.count.total > 0 and self.count.total in self._readings

    def __str__(self) -> str:
        assert self.count is not None
        total = self.count.total
        met = total if self.is_reached else self._readings[0]
        if self.count.source is Source.PAGES:
            return f"{met:,} of {total:,} pages stated"
        return f"{met:,} of {total:,} stated"

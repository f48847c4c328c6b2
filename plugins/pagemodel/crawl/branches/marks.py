"""The marks of a list's items, each compared with the others'."""

from bisect import bisect_left, insort
from collections import Counter
from collections.abc import Iterator
from itertools import compress, count
from operator import is_not

from pagemodel.crawl.branches.branch import Mark

Content = tuple[str, str]

_INITIALS = "tlai"  # of a mark's first four parts


class Marks:
    """The marks of one list. When that grows, only what has changed is compared again."""

    def __init__(self) -> None:
        self.plain: list[Mark] = []  # before they are compared
        self.by_content: dict[Content, list[int]] = {}  # positions
        self._counts: tuple[Counter[object], ...] = tuple(Counter() for _ in _INITIALS)  # of each part's values
        self._keys: list[str] = []  # of the first items, as far as they still hold

    def become(self, plain: list[Mark]) -> "Marks":
        earlier = self.plain
        changed = list(compress(count(), map(is_not, earlier, plain)))
        gone = [*changed, *range(len(plain), len(earlier))]
        come = [*changed, *range(len(earlier), len(plain))]
        for position in reversed(gone):
            self._remove(earlier[position], position)
        if self._keys:
            affected = [*(earlier[position] for position in gone), *(plain[position] for position in come)]
            keeps_keys = min(len(earlier), len(plain)) > 1 and not any(map(self._has_one_namesake, affected))
            self._keys = self._keys[: min(gone, default=len(earlier))] if keeps_keys else []
        for position in come:
            self._add(plain[position], position)
        self.plain = plain
        return self

    def _has_one_namesake(self, mark: Mark) -> bool:
        """Whether just one other item has its links or ids, and so is known by them only while this one is away."""
        _, with_links, _, with_ids = self._counts
        return bool(mark.links and with_links[mark.links] == 1) or bool(mark.ids and with_ids[mark.ids] == 1)

    def _add(self, mark: Mark, position: int) -> None:
        insort(self.by_content.setdefault(mark.content, []), position)
        for counts, value in zip(self._counts, mark, strict=False):
            counts[value] = counts.get(value, 0) + 1

    def _remove(self, mark: Mark, position: int) -> None:
        twins = self.by_content[mark.content]
        del twins[bisect_left(twins, position)]
        if not twins:
            del self.by_content[mark.content]
        for counts, value in zip(self._counts, mark, strict=False):
            counts[value] -= 1
            if not counts[value]:
                del counts[value]

    def __len__(self) -> int:
        return len(self.plain)

    def __iter__(self) -> Iterator[Mark]:
        return map(self.__getitem__, range(len(self.plain)))

    def __getitem__(self, position: int) -> Mark:
        mark = self.plain[position]
        twins = self.by_content[mark.content]
        rank = bisect_left(twins, position)
        return Mark(mark.text, mark.links, mark.attributes, mark.ids, rank, len(twins), self._unique_parts(mark))

    def _unique_parts(self, mark: Mark) -> str:
        """The initials of the parts that no other shares. A lone item has none, as nothing was compared."""
        initials = ""
        if len(self.plain) > 1:
            for initial, counts, value in zip(_INITIALS, self._counts, mark, strict=False):
                if value and counts[value] == 1:
                    initials += initial
        return initials

    @property
    def keys(self) -> list[str]:
        """What a list knows each item by."""
        self._keys += map(self._key_of, self.plain[len(self._keys) :])
        return self._keys

    def _key_of(self, mark: Mark) -> str:
        """A link names an item better than its text, which may hold an age or a count."""
        _, with_links, _, with_ids = self._counts
        if len(self.plain) > 1:
            if mark.links and with_links[mark.links] == 1:
                return f"link {mark.links}"
            if mark.ids and with_ids[mark.ids] == 1:
                return f"link {mark.ids}"
        return mark.text + mark.links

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

    def become(self, plain: list[Mark]) -> "Marks":
        earlier = self.plain
        changed = list(compress(count(), map(is_not, earlier, plain)))
        for position in reversed((*changed, *range(len(plain), len(earlier)))):
            self._remove(earlier[position], position)
        for position in (*changed, *range(len(earlier), len(plain))):
            self._add(plain[position], position)
        self.plain = plain
        return self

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
        """What a list knows each item by. A link names it better than its text, which may hold an age or a count."""
        _, with_links, _, with_ids = self._counts
        is_compared = len(self.plain) > 1
        keys = []
        for text, links, _, ids, _, _, _ in self.plain:
            if is_compared and links and with_links[links] == 1:
                keys.append(f"link {links}")
            elif is_compared and ids and with_ids[ids] == 1:
                keys.append(f"link {ids}")
            else:
                keys.append(text + links)
        return keys

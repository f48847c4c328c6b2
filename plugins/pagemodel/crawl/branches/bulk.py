"""What would make every branch as large as its whole list. The ledger stores it once, and branches name it."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

_MOST_RECENT = 16  # entries of a trail that a branch holds itself


@dataclass(frozen=True)
class Bulk:
    """A large value that many branches share. Nobody changes it."""

    digest: str
    value: Any = field(compare=False, repr=False)  # what JSON can hold

    @classmethod
    def of(cls, value: Any) -> "Bulk":
        return cls(hashlib.blake2b(json.dumps(value).encode(), digest_size=16).hexdigest(), value)

    @cached_property
    def members(self) -> frozenset[str]:
        """Of a list of texts."""
        return frozenset(self.value)


def no_bulk(digest: str) -> Bulk:
    raise KeyError(digest)


@dataclass(frozen=True)
class Trail:
    """The texts that a walk has gathered, in order. Each page's trail shares its parts with the one before it.

    A part is at least twice as long as the next. So n texts are in log n parts, and each is stored log n times.
    """

    recent: tuple[str, ...] = ()
    parts: tuple[Bulk, ...] = ()  # those before them

    def __contains__(self, text: str) -> bool:
        return text in self.recent or any(text in part.members for part in self.parts)

    def __iter__(self) -> Iterator[str]:
        for part in self.parts:
            yield from part.value
        yield from self.recent

    def __len__(self) -> int:
        return len(self.recent) + sum(len(part.value) for part in self.parts)

    def ends_with(self, text: str) -> bool:
        return self.recent[-1:] == (text,)

    def then(self, texts: Iterable[str]) -> "Trail":
        recent = (*self.recent, *texts)
        if len(recent) <= _MOST_RECENT:
            return Trail(recent, self.parts)
        parts = list(self.parts)
        older = list(recent[:-1])
        while parts and len(parts[-1].value) < 2 * len(older):
            older = parts.pop().value + older
        return Trail(recent[-1:], (*parts, Bulk.of(older)))

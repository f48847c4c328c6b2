"""Tells equal records apart in a model with `only_new` and no `key`.

Such a run sees only a part of the records, so its ranks among equals would repeat those of earlier runs. A record
therefore remembers the link that it came under: the same link gives the same record, and another link one more.
"""

from collections import defaultdict, deque
from collections.abc import Iterator
from functools import cache
from itertools import count
from typing import Any

from pagemodel.crawl.plan import ARCHIVE
from pagemodel.model import Model
from pagemodel.model.usage import all_steps
from pagemodel.store.history.incoming import Publication
from pagemodel.store.incremental.delivered import links_of_run
from pagemodel.store.ledger.runs import FIRST_FORMAT, plan_of, read_run

_SET_LINKS = "UPDATE incoming SET link = new FROM links WHERE key = old"
_SET_KEYS = "UPDATE incoming SET key = new FROM ranks WHERE key = old"
_STORED = """
    SELECT content, key, link, runs.id AS run, runs.format_version
    FROM (SELECT DISTINCT split_part(key, '-', 1) AS content FROM incoming) contents
    CROSS JOIN LATERAL (
        SELECT key, link, last_seen FROM pagemodel.records
        WHERE model = :model AND key > content || '-' AND key < content || '.' OFFSET 0  -- by the index, not a scan
    ) stored
    JOIN pagemodel.runs ON model = :model AND as_of = last_seen
    ORDER BY length(key), key
"""
# Those under a link choose first, since any equal will do for the others.
_FOUND = "SELECT key, link FROM incoming ORDER BY link IS NULL, place"
_REMEMBER = """
    UPDATE pagemodel.records SET link = incoming.link FROM incoming
    WHERE model = :model AND records.key = incoming.key AND incoming.link IS NOT NULL
"""


def skips_seen(model: Model) -> bool:
    return any(step.skips_seen for step in all_steps(model))


def rank_equals(publication: Publication) -> None:
    """Give the incoming records their links, and the keys that tell them from the stored ones."""
    links = links_of_run(publication.connection, publication.plan)
    found = publication.execute("SELECT key, position FROM incoming").all()
    publication.load_pairs("links", ((key, link) for key, position in found if (link := links.innermost(position))))
    publication.execute(_SET_LINKS)
    publication.load_pairs("ranks", list(_new_keys(publication)))
    publication.execute(_SET_KEYS)


def remember_links(publication: Publication) -> None:
    publication.execute(_REMEMBER)


class _Equals:
    """The stored records of one content. Each is claimed by one incoming record at most."""

    def __init__(self, content: str) -> None:
        self._content = content
        self._stored: set[str] = set()
        self._claimed: set[str] = set()
        self._by_link: defaultdict[str, deque[str]] = defaultdict(deque)
        self._for_any_link: deque[str] = deque()
        self._all: deque[str] = deque()
        self._ranks = count(1)

    def add(self, key: str, link: str | None, *, for_any_link: bool) -> None:
        self._stored.add(key)
        self._all.append(key)
        if link:
            self._by_link[link].append(key)
        elif for_any_link:
            self._for_any_link.append(key)

    def claim(self, link: str | None) -> str:
        pools = (self._by_link[link], self._for_any_link) if link else (self._all,)
        for pool in pools:
            while pool:
                if (key := pool.popleft()) not in self._claimed:
                    self._claimed.add(key)
                    return key
        keys = (f"{self._content}-{rank}" for rank in self._ranks)
        return next(key for key in keys if key not in self._stored)


def _new_keys(publication: Publication) -> Iterator[tuple[str, str]]:
    @cache
    def skipped_seen(run: str) -> bool:
        return skips_seen(plan_of(read_run(publication.connection, run)).model)

    def may_come_again(stored: Any) -> bool:
        """Whether a link that is new to this run may be the one that a record without a link came under."""
        is_replay = publication.plan.engine == ARCHIVE and stored.format_version == FIRST_FORMAT
        return is_replay or stored.run == publication.run.id or not skipped_seen(stored.run)

    equals: dict[str, _Equals] = {}
    for stored in publication.execute(_STORED):
        group = equals.setdefault(stored.content, _Equals(stored.content))
        group.add(stored.key, stored.link, for_any_link=not stored.link and may_come_again(stored))
    for key, link in publication.execute(_FOUND):
        if (content := key.partition("-")[0]) in equals:
            yield key, equals[content].claim(link)

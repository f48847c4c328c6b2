"""When an article was published: as much as the page says, and nothing from the clock."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta, timezone

from pagemodel.content.articles._declared import Declared, plain, types_of
from pagemodel.content.articles._segments import Segment
from pagemodel.values.stamps import first_stamp

_PUBLISHED_METAS = ("article:published_time", "og:article:published_time", "og:published_time")
_OTHER_METAS = (
    *("datepublished", "parsely-pub-date"),
    *("pubdate", "publishdate", "publish-date", "publish_date", "publication_date", "article:published", "og:pubdate"),
    *("article.published", "dc.date.issued", "dcterms.issued", "citation_publication_date", "citation_date"),
    *("sailthru.date", "cxenseparse:recs:publishtime", "dcterms.created", "dc.date", "dcterms.date", "date"),
)
_YEARS = range(1971, 2100)  # 0001 and 1970 are what programs write for "none"
_IN_URL = re.compile(r"[/-](?P<year>(?:19|20)\d\d)(?P<mark>[/-]?)(?P<month>\d\d)(?P=mark)(?P<day>\d\d)[/-]")
# In JSON-LD that is no valid JSON, and in the RDF of a blog's trackback.
_UNPARSED = re.compile(r"""(?:"datePublished"\s*:\s*|\bdc:date=)"([^"]{10,40})\"""")
_UPDATED = re.compile(r"updat|modif|edited|reviewed|aktuali|actuali|atuali|mis à jour|обновл|оновл", re.IGNORECASE)
_LONGEST_DATELINE = 120
_LONGEST_STAMP = 200
_WIDEST_OFFSET = timedelta(hours=14)


def published_of(declared: Declared, near: list[Segment], url: str | None, language: str | None) -> str | None:
    """The date of publication as ISO 8601. `near` holds the segments about the headline, the likeliest first."""
    texts = (*_declarations(declared), *_time_attributes(declared, near))
    stated = [stamp for text in texts if (stamp := read_stamp(text, language))]
    best = next(iter(stated), None) or _shown(near, language) or _in_url(url) or _searched(declared)
    if best is None:
        return None
    # Another source may add the time, or the offset, to the same moment.
    fullest = max((stamp for stamp in (best, *stated) if stamp.startswith(best)), key=len)
    if fullest.endswith("+00:00"):
        return _in_own_zone(fullest, declared.document.markup)
    return fullest


def read_stamp(text: str, language: str | None) -> str | None:
    """The date in a short text as ISO 8601, to the second, if an article can have been published then."""
    stamp = first_stamp(text[:_LONGEST_STAMP], language, _YEARS)
    if stamp is None:
        return None
    if isinstance(stamp, datetime):
        return stamp.isoformat(timespec="seconds")
    return stamp.isoformat()


def _declarations(declared: Declared) -> Iterator[str]:
    """The dates that the page states for programs, the most trusted first."""
    yield from (plain(story.get("datePublished")) for story in declared.stories[:1])
    yield from declared.meta(*_PUBLISHED_METAS)
    yield from (plain(thing.get("datePublished")) for thing in declared.things[:20] if "Review" not in types_of(thing))
    yield from declared.meta(*_OTHER_METAS)
    yield next(declared.microdata("datePublished"), "")
    yield from _UNPARSED.findall(declared.document.markup)[:1]


def _time_attributes(declared: Declared, near: list[Segment]) -> Iterator[str]:
    """Those of the `<time>` elements that stand near the headline, and are not named as an update."""
    datelines = [segment.text for segment in near if segment.styled.get("time")]
    if not datelines:
        return
    for node in declared.document.tree.css("time[datetime]")[:100]:
        shown = node.text().strip()
        # A post that was never changed has both classes.
        names = f"{node.attrs.get('class')} {node.attrs.get('itemprop')}".replace("published upd", "")
        if any(shown in dateline for dateline in datelines) and not _UPDATED.search(names):
            yield node.attrs.get("datetime") or ""


def _shown(near: list[Segment], language: str | None) -> str | None:
    """The date in the likeliest short line. One that speaks of an update comes last."""
    lines = [segment.text for segment in near if len(segment.text) < _LONGEST_DATELINE]
    lines.sort(key=lambda line: bool(_UPDATED.search(line[:30])))
    return next(filter(None, (read_stamp(line, language) for line in lines)), None)


def _in_url(url: str | None) -> str | None:
    match = _IN_URL.search(url or "")
    if match is None:
        return None
    return read_stamp("-".join(match.group("year", "month", "day")), None)


def _searched(declared: Declared) -> str | None:
    """What htmldate finds. Its extensive search is left out: that makes a date of a copyright year."""
    from htmldate import find_date

    markup = declared.document.markup
    found = find_date(markup, extensive_search=False, original_date=True, max_date=f"{_YEARS[-1]}-01-01")
    return found and read_stamp(found, None)


def _in_own_zone(stamp: str, markup: str) -> str:
    """The moment by the page's own clock, if the page has that too, since it says on which day it was."""
    moment = datetime.fromisoformat(stamp)
    if not moment.second:
        return stamp  # too many other moments end alike
    for twin in re.findall(rf"(\d{{4}}-\d\d-\d\d[T ]\d\d:{moment:%M:%S})(?![.\d]*(?:Z|\+00))", markup):
        with suppress(ValueError):
            offset = datetime.fromisoformat(twin) - moment.replace(tzinfo=None)
            if timedelta(0) < abs(offset) <= _WIDEST_OFFSET:
                return moment.astimezone(timezone(offset)).isoformat()
    return stamp

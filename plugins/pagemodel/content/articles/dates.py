"""When an article was published: as much as the page says, and nothing from the clock."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, timedelta, timezone
from email.utils import parsedate_to_datetime
from functools import lru_cache

from pagemodel.content.articles.declared import Declared, plain
from pagemodel.content.articles.segments import Segment

_METAS = (
    *("article:published_time", "og:article:published_time", "og:published_time", "datepublished", "parsely-pub-date"),
    *("pubdate", "publishdate", "publish-date", "publish_date", "publication_date", "article:published", "og:pubdate"),
    *("article.published", "dc.date.issued", "dcterms.issued", "citation_publication_date", "citation_date"),
    *("sailthru.date", "cxenseparse:recs:publishtime", "dcterms.created", "dc.date", "dcterms.date", "date"),
)
_YEARS = range(1971, 2100)  # 0001 and 1970 are what programs write for "none"
_ISO = re.compile(
    r"(\d{4}-\d\d-\d\d)(?:[T ]\s*(\d\d:\d\d(?::\d\d)?)(?:[.,]\d+)?\s*(Z|UTC|GMT)?([+-]\d\d(?::?\d\d)?)?)?"
)
_SPELLINGS = [
    re.compile(rf"(?<!\d){spelling}(?!\d)")
    for spelling in (
        r"(?P<y>\d{4})\s?[-/.年년]\s?(?P<m>\d\d?)\s?[-/.月월]\s?(?P<d>\d\d?)",
        r"(?P<d>\d\d?)(?:st|nd|rd|th|er|\.)?[\s-](?:de |of )?(?P<name>[^\s\d.,-]{3,})\.?,?[\s-](?:del? )?(?P<y>\d{4})",
        r"\b(?P<name>[^\W\d]{3,})\.? (?P<d>\d\d?)(?:st|nd|rd|th)?,? (?P<y>\d{4})",
        r"(?P<d>\d\d?)\. ?(?P<m>\d\d?)\. ?(?P<y>\d{4})",
        r"(?P<first>\d\d?)[/-](?P<second>\d\d?)[/-](?P<y>\d{4})",
    )
]
_TIME = re.compile(r"[^\d]{1,8}(\d\d?):(\d\d)(?::(\d\d))?\s*(?:([ap])\.?m\b\.?)?\s*(?:(utc|gmt)(?![+-]))?")
_IN_URL = re.compile(r"[/-]((?:19|20)\d\d)([/-]?)(\d\d)\2(\d\d)[/-]")
# In JSON-LD that is no valid JSON, and in the RDF of a blog's trackback.
_UNPARSED = re.compile(r"""(?:"datePublished"\s*:\s*|\bdc:date=)"([^"]{10,40})\"""")
_UPDATED = re.compile(r"updat|modif|edited|reviewed|aktuali|actuali|atuali|mis à jour|обновл|оновл", re.IGNORECASE)
_LONGEST_DATELINE = 120


def published_of(declared: Declared, near: list[Segment], url: str | None, language: str | None) -> str | None:
    """`near` holds the segments about the headline, the likeliest first."""
    stamps = [stamp for text in _declarations(declared) if (stamp := read_stamp(text, language))]
    shown = (
        stamp
        for segment in sorted(near, key=lambda segment: bool(_UPDATED.search(segment.text[:30])))
        if len(segment.text) < _LONGEST_DATELINE and (stamp := read_stamp(segment.text, language))
    )
    times = [
        stamp
        for node in declared.document.tree.css("time[datetime]")[:100]
        if any(segment.styled.get("time") and node.text().strip() in segment.text for segment in near)
        and not _UPDATED.search(f"{node.attrs.get('class')} {node.attrs.get('itemprop')}".replace("published upd", ""))
        and (stamp := read_stamp(node.attrs.get("datetime") or "", language))
    ]
    best = next(iter(stamps + times), None) or next(shown, None) or _in_url(url) or _searched(declared)
    if best is None:
        return None
    # Another source may add the time, or the offset, to the same moment.
    fullest = max((stamp for stamp in (best, *stamps, *times) if stamp.startswith(best)), key=len)
    return _in_own_zone(fullest, declared.document.markup) if fullest.endswith("+00:00") else fullest


def _in_own_zone(stamp: str, markup: str) -> str:
    """A page that declares UTC often has the same moment by its own clock too, and that says on which day it was."""
    moment = datetime.fromisoformat(stamp)
    twins = (
        re.findall(rf"(\d{{4}}-\d\d-\d\d[T ]\d\d:{moment:%M:%S})(?![.\d]*(?:Z|\+00))", markup) if moment.second else ()
    )
    for twin in twins:
        with suppress(ValueError):
            offset = datetime.fromisoformat(twin) - moment.replace(tzinfo=None)
            if timedelta(0) < abs(offset) <= timedelta(hours=14):
                return moment.astimezone(timezone(offset)).isoformat()
    return stamp


def _declarations(declared: Declared) -> Iterator[str]:
    yield from (plain(story.get("datePublished")) for story in declared.stories[:1])
    yield from declared.meta(*_METAS[:3])
    yield from (
        plain(thing.get("datePublished")) for thing in declared.things[:20] if "Review" not in str(thing.get("@type"))
    )
    yield from declared.meta(*_METAS[3:])
    yield next(declared.microdata("datePublished"), "")
    yield from _UNPARSED.findall(declared.document.markup)[:1]


def read_stamp(text: str, language: str | None) -> str | None:
    """The date in a short text as ISO 8601, with the time and offset if it has them."""
    text = text[:200]
    with suppress(ValueError, OverflowError):
        if iso := _ISO.search(text):
            day, time, utc, offset = iso.groups()
            if not time or not re.match(r"\s*[ap]m", text[iso.end() :], re.IGNORECASE):
                zone = offset or ("Z" if utc else "")
                moment = datetime.fromisoformat(f"{day}T{time}{zone}") if time else date.fromisoformat(day)
                return moment.isoformat() if moment.year in _YEARS else None
        if re.fullmatch(r"(\w{3}, )?\d\d? \w{3} \d{4} \d\d:\d\d(:\d\d)? ([+-]\d{4}|GMT)", text):
            return parsedate_to_datetime(text).isoformat()
    text = text.lower()
    for match in sorted((match for spelling in _SPELLINGS for match in spelling.finditer(text)), key=re.Match.start):
        with suppress(ValueError, KeyError):
            return _spelled(match, language or "") + _time_after(match)
    return None


def _spelled(match: re.Match[str], language: str) -> str:
    parts = match.groupdict()
    if "name" in parts:
        month, day = _months(language.partition("-")[0].lower())[parts["name"]], int(parts["d"])
    elif "first" in parts:
        day, month = int(parts["first"]), int(parts["second"])
        if day != month and max(day, month) <= 12 and language.lower() in ("", "en"):
            raise ValueError("day and month could be either way round")
        if month > 12 or (day <= 12 and language.lower() == "en-us"):
            day, month = month, day
    else:
        month, day = int(parts["m"]), int(parts["d"])
    if int(parts["y"]) not in _YEARS:
        raise ValueError("no year of publication")
    return date(int(parts["y"]), month, day).isoformat()


def _time_after(day: re.Match[str]) -> str:
    if (time := _TIME.match(day.string, day.end())) is None:
        return ""
    hour, minute, second = (int(part or 0) for part in time.groups()[:3])
    if time[4]:
        hour = hour % 12 + 12 * (time[4] == "p")
    if hour > 23 or minute > 59 or second > 59:
        return ""
    return f"T{hour:02}:{minute:02}:{second:02}{'+00:00' if time[5] else ''}"


@lru_cache(maxsize=64)
def _months(language: str) -> dict[str, int]:
    from babel import Locale, UnknownLocaleError

    months = {"sept": 9}
    # Templates often say `en` whatever the text is in. The page's own language comes last, and so wins.
    for code in ("es", "pt", "fr", "de", "it", "nl", "ru", "en", language):
        with suppress(ValueError, UnknownLocaleError):
            for context in Locale.parse(code).months.values():
                for width in ("wide", "abbreviated"):
                    months |= {name.lower().rstrip("."): number for number, name in context[width].items()}
    return months


def _in_url(url: str | None) -> str | None:
    match = _IN_URL.search(url or "")
    return read_stamp(f"{match[1]}-{match[3]}-{match[4]}", None) if match else None


def _searched(declared: Declared) -> str | None:
    """htmldate's extensive search is left out: it makes a date of a copyright year."""
    from htmldate import find_date

    markup = declared.document.markup
    found = find_date(markup, extensive_search=False, original_date=True, max_date=f"{_YEARS[-1]}-01-01")
    return found and read_stamp(found, None)

"""Describes each segment in numbers: its text, its neighbours, and the elements around it. Nothing is rendered.

The classifier knows the columns by their order, so a change here needs a new training.
"""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np

from pagemodel.content.articles._declared import Declared, types_of
from pagemodel.content.articles._measures import Column, Page
from pagemodel.content.articles._opening import opening_columns
from pagemodel.content.articles._places import place_columns
from pagemodel.content.articles._roles import numbers_of
from pagemodel.content.articles._segments import Segment, shares_found_in, words_of

_TAGS = [
    tags.split() for tags in ("p", "h1", "h2", "h3 h4 h5 h6", "li dd dt", "td th", "div section", "pre", "blockquote")
]
_CUES = [
    frozenset(words.split())
    for words in (
        "subscribe newsletter sign signup inbox follow click share facebook twitter instagram email login register",
        "cookie cookies privacy copyright rights reserved terms policy affiliate commission javascript browser",
        "read related more also next previous comments comment reply advertisement posted updated tags views",
        "photo image getty images credit reuters ap afp reporting editing contributed source",
        "the of and to in that is was for with said it as",
        "we our you your us",
    )
]
# Of a poster, a shop, a sales pitch, a review, and the frame of a forum's post.
_VOICES = [
    frozenset(words.split())
    for words in (
        "i my me im ive thanks lol",
        "cart shipping delivery returns order stock buy price sale off free add",
        "contact call today get learn demo trial book request started",
        "stars rating reviews review verified helpful",
        "joined posts member quote wrote replies likes",
    )
]
_DIGITS = re.compile(r"\d+")
_FORUM_URL = re.compile(r"thread|topic|forum|question|board|discuss|/t/|community")
_PRODUCT_PATH = re.compile(r"products?/|/p/|item|/itm/|/dp/")
_COLLECTION_PATH = re.compile(r"collection|categor|browse|/c/|/cat/")
_TELLING_ROLES = numbers_of("comments", "forum", "teaser", "product", "review", "questions")


def describe(page: Page, declared: Declared) -> Column:
    """A row for each segment."""
    columns = [*_own(page, declared), *_voices(page), *_on_topic(page), *_nearby(page)]
    columns += [*place_columns(page), *opening_columns(page), *_whole(page, declared)]
    rows = np.empty((len(page.size), len(columns)), np.float32)
    for number, column in enumerate(columns):
        rows[:, number] = column
    return rows


def _own(page: Page, declared: Declared) -> Iterator[Column | float]:
    segments = page.segments
    yield from (page.size, page.chosen, page.ended, page.is_price, page.is_date, page.like_title, *page.styled.values())
    yield from (np.array([segment.tag in tags for segment in segments]) for tags in _TAGS)
    yield from _wordings(page, declared)
    yield np.array(shares_found_in(declared.description, segments))
    body = declared.of_story("articleBody")
    if len(body) > 300:
        yield np.array(shares_found_in(body, segments))
    else:
        yield -1


def _wordings(page: Page, declared: Declared) -> Column:
    about = " ".join([*declared.titles[:1], declared.description])
    topic = {word for word in words_of(about.lower()) if len(word) > 3}
    copies = Counter(segment.text for segment in page.segments)
    met = Counter[str]()
    rows = []
    for segment in page.segments:
        met[segment.text] += 1
        rows.append(_wording(segment, topic, copies[segment.text], met[segment.text]))
    return np.array(rows, float).T


def _wording(segment: Segment, topic: set[str], copies: int, copy: int) -> tuple[float, ...]:
    """What a segment's own text is like. `copy` is its rank among the `copies` of that text on the page."""
    text = segment.text
    words = set(segment.words)
    count = len(segment.words) + 1
    opening = text[:80]
    return (
        len(words & topic) / count,
        len(text) / count,
        copies,
        copy,
        text.count(",") / count,
        len(_DIGITS.findall(text)) / count,
        sum(map(str.isupper, opening)) / (len(opening) + 1),
        text.endswith(("…", "...", "…]")),
        *(text.endswith(mark) for mark in ":?!"),
        text[:1].islower(),
        text.startswith(('"', "“")),
        len(words) / count,
        "©" in text or "|" in text or "@" in text,
        segment.after_break,
        *(len(words & cue) / count for cue in _CUES),
    )


def _voices(page: Page) -> Iterator[Column]:
    """Who speaks in a segment, and in all those in its kind of place."""
    for voice in _VOICES:
        heard = np.array([len(voice.intersection(segment.words)) for segment in page.segments])
        strength = heard / np.sqrt(page.words + 1)
        yield from (strength, 3 * page.among_alike(strength, page.size))


def _on_topic(page: Page) -> Iterator[Column]:
    """How much a segment's words recur in the rest of what is probably the text."""
    numbers: dict[str, int] = {}
    uses = [
        (place, numbers.setdefault(word, len(numbers)))
        for place, segment in enumerate(page.segments)
        for word in dict.fromkeys(segment.words)
        if len(word) > 3
    ]
    user, word = np.array(uses, int).reshape(-1, 2).T
    weight = np.maximum(page.chosen, 0.1 * page.prose)[user]
    in_text = np.maximum(np.bincount(word, weight)[word] - weight, 0)
    count = np.bincount(user, minlength=len(page.size)) + 1
    for recurrence in (np.minimum(in_text, 1), in_text / np.bincount(word)[word], np.log1p(in_text)):
        yield np.bincount(user, recurrence, len(count)) / count


def _nearby(page: Page) -> Iterator[Column]:
    place = page.place
    yield place - page.headline
    yield from (page.amount(share, page.headline, place) for share in (page.prose, page.own_prose))
    yield from (page.part(share, 0, place) for share in (1.0, page.prose, page.own_prose, page.chosen))
    yield page.part(page.chosen, place + 1, len(place))
    yield page.amount(page.own_prose, place + 1, len(place))
    paths = page.paths[page.box]
    for step in (1, -1):
        yield from (np.roll(page.is_heading, step), np.roll(paths, step) == paths)
    for start, end in ((-1, 0), (1, 2), (-4, 0), (1, 5), (-12, 13)):
        yield page.amount(1, place + start, place + end)
        yield from page.mix(place + start, place + end)


def _whole(page: Page, declared: Declared) -> Iterator[float]:
    """What kind of page it is: replies are part of a forum's text, and none of an article's."""
    prose = page.total(page.prose) + 1
    yield from (page.total(share) / page.total(1) for share in (page.linked, page.chosen, page.prose))
    yield from (page.total(page.chosen), page.total(page.own_prose), page.total(page.own_prose) / prose)
    yield from (page.is_price.mean(), page.is_date.mean())
    yield from (page.total(page.prose * (page.apart[:, role] > 0)) / prose for role in _TELLING_ROLES)

    kinds = " ".join(map(types_of, declared.things))
    shared_as = next(declared.meta("og:type"), "")
    yield bool(declared.stories) + ("article" in shared_as)
    yield from (bool(re.search(kind, kinds)) for kind in ("News", "Product", "Discussion|QAPage"))
    path = page.path
    yield bool(_FORUM_URL.search(page.url.lower()))
    yield bool(_PRODUCT_PATH.search(path)) or "product" in shared_as
    yield bool(_COLLECTION_PATH.search(path) or re.search("CollectionPage|ItemList", kinds))
    yield from (page.is_home, page.words_in_slug)

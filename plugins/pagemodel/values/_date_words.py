"""Month names, and the words of relative dates, in every language that dateparser has a vocabulary for.

Only its vocabulary is used: its parser completes dates from the clock and guesses at their order.
"""

import unicodedata
from collections import defaultdict
from functools import cache, lru_cache
from typing import Any, NamedTuple

from pagemodel.values._locales import find_locale, language_of

_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_ENGLISH_MONTHS = {spelling: number for number, name in enumerate(_MONTHS, 1) for spelling in (name, name[:3])}
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_UNITS = ("year", "month", "week", "day", "hour", "minute", "second")
_NEAR_DAYS = ("0 day ago", "1 day ago", "2 day ago", "in 1 day", "in 2 day")
# dateparser lists languages by their share of the web. Past these, a short name is too often another word.
_WIDELY_USED = 42
_SHORTEST_RARE_NAME = 4
# Templates often say `en` whatever the text is in, which is then mostly one of these.
_OFTEN_MISLABELLED = ("en", "ru", "nl", "it", "de", "fr", "pt", "es")


class Vocabulary(NamedTuple):
    """The words of dates in some languages, without capitals or accents."""

    months: dict[str, set[int]]
    units: set[str]
    """`days` or `h`: relative when they follow a number."""
    near_days: set[str]
    """`yesterday`: relative wherever they stand."""
    phrases: set[str]
    """`now`, `last week` or `Monday`: a date only when they stand alone."""


def fold(word: str) -> str:
    """Capitals and accents vary between sites: MÄRZ, Marz, février, fevrier."""
    letters = unicodedata.normalize("NFKD", word.casefold().replace("ı", "i"))
    return "".join(letter for letter in letters if not "\u0300" <= letter <= "\u036f")


@lru_cache(maxsize=4096)
def months_named(word: str, locale: str | None) -> frozenset[int]:
    """The months that a word may name: `listopad` is November in Czech and October in Croatian."""
    word = fold(word)
    if word in _ENGLISH_MONTHS:
        return frozenset([_ENGLISH_MONTHS[word]])
    # Hebrew joins "in" to the month's name.
    if month := _own_months(locale).get(word.removeprefix("ב")):
        return frozenset([month])
    if months := vocabulary_of(locale).months.get(word) or common_vocabulary().months.get(word):
        return frozenset(months)
    if len(word) < _SHORTEST_RARE_NAME:
        return frozenset()
    return frozenset(_vocabulary(_languages()[_WIDELY_USED:]).months.get(word, ()))


@lru_cache(maxsize=4096)
def likely_month(word: str, locale: str | None) -> int | None:
    """The month that a word names in the locale's language or a widespread one.

    For running text, where a search of all languages would find December in "15 Pro 2026".
    """
    word = fold(word)
    if word == "sept":
        return 9
    names = (_own_months(tag) for tag in (locale, *_OFTEN_MISLABELLED))
    return _ENGLISH_MONTHS.get(word) or next((months[word] for months in names if word in months), None)


def vocabulary_of(locale: str | None) -> Vocabulary:
    """The words of the locale's language and English; with no locale, of the widely used languages."""
    language = language_of(locale)
    if language == "no":
        language = "nb"
    if language not in _languages():
        return common_vocabulary()
    return _vocabulary((language, "en"))


def common_vocabulary() -> Vocabulary:
    return _vocabulary(_languages()[:_WIDELY_USED])


@lru_cache(maxsize=256)
def _own_months(tag: str | None) -> dict[str, int]:
    """The CLDR's names, which know regional spellings and load much faster than every vocabulary."""
    locale = find_locale(tag)
    if locale is None:
        return {}
    return {
        fold(name).rstrip("."): number
        for context in ("format", "stand-alone")
        for width in ("abbreviated", "wide")
        for number, name in locale.months[context][width].items()
    }


@cache
def _languages() -> tuple[str, ...]:
    from dateparser.data import language_order

    return tuple(language_order)


@cache
def _vocabulary(languages: tuple[str, ...]) -> Vocabulary:
    from dateparser.languages.loader import LocaleDataLoader

    words = Vocabulary(months=defaultdict(set), units=set(), near_days=set(), phrases=set())
    for language in LocaleDataLoader().get_locales(languages=sorted(set(languages))):
        _add_language(words, language.info)
    return words


def _add_language(words: Vocabulary, spellings: dict[str, Any]) -> None:
    for number, month in enumerate(_MONTHS, 1):
        for name in spellings.get(month, ()):
            words.months[fold(name)].add(number)
    for unit in _UNITS:
        words.units.update(map(fold, spellings.get(unit, ())))
    for day in _WEEKDAYS:
        words.phrases.update(fold(name) for name in spellings.get(day, ()) if len(name) > 3)
    for meaning, phrases in spellings.get("relative-type", {}).items():
        if meaning in _NEAR_DAYS:
            words.near_days.update(map(fold, phrases))
        else:
            words.phrases.update(map(fold, phrases))

"""Guesses how to read a value. A type is given only if the crawl's own reader takes every sample."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from pagemodel.page.document import Element, Item, text_of
from pagemodel.page.images import image_url
from pagemodel.suggest._field_names import MONEY, UNNAMED
from pagemodel.values import Unreadable, convert

Keys = dict[str, Any]  # of a field's SPEC, beside its locator

_IDENTIFYING = frozenset(
    "id sku code phone tel telephone telefon fax mobile version release zip postcode postal isbn ean gtin upc mpn ref "  # noqa: SIM905
    "reference model title name address number no term extn".split()
)
_NOT_AN_AMOUNT = re.compile(
    r"(?<![\d.,\s])\s*(?<![\d.,]\s)\b0\d|^0\d|^\+\d+\s|\d{10}|\d[-/:]\d|^\(?\d{3}\)? \d{3} \d{3,4}$"
)
_AMOUNT = re.compile(r"(?:[^\w\s#]{0,3}|[A-Z]{2,3}\W?|\w+:)\s?\d[\d\s.,'’]*(?:\s?[^\w\s]{1,2}|\s[^\d\s]{1,12}){0,2}")
_CLOCK = re.compile(r"\d:\d\d")
_YEAR = re.compile(r"\b(1[6-9]|20)\d\d(?!\d)")
_DECIMALS = re.compile(r"[.,]\d\d?(?!\d)")
_NAME_OF_TYPE = {"date": "date", "datetime": "date", "url": "url"}
_LONGEST_TYPED = 60
_LONGEST_PRICE = 30
_MOST_WORDS_IN_A_DATE = 4


class Reading(NamedTuple):
    """How to read a field."""

    name: str  # the one given, unless the way to read it tells a better one
    keys: Keys


def reading(name: str, element: Element, samples: Sequence[Item]) -> Reading:
    """How to read the element and its like in other items, which are the samples."""
    found = [sample for sample in samples if isinstance(sample, Element)]
    return (
        _as_image(name, element, found)
        or _as_machine_value(name, element, found)
        or _as_attribute(name, element, found)
        or _as_full_title(name, found)
        or _as_text(name, element, samples)
    )


def _as_image(name: str, element: Element, found: list[Element]) -> Reading | None:
    if element.tag not in ("img", "picture") and (element.text or not image_url(element)):
        return None
    return Reading(_named(name, "image"), {"get": "image"} | _optional_unless(all(map(image_url, found))))


def _as_machine_value(name: str, element: Element, found: list[Element]) -> Reading | None:
    """A typed value in an attribute that is meant for machines."""
    for attribute, locale in (("datetime", element.document.language), ("content", "en")):
        values = [sample.attribute(attribute) or "" for sample in found]
        if values and all(values) and (keys := typed(name, values, locale)):
            return Reading(name, {"attr": attribute} | keys)
    return None


def _as_attribute(name: str, element: Element, found: list[Element]) -> Reading | None:
    """What an element without text says."""
    if element.text:
        return None
    for attribute in ("href", "content", "value", "aria-label", "title"):
        if element.attribute(attribute):
            everywhere = all(sample.attribute(attribute) is not None for sample in found)
            return Reading("url" if attribute == "href" else name, {"attr": attribute} | _optional_unless(everywhere))
    return None


def _as_full_title(name: str, found: list[Element]) -> Reading | None:
    if any(map(_is_cut_short, found)) and all(sample.attribute("title") for sample in found):
        return Reading(name, {"attr": "title"})
    return None


def _as_text(name: str, element: Element, samples: Sequence[Item]) -> Reading:
    if any(isinstance(sample, Element) and _splits_a_number(sample) for sample in samples):
        return Reading(name, {})
    texts = [sample.text if isinstance(sample, Element) else str(sample.value) for sample in samples]
    keys = typed(name, texts, element.document.language)
    return Reading(_named(name, _NAME_OF_TYPE.get(keys.get("type", ""))), keys)


def _named(name: str, otherwise: str | None) -> str:
    if name == UNNAMED and otherwise:
        return otherwise
    return name


def _optional_unless(everywhere: bool) -> Keys:
    return {} if everywhere else {"optional": True}


def _is_cut_short(element: Element) -> bool:
    start = element.text.rstrip(".… ")
    return element.text.endswith(("...", "…")) and (element.attribute("title") or "").startswith(start)


def _splits_a_number(element: Element) -> bool:
    """`12<sup>99</sup>` reads as 1299."""
    texts = (text_of(node) for node in element.node.traverse(include_text=True) if node.is_text_node)
    return any(one[-1].isdigit() and other[0].isdigit() for one, other in pairwise(filter(None, texts)))


def typed(name: str, texts: Sequence[str], locale: str | None) -> Keys:
    """`type`, with `optional` where some samples are blank or say something such as "Sold out"."""
    if texts and all(re.fullmatch(r"https?://\S+", text) for text in texts):
        return {"type": "url"}
    numeric = list(dict.fromkeys(filter(_has_digits, texts)))
    if not numeric or max(map(len, numeric)) > _LONGEST_TYPED or _would_lose_words(name, texts):
        return {}
    if kind := _date_type(numeric, locale) or _number_type(name, numeric, locale):
        return {"type": kind} | _optional_unless(all(map(_has_digits, texts)))
    return {}


def _has_digits(text: str) -> bool:
    return bool(re.search(r"\d", text))


def _would_lose_words(name: str, texts: Sequence[str]) -> bool:
    """Whether too many have words in place of a number. Only a price is worth losing those, in a few items."""
    worded = [text for text in texts if not _has_digits(text) and re.search(r"\w", text) and text.lower() != "n/a"]
    if "price" in name:
        return len(worded) > len(texts) / 4
    return bool(worded)


def _date_type(texts: list[str], locale: str | None) -> str | None:
    if not all(map(_looks_like_a_date, texts)):
        return None
    kinds = {"datetime" if _CLOCK.search(text) else "date" for text in texts}
    kind = kinds.pop()
    if kinds or not _all_read(texts, kind, locale):
        return None
    return kind


def _looks_like_a_date(text: str) -> bool:
    numbers = re.findall(r"\d+", text)
    words = re.findall(r"[^\W\d]{2,}", text)
    return bool(_YEAR.search(text)) and len(numbers) > 1 and len(words) <= _MOST_WORDS_IN_A_DATE


def _number_type(name: str, texts: list[str], locale: str | None) -> str | None:
    are_prices = all(MONEY.search(text) and len(text) <= _LONGEST_PRICE for text in texts)
    if not (are_prices or _are_amounts(name, texts, locale)) or not _all_read(texts, "number", locale):
        return None
    # The next page may have the first price with cents.
    if are_prices or {"price", "rating"}.intersection(name.split("_")):
        return "number"
    if _all_read(texts, "int", locale) and not any(map(_DECIMALS.search, texts)):
        return "int"
    return "number"


def _are_amounts(name: str, texts: list[str], locale: str | None) -> bool:
    """Whether they measure or count something, unlike a phone number, a code or `3 March`."""
    if _IDENTIFYING.intersection(name.split("_")) or any(map(_NOT_AN_AMOUNT.search, texts)):
        return False
    # `3 days ago` and `2 hours ago`, or `5 kg` and `300 g`, are not on one scale.
    units = {re.sub(r"[\d\s.,'+−-]|s\b", "", text) for text in texts}
    if len(units) > 1 or "ago" in units.pop() or not all(map(_AMOUNT.fullmatch, texts)):
        return False
    is_a_day = not texts[0][-1].isdigit() and _all_read([f"{texts[0]} 2020"], "date", locale)
    return not is_a_day


def _all_read(texts: list[str], kind: str, locale: str | None) -> bool:
    try:
        return all(convert(text, kind, locale=locale, timezone="UTC") is not None for text in texts)
    except Unreadable:
        return False

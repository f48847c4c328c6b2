"""Guesses how to read a value. A type is given only if the crawl's own reader takes every sample."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from pagemodel.page.document import Element, Item, text_of
from pagemodel.page.images import image_url
from pagemodel.suggest.field_names import MONEY
from pagemodel.values import Unreadable, convert

_IDENTIFYING = frozenset(
    "id sku code phone tel telephone telefon fax mobile version release zip postcode postal isbn ean gtin upc mpn ref "  # noqa: SIM905
    "reference model title name address number no term extn".split()
)
_NOT_AN_AMOUNT = re.compile(
    r"(?<![\d.,\s])\s*(?<![\d.,]\s)\b0\d|^0\d|^\+\d+\s|\d{10}|\d[-/:]\d|^\(?\d{3}\)? \d{3} \d{3,4}$"
)
_AMOUNT = re.compile(r"(?:[^\w\s#]{0,3}|[A-Z]{2,3}\W?|\w+:)\s?\d[\d\s.,'’]*(?:\s?[^\w\s]{1,2}|\s[^\d\s]{1,12}){0,2}")
_CLOCK = re.compile(r"\d:\d\d")


def reading(name: str, element: Element, samples: Sequence[Item]) -> tuple[str, dict[str, Any]]:
    """The keys of the SPEC beside its locator, and the name where the type tells a better one."""
    found, locale = [sample for sample in samples if isinstance(sample, Element)], element.document.language
    if element.tag in ("img", "picture") or (not element.text and image_url(element)):
        pictured = all(map(image_url, found))
        return "image" if name == "text" else name, {"get": "image"} | ({} if pictured else {"optional": True})
    for attribute in ("datetime", "content"):
        values = [sample.attribute(attribute) or "" for sample in found]
        if values and all(values) and (how := typed(name, values, "en" if attribute == "content" else locale)):
            return name, {"attr": attribute} | how
    if not element.text:
        for attribute in ("href", "content", "value", "aria-label", "title"):
            if element.attribute(attribute):
                whole = all(sample.attribute(attribute) is not None for sample in found)
                return "url" if attribute == "href" else name, {"attr": attribute} | (
                    {} if whole else {"optional": True}
                )
    texts = [sample.text if isinstance(sample, Element) else str(sample.value) for sample in samples]
    if any(map(_is_cut_short, found)) and all(sample.attribute("title") for sample in found):
        return name, {"attr": "title"}
    how = {} if any(map(_splits_a_number, found)) else typed(name, texts, locale)
    return {"date": "date", "datetime": "date", "url": "url"}.get(
        how.get("type", ""), name
    ) if name == "text" else name, how


def _is_cut_short(element: Element) -> bool:
    start = element.text.rstrip(".… ")
    return element.text.endswith(("...", "…")) and (element.attribute("title") or "").startswith(start)


def _splits_a_number(element: Element) -> bool:
    """`12<sup>99</sup>` reads as 1299."""
    pieces = [
        text for node in element.node.traverse(include_text=True) if node.is_text_node and (text := text_of(node))
    ]
    return any(one[-1].isdigit() and other[0].isdigit() for one, other in pairwise(pieces))


def typed(name: str, texts: Sequence[str], locale: str | None) -> dict[str, Any]:
    """`type`, with `optional` where some samples are blank or say something such as "Sold out"."""
    if texts and all(re.fullmatch(r"https?://\S+", text) for text in texts):
        return {"type": "url"}
    distinct = list(dict.fromkeys(text for text in texts if re.search(r"\d", text)))
    rest = [text for text in texts if not re.search(r"\d", text)]
    # Words in place of a number would be lost. Only a price is worth that, and only in a few items.
    worded = sum(bool(re.search(r"\w", text)) and text.lower() != "n/a" for text in rest)
    if not distinct or max(map(len, distinct)) > 60 or worded > (len(texts) / 4 if "price" in name else 0):
        return {}
    kind = _date_type(distinct, locale) or _number_type(name, distinct, locale)
    return {"type": kind} | ({"optional": True} if rest else {}) if kind else {}


def _date_type(texts: list[str], locale: str | None) -> str | None:
    if not all(re.search(r"\b(1[6-9]|20)\d\d(?!\d)", text) and len(re.findall(r"\d+", text)) > 1 for text in texts):
        return None
    timed = {bool(_CLOCK.search(text)) for text in texts}
    if len(timed) > 1 or any(len(re.findall(r"[^\W\d]{2,}", text)) > 4 for text in texts):
        return None
    kind = "datetime" if timed == {True} else "date"
    return kind if _all_read(texts, kind, locale) else None


def _number_type(name: str, texts: list[str], locale: str | None) -> str | None:
    priced = all(MONEY.search(text) and len(text) <= 30 for text in texts)
    if not priced and (_IDENTIFYING & set(name.split("_")) or any(map(_NOT_AN_AMOUNT.search, texts))):
        return None
    # `3 days ago` and `2 hours ago`, or `5 kg` and `300 g`, are not on one scale.
    units = {re.sub(r"[\d\s.,'+−-]|s\b", "", text) for text in texts}
    if not priced and (len(units) > 1 or "ago" in units.pop() or not all(map(_AMOUNT.fullmatch, texts))):
        return None
    is_a_day = not priced and not texts[0][-1].isdigit() and _all_read([f"{texts[0]} 2020"], "date", locale)
    if is_a_day or not _all_read(texts, "number", locale):
        return None
    # The next page may have the first price with cents.
    whole = not priced and not {"price", "rating"} & set(name.split("_")) and _all_read(texts, "int", locale)
    return "int" if whole and not any(re.search(r"[.,]\d\d?(?!\d)", text) for text in texts) else "number"


def _all_read(texts: list[str], kind: str, locale: str | None) -> bool:
    try:
        return all(convert(text, kind, locale=locale, timezone="UTC") is not None for text in texts)
    except Unreadable:
        return False

"""Takes apart a text that has more than one value, or a label before its value: `City: Brno · 3 rooms`."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from selectolax.lexbor import LexborNode

from pagemodel.model.locators import Selector
from pagemodel.page.document import Element, Item, text_of
from pagemodel.page.nodes import children
from pagemodel.selectors.likeness import kinds, meaningful
from pagemodel.selectors.matches import first_match
from pagemodel.selectors.spelling import is_identifier
from pagemodel.selectors.tree import HEADINGS, upwards
from pagemodel.suggest._field_names import MONEY, snake_case
from pagemodel.suggest._field_types import typed
from pagemodel.suggest.oddities import text_in

PHRASING = {"b", "i", "em", "strong", "mark", "br", "sup", "sub", "code", "wbr", "abbr", "u"}
LEAST_PROSE = 40  # characters, from which the elements in a text are only parts of it

_SEPARATORS = (" · ", " • ", " | ", " — ", " – ", " - ")
_LABEL = re.compile(r"([^\W\d][\w ]{0,24}): ")
_PUNCTUATION = r"[\s,;:·•|—–]"
_PUNCTUATED = re.compile(rf"^{_PUNCTUATION}|^- |{_PUNCTUATION}$")
_WITHIN_PUNCTUATION = rf"^(?:- )?{_PUNCTUATION}*(.*?){_PUNCTUATION}*$"
_RANGE = re.compile(r".*\d\S* [–-] (\S*|\w+ )\d.*")
_IN_BRACKETS = r"^\(([^()]*)\)$"
_MOST_PIECES = 6


class Piece(NamedTuple):
    """One value of a joined text."""

    label: str  # that the page gives it, if any
    keys: dict[str, Any]  # that read it
    texts: list[str]  # in each item


def pieces_of(items: Sequence[Element], selector: Selector) -> list[Piece]:
    """The pieces of what the selector reads in every item, or none if that is one value. Some may be constant."""
    found = [first_match(item, selector) for item in items]
    parts = [match for match in found if isinstance(match, Element)]
    if len(parts) < max(len(items), 2):
        return []
    if (beside := _beside_elements(items, parts)) is not None:
        return [inner for piece in beside for inner in _cut(piece) or [piece]]
    if any(node.tag in ("a", *HEADINGS) for node in upwards(parts[0].node, 1)):
        return []  # a title may have any sign in it
    return _cut(Piece("", {selector.kind: selector.text}, list(map(text_in, parts))))


def field_of(piece: Piece, name: str, language: str | None) -> tuple[str, dict[str, Any]]:
    """`name` is that of the whole text."""
    if all(map(MONEY.search, piece.texts)):
        name = "price"
    name = snake_case(piece.label) or name
    return name, piece.keys | typed(name, piece.texts, language)


def _own_texts(node: LexborNode) -> list[str]:
    texts = (text_of(child) for child in node.iter(include_text=True) if child.is_text_node)
    return list(filter(None, texts))


def _beside_elements(items: Sequence[Element], parts: list[Element]) -> list[Piece] | None:
    """The texts that stand between elements, where those are values, labels or line breaks."""
    texts = [_own_texts(part.node) for part in parts]
    count = len(texts[0])
    is_regular = 0 < count <= _MOST_PIECES and all(len(own) == count for own in texts)
    if not is_regular or not _are_divided(parts) or max(len(text) for own in texts for text in own) > 2 * LEAST_PROSE:
        return None
    pieces = []
    for place, column in enumerate(zip(*texts, strict=True), 1):
        selectors = (Selector("xpath", f"{path}text()[normalize-space()][{place}]") for path in _paths(parts[0], items))
        selector = next((one for one in selectors if _texts_by(one, items) == list(column)), None)
        if selector is None:
            return None
        pieces.append(Piece(_label_before(parts[0].node, column[0]), {"xpath": selector.text}, list(column)))
    return pieces


def _are_divided(parts: list[Element]) -> bool:
    """Whether the elements in them say something of their own, unlike a unit or a highlight."""
    inner = [children(part.node) for part in parts]
    if any(child.tag == "br" or text_of(child).endswith(":") for child in inner[0]):
        return True
    said = {tuple(text_of(child) for child in own if child.tag not in PHRASING and text_of(child)) for own in inner}
    leading = {text_of(own[0]) if own and not own[0].prev else "" for own in inner}
    return len(said) > 1 or (len(leading) > 1 and "" not in leading)


def _paths(part: Element, items: Sequence[Element]) -> Iterator[str]:
    """Starts of an XPath that may lead from an item to the part."""
    if part.node.mem_id == items[0].node.mem_id:
        yield "./"
        return
    for name in sorted(filter(is_identifier, meaningful(kinds(part.node)))):
        yield f".//*[contains(@class, '{name}')]/"
    yield f".//{part.tag}/"
    same_tag = [node.mem_id for node in items[0].node.traverse() if node.tag == part.tag]
    same_tag = [mem_id for mem_id in same_tag if mem_id != items[0].node.mem_id]
    if part.node.mem_id in same_tag:
        yield f"(.//{part.tag})[{same_tag.index(part.node.mem_id) + 1}]/"


def _texts_by(selector: Selector, items: Sequence[Element]) -> list[str | None]:
    found: list[Item | None] = [first_match(item, selector) for item in items]
    return [None if match is None else text_in(match) for match in found]


def _label_before(holder: LexborNode, text: str) -> str:
    before = ""
    for child in holder.iter(include_text=True):
        if child.is_text_node and text_of(child) == text:
            break
        before = text_of(child) or before
    return before.removesuffix(":") if before.endswith(":") else ""


def _cut(whole: Piece) -> list[Piece]:
    """At a separator that every text has equally often, and after a label that all have. Empty without either."""
    separator = next((sign for sign in _SEPARATORS if _divides(sign, whole.texts)), None)
    if separator is None:
        return _without_trimmings(whole)
    sign = separator.replace("|", r"\|")
    pieces = []
    for place, column in enumerate(zip(*(text.split(separator) for text in whole.texts), strict=True)):
        label = _shared_label(column)
        before = f"(?:.*?{sign}){{{place}}}" if place else ""
        pieces.append(_by_regex(whole, f"^{before}{label and f'{label}: '}(.*?)(?:{sign}|$)", label))
    return pieces


def _without_trimmings(whole: Piece) -> list[Piece]:
    if label := _shared_label(whole.texts):
        return [_by_regex(whole, f"^{label}: (.*)", label)]
    if all(re.search(_IN_BRACKETS, text) for text in whole.texts):
        return [_by_regex(whole, _IN_BRACKETS, whole.label)]
    if all(map(_PUNCTUATED.search, whole.texts)):
        return [_by_regex(whole, _WITHIN_PUNCTUATION, whole.label)]
    return []


def _divides(separator: str, texts: list[str]) -> bool:
    counts = {text.count(separator) for text in texts}
    is_range = separator in (" – ", " - ") and counts == {1} and all(map(_RANGE.fullmatch, texts))
    return len(counts) == 1 and 0 < counts.pop() < _MOST_PIECES and not is_range


def _shared_label(texts: Sequence[str]) -> str:
    labels = {found[1] if (found := _LABEL.match(text)) else "" for text in texts}
    return labels.pop() if len(labels) == 1 else ""


def _by_regex(whole: Piece, regex: str, label: str) -> Piece:
    texts = [found[1] if (found := re.search(regex, text)) else "" for text in whole.texts]
    return Piece(label, whole.keys | {"regex": regex}, texts)

"""Reads a list's count out of the words beside it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from pagemodel.content.pagers import in_pager
from pagemodel.crawl.lists._vicinity import is_apart
from pagemodel.page.document import BLOCKS, Document, Element
from pagemodel.page.nodes import words

_LONGEST_LINE = 120
_SEAM = "\x1f"  # between two text nodes: white space to a pattern, but no separator of thousands
_NOT_PROSE = ("a", "button", "label", "option", "input")
_COUNTER_NAMES = frozenset(("count", "total", "counter", "hits", "found"))

_NUMBER = r"(?<![\d.,/:$€£¥-])(\d{1,3}(?:[,. \u00a0\u202f'’]\d{3})+|\d+)(?![.,:/]?\d|\s*[%$€£¥])"
_PLAIN = r"(\d{1,3}(?:[,. \u00a0\u202f'’]\d{3})+|\d+)"
_OF = r"(?:(?:out\s+)?of|von|de|del|di|sur|van|av|af|ud\s+af|z|ze|из|із|з|από|din|dari|/|من|מתוך)"
_NOUNS = (
    r"(?:results?|items?|products?|entries|records?|rows?|matches|hits|articles?|posts?|jobs?|offers?|listings?|"
    r"ergebniss\w*|treffer|artikel|produkt\w*|einträge\w*|angebote?|résultats?|produits?|annonces?|offres?|"
    r"resultad\w+|productos?|produtos?|artículos?|risultat\w|prodott\w|resultat\w*|träffar|tulosta|találat|"
    r"výsledk\w+|polož\w+|záznam\w+|wynik\w*|rezultat\w*|sonuç|ürün|результат\w*|товар\w*|запис\w+|件|条|個|个|개|건)"
)
_FOUND = (
    r"(?:total|found|gefunden|insgesamt|trouvée?s?|encontrad\w+|trovat\w|gevonden|celkem|nalezeno|найдено|всего|共)"
)
_PAGE = r"(?:page|seite|página|pagina|stran\w+|stránka|stron\w|sida|side|sivu|sayfa|страница|сторінка)"

_RANGE = re.compile(rf"{_NUMBER}\s*(?:[-–—~〜]|\s[^\W\d]{{1,4}}\s)\s*{_PLAIN}")
_AFTER_RANGE = re.compile(rf"(\D{{1,30}}?){_PLAIN}(?![.,:]?\d)")
_BEFORE_RANGE = re.compile(rf"{_NUMBER}(\D{{1,30}})$")
_SO_FAR = re.compile(rf"(?i)({_PAGE}\s*)?(?<![\d.,]){_PLAIN}\s*(?:[^\W\d]+\s+)?{_OF}\s*(?:[^\W\d]+\s+){{0,2}}{_PLAIN}")
_COUNTED = re.compile(
    rf"(?i){_NUMBER}\s*(?:[^\W\d]+\s+)?(?:{_NOUNS}|{_FOUND})(?![a-z])|(?:{_FOUND}|{_NOUNS}\s*[:(])\s*:?\s*{_NUMBER}"
)
_ALONE = re.compile(rf"\W*{_NUMBER}(?:\s+[^\W\d]+){{1,3}}\W*")
_ABOUT_A_COUNT = re.compile(rf"(?i)(?<![a-z])(?:{_OF}|{_NOUNS}|{_FOUND})(?![a-z])")
_ESTIMATE = re.compile(
    r"(?i)(?:\b(?:about|around|approx\w*|roughly|nearly|almost|over|than|least|up\s+to|estimated|circa|ca|etwa|"
    r"ungefähr|rund|über|als|environ|(?:plus|près|más|mais|cerca|alrededor)\s+de|aprox\w*|unos|oltre|più\s+di|ongeveer|"
    r"dan|ruim|cirka|přibližně|asi|zhruba|přes|než|około|ponad|yaklaşık|примерно|около|более|понад)\b\.?:?|"
    r"[~≈>]|約|约|약)\s*$"
)
_OPEN_ENDED = re.compile(r"(?i)\s*(?:\+|k\b|or\s+more|件以上|以上)")
_NOT_THE_TOTAL = re.compile(
    r"(?i)\b(?:per|pro|par|por|na|на)\s+(?:page|seite|página|pagina|str\w+|стр\w+)|/\s*page|"
    r"\b(?:selected|cart|basket|new|added|left|sold|compare|saved|hidden|top|last|only|max\w*)\b"
)


class Line(NamedTuple):
    """A short line of text with digits in it."""

    text: str
    is_counter: bool  # whether its markup says that it holds a count


class Range(NamedTuple):
    """A count such as "21 to 30 of 45", which says where the page lies in the list."""

    first: int
    last: int
    total: int
    is_worded: bool  # as a count is, and as no date or price is


class SoFar(NamedTuple):
    """A count such as "24 of 96", which says how far the list has come."""

    reached: int
    total: int
    of_pages: bool


def lines_in(document: Document, block: LexborNode) -> Iterator[Line]:
    """The block's short lines with digits, without what links and controls say."""
    pieces: list[str] = []
    is_counter = False
    for node in _prose(document, block):
        if node is None:
            text = _SEAM.join(pieces)
            if len(text) <= _LONGEST_LINE and re.search(r"\d", text):
                yield Line(text, is_counter)
            pieces = []
            is_counter = False
        elif text := re.sub(r"[ \t\r\n]+", " ", node.text_content or "").strip():
            pieces.append(text)
            is_counter |= node.parent is not None and _is_counter(node.parent)


def _prose(document: Document, block: LexborNode) -> Iterator[LexborNode | None]:
    """The block's displayed text nodes, with None wherever a line ends."""
    stack: list[LexborNode | None] = [None, block]
    while stack:
        node = stack.pop()
        if node is None or node.tag in _NOT_PROSE:
            yield None
        elif node.is_text_node:
            yield node
        else:
            if node.tag in BLOCKS:
                yield None
                stack.append(None)
            if node.is_element_node and not is_apart(node) and Element(document, node).visible:
                stack += reversed(list(node.iter(include_text=True)))


def _is_counter(node: LexborNode) -> bool:
    return node.attrs.get("role") == "status" or not _COUNTER_NAMES.isdisjoint(words(node)) or in_pager(node)


def _exact(text: str, match: re.Match[str], group: int) -> int | None:
    """The number in that group, unless the words around it make it an estimate."""
    if _ESTIMATE.search(text[: match.start(group)]) or _OPEN_ENDED.match(text, match.end(group)):
        return None
    return _whole(match[group])


def _whole(digits: str) -> int:
    return int(re.sub(r"\D", "", digits))


def has_range(line: Line) -> bool:
    return _RANGE.search(line.text) is not None or _SO_FAR.search(line.text) is not None


def range_in(line: Line) -> Range | None:
    """The range in a line such as "21 to 30 of 45", in any language and order."""
    text = line.text
    if (span := _RANGE.search(text)) is None:
        return None
    if after := _AFTER_RANGE.match(text, span.end()):
        total = _exact(text, after, 2)
        between = after[1]
    elif before := _BEFORE_RANGE.search(text, 0, span.start()):
        total = _exact(text, before, 1)
        between = before[2]
    else:
        return None
    first = _whole(span[1])
    last = _whole(span[2])
    if total is None or not first <= last <= total:
        return None
    return Range(first, last, total, is_worded=_ABOUT_A_COUNT.search(between) is not None)


def so_far_in(line: Line) -> SoFar | None:
    """The two numbers in a line such as "You have seen 24 of 96", or "Page 2 of 5"."""
    match = _SO_FAR.search(line.text)
    if match is None or (total := _exact(line.text, match, 3)) is None or _NOT_THE_TOTAL.search(line.text):
        return None
    return SoFar(_whole(match[2]), total, of_pages=match[1] is not None)


def total_in(line: Line) -> int | None:
    """The number in a line such as "45 results", unless it counts something else."""
    text = line.text
    if _NOT_THE_TOTAL.search(text) or re.search(rf"(?i){_PAGE}", text):
        return None
    # A pager's current page may stand before its count.
    last_piece = text.rpartition(_SEAM)[2]
    if match := _COUNTED.search(text):
        return _exact(text, match, 1 if match[1] else 2)
    if line.is_counter and (match := _ALONE.fullmatch(text) or _ALONE.fullmatch(last_piece)):
        return _exact(match.string, match, 1)
    return None

"""Names a field after its label, its markup or its looks."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from itertools import count

from selectolax.lexbor import LexborNode

from pagemodel.page.document import Element, text_of
from pagemodel.page.nodes import children, classes, words, words_in
from pagemodel.selectors.looks import FORMER_WORDS, STRUCK_TAGS, label
from pagemodel.selectors.names import authored_part, is_meaningful
from pagemodel.selectors.tree import HEADINGS, closest, lineage

UNNAMED = "text"
_KNOWN = (
    *("price", "author", "brand", "company", "category", "title", "name", "date", "rating", "description", "sku"),
    *("stock", "summary", "excerpt", "location", "address", "salary", "score", "votes", "replies", "views"),
    *("comments", "reviews", "tag", "status", "phone", "email", "version", "badge", "subtitle"),
)
_EMPTY = frozenset(
    "a is js c o u el item items card product post entry list link text inner wrapper wrap container content value "  # noqa: SIM905
    "field cell col row box block body info meta details detail main small large btn button span label module "
    "muted bold lead dim light dark primary secondary mui root typography".split()
)
_RESERVED = ("input", "page", "run", "secret")  # the names of variables
_LINKED_KIND = re.compile(r"(?:^|/)(author|brand|category|company|location|user)/[^/]+/?$")
_BY_TAG = {"a": "title", "address": "address", "dt": "term", "dd": "description"}
MONEY = re.compile(r"(?:[$€£¥₹₽₩]|\b(?:USD|EUR|GBP|CHF))\s?\d|\d\s?(?:[$€£¥₹₽円元]|(?:Kč|zł|kr|Ft|USD|EUR|CZK|CHF)\b)")
_MOST_WORDS = 5
_LONGEST_PRICE = 29
_LONGEST_TITLE = 60


def snake_case(text: str) -> str:
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", text)
    plain = "".join(char for char in unicodedata.normalize("NFKD", text) if not unicodedata.combining(char))
    name = "_".join(re.findall(r"[a-z0-9]+", plain.lower().replace("ß", "ss"))[:_MOST_WORDS])
    if name[:1].isdigit():
        return f"field_{name}"
    return name


def unused(name: str, taken: Collection[str]) -> str:
    """The name, with a number if it is taken."""
    if name not in taken and name not in _RESERVED:
        return name
    numbered = (f"{name}_{n}" for n in count(2))
    return next(other for other in numbered if other not in taken)


def plural(name: str) -> str:
    if name.endswith("s"):
        return name
    return re.sub(r"(?<=[^aeiou])y$", "ie", name) + "s"


def name_for(scope: Element, element: Element) -> str:
    return next(filter(None, map(snake_case, _names(scope, element))), UNNAMED)


def _names(scope: Element, element: Element) -> Iterator[str]:
    """What it might be called, the most telling first. Some are blank."""
    node = element.node
    text = element.text
    # An ancestor that says nothing more is a name for the same value.
    near = [part for part in lineage(node, scope.node)[:3] if text_of(part) == text] or [node]
    if node.tag in ("img", "picture"):
        yield "image"
    yield _label_of(node, scope.node)
    yield _column_heading(node)
    for part in near:
        yield from (part.attrs.get(name) or "" for name in ("itemprop", "data-field", "data-label"))
    yield from (_known_word(part, text) for part in near)
    yield _by_looks(near, text)
    for part in near:
        yield from map(_telling_part, classes(part))
    yield _by_address(node)
    yield _by_tag(node, text)


def _label_of(node: LexborNode, item: LexborNode) -> str:
    # Where the item is a term, that is data and no label of its definition.
    if node.mem_id == item.mem_id or (node.tag == "dd" and item.tag == "dt"):
        return ""
    found = label(node) or ""
    return found if found in text_of(item) else ""  # what stands before the item is not about its parts


def _column_heading(node: LexborNode) -> str:
    cell = closest(node, "td")
    if cell is None or cell.parent is None or (table := closest(cell, "table")) is None:
        return ""
    headings = children(table.css_first("tr") or cell.parent)
    cells = [other.mem_id for other in children(cell.parent)]
    if len(headings) != len(cells) or any(heading.tag != "th" for heading in headings[1:]):
        return ""
    return text_of(headings[cells.index(cell.mem_id)])


def _known_word(node: LexborNode, text: str) -> str:
    """The usual name of a field that its classes mention."""
    # In `price-box__name` only the last part is about this element.
    said = words_in(" ".join(name.rpartition("__")[2] for name in classes(node))) or words(node)
    if not any(map(str.isdigit, text)):
        said.discard("price")
    known = next((word for word in _KNOWN if word in said), "")
    if known and (said & FORMER_WORDS or node.tag in STRUCK_TAGS):
        return f"old_{known}"
    return known


def _by_looks(near: list[LexborNode], text: str) -> str:
    tags = {part.tag for part in near}
    if near[0].tag == "time":
        return "date"
    if tags.intersection(HEADINGS):
        return "title"
    if len(text) > _LONGEST_PRICE or not MONEY.search(text):
        return ""
    return "old_price" if tags.intersection(STRUCK_TAGS) else "price"


def _telling_part(name: str) -> str:
    """The last words of a class that say more than any element's might."""
    name = authored_part(name)
    if not is_meaningful(name) or not re.fullmatch(r"[A-Za-z_-]+", name):
        return ""
    said = snake_case(name.partition("--")[0].rpartition("__")[2]).split("_")
    return "_".join([word for word in said if word not in _EMPTY][-2:])


def _by_address(node: LexborNode) -> str:
    found = _LINKED_KIND.search(node.attrs.get("href") or "")
    return found[1] if found else ""


def _by_tag(node: LexborNode, text: str) -> str:
    if node.tag in _BY_TAG:
        return _BY_TAG[node.tag]
    if len(text) > _LONGEST_TITLE:
        return "description"
    return ""

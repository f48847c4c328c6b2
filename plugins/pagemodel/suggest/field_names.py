"""Names a field after its label, its markup or its looks."""

import re
import unicodedata
from collections.abc import Collection, Iterator

from selectolax.lexbor import LexborNode

from pagemodel.page.document import Element, text_of
from pagemodel.page.nodes import ancestors, children, classes, words, words_in
from pagemodel.selectors.candidates import STATE, UTILITY, class_cost
from pagemodel.selectors.likeness import HEADINGS
from pagemodel.selectors.looks import label
from pagemodel.selectors.peers import lineage

_KNOWN = (
    *("price", "author", "brand", "company", "category", "title", "name", "date", "rating", "description", "sku"),
    *("stock", "summary", "excerpt", "location", "address", "salary", "score", "votes", "replies", "views"),
    *("comments", "reviews", "tag", "status", "phone", "email", "version", "badge"),
)
_EMPTY = frozenset(
    "a is js c o u el item items card product post entry list link text inner wrapper wrap container content value "  # noqa: SIM905
    "field cell col row box block body info meta details detail main small large btn button span label module "
    "muted bold lead dim light dark primary secondary".split()
)
_RESERVED = ("input", "page", "run", "secret")  # the names of variables
_BY_TAG = {"img": "image", "picture": "image", "address": "address", "dt": "term", "dd": "description"}
MONEY = re.compile(r"(?:[$€£¥₹₽₩]|\b(?:USD|EUR|GBP|CHF))\s?\d|\d\s?(?:[$€£¥₹₽円元]|(?:Kč|zł|kr|Ft|USD|EUR|CZK|CHF)\b)")


def snake_case(text: str) -> str:
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", text)
    plain = "".join(char for char in unicodedata.normalize("NFKD", text) if not unicodedata.combining(char))
    name = "_".join(re.findall(r"[a-z0-9]+", plain.lower().replace("ß", "ss"))[:5])
    return f"field_{name}" if name[:1].isdigit() else name


def unused(name: str, taken: Collection[str]) -> str:
    names = (name if n == 1 else f"{name}_{n}" for n in range(1, len(taken) + 3))
    return next(name for name in names if name not in taken and name not in _RESERVED)


def name_for(scope: Element, element: Element) -> str:
    return next(filter(None, map(snake_case, _names(scope, element))), "text")


def _names(scope: Element, element: Element) -> Iterator[str]:
    node, text = element.node, element.text
    if node.tag in ("img", "picture"):
        yield "image"
    # An ancestor that says nothing more is a name for the same value.
    near = [part for part in lineage(node, scope.node)[:3] if text_of(part) == text] or [node]
    if node.tag != "dd" or scope.node.tag != "dt":
        yield label(node) or "" if node.mem_id != scope.node.mem_id else ""
    yield _column_heading(node)
    for part in near:
        yield from (part.attrs.get(name) or "" for name in ("itemprop", "data-field", "data-label"))
    for part in near:
        # In `price-box__name` only the last part is about this element.
        said = words_in(" ".join(name.rpartition("__")[2] for name in classes(part))) or words(part)
        said = said if any(map(str.isdigit, text)) else said - {"price"}
        if known := next((word for word in _KNOWN if word in said), None):
            former = said & {"old", "was", "original", "compare", "rrp"} or part.tag in ("del", "s")
            yield f"old_{known}" if former else known
    if node.tag == "time":
        yield "date"
    if any(part.tag in HEADINGS for part in near):
        yield "title"
    if len(text) < 30 and MONEY.search(text):
        yield "old_price" if any(part.tag in ("del", "s") for part in near) else "price"
    for part in near:
        yield from map(_telling_part, classes(part))
    yield _BY_TAG.get(node.tag or "", "title" if node.tag == "a" else "description" if len(text) > 60 else "")


def _telling_part(name: str) -> str:
    if module := re.fullmatch(r"[A-Za-z]+_([a-z][A-Za-z]*)__[\w-]{5}", name):
        name = module[1]
    if class_cost(name) >= UTILITY or STATE.fullmatch(name) or not re.fullmatch(r"[A-Za-z_-]+", name):
        return ""
    said = snake_case(name.partition("--")[0].rpartition("__")[2]).split("_")
    return "_".join([word for word in said if word not in _EMPTY][-2:])


def _column_heading(node: LexborNode) -> str:
    cell = next((part for part in (node, *ancestors(node)) if part.tag == "td"), None)
    table = cell and next((part for part in ancestors(cell) if part.tag == "table"), None)
    if cell is None or cell.parent is None or table is None or (head := table.css_first("tr")) is None:
        return ""
    headings, cells = children(head), [other.mem_id for other in children(cell.parent)]
    if len(headings) != len(cells) or any(heading.tag != "th" for heading in headings[1:]):
        return ""
    return text_of(headings[cells.index(cell.mem_id)])

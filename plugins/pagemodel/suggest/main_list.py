"""Finds the lists of a page, and judges which of them the page is about."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, pairwise
from statistics import mean

from selectolax.lexbor import LexborNode

from pagemodel.content.asides import opens_an_aside
from pagemodel.page.document import UNREAD, Document, Element, text_of
from pagemodel.page.nodes import ancestors, words
from pagemodel.selectors.descriptions import spread
from pagemodel.selectors.frames import hosts
from pagemodel.selectors.likeness import HEADINGS, Likeness, kinds, meaningful, share
from pagemodel.selectors.peers import peers
from pagemodel.suggest.field_names import MONEY
from pagemodel.suggest.items import leads_somewhere

_NEVER_ITEMS = {"option", "optgroup", "br", "hr", "path", "g", "svg", "meta", "link", "input", "th", "col", "source"}
_RUNNING_TEXT = {"p", "span", "b", "i", "em", "strong", "code", "pre", "blockquote", *HEADINGS}
_CHROME_TAGS = {"nav", "footer", "aside", "header", "dialog", "select"}
_CHROME_ROLES = {"navigation", "contentinfo", "banner", "complementary", "menu", "menubar", "dialog", "tablist"}
_CHROME_WORDS = frozenset(
    "nav navbar navigation menu megamenu submenu footer sidebar breadcrumb breadcrumbs pagination pager filter "  # noqa: SIM905
    "filters facet facets cookie consent modal dropdown social share toolbar faq faqs accordion".split()
)
_SLIDER_WORDS = {"carousel", "slider", "swiper", "slick", "splide"}
_MENU = 0.25  # the weight of a list in something named like a menu
_CONTENDERS = 12
_MOST_KINDS = 12  # of children of one element


@dataclass
class Candidate:
    document: Document
    items: list[LexborNode]
    score: float


def ranked_lists(document: Document) -> list[Candidate]:
    """Of the page and its frames and shadow roots, the likeliest first."""
    found = [Candidate(document, _openers(document, items), _score(document, items)) for items in _lists(document)]
    _settle_nesting(found)
    for host in hosts(document).values():
        if host.visible:
            found += ranked_lists(document.inner[host.node.mem_id])
    return sorted((candidate for candidate in found if candidate.score > 0), key=lambda candidate: -candidate.score)


def _lists(document: Document) -> Iterator[list[LexborNode]]:
    root, likeness = document.root, Likeness.of(document)
    met: set[int] = set()
    stack = [root.node]
    while stack:
        inner = [node for node in likeness.children(stack.pop()) if node.tag not in (*_NEVER_ITEMS, "head")]
        inner = [node for node in inner if Element(document, node).visible or likeness.children(node)]
        stack += reversed(inner)
        fresh = (node for node in inner if node.mem_id not in met and Element(document, node).visible)
        for node in islice(fresh, _MOST_KINDS):
            if any(other.mem_id != node.mem_id and likeness.twins(node, other) for other in inner):
                items = peers(root, node)
                met.update(item.mem_id for item in items)
                if len(items) > 1 and (node.tag != "td" or _are_cells_items(items)):
                    yield items


def _openers(document: Document, items: list[LexborNode]) -> list[LexborNode]:
    """Where each follows a term, a heading or a title row of its own, the record begins there."""
    own, likeness = {item.mem_id for item in items}, Likeness.of(document)
    found: list[LexborNode] = []
    for item in items:
        before = item.prev
        while before is not None and not before.is_element_node:
            before = before.prev
        if before is not None and item.tag == "dd" and before.tag == "dd":
            continue
        if before is None or before.mem_id in own or before.tag not in ("dt", "tr", *HEADINGS) or not text_of(before):
            return items
        found.append(before)
    alike = all(likeness.twins(found[0], other) for other in spread(found))
    return peers(document.root, found[0]) if found and alike else items


def _are_cells_items(cells: list[LexborNode]) -> bool:
    return len({cell.parent.mem_id for cell in cells if cell.parent}) < len(cells)


def _texts(document: Document, item: LexborNode) -> list[str]:
    found = []
    for node in islice(item.traverse(include_text=True), 600):
        if node.is_text_node and (parent := node.parent) and parent.tag not in UNREAD:
            if (text := text_of(node)) and Element(document, parent).visible:
                found.append(text)
        elif inner := document.inner.get(node.mem_id):
            found += _texts(inner, inner.root.node)
    return found


def _score(document: Document, items: list[LexborNode]) -> float:
    shown = [item for item in items if Element(document, item).visible]
    sample = spread(shown, 12)
    if len(shown) < 2:
        return 0
    texts = [_texts(document, item) for item in sample]
    variety = len({" ".join(own) for own in texts if own}) / len(sample)
    worth = mean(_worth(item, own) for item, own in zip(sample, texts, strict=True))
    count = math.log2(len(shown)) * (0.35 if len(shown) == 2 else 1)
    placing = mean(_placing(item) for item in spread(sample, 3))
    if _is_mere_furniture(document, shown, placing):
        return 0
    likeness = Likeness.of(document)
    # The sections of a page share a class and nothing else.
    evenness = mean(share(likeness.parts(one), likeness.parts(other)) for one, other in pairwise(sample))
    return worth * variety * min(evenness + 0.2, 1) ** 2 * count * placing


def _is_mere_furniture(document: Document, items: list[LexborNode], placing: float) -> bool:
    """Paragraphs are no list, and a menu is one only on a page that has little else."""
    if items[0].tag == "p" and not meaningful(kinds(items[0])) and not all(item.css_first("a") for item in items):
        return True
    if placing > _MENU or items[0].tag == "tr" or Likeness.of(document).is_rich(items[0]):
        return False
    if "length" not in document.cache:
        document.cache["length"] = len(document.root.text)
    return bool(sum(len(text_of(item)) for item in items) < 0.6 * document.cache["length"])


def _worth(item: LexborNode, texts: list[str]) -> float:
    """How much it looks like a record: several values, a link of its own, a heading, a picture, a price."""
    text = " ".join(texts)
    linked = any(map(leads_somewhere, item.css("a[href]")[:5]))
    worth = math.sqrt(min(len(text), 200)) * math.sqrt(min(len(texts), 6))
    worth *= 1.5 if linked else 1.3 if item.tag == "tr" else 1
    worth *= 1.3 if item.css_first("h2, h3, h4, h5, [class*=title], [class*=name]") else 1
    worth *= 1.25 if item.css_first("img") else 1
    worth *= 1.5 if MONEY.search(text) else 1.2 if item.css_first("time") or re.search(r"\d", text) else 1
    return worth * (0.15 if item.tag in _RUNNING_TEXT and not (linked and len(text) < 200) else 1)


def _placing(item: LexborNode) -> float:
    """Menus, footers and recommendations are often longer than the list that the page is about."""
    line = [node for node in (item, *ancestors(item)) if node.tag not in ("body", "html")]
    main = next((n for n, node in enumerate(line) if node.tag == "main" or node.attrs.get("role") == "main"), None)
    line = line[:main]
    weight = 1.0 if main is None else 1.5
    if any(node.tag in _CHROME_TAGS or node.attrs.get("role") in _CHROME_ROLES for node in line):
        weight *= 0.1
    elif any(_CHROME_WORDS & words(node) and not _holds_the_page(node) for node in line):
        weight *= _MENU
    if any(opens_an_aside(node) or _SLIDER_WORDS & words(node) for node in line[1:] if not _holds_the_page(node)):
        weight *= 0.35
    return weight


def _holds_the_page(node: LexborNode) -> bool:
    """A layout such as `with-sidebar` is named after what lies beside its content."""
    return node.css_first("h1, main") is not None or bool(
        words(node) & {"with", "without", "has", "no", "empty", "layout"}
    )


def _settle_nesting(found: list[Candidate]) -> None:
    """Rows and sections that only hold a longer list are not the list, and neither are the tags or replies in items."""
    strongest = sorted(found, key=lambda candidate: -candidate.score)[:_CONTENDERS]
    for outer in strongest:
        own = {item.mem_id for item in outer.items}
        size = sum(len(text_of(item)) for item in outer.items)
        heirs = []
        for inner in strongest:
            held = [item for item in inner.items if any(node.mem_id in own for node in ancestors(item))]
            if len(held) < len(inner.items) / 2:
                continue
            length = sum(len(text_of(item)) for item in held)
            if length >= 0.8 * size and len(held) > 1.3 * len(own) and outer.items[0].tag not in ("li", "article"):
                heirs.append(inner.score)
            elif len(own) > 2 and outer.score > inner.score / 2:
                inner.score = min(inner.score, outer.score * 0.9)
        if heirs and max(heirs) > outer.score / 4:
            outer.score = min(outer.score, max(heirs) * 0.9)

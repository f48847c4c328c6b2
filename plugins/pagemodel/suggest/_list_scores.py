"""Scores a list by how likely it is what its page is about. A score is a product of weights."""

import math
import re
from itertools import islice, pairwise
from statistics import mean

from selectolax.lexbor import LexborNode

from pagemodel.content.asides import opens_an_aside
from pagemodel.page.document import UNREAD, Document, Element, text_of
from pagemodel.page.nodes import words
from pagemodel.selectors.likeness import Likeness, kinds, meaningful, share
from pagemodel.selectors.tree import HEADINGS, spread, upwards
from pagemodel.suggest._field_names import MONEY
from pagemodel.suggest._links import leads_somewhere

_RUNNING_TEXT = {"p", "span", "b", "i", "em", "strong", "code", "pre", "blockquote", *HEADINGS}
_CHROME_TAGS = {"nav", "footer", "aside", "header", "dialog", "select"}
_CHROME_ROLES = {"navigation", "contentinfo", "banner", "complementary", "menu", "menubar", "dialog", "tablist"}
_CHROME_WORDS = frozenset(
    "nav navbar navigation menu megamenu submenu footer sidebar breadcrumb breadcrumbs pagination pager filter "  # noqa: SIM905
    "filters facet facets cookie consent modal dropdown social share toolbar faq faqs accordion".split()
)
_SLIDER_WORDS = {"carousel", "slider", "swiper", "slick", "splide"}
_LAYOUT_WORDS = {"with", "without", "has", "no", "empty", "layout"}

_ITEMS_COMPARED = 12
_NODES_READ = 600  # of one item
_FULL_TEXT = 200  # characters, beyond which an item gains nothing
_FULL_VALUES = 6
_UNEVENNESS_ALLOWED = 0.2
_MOST_OF_THE_PAGE = 0.6

# By what an item has
_LINK = 1.5
_TABLE_ROW = 1.3
_HEADING = 1.3
_PICTURE = 1.25
_PRICE = 1.5
_NUMBER = 1.2
_PROSE = 0.15

# By where the list lies, and how long it is
_IN_MAIN = 1.5
_IN_AN_ASIDE = 0.35
_IN_A_MENU = 0.25  # something that is only named like one
_IN_CHROME = 0.1
_ONLY_A_PAIR = 0.35


def list_score(document: Document, items: list[LexborNode]) -> float:
    """0 for what is no list at all."""
    shown = [item for item in items if Element(document, item).visible]
    if len(shown) < 2:
        return 0
    sample = spread(shown, _ITEMS_COMPARED)
    placing = mean(map(_placing, spread(sample, 3)))
    if _are_paragraphs(shown) or (placing <= _IN_A_MENU and _is_mere_menu(document, shown)):
        return 0
    texts = [_texts(document, item) for item in sample]
    worth = mean(map(_worth, sample, texts))
    variety = len({" ".join(own) for own in texts if own}) / len(sample)
    return worth * variety * _evenness(document, sample) * _length(len(shown)) * placing


def is_in_a_menu(node: LexborNode) -> bool:
    """Whether it lies in a menu, a footer, a sidebar or the like."""
    return _placing(node) <= _IN_A_MENU


def _length(count: int) -> float:
    if count == 2:
        return _ONLY_A_PAIR
    return math.log2(count)


def _evenness(document: Document, items: list[LexborNode]) -> float:
    """How alike the items are built. The sections of a page share a class and nothing else."""
    parts = map(Likeness.of(document).parts, items)
    common = mean(share(one, other) for one, other in pairwise(parts))
    return min(common + _UNEVENNESS_ALLOWED, 1) ** 2


def _is_a_row(item: LexborNode) -> bool:
    return item.tag == "tr" or item.attrs.get("role") == "row"


def _are_paragraphs(items: list[LexborNode]) -> bool:
    return items[0].tag == "p" and not meaningful(kinds(items[0])) and not all(item.css_first("a") for item in items)


def _is_mere_menu(document: Document, items: list[LexborNode]) -> bool:
    """Whether they are plain entries on a page that has much else."""
    if _is_a_row(items[0]) or Likeness.of(document).is_rich(items[0]):
        return False
    if "length" not in document.cache:
        document.cache["length"] = len(document.root.text)
    page_length: int = document.cache["length"]
    return text_length(items) < _MOST_OF_THE_PAGE * page_length


def text_length(items: list[LexborNode]) -> int:
    return sum(len(text_of(item)) for item in items)


def _texts(document: Document, item: LexborNode) -> list[str]:
    """The pieces of text that it shows, in its components too."""
    found = []
    for node in islice(item.traverse(include_text=True), _NODES_READ):
        if node.is_text_node and (parent := node.parent) and parent.tag not in UNREAD:
            if (text := text_of(node)) and Element(document, parent).visible:
                found.append(text)
        elif inner := document.inner.get(node.mem_id):
            found += _texts(inner, inner.root.node)
    return found


def _worth(item: LexborNode, texts: list[str]) -> float:
    """How much it looks like a record: several values, a link of its own, a heading, a picture, a price."""
    text = " ".join(texts)
    is_linked = any(map(leads_somewhere, item.css("a[href]")[:5]))
    worth = math.sqrt(min(len(text), _FULL_TEXT)) * math.sqrt(min(len(texts), _FULL_VALUES))
    if is_linked:
        worth *= _LINK
    elif _is_a_row(item):
        worth *= _TABLE_ROW
    if item.css_first("h2, h3, h4, h5, [class*=title], [class*=name]"):
        worth *= _HEADING
    if item.css_first("img"):
        worth *= _PICTURE
    worth *= _weight_of_figures(item, text)
    if item.tag in _RUNNING_TEXT and not (is_linked and len(text) < _FULL_TEXT):
        worth *= _PROSE
    return worth


def _weight_of_figures(item: LexborNode, text: str) -> float:
    if MONEY.search(text):
        return _PRICE
    if item.css_first("time") or re.search(r"\d", text):
        return _NUMBER
    return 1


def _placing(item: LexborNode) -> float:
    """The weight of its place. Menus, footers and recommendations are often longer than the page's own list."""
    weight = 1.0
    line = []
    for node in upwards(item):
        if node.tag in ("body", "html"):
            break
        if node.tag == "main" or node.attrs.get("role") == "main":
            weight = _IN_MAIN
            break
        line.append(node)
    if any(map(_is_chrome, line)):
        weight *= _IN_CHROME
    elif any(map(_is_named_like_chrome, line)):
        weight *= _IN_A_MENU
    if any(map(_is_an_aside, line[1:])):
        weight *= _IN_AN_ASIDE
    return weight


def _is_chrome(node: LexborNode) -> bool:
    return node.tag in _CHROME_TAGS or node.attrs.get("role") in _CHROME_ROLES


def _is_named_like_chrome(node: LexborNode) -> bool:
    return bool(_CHROME_WORDS & words(node)) and not _holds_the_page(node)


def _is_an_aside(node: LexborNode) -> bool:
    return bool(opens_an_aside(node) or _SLIDER_WORDS & words(node)) and not _holds_the_page(node)


def _holds_the_page(node: LexborNode) -> bool:
    """A layout such as `with-sidebar` is named after what lies beside its content."""
    return node.css_first("h1, main") is not None or bool(words(node) & _LAYOUT_WORDS)

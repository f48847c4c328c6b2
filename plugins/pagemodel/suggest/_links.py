"""From items to the links that lead to their own pages."""

from collections import Counter

from selectolax.lexbor import LexborNode

from pagemodel.page.document import Element, text_of
from pagemodel.page.nodes import ancestors, words
from pagemodel.selectors.frames import behind, hosts
from pagemodel.selectors.likeness import kinds
from pagemodel.selectors.tree import HEADINGS, first_parts, upwards

_TITLE_WORDS = {"title", "name", "headline", "heading", "subject", "titleline"}
_SIDE_WORDS = {"author", "user", "username", "avatar", "tag", "category", "cart", "vote", "comments", "brand", "vendor"}
_MOST_LINKS = 20  # of one item
_SHORT_TEXT = 15

# What speaks for a link as its item's own, and against.
_TITLE_BONUS = 3
_TEXT_BONUS = 1
_LONG_TEXT_BONUS = 0.5
_MOST_REPEATS = 2  # each earns a point, as when the picture and the title lead to one page
_SIDE_PENALTY = 4
_SHARED_PENALTY = 3
_NESTING_PENALTY = 2


def leads_somewhere(node: LexborNode) -> bool:
    if node.tag != "a":
        return False
    href = (node.attrs.get("href") or "").strip()
    return href not in ("", "#") and not href.lower().startswith(("javascript:", "mailto:", "tel:"))


def is_side_link(link: LexborNode) -> bool:
    """Whether it leads to an author or a category, which two items may share."""
    return bool(_SIDE_WORDS & _words_around(link))


def main_links(found: list[Element]) -> list[Element]:
    """For each element the link that it is or lies in, else the one in it that is most its own."""
    offered = list(filter(None, map(_links, found)))
    if not offered:
        return []
    uses = Counter(href for links in offered for href in set(map(_href, links)))
    chosen = _of_one_kind([_most_own(links, uses) for links in offered], offered)
    return list({link.node.mem_id: link for link in chosen}.values())


def _links(element: Element) -> list[Element]:
    document = element.document
    if around := next(filter(leads_somewhere, upwards(element.node)), None):
        return [Element(document, around)]
    found = [Element(document, node) for node in element.node.css("a[href]")[:_MOST_LINKS] if leads_somewhere(node)]
    if found or not document.inner:
        return found
    inner = (hosts(document).get(node.mem_id) for node in element.node.traverse())
    return [link for host in filter(None, inner) for link in _links(behind(host))]


def _href(link: Element) -> str | None:
    return link.node.attrs.get("href")


def _most_own(links: list[Element], uses: Counter[str | None]) -> Element:
    """The best of one item's links. `uses` counts the items that lead to each address."""
    repeats = Counter(map(_href, links))

    def score(link: Element) -> float:
        href = _href(link)
        return _prominence(link.node) + min(repeats[href], _MOST_REPEATS) - _SHARED_PENALTY * (uses[href] > 1)

    return max(links, key=score)


def _of_one_kind(chosen: list[Element], offered: list[list[Element]]) -> list[Element]:
    """The same link of every item, so that one selector finds them."""
    [(usual, _)] = Counter(map(_kind, chosen)).most_common(1)
    return [
        next((other for other in (link, *links) if _kind(other) == usual), link)
        for link, links in zip(chosen, offered, strict=True)
    ]


def _kind(link: Element) -> tuple[object, ...]:
    return tuple((node.tag, kinds(node)) for node in upwards(link.node, 1))


def _words_around(link: LexborNode) -> set[str]:
    return {word for node in upwards(link, 1) for word in words(node)}


def _prominence(link: LexborNode) -> float:
    near = [*upwards(link, 2), *first_parts(link, 6)]
    is_title = any(node.tag in HEADINGS for node in near) or bool(_TITLE_WORDS & _words_around(link))
    text = text_of(link)
    nesting = sum(node.tag in ("ul", "ol") for node in ancestors(link))
    bonus = _TITLE_BONUS * is_title + _TEXT_BONUS * bool(text) + _LONG_TEXT_BONUS * (len(text) > _SHORT_TEXT)
    return bonus - _SIDE_PENALTY * is_side_link(link) - _NESTING_PENALTY * nesting

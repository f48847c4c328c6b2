"""Names a Next or Load more control in a way that holds on later pages."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from pagemodel.content.pagers import captions_of, loads_more, onwardness
from pagemodel.model.locators import Selector
from pagemodel.page.document import Element, elements_after, text_of
from pagemodel.page.http.page import link_target
from pagemodel.page.nodes import children, classes, words_in
from pagemodel.selectors import costs
from pagemodel.selectors.marks import marks, tag_of
from pagemodel.selectors.spelling import (
    css_selector,
    is_class,
    is_identifier,
    mentioning,
    saying,
    with_classes,
    with_value,
)
from pagemodel.selectors.tree import element_before, first_parts, lineage, upwards

CLEARLY_ONWARD = 2  # the least onwardness of a Next control

_CURRENT_WORDS = frozenset(("current", "active", "selected"))
_ONWARD_WORDS = frozenset(("next", "more", "older", "forward"))
_BACKWARD_WORDS = frozenset(("prev", "previous"))
_STEADY_VALUE = re.compile(r'[^\d"\\$\n]{1,40}')  # it holds no page number, and can stand in quotes
_POSITION = re.compile(r"\d ?(/|[^\W\d]{1,4} ) ?\d")  # in `Page 1 / 9` and `1-10 of 83`
_PAGE_NUMBER = re.compile(r"(?i)(?<![a-z])(page[ds]?|pg|pagina|seite|strana|index)[=/_-]?(\d{1,9})(?![\w-])")
_LONGEST_PAGER = 60  # characters, of one that shows no row of numbers
_LONGEST_CAPTION = 30
_ANCHOR_LEVELS = 5
_MOST_ANCHORS = 4


def turns_the_page(node: LexborNode) -> bool:
    return is_next(node) or loads_more(node) or links_to_second_page(node) or bool(after_current(node))


def is_next(node: LexborNode) -> bool:
    """Whether it says so, or is an arrow beside the list's position."""
    score = onwardness(node)
    if not 0 < score < CLEARLY_ONWARD:
        return score >= CLEARLY_ONWARD
    around = map(text_of, upwards(node, 3))
    return any(len(text) <= _LONGEST_PAGER and _POSITION.search(text) for text in around)


def links_to_second_page(node: LexborNode) -> bool:
    """Whether it is a first page's Next by its address, in whatever language or sign it says so."""
    caption = next(iter(captions_of(node)), "")
    if len(caption) > _LONGEST_CAPTION or any(map(str.isdigit, caption)):
        return False
    return page_number_in(node.attrs.get("href") or "") == 2


def page_number_in(url: str) -> int:
    """An address without one is that of a first page."""
    found = _PAGE_NUMBER.search(url)
    return int(found[2]) if found else 1


def after_current(node: LexborNode) -> str | None:
    """For the number that follows the current page's: CSS that finds it from there, whatever the page."""
    if not text_of(node).isdecimal():
        return None
    number = int(text_of(node))
    if css := _after_sibling(node, number):
        return css
    if node.parent is not None and node.parent.is_element_node:
        return _after_entry(node, node.parent, number)
    return None


def _after_sibling(link: LexborNode, number: int) -> str | None:
    """Where the numbers stand side by side."""
    before = _previous_number(link, number)
    if before is None:
        return None
    if mark := _current_mark(before):
        return f"{mark} + {link.tag}{_to_a_page(link, number)}"
    if before.tag != link.tag:
        return f"{before.tag} + {link.tag}{_to_a_page(link, number)}"
    return None


def _to_a_page(link: LexborNode, number: int) -> str:
    """CSS for a link to a numbered page. After the last number there may be another link, such as Show all."""
    if found := re.search(rf"(?<![\w-])([A-Za-z]+[=/]){number}\b", link.attrs.get("href") or ""):
        return f'[href*="{found[1]}"]'
    return ""


def _after_entry(link: LexborNode, entry: LexborNode, number: int) -> str | None:
    """Where each number has an entry of its own, such as an `li`."""
    before = _previous_number(entry, number)
    if before is None:
        return None
    onward = f"+ {entry.tag} {link.tag}"
    if mark := _current_mark(before):
        return f"{mark} {onward}"
    if (inner := children(before)) and (mark := _current_mark(inner[0])):
        return f"{before.tag}:has({mark}) {onward}"
    if before.css_first(link.tag or "a") is None:
        return f"{before.tag}:not(:has({link.tag})) {onward}"
    return None


def _previous_number(node: LexborNode, number: int) -> LexborNode | None:
    """The element before the node, if it shows the number before this one."""
    before = element_before(node)
    if before is None or re.sub(r"\D", "", text_of(before)) != str(number - 1):
        return None
    return before


def _current_mark(node: LexborNode) -> str | None:
    if node.attrs.get("aria-current") == "page":
        return with_value("aria-current", "page")
    for name in classes(node):
        if is_identifier(name) and words_in(name) & _CURRENT_WORDS:
            return with_classes(name)
    return None


def lasting(scope: Element, node: LexborNode) -> Iterator[Selector]:
    """Ways to name a pager's control by its meaning, which neither its place nor its neighbours change."""
    above = lineage(node, scope.node)[1 : _ANCHOR_LEVELS + 1]
    prefixes = _prefixes(above)
    own = list(_telling(node))
    if relative := after_current(node):
        yield from (css_selector(prefix + css) for css in (*own, relative) for prefix in (*prefixes, ""))
        return
    yield from (css_selector(prefix + css) for prefix in ("", *prefixes) for css in own)
    yield from _by_text(node)
    if above and not any(elements_after(node)):
        yield from (css_selector(prefix + _as_last(node, above[0])) for prefix in prefixes)


def _prefixes(above: list[LexborNode]) -> list[str]:
    """The best names of the ancestors, each ready to stand before a selector."""
    anchors = sorted((cost + level / 2, css) for level, node in enumerate(above) for css, cost in marks(node).items())
    prefixes = [f"{css} " for cost, css in anchors if cost < costs.PLAIN_TAG][:_MOST_ANCHORS]
    if any(node.tag == "nav" for node in above):
        prefixes.append("nav ")
    return prefixes


def _by_text(node: LexborNode) -> Iterator[Selector]:
    """By its caption, or by the longest part of it that holds no number and no remark: `Show` of `Show 20 more`."""
    text = text_of(node)
    steady = max(re.split(r"[\d']+|\(.*", text), key=len).strip(" (")
    if text and steady == text:
        yield saying(tag_of(node), text)
    elif len(steady) > 2:
        yield mentioning(tag_of(node), steady)


def _as_last(node: LexborNode, parent: LexborNode) -> str:
    if len(children(parent)) > 1:
        return f"{tag_of(node)}:last-child"
    return f"{parent.tag}:last-child > {tag_of(node)}"


def _telling(node: LexborNode) -> Iterator[str]:
    """CSS for what says that it leads on: in its own attributes, its parent's, or its icon's."""
    tag = tag_of(node)
    yield from _telling_attributes(node, tag)
    if node.parent is not None:
        yield from (f"{css} > {tag}" for css in _onward_marks(node.parent, _ONWARD_WORDS))
    if not text_of(node):
        for icon in first_parts(node, 4):
            yield from (f"{tag}:has({css})" for css in _onward_marks(icon, _ONWARD_WORDS | {"right"}))


def _telling_attributes(node: LexborNode, tag: str) -> Iterator[str]:
    relations = node.attrs.get("rel") or ""
    if relations == "next":
        yield f'{tag}[rel="next"]'
    elif "next" in relations.split():
        yield f'{tag}[rel~="next"]'
    for css in _onward_marks(node, _ONWARD_WORDS):
        yield tag + css if is_class(css) else css
    for name in ("aria-label", "title", "value"):
        value = node.attrs.get(name) or ""
        if _STEADY_VALUE.fullmatch(value):
            yield tag + with_value(name, value)


def _onward_marks(node: LexborNode, wanted: frozenset[str]) -> list[str]:
    stable = sorted((cost, css) for css, cost in marks(node).items() if cost < costs.PLAIN_TAG and "href" not in css)
    return [css for _, css in stable if words_in(css) & wanted and not words_in(css) & _BACKWARD_WORDS]


def same_control(one: Element, other: Element) -> bool:
    """Whether both do the same. A pager often stands both above and below its list."""
    if one.node.mem_id == other.node.mem_id:
        return True
    return one.tag == other.tag and one.text == other.text != "" and link_target(one) == link_target(other)

"""Names a Next or Load more control in a way that holds on later pages."""

import re
from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborNode

from pagemodel.model.locators import Selector
from pagemodel.page.document import Element, elements_after, text_of
from pagemodel.page.http.page import link_target
from pagemodel.page.nodes import ancestors, children, classes, words_in
from pagemodel.selectors.candidates import IDENTIFIER, marks, tag_mark
from pagemodel.selectors.peers import lineage

_CURRENT = ("current", "active", "selected")


def after_current(node: LexborNode) -> str | None:
    """For the number that follows the current page's: CSS that finds it from there, whatever the page."""
    if not text_of(node).isdecimal():
        return None
    for entry in (node, *islice(ancestors(node), 1)):
        before = entry.prev
        while before is not None and not before.is_element_node:
            before = before.prev
        if before is None or re.sub(r"\D", "", text_of(before)) != str(int(text_of(node)) - 1):
            continue
        below = "" if entry.mem_id == node.mem_id else f" {node.tag}"
        if mark := _current_mark(before):
            return f"{mark} + {entry.tag}{below}"
        if not below and before.tag != node.tag:
            return f"{before.tag} + {node.tag}"
        if below and (inner := children(before)) and (mark := _current_mark(inner[0])):
            return f"{before.tag}:has({mark}) + {entry.tag}{below}"
        if below and before.css_first(node.tag or "a") is None:
            return f"{before.tag}:not(:has({node.tag})) + {entry.tag}{below}"
    return None


def _current_mark(node: LexborNode) -> str | None:
    if node.attrs.get("aria-current") == "page":
        return '[aria-current="page"]'
    named = (name for name in classes(node) if IDENTIFIER.fullmatch(name) and words_in(name) & set(_CURRENT))
    return next((f".{name}" for name in named), None)


def lasting(scope: Element, node: LexborNode) -> Iterator[Selector]:
    """Ways to name a pager's control by its meaning, which neither its place nor its neighbours change."""
    near = lineage(node, scope.node)[1:6]
    anchors = sorted((cost + n / 2, text) for n, part in enumerate(near) for text, cost in marks(part).items())
    prefixes = [f"{text} " for cost, text in anchors if cost < 6][:4] + ["nav "] * any(n.tag == "nav" for n in near)
    text, tag, own = text_of(node), tag_mark(node)[0], list(_telling(node))
    if relative := after_current(node):
        yield from (Selector("css", prefix + css) for css in (*own, relative) for prefix in (*prefixes, ""))
        return
    yield from (Selector("css", prefix + css) for prefix in ("", *prefixes) for css in own)
    steady = max(re.split(r"[\d']+", text), key=len).strip(" (")
    if text and steady == text:
        yield Selector("link_text", text) if tag == "a" else Selector("xpath", f"//{tag}[normalize-space()='{text}']")
    elif len(steady) > 2:
        yield Selector("xpath", f"//{tag}[contains(normalize-space(), '{steady}')]")
    if not any(elements_after(node)) and near:
        last = f"{tag}:last-child" if len(children(near[0])) > 1 else f"{near[0].tag}:last-child > {tag}"
        yield from (Selector("css", prefix + last) for prefix in prefixes)


def _telling(node: LexborNode) -> Iterator[str]:
    tag = tag_mark(node)[0]
    if "next" in (node.attrs.get("rel") or "").split():
        yield f'{tag}[rel{"" if node.attrs.get("rel") == "next" else "~"}="next"]'
    yield from (f"{tag}{text}" if text[0] == "." else text for text in _onward_marks(node))
    for name in ("aria-label", "title", "value"):
        if re.fullmatch(r'[^\d"\\$\n]{1,40}', value := node.attrs.get(name) or ""):
            yield f'{tag}[{name}="{value}"]'
    if node.parent is not None:
        yield from (f"{text} > {tag}" for text in _onward_marks(node.parent))
    for part in islice(node.traverse(), 1, 4) if not text_of(node) else ():
        yield from (f"{tag}:has({text})" for text in (_onward_marks(part, "right") if part.is_element_node else ()))


def _onward_marks(node: LexborNode, *also: str) -> list[str]:
    found = sorted((cost, text) for text, cost in marks(node).items() if cost < 6 and "href" not in text)
    return [text for _, text in found if words_in(text) & {"next", "more", "older", "forward", *also}]


def same_control(one: Element, other: Element) -> bool:
    """A pager often stands both above and below its list."""
    if one.node.mem_id == other.node.mem_id:
        return True
    return one.tag == other.tag and one.text == other.text != "" and link_target(one) == link_target(other)

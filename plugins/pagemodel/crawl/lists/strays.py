"""A live pager or "more" control beside a list, which the model does not name."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from selectolax.lexbor import LexborNode

from pagemodel.content.pagers import CONTROLS, captions_of, in_pager, loads_more, onwardness
from pagemodel.crawl.lists.counts import Progress
from pagemodel.crawl.lists.shown import Shown
from pagemodel.crawl.lists.vicinity import blocks_beside, parts_of
from pagemodel.page.document import Document, Element, text_of
from pagemodel.page.http.page import link_target
from pagemodel.page.nodes import ancestors, children
from pagemodel.page.outlines import bare, members
from pagemodel.page.urls import absolute

PAGING_NAME = re.compile(r"(?i)\w*(page|paged|offset|start|from|skip|cursor|after|next|token)\w*|p|pg|seite|strana")
_NEXT_KEY = re.compile(r"next(page)?(url|uri|link|href)?|odatanextlink")
_NEXT_IN_HEADER = re.compile(r"""<([^>]+)>[^,]*\brel=["']?next\b""")
_SURELY_ONWARD = 2


class Stray(NamedTuple):
    caption: str
    url: str | None = None  # to open, if it is a plain link
    css: str | None = None  # to click otherwise


def find_stray(shown: Shown, progress: Progress) -> Stray | None:
    document = shown.document
    if document.data is not None:
        return _in_data(document)
    if document.kind == "xml":
        link = document.tree.css_first("link[rel=next][href]")
        return Stray("rel=next", absolute(link.attrs.get("href") or "", document.url)) if link else None
    for control in _controls_beside(shown):
        is_numbered = text_of(control.node) == str(progress.page + 1) and in_pager(control.node)
        if not (is_numbered or loads_more(control.node) or onwardness(control.node) >= _SURELY_ONWARD):
            continue
        caption = next(iter(captions_of(control.node)), control.tag)
        if (url := link_target(control)) is None or url == document.url:
            if document.owner is None:
                return Stray(caption, css=_path_to(control.node))
        elif is_next_page(document.url, url, progress):
            return Stray(caption, url=url)
    return None


def _controls_beside(shown: Shown) -> Iterator[Element]:
    for block in blocks_beside(shown):
        controls = {control.mem_id for control in block.css(CONTROLS)}
        if controls:
            elements = (Element(shown.document, part) for part in parts_of(block) if part.mem_id in controls)
            yield from (element for element in elements if element.visible and not element.disabled)


def _path_to(node: LexborNode) -> str:
    """Counted from the end, since a growing list adds elements before its control."""
    steps = []
    for part in (node, *ancestors(node)):
        if part.tag == "body" or part.parent is None:
            break
        later = [sibling.mem_id for sibling in reversed(children(part.parent)) if sibling.tag == part.tag]
        steps.append(f"{part.tag}:nth-last-of-type({later.index(part.mem_id) + 1})")
    return " > ".join(["body", *reversed(steps)])


def _in_data(document: Document) -> Stray | None:
    assert document.data is not None
    if link := _NEXT_IN_HEADER.search(document.headers.get("link", "")):
        return Stray("the Link header", absolute(link[1], document.url))
    for path, value in members(document.data.value):
        is_url = isinstance(value, str) and value.startswith(("http://", "https://", "/", "?"))
        if is_url and path and _NEXT_KEY.fullmatch(bare(path[-1])):
            url = absolute(value, document.url)
            if url and urlsplit(url).path == urlsplit(document.url).path:
                return Stray(f"$.{'.'.join(path)}", url)
    return None


def is_next_page(url: str, target: str, progress: Progress) -> bool:
    """Whether the target is this list at its next position, and not the next post, product or month."""
    here, there = urlsplit(url), urlsplit(target)
    if here.netloc != there.netloc:
        return False
    positions = {str(n) for met in (progress.page, *progress.so_far) for n in (met, met + 1)}
    if here.path != there.path:
        return _is_next_path(here.path, there.path, positions)
    query = dict(parse_qsl(here.query))
    changed = {name: value for name, value in parse_qsl(there.query) if query.get(name) != value}
    for name, value in changed.items():
        is_paging = PAGING_NAME.fullmatch(name) is not None
        if value in positions and (is_paging or name not in query):
            return True
        if is_paging and name != "p" and not value.isdecimal():
            return True  # a cursor
    return False


def _is_next_path(path: str, target: str, positions: set[str]) -> bool:
    def without_position(text: str) -> tuple[str, str | None]:
        match = re.search(r"(?i)[/_-]?(?:page|seite|strana|p)[/_-]?(\d+)(?:\.\w+)?/?$", text)
        stem = text[: match.start()] if match else re.sub(r"(/index)?\.\w+$", "", text)
        return stem.rstrip("/"), match and match[1]

    stem, _ = without_position(path)
    target_stem, position = without_position(target)
    if position is None and target.startswith(f"{stem}/"):
        target_stem, position = stem, target[len(stem) :].strip("/")
    return stem == target_stem and position in positions

"""A live pager or "more" control beside a list, which the model does not name."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from selectolax.lexbor import LexborNode

from pagemodel.content.pagers import CONTROLS, captions_of, in_pager, loads_more, onwardness
from pagemodel.crawl.lists._counts import Progress
from pagemodel.crawl.lists._shown import Shown
from pagemodel.crawl.lists._vicinity import blocks_beside, parts_of
from pagemodel.page.document import Document, Element, text_of
from pagemodel.page.headers import next_in_link
from pagemodel.page.http.page import link_target
from pagemodel.page.nodes import ancestors, children
from pagemodel.page.outlines import bare, members
from pagemodel.page.urls import absolute

PAGING_NAME = re.compile(r"(?i)\w*(page|paged|offset|start|from|skip|cursor|after|next|token)\w*|p|pg|seite|strana")
_NEXT_KEY = re.compile(r"next(page)?(url|uri|link|href)?|odatanextlink")
_SURELY_ONWARD = 2


class Stray(NamedTuple):
    """A way on from a list's page, which the model does not name."""

    caption: str
    url: str | None = None  # to open, if it is a plain link
    css: str | None = None  # to click otherwise


class _PagedPath(NamedTuple):
    """A URL's path, divided into the list and the position in it."""

    stem: str
    position: str | None


def find_stray(shown: Shown, progress: Progress) -> Stray | None:
    document = shown.document
    if document.data is not None:
        return _in_data(document)
    if document.kind == "xml":
        return _in_feed(document)
    for control in _controls_beside(shown):
        if not _leads_on(control.node, progress):
            continue
        caption = next(iter(captions_of(control.node)), control.tag)
        url = link_target(control)
        if url is None or url == document.url:
            if document.owner is None:
                return Stray(caption, css=_path_to(control.node))
        elif is_next_page(document.url, url, progress):
            return Stray(caption, url=url)
    return None


def _leads_on(control: LexborNode, progress: Progress) -> bool:
    is_numbered = text_of(control) == str(progress.page + 1) and in_pager(control)
    return is_numbered or loads_more(control) or onwardness(control) >= _SURELY_ONWARD


def _in_feed(document: Document) -> Stray | None:
    if link := document.tree.css_first("link[rel=next][href]"):
        return Stray("rel=next", absolute(link.attrs.get("href") or "", document.url))
    return None


def _controls_beside(shown: Shown) -> Iterator[Element]:
    for block in blocks_beside(shown):
        controls = {control.mem_id for control in block.css(CONTROLS)}
        if controls:
            elements = (Element(shown.document, part) for part in parts_of(block) if part.mem_id in controls)
            yield from (element for element in elements if element.visible and not element.disabled)


def _path_to(node: LexborNode) -> str:
    """A CSS selector for the node. It counts from the end, as a growing list adds elements before its control."""
    steps = []
    for part in (node, *ancestors(node)):
        if part.tag == "body" or part.parent is None:
            break
        later = [sibling.mem_id for sibling in reversed(children(part.parent)) if sibling.tag == part.tag]
        steps.append(f"{part.tag}:nth-last-of-type({later.index(part.mem_id) + 1})")
    return " > ".join(["body", *reversed(steps)])


def _in_data(document: Document) -> Stray | None:
    assert document.data is not None
    if link := next_in_link(document.headers.get("link", "")):
        return Stray("the Link header", absolute(link, document.url))
    for path, value in members(document.data.value):
        is_url = isinstance(value, str) and value.startswith(("http://", "https://", "/", "?"))
        if is_url and path and _NEXT_KEY.fullmatch(bare(path[-1])):
            url = absolute(value, document.url)
            if url and urlsplit(url).path == urlsplit(document.url).path:
                return Stray(f"$.{'.'.join(path)}", url)
    return None


def is_next_page(url: str, target: str, progress: Progress) -> bool:
    """Whether the target is this list at its next position, and not the next post, product or month."""
    here = urlsplit(url)
    there = urlsplit(target)
    if here.netloc != there.netloc:
        return False
    positions = {str(n) for met in (progress.page, *progress.so_far) for n in (met, met + 1)}
    if here.path != there.path:
        return _is_next_path(here.path, there.path, positions)
    return _is_next_query(here.query, there.query, positions)


def _is_next_query(query: str, target: str, positions: set[str]) -> bool:
    before = dict(parse_qsl(query))
    changed = {name: value for name, value in parse_qsl(target) if before.get(name) != value}
    for name, value in changed.items():
        is_paging = PAGING_NAME.fullmatch(name) is not None
        if value in positions and (is_paging or name not in before):
            return True
        if is_paging and name != "p" and not value.isdecimal():
            return True  # a cursor
    return False


def _is_next_path(path: str, target: str, positions: set[str]) -> bool:
    stem = _divided(path).stem
    there = _divided(target)
    if there.position is None and target.startswith(f"{stem}/"):
        return target.removeprefix(stem).strip("/") in positions
    return there.stem == stem and there.position in positions


def _divided(path: str) -> _PagedPath:
    if match := re.search(r"(?i)[/_-]?(?:page|seite|strana|p)[/_-]?(?P<position>\d+)(?:\.\w+)?/?$", path):
        return _PagedPath(stem=path[: match.start()].rstrip("/"), position=match["position"])
    return _PagedPath(stem=re.sub(r"(/index)?\.\w+$", "", path).rstrip("/"), position=None)

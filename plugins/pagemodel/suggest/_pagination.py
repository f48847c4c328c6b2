"""Finds the control with which a list goes on."""

import re
from typing import Any, Literal, NamedTuple
from urllib.parse import urlsplit

from pagemodel.content.pagers import CONTROLS, loads_more, onwardness
from pagemodel.page.document import Document, Element
from pagemodel.page.http.page import link_target
from pagemodel.page.nodes import ancestors
from pagemodel.selectors.matches import elements
from pagemodel.selectors.spelling import css_selector
from pagemodel.selectors.tree import element_ids, ids, upwards
from pagemodel.suggest._links import leads_somewhere
from pagemodel.suggest._pagers import CLEARLY_ONWARD, after_current
from pagemodel.suggest.clicks import alone, written

Pagination = dict[str, Any]  # the keys of a `paginate`

_LOAD_MORE_SCORE = 3.0
_NEXT_NUMBER_SCORE = 1
_FURTHEST_LOAD_MORE = 5  # levels above the list


class _Offer(NamedTuple):
    """A control that may lead on."""

    control: Element
    key: Literal["next", "more"]
    score: float


def pagination_of(document: Document, items: list[Element]) -> Pagination | None:
    own = element_ids(items)
    levels = {node.mem_id: level for level, node in enumerate(ancestors(items[-1].node))}
    offers = []
    for control in elements(items[0].document.root, css_selector(CONTROLS)):
        is_usable = control.visible and not own & ids(upwards(control.node))
        if is_usable and (offer := _offer(control, _distance(control, levels))):
            offers.append(offer)
    if offers:
        best = max(offers, key=lambda offer: offer.score)
        return {best.key: written(alone(document, best.control))}
    if document.tree.css_first('link[rel="next"][href]'):
        return {"next": 'link[rel="next"]'}
    return None


def _distance(control: Element, levels: dict[int, int]) -> int:
    """How far above the list the nearest element lies that holds the control too."""
    return next((levels[above.mem_id] for above in ancestors(control.node) if above.mem_id in levels), 0)


def _offer(control: Element, distance: int) -> _Offer | None:
    node = control.node
    if loads_more(node) and distance <= _FURTHEST_LOAD_MORE and _stays_in_the_list(control):
        return _Offer(control, "more", _LOAD_MORE_SCORE - distance / 2)
    if (score := onwardness(node)) >= CLEARLY_ONWARD:
        return _Offer(control, "next", score - distance / 4)
    if after_current(node):
        return _Offer(control, "next", _NEXT_NUMBER_SCORE - distance / 4)
    return None


def _stays_in_the_list(control: Element) -> bool:
    """A link that says "See more" mostly leads to another part of the site."""
    if not leads_somewhere(control.node) or not (target := link_target(control)):
        return True
    here = urlsplit(control.document.url).path.rstrip("/")
    there = urlsplit(target).path.rstrip("/")
    return re.sub(r"/(page/)?\d+$", "", there) == here

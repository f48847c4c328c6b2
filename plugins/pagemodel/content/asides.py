"""The parts of a page that are about other things than the page itself."""

import re
from itertools import islice

from selectolax.lexbor import LexborNode

from pagemodel.page.document import text_of
from pagemodel.page.nodes import classes, is_read, words_in

ASIDE = {"related", "recommended", "recommendations", "similar", "sponsored", "promoted", "upsell", "ad", "advert"}
_ASIDE_HEADING = re.compile(r"(?i)\b(also (like|bought|viewed)|related|similar|recommended|recently viewed)\b")
_HEADINGS = ("h2", "h3", "h4", "h5", "h6")


def opens_an_aside(node: LexborNode) -> bool:
    if node.tag in ("html", "body", "main"):
        return False
    return _has_heading_of_an_aside(node) or any(map(_names_an_aside, classes(node)))


def _has_heading_of_an_aside(node: LexborNode) -> bool:
    first = next((child for child in node.iter() if child.is_element_node), None)
    if first is None:
        return False
    while first.tag not in _HEADINGS and len(inner := list(islice(filter(is_read, first.iter()), 2))) == 1:
        [first] = inner
    return first.tag in _HEADINGS and bool(_ASIDE_HEADING.search(text_of(first)))


def _names_an_aside(class_name: str) -> bool:
    """A state such as `has-related` describes something other than the element."""
    return bool(ASIDE & words_in(class_name)) and not class_name.startswith(("has-", "with-", "no-"))

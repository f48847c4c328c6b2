"""The parts of a page that are about other things than the page itself."""

import re

from selectolax.lexbor import LexborNode

from pagemodel.page.document import text_of
from pagemodel.page.nodes import children, classes, words_in

ASIDE = {"related", "recommended", "recommendations", "similar", "sponsored", "promoted", "upsell", "ad", "advert"}
_ASIDE_HEADING = re.compile(r"(?i)\b(also (like|bought|viewed)|related|similar|recommended|recently viewed)\b")
_HEADINGS = ("h2", "h3", "h4", "h5", "h6")


def opens_an_aside(node: LexborNode) -> bool:
    if node.tag in ("html", "body", "main"):
        return False
    first = next((child for child in node.iter() if child.is_element_node), None)
    while first is not None and first.tag not in _HEADINGS and len(inner := children(first)) == 1:
        first = inner[0]
    headed = first is not None and first.tag in _HEADINGS and _ASIDE_HEADING.search(text_of(first))
    # A utility framework or a state such as `has-related` describes something else than the element.
    named = any(ASIDE & words_in(name) and not name.startswith(("has-", "with-", "no-")) for name in classes(node))
    return bool(headed or named)

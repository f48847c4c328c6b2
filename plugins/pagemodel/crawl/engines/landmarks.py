"""Tells whether a page is as it was."""

import re
from dataclasses import dataclass
from functools import cached_property

from pagemodel.crawl.branches.branch import Place, digest
from pagemodel.crawl.branches.identity import list_around
from pagemodel.page.interface import View

# Frameworks number their ids anew each time they draw a component, and leave an attribute empty that they had set.
_INCIDENTAL = re.compile(r' (?:(?:id|for|aria-(?:labelledby|describedby|controls|owns))="[^"]*"|(?:class|style)="")')


@dataclass(eq=False)
class Landmark:
    """A page that a tab has shown, and may go back to."""

    view: View
    bookmark: object = None  # what the page needs to go on from there

    @cached_property
    def _markup(self) -> str:
        body = self.view.document.tree.css_first("body")
        return (body and body.html) or ""

    def is_shown_by(self, view: View) -> bool:
        """Whether a view has the same URL, markup, cookies and storage, and shows as many of its elements."""
        if view is self.view:
            return True
        if _outline(view) != _outline(self.view):
            return False
        markup = Landmark(view)._markup
        return markup == self._markup or _INCIDENTAL.sub("", markup) == _INCIDENTAL.sub("", self._markup)


def _outline(view: View) -> tuple[object, ...]:
    document = view.document
    return view.url, len(document.handles) - len(document.hidden or ()), view.state.digest


def rows_in(view: View, item: Place) -> str | None:
    """A digest of what the list of that item says, or the page if its items all say the same. None if it is empty.

    Two loads of a page agree in this, though their tokens and cookies differ.
    """
    document = view.document
    if rows := list_around(document, item):
        texts = [mark.text for mark in rows.marks.plain]
        if not texts:
            return None
        if len(set(texts)) > 1:
            return digest(texts)
    return digest(document.root.text)

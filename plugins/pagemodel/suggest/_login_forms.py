"""Tells a page that asks for a login from one that only offers it."""

import re
from urllib.parse import urlsplit

from pagemodel.page.document import Document, Element
from pagemodel.page.locators import by_css
from pagemodel.selectors.tree import ids, lies_under
from pagemodel.suggest._list_scores import is_in_a_menu
from pagemodel.suggest._main_list import Candidate

_LOGIN_PATH = re.compile(r"(?i)\b(log-?[io]n|sign[-_]?in|sso|auth(orize)?)\b")
_FEWEST_ITEMS = 5  # of a list that is more than a login page's praise of its product


def login_field(document: Document) -> Element | None:
    """A login form's field, preferably one amid the content. A login in two steps asks for no password at first."""
    wanted = "input[type=password i]"
    if _LOGIN_PATH.search(urlsplit(document.url).path):
        wanted += ", input[type=email i], input[autocomplete~=username], input[name*=user i]"
    fields = (field for field in by_css(document, wanted) if field.visible)
    return min(fields, key=lambda field: is_in_a_menu(field.node), default=None)


def is_beside(field: Element, candidate: Candidate) -> bool:
    """Whether it is a list in its own right, and no part or ornament of the login form."""
    items = candidate.items
    if lies_under(field.node, ids(items)) or is_in_a_menu(items[0]):
        return False
    return is_in_a_menu(field.node) or len(items) >= _FEWEST_ITEMS

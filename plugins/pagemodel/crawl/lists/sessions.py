"""Lists whose search the site may keep in its session, so that branches with one cookie get each other's pages."""

import re
from urllib.parse import parse_qsl, unquote_plus, urlsplit

from pagemodel.crawl.branches.cursor import Cursor
from pagemodel.crawl.lists.strays import PAGING_NAME
from pagemodel.model import steps
from pagemodel.model.templates import references
from pagemodel.page.urls import absolute

_ABOUT_THE_VIEW = re.compile(r"(?i)utm_\w+|ref|sort\w*|order\w*|dir|\w*size|limit|per_?page|view|lang|locale")


def _search_in(url: str) -> set[str]:
    """The values of its query that could say which list it is."""
    pairs = parse_qsl(urlsplit(url).query)
    return {value for name, value in pairs if not (PAGING_NAME.fullmatch(name) or _ABOUT_THE_VIEW.fullmatch(name))}


def numbered_pages_may_be_kept_in_session(step: steps.Paginate, cursor: Cursor) -> bool:
    if step.url is None or set(references(step.url)) != {"page"} or cursor.branch.url is None:
        return False
    url = absolute(step.url.replace("${page}", "2"), cursor.branch.url)
    return url is not None and may_be_kept_in_session(cursor, url, forks=len(cursor.branch.order) - 1)


def may_be_kept_in_session(cursor: Cursor, next_url: str, *, forks: int) -> bool:
    """Whether a page's URL leaves out what made this list differ from those of other branches.

    `forks` counts the array commands on the way to the list.
    """
    first_page, route = cursor.branch, cursor.branch.route
    shares_cookies = (forks > 0 and bool(first_page.state.cookies)) or bool(cursor.context.model.setup)
    if route is None or first_page.url is None or not shares_cookies:
        return False
    search = {move.argument for move in route.moves if move.argument and move.node != cursor.node.id}
    for url in (first_page.url, *([route.url] if route.url and not route.moves else [])):
        folder_or_file = re.sub(r"(?i)(index)?\.\w+$", "", urlsplit(url).path.rstrip("/").rpartition("/")[2])
        search |= _search_in(url) | {unquote_plus(folder_or_file)}
    spelled = unquote_plus(next_url).casefold()
    names_its_own = any(value not in search for value in _search_in(next_url))
    has_cursor = any(len(value) > 8 for _, value in parse_qsl(urlsplit(next_url).query))
    return any(value.casefold() not in spelled for value in search) and not (names_its_own or has_cursor)

"""Lists whose search the site may keep in its session, so that branches with one cookie get each other's pages."""

import json
import re
from urllib.parse import parse_qsl, unquote_plus, urlsplit

from pagemodel.crawl.branches.branch import Route
from pagemodel.crawl.branches.cursor import Cursor
from pagemodel.crawl.lists._strays import PAGING_NAME
from pagemodel.model import steps
from pagemodel.model.templates import as_text, references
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
    branch = cursor.branch
    route = branch.route
    shares_cookies = (forks > 0 and bool(branch.state.cookies)) or bool(cursor.context.model.setup)
    if route is None or branch.url is None or not shares_cookies:
        return False
    search = _search_of(branch.url, route, cursor.node.id)
    if route.request:
        if not (cursor.view and cursor.view.state.cookies):
            return False  # a token holds no search
        if is_posted(route, cursor):
            search |= set(map(as_text, json.loads(route.request.values).values()))
    return _leaves_out(next_url, search)


def is_posted(route: Route, cursor: Cursor) -> bool:
    """Whether it starts with a request of the model's other than a GET."""
    if route.request is None or route.request.next_url:
        return False
    keys = cursor.context.program.nodes[route.request.node].step.sent_request
    return keys is not None and keys.verb != "GET"


def _search_of(first_url: str, route: Route, list_node: int) -> set[str]:
    """The values that may have made this list: what was typed or chosen on the way, and what its URL says."""
    search = {move.argument for move in route.moves if move.argument and move.node != list_node}
    search |= _values_in(first_url)
    if route.url and not route.moves:
        search |= _values_in(route.url)
    return search


def _values_in(url: str) -> set[str]:
    last_part = urlsplit(url).path.rstrip("/").rpartition("/")[2]
    folder_or_file = re.sub(r"(?i)(index)?\.\w+$", "", last_part)
    return _search_in(url) | {unquote_plus(folder_or_file)}


def _leaves_out(url: str, search: set[str]) -> bool:
    """Whether the URL lacks a part of the search, and has nothing else that could stand for it."""
    names_its_own = not _search_in(url) <= search
    has_cursor = any(len(value) > 8 for _, value in parse_qsl(urlsplit(url).query))
    if names_its_own or has_cursor:
        return False
    spelled = unquote_plus(url).casefold()
    return any(value.casefold() not in spelled for value in search)

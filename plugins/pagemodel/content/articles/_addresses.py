"""The one address of a story that is served under several."""

import re
from collections.abc import Iterator
from urllib.parse import SplitResult, unquote, urlsplit

from pagemodel.page.document import Document
from pagemodel.page.urls import absolute, is_web, site_of, without_anchor

_TRACKING = re.compile(
    r"(?:(?:utm|itm|mtm|pk|at|ns|hsa|mc|oly|vero|wt|guce|_hs|__twitter)[_.]\w+|_hs\w+|_ga|_gl|(?:fb|g|d|ms|tw|tt|y)clid"
    r"|[gw]braid|gclsrc|gad_source|srsltid|igshid|mkt_tok|(?:cmp|oc|nc|sm|ic|int|s_c)id|intcmp|cmp|xtor|ito|ftag|mbid"
    r"|smtyp|ref_src|ref_url|referrer|guccounter|phpsessid|jsessionid|amp_js_v|amp_gsa|usqp)(?:=|$)"
    # These also name things, so they go only with a value that names a channel.
    r"|(?:ref|src|source|from|via|share)=(?:rss|feed|atom|home|homepage|front|frontpage|newsletter|e?mail|twitter"
    r"|facebook|social|sidebar|related)$"
    r"|_?amp(?:=(?:1|true)?)?$|(?:output(?:type)?|format|view)=amp$",
    re.IGNORECASE,
)
_AMP_CACHE = re.compile(
    r"https://(?:[\w-]+\.cdn\.ampproject\.org/[cv]|www\.google\.[a-z.]+/amp)/(?P<secure>s/)?(?P<address>.+)"
)
_AMP_PATH = re.compile(r"(?<=[^/])/amp(?:\.html)?(?=/?$)|^/amp(?=/.)|\.amp(?=(?:\.html?)?$)|;jsessionid=[^/]*")
_ARCHIVE = re.compile(r"/(?:(?:19|20)\d\d(?:/\d\d?){0,2}|page/\d+)$")
_FILE_NAME = re.compile(r"(?:/(?:index|default))?\.(?:s?html?|php|aspx?|jsp|cfm)$")
_WORD_OR_NUMBER = re.compile(r"[^\W_]+")
_VIEWS = ("/print", "/amp", "/mobile", "/full", "/all", "/comments")
_WORD = re.compile(r"[^\W\d_]+")


def story_url(url: str) -> str:
    """The URL without tracking parameters, AMP forms and its anchor. The rest keeps its spelling and order."""
    if cached := _AMP_CACHE.match(url):
        scheme = "https" if cached["secure"] else "http"
        url = f"{scheme}://{cached['address']}"
    if not is_web(url):
        return url
    page, mark, route = without_anchor(url).partition("#")
    page, _, query = page.partition("?")
    scheme, _, rest = page.partition("://")
    host, _, path = rest.partition("/")
    if host.startswith("amp.") and site_of(url) != host:
        host = host.removeprefix("amp.")
    query = "&".join(pair for pair in query.split("&") if pair and not _TRACKING.match(pair))
    path = _AMP_PATH.sub("", f"/{path}")
    if query:
        path += f"?{query}"
    return f"{scheme}://{host}{path}{mark}{route}"


def address_of_story(document: Document, title: str | None) -> str | None:
    """The address that the page declares, where that is credible, else its own. A saved file has none of its own."""
    declared = _declared_addresses(document)
    if not is_web(document.url):
        return next(declared, None)
    own = story_url(document.url)
    return next((address for address in declared if _credible(address, own, title or "")), own)


def _declared_addresses(document: Document) -> Iterator[str]:
    for selector in ("link[rel~=canonical i][href]", "meta[property='og:url'][content]"):
        for node in document.tree.css(selector):
            given = (node.attrs.get("href") or node.attrs.get("content") or "").strip()
            if given and (url := absolute(given, document.base)) and is_web(url):
                yield story_url(url)


def _credible(declared: str, own: str, title: str) -> bool:
    """A wrong yes merges different stories and so loses some, while a wrong no only repeats one."""
    if declared == own:
        return True
    theirs = urlsplit(declared)
    ours = urlsplit(own)
    if site_of(declared) != site_of(own) or (ours.fragment and not theirs.fragment):
        return False
    path = _bare_path(theirs)
    own_path = _bare_path(ours)
    if path == own_path:
        return _query_keeps_the_story(theirs.query, ours.query, path, title)
    if not theirs.query and own_path.startswith(f"{path}/"):
        return _parent_is_the_story(path, own_path.removeprefix(path), title)
    return _echoes(path, title) or _is_the_story_elsewhere(theirs, ours, title)


def _query_keeps_the_story(query: str, own_query: str, path: str, title: str) -> bool:
    """Whether an address that differs only in its query has lost nothing that names the story."""
    kept = set(query.split("&"))
    had = set(own_query.split("&"))
    if had <= kept or not own_query:
        return True
    lost_numbers = any(re.search(r"\d", pair) for pair in had - kept)
    if query:
        return kept <= had and (not lost_numbers or bool(re.search(r"\d", query)))
    lost_an_id = lost_numbers or "id=" in own_query
    return _names_a_story(path, title) or (path.count("/") > 1 and not lost_an_id)


def _parent_is_the_story(path: str, ending: str, title: str) -> bool:
    """Whether a path above the page's own is the story, and not its section."""
    ends_in_an_id = bool(re.search(r"\d{5}[^/]*$", path))
    return ends_in_an_id or _echoes(path, title) or (ending in _VIEWS and bool(path))


def _is_the_story_elsewhere(theirs: SplitResult, ours: SplitResult, title: str) -> bool:
    """One story in two sections, or under a short link; not a template that names one story on every page."""
    path = _bare_path(theirs)
    if not theirs.query and not _names_a_story(path, title):
        return False
    slug = _slug(path)
    own_slug = _slug(_bare_path(ours))
    numbers = set(re.findall(r"\d+", slug + theirs.query))
    own_numbers = set(re.findall(r"\d+", own_slug + ours.query))
    is_short_link = len(_WORD.findall(own_slug)) < 2 and not numbers
    return slug == own_slug or bool(numbers & own_numbers) or is_short_link


def _slug(path: str) -> str:
    return path.rpartition("/")[2]


def _bare_path(url: SplitResult) -> str:
    return _FILE_NAME.sub("", unquote(url.path).lower()).rstrip("/")


def _names_a_story(path: str, title: str) -> bool:
    slug = _slug(path)
    has_id = re.search(r"\d{5}", path) or re.search(r"\d", slug)
    return not _ARCHIVE.search(path) and bool(has_id or len(_WORD.findall(slug)) > 2 or _echoes(path, title))


def _echoes(path: str, title: str) -> bool:
    """Whether the path's last part is made of the title's words and numbers."""
    in_slug = set(_WORD_OR_NUMBER.findall(_slug(path)))
    in_title = set(_WORD_OR_NUMBER.findall(title.lower()))
    shared = len(in_slug & in_title)
    return shared >= 2 and shared >= 0.7 * len(in_slug) and shared >= 0.3 * len(in_title)

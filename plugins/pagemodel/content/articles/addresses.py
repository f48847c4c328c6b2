"""The one address of a story that is served under several."""

import re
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
_AMP_CACHE = re.compile(r"https://(?:[\w-]+\.cdn\.ampproject\.org/[cv]|www\.google\.[a-z.]+/amp)/(s/)?(.+)")
_AMP_PATH = re.compile(r"(?<=[^/])/amp(?:\.html)?(?=/?$)|^/amp(?=/.)|\.amp(?=(?:\.html?)?$)|;jsessionid=[^/]*")
_ARCHIVE = re.compile(r"/(?:(?:19|20)\d\d(?:/\d\d?){0,2}|page/\d+)$")
_FILE_NAME = re.compile(r"(?:/(?:index|default))?\.(?:s?html?|php|aspx?|jsp|cfm)$")
_WORD = re.compile(r"[^\W\d_]+")


def story_url(url: str) -> str:
    """The URL without tracking parameters, AMP forms and its anchor. The rest keeps its spelling and order."""
    if cached := _AMP_CACHE.match(url):
        url = f"http{'s' if cached[1] else ''}://{cached[2]}"
    if not is_web(url):
        return url
    page, mark, route = without_anchor(url).partition("#")
    page, _, query = page.partition("?")
    scheme, _, rest = page.partition("://")
    host, _, path = rest.partition("/")
    if host.startswith("amp.") and site_of(url) != host:
        host = host.removeprefix("amp.")
    query = "&".join(pair for pair in query.split("&") if pair and not _TRACKING.match(pair))
    return f"{scheme}://{host}{_AMP_PATH.sub('', f'/{path}')}{'?' * bool(query)}{query}{mark}{route}"


def address_of_story(document: Document, title: str | None) -> str | None:
    """The address that the page declares, where that is credible, else its own. A saved file has none of its own."""
    own = story_url(document.url) if is_web(document.url) else None
    for node in (
        *document.tree.css("link[rel~=canonical i][href]"),
        *document.tree.css("meta[property='og:url'][content]"),
    ):
        given = (node.attrs.get("href") or node.attrs.get("content") or "").strip()
        declared = absolute(given, document.base) if given else None
        if declared and is_web(declared) and _credible(declared := story_url(declared), own, title or ""):
            return declared
    return own


def _credible(declared: str, own: str | None, title: str) -> bool:
    """A wrong yes merges different stories and so loses some, while a wrong no only repeats one."""
    if own is None or declared == own:
        return True
    theirs, ours = urlsplit(declared), urlsplit(own)
    if site_of(declared) != site_of(own) or (ours.fragment and not theirs.fragment):
        return False
    path, own_path = _bare_path(theirs), _bare_path(ours)
    if path == own_path:
        kept, had = set(theirs.query.split("&")), set(ours.query.split("&"))
        if had <= kept or not ours.query:
            return True
        lost_numbers = any(re.search(r"\d", pair) for pair in had - kept)
        if theirs.query:
            return kept <= had and (not lost_numbers or bool(re.search(r"\d", theirs.query)))
        return _names_a_story(path, title) or (path.count("/") > 1 and not lost_numbers and "id=" not in ours.query)
    if not theirs.query and own_path.startswith(f"{path}/"):
        ending = own_path.removeprefix(path)
        is_a_view = re.fullmatch(r"/(?:print|amp|mobile|full|all|comments)", ending) is not None
        return bool(re.search(r"\d{5}[^/]*$", path)) or _echoes(path, title) or (is_a_view and bool(path))
    if _echoes(path, title):
        return True
    if not (theirs.query or _names_a_story(path, title)):
        return False
    # One story in two sections, or under a short link; not a template that names one story on every page.
    slug, own_slug = path.rpartition("/")[2], own_path.rpartition("/")[2]
    numbers, own_numbers = (set(re.findall(r"\d+", text)) for text in (slug + theirs.query, own_slug + ours.query))
    return slug == own_slug or bool(numbers & own_numbers) or (len(_WORD.findall(own_slug)) < 2 and not numbers)


def _bare_path(url: SplitResult) -> str:
    return _FILE_NAME.sub("", unquote(url.path).lower()).rstrip("/")


def _names_a_story(path: str, title: str) -> bool:
    slug = path.rpartition("/")[2]
    has_id = re.search(r"\d{5}", path) or re.search(r"\d", slug)
    return not _ARCHIVE.search(path) and bool(has_id or len(_WORD.findall(slug)) > 2 or _echoes(path, title))


def _echoes(path: str, title: str) -> bool:
    """Whether the path's last part is made of the title's words and numbers."""
    slug, words = (re.findall(r"[^\W_]+", text) for text in (path.rpartition("/")[2], title.lower()))
    shared = len(set(slug) & set(words))
    return shared >= 2 and shared >= 0.7 * len(set(slug)) and shared >= 0.3 * len(set(words))

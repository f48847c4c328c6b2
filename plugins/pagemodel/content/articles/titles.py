"""The headline, without the site's name, and who wrote what stands under it."""

import re
from urllib.parse import urlsplit

from pagemodel.content.articles.declared import Declared
from pagemodel.content.articles.segments import Outline, words_of
from pagemodel.page.document import clean, text_of

_SEPARATOR = re.compile(r"(\s+(?:[-–—·•»«/]|::|--)\s+|\s*[|｜]\s*)")
_BY = re.compile(r"^(?:(?:written|posted|words|story)\s+)?(?:by|von|par|por|author|autor|автор)\b:?\s*", re.IGNORECASE)
_BYLINES = "[rel~=author], [itemprop~=author] [itemprop=name], [itemprop~=author], .author-name, .byline, .author"
_MOST_HEADINGS = 200


def _likeness(one: str, other: str) -> float:
    ours, theirs = set(words_of(one.lower())), set(words_of(other.lower()))
    return 2 * len(ours & theirs) / (len(ours) + len(theirs) or 1)


def _letters(text: str) -> str:
    return "".join(words_of(text.lower())).removeprefix("the")


def _site_names(declared: Declared) -> set[str]:
    address = next(declared.meta("og:url"), declared.document.url)
    try:
        host = (urlsplit(address).hostname or "").removeprefix("www.")
    except ValueError:
        host = ""
    return set(map(_letters, (*declared.site_names, host, *host.split(".")[:-1]))) - {""}


def _without_site(title: str, sites: set[str], *, guess: bool) -> str:
    """With `guess`, a short last part is taken for the site's name even where the page doesn't confirm it."""
    parts = _SEPARATOR.split(title)  # texts and separators by turns
    if len(parts) > 2 and _letters(parts[-1]) in sites:
        parts = parts[:-2]
    elif len(parts) > 2 and _letters(parts[0]) in sites:
        parts = parts[2:]
    elif guess and len(parts) > 2 and len(parts[-1]) < min(30, len("".join(parts[:-2]))):
        parts = parts[:-2]
    return max(re.split(r"\s*[|｜]\s*", "".join(parts)), key=len) if guess else "".join(parts)


def title_of(declared: Declared, outline: Outline, body_start: int) -> str | None:
    """The heading that the declared titles confirm, else the one above the text, else a declared title."""
    sites = _site_names(declared)
    titles = [title for title in declared.titles if _letters(title) not in sites]
    wanted = [_without_site(title, sites, guess=guess) for title in titles for guess in (True, False)]
    headings = [
        (text, box)
        for box in [box for box in outline.boxes if box.tag in ("h1", "h2", "h3")][:_MOST_HEADINGS]
        if (text := " ".join(segment.text for segment in outline.segments[box.start : box.end]).strip(" #¶"))
        and len(text) < 300
        and _letters(text) not in sites
    ]

    def agreement(text: str) -> float:
        return max((_likeness(text, title) for title in wanted), default=0)

    endings = {_letters(parts[-1]) for title in titles if len(parts := _SEPARATOR.split(title)) > 1}
    first_rank = [(text, box) for text, box in headings if box.tag == "h1"]
    best = max((text for text, _ in first_rank), key=agreement, default="")
    if agreement(best) < 0.5:
        above = [text for text, box in first_rank if box.start <= body_start + 2 and _letters(text) not in endings]
        best = next((text for text, _ in headings if agreement(text) > 0.85), "")
        if not best and above and (len(words_of(above[-1])) > 3 or agreement(above[-1]) > 0.2 or not wanted):
            best = above[-1]
    if best:
        return _without_site(best, sites, guess=False)
    # A headline in JSON-LD seldom carries the site's name.
    if (headline := declared.of_story("headline")) and headline != declared.document.title:
        return _without_site(headline, sites, guess=False)
    return next(filter(None, (*wanted, *declared.titles)), None)


def author_of(declared: Declared) -> str | None:
    """Several are joined by semicolons."""
    given = ["; ".join(declared.names(story.get("author"))) for story in declared.stories]
    given += declared.meta("author", "article:author", "parsely-author", "dc.creator", "citation_author", "byl")
    for node in declared.document.tree.css(_BYLINES)[:5]:
        if "comment" not in (node.attrs.get("class") or "") + ((node.parent and node.parent.attrs.get("class")) or ""):
            byline = node.css_first("[itemprop=name], [rel~=author]") or node
            given.append(re.split(r"[|·•]|\s[-–—]\s|,?\s(?:on\s)?(?:\w+\s)?\d", text_of(byline))[0])
    names = (clean(_BY.sub("", name)) for name in given)
    return next((name for name in names if 1 < len(name) < 150 and not name.startswith(("http", "@"))), None)

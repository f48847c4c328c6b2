"""Tells a "not found" page that comes with status 200 from the real pages around it."""

import contextlib
import re
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from pagemodel.crawl.branches.branch import Route
from pagemodel.crawl.branches.cursor import Cursor
from pagemodel.crawl.branches.program import Node
from pagemodel.crawl.engines.likeness import page_kind
from pagemodel.crawl.links._readings import Reading, reading_of
from pagemodel.model.locators import Selector
from pagemodel.page.document import Document, clean
from pagemodel.page.errors import NotFound, PageError

_SIBLINGS = 3  # that show what is usual
_NO_SUCH_NAME = "pagemodel-no-such-page"
_NO_SUCH_NUMBER = "987654321"
_WORD = re.compile(r"[^\W_]+")
_NOT_FOUND = re.compile(
    r"^\W*(?:(?:error|fehler|erreur|chyba|http)\W*)?(?:404|410)\W*(?:error)?$"
    r"|(?:not|n['’]t) (?:be )?found|(?:not|n['’]t) find|(?:not|n['’]t|no longer) exists?|no longer available|no such"
    r"|nicht gefunden|existiert nicht|nicht mehr verfügbar|introuvable|non trouvée?|n['’]existe p|no encontrad[ao]"
    r"|não encontrad[ao]|non trovat[ao]|niet gevonden|nenalezen|nebyla nalezena|nie znaleziono|hittades inte"
    r"|ikke funnet|ikke fundet|ei löytynyt|nem található|bulunamadı|не найден|не знайден"
    r"|見つかりません|未找到|找不到|不存在|찾을 수 없",
    re.IGNORECASE,
)
_THE_PAGE_ITSELF = re.compile(
    r"\b(?:404|410|page|product|item|article|listing|offer|post|record|sorry|oops|error|seite|produkt|artikel|p[aá]gina"
    r"|produit|producto|str[aá]nka|strona|sidan?|страница|товар)\b|ページ|页面|페이지|^\W*not found\W*$",
    re.IGNORECASE,
)
_LONGEST_NOTICE = 80
_ALIKE = 0.7  # the share of words that two answers for missing pages have in common


class _Looks(NamedTuple):
    """What a page says."""

    heading: str
    reading: Reading
    words: set[str]

    def is_like(self, other: "_Looks") -> bool:
        shared = len(self.words & other.words) >= _ALIKE * len(self.words | other.words)
        return shared and self.heading == other.heading and self.reading == other.reading


@dataclass
class Siblings:
    """What is known of the pages that one step opens."""

    count: int = 0
    traits: set[str] = field(default_factory=set)  # that they all had
    was_probed: bool = False
    missing: _Looks | None = None  # those of a page that cannot exist

    def add(self, traits: set[str]) -> None:
        if self.count:
            traits = traits & self.traits
        self.traits = traits
        self.count += 1

    def are_unlike(self, traits: set[str]) -> bool:
        """Whether a page lacks something that they all had."""
        return self.count >= _SIBLINGS and not self.traits <= traits


async def check_found(url: str, link_text: str, cursor: Cursor) -> None:
    """For the page that a link has just opened. Raises `NotFound`."""
    document = await cursor.document()
    if document.kind != "html" or _model_decides(cursor.node):
        return
    heading = _heading(document)
    if cursor.node.has_strict_readers and not _is_notice(heading):
        return
    if not await _is_missing(document, heading, url, _promise_of(url, link_text), cursor):
        return
    if cursor.context.plan.engine == "auto" and document.hidden is None and page_kind(document):
        raise PageError("the page says that it is not found, but its scripts may yet draw it", url)
    raise NotFound(heading, url)


async def _is_missing(document: Document, heading: str, url: str, promise: str, cursor: Cursor) -> bool:
    """A page that is not missing counts toward what is usual."""
    is_rendered = document.hidden is not None
    siblings = cursor.context.siblings.setdefault((cursor.node.id, is_rendered), Siblings())
    says_so = _says_so(heading, promise)
    if says_so and _is_only_a_notice(heading, reading_of(document, cursor)):
        return True
    is_as_linked = not set(promise.split()).isdisjoint(_WORD.findall(heading.lower()))
    traits = _traits(document, is_as_linked=is_as_linked)
    if says_so or siblings.are_unlike(traits):
        missing = await _missing_page(url, siblings, cursor)
        if missing is not None and missing.is_like(_looks(document, cursor)):
            return True
    siblings.add(traits)
    return False


async def check_not_a_notice(url: str, cursor: Cursor) -> None:
    """For a page that the model names itself. A look-up may find nothing, but must not read that notice as a value."""
    document = await cursor.document()
    if document.kind != "html" or not _says_so(heading := _heading(document), _promise_of(url, "")):
        return
    reading = reading_of(document, cursor)
    is_read = any(heading in said for said in reading.values())
    if is_read and _is_only_a_notice(heading, reading) and not _model_decides(cursor.node):
        raise PageError(f"the page says “{heading}”; to pass over such pages, ask with `when` for a part of the others")


def _promise_of(url: str, link_text: str) -> str:
    """The words of a link."""
    return " ".join(_WORD.findall(f"{link_text} {unquote(url.partition('://')[2].partition('/')[2])}".lower()))


def _says_so(heading: str, promise: str) -> bool:
    """An article may well have such a title, but then its link says so."""
    return _is_notice(heading) and not _NOT_FOUND.search(promise) and not ("404" in heading and "404" in promise)


def _model_decides(opener: Node) -> bool:
    """Whether a later step provides for a page that lacks what the others have."""
    for node in opener.later():
        step = node.step
        if step.sorts_pages:
            return True
        if step.forks:
            return step.accepts_no_choices
        if step.opens_page:
            return False
    return False


def _is_notice(text: str) -> bool:
    return len(text) <= _LONGEST_NOTICE and bool(_NOT_FOUND.search(text))


def _heading(document: Document) -> str:
    nodes = document.tree.css("h1") or document.tree.css("h2")[:1]
    headings = [text for node in reversed(nodes) if (text := clean(node.text()))] or [document.title]
    if len(headings) == 1:
        return headings[0]
    return next(filter(_is_notice, headings), headings[0])


def _looks(document: Document, cursor: Cursor) -> _Looks:
    return _Looks(_heading(document), reading_of(document, cursor), set(_WORD.findall(document.root.text)))


def _traits(document: Document, *, is_as_linked: bool) -> set[str]:
    """What real pages tend to share, and a page for a missing one to lack."""
    traits = set()
    if is_as_linked:
        traits.add("as linked")
    robots = document.tree.css_first("meta[name=robots i]")
    if robots is None or "noindex" not in (robots.attrs.get("content") or ""):
        traits.add("indexed")
    heading = document.tree.css_first("h1")
    if heading and heading.parent:
        traits.update(f"{node.tag} {node.attrs.get('class')}" for node in (heading.parent, *heading.parent.iter()))
    return traits


def _is_only_a_notice(heading: str, reading: Reading) -> bool:
    """Whether it speaks of the page itself, and the model's classes and labels find nothing else there."""
    particular = (said for selector, said in reading.items() if not _is_only_tags(selector))
    return bool(_THE_PAGE_ITSELF.search(heading)) and all(one == heading for said in particular for one in said)


def _is_only_tags(selector: Selector) -> bool:
    return selector.kind == "css" and bool(re.fullmatch(r"[\w\s>,]+", selector.text))


async def _missing_page(url: str, siblings: Siblings, cursor: Cursor) -> _Looks | None:
    """A step asks once for an address that cannot exist, to see what the site answers."""
    if not siblings.was_probed:
        tab = await cursor.runner.tab(cursor.branch)
        loads = list(tab.loads)
        with contextlib.suppress(PageError):
            await tab.load(Route(_made_up(url), cursor.branch.state), cursor.timeout)
            siblings.missing = _looks(tab.view.document, cursor)
        tab.loads = loads  # it is no page of this branch's
        siblings.was_probed = True
    return siblings.missing


def _made_up_value(parameter: re.Match[str]) -> str:
    """A number in place of a number, and a name in place of anything else."""
    if parameter[1]:
        return f"={_NO_SUCH_NUMBER}"
    return f"={_NO_SUCH_NAME}"


def _made_up(url: str) -> str:
    """An address beside this one."""
    parts = urlsplit(url)
    if parts.query and not parts.fragment and not re.search(r"\d|-", parts.path):
        query = re.sub(r"=(\d*)[^&]*", _made_up_value, parts.query)
        return parts._replace(query=query).geturl()
    address = parts.fragment or parts.path
    if re.search(r"\d", address):
        address = re.sub(r"\d+", _NO_SUCH_NUMBER, address)
    else:
        address = re.sub(r"[^/.]*(?=(?:\.\w+)?/?$)", _NO_SUCH_NAME, address, count=1)
    if parts.fragment:
        return parts._replace(fragment=address).geturl()
    return parts._replace(path=address).geturl()

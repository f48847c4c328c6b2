"""What an array command remembers of a choice until that branch's turn comes.

Each kind's JSON is stored in unfinished runs, and goes into digests, so its keys and their order never change.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from pagemodel.crawl.branches.bulk import Bulk, no_bulk

Json = dict[str, Any]


class Link(NamedTuple):
    """A URL to open or to download."""

    url: str
    spellings: tuple[str, ...] = ()  # the list's links to it, where some have a fragment
    text: str | None = None  # the link's own. It may hold an age or a count, so it does not tell choices apart
    is_route: bool = False  # whether it is one of several pages that differ only by fragment

    def to_json(self) -> Json:
        stored: Json = {"url": self.url}
        if self.spellings:
            stored["spellings"] = list(self.spellings)
        if self.text is not None:
            stored["link text"] = self.text
        if self.is_route:
            stored["is_route"] = True
        return stored

    @classmethod
    def from_json(cls, stored: Json) -> "Link":
        return cls(
            url=stored["url"],
            spellings=tuple(stored.get("spellings", ())),
            text=stored.get("link text"),
            is_route=stored.get("is_route", False),
        )


class FileByClick(NamedTuple):
    """A download that has no URL, so that only a click starts it."""

    url: None = None

    def to_json(self) -> Json:
        return {"url": None}


class TableRow(NamedTuple):
    """A data row whose cells have yet to be read."""

    number: int  # among the rows that were chosen

    def to_json(self) -> Json:
        return {"row": self.number}


class CrawlStart(NamedTuple):
    """The branch that began a crawl. Every page of the crawl counts as its child."""

    id: str
    order: tuple[int, ...]
    labels: tuple[str, ...]
    root: str  # the branch to run again, if a page's outcome is taken back


class CrawlPage(NamedTuple):
    """A page of a crawl."""

    url: str
    path: tuple[int, ...]  # the position of each link that first led to it; empty for the first page
    start: CrawlStart
    is_wanted: bool  # whether the later steps run on it. Otherwise it only leads to others
    is_redirected: bool = False  # whether `url` is where another link ended up
    former_url: str | None = None  # as format version 1 spelled a link in a legacy charset

    def to_json(self) -> Json:
        stored: Json = {
            "url": self.url,
            "path": list(self.path),
            "crawl": self.start._asdict(),
            "wanted": self.is_wanted,
        }
        if self.is_redirected:
            stored["redirected"] = True
        if self.former_url is not None:
            stored["formerly"] = self.former_url
        return stored

    @classmethod
    def from_json(cls, stored: Json) -> "CrawlPage":
        start = stored["crawl"]
        return cls(
            url=stored["url"],
            path=tuple(stored["path"]),
            start=CrawlStart(
                id=start["id"], order=tuple(start["order"]), labels=tuple(start["labels"]), root=start["root"]
            ),
            is_wanted=stored["wanted"],
            is_redirected=stored.get("redirected", False),
            former_url=stored.get("formerly"),
        )


class PageOfList(NamedTuple):
    """A page or batch of a list. `ListPosition.from_choice` gives its fields.

    It stays packed, since a walk changes its position and each try has to start from the same one.
    """

    packed: Json
    parts: Mapping[str, tuple[Bulk, ...]] = {}  # of the trails among its fields, by name

    def to_json(self) -> Json:
        if not self.parts:
            return self.packed
        return self.packed | {"parts": {name: [part.digest for part in own] for name, own in self.parts.items()}}

    @classmethod
    def from_json(cls, stored: Json, bulk_of: Callable[[str], Bulk]) -> "PageOfList":
        packed = dict(stored)
        digests = packed.pop("parts", {})
        return cls(packed, {name: tuple(map(bulk_of, own)) for name, own in digests.items()})


class CustomChoice(NamedTuple):
    """The choice of another distribution's command."""

    value: Any  # what JSON can hold. A tuple may come back as a list

    def to_json(self) -> Json:
        return {"custom": self.value}


Choice = Link | FileByClick | TableRow | CrawlPage | PageOfList | CustomChoice

# How an engine came to a page of a list, which may differ where the records do not.
_INCIDENTAL_TO_A_LIST = ("met", "settled", "walk", "cursors", "answers")


def choice_from_json(stored: Json, bulk_of: Callable[[str], Bulk] = no_bulk) -> Choice:
    """The kind is not stored, so each is known by a key of its own."""
    if "crawl" in stored:
        return CrawlPage.from_json(stored)
    if "number" in stored:
        return PageOfList.from_json(stored, bulk_of)
    if "row" in stored:
        return TableRow(stored["row"])
    if "custom" in stored:
        return CustomChoice(stored["custom"])
    if stored["url"] is None:
        return FileByClick()
    return Link.from_json(stored)


def signature_of(choice: Choice) -> Json:
    """What tells a choice from the others of its list."""
    stored = choice.to_json()
    if isinstance(choice, Link):
        stored.pop("link text", None)
    return stored


def essence_of(choice: Choice) -> Json:
    """What two engines must agree on."""
    if isinstance(choice, PageOfList):
        return {key: value for key, value in choice.packed.items() if key not in _INCIDENTAL_TO_A_LIST}
    return signature_of(choice)

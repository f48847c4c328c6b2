"""What a page declares about itself: JSON-LD, microdata, OpenGraph and other meta tags."""

import html
import re
from collections.abc import Iterator
from typing import Any

from pagemodel.page.document import Document, clean
from pagemodel.page.json import by_json

_STORY_TYPE = re.compile(r"Article|Posting|Report\b")
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")


def types_of(thing: dict[str, Any]) -> str:
    return str(thing.get("@type", ""))


def plain(value: Any) -> str:
    """Publishers put markup and entities into JSON, too."""
    if isinstance(value, list) and value:
        value = value[0]
    if not isinstance(value, str):
        return ""
    return clean(_TAG.sub(" ", html.unescape(value)))


def _metas_of(document: Document) -> dict[str, str]:
    """The first content of each name, in lower case."""
    metas: dict[str, str] = {}
    for node in document.tree.css("meta[content]"):
        given = node.attributes
        for key in ("property", "name", "itemprop", "http-equiv"):
            if (name := given.get(key)) and (content := clean(given["content"] or "")):
                metas.setdefault(name.lower(), content)
    return metas


def _things_of(document: Document) -> list[dict[str, Any]]:
    """The objects of the page's JSON-LD, and after them the main entity of each."""
    values = [getattr(match, "value", None) for match in by_json(document, "$[*]")]
    things = [value for value in values if isinstance(value, dict)]
    entities = [thing.get("mainEntity") for thing in things]
    return things + [entity for entity in entities if isinstance(entity, dict)]


class Declared:
    """The data for programs in one page."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.metas = _metas_of(document)
        self.things = _things_of(document)
        self.stories = [thing for thing in self.things if _STORY_TYPE.search(types_of(thing))]

    def meta(self, *names: str) -> Iterator[str]:
        return (self.metas[name] for name in names if name in self.metas)

    def of_story(self, key: str) -> str:
        return next(filter(None, (plain(story.get(key)) for story in self.stories)), "")

    def microdata(self, name: str) -> Iterator[str]:
        for node in self.document.tree.css(f"[itemprop~={name} i]"):
            yield clean(node.attrs.get("content") or node.attrs.get("datetime") or node.text())

    def names(self, value: Any) -> list[str]:
        """Of the people or firms that a JSON-LD value stands for."""
        if not isinstance(value, list):
            value = [value]
        return list(dict.fromkeys(filter(None, map(self._name_of, value))))

    def _name_of(self, party: Any) -> str:
        if not isinstance(party, dict):
            return plain(party)
        if "name" not in party and "@id" in party:
            party = next((thing for thing in self.things if thing.get("@id") == party["@id"]), party)
        return plain(party.get("name"))

    @property
    def titles(self) -> list[str]:
        shared = map(plain, self.meta("og:title", "twitter:title"))
        return list(filter(None, (self.of_story("headline"), *shared, self.document.title)))

    @property
    def site_names(self) -> list[str]:
        names = [*self.meta("og:site_name", "application-name")]
        names += [plain(thing.get("name")) for thing in self.things if types_of(thing) in ("WebSite", "Organization")]
        return names + [name for story in self.stories for name in self.names(story.get("publisher"))]

    @property
    def description(self) -> str:
        return next(self.meta("og:description", "description"), "")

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
    return clean(_TAG.sub(" ", html.unescape(value))) if isinstance(value, str) else ""


class Declared:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.metas: dict[str, str] = {}
        for node in document.tree.css("meta[content]"):
            given = node.attributes
            for key in ("property", "name", "itemprop", "http-equiv"):
                if (name := given.get(key)) and (content := clean(given["content"] or "")):
                    self.metas.setdefault(name.lower(), content)
        things = [match.value for match in by_json(document, "$[*]") if hasattr(match, "value")]
        things += [thing.get("mainEntity") for thing in things if isinstance(thing, dict)]
        self.things = [thing for thing in things if isinstance(thing, dict)]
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
        names = []
        for one in value if isinstance(value, list) else [value]:
            if isinstance(one, dict) and "name" not in one and "@id" in one:
                one = next((thing for thing in self.things if thing.get("@id") == one["@id"]), one)
            names.append(plain(one.get("name") if isinstance(one, dict) else one))
        return list(dict.fromkeys(filter(None, names)))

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

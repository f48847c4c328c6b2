"""Feeds and sitemaps, as places from which a robot takes its links."""

from dataclasses import dataclass, field
from enum import StrEnum


class SourceKind(StrEnum):
    """What kind of file lists the links."""

    FEED = "feed"
    NEWS_SITEMAP = "news sitemap"
    SITEMAP = "sitemap"


@dataclass
class Source:
    """A feed or a sitemap, and how a robot reads it without going through the archive."""

    kind: SourceKind
    url: str
    links: list[str]  # the newest first, where it says which those are
    locators: list[dict[str, str]] = field(default_factory=list)  # a `follow` each; none if no robot should read it

    @property
    def announces(self) -> bool:
        """Whether it lists stories only. A plain sitemap has every page."""
        return self.kind is not SourceKind.SITEMAP

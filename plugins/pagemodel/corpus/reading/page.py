"""A captured page."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

Pairs = list[tuple[str, str]]
Link = tuple[str, str, bool]  # its absolute URL, its text, and whether it is nofollow

COLUMNS = ("url", "captured", "status", "title", "text", "language", "links")


@dataclass(slots=True)
class Page:
    """What an archive says of one capture of a page."""

    url: str
    captured: datetime
    status: int | None = None
    title: str | None = None
    text: str | None = None
    language: str | None = None
    links: list[Link] = field(default_factory=list)
    headers: Pairs = field(default_factory=list)
    meta: Pairs = field(default_factory=list)
    scripts: list[str] = field(default_factory=list)
    html: str | None = None

    def as_record(self) -> dict[str, Any]:
        record = {name: getattr(self, name) for name in COLUMNS}
        record["captured"] = self.captured.isoformat().replace("+00:00", "Z")
        record["links"] = list(dict.fromkeys(url for url, _, _ in self.links))
        return record

"""What a model needs of an archive, wherever that is kept."""

from datetime import datetime
from typing import NamedTuple, Protocol


class Capture(NamedTuple):
    """One HTTP response to a GET, as it was archived."""

    url: str
    captured: datetime
    status: int
    headers: list[tuple[str, str]]
    body: bytes  # with chunking and compression undone
    truncated: bool = False


class Captures(Protocol):
    """An archive of responses, looked up by URL.

    Calls may block, and are made from several threads. They raise `Unavailable` if the archive does not answer.
    """

    def times(self, url: str) -> list[datetime]:
        """When this URL was captured, the earliest first."""

    def nearest(self, url: str, moment: datetime) -> Capture | None:
        """A capture under another spelling of the URL (http, www.) counts, but none that redirects to itself."""

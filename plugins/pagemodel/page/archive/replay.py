"""One visit to a site, as an archive has it."""

import asyncio
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, NamedTuple

from multidict import CIMultiDict

from pagemodel.page.archive.files import Found, WarcFiles
from pagemodel.page.archive.keys import SEEN, Keys
from pagemodel.page.archive.masks import Masks
from pagemodel.page.captures import Capture, Captures
from pagemodel.page.errors import NotAPage, NotArchived, Refused
from pagemodel.page.http.client import Client, Response
from pagemodel.page.http.message import Message
from pagemodel.page.interface import Gate
from pagemodel.page.parser import is_html, may_be_readable, not_a_page
from pagemodel.page.state import State

FARTHEST = timedelta(days=45)  # from the visit, or a record would get a date that is not its own


class Replayed(NamedTuple):
    """A response from an archive."""

    capture: Capture
    lineage: str = ""  # of the state after it


@dataclass
class Replay:
    """An archive as it was at one moment, and the answers that it gives a run."""

    captures: Captures
    moment: datetime
    own: WarcFiles | None = None  # where a run of ours made it, and so knew its cookies and its browser's states
    is_dated: bool = True  # false where the moment is a guess
    masks: Masks = field(default_factory=Masks)  # of the recorded run's secrets, as far as they are known

    @cached_property
    def _seen(self) -> set[str]:
        if self.own is None:
            return set()
        return {key for found in self.own.under(SEEN) for key in self._content(found)}

    async def seen(self, keys: Sequence[str]) -> set[str]:
        """What the recorded run skipped as known, and therefore did not archive."""
        return self._seen.intersection(keys)

    def best(self, keys: Sequence[str], url: str, visit: str = "") -> Found | None:
        """The best record under the first key.

        A second key is for the same URL in any state. It serves only if there was just one.
        """
        if self.own is None:
            return None
        found = self.own.under(keys[0])
        if not found and keys[1:]:
            found = self.own.under(keys[1])
            if (count := len({one.key for one in found})) > 1:
                raise NotArchived(f"the archive has this page for {count} sets of cookies, but not for this one", url)

        def merit(one: Found) -> tuple[Any, ...]:
            facts = one.line.facts
            is_same_visit = facts.get("visit") == visit
            return one.status < 400, is_same_visit, int(facts.get("looks", 0)), one.line.captured, int(facts["offset"])

        return max(found, key=merit, default=None)

    def _content(self, found: Found) -> Any:
        assert self.own is not None
        try:
            return json.loads(self.masks.take_off(self.own.read(found).body))
        except ValueError:  # a secret of digits was masked in a number
            advice = "set the model's secrets to the values that the recorded run had"
            raise NotArchived(f"the archive's record cannot be read; {advice}", found.url) from None

    def _unmasked(self, capture: Capture) -> Capture:
        headers = [(name, self.masks.take_off(text.encode()).decode()) for name, text in capture.headers]
        return capture._replace(headers=headers, body=self.masks.take_off(capture.body))

    def answer(self, found: Found) -> dict[str, Any]:
        content: dict[str, Any] = self._content(found)
        if refusal := content.get("refusal"):
            if refusal["reason"]:
                raise Refused(refusal["reason"], refusal["message"], refusal["url"])
            raise NotAPage(refusal["message"], refusal["url"])
        return content

    def response(self, keys: Sequence[str], url: str) -> Replayed | None:
        if self.own:
            return self._own_response(self.own, keys, url)
        capture = self.captures.nearest(url, self.moment)
        if capture is None:
            return None
        if self.is_dated and abs(capture.captured - self.moment) > FARTHEST:
            when = f"{capture.captured:%Y-%m-%d}, too far from the visit of {self.moment:%Y-%m-%d}"
            raise NotArchived(f"the archive's nearest capture of this page is of {when}", url)
        return Replayed(capture)

    def _own_response(self, files: WarcFiles, keys: Sequence[str], url: str) -> Replayed | None:
        found = self.best(keys, url)
        if found is None:
            return None
        if found.line.facts["type"] == "metadata":
            self.answer(found)  # raises the refusal that the recorded run met
        lineage = files.read(found).record.rec_headers.get_header("Pagemodel-Lineage")
        capture = self._unmasked(files.capture(found))
        return Replayed(capture._replace(url=url), lineage or "")


class ArchiveClient(Client):
    """An HTTP client that answers from an archive, and never opens a connection."""

    def __init__(self, gate: Gate, replay: Replay, keys: Keys) -> None:
        super().__init__(gate)
        self._replay = replay
        self._keys = keys

    async def _hop(self, url: str, state: State, message: Message, timeout: float, any_file: bool) -> Response:
        address, mark, fragment = url.partition("#")
        is_robots = address.endswith("/robots.txt")
        if not self._replay.own and (message.body or not message.is_safe):
            raise NotArchived(f"another tool's archive cannot answer a {message.method} of the model's", url)
        found = None
        if self._replay.own or not is_robots:  # whoever made another archive has asked robots.txt already
            keys = self._keys.of_fetch(address, state, message)
            found = await asyncio.to_thread(self._replay.response, keys, address)
        if found is None and is_robots:
            return Response(url, status=404, headers={}, body=b"", state=state)
        if found is None:
            raise NotArchived("the archive has no capture of this page", url)
        capture = found.capture
        response = Response(
            url=capture.url + mark + fragment,
            status=capture.status,
            headers=CIMultiDict(capture.headers),
            body=capture.body,
            state=State(lineage=found.lineage),
            captured=capture.captured,
        )
        if not any_file:
            _check_is_page(response, url)
        if capture.truncated:
            raise NotArchived("the archive has only the start of this page", url)
        return response


def _check_is_page(response: Response, url: str) -> None:
    content_type = response.headers.get("Content-Type", "")
    if response.status < 300 and not (is_html(content_type) or may_be_readable(content_type)):
        raise not_a_page(content_type, url)

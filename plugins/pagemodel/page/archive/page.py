"""A page played back from an archive: a browser's recorded states where there are any, else HTTP responses."""

import base64
import json
from typing import Any

from pagemodel.model.keys import Key
from pagemodel.page.answers import Answer
from pagemodel.page.archive._kept import UpdateReader
from pagemodel.page.archive._snapshots import MEDIA_TYPES, rebuilt
from pagemodel.page.archive.files import Found
from pagemodel.page.archive.keys import Keys
from pagemodel.page.archive.replay import Replay
from pagemodel.page.document import Element
from pagemodel.page.errors import NotArchived
from pagemodel.page.http.client import Client
from pagemodel.page.http.page import HttpPage, link_target
from pagemodel.page.interface import File, View
from pagemodel.page.parser import parse_response
from pagemodel.page.state import State


class ArchivePage(HttpPage):
    """A page whose every answer comes from an archive."""

    engine = "archive"

    def __init__(self, client: Client, replay: Replay, keys: Keys, *, as_browser: bool) -> None:
        super().__init__(client, as_browser=as_browser)
        self._replay = replay
        self._keys = keys
        self._updates = UpdateReader(replay, keys)
        self._at = ""  # the key of the state that is shown; empty for an HTTP response
        self._visit = ""  # in which that state was recorded
        self._script = ""  # the key of the last script

    def _show(self, found: Found) -> dict[str, Any]:
        content = self._replay.answer(found)
        kept = None
        if "kept" in content:
            kept = self._updates.snapshot_at(content["kept"], found.url)
            document = kept.document
            document.headers = {}
        elif "snapshot" in content:
            document = rebuilt(content["snapshot"])
        elif "body" in content:
            kind, body = content["body"]
            document = parse_response(content["url"], kind, self._replay.masks.take_off(base64.b64decode(body)))
        else:
            kind = f"{MEDIA_TYPES[content['kind']]}; charset=utf-8"
            document = parse_response(content["url"], kind, content["text"].encode())
        if self.check_url:
            self.check_url(document.url)
        document.captured = found.line.captured
        state = State(lineage=content["lineage"])
        self._view = View(document, state, status=content["status"], loaded_from=content["loaded_from"], history=-1)
        self._view.answers = [Answer.from_json(row) for row in content.get("answers", ())]
        self._view.undrawn = content.get("undrawn")
        if (total := content.get("total")) is not None:
            document.headers = {"x-total-count": str(total)}
        document.headers |= content.get("headers", {})
        if kept:
            self._view = kept.lend(self._view)
        self._at = found.key
        self._visit = found.line.facts.get("visit", "")
        return content

    async def open(self, url: str, state: State, timeout: float, referrer: str | None = None) -> View:
        if found := self._rendered(url, state):
            self._show(found)
            return self._view
        self._at = ""
        return await super().open(url, state, timeout, referrer)

    def _rendered(self, url: str, state: State) -> Found | None:
        rendered = self._keys.of_load("open", url, state)
        fetched = self._keys.of_load("fetch", url, state)
        if found := self._replay.best([rendered.in_this_state], url):
            return found
        if self._replay.best([fetched.in_this_state], url):
            return None  # in this very state a response is worth more than a rendered page in another
        return self._replay.best(rendered, url)

    def bookmark(self) -> Any:
        return self._view, self._at, self._visit

    def resume(self, bookmark: Any) -> None:
        self._view, self._at, self._visit = bookmark

    def _find(self, verb: str, element: Element | None, *arguments: str) -> Found | None:
        key = self._keys.of(self._at, verb, self._keys.of_element(element), *arguments)
        if verb == "script":
            self._script = key
        if not self._at:
            return None
        return self._replay.best([key], self._view.url, self._visit)

    def _recorded(self, what: str, found: Found | None) -> Found:
        if found is not None:
            return found
        why = "the recorded run did not do that here"
        if not self._at:
            why = "it has this page only as an HTTP response"
        raise NotArchived(f"the archive cannot answer {what}: {why}", self._view.url)

    def _act(self, verb: str, element: Element | None, *arguments: str) -> dict[str, Any]:
        return self._show(self._recorded(f"this `{verb}`", self._find(verb, element, *arguments)))

    def _ask(self, what: str, verb: str, element: Element | None, *arguments: str) -> Any:
        return self._replay.answer(self._recorded(what, self._find(verb, element, *arguments)))["value"]

    async def click(self, element: Element, timeout: float) -> View:
        if self._find("click", element) is None and link_target(element):
            return await super().click(element, timeout)
        self._act("click", element)
        return self._view

    async def hover(self, element: Element, timeout: float) -> View:
        self._act("hover", element)
        return self._view

    async def fill(self, element: Element, text: str, timeout: float) -> View:
        self._act("fill", element, text)
        return self._view

    async def upload(self, element: Element, files: list[File], timeout: float) -> View:
        self._act("upload", element, *(file.name for file in files))
        return self._view

    async def select(self, element: Element, option: str, timeout: float) -> View:
        self._act("select", element, option)
        return self._view

    async def press(self, keys: list[Key], timeout: float) -> View:
        self._act("press", None, repr(keys))
        return self._view

    async def scroll(self, element: Element | None, screens: float, timeout: float) -> tuple[bool, View]:
        return self._act("scroll", element, str(screens))["moved"], self._view

    async def download(self, element: Element, timeout: float) -> tuple[File, View]:
        name, content = self._act("download", element)["file"]
        return File(name, self._replay.masks.take_off(base64.b64decode(content))), self._view

    async def evaluate(self, js: str, variables: dict[str, Any], element: Element | None, timeout: float) -> Any:
        return self._ask("this script", "script", element, js, json.dumps(variables, sort_keys=True))

    async def look_after_script(self, timeout: float) -> View:
        found = self._replay.best([self._keys.of(self._script, "done")], self._view.url, self._visit)
        self._show(self._recorded("this script", found))
        return self._view

    async def rendered_text(self, element: Element) -> str:
        return str(self._ask("`visible_text`", "text", element))

    async def boxes(self, elements: list[Element], within: Element | None = None) -> list[dict[str, float]]:
        return list(self._ask("where elements lie", "boxes", within, *map(self._keys.of_element, elements)))

    async def picture(self, element: Element | None, conceal: tuple[str, ...]) -> bytes:
        return base64.b64decode(self._ask("`screenshot`", "picture", element))

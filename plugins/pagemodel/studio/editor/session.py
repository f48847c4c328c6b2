"""One person's editor: answers their messages in order, and sends the page's pixels whenever those change."""

import asyncio
import contextlib
import time
from collections import deque
from collections.abc import Awaitable, Callable
from typing import Any

from pydantic import ValidationError

from pagemodel.crawl.branches.identity import resolve
from pagemodel.errors import UsageError
from pagemodel.page.document import Document, Element
from pagemodel.page.errors import BadStatus, BrowserLost, NotReady, PageError
from pagemodel.studio.editor.draft import parse_draft
from pagemodel.studio.editor.edits import Edit
from pagemodel.studio.editor.messages import MESSAGE, Act, Fit, Message, Pointer, Select, Show, Wheel, Widen
from pagemodel.studio.editor.offers import Offer, Offers
from pagemodel.studio.editor.page_offers import page_offers
from pagemodel.studio.editor.preview import Preview
from pagemodel.studio.editor.selection import Picked, like

IDLE_SECONDS = 600.0
LONGEST_SECONDS = 3600.0  # then the page connects again, which checks the login again
_MOST_WAITING = 100
_MOST_SOURCE = 20_000  # characters that are shown of JSON, XML or text
_FIRST_PAUSE, _LONGEST_PAUSE = 0.4, 3.0  # between two pictures of a page that nobody touches


class Session:
    def __init__(self, preview: Preview, file: str, send: Callable[[dict[str, Any] | bytes], Awaitable[None]]) -> None:
        self._preview, self._file, self._send = preview, file, send
        self._waiting: deque[Message] = deque()
        self._arrived = asyncio.Event()
        self._showing: asyncio.Task[None] | None = None
        self._asked: Show | None = None
        self._picked: Picked | None = None
        self._picture, self._shape = b"", 0.7

    async def take(self, text: str) -> None:
        try:
            message = MESSAGE.validate_json(text)
        except ValidationError as error:
            first = error.errors()[0]
            return await self._tell("notice", text=f"{'.'.join(map(str, first['loc']))}: {first['msg']}")
        last = self._waiting[-1] if self._waiting else None
        self._shape = message.shape if isinstance(message, Fit) else self._shape
        if isinstance(message, Show):
            self._waiting.clear()
            if self._showing and self._preview.walker and self._preview.stage.page.is_open:
                self._showing.cancel()
        elif isinstance(message, Wheel) and isinstance(last, Wheel):
            message.left, message.top = message.left + last.left, message.top + last.top
            self._waiting.pop()
        elif (last and last.do in ("point", "fit") and message.do in (last.do, "pick")) or len(
            self._waiting
        ) > _MOST_WAITING:
            self._waiting.pop()
        self._waiting.append(message)
        return self._arrived.set()

    async def run(self) -> None:
        """Until the person has been idle for too long."""
        began = heard = time.monotonic()
        pause = _FIRST_PAUSE
        while (now := time.monotonic()) < heard + IDLE_SECONDS and (self._waiting or now < began + LONGEST_SECONDS):
            self._arrived.clear()
            if self._waiting:
                await self._guarded(self._answer(self._waiting.popleft()))
                heard, pause = time.monotonic(), _FIRST_PAUSE
                continue
            try:
                await asyncio.wait_for(self._arrived.wait(), pause)
            except TimeoutError:
                before = self._picture
                await self._guarded(self._refresh())
                pause = _FIRST_PAUSE if self._picture != before else min(2 * pause, _LONGEST_PAUSE)

    async def _guarded(self, work: Awaitable[None]) -> None:
        try:
            await work
        except BrowserLost:
            self._preview.shown = None
            await self._tell("lost")  # the page asks to be shown again, when someone is there to see it
        except NotReady:
            pass  # the page is changing, and the next message will meet the new one
        except (UsageError, PageError) as error:
            await self._tell("notice", text=str(error))

    async def _tell(self, kind: str, **content: Any) -> None:
        walker = self._preview.walker
        await self._send({"type": kind, **(walker.stage.context.secrets.redact_all(content) if walker else content)})

    @property
    def _document(self) -> Document | None:
        view = self._preview.stage.shown.last_view if self._preview.shown else None
        return view.document if view and view.document.kind == "html" else None

    async def _answer(self, message: Message) -> None:
        if isinstance(message, Show):
            self._showing = asyncio.create_task(self._show(message))
            try:
                await asyncio.wait([self._showing])
            finally:
                showing, self._showing = self._showing, None
                showing.cancel()
            return None if showing.cancelled() else showing.result()
        if (document := self._document) is None:
            return None
        match message:
            case Pointer(do="point"):
                return await self._outline(message)
            case Pointer():
                if (element := await self._element_at(message)) and (document := self._document):
                    self._picked = self._picked.after_click(element) if self._picked else Picked.of(document, element)
            case Wheel():
                over = await self._element_at(message) if document.inner else None
                await self._preview.stage.page.wheel(over, message.x, message.y, message.left, message.top)
                return await self._refresh()
            case Fit():
                await self._preview.stage.page.fit(self._shape)
                return await self._refresh()
            case Select():
                self._picked = Picked.by_css(document, message.css) if message.css.strip() else None
            case Widen():
                self._picked = self._picked and self._picked.widened()
            case Act():
                return await self._act(message, document)
        return await self._tell_selection()

    async def _show(self, asked: Show) -> None:
        self._asked, self._picked, self._picture = asked, None, b""
        try:
            try:
                state = await self._state_at(asked)
            except BrowserLost:  # it may have gone long ago; a second loss is this page's doing
                state = await self._state_at(asked)
        except (UsageError, PageError) as error:
            self._preview.shown, state = None, {"problem": {"text": str(error), "fails": True}}
        await self._tell("state", serial=asked.serial, **state)

    async def _state_at(self, asked: Show) -> dict[str, Any]:
        state = await self._preview.show(parse_draft(asked.text, self._file), asked)
        page, view, document = self._preview.stage.page, self._preview.stage.shown.last_view, self._document
        with contextlib.suppress(NotReady):
            await page.fit(self._shape)
            if item := self._current_item():
                await page.reveal(item)
            await self._refresh()
        if view and not document:
            state["source"] = self._preview.stage.context.secrets.redact(view.document.markup)[:_MOST_SOURCE]
        offers = [offer.described() for offer in page_offers(document)] if document else []
        return state | {"url": view and view.url, "offers": offers}

    def _current_item(self) -> Element | None:
        shown, document = self._preview.shown, self._document
        item = resolve(document, shown.branch.scope) if shown and document else None
        return item if isinstance(item, Element) else None

    async def _refresh(self) -> None:
        if self._document is None:
            return
        stage = self._preview.stage
        if (picture := await stage.page.glimpse(stage.context.secrets.texts)) != self._picture:
            self._picture, item = picture, self._current_item()
            current = await stage.page.outlines([item] if item else [])
            await self._send(picture)
            await self._tell("boxes", current=current, **await self._boxes())

    async def _element_at(self, pointer: Pointer | Wheel) -> Element | None:
        tab, page = self._preview.stage.shown, self._preview.stage.page
        try:
            return await page.element_at(tab.view.document, pointer.x, pointer.y)
        except NotReady:
            with contextlib.suppress(BadStatus):
                await tab.look(tab.context.model.timeout)
            self._picked = self._picked and self._picked.carried_to(tab.view.document)
            return await page.element_at(tab.view.document, pointer.x, pointer.y)

    async def _outline(self, pointer: Pointer) -> None:
        page, element = self._preview.stage.page, await self._element_at(pointer)
        found = []
        if element and (document := self._document) and element.tag not in ("html", "body"):
            with contextlib.suppress(UsageError):
                found = like(document, element).elements
        under = await page.outlines([element] if element and found else [])
        await self._tell("outline", boxes=await page.outlines(found), under=under, count=len(found))

    async def _boxes(self) -> dict[str, Any]:
        picked, page = self._picked, self._preview.stage.page
        groups = (picked.selection.elements, picked.examples, picked.excluded) if picked else ([], [], [])
        names = "selected", "examples", "excluded"
        return {name: await page.outlines(group) for name, group in zip(names, groups, strict=True)}

    def _offers(self) -> list[Offer]:
        return list(Offers(self._preview.shown, self._picked)) if self._preview.shown and self._picked else []

    async def _tell_selection(self) -> None:
        about: dict[str, Any] = {"count": 0}
        if picked := self._picked:
            about = {"count": len(picked.selection.elements), "css": picked.selection.selector.text}
            about |= {
                "text": self._preview.stage.context.secrets.redact(picked.element.text)[:200],
                "offers": [offer.described() for offer in self._offers()],
            }
        await self._tell("selection", **about, **await self._boxes())

    async def _act(self, act: Act, document: Document) -> None:
        offer = next((one for one in (*self._offers(), *page_offers(document)) if one.action == act.action), None)
        if offer is None or self._asked is None or self._preview.shown is None:
            raise UsageError("That cannot be done with what is selected now. Select it again.")
        edit = Edit(self._asked.text, self._file, self._preview.shown)
        offer.write(edit, act.values)
        await self._send({"type": "edit", **edit.answer()})

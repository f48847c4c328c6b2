"""The messages that an editor has yet to answer."""

import asyncio
from collections import deque

from pagemodel.studio.editor._messages import Message, Show, Wheel

_MOST_WAITING = 100


class Inbox:
    """A queue of messages, from which those are dropped that a later one makes needless."""

    def __init__(self) -> None:
        self._waiting: deque[Message] = deque()
        self._arrived = asyncio.Event()

    def __bool__(self) -> bool:
        return bool(self._waiting)

    def put(self, message: Message) -> None:
        last = self._waiting[-1] if self._waiting else None
        if isinstance(message, Show):
            self._waiting.clear()
        elif isinstance(message, Wheel) and isinstance(last, Wheel):
            message.left += last.left
            message.top += last.top
            self._waiting.pop()
        elif (last and _supersedes(message, last)) or len(self._waiting) > _MOST_WAITING:
            self._waiting.pop()
        self._waiting.append(message)
        self._arrived.set()

    async def take(self, timeout: float) -> Message | None:
        """Gives the oldest message, or None if none comes in time."""
        if not self._waiting:
            self._arrived.clear()
            try:
                await asyncio.wait_for(self._arrived.wait(), timeout)
            except TimeoutError:
                return None
        return self._waiting.popleft()


def _supersedes(message: Message, earlier: Message) -> bool:
    if earlier.do == "point":
        return message.do in ("point", "pick")
    if earlier.do == "clean":
        return message.do == "clean"
    return earlier.do == "fit" and message.do in ("fit", "pick")
